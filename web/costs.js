// What a build costs, and how that has changed.
/** @import {Build, Weights} from "./types.js" */
import { h } from "./dom.js";

/** @typedef {{build: Build, weights: Weights | null}} Costs */
/** @typedef {{name: string, bytes: number | null, colour: string, note?: string}} Bar */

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
function charts({ build, weights }) {
    const parts = [
        { name: "driver", bytes: build.driver_bytes, colour: "bar" },
        { name: "data", bytes: build.data_bytes, colour: "bar" },
        { name: "samples", bytes: build.sample_bytes, colour: "bar" },
    ];
    const songs = weights?.songs.map((bytes, song) => ({ name: build.songs[song].name, bytes, colour: "accent" })) ?? [];
    return [
        ["ROM", parts],
        ["By song", weights ? [...songs, { name: "all effects", bytes: weights.effects, colour: "accent" }] : []],
        ["By voice", weights?.voices.map((bytes, voice) => ({ name: build.channels[voice], bytes, colour: `channel-${voice}` })) ?? []],
        ["By sample", weights?.samples.map((bytes, sample) => ({ name: `sample ${sample + 1}`, bytes, colour: "channel-4" })) ?? []],
    ];
}

/** @param {string} heading @param {Bar[]} bars @param {Bar[]} before */
function barChart(heading, bars, before) {
    const longest = Math.max(1, ...bars.map((bar) => bar.bytes ?? 0));
    const rows = bars.filter((bar) => bar.bytes !== 0).map(({ name, bytes, colour }) => {
        const bar = h("div", { class: "bar" });
        bar.style.width = `${100 * (bytes ?? 0) / longest}%`;
        bar.style.background = `var(--${colour})`;
        return h("tr", {}, h("th", { scope: "row", title: name }, name), h("td", {}, bar),
            h("td", { class: "number" }, change(bytes, before.find((old) => old.name === name)?.bytes), bytes === null ? "?" : count.format(bytes)));
    });
    return rows.length ? [h("table", { class: "bars" }, h("caption", {}, heading), h("tbody", {}, ...rows))] : [];
}

/** @param {HTMLElement} parent @param {Costs} now @param {Costs | null} before */
export function showCosts(parent, now, before) {
    const { snr_db: snr, sample_rate_hz: rate } = now.build;
    const tiles = totals(now.build).map(([name, value, unit], at) => h("div", { class: "tile", id: `total-${name.toLowerCase()}` },
        h("span", { class: "quiet" }, name), h("span", {}, h("b", {}, count.format(value)), change(value, before && totals(before.build)[at][1])),
        h("span", { class: "quiet" }, unit)));
    const note = !now.weights ? "Weighing the songs and the voices…"
        : snr && rate ? `The stream has ${count.format(rate)} samples a second, and a signal-to-noise ratio of ${snr.toFixed(1)} dB.`
        : "Songs and voices share data, so each is weighed alone and they do not add up.";
    parent.replaceChildren(h("div", { class: "tiles" }, ...tiles),
        h("div", { class: "chart-grid" }, ...charts(now).flatMap(([heading, bars], at) => barChart(heading, bars, before ? charts(before)[at][1] : []))),
        h("p", { class: "quiet" }, note));
}
