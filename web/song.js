// Names times, places and notes in a song.
/** @import {Song} from "./types.js" */

/** In place of a frame. A song that branches need not start at its first. */
export const FROM_START = -1;

/** To the nearest tenth, as on the command line. @param {number} seconds */
export function clock(seconds) {
    const tenths = Math.round(seconds * 10);
    return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** The tracker's row or the score's line, if the song has those. @param {Song} song @param {number} frame */
export function placeAt(song, frame) {
    return song.places.findLast(([from]) => from <= frame)?.[1] ?? "";
}

/** The frames of the section around one. @param {Song} song @param {number} frame */
export function sectionAround(song, frame) {
    const starts = song.sections.map(([from]) => from);
    return {
        from: Math.max(0, ...starts.filter((from) => from <= frame)),
        to: Math.min(song.frames - (song.flow ? 1 : 0), ...starts.filter((from) => from > frame)),
    };
}

/** @param {number} semitone from C-0 */
export function noteName(semitone) {
    const step = ((semitone % 12) + 12) % 12;
    return `${"CCDDEFFGGAAB"[step]}${"-#-#--#-#-#-"[step]}${Math.floor(semitone / 12)}`;
}
