; Switching between tracks that use the chip in different ways.                SPDX-License-Identifier: MIT-0
;
; Tracks may differ in whether their vibrato is smooth, and in their mode of the frame counter. The compiler lists
; each track's modes (see MODE_SMOOTH) in ct_song_modes and ct_effect_modes, which follow this file. The chip has only
; one frame counter, so an effect gets its own mode only while no song needs one.

.segment CT_CODE_SEGMENT

; ct_take_song_modes: switch to a song's modes.   In and out: A, the song, if there are several.   Clobbers: Y.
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
; ct_take_effect_modes: switch to an effect's mode of the frame counter, unless the song has one. Falls into
; ct_set_counter.   In: Y, 1 + the effect.   Clobbers: A.
ct_take_effect_modes:
        bit ct_modes
        bvs ct_counter_is_set   ; bit 6 is set in both modes
        lda ct_effect_modes-1,y
    .endif

; ct_set_counter: give the frame counter a track's mode, if it has one.   In: A, the track's modes.   Clobbers: A.
ct_set_counter:
        and #FRAME_CLOCK_NOW    ; here a mask for the two bits of the mode
        beq ct_counter_is_set
        sta ct_counter
        sta APU_FRAME
ct_counter_is_set:
        rts
.endif

.segment CT_DATA_SEGMENT
