// An effect as the editor holds it, which is called a draft. This makes one from a built effect, and writes one as the
// rows of a score.
/** @import {Sound} from "./chips.js" */
/** @import {Chip, Effect, Timing, Voice} from "./types.js" */
import { cellOf } from "./chips.js";

/** @typedef {Sound & {ticks: number}} Step */

/**
 * @typedef {object} Draft
 * @property {Chip} chip
 * @property {string} name
 * @property {number | null} priority
 * @property {number | null} loopStart the frame that follows the last
 * @property {Step[][]} lanes the steps of each voice
 * @property {Timing} [timing] what its frames and pitches are for, if not NTSC
 */

export const MOST_FRAMES = 1024;
const NUMBERS_A_FRAME = 4;

/** @param {Step[]} steps @returns {Sound[]} */
export function framesOf(steps) {
    return steps.flatMap(({ ticks, ...sound }) => Array.from({ length: ticks }, () => ({ ...sound })));
}

/** Joins frames that are alike. @param {Sound[]} frames */
export function stepsOf(frames) {
    /** @type {Step[]} */
    const steps = [];
    for (const { volume, pitch, timbre, restarts = false } of frames) {
        const last = steps.at(-1);
        if (last?.volume === volume && last.pitch === pitch && last.timbre === timbre && last.restarts === restarts) last.ticks++;
        else steps.push({ ticks: 1, volume, pitch, timbre, restarts });
    }
    return steps;
}

/** Returns null for an effect that does more than the editor can say. @param {Effect} effect @param {Chip} chip @returns {Draft | null} */
export function draftOf({ name, steps, loop_start: loopStart, timing, own_priority: priority }, chip) {
    if (!steps) return null;
    const sounds = chip.voices.map(({ timbres }, voice) => Array.from({ length: steps[0].length / NUMBERS_A_FRAME }, (_, frame) => {
        const [volume, pitch, timbre, restarts] = steps[voice].slice(NUMBERS_A_FRAME * frame, NUMBERS_A_FRAME * (frame + 1));
        return { volume, pitch: volume ? pitch : Math.max(pitch, timbres[timbre].min_pitch), timbre, restarts: restarts === 1 };
    }));
    const ends = sounds.map((lane) => lane.findLastIndex((sound) => sound.volume) + 1);
    const longest = ends.indexOf(Math.max(...ends));
    const lanes = sounds.map((lane, voice) => {
        // Silence at the end counts too: it is part of a loop, and some drivers keep the channel through it.
        const keepsSilence = voice === longest || (ends[voice] > 0 && loopStart !== null);
        return stepsOf(keepsSilence ? lane : lane.slice(0, ends[voice]));
    });
    return { chip, name, lanes, loopStart, timing, priority: priority < 0 ? null : priority };
}

/** A lane's cell for each frame. One that never restarts says nothing of restarts. @param {Voice} voice @param {Step[]} steps */
function cellsOf(voice, steps) {
    const restartOff = steps.some((step) => step.restarts) ? voice.restart_off : null;
    return framesOf(steps).map((sound) => {
        const restart = sound.restarts ? voice.restart_on : restartOff;
        return sound.volume ? `${cellOf(voice, sound)} ${restart ?? ""}`.trimEnd() : "---";
    });
}

/** The voices that sound, and their cells in each frame. @param {Draft} draft */
function tabulate({ chip, lanes }) {
    const used = [...lanes.keys()].filter((voice) => lanes[voice].some((step) => step.volume));
    const voices = used.length ? used : [0];
    const columns = voices.map((voice) => cellsOf(chip.voices[voice], lanes[voice]));
    const frames = Math.max(1, ...columns.map((cells) => cells.length));
    return {
        voices: voices.map((voice) => chip.voices[voice]),
        rows: Array.from({ length: frames }, (_, frame) => columns.map((cells) => cells[frame] ?? "---")),
    };
}

/** A statement is written if it is unusual, or if the file's top has set it. @param {Draft} draft @param {string[]} inherited */
function timingLines({ chip, timing = { region: "ntsc", rate: 0, clock: 0 } }, inherited) {
    const { region, rate, clock, own } = timing;
    const usualRate = region === "ntsc" ? 60 : 50;
    const lines = [];
    if (region !== "ntsc" || inherited.includes("region")) lines.push(`  region ${region}`);
    if ((rate && rate !== usualRate) || inherited.includes("rate")) lines.push(`  rate ${rate || usualRate}`);
    if (clock || inherited.includes("clock")) lines.push(`  clock ${clock || chip.clocks[region]}`);
    if (own) lines.push(`  ${own}`);
    else if (chip.usual_timing && inherited.includes(chip.usual_timing.split(" ")[0])) lines.push(`  ${chip.usual_timing}`);
    return lines;
}

/** @param {string} name */
export function spellName(name) {
    return /^[A-Za-z]\w*$/.test(name) ? name : `"${name.replaceAll('"', '""')}"`;
}

/**
 * A row starts in each frame in which any cell changes, and leaves the others empty. Durations are in ticks, so that
 * the file's speed and tempo do not bear on them.
 * @param {Draft} draft @param {string[]} inherited the keywords of the statements at the top of the file
 */
export function effectLines(draft, inherited = []) {
    const { voices, rows } = tabulate(draft);
    const names = voices.map((voice) => voice.column);
    const widths = names.map((name, column) => Math.max(name.length, ...rows.map((cells) => cells[column].length)));
    const line = (/** @type {string} */ first, /** @type {string[]} */ cells) =>
        [first.padStart(6), ...cells.map((cell, column) => cell.padEnd(widths[column]))].join(" | ").trimEnd();
    const loopStart = draft.loopStart === null ? -1 : Math.min(draft.loopStart, rows.length - 1);
    const isHeld = (/** @type {number} */ frame, /** @type {number} */ column) => {
        const { restart_on: on, restart_off: off } = voices[column];
        const lastsOneFrame = on && !off && rows[frame][column].endsWith(` ${on}`);
        return frame > 0 && frame !== loopStart && rows[frame][column] === rows[frame - 1][column] && !lastsOneFrame;
    };
    const starts = [...rows.keys()].filter((frame) => !names.every((_, column) => isHeld(frame, column)));
    const lines = [`effect ${spellName(draft.name)}${draft.priority === null ? "" : ` priority=${draft.priority}`}`, ...timingLines(draft, inherited)];
    starts.forEach((frame, at) => {
        if (frame === loopStart) lines.push("again:");
        if (frame === 0 || frame === loopStart) lines.push(line("rows", names));
        const ticks = (starts[at + 1] ?? rows.length) - frame;
        lines.push(line(`${ticks}t`, rows[frame].map((cell, column) => (isHeld(frame, column) ? "" : cell))));
    });
    if (loopStart >= 0) lines.push("  jump again");
    return lines;
}

/** @param {string} console @param {string[]} lines */
export function wholeScore(console, lines) {
    return ["tune 1", `console ${console}`, "", ...lines, ""].join("\n");
}
