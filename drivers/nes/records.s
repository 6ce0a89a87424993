; The effects' quick player, which plays records.                              SPDX-License-Identifier: MIT-0
;
; Each lane of an effect is a list of records, which say what to write and how long to wait. This takes more data than
; notes and envelopes do, but less code, RAM and time. docs/nes/format.md specifies the bytes.
;
; Everything here takes the lane in X, and Y follows the bytes of the record. If all the records fit 255 bytes, Y is
; an index into them, which ct_effect_at keeps between frames; a lane without an effect rests on an end code.
; Otherwise (CT_RECORDS_WIDE) ct_effect_at is an address, which is copied to ct_scratch, and Y counts from there.
;
; A record of one tick does not set ct_effect_wait. That stays negative, so the lane is due again in the next frame.
; The compiler puts a hold or a jump into the list before the countdown can wrap round to a positive value.

RECORD_JUMP     = $01           ; 0 is the end, and 2 to 5 skip that many bytes at 50 Hz
RECORD_EVENT    = $09           ; + its number; the code before this one only waits
RECORD_HOLD     = $10           ; from here up, a hold: a number of ticks, and a volume
RECORD_ACTIONS  = $D0           ; these three also have a volume in the low nibble
RECORD_TIMBRE   = $E0
RECORD_PERIOD   = $F0

; A flag in a record's byte of actions: a period follows. The byte also has SWEPT, RESTARTED and a restart's length.
RETUNED         = $04

; with_record: assemble the instruction `operation`, with the record's byte at Y as its operand.
.macro with_record operation
    .if CT_RECORDS_WIDE
        operation (ct_scratch),y ; 5
    .else
        operation ct_records,y  ; 4
    .endif
.endmacro

; read_record_byte: step Y to the next byte.   Out: A, that byte.
.macro read_record_byte
        iny                     ; 2
        with_record lda         ; 4
.endmacro

; close_record: keep the place after Y as the lane's next record.   Clobbers: A, Y.   Cycles: 6; 15 if wide.
.macro close_record
        .local @closed
    .if CT_RECORDS_WIDE
        tya                     ; 2
        sec                     ; 2     adds 1, for the byte at Y itself
        adc ct_effect_at,x      ; 4
        sta ct_effect_at,x      ; 4
        bcc @closed             ; 3
        inc ct_effect_at_hi,x
@closed:
    .else
        iny                     ; 2
        store_y ct_effect_at, CT_EFFECT_AT_IN_ZERO_PAGE
    .endif
.endmacro

; open_record: define `serve`, the routine that the mixer calls when a lane is due, as far as the record's first byte.
; At the effect's end it leaves for `ended`, with A = 0. Otherwise it goes on below, with that byte in A. If the byte
; is a jump or a skip, the code below must branch back to `command`, which is also defined here.
.macro open_record serve, command, ended
        .local next, jump, end
end:    jmp ended               ; 3
command:
    .if CT_RECORDS_JUMP && CT_ALL_REGIONS
        with_record lda         ; 4
        cmp #RECORD_JUMP        ; 2
        beq jump                ; 2, or 3
    .endif
    .if CT_ALL_REGIONS
        bit ct_region           ; 3
        bpl next                ; 2, or 3  at 60 Hz the next record is played
        tya                     ; 2
        clc                     ; 2
        with_record adc         ; 4     at 50 Hz it is skipped; the code is its length
        tay                     ; 2
next:   read_record_byte        ; 6
        jmp .ident(.concat(.string(serve), "_opened")) ; 3
    .endif
    .if CT_RECORDS_JUMP
jump:   read_record_byte        ; 6
        sta ct_effect_at,x      ; 4
      .if CT_RECORDS_WIDE
        read_record_byte        ; 7
        sta ct_effect_at_hi,x   ; 4
      .endif
        lda #$FF                ; 2     keeps the countdown from wrapping round in a loop of one-tick records
        sta ct_effect_wait,x    ; 4
    .endif
serve:
    .if CT_RECORDS_WIDE
        lda ct_owner,x          ; 4
        beq end                 ; 2
        lda ct_effect_at,x      ; 4
        sta ct_scratch          ; 3
        lda ct_effect_at_hi,x   ; 4
        sta ct_scratch+1        ; 3
        ldy #0                  ; 2
    .else
        ldy ct_effect_at,x      ; 4
    .endif
        with_record lda         ; 4
.ident(.concat(.string(serve), "_opened")):
        beq end                 ; 2, or 3
.endmacro

; write_effect_level: write a volume with the lane's timbre.   In: A, the volume in its low nibble.   Clobbers: A.
.macro write_effect_level
    .if CT_METERS
        sta ct_effect_level,x   ; 4
    .endif
        eor ct_effect_timbre,x  ; 4     eor, and, eor: the low nibble from A, and the high one from the timbre
        and #$0F                ; 2
        eor ct_effect_timbre,x  ; 4
        sta APU_LEVEL,x         ; 5
.endmacro

; take_timbre: keep the record's second byte, which has the timbre and the period's high bits.
; In and out: A, the record's first byte.   Out: Y, at the second.
.macro take_timbre
    .if CT_RECORDS_WIDE
        pha                     ; 3
        read_record_byte        ; 7
        sta ct_effect_timbre,x  ; 4
        pla                     ; 4
    .else
        read_record_byte        ; 6
        sta ct_effect_timbre,x  ; 4
        lda ct_records-1,y      ; 4
    .endif
.endmacro

; write_effect_period: write the period whose low byte is at Y + 1, close the record, and return.   Clobbers: A, Y.
.macro write_effect_period
    .if CT_RECORDS_WIDE
        read_record_byte        ; 7
        sta ct_scratch          ; 3
        close_record            ; 15
        lda ct_effect_timbre,x  ; 4
        and #7                  ; 2
        tay                     ; 2
        lda ct_scratch          ; 3
    .else
        iny                     ; 2
        close_record            ; 6
        lda ct_effect_timbre,x  ; 4
        and #7                  ; 2
        sta ct_scratch          ; 3
        lda ct_records-1,y      ; 4
        ldy ct_scratch          ; 3
    .endif
        jmp ct_write_period     ; 3
.endmacro

; apply_record_actions: play a RECORD_ACTIONS record, and return. After its timbre comes a byte of flags, and then a
; sweep and a period's low byte if the flags say so.   In: A, the record's first byte.   Clobbers: A, Y.
.macro apply_record_actions
        take_timbre             ; 14
        write_effect_level      ; 15
        read_record_byte        ; 6
        pha                     ; 3
        lsr a                   ; 2     SWEPT into the carry
        bcc @swept              ; 3, or 2
        read_record_byte        ; 6
        store_sweep
    .if CT_SWEEPS_CLOCK
        asl a                   ; 2     the sweep's enable bit into the carry
        bcc @swept              ; 3, or 2
        clock_units
    .endif
@swept: pla                     ; 4
        pha                     ; 3
        and #RETUNED            ; 2
        beq @kept               ; 3, or 2
        jsr ct_effect_period
        jmp @tuned              ; 3
@kept:  close_record
@tuned: pla                     ; 4
        tay                     ; 2
        and #RESTARTED          ; 2
        beq @done               ; 3, or 2
        clock_for_restart
        tya                     ; 2
        eor ct_effect_timbre,x  ; 4     eor, and, eor: the length from the flags, and the period's high bits
        and #$F8                ; 2
        eor ct_effect_timbre,x  ; 4
        jmp ct_restart          ; 3
@done:  rts                     ; 6
.endmacro

; take_hold: set the wait of a record that holds a volume. From $80 up, it lasts a tick longer at 60 Hz.
; In: A, the record's byte less RECORD_HOLD, with N set from it and the carry set.   Out: A, that byte again.
.macro take_hold
    .if CT_ALL_REGIONS
        bpl :+                  ; 3, or 2
        and #$7F                ; 2
        bit ct_region           ; 3
        bmi :+                  ; 3, or 2
        adc #$10 - 1            ; 2     adds one tick, as the carry is set
:
    .endif
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        sta ct_effect_wait,x    ; 4     1 less than the ticks, as the lane is due when this is negative
        with_record lda         ; 4
.endmacro

; ct_serve_voice: play a tone voice's next record. The entry is in the middle, at open_record, so that every kind of
; record is within a branch's reach.   In: X, the lane.   Clobbers: A, Y, ct_scratch.
.macro voice_records
    .if CT_EFFECT_SHAPES
ct_apply_actions:
        apply_record_actions
ct_has_actions:
        jmp ct_apply_actions    ; 3
    .endif
ct_no_period:
    .if CT_EFFECT_SHAPES
        cmp #RECORD_ACTIONS     ; 2
        bcs ct_has_actions      ; 2, or 3
    .endif
        sbc #RECORD_HOLD - 1    ; 2     the carry is clear, which takes 1 more
    .if CT_RECORDS_JUMP || CT_ALL_REGIONS
        bcc ct_voice_command    ; 2, or 3
    .endif
        take_hold
        write_effect_level      ; 15
        close_record            ; 6
        rts                     ; 6
        open_record ct_serve_voice, ct_voice_command, ct_end_effect
        cmp #RECORD_PERIOD      ; 2
        bcs ct_effect_volume    ; 3, or 2
        cmp #RECORD_TIMBRE      ; 2
        bcc ct_no_period        ; 2, or 3
        take_timbre             ; 14
ct_effect_volume:
        write_effect_level      ; 15
ct_effect_period:
        write_effect_period
.endmacro

; ct_serve_expansion_voice: play an expansion voice's next record. The chip's routines use ct_scratch, so the whole
; record is read first.   In: X, the lane.   Clobbers: A, Y, ct_scratch.
.macro expansion_records
ct_expansion_hold:
        sbc #RECORD_HOLD - 1    ; 2     the carry is clear, which takes 1 more
    .if CT_RECORDS_JUMP || CT_ALL_REGIONS
        bcc ct_expansion_command ; 2, or 3
    .endif
        take_hold
; In: A, the volume in its low nibble; Y, at the record's last byte.
ct_expansion_volume:
        pha                     ; 3
        close_record            ; 6
        pla                     ; 4
        and #$0F                ; 2
    .if CT_METERS
        sta ct_effect_level,x   ; 4
    .endif
        ldy ct_effect_timbre,x  ; 4
        sty ct_scratch          ; 3
        jmp ct_write_expansion_level ; 3
        open_record ct_serve_expansion_voice, ct_expansion_command, ct_end_expansion_effect
        cmp #RECORD_ACTIONS     ; 2
        bcs :+                  ; 3, or 2
        jmp ct_expansion_hold   ; 3
:       sta ct_record           ; 3
        cmp #RECORD_PERIOD      ; 2
        bcs @period             ; 3, or 2
    .if CT_COMMANDS
        cmp #RECORD_TIMBRE      ; 2
        bcs @timbre             ; 3, or 2
        read_record_byte        ; 6
        sta ct_command          ; 3
    .endif
@timbre:
        read_record_byte        ; 6
        sta ct_effect_timbre,x  ; 4
@period:
        read_record_byte        ; 6
        pha                     ; 3
        read_record_byte        ; 6
        pha                     ; 3
        lda ct_record           ; 3
        jsr ct_expansion_volume
        pla                     ; 4
        tay                     ; 2
        pla                     ; 4
        jmp ct_write_expansion_period ; 3
.endmacro

; serve_noise_quickly: play the noise's next record and return, if it has only a volume and a period, as most do. For
; any other, go on below. The first byte, $F0 plus the volume, can be written to the chip as it stands: it has
; TIMBRE_PLAIN, and the noise ignores the top two bits.   Clobbers: A, Y.
.macro serve_noise_quickly
        .local other
        ldy ct_effect_at+LANE_NOISE ; 3
        lda effects::ct_records,y ; 4
        cmp #RECORD_PERIOD      ; 2
        bcc other               ; 2, or 3
    .if CT_METERS
        sta ct_effect_level+LANE_NOISE ; 3
    .endif
        sta APU_LEVEL+LANE_NOISE ; 4
        lda effects::ct_records+1,y ; 4
        sta APU_PERIOD_LO+LANE_NOISE ; 4
        iny                     ; 2
        iny                     ; 2
        sty ct_effect_at+LANE_NOISE ; 3
        rts                     ; 6
other:
.endmacro

; take_recorded_event: define `serve`, the routine that the mixer calls when a lane of events is due. It leaves for
; `idle` if the record only waits, and for `ended` at the effect's end.   Out: Y, the event.   Clobbers: A.
.macro take_recorded_event serve, idle, ended
        .local command
        open_record serve, command, ended
    .if CT_RECORDS_JUMP || CT_ALL_REGIONS
        cmp #RECORD_EVENT - 1   ; 2
        bcc command             ; 2, or 3
    .endif
        pha                     ; 3
        read_record_byte        ; 6
        sta ct_effect_wait,x    ; 4
        close_record            ; 6
        pla                     ; 4
        sec                     ; 2
        sbc #RECORD_EVENT       ; 2
        tay                     ; 2
        bcc idle                ; 2, or 3
.endmacro

; records_player: assemble the player, with the same entries as effects_player.
.macro records_player
    .if CT_EFFECT_VOICES
        voice_records
    .endif
    .if CT_EFFECT_EXPANSION
        expansion_records
    .endif
    .if CT_USE_DPCM
        take_recorded_event ct_serve_samples, ct_samples_wait, ct_give_back_samples
ct_apply_sample:                ; see apply_sample_routine
        apply_sample_event ct_samples_wait
ct_samples_wait:
        rts                     ; 6
    .endif
    .if CT_USE_CLOCKS
        take_recorded_event ct_serve_clocks, ct_clocks_wait, ct_end_clock_effect
        sty ct_clocks           ; 3
ct_clocks_wait:
        rts                     ; 6
    .endif
.endmacro
