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
    .repeat EFFECT_LANES_END / 4, lane
        sta effects::ct_owner+4*lane
    .endrepeat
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
.if CT_SONG_COUNT
        lda #>APU_LEVEL
        sta ct_level_port+1,x
        sta ct_period_port+1,x
.endif
        previous_voice
        bpl @voice
.if CT_ALL_REGIONS
        lda ct_region
        beq ct_stop
        jsr ct_stop
        jmp ct_take_voices
.endif

; ct_stop: end the song. Effects play on.   Clobbers: A, X.
ct_stop:
        lsr ct_mixing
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
.if CT_SONG_COUNT
        jsr ct_withhold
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

.if CT_HOLDS || CT_ALL_REGIONS
; ct_take_voices: have the mixer take over the music's voices as they sound, and wake it. It gives back those
; that it need not keep.   Clobbers: A, X.
ct_take_voices:
    .if CT_SONG_COUNT
        ldx #LANE_NOISE
@voice: lda ct_route,x
      .if CT_SHAPES
        cmp #ROUTE_SILENCE
        bne :+
        forget_strike           ; of a note that began while the mixer slept
:       lda ct_route,x
      .endif
        bne @next
        lda ct_period+1,x
        sta ct_chip_hi,x
        jsr ct_withhold
        lda #ROUTE_MUSIC
        sta ct_route,x
      .if CT_ALL_REGIONS
        sta ct_seen_period+1,x  ; no period's
      .endif
        lda ct_period+1,x
        cmp ct_chip_hi,x
        beq @next
        lda #$FF                ; an update has come in between, and may or may not have written it
        sta ct_chip_hi,x
@next:  previous_voice
        bpl @voice
    .endif
        jmp ct_wake
.endif

.if CT_WITH_MUTE
; ct_mute: silence channels of the music, which runs on.
; In: A, a bit for each, from pulse 1 in bit 0 to the DPCM in bit 4.   Clobbers: A.
ct_mute:
        lsr ct_mixing
        sta ct_muted
        txa
        pha
        jsr ct_take_voices
        pla
        tax
        rts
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
        bne ct_take_voices
        sta ct_gain
        beq ct_take_voices      ; always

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
