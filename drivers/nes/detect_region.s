; Telling the regions apart by the length of a frame.                          SPDX-License-Identifier: MIT-0

; ct_detect_region: count the turns of a loop of 143 cycles from one vblank to the next. An NTSC frame takes 208, a
; PAL frame 232 and a Dendy's 248. It takes about two frames, and needs the NMI off and the PPU warmed up.
; Out: A, 0 for NTSC, 1 for PAL or 2 for a Dendy; X = 0.   Clobbers: Y.
.proc ct_detect_region
PPU_STATUS      = $2002
again:  bit PPU_STATUS
vblank: bit PPU_STATUS
        bpl vblank
        ldy #0
count:  jsr wait_96             ; 96
        jsr wait_24             ; 24
        jsr wait_12             ; 12
        iny                     ; 2
        beq again               ; 2     a read at the very start of a vblank hides it, and the count then overflows
        bit PPU_STATUS          ; 4
        bpl count               ; 3
        lda #0
        tax
        cpy #220                ; each comparison's carry adds 1 to A
        adc #0
        cpy #240
        adc #0
        rts
; Each of these takes as many cycles as its name says, with its jsr: it calls the next, and then falls into it.
wait_96: jsr wait_48
wait_48: jsr wait_24
wait_24: jsr wait_12
wait_12: rts
.endproc
