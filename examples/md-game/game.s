/* Embers: walk under one to catch it. Left and Right walk, and Start winds the music down and up again.
   B changes between the streamed song and the one on FM.
   SPDX-License-Identifier: MIT-0 */
        .include "cartune.inc"

        .equ VDP_DATA, 0xC00000
        .equ VDP_CONTROL, 0xC00004
        .equ VERSION, 0xA10001
        .equ PAD, 0xA10003
        .equ PAD_CONTROL, 0xA10009

        .equ LEFT, 2                    /* bits of the pad */
        .equ RIGHT, 3
        .equ BUTTON_B, 4
        .equ START, 7
        .equ EDGE, 128                  /* of the screen, as sprites count */
        .equ GROUND, EDGE+192
        .equ REACH, 12
        .equ WIND_FRAMES, 30
        .equ SPRITE_BYTES, 16

        .bss
x:      .space 2
ember_x: .space 2
ember_y: .space 2
pad_before: .space 1
is_paused: .space 1
pad:    .space 1
is_new_frame: .space 1
song:   .space 2
sprites: .space SPRITE_BYTES

        .text
        .long 0xFFFE00, reset
        .fill 28, 4, 0
        .long vertical_blank
        .fill 33, 4, 0
        .ascii "SEGA MEGA DRIVE "
        .fill 0x90, 1, 0x20
        .long 0, rom_end-1, 0xFF0000, 0xFFFFFF
        .fill 0x40, 1, 0x20
        .ascii "JU              "

reset:  move.w #0x2700,%sr
        moveq #15,%d0
        and.b VERSION,%d0
        beq.s 1f
        move.l #0x53454741,0xA14000     /* SEGA, for the consoles that ask */
1:      move.b #0x40,PAD_CONTROL
        move.l #(EDGE+124)*0x10001,x
        move.w #EDGE,ember_y
        clr.l pad_before
        bsr.w prepare_screen
        jsr ct_init
        moveq #CT_SONG_LANTERN_RUN,%d0
        move.w %d0,song
        jsr ct_asm_play
        move.w #0x2000,%sr
main_loop:
        bclr #0,is_new_frame
        beq.s main_loop
        bsr.s handle_pad
        tst.b is_paused
        bne.s main_loop
        bsr.w drop_ember
        bra.s main_loop

/* handle_pad: Clobbers: D0-D2, A0, A1. */
handle_pad:
        move.b pad_before,%d2
        move.b pad,%d0
        move.b %d0,pad_before
        btst #LEFT,%d0
        beq.s 1f
        subq.w #2,x
1:      btst #RIGHT,%d0
        beq.s 2f
        addq.w #2,x
2:      not.b %d2
        and.b %d0,%d2
        btst #BUTTON_B,%d2
        beq.s 21f
        moveq #CT_SONG_LANTERN_RUN+CT_SONG_SKYWAY,%d0
        sub.w song,%d0
        move.w %d0,song
        clr.b is_paused
        jsr ct_asm_play
        moveq #CT_SFX_ZAP,%d0
        moveq #CT_PRIO_ZAP,%d1
        jmp ct_asm_play_effect
21:     btst #START,%d2
        beq.s 4f
        moveq #WIND_FRAMES,%d0
        not.b is_paused
        beq.s 3f
        jmp ct_asm_rev_down
3:      jmp ct_asm_rev_up
4:      rts

/* drop_ember: a catch brings the busy music in, and a miss the calm.   Clobbers: D0-D2, A0, A1. */
drop_ember:
        addq.w #2,ember_y
        cmpi.w #GROUND,ember_y
        bcs.w 2f
        moveq #CT_SFX_RING,%d0
        moveq #CT_PRIO_RING,%d1
        move.w x,%d2
        sub.w ember_x,%d2
        addi.w #REACH,%d2
        cmpi.w #2*REACH,%d2
        scs %d2
        bcs.s 1f
        moveq #CT_SFX_CRASH,%d0
        moveq #CT_PRIO_CRASH,%d1
1:      cmpi.w #CT_SONG_SKYWAY,song     /* that song has effects on FM */
        bne.s 3f
        moveq #CT_SFX_CHIME,%d0
        moveq #CT_PRIO_CHIME,%d1
        tst.b %d2
        bne.s 3f
        moveq #CT_SFX_BLAST,%d0
        moveq #CT_PRIO_BLAST,%d1
3:      jsr ct_asm_play_effect
        moveq #1,%d0
        and.b %d2,%d0
        jsr ct_asm_set_intensity
        move.w #EDGE,ember_y
        move.w ember_x,%d0
        addi.w #100-EDGE,%d0
        andi.w #255,%d0
        addi.w #EDGE,%d0
        move.w %d0,ember_x
2:      rts

/* vertical_blank: the Z80 must keep off the bus while the pad is read and while a DMA starts. */
vertical_blank:
        movem.l %d0-%d1/%a0-%a1,-(%sp)
        jsr ct_begin_dma
        bsr.s read_pad
        bsr.s send_sprites
        jsr ct_end_dma
        jsr ct_update
        st is_new_frame
        movem.l (%sp)+,%d0-%d1/%a0-%a1
        rte

/* read_pad: Out: `pad` the buttons that are down.   Clobbers: D0, D1. */
read_pad:
        move.b #0x40,PAD
        nop
        nop
        moveq #0x3F,%d0
        and.b PAD,%d0
        move.b #0,PAD
        nop
        nop
        moveq #0x30,%d1
        and.b PAD,%d1
        lsl.b #2,%d1
        or.b %d1,%d0
        not.b %d0
        move.b %d0,pad
        rts

/* send_sprites: Clobbers: D0, D1, A0. */
send_sprites:
        lea sprites,%a0
        move.w #GROUND,(%a0)+
        move.l #0x00010001,(%a0)+       /* another follows; tile 1 */
        move.w x,(%a0)+
        move.w ember_y,(%a0)+
        move.l #0x00000001,(%a0)+
        move.w ember_x,(%a0)
        lea VDP_CONTROL,%a0
        move.l #0x94009300+SPRITE_BYTES/2,(%a0)
        move.l #sprites,%d0
        lsr.l #1,%d0                    /* the source counts words */
        move.w #0x9500,%d1
        move.b %d0,%d1
        move.w %d1,(%a0)
        lsr.w #8,%d0
        ori.w #0x9600,%d0
        move.w %d0,(%a0)
        move.w #0x977F,(%a0)
        move.w #0x7000,(%a0)            /* to 0xF000 */
        move.w #0x83,-(%sp)             /* the word that starts it must come from RAM */
        move.w (%sp)+,(%a0)
        rts

/* prepare_screen: tile 1 is a block of colour 1.   Clobbers: D0, A0, A1. */
prepare_screen:
        lea VDP_CONTROL,%a0
        move.w (%a0),%d0
        lea registers(%pc),%a1
        move.w #0x8000,%d0
1:      move.b (%a1)+,%d0
        move.w %d0,(%a0)
        addi.w #0x100,%d0
        cmpi.w #0x9300,%d0
        bcs.s 1b
        lea VDP_DATA,%a1
        move.l #0x40000000,(%a0)
        move.w #0x3FFF,%d0
2:      move.l #0,(%a1)
        dbra %d0,2b
        move.l #0x40200000,(%a0)
        moveq #7,%d0
3:      move.l #0x11111111,(%a1)
        dbra %d0,3b
        move.l #0xC0000000,(%a0)
        move.l #0x020000AE,(%a1)        /* night blue, and orange */
        move.w #0x8174,(%a0)            /* the display, its interrupt, and DMA */
        rts

registers:
        .byte 0x04, 0x04, 0x30, 0x2C, 0x07, 0x78, 0, 0, 0, 0, 0xFF, 0, 0x00, 0x3F, 0, 0x02, 0x01, 0, 0
        .balign 4
