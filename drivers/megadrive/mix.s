
/* The volume and the speed. The Z80 is only stopped when one of them has changed. */

        .equ LONGEST_SLED, 34

/* update_mix: steps the ramps and the envelopes, and goes on to send_mix.   Clobbers: D0, D1, A0. */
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

/* step_ramp: asks for another frame while it moves, and pauses at the far end.   In: A0.   Clobbers: D0. */
step_ramp:
        move.w ramp_step(%a0),%d0
        beq.s 1f
        st remix(%a1)
        add.w %d0,(%a0)
        bpl.s 1f
        clr.l (%a0)
        tst.w %d0
        bmi.s 1f
        move.w #0x7FFF,(%a0)
        st paused(%a1)
1:      rts

/* step_envelope: In: A0.   Clobbers: D0, D1. */
step_envelope:
        move.l (%a0),%d1
        beq.s 3f
        st remix(%a1)
        exg %d1,%a1
        move.b (%a1)+,%d0
        cmpi.b #ENVELOPE_HOLDS,%d0
        bgt.s 1f
        beq.s 2f
        movea.l envelope_start(%a0),%a1
        move.b (%a1)+,%d0
1:      ext.w %d0
        move.w %d0,envelope_value(%a0)
        move.l %a1,(%a0)
        movea.l %d1,%a1
        rts
2:      clr.l (%a0)
        movea.l %d1,%a1
3:      rts

/* send_mix: Clobbers: D0, D1, A0. */
send_mix:
        movea.l song_address(%a1),%a0
        move.w speed(%a1),%d1
        add.w speed_envelope+envelope_value(%a1),%d1
        sub.w song_slowest(%a0),%d1
        bpl.s 1f
        moveq #0,%d1
1:      move.w rev(%a1),%d0
        beq.s 2f
        add.w %d0,%d0
        not.w %d0
        mulu %d0,%d1
        swap %d1
        move.w rev(%a1),%d0             /* a rev's last quarter also fades, since the speed has a floor */
        subi.w #0x6000,%d0
        bcc.s 11f
        moveq #0,%d0
11:     lsl.w #2,%d0
2:      add.w song_slowest(%a0),%d1
        swap %d1
        add.w fade(%a1),%d0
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

/* write_mix: In: D1 the speed, the pause and the volume, from the top down; A0 the song.
   Clobbers: D0, D1, A0. */
write_mix:
        movem.l %d2-%d7/%a2,-(%sp)
        move.l %d1,sent(%a1)
        swap %d1
        move.l song_round(%a0),%d2      /* times 256 over the speed, in two steps since it passes 16 bits */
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
        sub.l shortest_round(%a1),%d0   /* now the delay, the half and the fraction, from bit 9, 8 and 0 up */
        bcc.s 1f
        moveq #0,%d0
1:      cmpi.l #7*512,%d0
        bcc.s 2f
        andi.w #4*512+511,%d0           /* the sleds lack some of the shortest */
2:      move.l %d0,%d2
        add.l shortest_round(%a1),%d2
        lsr.l #3,%d2
        mulu clock_scale(%a1),%d2
        swap %d2                        /* D2, D3: the clock's step */
        move.w %d2,%d3
        lsr.w #8,%d3
        move.l %d0,%d5                  /* D0: the fraction */
        lsr.l #8,%d5
        lsr.w #1,%d5
        scs %d4
        andi.b #0xF8,%d4                /* D4: the half, as ret m or nop */
        moveq #1,%d6                    /* D6: turns of the long delay */
        cmpi.w #LONGEST_SLED,%d5
        shi %d7
        bls.s 3f
        subi.w #12+7,%d5
        move.w %d5,%d6
        lsr.w #4,%d6
        andi.w #15,%d5
        addq.w #7,%d5
3:      moveq #3,%d1
        and.w %d5,%d1
        lsl.w #4,%d1
        lsr.w #2,%d5
        sub.w %d5,%d1
        addi.w #z_sleds,%d1             /* D1: the sled */
        move.b %d1,%d5                  /* D5: where a delay starts */
        tst.b %d7
        beq.s 4f
        move.b #z_long_delay,%d5
4:      lea Z80,%a0
        lea BUS_REQUEST,%a2
        note_z80 %a2,%d7
        move.b sent+3(%a1),%d7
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
