; Starting and stopping effects, and the codes between their records.
;
; Each of the three tone channels has a slot, which holds an effect's priority and the address of its next record. A
; free slot points at an EFFECT_END. The mixer plays one record of each slot in each frame. A record says all that it
; wants of the noise, so the strongest effect can take the noise over in any frame. An effect with several tones has a
; stream of records for each, and each stream takes a slot. docs/sms/format.md specifies the bytes.

    .if CT_PSGLIB
; ct_pass_codes: act on the codes that stand before an effect's next record: a repeat, a loop, the end of its sound,
; or a record to leave out.   In: IY, the slot; HL, the first code's address; A, that code.
; Out: HL, the record; A, its first byte, or EFFECT_END. With SHARES_TONES, Z is set if the effect is over.
ct_pass_codes:
        push de                         ; 11
        ld e,a                          ; 4
        inc hl                          ; 6
        cp #EFFECT_REPEAT               ; 7
        jr nc,2$                        ; 12/7
      .if CT_EFFECT_LOOPS
        cp #EFFECT_LOOP                 ; 7
        jr z,1$                         ; 12/7
      .endif
        and #STILL_PLAYS                ; 7
        jr nz,5$                        ; 12/7  a code from 1 to 7
        ld a,IS_PSGLIBS_AT(iy)          ; 19    only PSGlib's effect goes on after its last sound
        or a                            ; 4
        jr z,3$                         ; 12/7
        inc e                           ; 4     inc, dec: is the code EFFECT_OPTIONAL_LOOP, which is 0?
        dec e                           ; 4
        jr nz,6$                        ; 12/7
        ld a,(ct_effect_is_looped)      ; 13
        or a                            ; 4
        jr nz,1$                        ; 12/7
        ld (ct_reserved),a              ; 13    A is 0: the effect is over, and gives its channels back
        ld IS_PSGLIBS_AT(iy),a          ; 19
3$:     pop de                          ; 10    Z is set on both ways here
        ld a,#EFFECT_END                ; 7
        ret                             ; 10
2$:     ld a,(hl)                       ; 7     a repeat, and this is its count
      .if LEAVES_OUT
        ld d,a                          ; 4
        inc hl                          ; 6
        ld a,(ct_other_region)                ; 13
        or a                            ; 4
        ld a,d                          ; 4
        jr z,.+3                        ; 12/7  skips the next instruction, which takes the count for 50 Hz
        ld a,(hl)                       ; 7
      .endif
        inc REPEATS_AT(iy)              ; 23
        cp REPEATS_AT(iy)               ; 19
        jr nc,7$                        ; 12/7
        ld REPEATS_AT(iy),#0            ; 19
        inc hl                          ; 6
        jr 6$                           ; 12
7$:     ld a,e                          ; 4     the code less 32 is the distance back to the record
        or #0xE0                        ; 7
        ld e,a                          ; 4
        ld d,#0xFF                      ; 7
        jr 4$                           ; 12
1$:     ld e,(hl)                       ; 7     a loop, and this is its distance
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
        or a                            ; 4     clears Z
      .endif
        ret                             ; 10
    .else
      .if CT_EFFECT_LOOPS
; ct_loop_effect: follow an effect's loop.
; In: HL, its EFFECT_LOOP.   Out: HL, where that leads; A, the byte there.   Clobbers: F.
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

; What a slot points at when it is freed.
ct_no_effect:
        .db EFFECT_END

; ct_find_slot: find a tone's slot.   In: A, the tone.   Out: IY, its slot; HL, the next record there.   Clobbers: F.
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

; ct_find_effect: look an effect up.   In: A, the effect, or HL if there are over 256.
; Out: carry set, and HL its entry in ct_effects; or carry clear if there is no such effect.   Clobbers: DE.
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
        ld de,#ct_effects+(2*CT_EFFECT_COUNT) ; adds back what the sbc has taken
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
        sbc a,a                         ; these two give 0, or 255 for no such effect, and keep the carry
        cpl
        ret nc
        lock
; ct_start_effect: bring the slots' priorities up to date, and start each of an effect's streams.
; In: HL, its entry in ct_effects; C, the priority; A, 0, or for an effect of PSGlib's $80 plus the mask to reserve.
; Out and clobbers: as ct_play_effect.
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
        sbc a,a                         ; stops at 255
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
    .if CT_SECOND_EFFECT_SET
        ex de,hl                ; the effect starts with the distance to its records for the other region
        ld e,(hl)
        inc hl
        ld d,(hl)
        inc hl
        ld a,(ct_pace)
        or a
        jr z,.+3                        ; skips the next instruction
        add hl,de
        ex de,hl
    .endif
    .if CT_MULTI_TONE_EFFECTS
; Each stream but the last starts with a byte that has bit 7 set, and then the distance to the next stream.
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

; ct_start_tone: choose a slot for one stream of an effect, and start it there.
; In: DE, the stream, from its header if streams have one; C, the priority; with PSGlib's calls, B, the A that
; ct_start_effect was given.   Out: A, the tone, or 255 if the stream is dropped.   Clobbers: F, B, DE, HL, IY.
ct_start_tone:
    .if CT_EFFECT_HEADERS
        ld a,(de)
        inc de
      .if CT_PSGLIB
        bit 7,b
        jr z,1$
        and #3                  ; PSGlib's effect takes the tone that it is written for
        call ct_take_slot
        dec IS_PSGLIBS_AT(iy)           ; from 0 to 255
        ret
1$:     rrca
        rrca
        and #3                          ; which of the song's orders the effect takes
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
        cpl                             ; 255 for an effect that is empty; this keeps Z
        ret z
    .endif
; Try the tones in the song's order, and take the first that is free, or else the weakest that is no stronger than the
; new effect. An order has two bits for each tone, from the one that the music misses least, and then two ones.
; Registers:   D what is left of the order;   E the weakest tone so far, or 255;   B its priority;   H this tone.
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
        inc h                           ; was it 255?
        ret z
; ct_take_slot: put a stream into a tone's slot.
; In: A, the tone; DE, the first record; C, the priority.   Out: IY, the slot.   Clobbers: F, DE, HL.
ct_take_slot:
        call ct_find_slot
        ld PRIORITY_AT(iy),c
        ex de,hl
; ct_set_slot: point a slot at a record. If it had PSGlib's effect, that gives its channels back.
; In: IY, the slot; HL, the record, or ct_no_effect.   Clobbers: F, HL.
ct_set_slot:
        ld RECORD_AT(iy),l
        ld RECORD_AT+1(iy),h
    .if CT_PSGLIB
        ld REPEATS_AT(iy),#0
        inc IS_PSGLIBS_AT(iy)           ; Z if it was 255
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
        ld c,(hl)                       ; the effect's records lie from its own address up to the next effect's
        inc hl
        ld b,(hl)
        inc hl
        ld e,(hl)
        inc hl
        ld d,(hl)
        jr ct_free_slots_within

; ct_stop_effects: end every effect.   Clobbers: AF, BC, DE, HL, IY.
ct_stop_effects:
        lock
ct_free_slots:
        ld bc,#0
        ld d,#0xFF              ; past any record
; ct_free_slots_within: free each slot whose next record lies from BC up to, but not at, DE.   Clobbers: AF, HL, IY.
ct_free_slots_within:
        ld a,#3
1$:     dec a
        ret m
        call ct_find_slot
        or a
        sbc hl,bc
        jr c,1$
        add hl,bc                       ; restores HL, and leaves the carry clear
        sbc hl,de
        jr nc,1$
        ld hl,#ct_no_effect
        call ct_set_slot
        jr 1$
