// Opening examples and dropped files, the build's messages, and downloads.
/** @import {Setup, Status} from "./types.js" */
import { byId, field, h, messageItems, refill } from "./dom.js";
import { ask } from "./connection.js";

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

/** A file that a dropped score names is only there to be imported. @param {File[]} files */
async function sendFiles(files) {
    const scores = await Promise.all(files.map((file) => (/\.tune$/i.test(file.name) ? file.text() : "")));
    const imported = files.map(({ name }, at) => scores.some((text, other) => other !== at && text.includes(`"${name}"`)));
    const form = new FormData();
    files.forEach((file, at) => form.append(imported[at] && imported.includes(false) ? "imported" : "input", file));
    await ask("drop", {}, { method: "POST", body: form });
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
    const items = messageItems(status.messages);
    if (items.map((item) => item.textContent).join("") !== byId("messages").textContent) byId("messages").replaceChildren(...items);
    const fetchOutput = (/** @type {string} */ ending) => attempt(async () => {
        byId("download-label").textContent = "Making it…";
        const response = await ask("download", { ending, song: String(song()) }, { method: "POST" })
            .finally(() => (byId("download-label").textContent = "Download"));
        download(decodeURIComponent(response.headers.get("File-Name") ?? ""), await response.blob());
    });
    const buttons = Object.entries(status.downloads).map(([ending, label]) =>
        h("button", { "data-ending": ending, click: () => fetchOutput(ending) }, label, h("span", { class: "quiet" }, ending === "/" ? ".zip" : ending)));
    refill(byId("downloads"), buttons.length ? buttons : [h("p", { class: "quiet" }, "Outputs are here once the project builds.")]);
}

/** Fills the menu of examples, and listens for a choice there and for files. @param {Setup["examples"]} examples */
export function setUpOpening(examples) {
    byId("open").append(...examples.map(({ name, title }) => h("option", { value: name }, `Example: ${title}`)));
    const open = (/** @type {string} */ name) => attempt(() => ask("open", { name }, { method: "POST" }));
    field("open").addEventListener("change", () => open(field("open").value));
    byId("back").addEventListener("click", () => open("own"));
    byId("choose").addEventListener("click", () => field("files").click());
    field("files").addEventListener("change", () => {
        const files = [...field("files").files ?? []];
        field("files").value = "";
        if (files.length) attempt(() => sendFiles(files));
    });
    addEventListener("dragover", (event) => {
        event.preventDefault();
        document.body.classList.add("dropping");
    });
    addEventListener("dragleave", (event) => document.body.classList.toggle("dropping", event.relatedTarget !== null));
    addEventListener("drop", (event) => {
        const files = [...event.dataTransfer?.files ?? []];
        event.preventDefault();
        document.body.classList.remove("dropping");
        if (files.length) attempt(() => sendFiles(files));
    });
    addEventListener("click", (event) => {
        if (!event.composedPath().includes(byId("download"))) byId("download").removeAttribute("open");
    });
}
