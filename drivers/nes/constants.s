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
; offset of their registers, and 16, 18 and 20 for the lanes of events, or 16 and 20 in an effect. Cycle
; counts are for unrolled voices without a mixer, and leave out page crossings.

APU_LEVEL       = $4000         ; + lane
APU_SWEEP       = $4001         ; + lane
APU_PERIOD_LO   = $4002         ; + lane
APU_PERIOD_HI   = $4003         ; + lane; a write restarts a pulse's phase, which clicks
APU_UNUSED      = $4009         ; the triangle has no sweep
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
TIMBRE_PLAIN    = $30           ; no hardware envelope, no length counter
TIMBRE_TRIANGLE = $80

LANE_TRIANGLE   = 8
LANE_NOISE      = 12
LANE_DPCM       = 16
NEXT_CODE_PLACES = $32140       ; a nibble for each voice; the pulses' are as far apart as their lanes

; A route says what the chip was last given for a voice. The mixer stays awake while one has bit 6 set. The
; music is withheld from any voice whose route is not 0.
ROUTE_SILENCE   = $80           ; 0 is direct: the music writes the chip itself
ROUTE_MUSIC     = $C0
ROUTE_WAITING   = $C1           ; silent until the music's next note, as the hardware was shaping this one
ROUTE_EFFECT    = $C2
ROUTE_NONE      = $FF           ; every register must be written again
ROUTE_AWAKE     = $40

; Below a length counter's load in ct_strike: what the mixer has yet to write.
SWEPT           = $01
STRUCK          = $02

STATE_PAUSED    = $40           ; 0 is stopped
STATE_PLAYING   = $80

; Level envelope bytes: a run's frames in the high nibble (0 holds) and its volume in the low, then:
LEVEL_TIMBRE    = $D0           ; + the high nibble of the register
LEVEL_LOOP      = $E0           ; from here up, a signed distance

; Pitch envelope bytes. The period table is stored less PERIOD_BIAS, so that an offset is just added.
PERIOD_BIAS     = $20
PITCH_ARPEGGIO  = $40           ; + 32 + semitones
PITCH_DELTA     = $80           ; + 32 + change
PITCH_WAIT      = $C0           ; + frames (0 holds)
PITCH_LEAP      = $DE           ; then 128 + change
PITCH_RAW       = $DF           ; then the period
PITCH_LOOP      = $E0           ; from here up, a signed distance

; A node of a flow starts with a part's number, or with one of these.
FLOW_END        = $FD
FLOW_CHANCE     = $FE
FLOW_INTENSITY  = $FF

BANK_OF_SONGS   = 0             ; in X for the game's ct_switch_bank
BANK_OF_SAMPLES = 1
