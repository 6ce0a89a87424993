// The songs: choosing, playing, seeking and looping them, and muting their channels.
/** @import {Build, Moment, Song} from "./types.js" */
import { byId, field, h, press, refill, setText } from "./dom.js";
import { order } from "./link.js";
import { FROM_START, clock, partAround, placeAt } from "./song.js";
import { Timeline } from "./timeline.js";

export class Transport {
    /** @type {Build | null} */
    build = null;
    song = 0;
    isPlaying = false;
    muted = 0;
    soloed = 0;
    timeline = new Timeline(byId("timeline"), (frame) => this.seek(frame));

    /** @param {(song: Song | undefined) => void} onSong */
    constructor(onSong) {
        this.onSong = onSong;
        byId("play").addEventListener("click", () => this.toggle());
        byId("rewind").addEventListener("click", () => this.seek(FROM_START));
        byId("loop").addEventListener("change", () => this.setLoop(this.timeline.frame));
        byId("compare").addEventListener("change", () => order("set", { original: field("hear-original").checked }));
    }

    /** @param {Build} build @param {boolean} isNew another project, and not a new build of the last */
    show(build, isNew) {
        const name = isNew ? undefined : this.build?.songs[this.song]?.name;
        this.build = build;
        if (isNew) {
            [this.song, this.muted, this.soloed, this.timeline.muted, this.timeline.shown] = [0, 0, 0, 0, null];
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
        byId("compare").hidden = !song.waves?.original.length;
        this.timeline.show(this.build, song);
        this.showPlace(Math.min(this.timeline.frame, song.frames - 1));
    }

    /** @param {Build} build */
    showChannels(build) {
        const toggle = (/** @type {"muted" | "soloed"} */ set, /** @type {number} */ channel, /** @type {string} */ verb) => h("button", {
            class: "small", "aria-label": `${verb} ${build.channels[channel]}`, title: verb, "aria-pressed": String(Boolean(this[set] >> channel & 1)),
            click: () => {
                this[set] ^= 1 << channel;
                this.timeline.muted = this.soloed ? ((1 << build.channels.length) - 1) & ~this.soloed : this.muted;
                order("set", { muted: this.timeline.muted });
                this.showChannels(build);
                this.timeline.draw();
            },
        }, verb[0]);
        refill(byId("channels"), build.channels.map((name, channel) => h("div", { class: "channel" },
            h("span", { class: `key channel-${channel}` }, name), h("span", { class: "holder" }),
            toggle("muted", channel, "Mute"), toggle("soloed", channel, "Solo"))));
    }

    /** @param {number} number */
    choose(number) {
        if (!this.build?.songs[number]) return;
        order("go", { song: number, frame: FROM_START, playing: true });
        this.setLoop(FROM_START, number);
    }

    toggle() {
        order("go", { playing: !this.isPlaying });
    }

    /** @param {number} frame */
    seek(frame) {
        order("go", { frame });
        this.setLoop(frame);
    }

    /** @param {number} frame @param {number} number */
    setLoop(frame, number = this.song) {
        const [song, mode] = [this.build?.songs[number], field("loop").value];
        if (!song) return;
        // Where a song starts is only known once it has, so a loop of a section ends there.
        if (mode === "section" && frame === FROM_START) field("loop").value = "written";
        const { from, to } = mode === "section" && frame !== FROM_START ? partAround(song, frame) : { from: 0, to: mode === "song" ? song.frames : 0 };
        order("set", { loop_from: from, loop_to: to });
    }

    /** @param {number} frame */
    showPlace(frame) {
        const song = this.build?.songs[this.song];
        if (!this.build || !song) return;
        this.timeline.moveTo(frame);
        setText(byId("time"), clock(frame * this.build.frame_seconds));
        setText(byId("place"), placeAt(song, frame));
    }

    /** @param {Moment} moment */
    follow({ song, frame, isPlaying, cycles, holders }) {
        if (song !== this.song && this.build?.songs[song]) this.showSong(song);
        this.isPlaying = isPlaying;
        setText(byId("play"), isPlaying ? "Pause" : "Play");
        setText(byId("load"), `${cycles} cycles`);
        this.showPlace(frame);
        byId("channels").querySelectorAll(".holder").forEach((holder, channel) =>
            setText(/** @type {HTMLElement} */ (holder), this.build?.effects[holders[channel]]?.name ?? ""));
    }
}
