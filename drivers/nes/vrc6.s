; Konami's VRC6: two pulses and a saw. See kinds.s.                            SPDX-License-Identifier: MIT-0
;
; A pulse's timbre is the high nibble of its first register. The saw's rate is a wide level. The only command is
; RESTART, for which ct_chip_state keeps the period's high byte.

VRC6_PULSE_1    = $9000         ; the level; + 1 and + 2 have the period
VRC6_PULSE_2    = $A000
VRC6_SAW        = $B000
VRC6_CLOCK      = $9003
VRC6_ENABLE     = $80           ; with the period's high bits; clearing it resets the phase

.macro init_vrc6
        lda #0
        sta VRC6_CLOCK
        sta VRC6_PULSE_1
        sta VRC6_PULSE_2
        sta VRC6_SAW
.endmacro

; write_vrc6_level: write the level in A, restart the voice if a command is waiting, and return.
.macro write_vrc6_level port, commands
        .local done
        sta port                ; 4
    .if commands
        take_command done
        lda ct_chip_state,x     ; 4
        and #$0F                ; 2
        sta port+2              ; 4
        ora #VRC6_ENABLE        ; 2
        sta port+2              ; 4
    .endif
done:   rts                     ; 6
.endmacro

; write_vrc6_period: write the period in A and Y, and return.
.macro write_vrc6_period port, commands
        sta port+1              ; 4
        tya                     ; 2
    .if commands
        sta ct_chip_state,x     ; 4
    .endif
        ora #VRC6_ENABLE        ; 2
        sta port+2              ; 4
        rts                     ; 6
.endmacro

; for_vrc6_pulse: expand one of those two for the pulse in X.
.macro for_vrc6_pulse body
        .local second
    .if CT_VRC6_PULSE_VOICES = 3
        cpx #CT_VRC6_PULSE_LANE ; 2
        bne second              ; 2, or 3
    .endif
    .if CT_VRC6_PULSE_VOICES & 1
        body VRC6_PULSE_1, CT_VRC6_PULSE_COMMANDS
    .endif
second:
    .if CT_VRC6_PULSE_VOICES & 2
        body VRC6_PULSE_2, CT_VRC6_PULSE_COMMANDS
    .endif
.endmacro

.segment CT_CODE_SEGMENT

.if CT_VRC6_PULSE_VOICES
ct_vrc6_pulse_silence:
        lda #0                  ; 2
        sta ct_scratch          ; 3
ct_vrc6_pulse_level:
        ora ct_scratch          ; 3
        for_vrc6_pulse write_vrc6_level
ct_vrc6_pulse_period:
        retune_by ct_shorten_period
        for_vrc6_pulse write_vrc6_period
    .if CT_SCALES
ct_vrc6_pulse_scale = ct_scale_volume
    .endif
.endif

.if CT_VRC6_SAW_VOICES
ct_vrc6_saw_silence:
        lda #0                  ; 2
        sta ct_scratch          ; 3
ct_vrc6_saw_level:
        widen_level
        write_vrc6_level VRC6_SAW, CT_VRC6_SAW_COMMANDS
ct_vrc6_saw_period:
        retune_by ct_shorten_period
        write_vrc6_period VRC6_SAW, CT_VRC6_SAW_COMMANDS
    .if CT_SCALES
ct_vrc6_saw_scale = ct_scale_wide
    .endif
.endif
