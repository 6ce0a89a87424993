; The effects' player. A step has an entry in each ct_step_ table, and an effect's steps follow each other there.
    .if !MUSIC
        jsr ct_tick             ; 6
        dex                     ; 2     falls into ct_tick again, for channel 0

    .endif
; ct_tick: move an effect on by a frame, on a channel that has no music.
; In: X, the channel.   Out: nothing.   Clobbers: A, Y.
ct_tick:
    .if IDLE_STEP
        dec ct_hold,x           ; 6
        bne ct_done             ; 2/3
        ldy ct_step,x           ; 4     an idle channel repeats step 1, which is silent
    .else
        ldy ct_step,x           ; 4
        beq ct_done             ; 2/3
    .if LONG_STEPS
        dec ct_hold,x           ; 6
    .if PITCH
        bne ct_write_pitch      ; 2/3   the game may change the bend in the middle of a step
    .else
        bne ct_done             ; 2/3
    .endif
    .endif
    .endif
        iny                     ; 2     after a last step this wraps to step 0, which is silence

    .if NUMBERED
; ct_load: write a step to the chip.   In: Y, the step; X, the channel.   Out: nothing.   Clobbers: A, Y.
    .else
; ct_play: start an effect at once, in place of the one that the channel had. Effect 0 is silence.
; In: Y, the effect, which is its first step; X, the channel.   Out: nothing.   Clobbers: A, Y.
ct_play:
    .endif
; An effect's first step is stored one frame too long, as an update in the same frame counts it down at once.
ct_load:
    .if LONG_STEPS
        lda ct_step_frames,y    ; 4
        sta ct_hold,x           ; 4
    .endif
        lda ct_step_volumes,y   ; 4
        sta CT_AUDV,x           ; 4     the chip ignores the high nibble, which is the tone
        lsr                     ; 2
        lsr                     ; 2
        lsr                     ; 2
        lsr                     ; 2
        sta CT_AUDC,x           ; 4
    .if PITCH
        lda ct_base,x           ; 4
        and #$E0                ; 2
        ora ct_step_pitches,y   ; 4     no step's flags have bit 5, so they cannot make an effect bent
        sta ct_base,x           ; 4
    .endif
        lda ct_step_pitches,y   ; 4
    .if !PITCH
        sta CT_AUDF,x           ; 4     and here the high bits, which are flags
    .endif
    .if JUMPS
        bmi ct_jump             ; 2/3   bit 7 marks a jump
        asl                     ; 2     with jumps, bit 6 marks a last step
    .endif
        bpl ct_keep             ; 2/3   taken unless this is the last step
        ldy #255                ; 2     step 0 comes next, and is silence
ct_keep:
        sty ct_step,x           ; 4
    .if PITCH

; ct_write_pitch: write the step's pitch to the chip, with the game's bend if the effect is bent.
; In: X, the channel.   Out: nothing.   Clobbers: A.
ct_write_pitch:
        lda ct_base,x           ; 4
        cmp #$E0                ; 2
        bcc ct_have_pitch       ; 2/3   the effect is not bent
        sbc ct_bend,x           ; 4     a smaller AUDF is higher
        cmp #$E0                ; 2     the top bits are still set only if the result is from 0 to 31
        bcs ct_have_pitch       ; 2/3
        lda #$7F                ; 2
        cmp ct_bend,x           ; 4     the carry is set if the bend is upwards
        adc #$80                ; 2     gives 0 for that, and else $FF, which the chip takes as 31
ct_have_pitch:
        sta CT_AUDF,x           ; 4     the chip ignores the top three bits
    .endif
ct_done:
        rts                     ; 6
    .if JUMPS
ct_jump:
        lda ct_step_jumps,y     ; 4
        sta ct_step,x           ; 4
    .if PITCH
        jmp ct_write_pitch      ; 3
    .else
        rts                     ; 6
    .endif
    .endif

