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
        bne ct_done             ; 2/3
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
        lda ct_step_pitches,y   ; 4
        sta CT_AUDF,x           ; 4     and here the high bits, which are flags
    .if JUMPS
        bmi ct_jump             ; 2/3   bit 7 marks a jump
        asl                     ; 2     with jumps, bit 6 marks a last step
    .endif
        bpl ct_keep             ; 2/3   taken unless this is the last step
        ldy #255                ; 2     step 0 comes next, and is silence
ct_keep:
        sty ct_step,x           ; 4
ct_done:
        rts                     ; 6
    .if JUMPS
ct_jump:
        lda ct_step_jumps,y     ; 4
        sta ct_step,x           ; 4
        rts                     ; 6
    .endif

