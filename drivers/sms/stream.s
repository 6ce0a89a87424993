; Reading a lane's stream of notes.

AT = -STREAM-1                  ; IY points this far below the lane's label

; Skips to \other unless the code in A is below \limit, or no class lies above that.
.macro pl_unless_below limit, other
    .ifgt PL_CODES-limit
        cp #limit
        jr nc,other
    .endif
.endm

; Copies the word at \table + 2 * BC to the lane's \field. At \keep, the word is H and B.
.macro pl_choose table, field, keep
        ld hl,#table
        add hl,bc
        add hl,bc
        ld b,(hl)
        inc hl
        ld h,(hl)
keep:   ld field+AT(iy),b
        ld field+AT+1(iy),h
.endm

; Goes to \keep with \pool + the offset whose high byte is A and whose low byte comes next.
.macro pl_choose_any pool, keep
        ld h,a
        ld a,(de)
        inc de
        ld l,a
        ld bc,#pool
        add hl,bc
        ld b,l
        xor a
        jp keep
.endm

; pl_read_note: read on through the tokens that prepare the next note, and through calls.
; In: HL, the lane's LEFT, or for pl_read_next its DURATION.   Out: A, the note's code; DE, the stream after it.
; Clobbers: BC, HL, IY, flags.   T-states: 75 with the return, when a note comes at once and no phrase ends.
pl_read_next:
        inc hl
pl_read_note:
    .if CT_CALLS
        dec (hl)                ; 11
    .endif
        inc hl                  ; 6
        ld e,(hl)               ; 7
        inc hl                  ; 6
        ld d,(hl)               ; 7
    .if CT_CALLS
        jr z,pl_return          ; 7
    .endif
        ld a,(de)               ; 7
        inc de                  ; 6
        cp #PL_CODE_DURATION    ; 7
        ret c                   ; 11
        push hl
        pop iy
pl_token:
    .ifgt PL_CODES-PL_CODE_NEAR_CALL
        cp #PL_CODE_NEAR_CALL
        jp nc,pl_operand
    .endif
        ld c,a
        ld b,#0
        ; A code for a pair lies in the ranges of both its halves.
    .ifgt PL_CODE_LEVEL-PL_CODE_DURATION
        pl_unless_below PL_CODE_LEVEL, 1$
        ld hl,#pl_durations-PL_CODE_DURATION
        add hl,bc
        ld l,(hl)
        ld DURATION+AT(iy),l
      .ifgt PL_CODE_LEVEL-PL_CODE_TIMED_LEVEL
        cp #PL_CODE_TIMED_LEVEL
        jr c,pl_read_on
      .else
        jr pl_read_on
      .endif
1$:
    .endif
    .ifgt PL_CODE_NEAR_CALL-PL_CODE_PITCH
        cp #PL_CODE_PITCH
        jr nc,pl_pitch
    .endif
        pl_choose pl_levels-(2*PL_CODE_TIMED_LEVEL), NEXT_LEVEL, pl_keep_level
    .if PL_PITCHES_0|PL_PITCHES_1|PL_PITCHES_2
      .ifgt PL_CODE_PITCH-PL_CODE_INSTRUMENT
        cp #PL_CODE_INSTRUMENT
        jr c,pl_read_on
        ld b,#0
      .else
        jr pl_read_on
      .endif
pl_pitch:
        pl_choose pl_pitches-(2*PL_CODE_INSTRUMENT), NEXT_PITCH, pl_keep_pitch
    .endif
pl_read_on:
        ld a,(de)
        inc de
        cp #PL_CODE_DURATION
        ret c
        jp pl_token

    .if CT_CALLS
; Returns from a phrase. Outside any, LEFT has only wrapped round.
pl_return:
        push hl
        pop iy
        inc hl
        ld a,(hl)
        sub #3
        jr c,pl_read_on
        ld (hl),a
        ld c,a
        ld b,#0
        add hl,bc
        inc hl
        ld e,(hl)
        inc hl
        ld d,(hl)
        inc hl
        ld a,(hl)
pl_count:
        ld LEFT+AT(iy),a
        jr pl_read_on
    .endif

pl_not_near:
    .ifgt PL_CODE_ANY_LEVEL-PL_CODE_FAR_CALL
        pl_unless_below PL_CODE_ANY_LEVEL, 3$
        sub #PL_CODE_ANY_LEVEL&0xFF
        ld h,a
        ld a,(de)
        inc de
        jr pl_call_phrase
3$:
    .endif
    .ifgt PL_CODE_ANY_PITCH-PL_CODE_ANY_LEVEL
        pl_unless_below PL_CODE_ANY_PITCH, 1$
        sub #PL_CODE_ANY_LEVEL
        pl_choose_any pl_level_pool, pl_keep_level
1$:
    .endif
    .ifgt PL_CODE_ANY_DURATION-PL_CODE_ANY_PITCH
        pl_unless_below PL_CODE_ANY_DURATION, 2$
        sub #PL_CODE_ANY_PITCH
        pl_choose_any pl_pitch_pool, pl_keep_pitch
2$:
    .endif
    .ifgt PL_CODES-PL_CODE_ANY_DURATION
        ld a,(de)
        inc de
        ld DURATION+AT(iy),a
        jp pl_read_on
    .endif

pl_operand:
    .ifgt PL_CODE_FAR_CALL-PL_CODE_NEAR_CALL
        pl_unless_below PL_CODE_FAR_CALL, pl_not_near
        sub #PL_CODE_NEAR_CALL-1
        ld h,#0xFF
    .else
        jr pl_not_near
    .endif
    .ifgt PL_CODE_ANY_LEVEL-PL_CODE_NEAR_CALL
; A phrase ends after A notes. One that outlasts the phrase around it is a jump, and so is one of no notes.
pl_call_phrase:
        ld b,a
        ld a,(de)
        ld l,a
        add hl,de
        ex de,hl
      .if CT_CALLS
        ld a,b
        or a
        jp z,pl_count           ; so that every pass takes the same time
        ld c,DEPTH+AT(iy)
        inc c
        dec c
        jr z,2$
        ld a,LEFT+AT(iy)
        sub b
        jr z,3$
        jr c,3$
2$:     ld LEFT+AT(iy),b
        inc hl
        push hl
        push iy
        pop hl
        inc hl
        inc c
        inc c
        inc c
        ld (hl),c
        ld b,#0
        add hl,bc
        ld (hl),a
        pop bc
        dec hl
        ld (hl),b
        dec hl
        ld (hl),c
      .endif
3$:     jp pl_read_on
    .endif
