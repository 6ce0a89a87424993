// The page in Chromium. What is heard is checked in the samples that reach the speakers.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { CARTUNE, EXAMPLES, click, drop, hears, launch, makeFolder, openPage, openStudio, opened, saveByRenaming, shows, silence, sound, startStudio, tones } from "./rig.js";

const HOSTILE = "</script><img src=x onerror=alert(1)>";

// A-3 is 440 Hz, E-4 659 Hz, C-5 1047 Hz and G-5 1568 Hz.
const game = (note) => `tune 1 # the version
song "${HOSTILE}"
  speed 60
top:
  rows | pulse1
    20 | ${note} duty=2
    20 |
  jump top

effect Beep priority=5 # for menus
  rows | pulse2
    99 | C-5 duty=2 # held
# Stays where it is.
effect Weak priority=1
  rows | pulse2
    99 | G-5 duty=2
`;

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

const press = (page, key) => () => page.keyboard.press(key);
const frameOf = async (page) => Number(await page.locator(".roll").getAttribute("aria-valuenow"));

/** Gets to a control by the Tab key alone. */
async function tabTo(page, selector) {
    for (let presses = 0; !await page.evaluate((wanted) => document.activeElement.matches(wanted), selector); presses++) {
        assert.ok(presses < 250, `Tab never reaches ${selector}`);
        await page.keyboard.press("Tab");
    }
}

async function downloaded(page, ending) {
    await page.locator("#download").evaluate((menu) => (menu.open = true));
    const [file] = await Promise.all([page.waitForEvent("download"), page.locator(`[data-ending="${ending}"]`).click()]);
    return { name: file.suggestedFilename(), path: await file.path() };
}

test("each console's example plays, fires an effect, and saves an edited one", async (t) => {
    const { page } = await openStudio(t, browser);
    // For each: a timbre and a pitch that the editor is given, and the frequency that they should have.
    for (const [example, console, rom, timbre, pitch, hz] of [
        ["nes", "the NES", ".nes", "2", 99, 1119], ["sms", "the Master System", ".sms", "0", 80, 1398],
        ["md", "the Mega Drive", ".gen", "0", 60, 1864], ["a2600", "the Atari 2600", ".a26", "4", 12, 1208]]) {
        if (example !== "nes") await page.selectOption("#open", example);
        await shows(page, "#subtitle", console);
        await hears(page, sound, () => page.click("#play"));
        await hears(page, silence, () => page.click("#play"));
        await hears(page, sound, press(page, "1"));
        await shows(page, "#log li", " took ");
        await hears(page, silence, press(page, "Escape"));

        await page.fill("#effect-name", "Edited");
        await page.getByLabel("Timbre of step 1").selectOption(timbre);
        await page.getByLabel("Frames of step 1").fill("40");
        await hears(page, tones([hz]), () => page.getByLabel("Pitch of step 1").fill(String(pitch)));
        await click(page, "Save")();
        await shows(page, ".pad", "Edited");
        await hears(page, silence, press(page, "Escape"));
        await hears(page, tones([hz]), () => page.locator(".pad button", { hasText: "Edited" }).click());
        assert.ok(readFileSync((await downloaded(page, rom)).path).length >= 2048);
    }
});

test("a save is heard at the same place, and a broken one leaves the last good build playing", async (t) => {
    const { page, folder } = await openStudio(t, browser, { "game.tune": game("A-3") });
    const path = join(folder, "game.tune");
    assert.equal(await page.textContent("#title"), HOSTILE);
    await page.locator(".roll").click({ position: { x: 400, y: 100 } });
    await hears(page, tones([440], [659]), press(page, "p"));
    const frame = await frameOf(page);
    assert.ok(frame > 700);
    await hears(page, tones([659], [440]), () => saveByRenaming(path, `${game("E-4")}effect More\nrows | noise\n1 | 3\n`));
    await shows(page, "#total-rom .change", "+");
    assert.ok(await frameOf(page) >= frame);

    writeFileSync(path, game("H-9"));
    await shows(page, "#messages", "game.tune:6:10");
    await shows(page, "#state", "the last good build plays");
    await hears(page, tones([659]));
    rmSync(path);
    await shows(page, "#messages", "cannot read it");
    await hears(page, tones([440], [659]), () => writeFileSync(path, game("A-3")));
    await shows(page, "#state", "Up to date");
    assert.equal(await page.locator("#messages li, img").count(), 0);
});

test("the keyboard alone plays, seeks, mutes, fires and edits", async (t) => {
    const { page, folder } = await openStudio(t, browser, { "game.tune": game("A-3") });
    await hears(page, tones([440]), press(page, "Space"));
    await hears(page, tones([440, 1047]), press(page, "1"));
    await page.keyboard.press("2");
    await shows(page, "#log", "Weak was dropped: pulse 2 is held by Beep at priority 5");
    await shows(page, ".holder", "Beep");

    await tabTo(page, ".roll");
    await page.keyboard.press("End");
    await shows(page, "#place", "line 7");
    await tabTo(page, ".spikes button");
    await page.keyboard.press("Enter");
    await shows(page, ".spike", /\d+ cycles at line \d/);
    await tabTo(page, '[aria-label="Mute pulse 1"]');
    await page.keyboard.press("Escape");
    await hears(page, silence, press(page, "Space"));
    await hears(page, tones([440]), press(page, "Space"));
    await tabTo(page, '[aria-label="Solo pulse 2"]');
    await page.keyboard.press("Enter");
    await tabTo(page, ".pad button");
    await hears(page, tones([1047], [440]), press(page, "Enter"));
    await tabTo(page, '[aria-label="Priority of Weak"]');
    await page.keyboard.type("9");
    await page.keyboard.press("Shift+Tab");
    await hears(page, tones([1568], [1047]), press(page, "Enter"));

    await tabTo(page, "#edit-open");
    await page.keyboard.press("Enter");
    await opened(page, "Beep");
    await tabTo(page, '[aria-label="Pitch of step 1"]');
    await hears(page, tones([1119]), () => page.keyboard.type("99"));
    await tabTo(page, "#save");
    await page.keyboard.press("Enter");
    await shows(page, "#saved", "Saved Beep in game.tune");
    assert.equal(readFileSync(join(folder, "game.tune"), "utf8"), game("A-3").replace(/effect Beep[^]*# held\n/,
        "effect Beep priority=5  # for menus\n  # held\n  rows | pulse2\n  594t | 99 vol=15 duty=2\n"));
    assert.deepEqual(readdirSync(folder), ["game.tune"]);
});

test("an effect that has changed on the disk is not saved over, and a drawn one goes to a new file", async (t) => {
    const { page, folder } = await openStudio(t, browser, { "game.tune": game("A-3") });
    await click(page, "Open")();
    await opened(page, "Beep");
    const newer = `${game("A-3").replace("C-5", "D-5")}effect Newer\nrows | noise\n1 | 3\n`;
    saveByRenaming(join(folder, "game.tune"), newer);
    await click(page, "Save")();
    await shows(page, "#saved", "Beep has changed in game.tune");
    assert.equal(readFileSync(join(folder, "game.tune"), "utf8"), newer);

    await click(page, "Coin")();
    await page.locator("#draw-pitch").hover();
    const { x, y, width, height } = await page.locator("#draw-pitch").boundingBox();
    await page.mouse.move(x + 2, y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x + width - 2, y + height / 2);
    await page.mouse.up();
    const period = Number(await page.getByLabel("Pitch of step 1").inputValue());
    assert.ok(Math.abs(period - 181) < 12);
    await hears(page, silence, press(page, "Escape"));
    await hears(page, tones([1789773 / 16 / (period + 1)]), press(page, "e"));
    await page.fill("#save-file", "new sounds.tune");
    await click(page, "Save")();
    await shows(page, ".pad", "Coin");
    assert.deepEqual(readdirSync(folder), ["game.tune", "new sounds.tune"]);
    const archive = await downloaded(page, "/");
    assert.match(execFileSync("unzip", ["-p", archive.path], { encoding: "latin1" }), /CT_\w*COIN/);
});

test("the intensity steers the sound and the lit path, and a section loops", async (t) => {
    const { page } = await openStudio(t, browser, { "flow.tune": `tune 1
console sms
pattern calm
rows | tone0
   3 | A-3
pattern busy
rows | tone0
   3 | E-4
song Cave
top:
  intensity {
    0: play calm
    1: play busy
  }
  jump top
entry out:
  rows | tone0
    10 | C-5
` });
    await hears(page, tones([440], [659]), press(page, "p"));
    const lit = (line) => page.locator(".node.current", { hasText: `line ${line}` }).waitFor();
    await lit(5);
    await hears(page, tones([659], [440]), press(page, "+"));
    await lit(8);
    await page.selectOption("#loop", "section");
    await page.locator("#intensity").fill("0");
    for (let piece = 0; piece < 12; piece++) assert.ok(!tones([440])(await hears(page, sound)));
    await page.selectOption("#loop", "written");
    await hears(page, tones([440], [659]));
    await hears(page, tones([1047]), click(page, "Go to out"));
    await shows(page, "#play", "Play");
});

test("a stream switches between its original and its encoded sound, and seeks", async (t) => {
    // 659 Hz and 5085 Hz, of which a rate of 8 kHz can hold only the first.
    const folder = makeFolder(t, { "two.tune": "tune 1\nconsole sms\nsong Two\nrows | tone0 | tone1\n40 | E-4 | 22\n30 | C-5 | ---\n" });
    execFileSync(CARTUNE, ["build", "two.tune", "-o", "two.wav"], { cwd: folder });
    const page = await openPage(t, browser, await startStudio(t, folder, "two.wav", "--rate", "8000"));
    await shows(page, "#state", "Up to date");
    await page.selectOption("#loop", "song");
    const high = 3579545 / 32 / 22;
    await hears(page, tones([659], [high]), click(page, "Play"));
    await hears(page, tones([659, high]), () => page.check("#hear-reference"));
    await hears(page, tones([659], [high]), () => page.check("#hear-encoded"));
    await hears(page, silence, () => page.click("#play"));
    const { width } = await page.locator(".roll").boundingBox();
    await page.locator(".roll").click({ position: { x: width * 0.6, y: 100 } });
    const either = (samples) => tones([659])(samples) || tones([1047])(samples);
    assert.ok(tones([1047])(await hears(page, either, () => page.click("#play"))));
});

test("the TIA's grid names its notes, and steps through the sounds", async (t) => {
    const { page } = await openStudio(t, browser);
    await page.selectOption("#chip", "tia");
    assert.equal(await page.locator("#grid button").count(), 16 * 32);
    await page.fill("#grid-frames", "45");
    await hears(page, tones([436]), () => page.click("#sound-12-11"));
    await shows(page, "#sound-12-11", "A-4");
    await hears(page, tones([476]), press(page, "ArrowUp"));
    await page.click("#sound-12-30");
    await hears(page, tones([5233]), click(page, "Step through them"));
    await page.keyboard.press("Escape");
    await shows(page, "#grid-sound", "Tone 13");
});

test("dropped files load, and import nothing from the disk", async (t) => {
    const { page } = await openStudio(t, browser);
    const secret = join(makeFolder(t, { "secret.tune": game("A-3") }), "secret.tune");
    for (const [name, path] of [["a.tune", secret], ["b.tune", `../../../../../..${secret}`]]) {
        await drop(page, { [name]: `tune 1\nsongs "${path}"\n` });
        await shows(page, "#messages", new RegExp(`${name}.*only those that are dropped with it`));
        assert.equal(await page.locator("[data-ending]").count(), 0);
    }
    await drop(page, { "top.tune": 'tune 1\nsong Dropped "pâté.tune"\n', "pâté.tune": game("E-4") });
    await shows(page, "#title", "Dropped");
    assert.equal(await page.locator(".song").count(), 1);
    await hears(page, tones([659]), click(page, "Play"));
});

test("a click on a spike names the tracker's row, and the page fits a narrow screen", async (t) => {
    const module = join(EXAMPLES, "lantern-run.txt");
    const report = JSON.parse(execFileSync(CARTUNE, ["build", module, "-o", `${makeFolder(t)}/`, "--json"]));
    const { alone_peak_cycles: peak, frames, peak_at: { tick } } = report.songs[0];
    const { page } = await openStudio(t, browser, { "song.txt": readFileSync(module) });
    const { width } = await page.locator(".cycles").boundingBox();
    await page.locator(".cycles").click({ position: { x: tick / frames * width + 1, y: 40 } });
    await shows(page, ".spike", new RegExp(`^${peak} cycles at frame [0-9A-F]{2}, row [0-9A-F]{2}`));
    await shows(page, ".bars", "By voice");
    await page.selectOption("#chip", "tia");
    await page.setViewportSize({ width: 360, height: 700 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("a report stands alone, with its charts and its sound", async (t) => {
    const folder = makeFolder(t, { "game.tune": game("A-3") });
    execFileSync(CARTUNE, ["build", "game.tune", "-o", "report.html", "--length=3", "--fade=1"], { cwd: folder });
    const page = await openPage(t, browser, pathToFileURL(join(folder, "report.html")).href);
    await shows(page, "#costs", "By voice");
    assert.equal(await page.textContent("#title"), HOSTILE);
    assert.equal(await page.locator("img").count(), 0);
    const pieces = await page.evaluate(() => Promise.all([...document.querySelectorAll("audio")].map(async ({ src }) => {
        const sound = await new OfflineAudioContext(1, 1, 48000).decodeAudioData(await (await fetch(src)).arrayBuffer());
        return [...sound.getChannelData(0).slice(24000, 26048)];
    })));
    assert.deepEqual([440, 1047, 1568].map((hz, track) => tones([hz])(pieces[track])), [true, true, true]);
    await page.locator("audio").first().evaluate((audio) => (audio.currentTime = 2));
    await page.waitForFunction(() => Math.abs(document.querySelector(".roll").ariaValueNow - 120) < 4);
});
