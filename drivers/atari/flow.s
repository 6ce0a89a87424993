; ct_join: both channels have come to a section's end, and channel 1 is the first to know. Take the decisions
; that lead to the next section, and go on with it.   In: X = 1.   Clobbers: A, Y.
ct_join:
        ldy ct_node
    .if DECISIONS
ct_decide:
        cpy #CT_DECISIONS
        bcc ct_decided
    .endif
    .if CHANCE
    .if INTENSITY
        cpy #CT_CHANCES
        bcs ct_draw
        lda ct_intensity
        cmp ct_thresholds,y
        jmp ct_choose
ct_draw:
    .endif
        lda ct_dice             ; a xorshift by 7, 9 and 8, which could never leave 0
        ora ct_dice+1
        bne ct_shift_dice
        inc ct_dice
ct_shift_dice:
        lda ct_dice+1
        lsr
        lda ct_dice
        ror
        eor ct_dice+1
        sta ct_dice+1
        ror
        eor ct_dice
        sta ct_dice
        cmp ct_thresholds,y
        eor ct_dice+1
        sta ct_dice+1
        sbc ct_high_thresholds,y
    .else
    .if INTENSITY
        lda ct_intensity
        cmp ct_thresholds,y
    .endif
    .endif
    .if DECISIONS
ct_choose:
        lda ct_next_nodes,y
        bcc ct_chosen
        lda ct_other_nodes,y
ct_chosen:
        tay
        bne ct_decide           ; always: nothing leads to node 0
ct_decided:
    .endif
        lda ct_next_nodes,y
        sta ct_node
        jsr ct_enter
        jmp ct_fetch

