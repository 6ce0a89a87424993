; The mixer: who gets each channel.                                            SPDX-License-Identifier: MIT-0
;
; The music writes the chip itself for as long as it can, and the mixer then sleeps. An effect, the volume, a
; mute or a 50 Hz console makes the mixer withhold a voice: the music runs on, and the mixer writes the chip
; once a frame from the variables of whichever player is to be heard.
;
; The compiler bounds a frame by the longest path from ct_update, so this code must have no loops.

FULL_GAIN       = $F0
EVERY_CHANNEL   = $1F
DPCM_BIT        = $10

.macro any_route
        lda ct_route
        ora ct_route+4
        ora ct_route+LANE_TRIANGLE
        ora ct_route+LANE_NOISE
    .if CT_MUSIC_DPCM || CT_EFFECT_DPCM
        ora ct_route+LANE_DPCM
    .endif
.endmacro

.macro tick_effect lane, routine
        lda effects::ct_owner+lane
        beq :+
        ldx #lane
        jsr routine
:
.endmacro

; Leaves for `silent` if the game has silenced the music on a channel of `bits`.
.macro unless_silenced bits, silent
    .if CT_WITH_VOLUME || CT_WITH_MUTE
      .if CT_WITH_VOLUME
        lda ct_silenced
      .else
        lda ct_muted
      .endif
        and bits
        bne silent
    .endif
.endmacro

.macro step_fade
        lda ct_gain
        cmp ct_gain_goal
        beq @faded
        dec ct_fade_wait
        bne @faded
        ldx ct_fade_frames
        stx ct_fade_wait
        bcs :+
        adc #$21                ; a step up is two up and one down
:       sbc #$10
        and #$F0
        sta ct_gain
@faded:
.endmacro

; Works out ct_held, and withholds those voices before the music can write them.
.macro hold_voices
    .if CT_WITH_MUTE
        lda ct_muted
    .else
        lda #0
    .endif
    .if CT_WITH_VOLUME
        ldx ct_gain
        bne :+
        lda #EVERY_CHANNEL
:       sta ct_silenced
        cpx #FULL_GAIN
        beq :+
        ora #%1011              ; the triangle has no volume
:
    .endif
    .if CT_ALL_REGIONS
        ldx ct_region
        beq :+
        ora #%0111              ; the noise needs no retuning
:
    .endif
        tax
        ora ct_held             ; a voice that is let go needs one more look
        stx ct_held
        beq @held
    .repeat 4, voice
        ldx #4 * voice
        jsr ct_hold_voice
    .endrepeat
@held:
.endmacro

.segment CT_CODE_SEGMENT

ct_mix:
.if CT_WITH_VOLUME
        step_fade
.endif
.if CT_HOLDS
        hold_voices
.endif
        jsr ct_tick_players
.repeat 4, voice
        lda ct_route+4*voice
        beq :+
        ldx #4 * voice
        jsr ct_mix_voice
:
.endrepeat
        any_route
.if CT_EFFECT_CLOCKS
        ldx effects::ct_owner+EFFECT_LANES_END-2
        beq :+
        lda #ROUTE_AWAKE
:
.endif
.if CT_WITH_VOLUME
        ldx ct_gain
        cpx ct_gain_goal
        beq :+
        lda #ROUTE_AWAKE
:
.endif
.if CT_ALL_REGIONS
        ora ct_region
.endif
        asl a
        sta ct_mixing
.if CT_ALL_REGIONS
        ; Six ticks in five frames. The extra one comes last, so that an effect's first is always heard.
        lda ct_region
        beq :+
        dec ct_extra_wait
        bne :+
        lda #5
        sta ct_extra_wait
        jmp ct_tick_players
:
.endif
        rts

ct_tick_players:
.repeat 4, voice
    .if CT_EFFECT_VOICES & (1 << voice)
        tick_effect 4 * voice, effects::ct_tick_voice
    .endif
.endrepeat
.if CT_EFFECT_CLOCKS
        tick_effect EFFECT_LANES_END - 2, effects::ct_tick_clocks
.endif
.if CT_MUSIC_DPCM || CT_EFFECT_DPCM
        ; The players write the DPCM themselves, so it changes hands before the music's turn.
    .if CT_EFFECT_DPCM
        tick_effect LANE_DPCM, effects::ct_tick_samples
        lda #ROUTE_EFFECT
        ldx effects::ct_owner+LANE_DPCM
        bne @routed
    .endif
        ldx #ROUTE_SILENCE
        bit ct_state
        bvs @route
        unless_silenced #DPCM_BIT, @route
        ldx #0
@route: cpx ct_route+LANE_DPCM
        beq @music
        lda #ENABLE_TONES
        sta APU_ENABLE
        txa
    .if CT_SAMPLE_LOOPS
        bne @routed
        jsr ct_restart_loop
        lda #0
    .endif
@routed:
        sta ct_route+LANE_DPCM
.endif
@music: jmp ct_music

.if CT_HOLDS
; ct_hold_voice: take a voice over as it sounds, if ct_held has it.   In: X.   Clobbers: A.
ct_hold_voice:
        lda ct_route,x
    .if CT_SHAPES
        cmp #ROUTE_SILENCE
        bne :+
        lda #0
        sta ct_strike,x         ; of a note that began while the mixer slept
        rts
:       tay
    .endif
        bne @done
        lda ct_voice_bits,x
        and ct_held
        beq @done
        lda #ROUTE_MUSIC
        sta ct_route,x
    .if CT_SONG_COUNT
      .if CT_ALL_REGIONS
        sta ct_seen_period+1,x  ; no period's
      .endif
        lda ct_period+1,x
        sta ct_chip_hi,x
        jmp ct_withhold
    .endif
@done:  rts
.endif

; ct_mix_voice: choose what a tone voice plays, and write it.   In: X.   Clobbers: A, Y.
ct_mix_voice:
.if CT_EFFECT_VOICES
        lda effects::ct_owner,x
        beq @music
        lda effects::ct_period,x
        sta ct_out_period
        lda effects::ct_period+1,x
        sta ct_out_period+1
    .if CT_EFFECT_SHAPES
        lda ct_effect_sweep,x
        sta ct_out_sweep
        lda ct_effect_strike,x
        sta ct_out_strike
        and #$F8
        sta ct_effect_strike,x
    .elseif CT_SHAPES
        jsr ct_unshape
    .endif
        lda (effects::ct_level_at,x)
        and #$0F
        ora effects::ct_timbre,x
        ldy #ROUTE_EFFECT
        jmp ct_output
.endif
@music: ldy #ROUTE_SILENCE
.if CT_SONG_COUNT
        bit ct_state
        bpl @silent
        unless_silenced {ct_voice_bits,x}, @silent
        lda ct_period,x
        sta ct_out_period
        lda ct_period+1,x
        sta ct_out_period+1
    .if CT_SHAPES
        lda ct_sweep,x
        sta ct_out_sweep
        lda ct_strike,x
        sta ct_out_strike
        and #STRUCK
        bne @heard
        lda ct_route,x
        cmp #ROUTE_MUSIC
        beq @heard
        ldy #ROUTE_WAITING
        bit ct_out_sweep
        bmi @silent
        lda ct_timbre,x
        and ct_silences,x
        cmp ct_silences,x
        bne @silent
@heard:
    .endif
    .if CT_WITH_VOLUME && CT_SHAPES
        ldy ct_gain
        lda ct_timbre,x
        and ct_constant_volumes,x
        bne :+
        ldy #FULL_GAIN          ; the low bits are not a volume
:       sty ct_out_level
    .endif
        lda (ct_level_at,x)
        and #$0F
    .if CT_WITH_VOLUME
      .if CT_SHAPES
        ora ct_out_level
      .else
        ora ct_gain
      .endif
        tay
        lda ct_gains-16,y
    .endif
        ora ct_timbre,x
        ldy #ROUTE_MUSIC
        jmp ct_output
.endif
@silent:
.if CT_SHAPES
        jsr ct_unshape
.endif
        lda #$FF
        sta ct_out_period
        sta ct_out_period+1
        lda ct_silences,x

; ct_output.   In: A, the level; X, the voice; Y, its route; the ct_out_ variables.
ct_output:
        sta APU_LEVEL,x
.if CT_SHAPES && CT_SONG_COUNT
        lda ct_strike,x
        and #$F8
        sta ct_strike,x
.endif
        tya
        cmp ct_route,x
        beq @same_route
        sta ct_route,x
        lda #$FF
        sta ct_chip_hi,x
.if CT_SHAPES
        lda ct_out_strike
        ora #SWEPT
        sta ct_out_strike
.endif
.if CT_SONG_COUNT
        jsr ct_withhold
.endif
.if CT_ALL_REGIONS
        jmp @retune
@same_route:
    .if CT_SHAPES
        lda ct_out_strike
        and #SWEPT | STRUCK
        bne @retune
    .endif
        lda ct_out_period
        cmp ct_seen_period,x
        bne @retune
        lda ct_out_period+1
        cmp ct_seen_period+1,x
        beq @written
@retune:
        jsr ct_retune
.else
@same_route:
.endif
.if CT_SHAPES
        lsr ct_out_strike
        lda ct_out_sweep
        bcs @sweep
        bmi @high               ; a running sweep has the period
        bpl @low
@sweep: sta APU_SWEEP,x
    .if CT_SWEEPS_CLOCK
        bpl @low
        jsr ct_clock_units
    .endif
.endif
@low:   lda ct_out_period
        sta APU_PERIOD_LO,x
@high:  lda ct_out_period+1
        and #7
.if CT_SHAPES
        lsr ct_out_strike
        bcs @restart
.endif
        cmp ct_chip_hi,x
        beq @written
@restart:
        sta ct_chip_hi,x
.if CT_SHAPES
        lda ct_out_strike
        asl a
        asl a
        ora ct_chip_hi,x
.endif
        sta APU_PERIOD_HI,x
@written:
        lda ct_route,x
        cmp #ROUTE_MUSIC
        bne ct_mixed
.if CT_HOLDS
        lda ct_voice_bits,x
        and ct_held
        bne ct_mixed
.endif

; ct_release: let the music write a voice itself.   In: X.   Clobbers: A.
ct_release:
.if CT_SONG_COUNT
        txa
        sta ct_level_port,x
        ora #<APU_PERIOD_LO
        sta ct_period_port,x
        lda #>APU_LEVEL
        sta ct_level_port+1,x
        sta ct_period_port+1,x
.endif
        lda #0
        sta ct_route,x
ct_mixed:
        rts

.if CT_SONG_COUNT
; ct_withhold: turn the music's writes to a voice away.   In: X.   Clobbers: A.
ct_withhold:
        lda #ct_call_notes
        sta ct_level_port,x
        sta ct_period_port,x
        lda #0
        sta ct_level_port+1,x
        sta ct_period_port+1,x
        rts
.endif

.if CT_SHAPES
ct_unshape:
        lda #SWEEP_OFF
        sta ct_out_sweep
        lda #0
        sta ct_out_strike
        rts
.endif

.segment CT_DATA_SEGMENT

; By voice: the level that is silent, whose bits any level without hardware shaping has too; its bit in a mask
; of channels; and the bit that makes its level a volume.
ct_silences:
ct_voice_bits   = ct_silences + 1
ct_constant_volumes = ct_silences + 2
        .byte TIMBRE_PLAIN, 1, $10, 0,  TIMBRE_PLAIN, 2, $10, 0,  TIMBRE_TRIANGLE, 4, 0, 0,  TIMBRE_PLAIN, 8, $10

.if CT_WITH_VOLUME
; A row for each volume from 1, which scales a level as the tracker's volume column does.
ct_gains:
    .repeat 15, row
      .repeat 16, level
        .byte .max(level * (row + 1) / 15, level > 0)
      .endrepeat
    .endrepeat
.endif
