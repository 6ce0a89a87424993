; Macros with which the mixer writes one tone.
;
; mix_tone, near the end, plays the next record of the effect in the tone's slot. If that record does not want the
; tone, it writes the music's level and period. On the way it notes whether the effect wants the noise, which mixer.s
; writes after the three tones. The macros take the tone's number as \n.
;
; Registers from tone to tone:
;   B   The priority of the strongest effect so far that wants the noise. After tone 2, the register for noise that
;       wants the noise clock: FOLLOWS, or a fixed rate if an effect has that tone.
;   C   Not 0 once an effect has been played, if the mixer has to know that to sleep.
;   DE  The noise's bytes in that strongest effect's record, or ct_no_effect.
;   IY  ct_ram; but in shared_tone.s, the tone's slot.

FOLLOWS = 0xE3                          ; the noise's register when it follows tone 2; the three values below it are the
                                        ; fixed rates

; add_attenuation: add the variable \name to a padded level.
; In and out: A.   Out: carry set if the sum is past 15.   Clobbers: HL, with SHARES_TONES.
.macro add_attenuation name
    .if SHARES_TONES
        ld hl,#name                     ; 10
        add a,(hl)                      ; 7
    .else
        add a,name-ct_ram(iy)           ; 19
    .endif
.endm

; attenuate_effect: apply the effects' volume to a padded level.   In and out: A.
.macro attenuate_effect
    .if ATTENUATES_EFFECTS
        add_attenuation ct_effect_attenuation
        jr nc,.+3                       ; 12/7  skips the next instruction
        sbc a,a                         ; 4     0xFF, which is silence
    .endif
.endm

; effect_level: pad the level in A's low nibble, and apply the effects' volume.   Out: A.
.macro effect_level
        or #0xF0                        ; 7
        attenuate_effect
.endm

; put_effect_level: write an effect's level to tone \n.   In: A, padded.   Clobbers: AF.
.macro put_effect_level n
        attenuate_effect
        and #0x9F+(32*n)                ; 7     turns the padding into the latch
        out (PSG),a                     ; 11
.endm

; mixed_level: get the music's level on channel \n, after its volume, its mute and PSGlib's reservations.
; Out: A, padded.   Clobbers: F, HL.
.macro mixed_level n, ?silent, ?done
    .if CT_USES_'n
      .if CT_MUTE
        bit n,ct_muted-ct_ram(iy)       ; 20
        jr nz,silent                    ; 12/7
      .endif
      .if PSGLIB_EFFECTS
        ld a,(ct_reserved)              ; 13
        and #1 << MASK_'n               ; 7
        jr nz,silent                    ; 12/7
      .endif
        load_level n
      .if CT_PSGLIB
        add_attenuation ct_attenuation_'n
        jr c,silent                     ; 12/7
      .endif
        add_attenuation ct_attenuation
        jr nc,done                      ; 12/7
    .endif
      .if CT_USES_'n&(1-CT_MUTE)&(1-CT_PSGLIB)
        sbc a,a                         ; 4     the carry is set, so this is 0xFF in one byte less
      .else
silent: ld a,#0xFF                      ; 7
      .endif
done:
.endm

; pass_noise: move HL from the first byte of a record's noise to the last.
.macro pass_noise
        inc hl                          ; 6
    .if CT_WIDE_CLOCKS
        inc hl                          ; 6
    .endif
    .if CT_EFFECT_STEREO
        inc hl                          ; 6
    .endif
.endm

; claim_noise: give the noise to the effect on tone \n, unless a stronger one wants it. The higher tone wins a tie.
; In: HL, the record's noise; B and DE as above.   Out: HL, the last byte of that noise; B, DE.   Clobbers: AF.
.macro claim_noise n, ?weaker
    .if SHARES_TONES
        ld a,b                          ; 4
        cp PRIORITY_AT(iy)              ; 19
        jr c,weaker                     ; 12/7
        ld b,PRIORITY_AT(iy)            ; 19
    .else
        ld a,(ct_slot_'n+PRIORITY_AT)   ; 13
      .if n
        scf                             ; 4     so that an equal priority borrows too
        sbc a,b                         ; 4
        jr nc,weaker                    ; 12/7
      .endif
      .ifeq n-1
        adc a,b                         ; 4     restores A; B is not needed after tone 2
      .endif
      .iflt n-2
        ld b,a                          ; 4
      .endif
    .endif
        ld d,h                          ; 4
        ld e,l                          ; 4
weaker: pass_noise
.endm

; find_record: find the next record of the effect on tone \n, past any codes that stand before it.
; Out: HL, the record; A, its first byte.   Clobbers: F.
.macro find_record n, ?found
        ld hl,(ct_slot_'n)              ; 16
        ld a,(hl)                       ; 7
    .if CT_PSGLIB
        cp #EFFECT_END                  ; 7
        jr nc,found                     ; 12/7
        ld iy,#ct_slot_'n               ; 14
        call ct_pass_codes              ; 17
        ld iy,#ct_ram                   ; 14
    .else
      .if CT_EFFECT_LOOPS
        cp #EFFECT_LOOP                 ; 7
        call z,ct_loop_effect           ; 17/10
      .endif
      .if LEAVES_OUT
        cp #EFFECT_END                  ; 7
        jr nc,found                     ; 12/7
        leave_out_record
        ld a,(hl)                       ; 7
      .endif
    .endif
found:
.endm

; centre: have the Game Gear play channel \n in the middle, and not where the music has it.
.macro centre n
    .if CT_STEREO
        set n,ct_centred-ct_ram(iy)     ; 23
    .endif
.endm

; pan: take channel \n off the sides that an effect's stereo byte says.   In: HL, that byte.   Clobbers: AF.
.macro pan n
        ld a,(hl)                       ; 7
        and #0x11 << n                  ; 7
        or ct_sides_off-ct_ram(iy)      ; 19
        ld (ct_sides_off),a             ; 13
.endm

; jump_if_noise_needs_tone_2: go to ct_clock_noise if the effects' noise, at DE, wants the noise clock.
; Clobbers: AF.
.macro jump_if_noise_needs_tone_2
    .if CT_EFFECT_CLOCKS
        ld a,(de)                       ; 7
        and #1 << NOISE_HAS_CLOCK       ; 7
        jr nz,ct_clock_noise            ; 12/7
    .endif
.endm

; leave_if: on \condition, go to \done, or in shared_tone.s return.
.macro leave_if condition, done
    .if SHARES_TONES
        ret condition                   ; 11/5
    .else
        jr condition,done               ; 12/7
    .endif
.endm

; hold_tone_2: choose the noise's register while an effect has tone 2. If the noise wants the noise clock and that
; effect's tone is silent, go to \lend, so that the noise can have the tone after all. Otherwise such noise gets the
; fixed rate that is nearest to its period.
; In: C, twice the tone's code; DE, the effects' noise.   Out: B, the register.   Clobbers: AF.
.macro hold_tone_2 lend, ?done
    .if CT_EFFECT_CLOCKS|CT_MUSIC_FOLLOWS
      .if CT_PSGLIB
        ld a,(ct_slot_2+IS_PSGLIBS_AT)  ; 13
        and #1                          ; 7     under PSGlib's calls, the noise follows whatever tone 2 plays
        or #FOLLOWS-1                   ; 7
        ld b,a                          ; 4
      .else
        ld b,#FOLLOWS-1                 ; 7
      .endif
    .endif
    .if CT_EFFECT_CLOCKS
        ld a,(de)                       ; 7
        and #1 << NOISE_HAS_CLOCK       ; 7
        leave_if z, done
        ld a,c                          ; 4
        cpl                             ; 4
        and #2*15                       ; 7     0 if the tone's level is 15
        jr z,lend                       ; 12/7
      .if CT_PSGLIB
        bit 0,b                         ; 8
        leave_if nz, done
      .endif
        inc de                          ; 6     to the period that the noise wants
      .if CT_WIDE_CLOCKS
        inc de                          ; 6
        ld a,(de)                       ; 7
        dec de                          ; 6
        cp #16                          ; 7
      .endif
        ld a,(de)                       ; 7
        dec de                          ; 6
      .if CT_WIDE_CLOCKS
        leave_if nc, done
      .endif
        cp #46                          ; 7     the fixed rates are periods of 64, 32 and 16
        leave_if nc, done
        dec b                           ; 4
        cp #23                          ; 7
        leave_if nc, done
        dec b                           ; 4
    .endif
done:
.endm

; free_tone_2: the same while no effect has tone 2. Goes to ct_clock_noise if the noise wants it.
; Out: B = FOLLOWS.   Clobbers: AF.
.macro free_tone_2
    .if CT_EFFECT_CLOCKS|CT_MUSIC_FOLLOWS
        ld b,#FOLLOWS                   ; 7
    .endif
        jump_if_noise_needs_tone_2
.endm

; take_clock: silence tone 2, so that it can be the noise clock. This defines ct_clock_noise.
; In: DE, the effects' noise.   Out: L and H, the two parts of the period that it wants.   Clobbers: AF.
.macro take_clock
ct_clock_noise = .
        centre 2
        ld a,#0xDF                      ; 7
        out (PSG),a                     ; 11
        inc de                          ; 6
    .if CT_WIDE_CLOCKS
        ld a,(de)                       ; 7
        and #15                         ; 7
        ld l,a                          ; 4
        inc de                          ; 6
        ld a,(de)                       ; 7
        ld h,a                          ; 4
        dec de                          ; 6
    .else
        ld a,(de)                       ; 7
        ld h,a                          ; 4
        and #15                         ; 7
        ld l,a                          ; 4
        xor h                           ; 4
        rrca                            ; 4
        rrca                            ; 4
        rrca                            ; 4
        rrca                            ; 4
        ld h,a                          ; 4
    .endif
        dec de                          ; 6
.endm

; music_tone: write the music's level for tone \n.   Out: HL, its period, if the music uses the tone.   Clobbers: AF.
.macro music_tone n
    .if CT_USES_'n
        mixed_level n
        and #0x9F+(32*n)                ; 7
        out (PSG),a                     ; 11
        ld hl,(ct_period_'n)            ; 16
    .else
        ld a,#0x9F+(32*n)               ; 7
        out (PSG),a                     ; 11
    .endif
.endm

; tune: prepare a period for put_period, retuned for the console if \retunes.   In: HL.   Out: A and H, its two parts.
.macro tune retunes
    .if retunes
        retune
    .else
        ld a,l                          ; 4
    .endif
.endm

; put_period: write a period to tone \n.   In: A, its low four bits; H, its high six.   Clobbers: AF.
.macro put_period n
        or #0x80+(32*n)                 ; 7
        out (PSG),a                     ; 11
        ld a,h                          ; 4
        out (PSG),a                     ; 11
.endm

; jump_in_tone: jump to \label. Tone 2's code is longer, so only the others can be sure that a jr reaches.
.macro jump_in_tone n, label
    .ifeq n-2
        jp label                        ; 10
    .else
        jr label                        ; 12
    .endif
.endm

; music_tone_to: write the music's level for tone \n, and then share the effects' code for its period. That code is
; entered at \tuning if both are retuned alike, else at \writing, or at \done if there is no period to write.
.macro music_tone_to n, tuning, writing, done
        music_tone n
    .ifeq CT_USES_'n
        jump_in_tone n, done
    .else
      .ifeq RETUNES_MUSIC-RETUNES_EFFECTS
        jump_in_tone n, tuning
      .else
        tune RETUNES_MUSIC
        jump_in_tone n, writing
      .endif
    .endif
.endm

; mix_tone: write tone \n from its owner, and move its effect on by a record.
; In and out: B, C and DE, as at the top of this file.   Clobbers: AF, HL.
; The local labels are: 1 to step past a record without the tone, 2 for the music's tone, 3 for a gap or the end, 4
; for a tone without a period, 5 to test for a tone, 7 to retune a period, 8 to write it, 9 for done, and 10 to lend
; the tone to the noise.
.macro mix_tone n
ct_mix_tone_'n:
  .ifeq CT_EFFECTS
    .if CT_USES_'n
        music_tone n
        tune RETUNES_MUSIC
        put_period n
    .endif
  .else
        find_record n
        add a,a                         ; 4     carry: the record is noise alone. Sign: it has the tone
    .if CT_EFFECT_NOISE
      .if CT_MUSIC
        jr nc,5$                        ; 12/7
      .else
        jp nc,5$                        ; 10
      .endif
        claim_noise n
    .else
        jr 5$                           ; 12
    .endif
1$:     inc hl                          ; 6     the effect leaves the tone to the music in this frame
        ld (ct_slot_'n),hl              ; 16
2$:
    .ifeq n-2
        free_tone_2
    .endif
        music_tone_to n, 7$, 8$, 9$
    .if CT_EFFECT_CLOCKS&(n/2)
10$:    ld (ct_slot_2),hl               ; 16
        ld b,#FOLLOWS                   ; 7
        take_clock
        jump_in_tone n, 7$
    .endif
    .if CT_EFFECT_GAPS
3$:     cp #2*EFFECT_END                ; 7
        jr z,2$                         ; 12/7
      .if SLEEPS&(1-CT_PSGLIB)
        ld c,a                          ; 4
      .endif
        jr 1$                           ; 12
    .endif
4$:     ld (ct_slot_'n),hl              ; 16
        jump_in_tone n, 9$

    .if CT_EFFECT_GAPS
5$:     jp p,3$                         ; 10
    .else
5$:     jp p,2$                         ; 10
    .endif
        ld c,a                          ; 4     the effect has the tone
        centre n
        rrca                            ; 4     the code again, which has the level
        inc hl                          ; 6
        or #0xF0                        ; 7
        put_effect_level n
    .if CT_EFFECT_STEREO
        pan n
        inc hl                          ; 6
    .endif
    .if CT_TONE_WITH_NOISE
        bit TONE_HAS_NOISE,c            ; 8
        jr z,6$                         ; 12/7
        claim_noise n
        inc hl                          ; 6
6$:
    .endif
    .ifeq n-2
        hold_tone_2 10$
    .endif
        bit TONE_HAS_PERIOD,c           ; 8
        jr z,4$                         ; 12/7
        ld a,(hl)                       ; 7
        inc hl                          ; 6
    .if CT_REGIONS|CT_MUSIC
        inc hl                          ; 6
        ld (ct_slot_'n),hl              ; 16
        dec hl                          ; 6
        ld h,(hl)                       ; 7
        ld l,a                          ; 4
    .else
        or #0x80+(32*n)                 ; 7
        out (PSG),a                     ; 11
        ld a,(hl)                       ; 7
        inc hl                          ; 6
        out (PSG),a                     ; 11
        ld (ct_slot_'n),hl              ; 16
      .if CT_EFFECT_CLOCKS&(n/2)
        jp 9$                           ; 10
      .endif
    .endif
    .if CT_REGIONS|CT_MUSIC|(CT_EFFECT_CLOCKS&(n/2))
7$:     tune RETUNES_EFFECTS
8$:     put_period n
    .endif
9$:
  .endif
.endm

; mix_plain_tone: a quicker mix_tone, for tones 0 and 1. It needs that no record has both a tone and noise, and does
; not set C. It sorts the codes by subtractions, each of which leaves a tone's level padded.
.macro mix_plain_tone n
ct_mix_tone_'n:
        find_record n
        sub #EFFECT_RETUNED_TONE        ; 7
        jr c,3$                         ; 12/7  a tone without a period, a gap or the end
    .if CT_EFFECT_NOISE
        sub #16                         ; 7
        jr c,4$                         ; 12/7  a tone with a period
        claim_noise n
    .else
        sub #16                         ; 7
        jr 4$                           ; 12
    .endif
1$:     inc hl                          ; 6
        ld (ct_slot_'n),hl              ; 16
2$:     music_tone_to n, 5$, 6$, 7$
    .if CT_EFFECT_GAPS
8$:     cp #(EFFECT_END-EFFECT_RETUNED_TONE)&0xFF ; 7
        jr z,2$                         ; 12/7
        jr 1$                           ; 12
3$:     cp #0xF0                        ; 7
        jr c,8$                         ; 12/7
    .else
3$:     cp #0xF0                        ; 7
        jr c,2$                         ; 12/7
    .endif
        inc hl                          ; 6
        ld (ct_slot_'n),hl              ; 16
        put_effect_level n
        jp 7$                           ; 10
4$:     put_effect_level n
        inc hl                          ; 6
        ld c,(hl)                       ; 7
        inc hl                          ; 6
        ld a,(hl)                       ; 7
        inc hl                          ; 6
        ld (ct_slot_'n),hl              ; 16
        ld l,c                          ; 4
        ld h,a                          ; 4
5$:     tune RETUNES_EFFECTS
6$:     put_period n
7$:
.endm
