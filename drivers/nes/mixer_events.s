; Macros for the mixer's lanes of events: the DPCM, and effects' clocks.       SPDX-License-Identifier: MIT-0
;
; A sample cannot be joined halfway. So the DPCM's lane is usually served before the music's tick: if an effect ends
; there, a sample that the music starts in the same frame is heard.
;
; ROUTE_LATE puts the lane off until after the music, where a call's lock protects it. That is used for an effect's
; first tick, which must come in the same frame as those of its other channels. It is also used in frames without
; music, because the update may then have interrupted ct_play while that is using ct_scratch.

DPCM_BIT        = $10           ; in ct_muted

; branch_if_samples_silenced: leave for `silenced` if the game has muted the DPCM or set the music's volume to 0.
; Clobbers: A.
.macro branch_if_samples_silenced silenced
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

; route_samples: apply a mute or a volume to the DPCM at once, by withholding it and cutting its sample, or by
; releasing it. That is enough where no effect has samples and none of the music's loop. It returns, or falls into the
; rts that follows it.   In: X = SERVE_NEXT.   Clobbers: A.
.macro route_samples
        .local @silenced
        branch_if_samples_silenced @silenced
        lsr ct_route+LANE_DPCM  ; 5     clears ROUTE_WITHHELD
        rts                     ; 6
@silenced:
        stx ct_route+LANE_DPCM  ; 3     SERVE_NEXT has ROUTE_WITHHELD set
        lda #ENABLE_TONES       ; 2
        sta APU_ENABLE          ; 4
.endmacro

; request_samples: have the next update serve the DPCM's lane, unless an effect has it.
; In: X = SERVE_NEXT.   Clobbers: A.
.macro request_samples
        .local @owned
    .if CT_EFFECT_DPCM
        lda ct_owner+LANE_DPCM  ; 3
        bne @owned              ; 2, or 3
    .endif
        stx ct_effect_wait+LANE_DPCM ; 3
@owned:
.endmacro

; samples_before_music: serve the DPCM's lane if it is due and is not to be served late. If no effect has samples, a
; lane that is due falls into ct_give_back_samples, which must follow.   Clobbers: A, X, Y.
.macro samples_before_music
    .if CT_EFFECT_DPCM
        lda ct_route+LANE_DPCM  ; 3
        bit ct_state            ; 3
        bmi :+                  ; 3, or 2  the music is playing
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

; ct_give_back_samples: let the music have the DPCM, unless the game has silenced it. If that changes the route, the
; sample that is playing is cut, and a looping one of the music's starts again.   Clobbers: A, X, Y.
.macro give_back_samples
ct_end_sample_effect:
ct_give_back_samples:
    .if CT_EFFECT_DPCM
        lda #0                  ; 2
        sta ct_owner+LANE_DPCM  ; 3
    .endif
        lsr ct_effect_wait+LANE_DPCM ; 5     parks the lane, by making its wait positive
        ldx #ROUTE_WITHHELD     ; 2     X becomes the new route
    .if CT_SAMPLE_LOOPS
        bit ct_state            ; 3
        bvc :+                  ; 3, or 2  the music is not paused
        lda #SERVE_NEXT         ; 2     so that the end of the pause is noticed
        sta ct_effect_wait+LANE_DPCM ; 3
        bne @route              ; 3     always, as A is not 0
:
    .endif
        branch_if_samples_silenced @route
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

; events_after_music: serve the DPCM's lane if it was put off, and an effect's lane of clocks; then return.
; Clobbers: A, X, Y.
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
        lsr ct_effect_wait+LANE_CLOCKS ; 5     parks the lane, by making its wait positive
        lda #0                  ; 2
        sta ct_owner+LANE_CLOCKS ; 3
        sta ct_route+LANE_CLOCKS ; 3
        sta effects::ct_clocks  ; 3
    .endif
        rts                     ; 6
.endmacro
