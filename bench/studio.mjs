#!/usr/bin/env node
// Prints the figures in docs/studio.md. Usage: CARTUNE=build/cartune bench/studio.mjs SHARED [PATTERN]
// It needs `npm ci --prefix tests/studio`, and Chromium. The pattern chooses rows by their names, such as "^key".
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { CARTUNE, EXAMPLES, launch, makeFolder, openPage, saveByRenaming, shows, startStudio } from "../tests/studio/rig.js";

const SHARED = resolve(process.argv[2]);
const WANTED = new RegExp(process.argv[3] ?? "");
const FM_SONG = "all_good_times.vgz";
const [SAVES, TAPS, PAUSE_MS] = [3, 11, 1000];
process.env.CARTUNE_CACHE = "off";

// Runs in the page. Notes when each sound that follows a silence reaches the speakers, by the wall clock.
function timeOnsets() {
    const connect = AudioNode.prototype.connect;
    window.presses = [];
    addEventListener("keydown", (event) => window.presses.push(performance.timeOrigin + event.timeStamp), true);
    AudioNode.prototype.connect = function (to) {
        const { context } = this;
        const tap = new AnalyserNode(context, { fftSize: 32768 });
        const samples = new Float32Array(tap.fftSize);
        window.listen = () => new Promise((resolve) => {
            const timer = setInterval(() => {
                const now = context.currentTime;
                tap.getFloatTimeDomainData(samples);
                const at = samples.findIndex((value) => Math.abs(value) > 0.01);
                if (at < 0 || now !== context.currentTime) return;
                const { contextTime, performanceTime } = context.getOutputTimestamp();
                const seconds = now - (samples.length - at) / context.sampleRate;
                clearInterval(timer);
                resolve(performance.timeOrigin + performanceTime + 1000 * (seconds - contextTime));
            }, 40);
        });
        window.isSilent = () => {
            tap.getFloatTimeDomainData(samples);
            return samples.every((value) => Math.abs(value) < 0.005);
        };
        connect.call(this, tap);
        return connect.call(this, to);
    };
}

/** Waits for silence, acts, and returns when the next sound began. */
async function onsetAfter(page, act) {
    await page.waitForFunction(() => window.isSilent?.(), null, { polling: 50 });
    await page.evaluate(() => void (window.onset = window.listen()));
    await act();
    return page.evaluate(() => window.onset);
}

async function withStudio(browser, files, inputs, work) {
    const chores = [];
    const t = { after: (chore) => chores.unshift(chore) };
    try {
        const folder = makeFolder(t, files);
        const page = await openPage(t, browser, await startStudio(t, folder, ...inputs), { prepare: timeOnsets });
        page.setDefaultTimeout(600000); // for the first build of many songs
        await shows(page, "#state", "Up to date");
        return await work(page, folder);
    } finally {
        for (const chore of chores) await chore();
    }
}

function summary(times) {
    const sorted = times.toSorted((a, b) => a - b);
    return `${Math.round(sorted[sorted.length >> 1])} | ${Math.round(sorted.at(-1))}`;
}

/**
 * The song takes the place of a silent one in the project, so that its first sound tells when it has come. Its own file is
 * saved too, so that it is imported anew. No save waits for the whole build before it, as a composer would not.
 */
function timeSaves(browser, console, [path, track], others = []) {
    const top = `tune 1\nconsole ${console}\noption region ntsc\n${others.length ? "option bank-size 16K\n" : ""}`;
    const rest = others.map(([other, number], at) => `song Other${at} "${other}" track=${number}\n`).join("");
    const silent = `${top}song Song\ntop:\nrows | ${console === "md" ? "fm1" : "noise"}\n100 | ---\njump top\n${rest}`;
    const project = `${top}song Song "${basename(path)}" track=${track}\n${rest}`;
    return withStudio(browser, { [basename(path)]: readFileSync(path), "game.tune": project }, ["game.tune"], async (page, folder) => {
        const times = [];
        await page.keyboard.press("p");
        for (let save = 0; save < SAVES; save++) {
            saveByRenaming(join(folder, "game.tune"), silent);
            await page.waitForFunction(() => window.isSilent?.(), null, { polling: 50 });
            let savedAt = 0;
            const heardAt = await onsetAfter(page, () => {
                saveByRenaming(join(folder, basename(path)), readFileSync(path));
                savedAt = performance.timeOrigin + performance.now();
                saveByRenaming(join(folder, "game.tune"), project);
            });
            times.push(heardAt - savedAt);
            await page.waitForTimeout(PAUSE_MS);
        }
        return times;
    });
}

function timePads(browser, example) {
    return withStudio(browser, {}, [], async (page) => {
        const subtitle = await page.textContent("#subtitle");
        if (example !== "nes") {
            await page.selectOption("#open", example);
            await page.waitForFunction((old) => document.querySelector("#subtitle").textContent !== old, subtitle);
        }
        await page.keyboard.press("Escape");
        const times = [];
        for (let tap = 0; tap < TAPS; tap++) {
            const heardAt = await onsetAfter(page, () => page.keyboard.press("1"));
            times.push(heardAt - await page.evaluate(() => window.presses.at(-1)));
            await page.keyboard.press("Escape");
        }
        return times;
    });
}

function benchmarkSongs(console) {
    const [heading, ...rows] = readFileSync(join(SHARED, `peers/${console}-best.tsv`), "utf8").trim().split("\n")
        .filter((line) => !line.startsWith("#")).map((line) => line.split("\t"));
    return rows.map((row) => [join(SHARED, "corpus", console, row[heading.indexOf("input")]), row[heading.indexOf("track")] ?? 1]);
}

/** The median of the times of a report, in those of a game's folder. */
function timeReport(path, track) {
    const folder = mkdtempSync(join(tmpdir(), "cartune-bench-"));
    const time = (output) => Array.from({ length: SAVES }, () => {
        const start = performance.now();
        execFileSync(CARTUNE, ["build", path, "-o", join(folder, output), ...track ? [`--track=${track}`] : []], { stdio: "ignore" });
        return performance.now() - start;
    }).sort((a, b) => a - b)[SAVES >> 1];
    const [game, report] = [time("audio/"), time("report.html")];
    rmSync(folder, { recursive: true });
    return `${Math.round(game)} | ${Math.round(report)} | ${(report / game).toFixed(1)}`;
}

const [nes, sms] = [benchmarkSongs("nes"), benchmarkSongs("sms")];
const fifty = Array.from({ length: 49 }, (_, number) => nes[1 + number % 7]);
const [stream, fm] = [[join(SHARED, "corpus/pcm/rock.flac"), 1], [join(SHARED, "corpus/md", FM_SONG), 1]];
const browser = await launch();
const pads = (example) => [`key: ${example}`, async () => summary(await timePads(browser, example))];
const saves = (name, ...project) => [`save: ${name}`, async () => summary(await timeSaves(browser, ...project))];
const named = ([path, track]) => `${basename(path)} ${track ?? ""}`;
const rows = [
    ...["nes", "sms", "md", "a2600"].map(pads),
    ...nes.map((song) => saves(named(song), "nes", song)), ...sms.map((song) => saves(named(song), "sms", song)),
    saves("one of 11", "nes", nes[0], nes.slice(1)), saves("one of 50", "nes", nes[0], fifty), saves("a stream", "md", stream), saves("an FM song", "md", fm),
    ...[[join(EXAMPLES, "nes-game/game.tune")], [join(EXAMPLES, "marsh.tune")], ...nes, ...sms, stream, fm].map((song) => [`report: ${named(song)}`, () => timeReport(...song)]),
];
console.log("Keys and saves: the median and the most, in ms. Reports: a folder's time, the report's, and their ratio.");
for (const [name, measure] of rows) if (WANTED.test(name)) console.log(`| ${name} | ${await measure()} |`);
await browser.close();
