; Cues.                                                                        SPDX-License-Identifier: MIT-0

.segment CT_CODE_SEGMENT

; ct_take_cue.   Out: A, the last cue that the music has passed since this was last called, or 0.
; The Z flag follows A, and X is 0.
ct_take_cue:
        ldx #0
        lda ct_cue
        beq :+
        stx ct_cue
:       rts
