; The once-a-frame call.                                                       SPDX-License-Identifier: MIT-0
;
; The compiler bounds a frame by the longest path from ct_update, so the code around the players must have no loops.

.macro serve_voice voice, transfer
        ldx #4 * voice          ; 2
    .if (CT_EFFECT_VOICES >> voice) & 1
        transfer effects::ct_serve_voice
    .else
        transfer ct_give_back
    .endif
.endmacro

.macro before_music
    .if CT_MUSIC_SHAPES || CT_EFFECT_DPCM
        jsr ct_before_music
    .else
        dec ct_effect_wait+LANE_DPCM ; 5
        bpl :+                  ; 3, or 2
        jsr ct_give_back_samples
:
    .endif
.endmacro

; Leaves for `withheld` if any channel is withheld from the music. Only then can the mixer have work.
.macro if_any_route withheld
        lda ct_route+LANE_NOISE ; 3
    .if CT_EFFECT_VOICES & 8
        bmi withheld            ; 2, or 3       the noise's effects tend to be the longest
    .endif
        ora ct_route            ; 3
        ora ct_route+4          ; 3
        ora ct_route+LANE_TRIANGLE ; 3
    .if CT_SERVES_SAMPLES
        ora ct_route+LANE_DPCM  ; 3
    .endif
    .if CT_EFFECT_CLOCKS
        ora ct_route+LANE_CLOCKS ; 3
    .endif
        bmi withheld            ; 2, or 3
.endmacro

.segment CT_CODE_SEGMENT

        find_room_routine

.if CT_WITH_VOLUME
; A is the gain, and the carry is set if that is above its goal.
ct_step_fade:
        dec ct_fade_wait        ; 5
        bne ct_faded            ; 3, or 2
        ldx ct_fade_frames      ; 3
        stx ct_fade_wait        ; 3
        bcs :+                  ; 3, or 2
        adc #2 * GAIN_STEP + 1  ; 2     a step up is two up and one down
:       sbc #GAIN_STEP          ; 2
        sta ct_gain             ; 3
        jsr ct_ask_for_channels
.endif

.if CT_MIXER
; The music comes first, so that a channel that it gets back has this tick's sound.
ct_mix:
    .if CT_MUSIC_SHAPES || CT_SERVES_SAMPLES
        before_music
    .endif
    .if CT_SONG_COUNT
        jsr ct_music
    .endif
        lda ct_locked           ; 3
        bne ct_owe_channels     ; 2

; ct_serve_channels: run each lane that has an effect, or that the music is to get back.   Clobbers: A, X, Y.
ct_serve_channels:
    .if CT_EFFECT_DPCM || CT_EFFECT_CLOCKS
        jsr ct_after_music
    .endif
    .repeat 3, voice
        dec ct_effect_wait+4*voice ; 5
        bpl :+                  ; 3, or 2
        serve_voice voice, jsr
:
    .endrepeat
        dec ct_effect_wait+LANE_NOISE ; 5
        bpl ct_no_music         ; 3, or 2
ct_serve_noise:
    .if CT_QUICK_NOISE
        serve_noise_quickly
    .endif
        serve_voice 3, jmp

; This update has interrupted a call, which serves the channels as it ends.
ct_owe_channels:
        inc ct_locked           ; 5
.endif
ct_no_music:
        rts                     ; 6

; ct_update: play one frame.   Clobbers: A, X, Y.
ct_update:
.if CT_WITH_VOLUME
        lda ct_gain             ; 3
        cmp ct_gain_goal        ; 3
        bne ct_step_fade        ; 2
ct_faded:
.endif
.if CT_MIXER
        if_any_route ct_mix
.endif

; ct_music: play one frame of the song, unless it is stopped or paused.
ct_music:
.if CT_SONG_COUNT
        bit ct_state            ; 3
        bpl ct_no_music         ; 2
    .if CT_ALL_REGIONS && CT_SONG_BANKS = 0
        pace_ticks
    .endif
                                ; the music's player, or the way to its bank, comes next
.else
ct_play:
        rts
.endif
