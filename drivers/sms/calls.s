; The calls that every build has. Each changes what ct_update reads in single stores, and in an order that lets
; an interrupt run it at any point.

; ct_init: silence the chip and prepare the driver.   Clobbers: AF, BC, DE, HL.
ct_init:
        ld hl,#ct_ram
        ld bc,#CT_RAM_SIZE
1$:     ld (hl),#0
        cpi
        jp pe,1$
    .if CT_EFFECTS
        call ct_stop_effects
    .endif
    .if CT_IS_GAME_GEAR
        ld a,#0xFF
        out (STEREO_PORT),a
      .if CT_MIXER&CT_STEREO
        ld (ct_music_stereo),a
      .endif
    .endif
    .if CT_REGIONS
        call ct_find_pace
        ld (ct_pace),a
      .if CT_MIXER
        call ct_wake
      .endif
    .endif

    .if CT_MUSIC
; ct_stop: end the song.   Clobbers: AF, HL.
ct_stop:
        ld hl,#ct_mode
        set STOPPED,(hl)
        ld hl,#0xBF9F
        ld (ct_levels),hl
        ld hl,#0xFFDF
        ld (ct_levels+2),hl
    .endif

; ct_silence: silence the channels that no effect has.   Clobbers: AF, H.
ct_silence:
    .if CT_MIXER&CT_EFFECTS
        ld hl,(ct_held-1)
        ld a,#0x9F
1$:     srl h
        jr c,2$
        out (PSG),a
2$:
    .else
        ld a,#0x9F
1$:     out (PSG),a
    .endif
        add a,#0x20
        jr nc,1$
        ret

    .if CT_MUSIC
; ct_pause: silence the song and hold its place.   Clobbers: AF, HL.
ct_pause:
        ld hl,#ct_mode
      .if WAITS_UNASKED
        bit PAUSED,(hl)
        ret nz
      .endif
        set PAUSED,(hl)
      .if WAITS_UNASKED
        ld a,(ct_lane_0+WAIT)   ; which goes on counting
        ld (ct_paused_wait),a
      .endif
        jr ct_silence

; ct_resume: go on in the middle of the held notes.   Clobbers: AF, BC, HL.
ct_resume:
      .if CT_MIXER
        ld hl,#ct_mode
        res PAUSED,(hl)
        jp ct_wake
      .else
        ld hl,#ct_mode
        bit PAUSED,(hl)
        ret z
        ld hl,#ct_levels
        ld bc,#(4 << 8)|PSG
        otir
        .if WAITS_UNASKED
        ld a,(ct_paused_wait)
        ld (ct_lane_0+WAIT),a
        .endif
        ld hl,#ct_mode
        res PAUSED,(hl)
        ret
      .endif

; ct_is_playing: Out: A, 1 until the song ends or is stopped, also while it is paused.
ct_is_playing:
        ld a,(ct_mode)
        cpl
        and #1 << STOPPED
        ret

; ct_play: start a song.   In: A.   Clobbers: AF, BC, DE, HL, IY.
ct_play:
        cp #CT_SONG_COUNT
        ret nc
        ld c,a
        call ct_stop
      .if CT_PSGLIB
        ld hl,#1                ; for ever, if the song has a loop
        ld (ct_laps),hl
      .endif
      .if CT_ENTRIES
        ld hl,#0
        ld (ct_entry),hl
        ld a,c
        ld (ct_song),a
      .endif
      .ifeq CT_SONG_COUNT-1
        ld hl,#ct_song_0
      .else
        ld a,c
        look_up ct_songs
      .endif
      .if CT_FLOW
        call ct_follow
      .else
        call pl_start
      .endif
      .if CT_MIXER
        ld hl,#ct_mode
        res PAUSED,(hl)
        res STOPPED,(hl)
      .else
        xor a
        ld (ct_mode),a
      .endif
        ret
    .else
; Without songs these have nothing to do.
ct_is_playing:
ct_get_volume:
        xor a
ct_play:
ct_stop:
ct_pause:
ct_resume:
ct_set_volume:
ct_fade:
ct_mute:
        ret
    .endif

    .ifeq CT_EFFECTS
ct_play_effect:
        ld a,#255
ct_stop_effect:
ct_stop_effects:
ct_set_effect_volume:
        ret
    .endif

    .if CT_CUES
; ct_take_cue: Out: A, the last cue that the music has passed, once; else 0.   Clobbers: HL.
ct_take_cue:
        ld hl,#ct_cue
        ld a,(hl)
        or a
        ret z
        ld (hl),#0
        ret
    .endif

    .if CT_VOLUME
; ct_volume_to_dim: In: A, a volume, of which 15 or more is full.   Out: A, the attenuation that it adds.
ct_volume_to_dim:
        cp #15
        jr c,1$
        ld a,#15
1$:     xor #15
        ret

; ct_add_dim: In: A's low nibble and L, attenuations.   Out: A, 0xF0 and their sum, up to 15.   T-states: 37 at most.
ct_add_dim:
        or #0xF0
        add a,l
        ret nc
        sbc a,a
        ret
    .endif
