// The editor's scores, without a browser.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { lanesOf, nearestNote } from "../../web/chips.js";
import { draftOf, effectLines, framesOf, wholeScore } from "../../web/effect.js";
import { deleteEffect, findEffect, importOf, labelsJumpedTo, putEffect, putHeading, renameEffect, topKeywords } from "../../web/splice.js";
import { built, firstBuild, loudness, makeFolder, startStudio } from "./rig.js";

const SEEDS = Number(process.env.CARTUNE_SEEDS ?? 3);

// Each test gets its chip's description from the server.
const KEYS = ["5b", "apu", "fds", "mmc5", "n163", "sn76489", "tia", "vrc6", "vrc7", "ym2612"];
// These round a pitch to one that they have.
const ROUNDING = ["n163", "vrc7"];
let setup;
before(async () => {
    const chores = [];
    const t = { after: (chore) => chores.unshift(chore) };
    setup = await (await fetch(`${await startStudio(t, makeFolder(t, { "a.tune": "tune 1\n" }), "a.tune")}setup`)).json();
    for (const chore of chores) await chore();
});
const chipOf = (key) => setup.chips.find((chip) => chip.key === key);

test("every chip that the editor has is tested here", () => assert.deepEqual(setup.chips.map((chip) => chip.key).sort(), KEYS));

const randomUpTo = (seed) => (count) => (seed = seed * 48271 % 2147483647) % count;

function randomDrafts(chip, seed) {
    const upTo = randomUpTo(seed);
    const step = (voice, volume) => {
        // Tone 11 is tone 0 again, and a tuned noise cannot go with a tone 2 of its own.
        const timbre = upTo(Math.min(voice.timbres.length, voice.column === "noise" ? 2 : 11));
        const { min_pitch: low, max_pitch: high } = voice.timbres[timbre];
        return { ticks: 1 + upTo(5), volume: voice.has_volume || !volume ? volume : 15, pitch: high > low ? low + 1 + upTo(high - low) : low, timbre };
    };
    return Array.from({ length: 6 }, (_, number) => ({
        chip, name: `Say "${number}" # é`, priority: number % 2 ? number : null, loopStart: number % 3 ? null : 0,
        lanes: chip.voices.map((voice) => [step(voice, upTo(16)), step(voice, 0), step(voice, 1 + upTo(15))]),
    }));
}

for (const key of KEYS) {
    test(`what the editor writes for ${key} builds to the same steps`, async (t) => {
        const chip = chipOf(key);
        const presets = chip.presets.map((preset) => ({ chip, name: preset.name, priority: null, loopStart: null, lanes: lanesOf(chip, preset) }));
        const drafts = [...presets, ...randomDrafts(chip, 7)];
        const score = wholeScore(chip.targets[0], drafts.flatMap((draft) => effectLines(draft)));
        const address = await startStudio(t, makeFolder(t, { "a.tune": score }), "a.tune");
        const { effects } = await firstBuild(address);
        drafts.forEach(({ name, lanes, loopStart }, number) => {
            assert.equal(effects[number].name, name);
            assert.equal(effects[number].loop_frames > 0, loopStart !== null);
            lanes.forEach((steps, voice) => framesOf(steps).forEach(({ volume, pitch, timbre }, frame) => {
                const built = effects[number].steps[voice].slice(4 * frame, 4 * frame + (volume ? 3 : 1));
                const isNear = ROUNDING.includes(key) && Math.abs(built[1] - pitch) <= 0.004 * pitch + 1;
                assert.deepEqual(built, volume ? [volume, isNear ? built[1] : pitch, timbre] : [0], `${name}, voice ${voice}, frame ${frame}`);
            }));
        });
    });
}

// What effects can have in a score, but for the hardware's units and samples, with which none opens.
const COMMON = ["vol=9", "vol=0", "shape=fall", "shape=off", "arp=chord", "bend=wobble", "fine=1", "slide=0.5", "slide=-1", "tie", "restart"];
const PITCHES = ["C-3", "F#4", "A-5", "1", "7", "255", "700", "---", "", ""];
const SEGA_TONE = [PITCHES, [...COMMON, "stereo=left"]];
const PULSE = [PITCHES, [...COMMON, "duty=3", "duty=flip"]];
const TIA = [["3", "31", "0..9", "---", ""], ["vol=9", "vol=15..2", "shape=fall", "bend=wobble", "tone=flat2", "tone=noise", "tone=flip", "slide=0.5"]];
const fm = (...settings) => [["C-3", "F#4", "A-5", "700", "---", "rest", ""], ["vol=9", "arp=chord", "bend=wobble", "tie", "restart", "patch=own", ...settings]];
const FEATURES = {
    // A step has a frequency, which may be played in another block than its note was; that changes the envelope's pace.
    vrc7: { voices: { "vrc7-1": fm("patch=flute") }, timings: [], movesBlocks: true, definitions: ["patch own fb=3 op1 tl=20 op2 rr=9"] },
    ym2612: { voices: { fm1: fm("patch=bell"), fm4: fm() }, timings: [], definitions: ["patch own alg=4 fb=3 op1 tl=20 op2 tl=3 rr=9"] },
    apu: { voices: { pulse1: PULSE, pulse2: PULSE, triangle: [PITCHES, COMMON], noise: [["0", "9", "15", "---", ""], [...COMMON, "mode=1", "mode=flip"]] },
        timings: ["region dendy", "counter steps=5", "period C-3=400"] },
    sn76489: { voices: { tone0: SEGA_TONE, tone1: SEGA_TONE, noise: [["high", "low", "40", "C-5", "---", ""], [...COMMON, "mode=flip", "retrigger=on", "retrigger=always", "retrigger=off"]] },
        timings: ["clock 4000000", "period C-3=400"] },
    tia: { voices: { ch0: TIA, ch1: TIA }, timings: ["tuning 430"] },
};

function randomScore(key, seed) {
    const upTo = randomUpTo(seed * 7919);
    const any = (list) => list[upTo(list.length)];
    const some = (list, odds) => list.filter(() => !upTo(odds));
    const { voices, timings, definitions = [] } = FEATURES[key];
    const timing = () => [...some([any(["region pal", "region ntsc"])], 2), ...some(["rate 30", "speed 2", "tempo 125", ...timings], 4)];
    const effect = (_, number) => {
        const names = [...new Set([any(Object.keys(voices)), ...some(Object.keys(voices), 2)])];
        const rows = () => [`rows | ${names.join(" | ")}`, ...Array.from({ length: 1 + upTo(4) }, () =>
            `${any(["1", "1t", "3t"])} | ${names.map((name) => [any(voices[name][0]), ...some(voices[name][1], 6)].join(" ")).join(" | ")}`)];
        const lines = [`effect E${number}${any(["", " priority=3"])}`, ...timing(), ...rows(), "again:", ...rows()];
        // A slide in a loop could take longer to repeat than the editor holds.
        return upTo(3) ? lines : [...lines.map((line) => line.replaceAll(/slide=\S+/g, "")), "jump again"];
    };
    return wholeScore(chipOf(key).targets[0], [...[timing(), [], ["region pal"]][seed % 3], "envelope fall 15..0/3", "envelope chord | 0 4 7", "envelope wobble | 0 1 0 -1", "envelope flip | 0 1", ...definitions,
        ...Array.from({ length: key === "tia" ? 7 : 12 }, effect).flat()]);
}

/** Two drivers may write a few cycles apart, which shifts the waves; so their WAVs are compared by loudness, piece by piece. */
function assertAlike(before, after, message) {
    assert.equal(after.length, before.length, message);
    for (let at = 44; at + 8192 <= before.length; at += 8192) {
        const [wanted, got] = [before, after].map((wav) => loudness(Array.from({ length: 4096 }, (_, sample) => wav.readInt16LE(at + 2 * sample))));
        assert.ok(Math.abs(got - wanted) <= 0.1 * wanted + 30, `${message}, byte ${at}: ${got}, not ${wanted}`);
    }
}

/** What an effect does in its first frames, however its loop is rolled up. */
function essence({ steps, loop_start: loopStart, timing, priority, patches }) {
    const frames = steps[0].length / 4;
    const played = Array.from({ length: loopStart === null ? frames : 300 }, (_, at) => (at < frames ? at : loopStart + (at - loopStart) % (frames - loopStart)));
    return { timing, priority, patches, frames: played.map((at) => steps.map((lane) => lane.slice(4 * at, 4 * at + 4)).join(" | ")) };
}

for (const key of Object.keys(FEATURES)) {
    test(`any effect for ${key} that is opened and written as rows sounds the same`, async (t) => {
        const chip = chipOf(key);
        let heard = 0;
        for (let seed = 1; seed <= SEEDS; seed++) {
            const score = randomScore(key, seed);
            const folder = makeFolder(t, { "a.tune": score });
            const open = async (file) => (await firstBuild(await startStudio(t, folder, file, "--region=ntsc", "--optimize=speed"))).effects;
            const effects = await open("a.tune");
            // An effect in which an expansion chip never sounds opens on the console's own chip.
            const save = (text, effect) => putEffect(text, effect.name, effectLines(draftOf(effect, chipOf(effect.chip)), topKeywords(text)), chip.targets[0]);
            writeFileSync(join(folder, "b.tune"), effects.reduce(save, score));
            (await open("b.tune")).forEach((again, number) =>
                assert.deepEqual(essence(again), essence(effects[number]), `seed ${seed}: ${findEffect(score, again.name)}`));

            // The steps might leave out something that is heard, so the sound is compared too. Refitting to another rate or clock
            // goes by the notes, which rows of steps do not keep, so each effect plays at its own.
            for (const [region, rate] of [["ntsc", 60], ["pal", 50]]) {
                const own = effects.filter(({ timing }) => timing.region === region && timing.rate === rate && !timing.clock);
                const sound = (file) => {
                    writeFileSync(join(folder, "own.tune"), wholeScore(chip.targets[0], own.map((effect) => `effect ${effect.name} "${file}" track=${effects.indexOf(effect) + 1}`)));
                    return built(folder, "own.wav", "own.tune", "--fade=0", "--optimize=speed");
                };
                if (own.length && !FEATURES[key].movesBlocks) assertAlike(sound("a.tune"), sound("b.tune"), `seed ${seed}, ${region}`);
                heard += own.length;
            }
        }
        assert.ok(heard >= 2 * SEEDS);
    });
}

test("a step's note goes by the effect's own clock or region", () => {
    const noteOf = (key, pitch, timing) => {
        const { name, cents } = nearestNote(chipOf(key), chipOf(key).voices[0], { volume: 15, pitch, timbre: 0 }, timing);
        return `${name} ${cents}`;
    };
    // 1773448 / 16 / 252 is 439.8 Hz, and 4000000 / 32 / 284 is 440.1 Hz.
    assert.equal(noteOf("apu", 251, { region: "dendy", clock: 0 }), "A-3 −1");
    assert.equal(noteOf("sn76489", 284, { region: "ntsc", clock: 4000000 }), "A-3 +1");
});

test("an import is told from rows, and keeps its link under a new priority", () => {
    const text = 'tune 1\npattern P "b.txt"\npattern q\n effect "a b" "my a.afx" Priority=2 track=3 # "x"\r\neffect c\nplay q p\neffect d # "no"\nplay q # p\n';
    assert.deepEqual(["a b", "c", "d"].map((name) => importOf(text, name)), ["my a.afx", "b.txt", null]);
    assert.equal(putHeading(text, { name: "A b", priority: 7 }), text.replace('"a b" "my a.afx" Priority=2 track=3', '"A b" "my a.afx" track=3 priority=7 '));
});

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

test("a wave or a patch ends an effect, and a new name reaches the jumps to it but not those to a label", () => {
    const text = "tune 1\neffect a\nrows | fds\nb: 1 | C-4 patch=own-a\nc:\nplay p\nWave w 1 2\npatch own-a fb=1\n  op1 tl=3\n" +
        "effect d\njump A.b # jump a\neffect e\na:\n1 | C-4\njump a\neffect f\njump a.c\n";
    assert.ok(findEffect(text, "a").endsWith("play p"));
    assert.deepEqual(labelsJumpedTo(text, "a", [0, 4, 6, 30]), [{ name: "b", frame: 0 }, { name: "c", frame: -1 }]);
    assert.equal(renameEffect(text, "a", "x"), text.replace("effect a", "effect x").replace("A.b", "x.b").replace("a.c", "x.c"));
    assert.equal(deleteEffect(text, "a"), text.replace(/effect a[^]*play p\n/, "").replace(/patch own-a[^]*tl=3\n/, ""));
});
