// What a game would do while the music plays: fire effects, set the intensity and ask for entries.
/** @import {Build, Fired, PlayState, Song} from "./types.js" */
import { byId, clamp, field, h, refill } from "./dom.js";
import { FlowChart } from "./flow.js";
import { send } from "./connection.js";

export const PAD_KEYS = "1234567890";
const LOG_LINES = 4;

/** @param {Build} build */
function priorityRule(build) {
    if (!build.effects.length) return "There are no effects yet. Make one below, or give a file with --sfx.";
    if (build.fixed_priorities) return "This driver has its priorities built in. A pad takes a free channel if there is one.";
    return `The ${build.lower_wins ? "lower" : "higher"} priority number wins. Try others here; the files stay as they are.`;
}

export class GameControls {
    /** @type {Build | null} */
    build = null;
    /** @type {Map<string, number>} priorities that are being tried, by the effect's name */
    priorities = new Map();
    chart = new FlowChart(byId("flow"));

    constructor() {
        byId("intensity").addEventListener("input", () => this.stepIntensity(0));
        byId("stop-effects").addEventListener("click", () => send("stop_effects"));
    }

    /** @param {Build} build @param {boolean} isNew */
    show(build, isNew) {
        this.build = build;
        if (isNew) {
            this.priorities.clear();
            byId("log").replaceChildren();
            field("intensity").value = byId("level").textContent = "0";
        }
        byId("priority-rule").textContent = priorityRule(build);
        refill(byId("pads"), build.effects.map((_, number) => this.makePad(build, number)));
    }

    /**
     * A pointer fires the pad as its main button goes down. A click fires it only if it comes from the keyboard, which
     * shows as a `detail` of 0.
     * @param {Build} build @param {number} number
     */
    makePad(build, number) {
        const { name, priority } = build.effects[number];
        const input = h("input", {
            type: "number", min: 0, max: 255, value: this.priorities.get(name) ?? priority, disabled: build.fixed_priorities,
            "aria-label": `Priority of ${name}`,
            input: () => input.value ? this.priorities.set(name, clamp(Math.round(input.valueAsNumber), 0, 255)) : this.priorities.delete(name),
        });
        return h("div", { class: "pad" },
            h("button", {
                title: name,
                pointerdown: (/** @type {PointerEvent} */ event) => event.button === 0 && this.fire(number),
                click: (/** @type {MouseEvent} */ event) => event.detail === 0 && this.fire(number),
            }, number < PAD_KEYS.length && h("kbd", { "aria-hidden": "true" }, PAD_KEYS[number]), h("span", {}, name)),
            h("label", { class: "quiet" }, "priority", input));
    }

    /** @param {number} effect */
    fire(effect) {
        const name = this.build?.effects[effect]?.name;
        if (name !== undefined) send("fire", { effect, priority: this.priorities.get(name) ?? -1 });
    }

    /** @param {Fired} fired */
    log({ text, is_dropped: isDropped }) {
        byId("log").prepend(h("li", { class: isDropped ? "dropped" : "" }, text));
        byId("log").children[LOG_LINES]?.remove();
    }

    /** @param {number} step */
    stepIntensity(step) {
        field("intensity").valueAsNumber += step;
        byId("level").textContent = field("intensity").value;
        send("set", { intensity: field("intensity").valueAsNumber });
    }

    /** @param {Song | undefined} song */
    showSong(song) {
        const flow = song?.flow;
        const levels = flow?.nodes.filter((node) => node.kind === "intensity").map((node) => node.value) ?? [];
        byId("flow-card").hidden = !flow;
        byId("intensity-control").hidden = !levels.length;
        field("intensity").max = String(Math.max(field("intensity").valueAsNumber, ...levels));
        refill(byId("entries"), flow?.entries.map(({ name }, entry) =>
            h("button", { click: () => send("set", { entry }) }, `Go to ${name}`)) ?? []);
        this.chart.show(song);
    }

    /** @param {PlayState} playState */
    follow({ node, intensity, effects }) {
        this.chart.light(node, intensity);
        [...byId("pads").children].forEach((pad, effect) => pad.classList.toggle("sounding", effects.includes(effect)));
    }
}
