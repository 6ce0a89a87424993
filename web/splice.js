// Puts an effect into a score's text, renames one or takes one out, and leaves the rest as it is.
// docs/tune.md gives the syntax.
import { OWN_PATCH, spellName } from "./effect.js";

const DEFINITION = /^\s*(title|author|copyright|console|option|envelope|wave|patch|sample|instrument|pattern|songs?|effects?)(\s|$)/i;
const HEADING = /^\s*(\w+)\s+(?:"((?:[^"]|"")*)"|(\S+))/;
const JUMP = /(?<=(?:^|[\s{}])jump\s+)(?:(?:"[^"]*")+|[^\s{}#"]+)/gi;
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
 * The lines of a definition, or null. Comments and blank lines after its last statement belong to what follows.
 * @param {string[]} lines @param {string} name @param {string} keyword
 */
function rangeOf(lines, name, keyword = "effect") {
    const from = lines.findIndex((line) => {
        const [, word, quoted, bare] = HEADING.exec(line) ?? [];
        return word?.toLowerCase() === keyword && (quoted?.replaceAll('""', '"') ?? bare)?.toLowerCase() === name.toLowerCase();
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

/** @param {string} word */
function unquote(word) {
    return word.startsWith('"') ? word.slice(1, -1).replaceAll('""', '"') : word;
}

/** The paths of the files that a score imports. @param {string} text */
export function importsOf(text) {
    return linesOf(text).map(wordsOf).flatMap(([keyword = "", ...rest]) => {
        const path = /^(songs|effects)$/i.test(keyword) ? rest[0] : /^(song|effect|pattern|sample|patch)$/i.test(keyword) && rest[1];
        return path && path.startsWith('"') ? [unquote(path)] : [];
    });
}

/** The names of a score's patches, in lower case. @param {string} text */
export function patchNames(text) {
    return linesOf(text).map(wordsOf).flatMap(([keyword, name]) => (keyword?.toLowerCase() === "patch" && name ? [unquote(name).toLowerCase()] : []));
}

/**
 * The labels of an effect that other effects jump to. A label's frame is -1 unless a row of the effect's own follows it.
 * @param {string} text @param {string} name @param {number[]} rows the first frame and the line of each, as the server has them
 */
export function labelsJumpedTo(text, name, rows) {
    const lines = linesOf(text);
    const { from, to } = rangeOf(lines, name) ?? { from: 0, to: 0 };
    const targets = lines.toSpliced(from, to - from).flatMap((line) => wordsOf(line).join(" ").match(JUMP) ?? []).map((word) => unquote(word).toLowerCase());
    return lines.slice(from, to).flatMap((line, at) => wordsOf(line).filter((word) => word.endsWith(":")).flatMap((word) => {
        const label = word.slice(0, -1);
        if (!targets.includes(`${name}.${label}`.toLowerCase())) return [];
        const row = rows.findIndex((number, place) => place % 2 && number > from + at && number <= to);
        const isDirect = row > 0 && !lines.slice(from + at, rows[row]).flatMap(wordsOf).some((each) => /^(play|jump|end)$/i.test(each));
        return [{ name: label, frame: isDirect ? rows[row - 1] : -1 }];
    }));
}

/** The keywords of the statements at the top of a score, whose timing an effect inherits. @param {string} text */
export function topKeywords(text) {
    const words = linesOf(text).map((line) => /^\s*(\w*)/.exec(line)?.[1].toLowerCase() ?? "");
    const first = words.findIndex((word) => /^(pattern|songs?|effects?)$/.test(word));
    return words.slice(0, first < 0 ? words.length : first);
}

/** The file that an effect is a track of, or plays a stretch of; or null. @param {string} text @param {string} name */
export function importOf(text, name) {
    const fileOf = (/** @type {string[]} */ [, , file]) => (file?.startsWith('"') ? unquote(file) : null);
    const [heading, ...body] = linesOf(findEffect(text, name) ?? "").map(wordsOf);
    const used = new Set(body.flat().map((word) => word.toLowerCase()));
    const patterns = linesOf(text).filter((line) => /^\s*pattern\s/i.test(line)).map(wordsOf).filter(([, pattern]) => used.has(pattern?.toLowerCase()));
    return [heading ?? [], ...patterns].map(fileOf).find(Boolean) ?? null;
}

/** Gives an effect another name, also in the jumps to it. @param {string} text @param {string} old @param {string} name */
export function renameEffect(text, old, name) {
    const lines = linesOf(text);
    const at = rangeOf(lines, old)?.from ?? lines.length;
    lines[at] = lines[at].replace(/(?<=effect\s+)(?:(?:"[^"]*")+|\S+)/i, () => spellName(name));
    const starts = [...lines.keys()].filter((number) => !number || DEFINITION.test(lines[number]));
    return starts.flatMap((from, number) => {
        const own = lines.slice(from, starts[number + 1]);
        // A definition's own label comes before an effect of the same name.
        const labels = own.flatMap(wordsOf).map((word) => word.toLowerCase());
        const renamed = (/** @type {string} */ word) => {
            const [target, label] = [unquote(word), unquote(word).slice(old.length)];
            const isThis = target.toLowerCase().startsWith(old.toLowerCase()) && /^(\.[^.]+)?$/.test(label) && !labels.includes(`${target.toLowerCase()}:`);
            if (!isThis) return word;
            return spellName(name) === name ? name + label : spellName(name + label);
        };
        return own.map((line) => {
            const code = commentOf(line) ? line.slice(0, line.lastIndexOf(commentOf(line))) : line;
            return code.replace(JUMP, renamed) + line.slice(code.length);
        });
    }).join("");
}

/** Takes out the patches that the editor has written for an effect, unless anything else plays them. @param {string} text @param {string} name */
export function dropOwnPatches(text, name) {
    const lines = linesOf(text);
    const valuesIn = (/** @type {string[]} */ some) => some.flatMap(wordsOf).map((word) => word.toLowerCase().split("=")[1] ?? "");
    const { from, to } = rangeOf(lines, name) ?? { from: 0, to: 0 };
    const others = valuesIn(lines.toSpliced(from, to - from));
    for (const patch of new Set(valuesIn(lines.slice(from, to)))) {
        const range = patch.startsWith(OWN_PATCH) && !others.includes(patch) && rangeOf(lines, patch, "patch");
        if (range) lines.splice(range.from, range.to - range.from);
    }
    return lines.join("");
}

/** @param {string} text @param {string} name */
export function deleteEffect(text, name) {
    const lines = linesOf(dropOwnPatches(text, name));
    const { from, to } = rangeOf(lines, name) ?? { from: 0, to: 0 };
    // A blank line before it goes too, or each deletion would leave a wider gap.
    const start = from > 0 && !lines[from - 1].trim() && !lines[to]?.trim() ? from - 1 : from;
    return lines.toSpliced(start, to - start).join("");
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
