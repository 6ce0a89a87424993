; ct_start: start a song, which sounds from the next update on. Song 0 stops the music.
; In: Y, the song.   Out: nothing.   Clobbers: A, X, Y.
ct_start:
    .if EFFECTS
        ldx #1                  ; 2
ct_silence_channel:
        lda ct_step,x           ; 4     an effect keeps its channel
        bne ct_silenced         ; 2/3
        sta CT_AUDV,x           ; 4     A is 0
ct_silenced:
        dex                     ; 2
        bpl ct_silence_channel  ; 2/3
    .endif
    .if FLOW
        lda ct_song_nodes,y     ; 4
        sta ct_node             ; 3
        ldy #CT_OPENING         ; 2     an empty section, at whose end ct_join takes the song's first decisions
    .endif
        lda #0                  ; 2
        sta ct_wait             ; 3
        sta ct_wait+1           ; 3
    .if !EFFECTS
        sta CT_AUDV             ; 3
        sta CT_AUDV+1           ; 3
    .endif
    .if FLOW

; ct_enter: point both channels at a section.   In: Y, its node.   Out: nothing.   Clobbers: A.
ct_enter:
    .endif
    .if FAR_STARTS
        lda ct_first_pages,y    ; 4     a nibble for each channel; only the low one is read before a call
        sta ct_pages            ; 3
        lsr                     ; 2
        lsr                     ; 2
        lsr                     ; 2
        lsr                     ; 2
        sta ct_pages+1          ; 3
    .else
    .if CLEARS_PAGES
    .if FLOW
        lda #0                  ; 2
    .endif
        sta ct_pages            ; 3
        sta ct_pages+1          ; 3
    .endif
    .endif
        lda ct_firsts_0,y       ; 4
        sta ct_place            ; 3
        lda ct_firsts_1,y       ; 4
        sta ct_place+1          ; 3
    .if PLAYERS
        lda ct_first_players,y  ; 4
    .if PLAYER_BYTE
        sta ct_player           ; 3
    .else
        sta ct_frame            ; 3     this picks the player; the first note replaces it with another value in the
                                ;       player's range
    .endif
    .endif
        rts                     ; 6

