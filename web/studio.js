// Puts the studio's parts together, and hands each what the server says.
/** @import {Status} from "./types.js" */
/** @import {Costs} from "./costs.js" */
import { showCosts } from "./costs.js";
import { byId, holdStill, showTitle } from "./dom.js";
import { Editor } from "./editor.js";
import { Ensemble, PAD_KEYS } from "./ensemble.js";
import { ask, connect, order } from "./link.js";
import { listenForFiles, showProject, showState } from "./project.js";
import { Transport } from "./transport.js";

const ensemble = new Ensemble();
const transport = new Transport((song) => ensemble.showSong(song));
const editor = new Editor();

/** @type {{now: Costs | null, before: Costs | null, serial: number, opening: number}} */
const shown = { now: null, before: null, serial: 0, opening: 0 };

/** @param {Status} status */
async function takeBuild(status) {
    const response = await ask("build");
    // If it is newer than the status, another status is on its way.
    if (Number(response.headers.get("ETag")) !== status.serial) return;
    const build = await response.json();
    const isNew = status.opening !== shown.opening;
    Object.assign(shown, { now: { build, weights: null }, before: isNew ? null : shown.now, serial: status.serial, opening: status.opening });
    document.body.classList.remove("empty");
    showTitle(build);
    ensemble.show(build, isNew);
    transport.show(build, isNew);
    editor.show(build, status.serial, isNew);
}

/** @param {Status} status */
async function takeStatus(status) {
    if (status.serial !== shown.serial && status.serial) await takeBuild(status);
    if (shown.now && status.serial === shown.serial) {
        shown.now.weights = status.weights;
        showCosts(byId("costs"), shown.now, shown.before);
    }
    editor.saver.show(status);
    showProject(status, () => transport.song);
}

/** A control keeps the keys that it has a use for. @param {KeyboardEvent} event */
function onKey(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    const types = target.matches("input:not([type=range], [type=radio], [type=checkbox]), select");
    if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z" && !target.matches("input:not([type=checkbox])")) {
        event.preventDefault();
        editor.history[event.shiftKey ? "redo" : "undo"]();
    }
    if (event.ctrlKey || event.metaKey || event.altKey || (types && event.key !== "Escape")) return;
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
        " ": target.matches("button, input, summary") ? undefined : () => transport.toggle(),
        p: () => transport.toggle(),
        "[": () => transport.choose(transport.song - 1),
        "]": () => transport.choose(transport.song + 1),
        "-": () => ensemble.stepIntensity(-1),
        "+": () => ensemble.stepIntensity(1),
        "=": () => ensemble.stepIntensity(1),
        e: () => editor.audition(),
        Escape: () => {
            byId("download").removeAttribute("open");
            editor.grid.stop();
            order("hush");
        },
        ...Object.fromEntries([...PAD_KEYS].map((key, effect) => [key, () => ensemble.fire(effect)])),
    };
    const action = actions[event.key];
    if (action) event.preventDefault();
    if (!event.repeat) action?.();
}

let queue = Promise.resolve();
addEventListener("keydown", onKey);
listenForFiles();
holdStill(byId("draw-volume"), byId("editor"));
await connect({
    status: (status) => (queue = queue.then(() => takeStatus(status)).catch(reportError)),
    fired: (fired) => ensemble.log(fired),
    tried: ({ problem }) => (byId("effect-problem").textContent = problem),
    closed: () => {
        Object.assign(shown, { serial: 0, opening: 0 });
        showState("closed", false);
    },
    moment: (moment) => {
        transport.follow(moment);
        ensemble.follow(moment);
    },
});
