// Saves the edited effect into one of the project's scores, or a new one. The page puts the effect into the score's
// text and checks that its old lines are those that were opened; the server checks the rest.
/** @import {Effect, Setup, Status} from "./types.js" */
/** @import {Draft} from "./effect.js" */
import { byId, field, h } from "./dom.js";
import { effectLines, wholeScore } from "./effect.js";
import { ask } from "./connection.js";
import { findEffect, importOf, putEffect, putHeading, topKeywords } from "./splice.js";

/**
 * What an effect was when it was opened or last saved.
 * @typedef {object} Origin
 * @property {string} name
 * @property {string[]} lines as the editor would have written it
 * @property {string} fingerprint the server's, which covers all that the effect uses
 * @property {{file: string, text: string} | null} definition null if no score has it under this name
 */

/** Reads the disk, or else what a build was made from. @param {string} name @param {Record<string, string>} which */
async function readScore(name, which = {}) {
    const response = await ask("score", { name, ...which });
    const text = new TextDecoder("utf-8", { ignoreBOM: true, fatal: true });
    const bytes = await response.arrayBuffer();
    try {
        return { text: text.decode(bytes), version: response.headers.get("ETag") ?? "" };
    } catch {
        throw new Error(`${name} is not UTF-8, and saving would change its other text; save it as UTF-8 first`);
    }
}

/** @param {string} a @param {string} b */
const isSameName = (a, b) => a.toLowerCase() === b.toLowerCase();

/** @param {string} question */
function askOrStop(question) {
    if (!confirm(question)) throw new Error("Not saved. To keep both effects, give yours another name.");
}

/**
 * Returns the score with the effect in place of the one that is there. Throws if that would lose what the editor has not seen.
 * @param {{file: string, text: string}} score @param {Draft} draft @param {Origin | null} origin @param {string | null} console
 */
function replaceEffect({ file, text }, draft, origin, console) {
    const { name } = draft;
    if (origin?.definition?.file !== file || !isSameName(origin.name, name))
        throw new Error(`Not saved: ${file} already has an effect called ${name}. Open that one to change it, or give yours another name.`);
    if (findEffect(text, name) !== origin.definition.text)
        throw new Error(`Not saved: ${name} has changed in ${file} since the build that it was opened from. Open it again, or give yours another name.`);
    // Steps that have not been touched stay as the composer wrote them, with their notes, envelopes and imports.
    const [heading, ...rows] = effectLines(draft);
    if (rows.join("\n") === origin.lines.slice(1).join("\n")) return heading === origin.lines[0] ? text : putHeading(text, draft);
    const source = importOf(text, name);
    if (source) askOrStop(`${name} is imported from ${source}. Saving puts rows in its place in ${file}, so changes to ${source} will no longer reach it. Cut the link?`);
    return putEffect(text, name, effectLines(draft, topKeywords(text)), console);
}

export class Saver {
    /** @type {string[]} */
    scores = [];
    isOwn = true;

    /** @param {Setup} setup */
    constructor(setup) {
        this.setup = setup;
    }

    /** @param {Status} status */
    show({ scores, opened, state }) {
        if (state === "building") return;
        if (String(scores) !== String(this.scores) || !field("save-file").value) {
            byId("scores").replaceChildren(...scores.map((name) => h("option", { value: name })));
            const usual = this.setup.examples.find(({ name }) => name === opened)?.score ?? scores[0] ?? "sounds.tune";
            if (!scores.includes(field("save-file").value)) field("save-file").value = usual;
        }
        this.scores = scores;
        this.isOwn = opened === "own";
    }

    /**
     * Finds the effect's definition as it was in the build that its steps come from. The disk may be ahead of that.
     * @param {Effect} effect @param {boolean} hasNamesake @param {number} serial of the build
     * @returns {Promise<Origin["definition"]>}
     */
    async findDefinition({ name, file: source }, hasNamesake, serial) {
        for (const file of this.scores) {
            const score = (await readScore(file, { build: String(serial) }).catch(() => null))?.text ?? "";
            const text = findEffect(score, name);
            if (text !== null && (!hasNamesake || source === file || source.endsWith(`/${file}`))) return { file, text };
        }
        return null;
    }

    /** @param {Draft} draft @param {Origin | null} origin @param {string} console @returns {Promise<{origin: Origin, message: string}>} */
    async save(draft, origin, console) {
        const { name } = draft;
        const file = field("save-file").value.trim();
        const old = this.scores.includes(file) ? await readScore(file) : null;
        const replaces = old !== null && findEffect(old.text, name) !== null;
        if (!replaces && origin && isSameName(origin.name, name) && origin.definition?.file !== file)
            askOrStop(`${name} comes from another file, which stays as it is. Add a second effect of this name to ${file}?`);
        let text = wholeScore(console, effectLines(draft));
        const unusualConsole = console === this.setup.usual_console ? null : console;
        if (replaces) text = replaceEffect({ file, text: old.text }, draft, origin, unusualConsole);
        else if (old) text = putEffect(old.text, name, effectLines(draft, topKeywords(old.text)), unusualConsole);
        const response = await ask("score", { name: file, effect: name, fingerprint: replaces ? origin?.fingerprint ?? "" : "" },
            { method: "PUT", body: text, headers: old ? { "If-Match": old.version } : {} });
        const hint = old ? "" : ` To build with it, add --sfx ${file}.`;
        return {
            origin: { name, lines: effectLines(draft), fingerprint: response.headers.get("Fingerprint") ?? "", definition: { file, text: findEffect(text, name) ?? "" } },
            message: this.isOwn ? `Saved ${name} in ${file}.${hint}` : `Saved ${name} in the studio's own copy of ${file}. Download it to keep it.`,
        };
    }
}
