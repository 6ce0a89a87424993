
/* ct_init: loads the Z80 and starts it, which also resets the YM2612. */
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

/* The volume tables: output = 128 + (level - 128) * gain, rounded. */
        lea z_volumes-Z80_IMAGE_BYTES(%a0),%a0
        lea gains(%pc),%a1
2:      moveq #0,%d2
        move.w (%a1)+,%d2
        add.l %d2,%d2                   /* in 1/65536 */
        move.l %d2,%d3
        lsl.l #7,%d3
        move.l #0x808000,%d1
        sub.l %d3,%d1
        move.w #255,%d0
3:      swap %d1
        move.b %d1,(%a0)+
        swap %d1
        add.l %d2,%d1
        dbra %d0,3b
        tst.l %d2                       /* MUTE is the last */
        bne.s 2b

        find_variables
        lea RAM_BYTES(%a1),%a1
        moveq #RAM_BYTES/2-1,%d0
4:      clr.w -(%a1)
        dbra %d0,4b
        move.w #NORMAL_SPEED,speed(%a1)

/* Tells the Z80 how a frame is shared out. Of its clock's 65536, the first part is a margin for holds and slow
   rounds; the blank and 3 more lines follow, or 9 on NTSC; in the rest it may read.
   A0 is at the end of the Z80's RAM. */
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
        moveq #20,%d0                   /* the YM2612 needs 192 cycles of it */
2:      dbra %d0,2b
        move.w %d1,(%a2)
        move.w %d4,Z80_RESET-BUS_REQUEST(%a2)
3:      move.w #2000,%d0                /* a hold would upset the Z80's timing of itself */
4:      dbra %d0,4b
        bsr.s stop_z80
        move.b z_ready-Z80_RAM_BYTES(%a0),%d0
        move.w %d1,(%a2)
        move.b %d0,shortest_round+2(%a1)
        beq.s 3b
        .if CT_HAS_EFFECTS
        bsr.w init_effects
        .endif
        movem.l (%sp)+,%d2-%d4/%a2
        rts

/* stop_z80: In: A2 BUS_REQUEST.   Clobbers: the flags only. */
stop_z80:
        hold_z80 %a2
        rts

/* 32768 * 10 ^ (-3 * volume / 20) */
gains:  .short 32768, 23198, 16423, 11627, 8231, 5827, 4125, 2920, 2068, 1464, 1036, 734, 519, 368, 260, 0
