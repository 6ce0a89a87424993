; cartune's NES sound driver: an overview, and the constants.                  SPDX-License-Identifier: MIT-0
;
; The compiler has resolved every tracker effect, so the driver only follows three kinds of list:
;   a stream         for each lane: notes, and the durations and envelopes that they are played with;
;   level envelopes  which write a voice's first register;
;   pitch envelopes  which write its period.
; docs/nes/format.md specifies the bytes. Most files define macros, which come first in the assembled source; the code
; that uses them follows. A feature that the soundtrack does not use assembles to nothing.
;
; Terms:
;   tick     One step of the music. That is one frame, except where 60 Hz data plays at 50 Hz (pace.s) or
;            the game has set another tempo (tempo.s).
;   lane     A stream with its variables. Its number is the offset of those variables: 0, 4, 8 and 12 for the tone
;            voices, which is also the offset of their registers. From 16 on come the voices of any expansion chips
;            (expansion.s), and then samples, clocks and cues.
;   part     A stretch of a song that is played from start to end: all of it, a section, or what fits one bank.
;   player   The code that plays one set of lists: the music, one bank of it, or the effects.
;   place    A position in a list: an index or an address (pointers.s).
;   timbre   The high nibble of a voice's first register: its duty, and the hardware envelope's flags.
;   action   A write to the sweep register, or one to the period's high register that restarts the voice.
;   clock    One step of the chip's own envelopes, counters and sweeps, forced by a write to APU_FRAME.
;   mixer    The code that shares the channels between the music and the effects (mixer.s).
;
; The compiler defines the CT_ symbols, the variables and the tables. The symbols whose names do not say enough:
;   CT_VOICES_...      A bit for each voice that uses the feature; see choose_features.
;   CT_CODE_...        The first stream code of each class. CT_CODES is one past the last code.
;   CT_DELAYS          A nibble for each voice: how many ticks after a note starts it reads the next (notes.s).
;                      The table ct_delays has those of the expansion voices. CT_READS_AHEAD: any lane has one.
;   CT_EXPANSION       The number of expansion voices. CT_EFFECT_EXPANSION: some effect uses one.
;   CT_DEFERS          Starting a note only sets its envelopes up, and writes nothing to the chip (notes.s).
;   CT_UNROLLED        Each voice has its own code, in place of one loop over the four.
;   CT_QUICK           Level envelopes are decoded by tables, in place of shifts.
;   CT_READY_NOTES     The compiler has read each part's first notes, and supplies the result.
;   CT_JOINS           Some part is followed by another.
;   CT_SHAPES          Some track has actions, so the chip's own envelopes, counters or sweeps may shape its notes.
;                      CT_MUSIC_SHAPES and CT_EFFECT_SHAPES say which tracks do.
;   CT_SWEEPS_CLOCK    Turning a sweep on also forces a clock. CT_RESTARTS_CLOCK: so does restarting a pulse.
;   CT_KEEPS_LEVEL     The music's volumes are kept in ct_level, and need not be read again from the envelopes.
;   CT_HOLDS           The game can hold the music back, by a volume or a mute.
;   CT_ROUTES_SAMPLES  The music must test the DPCM's route. CT_SERVES_SAMPLES: the mixer also runs that lane.
;   CT_BANK_STAYS      Nobody else switches banks, so a song's bank need not be mapped again in each frame.
;   CT_VARIES_TEMPO    The game can set the music's speed, by CT_WITH_TEMPO or CT_SONG_SPEED (tempo.s).
;   CT_SWITCH_SAMPLES  The game's routine that maps a bank of samples: ct_switch_bank, or FamiStudio's callback.
;   CT_METERS          The effects' volumes are kept for the sound test.
;
; Cycle counts leave out page crossings. They are for variables in the zero page and for envelopes that are read by
; index. In code that is written once for both, they are for one voice's own copy, and each variable takes a cycle
; more in the copy that voices share. A branch takes 3 cycles if it is taken and 2 if not; one that has a single count
; nearly always goes that way. Calls and macros are counted where they are defined.

APU_LEVEL       = $4000         ; + lane
APU_SWEEP       = $4001         ; + lane
APU_PERIOD_LO   = $4002         ; + lane
APU_PERIOD_HI   = $4003         ; + lane; a write restarts a pulse's phase, which clicks
APU_DPCM_RATE   = $4010
APU_DPCM_LOAD   = $4011
APU_DPCM_START  = $4012
APU_DPCM_LENGTH = $4013
APU_ENABLE      = $4015
APU_FRAME       = $4017

ENABLE_TONES    = $0F
ENABLE_ALL      = $1F
FRAME_NO_IRQ    = $40 + $80 * CT_FIVE_STEP
FRAME_CLOCK_NOW = $C0           ; five-step mode, a write of which clocks the hardware units at once
SWEEP_OFF       = $08
SWEEP_A_LITTLE  = $87           ; lengthens the period by 1/128 at every clock
SWEEP_NEGATE    = $08
CONSTANT_VOLUME = $10
TIMBRE_PLAIN    = $30           ; no hardware envelope, no length counter
TIMBRE_TRIANGLE = $80

LANE_TRIANGLE   = 8
LANE_NOISE      = 12
LANE_EXPANSION  = 16
LANE_DPCM       = LANE_EXPANSION + 4 * CT_EXPANSION
LANE_CLOCKS     = LANE_DPCM + 4 ; in effects; a song's lane of clocks follows the last lane that it uses

; A channel's route, in ct_route, says whether the music may write the channel. With bit 7 set the channel is withheld
; from the music, which then only updates its variables. Otherwise the route is the gain by which the music scales its
; volumes (lanes.s), or 0 for full volume.
ROUTE_WITHHELD  = $80
; The DPCM has no volume, and has these routes as well:
ROUTE_SAMPLE    = $81           ; withheld, because an effect is playing a sample
ROUTE_LATE      = $40           ; added to a route: in this frame the lane is served after the music

; Values of a lane's ct_effect_wait. That counts down in each frame in which the mixer runs, and the mixer serves the
; lane when it is negative. A lane without an effect is parked at the longest wait; serving it then does nothing.
SERVE_NEXT      = $FF
PARKED          = $7F

; A track's modes are this flag, plus $40 or $C0 (its value for APU_FRAME) if the hardware times any of its notes.
MODE_SMOOTH     = $01           ; its vibrato must not click (smooth.s)

; In ct_chip_hi: the chip no longer has the music's note, so all of it must be written.
LOST            = $FF

; Flags in ct_actions: what the music has done to a voice in this frame. The top five bits are a restart's length.
SWEPT           = $01
RESTARTED       = $02

STATE_PAUSED    = $40           ; 0 is stopped
STATE_PLAYING   = $80

; Bytes of a level envelope. Those below LEVEL_TIMBRE are runs: the ticks in the high nibble, where 0 means until the
; next note, and the volume in the low.
LEVEL_TIMBRE    = $D0           ; + the new timbre
LEVEL_LOOP      = $E0           ; from here up, a negative distance to jump by
; On an expansion voice, the first three of those are escapes instead.
LEVEL_RESTART   = $E0           ; the command RESTART
LEVEL_COMMAND   = $E1           ; then any other command
LEVEL_LONG_TIMBRE = $E2         ; then a whole byte of timbre

; The command that every kind of expansion voice knows: its wave, its envelope or its note starts afresh.
RESTART         = 1

; Values of ct_pitch_wait. Any other is the number of ticks to wait, or 0 once the envelope is over.
PITCH_RUNS      = $FF           ; the envelope takes a step in every tick
PITCH_PLAIN     = $80           ; the note has no envelope, and its period is yet to be written

; Bytes of a pitch envelope. One below PITCH_ARPEGGIO is an offset from the note's period, plus PERIOD_BIAS. The
; period table is stored less PERIOD_BIAS, so such a byte is added as it stands.
PERIOD_BIAS     = $20
PITCH_ARPEGGIO  = $40           ; + 32 + semitones
PITCH_DELTA     = $80           ; + 32 + change
PITCH_WAIT      = $C0           ; + ticks, where 0 means until the next note
PITCH_ACTIONS   = $DD           ; then a sweep or 0, a restart, and the period's low byte
PITCH_LEAP      = $DE           ; then 128 + change
PITCH_RAW       = $DF           ; then the period
PITCH_LOOP      = $E0           ; from here up, a negative distance to jump by

; A node of a flow starts with a part's number, or with one of these.
FLOW_END        = $FD
FLOW_CHANCE     = $FE
FLOW_INTENSITY  = $FF

BANK_OF_SONGS   = 0             ; in X for the game's ct_switch_bank
BANK_OF_SAMPLES = 1
