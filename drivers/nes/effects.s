; Starting and stopping effects.                                               SPDX-License-Identifier: MIT-0
;
; An effect's entry is a list: for each of its lanes, the lane and the byte before its stream; then $FF.

EFFECT_LANES_END = LANE_DPCM + 4 * (CT_EFFECT_DPCM + CT_EFFECT_CLOCKS)
EVERY_EFFECT    = $FF

.segment CT_CODE_SEGMENT

; ct_play_effect: start an effect on each of its channels where none of a higher priority is playing.
; A number that the soundtrack does not have is ignored.   In: A, the effect; X, its priority.
; Clobbers: A, X, Y.
ct_play_effect:
@entry          = ct_out_period
@owner          = ct_out_level
@priority       = ct_out_sweep
        cmp #CT_EFFECT_COUNT
        bcc :+
        rts
:       lsr ct_mixing
        stx @priority
        tay
        lda ct_effects_lo,y
        sta @entry
        lda ct_effects_hi,y
        sta @entry+1
        iny
        sty @owner
        ldy #0
@lane:  lda (@entry),y
        bpl :+
        jmp ct_wake
:       tax
        iny
        lda @priority
        cmp effects::ct_priority,x
        bcs @take
        lda effects::ct_owner,x
        beq @take
        iny
        iny
        bne @lane               ; always
@take:  lda @priority
        sta effects::ct_priority,x
        lda @owner
        sta effects::ct_owner,x
        lda (@entry),y
        sta effects::ct_stream,x
        iny
        lda (@entry),y
        sta effects::ct_stream+1,x
        iny
        lda #1
        sta effects::ct_wait,x
.if CT_EFFECT_DPCM || CT_EFFECT_CLOCKS
        cpx #LANE_DPCM
        bcs @lane
.endif
        lda ct_silences,x
        sta effects::ct_timbre,x
.if CT_EFFECT_SHAPES && CT_EFFECTS_DIRECT = 0
        lda #SWEEP_OFF
        sta ct_effect_sweep,x
        lda #0
        sta ct_effect_strike,x
.endif
.if CT_SONG_COUNT
        jsr ct_withhold
.endif
        lda #ROUTE_NONE
        sta ct_route,x
        bne @lane               ; always

; ct_stop_effect: give an effect's channels back.   In: A, the effect, or EVERY_EFFECT.   Clobbers: A, X, Y.
ct_stop_effect:
        lsr ct_mixing
        tay
        iny
        ldx #EFFECT_LANES_END - 4
@lane:  tya
        beq @stop
        eor effects::ct_owner,x
        bne @next
@stop:  sta effects::ct_owner,x
@next:  previous_voice
        bpl @lane
        jmp ct_wake
