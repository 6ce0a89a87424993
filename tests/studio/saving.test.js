// "Saved" means that the project has the effect, once, and still builds. Effects can be renamed and deleted.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { EXAMPLES, buildWith, click, firstBuild, hears, launch, openEffect, openStudio, shows, silence, strength, tones } from "./rig.js";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

const read = (folder, name) => readFileSync(join(folder, name), "utf8");
const effectsOf = async (page) => (await firstBuild(page.url())).effects;

async function save(page, expected, file) {
    if (file) await page.fill("#save-file", file);
    await click(page, "Save")();
    await shows(page, "#saved", expected);
}

/** Renames or deletes one of the project's effects. */
async function act(page, button, name, expected, answer) {
    await page.selectOption("#edit-which", { label: name });
    page.once("dialog", (dialog) => dialog.accept(answer));
    await click(page, button)();
    await shows(page, "#saved", expected);
}

test("an effect is not saved where the project would miss it, or have it twice", async (t) => {
    const files = { "game.tune": 'tune 1\nsong Chase "chase.tune"\n', "chase.tune": "tune 1\nsong Chase\nrows | pulse1\n4 | A-3\n",
        "effects.txt": read(EXAMPLES, "nes-game/effects.txt") };
    const { page, folder } = await openStudio(t, browser, files, "--sfx", "effects.txt");
    await save(page, /^Not saved: the project would not take Coin from chase.tune/, "chase.tune");
    await openEffect(page, "Jump");
    await save(page, /^Not saved: the project already has an effect called Jump, from effects.txt/, "game.tune");
    await save(page, /^Not saved: the project already has/, "new.tune");
    await click(page, "Rename…")();
    await shows(page, "#saved", "Jump comes from effects.txt");
    assert.deepEqual(Object.fromEntries(readdirSync(folder).map((name) => [name, read(folder, name)])), files);

    // A file that the studio has made goes again with its last effect.
    await page.fill("#effect-name", "Leap");
    await save(page, /^Saved Leap in new.tune/);
    await shows(page, ".pad", "Leap");
    await act(page, "Delete…", "Leap", /^Deleted Leap/);
    await page.locator(".pad", { hasText: "Leap" }).waitFor({ state: "detached" });
    await shows(page, "#state", "Up to date");
    assert.deepEqual(readdirSync(folder), Object.keys(files).sort());
});

test("an effect that the console has no room for is not saved", async (t) => {
    const rows = Array.from({ length: 250 }, (_, row) => `1t | ${row * 7 % 31} tone=noise vol=${1 + row * 5 % 13}`);
    const game = `tune 1\nconsole a2600\neffect Long\nrows | ch0\n${rows.join("\n")}\n`;
    const { page, folder } = await openStudio(t, browser, { "game.tune": game });
    await click(page, "Explosion")();
    await save(page, /^Not saved, as the project would not build/);
    assert.equal(read(folder, "game.tune"), game);
});

test("an effect keeps the labels that others jump to, through a save and a new name", async (t) => {
    const { page, folder } = await openStudio(t, browser, { "sounds.tune": read(EXAMPLES, "atari-game/sounds.tune") });
    const dash = (await effectsOf(page))[1].steps;
    await openEffect(page, "Hit");
    await page.getByLabel("Frames of step 1").fill("5");
    await save(page, /^Saved Hit/);
    assert.match(read(folder, "sounds.tune"), /5t \| 9 .*\nfade:\n/);
    await buildWith(page, ({ effects }) => effects[0].frames > 17);
    await shows(page, "#state", "Up to date");
    await act(page, "Delete…", "Hit", /^Not saved, as the project would not build[^]*Hit.fade/);
    await act(page, "Rename…", "Hit", /^Not saved: the project already has an effect called bounce/, "bounce");
    await act(page, "Rename…", "Hit", /^Renamed Hit to Big blow/, "Big blow");
    await shows(page, ".pad", "Big blow");
    assert.match(read(folder, "sounds.tune"), /jump "Big blow.fade" +# stored once/);
    await page.getByLabel("Volume of step 1").fill("3");
    await save(page, /^Saved Big blow/);
    assert.deepEqual((await effectsOf(page))[1].steps, dash);
    await shows(page, "#state", "Up to date");
    await act(page, "Delete…", "Bounce", /^Deleted Bounce/);
    assert.match(read(folder, "sounds.tune"), /# stored once\n\neffect Explosion/);
});

test("an effect that is saved opens again, however long, and its new priority shows", async (t) => {
    const { page } = await openStudio(t, browser, { "game.tune": "tune 1\neffect Beep priority=5\nrows | pulse2\n1 | C-5\n1 | D-5\n" });
    await page.getByLabel("Priority of Beep").fill("9");
    await openEffect(page, "Beep");
    await page.getByLabel("Frames of step 1").fill("8000");
    await page.getByLabel("Frames of step 2").fill("900");
    await shows(page, "#saved", "8192 frames");
    await page.fill("#effect-priority", "2");
    await save(page, /^Saved/);
    await page.waitForFunction(() => document.querySelector(".pad input").value === "2");
    await openEffect(page, "Beep");
    assert.equal(await page.getByLabel("Frames of step 1").inputValue(), "8000");
});

// With a multiple of 2 in its carrier, a patch that is a sine sounds an octave up.
for (const [console, voice, carrier] of [["nes", "vrc7-1", "op2"], ["md", "fm1", "op4"]]) {
    test(`a patch for ${voice} is edited, heard and saved, and the songs' stays as it is`, async (t) => {
        const game = `tune 1\nconsole ${console}\nsong Tune\nrows | ${voice}\n4 | A-2 patch=plain\neffect Ping\nrows | ${voice}\n40 | A-3 patch=plain\npatch plain\n  ${carrier} rr=9\n`;
        const { page, folder } = await openStudio(t, browser, { "game.tune": game });
        const above = (hz, other) => (samples) => strength(samples, hz) > 0.01 && strength(samples, other) < 0.1 * strength(samples, hz);
        await hears(page, above(440, 880), () => openEffect(page, "Ping"));
        assert.equal(await page.getByLabel(`${carrier} rr`).inputValue(), "9");
        await hears(page, above(880, 440), () => page.getByLabel(`${carrier} mul`).fill("2"));
        await save(page, /^Saved/);
        await hears(page, above(1320, 880), () => page.getByLabel(`${carrier} mul`).fill("3"));
        await save(page, /^Saved/);
        const text = read(folder, "game.tune");
        assert.deepEqual(text.match(/^patch .*/gm), ["patch own-ping", "patch plain"]);
        assert.ok(text.endsWith(`patch plain\n  ${carrier} rr=9\n`));
        await hears(page, silence, () => page.keyboard.press("Escape"));
        await buildWith(page, ({ effects }) => effects[0].patches[0].at(-1).includes(3));
        await hears(page, above(1320, 440), () => page.locator(".pad > button").click());
        await shows(page, "#log", /Ping took (VRC7|FM)/);
        await shows(page, ".holder", "Ping");

        // A preset's built-in patch is copied at its first change, which Undo takes back.
        await click(page, "Chime")();
        await page.getByLabel("fb", { exact: true }).fill("6");
        assert.match(await page.textContent("#effect-text"), /patch=own-chime[^]*\npatch own-chime.* fb=6/);
        await click(page, "Undo")();
        assert.doesNotMatch(await page.textContent("#effect-text"), /own-/);
    });
}

test("a sampled effect has a pad", async (t) => {
    const samples = Int16Array.from({ length: 16000 }, (_, at) => 20000 * Math.sin(2 * Math.PI * 700 * at / 16000));
    const header = Buffer.from("RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0\x80\x3E\0\0\0\x7D\0\0\x02\0\x10\0data\0\x7D\0\0", "latin1");
    header.writeUInt32LE(36 + samples.byteLength, 4);
    const { page } = await openStudio(t, browser, { "game.tune": 'tune 1\nconsole md\neffect Voice "voice.wav"\n', "voice.wav": Buffer.concat([header, Buffer.from(samples.buffer)]) });
    await hears(page, tones([700]), () => page.keyboard.press("1"));
    await shows(page, "#log", "Voice took DAC");
});
