; Songs that branch. A flow is a graph of nodes, whose numbers tell their kinds: first the sections, from CT_DECISIONS
; the tests of intensity, and from CT_CHANCES those of chance.
;
; ct_join: take the decisions that lead to the next section, and go on playing with that. Both channels come to a
; section's end in the same frame, and channel 1 gets here first.   In: X = 1.   Out: nothing.   Clobbers: A, Y.
ct_join:
        ldy ct_node             ; 3
    .if DECISIONS
ct_decide:
        cpy #CT_DECISIONS       ; 2
        bcc ct_decided          ; 2/3
    .endif
    .if CHANCE
    .if INTENSITY
        cpy #CT_CHANCES         ; 2
        bcs ct_draw             ; 2/3
        lda ct_intensity        ; 3
        cmp ct_thresholds,y     ; 4
        jmp ct_choose           ; 3
ct_draw:
    .endif
        lda ct_dice             ; 3     a xorshift would never leave 0
        ora ct_dice+1           ; 3
        bne ct_shift_random     ; 2/3
        inc ct_dice             ; 5
ct_shift_random:
        lda ct_dice+1           ; 3     a 16-bit xorshift by 7, 9 and 8
        lsr                     ; 2
        lda ct_dice             ; 3
        ror                     ; 2
        eor ct_dice+1           ; 3
        sta ct_dice+1           ; 3
        ror                     ; 2
        eor ct_dice             ; 3
        sta ct_dice             ; 3
        cmp ct_thresholds,y     ; 4     this and the sbc below compare the number with the threshold
        eor ct_dice+1           ; 3
        sta ct_dice+1           ; 3
        sbc ct_high_thresholds,y ; 4
    .else
    .if INTENSITY
        lda ct_intensity        ; 3
        cmp ct_thresholds,y     ; 4
    .endif
    .endif
    .if DECISIONS
ct_choose:
        lda ct_next_nodes,y     ; 4     the carry is set if the number has reached the threshold
        bcc ct_chosen           ; 2/3
        lda ct_other_nodes,y    ; 4
ct_chosen:
        tay                     ; 2
        bne ct_decide           ; 2/3   always taken: nothing leads to node 0
ct_decided:
    .endif
        lda ct_next_nodes,y     ; 4
        sta ct_node             ; 3
        jsr ct_enter            ; 6
    .if PLAYERS
        pla                     ; 4     drop the return address and start again, as another player may have the section
        pla                     ; 4
        jmp ct_update           ; 3
    .else
        jmp ct_channel          ; 3
    .endif

