// An effect as the editor holds it, and as the text of a score.
/** @import {Chip, Sound, Voice} from "./chips.js" */
/** @import {Effect, Timing} from "./types.js" */

/** @typedef {Sound & {ticks: number}} Step */

/**
 * @typedef {object} Draft
 * @property {Chip} chip
 * @property {string} name
 * @property {number | null} priority
 * @property {number | null} loopStart the frame that follows the last
 * @property {Step[][]} lanes by voice
 * @property {Timing} [timing] what its frames and pitches are for, if not NTSC
 */

export const MOST_FRAMES = 1024;
const SEGA_CLOCKS = { ntsc: 3579545, pal: 3546893 };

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
export function draftOf({ name, steps, restarts, loop_start: loopStart, timing, priority, has_priority: hasPriority }, chip) {
    if (!steps || !restarts) return null;
    const frames = steps[0].length / 3;
    const sounds = chip.voices.map((voice, at) => Array.from({ length: frames }, (_, frame) => {
        const [volume, pitch, timbre] = steps[at].slice(3 * frame, 3 * frame + 3);
        return { volume, pitch: volume ? pitch : Math.max(pitch, voice.range(timbre)[0]), timbre, restarts: restarts[at].includes(frame) };
    }));
    const ends = sounds.map((lane) => lane.findLastIndex((sound) => sound.volume) + 1);
    // Silence at the end counts too: it is part of a loop, and on the Atari it holds the channel.
    const longest = ends.indexOf(Math.max(...ends));
    const lanes = sounds.map((lane, at) => stepsOf(at === longest || (ends[at] && loopStart !== null) ? lane : lane.slice(0, ends[at])));
    return { chip, name, lanes, loopStart, timing, priority: hasPriority ? priority : null };
}

/** @param {Voice} voice @param {Step[]} steps */
function cellsOf({ cell, restart }, steps) {
    const words = steps.some((step) => step.restarts) ? restart : undefined;
    return framesOf(steps).map((sound) => (sound.volume ? `${cell(sound)} ${words?.[sound.restarts ? "on" : "off"] ?? ""}`.trimEnd() : "---"));
}

/** The cells of each frame, for the voices that sound. @param {Draft} draft */
function tabulate({ chip, lanes }) {
    const used = [...lanes.keys()].filter((voice) => lanes[voice].some((step) => step.volume));
    const voices = used.length ? used : [0];
    const columns = voices.map((voice) => cellsOf(chip.voices[voice], lanes[voice]));
    const frames = Math.max(1, ...columns.map((cells) => cells.length));
    return {
        names: voices.map((voice) => chip.voices[voice].name),
        rows: Array.from({ length: frames }, (_, frame) => columns.map((cells) => cells[frame] ?? "---")),
    };
}

/** @param {Draft} draft @param {string[]} inherited */
function timingLines({ timing = { region: "ntsc", rate: 0, clock: 0 } }, inherited) {
    const { region, rate, clock, five_step: isFiveStep } = timing;
    const usualRate = region === "ntsc" ? 60 : 50;
    const lines = [];
    if (region !== "ntsc" || inherited.includes("region")) lines.push(`  region ${region}`);
    if ((rate && rate !== usualRate) || inherited.includes("rate")) lines.push(`  rate ${rate || usualRate}`);
    if (clock || inherited.includes("clock")) lines.push(`  clock ${clock || SEGA_CLOCKS[region === "ntsc" ? "ntsc" : "pal"]}`);
    if (isFiveStep || inherited.includes("counter")) lines.push(`  counter steps=${isFiveStep ? 5 : 4}`);
    return lines;
}

/** @param {string} name */
export function spellName(name) {
    return /^[A-Za-z]\w*$/.test(name) ? name : `"${name.replaceAll('"', '""')}"`;
}

/**
 * Durations are in ticks, so that no speed or tempo of the file bears on them.
 * @param {Draft} draft @param {string[]} inherited the statements of timing that the file has, and the effect must set again
 */
export function effectLines(draft, inherited = []) {
    const { names, rows } = tabulate(draft);
    const widths = names.map((name, column) => Math.max(name.length, ...rows.map((cells) => cells[column].length)));
    const line = (/** @type {string} */ first, /** @type {string[]} */ cells) =>
        [first.padStart(6), ...cells.map((cell, column) => cell.padEnd(widths[column]))].join(" | ").trimEnd();
    const loopStart = draft.loopStart === null ? -1 : Math.min(draft.loopStart, rows.length - 1);
    const goesOn = (/** @type {number} */ frame, /** @type {number} */ column) =>
        frame > 0 && frame !== loopStart && rows[frame][column] === rows[frame - 1][column] && !rows[frame][column].endsWith(" restart");
    const starts = [...rows.keys()].filter((frame) => !names.every((_, column) => goesOn(frame, column)));
    return [
        `effect ${spellName(draft.name)}${draft.priority === null ? "" : ` priority=${draft.priority}`}`,
        ...timingLines(draft, inherited),
        ...starts.flatMap((frame, at) => [
            ...frame === loopStart ? ["again:"] : [],
            ...!frame || frame === loopStart ? [line("rows", names)] : [],
            line(`${(starts[at + 1] ?? rows.length) - frame}t`, rows[frame].map((cell, column) => (goesOn(frame, column) ? "" : cell))),
        ]),
        ...loopStart < 0 ? [] : ["  jump again"],
    ];
}

/** @param {string} console @param {string[]} lines */
export function wholeScore(console, lines) {
    return ["tune 1", `console ${console}`, "", ...lines, ""].join("\n");
}
