; What the lanes share of their envelopes' work.

LEVEL_JUMPS = 0xE0

; The first code of each class in a pitch envelope. Those below have frames and a small change in their nibbles.
PITCH_JUMPS = 0x60
PITCH_ARPEGGIOS = 0x80
PITCH_WAITS = 0xC0
PITCH_LEAP = 0xDE
PITCH_RAW = 0xDF
PITCH_HOME = 0xE0

    .if PL_LEVEL_LOOPS_0|PL_LEVEL_LOOPS_1|PL_LEVEL_LOOPS_2|PL_LEVEL_LOOPS_3
; pl_loop_level: follow a level envelope's jump.   In: A, the jump; DE, its address.   Out: DE; A, the byte there.
pl_loop_level:
        add a,e
        ld e,a
        jr c,1$
        dec d
1$:     ld a,(de)
        ret
    .endif

    .if PL_PITCHES_0|PL_PITCHES_1|PL_PITCHES_2
pl_loop_pitch:
        dec de
        or #0x80
        add a,e
        ld e,a
        jr c,pl_step_pitch
        dec d

; pl_step_pitch: take a pitch envelope's next step.
; In: HL, the lane's PITCH_WAIT, which is 0; DE, the envelope; C, the tone's latch, or 0 if the mixer writes it.
; Out: DE.   Clobbers: AF, B, HL.   T-states: 122 for a small change that leaves the period's high byte alone.
pl_step_pitch:
        ld a,(de)               ; 7
        inc de                  ; 6
        cp #PITCH_JUMPS         ; 7
        jr nc,pl_not_small      ; 7
        ld (hl),a               ; 7
        xor a                   ; 4
        rrd                     ; 18
        inc hl                  ; 6
        add a,(hl)              ; 7
        sub #8                  ; 7
        cp #16                  ; 7
        jr nc,pl_carry          ; 7
        ld (hl),a               ; 7
        or c                    ; 4
      .if CT_MIXER
        ret p
      .endif
        out (PSG),a             ; 11
        ret                     ; 10

pl_not_small:
        or a
        jp p,pl_loop_pitch
        inc (hl)
        cp #PITCH_WAITS
        jr c,pl_arpeggio
        sub #PITCH_HOME
        jr c,pl_not_note
        dec a
        ld (hl),a
        ld a,#32
; A's low seven bits are 32 more than the distance from the note.
pl_arpeggio:
        dec hl
        add a,(hl)
        add a,a
        inc hl
        inc hl
        push hl
        ld hl,#pl_periods-64
        add a,l
        ld l,a
        jr nc,1$
        inc h
1$:     ld a,(hl)
        inc hl
        ld b,(hl)
        pop hl
; In: HL, the lane's PERIOD; A's low nibble and B, the new one.
pl_set_period:
        and #15
        ld (hl),a
        inc hl
        res 7,b                 ; an envelope may run on unheard, and must not make a latch byte
      .if CT_REGIONS
        res 6,b
      .endif
        ld (hl),b
        or c
      .if CT_MIXER
        ret p
      .endif
        out (PSG),a
        ld a,b
        out (PSG),a
        ret

; A small change has taken the low bits, in A, below 0 or above 15.
pl_carry:
        inc hl
        ld b,(hl)
        dec hl
        inc b
        or a
        jp p,pl_set_period
        dec b
        dec b
        jr pl_set_period

pl_not_note:
      .if PL_LEAPS|PL_RAW_PERIODS
        cp #(PITCH_LEAP-PITCH_HOME)&0xFF
        jr nc,1$
      .endif
        and #0x1F
        ld (hl),a               ; a wait; one of 0 outlasts the note
        ret
      .if PL_LEAPS|PL_RAW_PERIODS
1$:     inc hl
        ld a,(de)
        inc de
        .if PL_RAW_PERIODS
        jr z,2$
        ld b,a
        ld a,(de)
        inc de
        jr pl_set_period
2$:
        .endif
        .if PL_LEAPS
        add a,(hl)              ; with the carry, 128 more than the low bits and the leap
        ld (hl),a
        rra
        rra
        rra
        rra
        and #0x1F
        sub #8
        inc hl
        add a,(hl)
        ld b,a
        dec hl
        ld a,(hl)
        jr pl_set_period
        .endif
      .endif
    .endif
