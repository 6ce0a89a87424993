    .if IF_IDLE
; ct_play_if_idle: play an effect on a channel that has none, trying 1 before 0. One for both needs both.
; In: Y, the effect.   Out: X, the channel, or 255 if nothing was played.   Clobbers: A, Y.
ct_play_if_idle:
    .if PAIRS
        ldx #255
        cpy #CT_FIRST_PAIR
        bcc ct_find_idle
        lda ct_step
        ora ct_step+1
        beq ct_play_pair
        rts
ct_find_idle:
    .endif
        ldx #1
ct_try_channel:
        lda ct_step,x
        beq ct_play
        dex
        bpl ct_try_channel
        rts

    .endif
    .if PAIRS
; ct_play_pair: ct_play, for an effect that takes both channels.
; In: Y, the effect.   Out: X = 1, if it plays.   Clobbers: A, X, Y.
ct_play_pair:
    .if PRIORITIES
        ldx #1
ct_ask_channel:
        lda ct_step,x
        beq ct_may_take
        lda ct_priorities,y
        cmp ct_priority,x
        bcc ct_done
ct_may_take:
        dex
        bpl ct_ask_channel
        lda ct_priorities,y
        sta ct_priority+1
    .endif
        lda ct_second_steps,y
        pha
        ldx #0
        jsr ct_take
        pla
        tay
        inx
        bne ct_load

    .endif
    .if NUMBERED
; ct_play: start an effect at once, in place of the one that the channel had. Effect 0 is silence.
; In: Y, the effect; X, the channel.   Clobbers: A, Y, and X for an effect that takes both channels.
ct_play:
    .if PAIRS
        cpy #CT_FIRST_PAIR
        bcs ct_play_pair
    .endif
    .if PRIORITIES
        lda ct_step,x
        beq ct_take
        lda ct_priorities,y
        cmp ct_priority,x
        bcc ct_done
    .endif
ct_take:
    .if PRIORITIES
        lda ct_priorities,y
        sta ct_priority,x
    .endif
        lda ct_first_steps,y
        tay
        jmp ct_load

    .endif
    .if !MUSIC
; ct_update: move both channels on by a frame.   In: nothing.   Clobbers: A, X, Y.
ct_update:
        ldx #1                  ; 2
        jsr ct_tick             ; 6
        dex                     ; 2

    .endif
; ct_tick: move one channel's effect on by a frame.   In: X, the channel.   Clobbers: A, Y.
ct_tick:
    .if IDLE_STEP
        dec ct_hold,x           ; 6
        bne ct_done             ; 2
        ldy ct_step,x           ; 4     an idle channel repeats step 1, which is silent
    .else
        ldy ct_step,x           ; 4
        beq ct_done             ; 2
        dec ct_hold,x           ; 6
        bne ct_done             ; 2
    .endif
        iny                     ; 2

    .if NUMBERED
; ct_load: sound a step.   In: Y, the step; X, the channel.   Clobbers: A, Y.
    .else
; ct_play: start an effect at once, in place of the one that the channel had. Effect 0 is silence.
; In: Y, the effect, which is its first step; X, the channel.   Clobbers: A, Y.
ct_play:
    .endif
ct_load:
        lda ct_step_frames,y    ; 4     a first step has one to spare, for an update in the same frame
        sta ct_hold,x           ; 4
        lda ct_step_volumes,y   ; 4
        sta CT_AUDV,x           ; 4
        lsr                     ; 2
        lsr                     ; 2
        lsr                     ; 2
        lsr                     ; 2
        sta CT_AUDC,x           ; 4
        lda ct_step_pitches,y   ; 4
        sta CT_AUDF,x           ; 4
    .if JUMPS
        bmi ct_jump             ; 2
        asl                     ; 2
    .endif
        bpl ct_keep             ; 2, or 3 unless this is the last step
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
