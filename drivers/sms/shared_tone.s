; The mixer's three tones as one routine, which is about 200 bytes smaller than three uses of mix_tone, and slower.
; It is only for builds with PSGlib's calls, where IY can reach all of a channel's variables from its slot.

  .if SHARES_TONES
; ct_effect_level: pad the level in A's low nibble, and apply the effects' volume.   Out: A.   Clobbers: F.
ct_effect_level:
        push hl                         ; 11
        effect_level
        pop hl                          ; 10
        ret                             ; 10

; ct_mix_tone: write a tone from its owner, and move its effect on by a record.
; In: IY, the tone's slot; C, its bit in a mask of channels; B and DE as in tones.s.   Out: B, DE.
; Clobbers: AF, C, HL.
ct_mix_tone:
        ld l,RECORD_AT(iy)              ; 19
        ld h,RECORD_AT+1(iy)            ; 19
        ld a,(hl)                       ; 7
        cp #EFFECT_END                  ; 7
        call c,ct_pass_codes            ; 17/10
    .if CT_TONE_WITH_NOISE|CT_WIDE_CLOCKS
        jp z,ct_mix_music               ; 10    Z, from the cp or the call, means that there is no effect
    .else
        jr z,ct_mix_music               ; 12/7  Z, from the cp or the call, means that there is no effect
    .endif
        inc PRIORITY_AT(iy)             ; 23
        jr nz,.+5                       ; 12/7  skips the dec, which stops the priority at 255
        dec PRIORITY_AT(iy)             ; 23
        add a,a                         ; 4     carry: the record is noise alone. Sign: it has the tone
    .if CT_EFFECT_NOISE
        jr nc,1$                        ; 12/7
        claim_noise 0
        xor a                           ; 4     clears the sign, as there is no tone
1$:
    .endif
        jp p,ct_leave_tone              ; 10
        ld c,a                          ; 4
        rrca                            ; 4     the code again, which has the level
        call ct_effect_level            ; 17
        call ct_put_level               ; 17
    .if CT_TONE_WITH_NOISE
        bit TONE_HAS_NOISE,c            ; 8
        jr z,2$                         ; 12/7
        inc hl                          ; 6
        claim_noise 0
2$:
    .endif
        bit TONE_HAS_PERIOD,c           ; 8
        jr z,3$                         ; 12/7
        inc hl                          ; 6
        ld a,(hl)                       ; 7
        inc hl                          ; 6
        push hl                         ; 11
        ld h,(hl)                       ; 7
        call ct_put_period              ; 17
        pop hl                          ; 10
3$:
    .if CT_EFFECT_CLOCKS|CT_MUSIC_FOLLOWS
        call ct_keep_place              ; 17
        bit 6,LEVEL_AT(iy)              ; 20    only tone 2's latch has this bit
        ret z                           ; 11/5
        hold_tone_2 4$
        ret                             ; 10
      .if CT_EFFECT_CLOCKS
4$:     ld b,#FOLLOWS                   ; 7
        take_clock
        jr ct_put_period_in_hl          ; 12
      .endif
    .endif
; ct_keep_place: keep the byte after HL as the slot's next record.
ct_keep_place:
        inc hl                          ; 6
        ld RECORD_AT(iy),l              ; 19
        ld RECORD_AT+1(iy),h            ; 19
        ret                             ; 10

; ct_leave_tone: the effect does not want the tone in this frame, so write the music's.
ct_leave_tone:
        call ct_keep_place              ; 17
ct_mix_music:
    .if CT_EFFECT_CLOCKS|CT_MUSIC_FOLLOWS
        bit MASK_2,c                    ; 8
        jr z,1$                         ; 12/7
        free_tone_2
1$:
    .endif
        ld a,PERIOD_AT(iy)              ; 19
        ld h,PERIOD_AT+1(iy)            ; 19
        call ct_put_period              ; 17
        ld a,(ct_reserved)              ; 13
        and c                           ; 4
        jr nz,2$                        ; 12/7
        ld a,LEVEL_AT(iy)               ; 19
        or #0xF0                        ; 7
        ld hl,#ct_attenuation           ; 10
        add a,(hl)                      ; 7
        jr c,2$                         ; 12/7
        add a,ATTENUATION_AT(iy)        ; 19
        jr nc,ct_put_level              ; 12/7
2$:     ld a,#0xFF                      ; 7
; ct_put_level: write a tone's level.   In: IY, its slot; A, the level in the low nibble.   Clobbers: AF.
ct_put_level:
        xor LEVEL_AT(iy)                ; 19    xor, and, xor: the low nibble from A, and the latch from the music's
                                        ;       level
        and #15                         ; 7
        xor LEVEL_AT(iy)                ; 19
        out (PSG),a                     ; 11
        ret                             ; 10

; ct_put_period: write a tone's period.   In: IY, its slot; A and H, the two parts.   Clobbers: AF, L.
ct_put_period:
        ld l,a                          ; 4
ct_put_period_in_hl:
        ld a,LEVEL_AT(iy)               ; 19
        and #0xE0                       ; 7     the period's latch is the level's without bit 4
        or l                            ; 4
        out (PSG),a                     ; 11
        ld a,h                          ; 4
        out (PSG),a                     ; 11
        ret                             ; 10
  .endif
