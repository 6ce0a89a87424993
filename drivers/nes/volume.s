; The music's volume: scaling a level, and the calls that set and fade it.     SPDX-License-Identifier: MIT-0
;
; The volume is kept as ct_gain (lanes.s). A fade is stepped by ct_step_fade in update.s.

.segment CT_CODE_SEGMENT

.if CT_SONG_COUNT
; ct_scale: scale a level by the gain, which must be neither full nor silent. A level above 0 never becomes 0, so a
; triangle's 1 stays 1. Where the nibble is a hardware envelope's speed or a linear counter, it is left alone.
; In: A, the level; with CT_MUSIC_SHAPES also X, the lane.   Out: A.   Clobbers: Y.
; Cycles: 27 at most, with rts; 16 more with CT_MUSIC_SHAPES.
ct_scale:
    .if CT_MUSIC_SHAPES
        tay                     ; 2
        lda ct_timbre,x         ; 4
        and #CONSTANT_VOLUME    ; 2
        beq ct_not_a_volume     ; 2, or 3
        cpx #LANE_TRIANGLE      ; 2
        beq ct_not_a_volume     ; 2, or 3
        tya                     ; 2
    .endif
ct_scale_volume:                ; for a level that is known to be a volume
        lsr a                   ; 2     two levels share a byte; the carry is set for the odd one
        ora ct_gain             ; 3
        tay                     ; 2
        lda ct_gains-GAIN_STEP,y ; 4
        bcs :+                  ; 2, or 3
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        rts                     ; 6
    .if CT_MUSIC_SHAPES
ct_not_a_volume:
        tya                     ; 2
    .endif
:       and #$0F                ; 2
ct_scaled:
        rts                     ; 6

.pushseg
.segment CT_DATA_SEGMENT
; The scaled levels, as a tracker's volume column gives them. There is a row of 8 bytes for each volume from 14 down
; to 1. Each byte has an even level's result in its high nibble, and the next level's in its low.
ct_gains:
    .repeat 14, row
      .repeat 8, pair
        .byte .max(2 * pair * (14 - row) / 15, pair > 0) << 4 | .max((2 * pair + 1) * (14 - row) / 15, 1)
      .endrepeat
    .endrepeat
.popseg
.endif

; ct_set_volume: set the music's volume.   In: A, 0 to 15.   Clobbers: A, X.
; ct_fade: move it there a step at a time.   In: also X, the frames for each step; 0 is at once.   Clobbers: A, X.
; The order of the stores matters, as ct_update may step a fade between any two.
ct_set_volume:
        ldx #0
ct_fade:
        cmp #15
        bcc :+
        lda #15
:       eor #15                 ; 15 - the volume, which the shifts multiply by GAIN_STEP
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

; ct_get_volume: get the music's volume now.   Out: A, with Z set from it; X = 0, for cc65.
ct_get_volume:
        ldx #0
        lda ct_gain
        lsr a
        lsr a
        lsr a
        eor #15
ct_volume_is_set:
        rts
