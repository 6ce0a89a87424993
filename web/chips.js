// Works with the server's descriptions of chips: notes, cells of a score, and presets. src/song/editor.h gives the
// meaning of their fields.
/** @import {Chip, Patch, Preset, Ramp, Timbre, Timing, Voice} from "./types.js" */
/** @import {Step} from "./effect.js" */
import { clamp } from "./dom.js";
import { noteName } from "./song.js";

/**
 * What a voice does in one frame. The pitch is the chip's own number.
 * @typedef {{volume: number, pitch: number, timbre: number, restarts?: boolean, isReleased?: boolean}} Sound
 */

const A3 = 45;
// A range of pitches that goes beyond the first of these is drawn by octaves, down to the second.
const [MOST_LINEAR_PITCH, LEAST_DRAWN_PITCH] = [32, 16];

// A pitch with an exponent is drawn with its number below this share of the most, which leaves room for bends.
const FULLEST_NUMBER = 0.63;

/** A pitch as a number that goes with the frequency, or with the period. @param {Timbre} timbre @param {number} pitch */
function unitsOf({ number_bits: bits }, pitch) {
    return bits ? pitch % 2 ** bits * 2 ** (pitch >> bits) : pitch;
}

/** The inverse. @param {Timbre} timbre @param {number} units */
function pitchOf({ number_bits: bits, max_pitch: high }, units) {
    if (!bits) return Math.round(units);
    const exponent = clamp(Math.ceil(Math.log2(units / (FULLEST_NUMBER * 2 ** bits))), 0, high >> bits);
    return exponent * 2 ** bits + Math.round(units / 2 ** exponent);
}

/**
 * A sound's frequency, its nearest note, and by how many cents it is sharp of that; or null if it has no note.
 * @param {Chip} chip @param {Voice} voice @param {Sound} sound @param {Pick<Timing, "region" | "clock">} timing
 */
export function nearestNote(chip, voice, sound, timing) {
    const timbre = voice.timbres[sound.timbre];
    if (!timbre.divider || sound.pitch < timbre.min_note_pitch) return null;
    const unitHz = (timing.clock || chip.clocks[timing.region]) / timbre.divider;
    const units = unitsOf(timbre, sound.pitch) + timbre.pitch_offset;
    const hz = timbre.pitch_rises ? unitHz * units : unitHz / units;
    const exact = A3 + 12 * chip.octave_shift + 12 * Math.log2(hz / 440);
    if (exact < -0.5) return null;
    const cents = Math.round(100 * (exact - Math.round(exact)));
    return { hz, name: noteName(Math.round(exact)), cents: `${cents < 0 ? "−" : "+"}${Math.abs(cents)}` };
}

/** How high a pitch sounds within its timbre's range, from 0 to 1. @param {Timbre} timbre @param {number} pitch */
export function heightOf(timbre, pitch) {
    const [low, high, units] = [timbre.min_pitch, timbre.max_pitch, pitch].map((each) => unitsOf(timbre, each));
    const belowTop = high > MOST_LINEAR_PITCH
        ? Math.log(high / Math.max(units, LEAST_DRAWN_PITCH)) / Math.log(high / LEAST_DRAWN_PITCH)
        : (high - units) / (high - low);
    return timbre.pitch_rises ? 1 - belowTop : belowTop;
}

/** The inverse of heightOf. @param {Timbre} timbre @param {number} height */
export function pitchAt(timbre, height) {
    const [low, high] = [timbre.min_pitch, timbre.max_pitch].map((each) => unitsOf(timbre, each));
    const belowTop = timbre.pitch_rises ? 1 - height : height;
    const units = high > MOST_LINEAR_PITCH ? high * (LEAST_DRAWN_PITCH / high) ** belowTop : high - belowTop * (high - low);
    return clamp(pitchOf(timbre, units), timbre.min_pitch, timbre.max_pitch);
}

/** What an empty lane starts with. @param {Voice} voice @returns {Sound} */
export function firstSound(voice) {
    return { volume: Math.round(0.8 * voice.max_volume), pitch: pitchAt(voice.timbres[0], 0.5), timbre: 0 };
}

/** A sound as a score's cell has it, such as "106 vol=13 duty=2". @param {Voice} voice @param {Sound} sound */
export function cellOf(voice, { volume, pitch, timbre }) {
    const { value, pitch_words: pitchWords } = voice.timbres[timbre];
    const words = [pitchWords[pitch] ?? pitch];
    if (voice.has_volume) words.push(`vol=${volume}`);
    if (voice.timbre_setting) words.push(`${voice.timbre_setting}=${value ?? timbre}`);
    if (voice.each_step) words.push(voice.each_step);
    return words.join(" ");
}

/**
 * One of a chip's voices, with an effect's own patches as further timbres.
 * @param {Voice} voice @param {Patch[]} patches @param {string[]} names that a score gives them @returns {Voice}
 */
export function withPatches(voice, patches, names = []) {
    const own = patches.map((patch, at) => ({ ...voice.timbres[0], name: `own patch ${at + 1}`, value: names[at], patch }));
    return { ...voice, timbres: [...voice.timbres, ...own] };
}

/** A patch's definition, without the fields that are as usual. @param {Chip} chip @param {string} name @param {Patch} patch */
export function patchLines(chip, name, patch) {
    return (chip.patch_fields ?? []).map(({ name: group, fields }, at) => [group ? `  ${group}` : `patch ${name}`,
        ...fields.flatMap((field, number) => (patch[at][number] === field.usual ? [] : `${field.name}=${patch[at][number]}`))].join(" "));
}

/** @param {Ramp} ramp @returns {Step[]} */
function stepsOfRamp({ steps, frames_each: ticks, timbre, volumes, pitches }) {
    const along = (/** @type {number[]} */ [from, to], /** @type {number} */ step) => Math.round(from + (to - from) * step / Math.max(steps - 1, 1));
    return Array.from({ length: steps }, (_, step) => ({ ticks, volume: along(volumes, step), pitch: along(pitches, step), timbre }));
}

/** A preset's steps for each of the chip's voices. @param {Chip} chip @param {Preset} preset */
export function lanesOf(chip, preset) {
    return chip.voices.map((_, voice) => (voice === preset.voice ? preset.ramps.flatMap(stepsOfRamp) : []));
}
