/* A game for emulators without a pad. It plays its song, each of its effects, and then all of them together, and
   fills every vertical blank with DMA. It is assembled along with a folder's cartune.s. */
        .equ VDP_CONTROL, 0xC00004
        .equ ct_ram, 0xFF0000

        .long 0xFFFE00, reset
        .fill 28, 4, 0
        .long vertical_blank
        .fill 33, 4, 0
        .ascii "SEGA MEGA DRIVE "
        .fill 224, 1, 0x20
        .ascii "JUE             "

/* D7 counts the frames, and A2 is the next event. */
reset:  move.w #0x2700,%sr
        move.l #0x80048104,VDP_CONTROL
        move.l #0x8C818F02,VDP_CONTROL  /* 40 columns, for the faster DMA */
        bsr.w ct_init
        moveq #0,%d7
        lea events(%pc),%a2
        move.w #0x8174,VDP_CONTROL      /* the display, its interrupt, and DMA */
1:      stop #0x2000
        bra.s 1b

vertical_blank:
        bsr.w ct_begin_dma
        move.l #0x9300940E,%d0          /* 7 KB */
        btst #6,VERSION
        beq.s 1f
        move.w #0x9422,%d0              /* 17 KB */
1:      lea VDP_CONTROL,%a0
        move.l %d0,(%a0)
        move.l #0x95009600,(%a0)
        move.l #0x97005000,(%a0)
        move.w #0x80,-(%sp)             /* the word that starts it must come from RAM */
        move.w (%sp)+,(%a0)
        bsr.w ct_end_dma
        cmp.w (%a2),%d7
        bne.s 2f
        movem.w (%a2)+,%d1/%a0
        move.w (%a2)+,%d0
        moveq #0,%d1
        jsr (%a0)
2:      bsr.w ct_update
        addq.w #1,%d7
        rte

/* A frame, a call and its argument. */
events: .short 0, ct_asm_play, 0
        .short 90, ct_stop, 0
        .short 110, ct_asm_play_effect, 0
        .short 185, ct_asm_play_effect, 1
        .short 260, ct_asm_play, 0
        .short 270, ct_asm_play_effect, 0
        .short 276, ct_asm_play_effect, 1
        .short -1

        .include "cartune.s"
