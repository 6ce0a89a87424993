; Timbres and actions: the codes that write the chip as a note starts.         SPDX-License-Identifier: MIT-0
;
; Other codes only set variables, and so can be read ahead of their note. These must wait until it is due. They come
; straight before their note, in the order timbre, sweep, restart, with no call among them.
;
; Everything here takes the lane in X.

; read_next_code: step to the stream's next byte.   Out: A and Y, that byte.   Cycles: 17.
.macro read_next_code
        advance_stream          ; 9
        load_stream             ; 6
        tay                     ; 2
.endmacro

; apply_timbre: set the voice's timbre.   In: Y, a timbre's code.   Out: Y, the next code.   Clobbers: A.
.macro apply_timbre
        lda ct_timbres-CT_CODE_TIMBRE,y ; 4
        sta ct_timbre,x         ; 4
        open_stream
        read_next_code          ; 17
.endmacro

; store_sweep: write the sweep register, and keep a copy if smooth.s needs one.   In: A.
.macro store_sweep
        sta APU_SWEEP,x         ; 5
    .if CT_KEEPS_SWEEP
        sta ct_chip_sweep,x     ; 4
    .endif
.endmacro

; write_sweep: store_sweep, and with CT_SWEEPS_CLOCK a clock if that turns the sweep on.   In: A.   Clobbers: A, Y.
.macro write_sweep
        .local @written
        store_sweep
    .if CT_SWEEPS_CLOCK
        tay                     ; 2
        bpl @written            ; 3, or 2
        clock_units             ;       as the trackers do, so that the sweep takes its new settings at once
@written:
    .endif
.endmacro

; clock_for_restart: clock the hardware units if the voice is a pulse. Some drivers do that whenever they restart one,
; and a log of their music depends on it.   Clobbers: A.
.macro clock_for_restart
        .local @clocked
    .if CT_RESTARTS_CLOCK
        cpx #LANE_TRIANGLE      ; 2
        bcs @clocked            ; 2, or 3
        clock_units
@clocked:
    .endif
.endmacro

; apply_sweep: write the sweep register, unless the voice is withheld. The music also notes the write in ct_sweep and
; ct_actions, so that the mixer can repeat it if it gives the voice back in this frame.
; In: A, the value.   Clobbers: A, Y.
.macro apply_sweep
        .local @done
    .if CT_MIXER && CT_IS_MUSIC
        sta ct_sweep,x          ; 4
        tay                     ; 2
        lda ct_actions,x        ; 4
        ora #SWEPT              ; 2
        sta ct_actions,x        ; 4
        tya                     ; 2
        ldy ct_route,x          ; 4
        bmi @done               ; 2, or 3
    .endif
        write_sweep
@done:
.endmacro

; apply_restart: write the period's high register, which restarts the voice, unless the voice is withheld. The music
; notes the write in ct_actions, as in apply_sweep.
; In: A, the length counter's load above the period's three high bits.   Clobbers: A, Y.
.macro apply_restart
        .local @done
    .if CT_MIXER = 0
        sta APU_PERIOD_HI,x     ; 5
        and #7                  ; 2
        sta ct_period_hi,x      ; 4
    .else
        tay                     ; 2
        and #7                  ; 2
        sta ct_period_hi,x      ; 4
        tya                     ; 2
      .if CT_IS_MUSIC
        eor ct_actions,x        ; 4     eor, and, eor: the top five bits from A, and the flags from ct_actions
        and #$F8                ; 2
        eor ct_actions,x        ; 4
        ora #RESTARTED          ; 2
        sta ct_actions,x        ; 4
        tya                     ; 2
        ldy ct_route,x          ; 4
        bmi @done               ; 2, or 3
      .endif
        jsr ct_restart
@done:
    .endif
.endmacro

; ct_act: apply the timbre, the sweep and the restart before a note, or those of them that it has.
; In: X, the lane; Y, the first one's code.   Out: Y, the note's code.   Clobbers: A.
.macro act_routine
ct_act: open_stream
    .if CT_CODE_ACTION > CT_CODE_TIMBRE
        cpy #CT_CODE_ACTION     ; 2
        bcs @action             ; 2, or 3
        lda ct_timbres-CT_CODE_TIMBRE,y ; 4
        sta ct_timbre,x         ; 4
        read_next_code          ; 17
        cpy #CT_CODE_ACTION     ; 2
        bcs @action             ; 2, or 3
        rts                     ; 6
    .endif
@action:
    .if CT_USE_SWEEP
        cpy #CT_CODE_ACTION + 1 ; 2     the first code of the class is the restart's, and the second the sweep's
        bcc @restart            ; 3, or 2
        advance_stream          ; 9
        load_stream             ; 6
        apply_sweep
        read_next_code          ; 17
        cpy #CT_CODE_ACTION     ; 2
        bcs @restart            ; 2, or 3
        rts                     ; 6
    .endif
@restart:
        clock_for_restart
        advance_stream          ; 9
        load_stream             ; 6
        apply_restart
        read_next_code          ; 17
        rts                     ; 6
.endmacro

; ct_act_in_envelope: apply the actions of a note that is tied to the one before. They follow PITCH_ACTIONS in the
; pitch envelope.   In: X, the lane.   Out: A, the period's low byte.   Clobbers: Y.
.macro act_in_envelope_routine
ct_act_in_envelope:
        advance ct_pitch_at, CT_PITCH_MODE ; 5
        load_byte ct_pitch_at, CT_PITCH_MODE, ct_pitch_pool-2 ; 7
        beq @restart            ; 3, or 2  0 means that there is no sweep
        apply_sweep
@restart:
        clock_for_restart
        advance ct_pitch_at, CT_PITCH_MODE ; 5
        load_byte ct_pitch_at, CT_PITCH_MODE, ct_pitch_pool-2 ; 7
        apply_restart
        advance ct_pitch_at, CT_PITCH_MODE ; 5
        load_byte ct_pitch_at, CT_PITCH_MODE, ct_pitch_pool-2 ; 7
        rts                     ; 6
.endmacro
