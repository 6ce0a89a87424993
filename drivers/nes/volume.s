; The music's volume.                                                          SPDX-License-Identifier: MIT-0

.segment CT_CODE_SEGMENT

.if CT_SONG_COUNT
; ct_scale: scale a volume by the gain, which is neither full nor silent. A triangle's 1 stays 1.
; In: A; X, the voice, if the hardware shapes any.   Out: A.   Clobbers: Y.
; Cycles: 27 at most, with rts; 16 more where the hardware shapes voices.
ct_scale:
    .if CT_MUSIC_SHAPES
        tay                     ; 2
        lda ct_timbre,x         ; 4
        and #CONSTANT_VOLUME    ; 2
        beq @not_a_volume       ; 2, or 3
        cpx #LANE_TRIANGLE      ; 2
        beq @not_a_volume       ; 2, or 3
        tya                     ; 2
    .endif
        lsr a                   ; 2
        ora ct_gain             ; 3
        tay                     ; 2
        lda ct_gains-GAIN_STEP,y ; 4
        bcs @odd                ; 2, or 3
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        rts                     ; 6
    .if CT_MUSIC_SHAPES
@not_a_volume:
        tya                     ; 2
    .endif
@odd:   and #$0F                ; 2
ct_scaled:
        rts                     ; 6

.pushseg
.segment CT_DATA_SEGMENT
; A row for each volume from 14 down to 1, which scales a level as the tracker's volume column does. A byte has an
; even level in its high nibble, and the next in its low.
ct_gains:
    .repeat 14, row
      .repeat 8, pair
        .byte .max(2 * pair * (14 - row) / 15, pair > 0) << 4 | .max((2 * pair + 1) * (14 - row) / 15, 1)
      .endrepeat
    .endrepeat
.popseg
.endif

; ct_set_volume: set the music's volume.   In: A, 0 to 15.
; ct_fade: move it there.   In: also X, the frames for each step; 0 is at once.   Both clobber A and X.
; The order of the stores matters, as ct_update may step a fade between any two.
ct_set_volume:
        ldx #0
ct_fade:
        cmp #15
        bcc :+
        lda #15
:       eor #15
        asl a
        asl a
        asl a
        stx ct_fade_frames
        stx ct_fade_wait
        sta ct_gain_goal
        cpx #0
        bne ct_volume_is_set
        sta ct_gain
        jmp ct_apply_settings

; ct_get_volume.   Out: A, the volume now. The Z flag follows A, and X is 0.
ct_get_volume:
        ldx #0
        lda ct_gain
        lsr a
        lsr a
        lsr a
        eor #15
ct_volume_is_set:
        rts
