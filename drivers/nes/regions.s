; Playing NTSC periods on a console with a slower clock.                       SPDX-License-Identifier: MIT-0
;
; To keep its pitch, a period must drop by the share by which the clock is slower: 7.1% on PAL, and 0.9% on a Dendy.
; The drop has two terms. A table has the one for the period's high byte. The one for the low byte is 9/128 or 1/128
; of it, which a few shifts give. The result is within 0.75 of the true period, or 1.1 for those from 256 up.

; load_region_bits: get the value for ct_region, which has bit 7 set at 50 Hz, and bit 6 too on a Dendy.
; In: A = 0; Y, CT_NTSC, CT_PAL or CT_DENDY.   Out: A.
.macro load_region_bits
        cpy #2
        ror a
        cpy #1
        ror a
.endmacro

; retune: fit a period to the console, and go on at `tuned`, which must follow. The noise's is left alone.
; In and out: A, the period's low byte; Y, its high byte.   In: X, the lane.   Clobbers: ct_scratch.
; Cycles: 6 on NTSC, and at most 48 on the others.
.macro retune tuned
        bit ct_region           ; 3
        bpl tuned               ; 3, or 2
        cpx #LANE_NOISE         ; 2
        bcs tuned               ; 2, or 3
ct_retune:
        sta ct_scratch          ; 3
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        bvc @pal                ; 3, or 2  V is still bit 6 of ct_region
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        adc ct_dendy_drops,y    ; 4     the carry is the last bit shifted out, which rounds
        jmp @drop               ; 3
@pal:   adc ct_scratch          ; 3     9/8 of the low byte, with its ninth bit in the carry
        ror a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        adc ct_pal_drops,y      ; 4     the carry rounds here too
@drop:  eor #$FF                ; 2     eor, sec, adc: the low byte less the drop
        sec                     ; 2
        adc ct_scratch          ; 3
        bcs tuned               ; 3, or 2
        dey                     ; 2
.endmacro

; retuning_tables: the drop for each value of a period's high byte. In 65536ths, the shares are 4656 for PAL (1 -
; 1662607 / 1789773) and 598 for a Dendy (1 - 1773448 / 1789773).
.macro retuning_tables
ct_pal_drops:
    .repeat 8, high
        .byte (high * 4656 + 160) >> 8
    .endrepeat
ct_dendy_drops:
    .repeat 8, high
        .byte (high * 598 + 160) >> 8
    .endrepeat
.endmacro
