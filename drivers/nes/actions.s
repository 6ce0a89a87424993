; What a stream does at the start of a note, and not ahead of it.              SPDX-License-Identifier: MIT-0
;
; These come straight before their note, in the order timbre, sweep, restart, with no call among them.

.macro read_next_code
        advance_stream          ; 9
        load_stream             ; 6
        tay                     ; 2
.endmacro

; In: X, the lane; Y, a timbre's code.   Out: Y, the next code.   Clobbers: A.
.macro obey_timbre
        lda ct_timbres-CT_CODE_TIMBRE,y ; 4
        sta ct_timbre,x         ; 4
        open_stream
        read_next_code          ; 17
.endmacro

; Writes the sweep register from A.
.macro store_sweep
        sta APU_SWEEP,x         ; 5
    .if CT_KEEPS_SWEEP
        sta ct_chip_sweep,x     ; 4
    .endif
.endmacro

; The same, with the clock that may go with it.   May clobber: A, Y.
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

; Some drivers clock the hardware units whenever they restart a pulse.   Clobbers: A.
.macro clock_for_restart
        .local @clocked
    .if CT_RESTARTS_CLOCK
        cpx #LANE_TRIANGLE      ; 2
        bcs @clocked            ; 2, or 3
        clock_units
@clocked:
    .endif
.endmacro

; The mixer has to repeat what the music does to a voice in the frame in which that gets it back.
.macro obey_sweep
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

; A has the length counter's load and the period's high bits.   Clobbers: A, Y.
.macro obey_restart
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
        eor ct_actions,x        ; 4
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

; ct_act: obey a timbre and actions.   In: X, the lane; Y, the first one's code.   Out: Y, the note's code.
; Clobbers: A.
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
        cpy #CT_CODE_ACTION + 1 ; 2
        bcc @restart            ; 3, or 2
        advance_stream          ; 9
        load_stream             ; 6
        obey_sweep
        read_next_code          ; 17
        cpy #CT_CODE_ACTION     ; 2
        bcs @restart            ; 2, or 3
        rts                     ; 6
    .endif
@restart:
        clock_for_restart
        advance_stream          ; 9
        load_stream             ; 6
        obey_restart
        read_next_code          ; 17
        rts                     ; 6
.endmacro

; ct_act_in_envelope: obey the actions of a note that is tied to the one before, which follow PITCH_ACTIONS.
; In: X, the lane.   Out: A, the period's low byte.   Clobbers: Y.
.macro act_in_envelope_routine
ct_act_in_envelope:
        advance ct_pitch_at, CT_PITCH_MODE ; 5
        load_byte ct_pitch_at, CT_PITCH_MODE, ct_pitch_pool-2 ; 7
        beq @restart            ; 3, or 2
        obey_sweep
@restart:
        clock_for_restart
        advance ct_pitch_at, CT_PITCH_MODE ; 5
        load_byte ct_pitch_at, CT_PITCH_MODE, ct_pitch_pool-2 ; 7
        obey_restart
        advance ct_pitch_at, CT_PITCH_MODE ; 5
        load_byte ct_pitch_at, CT_PITCH_MODE, ct_pitch_pool-2 ; 7
        rts                     ; 6
.endmacro
