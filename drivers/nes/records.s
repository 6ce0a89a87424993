; The effects' quick player.                                                   SPDX-License-Identifier: MIT-0
;
; Each lane of an effect is a list of records, which say what to write and how long to wait. This takes more
; data than notes and envelopes do, but less code, RAM and time. docs/nes-format.md specifies the bytes.
;
; Y follows the bytes of a record. If all the records fit 255 bytes, it is their index, and ct_effect_at keeps it; a
; lane without an effect rests on a byte that ends one. Otherwise ct_effect_at is an address, from which Y counts.
;
; A record of one tick leaves ct_effect_wait negative, so that the lane is due again. The compiler sees to it that
; a hold or a jump comes before that can wrap round.

RECORD_JUMP     = $01           ; 0 is the end, and those above skip bytes at 50 Hz
RECORD_EVENT    = $09           ; + its number; the code before this one only waits
RECORD_HOLD     = $10           ; from here up, a volume and its ticks
RECORD_ACTIONS  = $D0           ; these three have a volume too
RECORD_TIMBRE   = $E0
RECORD_PERIOD   = $F0

; The bits of a record's actions, below SWEPT, RESTARTED and a length counter's load.
RETUNED         = $04

; `operation` takes the byte at Y.
.macro with_record operation
    .if CT_RECORDS_WIDE
        operation (ct_scratch),y ; 5
    .else
        operation ct_records,y  ; 4
    .endif
.endmacro

.macro read_record_byte
        iny                     ; 2
        with_record lda         ; 4
.endmacro

; Keeps the place of the byte after Y.   May clobber: A, the flags.   Cycles: 6; 15 if wide.
.macro close_record
        .local @closed
    .if CT_RECORDS_WIDE
        tya                     ; 2
        sec                     ; 2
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

; Defines `serve`, the mixer's routine for a lane. That leaves for `ended`, or goes on with a record's first byte in
; A. For a command it must come back to `command`.   In: X, the lane.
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
        bpl next                ; 2, or 3
        tya                     ; 2
        clc                     ; 2
        with_record adc         ; 4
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
        lda #$FF                ; 2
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

; Writes the volume in the low nibble of A, with the lane's timbre.
.macro write_effect_level
    .if CT_METERS
        sta ct_effect_level,x
    .endif
        eor ct_effect_timbre,x  ; 4
        and #$0F                ; 2
        eor ct_effect_timbre,x  ; 4
        sta APU_LEVEL,x         ; 5
.endmacro

; Takes up the timbre and the period's high bits, which follow the first byte, and loads that byte again.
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

; Writes the period whose low byte is at Y + 1, and returns.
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

; A record with a byte of actions, and perhaps a sweep and a period after that.
.macro obey_actions
        take_timbre             ; 14
        write_effect_level      ; 15
        read_record_byte        ; 6
        pha                     ; 3
        lsr a                   ; 2
        bcc @swept              ; 3, or 2
        read_record_byte        ; 6
        store_sweep
    .if CT_SWEEPS_CLOCK
        asl a                   ; 2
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
        eor ct_effect_timbre,x  ; 4
        and #$F8                ; 2
        eor ct_effect_timbre,x  ; 4
        jmp ct_restart          ; 3
@done:  rts                     ; 6
.endmacro

; A has a hold's byte less RECORD_HOLD. From $80 up, it is a tick longer at 60 Hz than it says.
.macro obey_hold
    .if CT_ALL_REGIONS
        bpl :+                  ; 3, or 2
        and #$7F                ; 2
        bit ct_region           ; 3
        bmi :+                  ; 3, or 2
        adc #$10 - 1            ; 2     the carry is set
:
    .endif
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        sta ct_effect_wait,x    ; 4
        with_record lda         ; 4
        write_effect_level      ; 15
        close_record            ; 6
        rts                     ; 6
.endmacro

; ct_serve_voice: obey a tone voice's next record.   In: X.   Clobbers: A, Y.
.macro voice_records
    .if CT_EFFECT_SHAPES
ct_obey_actions:
        obey_actions
ct_has_actions:
        jmp ct_obey_actions     ; 3
    .endif
ct_no_period:
    .if CT_EFFECT_SHAPES
        cmp #RECORD_ACTIONS     ; 2
        bcs ct_has_actions      ; 2, or 3
    .endif
        sbc #RECORD_HOLD - 1    ; 2     the carry is clear
    .if CT_RECORDS_JUMP || CT_ALL_REGIONS
        bcc ct_voice_command    ; 2, or 3
    .endif
        obey_hold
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

; Most of the noise's records have only a volume and a period, and their first byte is a plain level as it stands.
; This plays such a record and returns, or goes on for any other.
.macro serve_noise_quickly
        .local other
        ldy ct_effect_at+LANE_NOISE ; 3
        lda effects::ct_records,y ; 4
        cmp #RECORD_PERIOD      ; 2
        bcc other               ; 2, or 3
    .if CT_METERS
        sta ct_effect_level+LANE_NOISE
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

; Defines `serve` for a lane of events. That goes on with an event in Y, or leaves for `idle`.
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

.macro records_player
    .if CT_EFFECT_VOICES
        voice_records
    .endif
    .if CT_USE_DPCM
        take_recorded_event ct_serve_samples, ct_samples_wait, ct_give_back_samples
        obey_sample ct_samples_wait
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
