// The effect editor. Each change is written as a score, which the server builds and plays.
/** @import {Build} from "./types.js" */
/** @import {Chip} from "./chips.js" */
/** @import {Draft, Step} from "./effect.js" */
import { CHIPS, nearestNote, pitchAt } from "./chips.js";
import { byId, clamp, field, h, press, refill } from "./dom.js";
import { MOST_FRAMES, effectLines, framesOf, stepsOf, wholeScore } from "./effect.js";
import { Grid } from "./grid.js";
import { order } from "./link.js";
import { PRESETS } from "./presets.js";
import { download } from "./project.js";
import { Saver } from "./saver.js";
import { Sketch } from "./sketch.js";

export class Editor {
    /** @type {Build | null} */
    build = null;
    chip = CHIPS.nes;
    /** @type {Step[][]} */
    lanes = [];
    voice = 0;
    loopStart = 0;
    isEdited = false;
    heard = "";
    saver = new Saver();
    grid = new Grid((step) => this.hear({ ...this.draft(), loopStart: null, lanes: [[step]] }), (step) => this.setSteps([...this.steps, step]));

    constructor() {
        const subject = {
            read: () => ({ voice: this.chip.voices[this.voice], frames: framesOf(this.steps), colour: `channel-${this.voice}` }),
            write: (/** @type {import("./chips.js").Sound[]} */ frames) => this.setSteps(stepsOf(frames)),
        };
        this.sketches = [new Sketch(byId("draw-volume"), "volume", subject), new Sketch(byId("draw-pitch"), "pitch", subject)];
        byId("presets").append(...Object.keys(PRESETS.get(this.chip) ?? {}).map((name) => h("button", {
            click: () => {
                this.usePreset(name);
                this.audition();
            },
        }, name)));
        byId("chip").addEventListener("change", () => this.useChip(CHIPS[field("chip").value]));
        byId("edit-open").addEventListener("click", () => this.open(Number(field("edit-which").value)));
        byId("effect-loops").addEventListener("change", () => this.audition());
        byId("hear").addEventListener("click", () => this.audition());
        byId("add-step").addEventListener("click", () => this.setSteps([...this.steps,
            { ...this.steps.at(-1) ?? { ticks: 4, volume: 12, pitch: pitchAt(this.chip.voices[this.voice], 0, 0.5), timbre: 0 } }]));
        byId("save").addEventListener("click", () => this.save());
        byId("download-effect").addEventListener("click", () =>
            download(`${this.draft().name}.tune`, new Blob([this.score(this.draft())])));
        this.useChip(this.chip);
    }

    get steps() {
        return this.lanes[this.voice];
    }

    /** The project's own console and region count if it has this chip. */
    get setting() {
        const build = this.build && this.chip.targets.includes(this.build.target) ? this.build : null;
        return { console: build?.target ?? this.chip.console, region: build?.region ?? "ntsc", isProjects: Boolean(build) };
    }

    /** @returns {Draft} */
    draft() {
        const priority = field("effect-priority");
        return {
            chip: this.chip, lanes: this.lanes, name: field("effect-name").value.trim() || "Effect",
            priority: priority.value ? clamp(Math.round(priority.valueAsNumber), 0, 255) : null,
            loopStart: field("effect-loops").checked ? this.loopStart : null,
        };
    }

    /** @param {Draft} draft */
    score(draft) {
        return wholeScore(this.setting.console, effectLines(draft, this.setting.region));
    }

    /** @param {Draft} draft */
    hear(draft) {
        order("try", { score: (this.heard = this.score(draft)) });
    }

    audition() {
        this.hear(this.draft());
    }

    /** Work that is under way outlasts a change of project. @param {Build} build @param {boolean} isNew */
    show(build, isNew) {
        const chip = Object.values(CHIPS).find(({ targets }) => targets.includes(build.target)) ?? this.chip;
        const chosen = field("edit-which").value;
        this.build = build;
        byId("edit-which").replaceChildren(...build.effects.map(({ name }, number) => h("option", { value: number, selected: !isNew && String(number) === chosen }, name)));
        byId("edit-existing").hidden = !build.effects.length;
        if (isNew) this.saver.origin = null;
        if (isNew && !this.isEdited) this.useChip(chip);
    }

    /** @param {Chip} chip */
    useChip(chip) {
        this.chip = chip;
        field("chip").value = Object.keys(CHIPS).find((key) => CHIPS[key] === chip) ?? "";
        byId("tia").hidden = chip !== CHIPS.tia;
        this.grid.stop();
        if (chip === CHIPS.tia) this.grid.show(this.setting.region === "pal");
        this.usePreset("Coin");
    }

    /** @param {string} name */
    usePreset(name) {
        const [voice, steps] = PRESETS.get(this.chip)?.[name] ?? [0, []];
        this.saver.origin = null;
        this.load({ chip: this.chip, name, priority: null, loopStart: null,
            lanes: this.chip.voices.map((_, at) => (at === voice ? structuredClone(steps) : [])) });
    }

    /** @param {Draft} draft */
    load({ name, priority, loopStart, lanes }) {
        [this.lanes, this.loopStart, this.isEdited] = [lanes, loopStart ?? 0, false];
        this.voice = Math.max(lanes.findIndex((steps) => steps.length), 0);
        field("effect-name").value = name;
        field("effect-priority").value = String(priority ?? "");
        field("effect-loops").checked = loopStart !== null;
        this.tell("");
        this.draw();
    }

    /** @param {number} number of one of the project's effects */
    async open(number) {
        const effect = this.build?.effects[number];
        const chip = Object.values(CHIPS).find(({ targets }) => targets.includes(this.build?.target ?? ""));
        if (!effect?.steps || !chip) return this.tell("This effect has samples or hardware envelopes, or is too long for the editor. Change it in its own file.", true);
        const { steps, name, frames, loop_frames: loopFrames } = effect;
        this.useChip(chip);
        await this.saver.trace(name);
        const lanes = chip.voices.map((voice, at) => {
            const sounds = Array.from({ length: steps[at].length / 3 }, (_, frame) => {
                const [volume, pitch, timbre] = steps[at].slice(3 * frame, 3 * frame + 3);
                return { volume, pitch: clamp(pitch, ...voice.range(timbre)), timbre };
            });
            const end = sounds.findLastIndex((sound) => sound.volume) + 1;
            return stepsOf(end && loopFrames ? sounds : sounds.slice(0, end));
        });
        this.load({ chip, name, lanes, priority: effect.has_priority ? effect.priority : null, loopStart: loopFrames ? frames - loopFrames : null });
        this.audition();
    }

    /** @param {Step[]} steps @param {boolean} redrawsTable */
    setSteps(steps, redrawsTable = true) {
        this.lanes[this.voice] = steps;
        this.isEdited = true;
        this.draw(redrawsTable);
        if (this.score(this.draft()) !== this.heard) this.audition();
    }

    /** @param {Step} step */
    noteOf(step) {
        const note = nearestNote(this.chip, this.chip.voices[this.voice].hz(step, this.setting.region === "pal"));
        return note && step.volume ? `${note.name} ${note.cents}` : "";
    }

    /** @param {Step} step @param {number} at */
    makeRow(step, at) {
        const voice = this.chip.voices[this.voice];
        const note = h("td", { class: "quiet note" }, this.noteOf(step));
        const number = (/** @type {"ticks" | "volume" | "pitch"} */ key, /** @type {string} */ label, /** @type {number[]} */ [min, max]) => {
            const input = h("input", { type: "number", min, max, value: step[key], "aria-label": `${label} of step ${at + 1}` });
            input.addEventListener("input", () => {
                step[key] = input.value ? clamp(Math.round(input.valueAsNumber), min, max) : step[key];
                note.textContent = this.noteOf(step);
                this.setSteps(this.steps, false);
            });
            input.addEventListener("blur", () => (input.value = String(step[key])));
            return h("td", {}, input);
        };
        const timbre = h("select", { "aria-label": `Timbre of step ${at + 1}` },
            ...voice.timbres.map((name, value) => h("option", { value, selected: value === step.timbre }, name)));
        timbre.addEventListener("change", () => {
            step.timbre = Number(timbre.value);
            step.pitch = clamp(step.pitch, ...voice.range(step.timbre));
            this.setSteps(this.steps);
        });
        return h("tr", {}, number("ticks", "Frames", [1, MOST_FRAMES]), number("volume", "Volume", [0, 15]),
            number("pitch", "Pitch", voice.range(step.timbre)), note, h("td", {}, timbre),
            h("td", {}, h("button", { class: "small", "aria-label": `Remove step ${at + 1}`, click: () => this.setSteps(this.steps.toSpliced(at, 1)) }, "×")));
    }

    draw(redrawsTable = true) {
        refill(byId("voices"), this.chip.voices.map(({ name }, voice) => {
            const button = h("button", { click: () => {
                this.voice = voice;
                this.draw();
            } }, h("span", { class: this.lanes[voice].length ? `key channel-${voice}` : "" }, name));
            press(button, voice === this.voice);
            return button;
        }));
        if (redrawsTable) refill(byId("steps"), this.steps.map((step, at) => this.makeRow(step, at)));
        this.sketches.forEach((sketch) => sketch.draw());
        byId("effect-text").textContent = effectLines(this.draft(), this.setting.region).join("\n");
    }

    /** @param {string} text @param {boolean} isError */
    tell(text, isError = false) {
        byId("saved").textContent = text;
        byId("saved").className = isError ? "problem" : "quiet";
    }

    async save() {
        const [draft, { console, region, isProjects }] = [this.draft(), this.setting];
        this.tell("");
        try {
            if (!isProjects) throw new Error("This effect is for another chip than the project's. Download it instead.");
            this.tell(await this.saver.save(draft.name, effectLines(draft, region), console));
            this.isEdited = false;
        } catch (error) {
            this.tell(/** @type {Error} */ (error).message, true);
        }
    }
}
