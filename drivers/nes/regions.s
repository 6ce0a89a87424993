; Playing NTSC periods on a console with a slower clock.                       SPDX-License-Identifier: MIT-0
;
; A period drops by the share by which the clock is slower: 7.1% on PAL, and 0.9% on a Dendy. A table has the drop
; for the high byte. For the low byte it is 9/128 or 1/128, which a few shifts give. The result is within 0.75 of
; the true period, or 1.1 for those from 256 up.

; ct_region has bit 7 set at 50 Hz, and bit 6 too on a Dendy. Loads that for CT_NTSC, CT_PAL or CT_DENDY in Y.
.macro load_region_bits
        cpy #2
        ror a
        cpy #1
        ror a
.endmacro

; Fits the period in A (low) and Y (high) to the console, and goes to `tuned`, which follows.
; In: also X, the voice.   Clobbers: ct_scratch.   Cycles: 6 on NTSC, and at most 48 on the others.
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
        bvc @pal                ; 3, or 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        adc ct_dendy_drops,y    ; 4     with the carry, which rounds
        jmp @drop               ; 3
@pal:   adc ct_scratch          ; 3
        ror a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        adc ct_pal_drops,y      ; 4     likewise
@drop:  eor #$FF                ; 2
        sec                     ; 2
        adc ct_scratch          ; 3
        bcs tuned               ; 3, or 2
        dey                     ; 2
.endmacro

; In 65536ths, the shares are 4656 (1 - 1662607 / 1789773) and 598 (1 - 1773448 / 1789773).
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
