// Puts the studio's parts together, and hands each what the server says.
/** @import {Message, Setup, Status} from "./types.js" */
/** @import {Costs} from "./costs.js" */
import { showCosts } from "./costs.js";
import { byId, holdStill, showTitle } from "./dom.js";
import { Editor } from "./editor.js";
import { GameControls, PAD_KEYS } from "./game.js";
import { STOPPED, ask, connect, send } from "./connection.js";
import { messageItems } from "./messages.js";
import { setUpOpening, showProject, showState } from "./project.js";
import { Transport } from "./transport.js";

const TEXT_CONTROLS = "input:not([type=range], [type=radio], [type=checkbox]), select";

/** @type {Setup} */
const setup = await (await ask("setup")).json();
const game = new GameControls();
const transport = new Transport((song) => game.showSong(song));
const editor = new Editor(setup);

/** @type {{now: Costs | null, before: Costs | null, serial: number, generation: number, messages: string}} */
const shown = { now: null, before: null, serial: 0, generation: 0, messages: "" };
/** Whether the pointer, and not the keyboard, has put the focus where it is. */
let hasClicked = false;

/** @param {Status} status */
async function takeBuild(status) {
    const response = await ask("build");
    // If it is newer than the status, another status is on its way.
    if (Number(response.headers.get("ETag")) !== status.serial) return;
    const build = await response.json();
    const isNew = status.generation !== shown.generation;
    Object.assign(shown, { now: { build, sizes: null }, before: isNew ? null : shown.now, serial: status.serial, generation: status.generation });
    document.body.classList.remove("empty");
    showTitle(build);
    game.show(build, isNew);
    transport.show(build, isNew);
    editor.show(build, status.serial, isNew);
}

/** A screen reader reads the list out whenever it is replaced, so an unchanged one is left alone. @param {Message[]} messages */
function showMessages(messages) {
    const key = JSON.stringify([messages, shown.serial]);
    if (key === shown.messages) return;
    shown.messages = key;
    byId("messages").replaceChildren(...messageItems(messages, shown.now?.build ?? null,
        ({ is_effect: isEffect, number, frame }) => (isEffect ? game.point(number) : transport.point(number, frame))));
    transport.showWarnings(messages);
    game.showWarnings(messages);
}

/** @param {Status} status */
async function takeStatus(status) {
    if (status.serial !== shown.serial && status.serial) await takeBuild(status);
    if (shown.now && status.serial === shown.serial) {
        shown.now.sizes = status.sizes;
        showCosts(byId("costs"), shown.now, shown.before);
    }
    showMessages(status.messages);
    editor.saver.show(status);
    showProject(status, () => transport.song);
}

/** Space presses a control only for someone who has come to it by the keyboard. @param {HTMLElement} target */
function keepsSpace(target) {
    return target.matches("button, input, summary") && !hasClicked;
}

/** A control keeps the keys that it has a use for. @param {KeyboardEvent} event */
function onKey(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    const takesText = target.matches(TEXT_CONTROLS);
    if (event.key === "Tab") hasClicked = false;
    if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z" && !target.matches("input:not([type=checkbox])")) {
        event.preventDefault();
        if (event.shiftKey) editor.history.redo();
        else editor.history.undo();
    }
    if (event.ctrlKey || event.metaKey || event.altKey || (takesText && event.key !== "Escape")) return;
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
        " ": keepsSpace(target) ? undefined : () => transport.toggle(),
        p: () => transport.toggle(),
        "[": () => transport.choose(transport.song - 1),
        "]": () => transport.choose(transport.song + 1),
        "-": () => game.stepIntensity(-1),
        "+": () => game.stepIntensity(1),
        "=": () => game.stepIntensity(1),
        e: () => editor.preview(),
        Escape: () => {
            byId("download").removeAttribute("open");
            editor.grid.stop();
            send("stop_effects");
        },
        ...Object.fromEntries([...PAD_KEYS].map((key, effect) => [key, () => game.fire(effect)])),
    };
    const action = actions[event.key];
    if (action) event.preventDefault();
    if (!event.repeat) action?.();
}

// A status may have to fetch its build, and the next must wait for that. If the server stops meanwhile, "closed" will say so.
let queue = Promise.resolve();
addEventListener("keydown", onKey);
addEventListener("pointerdown", () => (hasClicked = true));
// Some browsers press a button as Space comes up, even if its going down was prevented.
addEventListener("keyup", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.key === " " && !keepsSpace(target) && !target.matches(TEXT_CONTROLS)) event.preventDefault();
});
setUpOpening(setup);
holdStill(byId("draw-volume"), byId("editor"));
await connect({
    status: (status) => (queue = queue.then(() => takeStatus(status)).catch((error) => (error.message === STOPPED ? undefined : reportError(error)))),
    fired: (fired) => game.log(fired),
    went: ({ song, frame }) => transport.setLoop(frame, song),
    previewed: ({ errors }) => (byId("effect-problem").textContent = errors),
    closed: () => {
        Object.assign(shown, { serial: 0, generation: 0 });
        showState("closed", false);
    },
    playState: (playState) => {
        transport.follow(playState);
        game.follow(playState);
    },
});
