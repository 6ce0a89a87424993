; What stands in for a game: in an NSF, a sound test and verification.         SPDX-License-Identifier: MIT-0
;
; The compiler defines the HOST_ symbols. Its tables say where each bank starts, in the mapper's units.

.segment "HOST"

.if HOST_STARTS_TRACKS
; host_start_track: an NSF's INIT. The effects are numbered after the songs.   In: A, the track; X, the region.
; Past the 256 tracks that an NSF cannot have, bit 7 of X is the track's ninth bit.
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
        jmp ct_update           ; runs the errand, so that the first PLAY sounds
    .else
        jmp ct_play
    .endif
.export host_start_track
.endif

; Maps `slots` units of ROM, from unit A on, at `address`.
.macro map_units address, slots
    .repeat slots, slot
      .if slot
        adc #1
      .elseif slots > 1
        clc
      .endif
      .if HOST_IS_NSF
        sta $5FF0 + address / $1000 + slot
      .else                     ; Sunsoft's FME-7
        ldx #5 + address / $2000 + slot
        stx $8000
        sta $A000
      .endif
    .endrepeat
        rts
.endmacro

.if HOST_SONG_SLOTS || HOST_SAMPLE_SLOTS
; ct_switch_bank.   In: A, the bank; X, 0 for songs or 1 for samples.   Clobbers: A, X, Y.
ct_switch_bank:
    .if HOST_SONG_SLOTS
      .if HOST_SAMPLE_SLOTS
        dex
        beq @samples
      .endif
        tay
        lda host_song_units,y
        map_units $8000, HOST_SONG_SLOTS
    .endif
@samples:                       ; their banks are one unit each, and come first
    .if HOST_SAMPLE_SLOTS
        map_units HOST_SAMPLE_WINDOW, 1
    .endif
.endif

; What verification and the sound test look at.
.export probe_music := cartune::ct_music, probe_withheld_cycles: absolute = cartune::WITHHELD_CYCLES
.exportzp probe_state := cartune::ct_state
.if HOST_SONGS
.exportzp probe_level_at := cartune::ct_level_at
.endif
.if HOST_EFFECTS
.export probe_effect_owner := cartune::effects::ct_owner, probe_effect_timbre := cartune::effects::ct_timbre
    .macro export_if_there probe, name
      .ifdef cartune::effects::name
.export probe := cartune::effects::name
      .endif
    .endmacro
        export_if_there probe_effect_voice, ct_tick_voice
        export_if_there probe_effect_samples, ct_tick_samples
        export_if_there probe_effect_clocks, ct_tick_clocks
        export_if_there probe_effect_record, ct_obey_record
        export_if_there probe_effect_level_at, ct_level_at
.endif
