; Small macros that the mixer, the calls and the effects' players share.       SPDX-License-Identifier: MIT-0

; The music's gain is GAIN_STEP times (15 - its volume), which makes it the offset of a row of ct_gains. 0 is full.
GAIN_STEP       = 8
SILENT_GAIN     = 15 * GAIN_STEP

; load_silence: get the value that silences a voice's first register.
; In: X, the lane.   Out: A.   Cycles: 8 at most.
.macro load_silence
        .local @loaded
        lda #TIMBRE_PLAIN       ; 2
        cpx #LANE_TRIANGLE      ; 2
        bne @loaded             ; 3, or 2
        lda #TIMBRE_TRIANGLE    ; 2
@loaded:
.endmacro

; load_music_volume: get the volume that the music has on a voice, before any scaling.
; In: X, the lane.   Out: A.   Clobbers: Y.
.macro load_music_volume
    .if CT_KEEPS_LEVEL
        lda ct_level,x          ; 4
    .else
        load_byte ct_level_at, CT_MUSIC_LEVEL_MODE, ct_music_levels-CT_DEFERS ; 8
        and #$0F                ; 2
    .endif
.endmacro

; reset_voice: leave a voice of the music silent, with no envelope running.   In: X, the lane.   Out: A = 0.
.macro reset_voice
    .if CT_KEEPS_LEVEL
        lda #0
        sta ct_level,x
    .elseif CT_DEFERS
        lda #1                  ; ct_resume skips a voice whose level is due in the next tick
        sta ct_level_wait,x
        lsr a                   ; A = 0
    .else
        point_at_silence CT_MUSIC_LEVEL_MODE, ct_music_levels
    .endif
        sta ct_pitch_wait,x
.endmacro

; route_to_music: set a withheld voice's route for the music. It leaves for `silenced` instead if the voice is muted,
; paused or at volume 0. `bits` is a table of each lane's bit in `muted`.   In: X, the lane.   Clobbers: A.
.macro route_to_music bits, muted, silenced
    .if CT_WITH_MUTE
        lda bits,x              ; 4
        and muted               ; 3
        bne silenced            ; 2, or 3
    .endif
    .if CT_WITH_VOLUME
        lda ct_gain             ; 3
        cmp #SILENT_GAIN        ; 2
        beq silenced            ; 2, or 3
    .else
        lda #0                  ; 2
    .endif
        sta ct_route,x          ; 4
        bit ct_state            ; 3
        bvs silenced            ; 2, or 3  the music is paused
.endmacro
