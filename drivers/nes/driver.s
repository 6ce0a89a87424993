; cartune's NES sound driver.                                          SPDX-License-Identifier: MIT-0
;
; The compiler has resolved every tracker effect, so the driver only follows three kinds of list:
;   a stream for each lane: notes, and what they are to be played with;
;   level envelopes, which write a voice's first register;
;   pitch envelopes, which write its period.
; docs/nes-format.md specifies the bytes. The compiler defines every CT_ symbol and ct_ table that is not
; defined here, and a feature that the soundtrack does not use assembles to nothing.
;
; X is the lane throughout: 0, 4, 8 and 12 for the tone voices, which is also the offset of their
; registers, and 16, 18 and 20 for the lanes of events. Cycle counts leave out page crossings.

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
LANE_AHEAD      = LANE_CLOCKS + 2 * CT_USE_CLOCKS
EVENT_LANES     = CT_USE_DPCM + CT_USE_CLOCKS + CT_USE_READ_AHEAD

STATE_PAUSED    = $40           ; 0 is stopped
STATE_PLAYING   = $C0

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

.segment "ZEROPAGE"
ct_state:       .res 1
; Each block has four bytes for every tone voice, and the last three have two for every lane of events.
ct_level_at:    .res 2          ; the envelope byte last read
ct_pitch_at:    .res 2 + 12     ; likewise
ct_level_next:  .res 2          ; the next note's envelope; page 0 lets the last one go on
ct_pitch_next:  .res 2 + 12     ; the byte before the next note's envelope; page 0 holds the note's period
ct_left:        .res 1          ; notes left in the current call, or 0 outside any
ct_depth:       .res 1          ; the lane's next free entry in the call stack
ct_period:      .res 2 + 12 + 2 * EVENT_LANES   ; as last written
ct_stream:      .res 2          ; the next token
ct_note:        .res 1
ct_timbre:      .res 1 + 12 + 2 * EVENT_LANES
ct_wait:        .res 1          ; frames until the next note
ct_duration:    .res 1
ct_level_wait:  .res 1
ct_pitch_wait:  .res 1 + 12 + 2 * EVENT_LANES
ct_call_notes:  .res 1          ; scratch
ct_call_page:   .res 1          ; scratch
.if CT_USE_CLOCKS
ct_clocks:      .res 1
.endif

.segment "BSS"
ct_stack_lo:    .res CT_STACK_FRAMES
ct_stack_hi:    .res CT_STACK_FRAMES
ct_stack_left:  .res CT_STACK_FRAMES

; Moves a lane's pointer on by one. 9 cycles.
.macro advance pointer
        inc pointer,x
        bne :+
        inc pointer+1,x
:
.endmacro

; Leaves for `other` if the code in A is `limit` or more, and otherwise goes on with carry clear.
.macro unless_below limit, other
    .if limit < CT_CODES
        cmp #limit
        bcs other
    .else
        clc
    .endif
.endmacro

; Writes the period's high byte in A, but only if it has changed. 7 cycles, or 15 with the write.
.macro write_period_hi
        cmp ct_period+1,x
        beq :+
        sta ct_period+1,x
        sta APU_PERIOD_HI,x
:
.endmacro

.macro previous_voice
        dex
        dex
        dex
        dex
.endmacro

.segment "CODE"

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
        tya
        pha
        jsr ct_read_ahead       ; so that the first frame is not the worst
        pla
        tay
        dey
        bpl @lane
        lda #STATE_PLAYING      ; last, as ct_update may interrupt all of the above
        sta ct_state
@done:  rts

    .if CT_USE_BANKS
; ct_continue: as ct_play, but the voices sound on. For a song that is split across banks.
ct_continue = @continue
.export ct_continue
    .endif

; ct_init: prepare the chip and the driver, whatever RAM holds. Call it once, before any other routine.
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
        lda ct_state
        and #STATE_PAUSED
        sta ct_state
        lda #TIMBRE_PLAIN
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
        rts

; ct_resume: go on after ct_pause, in the middle of the notes that were held.   Clobbers: A, X.
ct_resume:
        lda ct_state
        beq @done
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

; ---- Once a frame ----

; The parts of ct_update that are not needed in every frame stand before it, within reach of its branches.
ct_not_a_note:
    .if CT_CODE_REST > CT_CODE_INTERVAL
        cpy #CT_CODE_REST
        bcs @no_pitch
        tya
        adc ct_note,x
        sec
        sbc #CT_CODE_INTERVAL + CT_MAX_INTERVAL
        tay
        clc
        bcc ct_start_note
@no_pitch:
    .endif
    .if CT_CODE_END > CT_CODE_RELEVEL || CT_CODE_TIMBRE > CT_CODE_END
        cpy #CT_CODE_RELEVEL
        bcs @no_rest
    .endif
        jsr ct_rest
        jmp ct_next_voice
@no_rest:
    .if CT_CODE_END > CT_CODE_RELEVEL
        beq ct_start_level
    .endif
    .if CT_CODE_TIMBRE > CT_CODE_END + 1
        cpy #CT_CODE_END
        beq @stop
        jmp CT_NEXT_PART
@stop:
    .endif
    .if CT_CODE_TIMBRE > CT_CODE_END
        jmp ct_stop
    .endif

ct_note_due:
        jsr ct_read_note
        cpy #CT_CODE_INTERVAL   ; 2
        bcs ct_not_a_note       ; 2
ct_start_note:                  ; carry is clear
        sty ct_note,x           ; 4
        lda ct_pitch_next+1,x   ; 4
    .if CT_USE_PLAIN_PITCH
        beq @plain              ; 2, or 3
    .endif
    .if CT_USE_PITCH_ENVELOPES
        sta ct_pitch_at+1,x     ; 4
        lda ct_pitch_next,x     ; 4
        sta ct_pitch_at,x       ; 4
        lda #1                  ; 2
        sta ct_pitch_wait,x     ; 4
    .endif
    .if CT_USE_PLAIN_PITCH
        bne ct_start_level      ; 3
@plain: sta ct_pitch_wait,x     ; 4     0 outlasts any note
        lda ct_periods_lo,y     ; 4
        adc #PERIOD_BIAS        ; 2
      .if CT_USE_DELTA
        sta ct_period,x         ; 4
      .endif
        sta APU_PERIOD_LO,x     ; 5
        lda ct_periods_hi,y     ; 4
        adc #0                  ; 2
        write_period_hi         ; 7
    .endif
ct_start_level:
        lda ct_level_next+1,x   ; 4
    .if CT_USE_LEGATO
        beq ct_level            ; 2
    .endif
        sta ct_level_at+1,x     ; 4
        lda ct_level_next,x     ; 4
        sta ct_level_at,x       ; 4
        jmp ct_read_level       ; 3

    .if CT_USE_LEVEL_TIMBRE || CT_USE_LEVEL_LOOP
ct_level_command:               ; carry is set
      .if CT_USE_LEVEL_TIMBRE && CT_USE_LEVEL_LOOP
        cmp #LEVEL_LOOP
        bcs @loop
      .endif
      .if CT_USE_LEVEL_TIMBRE
        asl a
        asl a
        asl a
        asl a
        sta ct_timbre,x
        bcs ct_next_level       ; always: LEVEL_TIMBRE has bit 4 set
      .endif
      .if CT_USE_LEVEL_LOOP
@loop:  clc
        adc ct_level_at,x
        sta ct_level_at,x
        bcs ct_read_level
        dec ct_level_at+1,x
        bcc ct_read_level
      .endif
    .endif

; ct_update: play one frame. Does nothing while stopped or paused.   Clobbers: A, X, Y.
; A voice with nothing to do takes 37 cycles: three countdowns and the loop.
ct_update:
        bit ct_state            ; 3
        bmi @playing            ; 3
        rts
@playing:
        ldx #LANE_NOISE         ; 2
ct_voice:
        dec ct_wait,x           ; 6
        beq ct_note_due         ; 2
ct_level:
        dec ct_level_wait,x     ; 6
        bne ct_pitch            ; 3, or 2
ct_next_level:
        advance ct_level_at     ; 9
ct_read_level:
        lda (ct_level_at,x)     ; 6
    .if CT_USE_SILENT_END
        bne @sounds             ; 3
        sta ct_pitch_wait,x     ;       nobody hears the rest of the pitch envelope
@sounds:
    .endif
    .if CT_USE_LEVEL_TIMBRE || CT_USE_LEVEL_LOOP
        cmp #LEVEL_TIMBRE       ; 2
        bcs ct_level_command    ; 2
    .endif
        tay                     ; 2
        and #$0F                ; 2
        ora ct_timbre,x         ; 4
        sta APU_LEVEL,x         ; 5
        tya                     ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        sta ct_level_wait,x     ; 4
ct_pitch:
    .if CT_USE_PITCH_ENVELOPES
        dec ct_pitch_wait,x     ; 6
        bne ct_next_voice       ; 3, or 2
        inc ct_pitch_wait,x     ; 6
        advance ct_pitch_at     ; 9
ct_read_pitch:
        lda (ct_pitch_at,x)     ; 6
        bmi ct_pitch_command    ; 2
      .if CT_USE_ARPEGGIO
        cmp #PITCH_ARPEGGIO     ; 2
        bcc @offset             ; 2, or 3
        adc ct_note,x           ; 4     with the carry; leaves it clear
        sbc #PITCH_ARPEGGIO+32  ; 2     takes that carry out again; leaves it set
        tay                     ; 2
        lda #PERIOD_BIAS-1      ; 2
        bne @look_up            ; 3
      .else
        clc                     ; 2
      .endif
@offset:
        ldy ct_note,x           ; 4
@look_up:
        adc ct_periods_lo,y     ; 4
      .if CT_USE_DELTA
        sta ct_period,x         ; 4
      .endif
        sta APU_PERIOD_LO,x     ; 5
        lda ct_periods_hi,y     ; 4
        adc #0                  ; 2
ct_pitch_hi:
        write_period_hi         ; 7
    .endif
ct_next_voice:
        previous_voice          ; 8
        bpl ct_voice            ; 3
    .if EVENT_LANES
        bmi ct_event_lanes      ; 3
    .else
        rts
    .endif

    .if CT_USE_PITCH_ENVELOPES
ct_pitch_command:
      .if CT_USE_DELTA
        cmp #PITCH_WAIT         ; 2
        bcc @delta              ; 2, or 3
      .endif
        cmp #PITCH_LEAP         ; 2
        bcs @rare               ; 2
        and #$1F                ; 2
        sta ct_pitch_wait,x     ; 4
        bcc ct_next_voice       ; 3
@rare:
      .if CT_USE_LEAP || CT_USE_RAW
        cmp #PITCH_LOOP         ; 2
        bcc @operand            ; 2
      .endif
        clc                     ; 2
        adc ct_pitch_at,x       ; 4
        sta ct_pitch_at,x       ; 4
        bcs ct_read_pitch       ; 3
        dec ct_pitch_at+1,x
        bcc ct_read_pitch
      .if CT_USE_LEAP || CT_USE_RAW
@operand:
        lsr a                   ; carry is set for PITCH_RAW
        advance ct_pitch_at
        lda (ct_pitch_at,x)
        .if CT_USE_LEAP && CT_USE_RAW
        bcc @leap
        .endif
        .if CT_USE_RAW
        sta ct_period,x
        sta APU_PERIOD_LO,x
        advance ct_pitch_at
        lda (ct_pitch_at,x)
        bcs ct_pitch_hi         ; always
        .endif
        .if CT_USE_LEAP
@leap:  sbc #128-1
        jmp @bend
        .endif
      .endif
      .if CT_USE_DELTA
@delta: sbc #PITCH_DELTA+32-1   ; 2     carry is clear, and is left set unless the change is negative
@bend:  ldy #0                  ; 2
        bcs @add                ; 2, or 3
        dey                     ; 2
@add:   clc                     ; 2
        adc ct_period,x         ; 4
        sta ct_period,x         ; 4
        sta APU_PERIOD_LO,x     ; 5
        tya                     ; 2
        adc ct_period+1,x       ; 4
        jmp ct_pitch_hi         ; 3
      .endif
    .endif

    .if EVENT_LANES
; A lane of events has a stream like a voice's, whose notes mean something else. Idle, each takes 8 cycles.
ct_event_lanes:
      .if CT_USE_DPCM
        ; A note is a row of the DPCM tables: first the rows that start a sample, then those that stop
        ; one, then those that only load the output level.
        dec ct_wait+LANE_DPCM
        bne @no_sample
        ldx #LANE_DPCM
        jsr ct_read_note
        cpy #CT_CODE_INTERVAL
        bcs @no_sample
        .if CT_USE_DPCM_LOAD
        lda ct_dpcm_loads,y
        bmi @no_load
        sta APU_DPCM_LOAD
@no_load:
        cpy #CT_DPCM_STARTS + CT_DPCM_STOPS
        bcs @no_sample
        .endif
        lda #ENABLE_TONES
        sta APU_ENABLE
        .if CT_DPCM_STOPS
        cpy #CT_DPCM_STARTS
        bcs @no_sample
        .endif
        .if CT_USE_BANKS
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
@no_sample:
      .endif

      .if CT_USE_CLOCKS
        ; FamiTracker 0.4.6 hurries a sweep by clocking the frame counter. A note says how often a frame.
        dec ct_wait+LANE_CLOCKS
        bne @count
        ldx #LANE_CLOCKS
        jsr ct_read_note
        cpy #CT_CODE_INTERVAL
        bcs @count
        sty ct_clocks
@count: ldy ct_clocks
        beq @clocked
@clock: jsr ct_clock_units
        dey
        bne @clock
@clocked:
      .endif

      .if CT_USE_READ_AHEAD
        ; A note names a lane whose next note falls in a busy frame, and which prepares for it now.
        dec ct_wait+LANE_AHEAD
        bne @done
        ldx #LANE_AHEAD
        jsr ct_read_note
        cpy #CT_CODE_INTERVAL
        bcs @done
        tya
        asl a
        tay
        ldx ct_lanes,y
        jmp ct_read_ahead
@done:
      .endif
        rts
    .endif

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

; ct_read_note: read a lane's stream through its next note, and set the lane waiting.
; In: X.   Out: Y, the note's code.   Clobbers: A.
; Cycles: 56 with jsr and rts when the note comes first and ends no call.
ct_read_note:
        lda (ct_stream,x)       ; 6
        cmp #CT_CODE_TIMBRE     ; 2
        bcc @note               ; 3
    .if CT_CODE_LEVEL > CT_CODE_TIMBRE
        cmp #CT_CODE_LEVEL
        bcc @act
        jsr ct_prepare
        cmp #CT_CODE_TIMBRE
        bcs @act
    .else
        jsr ct_prepare
    .endif
@note:  tay                     ; 2
        lda ct_duration,x       ; 4
        sta ct_wait,x           ; 4
    .if CT_STACK_FRAMES
        lda ct_left,x           ; 4
        beq @advance            ; 2
        dec ct_left,x           ; 6
        beq @return             ; 2
    .endif
@advance:
        advance ct_stream       ; 9
        rts                     ; 6

    .if CT_STACK_FRAMES
@return:
        sty ct_call_notes       ; 3
        dec ct_depth,x          ; 6
        ldy ct_depth,x          ; 4
        lda ct_stack_lo,y       ; 4
        sta ct_stream,x         ; 4
        lda ct_stack_hi,y       ; 4
        sta ct_stream+1,x       ; 4
        lda ct_stack_left,y     ; 4
        sta ct_left,x           ; 4
        ldy ct_call_notes       ; 3
        jmp @advance            ; 3
    .endif

    .if CT_CODE_LEVEL > CT_CODE_TIMBRE
@act:   tay
      .if CT_USE_ACTIONS
        cpy #CT_CODE_ACTION
        bcc @timbre
        advance ct_stream
        lda (ct_stream,x)
        .if CT_USE_SWEEP
        cpy #CT_CODE_ACTION + 1
        bcc @strike
        sta APU_SWEEP,x
        tay
        bpl @acted
        jsr ct_clock_units      ; as the trackers do, so that the sweep takes its new settings at once
        bne @acted              ; always
        .endif
@strike:
        sta APU_PERIOD_HI,x
        and #7
        sta ct_period+1,x
        bpl @acted              ; always
      .endif
@timbre:
      .if CT_CODE_ACTION > CT_CODE_TIMBRE
        lda ct_timbres-CT_CODE_TIMBRE,y
        sta ct_timbre,x
      .endif
@acted: advance ct_stream
        jmp ct_read_note
    .endif

; ct_read_ahead: read the tokens that only prepare a lane's next note, and follow calls.
; In: X.   Out: A, the first code that is not one of those; the stream is left on it.   Clobbers: Y.
ct_read_on:
        advance ct_stream       ; 9
ct_read_ahead:
        lda (ct_stream,x)       ; 6
        cmp #CT_CODE_LEVEL      ; 2
        bcs ct_prepare          ; 3
        rts

ct_prepare:
        tay                     ; 2
    .if CT_CODE_DURATION > CT_CODE_LEVEL
        unless_below CT_CODE_DURATION, @not_level
        lda ct_levels_lo-CT_CODE_LEVEL,y
        sta ct_level_next,x
        lda ct_levels_hi-CT_CODE_LEVEL,y
        sta ct_level_next+1,x
        bcc ct_read_on
@not_level:
    .endif
    .if CT_CODE_PITCH > CT_CODE_DURATION
        unless_below CT_CODE_PITCH, @not_duration
        lda ct_durations-CT_CODE_DURATION,y
        sta ct_duration,x
        bcc ct_read_on
@not_duration:
    .endif
    .if CT_CODE_NEAR_CALL > CT_CODE_PITCH
        unless_below CT_CODE_NEAR_CALL, @not_pitch
        lda ct_pitches_lo-CT_CODE_PITCH,y
        sta ct_pitch_next,x
        lda ct_pitches_hi-CT_CODE_PITCH,y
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
        advance ct_stream
        lda (ct_stream,x)
@call:  sty ct_call_page
        sta ct_call_notes
        advance ct_stream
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
        jmp ct_read_ahead
@not_call:
    .endif

    .if CT_CODES > CT_CODE_ANY_LEVEL
        advance ct_stream       ; the rest all have an operand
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
