
/* Sampled effects and drums, which the Z80 plays from ROM that is never paged.

   The 68000 only says which sample a voice is to start. It knows how long each effect lasts, so it never has to ask
   whether a voice is free. A priority of 0 is the highest, and it weakens by 1 in each frame. */

/* A sample, as an effect's and a drum's descriptors end with it. */
        .equ sample_start, 0            /* an offset in the data */
        .equ sample_length, 4
        .equ sample_loop, 8             /* likewise, or 0 */

/* init_samples: give the Z80 its rate, which it needs without a song too, and the effects' table.
   In: A2 BUS_REQUEST, A1.   Clobbers: D0, D1, A0. */
init_samples:
        movea.l ct_data_address(%pc),%a0
        move.w data_song_count(%a0),%d0
        mulu #SONG_BYTES,%d0
        lea data_songs(%a0,%d0.l),%a0   /* the song after the last */
        move.l %a0,song_address(%a1)
        .if CT_EFFECT_VOICES
        move.l %a3,-(%sp)
        movea.l %a0,%a3
        lea Z80+z_effect_table,%a0
        bsr.w copy_tables
        movea.l (%sp)+,%a3
        .endif
        bra.w send_mix

/* describe_sample: fill in `mailbox`.   In: A0 the sample, A1.   Clobbers: D0, D1, A0. */
describe_sample:
        move.l ct_data_address(%pc),%d0
        add.l (%a0)+,%d0
        move.l (%a0)+,%d1
        bsr.w describe_segment
        clr.b mailbox+8(%a1)
        move.l (%a0),%d0
        beq.s 1f
        add.l ct_data_address(%pc),%d0
        split_address %d0,mailbox+6(%a1)
        move.b %d0,mailbox+7(%a1)
        lsr.w #8,%d0
        move.b %d0,mailbox+8(%a1)
1:      rts

        .if CT_HAS_DRUMS
/* start_drum: play a drum on the song's voice, in place of what that has.
   In: A0 its level (2) and its sample, A1.   Clobbers: D0, D1, A0. */
start_drum:
        move.w (%a0)+,-(%sp)
        bsr.s describe_sample
        addq.b #1,ticket(%a1)
        move.w (%sp)+,%d0
        movem.l %a1-%a2,-(%sp)
        lea ticket(%a1),%a1
        lea Z80+z_ticket,%a0
        lea BUS_REQUEST,%a2
        save_z80 %a2,%d1
        hold_z80 %a2
        .rept 10                        /* the ticket, and the mailbox after it */
        move.b (%a1)+,(%a0)+
        .endr
        move.b %d0,z_level-z_ticket-10(%a0)
        move.b #1,z_cut-z_ticket-10(%a0)
        .if CT_EFFECT_VOICES
        sf z_song_sated-z_ticket-10(%a0)
        .endif
        count_hold 164+18*((CT_EFFECT_VOICES+1)/2),z_ticket+10
        restore_z80 %a2,%d1
        movem.l (%sp)+,%a1-%a2
        rts

/* stop_drum: stop the song's voice, which keeps its level.   In: A1.   Clobbers: D0, D1, A0. */
stop_drum:
        clr.b ticket(%a1)
        move.l %a2,%d0
        lea Z80,%a0
        lea BUS_REQUEST,%a2
        save_z80 %a2,%d1
        hold_z80 %a2
        move.b #2,z_restart(%a0)
        sf z_ticket(%a0)
        sf z_mailbox+8(%a0)             /* no loop */
        count_hold 57,0
        restore_z80 %a2,%d1
        movea.l %d0,%a2
        rts
        .endif

        .if CT_EFFECT_VOICES
/* A sampled effect starts with EFFECT_SAMPLED and a 0. */
        .equ sampled_frames, 2          /* on NTSC and on PAL; -1 if it loops */
        .equ sampled_sample, 6

/* update_sampled_effects: count a frame of each voice.   In: A1.   Clobbers: the flags only. */
update_sampled_effects:
        .irp voice, 0, 2
        .if \voice < 2*CT_EFFECT_VOICES
        tst.w sampled_slots+\voice(%a1)
        beq.s 2f
        bmi.s 1f
        subq.w #1,sampled_slots+\voice(%a1)
1:      addq.b #1,sampled_states+\voice(%a1)
        bcc.s 2f
        st sampled_states+\voice(%a1)   /* stops at 255 */
2:
        .endif
        .endr
        rts

/* find_orders: Out: D0, the distances from voice n's mailbox to its z_needed_N and, in the low word, its
   z_no_order_N. */
        .macro find_orders n
        move.l #(z_needed_\n-z_effect_\n)*65536+((z_no_order_\n-z_effect_\n)&0xFFFF),%d0
        .endm

/* start_sampled_effect: start an effect on a free voice, or on the weakest if that is no stronger.
   In: A0 the effect's data, D0.w its number, D1.b its priority, A1.   Clobbers: D0-D3, A0, A2. */
start_sampled_effect:
        movea.l %a1,%a2                 /* A2 is A1 plus twice the voice */
        tst.w sampled_slots(%a2)
        beq.s 2f
        .if CT_EFFECT_VOICES > 1
        move.b sampled_states(%a2),%d2
        addq.l #2,%a2
        tst.w sampled_slots(%a2)
        beq.s 2f
        cmp.b sampled_states(%a2),%d2
        bls.s 1f
        subq.l #2,%a2
        .endif
1:      cmp.b sampled_states(%a2),%d1
        bhi.w 3f
2:      move.w %d0,sampled_effects(%a2)
        move.b %d1,sampled_states(%a2)
        move.w sampled_frames(%a0),%d0
        btst #6,VERSION
        beq.s 4f
        move.w sampled_frames+2(%a0),%d0
4:      move.w %d0,sampled_slots(%a2)
        addq.l #sampled_sample,%a0
        bsr.w describe_sample

/* post_sample: copy `mailbox` to an effect's voice.
   In: A2 as above, A1.   Clobbers: D0, D1, A0. */
post_sample:
        addq.b #1,sampled_states+1(%a2)
        lea Z80+z_effect_1,%a0
        find_orders 1
        .if CT_EFFECT_VOICES > 1
        cmpa.l %a1,%a2
        beq.s 1f
        lea z_effect_2-z_effect_1(%a0),%a0
        find_orders 2
1:
        .endif
        movem.l %a1-%a2,-(%sp)
        lea mailbox(%a1),%a1
        lea BUS_REQUEST,%a2
        save_z80 %a2,%d1
        hold_z80 %a2
        move.b #z_order,0(%a0,%d0.w)
        st z_sated_1-z_no_order_1(%a0,%d0.w)
        swap %d0
        move.b #z_ending_needs,0(%a0,%d0.w)
        .rept 9
        move.b (%a1)+,(%a0)+
        .endr
        addi.b #27,Z80+z_holds          /* see count_hold */
        restore_z80 %a2,%d1
        movem.l (%sp)+,%a1-%a2
3:      rts

/* stop_sampled_effect: stop each voice that plays an effect.
   In: D0.w the effect, or -1 for all; A1.   Clobbers: D1, A0. */
stop_sampled_effect:
        movem.l %d0/%a2,-(%sp)
        movea.l %a1,%a2
        .rept CT_EFFECT_VOICES
        tst.w sampled_slots(%a2)
        beq.s 2f
        move.w 2(%sp),%d0
        bmi.s 1f
        cmp.w sampled_effects(%a2),%d0
        bne.s 2f
1:      clr.w sampled_slots(%a2)
        clr.b mailbox+3(%a1)            /* no address */
        clr.b mailbox+8(%a1)            /* and no loop */
        bsr.w post_sample
2:      addq.l #2,%a2
        .endr
        movem.l (%sp)+,%d0/%a2
        rts
        .endif
