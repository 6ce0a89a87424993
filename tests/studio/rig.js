// Starts a studio and a browser, and listens to what the page sends to the speakers. CARTUNE names the program.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const CARTUNE = resolve(process.env.CARTUNE ?? "build/cartune");
export const EXAMPLES = fileURLToPath(new URL("../../examples/", import.meta.url));
export const RATE = 48000;
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120000);

export function makeFolder(t, files = {}) {
    const folder = mkdtempSync(join(tmpdir(), "cartune-test-"));
    t.after(() => rmSync(folder, { recursive: true, force: true }));
    for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
    return folder;
}

export function saveByRenaming(path, content) {
    writeFileSync(`${path}.new`, content);
    renameSync(`${path}.new`, path);
}

/** Returns its address. It must end cleanly. */
export async function startStudio(t, folder, ...inputs) {
    const child = spawn(CARTUNE, ["studio", "--no-browser", ...inputs], { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
    const ended = once(child, "exit");
    t.after(async () => {
        child.kill("SIGINT");
        assert.deepEqual(await ended, [0, null]);
    });
    const [line] = await Promise.race([once(createInterface(child.stdout), "line"), ended]);
    return /http:\S+/.exec(line)[0];
}

/** Asks until there is an answer, and returns that. */
export async function until(what, ask) {
    for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(20)) {
        const answer = await ask();
        if (answer) return answer;
    }
    assert.fail(`waited in vain until ${what}`);
}

export function firstBuild(address) {
    return until("the project builds", async () => {
        const response = await fetch(`${address}build`);
        return response.ok && response.json();
    });
}

/** The bytes of an output. */
export function built(folder, output, ...options) {
    execFileSync(CARTUNE, ["build", "-o", output, ...options], { cwd: folder, stdio: "pipe" });
    return readFileSync(join(folder, output));
}

export function launch() {
    const found = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
    assert.ok(found, "chromium is not on the PATH");
    return chromium.launch({
        executablePath: found,
        args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
    });
}

// Runs in the page. Whatever is connected to the speakers is also recorded, with the time at which it is heard.
function tapSpeakers() {
    const connect = AudioNode.prototype.connect;
    window.tape = [];
    AudioNode.prototype.connect = function (to) {
        const tap = this.context.createScriptProcessor(2048, 2, 1);
        tap.onaudioprocess = ({ inputBuffer }) => window.tape.push(inputBuffer.getChannelData(0).slice());
        connect.call(connect.call(this, tap), to);
        return connect.call(this, to);
    };
}

/** Any error in the page, and any request to another place, fails the test. */
export async function openPage(t, browser, address, { prepare = tapSpeakers, ...options } = {}) {
    const context = await browser.newContext({ viewport: { width: 1200, height: 900 }, ...options });
    const page = await context.newPage();
    const troubles = [];
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => troubles.push(error.stack));
    page.on("console", (message) => /Content.Security/.test(message.text()) && troubles.push(message.text()));
    page.on("request", (request) => request.url().startsWith(address) || /^(data|blob):/.test(request.url()) || troubles.push(request.url()));
    t.after(async () => {
        await context.close();
        assert.deepEqual(troubles, []);
    });
    await page.addInitScript(prepare);
    await page.goto(address);
    return page;
}

/** Opens the studio on the first of the files, with any more arguments. */
export async function openStudio(t, browser, files = {}, ...more) {
    const folder = makeFolder(t, files);
    const page = await openPage(t, browser, await startStudio(t, folder, ...Object.keys(files).slice(0, 1), ...more));
    await shows(page, "#state", "Up to date");
    return { page, folder };
}

export const click = (page, name) => () => page.getByRole("button", { name, exact: true }).click();
export const opened = (page, name) => page.locator("#effect-text", { hasText: `effect ${name}` }).waitFor({ state: "attached" });

/** Opens one of the project's effects in the editor. */
export async function openEffect(page, name) {
    await page.selectOption("#edit-which", { label: name });
    await click(page, "Open")();
    await page.locator('#editor[aria-busy="false"]').waitFor();
    await opened(page, name);
}

/** Waits until the server has a build that passes the check. */
export function buildWith(page, check) {
    return until("the project has built again", async () => check(await firstBuild(page.url())));
}

export function drop(page, files) {
    return page.evaluate((entries) => {
        const dataTransfer = new DataTransfer();
        for (const [name, text] of entries) dataTransfer.items.add(new File([text], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }, Object.entries(files));
}

export function shows(page, selector, text) {
    return page.locator(selector, { hasText: text }).first().waitFor();
}

/** Goes through what is heard from now on, in pieces of 43 ms, until one passes the check; and returns that. */
export async function hears(page, check, act = async () => {}) {
    await page.evaluate(() => (window.tape.length = 0));
    await act();
    for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await page.waitForTimeout(30)) {
        const piece = (await page.evaluate(() => window.tape.splice(0).map((samples) => samples.join()))).map((text) => text.split(",").map(Number)).find(check);
        if (piece) return piece;
    }
    assert.fail(`never heard ${check.description ?? check.name}`);
}

export function loudness(samples) {
    const mean = samples.reduce((sum, value) => sum + value, 0) / samples.length;
    return Math.sqrt(samples.reduce((sum, value) => sum + (value - mean) ** 2, 0) / samples.length);
}

/** The amplitude of one frequency. */
export function strength(samples, hz) {
    const sums = [Math.cos, Math.sin].map((wave) => samples.reduce((sum, value, at) =>
        sum + value * wave(2 * Math.PI * hz * at / RATE) * Math.sin(Math.PI * at / samples.length) ** 2, 0));
    return 4 * Math.hypot(...sums) / samples.length;
}

export const sound = (samples) => loudness(samples) > 0.01;
export const silence = (samples) => loudness(samples) < 0.0005;

/** A check that each of `wanted` sounds, and none of `unwanted`. */
export function tones(wanted, unwanted = []) {
    const check = (samples) => wanted.every((hz) => strength(samples, hz) > 0.03 && strength(samples, hz) > 0.3 * loudness(samples)) &&
        unwanted.every((hz) => strength(samples, hz) < 0.01);
    return Object.assign(check, { description: `${wanted} Hz without ${unwanted}` });
}
