; The effects' quick player.                                                   SPDX-License-Identifier: MIT-0
;
; Each lane of an effect is a list of records, which say what to write and how long to wait. This takes more
; data than notes and envelopes do, but less code, RAM and time. docs/nes-format.md specifies the bytes.
;
; With CT_EFFECTS_DIRECT a voice's record goes straight to the chip. Otherwise the mixer has to retune it.

RECORD_JUMP     = $01           ; 0 is the end
RECORD_EVENT    = $03           ; + its number; the code before this one only waits
RECORD_TIMBRE   = $C0           ; from here up, a voice's record has a timbre
RECORD_LO       = $20           ; bits of one from $80 up
RECORD_HI       = $10

.macro read_byte
        advance_stream          ; 9
        lda (ct_stream,x)       ; 6
.endmacro

; Leaves for `ended`, or goes on with the first byte of the lane's next record in A.   Clobbers: Y.
.macro take_record ended
        .local taken
        read_byte
        beq ended               ; 2
    .if CT_RECORDS_LOOP
        cmp #RECORD_JUMP        ; 2
        bne taken               ; 3, or 2 and 46 for the jump
        read_byte
        tay
        read_byte
        sta ct_stream+1,x
        sty ct_stream,x
        lda (ct_stream,x)
taken:
    .endif
.endmacro

; Reads a timbre, and the sweep that may follow it.
.macro obey_timbre
        read_byte
        sta ct_timbre,x         ; 5
    .if CT_EFFECT_SHAPES
      .if CT_EFFECTS_DIRECT = 0
        and #SWEPT | STRUCK
        ora ct_effect_strike,x
        sta ct_effect_strike,x
        lda ct_timbre,x
      .endif
        lsr a
        bcc @swept
        read_byte
      .if CT_EFFECTS_DIRECT
        sta APU_SWEEP,x
        .if CT_SWEEPS_CLOCK
        bpl @swept
        jsr ct_clock_units
        .endif
      .else
        sta ct_effect_sweep,x
      .endif
@swept:
      .if CT_STRIKES_CLOCK
        lda ct_timbre,x
        and #STRUCK
        beq @clocked
        cpx #LANE_TRIANGLE
        bcs @clocked
        jsr ct_clock_units
@clocked:
      .endif
    .elseif CT_EFFECTS_DIRECT && CT_MUSIC_SHAPES
        lda #SWEEP_OFF          ; the music's; the first record then always has a timbre
        sta APU_SWEEP,x
    .endif
.endmacro

; Takes up the volume in the low nibble of A.
.macro obey_volume
        eor ct_timbre,x         ; 4
        and #$0F                ; 2
        eor ct_timbre,x         ; 4
        sta ct_timbre,x         ; 5
    .if CT_EFFECTS_DIRECT
        sta APU_LEVEL,x         ; 5
    .endif
.endmacro

; Reads a byte of the period, if the record in Y has `flag`.
.macro obey_period flag, offset
        .local kept
        tya                     ; 2
        and #flag               ; 2
        beq kept                ; 3, or 2 and 20
        read_byte
    .if CT_EFFECTS_DIRECT
        sta APU_PERIOD_LO+offset,x
    .else
        sta ct_period+offset,x
    .endif
kept:
.endmacro

; ct_tick_voice: play one tick of a voice that an effect has. With CT_EFFECTS_DIRECT it is the voice's whole
; turn in the mixer, and so also serves one that no effect has.   In: X.   Clobbers: A, Y.
.macro voice_records
ct_voice_ends:
        sta ct_owner,x
    .if CT_EFFECTS_DIRECT
ct_voice_is_free:
        jmp ct_mix_music
ct_tick_voice:
        lda ct_owner,x          ; 4
        beq ct_voice_is_free    ; 2
    .else
        rts
ct_tick_voice:
    .endif
        dec ct_wait,x           ; 6
        bne ct_voice_waits      ; 2
        take_record ct_voice_ends
ct_obey_record:
        tay                     ; 2
        bmi ct_obey_writes      ; 2, or 3
        obey_volume
        tya                     ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        sta ct_wait,x           ; 4
ct_voice_waits:
    .if CT_EFFECTS_DIRECT && CT_MUSIC_SHAPES
        forget_strike
    .endif
        rts                     ; 6

ct_obey_writes:
        inc ct_wait,x           ; 6
        cpy #RECORD_TIMBRE      ; 2
        bcc @volume             ; 3, or 2 and 22
        obey_timbre
        tya
@volume:
        obey_volume
        obey_period RECORD_LO, 0
        obey_period RECORD_HI, 1
    .if CT_EFFECTS_DIRECT && CT_MUSIC_SHAPES
        jmp ct_voice_waits
    .else
        rts                     ; 6
    .endif
.endmacro

; Goes on with an event in Y, or leaves for `idle`.   In: X, the lane.
.macro take_recorded_event idle, ended
        dec ct_wait,x
        bne idle
        take_record ended
        sec
        sbc #RECORD_EVENT
        tay
        read_byte               ; keeps the carry
        sta ct_wait,x
        bcc idle
.endmacro

.macro records_player
EFFECT_LANES = 4 + CT_USE_DPCM + CT_USE_CLOCKS
.segment CT_ZERO_PAGE_SEGMENT : zeropage
ct_stream:      .res 2          ; the byte last read
ct_wait:        .res 1
ct_owner:       .res 1 + 4 * (EFFECT_LANES - 1)
.segment CT_RAM_SEGMENT
    .if CT_SHAPES || CT_EFFECTS_DIRECT = 0
ct_priority:    .res 1
ct_timbre:      .res 1          ; with the volume
ct_period:      .res 2 + 12 + 4 * (EFFECT_LANES - 4)
    .else                       ; the mixer has no use for these two of its own
ct_priority     = ct_sweep
ct_timbre       = ct_strike
    .endif
ct_clocks:      .res CT_USE_CLOCKS

.segment CT_CODE_SEGMENT
    .if CT_EFFECT_VOICES
        voice_records
    .endif

; These play one tick of a lane of events that has an owner.   In: X.   Clobber: A, X, Y.
    .if CT_USE_DPCM
ct_tick_samples:
        take_recorded_event ct_samples_wait, ct_events_end
        obey_sample ct_samples_wait
ct_samples_wait:
        rts
    .endif
    .if CT_USE_DPCM || CT_USE_CLOCKS
ct_events_end:
        sta ct_owner,x
        rts
    .endif
    .if CT_USE_CLOCKS
ct_tick_clocks:
        take_recorded_event ct_count_clocks, ct_events_end
        sty ct_clocks
ct_count_clocks:
        repeat_clocks
        rts
    .endif
.endmacro
