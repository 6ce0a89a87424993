; How the mixer writes one tone. An attenuation is added up below four ones, so that a carry means silence.
;
; From tone to tone:  B   the priority of the strongest effect that wants the noise. After tone 2: the register for
;                         noise that wants a clock, which is FOLLOWS unless an effect has that tone
;                     C   not 0 once an effect has been played, if the mixer has to know
;                     DE  the strongest effect's noise, or ct_no_effect
;                     IY  ct_ram; but in shared_tone.s, the tone's slot

FOLLOWS = 0xE3

; Adds a variable to A, which has an attenuation below four ones.   Out: carry if the sum is silence.
; Clobbers: HL, in shared_tone.s.
.macro add_dim name
    .if SHARES_TONES
        ld hl,#name                     ; 10
        add a,(hl)                      ; 7
    .else
        add a,name-ct_ram(iy)           ; 19
    .endif
.endm

; Adds the effects' volume to the attenuation in A, which is below four ones.
.macro dim_effect
    .if DIMS_EFFECTS
        add_dim ct_effect_dim
        jr nc,.+3                       ; 12/7
        sbc a,a                         ; 4
    .endif
.endm

; The same for one in A's low bits.
.macro effect_level
        or #0xF0                        ; 7
        dim_effect
.endm

; Writes an effect's level for tone \n.   In: A, its attenuation below four ones.
.macro put_effect_level n
        dim_effect
        and #0x9F+(32*n)                ; 7
        out (PSG),a                     ; 11
.endm

; A = the music's level on channel \n, below four ones.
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
        add_dim ct_dim_'n
        jr c,silent                     ; 12/7
      .endif
        add_dim ct_dim
        jr nc,done                      ; 12/7
    .endif
      .if CT_USES_'n&(1-CT_MUTE)&(1-CT_PSGLIB)
        sbc a,a                         ; 4
      .else
silent: ld a,#0xFF                      ; 7
      .endif
done:
.endm

; Moves HL from the first byte of an effect's noise to the last.
.macro pass_noise
        inc hl                          ; 6
    .if CT_WIDE_CLOCKS
        inc hl                          ; 6
    .endif
    .if CT_EFFECT_STEREO
        inc hl                          ; 6
    .endif
.endm

; Gives the noise to the effect on tone \n, unless a stronger one wants it; the higher tone wins a tie.
; In: HL, its noise.   Out: HL, the last byte of that.
.macro claim_noise n, ?weaker
    .if SHARES_TONES
        ld a,b                          ; 4
        cp PRIORITY_AT(iy)              ; 19
        jr c,weaker                     ; 12/7
        ld b,PRIORITY_AT(iy)            ; 19
    .else
        ld a,(ct_slot_'n+PRIORITY_AT)   ; 13
      .if n
        scf                             ; 4
        sbc a,b                         ; 4
        jr nc,weaker                    ; 12/7
      .endif
      .ifeq n-1
        adc a,b                         ; 4
      .endif
      .iflt n-2
        ld b,a                          ; 4
      .endif
    .endif
        ld d,h                          ; 4
        ld e,l                          ; 4
weaker: pass_noise
.endm

; HL = the next record of the effect on tone \n, and A its code.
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

; Has the Game Gear play channel \n in the middle, and not where the music has it.
.macro centre n
    .if CT_STEREO
        set n,ct_centred-ct_ram(iy)     ; 23
    .endif
.endm

; Takes channel \n off the sides that the byte at HL says.   Clobbers: AF.
.macro pan n
        ld a,(hl)                       ; 7
        and #0x11 << n                  ; 7
        or ct_sides_off-ct_ram(iy)      ; 19
        ld (ct_sides_off),a             ; 13
.endm

; Goes to ct_clock_noise if the effects' noise needs tone 2.
.macro unless_clock
    .if CT_EFFECT_CLOCKS
        ld a,(de)                       ; 7
        and #1 << NOISE_HAS_CLOCK       ; 7
        jr nz,ct_clock_noise            ; 12/7
    .endif
.endm

; Goes to \done, which in shared_tone.s is a return.
.macro leave_if condition, done
    .if SHARES_TONES
        ret condition                   ; 11/5
    .else
        jr condition,done               ; 12/7
    .endif
.endm

; Sets B for an effect that has tone 2. If that is silent and the noise wants a clock, goes to \lend instead.
; In: C, twice the tone's code.   Clobbers: AF.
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
        and #2*15                       ; 7
        jr z,lend                       ; 12/7
      .if CT_PSGLIB
        bit 0,b                         ; 8
        leave_if nz, done
      .endif
        inc de                          ; 6     the nearest fixed rate has to do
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
        cp #46                          ; 7
        leave_if nc, done
        dec b                           ; 4
        cp #23                          ; 7
        leave_if nc, done
        dec b                           ; 4
    .endif
done:
.endm

; Sets B where no effect has tone 2.
.macro free_tone_2
    .if CT_EFFECT_CLOCKS|CT_MUSIC_FOLLOWS
        ld b,#FOLLOWS                   ; 7
    .endif
        unless_clock
.endm

; Silences tone 2, and leaves the noise's period for it in HL.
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

; Writes the music's tone \n, but for its period, which it leaves in HL.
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

; Leaves the low bits of the period in HL in A, for this console's clock if \retunes.
.macro tune retunes
    .if retunes
        retune
    .else
        ld a,l                          ; 4
    .endif
.endm

; Writes the period in A and H to tone \n.
.macro put_period n
        or #0x80+(32*n)                 ; 7
        out (PSG),a                     ; 11
        ld a,h                          ; 4
        out (PSG),a                     ; 11
.endm

; Jumps, by the shorter instruction where that is sure to reach.
.macro jump_in_tone n, label
    .ifeq n-2
        jp label                        ; 10
    .else
        jr label                        ; 12
    .endif
.endm

; Writes the music's level for tone \n, and goes to where the effects' periods are tuned, or written, or past that.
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

; Writes tone \n from its owner, and moves its effect on by a record.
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
        add a,a                         ; 4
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
        rrca                            ; 4
        inc hl                          ; 6
        or #0xF0                        ; 7
        put_effect_level n
    .if CT_EFFECT_STEREO
        pan n
        inc hl                          ; 6
    .endif
    .if CT_EFFECT_BLENDS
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

; The same as mix_tone, but quicker, for tones 0 and 1 where no record has both a tone and noise and nothing asks
; whether an effect has played. Each subtraction leaves the level of a tone's code below four ones.
.macro mix_plain_tone n
ct_mix_tone_'n:
        find_record n
        sub #EFFECT_RETUNED_TONE        ; 7
        jr c,3$                         ; 12/7
    .if CT_EFFECT_NOISE
        sub #16                         ; 7
        jr c,4$                         ; 12/7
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
