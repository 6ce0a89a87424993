; The fast path for an effect that PSGlib's calls play on tone 2 and the noise alone.
;
; The mixer stays asleep beside such an effect, and the player writes the channels that it has not reserved. Most
; records change only the tone or the noise's level, and this code plays those. The compiler puts a code before any
; other record, which hands that frame to the mixer.

; play_steady_record: play the effect's next record and go on below, or leave the frame to ct_mix_last_channels.
; In: B, ct_reserved; C, ct_mode.   Clobbers: AF, DE, HL.   T-states: 123 for the noise's level.
.macro play_steady_record
        ld hl,(ct_slot_2)               ; 16
        ld a,(hl)                       ; 7
        inc hl                          ; 6
    .if CT_EFFECT_NOISE
        ld e,#0xFF                      ; 7     E is the mask that turns a padded level into the channel's byte
        or a                            ; 4
        jp m,3$                         ; 10    noise: skip its register, which has not changed
    .endif
        cp #EFFECT_GAP                  ; 7
        jr nc,1$                        ; 12/7
        cp #EFFECT_REPEAT               ; 7
        jp c,ct_mix_last_channels       ; 10
        ld a,(hl)                       ; 7     a repeat, which has nothing to write until its count runs out
        ld hl,#ct_slot_2+REPEATS_AT     ; 10
        cp (hl)                         ; 7
        jp z,ct_mix_last_channels       ; 10
        inc (hl)                        ; 11
        jr ct_unless_halted             ; 12
1$:     ld (ct_slot_2),hl               ; 16
        jr z,ct_unless_halted           ; 12/7  EFFECT_GAP has nothing to write
        ld e,#0xDF                      ; 7
        bit TONE_HAS_PERIOD-1,a         ; 8     1 less, as the code has not been doubled here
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
        ld hl,#ct_effect_attenuation    ; 10
        add a,(hl)                      ; 7
        jr nc,.+3                       ; 12/7  skips the next instruction
        sbc a,a                         ; 4     the sum is past 15, so make it silence
        and e                           ; 4
        out (PSG),a                     ; 11
.endm
