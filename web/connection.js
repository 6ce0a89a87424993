// The page's connection to the server. Commands go out and results come in through relay.js, and the sound is played by
// speaker.js, which says what is being heard.
/** @import {Fired, PlayState, Status} from "./types.js" */

/**
 * @typedef {object} Handlers
 * @property {(status: Status) => void} status
 * @property {(fired: Fired) => void} fired
 * @property {(result: {errors: string}) => void} previewed
 * @property {(place: {song: number, frame: number}) => void} went the answer to "go"
 * @property {() => void} closed
 * @property {(playState: PlayState) => void} playState
 */

export const STOPPED = "The studio does not answer; see whether it is still running.";

/** @type {Worker} */
let worker;
// The usual hint, "interactive", lets Chromium hold back several times as much sound.
const context = new AudioContext({ sampleRate: 48000, latencyHint: 0 });

/** @param {"go" | "play" | "set" | "fire" | "preview" | "stop_effects"} what @param {Record<string, number | boolean | string>} details */
export function send(what, details = {}) {
    // A browser lets sound start only after the user has done something, and any command shows that.
    context.resume();
    worker.postMessage({ do: what, ...details });
}

/** @param {Handlers} handlers */
export async function connect(handlers) {
    // The worker starts only now, since a status that came before there was a handler would be lost.
    worker = new Worker("relay.js", { type: "module" });
    worker.onmessage = ({ data }) => handlers[/** @type {keyof Handlers} */ (data.kind)](data);
    await context.audioWorklet.addModule("speaker.js");
    const speaker = new AudioWorkletNode(context, "speaker", { numberOfInputs: 0, outputChannelCount: [2] });
    const { port1, port2 } = new MessageChannel();
    speaker.port.postMessage(null, [port1]);
    worker.postMessage(null, [port2]);
    speaker.port.onmessage = ({ data: [song, frame, node, isPlaying, cycles, waitingEntry, sections, fromNode, entry, intensity, ...effects] }) => {
        const way = { node, sections, from_node: fromNode, entry, intensity };
        handlers.playState({ song, frame, isPlaying: Boolean(isPlaying), cycles, waitingEntry, way, effects });
    };
    speaker.connect(context.destination);
}

/**
 * Throws the server's own words if it refuses.
 * @param {string} path @param {Record<string, string>} query @param {RequestInit} options
 */
export async function ask(path, query = {}, options = {}) {
    const response = await fetch(`${path}?${new URLSearchParams(query)}`, options).catch(() => null);
    if (!response) throw new Error(STOPPED);
    if (!response.ok) throw new Error(await response.text());
    return response;
}
