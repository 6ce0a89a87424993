// Opening examples and dropped files, the project's state, and downloads.
/** @import {Setup, Status} from "./types.js" */
import { byId, field, h, refill } from "./dom.js";
import { ask } from "./connection.js";
import { listFiles, sendFiles } from "./drop.js";

const STATES = { building: "Building…", built: "Up to date", broken: "Cannot build", closed: "The studio has stopped" };

/** @param {string} name @param {Blob} content */
export function download(name, content) {
    const address = URL.createObjectURL(content);
    h("a", { href: address, download: name }).click();
    URL.revokeObjectURL(address);
}

/** Shows what goes wrong, until the next thing is tried. @param {() => Promise<unknown>} work */
async function attempt(work) {
    byId("trouble").replaceChildren();
    try {
        await work();
    } catch (error) {
        byId("trouble").append(h("li", { class: "error" }, /** @type {Error} */ (error).message));
    }
}

/** @param {string} text "" hides the bar @param {number} [share] if that is known */
function showProgress(text, share) {
    byId("progress").hidden = !text;
    byId("progress-text").textContent = text;
    if (share === undefined) byId("progress-bar").removeAttribute("value");
    else byId("progress-bar").setAttribute("value", String(share));
}

/** @param {FileSystemEntry[]} entries @param {File[]} files that have no entries @param {Setup["drops"]} rules */
async function openFiles(entries, files, rules) {
    try {
        showProgress("Reading the files…");
        const listed = await listFiles(entries, (count) => showProgress(`Reading the files… ${count}`));
        const leftOut = await sendFiles([...listed, ...files.map((file) => ({ path: file.name, file }))], rules,
            (share) => (share < 1 ? showProgress("Copying the files…", share) : showProgress("Importing the files…")));
        if (leftOut.length) byId("trouble").append(h("li", { class: "warning" }, `Left out, as cartune does not know them as music: ${leftOut.join(", ")}`));
    } finally {
        showProgress("");
    }
}

/** @param {keyof STATES} state @param {boolean} hasBuild */
export function showState(state, hasBuild) {
    byId("state").className = `pill ${state}`;
    byId("state").textContent = STATES[state] + (state === "broken" && hasBuild ? ": the last good build plays" : "");
}

/** @param {Status} status @param {() => number} song */
export function showProject(status, song) {
    showState(status.state, status.serial > 0);
    byId("open-own").hidden = !status.has_own;
    byId("unwatched").hidden = !status.has_own || status.opened === "own";
    field("open").value = status.opened;
    const fetchOutput = (/** @type {string} */ ending) => attempt(async () => {
        byId("download-label").textContent = "Making it…";
        const response = await ask("download", { ending, song: String(song()) }, { method: "POST" })
            .catch(({ message }) => Promise.reject(new Error(`Cannot make that download.\n${message}`)))
            .finally(() => (byId("download-label").textContent = "Download"));
        download(decodeURIComponent(response.headers.get("File-Name") ?? ""), await response.blob());
    });
    const buttons = Object.entries(status.downloads).map(([ending, label]) =>
        h("button", { "data-ending": ending, click: () => fetchOutput(ending) }, label, h("span", { class: "quiet" }, ending === "/" ? ".zip" : ending)));
    refill(byId("downloads"), buttons.length ? buttons : [h("p", { class: "quiet" }, "Outputs are here once the project builds.")]);
}

/** Fills the menu of examples, and listens for a choice there and for files. @param {Setup} setup */
export function setUpOpening({ examples, drops }) {
    byId("open").append(...examples.map(({ name, title }) => h("option", { value: name }, `Example: ${title}`)));
    const open = (/** @type {string} */ name) => attempt(() => ask("open", { name }, { method: "POST" }));
    field("open").addEventListener("change", () => open(field("open").value));
    byId("back").addEventListener("click", () => open("own"));
    byId("choose").addEventListener("click", () => field("files").click());
    field("files").addEventListener("change", () => {
        const files = [...field("files").files ?? []];
        field("files").value = "";
        if (files.length) attempt(() => openFiles([], files, drops));
    });
    addEventListener("dragover", (event) => {
        event.preventDefault();
        document.body.classList.add("dropping");
    });
    addEventListener("dragleave", (event) => document.body.classList.toggle("dropping", event.relatedTarget !== null));
    addEventListener("drop", (event) => {
        const items = [...event.dataTransfer?.items ?? []].filter(({ kind }) => kind === "file");
        const entries = items.flatMap((item) => item.webkitGetAsEntry() ?? []);
        const files = items.flatMap((item) => (item.webkitGetAsEntry() ? [] : item.getAsFile() ?? []));
        event.preventDefault();
        document.body.classList.remove("dropping");
        if (items.length) attempt(() => openFiles(entries, files, drops));
    });
    addEventListener("click", (event) => {
        if (!event.composedPath().includes(byId("download"))) byId("download").removeAttribute("open");
    });
}
