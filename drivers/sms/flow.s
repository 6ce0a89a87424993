; Songs as chains of parts: songs that branch, and songs in a driver with several players.
;
; A song's flow is a graph of nodes, which docs/sms/format.md specifies. A node plays a part, or decides between two
; other nodes. ct_ticks counts the part down, and in its last tick the flow is followed to the next part. If there is
; none, the part's own stream ends or loops the song.

FLOW_END = 0
FLOW_CHANCE = 1
FLOW_INTENSITY = 2
FLOW_LOOPS_LEFT = 3
FLOW_PLAY = 4

; ct_music_frame, whose label is in update.s, falls in here.
    .if CT_PLAYERS
        ld hl,(ct_player)               ; 16
      .if CT_BANKS
        call ct_call_in_bank            ; 17
      .else
        call ct_jump                    ; 17
      .endif
    .else
        call pl_tick                    ; 17
    .endif
        ld hl,#ct_ticks                 ; 10
        dec (hl)                        ; 11
        ret nz                          ; 11/5
        inc hl                          ; 6
        dec (hl)                        ; 11
        ret nz                          ; 11/5
        ld hl,(ct_node)                 ; 16
    .if CT_ENTRIES
        ld a,(hl)                       ; 7     0 if the next part goes on with the same section
        inc hl                          ; 6
        or a                            ; 4
        jr z,ct_follow_link             ; 12/7
        ld de,(ct_entry)                ; 20
        ld a,d                          ; 4
        or e                            ; 4
        jr z,ct_follow_link             ; 12/7
        ld hl,#0                        ; 10
        ld (ct_entry),hl                ; 16
        ex de,hl                        ; 4
        jr ct_follow                    ; 12
    .endif
; ct_follow_link: ct_follow, for the node whose address is at HL.
ct_follow_link:
        ld a,(hl)                       ; 7
        inc hl                          ; 6
        ld h,(hl)                       ; 7
        ld l,a                          ; 4

; ct_follow: take the decisions from a node on, and start the part that they lead to.
; In: HL, the node.   Clobbers: AF, BC, DE, HL, IY.
ct_follow:
        ld a,(hl)                       ; 7
        inc hl                          ; 6
        or a                            ; 4
        ret z                           ; 11/5  FLOW_END
        ld c,(hl)                       ; 7     BC is a part's ticks, or a decision's threshold
        inc hl                          ; 6
        ld b,(hl)                       ; 7
        inc hl                          ; 6
    .if CT_CHANCE|CT_INTENSITY|CT_PSGLIB
        cp #FLOW_PLAY                   ; 7
        jr c,ct_decide                  ; 12/7
    .endif
        ld (ct_ticks),bc                ; 20
    .if CT_BANKS
        ld a,(hl)                       ; 7
        inc hl                          ; 6
        ld (ct_bank),a                  ; 13
    .endif
        ld e,(hl)                       ; 7
        inc hl                          ; 6
        ld d,(hl)                       ; 7
        inc hl                          ; 6
        ld (ct_node),hl                 ; 16
        ex de,hl                        ; 4     HL is the part
    .if CT_BANKS
        ld de,#ct_start_in_bank         ; 10
        ex de,hl                        ; 4
        ; Falls into ct_call_in_bank, with the part in DE.

; ct_call_in_bank: call the routine at HL with the music's bank mapped, and then put the game's bank back.
; Clobbers: AF, and what the routine does.
ct_call_in_bank:
        ld a,(SLOT_2_BANK)              ; 13
        push af                         ; 11
        ld a,(ct_bank)                  ; 13
        ld (SLOT_2_BANK),a              ; 13
        call ct_jump                    ; 17
        pop af                          ; 10
        ld (SLOT_2_BANK),a              ; 13
        ret                             ; 10

; ct_start_in_bank: start a part, once its bank is mapped.   In: DE, the part.
ct_start_in_bank:
        ex de,hl                        ; 4
    .endif
    .if CT_PLAYERS
        ; The part at HL starts with the address of its player's pl_start.
        ld e,(hl)                       ; 7
        inc hl                          ; 6
        ld d,(hl)                       ; 7
        inc hl                          ; 6
        push de                         ; 11
        ret                             ; 10    jumps to that address
; ct_jump: calling this calls the routine at HL.
ct_jump:
        jp (hl)                         ; 4
    .else
        jp pl_start                     ; 10
    .endif

    .if CT_CHANCE|CT_INTENSITY|CT_PSGLIB
; ct_decide: get the number that a decision tests, into HL. Follow the node's second link if that number has reached
; the threshold, and otherwise its first.   In: A, the node's kind; BC, the threshold; HL, the links.
ct_decide:
        push hl                         ; 11
        ld hl,#0                        ; 10
      .if CT_INTENSITY
        cp #FLOW_INTENSITY              ; 7
        jr nz,1$                        ; 12/7
        ld a,(ct_intensity)             ; 13
        ld l,a                          ; 4
        jr 4$                           ; 12
1$:
      .endif
      .if CT_PSGLIB
        cp #FLOW_LOOPS_LEFT                    ; 7
        jr nz,2$                        ; 12/7
        count_loop 4$
        inc l                           ; 4     1 if the song is to loop again
        jr 4$                           ; 12
2$:
      .endif
      .if CT_CHANCE
        ld hl,(ct_random)               ; 16    a xorshift would never leave 0
        ld a,h                          ; 4
        or l                            ; 4
        jr nz,3$                        ; 12/7
        inc l                           ; 4
3$:     ld a,h                          ; 4     HL ^= HL << 7
        rra                             ; 4
        ld a,l                          ; 4
        rra                             ; 4
        ld d,a                          ; 4
        sbc a,a                         ; 4
        and #0x80                       ; 7
        xor l                           ; 4
        ld l,a                          ; 4
        ld a,d                          ; 4
        xor h                           ; 4
        ld h,a                          ; 4
        srl a                           ; 8     HL ^= HL >> 9
        xor l                           ; 4
        ld l,a                          ; 4
        xor h                           ; 4     HL ^= HL << 8
        ld h,a                          ; 4
        ld (ct_random),hl               ; 16
      .endif
4$:     or a                            ; 4     clears the carry
        sbc hl,bc                       ; 15
        pop hl                          ; 10
        jp c,ct_follow_link             ; 10
        inc hl                          ; 6
        inc hl                          ; 6
        jp ct_follow_link               ; 10
    .endif

    .if CT_INTENSITY
; ct_set_intensity: pick variants and layers from the next section on.   In: A.   Clobbers: nothing.
ct_set_intensity:
        ld (ct_intensity),a
        ret
    .endif

    .if CT_CHANCE
; ct_seed: seed the random choices.   In: HL.   Clobbers: nothing.
ct_seed:
        ld (ct_random),hl
        ret
    .endif

    .if CT_ENTRIES
; ct_go_to: go to an entry when the section ends, unless it is another song's.
; In: A, the entry.   Clobbers: AF, DE, HL.
ct_go_to:
        cp #CT_ENTRY_COUNT
        ret nc
        ld e,a
        ld d,#0
        ld hl,#ct_entries               ; each has its song's number, and its node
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
