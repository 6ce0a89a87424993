// Every sound of a chip that has few, in a table with its timbres across and its pitches down.
/** @import {Step} from "./effect.js" */
/** @import {Chip} from "./types.js" */
import { nearestNote } from "./chips.js";
import { byId, clamp, field, h, press } from "./dom.js";
import { MOST_FRAMES } from "./effect.js";

const LOUDNESS = 2 / 3;
const GAP_MS = 120;

/** @type {Record<string, [timbres: number, pitches: number] | undefined>} */
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Grid {
    /** @type {Chip | null} the last that had a grid */
    chip = null;
    timbres = 0;
    pitches = 0;
    region = "ntsc";
    // The chosen sound.
    timbre = 0;
    pitch = 0;
    timer = 0;

    /** @param {(step: Step) => void} hear @param {(step: Step) => void} add */
    constructor(hear, add) {
        this.hear = hear;
        byId("grid-add").addEventListener("click", () => add(this.step()));
        byId("grid-run").addEventListener("click", () => (this.timer ? this.stop() : this.run()));
        byId("grid").addEventListener("keydown", (event) => {
            const move = MOVES[event.key];
            if (!move) return;
            event.preventDefault();
            this.choose(clamp(this.timbre + move[0], 0, this.timbres - 1), clamp(this.pitch + move[1], 0, this.pitches - 1)).focus();
        });
    }

    /** @returns {Step} */
    step() {
        const ticks = clamp(Math.round(field("grid-frames").valueAsNumber) || 1, 1, MOST_FRAMES);
        return { ticks, volume: Math.round(LOUDNESS * (this.chip?.voices[0].max_volume ?? 0)), pitch: this.pitch, timbre: this.timbre };
    }

    /** @param {Chip} chip @param {number} timbre @param {number} pitch */
    makeCell(chip, timbre, pitch) {
        const note = nearestNote(chip, chip.voices[0], { volume: 1, pitch, timbre }, { region: this.region, clock: 0 });
        const label = `Tone ${timbre}, pitch ${pitch}${note ? `: ${note.name} ${note.cents} cents, ${note.hz.toFixed(1)} Hz` : ""}`;
        const isChosen = timbre === this.timbre && pitch === this.pitch;
        return h("td", {}, h("button", {
            id: `sound-${timbre}-${pitch}`, tabindex: isChosen ? 0 : -1, "aria-pressed": String(isChosen), "aria-label": label, title: label,
            click: () => this.choose(timbre, pitch),
        }, note?.name ?? "·", note && h("small", {}, note.cents)));
    }

    /** Hides the grid if the chip has none. @param {Chip} chip @param {string} region */
    show(chip, region) {
        this.stop();
        byId("grid-card").hidden = !chip.grid_title;
        if (!chip.grid_title) return;
        const { timbres } = chip.voices[0];
        if (chip !== this.chip) Object.assign(this, { timbre: chip.grid_timbre, pitch: 0 });
        Object.assign(this, { chip, region, timbres: timbres.length, pitches: timbres[0].max_pitch + 1 });
        const headings = timbres.map(({ name }, timbre) => h("th", { scope: "col" }, String(timbre), h("small", {}, name)));
        const rows = Array.from({ length: this.pitches }, (_, pitch) =>
            h("tr", {}, h("th", { scope: "row" }, String(pitch)), ...timbres.map((_, timbre) => this.makeCell(chip, timbre, pitch))));
        byId("grid-title").textContent = chip.grid_title;
        byId("grid").replaceChildren(h("thead", {}, h("tr", {}, h("td"), ...headings)), h("tbody", {}, ...rows));
    }

    /** Plays a sound, and returns its button. @param {number} timbre @param {number} pitch */
    choose(timbre, pitch) {
        const old = byId(`sound-${this.timbre}-${this.pitch}`);
        old.tabIndex = -1;
        press(old, false);
        Object.assign(this, { timbre, pitch });
        const cell = byId(`sound-${timbre}-${pitch}`);
        cell.tabIndex = 0;
        press(cell, true);
        byId("grid-sound").textContent = cell.title;
        this.hear(this.step());
        return cell;
    }

    /** Goes down each timbre in turn, starting so many sounds after the chosen one. @param {number} ahead */
    run(ahead = 0) {
        const next = (this.timbre * this.pitches + this.pitch + ahead) % (this.timbres * this.pitches);
        const box = this.choose(Math.floor(next / this.pitches), next % this.pitches).getBoundingClientRect();
        const view = byId("grid-frame").getBoundingClientRect();
        byId("grid-frame").scrollBy(box.left - view.left - view.width / 2, box.top - view.top - view.height / 2);
        this.timer = setTimeout(() => this.run(1), this.step().ticks * 1000 / (this.region === "pal" ? 50 : 60) + GAP_MS);
        press(byId("grid-run"), true);
    }

    stop() {
        clearTimeout(this.timer);
        this.timer = 0;
        press(byId("grid-run"), false);
    }
}
