// Lists a build's messages, and marks the tracks that have a warning.
/** @import {Build, Message, Place} from "./types.js" */
import { h } from "./dom.js";

/** @param {Build} build @param {Place} place */
const trackAt = (build, place) => (place.is_effect ? build.effects : build.songs)[place.number];

/** Each has a button for each of its places. @param {Message[]} messages @param {Build | null} build @param {(place: Place) => void} show */
export function messageItems(messages, build, show) {
    return messages.map(({ where, text, warning, places }) => {
        const kind = warning ? "warning" : "error";
        const buttons = places.map((place) => build && trackAt(build, place) &&
            h("button", { class: "small", click: () => show(place) }, `Show in ${trackAt(build, place).name}`));
        return h("li", { class: kind }, h("b", {}, where || "cartune"), ` ${kind}: ${text}`, ...buttons.map((button) => button ?? null));
    });
}

/** A track's warnings, in the order in which they play. @param {Message[]} messages @param {boolean} isEffect @param {number} number */
export function warningsOf(messages, isEffect, number) {
    return messages.flatMap(({ text, places }) => places
        .filter((place) => place.is_effect === isEffect && place.number === number)
        .map((place) => ({ text, place }))).sort((a, b) => a.place.frame - b.place.frame);
}

/**
 * A button that counts a track's warnings, and shows the next of them at each click; or null if there are none.
 * @param {string} name the track's @param {ReturnType<warningsOf>} warnings @param {(place: Place) => void} show
 */
export function warningMark(name, warnings, show) {
    let clicks = 0;
    return warnings.length ? h("button", {
        class: "small warned", "aria-label": `Warnings of ${name}`, title: warnings.map(({ text }) => text).join("\n"),
        click: () => show(warnings[clicks++ % warnings.length].place),
    }, `⚠ ${warnings.length}`) : null;
}
