// The page knows no chip of its own. Here the server's replies are altered to describe one that does not exist.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { click, launch, makeFolder, openPage, opened, shows, startStudio } from "./rig.js";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

// Runs in the page. The chip's pitch is a frequency in hertz, and its levels have 7 bits. The song gets 32 channels, of
// which every other has no pitch. The page's commands are kept in `commands`.
function describeNewChip() {
    const timbre = { min_pitch: 1, max_pitch: 262143, divider: 1000, pitch_offset: 0, min_note_pitch: 0, pitch_rises: true, pitch_words: [] };
    const voice = (column) => ({
        column, has_volume: true, max_volume: 127, timbre_setting: "wave", restart_on: "again", restart_off: null,
        timbres: [{ ...timbre, name: "Sine", value: "sine" }, { ...timbre, name: "Saw", value: "saw" }],
    });
    const chip = {
        key: "toy", label: "Toy", targets: ["toybox"], clocks: { ntsc: 1000, pal: 1000, dendy: 1000 }, voices: [voice("left"), voice("right")],
        octave_shift: 1, grid_title: null, grid_timbre: 0, usual_timing: null,
        presets: [{ name: "Chirp", voice: 1, ramps: [{ steps: 2, frames_each: 3, timbre: 1, volumes: [100, 50], pitches: [440, 880] }] }],
    };
    const channels = Array.from({ length: 32 }, (_, channel) => `toy ${channel}`);
    const { json } = Response.prototype;
    Response.prototype.json = async function () {
        const reply = await json.call(this);
        // The chips come late, so that the page must not lose a status that the server has ready before then.
        if (reply.chips) return new Promise((resolve) => setTimeout(resolve, 300, { ...reply, chips: [...reply.chips, chip] }));
        const roll = channels.map((_, channel) => [6 * channel, 6, channel % 2 ? -1 : 30 + channel]);
        return { ...reply, target: "toybox", channels, songs: [{ ...reply.songs[0], roll }] };
    };
    const { postMessage } = Worker.prototype;
    window.commands = [];
    Worker.prototype.postMessage = function (command, transfer) {
        window.commands.push(command);
        postMessage.call(this, command, transfer);
    };
}

// Runs in the page. For each channel, the colour of the most solid pixel above the middle of its note.
function notesOnRoll() {
    const roll = document.querySelector(".roll");
    const frames = Number(roll.ariaValueMax) + 1;
    return Array.from({ length: 32 }, (_, channel) => {
        const { data } = roll.getContext("2d").getImageData((6 * channel + 3) / frames * roll.width, 20, 1, roll.height - 20);
        const pixels = Array.from({ length: data.length / 4 }, (_, y) => [...data.slice(4 * y, 4 * y + 4)]);
        return pixels.reduce((best, pixel) => (pixel[3] > best[3] ? pixel : best));
    });
}

test("a chip that the page has never heard of is drawn, muted and edited from its description alone", async (t) => {
    const folder = makeFolder(t, { "a.tune": "tune 1\nsong One\nspeed 6\nrows | pulse1\n40 | A-3\n" });
    const page = await openPage(t, browser, await startStudio(t, folder, "a.tune"), { prepare: describeNewChip });
    await opened(page, "Chirp");
    assert.equal(await page.inputValue("#chip"), "toy");
    assert.equal(await page.textContent("#effect-text"), "effect Chirp\n  rows | right\n    3t | 440 vol=100 wave=saw\n    3t | 880 vol=50 wave=saw");
    assert.deepEqual(await page.locator(".note").allTextContents(), ["A-4 +0", "A-5 +0"]);
    assert.equal(await page.getByLabel("Volume of step 1").getAttribute("max"), "127");
    await page.getByLabel("Restart in step 2").check();
    assert.equal((await page.textContent("#effect-text")).match(/1t \| 880 vol=50 wave=saw again/g).length, 3);
    // A stroke near the top gives a high frequency, where a period would be low.
    await page.locator("#draw-pitch").click({ position: { x: 2, y: 2 } });
    assert.ok(Number(await page.getByLabel("Pitch of step 1").inputValue()) > 100000);

    const keys = await page.locator("#channels .key").evaluateAll((all) => all.map((key) => getComputedStyle(key, "::before").backgroundColor));
    assert.equal(new Set(keys).size, 32);
    const solid = async () => (await page.evaluate(notesOnRoll)).flatMap(([, , , alpha], channel) => (alpha > 160 ? [channel] : []));
    assert.equal((await solid()).length, 32);
    (await page.evaluate(notesOnRoll)).forEach((pixel, channel) =>
        assert.ok(keys[channel].match(/\d+/g).every((value, at) => Math.abs(value - pixel[at]) < 24), `${pixel} is not ${keys[channel]}`));

    const muted = () => page.evaluate(() => window.commands.findLast((command) => command?.muted !== undefined).muted);
    await click(page, "Mute toy 31")();
    assert.equal(await muted(), 0x80000000);
    assert.deepEqual(await solid(), [...Array(31).keys()]);
    await click(page, "Solo toy 30")();
    assert.equal(await muted(), 0xBFFFFFFF);
    assert.deepEqual(await solid(), [30]);
    await shows(page, "#state", "Up to date");
});
