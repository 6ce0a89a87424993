; ct_take_cue: get the last cue that the music has passed since this was last called, and forget it.
; In: nothing.   Out: A, the cue or 0, with Z set from it.   Clobbers: Y.
ct_take_cue:
        ldy #0                  ; 2
        lda ct_cue              ; 3
        sty ct_cue              ; 3
        rts                     ; 6

