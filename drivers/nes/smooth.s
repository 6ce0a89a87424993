; Vibrato without clicks.                                                      SPDX-License-Identifier: MIT-0
;
; A write of a pulse's high period byte restarts its phase, which clicks. The sweep unit can move that byte by one
; without a restart. To go up, the low byte is set to $FF and the sweep is clocked once, which carries into the high
; byte; to go down, it is set to 0 and swept downwards. The true low byte is then written. The method is Shay Green's.

.segment CT_CODE_SEGMENT

; ct_move_high_byte: give a voice's period another high byte. That is done by a step of the sweep unit if the voice is
; a pulse, its track is smooth, its sweep is off, and the byte moves by one. Otherwise the register is written.
; In: A, the new high byte; X, the lane; the low byte, which the chip already has, in ct_scratch if there is a mixer
; and otherwise in ct_period.   Clobbers: A, Y, ct_scratch+1.   Cycles: 85 to 160 for a step, by the features in use.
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
        cmp #8                  ; 2     either byte may be out of range: on a silent voice, or as LOST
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
        eor #$FF                ; 2     a step down gives 0, which is also the low byte that it starts from
        beq step                ; 2, or 3
        cmp #$FE                ; 2     a step up gives $FE
        bne restart             ; 2, or 3
        lda #$FF                ; 2
        ldy #SWEEP_A_LITTLE     ; 2
step:   sta APU_PERIOD_LO,x     ; 5
        tya                     ; 2
        sta APU_SWEEP,x         ; 5
    .if CT_SWEEPS               ; the first clock may only clear a divider that a sweep has left; two clocks move no
                                ; further than one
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
