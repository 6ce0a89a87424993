    .if IF_IDLE
; ct_play_if_idle: play an effect on a channel that has none, trying 1 before 0. An effect that takes both channels
; needs both to be idle.   In: Y, the effect.   Out: X, the channel, or 255 if nothing was played.   Clobbers: A, Y.
ct_play_if_idle:
    .if PAIRS
    .if PITCH
        clv                     ; 2     the effect is not bent
    .endif
        ldx #255                ; 2
        cpy #CT_FIRST_PAIR      ; 2     the effects that take both channels come last
        bcc ct_find_idle        ; 2/3
        lda ct_step             ; 3
        ora ct_step+1           ; 3
        beq ct_play_pair        ; 2/3
        rts                     ; 6
ct_find_idle:
    .endif
        ldx #1                  ; 2
ct_try_channel:
        lda ct_step,x           ; 4
        beq ct_play             ; 2/3
        dex                     ; 2
        bpl ct_try_channel      ; 2/3
        rts                     ; 6

    .endif
    .if PAIRS
; ct_play_pair: ct_play, for an effect that takes both channels.
; In: Y, the effect.   Out: X = 1, if it plays.   Clobbers: A, X, Y.
    .if PITCH
; V is set if it is to be bent.
    .endif
ct_play_pair:
    .if PRIORITIES
        ldx #1                  ; 2
ct_ask_channel:
        lda ct_step,x           ; 4
        beq ct_may_take         ; 2/3
        lda ct_priorities,y     ; 4
        cmp ct_priority,x       ; 4
    .if PITCH
        bcc ct_refused          ; 2/3   the channel has an effect of a higher priority
    .else
        bcc ct_done             ; 2/3   the channel has an effect of a higher priority
    .endif
ct_may_take:
        dex                     ; 2
        bpl ct_ask_channel      ; 2/3
        lda ct_priorities,y     ; 4
        sta ct_priority+1       ; 3
    .endif
        lda ct_second_steps,y   ; 4
        pha                     ; 3
        ldx #0                  ; 2
        jsr ct_take             ; 6
        pla                     ; 4
        tay                     ; 2
        inx                     ; 2
    .if PITCH
        lda ct_base             ; 3     the second half is bent if the first is
        sta ct_base+1           ; 3
        jmp ct_load             ; 3
    .else
        bne ct_load             ; 2/3   always taken, as X is 1
    .endif

    .endif
    .if PITCH
ct_refused:
        rts                     ; 6

; ct_play_bent: ct_play, for an effect whose pitch is to follow the channel's byte of ct_bend.
; In, out and clobbers: as ct_play. From here to ct_take, V tells whether the effect is to be bent.
ct_play_bent:
        bit ct_refused          ; 4     sets V, as an rts has bit 6
        bvs ct_offer            ; 2/3   always taken

    .endif
    .if NUMBERED
; ct_play: start an effect at once, in place of the one that the channel had. Effect 0 is silence.
; In: Y, the effect; X, the channel.   Out: nothing.   Clobbers: A, Y, and X for an effect on both channels.
ct_play:
    .if PITCH
        clv                     ; 2
ct_offer:
    .endif
    .if PAIRS
        cpy #CT_FIRST_PAIR      ; 2
        bcs ct_play_pair        ; 2/3
    .endif
    .if PRIORITIES
        lda ct_step,x           ; 4
        beq ct_take             ; 2/3
        lda ct_priorities,y     ; 4
        cmp ct_priority,x       ; 4
    .if PITCH
        bcc ct_refused          ; 2/3   the channel has an effect of a higher priority
    .else
        bcc ct_done             ; 2/3   the channel has an effect of a higher priority
    .endif
    .endif
; ct_take: start effect Y on channel X, whatever that has.
ct_take:
    .if PRIORITIES
        lda ct_priorities,y     ; 4
        sta ct_priority,x       ; 4
    .endif
    .if PITCH
        lda #0                  ; 2
        bvc ct_set_base         ; 2/3
        lda #$E0                ; 2
ct_set_base:
        sta ct_base,x           ; 4
    .endif
        lda ct_first_steps,y    ; 4
        tay                     ; 2
        jmp ct_load             ; 3

    .endif
