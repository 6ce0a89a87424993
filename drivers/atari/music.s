; The music's player, which ct_update runs for each channel. It reads the channel's stream here, and then falls into
; ct_sound to write the chip.
    .if PLAYERS
; ct_advance: ct_update, for the songs of one player.   In: X = 1.   Out: nothing.   Clobbers: A, X, Y.
ct_advance:
    .endif
        jsr ct_channel          ; 6
        dex                     ; 2     falls into ct_channel again, for channel 0

; ct_channel: move one channel on by a frame.   In: X, the channel.   Out: nothing.   Clobbers: A, Y.
; The stream is read ahead. In each frame of a note, one of the calls and returns that follow it is taken, so the
; frame in which the next note starts seldom has any left to take.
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
        jmp ct_read_page        ; 3     the compiler's tree of branches, which comes back to ct_fetched
ct_fetched:
    .endif
    .else
    .if PAGES
        lda ct_pages,x          ; 4
        lsr                     ; 2     the page's bit into the carry
    .endif
        lda ct_stream_0,y       ; 4
    .if PAGES
        bcc ct_fetched          ; 2/3
        lda ct_stream_1,y       ; 4
ct_fetched:
    .endif
    .endif
        cmp #CT_CONTROLS        ; 2     notes and joins are below this; with calls, it is the return, and calls are
                                ;       above it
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
        bne ct_move             ; 2/3   always taken, as the place just loaded is not 0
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
        cpy #CT_SECOND_PAGE     ; 2     the phrases from this code up are in page 1
        rol ct_pages,x          ; 6     pushes the page's bit
    .endif
    .endif
        lda ct_phrases,y        ; 4
ct_move:
        sta ct_place,x          ; 4
        ldy ct_wait,x           ; 4
        beq ct_channel          ; 2/3   the next note is due now, so read on
ct_note:
        ldy ct_wait,x           ; 4
        bne ct_sound            ; 2/3   the last note is still sounding, so this code is read again in the next frame
    .if FLOW
        cmp #CT_JOIN            ; 2
        beq ct_to_join          ; 2/3
    .endif
        inc ct_place,x          ; 6
        tay                     ; 2
    .if CUED_NOTES
        cpy #CT_PLAIN_NOTES     ; 2     the notes that have a cue come first
        bcs ct_start_note       ; 2/3
        lda ct_note_cues,y      ; 4
        sta ct_cue              ; 3
ct_start_note:
    .endif
    .if HOLDS
        cpy #CT_HOLDS           ; 2
        bcs ct_set_wait         ; 2/3   a hold only waits
    .endif
        lda ct_note_frames,y    ; 4
        sta ct_frame,x          ; 4
    .if RELEASES
        cpy #CT_RELEASES        ; 2
        bcs ct_set_wait         ; 2/3   a release starts an envelope, and keeps the pitch
    .endif
        lda ct_note_pitches,y   ; 4
        sta ct_pitch,x          ; 4
ct_set_wait:
        lda ct_note_lengths,y   ; 4
        sta ct_wait,x           ; 4
    .if INSTANTS
        beq ct_channel          ; 2/3   a note of no length only sets the pitch
    .endif

