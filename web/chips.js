// What the effect editor knows of each chip's voices. src/studio/editable.c gives a built effect in these terms.
import { noteName } from "./song.js";

/** @typedef {{volume: number, pitch: number, timbre: number, restarts?: boolean}} Sound */

/**
 * @typedef {object} Voice
 * @property {string} name as a score has it
 * @property {string[]} timbres
 * @property {(timbre: number) => [number, number]} range of the chip's own pitch, where more is lower
 * @property {(sound: Sound, isPal: boolean) => number} hz 0 for a sound without a note
 * @property {(sound: Sound) => string} cell
 * @property {{on: string, off: string}} [restart] if its waveform can start afresh, the words that say whether it does. Without a
 *     word for off, the one for on lasts a frame
 */

/** @typedef {{console: string, targets: string[], a440: number, voices: Voice[]}} Chip */

export const TIA_TONES = ["flat", "buzz", "rumble", "engine", "square", "square2", "bass", "reed", "noise", "reed2", "bass2", "flat2",
    "lead", "lead2", "deep", "growl"];
const TIA_STEPS = [0, 15, 465, 465, 2, 2, 31, 31, 511, 31, 31, 0, 6, 6, 93, 93];
const PSG_RATES = ["high", "medium", "low"];

const nesClock = (/** @type {boolean} */ isPal) => (isPal ? 1662607 : 1789773);
const colourClock = (/** @type {boolean} */ isPal) => (isPal ? 3546894 : 3579545);

/** @param {string} name @returns {Voice} */
const pulse = (name) => ({
    name, timbres: ["12.5%", "25%", "50%", "75%"], range: () => [8, 2047],
    hz: ({ pitch }, isPal) => nesClock(isPal) / 16 / (pitch + 1),
    cell: ({ volume, pitch, timbre }) => `${pitch} vol=${volume} duty=${timbre}`,
    restart: { on: "restart", off: "" },
});

/** @param {string} name @returns {Voice} */
const tone = (name) => ({
    name, timbres: ["square"], range: () => [1, 1023],
    hz: ({ pitch }, isPal) => (pitch > 1 ? colourClock(isPal) / 32 / pitch : 0),
    cell: ({ volume, pitch }) => `${pitch} vol=${volume}`,
});

/** @param {string} name @returns {Voice} */
const tiaChannel = (name) => ({
    name, timbres: TIA_TONES.map((word, number) => `${number} ${word}`), range: () => [0, 31],
    hz: ({ pitch, timbre }, isPal) => TIA_STEPS[timbre] && colourClock(isPal) / 114 / (pitch + 1) / TIA_STEPS[timbre],
    cell: ({ volume, pitch, timbre }) => `${pitch} vol=${volume} tone=${TIA_TONES[timbre]}`,
});

/** @type {Record<string, Chip>} */
export const CHIPS = {
    nes: {
        console: "nes", targets: ["nes"], a440: 45,
        voices: [pulse("pulse1"), pulse("pulse2"), {
            name: "triangle", timbres: ["triangle"], range: () => [2, 2047],
            hz: ({ pitch }, isPal) => nesClock(isPal) / 16 / (pitch + 1), // its notes are named an octave up
            cell: ({ pitch }) => `${pitch}`,
        }, {
            name: "noise", timbres: ["hiss", "metallic"], range: () => [0, 15], hz: () => 0,
            cell: ({ volume, pitch, timbre }) => `${pitch} vol=${volume} mode=${timbre}`,
        }],
    },
    psg: {
        console: "sms", targets: ["sms", "gg", "md"], a440: 45,
        voices: [tone("tone0"), tone("tone1"), tone("tone2"), {
            name: "noise", timbres: ["white", "periodic", "white, tuned", "periodic, tuned"],
            range: (timbre) => (timbre & 2 ? [1, 1023] : [0, 2]), hz: () => 0,
            cell: ({ volume, pitch, timbre }) => `${timbre & 2 ? pitch : PSG_RATES[pitch]} vol=${volume} mode=${timbre & 1 ? "periodic" : "white"}`,
            restart: { on: "retrigger=always", off: "retrigger=off" },
        }],
    },
    tia: { console: "a2600", targets: ["a2600"], a440: 57, voices: [tiaChannel("ch0"), tiaChannel("ch1")] },
};

/** The nearest note, and by how many cents the sound is sharp. @param {Chip} chip @param {number} hz */
export function nearestNote(chip, hz) {
    const exact = chip.a440 + 12 * Math.log2(hz / 440);
    const cents = Math.round(100 * (exact - Math.round(exact)));
    return exact >= -0.5 ? { name: noteName(Math.round(exact)), cents: `${cents < 0 ? "−" : "+"}${Math.abs(cents)}` } : null;
}

/** How high a pitch is within its range, from 0 to 1. Wide ranges go by octaves. @param {Voice} voice @param {Sound} sound */
export function heightOf(voice, { pitch, timbre }) {
    const [low, high] = voice.range(timbre);
    return high > 32 ? Math.log(high / Math.max(pitch, 16)) / Math.log(high / 16) : (high - pitch) / (high - low);
}

/** @param {Voice} voice @param {number} timbre @param {number} height */
export function pitchAt(voice, timbre, height) {
    const [low, high] = voice.range(timbre);
    return Math.round(high > 32 ? high * (16 / high) ** height : high - height * (high - low));
}
