// The editor's scores, without a browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { CHIPS } from "../../web/chips.js";
import { effectLines, framesOf, wholeScore } from "../../web/effect.js";
import { PRESETS } from "../../web/presets.js";
import { findEffect, putEffect } from "../../web/splice.js";
import { makeFolder, startStudio } from "./rig.js";

function randomDrafts(chip, seed) {
    const upTo = (count) => (seed = seed * 48271 % 2147483647) % count;
    const step = (voice, volume) => {
        // Tone 11 is tone 0 again, and a tuned noise cannot go with a tone 2 of its own.
        const timbre = upTo(Math.min(voice.timbres.length, voice.name === "noise" ? 2 : 11));
        const [low, high] = voice.range(timbre);
        return { ticks: 1 + upTo(5), volume: voice.name === "triangle" && volume ? 15 : volume, pitch: low + 1 + upTo(high - low), timbre };
    };
    return Array.from({ length: 6 }, (_, number) => ({
        chip, name: `Say "${number}" # é`, priority: number % 2 ? number : null, loopStart: number % 3 ? null : 0,
        lanes: chip.voices.map((voice) => [step(voice, upTo(16)), step(voice, 0), step(voice, 1 + upTo(15))]),
    }));
}

for (const [key, chip] of Object.entries(CHIPS)) {
    test(`what the editor writes for ${key} builds to the same steps`, async (t) => {
        const presets = Object.entries(PRESETS.get(chip)).map(([name, [voice, steps]]) =>
            ({ chip, name, priority: null, loopStart: null, lanes: chip.voices.map((_, at) => (at === voice ? steps : [])) }));
        const drafts = [...presets, ...randomDrafts(chip, 7)];
        const score = wholeScore(chip.console, drafts.flatMap((draft) => effectLines(draft, "ntsc")));
        const address = await startStudio(t, makeFolder(t, { "a.tune": score }), "a.tune");
        for (let tries = 0; !(await fetch(`${address}build`)).ok; await sleep(50)) assert.ok(++tries < 600, score);
        const { effects } = await (await fetch(`${address}build`)).json();
        drafts.forEach(({ name, lanes, loopStart }, number) => {
            assert.equal(effects[number].name, name);
            assert.equal(effects[number].loop_frames > 0, loopStart !== null);
            lanes.forEach((steps, voice) => framesOf(steps).forEach(({ volume, pitch, timbre }, frame) => {
                const built = effects[number].steps[voice].slice(3 * frame, 3 * frame + (volume ? 3 : 1));
                assert.deepEqual(built, volume ? [volume, pitch, timbre] : [0], `${name}, voice ${voice}, frame ${frame}`);
            }));
        });
    });
}

test("an effect replaces its own lines alone, however the file was saved", () => {
    const lines = ["\uFEFFTUNE 1", "console sms", '\tEFFECT "a#b" #first', "rows | tone0", "", "4 | C#4\t# second", "song: # a label", "", "# next",
        "Effects \"more.tune\""];
    for (const end of ["\n", "\r\n"]) {
        const text = lines.join(end);
        assert.equal(putEffect(text, "A#B", ["effect new", "row"], "sms"),
            [...lines.slice(0, 2), "effect new  #first", "  # second", "  # a label", "row", ...lines.slice(7), ""].join(end));
        assert.equal(putEffect(text, "other", ["effect other"], "sms"), [...lines, "", "effect other", ""].join(end));
        assert.equal(findEffect(text, "a"), null);
    }
    assert.equal(putEffect("# top\ntune 1\n", "x", ["effect x"], "gg"), "# top\ntune 1\nconsole gg\n\neffect x\n");
});
