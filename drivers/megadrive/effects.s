
/* Effects on the PSG.

   Each of the three tone channels has a slot, which plays one record of an effect in each frame. An effect with
   several tones has a stream of records for each, and each stream takes a slot. The noise goes to the strongest
   effect that wants it. A priority of 0 is the highest, and it weakens by 1 in each frame.
   docs/megadrive/format.md specifies the records. */

        .equ EFFECT_LOOP, 1             /* in place of a record; 0 ends the effect */
        .equ EFFECT_NEXT_STREAM, 2      /* before each stream but an effect's last, with the distance to the next */
        .equ EFFECT_SAMPLED, 3          /* in place of an effect's records; see samples.s */
        .equ HOLDS_TONE, 4              /* bits of a record's first byte: the effect has the tone's channel */
        .equ HAS_CLOCK, 5               /* a period for the noise follows */
        .equ HAS_NOISE, 6               /* a byte for the noise follows */
        .equ SILENT, 15

        .equ effects_clock_bytes, 0     /* the effects' data starts with the size of such a period */
        .equ effects_slot_order, 1      /* the three slots' offsets, in the order in which they are taken */
        .equ effects_offsets, 4         /* each effect's offset */

        .equ slot_record, 0             /* the address of the next record, or 0 while the slot is free */
        .equ slot_effect, 4
        .equ slot_priority, 6
        .equ SLOT_BYTES, 8

/* These go on from the variables in layout.s. */
        field slots, 3*SLOT_BYTES
        field clock_bytes, 2
        field noise_register, 1         /* the noise's register as the chip has it */
        field noise_sounds, 1

/* find_effects: Out: A0, the effects' data. */
        .macro find_effects
        movea.l ct_data_address(%pc),%a0
        adda.l data_effects(%a0),%a0
        .endm

/* read_distance: read the word at offset `at` from A0, whose low byte comes first, into the register `to`. */
        .macro read_distance at, to
        moveq #0,\to
        move.b \at+1(%a0),\to
        lsl.w #8,\to
        move.b \at(%a0),\to
        .endm

/* init_effects: silence the PSG, and note the size of the noise's periods.   In: A1.   Clobbers: D0, A0. */
init_effects:
        find_effects
        move.b effects_clock_bytes(%a0),clock_bytes+1(%a1)
        moveq #-0x61,%d0                /* 0x9F silences tone 0 */
1:      move.b %d0,PSG
        addi.b #0x20,%d0
        bcc.s 1b                        /* carries after the noise */
        rts

/* update_effects: play one frame of each slot, and then the noise.   In: A1.   Clobbers: D0, D1, A0.
   Registers in the loop:
     A2  the slot                D2.b  its channel's latch, from 0x80
     A3  the PSG                 D1.b  its tone's attenuation, which is tone 2's after the loop
     D4  the noise's bytes in the strongest record so far, or 0; D3.b is that effect's priority */
update_effects:
        move.l slots(%a1),%d0
        or.l slots+SLOT_BYTES(%a1),%d0
        or.l slots+2*SLOT_BYTES(%a1),%d0
        bne.s 1f
        rts
1:      movem.l %d2-%d4/%a2-%a3,-(%sp)
        .if CT_HAS_FM
        move.b #0x80,psg_lent(%a1)      /* keeps FM's mixer awake, which writes every channel that is not lent */
        .endif
        lea slots(%a1),%a2
        lea PSG,%a3
        moveq #-0x80,%d2
        moveq #-1,%d3
        moveq #0,%d4
2:      moveq #SILENT,%d1
        move.l (%a2),%d0
        beq.s 3f
        jbsr play_record
3:      addq.l #SLOT_BYTES,%a2
        addi.b #0x20,%d2
        cmpi.b #0xE0,%d2
        bne.s 2b
        jbsr play_noise
        movem.l (%sp)+,%d2-%d4/%a2-%a3
        rts

/* play_record: weaken a slot's priority, write its next record's tone, and note whether that wants the noise. At
   the effect's end, free the slot and silence the tone.
   In: D0 the record, D1.b SILENT, and the other registers of update_effects.   Out: D1.b, D3.b, D4.
   Clobbers: D0, A0. */
play_record:
        movea.l %d0,%a0
        move.b (%a0)+,%d0
        bne.s 1f
        clr.l (%a2)
        .if CT_HAS_FM
        rts
        .else
        bra.s 6f
        .endif
1:      cmpi.b #EFFECT_LOOP,%d0
        bne.s 2f
        read_distance 0,%d0
        lea 1(%a0,%d0.w),%a0
        move.b (%a0)+,%d0
2:      move.b %d0,%d1
        move.b slot_priority(%a2),%d0
        addq.b #1,%d0
        bcc.s 3f
        st %d0                          /* stops at 255 */
3:      move.b %d0,slot_priority(%a2)
        btst #HAS_NOISE,%d1
        beq.s 5f
        cmp.b %d3,%d0
        bhi.s 4f
        move.b %d0,%d3
        move.l %a0,%d4
4:      addq.l #1,%a0
        btst #HAS_CLOCK,%d1
        beq.s 5f
        adda.w clock_bytes(%a1),%a0
5:      tst.b %d1                       /* bit 7: the tone's period follows */
        bpl.s 7f
        move.b (%a0)+,%d0
        or.b %d2,%d0
        move.b %d0,(%a3)
        move.b (%a0)+,(%a3)
7:      move.l %a0,(%a2)
        .if CT_HAS_FM
        btst #HOLDS_TONE,%d1
        bne.s 8f
        moveq #SILENT,%d1
        rts
8:      move.b %d2,%d0
        lsr.b #5,%d0
        subq.b #4,%d0
        bset %d0,psg_lent(%a1)
        .endif
        andi.b #15,%d1
6:      moveq #0x10,%d0
        or.b %d1,%d0
        or.b %d2,%d0
        move.b %d0,(%a3)
        rts

/* play_noise: write the noise that the strongest effect wants, or silence it if none does.
   In: D4 its bytes or 0, D1.b tone 2's attenuation, A3 the PSG, A1.   Clobbers: D0-D4, A0. */
play_noise:
        tst.l %d4
        bne.s 1f
        .if CT_HAS_FM
        rts
1:      bset #3,psg_lent(%a1)
        .else
        tst.b noise_sounds(%a1)
        beq.s 3f
        clr.b noise_sounds(%a1)
        move.b #0xF0+SILENT,(%a3)
        rts
1:      st noise_sounds(%a1)
        .endif
        movea.l %d4,%a0
        move.b (%a0)+,%d2
        moveq #0x30,%d0
        and.b %d2,%d0
        cmpi.b #0x30,%d0                /* rate 3 follows tone 2 */
        bne.s 4f
        jbsr clock_noise
4:      move.b %d2,%d0
        lsr.b #4,%d0
        andi.b #7,%d0
        ori.b #0xE0,%d0
        tst.b %d2                       /* writing the register restarts the noise, which bit 7 asks for */
        bmi.s 5f
        cmp.b noise_register(%a1),%d0
        beq.s 2f
5:      move.b %d0,noise_register(%a1)
        move.b %d0,(%a3)
2:      ori.b #0xF0,%d2
        move.b %d2,(%a3)
3:      rts

/* clock_noise: give tone 2 the period that the noise is to follow. If that tone is sounding, give the noise the
   nearest fixed rate instead.
   In: A0 the period, D1.b tone 2's attenuation, A3 the PSG, A1.   In and out: D2.b the noise's byte.
   Clobbers: D0, D3, D4, A0. */
clock_noise:
        moveq #0,%d0
        move.b (%a0)+,%d0
        moveq #15,%d3
        and.b %d0,%d3
        lsr.b #4,%d0                    /* D0 has the period's low four bits, and D3 its high six */
        cmpi.w #2,clock_bytes(%a1)
        bne.s 1f
        move.b (%a0),%d3
1:      move.w %d3,%d4
        lsl.w #4,%d4
        or.w %d0,%d4
        beq.s 3f                        /* a period of 0: the noise follows the effect's own tone */
        cmpi.b #SILENT,%d1
        bne.s 2f
        .if CT_HAS_FM
        bset #PSG_CLOCK_IS_LENT,psg_lent(%a1)
        .endif
        ori.b #0xC0,%d0
        move.b %d0,(%a3)
        move.b %d3,(%a3)
        rts
2:      subi.b #0x10,%d2                /* rates 2, 1 and 0 are periods of 64, 32 and 16 */
        cmpi.w #46,%d4
        bcc.s 3f
        subi.b #0x10,%d2
        cmpi.w #23,%d4
        bcc.s 3f
        subi.b #0x10,%d2
3:      rts

/* ct_play_effect: start each of an effect's streams on a free channel, or on the weakest if that is no stronger.
   The loudest stream comes first, and none replaces another of the same call.
   In: D0.w the effect, D1.b its priority. */
        routine play_effect
        movem.l 4(%sp),%d0-%d1
        routine asm_play_effect
        movea.l ct_data_address(%pc),%a0
        cmp.w data_effect_count(%a0),%d0
        bcc.w 3f
        movem.l %d2-%d5/%a2-%a3,-(%sp)
        find_variables
        addq.b #1,locks(%a1)
        .if CT_HAS_FM
        st fm_awake(%a1)
        .endif
        .if CT_HAS_FM_EFFECTS
        bsr.w start_fm_effect
        .endif
        adda.l data_effects(%a0),%a0
        movea.l %a0,%a3
        move.w %d0,%d2
        lsl.w #2,%d2
        adda.l effects_offsets(%a0,%d2.w),%a0
        .if CT_EFFECT_VOICES
        cmpi.b #EFFECT_SAMPLED,(%a0)
        bne.s 4f
        bsr.w start_sampled_effect
        bra.s 5f
4:
        .endif
        moveq #0,%d5
1:      cmpi.b #EFFECT_NEXT_STREAM,(%a0)
        bne.s 2f
        addq.l #3,%a0
        bsr.s start_effect_stream
        read_distance -2,%d2
        adda.l %d2,%a0
        bra.s 1b
2:      bsr.s start_effect_stream
5:      movem.l (%sp)+,%d2-%d5/%a2-%a3
        bra.w release
3:      rts

/* start_effect_stream: choose a slot for one stream, and start it there. If none can be had, the stream is
   dropped.
   In: A0 its records, D0.w the effect, D1.b the priority, A3 the effects' data, A1.
   In and out: D5 a bit for each slot that this call has taken, numbered by its address modulo 32.
   Clobbers: D2-D4, A2. */
start_effect_stream:
        tst.b (%a0)
        beq.s 4f
        move.l %d0,-(%sp)
        move.b %d1,%d3                  /* D3.b is the priority of the weakest slot so far, and D4 that slot */
        moveq #0,%d4
        moveq #-3,%d2                   /* D2 counts up to 0 through the order of the slots */
1:      moveq #0,%d0
        move.b effects_slot_order+3(%a3,%d2.w),%d0
        lea slots(%a1,%d0.w),%a2
        move.w %a2,%d0
        btst %d0,%d5
        bne.s 2f
        move.l (%a2),%d0
        beq.s 3f
        exg %d0,%a2
        tst.b (%a2)                     /* a slot whose next record is the end is free too */
        exg %d0,%a2
        beq.s 3f
        cmp.b slot_priority(%a2),%d3
        bhi.s 2f
        move.b slot_priority(%a2),%d3
        move.l %a2,%d4
2:      addq.w #1,%d2
        bne.s 1b
        movea.l %d4,%a2
3:      move.l (%sp)+,%d0
        move.l %a2,%d2
        beq.s 4f
        bset %d2,%d5
        move.l %a0,(%a2)+
        move.w %d0,(%a2)+               /* slot_effect */
        move.b %d1,(%a2)                /* slot_priority */
4:      rts

/* ct_stop_effect: end an effect, wherever it plays. Its slots are pointed at an end, so that the next update
   silences them.   In: D0.w the effect, or -1 for all. */
        routine_with_argument stop_effect
        find_variables
        addq.b #1,locks(%a1)
        .if CT_EFFECT_VOICES
        bsr.w stop_sampled_effect
        .endif
        .if CT_HAS_FM_EFFECTS
        bsr.w stop_fm_effect
        .endif
        lea slots(%a1),%a1
        lea no_effect(%pc),%a0
        moveq #2,%d1
1:      tst.l (%a1)
        beq.s 3f
        tst.w %d0
        bmi.s 2f
        cmp.w slot_effect(%a1),%d0
        bne.s 3f
2:      move.l %a0,(%a1)
3:      addq.l #SLOT_BYTES,%a1
        dbra %d1,1b
        find_variables
        bra.w release

no_effect:
        .short 0
