; The quick way for an effect of PSGlib's that has no tone but tone 2. The mixer sleeps beside it, and the music
; writes the channels that it has not reserved. A record without a code before it changes only what is written here.

; Plays the effect's next record, and goes on below; or leaves the whole frame to ct_mix_last_channels.
; In: B, ct_reserved; C, ct_mode.   Clobbers: AF, DE, HL.   T-states: 123 for the noise's level.
.macro play_steady_record
        ld hl,(ct_slot_2)               ; 16
        ld a,(hl)                       ; 7
        inc hl                          ; 6
    .if CT_EFFECT_NOISE
        ld e,#0xFF                      ; 7
        or a                            ; 4
        jp m,3$                         ; 10
    .endif
        cp #EFFECT_GAP                  ; 7
        jr nc,1$                        ; 12/7
        cp #EFFECT_AGAIN                ; 7
        jp c,ct_mix_last_channels       ; 10
        ld a,(hl)                       ; 7
        ld hl,#ct_slot_2+REPEATS_AT     ; 10
        cp (hl)                         ; 7
        jp z,ct_mix_last_channels       ; 10
        inc (hl)                        ; 11
        jr ct_unless_halted             ; 12
1$:     ld (ct_slot_2),hl               ; 16
        jr z,ct_unless_halted           ; 12/7
        ld e,#0xDF                      ; 7
        bit TONE_HAS_PERIOD-1,a         ; 8
        jr z,5$                         ; 12/7
        ld d,a                          ; 4
        ld a,(hl)                       ; 7
        or #0xC0                        ; 7
        out (PSG),a                     ; 11
        inc hl                          ; 6
        ld a,(hl)                       ; 7
        out (PSG),a                     ; 11
        ld a,d                          ; 4
    .if CT_WIDE_CLOCKS
        dec hl                          ; 6
3$:     inc hl                          ; 6
    .else
3$:
    .endif
        inc hl                          ; 6
        ld (ct_slot_2),hl               ; 16
5$:     or #0xF0                        ; 7
        ld hl,#ct_effect_dim            ; 10
        add a,(hl)                      ; 7
        jr nc,.+3                       ; 12/7
        sbc a,a                         ; 4
        and e                           ; 4
        out (PSG),a                     ; 11
.endm
