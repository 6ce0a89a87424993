// The page that `cartune build -o report.html` writes. src/studio/html_report.c lists the modules that it may import.
/** @import {Build, Message, Song, Sizes} from "./types.js" */
import { showCosts } from "./costs.js";
import { byId, h, messageItems, showTitle, voiceKey } from "./dom.js";
import { FlowChart } from "./flow.js";
import { FROM_START, sectionAround } from "./song.js";
import { Timeline } from "./timeline.js";

/** @type {{build: Build, sizes: Sizes, messages: Message[]}} */
const { build, sizes, messages } = JSON.parse(byId("data").textContent ?? "");

/** @param {Song} song */
function addSong(song) {
    const jumps = song.jumps ?? [];
    const audio = h("audio", { controls: true, src: song.audio, "aria-label": song.name });
    const [charts, flow] = [h("div"), h("div", { class: "flow", tabindex: 0, hidden: !song.flow })];
    const legend = song.roll.map((notes, channel) => notes.length > 0 && voiceKey(channel, build.channels[channel] ?? ""));
    byId("songs").append(h("section", { class: "card" }, h("div", { class: "row" }, h("h2", {}, song.name), h("span", { class: "row end" }, ...legend)),
        audio, charts, flow));

    // A section that the recording never reaches cannot be heard.
    const timeline = new Timeline(charts, (frame) => {
        const jump = jumps.findLast(([, from], at) => from <= frame &&
            (song.flow ? from >= sectionAround(song, frame).from : at === 0));
        if (frame === FROM_START) audio.currentTime = 0;
        else if (jump) audio.currentTime = jump[0] + (frame - jump[1]) * build.frame_seconds;
    });
    const chart = new FlowChart(flow);
    timeline.show(build, song);
    chart.show(song);
    const follow = () => {
        const [seconds, frame, node] = jumps.findLast(([from]) => from <= audio.currentTime) ?? [0, 0, -1];
        timeline.moveTo(Math.min(frame + Math.round((audio.currentTime - seconds) / build.frame_seconds), song.frames - 1));
        chart.light(node, 0);
    };
    const animate = () => {
        follow();
        if (!audio.paused) requestAnimationFrame(animate);
    };
    audio.addEventListener("play", animate);
    audio.addEventListener("seeking", follow);
}

showTitle(build);
byId("messages").append(...messageItems(messages));
build.songs.forEach(addSong);
byId("effects-card").hidden = !build.effects.length;
byId("effects").append(...build.effects.map(({ name, audio }) =>
    h("label", {}, name, h("audio", { controls: true, preload: "none", src: audio }))));
showCosts(byId("costs"), { build, sizes }, null);
