
/* ct_init: loads the Z80 and starts it, which also resets the YM2612. */
        routine init
        movem.l %d2-%d4/%a2,-(%sp)
        find_variables
        moveq #RAM_BYTES/2-1,%d0
1:      clr.w (%a1)+
        dbra %d0,1b
        find_variables
        move.w #NORMAL_SPEED,speed(%a1)
        lea BUS_REQUEST,%a2
        move.w #0x100,(%a2)
        move.w #0x100,Z80_RESET
        hold_z80 %a2
        bsr.s load_z80
        bsr.s fill_volume_tables
        bsr.w set_region
        move.w #0,Z80_RESET
        moveq #20,%d0                   /* the YM2612 needs 192 cycles of it */
2:      dbra %d0,2b
        free_z80 %a2
        move.w #0x100,Z80_RESET
3:      move.w #2000,%d0                /* a hold would upset the Z80's timing of itself */
4:      dbra %d0,4b
        hold_z80 %a2
        move.b Z80+z_ready,shortest_round+2(%a1)
        free_z80 %a2
        tst.l shortest_round(%a1)
        beq.s 3b
        .if CT_HAS_EFFECTS
        bsr.w init_effects
        .endif
        movem.l (%sp)+,%d2-%d4/%a2
        rts

/* load_z80: with the bus held.   Clobbers: D0, A0. */
load_z80:
        move.l %a1,-(%sp)
        lea z80_image(%pc),%a0
        lea Z80,%a1
        move.w #Z80_IMAGE_BYTES-1,%d0
1:      move.b (%a0)+,(%a1)+
        dbra %d0,1b
        movea.l (%sp)+,%a1
        rts

/* fill_volume_tables: output = 128 + (level - 128) * gain, rounded.   Clobbers: D0-D4, A0. */
fill_volume_tables:
        lea Z80+z_volumes,%a0
        moveq #0,%d4
1:      moveq #0,%d2
        move.w gains(%pc,%d4.w),%d2
        add.l %d2,%d2                   /* in 1/65536 */
        move.l %d2,%d3
        lsl.l #7,%d3
        move.l #0x808000,%d1
        sub.l %d3,%d1
        move.w #255,%d0
2:      swap %d1
        move.b %d1,(%a0)+
        swap %d1
        add.l %d2,%d1
        dbra %d0,2b
        addq.w #2,%d4
        cmpi.w #2*(MUTE+1),%d4
        bne.s 1b
        rts

/* 32768 * 10 ^ (-3 * volume / 20) */
gains:  .short 32768, 23198, 16423, 11627, 8231, 5827, 4125, 2920, 2068, 1464, 1036, 734, 519, 368, 260, 0

/* set_region: tells the Z80 how a frame is shared out. Of its clock's 65536, the first part is a margin for
   holds and slow rounds; the blank and 3 more lines follow; in the rest it may read.   Clobbers: D0-D2. */
set_region:
        move.w #8987,%d0                /* 2^29 / (262 * 228) */
        moveq #46,%d1
        moveq #86,%d2
        btst #6,VERSION
        beq.s 1f
        st is_pal(%a1)
        move.w #7523,%d0                /* 2^29 / (313 * 228) */
        moveq #35,%d1
        moveq #110,%d2
1:      move.w %d0,clock_scale(%a1)
        move.b %d1,Z80+z_blank+1
        move.b %d2,Z80+z_opens
        rts
