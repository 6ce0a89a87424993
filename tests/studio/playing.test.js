// What the page says of a song as it plays, and of its costs and its warnings, agrees with the driver and the command line.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { CARTUNE, EXAMPLES, built, click, hears, launch, makeFolder, openPage, openStudio, saveByRenaming, shows, silence, tones } from "./rig.js";

// A-3 is 440 Hz, E-4 659 Hz, C-5 1047 Hz and G-5 1568 Hz. Two nodes play "shared", and differ in what follows.
const CAVE = `tune 1
console sms
pattern shared
rows | tone0
50 | A-3
pattern low
rows | tone0
3 | E-4
pattern high
rows | tone0
3 | C-5
song Cave
  intensity {
    0: jump calm
    1: jump busy
  }
calm:
  play low
  jump calm
entry busy:
  play high
  jump busy
entry first:
  play shared low
  end
entry second:
  play shared high
  end
`;
const SILENT_EFFECT = "effect Mute\nrows | ch0\n1 | ---\n";
// The second note is too short for the Atari's waveform.
const WARNED = `tune 1\nconsole a2600\nsong Fine\nrows | ch0\n9 | 9 tone=square\nsong Rough\nrows | ch0\n20 | 9 tone=square\n1t | 31 tone=rumble\n9 | 9 tone=square\n${SILENT_EFFECT}`;

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

const run = (folder, ...more) => execFileSync(CARTUNE, ["build", ...more], { cwd: folder, encoding: "utf8", stdio: "pipe" });
const litWays = (page) => page.locator(".way.lit").evaluateAll((ways) => ways.map((way) => way.dataset.way.split(">")));

test("a pause and a save keep a waiting entry and the song's branch, and the flow lights the way that was taken", async (t) => {
    const { page, folder } = await openStudio(t, browser, { "cave.tune": CAVE });
    await hears(page, tones([659]), click(page, "Play"));
    await page.waitForFunction(() => [...document.querySelectorAll(".way.lit")].some(({ dataset }) => /^(\d+)>\1$/.test(dataset.way)));
    await hears(page, silence, click(page, "Pause"));
    await click(page, "Go to second")();
    await shows(page, "#waiting", "Goes to second");
    saveByRenaming(join(folder, "cave.tune"), CAVE.replace("song Cave", 'title "Again"\nsong Cave'));
    await shows(page, "#title", "Again");
    await shows(page, "#waiting", "Goes to second");
    await hears(page, tones([440]), click(page, "Play"));
    await hears(page, silence, click(page, "Pause"));
    assert.equal(await page.textContent("#waiting"), "");
    saveByRenaming(join(folder, "cave.tune"), CAVE);
    await shows(page, "#title", "Cave");
    const either = (samples) => tones([659])(samples) || tones([1047])(samples);
    assert.ok(tones([1047])(await hears(page, either, click(page, "Play"))));
    await shows(page, "#play", "Play");

    // The intensity's decision leads to "busy" too, but the entry has not gone through that.
    await hears(page, tones([659]), click(page, "Play"));
    await hears(page, tones([1047]), click(page, "Go to busy"));
    await page.locator(".node.current", { hasText: "busy" }).waitFor();
    const { songs: [{ flow }] } = await (await fetch(`${page.url()}build`)).json();
    const busy = String(flow.entries[0].node);
    assert.deepEqual((await litWays(page)).filter(([from, to]) => to === busy && from !== busy), []);
});

test("Space pauses after a click, and going to the start keeps the loop", async (t) => {
    const { page } = await openStudio(t, browser, { "a.tune": "tune 1\nconsole sms\nsong One\nrows | tone0\n3 | A-3\ntop:\nrows | tone0\n3 | E-4\njump top\n" });
    await hears(page, tones([659]), () => page.click(".song"));
    await hears(page, silence, () => page.keyboard.press("Space"));
    await page.selectOption("#loop", "section");
    await click(page, "To the start")();
    await hears(page, tones([440]), () => page.keyboard.press("Space"));
    for (let piece = 0; piece < 15; piece++) assert.ok(!tones([659])(await hears(page, () => true)));
    assert.equal(await page.inputValue("#loop"), "section");
});

test("the pads and the log give the priorities that the driver has", async (t) => {
    const effects = ["One", "Two"].map((name) => `effect ${name}\nrows | ch0\n9 | 9 tone=square\n`).join("");
    const { page, folder } = await openStudio(t, browser, { "a.tune": `tune 1\nconsole a2600\n${effects}` });
    await shows(page, "#priority-rule", "no priorities");
    assert.equal(await page.locator(".pad input").count(), 0);
    saveByRenaming(join(folder, "a.tune"), `tune 1\nconsole a2600\noption priorities on\n${effects}`);
    await shows(page, "#priority-rule", "built in");
    assert.deepEqual(await page.locator(".pad input").evaluateAll((all) => all.map(({ value }) => value)), ["0", "1"]);

    saveByRenaming(join(folder, "a.tune"), "tune 1\nconsole sms\neffect Strong priority=1\ntop:\nrows | noise\n9 | low\njump top\neffect Weak priority=255\nrows | noise\n9 | high\n");
    await shows(page, ".pad", "Strong");
    await page.keyboard.press("1");
    await shows(page, ".holder", "Strong");
    await page.keyboard.press("2");
    await shows(page, "#log li", /held by Strong at priority ([2-9]|\d\d+)$/);
});

test("the costs, the graph and the lengths are those of the game's folder on the command line", async (t) => {
    const { page } = await openStudio(t, browser);
    for (const [example, console, ...inputs] of [["nes", "NES", "nes-game/game.tune"], ["sms", "Master", "sms-game/game.tune"], ["a2600", "Atari", "marsh.tune", "atari-game/sounds.tune"]]) {
        if (example !== "nes") await page.selectOption("#open", example);
        await shows(page, "#subtitle", console);
        const folder = `${makeFolder(t)}/`;
        const [report, text] = [JSON.parse(run(EXAMPLES, ...inputs, "-o", folder, "--json")), run(EXAMPLES, ...inputs, "-o", folder)];
        await shows(page, "#total-rom", (report.driver_bytes + report.data_bytes + report.sample_bytes).toLocaleString("en"));
        await shows(page, "#total-cpu", report.peak_cycles.toLocaleString("en"));
        const [, length, peak, place] = /^ +1 .* (\d+:\d\d\.\d) +\d+ +(\d+) at (.*)/m.exec(text);
        assert.equal(await page.locator(".song .quiet").first().textContent(), length);
        await page.locator(".spikes button").first().click();
        assert.match(await page.textContent(".spike"), new RegExp(`^${peak} cycles at ${place},`));
    }
});

test("songs of one name show no false change, and a project that fits no folder says whose costs it has", async (t) => {
    const songs = 'song Same\nrows | tone0\n4 | A-3\nsongs "b.tune"\n';
    const { page, folder } = await openStudio(t, browser, { "a.tune": `tune 1\nconsole sms\n${songs}`,
        "b.tune": "tune 1\nconsole sms\nsong Same\nrows | tone0 | tone1\n4 | A-3 | C-4\n3 | B-3 | D-4\n2 | G-3 | F-5\n" });
    await shows(page, "#costs", "By song");
    saveByRenaming(join(folder, "a.tune"), `tune 1\nconsole sms\ntitle "Again"\n${songs}`);
    await shows(page, "#title", "Again");
    await shows(page, "#costs", "By song");
    assert.equal(await page.locator(".change").count(), 0);
    saveByRenaming(join(folder, "a.tune"), 'tune 1\nsongs "b.tune"\n');
    saveByRenaming(join(folder, "b.tune"), "tune 1\nconsole sms\nsong Left\nrows | tone0\n4 | A-3 stereo=left\n");
    await shows(page, "#costs", /a recording's costs[^]*is in stereo/);
});

test("only outputs that can be made are offered, and one that fails says why in plain words", async (t) => {
    const effect = (name) => `effect ${name}\nrows | tone0\n4 | A-3\n`;
    const { page, folder } = await openStudio(t, browser, { "a.tune": `tune 1\nconsole sms\n${effect("One")}${effect("Two")}` });
    assert.equal(await page.locator('[data-ending=".tfx"]').count(), 0);
    saveByRenaming(join(folder, "a.tune"), `tune 1\nconsole sms\n${effect("One")}`);
    await page.locator('[data-ending=".tfx"]').waitFor({ state: "attached" });
    saveByRenaming(join(folder, "a.tune"), 'tune 1\nsongs "b.tune"\n');
    writeFileSync(join(folder, "b.tune"), "tune 1\nconsole sms\nsong Left\nrows | tone0\n4 | A-3 stereo=left\neffect Mute\nrows | tone0\n1 | ---\n");
    await shows(page, "#costs", "a recording's costs");
    await page.click("#download-label");
    await page.click('[data-ending="/"]');
    await shows(page, "#trouble", /^Cannot make that download.\s+b.tune: song "Left" is in stereo[^\n]*\s*$/);
});

test("a song with a warning is marked, and a click goes to its place", async (t) => {
    const { page } = await openStudio(t, browser, { "a.tune": WARNED });
    assert.deepEqual(await page.locator(".warned").evaluateAll((all) => all.map((mark) => mark.ariaLabel)), ["Warnings of Rough", "Warnings of Mute"]);
    await click(page, "Warnings of Rough")();
    await shows(page, '.song[aria-pressed="true"]', "Rough");
    await shows(page, ".spike", "Warning at line 9");
    await shows(page, "#place", "line 9");
    await click(page, "Show in Mute")();
    await shows(page, ".pad button:focus", "Mute");
});

test("a warning keeps its row through a project's new name and another region", async (t) => {
    const module = readFileSync(join(EXAMPLES, "lantern-run.txt"), "utf8").replace("ROW 08 : D-5 00 . Q22", "ROW 08 : D-5 00 . T22");
    const { page } = await openStudio(t, browser, { "a.tune": 'tune 1\noption region pal\nsong Named "song.txt" engine=famitracker\n', "song.txt": module });
    const [place] = /frame \w\w, row 08/.exec(await page.textContent("#messages"));
    await click(page, "Show in Named")();
    await shows(page, ".spike", `Warning at ${place}`);
});

test("a report plays one song at a time, and marks its warnings and what it never plays", async (t) => {
    const folder = makeFolder(t, { "cave.tune": `${CAVE}song Two\ntop:\nrows | tone0\n90 | G-5\njump top\n`, "warned.tune": WARNED });
    const open = (name) => {
        built(folder, `${name}.html`, `${name}.tune`);
        return openPage(t, browser, pathToFileURL(join(folder, `${name}.html`)).href);
    };
    const page = await open("cave");
    assert.equal(await page.locator(".unheard-note").count(), 1);
    assert.match(await page.textContent(".node.play:not(.unheard) title"), /line 8$/);
    assert.equal(await page.locator(".node.play:not(.unheard)").count(), 1);
    await page.click("#title");
    assert.deepEqual(await page.locator("#songs audio").evaluateAll(async (songs) => {
        for (const song of songs) await song.play();
        return songs.map(({ paused }) => paused);
    }), [true, false]);
    const warned = await open("warned");
    await click(warned, "Show in Rough")();
    await shows(warned, ".spike", "Warning at line 9");
});
