; cartune's NES sound driver.                                          SPDX-License-Identifier: MIT-0
;
; The compiler has resolved every tracker effect, so the driver only follows three kinds of list:
;   a stream for each lane: notes, and what they are to be played with;
;   level envelopes, which write a voice's first register;
;   pitch envelopes, which write its period.
; docs/nes-format.md specifies the bytes. The compiler defines the CT_ symbols and the tables, and a feature
; that the soundtrack does not use assembles to nothing. A CT_VOICES_ symbol has a bit for each voice that
; uses its feature.
;
; A lane's number is the offset of its variables: 0, 4, 8 and 12 for the tone voices, which is also the
; offset of their registers, and 16 and 18 for the lanes of events. Cycle counts are for unrolled voices,
; and leave out page crossings.

.export ct_init, ct_play, ct_stop, ct_pause, ct_resume, ct_update
.exportzp ct_state, ct_level_at        ; for the sound test's display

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
FRAME_NO_IRQ    = $40
FRAME_CLOCK_NOW = $C0
SWEEP_OFF       = $08
TIMBRE_PLAIN    = $30           ; no hardware envelope, no length counter
TIMBRE_TRIANGLE = $80

LANE_TRIANGLE   = 8
LANE_NOISE      = 12
LANE_DPCM       = 16
LANE_CLOCKS     = LANE_DPCM + 2 * CT_USE_DPCM
EVENT_LANES     = CT_USE_DPCM + CT_USE_CLOCKS
NOT_READ        = $FF           ; in ct_next_code; no note has this code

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

.segment CT_ZERO_PAGE_SEGMENT : zeropage
ct_state:       .res 1
; Each block has four bytes for every tone voice, and the last three have two for every lane of events.
ct_level_at:    .res 2          ; the envelope byte last read
ct_pitch_at:    .res 2 + 12     ; likewise
ct_level_next:  .res 2          ; the next note's envelope; page 0 lets the last one go on
ct_pitch_next:  .res 2 + 12     ; the byte before the next note's envelope; page 0 holds the note's period
ct_left:        .res 1          ; notes left in the current call, or 0 outside any
ct_depth:       .res 1          ; the lane's next free entry in the call stack
ct_period:      .res 2 + 12 + 2 * EVENT_LANES   ; as last written
ct_stream:      .res 2          ; the stream byte last read
ct_note:        .res 1
ct_timbre:      .res 1 + 12 + 2 * EVENT_LANES
ct_wait:        .res 1          ; frames until the lane's stream is needed
ct_duration:    .res 1
ct_level_wait:  .res 1
ct_pitch_wait:  .res 1 + 12 + 2 * EVENT_LANES
ct_call_notes:  .res 1          ; scratch
ct_call_page:   .res 1          ; scratch
.if CT_USE_CLOCKS
ct_clocks:      .res 1
.endif
.if CT_DELAYS
ct_next_code:   .res 4 + CT_USE_DPCM ; by voice: the note that has been read ahead, or NOT_READ
.endif

.segment CT_RAM_SEGMENT
ct_stack_lo:    .res CT_STACK_FRAMES
ct_stack_hi:    .res CT_STACK_FRAMES
ct_stack_left:  .res CT_STACK_FRAMES

; A voice's code is written once, as macros. It is either assembled for each voice, where VOICE is a
; constant and X stays 0, or looped over, where X is the voice.
.if CT_UNROLLED
    .define VOICE LANE
    .define VOICE_X LANE,x
.else
    .define VOICE 0,x
    .define VOICE_X 0,x
.endif

; Calls a routine that takes the lane in X. Keeps A, Y and the carry.
.macro call_for_voice routine
    .if LANE <> 0 && ::CT_UNROLLED
        ldx #LANE               ; 2
        jsr routine
        ldx #0                  ; 2
    .else
        jsr routine
    .endif
.endmacro

.macro advance_voice pointer
        inc pointer+VOICE       ; 5
        bne :+                  ; 3
        inc pointer+1+VOICE
:
.endmacro

.macro advance_stream
        inc ct_stream,x         ; 6
        bne :+                  ; 3
        inc ct_stream+1,x
:
.endmacro

; Adds the negative distance in A to an envelope's pointer, and goes to `read`.
.macro loop_back pointer, read
        clc                     ; 2
        adc pointer+VOICE       ; 3
        sta pointer+VOICE       ; 3
        bcs read                ; 3
        dec pointer+1+VOICE
        bcc read                ; always
.endmacro

.macro write_period_lo
    .if USES_DELTA
        sta ct_period+VOICE     ; 3
    .endif
        sta APU_PERIOD_LO+VOICE ; 4
.endmacro

; Writes the period's high byte, but only if it has changed.
.macro write_period_hi
        cmp ct_period+1+VOICE   ; 3
        beq :+                  ; 3, or 2 and 7 for the write
        sta ct_period+1+VOICE
        sta APU_PERIOD_HI+VOICE
:
.endmacro

; Leaves for `other` if the code in Y is `limit` or more, and otherwise goes on with carry clear.
.macro unless_below limit, other
    .if limit < CT_CODES
        cpy #limit              ; 2
        bcs other               ; 2, or 3
    .else
        clc
    .endif
.endmacro

.macro previous_voice
        dex
        dex
        dex
        dex
.endmacro

; ---- One voice, one frame: three countdowns of 8 cycles, and whatever falls due ----

; The stream falls due for a note. Peaks come when all voices do this at once, so a voice with a DELAY reads
; its next note that many frames after the last one began, and then only has to start it.
; Leaves the code of the note to start in Y, or goes to `waits`.
.macro take_note waits
    .if DELAY
        ldy ct_next_code+LANE/4 ; 3
        cpy #NOT_READ           ; 2
        bne note_is_read        ; 3, or 2
        lda ct_duration+VOICE   ; 3
        sbc #DELAY              ; 2
      .if USES_SHORT
        beq read_now            ; 2     the last note was too short for the delay
        bcc read_now            ; 2
      .endif
        sta ct_wait+VOICE       ; 3
        call_for_voice ct_read_note
        sty ct_next_code+LANE/4 ; 3
        jmp waits               ; 3
      .if USES_SHORT
read_now:
        call_for_voice ct_read_note
      .endif
note_is_read:
        lda #NOT_READ           ; 2
        sta ct_next_code+LANE/4 ; 3
        lda #DELAY              ; 2
      .if DELAY > 1 && USES_SHORT
        cmp ct_duration+VOICE   ; 3
        bcc :+                  ; 3
        lda ct_duration+VOICE
:
      .endif
    .else
        call_for_voice ct_read_note
        lda ct_duration+VOICE   ; 3
    .endif
        sta ct_wait+VOICE       ; 3
.endmacro

; Starts what the code in Y stands for.
.macro start_note
dispatch:
    .if NOT_ONLY_NOTES
        cpy #CT_CODE_REST       ; 2
        bcs not_a_note          ; 2
    .endif
    .if USES_INTERVAL
        cpy #CT_CODE_INTERVAL   ; 2
        bcc :+                  ; 3, or 2 and 11 for an interval
        tya
        sbc #CT_CODE_INTERVAL + CT_MAX_INTERVAL
        clc
        adc ct_note+VOICE
        tay
        clc
:
    .elseif USES_PLAIN && NOT_ONLY_NOTES = 0
        clc                     ; 2
    .endif
    .if USES_INTERVAL || USES_PITCH
        sty ct_note+VOICE       ; 3
    .endif
    .if USES_PITCH
        lda ct_pitch_next+1+VOICE ; 3
      .if USES_PLAIN
        beq plain               ; 2, or 3
      .endif
        sta ct_pitch_at+1+VOICE ; 3
        lda ct_pitch_next+VOICE ; 3
        sta ct_pitch_at+VOICE   ; 3
        lda #1                  ; 2
        sta ct_pitch_wait+VOICE ; 3
      .if USES_PLAIN
        bne start_level         ; 3     always
plain:  sta ct_pitch_wait+VOICE ; 3     0 outlasts any note
      .endif
    .endif
    .if USES_PLAIN
        lda ct_periods_lo,y     ; 4
        adc #PERIOD_BIAS        ; 2
        write_period_lo
      .if HAS_PERIOD_HI
        lda ct_periods_hi,y     ; 4
        adc #0                  ; 2
        write_period_hi
      .endif
    .endif
start_level:
        lda ct_level_next+1+VOICE ; 3
    .if USES_LEGATO
        bne :+                  ; 3
        jmp level
:
    .endif
        sta ct_level_at+1+VOICE ; 3
        lda ct_level_next+VOICE ; 3
        sta ct_level_at+VOICE   ; 3
        jmp read_level          ; 3
.endmacro

; The codes that are not notes. Y has the code.
.macro obey_code
not_a_note:
    .if USES_ACT
        cpy #CT_CODE_TIMBRE
        bcc :+
        call_for_voice ct_act
        jmp dispatch
:
    .endif
    .if USES_END
        cpy #CT_CODE_END
        bcc :+
        jmp ct_end
:
    .endif
    .if USES_RELEVEL
        cpy #CT_CODE_RELEVEL
        bcs start_level
    .endif
        call_for_voice ct_rest
        jmp done
.endmacro

.macro play_level
    .if USES_TIMBRE || USES_LEVEL_LOOP
level_command:
      .if USES_LEVEL_LOOP
        cmp #LEVEL_LOOP
        bcc :+
        loop_back ct_level_at, read_level
:
      .endif
      .if USES_TIMBRE
        asl a                   ; 2
        asl a                   ; 2
        asl a                   ; 2
        asl a                   ; 2
        sta ct_timbre+VOICE     ; 3
        bcs next_level          ; 3     always: LEVEL_TIMBRE has bit 4 set
      .endif
    .endif
level:  dec ct_level_wait+VOICE ; 5
        bne pitch               ; 3, or 2
next_level:
        advance_voice ct_level_at
read_level:
        lda (ct_level_at+VOICE_X) ; 6
    .if USES_SILENT_END
        bne :+                  ; 3
        sta ct_pitch_wait+VOICE ;       nobody hears the rest of the pitch envelope
:
    .endif
    .if USES_TIMBRE || USES_LEVEL_LOOP
        cmp #LEVEL_TIMBRE       ; 2
        bcs level_command       ; 2
    .endif
        tay                     ; 2
        and #$0F                ; 2
        ora ct_timbre+VOICE     ; 3
        sta APU_LEVEL+VOICE     ; 4
        tya                     ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        sta ct_level_wait+VOICE ; 3
.endmacro

; The pitch envelope bytes from PITCH_DELTA up. A has the byte.
.macro obey_pitch_command
    .if USES_DELTA
        cmp #PITCH_WAIT         ; 2
        bcc delta               ; 2, or 3
    .endif
        cmp #PITCH_LEAP         ; 2
        bcs :+                  ; 2, or 3
        and #$1F                ; 2
        sta ct_pitch_wait+VOICE ; 3
        bcc done                ; 3     always
:
    .if USES_LEAP || USES_RAW
        cmp #PITCH_LOOP         ; 2
        bcc operand             ; 2
    .endif
        loop_back ct_pitch_at, read_pitch
    .if USES_LEAP || USES_RAW
operand:
        lsr a                   ; carry is set for PITCH_RAW
        advance_voice ct_pitch_at
        lda (ct_pitch_at+VOICE_X)
      .if USES_LEAP
        .if USES_RAW
        bcs raw
        .endif
        sbc #128-1
        jmp bend
      .endif
      .if USES_RAW
raw:    write_period_lo
        advance_voice ct_pitch_at
        lda (ct_pitch_at+VOICE_X)
        jmp period_hi
      .endif
    .endif
    .if USES_DELTA
delta:  sbc #PITCH_DELTA+32-1   ; 2     carry is clear, and is left set unless the change is negative
bend:
      .if HAS_PERIOD_HI
        ldy #0                  ; 2
        bcs :+                  ; 3, or 2
        dey                     ; 2
:
      .endif
        clc                     ; 2
        adc ct_period+VOICE     ; 3
        write_period_lo
      .if HAS_PERIOD_HI
        tya                     ; 2
        adc ct_period+1+VOICE   ; 3
      .endif
        jmp period_hi           ; 3
    .endif
.endmacro

.macro play_pitch
        dec ct_pitch_wait+VOICE ; 5
    .if USES_LEAP && USES_RAW
        beq :+                  ;       too far for a branch
        jmp done
:
    .else
        bne done                ; 3, or 2
    .endif
        inc ct_pitch_wait+VOICE ; 5
        advance_voice ct_pitch_at
read_pitch:
        lda (ct_pitch_at+VOICE_X) ; 6
        bpl from_note           ; 3, or 2
        obey_pitch_command
    .if USES_ARPEGGIO
arpeggio:
        adc ct_note+VOICE       ; 3     with the carry; leaves it clear
        sbc #PITCH_ARPEGGIO+32  ; 2     takes that carry out again; leaves it set
        tay                     ; 2
        lda #PERIOD_BIAS-1      ; 2
        bne look_up             ; 3     always
from_note:
        cmp #PITCH_ARPEGGIO     ; 2
        bcs arpeggio            ; 2, or 3
    .else
from_note:
        clc                     ; 2
    .endif
        ldy ct_note+VOICE       ; 3
look_up:
        adc ct_periods_lo,y     ; 4
        write_period_lo
    .if HAS_PERIOD_HI
        lda ct_periods_hi,y     ; 4
        adc #0                  ; 2
    .endif
period_hi:
    .if HAS_PERIOD_HI
        write_period_hi
    .endif
.endmacro

; `voices` has a bit for each voice that the code in this scope serves.
.macro choose_features lane, voices
LANE            = lane
DELAY           = (::CT_DELAYS >> lane) & 15
HAS_PERIOD_HI   = voices <> 8
USES_SHORT      = ::CT_VOICES_SHORT & voices
USES_INTERVAL   = ::CT_VOICES_INTERVAL & voices
USES_REST       = ::CT_VOICES_REST & voices
USES_RELEVEL    = ::CT_VOICES_RELEVEL & voices
USES_END        = ::CT_VOICES_END & voices
USES_ACT        = ::CT_VOICES_ACT & voices
USES_LEGATO     = ::CT_VOICES_LEGATO & voices
USES_TIMBRE     = ::CT_VOICES_TIMBRE & voices
USES_LEVEL_LOOP = ::CT_VOICES_LEVEL_LOOP & voices
USES_PLAIN      = ::CT_VOICES_PLAIN & voices
USES_PITCH      = ::CT_VOICES_PITCH & voices
USES_ARPEGGIO   = ::CT_VOICES_ARPEGGIO & voices
USES_DELTA      = ::CT_VOICES_DELTA & voices
USES_LEAP       = ::CT_VOICES_LEAP & voices
USES_RAW        = ::CT_VOICES_RAW & voices
USES_SILENT_END = ::CT_VOICES_SILENT_END & voices
NOT_ONLY_NOTES  = USES_REST || USES_RELEVEL || USES_END || USES_ACT
.endmacro

; A voice's envelopes. When its stream falls due, this leaves for `due`, which `play_stream` defines.
.macro play_envelopes name, due, lane, voices
    .if CT_VOICES_USED & voices
      .scope name
        choose_features lane, voices
        dec ct_wait+VOICE       ; 5
        bne level               ; 3, or 2
        jmp due                 ; 3
        play_level
pitch:
        .if USES_PITCH
        play_pitch
        .endif
done:
      .endscope
    .endif
.endmacro

.macro play_stream name, due, lane, voices
    .if CT_VOICES_USED & voices
due:  .scope
        choose_features lane, voices
level           = name::level
read_level      = name::read_level
done            = name::done
        take_note level
        start_note
        .if NOT_ONLY_NOTES
        obey_code
        .endif
      .endscope
    .endif
.endmacro

.macro each_voice play
    .if CT_UNROLLED
        play noise, noise_due, 12, 8
        play triangle, triangle_due, 8, 4
        play pulse_2, pulse_2_due, 4, 2
        play pulse_1, pulse_1_due, 0, 1
    .else
        play any_voice, any_voice_due, 0, 15
    .endif
.endmacro

.segment CT_CODE_SEGMENT

; ct_update: play one frame. Does nothing while stopped or paused.   Clobbers: A, X, Y.
ct_update:
        bit ct_state            ; 3
        bmi :+                  ; 3
        rts
:
.if CT_UNROLLED
        ldx #0                  ; 2
        each_voice play_envelopes
.else
        ldx #LANE_NOISE
ct_voice:
        each_voice play_envelopes
        previous_voice
        bmi ct_voices_done
        jmp ct_voice
.endif
ct_voices_done:

; A lane of events has a stream like a voice's, whose notes mean something else. Idle, each takes 8 cycles.
.if CT_USE_DPCM
        ; A note is a row of the DPCM tables: first the rows that start a sample, then those that stop
        ; one, then those that only load the output level.
    .scope
        choose_features ::LANE_DPCM, 16
        dec ct_wait+LANE_DPCM
        bne idle
      .if ::CT_UNROLLED = 0
        ldx #LANE_DPCM
      .endif
        take_note idle
        cpy #CT_CODE_REST
        bcs idle
      .if ::CT_USE_DPCM_LOAD
        lda ct_dpcm_loads,y
        bmi :+
        sta APU_DPCM_LOAD
:       cpy #CT_DPCM_STARTS + CT_DPCM_STOPS
        bcs idle
      .endif
        lda #ENABLE_TONES
        sta APU_ENABLE
      .if ::CT_DPCM_STOPS
        cpy #CT_DPCM_STARTS
        bcs idle
      .endif
      .if ::CT_USE_BANKS
        lda ct_dpcm_banks,y
        sta CT_SAMPLE_BANK
      .endif
        lda ct_dpcm_rates,y
        sta APU_DPCM_RATE
        lda ct_dpcm_starts,y
        sta APU_DPCM_START
        lda ct_dpcm_lengths,y
        sta APU_DPCM_LENGTH
        lda #ENABLE_ALL
        sta APU_ENABLE
idle:
    .endscope
.endif

.if CT_USE_CLOCKS
        ; FamiTracker 0.4.6 hurries a sweep by clocking the frame counter. A note says how often a frame.
        dec ct_wait+LANE_CLOCKS
        bne @count
        ldx #LANE_CLOCKS
        jsr ct_read_note
        lda ct_duration+LANE_CLOCKS
        sta ct_wait+LANE_CLOCKS
        cpy #CT_CODE_REST
        bcs @count
        sty ct_clocks
@count: ldy ct_clocks
        beq @clocked
@clock: jsr ct_clock_units
        dey
        bne @clock
@clocked:
.endif
        rts                     ; 6

        each_voice play_stream

.if CT_USE_CLOCKS || CT_USE_SWEEP
; ct_clock_units: clock the envelopes, counters and sweeps once, now.   Clobbers: A.
ct_clock_units:
        lda #FRAME_CLOCK_NOW
        sta APU_FRAME
        lda #FRAME_NO_IRQ
        sta APU_FRAME
        rts
.endif

; ---- Streams ----

.if CT_VOICES_ACT
; ct_act: obey a timbre or an action, which must not be done ahead of its note, and read on.
; In: X, the lane; Y, the code.   Out and clobbers: as ct_read_note.
ct_act:
    .if CT_USE_ACTIONS
        cpy #CT_CODE_ACTION
        bcc @timbre
        advance_stream
        lda (ct_stream,x)
      .if CT_USE_SWEEP
        cpy #CT_CODE_ACTION + 1
        bcc @strike
        sta APU_SWEEP,x
        tay
        bpl ct_read_on
        jsr ct_clock_units      ; as the trackers do, so that the sweep takes its new settings at once
        bne ct_read_on          ; always
      .endif
@strike:
        sta APU_PERIOD_HI,x
        and #7
        sta ct_period+1,x
        bpl ct_read_on          ; always
    .endif
@timbre:
    .if CT_CODE_ACTION > CT_CODE_TIMBRE
        lda ct_timbres-CT_CODE_TIMBRE,y
        sta ct_timbre,x
        jmp ct_read_on
    .endif
.endif

; ct_read_note: read on from a lane's last note, through the tokens that prepare the next and through calls.
; In: X, the lane.   Out: Y, the first code that is neither; carry clear.   Clobbers: A.
; Cycles: 48 with jsr and rts, when a note comes at once and no call ends.
ct_read_note:
.if CT_STACK_FRAMES
        lda ct_left,x           ; 4
        beq ct_read_on          ; 2, or 3
        dec ct_left,x           ; 6
        bne ct_read_on          ; 3, or 2 and 34 to return from a call
        dec ct_depth,x
        ldy ct_depth,x
        lda ct_stack_lo,y
        sta ct_stream,x
        lda ct_stack_hi,y
        sta ct_stream+1,x
        lda ct_stack_left,y
        sta ct_left,x
.endif
ct_read_on:
        advance_stream
ct_read_here:
        lda (ct_stream,x)       ; 6
        tay                     ; 2
        cmp #CT_CODE_DURATION   ; 2
        bcs @prepare            ; 2, or 3
        rts                     ; 6
@prepare:                       ; A keeps the code as far as the calls
        ; A code for a pair lies in the ranges of both its halves.
.if CT_CODE_LEVEL > CT_CODE_DURATION
        unless_below CT_CODE_LEVEL, @not_duration
        lda ct_durations-CT_CODE_DURATION,y
        sta ct_duration,x
    .if CT_CODE_LEVEL > CT_CODE_TIMED_LEVEL
        cpy #CT_CODE_TIMED_LEVEL
    .endif
        bcc ct_read_on
@not_duration:
.endif
.if CT_CODE_PITCH > CT_CODE_TIMED_LEVEL
        unless_below CT_CODE_PITCH, @not_level
        lda ct_levels_lo-CT_CODE_TIMED_LEVEL,y
        sta ct_level_next,x
        lda ct_levels_hi-CT_CODE_TIMED_LEVEL,y
        sta ct_level_next+1,x
    .if CT_CODE_PITCH > CT_CODE_INSTRUMENT
        cpy #CT_CODE_INSTRUMENT
    .endif
        bcc ct_read_on
@not_level:
.endif
.if CT_CODE_NEAR_CALL > CT_CODE_INSTRUMENT
        unless_below CT_CODE_NEAR_CALL, @not_pitch
        lda ct_pitches_lo-CT_CODE_INSTRUMENT,y
        sta ct_pitch_next,x
        lda ct_pitches_hi-CT_CODE_INSTRUMENT,y
        sta ct_pitch_next+1,x
        bcc ct_read_on
@not_pitch:
.endif
.if CT_CODE_FAR_CALL > CT_CODE_NEAR_CALL
        unless_below CT_CODE_FAR_CALL, @not_near
        sbc #<(CT_CODE_NEAR_CALL - 2)   ; the number of notes
        ldy #$FF
        bne @call
@not_near:
.endif
.if CT_CODE_ANY_LEVEL > CT_CODE_FAR_CALL
        unless_below CT_CODE_ANY_LEVEL, @not_call
        sbc #<(CT_CODE_ANY_LEVEL - 1)   ; the distance's high byte, which is negative
        tay
        advance_stream
        lda (ct_stream,x)
@call:  sty ct_call_page
        sta ct_call_notes
        advance_stream
    .if CT_STACK_FRAMES
        tay
        beq @jump               ; 0 notes close the song's loop
        lda ct_left,x
        beq @push
        sec
        sbc ct_call_notes
        beq @jump               ; nothing is left to come back to
        bcc @jump
@push:  ldy ct_depth,x
        inc ct_depth,x
        sta ct_stack_left,y
        lda ct_stream,x
        sta ct_stack_lo,y
        lda ct_stream+1,x
        sta ct_stack_hi,y
        lda ct_call_notes
        sta ct_left,x
    .endif
@jump:  lda (ct_stream,x)
        clc
        adc ct_stream,x
        sta ct_stream,x
        lda ct_call_page
        adc ct_stream+1,x
        sta ct_stream+1,x
        jmp ct_read_here
@not_call:
.endif

.if CT_CODES > CT_CODE_ANY_LEVEL
        advance_stream          ; the rest all have an operand
    .if CT_CODE_ANY_PITCH > CT_CODE_ANY_LEVEL
        unless_below CT_CODE_ANY_PITCH, @not_any_level
        lda (ct_stream,x)
        adc #<ct_level_pool
        sta ct_level_next,x
        tya
        adc #>(ct_level_pool + (256 - CT_CODE_ANY_LEVEL) * 256)
        sta ct_level_next+1,x
        jmp ct_read_on
@not_any_level:
    .endif
    .if CT_CODE_ANY_DURATION > CT_CODE_ANY_PITCH
        unless_below CT_CODE_ANY_DURATION, @not_any_pitch
        lda (ct_stream,x)
        adc #<(ct_pitch_pool - 1)
        sta ct_pitch_next,x
        tya
        adc #>(ct_pitch_pool - 1 + (256 - CT_CODE_ANY_PITCH) * 256)
        sta ct_pitch_next+1,x
        jmp ct_read_on
@not_any_pitch:
    .endif
    .if CT_CODES > CT_CODE_ANY_DURATION
        lda (ct_stream,x)
        sta ct_duration,x
        jmp ct_read_on
    .endif
.endif

; ---- The game's calls ----

; ct_play: start a song. A number that the soundtrack does not have is ignored.
; In: A, counted from 0.   Clobbers: A, X, Y.
ct_play:
        cmp #CT_PARTS
        bcs @done
.if CT_PARTS > 1
        pha
        jsr ct_stop
        pla
.else
        jsr ct_stop
.endif
@continue:
.if CT_PARTS > 1
@header = ct_pitch_at           ; free until the first note
        tay
        lda ct_parts_lo,y
        sta @header
        lda ct_parts_hi,y
        sta @header+1
.endif
        ldy #2 * (4 + EVENT_LANES) - 1
@lane:  ldx ct_lanes-1,y
        lda ct_lanes,y
        sta ct_depth,x
.if CT_PARTS > 1
        lda (@header),y
        sta ct_stream+1,x
        dey
        lda (@header),y
.else
        lda ct_part_0,y
        sta ct_stream+1,x
        dey
        lda ct_part_0,y
.endif
        sta ct_stream,x
        lda #0
        sta ct_left,x
        lda #1
        sta ct_wait,x
        dey
        bpl @lane
.repeat 5, voice
    .if (CT_DELAYS >> (4 * voice)) & 15
        ldx #4 * voice
        jsr ct_read_note
        sty ct_next_code+voice
    .endif
.endrepeat
        lda #STATE_PLAYING      ; last, as ct_update may interrupt all of the above
        sta ct_state
@done:  rts

.if CT_USE_BANKS
; ct_continue: as ct_play, but the voices sound on. For a song that is split across banks.
ct_continue = @continue
.export ct_continue
.endif

; ct_end: the stream has ended the song, or this part of it.   In: Y, the code.
ct_end:
.if CT_CODE_TIMBRE > CT_CODE_END + 1
        cpy #CT_CODE_END
        beq ct_stop
        jmp CT_NEXT_PART
.endif

; ct_init: prepare the chip and the driver, whatever RAM holds. Call it once, before any other routine.
; In: A, the console's region, which a driver for one region does not need.
; ct_stop: end the song.   Both clobber A and X.
ct_init:
ct_stop:
        lda #0
        sta ct_state
        sta APU_ENABLE
.if CT_USE_DPCM || CT_USE_BANKS
        sta APU_DPCM_LOAD
.endif
        lda #FRAME_NO_IRQ
        sta APU_FRAME
        lda #SWEEP_OFF
        sta APU_SWEEP
        sta APU_SWEEP+4
        ldx #LANE_NOISE
@voice: lda #TIMBRE_PLAIN
        sta ct_timbre,x
        sta ct_period+1,x       ; no period's, so the first note writes it and loads the length counter
        jsr ct_rest
        previous_voice
        bpl @voice
        lda #TIMBRE_TRIANGLE
        sta ct_timbre+LANE_TRIANGLE

; ct_pause: silence the song and hold its place. A sample that is playing is cut.   Clobbers: A.
ct_pause:
        bit ct_state
        bpl :+
        lsr ct_state            ; in one instruction, as ct_update may interrupt and end the song
:       lda #TIMBRE_PLAIN
        sta APU_LEVEL
        sta APU_LEVEL+4
        sta APU_LEVEL+LANE_NOISE
        lda #TIMBRE_TRIANGLE
        sta APU_LEVEL+LANE_TRIANGLE
.if CT_USE_ACTIONS
        lda ct_period+1+LANE_TRIANGLE
        and #7
        sta APU_PERIOD_HI+LANE_TRIANGLE ; a running linear counter takes the 0 only with this write
.endif
        lda #ENABLE_TONES
        sta APU_ENABLE
.if CT_UNROLLED
        sta APU_PERIOD_HI+LANE_NOISE    ; loads its length counter, which the noise's own code never does
.endif
        rts

; ct_resume: go on after ct_pause, in the middle of the notes that were held.   Clobbers: A, X.
ct_resume:
        bit ct_state
        bvc @done
        ldx #LANE_NOISE
@voice: lda (ct_level_at,x)
        jsr ct_write_volume
        previous_voice
        bpl @voice
        lda #STATE_PLAYING
        sta ct_state
@done:  rts

; ct_rest: silence a voice and stop its envelopes.   In: X.   Clobbers: A.
ct_rest:
        lda #<ct_silence
        sta ct_level_at,x
        lda #>ct_silence
        sta ct_level_at+1,x
        lda #0
ct_silence = * - 1              ; that operand is also an envelope: volume 0, held
        sta ct_level_wait,x
        sta ct_pitch_wait,x
ct_write_volume:
        and #$0F
        ora ct_timbre,x
        sta APU_LEVEL,x
        rts
