; The lanes of events.                                                         SPDX-License-Identifier: MIT-0
;
; Such a lane has a stream like a voice's, whose notes mean something else. Idle, it takes 8 cycles.

; Clocks the envelopes, counters and sweeps once, now.   Clobbers: A.
.macro clock_units
        .local @clocked
        lda #FRAME_CLOCK_NOW    ; 2
        sta APU_FRAME           ; 4
    .if CT_BOTH_COUNTERS
        bit ct_counter          ; 3
        bmi @clocked            ; 2, or 3
    .endif
    .if CT_FIVE_STEP = 0
        lda #FRAME_NO_IRQ       ; 2
        sta APU_FRAME           ; 4
    .endif
@clocked:
.endmacro

; Leaves for `idle` unless the code in Y is an event. An effect's lanes each have their own end.
.macro unless_event idle, ended
    .if CT_IS_MUSIC = 0
        cpy #CT_CODE_END        ; 2
        bcc :+                  ; 3
        jmp ended
:
    .endif
        cpy #CT_CODE_REST       ; 2
        bcs idle                ; 2, or 3
.endmacro

; Goes on with an event in Y, or leaves for `idle`.
.macro take_event lane, idle, ended
        dec ct_wait+lane        ; 5
        bne idle                ; 3, or 2
        ldx #lane               ; 2
        jsr ct_read_note
        lda ct_duration+lane    ; 3
        sta ct_wait+lane        ; 3
        unless_event idle, ended
.endmacro

; Keeps what is needed to start a looping sample again.
.macro remember_sample
      .if CT_USE_DPCM_LOAD
        cpy #CT_DPCM_STARTS + CT_DPCM_STOPS + CT_DPCM_NEW_RATES
        bcs remembered
      .endif
      .if CT_DPCM_NEW_RATES
        lda ct_last_rate
        ora #$0F                ; only a sample that has looped from its start is started again
        cpy #CT_DPCM_STARTS + CT_DPCM_STOPS
        bcs remember_new_rate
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
      .if CT_DPCM_NEW_RATES
        lda #$FF
remember_new_rate:
        and ct_dpcm_rates,y
      .else
        lda ct_dpcm_rates,y
      .endif
remember_rate:
        sta ct_last_rate
remembered:
.endmacro

; Y is a row of the DPCM tables: first the rows that start a sample, then those that stop one, then those that
; change its rate, then those that only load the output level. Leaves for `idle`, or goes on with the Z flag clear.
.macro obey_sample idle
    .if CT_USE_DPCM_LOAD
        lda ct_dpcm_loads,y     ; 4
        bmi :+                  ; 3, or 2
        sta APU_DPCM_LOAD       ; 4
:       cpy #CT_DPCM_STARTS + CT_DPCM_STOPS + CT_DPCM_NEW_RATES ; 2
        bcs idle                ; 2, or 3
    .endif
    .if CT_DPCM_NEW_RATES
        cpy #CT_DPCM_STARTS + CT_DPCM_STOPS ; 2
        bcc :+                  ; 3, or 2
        lda ct_dpcm_rates,y     ; 4
        sta APU_DPCM_RATE       ; 4
        bcs idle                ; 3     always
:
    .endif
        lda #ENABLE_TONES       ; 2
        sta APU_ENABLE          ; 4
    .if CT_DPCM_STOPS
        cpy #CT_DPCM_STARTS     ; 2
        bcs idle                ; 2, or 3
    .endif
        lda ct_dpcm_rates,y     ; 4
        sta APU_DPCM_RATE       ; 4
        lda ct_dpcm_starts,y    ; 4
        sta APU_DPCM_START      ; 4
        lda ct_dpcm_lengths,y   ; 4
        sta APU_DPCM_LENGTH     ; 4
    .if CT_SAMPLE_BANKS
        lda ct_dpcm_banks,y     ; 4
        ldx #BANK_OF_SAMPLES    ; 2
        jsr ct_switch_bank
    .endif
        lda #ENABLE_ALL         ; 2
        sta APU_ENABLE          ; 4
.endmacro

.macro play_samples name, voices
    .scope name
        choose_features voices
        dec ct_wait+LANE        ; 5
IS_LONG         = CT_SAMPLE_LOOPS || CT_DPCM_NEW_RATES ; the end is too far for a branch
      .if READS_AHEAD && IS_LONG
        beq entry               ; 2, or 3
        jmp idle                ; 3
unread: read_ahead jmp, idle
entry:  take_next_code
      .elseif CT_SAMPLE_LOOPS && CT_DPCM_NEW_RATES
        beq entry               ; 2, or 3
        jmp idle                ; 3
entry:  read_when_due
      .elseif READS_AHEAD
        bne idle                ; 3, or 2
        take_next_code
      .else
        bne idle                ; 3, or 2
        read_when_due
      .endif
        unless_event idle, ct_end_sample_effect
      .if CT_SAMPLE_LOOPS && CT_IS_MUSIC
        remember_sample
      .endif
      .if CT_ROUTES_SAMPLES && CT_IS_MUSIC
        bit ct_route+LANE       ; 3
        bmi idle                ; 2, or 3
      .endif
        obey_sample idle
      .if READS_AHEAD && IS_LONG = 0
        bne idle                ; 3     always
unread: read_ahead bcc, idle    ;       always
      .endif
idle:
    .endscope
.endmacro

; Clocks the hardware units as often as ct_clocks says.
.macro repeat_clocks
        .local @clock, @clocked
        ldy ct_clocks           ; 3
        beq @clocked            ; 3, or 2
@clock: clock_units
        dey                     ; 2
        bne @clock              ; 3, or 2
@clocked:
.endmacro

; Some drivers clock the frame counter themselves. A note says how often a frame.
.macro play_clocks
    .scope
        take_event LANE_DPCM + 4 * (CT_USE_DPCM || CT_IS_MUSIC = 0), count, ct_end_clock_effect
        sty ct_clocks           ; 3
count:  repeat_clocks
    .endscope
.endmacro

.macro play_cues
    .scope
        take_event LANE_DPCM + 4 * (CT_USE_DPCM + CT_USE_CLOCKS), idle
        lda ct_cues,y           ; 4
        sta ct_cue              ; 3
idle:
    .endscope
.endmacro
