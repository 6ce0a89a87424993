// The page never loses what is on the disk or in the editor, nor stops following the project without a word.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { getPriority } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { CARTUNE, click, drop, hears, launch, makeFolder, openEffect, openStudio, opened, saveByRenaming, shows, tones } from "./rig.js";

const BEEP = "tune 1\nenvelope fall 15 9 3\neffect Beep\n  rows | pulse2\n  3 | C-5 shape=fall\n";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

const textOf = (page) => page.textContent("#effect-text");
const read = (folder, name) => readFileSync(join(folder, name), "utf8");

async function open(page, name) {
    await click(page, "Hit")();
    await openEffect(page, name);
}

async function changeAndSave(page, volume, expected) {
    await page.getByLabel("Volume of step 1").fill(String(volume));
    await click(page, "Save")();
    await shows(page, "#saved", expected);
}

/** Puts an assembler on the PATH that first runs a command. */
function slowAssembler(t, command) {
    const [usual, folder] = [process.env.PATH, makeFolder(t)];
    writeFileSync(join(folder, "ca65"), `#!/bin/sh\n${command}\nPATH='${usual}' exec ca65 "$@"\n`, { mode: 0o755 });
    process.env.PATH = `${folder}:${usual}`;
    t.after(() => (process.env.PATH = usual));
}

test("rows or an envelope that are newer than the opened steps are not saved over", async (t) => {
    const marker = join(makeFolder(t), "wait");
    slowAssembler(t, `for _ in $(seq 1200); do [ -e '${marker}' ] || break; touch '${marker}ing'; sleep 0.05; done`);
    const { page, folder } = await openStudio(t, browser, { "game.tune": BEEP });
    const refuses = async (newer, state) => {
        saveByRenaming(join(folder, "game.tune"), newer);
        await shows(page, "#state", state);
        await open(page, "Beep");
        await changeAndSave(page, 7, /^Not saved: Beep has changed/);
        assert.equal(read(folder, "game.tune"), newer);
    };
    await refuses(BEEP.replace("C-5", "H-5"), "Cannot build");
    writeFileSync(marker, "");
    await refuses(BEEP.replace("C-5", "D-5"), "Building");
    await refuses(BEEP.replace("9 3", "9 4"), "Building");
    assert.ok(existsSync(`${marker}ing`));
    rmSync(marker);
    await shows(page, "#state", "Up to date");

    // A change elsewhere in the file is no obstacle, and nor is the editor's own last save.
    await open(page, "Beep");
    saveByRenaming(join(folder, "game.tune"), `${BEEP.replace("9 3", "9 4")}effect Other\nrows | noise\n1 | 3\n`);
    await changeAndSave(page, 7, /^Saved/);
    await changeAndSave(page, 6, /^Saved/);
    assert.match(read(folder, "game.tune"), /vol=6[^]*vol=4[^]*effect Other/);
});

test("an import's link is cut only on request, and not once the import has changed", async (t) => {
    const game = 'tune 1\neffect Hop "beep.tune"\n';
    const { page, folder } = await openStudio(t, browser, { "game.tune": game, "beep.tune": BEEP });
    const answer = (way) => page.once("dialog", (dialog) => dialog[dialog.message().includes("imported from beep.tune") ? way : "dismiss"]());
    await open(page, "Hop");
    await page.fill("#effect-priority", "4");
    await changeAndSave(page, 15, /^Saved/);
    const linked = 'tune 1\neffect Hop "beep.tune" priority=4\n';
    assert.equal(read(folder, "game.tune"), linked);
    answer("dismiss");
    await changeAndSave(page, 7, /^Not saved. To keep both/);

    saveByRenaming(join(folder, "beep.tune"), BEEP.replace("C-5", "D-5"));
    answer("accept");
    await changeAndSave(page, 7, /^Not saved: Hop has changed/);
    assert.equal(read(folder, "game.tune"), linked);
    saveByRenaming(join(folder, "beep.tune"), BEEP);
    answer("accept");
    await changeAndSave(page, 7, /^Saved/);
    assert.match(read(folder, "game.tune"), /effect Hop priority=4\n.*rows/);
});

test("Open and Save alone change nothing, and an edit keeps the region and the restarts", async (t) => {
    const game = "tune 1\nconsole sms\nregion pal\nsong A\n  region ntsc\n  rows | tone0\n  4 | A-3\neffect Buzz\n  rows | noise\n  25t | 40 retrigger=always\n";
    const { page, folder } = await openStudio(t, browser, { "game.tune": game });
    await open(page, "Buzz");
    await changeAndSave(page, 15, /^Saved/);
    assert.equal(read(folder, "game.tune"), game);
    await changeAndSave(page, 9, /^Saved/);
    assert.match(read(folder, "game.tune"), /effect Buzz\n {2}region pal\n.*\n +25t \| 40 vol=9 mode=white retrigger=always\n$/);
});

test("a stroke outlasts a build that lands, and Undo brings it back from a preset, Open or another chip", async (t) => {
    const { page, folder } = await openStudio(t, browser, { "game.tune": BEEP });
    const canvas = page.locator("#draw-volume");
    const preset = await textOf(page);
    await canvas.hover();
    const { x, y, width, height } = await canvas.boundingBox();
    await page.mouse.move(x + 2, y + height / 3);
    await page.mouse.down();
    saveByRenaming(join(folder, "game.tune"), `${BEEP}song New\nrows | pulse1\n4 | A-3\neffect Mute\nrows | noise\n1 | ---\n`);
    await shows(page, "#messages", "never sounds");
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
    const moved = (await canvas.boundingBox()).y - y;
    assert.ok(Math.abs(moved) < 1, `the canvas moves by ${moved}`);
    await page.evaluate(() => scrollBy(0, -20));
    await page.mouse.move(x + width - 2, y + height / 3, { steps: 4 });
    await page.mouse.up();
    const drawn = await textOf(page);
    assert.deepEqual([...new Set(drawn.match(/vol=\d+/g))], ["vol=10"]);

    for (const wipe of [click(page, "Jump"), () => click(page, "Open")().then(() => opened(page, "Beep")), () => page.selectOption("#chip", "tia")]) {
        await wipe();
        assert.notEqual(await textOf(page), drawn);
        await click(page, "Undo")();
        assert.equal(await textOf(page), drawn);
    }
    await page.keyboard.press("Control+z");
    assert.equal(await textOf(page), preset);
    await page.keyboard.press("Control+Shift+z");
    assert.equal(await textOf(page), drawn);

    const asksToLeave = () => page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
    await click(page, "Jump")();
    assert.ok(await asksToLeave());
    await click(page, "Undo")();
    await click(page, "Save")();
    await shows(page, "#saved", "Saved Coin");
    assert.ok(!await asksToLeave());
});

test("a draft that the whole build rejects gives way to the last good build", async (t) => {
    const song = (name, cells) => `song ${name}\nspeed 60\ntop:\nrows | pulse1 | pulse2 | triangle | noise\n${cells}\njump top\n`;
    const game = (cells) => `tune 1\nenvelope e | 15 9\nenvelope a | 0 12\n${song("One", cells)}${song("Two", "9 | C-5 duty=2 | | |")}`;
    const files = { "game.tune": game("9 | A-3 duty=2 | | |") };
    const { peak_cycles: peak } = JSON.parse(execFileSync(CARTUNE, ["build", "game.tune", "-o", "audio/", "--optimize=speed", "--json"], { cwd: makeFolder(t, files) }));
    // Only a slow build makes the studio start the next with a draft.
    slowAssembler(t, `mkdir '${makeFolder(t)}/once' 2>/dev/null && sleep 0.4`);
    const { page, folder } = await openStudio(t, browser, files, `--max-cycles=${peak}`);
    await hears(page, tones([440]), click(page, "Play"));
    saveByRenaming(join(folder, "game.tune"), game("9 | E-4 duty=2 | C-2 shape=e arp=a | C-2 arp=a | 3 shape=e arp=a\n1 | G-4 | D-2 | D-2 | 5"));
    await shows(page, "#messages", "max-cycles");
    await shows(page, "#state", "the last good build plays");
    await hears(page, tones([440], [659]));
    await hears(page, tones([1047]), () => page.keyboard.press("]"));
});

test("a stray file leaves the project open, and the page says when it is not watched", async (t) => {
    const { page, folder } = await openStudio(t, browser, { "game.tune": BEEP });
    await drop(page, { "notes.txt": "Buy milk" });
    await shows(page, "#trouble", /notes.txt[^]*Your project stays open/);
    saveByRenaming(join(folder, "game.tune"), BEEP.replace("Beep", "Second"));
    await shows(page, ".pad", "Second");
    assert.ok(await page.isHidden("#unwatched"));

    await drop(page, { "other.tune": BEEP });
    await shows(page, "#unwatched", "not being watched");
    saveByRenaming(join(folder, "game.tune"), BEEP.replace("Beep", "Third"));
    await click(page, "Back to your project")();
    await shows(page, ".pad", "Third");
    assert.ok(await page.isHidden("#unwatched"));
});

test("during a slow build, drafts play the saved song from its place on, and the other songs", async (t) => {
    const marker = join(makeFolder(t), "wait");
    // Only the whole build runs at a lower priority than the test, so only that is held up.
    slowAssembler(t, `[ $(nice) = ${getPriority()} ] || for _ in $(seq 240); do sleep 0.25; [ -e '${marker}' ] || break; done`);
    const game = (first, second) => `tune 1\nsong One\ntop:\nrows | pulse1\n200 | C-3 duty=2\n60 | ${first}\n200 | ${second}\njump top\nsong Two\nrows | pulse1\n90 | ${second} duty=2\n`;
    const { page, folder } = await openStudio(t, browser, { "game.tune": game("A-3", "A-3") });
    writeFileSync(marker, "");
    const { width } = await page.locator(".roll").boundingBox();
    await page.locator(".roll").click({ position: { x: width * 202 / 460, y: 100 } });
    await hears(page, tones([440]), click(page, "Play"));
    await hears(page, tones([659]), () => saveByRenaming(join(folder, "game.tune"), game("E-4", "C-5")));
    await hears(page, tones([1047]));
    assert.ok(Number(await page.locator(".roll").getAttribute("aria-valuenow")) > 1500);
    await hears(page, tones([1047]), () => page.keyboard.press("]"));
    await shows(page, '.song[aria-pressed="true"]', "Two");
    assert.equal(await page.textContent("#state"), "Building…");
    rmSync(marker);
    await shows(page, "#state", "Up to date");
});
