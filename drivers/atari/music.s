    .if PLAYERS
; ct_advance: ct_update, for the songs of one player.   In: X = 1.   Out: nothing.   Clobbers: A, X, Y.
ct_advance:
    .endif
        jsr ct_channel          ; 6
        dex                     ; 2

; ct_channel: move one channel on by a frame.   In: X, the channel.   Out: nothing.   Clobbers: A, Y.
; The stream is read ahead: each frame of a note takes one of the calls and returns that follow it, so the
; frame in which the next note starts seldom has any left.
ct_channel:
        ldy ct_place,x          ; 4
        beq ct_rest             ; 2/3
    .if MANY_PAGES
    .if POINTER
        lda ct_pages,x          ; 4
        and #15                 ; 2
        clc                     ; 2
        adc #>ct_stream_0       ; 2
        sta ct_pointer+1        ; 3
        lda #<ct_stream_0       ; 2
        sta ct_pointer          ; 3
        lda (ct_pointer),y      ; 5
    .else
        jmp ct_read_page        ; 3
ct_fetched:
    .endif
    .else
    .if PAGES
        lda ct_pages,x          ; 4
        lsr                     ; 2
    .endif
        lda ct_stream_0,y       ; 4
    .if PAGES
        bcc ct_fetched          ; 2/3
        lda ct_stream_1,y       ; 4
ct_fetched:
    .endif
    .endif
        cmp #CT_CONTROLS        ; 2
        bcc ct_note             ; 2/3
    .if CALLS
        bne ct_call             ; 2/3
    .if MANY_PAGES
        lda ct_pages,x          ; 4
        lsr                     ; 2
        lsr                     ; 2
        lsr                     ; 2
        lsr                     ; 2
        sta ct_pages,x          ; 4
    .else
    .if PAGES
        lsr ct_pages,x          ; 6
    .endif
    .endif
    .if NESTED_CALLS
        ldy ct_far_back,x       ; 4
    .endif
        lda ct_back,x           ; 4
    .if NESTED_CALLS
        sty ct_back,x           ; 4
    .endif
        bne ct_move             ; 2/3   always taken
ct_call:                        ; a jump is a call that never returns
    .if NESTED_CALLS
        ldy ct_back,x           ; 4
        sty ct_far_back,x       ; 4
        ldy ct_place,x          ; 4
    .endif
        iny                     ; 2
        sty ct_back,x           ; 4
    .endif
        tay                     ; 2
    .if MANY_PAGES
        lda ct_pages,x          ; 4
        asl                     ; 2
        asl                     ; 2
        asl                     ; 2
        asl                     ; 2
        ora ct_phrase_pages,y   ; 4
        sta ct_pages,x          ; 4
    .else
    .if PAGES
        cpy #CT_SECOND_PAGE     ; 2
        rol ct_pages,x          ; 6
    .endif
    .endif
        lda ct_phrases,y        ; 4
ct_move:
        sta ct_place,x          ; 4
        ldy ct_wait,x           ; 4
        beq ct_channel          ; 2/3
ct_note:
        ldy ct_wait,x           ; 4
        bne ct_sound            ; 2/3
    .if FLOW
        cmp #CT_JOIN            ; 2
        beq ct_to_join          ; 2/3
    .endif
        inc ct_place,x          ; 6
        tay                     ; 2
    .if HOLDS
        cpy #CT_HOLDS           ; 2
        bcs ct_time             ; 2/3
    .endif
        lda ct_note_frames,y    ; 4
        sta ct_frame,x          ; 4
    .if RELEASES
        cpy #CT_RELEASES        ; 2
        bcs ct_time             ; 2/3
    .endif
        lda ct_note_pitches,y   ; 4
        sta ct_pitch,x          ; 4
ct_time:
        lda ct_note_lengths,y   ; 4
        sta ct_wait,x           ; 4
    .if INSTANTS
        beq ct_channel          ; 2/3
    .endif

