// A canvas on which one voice's volume or pitch is drawn, frame by frame.
/** @import {Sound, Voice} from "./chips.js" */
import { heightOf, pitchAt } from "./chips.js";
import { clamp, colour, freshPen, keepDrawn } from "./dom.js";
import { MOST_FRAMES } from "./effect.js";

const LOUDEST = 15;
const FEWEST_COLUMNS = 32;

/**
 * @typedef {object} Subject
 * @property {() => {voice: Voice, frames: Sound[], colour: string}} read
 * @property {(frames: Sound[], stroke: object) => void} write
 */

export class Sketch {
    columns = FEWEST_COLUMNS;
    /** @type {{frame: number, height: number} | null} where the pointer last was, while it is down */
    pointer = null;
    /** Where the canvas was as the stroke began. The stroke keeps to that, should the page move under it. */
    box = new DOMRect();

    /** @param {HTMLElement} canvas @param {"volume" | "pitch"} what @param {Subject} subject */
    constructor(canvas, what, subject) {
        this.canvas = /** @type {HTMLCanvasElement} */ (canvas);
        this.what = what;
        this.subject = subject;
        canvas.addEventListener("pointerdown", (event) => {
            canvas.setPointerCapture(event.pointerId);
            this.box = canvas.getBoundingClientRect();
            this.drag(event);
        });
        canvas.addEventListener("pointermove", (event) => this.pointer && this.drag(event));
        canvas.addEventListener("lostpointercapture", () => {
            this.pointer = null;
            this.draw();
        });
        keepDrawn(canvas, () => this.draw());
    }

    /** A quick stroke skips frames, so those between are filled in. @param {PointerEvent} event */
    drag(event) {
        const { box } = this;
        const to = {
            frame: clamp(Math.floor((event.clientX - box.left) / box.width * this.columns), 0, this.columns - 1),
            height: clamp((box.bottom - event.clientY) / box.height, 0, 1),
        };
        const from = this.pointer ?? to;
        const { voice, frames } = this.subject.read();
        const last = frames.at(-1) ?? { volume: 12, pitch: pitchAt(voice, 0, 0.5), timbre: 0 };
        while (frames.length <= Math.max(from.frame, to.frame)) frames.push({ ...last });
        const distance = Math.abs(to.frame - from.frame);
        for (let step = 0; step <= distance; step++) {
            const sound = frames[to.frame + step * Math.sign(from.frame - to.frame)];
            const height = to.height + (from.height - to.height) * step / Math.max(distance, 1);
            sound[this.what] = this.what === "volume" ? Math.round(height * LOUDEST) : pitchAt(voice, sound.timbre, height);
        }
        this.pointer = to;
        this.subject.write(frames.slice(0, this.what === "volume" ? frames.findLastIndex((sound) => sound.volume) + 1 : frames.length), box);
    }

    draw() {
        const { voice, frames, colour: name } = this.subject.read();
        const { pen, width, height } = freshPen(this.canvas);
        if (!this.pointer) this.columns = clamp(Math.ceil(frames.length * 1.25 / 16) * 16, FEWEST_COLUMNS, MOST_FRAMES);
        const column = width / this.columns;
        pen.fillStyle = colour("band");
        pen.fillRect(frames.length * column, 0, width, height);
        pen.fillStyle = colour(name);
        frames.forEach((sound, frame) => {
            const thickness = Math.max(column - 1, 1);
            pen.globalAlpha = sound.volume ? 1 : 0.25;
            if (this.what === "volume") pen.fillRect(frame * column, height, thickness, -sound.volume / LOUDEST * height);
            else pen.fillRect(frame * column, (1 - heightOf(voice, sound)) * (height - 5), thickness, 5);
        });
    }
}
