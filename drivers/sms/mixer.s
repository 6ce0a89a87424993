; The mixer. Each channel has one owner in each frame, an effect or else the music, and is written once, from its
; owner's record or variables. So a channel comes back to the music, and a fade is heard, with no work of their own.
; The mixer has no loops, and sleeps when only the music is left, at full volume and in its own region.

; Adds 1 to the priority or the age at HL, up to 255.
.macro weaken
        inc (hl)                        ; 11
        jr nz,.+3                       ; 12/7
        dec (hl)                        ; 11
.endm

; write_noise, but it returns if the chip has the register.
.macro put_noise
        ld hl,#ct_noise                 ; 10
        cp (hl)                         ; 7
        ret z                           ; 11/5
        out (PSG),a                     ; 11
        and #~(1 << NOISE_RESTART)      ; 7
        ld (hl),a                       ; 7
.endm

; Sets the registers up for the channels.
.macro begin_channels
    .if CT_EFFECTS
      .if SLEEPS&(1-CT_PSGLIB)
        ld bc,#0xFF00                   ; 10
      .else
        ld b,#0xFF                      ; 7
      .endif
        ld de,#ct_no_effect             ; 10
    .endif
    .if (CT_MIXER|DIMS_EFFECTS|CT_REGIONS|CT_STEREO)&(1-SHARES_TONES)
        ld iy,#ct_ram                   ; 14
    .endif
.endm

; Returns unless the music is at full volume, not fading, not muted and in its own region.   Clobbers: AF, HL.
.macro return_if_altered
    .if CT_VOLUME
        ld hl,(ct_dim_goal)             ; 16    and ct_dim
        ld a,l                          ; 4
        or h                            ; 4
        add a,a                         ; 4     a pause alone does not keep it awake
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
; ct_mix_last_channels: a frame in which the shortcut's effect changes more than it can handle.
; In: B, ct_reserved; C, ct_mode.
ct_mix_last_channels:
        ld a,c                          ; 4
        and #HALTED                     ; 7
        call z,ct_music_frame           ; 17/10
        begin_channels
        jp ct_mix_tone_2                ; 10
    .endif

    .if YIELDS_NOISE
; ct_yield_noise: if the music sets its noise to follow tone 2 while PSGlib's effect has that, the noise is silent
; until the effect ends.   In: A, the noise's register; HL, ct_reserved; B, the channels to leave alone.
; Out: B.   Clobbers: F.   T-states: at most 146.
ct_yield_noise:
        bit MASK_3,(hl)                 ; 12
        ret nz                          ; 11/5
        push de                         ; 11
        ld e,a                          ; 4
        ld a,(ct_music_noise)           ; 13
        and #~(1 << NOISE_RESTART)      ; 7
        cp e                            ; 4
        jr z,1$                         ; 12/7  the player only repeats it
        ld a,e                          ; 4
        or #0xFC                        ; 7
        cp #0xFF                        ; 7
        jr nz,1$                        ; 12/7
        out (PSG),a                     ; 11
        set MASK_3,(hl)                 ; 15
        set MASK_3,b                    ; 8
1$:     ld a,e                          ; 4
        pop de                          ; 10
        ret                             ; 10
    .endif

    .if SLEEPS&PSGLIB_EFFECTS
; ct_try_to_sleep: make this the mixer's last frame, if no effect plays that the shortcut cannot.
; Clobbers: AF, HL.
ct_try_to_sleep:
        return_if_altered
        ld hl,(ct_slot_2)               ; 16
      .if CT_SHORTCUT
        ld a,(ct_slot_2+IS_PSGLIBS_AT)  ; 13
        cpl                             ; 4
        and (hl)                        ; 7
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
; ct_mix: a frame in which the music does not play straight to the chip.   In: A, ct_mode; with PSGlib's
; effects, only the bits that led here, and C the rest.
ct_mix:
        .ifeq PSGLIB_EFFECTS
        and #(1 << MIXING)|(1 << LOCKED) ; 7
        ret z                           ; 11/5
        .endif
        add a,a                         ; 4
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
        ld b,#0xFF                      ; 7
        call ct_music_frame             ; 17
        .else
        ld b,#0xFF                      ; 7
        call z,ct_music_frame           ; 17/10
        .endif
      .else
; The rest of ct_update for a frame in which a call has the lock, the music is halted, or the mixer sleeps.
; In: A, ct_mode.
ct_mix_unusual:
        bit LOCKED,a                    ; 8
        jp nz,ct_defer                  ; 10
        .if SLEEPS
        rlca                            ; 4
        jr c,ct_mix_rest                ; 12/7
        and #HALTED << 1                ; 7
        ret nz                          ; 11/5
        ld a,(ct_lane_0+WAIT)           ; 13
        dec a                           ; 4
        jp nz,ct_music_frame            ; 10    the player only waits
        jr ct_mix                       ; 12
        .else
        jr ct_mix_rest                  ; 12
        .endif

; ct_update: play one frame.   Clobbers: AF, BC, DE, HL, IY.
ct_update:
        sit_out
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
        call ct_music_frame             ; 17
      .endif
; The rest of such a frame: the effects grow older, and the fade takes a step if one is due.
ct_mix_rest:
      .if AGES_LAZILY
        ld hl,#ct_age                   ; 10
        weaken
      .endif
      .if CT_VOLUME
        .if AGES_LAZILY
        inc hl                          ; 6
        .else
        ld hl,#ct_fade_wait             ; 10
        .endif
        dec (hl)                        ; 11
        jr nz,ct_mix_channels           ; 12/7
        inc hl                          ; 6
        ld c,(hl)                       ; 7
        inc hl                          ; 6
        ld a,(hl)                       ; 7
        inc hl                          ; 6
        sub (hl)                        ; 7
        add a,a                         ; 4     these drop the bits that halt the music
        add a,a                         ; 4
        jr z,ct_mix_channels            ; 12/7
        add a,a                         ; 4
        sbc a,a                         ; 4
        or #1                           ; 7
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
        call 1$                         ; 17
      .ifeq CT_MIXER
        ld a,#0xFF                      ; 7
      .endif
      .if CT_MIXER&CT_EFFECTS
        ld a,(ct_centred)               ; 13
        ld c,a                          ; 4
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
        weaken
        ld hl,#ct_slot_1+PRIORITY_AT    ; 10
        weaken
        ld hl,#ct_slot_2+PRIORITY_AT    ; 10
        weaken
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
      .if CT_MIXER&CT_EFFECTS&(1-SLEEPS)&(1-CT_EFFECT_BLENDS)
        mix_plain_tone 0
        mix_plain_tone 1
      .else
        mix_tone 0
        mix_tone 1
      .endif
        mix_tone 2
    .endif

; The effects' noise is a code, and then the register or the period that tone 2 is to have.
ct_mix_noise:
    .if CT_EFFECT_NOISE
        ld a,(de)                       ; 7
        or a                            ; 4
        jp p,ct_mix_music_noise         ; 10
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
2$:     ld a,c                          ; 4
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
        or #0xFC                        ; 7
        cp #0xFF                        ; 7
        jr z,2$                         ; 12/7  it would follow an effect's tone, so it is silent
1$:
      .endif
        mixed_level 3
2$:     out (PSG),a                     ; 11
        inc a                           ; 4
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
        inc c                           ; 4
        dec c                           ; 4
        ret nz                          ; 11/5
      .endif
        return_if_altered
        ld hl,#ct_mode                  ; 10
        res MIXING,(hl)                 ; 15
    .endif
        ret                             ; 10
