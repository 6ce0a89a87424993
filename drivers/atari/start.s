; ct_start: start a song, which sounds from the next update on. Song 0 stops the music.
; In: Y, the song.   Clobbers: A, X, Y.
ct_start:
    .if EFFECTS
        ldx #1
ct_hush:
        lda ct_step,x           ; an effect keeps its channel
        bne ct_hushed
        sta CT_AUDV,x
ct_hushed:
        dex
        bpl ct_hush
    .endif
    .if FLOW
        lda ct_song_nodes,y
        sta ct_node
        ldy #CT_OPENING
    .endif
        lda #0
        sta ct_wait
        sta ct_wait+1
    .if !EFFECTS
        sta CT_AUDV
        sta CT_AUDV+1
    .endif
    .if FLOW

; ct_enter: point both channels at a section.   In: Y, its node.   Clobbers: A.
ct_enter:
    .endif
    .if FAR_STARTS
        lda ct_first_pages_0,y
        sta ct_pages
        lda ct_first_pages_1,y
        sta ct_pages+1
    .else
    .if PAGES
    .if FLOW
        lda #0
    .endif
        sta ct_pages
        sta ct_pages+1
    .endif
    .endif
        lda ct_firsts_0,y
        sta ct_place
        lda ct_firsts_1,y
        sta ct_place+1
ct_rest:
        rts

    .if FLOW
ct_to_join:
        jmp ct_join

    .endif
