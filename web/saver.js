// Saves the edited effect into one of the project's scores, or a new one.
/** @import {Status} from "./types.js" */
import { byId, field, h } from "./dom.js";
import { wholeScore } from "./effect.js";
import { ask } from "./link.js";
import { findEffect, putEffect } from "./splice.js";

/** @param {string} name */
async function readScore(name) {
    const response = await ask("score", { name });
    const text = new TextDecoder("utf-8", { ignoreBOM: true, fatal: true });
    const bytes = await response.arrayBuffer();
    try {
        return { text: text.decode(bytes), version: response.headers.get("ETag") ?? "" };
    } catch {
        throw new Error(`${name} is not UTF-8, and saving would change its other text; save it as UTF-8 first`);
    }
}

export class Saver {
    /** @type {string[]} */
    scores = [];
    isOwn = true;
    /** @type {{file: string, name: string, text: string | null} | null} what the effect was when it was opened or last saved */
    origin = null;

    /** @param {Status} status */
    show({ scores, opened, state }) {
        if (state === "building") return;
        if (String(scores) !== String(this.scores) || !field("save-file").value) {
            byId("scores").replaceChildren(...scores.map((name) => h("option", { value: name })));
            if (!scores.includes(field("save-file").value)) field("save-file").value = scores.at(opened === "a2600" ? -1 : 0) ?? "sounds.tune";
        }
        this.scores = scores;
        this.isOwn = opened === "own";
    }

    /** Notes which score defines an effect that is being opened. @param {string} name */
    async trace(name) {
        this.origin = null;
        for (const file of this.scores) {
            const text = findEffect((await readScore(file).catch(() => null))?.text ?? "", name);
            if (text === null) continue;
            this.origin = { file, name, text };
            field("save-file").value = file;
            return;
        }
    }

    /** Throws if that would lose what the editor has not seen. @param {string} file @param {string} name @param {string | null} found */
    checkOrigin(file, name, found) {
        const isOrigin = this.origin?.file === file && this.origin.name.toLowerCase() === name.toLowerCase();
        if (found === null || (isOrigin && found === this.origin?.text)) return;
        throw new Error(isOrigin ? `Not saved: ${name} has changed in ${file} since it was opened here. Open it again, or give yours another name.`
            : `Not saved: ${file} already has an effect called ${name}. Open that one to change it, or give yours another name.`);
    }

    /** Returns what to tell the user. @param {string} name @param {string[]} lines @param {string} console */
    async save(name, lines, console) {
        const file = field("save-file").value.trim();
        const old = this.scores.includes(file) ? await readScore(file) : null;
        if (old) this.checkOrigin(file, name, findEffect(old.text, name));
        const text = old ? putEffect(old.text, name, lines, console) : wholeScore(console, lines);
        await ask("score", { name: file }, { method: "PUT", body: text, headers: old ? { "If-Match": old.version } : {} });
        this.origin = { file, name, text: findEffect(text, name) };
        if (!this.isOwn) return `Saved ${name} in the studio's own copy of ${file}. Download it to keep it.`;
        return `Saved ${name} in ${file}.${old ? "" : ` To build with it, add --sfx ${file}.`}`;
    }
}
