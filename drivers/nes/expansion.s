; What the expansion chips share: their part of the mixer, and arithmetic.     SPDX-License-Identifier: MIT-0
;
; kinds.s describes the routines that each chip has. The mixer's rules are those of mixer.s. It looks at the expansion
; voices only while ct_expansion_routes, which sums their routes up, says that one is withheld.
;
; Everything here but ct_request_expansion and ct_serve_expansion takes the lane in X, and keeps it.

; Columns of the table ct_expansion_lanes, indexed by the lane. The last two are for the chip's own use.
ct_rest_timbres = ct_expansion_lanes - LANE_EXPANSION
ct_mute_bits    = ct_rest_timbres + 1
ct_registers    = ct_rest_timbres + 2
ct_register_masks = ct_rest_timbres + 3

; jump_to_kind: jump to one of a kind's routines, if the lane is of that kind. Returns if it has no such routine.
.macro jump_to_kind name, voices, first, last, routine
        .local other
    .if first > 16
        cpx #first              ; 2
        bcc other               ; 3, or 2
    .endif
    .ifdef .ident(.concat("ct_", .string(name), "_", routine))
        jmp .ident(.concat("ct_", .string(name), "_", routine)) ; 3
    .else
        rts                     ; 6
    .endif
other:
.endmacro

.segment CT_CODE_SEGMENT

; wait_for_chips: spend what the VRC7 needs between two routines, beyond a return, a call and the way to its first write.
.macro wait_for_chips
    .ifdef ct_vrc7_is_written
        jsr ct_vrc7_is_written  ; 12
    .endif
.endmacro

; These are the routines of kinds.s, for a voice of any kind.
ct_write_expansion_level:
        each_kind jump_to_kind, "level"
ct_write_expansion_period:
        wait_for_chips
        each_kind jump_to_kind, "period"
.if CT_WITH_VOLUME && CT_SONG_COUNT
ct_scale_expansion:
        each_kind jump_to_kind, "scale"
.endif
ct_silence_expansion:
        wait_for_chips
        each_kind jump_to_kind, "silence"

.if CT_MIXER
ct_expansion_is_silenced:
        jmp ct_silence_expansion ; 3
ct_expansion_is_served:
        rts                     ; 6

; ct_end_expansion_effect: free a lane whose effect has ended, or that has none. If the voice is withheld, give it back
; as ct_give_back does.   Clobbers: A, Y, ct_scratch.
ct_end_expansion_effect:
    .if CT_EFFECT_EXPANSION
        lda #0                  ; 2
        sta ct_owner,x          ; 4
    .endif
        lsr ct_effect_wait,x    ; 6     parks the lane, by making its wait positive
        lda ct_route,x          ; 4
        bpl ct_expansion_is_served ; 2, or 3
    .if CT_SONG_COUNT = 0
        lsr ct_route,x          ; 6     clears ROUTE_WITHHELD
        jmp ct_expansion_is_silenced ; 3  not a branch, since bounding the cycles would follow both of its ways
    .else
        route_to_music ct_mute_bits, ct_expansion_muted, ct_expansion_is_silenced
    .endif
.endif

.if CT_SONG_COUNT
; ct_restore_expansion: write all that the music has on a voice, with the last command that it has missed.
; ct_end_expansion_effect falls into this.   Clobbers: A, Y, ct_scratch.
ct_restore_expansion:
    .if CT_DEFERS && CT_KEEPS_LEVEL = 0 ; as in ct_rewrite_levels
        ldy ct_level_wait,x     ; 4
        dey                     ; 2
        beq @period             ; 2, or 3
    .endif
        lda ct_timbre,x         ; 4
        sta ct_scratch          ; 3
        for_lane_in_x load_music_volume
    .if CT_WITH_VOLUME
        ldy ct_gain             ; 3
        beq :+                  ; 3, or 2
        jsr ct_scale_expansion
:
    .endif
    .if CT_COMMANDS && CT_MIXER
        ldy ct_missed,x         ; 4
        sty ct_command          ; 3
    .endif
        jsr ct_write_expansion_level
    .if CT_COMMANDS && CT_MIXER
        lda #0                  ; 2
        sta ct_missed,x         ; 4
        sta ct_command          ; 3     a kind without commands has left it there
    .endif
@period:
        lda ct_period,x         ; 4
        ldy ct_period_hi,x      ; 4
        jmp ct_write_expansion_period ; 3
.endif

.if CT_MIXER
; ct_request_expansion: ct_request_channels, for the expansion voices.   Clobbers: A, X.
; Cycles: at most 16 with rts, and 35 for each voice.
ct_request_expansion:
        lda #ROUTE_WITHHELD     ; 2
        sta ct_expansion_routes ; 3
        ldx #LANE_DPCM-4        ; 2
@voice:
    .if CT_EFFECT_EXPANSION
        lda ct_owner,x          ; 4
        bne @owned              ; 2, or 3
    .endif
        lda #SERVE_NEXT         ; 2     which also has ROUTE_WITHHELD set
        sta ct_effect_wait,x    ; 4
        sta ct_route,x          ; 4
@owned: next_expansion_voice @voice
        rts                     ; 6

; ct_serve_expansion: ct_serve_channels, for the expansion voices.   Clobbers: A, X, Y.
; Cycles: at most 22 with rts, and 44 for each voice, besides those of the routine that serves it.
ct_serve_expansion:
        lda ct_expansion_routes ; 3
        bpl @done               ; 3, or 2
        lsr ct_expansion_routes ; 5     clears ROUTE_WITHHELD
        ldx #LANE_DPCM-4        ; 2
@voice: dec ct_effect_wait,x    ; 6
        bpl @served             ; 3, or 2
    .if CT_EFFECT_EXPANSION
        jsr ct_serve_expansion_effect
    .else
        jsr ct_end_expansion_effect
    .endif
@served:
        lda ct_route,x          ; 4
        bpl :+                  ; 3, or 2
        sta ct_expansion_routes ; 3
:       next_expansion_voice @voice
@done:  rts                     ; 6
.endif

.ifref ct_scale_wide
; ct_scale_wide: ct_scale, for a level of six bits (widen_level). From 32 up it goes by steps of four.
; In and out: A and ct_scratch.   Clobbers: Y.
ct_scale_wide:
        tay                     ; 2
        lda ct_scratch          ; 3
        and #<~$10              ; 2
        cmp ct_scratch          ; 3     equal below 32
        bne :+                  ; 2, or 3
        tya                     ; 2
        jmp ct_scale_volume     ; 3
:       sta ct_scratch          ; 3
        tya                     ; 2
        lsr a                   ; 2
        ora #8                  ; 2
        jsr ct_scale_volume
        asl a                   ; 2     may set bit 4, which widen_level takes for the timbre's
        rts                     ; 6
.endif

.ifref ct_attenuate
; ct_attenuate: ct_scale, for a volume in steps of 3 dB.   In and out: A.   Clobbers: Y.
ct_attenuate:
        pha                     ; 3
        lda ct_gain             ; 3
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        tay                     ; 2
        pla                     ; 4
        sec                     ; 2
        sbc ct_attenuations-1,y ; 4
        bcs :+                  ; 3, or 2
        lda #0                  ; 2
:       rts                     ; 6

.pushseg
.segment CT_DATA_SEGMENT
; For each volume from 14 down to 1, the steps that come nearest to that many 15ths.
ct_attenuations:
        .byte 0, 0, 1, 1, 1, 1, 2, 2, 3, 3, 4, 5, 6, 8
.popseg
.endif

; find_share: work out by how much a period or a frequency must change on a console with a slower clock: by 1/128 on
; a Dendy, and on PAL by 1/16 and 1/16 >> `shift` besides. That is within 3 cents of the true share.
; In: A, the low byte; Y, the high.   Out: that number in ct_tuning; the share in ct_scratch (high) and A (low), with
; the carry set if it is to be rounded up.
.macro find_share shift
        .local @dendy
        sta ct_tuning           ; 3
        sty ct_tuning+1         ; 3
        sty ct_scratch          ; 3
    .repeat shift
        lsr ct_scratch          ; 5
        ror a                   ; 2
    .endrepeat
        bit ct_region           ; 3
        bvs @dendy              ; 2, or 3
        adc ct_tuning           ; 3
        tay                     ; 2
        lda ct_scratch          ; 3
        adc ct_tuning+1         ; 3
        sta ct_scratch          ; 3
        tya                     ; 2
        jmp :+                  ; 3     the carry is the sum's top bit
@dendy:
    .repeat 3 - shift
        lsr ct_scratch          ; 5
        ror a                   ; 2
    .endrepeat
        clc                     ; 2
:       ror ct_scratch          ; 5
        ror a                   ; 2
    .repeat 3
        lsr ct_scratch          ; 5
        ror a                   ; 2
    .endrepeat
.endmacro

.ifref ct_shorten_period
; ct_shorten_period: fit a period of up to 16 bits to a 50 Hz console.
; In and out: A, the low byte; Y, the high.   Clobbers: ct_scratch.
ct_shorten_period:
        find_share 3
        bcc :+                  ; 2, or 3  these three turn the carry into a borrow
        clc                     ; 2
        bcc :++                 ; 3     always
:       sec                     ; 2
:       eor #$FF                ; 2
        adc ct_tuning           ; 3
        pha                     ; 3
        lda ct_tuning+1         ; 3
        sbc ct_scratch          ; 3
        tay                     ; 2
        pla                     ; 4
        rts                     ; 6
.endif

.ifref ct_raise_frequency
; ct_raise_frequency: the same for a frequency, which stops at $FFFF.
ct_raise_frequency:
        find_share 2
        adc ct_tuning           ; 3
        pha                     ; 3
        lda ct_tuning+1         ; 3
        adc ct_scratch          ; 3
        tay                     ; 2
        pla                     ; 4
        bcc :+                  ; 3, or 2
        lda #$FF                ; 2
        tay                     ; 2
:       rts                     ; 6
.endif
