; The mixer. While it is awake the music only keeps its levels and periods, the effects write theirs, and then
; this writes the music's to the channels that are left. It sleeps whenever it would change nothing.

; A = the music's chip byte for the attenuation of channel \n.   In: C, the channels to silence.
.macro mixed_level n
        ld a,(ct_levels+n)
    .if CT_VOLUME
        ld hl,(ct_dim)
        call ct_add_dim
      .if CT_PSGLIB
        ld hl,(ct_channel_dims+n)
        call ct_add_dim
      .endif
        and #0x9F+(32*n)
    .endif
        bit n,c
        jr z,.+4
        or #15
.endm

.macro mix_tone n
ct_mix_tone_'n:
    .if CT_EFFECTS
        bit n,b
        jr nz,1$
    .endif
    .if CT_BY_FRAMES
        ld de,(ct_periods+(2*n))
    .else
        ld de,(ct_lane_'n+PERIOD)
    .endif
    .if CT_REGIONS
        ld l,#0x80+(32*n)
        call ct_put_period
    .else
        write_period #0x80+(32*n)
    .endif
        mixed_level n
        out (PSG),a
1$:
.endm

; ct_mix: a frame in which the music does not play straight to the chip.   In: A, B and the flags, ct_mode.
ct_mix:
        ret p
        and #(1 << STOPPED)|(1 << PAUSED)
        call z,ct_music_frame
    .if CT_VOLUME
        ld hl,#ct_dim
        ld a,(ct_dim_goal)
        cp (hl)
        jr z,1$
        sbc a,a
        or #1
        ld hl,#ct_fade_wait
        dec (hl)
        jr nz,1$
        ld de,(ct_fade_frames)
        ld (hl),e
        ld hl,#ct_dim
        add a,(hl)
        ld (hl),a
1$:
    .endif
    .if CT_EFFECTS
        call ct_effects_frame
        ld bc,(ct_held-1)
    .endif
        ld a,(ct_mode)
        and #1 << PAUSED
        jr z,2$
        ld a,#15
2$:
    .if CT_MUTE
        ld hl,#ct_muted
        or (hl)
    .endif
        ld c,a
        mix_tone 0
        mix_tone 1
        mix_tone 2
ct_mix_noise:
        ld hl,#ct_music_noise
        ld e,(hl)
        res NOISE_RESTART,(hl)
    .if CT_EFFECTS
        bit 3,b
        jr nz,2$
        bit 2,b                 ; noise that follows tone 2 would have the effect's pitch
        jr z,1$
        ld a,e
        cpl
        and #3
        jr nz,1$
        set 3,c
1$:
    .endif
        mixed_level 3
    .if CT_NOISE
        ld d,a
        inc a
        jr z,3$
        ld a,e
        write_noise 3$
3$:     ld a,d
    .endif
        out (PSG),a
2$:
    .if CT_STEREO
      .if CT_EFFECTS
        ld a,b                  ; effects play in the middle
        and #15
        ld c,a
        rlca
        rlca
        rlca
        rlca
        or c
        ld hl,#ct_music_stereo
        or (hl)
      .else
        ld a,(ct_music_stereo)
      .endif
        out (STEREO_PORT),a
    .endif

    .if CT_EFFECTS
        ld a,b
        or a
    .else
        xor a
    .endif
    .if CT_MUTE
        ld hl,#ct_muted
        or (hl)
    .endif
    .if CT_REGIONS
        ld hl,#ct_pace
        or (hl)
    .endif
    .if CT_VOLUME
        ld hl,(ct_dim)
        or l
        or h
    .endif
    .if CT_PSGLIB
        ld hl,(ct_channel_dims)
        or l
        or h
        ld hl,(ct_channel_dims+2)
        or l
        or h
    .endif
        ret nz
        ld hl,#ct_mode
        res MIXING,(hl)
        ret

    .if CT_MUTE
; ct_mute: silence channels of the music.   In: A, a bit for each.   Clobbers: AF, HL.
ct_mute:
        and #15
        ld (ct_muted),a
        jr ct_wake
    .endif

    .if CT_VOLUME
; ct_get_volume: Out: A, the music's volume now.
ct_get_volume:
        ld a,(ct_dim)
        xor #15
        ret

; ct_fade: move the music's volume, a step at a time.   In: A, 0 to 15; L, the frames of a step.   Clobbers: AF, HL.
ct_fade:
        inc l
        dec l
        jr z,ct_set_volume
        ld h,l
        ld (ct_fade_wait),hl
        call ct_volume_to_dim
        ld (ct_dim_goal),a
        jr ct_wake

; ct_set_volume: In: A, 0 to 15.   Clobbers: AF, HL.
ct_set_volume:
        call ct_volume_to_dim
        ld h,a
        ld l,a
        ld (ct_dim),hl
    .endif

; ct_wake: have the mixer work from the next frame on.   Clobbers: HL.
ct_wake:
        ld hl,#ct_mode
        set MIXING,(hl)
        ret
