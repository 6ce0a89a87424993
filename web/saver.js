// Saves the edited effect into one of the project's scores or a new one, and renames and deletes effects. The page changes
// the score's text, and checks that the effect's old lines are those that were opened. The server checks the rest
// (src/studio/save.c).
/** @import {Effect, Setup, Status} from "./types.js" */
/** @import {Draft, Label} from "./effect.js" */
import { byId, field, h } from "./dom.js";
import { effectLines, wholeScore } from "./effect.js";
import { ask } from "./connection.js";
import { deleteEffect, dropOwnPatches, findEffect, importOf, labelsJumpedTo, patchNames, putEffect, putHeading, renameEffect, topKeywords } from "./splice.js";

/**
 * What an effect was when it was opened or last saved.
 * @typedef {object} Origin
 * @property {string} name
 * @property {string[]} lines as the editor would have written it
 * @property {string} fingerprint the server's, which covers all that the effect uses
 * @property {Definition | null} definition null if no score has it under this name
 */

/** @typedef {{file: string, text: string, labels: Label[]}} Definition with the labels that other effects jump to */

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

/** Throws if the score has other lines for the effect than were opened. @param {string} text @param {string} name @param {Definition} definition */
function checkUnchanged(text, name, definition) {
    if (findEffect(text, name) !== definition.text)
        throw new Error(`Not saved: ${name} has changed in ${definition.file} since the build that it was opened from. Open it again, or give yours another name.`);
}

/** @param {string} text @param {Draft} draft @param {string | null} console */
function putRows(text, draft, console) {
    const rest = dropOwnPatches(text, draft.name);
    return { text: putEffect(rest, draft.name, effectLines(draft, topKeywords(rest), patchNames(rest)), console), change: "rows" };
}

/**
 * Returns the score with the effect in place of the one that is there. Throws if that would lose what the editor has not seen.
 * @param {{file: string, text: string}} score @param {Draft} draft @param {Origin | null} origin @param {string | null} console
 */
function replaceEffect({ file, text }, draft, origin, console) {
    const { name } = draft;
    if (origin?.definition?.file !== file || !isSameName(origin.name, name))
        throw new Error(`Not saved: ${file} already has an effect called ${name}. Open that one to change it, or give yours another name.`);
    checkUnchanged(text, name, origin.definition);
    // Steps that have not been touched stay as the composer wrote them, with their notes, envelopes and imports.
    const [heading, ...rows] = effectLines(draft);
    if (rows.join("\n") === origin.lines.slice(1).join("\n"))
        return { text: heading === origin.lines[0] ? text : putHeading(text, draft), change: "heading" };
    const lost = origin.definition.labels.find(({ frame }) => frame < 0);
    if (lost) throw new Error(`Not saved: another effect jumps to ${name}.${lost.name}, and as no row follows that label, it has no place among these steps. Give yours another name.`);
    const source = importOf(text, name);
    if (source && !confirm(`${name} is imported from ${source}. Saving puts rows in its place in ${file}, so changes to ${source} will no longer reach it. Cut the link?`))
        throw new Error("Not saved. To keep both effects, give yours another name.");
    return putRows(text, draft, console);
}

/**
 * Returns the effect's new fingerprint.
 * @param {Record<string, string>} query @param {string} text @param {string | undefined} version that the text is made from
 */
async function writeScore(query, text, version) {
    const response = await ask("score", query, { method: "PUT", body: text, headers: version ? { "If-Match": version } : {} });
    return response.headers.get("Fingerprint") ?? "";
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
     * @returns {Promise<Definition | null>}
     */
    async findDefinition({ name, file: source, lines }, hasNamesake, serial) {
        for (const file of this.scores) {
            const score = (await readScore(file, { build: String(serial) }).catch(() => null))?.text ?? "";
            const text = findEffect(score, name);
            if (text !== null && (!hasNamesake || source === file || source.endsWith(`/${file}`))) return { file, text, labels: labelsJumpedTo(score, name, lines) };
        }
        return null;
    }

    /** @param {Draft} draft @param {Origin | null} origin @param {string} console @returns {Promise<{origin: Origin, message: string}>} */
    async save(draft, origin, console) {
        const { name } = draft;
        const file = field("save-file").value.trim();
        const old = this.scores.includes(file) ? await readScore(file) : null;
        const replaces = old !== null && findEffect(old.text, name) !== null;
        const unusualConsole = console === this.setup.usual_console ? null : console;
        let { text, change } = { text: wholeScore(console, effectLines(draft)), change: "rows" };
        if (replaces) ({ text, change } = replaceEffect({ file, text: old.text }, draft, origin, unusualConsole));
        else if (old) ({ text, change } = putRows(old.text, draft, unusualConsole));
        const fingerprint = await writeScore({ name: file, change, effect: name, fingerprint: replaces ? origin?.fingerprint ?? "" : "" }, text, old?.version);
        const definition = { file, text: findEffect(text, name) ?? "", labels: replaces ? origin?.definition?.labels ?? [] : [] };
        const hint = old || !this.isOwn ? "" : ` To build with it, add --sfx ${file}.`;
        return { origin: { name, lines: effectLines(draft), fingerprint, definition }, message: this.report(`Saved ${name}`, file) + hint };
    }

    /** @param {string} what has been done @param {string} file */
    report(what, file) {
        return this.isOwn ? `${what} in ${file}.` : `${what} in the studio's own copy of ${file}. Download it to keep it.`;
    }

    /** @param {Effect} effect @param {Definition} definition @param {string} name the new one */
    async rename(effect, definition, name) {
        const old = await readScore(definition.file);
        checkUnchanged(old.text, effect.name, definition);
        const text = renameEffect(old.text, effect.name, name);
        const fingerprint = await writeScore({ name: definition.file, change: "heading", effect: name, fingerprint: effect.fingerprint }, text, old.version);
        return {
            fingerprint, definition: { ...definition, text: findEffect(text, name) ?? "" },
            message: this.report(`Renamed ${effect.name} to ${name}`, definition.file),
        };
    }

    /** @param {Effect} effect @param {Definition} definition */
    async delete({ name, fingerprint }, definition) {
        const old = await readScore(definition.file);
        checkUnchanged(old.text, name, definition);
        const text = deleteEffect(old.text, name);
        const isLast = /^(\s*(tune|console) \w+)*\s*$/.test(text);
        await writeScore({ name: definition.file, change: "delete", effect: name, fingerprint, is_last: isLast ? "1" : "" }, text, old.version);
        return this.report(`Deleted ${name}`, definition.file);
    }
}
