// The songs: choosing, playing, seeking and looping them, and muting their channels.
/** @import {Build, PlayState, Song} from "./types.js" */
import { byId, field, h, press, refill, setText, voiceKey } from "./dom.js";
import { send } from "./connection.js";
import { FROM_START, clock, sectionAround, placeAt } from "./song.js";
import { Timeline } from "./timeline.js";

export class Transport {
    /** @type {Build | null} */
    build = null;
    song = 0;
    isPlaying = false;
    /** @type {Set<number>} */
    muted = new Set();
    /** @type {Set<number>} */
    soloed = new Set();
    timeline = new Timeline(byId("timeline"), (frame) => this.seek(frame));

    /** @param {(song: Song | undefined) => void} onSong */
    constructor(onSong) {
        this.onSong = onSong;
        byId("play").addEventListener("click", () => this.toggle());
        byId("rewind").addEventListener("click", () => this.seek(FROM_START));
        byId("loop").addEventListener("change", () => this.setLoop(this.timeline.frame));
        byId("compare").addEventListener("change", () => send("set", { reference: field("hear-reference").checked }));
    }

    /** @param {Build} build @param {boolean} isNew another project, and not a new build of the last */
    show(build, isNew) {
        const name = isNew ? undefined : this.build?.songs[this.song]?.name;
        this.build = build;
        if (isNew) {
            Object.assign(this, { song: 0, muted: new Set(), soloed: new Set() });
            Object.assign(this.timeline, { shown: null, muted: new Set() });
            field("loop").value = "written";
            field("hear-encoded").checked = true;
        }
        byId("song-card").hidden = !build.songs.length;
        refill(byId("songs"), build.songs.map((song, number) => h("button", { class: "song", click: () => this.choose(number) },
            h("span", {}, song.name), h("span", { class: "quiet" }, clock(song.frames * build.frame_seconds)))));
        this.showChannels(build);
        const same = build.songs[this.song]?.name === name ? this.song : build.songs.findIndex((song) => song.name === name);
        this.showSong(same >= 0 ? same : Math.min(this.song, Math.max(build.songs.length - 1, 0)));
        if (field("loop").value !== "written") this.setLoop(this.timeline.frame);
    }

    /** @param {number} number */
    showSong(number) {
        const song = this.build?.songs[number];
        this.song = number;
        this.onSong(song);
        if (!this.build || !song) return;
        [...byId("songs").children].forEach((button, at) => press(button, at === number));
        byId("compare").hidden = !song.waves?.reference.length;
        this.timeline.show(this.build, song);
        this.showPlace(Math.min(this.timeline.frame, song.frames - 1));
    }

    /** While any channel is soloed, the mutes do not count. @param {Build} build */
    applyMutes(build) {
        for (const channel of this.soloed) if (!build.channels[channel]) this.soloed.delete(channel);
        const silent = [...build.channels.keys()].filter((channel) => (this.soloed.size ? !this.soloed.has(channel) : this.muted.has(channel)));
        // JavaScript's shifts are signed, and would make the last of 32 bits negative.
        send("set", { muted: silent.reduce((bits, channel) => bits + 2 ** channel, 0) });
        this.timeline.muted = new Set(silent);
        this.timeline.draw();
    }

    /** @param {Build} build */
    showChannels(build) {
        const toggle = (/** @type {Set<number>} */ set, /** @type {number} */ channel, /** @type {string} */ verb) => h("button", {
            class: "small", "aria-label": `${verb} ${build.channels[channel]}`, title: verb, "aria-pressed": String(set.has(channel)),
            click: () => {
                if (set.has(channel)) set.delete(channel);
                else set.add(channel);
                this.applyMutes(build);
                this.showChannels(build);
            },
        }, verb[0]);
        refill(byId("channels"), build.channels.flatMap((name, channel) => name === null ? [] : h("div", { class: "channel" },
            voiceKey(channel, name), h("span", { class: "holder", "data-channel": channel }), toggle(this.muted, channel, "Mute"), toggle(this.soloed, channel, "Solo"))));
    }

    /** @param {number} number */
    choose(number) {
        if (!this.build?.songs[number]) return;
        send("go", { song: number, frame: FROM_START, playing: true });
        this.setLoop(FROM_START, number);
    }

    toggle() {
        send("go", { playing: !this.isPlaying });
    }

    /** @param {number} frame */
    seek(frame) {
        send("go", { frame });
        this.setLoop(frame);
    }

    /** @param {number} frame @param {number} number */
    setLoop(frame, number = this.song) {
        const [song, mode] = [this.build?.songs[number], field("loop").value];
        if (!song) return;
        // The page cannot tell in which section a song will start, so going to the start ends a section's loop.
        if (mode === "section" && frame === FROM_START) field("loop").value = "written";
        let [from, to] = [0, 0];
        if (mode === "song") to = song.frames;
        else if (mode === "section" && frame !== FROM_START) ({ from, to } = sectionAround(song, frame));
        send("set", { loop_from: from, loop_to: to });
    }

    /** @param {number} frame */
    showPlace(frame) {
        const song = this.build?.songs[this.song];
        if (!this.build || !song) return;
        this.timeline.moveTo(frame);
        setText(byId("time"), clock(frame * this.build.frame_seconds));
        setText(byId("place"), placeAt(song, frame));
    }

    /** @param {PlayState} playState */
    follow({ song, frame, isPlaying, cycles, effects }) {
        if (song !== this.song && this.build?.songs[song]) this.showSong(song);
        this.isPlaying = isPlaying;
        setText(byId("play"), isPlaying ? "Pause" : "Play");
        setText(byId("load"), `${cycles} cycles`);
        this.showPlace(frame);
        for (const holder of byId("channels").querySelectorAll("span[data-channel]")) {
            const effect = effects[Number(holder.getAttribute("data-channel"))];
            setText(/** @type {HTMLElement} */ (holder), this.build?.effects[effect]?.name ?? "");
        }
    }
}
