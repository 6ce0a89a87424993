// The shapes of the JSON that the server sends, and that a report holds. A build has the keys of `--json` too.

/**
 * A chip and its parts, as src/song/editor.h explains them.
 * @typedef {object} Chip
 * @property {string} key
 * @property {string} label
 * @property {string[]} targets the consoles that have it, the usual one first
 * @property {Record<string, number>} clocks in hertz, by region
 * @property {Voice[]} voices those that have a lane
 * @property {Preset[]} presets
 * @property {number} octave_shift
 * @property {string | null} grid_title
 * @property {number} grid_timbre
 * @property {string | null} usual_timing
 * @property {FieldGroup[] | null} patch_fields if it has FM patches
 */

/** @typedef {{name: string | null, fields: {name: string, meaning: string, max: number, usual: number}[]}} FieldGroup */
/** @typedef {number[][]} Patch a value for each field of each group */

/**
 * @typedef {object} Voice
 * @property {string} column
 * @property {boolean} has_volume
 * @property {number} max_volume
 * @property {Timbre[]} timbres
 * @property {string | null} timbre_setting
 * @property {string | null} restart_on
 * @property {string | null} restart_off
 * @property {string | null} release_on
 * @property {string | null} release_off
 * @property {string | null} each_step
 */

/**
 * @typedef {object} Timbre
 * @property {string} name
 * @property {number} min_pitch
 * @property {number} max_pitch
 * @property {number} divider
 * @property {number} pitch_offset
 * @property {number} min_note_pitch
 * @property {boolean} pitch_rises
 * @property {number} number_bits
 * @property {Patch | null} patch
 * @property {string | null} value
 * @property {string[]} pitch_words
 */

/** @typedef {{steps: number, frames_each: number, timbre: number, volumes: number[], pitches: number[]}} Ramp */
/** @typedef {{name: string, voice: number, ramps: Ramp[]}} Preset */

/**
 * What the page asks for once, as it loads.
 * @typedef {object} Setup
 * @property {Chip[]} chips
 * @property {{name: string, title: string, score: string}[]} examples each with the score that effects are saved in
 * @property {string} usual_console of a score that names none
 * @property {{suffixes: string[], most_files: number, most_bytes: number}} drops
 */

/** @typedef {[frame: number, text: string]} Label */
/** @typedef {{kind: "play" | "end" | "chance" | "intensity", value: number, next: number[]}} FlowNode */
/** @typedef {{nodes: FlowNode[], entries: {name: string, node: number}[]}} Flow */

/**
 * The node that is playing, and how the song came to it, as ct_arrival in src/build/live.h has that.
 * @typedef {{node: number, sections: number, from_node: number, entry: number, intensity: number}} Way
 */

/**
 * @typedef {object} Track
 * @property {string} name
 * @property {string} file not in a report
 * @property {number} frames
 * @property {number} loop_frames
 * @property {number} mean_cycles
 * @property {number} alone_peak_cycles
 * @property {{tick: number}} peak_at
 * @property {string} [audio] in a report
 * @property {{seconds: number, from: number, to: number, way: Way}[]} [stretches] in a report: the frames that its recording plays
 */

/**
 * @typedef {object} SongDetails
 * @property {number[][]} roll for each channel: a frame, a length and a semitone for each note; -1 for no pitch
 * @property {number} octave_shift of the notes' names
 * @property {number[]} cycles
 * @property {Label[]} places
 * @property {Label[]} sections
 * @property {Flow | null} flow
 * @property {{encoded: number[], reference: number[]} | null} waves each frame's peak, in hundredths
 */

/** @typedef {Track & SongDetails} Song */

/**
 * @typedef {object} Timing
 * @property {string} region
 * @property {number} rate 0 for the region's own
 * @property {number} clock likewise
 * @property {string | null} [own] a statement of the chip's own, if it differs from the chip's usual_timing
 */

/**
 * An effect for the editor; not in a report.
 * @typedef {object} Editable
 * @property {string} chip its key
 * @property {number[][] | null} steps for each voice: a volume, a pitch, a timbre and 1 for a restart or 2 for a key
 *     that is up, for each frame. Null if the effect does more than those can say
 * @property {Patch[]} patches its own
 * @property {number[]} lines the first frame and the line of each row of a score that it plays
 * @property {number} own_priority -1 unless the project gives one
 * @property {number | null} loop_start the frame that follows the last
 * @property {Timing} timing
 * @property {string} fingerprint
 */

/** @typedef {Track & Editable & {priority: number}} Effect its priority is -1 if the driver has none */

/**
 * @typedef {object} Build
 * @property {string} target
 * @property {string} console
 * @property {string} region
 * @property {string} title
 * @property {string} author
 * @property {number} frame_seconds
 * @property {(string | null)[]} channels null for those of a chip that no track has
 * @property {boolean} lower_wins
 * @property {boolean} fixed_priorities
 * @property {string | null} folder_errors why it is not built as a game's folder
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

/** @typedef {{songs: (number | null)[], voices: (number | null)[], samples: number[], effects: number | null}} Sizes */
/** @typedef {{is_effect: boolean, number: number, frame: number}} Place */
/** @typedef {{where: string, text: string, warning: string | null, places: Place[]}} Message */

/**
 * @typedef {object} Status
 * @property {"building" | "built" | "broken"} state
 * @property {string} opened "own", "dropped", or an example's name
 * @property {boolean} has_own
 * @property {number} generation changes with the project
 * @property {number} serial changes with each build
 * @property {Message[]} messages
 * @property {Sizes | null} sizes
 * @property {string[]} scores
 * @property {Record<string, string>} downloads a label for each ending
 */

/** @typedef {{is_dropped: boolean, text: string}} Fired */

/**
 * What is being heard.
 * @typedef {object} PlayState
 * @property {number} song
 * @property {number} frame
 * @property {Way} way
 * @property {boolean} isPlaying
 * @property {number} cycles
 * @property {number} waitingEntry or -1
 * @property {number[]} effects the effect on each channel, or -1
 */

export {};
