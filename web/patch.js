// A table of the fields of an FM patch. The server has named them; this knows no chip.
/** @import {FieldGroup, Patch} from "./types.js" */
import { byId, clamp, field, h, refill } from "./dom.js";

export class PatchTable {
    /** @type {Patch} */
    patch = [];
    /** Which of the lane's timbres is shown. */
    timbre = 0;

    /** @param {(timbre: number, patch: Patch, gesture: object) => void} change @param {() => void} redraw */
    constructor(change, redraw) {
        this.change = change;
        byId("patch-which").addEventListener("change", () => {
            this.timbre = Number(field("patch-which").value);
            redraw();
        });
    }

    /** @param {FieldGroup[]} groups @param {number} group @param {number} at */
    makeInput(groups, group, at) {
        const { name, meaning, max } = groups[group].fields[at];
        const value = this.patch[group][at];
        const input = h("input", { title: meaning, "aria-label": [groups[group].name, name].filter(Boolean).join(" "),
            ...max > 1 ? { type: "number", min: 0, max, value } : { type: "checkbox", checked: value > 0 } });
        input.addEventListener("input", () => {
            if (!input.value) return;
            const typed = max > 1 ? clamp(Math.round(input.valueAsNumber), 0, max) : Number(input.checked);
            this.patch = this.patch.with(group, this.patch[group].with(at, typed));
            this.change(this.timbre, this.patch, input);
        });
        if (max > 1) input.addEventListener("blur", () => (input.value = String(this.patch[group]?.[at] ?? "")));
        return input;
    }

    /**
     * The first group has the fields of the whole patch, and each of the others gets a row.
     * @param {FieldGroup[] | null} groups
     * @param {{timbre: number, name: string, patch: Patch}[]} used the patches of the lane
     * @param {boolean} redrawsFields
     */
    show(groups, used, redrawsFields) {
        byId("patch").hidden = !groups || !used.length;
        if (!groups || !used.length) return;
        ({ timbre: this.timbre, patch: this.patch } = used.find(({ timbre }) => timbre === this.timbre) ?? used[0]);
        byId("patch-which").replaceChildren(...used.map(({ timbre, name }) => h("option", { value: timbre, selected: timbre === this.timbre }, name)));
        if (!redrawsFields) return;
        refill(byId("patch-whole"), groups[0].fields.map(({ name, meaning }, at) => h("label", { title: meaning }, name, this.makeInput(groups, 0, at))));
        const columns = new Map(groups.slice(1).flatMap(({ fields }) => fields.map(({ name, meaning }) => [name, meaning])));
        const rows = groups.map(({ name, fields }, group) => group > 0 && h("tr", {}, h("th", { scope: "row" }, name), ...[...columns.keys()].map((column) => {
            const at = fields.findIndex((each) => each.name === column);
            return h("td", {}, at >= 0 && this.makeInput(groups, group, at));
        })));
        refill(byId("patch-fields"), [
            h("thead", {}, h("tr", {}, h("td"), ...[...columns].map(([name, meaning]) => h("th", { scope: "col", title: meaning }, name)))),
            h("tbody", {}, ...rows)]);
    }
}
