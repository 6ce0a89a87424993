// An effect as the editor holds it, and as the text of a score.
/** @import {Chip, Sound} from "./chips.js" */

/** @typedef {Sound & {ticks: number}} Step */

/**
 * @typedef {object} Draft
 * @property {Chip} chip
 * @property {string} name
 * @property {number | null} priority
 * @property {number | null} loopStart the frame that follows the last
 * @property {Step[][]} lanes by voice
 */

export const MOST_FRAMES = 1024;

/** @param {Step[]} steps @returns {Sound[]} */
export function framesOf(steps) {
    return steps.flatMap(({ ticks, ...sound }) => Array.from({ length: ticks }, () => ({ ...sound })));
}

/** Joins frames that are alike. @param {Sound[]} frames */
export function stepsOf(frames) {
    /** @type {Step[]} */
    const steps = [];
    for (const { volume, pitch, timbre } of frames) {
        const last = steps.at(-1);
        if (last?.volume === volume && last.pitch === pitch && last.timbre === timbre) last.ticks++;
        else steps.push({ ticks: 1, volume, pitch, timbre });
    }
    return steps;
}

/** The cells of each frame, for the voices that sound. @param {Draft} draft */
function tabulate({ chip, lanes }) {
    const used = [...lanes.keys()].filter((voice) => lanes[voice].some((step) => step.volume));
    const voices = used.length ? used : [0];
    const columns = voices.map((voice) => framesOf(lanes[voice]).map((sound) => (sound.volume ? chip.voices[voice].cell(sound) : "---")));
    const frames = Math.max(1, ...columns.map((cells) => cells.length));
    return {
        names: voices.map((voice) => chip.voices[voice].name),
        rows: Array.from({ length: frames }, (_, frame) => columns.map((cells) => cells[frame] ?? "---")),
    };
}

/** Durations are in ticks, so that no speed or tempo of the file bears on them. @param {Draft} draft @param {string} region */
export function effectLines(draft, region) {
    const { names, rows } = tabulate(draft);
    const widths = names.map((name, column) => Math.max(name.length, ...rows.map((cells) => cells[column].length)));
    const line = (/** @type {string} */ first, /** @type {string[]} */ cells) =>
        [first.padStart(6), ...cells.map((cell, column) => cell.padEnd(widths[column]))].join(" | ").trimEnd();
    const loopStart = draft.loopStart === null ? -1 : Math.min(draft.loopStart, rows.length - 1);
    const starts = [...rows.keys()].filter((frame) => !frame || frame === loopStart || String(rows[frame]) !== String(rows[frame - 1]));
    const name = /^[A-Za-z]\w*$/.test(draft.name) ? draft.name : `"${draft.name.replaceAll('"', '""')}"`;
    return [
        `effect ${name}${draft.priority === null ? "" : ` priority=${draft.priority}`}`,
        ...region === "pal" || region === "dendy" ? [`  region ${region}`] : [],
        ...starts.flatMap((frame, at) => [
            ...frame === loopStart ? ["again:"] : [],
            ...!frame || frame === loopStart ? [line("rows", names)] : [],
            line(`${(starts[at + 1] ?? rows.length) - frame}t`,
                rows[frame].map((cell, column) => (frame && frame !== loopStart && cell === rows[frame - 1][column] ? "" : cell))),
        ]),
        ...loopStart < 0 ? [] : ["  jump again"],
    ];
}

/** @param {string} console @param {string[]} lines */
export function wholeScore(console, lines) {
    return ["tune 1", `console ${console}`, "", ...lines, ""].join("\n");
}
