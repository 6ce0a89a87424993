; The calls that a game's folder has, and an NSF or a sound test lacks.        SPDX-License-Identifier: MIT-0

.segment CT_CODE_SEGMENT

; ct_is_playing: tell whether there is a song, playing or paused.
; Out: A, 1 until the song ends or is stopped, else 0, with Z set from it; X = 0, for cc65.
ct_is_playing:
        ldx #0
        lda ct_state
        beq :+
        lda #1
:       rts

; A game may make these calls before it has any effects. They then name the rts above.
.if CT_EFFECT_COUNT = 0
ct_play_effect  = * - 1
ct_stop_effect  = * - 1
.endif
