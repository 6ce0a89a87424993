// Helpers that make, find and draw on elements. Users' text only ever goes in as text, never as HTML.

/** @typedef {Node | string | null | false} Child */

const NAMED_VOICE_COLOURS = 5;
const GOLDEN_ANGLE = 137.5;

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, unknown>} attributes a function is a listener, and false leaves one out
 * @param {Child[]} children
 */
function fillIn(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function") element.addEventListener(name, /** @type {EventListener} */ (value));
        else if (value !== false) element.setAttribute(name, value === true ? "" : String(value));
    }
    element.append(...children.filter((child) => child !== null && child !== false));
    return element;
}

/**
 * Makes an HTML element.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
    return fillIn(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Record<string, unknown>} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
    return fillIn(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} id */
export function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id of an input or a select */
export function field(id) {
    return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * Replaces the children, and leaves the focus on the control at the same position.
 * @param {Element} parent @param {(Node | string)[]} children
 */
export function refill(parent, children) {
    const controls = () => [...parent.querySelectorAll("button, input, select")];
    const focused = controls().findIndex((control) => control === document.activeElement);
    parent.replaceChildren(...children);
    if (focused >= 0) /** @type {HTMLElement | undefined} */ (controls()[focused] ?? controls().at(-1))?.focus();
}

/**
 * While the pointer is in `area`, scrolls so that `element` stays put as the page above it grows or shrinks.
 * @param {Element} element @param {Element} area
 */
export function holdStill(element, area) {
    let [top, height] = [0, 0];
    const remember = () => ([top, height] = [element.getBoundingClientRect().top, document.body.offsetHeight]);
    // A change of height that has yet to be observed must not pass for scrolling.
    addEventListener("scroll", () => document.body.offsetHeight === height && remember());
    new ResizeObserver(() => {
        const isHeld = area.matches(":hover, :active");
        const goal = scrollY + element.getBoundingClientRect().top - top;
        // A short page needs room to scroll into.
        document.documentElement.style.minHeight = isHeld ? `${Math.ceil(goal + innerHeight)}px` : "";
        if (isHeld) scrollTo(scrollX, goal);
        remember();
    }).observe(document.body);
}

/** @param {HTMLElement} element @param {string} text */
export function setText(element, text) {
    if (element.textContent !== text) element.textContent = text;
}

/** @param {Element} button @param {boolean} isPressed */
export function press(button, isPressed) {
    button.setAttribute("aria-pressed", String(isPressed));
}

/** A canvas does not know the style sheet's variables, so this fills them in. @param {string} css */
export function resolveColour(css) {
    return css.replace(/var\((.*?)\)/g, (_, name) => getComputedStyle(document.documentElement).getPropertyValue(name));
}

/** For a canvas. @param {string} name of a colour in the style sheet */
export function colour(name) {
    return resolveColour(`var(--${name})`);
}

/**
 * As CSS. The style sheet has the first few colours. Each later hue is the golden angle on from the last, which keeps
 * neighbours far apart and never comes back to the same one.
 * @param {number} voice
 */
export function voiceColour(voice) {
    if (voice < NAMED_VOICE_COLOURS) return `var(--voice-${voice})`;
    return `hsl(${voice * GOLDEN_ANGLE % 360} ${voice % 2 ? 75 : 45}% var(--voice-lightness))`;
}

/** A voice's name after a square of its colour. @param {number} voice @param {string} name */
export function voiceKey(voice, name) {
    const key = h("span", { class: "key" }, name);
    key.style.setProperty("--key", voiceColour(voice));
    return key;
}

/** Clears a canvas, at the screen's own resolution. @param {HTMLCanvasElement} canvas */
export function clearCanvas(canvas) {
    const width = canvas.clientWidth;
    const height = canvas.clientHeight;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const ctx = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    ctx.scale(devicePixelRatio, devicePixelRatio);
    ctx.font = "11px system-ui, sans-serif";
    return { ctx, width, height };
}

/** Draws again when the size or the colour scheme changes. @param {Element} element @param {() => void} draw */
export function keepDrawn(element, draw) {
    new ResizeObserver(draw).observe(element);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
    return Math.max(low, Math.min(value, high));
}

/**
 * Gives each item a key that stays the same from one build to the next: its name, and how many before it have that too.
 * @param {{name: string}[]} items
 */
export function keysOf(items) {
    return items.map(({ name }, at) => `${items.slice(0, at).filter((other) => other.name === name).length} ${name}`);
}

/** @param {import("./types.js").Build} build */
export function showTitle(build) {
    const title = build.title || (build.songs[0] ?? build.effects[0]).name;
    document.title = `${title} · cartune`;
    byId("title").textContent = title;
    byId("subtitle").textContent = `${build.author && `by ${build.author}, `}for ${build.console} (${build.region.toUpperCase()})`;
}
