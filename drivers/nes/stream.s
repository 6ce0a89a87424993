; Reading a lane's stream.                                                     SPDX-License-Identifier: MIT-0

; Leaves for `other` if the code in Y is `limit` or more, and otherwise goes on with carry clear.
.macro unless_below limit, other
    .if limit < CT_CODES
        cpy #limit              ; 2
        bcs other               ; 2, or 3
    .else
        clc                     ; 2
    .endif
.endmacro

; Chooses the next note's envelope from a table, by the code in Y.
.macro choose_listed next, next_hi, mode, table, table_hi, first_code
        lda table-first_code,y  ; 4
        sta next,x              ; 4
    .if mode <> CT_BY_INDEX
        lda table_hi-first_code,y ; 4
        sta next_hi,x           ; 4
    .endif
.endmacro

; Chooses it by its offset, whose low byte is in A and whose page the code in Y gives. The carry must be clear.
.macro choose_any next, next_hi, mode, first_byte, first_code
    .if mode = CT_BY_INDEX
        adc #1                  ; 2     index 0 is kept for "none"
        sta next,x              ; 4
    .else
        adc #<(first_byte)      ; 2
        sta next,x              ; 4
        tya                     ; 2
        adc #>(first_byte + (256 - first_code) * 256) ; 2
        sta next_hi,x           ; 4
    .endif
.endmacro

.macro return_from_call
        dec ct_depth,x          ; 6
        ldy ct_depth,x          ; 4
        lda ct_stack_lo,y       ; 4
        sta ct_stream,x         ; 4
        lda ct_stack_hi,y       ; 4
        sta ct_stream+1,x       ; 4
        lda ct_stack_left,y     ; 4
        sta ct_left,x           ; 4
.endmacro

; In: A, the notes to play; ct_scratch+1, the distance's high byte. The stream is one byte before its low byte.
.macro enter_call
        .local @push, @jump
        advance_stream          ; 9
    .if CT_STACK_FRAMES
        sta ct_scratch          ; 3
        tay                     ; 2
        beq @jump               ; 2     0 notes close the song's loop
        lda ct_left,x           ; 4
        beq @push               ; 3, or 2
        sec                     ; 2
        sbc ct_scratch          ; 3
        beq @jump               ; 2     nothing is left to come back to
        bcc @jump               ; 2
@push:  ldy ct_depth,x          ; 4
        inc ct_depth,x          ; 6
        sta ct_stack_left,y     ; 5
        lda ct_stream,x         ; 4
        sta ct_stack_lo,y       ; 5
        lda ct_stream+1,x       ; 4
        sta ct_stack_hi,y       ; 5
        lda ct_scratch          ; 3
        sta ct_left,x           ; 4
    .endif
@jump:  load_stream             ; 6
        clc                     ; 2
        adc ct_stream,x         ; 4
        sta ct_stream,x         ; 4
        lda ct_scratch+1        ; 3
        adc ct_stream+1,x       ; 4
        sta ct_stream+1,x       ; 4
    .if CT_STREAM_MODE = CT_BY_PAGE
        sta ct_page+1           ; 3
    .endif
        jmp ct_read_here        ; 3
.endmacro

; ct_read_note: read on from a lane's last note, through the tokens that prepare the next and through calls.
; In: X, the lane.   Out: Y, the first code that is neither, and 1 more in ct_next_code; carry clear.   Clobbers: A.
; Cycles: 40 with rts, when a note comes at once and outside any call.
.macro read_note_routine
ct_read_note:
    .if CT_STACK_FRAMES
        lda ct_left,x           ; 4
        beq @open               ; 2, or 3
        dec ct_left,x           ; 6
        bne @open               ; 3, or 2
        return_from_call        ; 34
    .endif
@open:  open_stream
ct_read_on:
        advance_stream          ; 9
ct_read_here:
        load_stream             ; 6
        tay                     ; 2
        cmp #CT_CODE_DURATION   ; 2
        bcs @prepare            ; 2, or 3
    .if CT_DELAYS
        adc #1                  ; 2
        sta ct_next_code,x      ; 4
    .endif
        rts                     ; 6
@prepare:                       ; A keeps the code as far as the calls
        ; A code for a pair lies in the ranges of both its halves.
    .if CT_CODE_LEVEL > CT_CODE_DURATION
        unless_below CT_CODE_LEVEL, @not_duration
        lda ct_durations-CT_CODE_DURATION,y ; 4
        sta ct_duration,x       ; 4
      .if CT_CODE_LEVEL > CT_CODE_TIMED_LEVEL
        cpy #CT_CODE_TIMED_LEVEL ; 2
      .endif
        bcc ct_read_on          ; 3, or 2
@not_duration:
    .endif
    .if CT_CODE_PITCH > CT_CODE_TIMED_LEVEL
        unless_below CT_CODE_PITCH, @not_level
        choose_listed ct_level_next, ct_level_next_hi, CT_LEVEL_MODE, ct_levels, ct_levels_hi, CT_CODE_TIMED_LEVEL
      .if CT_CODE_PITCH > CT_CODE_INSTRUMENT
        cpy #CT_CODE_INSTRUMENT ; 2
      .endif
        bcc ct_read_on          ; 3, or 2
@not_level:
    .endif
    .if CT_CODE_NEAR_CALL > CT_CODE_INSTRUMENT
        unless_below CT_CODE_NEAR_CALL, @not_pitch
        choose_listed ct_pitch_next, ct_pitch_next_hi, CT_PITCH_MODE, ct_pitches, ct_pitches_hi, CT_CODE_INSTRUMENT
        bcc ct_read_on          ; 3     always
@not_pitch:
    .endif
    .if CT_CODE_FAR_CALL > CT_CODE_NEAR_CALL
        unless_below CT_CODE_FAR_CALL, @not_near
        sbc #<(CT_CODE_NEAR_CALL - 2) ; 2       the number of notes
        ldy #$FF                ; 2
        sty ct_scratch+1        ; 3
        bne @call               ; 3     always
@not_near:
    .endif
    .if CT_CODE_ANY_LEVEL > CT_CODE_FAR_CALL
        unless_below CT_CODE_ANY_LEVEL, @not_call
        sbc #<(CT_CODE_ANY_LEVEL - 1) ; 2       the distance's high byte, which is negative
        sta ct_scratch+1        ; 3
        advance_stream          ; 9
        load_stream             ; 6
@call:  enter_call
@not_call:
    .endif

    .if CT_CODES > CT_CODE_ANY_LEVEL
        read_operand            ; 15    the rest all have one
      .if CT_CODE_ANY_PITCH > CT_CODE_ANY_LEVEL
        unless_below CT_CODE_ANY_PITCH, @not_any_level
        choose_any ct_level_next, ct_level_next_hi, CT_LEVEL_MODE, ct_level_pool+1-CT_DEFERS, CT_CODE_ANY_LEVEL
        jmp ct_read_on          ; 3
@not_any_level:
      .endif
      .if CT_CODE_ANY_DURATION > CT_CODE_ANY_PITCH
        unless_below CT_CODE_ANY_DURATION, @not_any_pitch
        choose_any ct_pitch_next, ct_pitch_next_hi, CT_PITCH_MODE, ct_pitch_pool-1, CT_CODE_ANY_PITCH
        jmp ct_read_on          ; 3
@not_any_pitch:
      .endif
      .if CT_CODES > CT_CODE_ANY_DURATION
        sta ct_duration,x       ; 4
        jmp ct_read_on          ; 3
      .endif
    .endif
.endmacro
