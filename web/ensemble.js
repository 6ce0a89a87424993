// What a game would do while the music plays: fire effects, set the intensity and ask for entries.
/** @import {Build, Fired, Moment, Song} from "./types.js" */
import { byId, clamp, field, h, refill } from "./dom.js";
import { FlowChart } from "./flow.js";
import { order } from "./link.js";

export const PAD_KEYS = "1234567890";
const LOGGED = 4;

export class Ensemble {
    /** @type {Build | null} */
    build = null;
    /** @type {Map<string, number>} priorities that are being tried, by the effect's name */
    priorities = new Map();
    chart = new FlowChart(byId("flow"));

    constructor() {
        byId("intensity").addEventListener("input", () => this.stepIntensity(0));
        byId("hush").addEventListener("click", () => order("hush"));
    }

    /** @param {Build} build @param {boolean} isNew */
    show(build, isNew) {
        this.build = build;
        if (isNew) {
            this.priorities.clear();
            byId("log").replaceChildren();
            field("intensity").value = byId("level").textContent = "0";
        }
        byId("priority-rule").textContent = !build.effects.length ? "There are no effects yet. Make one below, or give a file with --sfx."
            : build.fixed_priorities ? "This driver has its priorities built in. A pad takes a free channel if there is one."
            : `The ${build.lower_wins ? "lower" : "higher"} priority number wins. Try others here; the files stay as they are.`;
        refill(byId("pads"), build.effects.map((_, number) => this.makePad(build, number)));
    }

    /** A pointer fires as it goes down, and the click that follows is only heeded from a keyboard. @param {Build} build @param {number} number */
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
                pointerdown: (/** @type {PointerEvent} */ event) => event.button || this.fire(number),
                click: (/** @type {MouseEvent} */ event) => event.detail || this.fire(number),
            }, number < PAD_KEYS.length && h("kbd", { "aria-hidden": "true" }, PAD_KEYS[number]), h("span", {}, name)),
            h("label", { class: "quiet" }, "priority", input));
    }

    /** @param {number} effect */
    fire(effect) {
        const name = this.build?.effects[effect]?.name;
        if (name !== undefined) order("fire", { effect, priority: this.priorities.get(name) ?? -1 });
    }

    /** @param {Fired} fired */
    log({ text, is_dropped: isDropped }) {
        byId("log").prepend(h("li", { class: isDropped ? "dropped" : "" }, text));
        byId("log").children[LOGGED]?.remove();
    }

    /** @param {number} step */
    stepIntensity(step) {
        field("intensity").valueAsNumber += step;
        byId("level").textContent = field("intensity").value;
        order("set", { intensity: field("intensity").valueAsNumber });
    }

    /** @param {Song | undefined} song */
    showSong(song) {
        const flow = song?.flow;
        const levels = flow?.nodes.filter((node) => node.kind === "intensity").map((node) => node.value) ?? [];
        byId("flow-card").hidden = !flow;
        byId("intensity-control").hidden = !levels.length;
        field("intensity").max = String(Math.max(field("intensity").valueAsNumber, ...levels));
        refill(byId("entries"), flow?.entries.map(({ name }, entry) =>
            h("button", { click: () => order("set", { entry }) }, `Go to ${name}`)) ?? []);
        this.chart.show(song);
    }

    /** @param {Moment} moment */
    follow({ node, intensity, holders }) {
        this.chart.light(node, intensity);
        [...byId("pads").children].forEach((pad, effect) => pad.classList.toggle("sounding", holders.includes(effect)));
    }
}
