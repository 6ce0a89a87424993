; ct_update: move both channels on by a frame.   In: nothing.   Out: nothing.   Clobbers: A, X, Y.
; Cycles: the build measures them, and its README gives the peak. A line's count is without a page crossed,
; which adds one to a taken branch or a read by Y. A branch has two counts: not taken, and taken.
ct_update:
        ldx #1                  ; 2
    .if PLAYERS
    .if PLAYER_BYTE
        lda ct_player           ; 3
    .else
        lda ct_frame            ; 3     each player's envelopes have a range of this to themselves
    .endif
    .endif
