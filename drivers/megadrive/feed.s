
/* The song's flow. The Z80 always has the next segment in its box, so the 68000 need only look now and then,
   and takes the segment back if the game changes its mind. */

        .equ MOST_PATIENCE, 60          /* each look shifts the samples against the DAC's grid */

/* feed: looks at the Z80, and fills its box if that is empty.   Clobbers: D0, D1, A0. */
feed:   movem.l %d2-%d3/%a2,-(%sp)
        clr.b wait(%a1)
        lea Z80+z_order,%a0
        lea BUS_REQUEST,%a2
        note_z80 %a2,%d1
        hold_z80 %a2
        tst.b (%a0)+
        bne.s 5f
        move.b (%a0)+,%d1
        cmpi.b #TAKING,%d1
        beq.s 5f
        move.b (%a0)+,%d2
        move.b (%a0),%d3
        move.b rethink(%a1),%d0
        beq.s 1f
        move.b %d2,z_ticket-z_quiet(%a0)
1:      restore_z80 %a2,%d1
        tst.b posted(%a1)
        beq.s 3f
        cmp.b ticket(%a1),%d2
        beq.s 2f
        move.b patience(%a1),wait(%a1)
        tst.b %d0
        beq.s 4f
        bra.s 3f
2:      move.l ahead(%a1),here(%a1)
        move.l ahead+4(%a1),here+4(%a1)
        move.w ahead+8(%a1),here+8(%a1)
        tst.b entry_posted(%a1)
        beq.s 3f
        clr.l entry(%a1)
3:      bsr.s post_next
4:      movem.l (%sp)+,%d2-%d3/%a2
        rts
5:      restore_z80 %a2,%d1
        bra.s 4b

/* post_next: In: D1.b z_state, D2.b z_taken, D3.b z_quiet; `wait` is 0.   Clobbers: D0-D3, A0, A2. */
post_next:
        clr.b rethink(%a1)
        clr.w posted(%a1)               /* and entry_posted */
        addq.b #1,%d2
        move.b %d2,ticket(%a1)
        movea.l ct_data_address(%pc),%a2
        bsr.s decide
        move.w %d0,ahead+place_kind(%a1)
        bne.w post_segment
        move.b #MOST_PATIENCE,wait(%a1)
        or.b paused(%a1),%d1
        bne.s 1f
        tst.b %d3
        seq active(%a1)
1:      rts

/* decide: follows the decisions from `here`.   In: A2 the data.
   Out: D0.w the kind of a node that plays or ends, A0 the rest of it, the dice in `ahead`.   Clobbers: D2. */
decide: move.w here+place_dice(%a1),ahead+place_dice(%a1)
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
2:      move.w ahead+place_dice(%a1),%d2        /* xorshift, by 7, 9 and 8 */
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
        move.w %d2,ahead+place_dice(%a1)
4:      cmp.w (%a0)+,%d2
        bcs.s 6f
        addq.l #4,%a0
6:      move.l (%a0),%d0
        bra.s 1b
5:      rts

/* map_segment: brings its page into the slot that the Z80 is not reading.
   In: D0 its place in ROM, D1.b z_state, A2 the data.
   Out: D0 its address; the carry is set if the only slot is still in use.   Clobbers: D2, D3, A2. */
map_segment:
        move.l %d0,%d2
        swap %d2
        lsr.w #3,%d2
        moveq #0,%d3
        move.b here+place_slot(%a1),%d3
        cmp.b here+place_page(%a1),%d2
        beq.s 1f
        neg.b %d3
        add.b data_slots(%a2),%d3
        add.b data_slots+1(%a2),%d3
        cmp.b here+place_slot(%a1),%d3
        bne.s 1f
        neg.b %d1
        bcs.s 2f
1:      move.b %d2,ahead+place_page(%a1)
        move.b %d3,ahead+place_slot(%a1)
        add.w %d3,%d3
        lea MAPPER,%a2
        move.b %d2,0(%a2,%d3.w)
        lsl.w #2,%d3
        swap %d3
        andi.l #0x7FFFF,%d0
        or.l %d3,%d0
2:      rts

/* post_segment: In: A0 the rest of its node, A2 the data, D1.b z_state.   Clobbers: D0-D3, A0, A2. */
post_segment:
        move.l data_streams(%a2),%d0
        add.l (%a0)+,%d0
        tst.b data_slots(%a2)
        beq.s 1f
        bsr.s map_segment
        bcs.w 4f
1:      move.l (%a0)+,%d1
        move.l (%a0),ahead+place_node(%a1)
        moveq #MOST_PATIENCE,%d2        /* a kilobyte lasts over three frames */
        cmpi.l #MOST_PATIENCE*1024,%d1
        bcc.s 2f
        move.w %d1,%d2
        rol.w #6,%d2
        andi.w #63,%d2
2:      move.b %d2,patience(%a1)
        st posted(%a1)
        move.l %d0,%d2
        add.l %d2,%d2
        swap %d2
        move.b %d2,box(%a1)             /* the bank */
        andi.l #0x7FFF,%d0
        move.l %d0,%d2
        add.l %d1,%d2
        subq.l #1,%d2
        add.l %d2,%d2
        swap %d2
        move.b %d2,box+1(%a1)           /* the edges */
        beq.s 3f
        swap %d2
        lsr.w #1,%d2
        move.w %d2,%d1
        addq.w #1,%d1
3:      ori.w #0x8000,%d0
        rol.w #8,%d0
        rol.w #8,%d1
        move.w %d0,box+2(%a1)
        move.w %d1,box+4(%a1)
        move.l %a1,%d2
        lea ticket(%a1),%a1
        lea Z80+z_ticket,%a0
        lea BUS_REQUEST,%a2
        note_z80 %a2,%d0
        hold_z80 %a2
        .rept 7                         /* and the box */
        move.b (%a1)+,(%a0)+
        .endr
        restore_z80 %a2,%d0
        movea.l %d2,%a1
4:      rts
