
/* Passing the buffer of writes to the Z80, which makes them between its samples.

   The Z80's queue is a ring of pairs, and a pair that starts with 0 marks its end. The samples stop while the Z80 is
   held, so a long buffer goes in batches, with a sample's time between them. */

        .equ QUEUE_BYTES, 512
        .if !CT_HAS_SAMPLES
        .equ SHORT_BATCH, 56            /* in bytes; no sample waits, so only the code's size limits it */
        .else
        .equ SHORT_BATCH, 12
        .equ WIDE_BATCH, 24
        .endif
        .equ SAMPLE_CYCLES, 144*CT_GRID_STEPS+40 /* the longer of a pair's two */

        field fm_end, 4                 /* of what is in the buffer */
        field queue_head, 4             /* the address at which the next pair goes */
        field queue_room, 2             /* bytes from there on that are known to be free, and do not wrap */
        field queue_free, 2             /* the same with those that do, less queue_room */

/* spend: let about so many cycles pass.   Clobbers: D0. */
        .macro spend cycles
        .if CT_HAS_SAMPLES && \cycles > 20
        moveq #(\cycles-10)/10,%d0
8:      dbra %d0,8b
        .endif
        .endm

/* copy_batch: hold the Z80, and copy D0.w bytes from A0 to A2. The caller marks the end, and frees the Z80.
   Out: A1 BUS_REQUEST, D1 as from save_z80.   Clobbers: D0. */
        .macro copy_batch
        lea BUS_REQUEST,%a1
        save_z80 %a1,%d1
        .if CT_HAS_SAMPLES
        move.b %d0,%d1                  /* D1.b is the hold's time for z_holds: 3 for each pair, and 7 */
        lsr.b #1,%d1
        add.b %d0,%d1
        addq.b #7,%d1
        .endif
        add.w %d0,%d0
        neg.w %d0
        hold_z80 %a1
        jmp 7f(%pc,%d0.w)
        .rept SHORT_BATCH
        move.b (%a0)+,(%a2)+            /* 13 */
        .endr
7:
        .if CT_HAS_SAMPLES
        add.b %d1,Z80+z_holds
        .endif
        .endm

/* flush: pass the buffer to the Z80.   In: A2 its end, A3 the variables.   Out: A2 its start.
   Clobbers: D0, D1, A0, A1.   Cycles: about 230, and 26 for each pair of a short buffer. */
flush:  lea fm_buffer(%a3),%a0
        move.w %a2,%d0
        sub.w %a0,%d0
flush_bytes:
        cmpi.w #SHORT_BATCH,%d0
        jhi flush_in_batches
        sub.w %d0,queue_room(%a3)
        jcs 1f
        movea.l queue_head(%a3),%a2
        add.w %d0,queue_head+2(%a3)
        copy_batch
        move.b #0,(%a2)
        restore_z80 %a1,%d1
        lea fm_buffer(%a3),%a2
        rts
1:      add.w %d0,queue_room(%a3)

/* flush_in_batches: the same for D0.w bytes at A0, however many, and wherever the ring ends.
   Registers:   D2 the bytes left;   D3 the head, as an offset;   D4 the bytes known to be free;   A4 the queue. */
flush_in_batches:
        movem.l %d2-%d4/%a4,-(%sp)
        lea Z80+z_fm_queue,%a4
        move.w %d0,%d2
        move.w queue_head+2(%a3),%d3
        sub.w %a4,%d3
        move.w queue_room(%a3),%d4
        add.w queue_free(%a3),%d4
1:      lea 0(%a4,%d3.w),%a2
        move.w #QUEUE_BYTES,%d0
        sub.w %d3,%d0
        cmp.w %d4,%d0
        jls 2f
        move.w %d4,%d0
2:
        .if CT_HAS_SAMPLES
        cmpi.w #SHORT_BATCH,%d2
        jls 21f
        cmpi.w #WIDE_BATCH,%d0
        jhi wide_batches
        .endif
21:     cmp.w %d2,%d0
        jls 3f
        move.w %d2,%d0
3:      cmpi.w #SHORT_BATCH-2*CT_HAS_SAMPLES,%d0        /* this batch also reads the Z80's place */
        jls 4f
        moveq #SHORT_BATCH-2*CT_HAS_SAMPLES,%d0
4:      sub.w %d0,%d2
        add.w %d0,%d3
        andi.w #QUEUE_BYTES-1,%d3
        copy_batch
        move.b #0,0(%a4,%d3.w)
        move.b Z80+z_fm_next+1,-(%sp)
        move.b Z80+z_fm_next,%d0
        restore_z80 %a1,%d1
        move.w (%sp)+,%d4
        move.b %d0,%d4
        subi.w #z_fm_queue+2,%d4
        sub.w %d3,%d4
        andi.w #QUEUE_BYTES-2,%d4
        jne 5f
        spend 1200                      /* the queue is full, and more holds would only keep it so */
        btst #8,%d1                     /* a Z80 that the game has stopped will make no room */
        jeq 5f
        st fm_is_lost(%a3)
        st fm_awake(%a3)
        moveq #0,%d2
5:      tst.w %d2
        jeq batches_done
        spend SAMPLE_CYCLES-100
        jra 1b

batches_done:
        move.w #QUEUE_BYTES-2,%d0
        sub.w %d3,%d0
        cmp.w %d4,%d0
        jls 2f
        move.w %d4,%d0
2:      move.w %d0,queue_room(%a3)
        sub.w %d0,%d4
        move.w %d4,queue_free(%a3)
        add.w %a4,%d3
        move.w %d3,queue_head+2(%a3)
        movem.l (%sp)+,%d2-%d4/%a4
        lea fm_buffer(%a3),%a2
        rts

/* wide_batches: turns of that loop which load their bytes into registers first, as movep then takes only 7 cycles
   for each. The last may copy more than are left.   In: D0.w the bytes that there is room for. */
        .if CT_HAS_SAMPLES
wide_batches:
        subq.w #1,%d0
        ext.l %d0
        divu #WIDE_BATCH,%d0
        mulu #WIDE_BATCH,%d0
        cmp.w %d2,%d0
        jls 2f
        move.w %d2,%d0
2:      sub.w %d0,%d2
        add.w %d0,%d3
        sub.w %d0,%d4
        movem.l %d2-%d7/%a4-%a5,-(%sp)
        lea 0(%a0,%d0.w),%a4            /* where they end */
        move.b (%a4),-(%sp)
        clr.b (%a4)                     /* so that the last batch has the queue's end in it */
        lea BUS_REQUEST,%a1
        save_z80 %a1,%d1
        movea.w %d1,%a5
        jra 4f
3:      spend SAMPLE_CYCLES-30-6*WIDE_BATCH
4:
        .irp n, 0, 1, 2, 3, 4, 5, 6, 7
        .if \n < WIDE_BATCH/8*2
        movep.l 8*(\n/2)+\n%2(%a0),%d\n /* 24 */
        .elseif \n < (WIDE_BATCH+4)/8*2
        movep.w 8*(\n/2)+\n%2(%a0),%d\n
        .endif
        .endr
        hold_z80 %a1
        .irp n, 0, 1, 2, 3, 4, 5, 6, 7
        .if \n < WIDE_BATCH/8*2
        movep.l %d\n,8*(\n/2)+\n%2(%a2) /* 28 */
        .elseif \n < (WIDE_BATCH+4)/8*2
        movep.w %d\n,8*(\n/2)+\n%2(%a2)
        .endif
        .endr
        move.b #0,WIDE_BATCH(%a2)
        addi.b #(7*WIDE_BATCH+66)*7/60-1,Z80+z_holds
        restore_z80 %a1,%a5
        lea WIDE_BATCH(%a0),%a0
        lea WIDE_BATCH(%a2),%a2
        cmpa.l %a4,%a0
        jcs 3b
        move.b (%sp)+,(%a4)
        movea.l %a4,%a0
        movem.l (%sp)+,%d2-%d7/%a4-%a5
        tst.w %d2
        jeq batches_done
        jra 5b
        .endif

/* make_room: flush the buffer if it could not take the writes of one more tick, or of anything that is done to one
   channel.   In and out: A2.   Clobbers: D0, D1, A0. */
make_room:
        lea fm_buffer+SPARE_BUFFER_BYTES(%a3),%a0
        cmpa.l %a0,%a2
        jls 1f
        move.l %a1,-(%sp)
        spend SAMPLE_CYCLES-100
        jbsr flush
        movea.l (%sp)+,%a1
1:      rts
