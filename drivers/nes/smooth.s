; Vibrato without clicks.                                                      SPDX-License-Identifier: MIT-0
;
; A write of a pulse's high period byte restarts its phase. The sweep unit can move that byte by one without a
; restart: it is given a period at the very edge, and is clocked once. The method is Shay Green's.

.segment CT_CODE_SEGMENT

; ct_move_high_byte: give a voice another high byte, by a step of the sweep unit where its track is smooth.
; In: A, that byte; X; the low byte, which the chip already has, in ct_scratch with a mixer and otherwise in ct_period.
; Clobbers: A, Y, ct_scratch+1.   Cycles: 85 to 160 for a step, by the features in use.
ct_move_high_byte:
.scope
    .if CT_MIXER
chip_hi         = ct_chip_hi
    .else
chip_hi         = ct_period_hi
    .endif
        sta ct_scratch+1        ; 3
        cpx #LANE_TRIANGLE      ; 2
        bcs restart             ; 2, or 3
        ora chip_hi,x           ; 4
        cmp #8                  ; 2     a silent voice may have any period, and one that is lost has none
        bcs restart             ; 2, or 3
    .if CT_KEEPS_SWEEP
        lda ct_chip_sweep,x     ; 4
        bmi restart             ; 2, or 3
    .endif
    .if CT_ALL_SMOOTH = 0
        lda ct_modes            ; 3
      .if CT_EFFECT_COUNT
        ldy ct_owner,x          ; 4
        beq :+                  ; 3, or 2
        lda ct_effect_modes-1,y ; 4
:
      .endif
        and #MODE_SMOOTH        ; 2
        beq restart             ; 2, or 3
    .endif
        lda ct_scratch+1        ; 3
        sec                     ; 2
        sbc chip_hi,x           ; 4
        ldy #SWEEP_A_LITTLE + SWEEP_NEGATE ; 2
        eor #$FF                ; 2     0 for a step down, which is the low byte to start from
        beq step                ; 2, or 3
        cmp #$FE                ; 2
        bne restart             ; 2, or 3
        lda #$FF                ; 2
        ldy #SWEEP_A_LITTLE     ; 2
step:   sta APU_PERIOD_LO,x     ; 5
        tya                     ; 2
        sta APU_SWEEP,x         ; 5
    .if CT_SWEEPS               ; the first clock may only clear a divider that a sweep has left; two move no further
        clock_units
    .endif
        clock_units
        lda #SWEEP_OFF          ; 2
        sta APU_SWEEP,x         ; 5
    .if CT_MIXER
        lda ct_scratch          ; 3
    .else
        lda ct_period,x         ; 4
    .endif
        sta APU_PERIOD_LO,x     ; 5
        lda ct_scratch+1        ; 3
        sta chip_hi,x           ; 4
        rts                     ; 6

restart:
        lda ct_scratch+1        ; 3
    .if CT_MIXER
        jmp ct_write_high_byte  ; 3
    .else
        sta chip_hi,x           ; 4
        sta APU_PERIOD_HI,x     ; 5
        rts                     ; 6
    .endif
.endscope
