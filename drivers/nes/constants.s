; cartune's NES sound driver.                                                  SPDX-License-Identifier: MIT-0
;
; The compiler has resolved every tracker effect, so the driver only follows three kinds of list:
;   a stream for each lane: notes, and what they are to be played with;
;   level envelopes, which write a voice's first register;
;   pitch envelopes, which write its period.
; docs/nes-format.md specifies the bytes. The compiler defines the CT_ symbols and the tables, and a feature
; that the soundtrack does not use assembles to nothing. A CT_VOICES_ symbol has a bit for each voice that
; uses its feature.
;
; A player is that code cut to fit one set of lists: the music, one bank of it, or the effects.
;
; A lane's number is the offset of its variables: 0, 4, 8 and 12 for the tone voices, which is also the
; offset of their registers, and from 16 on for such lanes of samples, clocks and cues as there are.
;
; Cycle counts leave out page crossings. They are for variables in the zero page and for envelopes that are read
; by index. In code that is written once for both, they are for one voice's own copy, and each variable takes a
; cycle more in the copy that voices share.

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
FRAME_CLOCK_NOW = $C0
SWEEP_OFF       = $08
SWEEP_A_LITTLE  = $87           ; lengthens the period by 1/128 at every clock
SWEEP_NEGATE    = $08
CONSTANT_VOLUME = $10
TIMBRE_PLAIN    = $30           ; no hardware envelope, no length counter
TIMBRE_TRIANGLE = $80

LANE_TRIANGLE   = 8
LANE_NOISE      = 12
LANE_DPCM       = 16
LANE_CLOCKS     = 20            ; an effect's

; A channel's route says what the music does with it. Bit 7 withholds it. Otherwise the music writes the chip, and
; the route is the gain by which it scales its levels, or 0 for none.
ROUTE_WITHHELD  = $80
; On the DPCM, which has no levels:
ROUTE_SAMPLE    = $81           ; an effect has it
ROUTE_LATE      = $40           ; added: its lane runs after the music in this frame

; A lane's ct_effect_wait counts down while the mixer is awake, and the lane is served when it is negative. One
; that has no effect is parked, and now and then is served all the same, to no effect.
SERVE_NEXT      = $FF
PARKED          = $7F

; A track's modes: $40 or $C0 for APU_FRAME if the hardware times any of its notes, plus
MODE_SMOOTH     = $01

; In ct_chip_hi: the chip no longer has the music's note, so all of it must be written.
LOST            = $FF

; In ct_actions, below a length counter's load: what the music has done to a voice in this frame.
SWEPT           = $01
RESTARTED       = $02

STATE_PAUSED    = $40           ; 0 is stopped
STATE_PLAYING   = $80

; Level envelope bytes: a run's frames in the high nibble (0 holds) and its volume in the low, then:
LEVEL_TIMBRE    = $D0           ; + the high nibble of the register
LEVEL_LOOP      = $E0           ; from here up, a signed distance

; In ct_pitch_wait, which is otherwise the ticks to wait, or 0 once the envelope is over.
PITCH_RUNS      = $FF
PITCH_PLAIN     = $80           ; the note's own period is yet to be written

; Pitch envelope bytes. The period table is stored less PERIOD_BIAS, so that an offset is just added.
PERIOD_BIAS     = $20
PITCH_ARPEGGIO  = $40           ; + 32 + semitones
PITCH_DELTA     = $80           ; + 32 + change
PITCH_WAIT      = $C0           ; + frames (0 holds)
PITCH_ACTIONS   = $DD           ; then a sweep or 0, a restart, and the period's low byte
PITCH_LEAP      = $DE           ; then 128 + change
PITCH_RAW       = $DF           ; then the period
PITCH_LOOP      = $E0           ; from here up, a signed distance

; A node of a flow starts with a part's number, or with one of these.
FLOW_END        = $FD
FLOW_CHANCE     = $FE
FLOW_INTENSITY  = $FF

BANK_OF_SONGS   = 0             ; in X for the game's ct_switch_bank
BANK_OF_SAMPLES = 1
