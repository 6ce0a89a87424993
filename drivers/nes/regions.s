; Playing NTSC periods on a console with a slower clock.                       SPDX-License-Identifier: MIT-0
;
; A period p becomes p - (p + 1) * k, rounded, where k is the share by which the clock is slower. The product is
; the sum of a table entry for each of the period's three nibbles, in 256ths.

RETUNE_PAL      = ROUTE_AWAKE   ; offsets into the tables, whose bit 6 keeps the mixer awake
RETUNE_DENDY    = ROUTE_AWAKE + 16

.macro add_nibble table
        ora ct_region
        tay
        lda @fraction
        clc
        adc table-RETUNE_PAL,y
        sta @fraction
        lda @whole
        adc table+32-RETUNE_PAL,y
        sta @whole
.endmacro

; In 65536ths, k is 4656 for PAL (1 - 1662607 / 1789773), and 4058 less for the Dendy (1 - 1773448 / 1789773).
.macro nibble_table weight, extra, rounding
    .repeat 2, high
      .repeat 32, entry
        .byte <((((entry & 15) * weight + extra) * (4656 - entry / 16 * 4058) + rounding + 128) >> (8 + 8 * high))
      .endrepeat
    .endrepeat
.endmacro

.segment CT_CODE_SEGMENT

; ct_retune: note a voice's period, and fit it to the console.   In: X; ct_out_period.   Clobbers: A, Y.
ct_retune:
@fraction       = ct_call_notes
@whole          = ct_call_page
        lda ct_out_period
        sta ct_seen_period,x
        lda ct_out_period+1
        sta ct_seen_period+1,x
        cpx #LANE_NOISE
        beq @done
        and #7
        ora ct_region
        cmp #RETUNE_PAL
        bcc @done
        tay
        lda ct_retune_high-RETUNE_PAL,y
        sta @fraction
        lda ct_retune_high+32-RETUNE_PAL,y
        sta @whole
        lda ct_out_period
        and #$0F
        add_nibble ct_retune_low
        lda ct_out_period
        lsr a
        lsr a
        lsr a
        lsr a
        add_nibble ct_retune_middle
        lda ct_out_period
        sec
        sbc @whole
        sta ct_out_period
        bcs @done
        dec ct_out_period+1
@done:  rts

.segment CT_DATA_SEGMENT
ct_retune_low:    nibble_table 1, 1, $8000
ct_retune_middle: nibble_table 16, 0, 0
ct_retune_high:   nibble_table 256, 0, 0
