; Tracks that use the chip in different ways.                                  SPDX-License-Identifier: MIT-0
;
; The compiler lists each track's modes in ct_song_modes and ct_effect_modes; see MODE_SMOOTH. The chip has one frame
; counter, so an effect has it only while no song needs it.

.segment CT_CODE_SEGMENT

; ct_take_song_modes.   In: A, the song, if there are several.   Out: A, the same.   Clobbers: Y.
ct_take_song_modes:
.if CT_SONG_COUNT > 1
        tay
        lda ct_song_modes,y
.else
        lda ct_song_modes
.endif
        sta ct_modes
.if CT_BOTH_COUNTERS
        jsr ct_set_counter
.endif
        tya
        rts

.if CT_BOTH_COUNTERS
    .if CT_EFFECT_COUNT
; ct_take_effect_modes.   In: Y, 1 + the effect.   Clobbers: A.
ct_take_effect_modes:
        bit ct_modes
        bvs ct_counter_is_set
        lda ct_effect_modes-1,y
    .endif

; ct_set_counter: give the frame counter a track's mode, if it has one.   In: A, the track's modes.   Clobbers: A.
ct_set_counter:
        and #FRAME_CLOCK_NOW
        beq ct_counter_is_set
        sta ct_counter
        sta APU_FRAME
ct_counter_is_set:
        rts
.endif

.segment CT_DATA_SEGMENT
