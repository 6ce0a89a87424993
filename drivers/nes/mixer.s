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

; The voices on which an effect is heard through the mixer.
MIXED_EFFECT_VOICES = CT_EFFECT_VOICES * (CT_EFFECTS_DIRECT = 0)
; Otherwise the mixer writes a voice only once, to give it back to the music.
KEEPS_VOICES    = MIXED_EFFECT_VOICES || CT_HOLDS || CT_ALL_REGIONS
COPIES_PERIOD   = MIXED_EFFECT_VOICES || CT_ALL_REGIONS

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

; Works out which channels are silenced, and which voices the mixer must keep, now or later in a fade.
.macro survey_holds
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
        ldy ct_gain_goal
        bne :+
        lda #EVERY_CHANNEL
:       cpx #FULL_GAIN
        bne :+
        cpy #FULL_GAIN
        beq :++
:       ora #%1011              ; the triangle has no volume
:
    .endif
    .if CT_ALL_REGIONS
        ldx ct_region
        beq :+
        ora #%0111              ; the noise needs no retuning
:
    .endif
        sta ct_held
.endmacro

; Moves a voice's flags, with its length counter's load, to ct_out_strike.
.macro take_strike strike
        lda strike,x
        sta ct_out_strike
        and #$F8
        sta strike,x
.endmacro

; Loads the low (0) or the high (1) byte of the period to be written.
.macro load_period byte
    .if COPIES_PERIOD
        lda ct_out_period+byte
    .else
        lda ct_period+byte,x
    .endif
.endmacro

.macro write_sweep
        lda ct_out_sweep
        sta APU_SWEEP,x
    .if CT_SWEEPS_CLOCK
        bpl :+
        jsr ct_clock_units
:
    .endif
.endmacro

; Writes all of the music's sweep and period.
.macro write_afresh
    .if CT_SHAPES
        write_sweep
    .endif
        lda ct_period,x
        sta APU_PERIOD_LO,x
        lda ct_period+1,x
    .if CT_SHAPES
        eor ct_out_strike
        and #7
        eor ct_out_strike
    .endif
        sta APU_PERIOD_HI,x
.endmacro

; Writes what is new of the sweep and the period. Returns, unless the voice can go back to the music.
.macro write_changes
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
        bcs @sweep
        bit ct_out_sweep
        bmi @high               ; a running sweep has the period
        bpl @low
@sweep: write_sweep
    .endif
@low:   load_period 0
        sta APU_PERIOD_LO,x
@high:  load_period 1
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
    .if MIXED_EFFECT_VOICES
        lda ct_route,x
        cmp #ROUTE_MUSIC
        bne ct_mixed
    .endif
    .if CT_HOLDS
        lda ct_voice_bits,x
        and ct_held
        bne ct_mixed
    .elseif CT_ALL_REGIONS
        cpx #LANE_NOISE
        beq ct_release
        lda ct_region
        bne ct_mixed
    .endif
.endmacro

.segment CT_CODE_SEGMENT

ct_mix:
.if CT_WITH_VOLUME
        step_fade
.endif
.if CT_HOLDS
        survey_holds
.endif
        jsr ct_tick_players
.repeat 4, voice
        lda ct_route+4*voice
        beq :+
        ldx #4 * voice
    .if (CT_EFFECT_VOICES >> voice) & 1 = 0
        jsr ct_mix_music
    .elseif CT_EFFECTS_DIRECT
        jsr effects::ct_tick_voice
    .else
        jsr ct_mix_voice
    .endif
:
.endrepeat
        any_route
.if CT_EFFECT_CLOCKS
        ldx effects::ct_owner+EFFECT_LANES_END-4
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
    .if MIXED_EFFECT_VOICES & (1 << voice)
        tick_effect 4 * voice, effects::ct_tick_voice
    .endif
.endrepeat
.if CT_EFFECT_CLOCKS
        tick_effect EFFECT_LANES_END - 4, effects::ct_tick_clocks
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

.if MIXED_EFFECT_VOICES
; ct_mix_voice: write a tone voice from its effect, if it has one.   In: X.   Clobbers: A, Y.
ct_mix_voice:
        lda effects::ct_owner,x
        beq ct_mix_music
        lda effects::ct_period,x
        sta ct_out_period
        lda effects::ct_period+1,x
        sta ct_out_period+1
    .if CT_EFFECT_SHAPES
      .if CT_RECORDS
        and #$F8                ; the length counter's load
        ora ct_effect_strike,x
        sta ct_out_strike
        lda #0
        sta ct_effect_strike,x
      .else
        take_strike ct_effect_strike
      .endif
        lda ct_effect_sweep,x
        sta ct_out_sweep
    .elseif CT_SHAPES
        lda #SWEEP_OFF
        sta ct_out_sweep
        lda #0
        sta ct_out_strike
    .endif
    .if CT_MUSIC_SHAPES
        forget_strike
    .endif
    .if CT_RECORDS
        lda effects::ct_timbre,x
    .else
        lda (effects::ct_level_at,x)
        and #$0F
        ora effects::ct_timbre,x
    .endif
        ldy #ROUTE_EFFECT
        jmp ct_output
.endif

; ct_silence_voice: give a voice the route in Y, and silence it if that is new.   In: X.   Clobbers: A.
.if CT_SONG_COUNT = 0
ct_mix_music:
        ldy #ROUTE_SILENCE
.endif
ct_silence_voice:
        tya
        cmp ct_route,x
        bne ct_cut_voice
ct_voice_is_hushed:
        rts

; ct_hush: silence a voice at once, unless an effect has it.   In: A, its new route; X.   Clobbers: A.
ct_hush:
.if CT_EFFECT_VOICES
        pha
        lda effects::ct_owner,x
        cmp #1
        pla
        bcs ct_voice_is_hushed
.endif
ct_cut_voice:
        sta ct_route,x
        lda ct_silences,x
        sta APU_LEVEL,x
        ora #7                  ; a triangle that takes a moment to stop barely moves at this period
        sta APU_PERIOD_HI,x     ; loads the length counter, and gives a running linear counter its 0
        lda #SWEEP_OFF
        sta APU_SWEEP,x
        rts

.if CT_SONG_COUNT
; ct_mix_music: write a tone voice from the music, and let go of it if it may.   In: X.   Clobbers: A, Y.
ct_mix_music:
    .if CT_SHAPES
        take_strike ct_strike
    .endif
        ldy #ROUTE_SILENCE
        bit ct_state
        bpl ct_silence_voice
        unless_silenced {ct_voice_bits,x}, ct_silence_voice
    .if COPIES_PERIOD
        lda ct_period,x
        sta ct_out_period
        lda ct_period+1,x
        sta ct_out_period+1
    .endif
    .if CT_SHAPES
        lda ct_sweep,x
        sta ct_out_sweep
        lda ct_out_strike
        and #STRUCK
        bne @heard
      .if KEEPS_VOICES
        lda ct_route,x
        cmp #ROUTE_MUSIC
        beq @heard
      .endif
        ldy #ROUTE_WAITING
        bit ct_out_sweep
        bmi ct_silence_voice
        lda ct_timbre,x
        and ct_silences,x
        cmp ct_silences,x
        bne ct_silence_voice
@heard:
    .elseif CT_EFFECT_SHAPES
        lda #SWEEP_OFF
        sta APU_SWEEP,x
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
    .if KEEPS_VOICES
        ldy #ROUTE_MUSIC
    .endif
.endif

; ct_output.   In: A, the level; X, the voice; Y, its route; the ct_out_ variables.
.if CT_SONG_COUNT || MIXED_EFFECT_VOICES
ct_output:
        sta APU_LEVEL,x
    .if KEEPS_VOICES
        write_changes
    .else
        write_afresh
    .endif
.endif

; ct_release: let the music write a voice itself.   In: X.   Clobbers: A.
ct_release:
.if CT_SONG_COUNT
        txa
        sta ct_level_port,x
        ora #<APU_PERIOD_LO
        sta ct_period_port,x
.endif
        lda #0
        sta ct_route,x
ct_mixed:
        rts

.if CT_SONG_COUNT
; ct_withhold: turn the music's writes to a voice away. Only one byte of each port changes, as ct_update may
; interrupt.   In: X.   Clobbers: A.
ct_withhold:
        lda #<APU_UNUSED
        sta ct_level_port,x
        sta ct_period_port,x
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
