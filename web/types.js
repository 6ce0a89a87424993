// The shapes of what src/studio/describe.c and socket.c send. A build has the keys of `--json` too.

/** @typedef {[frame: number, text: string]} Label */
/** @typedef {{kind: "play" | "end" | "chance" | "intensity", value: number, next: number[]}} FlowNode */
/** @typedef {{nodes: FlowNode[], entries: {name: string, node: number}[]}} Flow */

/**
 * @typedef {object} Track
 * @property {string} name
 * @property {string} file not in a report
 * @property {number} frames
 * @property {number} loop_frames
 * @property {number} mean_cycles
 * @property {number} alone_peak_cycles
 * @property {string} [audio] in a report
 * @property {[seconds: number, frame: number, node: number][]} [path] in a report: where its sound jumps
 */

/**
 * @typedef {object} SongDetails
 * @property {number[][]} roll for each channel: a frame, a length and a semitone for each note
 * @property {number[]} cycles
 * @property {Label[]} places
 * @property {Label[]} parts
 * @property {Flow | null} flow
 * @property {{encoded: number[], original: number[]} | null} waves each frame's peak, in hundredths
 */

/** @typedef {Track & SongDetails} Song */
/** @typedef {{region: string, rate: number, clock: number, five_step?: boolean}} Timing a rate or a clock of 0 is the region's own */

/**
 * What src/studio/editable.h describes; not in a report.
 * @typedef {object} Editable
 * @property {number[][] | null} steps
 * @property {number[][] | null} restarts
 * @property {number | null} loop_start
 * @property {Timing} timing
 * @property {string} fingerprint
 */

/** @typedef {Track & Editable & {priority: number, has_priority: boolean}} Effect */

/**
 * @typedef {object} Build
 * @property {string} target
 * @property {string} console
 * @property {string} region
 * @property {string} title
 * @property {string} author
 * @property {number} frame_seconds
 * @property {string[]} channels
 * @property {boolean} lower_wins
 * @property {boolean} fixed_priorities
 * @property {number} driver_bytes
 * @property {number} data_bytes
 * @property {number} sample_bytes
 * @property {number} ram_bytes
 * @property {number} stack_bytes
 * @property {number} peak_cycles
 * @property {number} [snr_db]
 * @property {number} [sample_rate_hz]
 * @property {Song[]} songs
 * @property {Effect[]} effects
 */

/** @typedef {{songs: (number | null)[], voices: (number | null)[], samples: number[], effects: number | null}} Weights */
/** @typedef {{where: string, text: string, warning: string | null}} Message */

/**
 * @typedef {object} Status
 * @property {"building" | "built" | "broken"} state
 * @property {string} opened
 * @property {boolean} has_own
 * @property {number} opening changes with the project
 * @property {number} serial changes with each build
 * @property {Message[]} messages
 * @property {Weights | null} weights
 * @property {string[]} scores
 * @property {string[]} downloads
 */

/** @typedef {{effect: number, is_dropped: boolean, text: string}} Fired */

/**
 * What is being heard.
 * @typedef {object} Moment
 * @property {number} song
 * @property {number} frame
 * @property {number} node
 * @property {boolean} isPlaying
 * @property {number} cycles
 * @property {number} intensity
 * @property {number[]} holders the effect on each channel, or -1
 */

export {};
