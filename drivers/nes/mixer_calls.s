; The game's calls, when the music shares the chip.                            SPDX-License-Identifier: MIT-0
;
; ct_update may interrupt any of these. A call locks the mixer out by shifting ct_mixing right, and such an
; update then plays the music alone.

.segment CT_CODE_SEGMENT

; ct_init: prepare the chip and the driver, whatever RAM holds. Call it once, before any other routine.
; In: A, the console's region: 0 NTSC, 1 PAL, 2 Dendy.   Clobbers: A, X, Y.
ct_init:
.if CT_ALL_REGIONS
        tax
        beq :+
        lda #RETUNE_PAL
        dex
        beq :+
        lda #RETUNE_DENDY
:       sta ct_region
        lda #5
        sta ct_extra_wait
.endif
.if CT_FLOW
        init_flow
.endif
        lda #0
        sta ct_mixing
        sta ct_route+LANE_DPCM
        sta APU_ENABLE
.if CT_WITH_MUTE
        sta ct_muted
.endif
.if CT_WITH_CUES
        sta ct_cue
.endif
.if CT_EFFECT_COUNT
        ldx #EFFECT_LANES_END - 2
:       sta effects::ct_owner,x
        dex
        dex
        bpl :-
.endif
.if CT_WITH_VOLUME
        lda #FULL_GAIN
        sta ct_gain
        sta ct_gain_goal
.endif
        lda #FRAME_NO_IRQ
        sta APU_FRAME
        lda #ENABLE_TONES
        sta APU_ENABLE
        ldx #LANE_NOISE
@voice: jsr ct_release
        previous_voice
        bpl @voice
.if CT_ALL_REGIONS
        lda ct_region           ; has ROUTE_AWAKE's bit, or is 0
        sta ct_mixing
        bpl ct_stop_locked      ; always
.endif

; ct_stop: end the song. Effects play on.   Clobbers: A, X.
ct_stop:
        lsr ct_mixing
ct_stop_locked:
        jsr ct_end_song

; ct_unlock: let the mixer in again, and wake it if it has any voice.   Clobbers: A.
ct_unlock:
        asl ct_mixing
        bmi :+
        any_route
        sta ct_mixing
:       rts

; ct_end_song. An effect or the mixer only ever makes this shorter.   Clobbers: A, X.
ct_end_song:
        lda #0
        sta ct_state
.if CT_SAMPLE_LOOPS
        sta ct_last_rate
.endif
.if CT_MUSIC_DPCM
    .if CT_EFFECT_DPCM
        ldx effects::ct_owner+LANE_DPCM
        bne @tones
    .endif
        sta APU_DPCM_LOAD
        lda #ENABLE_TONES
        sta APU_ENABLE
@tones:
.endif
        ldx #LANE_NOISE
@voice:
.if CT_SONG_COUNT
        lda ct_silences,x
        sta ct_timbre,x
        lda #$FF
        sta ct_period+1,x       ; no period's, so the first note writes it
        jsr ct_rest
    .if CT_SHAPES
        lda #SWEEP_OFF
        sta ct_sweep,x
        lda #0
        sta ct_strike,x
    .endif
.endif
        lda #0
        cmp ct_route,x
        sbc #0                  ; a direct voice stays so, and any other gets ROUTE_NONE
        jsr ct_hush
        previous_voice
        bpl @voice
        rts

; ct_hush: silence a voice at once, unless an effect has it.   In: A, its new route; X.   Clobbers: A.
ct_hush:
.if CT_EFFECT_COUNT
        pha
        lda effects::ct_owner,x
        cmp #1
        pla
        bcs @done
.endif
        sta ct_route,x
        lda ct_silences,x
        sta APU_LEVEL,x
        ora #7                  ; a triangle that takes a moment to stop barely moves at this period
        sta APU_PERIOD_HI,x     ; loads the length counter, and gives a running linear counter its 0
        lda #SWEEP_OFF
        sta APU_SWEEP,x
@done:  rts

; ct_pause: silence the song and hold its place. Its sample is cut, and effects play on.   Clobbers: A, X.
ct_pause:
        lsr ct_mixing
        bit ct_state
        bpl :+
        lsr ct_state            ; in one instruction, as ct_update may interrupt and end the song
:
.if CT_MUSIC_DPCM
        lda ct_route+LANE_DPCM
        bne :+
        lda #ENABLE_TONES
        sta APU_ENABLE
        lda #ROUTE_SILENCE
        sta ct_route+LANE_DPCM
:
.endif
        ldx #LANE_NOISE
@voice:
.if CT_SONG_COUNT && CT_SHAPES
        jsr ct_withhold         ; or the mixer would miss a note that starts as the song resumes
.endif
        lda #ROUTE_NONE
        jsr ct_hush
        previous_voice
        bpl @voice
        bmi ct_wake             ; always

; ct_resume: go on after ct_pause, in the middle of the notes that were held.   Clobbers: A.
ct_resume:
        bit ct_state
        bvc ct_wake
        lsr ct_mixing
        asl ct_state

; ct_wake: let the mixer in again, with work to do.   Clobbers: A.
ct_wake:
        lda #$80
        sta ct_mixing
        rts

.if CT_WITH_MUTE
; ct_mute: silence channels of the music, which runs on.
; In: A, a bit for each, from pulse 1 in bit 0 to the DPCM in bit 4.   Clobbers: A.
ct_mute:
        sta ct_muted
        jmp ct_wake
.endif

.if CT_WITH_VOLUME
; ct_set_volume: set the music's volume.   In: A, 0 to 15.
; ct_fade: move it there.   In: also X, the frames for each step; 0 is at once.   Both clobber A and X.
ct_set_volume:
        ldx #0
ct_fade:
        lsr ct_mixing
        cmp #15
        bcc :+
        lda #15
:       asl a
        asl a
        asl a
        asl a
        sta ct_gain_goal
        stx ct_fade_frames
        stx ct_fade_wait
        cpx #0
        bne ct_wake
        sta ct_gain
        beq ct_wake             ; always

; ct_get_volume.   Out: A, the volume now. The Z flag follows A, and X is 0.
ct_get_volume:
        ldx #0
        lda ct_gain
        lsr a
        lsr a
        lsr a
        lsr a
        rts
.endif
