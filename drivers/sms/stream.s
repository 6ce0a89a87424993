; Reading a lane's stream of notes.

; Skips to \other unless the code in A is below \limit, or no class lies above that.
.macro pl_unless_below limit, other
    .ifgt PL_CODES-limit
        cp #limit
        jr nc,other
    .endif
.endm

; Copies the word at \table + 2 * BC to the lane's \field.
.macro pl_choose table, field
        ld hl,#table
        add hl,bc
        add hl,bc
        ld a,(hl)
        ld field(iy),a
        inc hl
        ld a,(hl)
        ld field+1(iy),a
.endm

; Sets the lane's \field to \pool + the offset whose high byte is A and whose low byte comes next.
.macro pl_choose_any pool, field
        ld b,a
        ld a,(de)
        inc de
        ld c,a
        ld hl,#pool
        add hl,bc
        ld field(iy),l
        ld field+1(iy),h
        jp pl_read_on
.endm

    .if CT_CALLS
; Returns from a phrase. Outside any, LEFT has only wrapped round.
pl_return:
        ld a,DEPTH(iy)
        sub #3
        jr c,pl_read_on
        ld DEPTH(iy),a
        push iy
        pop hl
        ld c,a
        ld b,#0
        add hl,bc
        ld e,(hl)
        inc hl
        ld d,(hl)
        inc hl
        ld a,(hl)
        ld LEFT(iy),a
        jr pl_read_on
    .endif

; pl_read_note: read on through the tokens that prepare the next note, and through calls.
; In: IY, the lane; DE, its stream.   Out: A, the note's code; DE.   Clobbers: BC, HL, flags.
; T-states: 61 with the return, when a note comes at once and no phrase ends.
pl_read_note:
    .if CT_CALLS
        dec LEFT(iy)            ; 23
        jr z,pl_return          ; 7
    .endif
pl_read_on:
        ld a,(de)               ; 7
        inc de                  ; 6
        cp #PL_CODE_DURATION    ; 7
        ret c                   ; 11
        pl_unless_below PL_CODE_NEAR_CALL, pl_operand
        ld c,a
        ld b,#0
        ; A code for a pair lies in the ranges of both its halves.
    .ifgt PL_CODE_LEVEL-PL_CODE_DURATION
        pl_unless_below PL_CODE_LEVEL, 1$
        ld hl,#pl_durations-PL_CODE_DURATION
        add hl,bc
        ld l,(hl)
        ld DURATION(iy),l
      .ifgt PL_CODE_LEVEL-PL_CODE_TIMED_LEVEL
        cp #PL_CODE_TIMED_LEVEL
        jr c,pl_read_on
      .else
        jp pl_read_on
      .endif
1$:
    .endif
    .ifgt PL_CODE_PITCH-PL_CODE_TIMED_LEVEL
      .ifgt PL_CODE_NEAR_CALL-PL_CODE_PITCH
        cp #PL_CODE_PITCH
        jr nc,2$
      .endif
        pl_choose pl_levels-(2*PL_CODE_TIMED_LEVEL), NEXT_LEVEL
      .ifgt PL_CODE_PITCH-PL_CODE_INSTRUMENT
        ld a,c
        cp #PL_CODE_INSTRUMENT
        jr c,pl_read_on
      .else
        jp pl_read_on
      .endif
2$:
    .endif
    .ifgt PL_CODE_NEAR_CALL-PL_CODE_INSTRUMENT
        pl_choose pl_pitches-(2*PL_CODE_INSTRUMENT), NEXT_PITCH
        jp pl_read_on
    .endif

pl_operand:
    .ifgt PL_CODE_ANY_LEVEL-PL_CODE_NEAR_CALL
      .ifgt PL_CODE_FAR_CALL-PL_CODE_NEAR_CALL
        pl_unless_below PL_CODE_FAR_CALL, 1$
        sub #PL_CODE_NEAR_CALL-1
        ld b,#0xFF
        jr 2$
1$:
      .endif
        pl_unless_below PL_CODE_ANY_LEVEL, pl_any
        sub #PL_CODE_ANY_LEVEL&0xFF
        ld b,a
        ld a,(de)
        inc de
; A phrase ends after A notes. One that outlasts the phrase around it is a jump, and so is one of no notes.
2$:     ex de,hl
        ld c,(hl)
        ld d,h
        ld e,l
        add hl,bc
        ex de,hl
      .if CT_CALLS
        ld b,a
        or a
        jr z,5$
        ld c,DEPTH(iy)
        inc c
        dec c
        jr z,3$
        ld a,LEFT(iy)
        sub b
        jr z,4$
        jr c,4$
3$:     ld LEFT(iy),b
        push de
        ex de,hl
        inc de
        push iy
        pop hl
        ld b,#0
        add hl,bc
        ld (hl),e
        inc hl
        ld (hl),d
        inc hl
        ld (hl),a
        ld a,c
        add a,#3
        ld DEPTH(iy),a
        pop de
      .endif
4$:     jp pl_read_on
      .if CT_CALLS
5$:     ld LEFT(iy),a           ; so that every pass takes the same time
        jr 4$
      .endif
    .endif
pl_any:
    .ifgt PL_CODE_ANY_PITCH-PL_CODE_ANY_LEVEL
        pl_unless_below PL_CODE_ANY_PITCH, 1$
        sub #PL_CODE_ANY_LEVEL
        pl_choose_any pl_level_pool, NEXT_LEVEL
1$:
    .endif
    .ifgt PL_CODE_ANY_DURATION-PL_CODE_ANY_PITCH
        pl_unless_below PL_CODE_ANY_DURATION, 2$
        sub #PL_CODE_ANY_PITCH
        pl_choose_any pl_pitch_pool, NEXT_PITCH
2$:
    .endif
    .ifgt PL_CODES-PL_CODE_ANY_DURATION
        ld a,(de)
        inc de
        ld DURATION(iy),a
        jp pl_read_on
    .endif
