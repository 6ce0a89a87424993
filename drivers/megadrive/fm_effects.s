
/* Effects on FM.

   An effect has a part for each FM channel that it uses, and each part takes a channel of the music's. Every channel
   has a second lane for that. Meanwhile the music's lane runs on, and writes to the fourth channel of its port, which
   the chip does not have. A priority of 0 is the highest, and it weakens by 1 in each frame. */

        .equ USUAL_ORDER, 0x53412       /* the lanes of FM 5, 4, 2, 1 and 3; a 0 ends the list */

/* lane_state. A lane is free for another effect below PART_STARTS. */
        .equ PART_IS_OVER, 1            /* it has been silenced, and the music is to have its channel back */
        .equ PART_STOPS, 2
        .equ PART_STARTS, 3
        .equ PART_PLAYS, 4

/* A part starts with one of these, and then has its place. A 0 ends the list. */
        .equ ON_ANY_CHANNEL, 1
        .equ ON_FM3, 2                  /* for its special mode; 3 is for FM 6 and the DAC */

/* end_part: the token that ends a part. */
end_part:
        move.b #PART_STOPS,lane_state(%a1)
        rts

/* update_fm_effects: play a frame of each part, and hand channels over.
   In and out: A2, D5.   Clobbers: D0-D3, D7, A0, A1. */
update_fm_effects:
        lea fm_effect_lanes(%a3),%a1
        moveq #5,%d7
1:      move.b lane_state(%a1),%d0
        jeq 2f
        st %d5
        move.l %a1,-(%sp)
        jbsr update_part
        movea.l (%sp)+,%a1
2:      next_lane 1b
        rts

/* update_part: In: A1 its lane, D0.b its state.   Clobbers: D0-D3, A0, A1. */
update_part:
        subq.b #PART_STOPS,%d0
        jcs give_back
        jeq 3f
        subq.b #1,%d0
        jne 1f
        jbsr take_channel
1:      addq.b #1,lane_priority(%a1)
        jcc 2f
        st lane_priority(%a1)
2:      subq.b #2,(%a1)
        jhi 4f
        sne %d2
        jbsr open_lane
        move.l %a1,-(%sp)
        tst.b %d2                       /* the flag that `poll` would give */
        jbsr fm_event
        movea.l (%sp)+,%a1
        cmpi.b #PART_STOPS,lane_state(%a1)
        jne 4f
3:      move.b #PART_IS_OVER,lane_state(%a1)
        tst.b lane_is_lent-LANES_BYTES(%a1)
        jne silence_part
        clr.b lane_state(%a1)           /* it was stopped before it began */
4:      rts

/* take_channel: take a part's channel from the music, or from the last effect. Falls into silence_part.
   In: A1 the part's lane.   Clobbers: D0-D3, A0. */
take_channel:
        move.b #PART_PLAYS,lane_state(%a1)
        tst.b lane_is_lent-LANES_BYTES(%a1)
        jne silence_part
        move.b lane_keys+1(%a1),%d0
        moveq #7,%d1
        jbsr cancel_keys
        jbsr swap_owner
        move.l lane_ssg(%a1),LANES_BYTES+lane_ssg(%a1)  /* what silence_lane must know of the chip */
        move.b lane_sides+1(%a1),LANES_BYTES+lane_sides+1(%a1)
        lea LANES_BYTES(%a1),%a1
        clr.b lane_algorithm(%a1)
silence_part:
        jbsr silence_lane
        cmpi.b #5,lane_channel(%a1)
        jne fm_settle
        addq.w #1,lane_drum(%a1)        /* stops the drum */
        jra fm_settle

/* give_back: the shared registers go first, as the music's note must find them set. */
give_back:
        clr.b lane_state(%a1)
        jbsr swap_owner
        jbsr make_room
        jbsr fm_settle
        jra restore_lane

/* swap_owner: lend a channel, or take it back.   In: A1 the part's lane.   Out: A1 the music's.
   Clobbers: D0, D1, A0. */
swap_owner:
        moveq #3,%d0
        and.b lane_keys+1(%a1),%d0
        eori.b #3,%d0
        lea -LANES_BYTES(%a1),%a1
        not.b lane_is_lent(%a1)
        jra move_lane

/* start_fm_effect: start each of an effect's parts on a free channel, or on the weakest if that is no stronger. None
   replaces another of the same call.   In: D0.w the effect, D1.b its priority, A1.   Clobbers: the flags only.
   Registers:   D4.w the effect;   D5.b its priority;   D6 a bit for each lane that has been taken;   A2 its header. */
start_fm_effect:
        movem.l %d0-%d7/%a0-%a3,-(%sp)
        movea.l %a1,%a3
        move.w %d0,%d4
        move.b %d1,%d5
        moveq #1,%d6                    /* a stream keeps the DAC */
        and.b fm_is_idle(%a3),%d6
        and.b active(%a3),%d6
        movea.l ct_data_address(%pc),%a0
        movea.l %a0,%a2
        adda.l data_fm_effects(%a0),%a2
        lsl.w #2,%d0
        move.l 0(%a2,%d0.w),%d0
        jeq 5f
        lea 0(%a0,%d0.l),%a2
        adda.l track_start(%a2),%a0
1:      move.b (%a0)+,%d0
        jeq 5f
        move.l fm_order(%a3),%d7
        subq.b #ON_FM3,%d0
        jcs 2f
        seq %d0
        moveq #5,%d7
        and.b %d0,%d7
2:      jbsr choose_lane
        jbsr read_place
        tst.b %d3
        jmi 1b
        bset %d3,%d6
        .if CT_HAS_DRUMS
        tst.b %d3
        jne 3f
        jbsr prepare_drums
        .endif
3:      mulu #LANE_BYTES,%d3
        lea fm_effect_lanes(%a3),%a1
        adda.w %d3,%a1
        move.w #0x100,(%a1)             /* lane_wait: it reads in the next update */
        move.l %d1,lane_next(%a1)
        clr.b lane_depth(%a1)
        move.l %a2,lane_track(%a1)
        move.w %d4,lane_effect(%a1)
        move.b %d5,lane_priority(%a1)
        move.b #PART_STARTS,lane_state(%a1)
        jra 1b
5:      movem.l (%sp)+,%d0-%d7/%a0-%a3
        rts

/* prepare_drums: give the Z80 the drums' tables, unless an FM song has.   Clobbers: D0, A1. */
        .if CT_HAS_DRUMS
prepare_drums:
        movem.l %d1/%a0,-(%sp)
        movea.l %a3,%a1
        jbsr stop_drum
        movea.l ct_data_address(%pc),%a0
        adda.l data_drums(%a0),%a0
        lea -SONG_BYTES(%a0),%a0
        jbsr load_tables
        movem.l (%sp)+,%d1/%a0
        rts
        .endif

/* choose_lane: In: D7 the lanes to try, from its lowest 4 bits on; D5, D6.   Out: D3.w the lane, or negative.
   Clobbers: D0-D2, D7, A1. */
choose_lane:
        moveq #-1,%d3
        move.b %d5,%d2                  /* the weakest priority so far */
1:      moveq #15,%d0
        and.w %d7,%d0
        btst %d0,%d6
        jne 3f
        move.w %d0,%d1
        mulu #LANE_BYTES,%d1
        lea fm_effect_lanes(%a3),%a1
        adda.w %d1,%a1
        cmpi.b #PART_STARTS,lane_state(%a1)
        jcc 2f
        move.w %d0,%d3
        rts
2:      cmp.b lane_priority(%a1),%d2
        jhi 3f
        move.b lane_priority(%a1),%d2
        move.w %d0,%d3
3:      lsr.l #4,%d7
        jne 1b
        rts

/* stop_fm_effect: In: D0.w the effect, or -1 for all; A1.   Clobbers: D1, A0. */
stop_fm_effect:
        lea fm_effect_lanes(%a1),%a0
        moveq #5,%d1
1:      jbsr stop_part_if_named
        lea LANE_BYTES(%a0),%a0
        dbra %d1,1b
        rts

/* stop_part_if_named: In: A0 the part's lane, D0.w as above.   Clobbers: the flags only. */
stop_part_if_named:
        cmpi.b #PART_STARTS,lane_state(%a0)
        jcs 2f
        tst.w %d0
        jmi 1f
        cmp.w lane_effect(%a0),%d0
        jne 2f
1:      move.b #PART_STOPS,lane_state(%a0)
2:      rts
