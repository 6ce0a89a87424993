// The effect editor. Each change is written as a score, which the server builds and plays.
/** @import {Build, Chip, Effect, Patch, Preset, Setup, Timing} from "./types.js" */
/** @import {Origin} from "./saver.js" */
/** @import {Sound} from "./chips.js" */
/** @import {Draft, Label, Step} from "./effect.js" */
import { firstSound, lanesOf, nearestNote, withPatches } from "./chips.js";
import { byId, clamp, field, h, press, refill, voiceKey } from "./dom.js";
import { MOST_FRAMES, draftOf, effectLines, framesOf, lengthOf, stepsOf, wholeScore } from "./effect.js";
import { Grid } from "./grid.js";
import { History } from "./history.js";
import { send } from "./connection.js";
import { PatchTable } from "./patch.js";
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
const CHECKING = "Checking that the project builds…";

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
    /** @type {Label[]} */
    labels = [];
    /** @type {Patch[]} */
    patches = [];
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
    grid = new Grid((step) => this.hear({ ...this.draft(), loopStart: null, labels: [], lanes: [[step]] }), (step) => this.setSteps([...this.steps, step]));
    patchTable = new PatchTable((timbre, patch, gesture) => this.setPatch(timbre, patch, gesture), () => this.draw());

    /** @param {Setup} setup */
    constructor(setup) {
        this.chips = setup.chips;
        this.chip = setup.chips[0];
        this.saver = new Saver(setup);
        const lane = {
            read: () => ({ voice: this.lane, frames: framesOf(this.steps), number: this.voice }),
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
        byId("edit-open").addEventListener("click", () => this.withChosen((effect) => this.open(effect)));
        byId("edit-rename").addEventListener("click", () => this.withChosen((effect) => this.rename(effect)));
        byId("edit-delete").addEventListener("click", () => this.withChosen((effect) => this.delete(effect)));
        byId("effect-loops").addEventListener("change", () => this.preview());
        byId("hear").addEventListener("click", () => this.preview());
        byId("add-step").addEventListener("click", () => {
            const last = this.steps.at(-1) ?? { ticks: NEW_STEP_TICKS, ...firstSound(this.lane) };
            this.setSteps([...this.steps, { ...last }]);
        });
        byId("save").addEventListener("click", () => this.attempt(() => this.save()));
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

    /** The voice that is being edited. */
    get lane() {
        return withPatches(this.chip.voices[this.voice], this.patches);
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
            chip: this.chip, lanes: this.lanes, labels: this.labels, patches: this.patches, name: field("effect-name").value.trim() || "Effect",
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
    load({ chip, name, priority, loopStart, lanes, timing, labels = [], patches = [] }, work, voice = Math.max(lanes.findIndex((steps) => steps.length), 0)) {
        Object.assign(this, { chip, lanes, labels, patches, work, voice, loopStart: loopStart ?? 0, timing: timing ?? null });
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

    /** Shows what goes wrong. The buttons wait meanwhile, since a change is saved only once it has built. @param {() => Promise<void>} work */
    async attempt(work) {
        if (byId("editor").ariaBusy === "true") return;
        byId("editor").ariaBusy = "true";
        this.tell("");
        try {
            await work();
        } catch (error) {
            this.tell(/** @type {Error} */ (error).message, true);
        }
        byId("editor").ariaBusy = "false";
    }

    /** @param {(effect: Effect) => Promise<void>} work for the project's effect that is chosen in the menu */
    withChosen(work) {
        const effect = this.build?.effects[Number(field("edit-which").value)];
        if (effect) this.attempt(() => work(effect));
    }

    /** @param {Effect} effect */
    findDefinition(effect) {
        const hasNamesake = this.build?.effects.some((other) => other !== effect && other.name.toLowerCase() === effect.name.toLowerCase());
        return this.saver.findDefinition(effect, Boolean(hasNamesake), this.serial);
    }

    /** Throws if no score defines it. @param {Effect} effect */
    async needDefinition(effect) {
        const definition = await this.findDefinition(effect);
        if (!definition) throw new Error(`${effect.name} comes from ${effect.file.split(/[\\/]/).at(-1)}, and no score names it. Change it in that file.`);
        return definition;
    }

    /** @param {Effect} effect */
    async open(effect) {
        const chip = this.chips.find(({ key }) => key === effect.chip);
        const steps = chip && draftOf(effect, chip);
        if (!steps) throw new Error("This effect has samples, hardware envelopes or settings that steps cannot hold, or is too long. Change it in its own file.");
        const definition = await this.findDefinition(effect);
        const draft = { ...steps, labels: definition?.labels.filter(({ frame }) => frame >= 0) };
        if (definition) field("save-file").value = definition.file;
        this.history.remember();
        this.load(draft, newWork({ name: effect.name, lines: effectLines(draft), fingerprint: effect.fingerprint, definition }));
        this.preview();
    }

    /** If it is the one that is being edited, the editor follows. @param {Effect} effect */
    async rename(effect) {
        const definition = await this.needDefinition(effect);
        const name = prompt(`Rename ${effect.name} to:`, effect.name)?.trim();
        if (!name || name === effect.name) return;
        this.tell(CHECKING);
        const { work } = this;
        const { message, ...renamed } = await this.saver.rename(effect, definition, name);
        const opened = work.origin?.fingerprint === effect.fingerprint && draftOf(effect, this.chip);
        if (opened && work === this.work) {
            const labels = definition.labels.filter(({ frame }) => frame >= 0);
            work.origin = { ...renamed, name, lines: effectLines({ ...opened, labels, name }) };
            field("effect-name").value = name;
            this.draw(false);
        }
        this.tell(message);
    }

    /** If it is the one that is being edited, its steps stay, so that Save can bring it back. @param {Effect} effect */
    async delete(effect) {
        const definition = await this.needDefinition(effect);
        if (!confirm(`Delete ${effect.name} from ${definition.file}?`)) return;
        this.tell(CHECKING);
        this.tell(await this.saver.delete(effect, definition));
        if (this.work.origin?.fingerprint === effect.fingerprint) this.work.origin = null;
    }

    markEdited() {
        Object.assign(this.work, { isEdited: true, isAtRisk: true });
    }

    /** @param {Step[]} steps @param {unknown} gesture that this change is a part of @param {boolean} redrawsTable */
    setSteps(steps, gesture = null, redrawsTable = true) {
        if (lengthOf(steps) > Math.max(MOST_FRAMES, lengthOf(this.steps))) return this.tell(`An effect can last ${MOST_FRAMES} frames here. Let a part of it loop.`, true);
        this.history.remember(gesture);
        this.moveLabels(steps);
        this.lanes[this.voice] = steps;
        this.showChange(redrawsTable, true);
    }

    /**
     * Where an effect has one voice, its labels and its loop keep to their steps as earlier ones are lengthened or removed.
     * @param {Step[]} steps that are about to replace the lane's
     */
    moveLabels(steps) {
        if (this.lanes.some((other, voice) => other.length && voice !== this.voice)) return;
        const moved = (/** @type {number} */ frame) => {
            const at = this.steps.findIndex((_, number) => lengthOf(this.steps.slice(0, number + 1)) > frame);
            const now = steps.indexOf(this.steps[at]);
            return now < 0 ? frame : frame - lengthOf(this.steps.slice(0, at)) + lengthOf(steps.slice(0, now));
        };
        this.labels = this.labels.map(({ name, frame }) => ({ name, frame: moved(frame) }));
        this.loopStart = this.loopStart && moved(this.loopStart);
    }

    /** A built-in patch gives way to a copy, in all of the effect's steps. @param {number} timbre @param {Patch} patch @param {object} gesture */
    setPatch(timbre, patch, gesture) {
        const builtIn = this.chip.voices[this.voice].timbres.length;
        const own = timbre < builtIn ? builtIn + this.patches.length : timbre;
        this.history.remember(gesture);
        this.patches = this.patches.toSpliced(own - builtIn, 1, patch);
        this.lanes = this.lanes.map((steps) => steps.map((step) => (step.timbre === timbre ? { ...step, timbre: own } : step)));
        this.patchTable.timbre = own;
        this.showChange(true, false);
    }

    /** A table that is being typed in must stay as it is. @param {boolean} redrawsTable @param {boolean} redrawsPatch */
    showChange(redrawsTable, redrawsPatch) {
        this.markEdited();
        this.draw(redrawsTable, redrawsPatch);
        if (this.score(this.draft()) !== this.heard) this.preview();
    }

    /** @param {Step} step */
    noteOf(step) {
        const note = nearestNote(this.chip, this.lane, step, this.timing ?? { region: this.setting.region, clock: 0 });
        return note && step.volume ? `${note.name} ${note.cents}` : "";
    }

    /** @param {Step} step @param {number} at */
    makeRow(step, at) {
        const voice = this.lane;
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
        // A step cannot both press the key and let it go.
        const box = (/** @type {"restarts" | "isReleased"} */ key, /** @type {string} */ label) => h("td", {}, h("input", {
            type: "checkbox", checked: Boolean(step[key]), "aria-label": `${label} in step ${at + 1}`,
            change: () => this.setSteps(changed({ restarts: false, isReleased: false, [key]: !step[key] })),
        }));
        return h("tr", {}, number("ticks", "Frames", [1, MOST_FRAMES]), number("volume", "Volume", [0, voice.max_volume]),
            number("pitch", "Pitch", range(step.timbre)), note, h("td", {}, timbre),
            voice.restart_on && box("restarts", "Restart"), voice.release_on && box("isReleased", "Key up"),
            h("td", {}, h("button", { class: "small", "aria-label": `Remove step ${at + 1}`, click: () => this.setSteps(this.steps.toSpliced(at, 1)) }, "×")));
    }

    draw(redrawsTable = true, redrawsPatch = true) {
        refill(byId("voices"), this.chip.voices.map(({ column }, voice) => {
            const button = h("button", { click: () => {
                this.voice = voice;
                this.draw();
            } }, this.lanes[voice].length ? voiceKey(voice, column) : column);
            press(button, voice === this.voice);
            return button;
        }));
        byId("restart-heading").hidden = !this.lane.restart_on;
        byId("release-heading").hidden = !this.lane.release_on;
        field("undo").disabled = !this.history.past.length;
        field("redo").disabled = !this.history.future.length;
        if (redrawsTable) refill(byId("steps"), this.steps.map((step, at) => this.makeRow(step, at)));
        const { timbres } = this.lane;
        const played = [...new Set(this.steps.filter(({ volume }) => volume).map(({ timbre }) => timbre))];
        this.patchTable.show(this.chip.patch_fields, played.flatMap((timbre) => {
            const { name, patch } = timbres[timbre];
            return patch ? [{ timbre, name, patch }] : [];
        }), redrawsPatch);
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
        if (!isProjects) throw new Error("This effect is for another chip than the project's. Download it instead.");
        this.tell(CHECKING);
        const { origin, message } = await this.saver.save(draft, work.origin, console);
        const isEdited = work !== this.work || String(effectLines(this.draft())) !== String(origin.lines);
        Object.assign(work, { origin, isEdited, isAtRisk: isEdited || !this.saver.isOwn });
        this.tell(message);
    }
}
