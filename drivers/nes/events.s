; Macros that play the lanes of events: samples, clocks and cues.              SPDX-License-Identifier: MIT-0
;
; Such a lane has a stream like a voice's, but no envelopes. Each of its notes is an event, and a rest only waits. A
; lane that is not due takes 8 cycles.

; clock_units: clock the chip's envelopes, counters and sweeps once, now. Setting the frame counter to its five-step
; mode does that, and the four-step mode is then put back if it was in use.   Clobbers: A.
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

; branch_if_no_event: leave for `idle` if the code in Y is a rest. Each lane of an effect also has its own end, which
; leaves for `ended`; a song is ended by its noise.
.macro branch_if_no_event idle, ended
    .if CT_IS_MUSIC = 0
        cpy #CT_CODE_END        ; 2
        bcc :+                  ; 3
        jmp ended               ; 3
:
    .endif
        cpy #CT_CODE_REST       ; 2
        bcs idle                ; 2, or 3
.endmacro

; take_event: count a lane down, and read its next code when that is due. Leaves for `idle` if there is no event, and
; for `ended` at an effect's end.   Out: Y, the event.   Clobbers: A, X.
.macro take_event lane, idle, ended
        dec ct_wait+lane        ; 5
        bne idle                ; 3, or 2
        ldx #lane               ; 2
        jsr ct_read_note
        lda ct_duration+lane    ; 3
        sta ct_wait+lane        ; 3
        branch_if_no_event idle, ended
.endmacro

; remember_sample: keep what ct_restart_loop needs to start the music's sample again.
; In: Y, a row of the DPCM tables, as for apply_sample_event.   Clobbers: A.
.macro remember_sample
      .if CT_USE_DPCM_LOAD
        cpy #CT_DPCM_STARTS + CT_DPCM_STOPS + CT_DPCM_NEW_RATES ; 2
        bcs remembered          ; 2, or 3  the row only loads the output level
      .endif
      .if CT_DPCM_NEW_RATES
        lda ct_last_rate        ; 3
        ora #$0F                ; 2     as a mask, this lets a new rate keep the loop flag, but not set it
        cpy #CT_DPCM_STARTS + CT_DPCM_STOPS ; 2
        bcs remember_new_rate   ; 2, or 3
      .endif
      .if CT_DPCM_STOPS
        lda #0                  ; 2     a row that stops the sample leaves nothing to start again
        cpy #CT_DPCM_STARTS     ; 2
        bcs remember_rate       ; 2, or 3
      .endif
      .if CT_SAMPLE_BANKS
        lda ct_dpcm_banks,y     ; 4
        sta ct_last_bank        ; 3
      .endif
        lda ct_dpcm_starts,y    ; 4
        sta ct_last_start       ; 3
        lda ct_dpcm_lengths,y   ; 4
        sta ct_last_length      ; 3
      .if CT_DPCM_NEW_RATES
        lda #$FF                ; 2
remember_new_rate:
        and ct_dpcm_rates,y     ; 4
      .else
        lda ct_dpcm_rates,y     ; 4
      .endif
remember_rate:
        sta ct_last_rate        ; 3
remembered:
.endmacro

; apply_sample_event: write one row of the DPCM tables to the chip. The rows that start a sample come first, then
; those that stop one, then those that change its rate, and last those that only load the output level. A row that
; starts a sample goes on below, with Z clear; the others leave for `idle`.
; In: Y, the row.   Clobbers: A; X and Y too if samples are in banks.
.macro apply_sample_event idle
    .if CT_USE_DPCM_LOAD
        lda ct_dpcm_loads,y     ; 4
        bmi :+                  ; 3, or 2  the row has no level to load
        sta APU_DPCM_LOAD       ; 4
:       cpy #CT_DPCM_STARTS + CT_DPCM_STOPS + CT_DPCM_NEW_RATES ; 2
        bcs idle                ; 2, or 3
    .endif
    .if CT_DPCM_NEW_RATES
        cpy #CT_DPCM_STARTS + CT_DPCM_STOPS ; 2
        bcc :+                  ; 3, or 2
        lda ct_dpcm_rates,y     ; 4
        sta APU_DPCM_RATE       ; 4
        bcs idle                ; 3     always, as the carry is still set
:
    .endif
        lda #ENABLE_TONES       ; 2     stops the sample that is playing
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
        jsr CT_SWITCH_SAMPLES
    .endif
        lda #ENABLE_ALL         ; 2
        sta APU_ENABLE          ; 4
.endmacro

; ct_apply_sample: apply_sample_event as a routine, by which a call starts one of the effects' samples at once.
; In: Y, the row.   Clobbers: A, X, Y.
.macro apply_sample_routine
ct_apply_sample:
        apply_sample_event ct_sample_is_applied
ct_sample_is_applied:
        rts                     ; 6
.endmacro

; play_samples: play one tick of the DPCM's lane, in a new scope called `name`. `voices` is the DPCM's bit.
; Clobbers: A, X, Y.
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
        branch_if_no_event idle, ct_end_sample_effect
      .if CT_SAMPLE_LOOPS && CT_IS_MUSIC
        remember_sample
      .endif
      .if CT_ROUTES_SAMPLES && CT_IS_MUSIC
        bit ct_route+LANE       ; 3
        bmi idle                ; 2, or 3
      .endif
        apply_sample_event idle
      .if READS_AHEAD && IS_LONG = 0
        bne idle                ; 3     always, as apply_sample_event leaves Z clear
unread: read_ahead bcc, idle    ; that bcc is always taken, as ct_read_note clears the carry
      .endif
idle:
    .endscope
.endmacro

; repeat_clocks: clock the hardware units as many times as ct_clocks says.   Clobbers: A, Y.
.macro repeat_clocks
        .local @clock, @clocked
        ldy ct_clocks           ; 3
        beq @clocked            ; 3, or 2
@clock: clock_units
        dey                     ; 2
        bne @clock              ; 3, or 2
@clocked:
.endmacro

; play_clocks: play one tick of the lane of clocks. That is for logs of drivers that clock the hardware units
; themselves; an event says how many times to do so in each tick from now on.   Clobbers: A, X, Y.
.macro play_clocks
    .scope
        take_event LANE_DPCM + 4 * (CT_USE_DPCM || CT_IS_MUSIC = 0), count, ct_end_clock_effect
        sty ct_clocks           ; 3
count:  repeat_clocks
    .endscope
.endmacro

; play_cues: play one tick of the lane of cues. An event leaves its cue in ct_cue. Where a game may write
; FT_SONG_SPEED, the lane also has the song's own changes of speed, and a 0 in either table means none.
; Clobbers: A, X, Y.
.macro play_cues
    .scope
        take_event LANE_DPCM + 4 * (CT_USE_DPCM + CT_USE_CLOCKS), idle
      .if CT_USE_SPEEDS
        lda ct_speeds,y         ; 4
        beq :+                  ; 2, or 3
        sta ct_own_speed        ; 3
        sta ct_speed            ; 4
:
      .endif
      .if CT_WITH_CUES
        lda ct_cues,y           ; 4
        .if CT_USE_SPEEDS
        beq idle                ; 2, or 3
        .endif
        sta ct_cue              ; 3
      .endif
idle:
    .endscope
.endmacro
