; The reset code of a sound test with banks.                                   SPDX-License-Identifier: MIT-0
;
; Only the last bank is known to be mapped at power-on. The compiler defines the sound test's bank and entry.

FME7_COMMAND    = $8000
FME7_VALUE      = $A000
PATTERN_BANKS   = 8             ; commands 0 to 7; command 8 maps ROM at $6000

.segment "CODE"

        ldx #15
@clear: stx FME7_COMMAND        ; 13 turns the IRQ off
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
