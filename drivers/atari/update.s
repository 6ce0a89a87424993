; ct_update: move both channels on by a frame.   In: nothing.   Out: nothing.   Clobbers: A, X, Y.
; Cycles: the build measures them, and its README gives the peak. A line's count assumes that no page is crossed,
; which would add one to a taken branch or a read by Y. A branch has two counts: not taken, and taken.
ct_update:
        ldx #1                  ; 2     X is the channel: first 1, and then 0
    .if PLAYERS
    .if PLAYER_BYTE
        lda ct_player           ; 3     the code that follows picks the player by this
    .else
        lda ct_frame            ; 3     each player's envelopes have their own range of values, so this picks the player
    .endif
    .endif
