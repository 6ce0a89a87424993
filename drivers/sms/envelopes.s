; What the lanes share of their envelopes' work.

    .if PL_LEVEL_LOOPS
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
; pl_first_step: take a note's first step at once if it is an offset, which spares the frame in which notes start.
; In: HL, the envelope; DE, the note's period.
; Out: HL; DE and zero set if it is taken; A, the countdown, which this frame has yet to count.
pl_first_step:
        ld a,(hl)
        and #0x0C
        ld a,#1
        ret nz
        ld a,(hl)
        and #3
        ld c,a
        xor (hl)
        inc hl
        add a,e
        ld e,a
        ld a,d
        adc a,c
        sub #2
        ld d,a
        xor a
        ld a,#2
        ret

; pl_step_pitch: take a pitch envelope's next step. Its bytes have their nibbles swapped, so that a number of
; periods is split as a period is kept.
; In: IY, the lane; HL, the envelope; C, the tone's latch, or 0 if the mixer writes it.
; Out: HL; A, the frames until the next step.   Clobbers: DE, flags.
pl_step_pitch:
        ld a,(hl)
        and #0xF0
        ld e,a
        xor (hl)
        inc hl
        cp #4
        jr nc,pl_not_offset
        sub #2
        ld d,a
        ld a,BASE(iy)
        add a,e
        ld e,a
        ld a,BASE+1(iy)
pl_add_high:
        adc a,d
pl_set_high:
        and #0x3F               ; an envelope may run on unheard, and must not make a latch byte
        ld d,a
pl_set_period:
      .if PL_SLIDES|CT_MIXER
        ld PERIOD(iy),e
        ld PERIOD+1(iy),d
      .endif
      .if CT_MIXER
        bit 7,c
        jr z,1$
      .endif
        write_period c
1$:     ld a,#1
        ret

pl_not_offset:
      .if PL_SLIDES
        sub #8
        cp #4
        jr nc,pl_not_slide
        sub #2
pl_slide:
        ld d,a
        ld a,PERIOD(iy)
        add a,e
        ld e,a
        ld a,PERIOD+1(iy)
        jr pl_add_high
pl_not_slide:
        add a,#8
      .endif
        or e
        rrca
        rrca
        rrca
        rrca
        sub #0xC0
      .if PL_ARPEGGIOS
        jr c,pl_arpeggio
      .endif
        cp #0x1E
        ret c                   ; a wait; one of 0 outlasts the note
      .if PL_SLIDES
        jr nz,2$
        ld a,(hl)
        and #0xF0
        ld e,a
        xor (hl)
        inc hl
        sub #8
        jr pl_slide
2$:
      .endif
        sub #0x40
      .if PL_RAW_PERIODS
        cp #0xE0
        jr nc,3$
        ld a,(hl)
        and #0xF0
        ld e,a
        xor (hl)
        inc hl
        or (hl)
        inc hl
        jr pl_set_high
3$:
      .endif
        ld e,a
        ld d,#0xFF
        add hl,de
        dec hl
        jr pl_step_pitch

      .if PL_ARPEGGIOS
pl_arpeggio:
        add a,#0xC0-0x60
        add a,NOTE(iy)
        add a,a
        ld e,a
        ld d,#0
        push hl
        ld hl,#pl_periods
        add hl,de
        ld a,(hl)
        and #0xF0               ; unheard, it may have left the table
        ld e,a
        inc hl
        ld a,(hl)
        pop hl
        jr pl_set_high
      .endif
    .endif
