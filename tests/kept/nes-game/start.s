; The cartridge's header, the reset and the NMI, and what C cannot do.         SPDX-License-Identifier: MIT-0

.include "cartune.inc"
.importzp sp
.import _main
.export __STARTUP__: absolute = 1
.export _sprites := $0200, _wait_for_frame, _read_pad

PPU_CONTROL     = $2000
PPU_MASK        = $2001
PPU_STATUS      = $2002
OAM_DMA         = $4014
PAD             = $4016
STACK_TOP       = $0800

.segment "HEADER"
        .byte "NES", $1A, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0

.segment "VECTORS"
        .word nmi, reset, irq

.segment "ZEROPAGE"
frames:         .res 1
buttons:        .res 1

.segment "CODE"

reset:  sei
        cld
        ldx #$FF
        txs
        inx
        stx PPU_CONTROL
        stx PPU_MASK
        txa
@clear:
    .repeat 8, page
        sta page * $100,x
    .endrepeat
        inx
        bne @clear
        bit PPU_STATUS
        ldx #3                  ; the PPU needs two frames to warm up
@warm:  bit PPU_STATUS
        bpl @warm
        dex
        bne @warm
        lda #>STACK_TOP
        sta sp+1
        lda #CT_REGION
        jsr ct_init
        jmp _main

; The sound runs from here, so that a slow frame of the game does not slow the music.
nmi:    pha
        txa
        pha
        tya
        pha
        lda #>_sprites
        sta OAM_DMA
        inc frames
        jsr ct_update
        pla
        tay
        pla
        tax
        pla
irq:    rti

_wait_for_frame:
        lda frames
@wait:  cmp frames
        beq @wait
        rts

; While a sample plays, the chip's fetches can make the pad skip a button. So it is read until two readings
; agree.   Out: A, the buttons; X = 0.
_read_pad:
        jsr read_once
@again: tay
        jsr read_once
        cpy buttons
        bne @again
        ldx #0
        rts

read_once:
        lda #1
        sta PAD
        sta buttons             ; this bit falls into the carry after eight buttons
        lsr a
        sta PAD
@bit:   lda PAD
        and #3                  ; a Famicom's plug-in pad answers on bit 1
        cmp #1
        rol buttons
        bcc @bit
        lda buttons
        rts
