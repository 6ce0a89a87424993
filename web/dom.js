// Makes and finds elements. Text only ever goes in as text.

/** @typedef {Node | string | null | false} Child */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, unknown>} attributes a function is a listener, and false leaves one out
 * @param {Child[]} children
 */
function dress(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function") element.addEventListener(name, /** @type {EventListener} */ (value));
        else if (value !== false) element.setAttribute(name, value === true ? "" : String(value));
    }
    element.append(...children.filter((child) => child !== null && child !== false));
    return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
    return dress(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Record<string, unknown>} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
    return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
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
    const note = () => ([top, height] = [element.getBoundingClientRect().top, document.body.offsetHeight]);
    // A change of height that has yet to be observed must not pass for scrolling.
    addEventListener("scroll", () => document.body.offsetHeight === height && note());
    new ResizeObserver(() => {
        const isHeld = area.matches(":hover, :active");
        const goal = scrollY + element.getBoundingClientRect().top - top;
        // A short page needs room to scroll into.
        document.documentElement.style.minHeight = isHeld ? `${Math.ceil(goal + innerHeight)}px` : "";
        if (isHeld) scrollTo(scrollX, goal);
        note();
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

/** @param {string} name of a colour in the style sheet */
export function colour(name) {
    return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** Clears a canvas, at the screen's own resolution. @param {HTMLCanvasElement} canvas */
export function freshPen(canvas) {
    const width = canvas.clientWidth;
    const height = canvas.clientHeight;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    return { pen, width, height };
}

/** @param {Element} element @param {() => void} draw */
export function keepDrawn(element, draw) {
    new ResizeObserver(draw).observe(element);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
    return Math.max(low, Math.min(value, high));
}

/** @param {import("./types.js").Message[]} messages */
export function messageItems(messages) {
    return messages.map(({ where, text, warning }) =>
        h("li", { class: warning ? "warning" : "error" }, h("b", {}, where || "cartune"), ` ${warning ? "warning" : "error"}: ${text}`));
}

/** @param {import("./types.js").Build} build */
export function showTitle(build) {
    const title = build.title || (build.songs[0] ?? build.effects[0]).name;
    document.title = `${title} · cartune`;
    byId("title").textContent = title;
    byId("subtitle").textContent = `${build.author && `by ${build.author}, `}for ${build.console} (${build.region.toUpperCase()})`;
}
