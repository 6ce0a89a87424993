; Reading a lane's stream.                                                     SPDX-License-Identifier: MIT-0

WITHHELD_CYCLES = 4 * 22 * CT_MUSIC_SHAPES

; Goes on if the music writes voice X itself.   Clobbers: Y.
.macro unless_withheld other
    .if CT_MIXER
        ldy ct_route,x
        bne other
    .endif
.endmacro

; The music's last strike or sweep on voice X is not to be heard.   Clobbers: A.
.macro forget_strike
        lda ct_strike,x
        and #$F8
        sta ct_strike,x
.endmacro

; ct_act: obey a timbre and actions, which must not be done ahead of their note, and read that. They come in
; the order timbre, sweep, strike, with no call among them.
; In: X, the lane; Y, the code.   Out and clobbers: as ct_read_note.
.macro act_routine
    .if CT_USE_ACTIONS = 0
ct_act: lda ct_timbres-CT_CODE_TIMBRE,y
        sta ct_timbre,x
        jmp ct_read_on
    .else
ct_act:
      .if CT_CODE_ACTION > CT_CODE_TIMBRE
        cpy #CT_CODE_ACTION
        bcs @action
        lda ct_timbres-CT_CODE_TIMBRE,y
        sta ct_timbre,x
      .elseif CT_USE_SWEEP
        jmp @action
      .endif
      .if CT_CODE_ACTION > CT_CODE_TIMBRE || CT_USE_SWEEP
@next:  advance_stream
        lda (ct_stream,x)
        tay
        cpy #CT_CODE_ACTION
        bcs @action
        rts
      .endif
@action:
        advance_stream
        lda (ct_stream,x)
      .if CT_USE_SWEEP
        cpy #CT_CODE_ACTION + 1
        bcc @strike
        .if CT_MIXER
        sta ct_sweep,x
        .endif
        .if CT_IS_MUSIC
        unless_withheld @note_sweep
        sta APU_SWEEP,x
          .if CT_SWEEPS_CLOCK
        tay
        bpl @next
        jsr ct_clock_units      ; as the trackers do, so that the sweep takes its new settings at once
        bne @next               ; always
          .else
        bcs @next               ; always
          .endif
        .endif
        .if CT_MIXER
@note_sweep:
        lda #SWEPT
        sta ct_strike,x
        bne @next               ; always
        .endif
      .endif
@strike:
      .if CT_STRIKES_CLOCK
        cpx #LANE_TRIANGLE
        bcs :+
        tay
        jsr ct_clock_units
        tya
:
      .endif
      .if CT_IS_MUSIC
        unless_withheld @note_strike
        sta APU_PERIOD_HI,x
        and #7
        sta ct_period+1,x
        bpl ct_read_on          ; always
      .endif
      .if CT_MIXER
@note_strike:                   ; takes WITHHELD_CYCLES / 4 longer than the write, at most
        tay
        eor ct_strike,x
        and #$F8
        eor ct_strike,x
        ora #STRUCK
        sta ct_strike,x
        tya
        and #7
        sta ct_period+1,x
        bpl ct_read_on          ; always
      .endif
    .endif
.endmacro

; ct_read_note: read on from a lane's last note, through the tokens that prepare the next and through calls.
; In: X, the lane.   Out: Y, the first code that is neither; carry clear.   Clobbers: A.
; Cycles: 48 with jsr and rts, when a note comes at once and no call ends.
.macro read_note_routine
PITCH_BEHIND = 1 - CT_QUICK     ; a note steps onto its pitch envelope, unless it starts quickly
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
        adc #<(ct_pitch_pool - PITCH_BEHIND)
        sta ct_pitch_next,x
        tya
        adc #>(ct_pitch_pool - PITCH_BEHIND + (256 - CT_CODE_ANY_PITCH) * 256)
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
.endmacro
