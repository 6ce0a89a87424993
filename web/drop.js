// Reads the files and folders that are dropped or chosen, lays them out so that their scores find what they import, and
// sends them to the server. src/studio/drop.c takes them.
/** @import {Setup} from "./types.js" */
import { STOPPED } from "./connection.js";
import { importsOf } from "./splice.js";

/**
 * @typedef {object} Dropped
 * @property {string} path within the drop, with slashes
 * @property {File} file
 */

// A folder may be a whole game's, but a drop of a whole disk should not be read to its end.
const MOST_LISTED_FILES = 20000;
// The name of each folder that is put round the files, so that an import may start with "../".
const OUTER_FOLDER = "dropped";

/** @param {string} path */
const nameOf = (path) => path.slice(path.lastIndexOf("/") + 1);
/** @param {string} path */
const isScore = (path) => /\.tune$/i.test(path);

/**
 * Lists the files among the entries and in their folders, but for hidden ones.
 * @param {FileSystemEntry[]} entries @param {(count: number) => void} report
 */
export async function listFiles(entries, report) {
    /** @type {Dropped[]} */
    const found = [];
    const waiting = [...entries];
    for (const entry of waiting) {
        if (waiting.length > MOST_LISTED_FILES) throw new Error(`There are over ${MOST_LISTED_FILES} files here. Drop only the music's folder.`);
        if (entry.name.startsWith(".")) continue;
        if (entry.isFile) {
            const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
            report(found.push({ path: entry.fullPath.slice(1), file }));
            continue;
        }
        const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
        for (let more; (more = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length;) waiting.push(...more);
    }
    return found;
}

/** Where a score's import leads, with "../" at its start if that is outside the drop. @param {string} score @param {string} path */
function resolve(score, path) {
    const names = score.split("/").slice(0, -1);
    for (const name of path.split(/[\\/]/)) {
        if (name === ".." && names.length && names.at(-1) !== "..") names.pop();
        else if (name && name !== ".") names.push(name);
    }
    return names.join("/");
}

/**
 * Follows the imports from some scores on. Files that are dropped together may come from several folders, so an import
 * that is not at its path is taken to be the one file of its name. Returns each import by the path where it must lie.
 * @param {Dropped[]} scores @param {Dropped[]} all
 */
async function findImports(scores, all) {
    /** @type {Map<string, Dropped>} */
    const imports = new Map();
    const waiting = [...scores];
    for (const score of waiting) {
        for (const given of importsOf(await score.file.text())) {
            const path = resolve(score.path, given);
            const namesakes = all.filter((other) => nameOf(other.path).toLowerCase() === nameOf(path).toLowerCase() && other.file !== score.file);
            const found = all.find((other) => other.path === path) ?? (namesakes.length === 1 ? namesakes[0] : null);
            if (!found || imports.has(path) || imports.size > MOST_LISTED_FILES) continue;
            imports.set(path, found);
            if (isScore(path)) waiting.push({ path, file: found.file });
        }
    }
    return imports;
}

/**
 * The inputs are the files that nothing imports. Of those in folders, only scores count; or, with no score at all, those
 * that have the suffix of some music.
 * @param {Dropped[]} dropped @param {string[]} suffixes
 */
async function layOut(dropped, suffixes) {
    const all = dropped.filter(({ path }) => !nameOf(path).startsWith(".")).sort((a, b) => a.path.localeCompare(b.path, "en", { numeric: true }));
    const scores = all.filter(({ path }) => isScore(path));
    const imported = new Set((await findImports(scores, all)).values());
    const counts = (/** @type {string} */ path) =>
        !path.includes("/") || (scores.length ? isScore(path) : suffixes.some((suffix) => path.toLowerCase().endsWith(suffix)));
    const free = all.filter((each) => !imported.has(each) && counts(each.path));
    // Scores that import each other in a circle are all imported, and the server will say so.
    const inputs = free.length ? free : scores;
    const imports = await findImports(inputs.filter(({ path }) => isScore(path)), all);
    for (const { path } of inputs) imports.delete(path);
    const depth = Math.max(0, ...[...imports.keys()].map((path) => path.split("/").lastIndexOf("..") + 1));
    const placed = (/** @type {string} */ path) => resolve(`${OUTER_FOLDER}/`.repeat(depth), path);
    return [...inputs.map(({ path, file }) => ({ field: `input/${placed(path)}`, file })),
        ...[...imports].map(([path, { file }]) => ({ field: `import/${placed(path)}`, file }))];
}

/**
 * Returns the names of the files that the server has left out.
 * @param {Dropped[]} dropped @param {Setup["drops"]} rules @param {(share: number) => void} report how much has been sent
 * @returns {Promise<string[]>}
 */
export async function sendFiles(dropped, rules, report) {
    const parts = await layOut(dropped, rules.suffixes);
    const bytes = parts.reduce((sum, { file }) => sum + file.size, 0);
    if (!parts.length) throw new Error("There is no music here: no .tune, module, log or recording.");
    if (parts.length > rules.most_files || bytes > rules.most_bytes)
        throw new Error(`A drop can have ${rules.most_files} files and ${rules.most_bytes >> 20} MB, and this has ${parts.length} and ${Math.ceil(bytes / 2 ** 20)} MB. Name the files on the command line: cartune studio FILE...`);
    const form = new FormData();
    for (const { field, file } of parts) form.append(encodeURIComponent(field), file, "file");
    // Unlike fetch, this tells how far the sending has got.
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded, total }) => report(loaded / total);
    await new Promise((resolve) => {
        request.onloadend = resolve;
        request.open("POST", "drop");
        request.send(form);
    });
    if (!request.status) throw new Error(`The files could not be read, or sent. ${STOPPED}`);
    if (request.status !== 200) throw new Error(request.responseText);
    return JSON.parse(request.responseText);
}
