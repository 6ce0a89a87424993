/* The sound test: a menu of every call, around the same driver that a game gets.

   The menu is the table at `rows`. The vertical blank reads the pad and calls ct_update, and the main loop acts on
   the pad, so the calls are interrupted as they would be in a game. cartune fills in the header, and adds the
   font, the names and the data after `test_end`. */

        .equ VDP_DATA, 0xC00000
        .equ VDP_CONTROL, 0xC00004
        .equ PAD, 0xA10003
        .equ PAD_CONTROL, 0xA10009
        .equ PLANE, 0xC000              /* 64 tiles a row */
        .equ SPARE_VRAM, 0x1000

        .equ ct_ram, 0xFF0000
        .equ values, 0xFF2000           /* a word for each row */
        .equ cursor, 0xFF2040
        .equ buttons, 0xFF2042          /* those that were down when the pad was last handled */
        .equ pad, 0xFF2043
        .equ frames, 0xFF2044
        .equ STACK_TOP, 0xFFFE00

        .equ NAME_COLUMNS, 20
        .equ TOP_ROW, 3
        .equ UP, 0
        .equ DOWN, 1
        .equ LEFT, 2
        .equ RIGHT, 3
        .equ BUTTON_B, 4
        .equ BUTTON_C, 5
        .equ BUTTON_A, 6
        .equ START, 7

        .text
        .long STACK_TOP, reset
        .rept 28
        .long ignore
        .endr
        .long vertical_blank
        .rept 33
        .long ignore
        .endr
        .fill 256, 1, 0x20

/* At 0x200. A 1 here starts the test with heavy DMA on, for an emulator that has no pad. */
test_dma:
        .short 0

/* Filled in by cartune. Names are NAME_COLUMNS glyphs each. */
test_font:
        .long 0                         /* 64 glyphs of 8 rows */
test_title:
        .long 0                         /* two names long */
test_songs:
        .long 0, 0                      /* the names, and how many */
test_entries:
        .long 0, 0
test_effects:
        .long 0, 0
test_priorities:
        .long 0

        .include "driver.s"

/* reset: set the console and the driver up, start the first song, and fall into the main loop. */
reset:  move.w #0x2700,%sr
        moveq #15,%d0
        and.b VERSION,%d0
        beq.s 1f
        move.l #0x53454741,0xA14000     /* "SEGA", for the consoles that lock their video chip until it is written */
1:      lea values,%a0
        moveq #63,%d0
2:      clr.w (%a0)+
        dbra %d0,2b
        move.b #0x40,PAD_CONTROL
        move.w #NORMAL_SPEED/8,values+2*SPEED_ROW
        move.w test_dma(%pc),values+2*DMA_ROW
        bsr.w set_up_screen
        bsr.w ct_init
        moveq #0,%d0
        bsr.w ct_asm_play
        moveq #ROWS-1,%d7
3:      bsr.w draw_row
        dbra %d7,3b
        move.w #0x8174,VDP_CONTROL      /* the display, its interrupt, and DMA */
        move.w #0x2000,%sr
main_loop:
        move.w frames,%d0
4:      cmp.w frames,%d0
        beq.s 4b
        bsr.w handle_pad
        bra.s main_loop

/* vertical_blank: read the pad and update the driver. With HEAVY DMA on, first fill the blank with a DMA. */
vertical_blank:
        movem.l %d0-%d1/%a0-%a1,-(%sp)
        bsr.w ct_begin_dma
        bsr.w read_pad
        tst.w values+2*DMA_ROW
        beq.s 3f
        move.l #0x9300940E,%d0          /* 7 KB */
        btst #6,VERSION
        beq.s 2f
        move.w #0x9422,%d0              /* 17 KB */
2:      lea VDP_CONTROL,%a0
        move.l %d0,(%a0)
        move.l #0x95009600,(%a0)
        move.w #0x9700,(%a0)
        move.w #0x4000+SPARE_VRAM,(%a0)
        move.w #0x80,-(%sp)             /* the word that starts it must come from RAM */
        move.w (%sp)+,(%a0)
3:      bsr.w ct_end_dma
        bsr.w ct_update
        addq.w #1,frames
        movem.l (%sp)+,%d0-%d1/%a0-%a1
ignore: rte

/* set_up_screen: set the video chip up, load the font, and draw the title and the help.
   Clobbers: D0-D3, A0, A2, A3. */
set_up_screen:
        lea VDP_CONTROL,%a2
        lea VDP_DATA,%a3
        move.w (%a2),%d0
        lea registers(%pc),%a0
        move.w #0x8000,%d0
1:      move.b (%a0)+,%d0
        move.w %d0,(%a2)
        addi.w #0x100,%d0
        cmpi.w #0x9300,%d0
        bcs.s 1b
        move.l #0x40000000,(%a2)
        move.w #0x3FFF,%d0
2:      move.l #0,(%a3)
        dbra %d0,2b
        move.l #0x40000010,(%a2)        /* no scrolling */
        move.l #0,(%a3)
        move.l #0xC0000000,(%a2)
        move.l #0x04000EEE,(%a3)
        move.l #0x40000000,(%a2)
        movea.l test_font(%pc),%a0
        move.w #64*8-1,%d0
3:      move.b (%a0)+,%d1
        moveq #7,%d3
4:      lsl.l #3,%d2                    /* each bit of the font becomes a pixel of four bits */
        add.b %d1,%d1
        addx.l %d2,%d2
        dbra %d3,4b
        move.l %d2,(%a3)
        dbra %d0,3b
        moveq #1,%d0
        movea.l test_title(%pc),%a0
        moveq #36-1,%d1
        bsr.s draw_line
        moveq #TOP_ROW+ROWS+2,%d0
        lea help(%pc),%a0
        moveq #36-1,%d1

/* draw_line: draw text from the start of a line. Falls into draw_text.
   In: D0.w the line, A0 the text, D1.w its length less 1.   Clobbers: D0, D1, A0. */
draw_line:
        lsl.w #7,%d0
        addi.w #0x4000+PLANE%0x4000+2*2,%d0
        swap %d0
        move.w #PLANE/0x4000,%d0
        move.l %d0,VDP_CONTROL

/* draw_text: draw text after what was last drawn.
   In: A0 the text, D1.w its length less 1.   Clobbers: D0, D1, A0. */
draw_text:
        moveq #0,%d0
        move.b (%a0)+,%d0
        subi.b #0x20,%d0
        move.w %d0,VDP_DATA
        dbra %d1,draw_text
        rts

registers:
        .byte 0x04, 0x14, PLANE/0x400, 0, 0x07, 0x7C, 0, 0, 0, 0, 0xFF, 0, 0x81, 0x3F, 0, 2, 0x01, 0, 0
help:   .ascii "PAD: PICK  A: DO  B: STOP  C: EFFECT"
marks:  .ascii "  > "
        .balign 2

/* A row of the menu has a label of 12 characters; its number of values, or else where its names are listed; and
   two routines, for a change of the value and for button A. They take the value in D0, and 0 stands for none. */
        .set field_at, 12
        field row_count, 2
        field row_names, 2
        field row_change, 2
        field row_press, 2
        field ROW_BYTES, 0

        .macro row label, count, names, change, press
0:      .ascii "\label"
        .fill 12-(.-0b), 1, 0x20
        .short \count, \names, \change, \press
        .endm

rows:   row "SONG", 0, test_songs, ct_asm_play, ct_asm_play
        row "INTENSITY", 16, 0, ct_asm_set_intensity, 0
        row "ENTRY", 0, test_entries, 0, ct_asm_go_to
        .equ EFFECT_ROW, 3
        row "EFFECT", 0, test_effects, 0, fire_effect
        row "VOLUME", 16, 0, ct_asm_set_volume, 0
        .equ SPEED_ROW, 5
        row "SPEED /32", 73, 0, change_speed, 0
        row "TREMOLO", 2, 0, switch_tremolo, 0
        row "VIBRATO", 2, 0, switch_vibrato, 0
        row "PAUSE", 0, 0, 0, ct_pause
        row "RESUME", 0, 0, 0, ct_resume
        row "STOP", 0, 0, 0, ct_stop
        row "RESTART", 0, 0, 0, ct_restart
        row "FADE OUT", 0, 0, 0, fade_out
        row "FADE IN", 0, 0, 0, fade_in
        row "REV DOWN", 0, 0, 0, rev_down
        row "REV UP", 0, 0, 0, rev_up
        row "SEED", 100, 0, ct_asm_seed, 0
        row "EFFECTS OFF", 0, 0, 0, stop_effects
        row "FM NOTE", 0, 0, 0, play_fm_note
        .equ DMA_ROW, 19
        row "HEAVY DMA", 2, 0, 0, 0
        .equ ROWS, 20

/* find_row: look a row up.   In: D7.w its number.
   Out: A2 the row, A3 the address of its value, D2.w how many values it has.   Clobbers: D0, A0. */
find_row:
        move.w %d7,%d0
        mulu #ROW_BYTES,%d0
        lea rows(%pc),%a2
        adda.w %d0,%a2
        lea values,%a3
        adda.w %d7,%a3
        adda.w %d7,%a3
        move.w row_count(%a2),%d2
        move.w row_names(%a2),%d0
        beq.s 1f
        movea.w %d0,%a0
        move.w 6(%a0),%d2
1:      rts

/* draw_row: draw a row's cursor, label and value.   In: D7.w its number.   Clobbers: D0-D2, A0, A2, A3. */
draw_row:
        bsr.s find_row
        move.w %sr,-(%sp)               /* turn the interrupt off, as its DMA would move the VDP's address */
        move.w #0x2700,%sr
        lea marks(%pc),%a0
        cmp.w cursor,%d7
        bne.s 1f
        addq.l #2,%a0
1:      moveq #TOP_ROW,%d0
        add.w %d7,%d0
        moveq #2-1,%d1
        bsr.w draw_line
        movea.l %a2,%a0
        moveq #12-1,%d1
        bsr.w draw_text
        tst.w %d2
        beq.s 3f
        move.w row_names(%a2),%d0
        beq.s 2f
        movea.w %d0,%a0
        move.w (%a3),%d0
        mulu #NAME_COLUMNS,%d0
        add.l (%a0),%d0
        movea.l %d0,%a0
        moveq #NAME_COLUMNS-1,%d1
        bsr.w draw_text
        bra.s 3f
2:      moveq #0,%d2
        move.w (%a3),%d2
        divu #10,%d2
        bsr.s draw_digit
        swap %d2
        bsr.s draw_digit
3:      move.w (%sp)+,%sr
        rts

/* draw_digit: draw one digit.   In: D2.w.   Clobbers: D0. */
draw_digit:
        moveq #0x10,%d0
        add.w %d2,%d0
        move.w %d0,VDP_DATA
        rts

/* read_pad: read controller 1.   Out: in `pad`, the buttons that are down.   Clobbers: D0, D1. */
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

/* handle_pad: act on a button that has just gone down.   Clobbers: everything. */
handle_pad:
        move.b pad,%d0
        move.b buttons,%d6
        move.b %d0,buttons
        not.b %d6
        and.b %d0,%d6                   /* those that have just gone down */
        move.w cursor,%d7
        bsr.w find_row
        moveq #-1,%d3
        btst #UP,%d6
        bne.s move_cursor
        btst #LEFT,%d6
        bne.s change_value
        moveq #1,%d3
        btst #DOWN,%d6
        bne.s move_cursor
        btst #RIGHT,%d6
        bne.s change_value
        btst #BUTTON_B,%d6
        bne.w ct_stop
        btst #START,%d6
        bne.w pause_or_resume
        move.w values+2*EFFECT_ROW,%d0
        btst #BUTTON_C,%d6
        bne.w fire_effect
        move.w row_press(%a2),%d1
        btst #BUTTON_A,%d6
        bne.s call_with_value
        rts

/* move_cursor, change_value: step the cursor or the row's value, and draw the change.
   In: D3.w the step, D7.w the row, and the results of find_row.   Clobbers: everything. */
move_cursor:
        lea cursor,%a3
        moveq #ROWS,%d2
        bsr.s step_value
        bsr.w draw_row
        move.w cursor,%d7
        bra.w draw_row
change_value:
        bsr.s step_value
        bsr.w draw_row
        move.w row_change(%a2),%d1
/* call_with_value: go to the routine in D1.w, if there is one, with the value at A3 in D0. */
call_with_value:
        tst.w %d1
        beq.s 1f
        movea.w %d1,%a0
        moveq #0,%d0
        move.w (%a3),%d0
        jmp (%a0)
1:      rts

/* step_value: add a step to a value, which wraps round.
   In: A3 its address, D2.w how many values there are, D3.w the step.   Clobbers: D0. */
step_value:
        moveq #0,%d0
        move.w %d2,%d0
        beq.s 1f
        add.w (%a3),%d0
        add.w %d3,%d0
        divu %d2,%d0
        swap %d0
        move.w %d0,(%a3)
1:      rts

/* The rows' routines. Each takes the row's value in D0, and goes on to a call of the driver. */
pause_or_resume:
        tst.b ct_ram+paused
        beq.w ct_pause
        bra.w ct_resume
change_speed:
        lsl.w #3,%d0
        bra.w ct_asm_set_speed
switch_tremolo:
        mulu #ct_tremolo,%d0            /* 0 for none, or the envelope's address */
        bra.w ct_asm_set_volume_envelope
switch_vibrato:
        mulu #ct_vibrato,%d0
        bra.w ct_asm_set_speed_envelope
fade_out:
        moveq #120,%d0
        bra.w ct_asm_fade_out
fade_in:
        moveq #120,%d0
        bra.w ct_asm_fade_in
rev_down:
        moveq #90,%d0
        bra.w ct_asm_rev_down
rev_up: moveq #90,%d0
        bra.w ct_asm_rev_up
fire_effect:
        .if CT_HAS_EFFECTS
        movea.l test_priorities(%pc),%a0
        move.b 0(%a0,%d0.w),%d1
        bra.w ct_asm_play_effect
        .endif
stop_effects:
        .if CT_HAS_EFFECTS
        moveq #-1,%d0
        bra.w ct_asm_stop_effect
        .endif
        rts

/* play_fm_note: play a bell on FM channel 1. Writing one register for each ct_lock keeps each hold short. */
play_fm_note:
        lea bell(%pc),%a2
        lea YM_ADDRESS,%a3
1:      bsr.w ct_lock
        move.b (%a2)+,(%a3)
        nop
        move.b (%a2)+,1(%a3)
        bsr.w ct_unlock
        moveq #40,%d0
2:      dbra %d0,2b
        tst.b (%a2)
        bne.s 1b
        rts

/* Pairs of a register and its value, and then 0. */
bell:   .byte 0x28, 0x00, 0xB0, 0x07, 0xB4, 0xC0, 0x3C, 0x01, 0x4C, 0x08, 0x5C, 0x1F, 0x6C, 0x0C, 0x7C, 0x0C
        .byte 0x8C, 0xFF, 0xA4, 0x24, 0xA0, 0x3B, 0x28, 0x80, 0
        .balign 2
        .equ ct_data, 0                 /* cartune fills in the driver's pointer */
test_end:
