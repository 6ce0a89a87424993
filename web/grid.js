// Every sound that the TIA has: 16 tones by 32 pitches.
/** @import {Step} from "./effect.js" */
import { CHIPS, TIA_TONES, nearestNote } from "./chips.js";
import { byId, clamp, field, h, press } from "./dom.js";
import { MOST_FRAMES } from "./effect.js";

const [TONES, PITCHES, VOLUME] = [TIA_TONES.length, 32, 10];
const GAP_MS = 120;

/** @type {Record<string, [tones: number, pitches: number] | undefined>} */
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Grid {
    tone = 4;
    pitch = 0;
    timer = 0;
    isPal = false;

    /** @param {(step: Step) => void} hear @param {(step: Step) => void} add */
    constructor(hear, add) {
        this.hear = hear;
        byId("grid-add").addEventListener("click", () => add(this.step()));
        byId("grid-run").addEventListener("click", () => (this.timer ? this.stop() : this.run()));
        byId("grid").addEventListener("keydown", (event) => {
            const move = MOVES[event.key];
            if (!move) return;
            event.preventDefault();
            this.choose(clamp(this.tone + move[0], 0, TONES - 1), clamp(this.pitch + move[1], 0, PITCHES - 1)).focus();
        });
    }

    /** @returns {Step} */
    step() {
        const ticks = clamp(Math.round(field("grid-frames").valueAsNumber) || 1, 1, MOST_FRAMES);
        return { ticks, volume: VOLUME, pitch: this.pitch, timbre: this.tone };
    }

    /** @param {number} tone @param {number} pitch */
    makeCell(tone, pitch) {
        const hz = CHIPS.tia.voices[0].hz({ volume: VOLUME, pitch, timbre: tone }, this.isPal);
        const note = nearestNote(CHIPS.tia, hz);
        const label = `Tone ${tone}, pitch ${pitch}${note ? `: ${note.name} ${note.cents} cents, ${hz.toFixed(1)} Hz` : ""}`;
        const isChosen = tone === this.tone && pitch === this.pitch;
        return h("td", {}, h("button", {
            id: `sound-${tone}-${pitch}`, tabindex: isChosen ? 0 : -1, "aria-pressed": String(isChosen), "aria-label": label, title: label,
            click: () => this.choose(tone, pitch),
        }, note?.name ?? "·", note && h("small", {}, note.cents)));
    }

    /** @param {boolean} isPal */
    show(isPal) {
        this.isPal = isPal;
        const rows = Array.from({ length: PITCHES }, (_, pitch) =>
            h("tr", {}, h("th", { scope: "row" }, String(pitch)), ...TIA_TONES.map((_, tone) => this.makeCell(tone, pitch))));
        byId("grid").replaceChildren(h("thead", {}, h("tr", {}, h("td"), ...TIA_TONES.map((name, tone) =>
            h("th", { scope: "col" }, String(tone), h("small", {}, name))))), h("tbody", {}, ...rows));
    }

    /** @param {number} tone @param {number} pitch */
    choose(tone, pitch) {
        const [old, cell] = [byId(`sound-${this.tone}-${this.pitch}`), byId(`sound-${tone}-${pitch}`)];
        [this.tone, this.pitch, old.tabIndex, cell.tabIndex] = [tone, pitch, -1, 0];
        press(old, false);
        press(cell, true);
        byId("grid-sound").textContent = cell.title;
        this.hear(this.step());
        return cell;
    }

    /** Goes down each tone in turn, from the chosen sound on. @param {number} ahead */
    run(ahead = 0) {
        const next = (this.tone * PITCHES + this.pitch + ahead) % (TONES * PITCHES);
        const cell = this.choose(Math.floor(next / PITCHES), next % PITCHES);
        const [box, frame] = [cell.getBoundingClientRect(), byId("grid-frame").getBoundingClientRect()];
        byId("grid-frame").scrollBy(box.left - frame.left - frame.width / 2, box.top - frame.top - frame.height / 2);
        this.timer = setTimeout(() => this.run(1), this.step().ticks * 1000 / (this.isPal ? 50 : 60) + GAP_MS);
        press(byId("grid-run"), true);
    }

    stop() {
        clearTimeout(this.timer);
        this.timer = 0;
        press(byId("grid-run"), false);
    }
}
