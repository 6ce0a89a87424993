// The page's tie to the server: orders out; news and sound in.
/** @import {Fired, Moment, Status} from "./types.js" */

/**
 * @typedef {object} Listener
 * @property {(status: Status) => void} status
 * @property {(fired: Fired) => void} fired
 * @property {(tried: {problem: string}) => void} tried
 * @property {() => void} closed
 * @property {(moment: Moment) => void} moment
 */

const worker = new Worker("relay.js", { type: "module" });
// The usual hint, "interactive", lets Chromium hold back twice as much sound.
const context = new AudioContext({ sampleRate: 48000, latencyHint: 0.005 });

/** @param {"go" | "set" | "fire" | "try" | "hush"} what @param {Record<string, number | boolean | string>} details */
export function order(what, details = {}) {
    context.resume();
    worker.postMessage({ do: what, ...details });
}

/** @param {Listener} listener */
export async function connect(listener) {
    worker.onmessage = ({ data }) => listener[/** @type {keyof Listener} */ (data.kind)](data);
    await context.audioWorklet.addModule("speaker.js");
    const speaker = new AudioWorkletNode(context, "speaker", { numberOfInputs: 0, outputChannelCount: [2] });
    const { port1, port2 } = new MessageChannel();
    speaker.port.postMessage(null, [port1]);
    worker.postMessage(null, [port2]);
    speaker.port.onmessage = ({ data: [song, frame, node, isPlaying, cycles, intensity, ...holders] }) =>
        listener.moment({ song, frame, node, isPlaying: Boolean(isPlaying), cycles, intensity, holders });
    speaker.connect(context.destination);
}

/**
 * Throws the server's own words if it refuses.
 * @param {string} path @param {Record<string, string>} query @param {RequestInit} options
 */
export async function ask(path, query = {}, options = {}) {
    const response = await fetch(`${path}?${new URLSearchParams(query)}`, options);
    if (!response.ok) throw new Error(await response.text());
    return response;
}
