// Undo and redo, by keeping whole copies of a state.

const MOST_STATES = 200;

/** @template State */
export class History {
    /** @type {State[]} */
    past = [];
    /** @type {State[]} */
    future = [];
    /** @type {unknown} */
    gesture = null;

    /** @param {() => State} read gives a copy @param {(state: State) => void} restore */
    constructor(read, restore) {
        this.read = read;
        this.restore = restore;
    }

    /** Call it before each change. Those of one gesture, such as a stroke, are undone together. @param {unknown} gesture */
    remember(gesture = null) {
        if (!gesture || gesture !== this.gesture) this.past = [...this.past.slice(1 - MOST_STATES), this.read()];
        this.gesture = gesture;
        this.future = [];
    }

    /** @param {State[]} from @param {State[]} to */
    move(from, to) {
        const state = from.pop();
        if (!state) return;
        to.push(this.read());
        this.gesture = null;
        this.restore(state);
    }

    undo() {
        this.move(this.past, this.future);
    }

    redo() {
        this.move(this.future, this.past);
    }
}
