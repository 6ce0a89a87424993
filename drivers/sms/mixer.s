; The mixer, which writes each channel from its owner.
;
; In each frame a channel has one owner: an effect, or else the music. The mixer writes it once, from the effect's
; record or from the music's variables. So it takes no extra work to give a channel back to the music, or to make a
; fade heard. The mixer has no loops, which lets the compiler bound its time. Where it can, it sleeps while only the
; music is playing, at full volume and in the data's own region.
;
; A frame runs through ct_mix (the music's tick), ct_mix_rest (ageing and the fade) and ct_mix_channels (the tones, by
; the macros of tones.s, and then the noise).

; count_up_to_255: add 1 to the priority or the age at HL, unless that is 255.   Clobbers: F.
.macro count_up_to_255
        inc (hl)                        ; 11
        jr nz,.+3                       ; 12/7  skips the next instruction
        dec (hl)                        ; 11
.endm

; put_noise: write the noise's register, or return if the chip already has that value.   In: A.   Clobbers: AF, HL.
.macro put_noise
        ld hl,#ct_noise                 ; 10
        cp (hl)                         ; 7
        ret z                           ; 11/5
        out (PSG),a                     ; 11
        and #~(1 << NOISE_RESTART)      ; 7
        ld (hl),a                       ; 7
.endm

; begin_channels: give B, C, DE and IY their first values, as tones.s lists them.
.macro begin_channels
    .if CT_EFFECTS
      .if SLEEPS&(1-CT_PSGLIB)
        ld bc,#0xFF00                   ; 10
      .else
        ld b,#0xFF                      ; 7
      .endif
        ld de,#ct_no_effect             ; 10
    .endif
    .if (CT_MIXER|ATTENUATES_EFFECTS|CT_REGIONS|CT_STEREO)&(1-SHARES_TONES)
        ld iy,#ct_ram                   ; 14
    .endif
.endm

; return_if_altered: return if the mixer must stay awake for the music: for a volume, a fade, a mute or the other
; region; or for a tempo, if the player cannot write the chip.   Clobbers: AF, HL.
.macro return_if_altered
    .if CT_TEMPO&(1-WRITES_CHIP)
        ld a,(ct_tempo)                 ; 13
        cp #TEMPO_NORMAL                ; 7
        ret nz                          ; 11/5
    .endif
    .if CT_VOLUME
        ld hl,(ct_attenuation_goal)     ; 16    H is ct_attenuation
        ld a,l                          ; 4
        or h                            ; 4
        add a,a                         ; 4     drops the bit of a pause, which alone need not keep it awake
      .if CT_PSGLIB
        ld hl,#ct_attenuated            ; 10
        or (hl)                         ; 7
      .endif
    .else
      .if CT_PSGLIB
        ld a,(ct_attenuated)            ; 13
        or a                            ; 4
      .else
        xor a                           ; 4
      .endif
    .endif
    .if CT_MUTE
        or ct_muted-ct_ram(iy)          ; 19
    .endif
    .if CT_REGIONS
        or ct_pace-ct_ram(iy)           ; 19
    .endif
    .if CT_VOLUME|CT_MUTE|CT_REGIONS|CT_PSGLIB
        ret nz                          ; 11/5
    .endif
.endm

    .if CT_SHORTCUT
; ct_mix_last_channels: play a frame in which the effect of shortcut.s needs the mixer. The player still writes tones
; 0 and 1, so the mixer starts at tone 2.   In: B, ct_reserved; C, ct_mode.   Clobbers: AF, BC, DE, HL, IY.
ct_mix_last_channels:
        ld a,c                          ; 4
        and #HALTED                     ; 7
        call z,ct_music_ticks           ; 17/10
        begin_channels
        jp ct_mix_tone_2                ; 10
    .endif

    .if YIELDS_NOISE
; ct_yield_noise: if the music sets its noise to follow tone 2 while PSGlib's effect has that tone, silence the noise
; and reserve it until the effect ends.
; In: A, the noise's register; HL, ct_reserved; B, the mask of withheld channels.
; Out: B.   Clobbers: F.   T-states: at most 146.
ct_yield_noise:
        bit MASK_3,(hl)                 ; 12
        ret nz                          ; 11/5
        push de                         ; 11
        ld e,a                          ; 4
        ld a,(ct_music_noise)           ; 13
        and #~(1 << NOISE_RESTART)      ; 7
        cp e                            ; 4
        jr z,1$                         ; 12/7  the player is only repeating the register
        ld a,e                          ; 4
        or #0xFC                        ; 7
        cp #0xFF                        ; 7     are both bits of the rate set, as in FOLLOWS?
        jr nz,1$                        ; 12/7
        out (PSG),a                     ; 11    0xFF is also the byte that silences the noise
        set MASK_3,(hl)                 ; 15
        set MASK_3,b                    ; 8
1$:     ld a,e                          ; 4
        pop de                          ; 10
        ret                             ; 10
    .endif

    .if SLEEPS&PSGLIB_EFFECTS
; ct_try_to_sleep: make this the mixer's last frame, unless the music is altered or an effect is playing that
; shortcut.s cannot play.   Clobbers: AF, HL.
ct_try_to_sleep:
        return_if_altered
        ld hl,(ct_slot_2)               ; 16
      .if CT_SHORTCUT
        ld a,(ct_slot_2+IS_PSGLIBS_AT)  ; 13
        cpl                             ; 4
        and (hl)                        ; 7     slot 2's code, or 0 if its effect is PSGlib's
      .else
        ld a,(hl)                       ; 7
      .endif
        call ct_has_other_effects       ; 17
        ret nz                          ; 11/5
ct_sleep_unless_reserved:
        ld hl,#ct_reserved              ; 10
        ld a,(hl)                       ; 7
        and #~(CT_SHORTCUT*((1 << MASK_2)|(1 << MASK_3))) ; 7
        ret nz                          ; 11/5
        dec hl                          ; 6     to ct_mode
        res MIXING,(hl)                 ; 15
        ret                             ; 10
    .endif

    .if CT_MIXER
      .if WRITES_CHIP
; ct_mix: play a frame in which ct_update has found ct_mode unusual: locked, halted, or with the mixer awake.
; In: A, ct_mode. With PSGLIB_EFFECTS, A has only its MIXING and LOCKED bits, and C has all of it.
; Clobbers: AF, BC, DE, HL, IY.
ct_mix:
        .ifeq PSGLIB_EFFECTS
        and #(1 << MIXING)|(1 << LOCKED) ; 7
        ret z                           ; 11/5  the music is halted, and the mixer asleep
        .endif
        add a,a                         ; 4     shifts MIXING out, which leaves LOCKED
        jp nz,ct_defer                  ; 10
        .if PSGLIB_EFFECTS
        ld a,c                          ; 4
        .else
        ld a,(ct_mode)                  ; 13
        .endif
        and #HALTED                     ; 7
        .if CATCHES_UP
        jr nz,ct_mix_rest               ; 12/7
        catch_up
        ld b,#0xFF                      ; 7     every channel is withheld, as the mixer writes them
        call ct_music_ticks             ; 17
        .else
        ld b,#0xFF                      ; 7     every channel is withheld, as the mixer writes them
        call z,ct_music_ticks           ; 17/10
        .endif
      .else
; ct_mix_unusual: the rest of ct_update, for a frame in which a call has the lock, the music is halted, or the mixer
; is asleep.   In: A, ct_mode.
ct_mix_unusual:
        bit LOCKED,a                    ; 8
        jp nz,ct_defer                  ; 10
        .if SLEEPS
        rlca                            ; 4     MIXING into the carry
        jr c,ct_mix_rest                ; 12/7  the mixer is awake, so the music must be halted
        and #HALTED << 1                ; 7
        ret nz                          ; 11/5
        ld a,(ct_lane_0+WAIT)           ; 13
        dec a                           ; 4
        jp nz,ct_music_frame            ; 10    the player only waits, so there is nothing to mix
        jr ct_mix                       ; 12
        .else
        jr ct_mix_rest                  ; 12
        .endif

; ct_update: play one frame, in a build whose players never write the chip. Falls into ct_mix.
; Clobbers: AF, BC, DE, HL, IY.   T-states: the build's README has the peak.
ct_update:
        skip_spare_frame
ct_deferred_update:
        ld a,(ct_mode)                  ; 13
        .if SLEEPS
        cp #1 << MIXING                 ; 7
        .else
        and #0xF0                       ; 7
        .endif
        jr nz,ct_mix_unusual            ; 12/7
ct_mix:
        .if CATCHES_UP
        catch_up
        .endif
        call ct_music_ticks             ; 17
      .endif
; ct_mix_rest: age the effects' priorities, and take a step of the fade if one is due. Falls into ct_mix_channels.
ct_mix_rest:
      .if AGES_LAZILY
        ld hl,#ct_age                   ; 10
        count_up_to_255
      .endif
      .if CT_VOLUME
        .if AGES_LAZILY
        inc hl                          ; 6     to ct_fade_wait
        .else
        ld hl,#ct_fade_wait             ; 10
        .endif
        dec (hl)                        ; 11
        jr nz,ct_mix_channels           ; 12/7
        inc hl                          ; 6
        ld c,(hl)                       ; 7     ct_fade_frames
        inc hl                          ; 6
        ld a,(hl)                       ; 7     ct_attenuation_goal
        inc hl                          ; 6
        sub (hl)                        ; 7     ct_attenuation
        add a,a                         ; 4     these two drop the bits that halt the music
        add a,a                         ; 4
        jr z,ct_mix_channels            ; 12/7
        add a,a                         ; 4     the difference's sign into the carry
        sbc a,a                         ; 4
        or #1                           ; 7     a step of -1 or 1
        add a,(hl)                      ; 7
        ld (hl),a                       ; 7
        ld a,c                          ; 4
        ld (ct_fade_wait),a             ; 13
      .endif
    .endif

; ct_mix_channels: play one frame of the effects, and write every channel.   Clobbers: AF, BC, DE, HL, IY.
ct_mix_channels:
        with_effects_bank
    .if CT_STEREO
      .if CT_EFFECTS
        xor a                           ; 4
        ld (ct_centred),a               ; 13
      .endif
      .if CT_EFFECT_STEREO
        ld (ct_sides_off),a             ; 13
      .endif
        call 1$                         ; 17    mixes the channels; the stereo is written after them
      .ifeq CT_MIXER
        ld a,#0xFF                      ; 7
      .endif
      .if CT_MIXER&CT_EFFECTS
        ld a,(ct_centred)               ; 13
        ld c,a                          ; 4     an effect's channels are on both sides, until it takes one off
        rlca                            ; 4
        rlca                            ; 4
        rlca                            ; 4
        rlca                            ; 4
        or c                            ; 4
        or ct_music_stereo-ct_ram(iy)   ; 19
      .endif
      .ifeq CT_EFFECTS
        ld a,(ct_music_stereo)          ; 13
      .endif
      .if CT_EFFECT_STEREO
        xor ct_sides_off-ct_ram(iy)     ; 19
      .endif
        out (STEREO_PORT),a             ; 11
        ret                             ; 10
1$:
    .endif
        begin_channels
    .if CT_EFFECTS
      .ifeq CT_MIXER
        ld hl,#ct_slot_0+PRIORITY_AT    ; 10
        count_up_to_255
        ld hl,#ct_slot_1+PRIORITY_AT    ; 10
        count_up_to_255
        ld hl,#ct_slot_2+PRIORITY_AT    ; 10
        count_up_to_255
      .endif
      .if SLEEPS&CT_PSGLIB
        call ct_try_to_sleep            ; 17
      .endif
    .endif
    .if SHARES_TONES
        ld iy,#ct_slot_0                ; 14
        ld c,#1 << MASK_0               ; 7
        call ct_mix_tone                ; 17
        ld iy,#ct_slot_1                ; 14
        ld c,#1 << MASK_1               ; 7
        call ct_mix_tone                ; 17
ct_mix_tone_2:
        ld iy,#ct_slot_2                ; 14
        ld c,#1 << MASK_2               ; 7
        call ct_mix_tone                ; 17
    .else
      .if CT_MIXER&CT_EFFECTS&(1-SLEEPS)&(1-CT_TONE_WITH_NOISE)
        mix_plain_tone 0
        mix_plain_tone 1
      .else
        mix_tone 0
        mix_tone 1
      .endif
        mix_tone 2
    .endif

; ct_mix_noise: write the noise from the strongest effect that wants it, or else from the music. An effect's noise is
; a code with the level, and then either the register or a period for the noise clock.
; In: B and DE, as tones.s lists them.
ct_mix_noise:
    .if CT_EFFECT_NOISE
        ld a,(de)                       ; 7
        or a                            ; 4
        jp p,ct_mix_music_noise         ; 10    DE is still ct_no_effect
        centre 3
        ld c,a                          ; 4
      .if SHARES_TONES
        call ct_effect_level            ; 17
      .else
        effect_level
      .endif
        out (PSG),a                     ; 11
      .if CT_EFFECT_STEREO
        ld h,d                          ; 4
        ld l,e                          ; 4
        pass_noise
        pan 3
      .endif
      .if CT_EFFECT_CLOCKS
        bit NOISE_HAS_CLOCK,c           ; 8
        jr nz,2$                        ; 12/7
      .endif
        inc de                          ; 6
        ld a,(de)                       ; 7
      .if CT_EFFECT_CLOCKS
        jr ct_put_noise                 ; 12
2$:     ld a,c                          ; 4     build the register: the code has its restart and white bits, and B the
                                        ;       rest
        rrca                            ; 4
        rrca                            ; 4
        rrca                            ; 4
        and #0x0C                       ; 7
        or b                            ; 4
      .endif
ct_put_noise:
        put_noise
        ret                             ; 10
    .endif

ct_mix_music_noise:
    .if CT_USES_3
        ld hl,#ct_music_noise           ; 10
        ld e,(hl)                       ; 7
        res NOISE_RESTART,(hl)          ; 15
      .if CT_EFFECTS&CT_MUSIC_FOLLOWS
        ld a,b                          ; 4
        cp #FOLLOWS                     ; 7
        jr z,1$                         ; 12/7
        ld a,e                          ; 4
        or #0xFC                        ; 7     are both bits of the rate set, as in FOLLOWS?
        cp #0xFF                        ; 7
        jr z,2$                         ; 12/7  it would follow an effect's tone, so it is silent: A is 0xFF
1$:
      .endif
        mixed_level 3
2$:     out (PSG),a                     ; 11
        inc a                           ; 4     Z if the noise is silent, and so needs no register
        ld a,e                          ; 4
      .if SLEEPS&(1-PSGLIB_EFFECTS)
        jr z,3$                         ; 12/7
        write_noise 3$
3$:
      .else
        .if PSGLIB_EFFECTS&CT_EFFECT_NOISE
        jr nz,ct_put_noise              ; 12/7
        .else
        ret z                           ; 11/5
        put_noise
        .endif
      .endif
    .else
      .if CT_EFFECT_NOISE
        ld a,#0xFF                      ; 7
        out (PSG),a                     ; 11
      .endif
    .endif
    .if SLEEPS&(1-PSGLIB_EFFECTS)
      .if CT_EFFECTS
        inc c                           ; 4     inc, dec: has an effect played in this frame?
        dec c                           ; 4
        ret nz                          ; 11/5
      .endif
        return_if_altered
        ld hl,#ct_mode                  ; 10
        res MIXING,(hl)                 ; 15    the mixer sleeps from the next frame on
    .endif
        ret                             ; 10
