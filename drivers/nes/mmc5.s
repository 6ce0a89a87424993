; Nintendo's MMC5: two of the 2A03's pulses, and an output level. See kinds.s. SPDX-License-Identifier: MIT-0
;
; A pulse's timbre is the high nibble of its first register, and ct_registers has that register's offset. A write of
; the period's high byte restarts the pulse, so ct_chip_state keeps that byte, or LOST. A command is a restart, and its
; number is the length counter's load, from 1 to 32.

MMC5_LEVEL      = $5000
MMC5_PERIOD_LO  = $5002
MMC5_PERIOD_HI  = $5003
MMC5_PCM_MODE   = $5010
MMC5_PCM        = $5011
MMC5_ENABLE     = $5015

.macro init_mmc5
        lda #0
        sta MMC5_PCM_MODE       ; also turns its IRQ off
        lda #TIMBRE_PLAIN
        sta MMC5_LEVEL
        sta MMC5_LEVEL+4
        lda #3
        sta MMC5_ENABLE
.endmacro

.segment CT_CODE_SEGMENT

.if CT_MMC5_PULSE_VOICES
ct_mmc5_pulse_silence:
        lda #LOST               ; 2     the next period then loads the length counter
        sta ct_chip_state,x     ; 4
        lda #0                  ; 2
    .if CT_MMC5_PULSE_COMMANDS
        sta ct_mmc5_length,x    ; 4
    .endif
        ldy #TIMBRE_PLAIN       ; 2
        sty ct_scratch          ; 3
ct_mmc5_pulse_level:
        ora ct_scratch          ; 3
        ldy ct_registers,x      ; 4
        sta MMC5_LEVEL,y        ; 5
    .if CT_MMC5_PULSE_COMMANDS
        take_command ct_mmc5_is_written
        tya                     ; 2
        asl a                   ; 2
        asl a                   ; 2
        asl a                   ; 2
        sta ct_mmc5_length,x    ; 4
        lda ct_chip_state,x     ; 4
        and #7                  ; 2
        bpl ct_mmc5_restart     ; 3     always
    .else
        rts                     ; 6
    .endif

ct_mmc5_pulse_period:
        retune_by ct_shorten_period
        sty ct_scratch          ; 3
        ldy ct_registers,x      ; 4
        sta MMC5_PERIOD_LO,y    ; 5
        lda ct_scratch          ; 3
        and #7                  ; 2     an envelope that runs on in a silence may give any period
        cmp ct_chip_state,x     ; 4
        beq ct_mmc5_is_written  ; 3, or 2
        sta ct_chip_state,x     ; 4
    .if CT_MMC5_PULSE_COMMANDS
ct_mmc5_restart:
        ora ct_mmc5_length,x    ; 4
        ldy ct_registers,x      ; 4
    .endif
        sta MMC5_PERIOD_HI,y    ; 5
ct_mmc5_is_written:
        rts                     ; 6

    .if CT_SCALES
; The nibble is a volume only if the timbre says so.
ct_mmc5_pulse_scale:
        tay                     ; 2
        lda ct_scratch          ; 3
        and #CONSTANT_VOLUME    ; 2
        cmp #1                  ; 2
        tya                     ; 2
        bcc ct_mmc5_is_written  ; 2, or 3
        jmp ct_scale_volume     ; 3
    .endif
.endif

.if CT_MMC5_PCM_VOICES
; The chip ignores a level of 0, which is what the voice has between two loads.
ct_mmc5_pcm_level:
        ora ct_scratch          ; 3
        sta MMC5_PCM            ; 4
        rts                     ; 6
.endif
