// The audio worklet. It buffers a few blocks of sound, and asks the server for more as it plays them. Each block has a
// header that says where the song is, which goes to the page once the block has been heard.

// As in src/studio/socket.c. Stereo floats follow the header, whose length depends on the number of channels.
const BLOCK_SAMPLES = 128;
const SOUND_BYTES = 2 * BLOCK_SAMPLES * Float32Array.BYTES_PER_ELEMENT;

// The buffer grows after each gap in the sound. It shrinks by a block once it has had more than SPARE_BLOCKS to spare
// all through CALM_BLOCKS, so it settles at what the machine needs.
const [FIRST_BLOCKS, MOST_BLOCKS, SPARE_BLOCKS, CALM_BLOCKS] = [6, 48, 1, 120];
const BLOCKS_A_REPORT = 6;

const scope = /** @type {{AudioWorkletProcessor: new () => {port: MessagePort}, registerProcessor: Function}} */ (
    /** @type {unknown} */ (globalThis));

class Speaker extends scope.AudioWorkletProcessor {
    /** @type {ArrayBuffer[]} */
    blocks = [];
    /** @type {MessagePort | null} */
    source = null;
    sample = 0;
    asked = 0;
    wanted = FIRST_BLOCKS;
    /** The fewest blocks that have been left after one was played, lately. */
    fewest = Infinity;
    played = 0;
    hasRunOut = true;

    constructor() {
        super();
        this.port.onmessage = ({ ports: [source] }) => {
            this.source = source;
            // Anything but a block means a new connection, on which no blocks have been asked for.
            source.onmessage = ({ data }) => {
                if (data) this.blocks.push(data);
                this.asked = data ? Math.max(this.asked - 1, 0) : 0;
            };
        };
    }

    finishBlock() {
        const header = new Int32Array(this.blocks[0].slice(0, -SOUND_BYTES));
        this.played++;
        if (this.played % BLOCKS_A_REPORT === 0) this.port.postMessage([...header]);
        this.blocks.shift();
        this.fewest = Math.min(this.fewest, this.blocks.length);
        if (this.played % CALM_BLOCKS === 0) {
            if (this.fewest > SPARE_BLOCKS) this.wanted--;
            this.fewest = Infinity;
        }
        this.sample = 0;
    }

    /** @param {Float32Array[][]} _inputs @param {Float32Array[][]} outputs */
    process(_inputs, [[left, right]]) {
        if (!this.blocks.length && !this.hasRunOut) this.wanted = Math.min(this.wanted + 2, MOST_BLOCKS);
        this.hasRunOut = !this.blocks.length;
        for (let at = 0; at < left.length && this.blocks.length;) {
            const samples = new Float32Array(this.blocks[0], this.blocks[0].byteLength - SOUND_BYTES);
            for (; at < left.length && this.sample < BLOCK_SAMPLES; at++, this.sample++) {
                left[at] = samples[2 * this.sample];
                right[at] = samples[2 * this.sample + 1];
            }
            if (this.sample === BLOCK_SAMPLES) this.finishBlock();
        }
        const missing = this.wanted - this.blocks.length - this.asked;
        if (missing > 0 && this.source) {
            this.source.postMessage(missing);
            this.asked += missing;
        }
        return true;
    }
}

scope.registerProcessor("speaker", Speaker);

export {};
