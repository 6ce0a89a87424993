; The mixer's lanes of events: who gets the DPCM, and an effect's clocks.      SPDX-License-Identifier: MIT-0
;
; A sample cannot be joined halfway, so the DPCM changes hands before the music's turn, and one that the music
; starts in that frame is heard. ROUTE_LATE puts the lane off until after the music, where a call's lock covers it.
; That is for an effect's first tick, which must come with those of its other channels, and for frames without
; music, in which ct_play may be using the scratch bytes.

DPCM_BIT        = $10           ; in ct_muted

; Leaves for `silenced` if the game has silenced the music's samples.   Clobbers: A.
.macro unless_samples_silenced silenced
    .if CT_WITH_MUTE
        lda ct_muted            ; 3
        and #DPCM_BIT           ; 2
        bne silenced            ; 2, or 3
    .endif
    .if CT_WITH_VOLUME
        lda ct_gain             ; 3
        cmp #SILENT_GAIN        ; 2
        beq silenced            ; 2, or 3
    .endif
.endmacro

; Where no effect has samples and none of the music's loop, a sample is just cut, and the lane needs no turn.
; In: X = SERVE_NEXT.   Clobbers: A, X.
.macro route_samples
        .local @silenced
        unless_samples_silenced @silenced
        lsr ct_route+LANE_DPCM  ; 5
        rts                     ; 6
@silenced:
        stx ct_route+LANE_DPCM  ; 3
        lda #ENABLE_TONES       ; 2
        sta APU_ENABLE          ; 4
.endmacro

; In: X = SERVE_NEXT.   Clobbers: A.
.macro ask_for_samples
        .local @owned
    .if CT_EFFECT_DPCM
        lda ct_owner+LANE_DPCM  ; 3
        bne @owned              ; 2, or 3
    .endif
        stx ct_effect_wait+LANE_DPCM ; 3
@owned:
.endmacro

; Ends with a return, or runs into ct_give_back_samples.
.macro samples_before_music
    .if CT_EFFECT_DPCM
        lda ct_route+LANE_DPCM  ; 3
        bit ct_state            ; 3
        bmi :+                  ; 3, or 2
        ora #ROUTE_LATE         ; 2
        sta ct_route+LANE_DPCM  ; 3
:       and #ROUTE_LATE         ; 2
        bne ct_samples_are_served ; 2, or 3
    .endif
ct_serve_samples_lane:
        dec ct_effect_wait+LANE_DPCM ; 5
        bpl ct_samples_are_served ; 3, or 2
    .if CT_EFFECT_DPCM
        ldx #LANE_DPCM          ; 2
        jmp effects::ct_serve_samples ; 3
    .endif
.endmacro

; ct_give_back_samples: let the music have the DPCM, unless the game has silenced it.   Clobbers: A, X, Y.
.macro give_back_samples
ct_end_sample_effect:
ct_give_back_samples:
    .if CT_EFFECT_DPCM
        lda #0                  ; 2
        sta ct_owner+LANE_DPCM  ; 3
    .endif
        lsr ct_effect_wait+LANE_DPCM ; 5        parks the lane
        ldx #ROUTE_WITHHELD     ; 2
    .if CT_SAMPLE_LOOPS
        bit ct_state            ; 3
        bvc :+                  ; 3, or 2
        lda #SERVE_NEXT         ; 2     so that the end of the pause is noticed
        sta ct_effect_wait+LANE_DPCM ; 3
        bne @route              ; 3     always
:
    .endif
        unless_samples_silenced @route
        ldx #0                  ; 2
@route: cpx ct_route+LANE_DPCM  ; 3
        beq ct_samples_are_served ; 3, or 2
        lda #ENABLE_TONES       ; 2
        sta APU_ENABLE          ; 4
        stx ct_route+LANE_DPCM  ; 3
    .if CT_SAMPLE_LOOPS
        txa                     ; 2
        bne ct_samples_are_served ; 2, or 3
        bit ct_state            ; 3
        bpl ct_samples_are_served ; 2, or 3
        jmp ct_restart_loop     ; 3
    .endif
ct_samples_are_served:
        rts                     ; 6
.endmacro

; Ends with a return.
.macro events_after_music
    .if CT_EFFECT_DPCM
        lda ct_route+LANE_DPCM  ; 3
        and #<~ROUTE_LATE       ; 2
        cmp ct_route+LANE_DPCM  ; 3
        beq :+                  ; 3, or 2
        sta ct_route+LANE_DPCM  ; 3
        jsr ct_serve_samples_lane
:
    .endif
    .if CT_EFFECT_CLOCKS
        dec ct_effect_wait+LANE_CLOCKS ; 5
        bpl :+                  ; 3, or 2
        ldx #LANE_CLOCKS        ; 2
        jsr effects::ct_serve_clocks
:
      .if CT_RECORDS
ct_repeat_clocks:
        .scope
ct_clocks = effects::ct_clocks
        repeat_clocks
        .endscope
      .endif
        rts                     ; 6

ct_end_clock_effect:
        lsr ct_effect_wait+LANE_CLOCKS ; 5      parks the lane
        lda #0                  ; 2
        sta ct_owner+LANE_CLOCKS ; 3
        sta ct_route+LANE_CLOCKS ; 3
        sta effects::ct_clocks  ; 3
    .endif
        rts                     ; 6
.endmacro
