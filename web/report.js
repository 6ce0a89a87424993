// The page that `cartune build -o report.html` writes. src/studio/html_report.c lists the modules that it may import.
/** @import {Build, Message, Place, Song, Sizes} from "./types.js" */
import { showCosts } from "./costs.js";
import { byId, h, showTitle, voiceKey } from "./dom.js";
import { FlowChart } from "./flow.js";
import { messageItems, warningMark, warningsOf } from "./messages.js";
import { FROM_START } from "./song.js";
import { Timeline } from "./timeline.js";

/** @type {{build: Build, sizes: Sizes, messages: Message[]}} */
const { build, sizes, messages } = JSON.parse(byId("data").textContent ?? "");

/** @type {((frame: number) => void)[]} for each song: takes the reader to a warning's frame */
const pointers = [];

/** @param {Place} place */
function showPlace({ is_effect: isEffect, number, frame }) {
    if (isEffect) byId("effects").querySelectorAll("audio")[number].focus();
    else pointers[number](frame);
}

/** @param {Song} song @param {number} number */
function addSong(song, number) {
    const stretches = song.stretches ?? [];
    const stretchWith = (/** @type {number} */ frame) => stretches.find(({ from, to }) => from <= frame && frame < to);
    // The last frame of a song that ends is only its silence.
    const isHeard = (/** @type {number} */ frame) => frame === song.frames - 1 || Boolean(stretchWith(frame));
    const unheard = song.sections.filter(([from]) => !isHeard(from)).map(([, name]) => name);
    const warnings = warningsOf(messages, false, number);
    const audio = h("audio", { controls: true, src: song.audio, "aria-label": song.name });
    const [charts, flow] = [h("div"), h("div", { class: "flow", tabindex: 0, hidden: !song.flow })];
    const legend = song.roll.map((notes, channel) => notes.length > 0 && voiceKey(channel, build.channels[channel] ?? ""));
    const note = `The recording never reaches the faded section${unheard.length > 1 ? "s" : ""}: ${unheard.join(", ")}. ` +
        (song.flow ? "A report made with another --intensity or --seed may." : "A report made with a longer --length would.");
    byId("songs").append(h("section", { class: "card" },
        h("div", { class: "row" }, h("h2", {}, song.name), warningMark(song.name, warnings, showPlace), h("span", { class: "row end" }, ...legend)),
        audio, charts, flow, unheard.length > 0 && h("p", { class: "quiet unheard-note" }, note)));

    const seek = (/** @type {number} */ frame) => {
        const stretch = stretchWith(frame);
        if (frame === FROM_START) audio.currentTime = 0;
        else if (stretch) audio.currentTime = stretch.seconds + (frame - stretch.from) * build.frame_seconds;
    };
    const [timeline, chart] = [new Timeline(charts, seek), new FlowChart(flow)];
    timeline.isHeard = isHeard;
    timeline.show(build, song);
    timeline.setWarnings(warnings);
    chart.show(song);
    chart.markHeard(stretches.map(({ way }) => way.node));
    pointers.push((frame) => {
        seek(frame);
        timeline.point(frame);
    });
    const follow = () => {
        const stretch = stretches.findLast(({ seconds }) => seconds <= audio.currentTime);
        if (!stretch) return;
        timeline.moveTo(Math.min(stretch.from + Math.round((audio.currentTime - stretch.seconds) / build.frame_seconds), song.frames - 1));
        chart.light(stretch.way);
    };
    const animate = () => {
        follow();
        if (!audio.paused) requestAnimationFrame(animate);
    };
    audio.addEventListener("play", () => {
        for (const other of byId("songs").querySelectorAll("audio")) if (other !== audio) other.pause();
        animate();
    });
    audio.addEventListener("seeking", follow);
}

showTitle(build);
byId("messages").append(...messageItems(messages, build, showPlace));
build.songs.forEach(addSong);
byId("effects-card").hidden = !build.effects.length;
byId("effects").append(...build.effects.map(({ name, audio }, number) => h("div", { class: "column" },
    h("span", { class: "row" }, name, warningMark(name, warningsOf(messages, true, number), showPlace)),
    h("audio", { controls: true, preload: "none", src: audio, "aria-label": name }))));
showCosts(byId("costs"), { build, sizes }, null);
