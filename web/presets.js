// Effects to start from.
/** @import {Chip} from "./chips.js" */
/** @import {Step} from "./effect.js" */
import { CHIPS } from "./chips.js";

/**
 * Steps whose volume and pitch go evenly from one value to another.
 * @param {number} count @param {number} ticks @param {number} timbre @param {number[]} volumes @param {number[]} pitches
 * @returns {Step[]}
 */
function glide(count, ticks, timbre, volumes, pitches) {
    const along = (/** @type {number[]} */ [from, to = from], /** @type {number} */ at) =>
        Math.round(from + (to - from) * at / Math.max(count - 1, 1));
    return Array.from({ length: count }, (_, at) => ({ ticks, volume: along(volumes, at), pitch: along(pitches, at), timbre }));
}

/** @type {Map<Chip, Record<string, [voice: number, steps: Step[]]>>} */
export const PRESETS = new Map([
    [CHIPS.nes, {
        Coin: [1, [...glide(1, 4, 2, [13], [106]), ...glide(7, 3, 2, [13, 1], [70])]],
        Jump: [1, glide(8, 2, 1, [13, 5], [380, 140])],
        Hit: [3, [...glide(1, 2, 1, [15], [8]), ...glide(5, 2, 0, [13, 2], [6, 12])]],
        Explosion: [3, [...glide(1, 3, 0, [15], [9]), ...glide(10, 5, 0, [15, 1], [12, 15])]],
    }],
    [CHIPS.psg, {
        Coin: [0, [...glide(1, 4, 0, [14], [107]), ...glide(7, 3, 0, [15, 4], [71])]],
        Jump: [0, glide(8, 2, 0, [15, 9], [380, 140])],
        Hit: [3, [...glide(1, 2, 1, [15], [0]), ...glide(5, 2, 0, [15, 6], [1, 2])]],
        Explosion: [3, glide(11, 5, 2, [15, 4], [48, 240])],
    }],
    [CHIPS.tia, {
        Coin: [0, [...glide(1, 4, 4, [11], [14]), ...glide(6, 3, 4, [11, 1], [9])]],
        Jump: [0, glide(8, 2, 12, [12, 5], [20, 6])],
        Hit: [0, [...glide(1, 2, 7, [15], [6]), ...glide(5, 2, 8, [13, 2], [5, 17])]],
        Explosion: [0, [...glide(1, 3, 8, [15], [6]), ...glide(10, 5, 8, [15, 1], [14, 31])]],
    }],
]);
