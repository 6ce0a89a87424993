
/* Setting up: loading the Z80's code and tables, and timing the console. */

/* ct_init: prepare the driver, whatever RAM holds. It resets the Z80, and the YM2612 with it, and returns once the
   Z80 is running.
   Registers throughout:   A2 BUS_REQUEST;   D4 0x100, which requests the bus or ends a reset. */
        routine init
        movem.l %d2-%d4/%a2,-(%sp)
        lea BUS_REQUEST,%a2
        move.w #0x100,%d4
        move.w %d4,(%a2)
        move.w %d4,Z80_RESET-BUS_REQUEST(%a2)
        bsr.w stop_z80
        lea z80_image(%pc),%a1
        lea Z80,%a0
        .if CT_HAS_FM
        bra.s 12f                       /* the image is packed; see output/assemble.c */
11:     move.b (%a1)+,(%a0)+
        subq.b #1,%d0
        bne.s 11b
12:     move.b (%a1)+,%d0
        bgt.s 11b
        beq.s 14f
        move.b %d0,%d1
        lsl.w #8,%d1
        ori.w #0xF800,%d1
        move.b (%a1)+,%d1
        lsr.b #3,%d0
        andi.w #15,%d0
        addq.w #2,%d0
13:     move.b 0(%a0,%d1.w),(%a0)+
        dbra %d0,13b
        bra.s 12b
14:
        .else
        move.w #Z80_IMAGE_BYTES-1,%d0
1:      move.b (%a1)+,(%a0)+
        dbra %d0,1b
        .endif

/* Build the Z80's volume tables: (level - 128) * gain, rounded, and plus 128 unless it mixes effects. D1 is the
   output and D2 the gain, both in 1/65536. */
        lea z_volumes-Z80_IMAGE_BYTES(%a0),%a0
        lea gains(%pc),%a1
2:      moveq #0,%d2
        move.w (%a1)+,%d2
        add.l %d2,%d2
        move.l %d2,%d3
        lsl.l #7,%d3
        .if CT_EFFECT_VOICES
        move.l #0x8000,%d1              /* 0.5, less 128 times the gain, is the output for level 0 */
        .else
        move.l #0x808000,%d1
        .endif
        sub.l %d3,%d1
        move.w #255,%d0
3:      swap %d1
        move.b %d1,(%a0)+
        swap %d1
        add.l %d2,%d1
        dbra %d0,3b
        tst.l %d2                       /* the last gain, for MUTE, is 0 */
        bne.s 2b

        find_variables
        lea RAM_BYTES(%a1),%a1
        .if CT_HAS_FM
        move.w #RAM_BYTES/2-1,%d0
        .else
        moveq #RAM_BYTES/2-1,%d0
        .endif
4:      clr.w -(%a1)                    /* clears the variables, and leaves A1 at their start */
        dbra %d0,4b
        move.w #NORMAL_SPEED,speed(%a1)

set_region:
        move.l #(262*228/2)*65536+39,%d0
        btst #6,VERSION-BUS_REQUEST(%a2)
        beq.s 1f
        move.l #(313*228/2)*65536+74,%d0
1:      move.l %d0,frame_cycles(%a1)    /* and blank_share */

        moveq #0,%d1
        move.w %d1,Z80_RESET-BUS_REQUEST(%a2)
        moveq #20,%d0                   /* the YM2612 needs 192 cycles of reset */
2:      dbra %d0,2b
        move.w %d1,(%a2)
        move.w %d4,Z80_RESET-BUS_REQUEST(%a2)
3:      move.w #2000,%d0                /* poll seldom, as a hold would upset the Z80 while it times its ROM reads */
4:      dbra %d0,4b
        bsr.s stop_z80
        move.b Z80+z_ready,%d0
        move.w %d1,(%a2)
        tst.b %d0
        beq.s 3b
        .if CT_HAS_FM
        bsr.w init_fm
        .endif
        .if CT_MIXES
        bsr.w init_samples
        .endif
        .if CT_HAS_EFFECTS
        bsr.w init_effects
        .endif
        movem.l (%sp)+,%d2-%d4/%a2
        rts

/* stop_z80: hold_z80 as a routine.   In: A2 BUS_REQUEST.   Clobbers: the flags only. */
stop_z80:
        hold_z80 %a2
        rts

/* The gain for each volume that has a table: 32768 * 10 ^ (-3 * volume / 20). Where the Z80's RAM is short, the
   quietest even volumes have none. */
gains:  .set gain_volume, 0
        .irp gain, 32768, 23198, 16423, 11627, 8231, 5827, 4125, 2920, 2068, 1464, 1036, 734, 519, 368, 260, 0
        .if (gain_volume < FIRST_SHARED_VOLUME) - (gain_volume & 1)
        .short \gain
        .endif
        .set gain_volume, gain_volume + 1
        .endr
