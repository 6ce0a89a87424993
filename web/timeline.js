// A song over time: its sections, its piano roll or waveform, and the cycles of each frame.
/** @import {Build, Song} from "./types.js" */
import { clamp, colour, clearCanvas, h, keepDrawn, refill, resolveColour, setText, voiceColour } from "./dom.js";
import { FROM_START, clock, noteName, placeAt } from "./song.js";

// Heights in pixels.
const RULER = 20;
const DRUM_LANE = 10;
const FEWEST_FRAMES = 60;
const SPIKE_REACH_PIXELS = 5;
const LISTED_SPIKES = 3;

export class Timeline {
    /** @type {{build: Build, song: Song} | null} */
    shown = null;
    // The frames that are in view.
    start = 0;
    span = 1;
    /** Where the playhead is. */
    frame = 0;
    /** The spike that has been clicked, or -1. */
    marked = -1;
    /** @type {Set<number>} channels, which are drawn faintly */
    muted = new Set();
    /** @type {{frame: number, text: string}[]} */
    warnings = [];
    /** @type {(frame: number) => boolean} false for the frames that a report's recording leaves out */
    isHeard = () => true;

    /** @param {HTMLElement} parent @param {(frame: number) => void} seek */
    constructor(parent, seek) {
        this.seek = seek;
        this.roll = h("canvas", {
            class: "roll", tabindex: 0, role: "slider", "aria-label": "Place in the song", "aria-valuemin": 0,
            click: (/** @type {MouseEvent} */ event) => seek(this.frameAt(event.offsetX)),
            keydown: (/** @type {KeyboardEvent} */ event) => this.onKey(event),
        });
        this.graph = h("canvas", {
            class: "cycles", role: "img", "aria-label": "Cycles for each frame",
            click: (/** @type {MouseEvent} */ event) => this.mark(this.spikeNear(event.offsetX)),
        });
        this.head = h("div", { class: "playhead" });
        this.spike = h("output", { class: "spike" });
        this.spikes = h("span", { class: "row spikes" });
        const stack = h("div", { class: "charts" }, this.roll, this.graph, this.head);
        stack.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
        const zoom = (/** @type {string} */ sign, /** @type {string} */ label, /** @type {number} */ factor) =>
            h("button", { class: "small", "aria-label": label, title: label, click: () => this.zoom(factor, this.frame) }, sign);
        parent.append(stack, h("div", { class: "row under" }, this.spikes, this.spike,
            h("span", { class: "row end" }, zoom("−", "Zoom out", 2), zoom("+", "Zoom in", 0.5))));
        keepDrawn(stack, () => this.draw());
    }

    /** @param {Build} build @param {Song} song */
    show(build, song) {
        const keepsView = this.shown?.song.name === song.name && this.span < this.shown.song.frames;
        this.shown = { build, song };
        this.marked = -1;
        this.spike.textContent = "Click a spike to see where it is.";
        this.roll.setAttribute("aria-valuemax", String(song.frames - 1));
        const slowest = [...song.cycles.keys()].sort((a, b) => this.weight(b) - this.weight(a)).slice(0, LISTED_SPIKES);
        refill(this.spikes, [h("span", { class: "quiet" }, "Highest"), ...slowest.map((frame) =>
            h("button", { class: "small", click: () => this.mark(frame) }, String(song.cycles[frame])))]);
        this.view(keepsView ? this.start : 0, keepsView ? this.span : song.frames);
    }

    /** @param {number} start @param {number} span */
    view(start, span) {
        const frames = this.shown?.song.frames ?? 1;
        this.span = Math.min(Math.max(Math.round(span), FEWEST_FRAMES), frames);
        this.start = clamp(Math.round(start), 0, frames - this.span);
        this.draw();
    }

    /** @param {number} factor @param {number} around */
    zoom(factor, around) {
        this.view(around - (around - this.start) * factor, this.span * factor);
    }

    /** @param {WheelEvent} event */
    onWheel(event) {
        if (event.ctrlKey) this.zoom(Math.exp(event.deltaY / 200), this.frameAt(event.offsetX));
        else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.view(this.start + event.deltaX * this.span / this.roll.clientWidth, this.span);
        else return;
        event.preventDefault();
    }

    /** @param {KeyboardEvent} event */
    onKey(event) {
        if (!this.shown) return;
        const { build, song } = this.shown;
        const second = Math.round(1 / build.frame_seconds);
        const starts = song.sections.map(([from]) => from);
        /** @type {Record<string, number | undefined>} */
        const goals = {
            ArrowLeft: this.frame - second, ArrowRight: this.frame + second, Home: FROM_START, End: song.frames - second,
            PageUp: starts.findLast((from) => from < this.frame - second / 2) ?? 0,
            PageDown: starts.find((from) => from > this.frame) ?? 0,
        };
        const goal = goals[event.key];
        if (goal === undefined) return;
        event.preventDefault();
        this.seek(clamp(goal, FROM_START, song.frames - 1));
    }

    /** @param {number} x */
    frameAt(x) {
        return clamp(Math.floor(this.start + x / this.roll.clientWidth * this.span), this.start, this.start + this.span - 1);
    }

    /** @param {number} frame */
    xOf(frame) {
        return (frame - this.start) / this.span * this.roll.clientWidth;
    }

    /** Of frames with equal cycles, the one that the command line's report names comes first. @param {number} frame */
    weight(frame) {
        const song = this.shown?.song;
        return song ? song.cycles[frame] + (frame === song.peak_at.tick ? 0.5 : 0) : 0;
    }

    /** @param {number} x */
    spikeNear(x) {
        let best = this.frameAt(x);
        for (let frame = this.frameAt(x - SPIKE_REACH_PIXELS); frame <= this.frameAt(x + SPIKE_REACH_PIXELS); frame++)
            if (this.weight(frame) > this.weight(best)) best = frame;
        return best;
    }

    /** @param {number} frame */
    describe(frame) {
        if (!this.shown) return "";
        const place = placeAt(this.shown.song, frame);
        return `${place && `${place}, `}${clock(frame * this.shown.build.frame_seconds)}`;
    }

    /** @param {{text: string, place: {frame: number}}[]} warnings */
    setWarnings(warnings) {
        this.warnings = warnings.map(({ text, place: { frame } }) => ({ frame, text }));
        this.draw();
    }

    /** Brings a warning's place into view. @param {number} frame */
    point(frame) {
        this.mark(frame, "Warning");
        this.roll.focus();
    }

    /** @param {number} frame @param {string} what is there */
    mark(frame, what = `${this.shown?.song.cycles[frame]} cycles`) {
        this.marked = frame;
        setText(this.spike, `${what} at ${this.describe(frame)}`);
        this.view(frame < this.start || frame >= this.start + this.span ? frame - this.span / 2 : this.start, this.span);
    }

    /** Moves the view on when the playhead leaves it. @param {number} frame */
    moveTo(frame) {
        const inView = (/** @type {number} */ at) => at >= this.start && at < this.start + this.span;
        if (frame === this.frame && this.roll.ariaValueNow) return;
        const hasLeftView = inView(this.frame) && !inView(frame);
        this.frame = frame;
        if (hasLeftView) this.view(frame - this.span / 16, this.span);
        this.placeHead();
        this.roll.ariaValueNow = String(frame);
    }

    placeHead() {
        this.head.style.transform = `translateX(${this.xOf(this.frame)}px)`;
    }

    draw() {
        if (!this.shown || !this.roll.clientWidth) return;
        const { song } = this.shown;
        const { ctx, width, height } = clearCanvas(this.roll);
        this.drawSections(ctx, song, height);
        if (song.waves) this.drawWaves(ctx, song.waves, width, height);
        else this.drawNotes(ctx, song, width, height);
        this.drawUnheard(ctx, width, height);
        this.drawLoopPoint(ctx, song, height);
        ctx.fillStyle = colour("warning");
        for (const { frame } of this.warnings) {
            ctx.fillRect(this.xOf(frame), RULER, 2, height);
            ctx.fillText("⚠", this.xOf(frame) + 4, height - 6);
        }
        this.drawCycles(song);
        this.placeHead();
    }

    /** @param {CanvasRenderingContext2D} ctx @param {Song} song @param {number} height */
    drawSections(ctx, song, height) {
        const [band, quiet] = [colour("band"), colour("quiet")];
        song.sections.forEach(([from, name], number) => {
            const [left, right] = [this.xOf(from), this.xOf(song.sections[number + 1]?.[0] ?? song.frames)];
            ctx.fillStyle = band;
            if (number % 2) ctx.fillRect(left, 0, right - left, height);
            ctx.fillStyle = quiet;
            if (right - Math.max(left, 0) > ctx.measureText(name).width + 6) ctx.fillText(name, Math.max(left, 0) + 4, 14);
        });
    }

    /** @param {CanvasRenderingContext2D} ctx @param {number} width @param {number} height */
    drawUnheard(ctx, width, height) {
        ctx.fillStyle = colour("page");
        ctx.globalAlpha = 0.75;
        for (let x = 0; x < width; x++) if (!this.isHeard(this.frameAt(x))) ctx.fillRect(x, RULER, 1, height);
        ctx.globalAlpha = 1;
    }

    /** @param {CanvasRenderingContext2D} ctx @param {Song} song @param {number} height */
    drawLoopPoint(ctx, song, height) {
        if (!song.loop_frames || song.flow) return;
        const x = this.xOf(song.frames - song.loop_frames);
        ctx.fillStyle = colour("accent");
        ctx.fillRect(x, 0, 2, height);
        ctx.fillRect(x, RULER, 38, 15);
        ctx.fillStyle = colour("on-accent");
        ctx.fillText("loop", x + 8, RULER + 11);
    }

    /**
     * Pitched notes lie above. Below them, each channel that has sounds without a pitch gets a lane for those. Many
     * such lanes are made thinner, so that they take a third of the height at most.
     * @param {CanvasRenderingContext2D} ctx @param {Song} song @param {number} width @param {number} height
     */
    drawNotes(ctx, song, width, height) {
        const semitones = song.roll.map((notes) => [...new Set(notes.filter((_, at) => at % 3 === 2))]);
        const drumChannels = [...semitones.keys()].filter((channel) => semitones[channel].includes(-1));
        const pitched = semitones.flat().filter((semitone) => semitone >= 0);
        const [low, high] = [Math.min(36, ...pitched) - 1, Math.max(48, ...pitched) + 1];
        const lane = Math.min(DRUM_LANE, (height - RULER) / 3 / drumChannels.length);
        const floor = height - 4 - drumChannels.length * lane;
        const step = (floor - RULER) / (high - low + 1);
        const yOf = (/** @type {number} */ semitone) => floor - (semitone - low + 1) * step;
        song.roll.forEach((notes, channel) => {
            ctx.fillStyle = resolveColour(voiceColour(channel));
            ctx.globalAlpha = this.muted.has(channel) ? 0.15 : 0.9;
            for (let at = 0; at < notes.length; at += 3) {
                const [x, length] = [this.xOf(notes[at]), notes[at + 1] / this.span * width];
                const isDrum = notes[at + 2] < 0;
                const y = isDrum ? floor + 4 + drumChannels.indexOf(channel) * lane : yOf(notes[at + 2]);
                if (x + length > 0 && x < width) ctx.fillRect(x, y, Math.max(length - 0.5, 1), isDrum ? 0.7 * lane : Math.max(step, 2));
            }
        });
        ctx.fillStyle = colour("quiet");
        for (let c = Math.ceil(low / 12) * 12; c < high - 1; c += 12) {
            ctx.globalAlpha = 0.15;
            ctx.fillRect(0, Math.round(yOf(c) + step), width, 1);
            ctx.globalAlpha = 1;
            ctx.fillText(noteName(c + 12 * song.octave_shift), width - 24, yOf(c) + step - 2);
        }
        ctx.globalAlpha = 1;
    }

    /** The highest value under a column of pixels. @param {number[]} values @param {number} x */
    highestAt(values, x) {
        let highest = 0;
        for (let frame = this.frameAt(x); frame <= this.frameAt(x + 0.999); frame++) highest = Math.max(highest, values[frame]);
        return highest;
    }

    /**
     * The upper half is the reference, if there is one, and the lower half is the encoded sound.
     * @param {CanvasRenderingContext2D} ctx @param {NonNullable<Song["waves"]>} waves
     * @param {number} width @param {number} height
     */
    drawWaves(ctx, waves, width, height) {
        const reach = (height - RULER) / 2 - 4;
        const upper = waves.reference.length ? waves.reference : waves.encoded;
        for (const { peaks, isUpper } of [{ peaks: upper, isUpper: true }, { peaks: waves.encoded, isUpper: false }]) {
            const isReference = peaks === waves.reference;
            ctx.fillStyle = colour(isReference ? "reference" : "samples");
            for (let x = 0; x < width; x++)
                ctx.fillRect(x, RULER + reach + 4, 1, (isUpper ? -reach : reach) * Math.min(this.highestAt(peaks, x), 100) / 100);
            ctx.fillStyle = colour("text");
            if (isReference) ctx.fillText("original", width - 52, 14);
            else if (!isUpper) ctx.fillText("encoded", width - 52, height - 6);
        }
    }

    /** @param {Song} song */
    drawCycles(song) {
        const { ctx, width, height } = clearCanvas(this.graph);
        const peak = song.cycles.reduce((a, b) => Math.max(a, b), 1);
        const tall = (/** @type {number} */ cycles) => cycles / peak * (height - RULER);
        ctx.fillStyle = colour("bar");
        for (let x = 0; x < width; x++) ctx.fillRect(x, height, 1, -tall(this.highestAt(song.cycles, x)));
        ctx.fillStyle = colour("text");
        ctx.globalAlpha = 0.5;
        ctx.fillRect(0, Math.round(height - tall(song.mean_cycles)), width, 1);
        ctx.globalAlpha = 1;
        ctx.fillStyle = colour("quiet");
        ctx.fillText(`Cycles a frame: peak ${song.alone_peak_cycles}, mean ${song.mean_cycles}`, 4, 13);
        ctx.fillStyle = colour("error");
        if (this.marked >= 0) ctx.fillRect(this.xOf(this.marked + 0.5) - 1.5, height, 3, -tall(song.cycles[this.marked]));
    }
}
