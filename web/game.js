// What a game would do while the music plays: fire effects, set the intensity and ask for entries.
/** @import {Build, Fired, Message, PlayState, Song} from "./types.js" */
import { byId, clamp, field, h, keysOf, refill, setText } from "./dom.js";
import { warningMark, warningsOf } from "./messages.js";
import { FlowChart } from "./flow.js";
import { send } from "./connection.js";

export const PAD_KEYS = "1234567890";
const LOG_LINES = 4;

/** @param {Build} build */
function priorityRule(build) {
    if (!build.effects.length) return "There are no effects yet. Make one below, or give a file with --sfx.";
    if (build.effects[0].priority < 0) return "This build has no priorities, so any effect replaces any other. A pad takes a free channel if there is one.";
    if (build.fixed_priorities) return "The higher priority number wins, and these are built in. A pad takes a free channel if there is one.";
    const rule = build.lower_wins ? "The lower priority number wins, and an effect's rises by 1 in each frame that it plays." : "The higher priority number wins.";
    return `${rule} Try others here; the files stay as they are.`;
}

export class GameControls {
    /** @type {Build | null} */
    build = null;
    /** @type {Map<string, number>} priorities that are being tried, by the effect's key */
    priorities = new Map();
    /** @type {string[]} */
    keys = [];
    /** @type {string[]} of the song that is shown */
    entries = [];
    chart = new FlowChart(byId("flow"));

    constructor() {
        byId("intensity").addEventListener("input", () => this.stepIntensity(0));
        byId("stop-effects").addEventListener("click", () => send("stop_effects"));
    }

    /** @param {Build} build @param {boolean} isNew */
    show(build, isNew) {
        const keys = keysOf(build.effects);
        // A priority that has been saved since takes the place of the one that was being tried.
        this.keys.forEach((key, old) => this.build?.effects[old].priority === build.effects[keys.indexOf(key)]?.priority || this.priorities.delete(key));
        [this.build, this.keys] = [build, keys];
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
        const key = this.keys[number];
        const input = h("input", {
            type: "number", min: 0, max: 255, value: this.priorities.get(key) ?? priority, disabled: build.fixed_priorities,
            "aria-label": `Priority of ${name}`,
            input: () => input.value ? this.priorities.set(key, clamp(Math.round(input.valueAsNumber), 0, 255)) : this.priorities.delete(key),
        });
        return h("div", { class: "pad" },
            h("button", {
                title: name,
                pointerdown: (/** @type {PointerEvent} */ event) => event.button === 0 && this.fire(number),
                click: (/** @type {MouseEvent} */ event) => event.detail === 0 && this.fire(number),
            }, number < PAD_KEYS.length && h("kbd", { "aria-hidden": "true" }, PAD_KEYS[number]), h("span", {}, name)),
            priority >= 0 && h("label", { class: "quiet" }, "priority", input), h("span", { class: "mark" }));
    }

    /** @param {Message[]} messages */
    showWarnings(messages) {
        byId("pads").querySelectorAll(".mark").forEach((mark, number) => {
            const name = this.build?.effects[number].name ?? "";
            refill(mark, [warningMark(name, warningsOf(messages, true, number), () => this.point(number)) ?? ""]);
        });
    }

    /** Takes the user to a pad, and plays it. @param {number} effect */
    point(effect) {
        byId("pads").children[effect]?.querySelector("button")?.focus();
        this.fire(effect);
    }

    /** @param {number} effect */
    fire(effect) {
        if (effect < this.keys.length) send("fire", { effect, priority: this.priorities.get(this.keys[effect]) ?? -1 });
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
        this.entries = flow?.entries.map(({ name }) => name) ?? [];
        refill(byId("entries"), this.entries.map((name, entry) => h("button", { click: () => send("set", { entry }) }, `Go to ${name}`)));
        this.chart.show(song);
    }

    /** @param {PlayState} playState */
    follow({ way, waitingEntry, effects }) {
        this.chart.light(way);
        setText(byId("waiting"), waitingEntry in this.entries ? `Goes to ${this.entries[waitingEntry]} when this section ends` : "");
        [...byId("entries").children].forEach((button, entry) => button.classList.toggle("waiting", entry === waitingEntry));
        [...byId("pads").children].forEach((pad, effect) => pad.classList.toggle("sounding", effects.includes(effect)));
    }
}
