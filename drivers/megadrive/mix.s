
/* The song's volume and speed.

   Each is a sum of the game's setting, a ramp and an envelope. The Z80 is held only when a sum has changed. A
   volume is one of the Z80's tables. A speed is a delay after each sample. The Z80 takes a speed up shortly
   before the next vertical blank, and a volume in it. */

        .equ LONG_DELAYS, z_long_cycles+44            /* the Z80's cycles in a pair from which its delays need loops */

/* update_mix: step the ramps and the envelopes, unless the song is paused, and go on to send_mix.
   In: A1.   Clobbers: D0, D1, A0. */
update_mix:
        clr.b remix(%a1)
        tst.b paused(%a1)
        bne.s send_mix
        .if CT_WITH_VOLUME
        bsr.w step_volume
        .endif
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
5:
        .if CT_MIXES
        .if CT_HAS_FM
        tst.b fm_is_idle(%a1)           /* an FM song has no speed, but only a tempo */
        beq.s 6f
        .endif
        tst.b active(%a1)               /* effects share the song's speed, but only while it plays */
        beq.s 6f
        tst.b paused(%a1)
        beq.s 7f
6:      swap %d1
        move.w #NORMAL_SPEED,%d1
        swap %d1
7:
        .endif
        cmp.w sent+2(%a1),%d1
        beq.s 8f
        move.w %d1,sent+2(%a1)
        bsr.s write_volume
8:      swap %d1
        cmp.w sent(%a1),%d1
        bne.s write_speed
        rts

/* step_volume: a frame of ct_fade.   In: A1.   Clobbers: D0. */
        .if CT_WITH_VOLUME
step_volume:
        move.b volume_goal(%a1),%d0
        sub.b volume(%a1),%d0
        bne.s 1f
        clr.b step_frames(%a1)
1:      tst.b step_frames(%a1)
        beq.s 2f
        st remix(%a1)
        subq.b #1,step_wait(%a1)
        bne.s 2f
        move.b step_frames(%a1),step_wait(%a1)
        asr.b #7,%d0
        ori.b #1,%d0                    /* 1 or -1 */
        add.b %d0,volume(%a1)
2:      rts
        .endif

/* write_volume: send the volume and the pause.   In: D0.w the volume, sent+2 the pause, A1.   Clobbers: D0. */
write_volume:
        movem.l %d1/%a0/%a2,-(%sp)
        cmpi.w #FIRST_SHARED_VOLUME,%d0
        bcs.s 1f
        addi.w #FIRST_SHARED_VOLUME-1,%d0
        lsr.w #1,%d0
1:      addi.b #z_volumes/256,%d0
        lea Z80,%a0
        lea BUS_REQUEST,%a2
        save_z80 %a2,%d1
        hold_z80 %a2
        move.b %d0,z_volume(%a0)
        move.b sent+2(%a1),z_paused(%a0)
        count_hold 34,0
        restore_z80 %a2,%d1
        movem.l (%sp)+,%d1/%a0/%a2
        rts

/* write_speed: turn a speed into the Z80's two delays and its window for reading ROM, and send those.
   In: D1.w the speed, A0 the song, A1.   Clobbers: D0, D1, A0. */
write_speed:
        movem.l %d2-%d7/%a2,-(%sp)
        move.w %d1,sent(%a1)
        move.l song_pair(%a0),%d2       /* the pair times 256 over the speed, in two divisions as it passes 16 bits */
        lsl.l #4,%d2
        divu %d1,%d2
        moveq #0,%d0
        move.w %d2,%d0
        lsl.l #4,%d0
        clr.w %d2
        swap %d2
        lsl.l #4,%d2
        divu %d1,%d2
        moveq #0,%d1
        move.w %d2,%d1
        add.l %d1,%d0
        move.l #z_shortest_pair*256,%d1
        sub.l %d1,%d0                   /* D0 is the pair's delay, in 1/256 of a cycle */
        bcc.s 1f
        moveq #0,%d0
1:      add.l %d0,%d1
        lsr.l #4,%d1
        moveq #0,%d2
        move.w frame_cycles(%a1),%d2
        lsl.l #5,%d2
        divu %d1,%d2                    /* the pairs in a frame */
        move.w %d2,%d7
        mulu blank_share(%a1),%d7
        lsr.w #8,%d7                    /* D7.b: the pairs until the window opens */
        .if CT_HAS_FM
        addq.w #4,%d7                   /* the clock runs fast while it wins FM's many holds back */
        .endif
        move.w %d2,%d1                  /* it closes in time for the last granule, and for holds that delay that */
        .if CT_EFFECT_VOICES
        lsr.w #6,%d1
        addq.w #7,%d1
        .elseif CT_HAS_FM
        lsr.w #5,%d1
        addq.w #7,%d1
        .else
        lsr.w #4,%d1
        addi.w #11,%d1
        .endif
        .if z_head_start
        subq.b #z_head_start,%d7
        .endif
        sub.w %d1,%d2
        cmpi.w #255,%d2
        bls.s 2f
        st %d2
2:      neg.b %d2
        add.b %d7,%d2                   /* D2.b: minus its length */

        move.b %d0,%d3
        ext.w %d3                       /* D3.w: the fraction, from -1/2 to 1/2 of a cycle */
        addi.l #128,%d0
        lsr.l #8,%d0
        moveq #0,%d6                    /* D6.b: the turns of the long delays */
        cmpi.w #8,%d0
        bcc.s 3f
        moveq #z_short_delay,%d5        /* below 8 cycles, only the outer sled's nop can be had, if that */
        and.w %d0,%d5
        cmp.w %d5,%d0
        beq.s 21f
        moveq #0,%d3
21:     move.w %d5,%d0
        add.w %d5,%d5
        bra.s 5f
3:      cmpi.w #LONG_DELAYS,%d0
        bcs.s 4f
        subi.w #z_long_cycles+12,%d0    /* a turn of both loops takes 32 cycles, and 12 to 43 are left */
        move.w %d0,%d6
        lsr.w #5,%d6
        andi.w #31,%d0
        addi.w #12,%d0
4:      move.w %d0,%d5                  /* the outer delay gets half of what is over the skew, in nops */
        .if z_skew > 8
        subi.w #z_skew,%d5
        .else
        subq.w #8,%d5
        .endif
        bcc.s 5f
        moveq #0,%d5
5:      lsr.w #3,%d5
        moveq #3,%d1
        and.w %d0,%d1
        .if CT_HAS_LONG_CODES
        cmpi.w #2,%d1                   /* their decoders need DE, so the fraction takes a cycle */
        bne.s 6f
        moveq #1,%d1
        addi.w #256,%d3
        cmpi.w #256,%d3
        bcs.s 6f
        moveq #3,%d1
        subi.w #512,%d3
        .endif
6:      move.b sled_ends(%pc,%d1.w),%d1 /* D1.b: the middle sled's last byte */
        lsl.w #4,%d3                    /* now for 64 pairs, in 1/256 of 4 cycles */
        lsr.w #2,%d0
        move.w #z_middle_sled,%d4
        sub.w %d0,%d4
        add.w %d5,%d4                   /* D4.b, D5.b: where the two sleds are entered */
        neg.w %d5
        addi.w #z_outer_sled,%d5
        lea Z80+z_speed,%a0
        lea BUS_REQUEST,%a2
        swap %d1
        move.b %d4,%d1
        move.b %d5,%d0                  /* D1.b, D0.b: where the two delays start */
        tst.b %d6
        beq.s 8f
        move.b #z_long_middle,%d1
        move.b #z_long_outer,%d0
        bra.s 7f
sled_ends:
        .byte 0xB7, 0xD8, 0x13, 0xBE    /* or a; ret c; inc de; cp (hl) */
8:      moveq #1,%d6                    /* the last speed may have been slow, and 0 turns would be 256 */
7:      swap %d6
        save_z80 %a2,%d6
        swap %d6
        hold_z80 %a2
        move.b %d6,(%a0)+
        move.b %d1,(%a0)+
        move.b %d0,(%a0)+
        move.b %d4,(%a0)+
        move.b %d5,(%a0)+
        move.b %d3,(%a0)+
        lsr.w #8,%d3
        move.b %d3,(%a0)+
        move.b %d7,(%a0)+
        move.b %d2,(%a0)+
        swap %d1
        move.b %d1,(%a0)+
        st (%a0)                        /* z_new_speed */
        swap %d6
        count_hold 138,z_new_speed
        restore_z80 %a2,%d6
        movem.l (%sp)+,%d2-%d7/%a2
        rts
