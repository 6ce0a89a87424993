; The Famicom Disk System: a wave, and a modulator that bends it. See kinds.s. SPDX-License-Identifier: MIT-0
;
; Each of the two has its gain's register as a wide level, with bit 7 set for an envelope. The low nibble of the wave's
; timbre is its master volume. The modulator is halted while its level and its timbre are both 0. ct_chip_state is the
; frequency's high register, and ct_registers the offset of the voice's registers. A command is a row of ct_fds_flags,
; ct_fds_gains and ct_fds_counters; row 0 does nothing.

FDS_ENABLE      = $4023
FDS_SAMPLES     = $4040
FDS_GAIN        = $4080         ; + 4 for the modulator
FDS_PITCH_LO    = $4082         ; likewise
FDS_PITCH_HI    = $4083         ; likewise
FDS_COUNTER     = $4085
FDS_TABLE       = $4088
FDS_MASTER      = $4089
FDS_RATE        = $408A
FDS_DIRECT      = $80           ; in a gain: there is no envelope
FDS_HALT        = $80           ; in FDS_PITCH_HI; in FDS_MASTER it lets the samples be written

; In ct_fds_flags. Bit 7 sets the gain that an envelope goes on from, and bit 6 restarts the envelope's timer.
FDS_RESTARTS    = $01           ; the wave's phase, or the modulator's table
FDS_HALTS       = $02           ; the wave's output or the modulator, for a moment
FDS_SETS_COUNTER = $04

.macro init_fds
        lda #$83                ; the disk's registers and the sound's, as the BIOS leaves them
        sta FDS_ENABLE
        lda #FDS_DIRECT         ; which is also FDS_HALT
        sta FDS_GAIN
        sta FDS_GAIN+4
        sta FDS_PITCH_HI+4
    .repeat CT_FDS_WAVE_COUNT + CT_FDS_MODULATOR_COUNT, voice
        sta ct_chip_state+CT_FDS_WAVE_LANE+4*voice
      .if CT_FDS_ENVELOPES
        sta ct_fds_gain+CT_FDS_WAVE_LANE+4*voice
      .endif
    .endrepeat
        asl a                   ; A = 0
        sta FDS_COUNTER
        sta FDS_MASTER
    .if CT_FDS_ENVELOPES
        sta FDS_PITCH_LO        ; an envelope may start before any note
        sta FDS_PITCH_HI
    .endif
    .if CT_FDS_WAVE_TIMBRES & 3
        sta ct_fds_master
    .endif
    .if CT_FDS_TABLE_TOTAL > 1
        sta ct_fds_tables+1     ; none is loaded, and the first is wanted
        ldy #1
        sty ct_fds_tables
    .endif
    .if CT_FDS_SAMPLES_TOTAL > 1
        sta ct_fds_loaded
    .endif
    .if CT_FDS_TABLE_TOTAL = 1
        jsr ct_fds_modulator_load
    .endif
    .if CT_FDS_SAMPLES_TOTAL = 1
        ldy #1
        jsr ct_fds_samples_load
    .endif
    .if CT_FDS_RATE_CONSTANT >= 0
        lda #CT_FDS_RATE_CONSTANT
        sta FDS_RATE
    .endif
.endmacro

; load_fds_master: get the value of FDS_MASTER at which the wave sounds.   Out: A.
.macro load_fds_master
    .if CT_FDS_WAVE_TIMBRES & 3
        lda ct_fds_master       ; 3
    .else
        lda #0                  ; 2
    .endif
.endmacro

.segment CT_CODE_SEGMENT

; ct_fds_write_gain: write either voice's gain. An envelope's register is written only if it changes or the command
; says so, as that restarts its timer.   In: A and ct_scratch, the level; X, the lane.   Clobbers: A, Y, ct_scratch.
ct_fds_write_gain:
        eor ct_scratch          ; 3     eor, and, eor: leaves the timbre's low nibble out
        and #$0F                ; 2
        eor ct_scratch          ; 3
        cmp #$80                ; 2     as in widen_level
        rol a                   ; 2
        eor #FDS_DIRECT         ; 2
.if CT_FDS_ENVELOPES
        bmi @write              ; 3, or 2
        sta ct_scratch          ; 3
        ldy ct_command          ; 3
        lda ct_fds_flags,y      ; 4
        asl a                   ; 2
        bpl :+                  ; 3, or 2
        sta ct_fds_gain,x       ; 4     with bit 7 set, this matches no envelope
:       bcc :+                  ; 3, or 2
        lda ct_fds_gains,y      ; 4
        jsr @write
:       lda ct_scratch          ; 3
        cmp ct_fds_gain,x       ; 4
        beq @done               ; 3, or 2
@write: sta ct_fds_gain,x       ; 4
.endif
        ldy ct_registers,x      ; 4
        sta FDS_GAIN,y          ; 5
@done:  rts                     ; 6

; ct_fds_take_command: take the command that is waiting.   Out: Y, its row; A, its flags.
ct_fds_take_command:
        ldy ct_command          ; 3
        lda #0                  ; 2
        sta ct_command          ; 3
        lda ct_fds_flags,y      ; 4
ct_fds_is_written:
        rts                     ; 6

; Neither voice's frequency may reach the flags above it. The modulator stays halted if it is.
.if CT_FDS_MODULATOR_VOICES
ct_fds_modulator_period:
.endif
ct_fds_wave_period:
        retune_by ct_raise_frequency
.if CT_ALL_REGIONS
        cpy #$10                ; 2
        bcc :+                  ; 3, or 2
        lda #$FF                ; 2
        tay                     ; 2
:
.endif
        sty ct_scratch          ; 3
        ldy ct_registers,x      ; 4
        sta FDS_PITCH_LO,y      ; 5
        beq :+                  ; 3, or 2  the flags are still Y's, and 0 is the wave
        lda ct_chip_state,x     ; 4
        asl a                   ; 2     FDS_HALT into the carry
        lda ct_scratch          ; 3
        and #$0F                ; 2
        bcc ct_fds_write_high   ; 3, or 2
        ora #FDS_HALT           ; 2
        bne ct_fds_write_high   ; 3     always
:       lda ct_scratch          ; 3
        and #$0F                ; 2
ct_fds_write_high:
        sta ct_chip_state,x     ; 4
        sta FDS_PITCH_HI,y      ; 5
        rts                     ; 6

.if CT_FDS_WAVE_VOICES
ct_fds_wave_silence:
        lda #0                  ; 2
        sta ct_scratch          ; 3
ct_fds_wave_level:
    .if CT_FDS_WAVE_TIMBRES & 3
        tay                     ; 2
        lda ct_scratch          ; 3
        and #3                  ; 2
        sta ct_fds_master       ; 3
        sta FDS_MASTER          ; 4
        tya                     ; 2
    .endif
        jsr ct_fds_write_gain
        jsr ct_fds_take_command
        lsr a                   ; 2     FDS_RESTARTS into the carry
        bcc :+                  ; 3, or 2
        ldy #FDS_HALT           ; 2
        sty FDS_PITCH_HI        ; 4
        ldy ct_chip_state,x     ; 4
        sty FDS_PITCH_HI        ; 4
:       lsr a                   ; 2     and FDS_HALTS
        bcc :+                  ; 3, or 2
        lda #FDS_HALT           ; 2
        sta FDS_MASTER          ; 4
        load_fds_master
        sta FDS_MASTER          ; 4
:       rts                     ; 6

    .if CT_SCALES
ct_fds_wave_scale:
        bit ct_scratch          ; 3
        bvc :+                  ; 3, or 2  an envelope has no volume
        rts                     ; 6
:       jmp ct_scale_wide       ; 3
    .endif
.endif

.if CT_FDS_MODULATOR_VOICES
ct_fds_modulator_silence:
        lda #0                  ; 2
        sta ct_scratch          ; 3
ct_fds_modulator_level:
        tay                     ; 2
        ora ct_scratch          ; 3
        php                     ; 3     Z is set for a rest
        tya                     ; 2
        jsr ct_fds_write_gain
        jsr ct_fds_take_command
        plp                     ; 4
        beq @rest               ; 2, or 3
        sty ct_scratch          ; 3
    .if CT_FDS_TABLE_TOTAL > 1
        ldy ct_fds_tables       ; 3
        cpy ct_fds_tables+1     ; 3
        beq :+                  ; 3, or 2
        ora #FDS_RESTARTS       ; 2     another table is wanted
:
    .endif
        pha                     ; 3
        and #FDS_RESTARTS | FDS_HALTS ; 2
        beq :+                  ; 3, or 2
        lda #FDS_HALT           ; 2
        sta FDS_PITCH_HI+4      ; 4
:       pla                     ; 4
        pha                     ; 3
        and #FDS_SETS_COUNTER   ; 2
        beq :+                  ; 3, or 2
    .if CT_FDS_COUNTERS
        ldy ct_scratch          ; 3
        lda ct_fds_counters,y   ; 4
    .else
        lda #0                  ; 2
    .endif
        sta FDS_COUNTER         ; 4
:       pla                     ; 4
    .if CT_FDS_TABLE_TOTAL
        lsr a                   ; 2
        bcc :+                  ; 3, or 2
        jsr ct_fds_modulator_load
:
    .endif
        lda ct_chip_state,x     ; 4
        and #$0F                ; 2
        bpl :+                  ; 3     always
@rest:  lda ct_chip_state,x     ; 4
        ora #FDS_HALT           ; 2
:       sta ct_chip_state,x     ; 4
        sta FDS_PITCH_HI+4      ; 4
        rts                     ; 6
.endif

.if CT_FDS_TABLE_TOTAL
; Only 32 writes bring the table back to its start. The modulator must be halted.
FDS_MODULATOR_LOAD_CYCLES = 30 + 8 * 55 + 6
ct_fds_modulator_load:
    .if CT_FDS_TABLE_TOTAL > 1
        ldy ct_fds_tables       ; 3
        sty ct_fds_tables+1     ; 3
        point_at_patch ct_fds_table_lo, ct_fds_table_hi ; 14
    .endif
        ldy #0                  ; 2
@steps:
    .repeat 4
      .if CT_FDS_TABLE_TOTAL > 1
        lda (ct_scratch),y      ; 5
      .else
        lda ct_fds_table_0,y    ; 4
      .endif
        sta FDS_TABLE           ; 4
        iny                     ; 2
    .endrepeat
        cpy #32                 ; 2
        bcc @steps              ; 3
        rts                     ; 6
.endif

.if CT_FDS_TABLE_VOICES
ct_fds_table_level:
        ora ct_scratch          ; 3
        beq :+                  ; 2, or 3
        sta ct_fds_tables       ; 3
:       rts                     ; 6
.endif

.if CT_FDS_RATE_VOICES
ct_fds_rate_level:
        ora ct_scratch          ; 3
        sta FDS_RATE            ; 4
        rts                     ; 6
.endif

.if CT_FDS_SAMPLES_VOICES
ct_fds_samples_level:
        ora ct_scratch          ; 3
        beq ct_fds_is_loaded    ; 2, or 3
        cmp ct_fds_loaded       ; 3
        beq ct_fds_is_loaded    ; 3, or 2
        sta ct_fds_loaded       ; 3
        tay                     ; 2
.endif
.if CT_FDS_SAMPLES_TOTAL
; The chip holds its output while its samples are written.   In: Y, the wave.
FDS_SAMPLES_LOAD_CYCLES = 24 + 16 * 56 + 14
ct_fds_samples_load:
        point_at_patch ct_fds_samples_lo, ct_fds_samples_hi ; 14
        lda #FDS_HALT           ; 2
        sta FDS_MASTER          ; 4
        ldy #63                 ; 2
@samples:
    .repeat 1 + 3 * CT_FDS_SAMPLES_COUNT
        lda (ct_scratch),y      ; 5
        sta FDS_SAMPLES,y       ; 5
        dey                     ; 2
    .endrepeat
        bpl @samples            ; 3
        load_fds_master
        sta FDS_MASTER          ; 4
ct_fds_is_loaded:
        rts                     ; 6
.endif
