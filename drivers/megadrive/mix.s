
/* The song's volume and speed.

   Each is a sum of the game's setting, a ramp and an envelope. The Z80 is held only when a sum has changed. A
   volume is one of the Z80's 16 tables. A speed is a delay after each sample, which is patched into the Z80's
   code. */

        .equ LONGEST_SLED, 34           /* the longest delay that the Z80 makes without a loop, in its cycles */

/* update_mix: step the ramps and the envelopes, unless the song is paused, and go on to send_mix.
   In: A1.   Clobbers: D0, D1, A0. */
update_mix:
        clr.b remix(%a1)
        tst.b paused(%a1)
        bne.s send_mix
        lea fade(%a1),%a0
        bsr.s step_ramp
        lea rev(%a1),%a0
        bsr.s step_ramp
        lea volume_envelope(%a1),%a0
        bsr.s step_envelope
        lea speed_envelope(%a1),%a0
        bsr.s step_envelope
        bra.s send_mix

/* step_ramp: move a ramp by its step, and ask for another remix if it has one. At 0 it stops, and at the far end
   it also pauses the song.   In: A0 the ramp, A1.   Clobbers: D0. */
step_ramp:
        move.w ramp_step(%a0),%d0
        beq.s 1f
        st remix(%a1)
        add.w %d0,(%a0)
        bpl.s 1f                        /* the value turns negative when it passes either end */
        clr.l (%a0)                     /* clears the step too */
        tst.w %d0
        bmi.s 1f
        move.w #0x7FFF,(%a0)
        st paused(%a1)
1:      rts

/* step_envelope: take an envelope's next byte, and ask for another remix unless it holds.
   In: A0 the envelope, A1.   Clobbers: D0, D1. */
step_envelope:
        move.l (%a0),%d1
        beq.s 3f
        st remix(%a1)
        exg %d1,%a1                     /* borrows A1 for the byte's address */
        move.b (%a1)+,%d0
        cmpi.b #ENVELOPE_HOLDS,%d0
        bgt.s 1f
        beq.s 2f
        movea.l envelope_start(%a0),%a1 /* ENVELOPE_LOOPS */
        move.b (%a1)+,%d0
1:      ext.w %d0
        move.w %d0,envelope_value(%a0)
        move.l %a1,(%a0)
        movea.l %d1,%a1
        rts
2:      clr.l (%a0)
        movea.l %d1,%a1
3:      rts

/* send_mix: add up the speed and the volume, and go on to write_mix if the Z80 does not have them yet.
   In: A1.   Clobbers: D0, D1, A0. */
send_mix:
        movea.l song_address(%a1),%a0
        move.w speed(%a1),%d1
        add.w speed_envelope+envelope_value(%a1),%d1
        sub.w song_slowest(%a0),%d1     /* D1 is the speed above the slowest, which a rev scales */
        bpl.s 1f
        moveq #0,%d1
1:      move.w rev(%a1),%d0
        beq.s 2f
        add.w %d0,%d0
        not.w %d0
        mulu %d0,%d1
        swap %d1
        move.w rev(%a1),%d0             /* a rev's last quarter also fades, as the speed cannot reach 0 */
        subi.w #0x6000,%d0
        bcc.s 11f
        moveq #0,%d0
11:     lsl.w #2,%d0
2:      add.w song_slowest(%a0),%d1
        swap %d1
        add.w fade(%a1),%d0             /* D0 is now all of the fading, of which 0x800 makes one step of volume */
        rol.w #5,%d0
        andi.w #31,%d0
        add.b volume(%a1),%d0
        add.w volume_envelope+envelope_value(%a1),%d0
        bpl.s 3f
        moveq #0,%d0
3:      cmpi.w #MUTE,%d0
        bls.s 4f
        moveq #MUTE,%d0
4:      move.w %d0,%d1
        tst.b paused(%a1)
        beq.s 5f
        ori.w #0x100,%d1
5:      cmp.l sent(%a1),%d1
        bne.s write_mix
        rts

/* write_mix: turn a speed into the Z80's delays, and send those with the volume and the pause.
   In: D1 the speed in the high word, the pause in bit 8 and the volume in the low byte; A0 the song; A1.
   Clobbers: D0, D1, A0.

   The time by which a round must exceed the shortest is split three ways (see stream.z80): a delay in whole cycles
   after each of its 8 samples; the "half", which is one more cycle for 4 of them; and a fraction of 4 cycles. */
write_mix:
        movem.l %d2-%d7/%a2,-(%sp)
        move.l %d1,sent(%a1)
        swap %d1
        move.l song_round(%a0),%d2      /* the round times 256 over the speed, in two divisions as it passes 16 bits */
        lsl.l #4,%d2
        divu %d1,%d2
        moveq #0,%d0
        move.w %d2,%d0
        lsl.l #4,%d0
        clr.w %d2
        swap %d2
        lsl.l #4,%d2
        divu %d1,%d2
        add.w %d2,%d0
        sub.l shortest_round(%a1),%d0   /* now the delay is from bit 9 up, the half is bit 8, and the fraction the
                                           low byte */
        bcc.s 1f
        moveq #0,%d0
1:      cmpi.l #7*512,%d0
        bcc.s 2f
        andi.w #4*512+511,%d0           /* below 7 cycles, round the delay down to 0 or 4, which the sleds have */
2:      move.l %d0,%d2
        add.l shortest_round(%a1),%d2
        lsr.l #3,%d2
        mulu clock_scale(%a1),%d2
        swap %d2                        /* D2, D3: the low and high bytes of the clock's step for each round */
        move.w %d2,%d3
        lsr.w #8,%d3
        move.l %d0,%d5                  /* D0 keeps the fraction, and D5 becomes the delay */
        lsr.l #8,%d5
        lsr.w #1,%d5
        scs %d4
        andi.b #0xF8,%d4                /* D4: the half, as the opcode of ret m or of nop */
        moveq #1,%d6                    /* D6: the turns of the long delay's loop */
        cmpi.w #LONGEST_SLED,%d5
        shi %d7                         /* D7: whether the delay is a long one */
        bls.s 3f
        subi.w #12+7,%d5                /* split it into turns of 16 cycles, and a sled of 7 to 22 */
        move.w %d5,%d6
        lsr.w #4,%d6
        andi.w #15,%d5
        addq.w #7,%d5
3:      moveq #3,%d1
        and.w %d5,%d1
        lsl.w #4,%d1
        lsr.w #2,%d5
        sub.w %d5,%d1
        addi.w #z_sleds,%d1             /* D1: the address of the sled */
        move.b %d1,%d5                  /* D5: the address at which a delay starts */
        tst.b %d7
        beq.s 4f
        move.b #z_long_delay,%d5
4:      lea Z80,%a0
        lea BUS_REQUEST,%a2
        save_z80 %a2,%d7
        move.b sent+3(%a1),%d7          /* D7's low byte: the page of the volume's table */
        addi.b #z_volumes/256,%d7
        hold_z80 %a2
        move.b %d0,z_fraction(%a0)
        move.b %d1,z_fine(%a0)
        move.b %d2,z_step(%a0)
        move.b %d3,z_step+1(%a0)
        move.b %d4,z_half(%a0)
        move.b %d5,z_first_delay(%a0)
        move.b %d5,z_second_delay(%a0)
        move.b %d6,z_coarse(%a0)
        move.b %d7,z_volume(%a0)
        move.b sent+2(%a1),z_paused(%a0)
        restore_z80 %a2,%d7
        movem.l (%sp)+,%d2-%d7/%a2
        rts
