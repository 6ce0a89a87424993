#!/usr/bin/env node
// Prints the figures in docs/studio.md. Usage: CARTUNE=build/cartune bench/studio.mjs SHARED
// It needs `npm ci --prefix tests/studio`, and Chromium.
import { readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { launch, makeFolder, openPage, saveByRenaming, shows, startStudio } from "../tests/studio/rig.js";

const SHARED = resolve(process.argv[2]);
const [SAVES, TAPS] = [3, 11];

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
        page.setDefaultTimeout(180000); // a project of many songs is weighed part by part
        await shows(page, "#costs", "By song");
        return await work(page, folder);
    } finally {
        for (const chore of chores) await chore();
    }
}

function summary(times) {
    const sorted = times.toSorted((a, b) => a - b);
    return `${Math.round(sorted[sorted.length >> 1])} | ${Math.round(sorted.at(-1))}`;
}

/** The song takes the place of a silent one in the project, so that its first sound tells when it has come. */
function timeSaves(browser, path, track, others) {
    const silent = `tune 1\n${path.endsWith("vgm") ? "console sms" : ""}\nsong Song\ntop:\nrows | noise\n100 | ---\njump top\n`;
    const project = `tune 1\nsong Song "${basename(path)}" track=${track}\n`;
    const rest = (others.length ? "option region ntsc\n" : "") + others.map(([other, number], at) => `song Other${at} "${other}" track=${number}\n`).join("");
    return withStudio(browser, { [basename(path)]: readFileSync(path), "game.tune": project + rest }, ["game.tune"], async (page, folder) => {
        const times = [];
        await page.keyboard.press("p");
        for (let save = 0; save < SAVES; save++) {
            await page.evaluate(() => document.querySelector("#costs").replaceChildren());
            saveByRenaming(join(folder, "game.tune"), silent + rest);
            await shows(page, "#costs", "ROM");
            let savedAt = 0;
            const heardAt = await onsetAfter(page, () => {
                savedAt = performance.timeOrigin + performance.now();
                saveByRenaming(join(folder, "game.tune"), project + rest);
            });
            times.push(heardAt - savedAt);
            await shows(page, "#state", "Up to date");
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

const browser = await launch();
console.log("| From a key to its effect | Median, ms | Most, ms |\n|---|---|---|");
for (const example of ["nes", "sms", "md", "a2600"]) console.log(`| ${example} | ${summary(await timePads(browser, example))} |`);
console.log("\n| From a save to its sound | Median, ms | Most, ms |\n|---|---|---|");
const songs = benchmarkSongs("nes");
for (const [path, track] of [...songs, ...benchmarkSongs("sms")])
    console.log(`| ${basename(path)} ${track} | ${summary(await timeSaves(browser, path, track, []))} |`);
console.log(`| One of the NES's, all in one project | ${summary(await timeSaves(browser, ...songs[0], songs.slice(1)))} |`);
await browser.close();
