; ct_update: move both channels on by a frame.   In: nothing.   Clobbers: A, X, Y.
ct_update:
        ldx #1
        jsr ct_channel
        dex

; ct_channel: move one channel on by a frame.   In: X, the channel.   Clobbers: A, Y.
; The stream is read ahead: each frame of a note takes one of the calls and returns that follow it, so the
; frame in which the next note starts seldom has any left.
ct_channel:
    .if EFFECTS
        jsr ct_tick
    .endif
ct_fetch:
        ldy ct_place,x
        beq ct_rest
    .if MANY_PAGES
        lda ct_pages,x
        and #15
        clc
        adc #>ct_stream_0
        sta ct_pointer+1
        lda #<ct_stream_0
        sta ct_pointer
        lda (ct_pointer),y
    .else
    .if PAGES
        lda ct_pages,x
        lsr
    .endif
        lda ct_stream_0,y
    .if PAGES
        bcc ct_fetched
        lda ct_stream_1,y
ct_fetched:
    .endif
    .endif
        cmp #CT_CONTROLS
        bcc ct_note
    .if CALLS
        bne ct_call
    .if MANY_PAGES
        lda ct_pages,x
        lsr
        lsr
        lsr
        lsr
        sta ct_pages,x
    .else
    .if PAGES
        lsr ct_pages,x
    .endif
    .endif
    .if NESTED_CALLS
        ldy ct_far_back,x
    .endif
        lda ct_back,x
    .if NESTED_CALLS
        sty ct_back,x
    .endif
        bne ct_move             ; always
ct_call:                        ; a jump is a call that never returns
    .if NESTED_CALLS
        ldy ct_back,x
        sty ct_far_back,x
        ldy ct_place,x
    .endif
        iny
        sty ct_back,x
    .endif
        tay
    .if MANY_PAGES
        lda ct_pages,x
        asl
        asl
        asl
        asl
        ora ct_phrase_pages,y
        sta ct_pages,x
    .else
    .if PAGES
        cpy #CT_SECOND_PAGE
        rol ct_pages,x
    .endif
    .endif
        lda ct_phrases,y
ct_move:
        sta ct_place,x
        ldy ct_wait,x
        beq ct_fetch
ct_note:
        ldy ct_wait,x
        bne ct_sound
    .if FLOW
        cmp #CT_JOIN
        beq ct_to_join
    .endif
        inc ct_place,x
        tay
    .if HOLDS
        cpy #CT_HOLDS
        bcs ct_time
    .endif
        lda ct_note_frames,y
        sta ct_frame,x
    .if RELEASES
        cpy #CT_RELEASES
        bcs ct_time
    .endif
        lda ct_note_pitches,y
        sta ct_pitch,x
ct_time:
        lda ct_note_lengths,y
        sta ct_wait,x
    .if INSTANTS
        beq ct_fetch
    .endif

; An envelope's frame has the tone above the volume. Without a tone, it says how far back the loop starts.
ct_sound:
        dec ct_wait,x
        ldy ct_frame,x
    .if WIDE
        lda ct_pitch,x
        and #$E0
        asl
        rol
        rol
        rol                     ; leaves the carry clear
        adc #>ct_frames_0
        sta ct_pointer+1
        lda #<ct_frames_0
        sta ct_pointer
        lda (ct_pointer),y
        cmp #16
        bcs ct_shape
        tya
        sbc (ct_pointer),y      ; twice, as a frame has two bytes
        clc
        sbc (ct_pointer),y
        sta ct_frame,x
        tay
ct_shape:
        inc ct_frame,x
        inc ct_frame,x
    .else
        lda ct_frames_0,y
        cmp #16
        bcs ct_shape
        tya
        sbc ct_frames_0,y
        tay
    .if !REREAD
        lda ct_frames_0,y
    .endif
ct_shape:
        iny
        sty ct_frame,x
    .endif
    .if EFFECTS
        lda ct_step,x           ; the music goes on unheard while an effect has its channel
        bne ct_played
    .endif
    .if FLIPS
        lda ct_pitch,x
        and #$E0
        eor ct_frames_0-1,y
    .else
    .if WIDE
        lda (ct_pointer),y
    .else
    .if REREAD
        lda ct_frames_0-1,y
    .endif
    .endif
    .endif
    .if TONE_KEY
        eor #CT_TONE_KEY        ; tone 0 is in use, so another stands for "no tone"
    .endif
        sta CT_AUDV,x
        lsr
        lsr
        lsr
        lsr
        sta CT_AUDC,x
        lda ct_pitch,x
    .if WIDE
        iny
        clc
        adc (ct_pointer),y
    .else
    .if BENDS
        cpy #CT_BENT_FRAMES+1
        bcs ct_tuned
        adc ct_bends-1,y
ct_tuned:
    .endif
    .endif
        sta CT_AUDF,x
ct_played:
        rts

