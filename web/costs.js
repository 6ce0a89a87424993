// What a build costs, and how that has changed.
/** @import {Build, Sizes} from "./types.js" */
import { h, keysOf, voiceColour } from "./dom.js";

/** @typedef {{build: Build, sizes: Sizes | null}} Costs */
/** @typedef {{name: string, bytes: number | null, colour: string}} Bar its colour is CSS */

const count = new Intl.NumberFormat("en");

/** @param {number | null} now @param {number | null | undefined} before */
function change(now, before) {
    if (now === null || typeof before !== "number" || now === before) return null;
    return h("span", { class: now > before ? "change up" : "change down", title: "Since the last save" },
        `${now > before ? "+" : "−"}${count.format(Math.abs(now - before))}`);
}

/** @param {Build} build @returns {[name: string, value: number, unit: string][]} */
function totals(build) {
    return [
        ["ROM", build.driver_bytes + build.data_bytes + build.sample_bytes, "bytes"],
        ["RAM", build.ram_bytes, `bytes, and ${build.stack_bytes} of stack`],
        ["CPU", build.peak_cycles, "cycles a frame at most"],
    ];
}

/** @param {Costs} costs @returns {[heading: string, bars: Bar[]][]} */
function charts({ build, sizes }) {
    const parts = [
        { name: "driver", bytes: build.driver_bytes, colour: "var(--bar)" },
        { name: "data", bytes: build.data_bytes, colour: "var(--bar)" },
        { name: "samples", bytes: build.sample_bytes, colour: "var(--bar)" },
    ];
    const songs = sizes?.songs.map((bytes, song) => ({ name: build.songs[song].name, bytes, colour: "var(--accent)" })) ?? [];
    return [
        ["ROM", parts],
        ["By song", sizes ? [...songs, { name: "all effects", bytes: sizes.effects, colour: "var(--accent)" }] : []],
        ["By voice", sizes?.voices.map((bytes, voice) => ({ name: build.channels[voice] ?? "", bytes, colour: voiceColour(voice) })) ?? []],
        ["By sample", sizes?.samples.map((bytes, sample) => ({ name: `sample ${sample + 1}`, bytes, colour: "var(--samples)" })) ?? []],
    ];
}

/** @param {string} heading @param {Bar[]} bars @param {Bar[]} before */
function barChart(heading, bars, before) {
    const longest = Math.max(1, ...bars.map((bar) => bar.bytes ?? 0));
    const [keys, oldKeys] = [keysOf(bars), keysOf(before)];
    const rows = bars.flatMap(({ name, bytes, colour }, at) => {
        if (bytes === 0) return [];
        const bar = h("div", { class: "bar" });
        bar.style.width = `${100 * (bytes ?? 0) / longest}%`;
        bar.style.background = colour;
        return h("tr", {}, h("th", { scope: "row", title: name }, name), h("td", {}, bar),
            h("td", { class: "number" }, change(bytes, before[oldKeys.indexOf(keys[at])]?.bytes), bytes === null ? "?" : count.format(bytes)));
    });
    return rows.length ? [h("table", { class: "bars" }, h("caption", {}, heading), h("tbody", {}, ...rows))] : [];
}

/** @param {HTMLElement} parent @param {Costs} now @param {Costs | null} before */
export function showCosts(parent, now, before) {
    const { snr_db: snr, sample_rate_hz: rate } = now.build;
    const tiles = totals(now.build).map(([name, value, unit], at) => h("div", { class: "tile", id: `total-${name.toLowerCase()}` },
        h("span", { class: "quiet" }, name), h("span", {}, h("b", {}, count.format(value)), change(value, before && totals(before.build)[at][1])),
        h("span", { class: "quiet" }, unit)));
    let note = "Songs and voices share data, so each is weighed alone and they do not add up.";
    if (!now.sizes) note = "Weighing the songs and the voices…";
    else if (snr && rate) note = `The stream has ${count.format(rate)} samples a second, and a signal-to-noise ratio of ${snr.toFixed(1)} dB.`;
    const errors = now.build.folder_errors;
    const whose = errors ? h("p", { class: "problem" }, `These are a recording's costs, as the game's folder does not build:\n${errors}`)
        : h("p", { class: "quiet" }, "As built into a game's folder.");
    parent.replaceChildren(whose, h("div", { class: "tiles" }, ...tiles),
        h("div", { class: "chart-grid" }, ...charts(now).flatMap(([heading, bars], at) => barChart(heading, bars, before ? charts(before)[at][1] : []))),
        h("p", { class: "quiet" }, note));
}
