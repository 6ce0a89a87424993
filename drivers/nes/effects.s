; The calls that start and stop effects.                                       SPDX-License-Identifier: MIT-0
;
; They only set the lanes' variables, and the mixer does the playing from the next update on. Each lane that any
; effect uses has a table (ct_starts_0, ct_starts_4 and so on) of where each effect starts on that lane, or 0 if the
; effect does not use it. If places are addresses, that table has their high bytes, and ct_starts_low_ the low ones.

EVERY_EFFECT    = $FF

; claim_lane: look up where an effect starts on `lane`, and call ct_claim.   In: Y, 1 + the effect.   Clobbers: A, X.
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

; ct_claim: give an effect a lane, if it uses that lane and no effect of a higher priority is playing there.
; In: A and the Z flag, its entry in the lane's table; X, the lane; Y, 1 + the effect; ct_new_priority.   Clobbers: A.
ct_claim:
        beq ct_no_claim
        pha
        lda ct_new_priority
        cmp ct_priority,x
        bcs :+
        lda ct_owner,x          ; an old priority counts only while its effect is playing
    .if CT_EFFECT_EXPANSION     ; the end is too far for a branch
        beq :+
        pla
ct_no_claim:
        rts
    .else
        bne @refused
    .endif
:
.if CT_EFFECT_EXPANSION
        claim_expansion
.endif
.if CT_EFFECT_DPCM
        lda #ROUTE_SAMPLE | ROUTE_LATE ; first, as ct_update then leaves the lane alone
        sta ct_route,x
        lda #SERVE_NEXT
.else
        lda #SERVE_NEXT         ; which also has ROUTE_WITHHELD set
        sta ct_route,x
.endif
        sta ct_effect_wait,x
.if CT_SHAPES || CT_SMOOTH && CT_LIKE_FAMISTUDIO = 0 ; in FamiStudio's engine, an effect takes a pulse without a click
        sta ct_chip_hi,x        ; A is also LOST, so the first tick restarts the voice, whatever the music has left
                                ; there
.endif
.if CT_BOTH_COUNTERS
        jsr ct_take_effect_modes
.endif
        tya
        sta ct_owner,x
        lda ct_new_priority
        sta ct_priority,x
.if CT_SHAPES
        cpx #LANE_EXPANSION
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
.if CT_EFFECT_EXPANSION = 0
@refused:
        pla
ct_no_claim:
.endif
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
.repeat CT_LAST_MIXER_LANE / 4 + 1, lane
    .ifdef .ident(.sprintf("ct_starts_%d", 4 * lane))
        claim_lane 4 * lane
    .endif
.endrepeat
        jmp ct_unlock

; ct_stop_effect: give an effect's channels back.   In: A, the effect, or EVERY_EFFECT.   Clobbers: A, X, Y.
ct_stop_effect:
        inc ct_locked
        tay
        iny                     ; Y is 1 + the effect, as in ct_owner, or 0 for every effect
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
        sta ct_effect_at,x      ; index 0 of the records is an end code
.endif
        lda #SERVE_NEXT
        sta ct_effect_wait,x
.if CT_SHAPES
        sta ct_chip_hi,x        ; A is also LOST
.endif
@next:  previous_lane
.if CT_LAST_MIXER_LANE > 128
        cpx #<-4
        bne @lane
.else
        bpl @lane
.endif
        jmp ct_unlock
