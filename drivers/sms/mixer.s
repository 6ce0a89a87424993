; The mixer. The effects write their channels first. The music then only keeps the levels and periods of those
; that are withheld from it, and the mixer writes the ones of them that no effect has. It sleeps whenever it would
; change nothing.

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
        bit n,b
        jr z,1$
    .if CT_BY_FRAMES
        ld de,(ct_periods+(2*n))
    .else
        ld de,(ct_lane_'n+PERIOD)
    .endif
    .if CT_REGIONS
        ld l,#0x80+(32*n)
        call ct_put_split_period
    .else
        write_period #0x80+(32*n)
    .endif
        mixed_level n
        out (PSG),a
1$:
.endm

; ct_mix: a frame in which the music does not play straight to the chip.   In: the flags of ct_mode.
ct_mix:
        ret p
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
        ld a,(ct_held)
        ld (ct_withheld),a
        call ct_effects_frame
        ld a,(ct_held)
        ld hl,#ct_withheld
        or (hl)
        or #1 << STEREO
        bit 2,a                 ; the music's noise may follow tone 2
        jr z,4$
        or #1 << 3
4$:     ld hl,#ct_mode
        bit MIXING_ALL,(hl)
        jr z,5$
    .endif
        ld a,#0xFF
5$:     ld (ct_withheld),a
        ld b,a
        ld a,(ct_mode)
        and #(1 << STOPPED)|(1 << PAUSED)
        call z,ct_music_frame
        ld hl,#ct_withheld
    .if CT_EFFECTS
        ld a,(ct_held)
        cpl
        and (hl)
        ld b,a
    .else
        ld b,(hl)
    .endif
        ld (hl),#0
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
        jr z,2$
        ld a,(ct_held)
        and #1 << 2             ; noise that follows tone 2 would have the effect's pitch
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
        ld a,(ct_held)          ; effects play in the middle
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

        xor a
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
    .if CT_EFFECTS
        res MIXING_ALL,(hl)
        ld a,(ct_held)
        or a
        ret nz
    .endif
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

; ct_wake: have the mixer write every channel in the next frame.   Clobbers: HL.
ct_wake:
        ld hl,#ct_mode
    .if CT_EFFECTS
        set MIXING,(hl)         ; first, as the other bit alone would stop the music; an update may clear it
        set MIXING_ALL,(hl)
    .endif
        set MIXING,(hl)
        ret
