; ct_sound: move the note's envelope on by a frame, and let the channel's owner write the chip.
; In: X, the channel.   Out: nothing.   Clobbers: A, Y.
; An envelope's byte has the tone in its high nibble, and the volume in its low. A byte below 16 is a loop instead,
; and says how far to go back.
ct_sound:
        dec ct_wait,x           ; 6
        ldy ct_frame,x          ; 4
    .if WIDE
        lda ct_pitch,x          ; 4
        and #$E0                ; 2     the top three bits are the envelope's page
        asl                     ; 2
        rol                     ; 2
        rol                     ; 2
        rol                     ; 2     leaves the carry clear
        adc #>ct_frames_0       ; 2
        sta ct_pointer+1        ; 3
        lda #<ct_frames_0       ; 2
        sta ct_pointer          ; 3
        lda (ct_pointer),y      ; 5
        cmp #16                 ; 2
        bcs ct_have_frame       ; 2/3
        tya                     ; 2
        sbc (ct_pointer),y      ; 5     back by the byte plus 1, as the carry is clear; twice, as a frame has two bytes
        clc                     ; 2
        sbc (ct_pointer),y      ; 5
        tay                     ; 2
        lda (ct_pointer),y      ; 5
ct_have_frame:
        iny                     ; 2
    .else
        lda ct_frames_0,y       ; 4
        cmp #16                 ; 2
        bcs ct_have_frame       ; 2/3
        tya                     ; 2
        sbc ct_frames_0,y       ; 4     back by the byte plus 1, as the carry is clear
        tay                     ; 2
    .if !FLIPS
        lda ct_frames_0,y       ; 4
    .endif
ct_have_frame:
    .endif
        iny                     ; 2
        sty ct_frame,x          ; 4
    .if EFFECTS

; An effect owns its channel: its step is written in place of the note, which goes on unheard. The note is written
; whole in every frame, so giving the channel back takes nothing more than going on below.
        ldy ct_step,x           ; 4
        beq ct_music_owns       ; 2/3
    .if LONG_STEPS
        dec ct_hold,x           ; 6
    .if PITCH
    .if FAR_EFFECTS
        bne ct_to_write_pitch   ; 2/3
    .else
        bne ct_write_pitch      ; 2/3   the game may change the bend in the middle of a step
    .endif
    .else
        bne ct_played           ; 2/3
    .endif
    .endif
        iny                     ; 2
    .if FAR_EFFECTS
        bne ct_to_load          ; 2/3
    .else
        bne ct_load             ; 2/3
    .endif
        sty ct_step,x           ; 4     Y has wrapped from 255 to 0: the effect's last step is over
ct_music_owns:
    .if WRITE_NEEDS_FRAME
        ldy ct_frame,x          ; 4
    .endif
    .endif
    .if FLIPS
        lda ct_pitch,x          ; 4
        and #$E0                ; 2     these bits flip the tone, so that tones can share an envelope
        eor ct_frames_0-1,y     ; 4
    .endif
    .if TONE_KEY
        eor #CT_TONE_KEY        ; 2     the envelopes are stored with this flip, as a stored tone of 0 would mean a loop
    .endif
        sta CT_AUDV,x           ; 4     the chip ignores the high nibble
        lsr                     ; 2
        lsr                     ; 2
        lsr                     ; 2
        lsr                     ; 2
        sta CT_AUDC,x           ; 4
        lda ct_pitch,x          ; 4
    .if WIDE
        dey                     ; 2     to the frame's second byte, which is its bend
        clc                     ; 2
        adc (ct_pointer),y      ; 5
    .endif
    .if BENDS
        cpy #CT_BENT_FRAMES+1   ; 2     only the first frames of the pool have bends
        bcs ct_tuned            ; 2/3
        adc ct_bends-1,y        ; 4     the carry is clear
ct_tuned:
    .endif
        sta CT_AUDF,x           ; 4
ct_played:
        rts                     ; 6
    .if FAR_EFFECTS
ct_to_load:
        jmp ct_load             ; 3
    .if PITCH
    .if LONG_STEPS
ct_to_write_pitch:
        jmp ct_write_pitch      ; 3
    .endif
    .endif
    .endif

