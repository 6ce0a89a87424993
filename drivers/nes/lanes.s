; Steps that the mixer, its calls and the effects' players share.              SPDX-License-Identifier: MIT-0

; The gain is 8 times (15 - the volume), so it picks a row of ct_gains.
GAIN_STEP       = 8
SILENT_GAIN     = 15 * GAIN_STEP

; Loads the value of a voice's first register that silences it.   In: X.   Cycles: 8 at most.
.macro load_silence
        .local @loaded
        lda #TIMBRE_PLAIN       ; 2
        cpx #LANE_TRIANGLE      ; 2
        bne @loaded             ; 3, or 2
        lda #TIMBRE_TRIANGLE    ; 2
@loaded:
.endmacro

; Loads the volume that the music has on a voice, before any scaling.   In: X.   Clobbers: Y.
.macro load_music_volume
    .if CT_KEEPS_LEVEL
        lda ct_level,x          ; 4
    .else
        load_byte ct_level_at, CT_MUSIC_LEVEL_MODE, ct_music_levels-CT_DEFERS ; 8
        and #$0F                ; 2
    .endif
.endmacro

; Leaves a voice of the music silent, with no envelope running.   In: X.   Out: A = 0.
.macro reset_voice
    .if CT_KEEPS_LEVEL
        lda #0
        sta ct_level,x
    .elseif CT_DEFERS
        lda #1                  ; so that ct_resume passes it over
        sta ct_level_wait,x
        lsr a
    .else
        point_at_silence CT_MUSIC_LEVEL_MODE, ct_music_levels
    .endif
        sta ct_pitch_wait,x
.endmacro
