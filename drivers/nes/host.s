; What stands in for a game in an NSF, a sound test and verification.          SPDX-License-Identifier: MIT-0
;
; It starts tracks, switches banks, and exports the labels that verification looks at. The compiler defines the HOST_
; symbols, and a table of where each bank starts, in units of the mapper's bank size.

.segment "HOST"

.if HOST_STARTS_TRACKS
; host_start_track: an NSF's INIT routine. The effects are numbered after the songs. An NSF has at most 256 tracks,
; but verification may have more, and passes the track's ninth bit in bit 7 of X.
; In: A, the track; X, the region.   Clobbers: A, X, Y.
host_start_track:
    .if HOST_SONGS + HOST_EFFECTS > 256
        cpx #$80
        bcc @first_256
        sbc #HOST_SONGS
        pha
        txa
        and #$7F
        jsr ct_init
        pla
        jmp ct_play_effect
@first_256:
    .endif
        pha
        txa
        jsr ct_init
        pla
    .if HOST_EFFECTS
        cmp #HOST_SONGS
        bcc @song
        sbc #HOST_SONGS
        jmp ct_play_effect
    .endif
@song:
    .if HOST_SONG_SLOTS
        jsr ct_play
        jmp ct_update           ; runs the deferred start, so that the first PLAY sounds
    .else
        jmp ct_play
    .endif
.export host_start_track
.endif

; map_units: map `slots` units of ROM at `address`, and return.   In: A, the first unit.   Clobbers: A, X.
.macro map_units address, slots
    .if HOST_IS_NSF = 0
      .if HOST_ROM_FLAG
        ora #HOST_ROM_FLAG
      .endif
      .if HOST_UNIT_WINDOWS = 2 && address > $8000
        asl a                   ; the VRC6 counts this window's banks in half units
      .endif
    .endif
    .repeat slots, slot
      .if slot
        adc #1
      .elseif slots > 1
        clc
      .endif
      .if HOST_IS_NSF
        sta $5FF0 + address / $1000 + slot ; an NSF's bank registers start at $5FF8, for $8000
      .else
        .if HOST_COMMAND_REGISTER
        ldx #5 + address / $2000 + slot ; the FME-7's command 9 is for $8000
        stx HOST_COMMAND_REGISTER
        .endif
        sta .ident(.sprintf("HOST_REGISTER_%d", (address - $8000) / $2000 + slot))
      .endif
    .endrepeat
        rts
.endmacro

.if HOST_SONG_SLOTS || HOST_SAMPLE_SLOTS
; ct_switch_bank: map a bank, as a game would.
; In: A, the bank; X, 0 for songs or 1 for samples.   Clobbers: A, X, Y.
famistudio_dpcm_bank_callback:
ct_switch_bank:
    .if HOST_SONG_SLOTS
      .if HOST_SAMPLE_SLOTS
        dex
        beq @samples
      .endif
        tay
        lda host_song_units,y
        map_units HOST_SONG_WINDOW, HOST_SONG_SLOTS
    .endif
@samples:                       ; the samples' banks are one unit each, and come first in the ROM
    .if HOST_SAMPLE_SLOTS
        map_units HOST_SAMPLE_WINDOW, 1
    .endif
.endif

; export_if_there: export a label of the driver as `probe`, if this build has it.
.macro export_if_there probe, name
    .ifdef cartune::name
.export probe := cartune::name
    .endif
.endmacro
        export_if_there probe_music, ct_music
        export_if_there probe_one_tick, ct_one_tick
        export_if_there probe_paced_tick, ct_paced_tick
        export_if_there probe_other_tempo, ct_other_tempo
        export_if_there probe_at_light_tick, ct_at_light_tick
        export_if_there probe_second_tick_saving, SECOND_TICK_SAVING
        export_if_there probe_scale, ct_scale
        export_if_there probe_scaled, ct_scaled
        export_if_there probe_write_music_period, ct_write_music_period
        export_if_there probe_period_is_written, ct_period_is_written
        export_if_there probe_serve_noise, ct_serve_noise
        export_if_there probe_end_effect, ct_end_effect
        export_if_there probe_give_back, ct_give_back
        export_if_there probe_give_back_samples, ct_give_back_samples
        export_if_there probe_retune, ct_retune
        export_if_there probe_repeat_clocks, ct_repeat_clocks
        export_if_there probe_request_expansion, ct_request_expansion
        export_if_there probe_serve_expansion, ct_serve_expansion
        export_if_there probe_end_expansion_effect, ct_end_expansion_effect
        export_if_there probe_level_pool, ct_music_levels
.if HOST_EFFECTS
        export_if_there probe_serve_voice, effects::ct_serve_voice
        export_if_there probe_serve_expansion_voice, effects::ct_serve_expansion_voice
        export_if_there probe_serve_samples, effects::ct_serve_samples
        export_if_there probe_serve_clocks, effects::ct_serve_clocks
.endif
