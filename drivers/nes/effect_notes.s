; The effects' small player, which plays notes and envelopes.                  SPDX-License-Identifier: MIT-0
;
; It is for effects that would take too much ROM as records. It is built from the same macros as the music's player,
; with variables of its own and no calls to return from.

; start_effect_notes: set a lane up for a new effect.
; In: X, the lane; ct_new_place, the address of the byte before its stream.   Clobbers: A.
.macro start_effect_notes
        lda ct_new_place
        sta effects::ct_stream,x
        lda ct_new_place+1
        sta effects::ct_stream+1,x
        lda #1
        sta effects::ct_wait,x
    .if CT_ALL_REGIONS
        lda #5
        sta ct_effect_pace,x
    .endif
        cpx #LANE_DPCM
        bcs :+                  ; a lane of events has no envelopes
        lda #0
        sta effects::ct_pitch_wait,x
        load_silence
    .if CT_EFFECT_EXPANSION
        cpx #LANE_EXPANSION
        bcc @timbre
        lda ct_rest_timbres,x
@timbre:
    .endif
        sta effects::ct_timbre,x
    .if CT_SHAPES               ; a rest writes no period, and would leave a running linear counter to sound on
        cpx #LANE_TRIANGLE
        bne :+
        jsr ct_silence_voice
    .endif
:
.endmacro

; serve_notes: begin the routine that the mixer calls for a lane. It leaves for `ended`, with A = 0, if the lane has
; no effect. Otherwise it goes on to the code below, which plays a tick. At 50 Hz it runs that code twice in every
; fifth frame. `lane` is given where a tick may change X.   In: X, the lane.
.macro serve_notes lane, ended
        .local plays, tick
        lda ct_owner,x          ; 4
        bne plays               ; 3, or 2
        jmp ended               ; 3
plays:  inc ct_effect_wait,x    ; 6     undoes the mixer's countdown, so that the lane is due in every frame
    .if CT_ALL_REGIONS
        bit ct_region           ; 3
        bpl tick                ; 3, or 2
        dec ct_effect_pace,x    ; 6
        bne tick                ; 3, or 2
        lda #5                  ; 2
        sta ct_effect_pace,x    ; 4
        jsr tick
      .ifnblank lane
        ldx #lane               ; 2
      .endif
        lda ct_owner,x          ; 4
        bne tick                ; 3     unless the first tick has ended the effect
        rts                     ; 6
tick:
    .endif
.endmacro

; effects_player: assemble the player. The mixer calls ct_serve_voice, ct_serve_expansion_voice, ct_serve_samples and
; ct_serve_clocks.   In: X, the lane.   Clobbers: A, Y; X too on a lane of events.
.macro effects_player
ct_serve_voice:
        serve_notes , ct_end_effect
        for_lane_in_x play_voice, any_voice, 15
        rts                     ; 6
    .if CT_EFFECT_EXPANSION
ct_serve_expansion_voice:
        serve_notes , ct_end_expansion_effect
        each_kind serve_kind
    .endif
    .if CT_USE_DPCM
ct_serve_samples:
        serve_notes LANE_DPCM, ct_give_back_samples
        for_one_lane play_samples, samples, 16
        rts                     ; 6
    .endif
    .if CT_SAMPLE_KEYS
        apply_sample_routine
    .endif
    .if CT_USE_CLOCKS
ct_serve_clocks:
        serve_notes LANE_CLOCKS, ct_end_clock_effect
        play_clocks
        rts                     ; 6
    .endif
        shared_routines
ct_end: lda #0                  ; 2
        jmp ct_end_effect       ; 3
.endmacro
