; ct_update, the call that a game makes once a frame.                          SPDX-License-Identifier: MIT-0
;
; A frame has up to three stages: a step of a fade, the music's tick, and the mixer's turn for each lane. The usual
; frame needs only the tick, so ct_update is at the end of this file and falls into the music's player. It branches
; back to the code before it for the other stages.
;
; The compiler bounds a frame by the longest path from ct_update, so the code around the players must have no loops.

; serve_voice: run a tone voice's effect, or give the voice back if no effect ever uses it. `voice` is 0 to 3, and
; `transfer` is jsr or jmp.   Clobbers: A, X, Y.
.macro serve_voice voice, transfer
        ldx #4 * voice          ; 2
    .if (CT_EFFECT_VOICES >> voice) & 1
        transfer effects::ct_serve_voice
    .else
        transfer ct_give_back
    .endif
.endmacro

; before_music: do the mixer's work that must come before the music's tick.   Clobbers: A, X, Y.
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

; branch_if_any_withheld: leave for `withheld` if any channel is withheld from the music. Only then can the mixer have
; work to do.   Clobbers: A.
.macro branch_if_any_withheld withheld
        lda ct_route+LANE_NOISE ; 3
    .if CT_EFFECT_VOICES & 8
        bmi withheld            ; 2, or 3  tested first, as the noise's effects tend to be the longest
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
    .if CT_EXPANSION
        ora ct_expansion_routes ; 3
    .endif
        bmi withheld            ; 2, or 3
.endmacro

.segment CT_CODE_SEGMENT

        find_light_tick_routine

.if CT_WITH_VOLUME
; ct_step_fade: count down to a fade's next step, and take it. After a step it falls into ct_mix.
; In: A, the gain; carry set if that is above its goal.   Clobbers: A, X.
ct_step_fade:
        dec ct_fade_wait        ; 5
        bne ct_faded            ; 3, or 2
        ldx ct_fade_frames      ; 3
        stx ct_fade_wait        ; 3
        bcs :+                  ; 3, or 2
        adc #2 * GAIN_STEP + 1  ; 2     to go up, add two steps, and 1 for the borrow that the sbc then takes
:       sbc #GAIN_STEP          ; 2
        sta ct_gain             ; 3
        jsr ct_request_channels
.endif

.if CT_MIXER
; ct_mix: play a frame in which some channel is withheld. The music comes first, so that a channel that it gets back
; has this tick's sound.   Clobbers: A, X, Y.
ct_mix:
    .if CT_MUSIC_SHAPES || CT_SERVES_SAMPLES
        before_music
    .endif
    .if CT_SONG_COUNT
        jsr ct_music
    .endif
        lda ct_locked           ; 3
        bne ct_defer_channels   ; 2

; ct_serve_channels: run each lane that has an effect, or that the music is to get back.   Clobbers: A, X, Y.
ct_serve_channels:
    .if CT_EFFECT_DPCM || CT_EFFECT_CLOCKS
        jsr ct_after_music
    .endif
    .if CT_EXPANSION
        jsr ct_serve_expansion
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

; This update has interrupted a call. Raising the lock to 2 tells ct_unlock to serve the channels as that call ends.
ct_defer_channels:
        inc ct_locked           ; 5
.endif
ct_no_music:
        rts                     ; 6

; ct_update: play one frame.   Clobbers: A, X, Y.   Cycles: the build's README has the peak.
ct_update:
.if CT_WITH_VOLUME
        lda ct_gain             ; 3
        cmp ct_gain_goal        ; 3
        bne ct_step_fade        ; 2
ct_faded:
.endif
.if CT_MIXER
        branch_if_any_withheld ct_mix
.endif

; ct_music: play one frame of the song, unless it is stopped or paused.   Clobbers: A, X, Y.
ct_music:
.if CT_SONG_COUNT
        bit ct_state            ; 3
        bpl ct_no_music         ; 2
    .if CT_VARIES_TEMPO && CT_SONG_BANKS = 0
        follow_tempo
    .endif
    .if CT_ALL_REGIONS && CT_SONG_BANKS = 0
        pace_ticks
    .endif
        ; Falls into the music's ct_tick, or with banks into banks.s.
.else
ct_play:
        rts                     ; 6
.endif
