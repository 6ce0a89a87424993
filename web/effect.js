// An effect as the editor holds it, which is called a draft. This makes one from a built effect, and writes one as the
// rows of a score.
/** @import {Sound} from "./chips.js" */
/** @import {Chip, Effect, Patch, Timing, Voice} from "./types.js" */
import { cellOf, patchLines, withPatches } from "./chips.js";

/** @typedef {Sound & {ticks: number}} Step */

/** @typedef {{name: string, frame: number}} Label */

/**
 * @typedef {object} Draft
 * @property {Chip} chip
 * @property {string} name
 * @property {number | null} priority
 * @property {number | null} loopStart the frame that follows the last
 * @property {Step[][]} lanes the steps of each voice
 * @property {Timing} [timing] what its frames and pitches are for, if not NTSC
 * @property {Patch[]} [patches] its own, which are the timbres after the chip's
 * @property {Label[]} [labels] that other effects jump to
 */

// A lane cannot be made longer than this. The server opens longer ones (src/studio/editable.c).
export const MOST_FRAMES = 8192;
export const OWN_PATCH = "own-";
const NUMBERS_A_FRAME = 4;
// What the last of those numbers may be, besides 0.
const [RESTARTS, IS_RELEASED] = [1, 2];

/** @param {Step[]} steps */
export function lengthOf(steps) {
    return steps.reduce((sum, { ticks }) => sum + ticks, 0);
}

/** @param {Step[]} steps @returns {Sound[]} */
export function framesOf(steps) {
    return steps.flatMap(({ ticks, ...sound }) => Array.from({ length: ticks }, () => ({ ...sound })));
}

/** Joins frames that are alike. @param {Sound[]} frames */
export function stepsOf(frames) {
    /** @type {Step[]} */
    const steps = [];
    for (const { volume, pitch, timbre, restarts = false, isReleased = false } of frames) {
        const last = steps.at(-1);
        if (last?.volume === volume && last.pitch === pitch && last.timbre === timbre && last.restarts === restarts && last.isReleased === isReleased) last.ticks++;
        else steps.push({ ticks: 1, volume, pitch, timbre, restarts, isReleased });
    }
    return steps;
}

/** Returns null for an effect that does more than the editor can say. @param {Effect} effect @param {Chip} chip @returns {Draft | null} */
export function draftOf({ name, steps, patches, loop_start: loopStart, timing, own_priority: priority }, chip) {
    if (!steps) return null;
    const sounds = chip.voices.map(({ timbres }, voice) => Array.from({ length: steps[0].length / NUMBERS_A_FRAME }, (_, frame) => {
        const [volume, pitch, timbre, key] = steps[voice].slice(NUMBERS_A_FRAME * frame, NUMBERS_A_FRAME * (frame + 1));
        return { volume, pitch: volume ? pitch : Math.max(pitch, timbres[timbre].min_pitch), timbre, restarts: key === RESTARTS, isReleased: key === IS_RELEASED };
    }));
    const ends = sounds.map((lane) => lane.findLastIndex((sound) => sound.volume) + 1);
    const longest = ends.indexOf(Math.max(...ends));
    const lanes = sounds.map((lane, voice) => {
        // Silence at the end counts too: it is part of a loop, and some drivers keep the channel through it.
        const keepsSilence = voice === longest || (ends[voice] > 0 && loopStart !== null);
        return stepsOf(keepsSilence ? lane : lane.slice(0, ends[voice]));
    });
    return { chip, name, lanes, patches, loopStart, timing, priority: priority < 0 ? null : priority };
}

/** A lane's cell for each frame. One that never restarts says nothing of restarts, and likewise for the key. @param {Voice} voice @param {Step[]} steps */
function cellsOf(voice, steps) {
    const restartOff = steps.some((step) => step.restarts) ? voice.restart_off : null;
    const releaseOff = steps.some((step) => step.isReleased) ? voice.release_off : null;
    return framesOf(steps).map((sound) => {
        const words = [cellOf(voice, sound), sound.isReleased ? voice.release_on : releaseOff, sound.restarts ? voice.restart_on : restartOff];
        return sound.volume ? words.filter(Boolean).join(" ") : "---";
    });
}

/** The voices that sound, and their cells in each frame. @param {Draft} draft @param {string[]} patchNames */
function tabulate({ chip, lanes, patches = [] }, patchNames) {
    const used = [...lanes.keys()].filter((voice) => lanes[voice].some((step) => step.volume));
    const voices = used.length ? used : [0];
    const columns = voices.map((voice) => cellsOf(withPatches(chip.voices[voice], patches, patchNames), lanes[voice]));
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

/** Tries a stem, and then the stem with a number. @param {string} stem @param {string[]} taken in lower case */
function freeName(stem, taken) {
    for (let number = 1; ; number++) {
        const name = number > 1 ? `${stem}-${number}` : stem;
        if (!taken.includes(name)) return name;
    }
}

/** A name for each of the effect's own patches, or "" for one that no step plays. @param {Draft} draft @param {string[]} taken */
function namePatches({ chip, name, lanes, patches = [] }, taken) {
    const stem = OWN_PATCH + (name.toLowerCase().match(/[a-z0-9]+/g)?.join("-") ?? "patch");
    /** @type {string[]} */
    const names = [];
    for (const at of patches.keys()) {
        const isPlayed = lanes.some((steps, voice) => steps.some(({ volume, timbre }) => volume && timbre === chip.voices[voice].timbres.length + at));
        names.push(isPlayed ? freeName(stem, [...taken, ...names]) : "");
    }
    return names;
}

/**
 * The effect's definition, and after it those of its own patches.
 * A row starts in each frame in which any cell changes, and leaves the others empty. Durations are in ticks, so that
 * the file's speed and tempo do not bear on them.
 * @param {Draft} draft @param {string[]} inherited the keywords of the statements at the top of the file
 * @param {string[]} takenNames of the file's other patches, in lower case
 */
export function effectLines(draft, inherited = [], takenNames = []) {
    const patchNames = namePatches(draft, takenNames);
    const { voices, rows } = tabulate(draft, patchNames);
    const names = voices.map((voice) => voice.column);
    const widths = names.map((name, column) => Math.max(name.length, ...rows.map((cells) => cells[column].length)));
    const line = (/** @type {string} */ first, /** @type {string[]} */ cells) =>
        [first.padStart(6), ...cells.map((cell, column) => cell.padEnd(widths[column]))].join(" | ").trimEnd();
    const kept = draft.labels ?? [];
    const loop = draft.loopStart === null ? [] : [{ name: freeName("again", kept.map(({ name }) => name.toLowerCase())), frame: draft.loopStart }];
    const labelsAt = (/** @type {number} */ at) => [...kept, ...loop].filter(({ frame }) => Math.min(frame, rows.length - 1) === at);
    const isHeld = (/** @type {number} */ frame, /** @type {number} */ column) => {
        const { restart_on: on, restart_off: off } = voices[column];
        const lastsOneFrame = on && !off && rows[frame][column].endsWith(` ${on}`);
        return frame > 0 && !labelsAt(frame).length && rows[frame][column] === rows[frame - 1][column] && !lastsOneFrame;
    };
    const starts = [...rows.keys()].filter((frame) => !names.every((_, column) => isHeld(frame, column)));
    const lines = [`effect ${spellName(draft.name)}${draft.priority === null ? "" : ` priority=${draft.priority}`}`, ...timingLines(draft, inherited)];
    starts.forEach((frame, at) => {
        lines.push(...labelsAt(frame).map(({ name }) => `${name}:`));
        if (frame === 0 || labelsAt(frame).length) lines.push(line("rows", names));
        const ticks = (starts[at + 1] ?? rows.length) - frame;
        lines.push(line(`${ticks}t`, rows[frame].map((cell, column) => (isHeld(frame, column) ? "" : cell))));
    });
    return [...lines, ...loop.map(({ name }) => `  jump ${name}`),
        ...(draft.patches ?? []).flatMap((patch, at) => (patchNames[at] ? patchLines(draft.chip, patchNames[at], patch) : []))];
}

/** @param {string} console @param {string[]} lines */
export function wholeScore(console, lines) {
    return ["tune 1", `console ${console}`, "", ...lines, ""].join("\n");
}
