; Reading a lane's stream of notes.

AT = -STREAM-1                  ; IY points this far below the lane's label

; Skips to \other unless the code in A is below \limit, or no class lies above that.
.macro pl_unless_below limit, other
    .ifgt PL_CODES-limit
        cp #limit                       ; 7
        jr nc,other                     ; 12/7
    .endif
.endm

; Copies the word at \table + 2 * BC to the lane's \field. At \keep, the word is H and B.
.macro pl_choose table, field, keep
        ld hl,#table                    ; 10
        add hl,bc                       ; 11
        add hl,bc                       ; 11
        ld b,(hl)                       ; 7
        inc hl                          ; 6
        ld h,(hl)                       ; 7
keep:   ld field+AT(iy),b               ; 19
        ld field+AT+1(iy),h             ; 19
.endm

; Goes to \keep with \pool + the offset whose high byte is A and whose low byte comes next.
.macro pl_choose_any pool, keep
        ld h,a                          ; 4
        ld a,(de)                       ; 7
        inc de                          ; 6
        ld l,a                          ; 4
        ld bc,#pool                     ; 10
        add hl,bc                       ; 11
        ld b,l                          ; 4
        xor a                           ; 4
        jp keep                         ; 10
.endm

; pl_read_note: read on through the tokens that prepare the next note, and through calls.
; In: HL, the lane's LEFT, or for pl_read_next its DURATION.   Out: A, the note's code; DE, the stream after it.
; Clobbers: BC, HL, IY, flags.   T-states: 75 with the return, when a note comes at once and no phrase ends.
pl_read_next:
        inc hl                          ; 6
pl_read_note:
    .if CT_CALLS
        dec (hl)                        ; 11
    .endif
        inc hl                          ; 6
        ld e,(hl)                       ; 7
        inc hl                          ; 6
        ld d,(hl)                       ; 7
    .if CT_CALLS
        jr z,pl_return                  ; 12/7
    .endif
        ld a,(de)                       ; 7
        inc de                          ; 6
        cp #PL_CODE_DURATION            ; 7
        ret c                           ; 11/5
        push hl                         ; 11
        pop iy                          ; 14
pl_token:
    .ifgt PL_CODES-PL_CODE_NEAR_CALL
        cp #PL_CODE_NEAR_CALL           ; 7
        jp nc,pl_operand                ; 10
    .endif
        ld c,a                          ; 4
        ld b,#0                         ; 7
        ; A code for a pair lies in the ranges of both its halves.
    .ifgt PL_CODE_LEVEL-PL_CODE_DURATION
        pl_unless_below PL_CODE_LEVEL, 1$
        ld hl,#pl_durations-PL_CODE_DURATION ; 10
        add hl,bc                       ; 11
        ld l,(hl)                       ; 7
        ld DURATION+AT(iy),l            ; 19
      .ifgt PL_CODE_LEVEL-PL_CODE_TIMED_LEVEL
        cp #PL_CODE_TIMED_LEVEL         ; 7
        jr c,pl_read_on                 ; 12/7
      .else
        jr pl_read_on                   ; 12
      .endif
1$:
    .endif
    .ifgt PL_CODE_NEAR_CALL-PL_CODE_PITCH
        cp #PL_CODE_PITCH               ; 7
        jr nc,pl_pitch                  ; 12/7
    .endif
        pl_choose pl_levels-(2*PL_CODE_TIMED_LEVEL), NEXT_LEVEL, pl_keep_level
    .if PL_PITCHES_0|PL_PITCHES_1|PL_PITCHES_2
      .ifgt PL_CODE_PITCH-PL_CODE_INSTRUMENT
        cp #PL_CODE_INSTRUMENT          ; 7
        jr c,pl_read_on                 ; 12/7
        ld b,#0                         ; 7
      .else
        jr pl_read_on                   ; 12
      .endif
pl_pitch:
        pl_choose pl_pitches-(2*PL_CODE_INSTRUMENT), NEXT_PITCH, pl_keep_pitch
    .endif
pl_read_on:
        ld a,(de)                       ; 7
        inc de                          ; 6
        cp #PL_CODE_DURATION            ; 7
        ret c                           ; 11/5
        jp pl_token                     ; 10

    .if CT_CALLS
; Returns from a phrase. Outside any, LEFT has only wrapped round.
pl_return:
        push hl                         ; 11
        pop iy                          ; 14
        inc hl                          ; 6
        ld a,(hl)                       ; 7
        sub #3                          ; 7
        jr c,pl_read_on                 ; 12/7
        ld (hl),a                       ; 7
        ld c,a                          ; 4
        ld b,#0                         ; 7
        add hl,bc                       ; 11
      .if CT_MIXER
        ld a,(hl)                       ; 7
      .endif
        inc hl                          ; 6
        ld e,(hl)                       ; 7
        inc hl                          ; 6
        ld d,(hl)                       ; 7
      .ifeq CT_MIXER
        inc hl                          ; 6
        ld a,(hl)                       ; 7
      .endif
pl_count:
        ld LEFT+AT(iy),a                ; 19
        jr pl_read_on                   ; 12
    .endif

pl_not_near:
    .ifgt PL_CODE_ANY_LEVEL-PL_CODE_FAR_CALL
        pl_unless_below PL_CODE_ANY_LEVEL, 3$
        sub #PL_CODE_ANY_LEVEL&0xFF     ; 7
        ld h,a                          ; 4
        ld a,(de)                       ; 7
        inc de                          ; 6
        jr pl_call_phrase               ; 12
3$:
    .endif
    .ifgt PL_CODE_ANY_PITCH-PL_CODE_ANY_LEVEL
        pl_unless_below PL_CODE_ANY_PITCH, 1$
        sub #PL_CODE_ANY_LEVEL          ; 7
        pl_choose_any pl_level_pool, pl_keep_level
1$:
    .endif
    .ifgt PL_CODE_ANY_DURATION-PL_CODE_ANY_PITCH
        pl_unless_below PL_CODE_ANY_DURATION, 2$
        sub #PL_CODE_ANY_PITCH          ; 7
        pl_choose_any pl_pitch_pool, pl_keep_pitch
2$:
    .endif
    .ifgt PL_CODES-PL_CODE_ANY_DURATION
        ld a,(de)                       ; 7
        inc de                          ; 6
        ld DURATION+AT(iy),a            ; 19
        jp pl_read_on                   ; 10
    .endif

pl_operand:
    .ifgt PL_CODE_FAR_CALL-PL_CODE_NEAR_CALL
        pl_unless_below PL_CODE_FAR_CALL, pl_not_near
        sub #PL_CODE_NEAR_CALL-1        ; 7
        ld h,#0xFF                      ; 7
    .else
        jr pl_not_near                  ; 12
    .endif
    .ifgt PL_CODE_ANY_LEVEL-PL_CODE_NEAR_CALL
; A phrase ends after A notes. One that outlasts the phrase around it is a jump, and so is one of no notes.
pl_call_phrase:
        ld b,a                          ; 4
        ld a,(de)                       ; 7
        ld l,a                          ; 4
        add hl,de                       ; 11
        ex de,hl                        ; 4
      .if CT_CALLS
        ld a,b                          ; 4
        or a                            ; 4
        jp z,pl_count                   ; 10    so that every pass takes the same time
        ld c,DEPTH+AT(iy)               ; 19
        inc c                           ; 4
        dec c                           ; 4
        jr z,2$                         ; 12/7
        ld a,LEFT+AT(iy)                ; 19
        sub b                           ; 4
        jr z,3$                         ; 12/7
        jr c,3$                         ; 12/7
2$:     ld LEFT+AT(iy),b                ; 19
        inc hl                          ; 6
        push hl                         ; 11
        push iy                         ; 15
        pop hl                          ; 10
        inc hl                          ; 6
        .if CT_MIXER
        ld b,#0                         ; 7
        add hl,bc                       ; 11
        ld (hl),a                       ; 7
        ld a,c                          ; 4
        add a,#3                        ; 7
        ld DEPTH+AT(iy),a               ; 19
        pop bc                          ; 10
        inc hl                          ; 6
        ld (hl),c                       ; 7
        inc hl                          ; 6
        ld (hl),b                       ; 7
        .else
        inc c                           ; 4
        inc c                           ; 4
        inc c                           ; 4
        ld (hl),c                       ; 7
        ld b,#0                         ; 7
        add hl,bc                       ; 11
        ld (hl),a                       ; 7
        pop bc                          ; 10
        dec hl                          ; 6
        ld (hl),b                       ; 7
        dec hl                          ; 6
        ld (hl),c                       ; 7
        .endif
      .endif
3$:     jp pl_read_on                   ; 10
    .endif
