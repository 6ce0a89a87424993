// The effect editor. Each change is written as a score, which the server builds and plays.
/** @import {Build, Chip, Preset, Setup, Timing} from "./types.js" */
/** @import {Origin} from "./saver.js" */
/** @import {Sound} from "./chips.js" */
/** @import {Draft, Step} from "./effect.js" */
import { firstSound, lanesOf, nearestNote } from "./chips.js";
import { byId, clamp, field, h, press, refill, voiceKey } from "./dom.js";
import { MOST_FRAMES, draftOf, effectLines, framesOf, stepsOf, wholeScore } from "./effect.js";
import { Grid } from "./grid.js";
import { History } from "./history.js";
import { send } from "./connection.js";
import { download } from "./project.js";
import { Saver } from "./saver.js";
import { Sketch } from "./sketch.js";

/**
 * One effect, from when it was opened or made from a preset. All its states in the history share this.
 * @typedef {object} Work
 * @property {Origin | null} origin
 * @property {boolean} isEdited since it was last saved
 * @property {boolean} isAtRisk it has changes that no file of the user's has
 */

/** @typedef {{draft: Draft, voice: number, work: Work}} State */

const NEW_STEP_TICKS = 4;

/** @param {Origin | null} origin @returns {Work} */
const newWork = (origin = null) => ({ origin, isEdited: false, isAtRisk: false });

/** @param {Draft} draft @returns {Draft} */
const copyOf = (draft) => ({ ...draft, lanes: structuredClone(draft.lanes) });

export class Editor {
    /** @type {Build | null} */
    build = null;
    serial = 0;
    /** @type {Step[][]} */
    lanes = [];
    voice = 0;
    loopStart = 0;
    /** @type {Timing | null} of an opened effect; any other is for the project's region */
    timing = null;
    work = newWork();
    /** @type {History<State>} */
    history = new History(() => ({ draft: copyOf(this.draft()), voice: this.voice, work: this.work }), ({ draft, voice, work }) => {
        this.load(draft, work, voice);
        if (work.origin && String(effectLines(draft)) !== String(work.origin.lines)) this.markEdited();
        this.preview();
    });
    /** The score that was last previewed. */
    heard = "";
    grid = new Grid((step) => this.hear({ ...this.draft(), loopStart: null, lanes: [[step]] }), (step) => this.setSteps([...this.steps, step]));

    /** @param {Setup} setup */
    constructor(setup) {
        this.chips = setup.chips;
        this.chip = setup.chips[0];
        this.saver = new Saver(setup);
        const lane = {
            read: () => ({ voice: this.chip.voices[this.voice], frames: framesOf(this.steps), number: this.voice }),
            write: (/** @type {Sound[]} */ frames, /** @type {object} */ stroke) => this.setSteps(stepsOf(frames), stroke),
        };
        this.sketches = [new Sketch(byId("draw-volume"), "volume", lane), new Sketch(byId("draw-pitch"), "pitch", lane)];
        byId("chip").append(...this.chips.map(({ key, label }) => h("option", { value: key }, label)));
        byId("chip").addEventListener("change", () => {
            this.history.remember();
            this.usePreset(this.chips.find(({ key }) => key === field("chip").value) ?? this.chip);
        });
        byId("undo").addEventListener("click", () => this.history.undo());
        byId("redo").addEventListener("click", () => this.history.redo());
        for (const id of ["effect-name", "effect-priority", "effect-loops"]) byId(id).addEventListener("input", () => {
            this.markEdited();
            this.draw(false);
        });
        byId("edit-open").addEventListener("click", () => this.open(Number(field("edit-which").value)));
        byId("effect-loops").addEventListener("change", () => this.preview());
        byId("hear").addEventListener("click", () => this.preview());
        byId("add-step").addEventListener("click", () => {
            const last = this.steps.at(-1) ?? { ticks: NEW_STEP_TICKS, ...firstSound(this.chip.voices[this.voice]) };
            this.setSteps([...this.steps, { ...last }]);
        });
        byId("save").addEventListener("click", () => this.save());
        byId("download-effect").addEventListener("click", () => {
            download(`${this.draft().name}.tune`, new Blob([this.score(this.draft())]));
            this.work.isAtRisk = false;
        });
        addEventListener("beforeunload", (event) => {
            if ([this, ...this.history.past, ...this.history.future].some(({ work }) => work.isAtRisk)) event.preventDefault();
        });
        this.usePreset(this.chip);
    }

    get steps() {
        return this.lanes[this.voice];
    }

    /** The console and the region to build for: the project's, if that has this chip. */
    get setting() {
        const build = this.build && this.chip.targets.includes(this.build.target) ? this.build : null;
        return { console: build?.target ?? this.chip.targets[0], region: build && build.region !== "all" ? build.region : "ntsc", isProjects: Boolean(build) };
    }

    /** @returns {Draft} */
    draft() {
        const priority = field("effect-priority");
        return {
            chip: this.chip, lanes: this.lanes, name: field("effect-name").value.trim() || "Effect",
            priority: priority.value ? clamp(Math.round(priority.valueAsNumber), 0, 255) : null,
            loopStart: field("effect-loops").checked ? this.loopStart : null,
            timing: this.timing ?? { region: this.setting.region, rate: 0, clock: 0 },
        };
    }

    /** @param {Draft} draft */
    score(draft) {
        return wholeScore(this.setting.console, effectLines(draft));
    }

    /** @param {Draft} draft */
    hear(draft) {
        this.heard = this.score(draft);
        send("preview", { score: this.heard });
    }

    preview() {
        this.hear(this.draft());
    }

    /** Work that is under way outlasts a change of project. @param {Build} build @param {number} serial @param {boolean} isNew */
    show(build, serial, isNew) {
        const chip = this.chips.find(({ targets }) => targets.includes(build.target)) ?? this.chip;
        const chosen = field("edit-which").value;
        [this.build, this.serial] = [build, serial];
        byId("edit-which").replaceChildren(...build.effects.map(({ name }, number) => h("option", { value: number, selected: !isNew && String(number) === chosen }, name)));
        byId("edit-existing").hidden = !build.effects.length;
        if (!isNew || this.work.isEdited) return;
        if (this.work.isAtRisk) this.history.remember();
        this.usePreset(chip);
    }

    /** @param {Chip} chip @param {Preset} preset */
    usePreset(chip, preset = chip.presets[0]) {
        this.load({ chip, name: preset.name, priority: null, loopStart: null, lanes: lanesOf(chip, preset) }, newWork());
    }

    /** @param {Draft} draft @param {Work} work @param {number} voice */
    load({ chip, name, priority, loopStart, lanes, timing }, work, voice = Math.max(lanes.findIndex((steps) => steps.length), 0)) {
        Object.assign(this, { chip, lanes, work, voice, loopStart: loopStart ?? 0, timing: timing ?? null });
        field("chip").value = chip.key;
        refill(byId("presets"), [h("span", { class: "quiet" }, "Start from"), ...chip.presets.map((preset) => h("button", {
            click: () => {
                this.history.remember();
                this.usePreset(chip, preset);
                this.preview();
            },
        }, preset.name))]);
        this.grid.show(chip, this.setting.region);
        field("effect-name").value = name;
        field("effect-priority").value = String(priority ?? "");
        field("effect-loops").checked = loopStart !== null;
        this.tell("");
        this.draw();
    }

    /** @param {number} number of one of the project's effects */
    async open(number) {
        const effects = this.build?.effects ?? [];
        const effect = effects[number];
        const chip = this.chips.find(({ key }) => key === effect?.chip);
        const draft = effect && chip && draftOf(effect, chip);
        if (!draft) return this.tell("This effect has samples or hardware envelopes, or is too long for the editor. Change it in its own file.", true);
        const hasNamesake = effects.some((other) => other !== effect && other.name.toLowerCase() === effect.name.toLowerCase());
        const definition = await this.saver.findDefinition(effect, hasNamesake, this.serial);
        if (definition) field("save-file").value = definition.file;
        this.history.remember();
        this.load(draft, newWork({ name: effect.name, lines: effectLines(draft), fingerprint: effect.fingerprint, definition }));
        this.preview();
    }

    markEdited() {
        Object.assign(this.work, { isEdited: true, isAtRisk: true });
    }

    /** @param {Step[]} steps @param {unknown} gesture that this change is a part of @param {boolean} redrawsTable */
    setSteps(steps, gesture = null, redrawsTable = true) {
        this.history.remember(gesture);
        this.lanes[this.voice] = steps;
        this.markEdited();
        this.draw(redrawsTable);
        if (this.score(this.draft()) !== this.heard) this.preview();
    }

    /** @param {Step} step */
    noteOf(step) {
        const note = nearestNote(this.chip, this.chip.voices[this.voice], step, this.timing ?? { region: this.setting.region, clock: 0 });
        return note && step.volume ? `${note.name} ${note.cents}` : "";
    }

    /** @param {Step} step @param {number} at */
    makeRow(step, at) {
        const voice = this.chip.voices[this.voice];
        const note = h("td", { class: "quiet note" }, this.noteOf(step));
        const changed = (/** @type {Partial<Step>} */ change) => this.steps.with(at, { ...this.steps[at], ...change });
        const number = (/** @type {"ticks" | "volume" | "pitch"} */ key, /** @type {string} */ label, /** @type {number[]} */ [min, max]) => {
            const input = h("input", { type: "number", min, max, value: step[key], "aria-label": `${label} of step ${at + 1}` });
            input.addEventListener("input", () => {
                if (input.value) this.setSteps(changed({ [key]: clamp(Math.round(input.valueAsNumber), min, max) }), input, false);
                note.textContent = this.noteOf(this.steps[at]);
            });
            input.addEventListener("blur", () => (input.value = String(this.steps[at]?.[key] ?? "")));
            return h("td", {}, input);
        };
        const timbre = h("select", { "aria-label": `Timbre of step ${at + 1}` },
            // A grid goes by the timbres' numbers, so the menu then has them too.
            ...voice.timbres.map(({ name }, value) => h("option", { value, selected: value === step.timbre }, this.chip.grid_title ? `${value} ${name}` : name)));
        const range = (/** @type {number} */ which) => /** @type {[number, number]} */ ([voice.timbres[which].min_pitch, voice.timbres[which].max_pitch]);
        timbre.addEventListener("change", () => {
            const chosen = Number(timbre.value);
            this.setSteps(changed({ timbre: chosen, pitch: clamp(this.steps[at].pitch, ...range(chosen)) }));
        });
        const restart = voice.restart_on && h("td", {}, h("input", { type: "checkbox", checked: Boolean(step.restarts), "aria-label": `Restart in step ${at + 1}`,
            change: () => this.setSteps(changed({ restarts: !step.restarts })) }));
        return h("tr", {}, number("ticks", "Frames", [1, MOST_FRAMES]), number("volume", "Volume", [0, voice.max_volume]),
            number("pitch", "Pitch", range(step.timbre)), note, h("td", {}, timbre), restart,
            h("td", {}, h("button", { class: "small", "aria-label": `Remove step ${at + 1}`, click: () => this.setSteps(this.steps.toSpliced(at, 1)) }, "×")));
    }

    draw(redrawsTable = true) {
        refill(byId("voices"), this.chip.voices.map(({ column }, voice) => {
            const button = h("button", { click: () => {
                this.voice = voice;
                this.draw();
            } }, this.lanes[voice].length ? voiceKey(voice, column) : column);
            press(button, voice === this.voice);
            return button;
        }));
        byId("restart-heading").hidden = !this.chip.voices[this.voice].restart_on;
        field("undo").disabled = !this.history.past.length;
        field("redo").disabled = !this.history.future.length;
        if (redrawsTable) refill(byId("steps"), this.steps.map((step, at) => this.makeRow(step, at)));
        this.sketches.forEach((sketch) => sketch.draw());
        byId("effect-text").textContent = effectLines(this.draft()).join("\n");
    }

    /** @param {string} text @param {boolean} isError */
    tell(text, isError = false) {
        byId("saved").textContent = text;
        byId("saved").className = isError ? "problem" : "quiet";
    }

    async save() {
        const [draft, work, { console, isProjects }] = [copyOf(this.draft()), this.work, this.setting];
        this.tell("");
        try {
            if (!isProjects) throw new Error("This effect is for another chip than the project's. Download it instead.");
            const { origin, message } = await this.saver.save(draft, work.origin, console);
            const isEdited = work !== this.work || String(effectLines(this.draft())) !== String(origin.lines);
            Object.assign(work, { origin, isEdited, isAtRisk: isEdited || !this.saver.isOwn });
            this.tell(message);
        } catch (error) {
            this.tell(/** @type {Error} */ (error).message, true);
        }
    }
}
