; ---- What only a game needs ----

.segment CT_CODE_SEGMENT

; ct_is_playing.   Out: A, 1 until the song ends or is stopped, also while it is paused; else 0.
; The Z flag follows A, and X is 0.
ct_is_playing:
        ldx #0
        lda ct_state
        beq :+
        lda #1
:       rts
.export ct_is_playing

; cc65 passes a last argument in A and takes a result from A and X, so C calls the same routines.
.export _ct_init := ct_init, _ct_update := ct_update, _ct_play := ct_play, _ct_stop := ct_stop
.export _ct_pause := ct_pause, _ct_resume := ct_resume, _ct_is_playing := ct_is_playing
