// Draws how a song branches, and lights the path that it is on.
/** @import {Flow, FlowNode, Song, Way} from "./types.js" */
import { svg } from "./dom.js";
import { placeAt } from "./song.js";

const [WIDTH, HEIGHT, COLUMN, ROW, MARGIN] = [50, 24, 74, 36, 18];
const CHANCES = 0x10000;
const TRAIL_SECTIONS = 4;

/** For the start and each entry, the new nodes that it reaches, ordered so that only a jump back leads to an earlier one. @param {Flow} flow */
function inOrder(flow) {
    const seen = new Set();
    /** @param {number} node @param {number[]} finished */
    const visit = (node, finished) => {
        if (seen.has(node)) return finished;
        seen.add(node);
        flow.nodes[node].next.toReversed().forEach((next) => visit(next, finished));
        finished.push(node);
        return finished;
    };
    return [0, ...flow.entries.map((entry) => entry.node)].map((root) => visit(root, []).reverse());
}

/** A node stands to the right of all that lead to it, and each entry starts a band of its own. @param {Flow} flow */
function layOut(flow) {
    /** @type {Map<number, {x: number, y: number}>} */
    const places = new Map();
    /** @type {number[]} */
    const heights = [];
    for (const band of inOrder(flow)) {
        const top = heights.length ? Math.max(...heights) + 0.4 : 0;
        /** @type {Map<number, number>} */
        const columns = new Map();
        for (const node of band) {
            const column = columns.get(node) ?? 0;
            const row = Math.max(heights[column] ?? 0, top);
            heights[column] = row + 1;
            places.set(node, { x: MARGIN + column * COLUMN, y: MARGIN + row * ROW });
            for (const next of flow.nodes[node].next) columns.set(next, Math.max(columns.get(next) ?? 0, column + 1));
        }
    }
    return { places, width: heights.length * COLUMN + MARGIN, height: Math.max(...heights) * ROW + MARGIN };
}

/** The SVG path of an edge. One that goes back runs below the nodes. @param {{x: number, y: number}} from @param {{x: number, y: number}} to */
function curve(from, to) {
    const [x1, y1, x2, y2] = [from.x + WIDTH, from.y + HEIGHT / 2, to.x, to.y + HEIGHT / 2];
    if (x2 > x1) return `M${x1} ${y1}C${x1 + 16} ${y1} ${x2 - 16} ${y2} ${x2} ${y2}`;
    const lane = Math.max(y1, y2) + ROW / 2;
    return `M${x1} ${y1}C${x1 + 12} ${y1} ${x1 + 12} ${lane} ${x1 - 4} ${lane}H${x2 + 4}C${x2 - 12} ${lane} ${x2 - 12} ${y2} ${x2} ${y2}`;
}

/** A node's label, and the longer text of its tooltip. @param {Song} song @param {FlowNode} node */
function wordsFor(song, { kind, value }) {
    const share = Math.round(100 * value / CHANCES);
    if (kind === "play") return [song.sections[value][1], `Section ${song.sections[value][1]}: ${placeAt(song, song.sections[value][0])}`];
    if (kind === "chance") return [`${share}:${100 - share}`, "A random choice, with these odds"];
    return kind === "end" ? ["end", "The song ends"] : [`≥ ${value}?`, `The dashed way is for an intensity below ${value}`];
}

export class FlowChart {
    /** @type {Map<string, Element>} nodes by their number, and edges by those of both ends */
    shapes = new Map();
    /** @type {Flow | null} */
    flow = null;
    /** @type {string[][]} what led to each of the last sections */
    trail = [];
    /** @type {Way | null} */
    current = null;

    /** @param {HTMLElement} parent */
    constructor(parent) {
        this.parent = parent;
    }

    /** @param {Song | undefined} song */
    show(song) {
        const flow = song?.flow;
        this.shapes.clear();
        [this.flow, this.trail, this.current] = [flow ?? null, [], null];
        this.parent.replaceChildren();
        if (!song || !flow) return;
        const { places, width, height } = layOut(flow);
        for (const [number, from] of places) {
            const { kind, next } = flow.nodes[number];
            next.forEach((to, way) => this.shapes.set(`${number}>${to}`,
                svg("path", { "data-way": `${number}>${to}`, class: kind === "intensity" && !way ? "way below" : "way", d: curve(from, places.get(to) ?? from) })));
        }
        for (const [number, { x, y }] of places) {
            const node = flow.nodes[number];
            const [label, tooltip] = wordsFor(song, node);
            const names = [...number ? [] : ["start"], ...flow.entries.filter((entry) => entry.node === number).map((entry) => entry.name)];
            this.shapes.set(String(number), svg("g", { class: `node ${node.kind}`, transform: `translate(${x} ${y})` },
                svg("title", {}, tooltip), svg("rect", { width: WIDTH, height: HEIGHT, rx: node.kind === "play" ? 5 : HEIGHT / 2 }),
                svg("text", { x: WIDTH / 2, y: 16 }, label), svg("text", { class: "name", y: -4 }, names.join(", "))));
        }
        this.parent.append(svg("svg", { width, height, role: "img", "aria-label": "The song's flow" }, ...this.shapes.values()));
    }

    /**
     * The shapes on the way to a section. The server says where that began and at what intensity, so only the random
     * choices are left to search through, breadth first.
     * @param {Flow} flow @param {Way} way
     */
    shapesOn({ nodes, entries }, { node, from_node: from, entry, intensity }) {
        const goesOn = entry < 0 && nodes[from]?.kind === "play";
        const first = goesOn ? nodes[from].next[0] : entries[entry]?.node ?? 0;
        const paths = new Map([[first, [...goesOn ? [`${from}>${first}`] : [], String(first)]]]);
        for (const [number, path] of paths) {
            const { kind, value, next } = nodes[number];
            if (number === node) return path;
            if (next.length < 2) continue;
            for (const after of kind === "intensity" ? [next[intensity >= value ? 1 : 0]] : next)
                if (!paths.has(after)) paths.set(after, [...path, `${number}>${after}`, String(after)]);
        }
        return [String(node)];
    }

    /** Fades the other sections. @param {number[]} nodes */
    markHeard(nodes) {
        this.flow?.nodes.forEach(({ kind }, number) => this.shapes.get(String(number))?.classList.toggle("unheard", kind === "play" && !nodes.includes(number)));
    }

    /** @param {Way} way its node is -1 while none plays */
    light(way) {
        const { node, sections } = way;
        const last = this.current;
        if (!this.flow || node >= this.flow.nodes.length || (node === last?.node && sections === last.sections)) return;
        // After a seek or a restart, the sections before are not those that have been heard.
        const before = last && sections > last.sections ? this.trail : [];
        this.trail = node < 0 ? [] : [...before, this.shapesOn(this.flow, way)].slice(-TRAIL_SECTIONS);
        this.current = way;
        const lit = new Set(this.trail.flat());
        for (const [key, shape] of this.shapes) {
            shape.classList.toggle("lit", lit.has(key));
            shape.classList.toggle("current", key === String(node));
        }
        const [box, frame] = [this.shapes.get(String(node))?.getBoundingClientRect(), this.parent.getBoundingClientRect()];
        const isInView = !box || (box.left >= frame.left && box.right <= frame.right && box.top >= frame.top && box.bottom <= frame.bottom);
        if (!isInView) this.parent.scrollBy(box.left - frame.left - frame.width / 4, box.top - frame.top - frame.height / 2);
    }
}
