; The reset code of a sound test with banks, on Sunsoft's FME-7 mapper.        SPDX-License-Identifier: MIT-0
;
; Only the last bank is known to be mapped at power-on, so this runs from there. It sets all 16 of the mapper's
; registers: the pattern banks in order, the sound test's bank at $6000, and the others to 0. Then it jumps to the
; sound test, whose bank and entry the compiler defines as SHELL_BANK and SHELL_RESET.

FME7_COMMAND    = $8000
FME7_VALUE      = $A000
PATTERN_BANKS   = 8             ; commands 0 to 7; command 8 maps ROM at $6000

.segment "CODE"

        ldx #15
@clear: stx FME7_COMMAND        ; a 0 for command 13 turns the IRQ off
        txa
        cpx #PATTERN_BANKS
        bcc @set
        lda #SHELL_BANK
        cpx #PATTERN_BANKS
        beq @set
        lda #0
@set:   sta FME7_VALUE
        dex
        bpl @clear
        jmp SHELL_RESET
