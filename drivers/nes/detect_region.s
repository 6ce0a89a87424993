; Telling the regions apart by the length of a frame.                          SPDX-License-Identifier: MIT-0

; ct_detect_region. Takes about two frames, with the NMI off and the PPU warmed up.
; Out: A, 0 for NTSC, 1 for PAL or 2 for a Dendy; X = 0.   Clobbers: Y.
.proc ct_detect_region
PPU_STATUS      = $2002
again:  bit PPU_STATUS
vblank: bit PPU_STATUS
        bpl vblank
        ldy #0
count:  jsr wait_96             ; 96    the frames take 208, 232 and 248 rounds of 143 cycles
        jsr wait_24             ; 24
        jsr wait_12             ; 12
        iny                     ; 2
        beq again               ; 2     a read at the very start of a vblank hides it
        bit PPU_STATUS          ; 4
        bpl count               ; 3
        lda #0
        tax
        cpy #220
        adc #0
        cpy #240
        adc #0
        rts
wait_96: jsr wait_48
wait_48: jsr wait_24
wait_24: jsr wait_12
wait_12: rts
.endproc
