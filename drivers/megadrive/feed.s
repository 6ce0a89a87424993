
/* Following a song's flow, and feeding the Z80 with its segments.

   The Z80 always has the next segment waiting in its mailbox, so the 68000 need only poll it now and then. That
   means deciding a segment ahead: `here` is the state of the flow before that decision, and `ahead` the state
   after it. When the Z80 takes the segment, `ahead` becomes `here`. If the game changes the intensity, the seed or
   the entry before then, the mailbox is emptied, and the decision is taken again from `here`. */

        .equ LONGEST_POLL_INTERVAL, 60  /* in frames; polls are rare, as each shifts the samples against the DAC's
                                           grid */

        .if CT_HAS_STREAMS
/* feed: poll the Z80, and fill its mailbox if that is empty or stale. If the Z80 is restarting or is just reading
   the mailbox, try again in the next frame.   In: A1.   Clobbers: D0, D1, A0. */
feed:   movem.l %d2-%d3/%a2,-(%sp)
        clr.b wait(%a1)
        lea Z80+z_quiet,%a0
        lea BUS_REQUEST,%a2
        save_z80 %a2,%d1
        hold_z80 %a2
        btst #1,z_restart-z_quiet(%a0)
        bne.s 5f
        move.b (%a0)+,%d3               /* z_quiet */
        move.b (%a0)+,%d1               /* z_state */
        cmpi.b #TAKING,%d1
        beq.s 5f
        move.b (%a0)+,%d2               /* z_taken */
        move.b mailbox_stale(%a1),%d0
        beq.s 1f
        move.b %d2,(%a0)                /* z_ticket = z_taken, which empties the mailbox */
1:      count_hold 94,z_ticket
        restore_z80 %a2,%d1
        tst.b posted(%a1)
        beq.s 3f
        cmp.b ticket(%a1),%d2
        beq.s 2f                        /* the Z80 has taken the segment */
        move.b poll_interval(%a1),wait(%a1)
        tst.b %d0
        beq.s 4f
        bra.s 3f
2:      move.l ahead(%a1),here(%a1)
        move.l ahead+4(%a1),here+4(%a1)
        move.w ahead+8(%a1),here+8(%a1)
        tst.b entry_posted(%a1)
        beq.s 3f
        clr.l entry(%a1)                /* the entry that the game asked for has begun */
3:      bsr.s post_next
4:      movem.l (%sp)+,%d2-%d3/%a2
        rts
5:      restore_z80 %a2,%d1
        bra.s 4b

/* post_next: decide what comes next, and put it in the mailbox. If the song ends there, mark it as over once the
   Z80 has played all that it has.
   In: D1.b z_state, D2.b z_taken, D3.b z_quiet, A1; `wait` is 0.   Clobbers: D0-D3, A0, A2. */
post_next:
        clr.b mailbox_stale(%a1)
        clr.w posted(%a1)               /* also clears entry_posted */
        addq.b #1,%d2
        move.b %d2,ticket(%a1)
        movea.l ct_data_address(%pc),%a2
        bsr.s decide
        move.w %d0,ahead+place_kind(%a1)
        bne.w post_segment              /* NODE_END is 0 */
        move.b #LONGEST_POLL_INTERVAL,wait(%a1)
        or.b paused(%a1),%d1            /* 0 if the Z80 is WAITING and is not paused */
        bne.s 1f
        tst.b %d3
        seq active(%a1)
        .if CT_MIXES
        st remix(%a1)                   /* effects get their own speed back */
        .endif
1:      rts
        .endif

        .if CT_HAS_STREAMS+CT_HAS_FM_FLOW
/* decide: follow the decisions from `here`, or from the game's entry if a section has ended, to a node that plays
   or ends.   In: A2 the data, A1.
   Out: D0.w that node's kind, A0 the rest of it; the new random state in `ahead`.   Clobbers: D2. */
decide: move.w here+place_random(%a1),ahead+place_random(%a1)
        move.l here+place_node(%a1),%d0
        cmpi.w #NODE_PLAY_LAST,here+place_kind(%a1)
        bne.s 1f
        move.l entry(%a1),%d2
        beq.s 1f
        move.l %d2,%d0
        st entry_posted(%a1)
1:      lea 0(%a2,%d0.l),%a0
        move.w (%a0)+,%d0
        cmpi.w #NODE_CHANCE,%d0
        bcs.s 5f
        beq.s 2f
        moveq #0,%d2
        move.b intensity(%a1),%d2
        bra.s 4f
2:      move.w ahead+place_random(%a1),%d2      /* a xorshift by 7, 9 and 8, which would never leave 0 */
        bne.s 3f
        moveq #1,%d2
3:      move.w %d2,%d0
        lsl.w #7,%d0
        eor.w %d0,%d2
        move.w %d2,%d0
        lsr.w #8,%d0
        lsr.w #1,%d0
        eor.w %d0,%d2
        move.w %d2,%d0
        lsl.w #8,%d0
        eor.w %d0,%d2
        move.w %d2,ahead+place_random(%a1)
4:      cmp.w (%a0)+,%d2                /* D2 is the intensity or the random number */
        bcs.s 6f
        addq.l #4,%a0
6:      move.l (%a0),%d0
        bra.s 1b
5:      rts
        .endif

        .if CT_HAS_STREAMS
/* map_segment: map a segment's page of ROM, unless it is mapped already, into the slot that the Z80 is not
   reading.
   In: D0 the segment's place in ROM, D1.b z_state, A2 the data, A1.
   Out: D0 its address; or the carry set, if there is only one slot and that is still in use.
   Clobbers: D1-D3, A2. */
map_segment:
        move.l %d0,%d2
        swap %d2
        lsr.w #3,%d2                    /* D2 is the page, of 512 KB */
        moveq #0,%d3
        move.b here+place_slot(%a1),%d3
        cmp.b here+place_page(%a1),%d2
        beq.s 1f
        neg.b %d3                       /* the other slot is the sum of both, less this one */
        add.b data_slots(%a2),%d3
        add.b data_slots+1(%a2),%d3
        cmp.b here+place_slot(%a1),%d3
        bne.s 1f
        neg.b %d1                       /* sets the carry unless the Z80 is WAITING */
        bcs.s 2f
1:      move.b %d2,ahead+place_page(%a1)
        move.b %d3,ahead+place_slot(%a1)
        add.w %d3,%d3
        lea MAPPER,%a2
        move.b %d2,0(%a2,%d3.w)
        lsl.w #2,%d3
        swap %d3
        andi.l #0x7FFFF,%d0
        or.l %d3,%d0                    /* this also clears the carry */
2:      rts

/* post_segment: put a segment in the Z80's mailbox, with a new ticket. If it cannot be mapped yet, nothing is
   posted, and the next frame tries again.
   In: A0 the rest of its node, A2 the data, D1.b z_state, A1.   Clobbers: D0-D3, A0, A2. */
post_segment:
        move.l data_streams(%a2),%d0
        add.l (%a0)+,%d0
        tst.b data_slots(%a2)
        beq.s 1f
        bsr.s map_segment
        bcs.w 4f
1:      move.l (%a0)+,%d1               /* D0 is the segment's address, and D1 its length */
        move.l (%a0),ahead+place_node(%a1)
        moveq #LONGEST_POLL_INTERVAL,%d2 /* poll after a frame for each kilobyte, which lasts over three frames */
        cmpi.l #LONGEST_POLL_INTERVAL*1024,%d1
        bcc.s 2f
        move.w %d1,%d2
        rol.w #6,%d2
        andi.w #63,%d2
2:      move.b %d2,poll_interval(%a1)
        st posted(%a1)
        bsr.s describe_segment
        move.l %a1,%d2
        lea ticket(%a1),%a1
        lea Z80+z_ticket,%a0
        lea BUS_REQUEST,%a2
        save_z80 %a2,%d0
        hold_z80 %a2
        .rept 7                         /* the ticket, and the mailbox after it */
        move.b (%a1)+,(%a0)+
        .endr
        count_hold 95,z_ticket+7
        restore_z80 %a2,%d0
        movea.l %d2,%a1
4:      rts
        .endif

/* split_address: store the bank of 32 KB that an address lies in, and turn the register into the address in the Z80's
   window. */
        .macro split_address register, bank
        add.l \register,\register
        swap \register
        move.b \register,\bank
        swap \register
        lsr.w #1,\register
        ori.w #0x8000,\register
        .endm

/* describe_segment: fill in `mailbox`, where the low byte of an address comes first.
   In: D0 the segment's address, D1 its length, A1.   Clobbers: D0, D1. */
describe_segment:
        add.l %d0,%d1
        subq.l #1,%d1
        split_address %d0,mailbox(%a1)
        split_address %d1,mailbox+1(%a1)
        addq.w #1,%d1
        rol.w #8,%d0
        rol.w #8,%d1
        move.w %d0,mailbox+2(%a1)
        move.w %d1,mailbox+4(%a1)
        rts
