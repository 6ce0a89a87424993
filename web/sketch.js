// A canvas on which one voice's volume or pitch is drawn, frame by frame.
/** @import {Sound} from "./chips.js" */
/** @import {Voice} from "./types.js" */
import { firstSound, heightOf, pitchAt } from "./chips.js";
import { clamp, colour, clearCanvas, keepDrawn, resolveColour, voiceColour } from "./dom.js";
import { MOST_FRAMES } from "./effect.js";

const FEWEST_COLUMNS = 32;

/**
 * How a sketch gets at the lane that is being edited. `stroke` is the same object all through one stroke.
 * @typedef {object} Lane
 * @property {() => {voice: Voice, frames: Sound[], number: number}} read
 * @property {(frames: Sound[], stroke: object) => void} write
 */

export class Sketch {
    columns = FEWEST_COLUMNS;
    /** @type {{frame: number, height: number} | null} where the pointer last was, while it is down */
    pointer = null;
    /** Where the canvas was as the stroke began. The stroke keeps to that, should the page move under it. */
    box = new DOMRect();

    /** @param {HTMLElement} canvas @param {"volume" | "pitch"} what @param {Lane} lane */
    constructor(canvas, what, lane) {
        this.canvas = /** @type {HTMLCanvasElement} */ (canvas);
        this.what = what;
        this.lane = lane;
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
        const { voice, frames } = this.lane.read();
        const last = frames.at(-1) ?? firstSound(voice);
        while (frames.length <= Math.max(from.frame, to.frame)) frames.push({ ...last });
        const distance = Math.abs(to.frame - from.frame);
        for (let step = 0; step <= distance; step++) {
            const sound = frames[to.frame + step * Math.sign(from.frame - to.frame)];
            const height = to.height + (from.height - to.height) * step / Math.max(distance, 1);
            if (this.what === "volume") sound.volume = Math.round(height * voice.max_volume);
            else sound.pitch = pitchAt(voice.timbres[sound.timbre], height);
        }
        this.pointer = to;
        // Drawing the volume down to 0 at the end shortens the lane.
        if (this.what === "volume") frames.length = frames.findLastIndex((sound) => sound.volume) + 1;
        this.lane.write(frames, box);
    }

    draw() {
        const { voice, frames, number } = this.lane.read();
        const { ctx, width, height } = clearCanvas(this.canvas);
        // There is a quarter more room than the lane fills, but the scale must not change during a stroke.
        if (!this.pointer) this.columns = clamp(Math.ceil(frames.length * 1.25 / 16) * 16, FEWEST_COLUMNS, Math.max(MOST_FRAMES, frames.length));
        const column = width / this.columns;
        ctx.fillStyle = colour("band");
        ctx.fillRect(frames.length * column, 0, width, height);
        ctx.fillStyle = resolveColour(voiceColour(number));
        frames.forEach((sound, frame) => {
            const thickness = Math.max(column - 1, 1);
            ctx.globalAlpha = sound.volume ? 1 : 0.25;
            if (this.what === "volume") ctx.fillRect(frame * column, height, thickness, -sound.volume / voice.max_volume * height);
            else ctx.fillRect(frame * column, (1 - heightOf(voice.timbres[sound.timbre], sound.pitch)) * (height - 5), thickness, 5);
        });
    }
}
