// Puts an effect into a score's text, and leaves the rest as it is. docs/tune.md gives the syntax.
import { spellName } from "./effect.js";

const DEFINITION = /^\s*(title|author|copyright|console|option|envelope|sample|instrument|pattern|songs?|effects?)(\s|$)/i;
const EFFECT = /^\s*effect\s+(?:"((?:[^"]|"")*)"|(\S+))/i;
// A quoted text, or a comment. A # within a word, as in C#4, starts none.
const TOKEN = /"[^"]*"|(?<=^|[\s|{}"])#.*/g;

/** Each line keeps its own ending. @param {string} text */
function linesOf(text) {
    return text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];
}

/** @param {string} line */
function commentOf(line) {
    return line.match(TOKEN)?.find((token) => token.startsWith("#")) ?? "";
}

/**
 * The lines of an effect, or null. Comments and blank lines after its last statement belong to what follows.
 * @param {string[]} lines @param {string} name
 */
function rangeOf(lines, name) {
    const from = lines.findIndex((line) => {
        const [, quoted, bare] = EFFECT.exec(line) ?? [];
        return (quoted?.replaceAll('""', '"') ?? bare)?.toLowerCase() === name.toLowerCase();
    });
    if (from < 0) return null;
    let to = from + 1;
    for (let at = to; at < lines.length && !DEFINITION.test(lines[at]); at++)
        if (!/^\s*(#|$)/.test(lines[at])) to = at + 1;
    return { from, to };
}

/** The effect's own text, or null. @param {string} text @param {string} name */
export function findEffect(text, name) {
    const lines = linesOf(text);
    const range = rangeOf(lines, name);
    return range && lines.slice(range.from, range.to).join("").trimEnd();
}

/** The words and quoted texts of a score, without its comments. @param {string} text @returns {string[]} */
function wordsOf(text) {
    return text.replace(TOKEN, (token) => (token.startsWith("#") ? "" : token)).match(/(?:"[^"\r\n]*")+|[^\s|{}"]+/g) ?? [];
}

/** The keywords of the statements at the top of a score, whose timing an effect inherits. @param {string} text */
export function topKeywords(text) {
    const words = linesOf(text).map((line) => /^\s*(\w*)/.exec(line)?.[1].toLowerCase() ?? "");
    const first = words.findIndex((word) => /^(pattern|songs?|effects?)$/.test(word));
    return words.slice(0, first < 0 ? words.length : first);
}

/** The file that an effect is a track of, or plays a stretch of; or null. @param {string} text @param {string} name */
export function importOf(text, name) {
    const fileOf = (/** @type {string[]} */ [, , file]) => (file?.startsWith('"') ? file.slice(1, -1) : null);
    const [heading, ...body] = linesOf(findEffect(text, name) ?? "").map(wordsOf);
    const used = new Set(body.flat().map((word) => word.toLowerCase()));
    const patterns = linesOf(text).filter((line) => /^\s*pattern\s/i.test(line)).map(wordsOf).filter(([, pattern]) => used.has(pattern?.toLowerCase()));
    return [heading ?? [], ...patterns].map(fileOf).find(Boolean) ?? null;
}

/** Changes only an effect's priority, and the case of its name. @param {string} text @param {{name: string, priority: number | null}} effect */
export function putHeading(text, { name, priority }) {
    const lines = linesOf(text);
    const at = rangeOf(lines, name)?.from ?? lines.length;
    const kept = wordsOf(lines[at]).slice(2).filter((word) => !/^priority=/i.test(word));
    const heading = ["effect", spellName(name), ...kept, ...priority === null ? [] : [`priority=${priority}`]].join(" ");
    lines[at] = lines[at].replace(/\S.*/, () => `${heading}  ${commentOf(lines[at])}`.trimEnd());
    return lines.join("");
}

/**
 * Replaces the effect of this name, whose comments then stand at its top; or adds it at the end.
 * @param {string} text @param {string} name @param {string[]} effect its new lines
 * @param {string | null} console that the score must name; null if it need name none
 */
export function putEffect(text, name, effect, console) {
    const end = /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
    const lines = linesOf(/[\r\n]$/.test(text) ? text : text + end);
    const range = rangeOf(lines, name);
    const { from, to } = range ?? { from: lines.length, to: lines.length };
    const [first, ...others] = lines.slice(from, to).map(commentOf);
    const block = [...range ? [] : [""], first ? `${effect[0]}  ${first}` : effect[0],
        ...others.filter(Boolean).map((comment) => `  ${comment}`), ...effect.slice(1)];
    lines.splice(from, to - from, ...block.map((line) => line + end));
    if (console && !lines.some((line) => /^\s*console\s/i.test(line)))
        lines.splice(lines.findIndex((line) => /^\s*tune\s/i.test(line)) + 1, 0, `console ${console}${end}`);
    return lines.join("");
}
