; The reset code of a sound test on a mapper.                                  SPDX-License-Identifier: MIT-0
;
; Only the last bank is known to be mapped at power-on, so this runs from there. It makes the writes that the compiler
; lists in `writes`, each as an address and a value, and then jumps to the sound test at TEST_RESET.
;
; With banks the sound test runs at $6000, where most mappers have only RAM. Then COPIES is set, and the writes have
; left the sound test at $8000, from where it is copied.

target  = $00                   ; two pointers, in memory that is not yet in use
source  = $02

.segment "CODE"

        sei
        ldx #0
        ldy #0
@write: lda writes,x
        sta target
        lda writes+1,x
        sta target+1
        lda writes+2,x
        sta (target),y
        inx
        inx
        inx
        cpx #WRITE_BYTES
        bne @write
.if COPIES
        sty target
        sty source
        ldx #$60
        stx target+1
        lda #$80
        sta source+1
@copy:  lda (source),y
        sta (target),y
        iny
        bne @copy
        inc source+1
        inc target+1
        bpl @copy               ; until the target reaches $8000
.endif
        jmp TEST_RESET
