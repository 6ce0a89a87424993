; The call by which a game reads the music's cues.                             SPDX-License-Identifier: MIT-0

.segment CT_CODE_SEGMENT

; ct_take_cue: get the last cue that the music has passed since this was last called, and forget it.
; Out: A, the cue or 0, with Z set from it; X = 0, for cc65.
ct_take_cue:
        ldx #0
        lda ct_cue
        beq :+                  ; storing nothing keeps a cue that an update sets just now
        stx ct_cue
:       rts
