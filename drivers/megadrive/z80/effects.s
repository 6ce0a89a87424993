
; The voices of sampled effects. Their rings are played at the clock's place, all the time. So an effect begins with
; silence, in which its voice is switched on, and ends with silence, in which its ring runs low and it is switched off.

; Values of z_needed_N: the bytes that a ring must have, plus CT_GRANULE. 0 is for a voice that is off.
PLAYING_NEEDS = 24 + CT_GRANULE
z_ending_needs == CT_LEAD_IN + CT_GRANULE       ; all that is left is then silence, or about to be replaced
STARTING_BYTES = 96                     ; with which a voice lasts through the blank
STARTING = 255                          ; so that `tend` is always called

; switch: set the page of an effect's ring, or ZEROS. `more` cycles follow in the same step.
        .macro switch n, page, more
        .ifeq n - 1
        step 11+more
        .db 0xFD, 0x26, page            ; ld iyh,#page
        .else
        step 33+more
        ld a,#page
        ld (z_second_ring),a
        ld (clipped_second_ring),a
        .endif
        .endm

; silence: switch an effect off, and clear its level.
        .macro silence n
        switch n, ZEROS, 15
        exx
        .ifeq n - CT_EFFECT_VOICES
        ld c,#0
        .else
        ld b,#0
        .endif
        exx
        .endm

        .macro effect_voice n
MAILBOX = z_effect_'n
        entry fill_'n                   ; In: E its rank
        decide 27
        ld a,(z_no_order_'n)
        inc a
        goto_unless z, start_'n
        step 19
        ld a,e
        cpl
        and #-CT_GRANULE & 0xFF
        ld c,a                          ; the ring's room
        burst effect_'n, EFFECT_RING_'n, filled_'n, spent_'n
        decide 49
        ld de,(effect_'n'_end)
        or a
        sbc hl,de
        goto_unless z, main

is_rough = 1
        go_on_at spent_'n
        next_bank effect_'n, ended_'n, entered_'n, refill_'n

        entry refill_'n
        decide 49
        ld a,(filled_'n)
        .db 0xFD, 0x95                  ; sub iyl
        add a,#CT_GRANULE
        ld e,a
        cp #256 - SHORTEST_BURST
        goto_unless c, main
        goto fill_'n

        entry start_'n
        step 50
        ld a,#0xFF
        ld (z_no_order_'n),a
        ld (z_needed_'n),a                ; STARTING
        xor a
        ld (z_sated_'n),a
        silence n
        decide 27
        ld a,(MAILBOX+MAIL_ADDRESS+1)   ; 0 stops the voice
        or a
        goto_unless nz, off_'n
        take effect_'n, MAILBOX
        step 48
        read_clock
        add a,#CT_GRANULE
        and #-CT_GRANULE & 0xFF
        ld (filled_'n),a
        ld (z_started_'n),a
        goto entered_'n

        entry ended_'n
        take_loop effect_'n, MAILBOX, ending_'n
        goto entered_'n

        entry ending_'n
        step 20
        ld a,#0xFF
        ld (z_sated_'n),a
        decide 27
        ld a,(z_needed_'n)
        inc a
        goto_unless nz, main
        step 20
        ld a,#z_ending_needs
        ld (z_needed_'n),a
        goto main

; tend: switch a starting effect on once the clock is in its opening silence, or start it again if that has passed.
; Switch a playing one off, and start it again if it loops, as then only a long DMA can have emptied its ring.
        entry tend_'n
        decide 27
        ld a,(z_needed_'n)
        inc a
        goto_unless z, stop_'n
        decide 27
        ld a,(z_no_order_'n)
        inc a
        goto_unless z, off_'n
        decide 32
        read_clock
z_started_'n = . + 1
        sub #0
        cp #256 - CT_GRANULE
        goto_unless c, rejoin_'n
        step 17
        ld hl,#z_started_'n
        ld e,(hl)
        decide 33
        read_clock
        sub e
        ld l,a
        cp #CT_LEAD_IN - 9              ; switching it on takes a few pairs more
        goto_unless c, again_'n
        decide 46
        ld a,l
        add a,#STARTING_BYTES
        ld l,a
        ld a,(filled_'n)
        sub e
        cp l
        goto_unless nc, rejoin_'n
        switch n, EFFECT_RING_'n, 0
        step 40
        ld a,(z_sated_'n)
        and #z_ending_needs - PLAYING_NEEDS
        add a,#PLAYING_NEEDS
        ld (z_needed_'n),a
        goto rejoin_'n

        entry rejoin_'n
        arrive TENDED_'n-38
        ld a,(filled_'n)
        .db 0xFD, 0x95                  ; sub iyl
        add a,#CT_GRANULE
        jp tended_'n

        entry stop_'n
        silence n
        decide 27
        ld a,(MAILBOX+MAIL_LOOP_ADDRESS+1)
        or a
        goto_unless nz, off_'n
        go_on_at again_'n
        step 20
        ld a,#z_order - CT_GRANULE      ; it has waited already
        ld (z_no_order_'n),a
        go_on_at off_'n
        step 34
        xor a
        ld (z_needed_'n),a
        dec a
        ld (z_sated_'n),a
        goto main

is_rough = 0
filled_'n: .db 0
effect_'n'_bank: .db 0, 0
effect_'n'_address: .dw 0
effect_'n'_end: .dw 0
effect_'n'_last_end: .dw 0
z_effect_'n:: .db 0, 0, 0, 0, 0, 0, 0, 0, 0     ; its mailbox
        .endm

        effect_voice 1
        .ifeq CT_EFFECT_VOICES - 2
        effect_voice 2
        .endif
