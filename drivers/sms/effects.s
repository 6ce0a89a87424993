; Effects: starting and stopping them, and the codes between their records. Each of three slots is a tone channel.
; A record says all that it wants of the noise, so that the strongest effect can take that over in any frame.

    .if CT_PSGLIB
; ct_pass_codes: obey the codes that stand before an effect's next record.
; In: IY, the slot; HL, the first code; A, its value.   Out: HL, the record; A, its code.
; For shared_tone.s, Z if the effect is over.
ct_pass_codes:
        push de                         ; 11
        ld e,a                          ; 4
        inc hl                          ; 6
        cp #EFFECT_AGAIN                ; 7
        jr nc,2$                        ; 12/7
      .if CT_EFFECT_LOOPS
        cp #EFFECT_LOOP                 ; 7
        jr z,1$                         ; 12/7
      .endif
        and #STILL_PLAYS                ; 7
        jr nz,5$                        ; 12/7
        ld a,IS_PSGLIBS_AT(iy)          ; 19    only PSGlib's effect goes on after its last sound
        or a                            ; 4
        jr z,3$                         ; 12/7
        inc e                           ; 4
        dec e                           ; 4
        jr nz,6$                        ; 12/7
        ld a,(ct_effect_laps)           ; 13
        or a                            ; 4
        jr nz,1$                        ; 12/7
        ld (ct_reserved),a              ; 13
        ld IS_PSGLIBS_AT(iy),a          ; 19
3$:     pop de                          ; 10
        ld a,#EFFECT_END                ; 7
        ret                             ; 10
2$:     ld a,(hl)                       ; 7
      .if LEAVES_OUT
        ld d,a                          ; 4
        inc hl                          ; 6
        ld a,(ct_abroad)                ; 13
        or a                            ; 4
        ld a,d                          ; 4
        jr z,.+3                        ; 12/7
        ld a,(hl)                       ; 7
      .endif
        inc REPEATS_AT(iy)              ; 23
        cp REPEATS_AT(iy)               ; 19
        jr nc,7$                        ; 12/7
        ld REPEATS_AT(iy),#0            ; 19
        inc hl                          ; 6
        jr 6$                           ; 12
7$:     ld a,e                          ; 4     the code is 32 more than the distance back to the record
        or #0xE0                        ; 7
        ld e,a                          ; 4
        ld d,#0xFF                      ; 7
        jr 4$                           ; 12
1$:     ld e,(hl)                       ; 7
        inc hl                          ; 6
        ld d,(hl)                       ; 7
4$:     add hl,de                       ; 11
6$:
      .if LEAVES_OUT
        inc hl                          ; 6
5$:     dec hl                          ; 6     back to the code, for leave_out_record
      .else
5$:
      .endif
        pop de                          ; 10
        ld a,(hl)                       ; 7
      .if LEAVES_OUT
        cp #EFFECT_TAIL                 ; 7
        ret nc                          ; 11/5
        push iy                         ; 15
        ld iy,#ct_ram                   ; 14
        leave_out_record
        pop iy                          ; 14
        ld a,(hl)                       ; 7
      .endif
      .if CT_SHORTCUT
        cp #EFFECT_CHANGE               ; 7
        ret nz                          ; 11/5
        inc hl                          ; 6
        ld a,(hl)                       ; 7
      .endif
      .if SHARES_TONES
        or a                            ; 4
      .endif
        ret                             ; 10
    .else
      .if CT_EFFECT_LOOPS
; ct_loop_effect: jump back.   In: HL, the jump.   Out: HL, where it leads; A, the code there.
ct_loop_effect:
        push de                         ; 11
        inc hl                          ; 6
        ld e,(hl)                       ; 7
        inc hl                          ; 6
        ld d,(hl)                       ; 7
        add hl,de                       ; 11
        pop de                          ; 10
        ld a,(hl)                       ; 7
        ret                             ; 10
      .endif
    .endif

ct_no_effect:
        .db EFFECT_END

; ct_find_slot: In: A, a tone.   Out: IY, its slot; HL, the next record there.   Clobbers: F.
ct_find_slot:
        ld iy,#ct_slot_0
        cp #1
        jr c,1$
        ld iy,#ct_slot_1
        jr z,1$
        ld iy,#ct_slot_2
1$:     ld l,RECORD_AT(iy)
        ld h,RECORD_AT+1(iy)
        ret

; ct_find_effect: In: A, an effect, or HL if there are over 256.
; Out: HL, its entry in ct_effects; or no carry if there is no such effect.   Clobbers: AF, DE.
ct_find_effect:
    .iflt CT_EFFECT_COUNT-256
        cp #CT_EFFECT_COUNT
        ret nc
    .endif
    .ifle CT_EFFECT_COUNT-256
        ld l,a
        ld h,#0
        ld de,#ct_effects
    .else
        ld de,#CT_EFFECT_COUNT
        or a
        sbc hl,de
        ret nc
        ld de,#ct_effects+(2*CT_EFFECT_COUNT)
    .endif
        add hl,hl
        add hl,de
        scf
        ret

; ct_play_effect: start an effect on a free channel, or on the weakest if that is no stronger than the effect.
; In: A, the effect, and L, its priority; with over 256 effects, HL and E.
; Out: A, the channel, or 255 if it is dropped.   Clobbers: AF, BC, DE, HL, IY.
ct_play_effect:
    .ifle CT_EFFECT_COUNT-256
        ld c,l
    .else
        ld c,e
    .endif
ct_play_effect_at_c:
        call ct_find_effect
        sbc a,a
        cpl
        ret nc
        lock
; In: HL, the entry in ct_effects; C, the priority; A, 0, or for one of PSGlib's the mask that it reserves plus $80.
ct_start_effect:
        with_effects_bank
        ld e,(hl)
        inc hl
        ld d,(hl)
    .if AGES_LAZILY
      .if CT_PSGLIB
        push af
      .endif
        ld hl,#ct_slot_0+PRIORITY_AT
        ld b,#3
3$:     ld a,(ct_age)
        add a,(hl)
        jr nc,4$
        sbc a,a
4$:     ld (hl),a
      .if CT_PSGLIB
        push de
        ld de,#SLOT_BYTES
        add hl,de
        pop de
      .else
        inc hl
        inc hl
        inc hl
      .endif
        djnz 3$
        xor a
        ld (ct_age),a
      .if CT_PSGLIB
        pop af
      .endif
    .endif
    .if CT_PSGLIB
        ld b,a
        or a
        jr z,1$
        ld a,(de)               ; the channels that the effect writes
        or b
        and #15|(1 << MASK_NONE)
        ld (ct_reserved),a
1$:     inc de
    .endif
    .if CT_TWIN_EFFECTS
        ex de,hl                ; the effect starts with the distance to its records for the other region
        ld e,(hl)
        inc hl
        ld d,(hl)
        inc hl
        ld a,(ct_pace)
        or a
        jr z,.+3
        add hl,de
        ex de,hl
    .endif
    .if CT_EFFECT_CHORDS
; An effect with several tones has records for each. The header of all but the last has the distance to the next.
2$:     ld a,(de)
        rlca
        jr nc,ct_start_tone
        ex de,hl
        inc hl
        ld e,(hl)
        inc hl
        ld d,(hl)
        inc hl
        ex de,hl
        add hl,de
        push hl
        push bc
        call ct_start_tone
        pop bc
        pop de
        jr 2$
    .endif

; In: DE, one tone's header, if they have any; C, the priority; with PSGlib's calls B, that A.
ct_start_tone:
    .if CT_EFFECT_HEADERS
        ld a,(de)
        inc de
      .if CT_PSGLIB
        bit 7,b
        jr z,1$
        and #3                  ; the tone that it is written for
        call ct_take_slot
        dec IS_PSGLIBS_AT(iy)
        ret
1$:     rrca
        rrca
        and #3
      .endif
    .endif
    .if CT_SONG_ORDERS
        ld hl,#ct_order
      .if CT_EFFECT_HEADERS
        add a,(hl)
      .else
        ld a,(hl)
      .endif
    .endif
        ld hl,#ct_orders
    .if CT_EFFECT_HEADERS|CT_SONG_ORDERS
        add a,l
        ld l,a
        jr nc,2$
        inc h
2$:
    .endif
    .if CT_EMPTY_EFFECTS
        ld a,(de)
        and #STILL_PLAYS
        cpl
        ret z
    .endif
; The order has two bits for each tone, from the one that costs the music least, and then two ones. D has what is
; left of it, and E the weakest tone so far, whose priority is B.
        push de
        ld d,(hl)
        ld e,#255
        ld b,c
3$:     ld a,d
        and #3
        cp #3
        jr z,5$
        srl d
        srl d
        call ct_find_slot
    .if CT_PSGLIB
        bit 0,IS_PSGLIBS_AT(iy) ; PSGlib's effect keeps its tones
        jr nz,3$
    .endif
        ld l,(hl)
        ld h,a
        ld a,l
        and #STILL_PLAYS
        jr z,6$
        ld a,PRIORITY_AT(iy)
        cp b
        jr c,3$
        ld b,a
        ld e,h
        jr 3$
5$:     ld h,e
6$:     ld a,h
        pop de
        inc h
        ret z
; ct_take_slot: In: A, the tone; DE, the first record; C, the priority.   Out: IY, the slot.   Clobbers: F, DE, HL.
ct_take_slot:
        call ct_find_slot
        ld PRIORITY_AT(iy),c
        ex de,hl
; ct_set_slot: give a slot another effect, or none.   In: IY; HL, the first record.   Clobbers: F, HL.
ct_set_slot:
        ld RECORD_AT(iy),l
        ld RECORD_AT+1(iy),h
    .if CT_PSGLIB
        ld REPEATS_AT(iy),#0
        inc IS_PSGLIBS_AT(iy)
        ld IS_PSGLIBS_AT(iy),#0
        ret nz
        ld hl,#ct_reserved
        ld (hl),#0
    .endif
        ret

; ct_stop_effect: end an effect, wherever it plays.
; In: A, the effect or CT_EVERY_EFFECT; with over 256 effects, HL.   Clobbers: AF, BC, DE, HL, IY.
ct_stop_effect:
    .iflt CT_EFFECT_COUNT-256
        cp #255
        jr z,ct_stop_effects
    .endif
    .ifgt CT_EFFECT_COUNT-256
        ld a,h
        and l
        inc a
        jr z,ct_stop_effects
    .endif
        call ct_find_effect
        ret nc
        lock
        ld c,(hl)
        inc hl
        ld b,(hl)
        inc hl
        ld e,(hl)
        inc hl
        ld d,(hl)
        jr ct_free_slots_within

; ct_stop_effects: end them all.   Clobbers: AF, BC, DE, HL, IY.
ct_stop_effects:
        lock
ct_free_slots:
        ld bc,#0
        ld d,#0xFF              ; past any record
; Frees the slots whose records lie from BC up to DE.
ct_free_slots_within:
        ld a,#3
1$:     dec a
        ret m
        call ct_find_slot
        or a
        sbc hl,bc
        jr c,1$
        add hl,bc
        sbc hl,de
        jr nc,1$
        ld hl,#ct_no_effect
        call ct_set_slot
        jr 1$
