; The player of notes: the routines for envelopes that all its lanes share.
;
; A level envelope is a list of runs, which each lane plays in line (lanes.s); only its jumps come here. A pitch
; envelope is stepped here, whenever the lane's PITCH_WAIT runs out. docs/sms/format.md specifies both.

LEVEL_JUMPS = 0xE0                      ; from here up, a negative distance to jump by

; The first code of each class in a pitch envelope. A code below PITCH_JUMPS is a small change: it has the frames to
; wait in its high nibble, and the change plus 8 in its low.
PITCH_JUMPS = 0x60
PITCH_ARPEGGIOS = 0x80
PITCH_WAITS = 0xC0
PITCH_LEAP = 0xDE                       ; a larger change follows
PITCH_RAW = 0xDF                        ; a whole period follows
PITCH_HOME = 0xE0                       ; back to the note's own period, and wait

    .if PL_LEVEL_LOOPS_0|PL_LEVEL_LOOPS_1|PL_LEVEL_LOOPS_2|PL_LEVEL_LOOPS_3
; pl_loop_level: follow a level envelope's jump.
; In: A, the jump; DE, its address.   Out: DE, where it leads; A, the byte there.   Clobbers: F.
pl_loop_level:
        add a,e                         ; 4
        ld e,a                          ; 4
        jr c,1$                         ; 12/7  adding a negative distance carries, unless it leaves the page
        dec d                           ; 4
1$:     ld a,(de)                       ; 7
        ret                             ; 10
    .endif

    .if PL_PITCHES_0|PL_PITCHES_1|PL_PITCHES_2
; pl_loop_pitch: follow a pitch envelope's jump, and fall into pl_step_pitch.
; In: A, the jump; DE, the byte after it.
pl_loop_pitch:
        dec de                          ; 6
        or #0x80                        ; 7     makes the code the negative distance
        add a,e                         ; 4
        ld e,a                          ; 4
        jr c,pl_step_pitch              ; 12/7
        dec d                           ; 4

; pl_step_pitch: take a pitch envelope's next step, and write the period if the player may.
; In: HL, the lane's PITCH_WAIT, which is 0; DE, the envelope; C, the tone's latch, or 0 if the tone is withheld.
; Out: DE, the envelope's next byte.   Clobbers: AF, B, HL.
; T-states: 122 for a small change that leaves the period's high bits alone.
pl_step_pitch:
        ld a,(de)                       ; 7
        inc de                          ; 6
        cp #PITCH_JUMPS                 ; 7
        jr nc,pl_not_small              ; 12/7
        ld (hl),a                       ; 7
        xor a                           ; 4
        rrd                             ; 18    leaves the frames in PITCH_WAIT, and the change in A
        inc hl                          ; 6     to PERIOD
        add a,(hl)                      ; 7
        sub #8                          ; 7
        cp #16                          ; 7
        jr nc,pl_carry                  ; 12/7
        ld (hl),a                       ; 7
      .if WRITES_CHIP
        or c                            ; 4
        .if CT_MIXER
        ret p                           ; 11/5  without a latch, the tone is withheld
        .endif
        out (PSG),a                     ; 11
      .endif
        ret                             ; 10

pl_not_small:
        or a                            ; 4
        jp p,pl_loop_pitch              ; 10
        inc (hl)                        ; 11    most steps last one frame
        cp #PITCH_WAITS                 ; 7
        jr c,pl_arpeggio                ; 12/7
        sub #PITCH_HOME                 ; 7
        jr c,pl_not_note                ; 12/7
        dec a                           ; 4     PITCH_HOME itself gives 255 frames, which outlasts the note
        ld (hl),a                       ; 7
        ld a,#32                        ; 7     the note itself, as an arpeggio by 0
; pl_arpeggio: take the period of a note near the lane's own.
; In: A, whose low seven bits are the distance in entries plus 32; HL, the lane's PITCH_WAIT.
pl_arpeggio:
        dec hl                          ; 6     to NOTE
        add a,(hl)                      ; 7
      .if CT_SECOND_TABLE
        sub #32                         ; 7
      .endif
        add a,a                         ; 4     two bytes for each entry; this also drops bit 7 of the code
        inc hl                          ; 6
        inc hl                          ; 6
        push hl                         ; 11
      .if CT_SECOND_TABLE
        ld hl,(ct_table)                ; 16
      .else
        ld hl,#pl_periods-64            ; 10    less the 32 entries
      .endif
        add a,l                         ; 4
        ld l,a                          ; 4
        jr nc,1$                        ; 12/7
        inc h                           ; 4
1$:     ld a,(hl)                       ; 7
        inc hl                          ; 6
        ld b,(hl)                       ; 7
        pop hl                          ; 10
; pl_set_period: keep a new period, and write it if the player may.
; In: A's low nibble and B, its two parts; HL, the lane's PERIOD; C, as for pl_step_pitch.
pl_set_period:
        and #15                         ; 7
        ld (hl),a                       ; 7
        inc hl                          ; 6
        res 7,b                         ; 8     an envelope may run on unheard, and its high bits must never look like a
                                        ;       latch
      .if RETUNES_MUSIC&CT_DATA_IS_PAL
        res 6,b                         ; 8     nor after retuning, which adds to them
      .endif
        ld (hl),b                       ; 7
      .if WRITES_CHIP
        or c                            ; 4
        .if CT_MIXER
        ret p                           ; 11/5  without a latch, the tone is withheld
        .endif
        out (PSG),a                     ; 11
        ld a,b                          ; 4
        out (PSG),a                     ; 11
      .endif
        ret                             ; 10

; pl_carry: a small change has taken the low bits, in A, below 0 or above 15. Carry that into the high bits.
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

; pl_not_note: a wait, a leap or a whole period.   In: A, the code less PITCH_HOME; HL, the lane's PITCH_WAIT.
pl_not_note:
      .if PL_LEAPS|PL_RAW_PERIODS
        cp #(PITCH_LEAP-PITCH_HOME)&0xFF ; 7
        jr nc,1$                        ; 12/7
      .endif
        and #0x1F                       ; 7
        ld (hl),a                       ; 7     a wait; one of 0 frames outlasts the note
        ret                             ; 10
      .if PL_LEAPS|PL_RAW_PERIODS
1$:     inc hl                          ; 6
        ld a,(de)                       ; 7
        inc de                          ; 6
        .if PL_RAW_PERIODS
        jr z,2$                         ; 12/7  Z is still from the cp, and is set for a leap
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
        add a,(hl)                      ; 7     the low bits plus the leap plus 128, with the ninth bit in the carry
        ld (hl),a                       ; 7
        rra                             ; 4     that sum over 16 is what to add to the high bits, plus 8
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
