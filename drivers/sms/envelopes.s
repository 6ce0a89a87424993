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
        add a,e                         ; 4
        ld e,a                          ; 4
        jr c,1$                         ; 12/7
        dec d                           ; 4
1$:     ld a,(de)                       ; 7
        ret                             ; 10
    .endif

    .if PL_PITCHES_0|PL_PITCHES_1|PL_PITCHES_2
pl_loop_pitch:
        dec de                          ; 6
        or #0x80                        ; 7
        add a,e                         ; 4
        ld e,a                          ; 4
        jr c,pl_step_pitch              ; 12/7
        dec d                           ; 4

; pl_step_pitch: take a pitch envelope's next step.
; In: HL, the lane's PITCH_WAIT, which is 0; DE, the envelope; C, the tone's latch, or 0 if the mixer writes it.
; Out: DE.   Clobbers: AF, B, HL.   T-states: 122 for a small change that leaves the period's high byte alone.
pl_step_pitch:
        ld a,(de)                       ; 7
        inc de                          ; 6
        cp #PITCH_JUMPS                 ; 7
        jr nc,pl_not_small              ; 12/7
        ld (hl),a                       ; 7
        xor a                           ; 4
        rrd                             ; 18
        inc hl                          ; 6
        add a,(hl)                      ; 7
        sub #8                          ; 7
        cp #16                          ; 7
        jr nc,pl_carry                  ; 12/7
        ld (hl),a                       ; 7
      .if WRITES_CHIP
        or c                            ; 4
        .if CT_MIXER
        ret p                           ; 11/5
        .endif
        out (PSG),a                     ; 11
      .endif
        ret                             ; 10

pl_not_small:
        or a                            ; 4
        jp p,pl_loop_pitch              ; 10
        inc (hl)                        ; 11
        cp #PITCH_WAITS                 ; 7
        jr c,pl_arpeggio                ; 12/7
        sub #PITCH_HOME                 ; 7
        jr c,pl_not_note                ; 12/7
        dec a                           ; 4
        ld (hl),a                       ; 7
        ld a,#32                        ; 7
; A's low seven bits are 32 more than the distance from the note.
pl_arpeggio:
        dec hl                          ; 6
        add a,(hl)                      ; 7
      .if CT_SECOND_TABLE
        sub #32                         ; 7
      .endif
        add a,a                         ; 4
        inc hl                          ; 6
        inc hl                          ; 6
        push hl                         ; 11
      .if CT_SECOND_TABLE
        ld hl,(ct_table)                ; 16
      .else
        ld hl,#pl_periods-64            ; 10
      .endif
        add a,l                         ; 4
        ld l,a                          ; 4
        jr nc,1$                        ; 12/7
        inc h                           ; 4
1$:     ld a,(hl)                       ; 7
        inc hl                          ; 6
        ld b,(hl)                       ; 7
        pop hl                          ; 10
; In: HL, the lane's PERIOD; A's low nibble and B, the new one.
pl_set_period:
        and #15                         ; 7
        ld (hl),a                       ; 7
        inc hl                          ; 6
        res 7,b                         ; 8     an envelope may run on unheard, and must not make a latch byte
      .if RETUNES_MUSIC&CT_DATA_IS_PAL
        res 6,b                         ; 8     nor must retuning, which adds to it
      .endif
        ld (hl),b                       ; 7
      .if WRITES_CHIP
        or c                            ; 4
        .if CT_MIXER
        ret p                           ; 11/5
        .endif
        out (PSG),a                     ; 11
        ld a,b                          ; 4
        out (PSG),a                     ; 11
      .endif
        ret                             ; 10

; A small change has taken the low bits, in A, below 0 or above 15.
pl_carry:
        inc hl                          ; 6
        ld b,(hl)                       ; 7
        dec hl                          ; 6
        inc b                           ; 4
        or a                            ; 4
        jp p,pl_set_period              ; 10
        dec b                           ; 4
        dec b                           ; 4
        jr pl_set_period                ; 12

pl_not_note:
      .if PL_LEAPS|PL_RAW_PERIODS
        cp #(PITCH_LEAP-PITCH_HOME)&0xFF ; 7
        jr nc,1$                        ; 12/7
      .endif
        and #0x1F                       ; 7
        ld (hl),a                       ; 7     a wait; one of 0 outlasts the note
        ret                             ; 10
      .if PL_LEAPS|PL_RAW_PERIODS
1$:     inc hl                          ; 6
        ld a,(de)                       ; 7
        inc de                          ; 6
        .if PL_RAW_PERIODS
        jr z,2$                         ; 12/7
          .if CT_SECOND_TABLE
        push hl                         ; 11
        ld h,a                          ; 4
        ld a,(de)                       ; 7
        ld l,a                          ; 4
        retune
        ld b,h                          ; 4
        pop hl                          ; 10
          .else
        ld b,a                          ; 4
        ld a,(de)                       ; 7
          .endif
        inc de                          ; 6
        jr pl_set_period                ; 12
2$:
        .endif
        .if PL_LEAPS
        add a,(hl)                      ; 7     with the carry, 128 more than the low bits and the leap
        ld (hl),a                       ; 7
        rra                             ; 4
        rra                             ; 4
        rra                             ; 4
        rra                             ; 4
        and #0x1F                       ; 7
        sub #8                          ; 7
        inc hl                          ; 6
        add a,(hl)                      ; 7
        ld b,a                          ; 4
        dec hl                          ; 6
        ld a,(hl)                       ; 7
        jr pl_set_period                ; 12
        .endif
      .endif
    .endif
