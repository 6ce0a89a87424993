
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
        move.w #Z80_IMAGE_BYTES-1,%d0
1:      move.b (%a1)+,(%a0)+
        dbra %d0,1b

/* Build the Z80's 16 volume tables: output = 128 + (level - 128) * gain, rounded. D1 is the output and D2 the
   gain, both in 1/65536. */
        lea z_volumes-Z80_IMAGE_BYTES(%a0),%a0
        lea gains(%pc),%a1
2:      moveq #0,%d2
        move.w (%a1)+,%d2
        add.l %d2,%d2
        move.l %d2,%d3
        lsl.l #7,%d3
        move.l #0x808000,%d1            /* 128.5, less 128 times the gain, is the output for level 0 */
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
        moveq #RAM_BYTES/2-1,%d0
4:      clr.w -(%a1)                    /* clears the variables, and leaves A1 at their start */
        dbra %d0,4b
        move.w #NORMAL_SPEED,speed(%a1)

/* Tell the Z80 how a frame is shared out. Its clock counts to 65536 in each frame. The first part is a margin for
   holds and slow rounds; then come the vertical blank and 3 more lines, or 9 on NTSC; in the rest it may read ROM.
   D1 is the clock's high byte when the blank starts, and D2 when reading may start. A0 is at the end of the Z80's
   RAM. */
set_region:
        move.w #8987,%d0                /* 2^29 / (262 * 228) */
        moveq #46,%d1
        moveq #92,%d2
        btst #6,VERSION-BUS_REQUEST(%a2)
        beq.s 1f
        move.w #7523,%d0                /* 2^29 / (313 * 228) */
        moveq #35,%d1
        moveq #110,%d2
1:      move.w %d0,clock_scale(%a1)
        move.b %d1,z_blank+1-Z80_RAM_BYTES(%a0)
        move.b %d2,z_opens-Z80_RAM_BYTES(%a0)

        moveq #0,%d1
        move.w %d1,Z80_RESET-BUS_REQUEST(%a2)
        moveq #20,%d0                   /* the YM2612 needs 192 cycles of reset */
2:      dbra %d0,2b
        move.w %d1,(%a2)
        move.w %d4,Z80_RESET-BUS_REQUEST(%a2)
3:      move.w #2000,%d0                /* poll seldom, as a hold would upset the Z80 while it times its ROM reads */
4:      dbra %d0,4b
        bsr.s stop_z80
        move.b z_ready-Z80_RAM_BYTES(%a0),%d0
        move.w %d1,(%a2)
        move.b %d0,shortest_round+2(%a1) /* z_ready is a quarter of the cycles, so this byte makes it 64ths */
        beq.s 3b
        .if CT_HAS_EFFECTS
        bsr.w init_effects
        .endif
        movem.l (%sp)+,%d2-%d4/%a2
        rts

/* stop_z80: hold_z80 as a routine.   In: A2 BUS_REQUEST.   Clobbers: the flags only. */
stop_z80:
        hold_z80 %a2
        rts

/* The gain for each volume: 32768 * 10 ^ (-3 * volume / 20). */
gains:  .short 32768, 23198, 16423, 11627, 8231, 5827, 4125, 2920, 2068, 1464, 1036, 734, 519, 368, 260, 0
