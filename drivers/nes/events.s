; The lanes of events.                                                         SPDX-License-Identifier: MIT-0
;
; Such a lane has a stream like a voice's, whose notes mean something else. Idle, it takes 8 cycles.

; Leaves for `idle` unless the code in Y is an event. An effect's lanes each have their own end.
.macro unless_event idle
    .if CT_IS_MUSIC = 0
        cpy #CT_CODE_END
        bcc :+
        jmp ct_end
:
    .endif
        cpy #CT_CODE_REST
        bcs idle
.endmacro

; Goes on with an event in Y, or leaves for `idle`.
.macro take_event lane, idle
        dec ct_wait+lane
        bne idle
        ldx #lane
        jsr ct_read_note
        lda ct_duration+lane
        sta ct_wait+lane
        unless_event idle
.endmacro

; Keeps what is needed to start a looping sample again.
.macro remember_sample
      .if CT_USE_DPCM_LOAD
        cpy #CT_DPCM_STARTS + CT_DPCM_STOPS
        bcs remembered
      .endif
      .if CT_DPCM_STOPS
        lda #0
        cpy #CT_DPCM_STARTS
        bcs remember_rate
      .endif
      .if CT_SAMPLE_BANKS
        lda ct_dpcm_banks,y
        sta ct_last_bank
      .endif
        lda ct_dpcm_starts,y
        sta ct_last_start
        lda ct_dpcm_lengths,y
        sta ct_last_length
        lda ct_dpcm_rates,y
remember_rate:
        sta ct_last_rate
remembered:
.endmacro

; Y is a row of the DPCM tables: first the rows that start a sample, then those that stop one, then those that
; only load the output level. `idle` is what follows this.
.macro obey_sample idle
    .if CT_USE_DPCM_LOAD
        lda ct_dpcm_loads,y
        bmi :+
        sta APU_DPCM_LOAD
:       cpy #CT_DPCM_STARTS + CT_DPCM_STOPS
        bcs idle
    .endif
        lda #ENABLE_TONES
        sta APU_ENABLE
    .if CT_DPCM_STOPS
        cpy #CT_DPCM_STARTS
        bcs idle
    .endif
        lda ct_dpcm_rates,y
        sta APU_DPCM_RATE
        lda ct_dpcm_starts,y
        sta APU_DPCM_START
        lda ct_dpcm_lengths,y
        sta APU_DPCM_LENGTH
    .if CT_SAMPLE_BANKS
        lda ct_dpcm_banks,y
        ldx #BANK_OF_SAMPLES
        jsr ct_switch_bank
    .endif
        lda #ENABLE_ALL
        sta APU_ENABLE
.endmacro

.macro play_samples
    .scope
        choose_features 16, 16
        dec ct_wait+LANE_DPCM
      .if CT_SAMPLE_LOOPS && CT_IS_MUSIC && DELAY
        beq :+                  ; too far for a branch
        jmp idle
:
      .else
        bne idle
      .endif
      .if CT_UNROLLED
        .define VOICE LANE
      .else
        ldx #LANE_DPCM
        .define VOICE 0,x
      .endif
        take_note idle
        .undefine VOICE
        unless_event idle
      .if CT_SAMPLE_LOOPS && CT_IS_MUSIC
        remember_sample
      .endif
      .if CT_MIXER && CT_IS_MUSIC
        lda ct_route+LANE_DPCM
        bne idle
      .endif
        obey_sample idle
idle:
    .endscope
.endmacro

; Clocks the hardware units as often as ct_clocks says.
.macro repeat_clocks
        .local clock, clocked
        ldy ct_clocks
        beq clocked
    .if CT_FIVE_STEP            ; such a song may clock in every frame
        lda #FRAME_CLOCK_NOW
clock:  sta APU_FRAME
    .else
clock:  jsr ct_clock_units
    .endif
        dey
        bne clock
clocked:
.endmacro

; Some drivers clock the frame counter themselves. A note says how often a frame.
.macro play_clocks
    .scope
        take_event LANE_DPCM + (4 - 2 * CT_IS_MUSIC) * CT_USE_DPCM, count
        sty ct_clocks
count:  repeat_clocks
    .endscope
.endmacro

.macro play_cues
    .scope
        take_event LANE_DPCM + 2 * (CT_USE_DPCM + CT_USE_CLOCKS), idle
        lda ct_cues,y
        sta ct_cue
idle:
    .endscope
.endmacro
