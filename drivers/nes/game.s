; What only a game needs.                                                      SPDX-License-Identifier: MIT-0

.segment CT_CODE_SEGMENT

; ct_is_playing.   Out: A, 1 until the song ends or is stopped, also while it is paused; else 0.
; The Z flag follows A, and X is 0.
ct_is_playing:
        ldx #0
        lda ct_state
        beq :+
        lda #1
:       rts

; A game may make these calls before it has any effects.
.if CT_EFFECT_COUNT = 0
ct_play_effect  = * - 1
ct_stop_effect  = * - 1
.endif
