; Reading a lane's stream as far as its next note.                             SPDX-License-Identifier: MIT-0
;
; The codes come in classes, each a range of values that starts at its CT_CODE_ symbol, so a chain of comparisons
; finds the class. Codes below CT_CODE_DURATION are returned to the caller. The others choose the duration and the
; envelopes of the notes to come, or call a phrase.
;
; A phrase is any earlier stretch of a stream. It has no return code: ct_left counts its notes down, and the caller's
; place and count wait on a stack. Everything here takes the lane in X.

; branch_if_at_least: leave for `other` if the code in Y is `limit` or more. Otherwise go on with the carry clear.
.macro branch_if_at_least limit, other
    .if limit < CT_CODES
        cpy #limit              ; 2
        bcs other               ; 2, or 3
    .else
        clc                     ; 2
    .endif
.endmacro

; choose_listed: choose the next notes' envelope from a table.   In: Y, the code.   Clobbers: A.   Keeps the carry.
.macro choose_listed next, next_hi, mode, table, table_hi, first_code
        lda table-first_code,y  ; 4
        sta next,x              ; 4
    .if mode <> CT_BY_INDEX
        lda table_hi-first_code,y ; 4
        sta next_hi,x           ; 4
    .endif
.endmacro

; choose_any: choose the next notes' envelope by its offset in the pool, which starts at `first_byte`.
; In: A, the offset's low byte; Y, the code, which is `first_code` plus its high byte; carry clear.   Clobbers: A.
.macro choose_any next, next_hi, mode, first_byte, first_code
    .if mode = CT_BY_INDEX
        adc #1                  ; 2     index 0 is kept for "none"
        sta next,x              ; 4
    .else
        adc #<(first_byte)      ; 2
        sta next,x              ; 4
        tya                     ; 2
        adc #>(first_byte + (256 - first_code) * 256) ; 2     also takes first_code away, modulo 256
        sta next_hi,x           ; 4
    .endif
.endmacro

; return_from_call: take the caller's place and count off the stack.   Clobbers: A, Y.   Cycles: 34.
.macro return_from_call
    .if CT_STACK_STRIDE = 1
        dec ct_depth,x          ; 6
        ldy ct_depth,x          ; 4
    .else
        lda ct_depth,x          ; 4
        sec                     ; 2
        sbc #CT_STACK_STRIDE    ; 2
        sta ct_depth,x          ; 4
        tay                     ; 2
    .endif
        lda ct_stack_lo,y       ; 4
        sta ct_stream,x         ; 4
        lda ct_stack_hi,y       ; 4
        sta ct_stream+1,x       ; 4
        lda ct_stack_left,y     ; 4
        sta ct_left,x           ; 4
.endmacro

; enter_call: call a phrase, and go on at ct_read_here. A phrase that lasts as long as what is left of the one around
; it, or longer, is only jumped to, and takes no stack.
; In: A, the notes to play; ct_scratch+1, the distance's high byte; the stream, one byte before its low byte.
; Clobbers: A, Y, ct_scratch.
.macro enter_call
        .local @push, @jump
        advance_stream          ; 9
    .if CT_STACK_FRAMES
        sta ct_scratch          ; 3
        tay                     ; 2
        beq @jump               ; 2     a call of 0 notes is the jump that closes the song's loop
        lda ct_left,x           ; 4
        beq @push               ; 3, or 2  outside any phrase, the count to come back to is 0
        sec                     ; 2
        sbc ct_scratch          ; 3     the notes that the outer phrase has left after this one
        beq @jump               ; 2     nothing is left to come back to
        bcc @jump               ; 2
@push:  ldy ct_depth,x          ; 4
    .if CT_STACK_STRIDE = 1
        inc ct_depth,x          ; 6
    .endif
        sta ct_stack_left,y     ; 5
    .if CT_STACK_STRIDE > 1
        tya                     ; 2
        clc                     ; 2
        adc #CT_STACK_STRIDE    ; 2
        sta ct_depth,x          ; 4
    .endif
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

; ct_read_note: read on from a lane's last note, through calls and through the codes that prepare the next note.
; In: X, the lane.
; Out: Y, the first code below CT_CODE_DURATION; carry clear. If any lane reads ahead, ct_next_code has that code plus
; 1.   Clobbers: A, ct_scratch.
; Cycles: 40 with rts, when a note comes at once and outside any phrase.
.macro read_note_routine
ct_read_note:
    .if CT_STACK_FRAMES
        lda ct_left,x           ; 4
        beq @open               ; 2, or 3  the lane is not in a phrase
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
    .if CT_READS_AHEAD
        adc #1                  ; 2
        sta ct_next_code,x      ; 4
    .endif
        rts                     ; 6
@prepare:                       ; the code is in Y, and also in A for the calls
        ; Some codes set two things: a timed level is a duration and a level, and an instrument is a level and a
        ; pitch. Such a code lies in the ranges of both its halves, so it runs on from one test into the next.
    .if CT_CODE_LEVEL > CT_CODE_DURATION
        branch_if_at_least CT_CODE_LEVEL, @not_duration
        lda ct_durations-CT_CODE_DURATION,y ; 4
        sta ct_duration,x       ; 4
      .if CT_CODE_LEVEL > CT_CODE_TIMED_LEVEL
        cpy #CT_CODE_TIMED_LEVEL ; 2
      .endif
        bcc ct_read_on          ; 3, or 2  the carry is clear unless the code also sets a level
@not_duration:
    .endif
    .if CT_CODE_PITCH > CT_CODE_TIMED_LEVEL
        branch_if_at_least CT_CODE_PITCH, @not_level
        choose_listed ct_level_next, ct_level_next_hi, CT_LEVEL_MODE, ct_levels, ct_levels_hi, CT_CODE_TIMED_LEVEL
      .if CT_CODE_PITCH > CT_CODE_INSTRUMENT
        cpy #CT_CODE_INSTRUMENT ; 2
      .endif
        bcc ct_read_on          ; 3, or 2  the carry is clear unless the code also sets a pitch
@not_level:
    .endif
    .if CT_CODE_NEAR_CALL > CT_CODE_INSTRUMENT
        branch_if_at_least CT_CODE_NEAR_CALL, @not_pitch
        choose_listed ct_pitch_next, ct_pitch_next_hi, CT_PITCH_MODE, ct_pitches, ct_pitches_hi, CT_CODE_INSTRUMENT
        bcc ct_read_on          ; 3     always, as the carry is still clear
@not_pitch:
    .endif
    .if CT_CODE_FAR_CALL > CT_CODE_NEAR_CALL
        branch_if_at_least CT_CODE_FAR_CALL, @not_near
        sbc #<(CT_CODE_NEAR_CALL - 2) ; 2     with the carry clear, this gives the number of notes, from 1
        ldy #$FF                ; 2     a near call's distance is at most 256 bytes back
        sty ct_scratch+1        ; 3
        bne @call               ; 3     always, as Y is not 0
@not_near:
    .endif
    .if CT_CODE_ANY_LEVEL > CT_CODE_FAR_CALL
        branch_if_at_least CT_CODE_ANY_LEVEL, @not_call
        sbc #<(CT_CODE_ANY_LEVEL - 1) ; 2     with the carry clear, this gives the distance's high byte
        sta ct_scratch+1        ; 3
        advance_stream          ; 9
        load_stream             ; 6
@call:  enter_call
@not_call:
    .endif

    .if CT_CODES > CT_CODE_ANY_LEVEL
        read_operand            ; 15    each remaining code has one operand
      .if CT_CODE_ANY_PITCH > CT_CODE_ANY_LEVEL
        branch_if_at_least CT_CODE_ANY_PITCH, @not_any_level
        choose_any ct_level_next, ct_level_next_hi, CT_LEVEL_MODE, ct_level_pool+1-CT_DEFERS, CT_CODE_ANY_LEVEL
        jmp ct_read_on          ; 3
@not_any_level:
      .endif
      .if CT_CODE_ANY_DURATION > CT_CODE_ANY_PITCH
        branch_if_at_least CT_CODE_ANY_DURATION, @not_any_pitch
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
