; Starting and stopping effects.                                               SPDX-License-Identifier: MIT-0
;
; Each lane that any effect uses has a table, ct_starts_0 and so on, of where each effect starts there, or 0.

EVERY_EFFECT    = $FF

.macro claim_lane lane
    .if CT_EFFECTS_WIDE
        lda .ident(.sprintf("ct_starts_low_%d", lane))-1,y
        sta ct_new_place
    .endif
        ldx #lane
        lda .ident(.sprintf("ct_starts_%d", lane))-1,y
        jsr ct_claim
.endmacro

.segment CT_CODE_SEGMENT

; ct_claim: give an effect a lane, if it uses that and none of a higher priority is playing there.
; In: A and the Z flag, its entry in the lane's table; X, the lane; Y, 1 + the effect.   Clobbers: A.
ct_claim:
        beq ct_no_effect
        pha
        lda ct_new_priority
        cmp ct_priority,x
        bcs :+
        lda ct_owner,x
        bne @refused
:
.if CT_EFFECT_DPCM
        lda #ROUTE_SAMPLE | ROUTE_LATE ; first, as ct_update then leaves the lane alone
        sta ct_route,x
        lda #SERVE_NEXT
.else
        lda #SERVE_NEXT         ; which is a withheld route too
        sta ct_route,x
.endif
        sta ct_effect_wait,x
.if CT_SHAPES || CT_SMOOTH
        sta ct_chip_hi,x        ; LOST, so that the first tick restarts the voice, whatever the music has left there
.endif
.if CT_BOTH_COUNTERS
        jsr ct_take_effect_modes
.endif
        tya
        sta ct_owner,x
        lda ct_new_priority
        sta ct_priority,x
.if CT_SHAPES
        cpx #LANE_DPCM
        bcs :+
        lda #SWEEP_OFF
        store_sweep
:
.endif
        pla
.if CT_RECORDS
    .if CT_RECORDS_WIDE
        sta ct_effect_at_hi,x
        lda ct_new_place
    .endif
        sta ct_effect_at,x
.else
        sta ct_new_place+1
        start_effect_notes
.endif
        rts
@refused:
        pla
ct_no_effect:
        rts

; ct_play_effect: start an effect on each of its channels where none of a higher priority is playing.
; A number that the soundtrack does not have is ignored.   In: A, the effect; X, its priority.
; Clobbers: A, X, Y.
ct_play_effect:
        cmp #CT_EFFECT_COUNT
        bcs ct_no_effect
        inc ct_locked
        stx ct_new_priority
        tay
        iny
.repeat 6, lane
    .if (CT_EFFECT_LANES >> lane) & 1
        claim_lane 4 * lane
    .endif
.endrepeat
        jmp ct_unlock

; ct_stop_effect: give an effect's channels back.   In: A, the effect, or EVERY_EFFECT.   Clobbers: A, X, Y.
ct_stop_effect:
        inc ct_locked
        tay
        iny
        ldx #CT_LAST_MIXER_LANE
@lane:  lda ct_owner,x
        beq @next
        tya
        beq @stop
        cmp ct_owner,x
        bne @next
@stop:
.if CT_EFFECT_DPCM
        lda #ROUTE_SAMPLE       ; no longer late, so that the music's next sample is heard
        sta ct_route,x
.endif
        lda #0
        sta ct_owner,x
.if CT_RECORDS && CT_RECORDS_WIDE = 0
        sta ct_effect_at,x
.endif
        lda #SERVE_NEXT
        sta ct_effect_wait,x
.if CT_SHAPES
        sta ct_chip_hi,x        ; LOST
.endif
@next:  previous_lane
        bpl @lane
        jmp ct_unlock
