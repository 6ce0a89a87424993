; Songs as chains of parts: those that branch, and those in banks. Each part's stream ends the song by itself,
; unless another is started in its last frame.

FLOW_END = 0
FLOW_CHANCE = 1
FLOW_INTENSITY = 2
FLOW_LAP = 3
FLOW_PLAY = 4

; This is ct_music_frame.
    .if CT_BANKS
        ld hl,(ct_player)
        call ct_call_in_bank
    .else
        call pl_tick
    .endif
        ld hl,#ct_ticks
        dec (hl)
        ret nz
        inc hl
        dec (hl)
        ret nz
        ld hl,(ct_node)
    .if CT_ENTRIES
        ld a,(hl)               ; 0 if the next part only goes on with the section
        inc hl
        or a
        jr z,ct_follow_link
        ld de,(ct_entry)
        ld a,d
        or e
        jr z,ct_follow_link
        ld hl,#0
        ld (ct_entry),hl
        ex de,hl
        jr ct_follow
    .endif
ct_follow_link:
        ld a,(hl)
        inc hl
        ld h,(hl)
        ld l,a

; ct_follow: take the decisions from a node on, and start the part that they lead to.
; In: HL, the node.   Clobbers: AF, BC, DE, HL, IY.
ct_follow:
        ld a,(hl)
        inc hl
        or a
        ret z
        ld c,(hl)
        inc hl
        ld b,(hl)
        inc hl
    .if CT_CHANCE|CT_INTENSITY|CT_PSGLIB
        cp #FLOW_PLAY
        jr c,ct_decide
    .endif
        ld (ct_ticks),bc
    .if CT_BANKS
        ld a,(hl)
        inc hl
        ld (ct_bank),a
    .endif
        ld e,(hl)
        inc hl
        ld d,(hl)
        inc hl
        ld (ct_node),hl
        ex de,hl
    .if CT_BANKS
        ld de,#ct_start_in_bank
        ex de,hl
        ; Falls through.

; ct_call_in_bank: call HL with the music's bank in slot 2, and put the game's back.
ct_call_in_bank:
        ld a,(SLOT_2_BANK)
        push af
        ld a,(ct_bank)
        ld (SLOT_2_BANK),a
        call ct_jump
        pop af
        ld (SLOT_2_BANK),a
        ret

; In a bank, a part starts with the address of that bank's pl_start.   In: DE, the part.
ct_start_in_bank:
        ex de,hl
        ld e,(hl)
        inc hl
        ld d,(hl)
        inc hl
        push de
        ret
ct_jump:
        jp (hl)
    .else
        jp pl_start
    .endif

    .if CT_CHANCE|CT_INTENSITY|CT_PSGLIB
; Goes on at the second link if the number that the node asks for is BC or more.
ct_decide:
        push hl
        ld hl,#0
      .if CT_INTENSITY
        cp #FLOW_INTENSITY
        jr nz,1$
        ld a,(ct_intensity)
        ld l,a
        jr 4$
1$:
      .endif
      .if CT_PSGLIB
        cp #FLOW_LAP
        jr nz,2$
        ld de,(ct_laps)
        ld a,e
        or a
        jr z,4$
        sub d
        ld (ct_laps),a
        ld l,d                  ; 2 for a counted lap
        inc l
        dec d
        jr z,4$
        ld l,e                  ; else 1 from ct_play, or 2 from PSGPlay
        jr 4$
2$:
      .endif
      .if CT_CHANCE
        ld hl,(ct_dice)         ; a xorshift by 7, 9 and 8, which must not start from 0
        ld a,h
        or l
        jr nz,3$
        inc l
3$:     ld a,h
        rra
        ld a,l
        rra
        ld d,a
        sbc a,a
        and #0x80
        xor l
        ld l,a
        ld a,d
        xor h
        ld h,a
        srl a
        xor l
        ld l,a
        xor h
        ld h,a
        ld (ct_dice),hl
      .endif
4$:     or a
        sbc hl,bc
        pop hl
        jp c,ct_follow_link
        inc hl
        inc hl
        jp ct_follow_link
    .endif

    .if CT_INTENSITY
; ct_set_intensity: pick variants and layers from the next section on.   In: A.
ct_set_intensity:
        ld (ct_intensity),a
        ret
    .endif

    .if CT_CHANCE
; ct_seed: seed the random choices.   In: HL.
ct_seed:
        ld (ct_dice),hl
        ret
    .endif

    .if CT_ENTRIES
; ct_go_to: go to an entry of this song when the section ends.   In: A.   Clobbers: AF, DE, HL.
ct_go_to:
        cp #CT_ENTRY_COUNT
        ret nc
        ld e,a
        ld d,#0
        ld hl,#ct_entries
        add hl,de
        add hl,de
        add hl,de
        ld a,(ct_song)
        cp (hl)
        ret nz
        inc hl
        ld e,(hl)
        inc hl
        ld d,(hl)
        ld (ct_entry),de
        ret
    .endif
