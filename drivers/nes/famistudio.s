; The entry points of FamiStudio's sound engine, over the driver's own calls.  SPDX-License-Identifier: MIT-0
;
; That engine grew out of FamiTone2, so what the two do alike is left to famitone2.s, which comes before this file.
;
; A game may have several exports of songs or of effects, each numbered from 0, and picks one by its address. Here all
; are in one list, and the game gives each export's label the number of its first song or effect as its value. No real
; export lies in the zero page, so any higher address stands for number 0.
;
; A stream of effects is a priority, and samples have one of their own above all the streams.

LAST_STREAM     = 45
STREAM_STEP     = 15

; These lie outside ct_ram, because ct_init clears that, and the choice of effects must outlast famistudio_init.
.segment CT_RAM_SEGMENT
ct_first_song:   .res 1
ct_first_effect: .res 1

.segment CT_CODE_SEGMENT

; address_to_ax: move an address from X and Y to A and X, where cc65 passes one.
.macro address_to_ax
        txa
        pha
        tya
        tax
        pla
.endmacro

; keep_first_number: store the number that an export's address stands for.   In: A and X, the address.   Clobbers: A.
.macro keep_first_number variable
        cpx #0
        beq :+
        lda #0
:       sta variable
.endmacro

; keep_dpcm_level: mark the song as over, so that ct_end_song does not set the DPCM's level to 0. The engine leaves
; that level alone, and a jump in it is a click.   Clobbers: X.
.macro keep_dpcm_level
    .if CT_MUSIC_DPCM
        ldx #0
        stx ct_state
    .endif
.endmacro

famistudio_update = ct_update
famistudio_music_pause = FamiToneMusicPause
famistudio_sfx_sample_play = FamiToneSamplePlay

; famistudio_init: choose an export of songs, and fall into ct_start_over.
; In: A, 0 for PAL and anything else for NTSC; X and Y, the export's address.   Clobbers: A, X, Y.
famistudio_init:
        pha
        address_to_ax
        jsr ct_choose_songs
        pla

; ct_start_over: ct_init, which ct_update may interrupt. Games change exports with the NMI on, so this first leaves an
; update with nothing to do, while ct_init clears the variables.   In: A, as above.   Clobbers: A, X, Y.
ct_start_over:
        ldx #0
        stx ct_state
.if CT_MIXER
        ldy #1
        sty ct_locked           ; so that no effect withholds its channel again
    .if CT_WITH_VOLUME
        stx ct_gain_goal        ; nor a step of a fade
        stx ct_gain
    .endif
    .repeat 4, voice
        stx ct_route+4*voice
    .endrepeat
    .if CT_EXPANSION
        stx ct_expansion_routes
    .endif
    .if CT_EFFECT_CLOCKS
        stx ct_route+LANE_CLOCKS
    .endif
    .if CT_SERVES_SAMPLES
        stx ct_route+LANE_DPCM  ; last, as the lock does not keep an update from serving this lane
    .endif
.endif
        jmp FamiToneInit

; ct_choose_songs: choose an export of songs.   In: A and X, its address.   Clobbers: A.
ct_choose_songs:
        keep_first_number ct_first_song
ct_song_is_ignored:
        rts

; famistudio_music_play: start a song, and cut any sample. A song past the last is ignored.
; In: A, the song within its export.   Clobbers: A, X, Y.
famistudio_music_play:
        clc
        adc ct_first_song
        bcs ct_song_is_ignored
        cmp #CT_SONG_COUNT
        bcs ct_song_is_ignored
        keep_dpcm_level
        jmp FamiToneMusicPlay

; famistudio_music_stop: end the song, and cut any sample.   Clobbers: A, X.
famistudio_music_stop:
        keep_dpcm_level
        jmp FamiToneMusicStop

.if CT_EFFECT_COUNT
; famistudio_sfx_init: choose an export of effects, and stop all four streams.
; In: X and Y, the export's address; or A and X, at ct_choose_effects.   Clobbers: A, X, Y.
famistudio_sfx_init:
        address_to_ax
ct_choose_effects:
        keep_first_number ct_first_effect
        ; A game may call this before famistudio_init. The lock is otherwise 0 between calls, and with any other value
        ; ct_unlock would play whatever RAM holds.
        lda ct_locked
        bne ct_stream_is_stopped
        lda #LAST_STREAM
@stream:
        pha
        jsr ct_stop_stream
        pla
        sec
        sbc #STREAM_STEP
        bcs @stream
ct_stream_is_stopped:
        rts

; ct_stop_stream: stop the effect that has a priority, if there is one.   In: A, the priority.   Clobbers: A, X, Y.
ct_stop_stream:
        ldx #CT_LAST_MIXER_LANE
@lane:  ldy ct_owner,x
        beq @next
        cmp ct_priority,x
        beq @found
@next:  previous_lane
        bpl @lane
        rts
@found: dey                     ; an owner is 1 + the effect
        tya
        jmp ct_stop_effect

; famistudio_sfx_play: start an effect in place of the one that its stream has.
; In: A, the effect within its export; X, the stream.   Out: Z clear.   Clobbers: A, Y.
famistudio_sfx_play:
        pha                     ; the effect
        txa
        pha                     ; the stream
        jsr ct_stop_stream
        pla
        tax
        pla
        clc
        adc ct_first_effect
        bcs :+
        jsr FamiToneSfxPlay
:       lda #1                  ; the engine always leaves Z clear, and its own demo branches on that
        rts
.else
famistudio_sfx_init:
ct_choose_effects:
famistudio_sfx_play:
        lda #1                  ; clears Z, as it does with effects
        rts
.endif
