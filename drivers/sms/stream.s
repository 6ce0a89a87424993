; The player of notes: reading a lane's stream as far as its next note.
;
; The codes come in classes, each a range of values that starts at its PL_CODE_ constant, so a chain of comparisons
; finds the class. Codes below PL_CODE_DURATION are returned to the caller. The others choose the duration and the
; envelopes of the notes to come, or call a phrase. A phrase is any earlier stretch of a stream. It has no return
; code: LEFT counts its notes down, and the caller's place and count wait on the lane's stack, in 3 bytes.
;
; Registers while reading:   A the code;   DE the stream's next byte;   IY the lane's label less AT.

AT = -STREAM-1                  ; IY points this far below the lane's label

; pl_skip_if_at_least: go to \other if the code in A is \limit or more. The test is left out if no code is so high.
.macro pl_skip_if_at_least limit, other
    .ifgt PL_CODES-limit
        cp #limit                       ; 7
        jr nc,other                     ; 12/7
    .endif
.endm

; pl_choose: copy the word at \table + 2 * BC to the lane's \field. This also defines \keep, an entry that stores the
; word in H (high) and B (low).   Clobbers: B, HL, F.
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

; pl_choose_any: read the low byte of an envelope's offset in \pool, and store its address by going to \keep.
; In: A, the offset's high byte.   Clobbers: AF, BC, HL.
.macro pl_choose_any pool, keep
        ld h,a                          ; 4
        ld a,(de)                       ; 7
        inc de                          ; 6
        ld l,a                          ; 4
        ld bc,#pool                     ; 10
        add hl,bc                       ; 11
        ld b,l                          ; 4
        xor a                           ; 4     so that the code at keep does not take this for an instrument
        jp keep                         ; 10
.endm

; pl_read_note: read on to the next note, through calls and through the codes that prepare that note.
; In: HL, the lane's LEFT; for the entry pl_read_next, its DURATION.
; Out: A, the first code below PL_CODE_DURATION; DE, the stream after it, which the caller must store.
; Clobbers: F, BC, HL, IY.   T-states: 75 with the return, when a note comes at once and no phrase ends.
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
        jr z,pl_return                  ; 12/7  Z is still from the dec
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
        ; Some codes set two things: a timed level is a duration and a level, and an instrument is a level and a
        ; pitch. Such a code lies in the ranges of both its halves, so it runs on from one test into the next.
    .ifgt PL_CODE_LEVEL-PL_CODE_DURATION
        pl_skip_if_at_least PL_CODE_LEVEL, 1$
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
; pl_return: return from a phrase, by taking the caller's place and count off the stack. If the stack is empty, LEFT
; has only wrapped round. With a mixer the count comes before the place, and otherwise after it.
; In: HL, the high byte of the lane's STREAM.
pl_return:
        push hl                         ; 11
        pop iy                          ; 14
        inc hl                          ; 6     to DEPTH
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

; The codes with an operand, other than near calls.
pl_not_near:
    .ifgt PL_CODE_ANY_LEVEL-PL_CODE_FAR_CALL
        pl_skip_if_at_least PL_CODE_ANY_LEVEL, 3$
        sub #PL_CODE_ANY_LEVEL&0xFF     ; 7     the distance's high byte, which is negative
        ld h,a                          ; 4
        ld a,(de)                       ; 7
        inc de                          ; 6
        jr pl_call_phrase               ; 12
3$:
    .endif
    .ifgt PL_CODE_ANY_PITCH-PL_CODE_ANY_LEVEL
        pl_skip_if_at_least PL_CODE_ANY_PITCH, 1$
        sub #PL_CODE_ANY_LEVEL          ; 7
        pl_choose_any pl_level_pool, pl_keep_level
1$:
    .endif
    .ifgt PL_CODE_ANY_DURATION-PL_CODE_ANY_PITCH
        pl_skip_if_at_least PL_CODE_ANY_DURATION, 2$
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

; pl_operand: act on a code that has an operand, and go on at pl_read_on.
pl_operand:
    .ifgt PL_CODE_FAR_CALL-PL_CODE_NEAR_CALL
        pl_skip_if_at_least PL_CODE_FAR_CALL, pl_not_near
        sub #PL_CODE_NEAR_CALL-1        ; 7     the number of notes, from 1
        ld h,#0xFF                      ; 7     a near call's distance is at most 256 bytes back
    .else
        jr pl_not_near                  ; 12
    .endif
    .ifgt PL_CODE_ANY_LEVEL-PL_CODE_NEAR_CALL
; pl_call_phrase: call a phrase. One that lasts as long as what is left of the phrase around it, or longer, is only
; jumped to, and so is one of no notes, which closes the song's loop.
; In: A, the notes to play; H, the distance's high byte; DE, the address of its low byte.
pl_call_phrase:
        ld b,a                          ; 4
        ld a,(de)                       ; 7
        ld l,a                          ; 4
        add hl,de                       ; 11
        ex de,hl                        ; 4     DE is now the phrase, and HL the call's last byte
      .if CT_CALLS
        ld a,b                          ; 4
        or a                            ; 4
        jp z,pl_count                   ; 10    LEFT = 0, so that every pass of the loop takes the same time
        ld c,DEPTH+AT(iy)               ; 19
        inc c                           ; 4     inc, dec: is the stack empty?
        dec c                           ; 4
        jr z,2$                         ; 12/7
        ld a,LEFT+AT(iy)                ; 19
        sub b                           ; 4     the notes that the outer phrase has left after this one
        jr z,3$                         ; 12/7
        jr c,3$                         ; 12/7
2$:     ld LEFT+AT(iy),b                ; 19
        inc hl                          ; 6
        push hl                         ; 11    the place to return to
        push iy                         ; 15
        pop hl                          ; 10
        inc hl                          ; 6     to DEPTH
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
