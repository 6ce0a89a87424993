// The songs: choosing, playing, seeking and looping them, and muting their channels.
/** @import {Build, Message, PlayState, Song} from "./types.js" */
import { byId, field, h, keysOf, press, refill, setText, voiceKey } from "./dom.js";
import { send } from "./connection.js";
import { warningMark, warningsOf } from "./messages.js";
import { FROM_START, clock, sectionAround, placeAt } from "./song.js";
import { Timeline } from "./timeline.js";

export class Transport {
    /** @type {Build | null} */
    build = null;
    song = 0;
    /** One that has been chosen and is not yet heard, or -1. */
    awaitedSong = -1;
    isPlaying = false;
    /** @type {Set<number>} */
    muted = new Set();
    /** @type {Set<number>} */
    soloed = new Set();
    /** @type {Message[]} */
    messages = [];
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
        const key = isNew ? "" : keysOf(this.build?.songs ?? [])[this.song];
        [this.build, this.awaitedSong] = [build, -1];
        if (isNew) {
            Object.assign(this, { song: 0, muted: new Set(), soloed: new Set() });
            Object.assign(this.timeline, { shown: null, muted: new Set() });
            field("loop").value = "written";
            field("hear-encoded").checked = true;
        }
        byId("song-card").hidden = !build.songs.length;
        refill(byId("songs"), build.songs.map((song, number) => h("span", { class: "marked" },
            h("button", { class: "song", click: () => this.choose(number) },
                h("span", {}, song.name), h("span", { class: "quiet" }, clock(song.frames * build.frame_seconds))),
            h("span", { class: "mark" }))));
        this.showChannels(build);
        const same = keysOf(build.songs).indexOf(key);
        this.showSong(same >= 0 ? same : Math.min(this.song, Math.max(build.songs.length - 1, 0)));
        if (field("loop").value !== "written") this.setLoop(this.timeline.frame);
    }

    /** @param {number} number */
    showSong(number) {
        const song = this.build?.songs[number];
        this.song = number;
        this.onSong(song);
        if (!this.build || !song) return;
        byId("songs").querySelectorAll(".song").forEach((button, at) => press(button, at === number));
        byId("compare").hidden = !song.waves?.reference.length;
        this.timeline.show(this.build, song);
        this.timeline.setWarnings(warningsOf(this.messages, false, number));
        this.showPlace(Math.min(this.timeline.frame, song.frames - 1));
    }

    /** @param {Message[]} messages */
    showWarnings(messages) {
        this.messages = messages;
        byId("songs").querySelectorAll(".mark").forEach((mark, number) => {
            const name = this.build?.songs[number].name ?? "";
            refill(mark, [warningMark(name, warningsOf(messages, false, number), ({ frame }) => this.point(number, frame)) ?? ""]);
        });
        this.timeline.setWarnings(warningsOf(messages, false, this.song));
    }

    /** Takes the user to a warning's place. @param {number} song @param {number} frame */
    point(song, frame) {
        this.go({ song, frame });
        if (song !== this.song) this.showSong(song);
        this.timeline.point(frame);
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
        this.go({ song: number, frame: FROM_START, playing: true });
    }

    /** @param {{song?: number, frame: number, playing?: boolean}} goal */
    go(goal) {
        send("go", goal);
        this.awaitedSong = goal.song ?? this.awaitedSong;
    }

    toggle() {
        send("play", { playing: !this.isPlaying });
    }

    /** @param {number} frame */
    seek(frame) {
        this.go({ frame });
    }

    /**
     * It is also called after each seek, with the server's answer, as only that can tell where a song that branches starts.
     * @param {number} frame @param {number} number
     */
    setLoop(frame, number = this.song) {
        const [song, mode] = [this.build?.songs[number], field("loop").value];
        if (!song) return;
        let [from, to] = [0, 0];
        if (mode === "song") to = song.frames;
        else if (mode === "section") ({ from, to } = sectionAround(song, frame));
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
        // Sound that was made before a change of song is still on its way for a moment.
        if (this.awaitedSong >= 0 && song !== this.awaitedSong) return;
        this.awaitedSong = -1;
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
