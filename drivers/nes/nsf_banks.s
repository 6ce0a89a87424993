; The fixed bank of an NSF that is too large for 32 KB.               SPDX-License-Identifier: MIT-0
;
; Each volume is a driver with its own data, seen at $8000-$DFFF. A song that does not fit one volume is a
; chain of parts. The compiler defines the ct_ tables.

VOLUME_BANKS    = 6
BANK_REGISTERS  = $5FF8

; Every volume starts with jumps to these routines.
VOLUME_UPDATE   = $8000
VOLUME_PLAY     = $8003
VOLUME_CONTINUE = $8006

next_part       = $0200         ; clear of every driver's variables

.export ct_nsf_init

.segment "CODE"

; The driver comes here, in place of a frame, when a part has ended. This is the bank's first byte.
        lda next_part
        jsr select_part
        jsr VOLUME_CONTINUE
        jmp VOLUME_UPDATE

; ct_nsf_init: the NSF's INIT.   In: A, the song.
ct_nsf_init:
        tay
        lda ct_first_parts,y
        jsr select_part
        jmp VOLUME_PLAY

; select_part: bring in a part's volume.   In: A, the part.   Out: A, its number in the volume.
select_part:
        tay
        lda ct_next_parts,y
        sta next_part
        lda ct_part_banks,y
        ldx #0
        clc
@bank:  sta BANK_REGISTERS,x
        adc #1
        inx
        cpx #VOLUME_BANKS
        bcc @bank
        lda ct_part_numbers,y
        rts
