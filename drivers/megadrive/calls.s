
/* The game's calls.

   ct_update may interrupt any of them but ct_init. A call that changes one variable needs no care. One that
   changes several raises `locks` first, and ends by going to `release`. */

/* ct_update: play one frame. It may interrupt any other call but ct_init, and only ct_begin_dma and ct_end_dma may
   interrupt it. Falls into play_frame. */
        routine update
        find_variables
        .if CT_HAS_FM
        tst.l locks(%a1)                /* and the three flags after it */
        beq.w play_plainly
        .endif
        tst.b locks(%a1)
        bne.s 4f

/* play_frame: play the effects, poll the Z80 if that is due, and send it any new volume or speed.
   In: A1.   Clobbers: D0, D1, A0. */
play_frame:
        .if CT_HAS_EFFECTS
        bsr.w update_effects
        .endif
        .if CT_EFFECT_VOICES
        bsr.w update_sampled_effects
        .endif
        tst.b active(%a1)
        beq.s 2f
        .if CT_HAS_STREAMS
        .if CT_HAS_FM
        tst.b fm_is_idle(%a1)
        beq.s 1f
        .endif
        subq.b #1,wait(%a1)
        ble.s 3f
        tst.b mailbox_stale(%a1)
        bne.s 3f
        .endif
1:      tst.b remix(%a1)
        .if CT_HAS_FM
        beq.s 2f
        bsr.w update_mix
2:      cmpi.w #0xFF,fm_awake(%a1)      /* unless it is asleep, and fm_is_idle */
        bne.w mix_fm
        rts
        .else
        bne.w update_mix
2:      rts
        .endif
        .if CT_HAS_STREAMS
3:      bsr.w feed
        bra.s 1b
        .endif
4:      st deferred(%a1)                /* from ct_update, when a call has the lock */
        rts

/* release: release a call's lock, and do the work of an update that came meanwhile. So an update never sees a call
   half done, and no frame is lost.   In: A1.   Clobbers: D0, D1, A0. */
release:
        subq.b #1,locks(%a1)
        bne.s 1f
        tst.b deferred(%a1)
        beq.s 1f
        addq.b #1,locks(%a1)
        clr.b deferred(%a1)
        bsr.s play_frame
        bra.s release
1:      rts

/* ct_restart: play the last song from its start. */
        routine restart
        find_variables
        move.w song(%a1),%d0
        bra.s 3f

/* ct_play: start a song, about two frames later, and end any pause, fade or rev. A number that the soundtrack does
   not have is ignored.   In: D0.w the song. */
        routine_with_argument play
3:      movea.l ct_data_address(%pc),%a0
        cmp.w data_song_count(%a0),%d0
        bcc.w 2f
        movem.l %d2-%d3/%a2-%a3,-(%sp)
        find_variables
        addq.b #1,locks(%a1)
        move.w %d0,song(%a1)
        mulu #SONG_BYTES,%d0
        lea data_songs(%a0,%d0.l),%a3
        move.l %a3,song_address(%a1)
        move.l song_node(%a3),here+place_node(%a1)
        st here+place_page(%a1)         /* no page is mapped yet */
        move.b data_slots(%a0),here+place_slot(%a1)
        clr.w here+place_kind(%a1)
        clr.l entry(%a1)
        clr.w sent(%a1)                 /* so that send_mix finds a new speed */
        clr.b wait(%a1)
        st active(%a1)
        .if CT_HAS_FM
        bsr.w stop_fm_song
        move.l song_node(%a3),%d0
        bclr #0,%d0
        beq.s 1f
        adda.l %d0,%a0
        bsr.w start_fm_song
        .endif
1:      bsr.w clear_ramps
        bsr.w send_mix
        move.w song_level(%a3),%d0
        bsr.s hold_for_new_start
        free_z80 %a2
        movea.l %a3,%a0
        bsr.s load_tables
        .if CT_HAS_STREAMS
        .if CT_HAS_FM
        tst.b fm_is_idle(%a1)
        beq.s 4f
        .endif
        moveq #WAITING,%d1              /* what post_next would have read from a Z80 that has just restarted */
        moveq #0,%d2
        moveq #0,%d3
        bsr.w post_next
        .endif
4:      movem.l (%sp)+,%d2-%d3/%a2-%a3
        bra.w release
2:      rts

/* hold_for_new_start: have the Z80 drop what the song's voice is playing, and empty its mailbox. The caller must free
   the Z80.   In: D0.b the level for the DAC to glide to, A1.   Out: A2 BUS_REQUEST, A0 the Z80. */
hold_for_new_start:
        lea BUS_REQUEST,%a2
        lea Z80,%a0
        clr.b ticket(%a1)
        hold_z80 %a2
        move.b %d0,z_level(%a0)
        move.b #3,z_restart(%a0)
        st z_gate_length(%a0)           /* stops it filling its ring, so that it sees z_restart sooner */
        st z_settling(%a0)
        sf z_ticket(%a0)
        .if CT_MIXES
        sf z_mailbox+8(%a0)             /* no loop */
        count_hold 128,0
        .endif
        rts

/* load_tables: give the Z80 a song's tables, unless it has them. It must have been told to restart, and this waits
   until it has stopped using the old ones.   In: A0 the song, A1.   Clobbers: D0, D1, A0. */
load_tables:
        move.l song_tables(%a0),%d0
        cmp.l loaded(%a1),%d0
        beq.s 3f
        move.l %d0,loaded(%a1)
        movem.l %a2-%a3,-(%sp)
        movea.l %a0,%a3
        lea BUS_REQUEST,%a2
        lea Z80,%a0
1:      moveq #60+60*CT_HAS_FM,%d0
2:      dbra %d0,2b
        hold_z80 %a2
        move.b z_restart(%a0),%d0
        count_hold 13,0
        free_z80 %a2
        btst #1,%d0
        bne.s 1b
        .if CT_HAS_LONG_CODES
        lea song_decoder(%a3),%a3
        hold_z80 %a2
        move.b (%a3)+,z_first_decoder(%a0)
        move.b (%a3)+,z_page_site(%a0)
        move.b (%a3)+,z_halve(%a0)
        move.b (%a3),z_more_pairs(%a0)
        count_hold 72,0
        free_z80 %a2
        lea -song_decoder-3(%a3),%a3
        .endif
        lea z_song_tables(%a0),%a0
        bsr.s copy_tables
        movem.l (%sp)+,%a2-%a3
3:      rts

/* copy_tables: copy a song's tables to the Z80, in one hold.
   In: A3 the song, A0 their place, A2 BUS_REQUEST.   Clobbers: D0, D1, A0, A3. */
copy_tables:
        move.w song_table_bytes(%a3),%d0
        beq.s 2f
        lsr.w #4,%d0
        movea.l song_tables(%a3),%a3
        adda.l ct_data_address(%pc),%a3
        hold_z80 %a2
        .if CT_MIXES
        move.w %d0,%d1                  /* the pairs that the Z80 misses meanwhile; its window must not come later */
        mulu #218*256/(288*CT_GRID_STEPS),%d1
        lsr.w #8,%d1
        sub.b %d1,Z80+z_blank_clock
        sub.b %d1,Z80+z_window_opens
        sub.b %d1,Z80+z_gate_opens
        .else
        st Z80+z_settling               /* its window will be out of place until the next blank */
        .endif
        subq.w #1,%d0
1:      .rept 16
        move.b (%a3)+,(%a0)+            /* 13 */
        .endr
        dbra %d0,1b
        free_z80 %a2
2:      rts

/* ct_stop: end the song. */
        routine stop
        find_variables
        addq.b #1,locks(%a1)
        clr.b active(%a1)
        .if CT_HAS_FM
        bsr.w stop_fm_song
        .endif
        move.l %a2,%d1
        moveq #-128,%d0                 /* 0x80, the DAC's middle level */
        bsr.w hold_for_new_start
        free_z80 %a2
        movea.l %d1,%a2
        .if CT_MIXES
        bsr.w send_mix                  /* effects get their own speed back */
        .endif
        bra.w release

/* ct_pause: hold the song's place. */
        routine pause
        find_variables
        st paused(%a1)
        bra.s ask_for_remix

/* ct_resume: go on with the song, without any fade or rev. */
        routine resume
        find_variables
        addq.b #1,locks(%a1)
        bsr.s clear_ramps
        bra.w release

/* clear_ramps: end the pause, the fade and the rev, and fall into ask_for_remix, which has the next update send
   the change to the Z80.   In: A1.   Clobbers: the flags only. */
clear_ramps:
        clr.l fade(%a1)
        clr.l rev(%a1)
        clr.b paused(%a1)
ask_for_remix:
        st remix(%a1)
        rts

/* ct_is_playing: tell whether there is a song, playing or paused. The end is only seen by polling the Z80, so in a
   song's last segment this polls it if that has not been done for 8 frames.
   Out: D0.l 1 until the song ends or is stopped, else 0. */
        routine is_playing
        find_variables
        addq.b #1,locks(%a1)
        .if CT_HAS_STREAMS
        .if CT_HAS_FM
        tst.b fm_is_idle(%a1)
        beq.s 1f
        .endif
        tst.b active(%a1)
        beq.s 1f
        tst.w ahead+place_kind(%a1)     /* NODE_END is 0 */
        bne.s 1f
        cmpi.b #LONGEST_POLL_INTERVAL-8,wait(%a1)
        bgt.s 1f
        bsr.w feed
        .endif
1:      bsr.w release
        moveq #1,%d0
        and.b active(%a1),%d0
        rts

/* ct_set_volume: set the song's volume.   In: D0.w from 0, the loudest, to MUTE. */
        routine_with_argument set_volume
        find_variables
        cmpi.w #MUTE,%d0
        bls.s 1f
        moveq #MUTE,%d0
        .if CT_WITH_VOLUME
1:      clr.b step_frames(%a1)
        .endif
1:      move.b %d0,volume(%a1)
        bra.s ask_for_remix

/* ct_set_speed: set the song's speed and pitch.   In: D0.w in 1/256. */
        routine_with_argument set_speed
        find_variables
        cmpi.w #4*NORMAL_SPEED,%d0
        bls.s 1f
        move.w #4*NORMAL_SPEED,%d0
1:      move.w %d0,speed(%a1)
        bra.s ask_for_remix

/* ct_fade_out, ct_rev_down: go quiet or slow down, and then pause.   In: D0.w the frames to take. */
        routine_with_argument fade_out
        moveq #fade,%d1
        bra.s 1f
        routine_with_argument rev_down
        moveq #rev,%d1
1:      bsr.s find_ramp
        move.w %d0,ramp_step(%a0)
        bra.s ask_for_remix

/* ct_fade_in, ct_rev_up: resume, and run the ramp back from where it has come to, or from its far end if it is at
   0.
   In: D0.w the frames to take. */
        routine_with_argument fade_in
        moveq #fade,%d1
        bra.s 1f
        routine_with_argument rev_up
        moveq #rev,%d1
1:      bsr.s find_ramp
        addq.b #1,locks(%a1)
        move.w ramp_value(%a0),%d1
        bne.s 2f
        move.w #0x7FFF,%d1
2:      bsr.w clear_ramps
        neg.w %d0
        move.w %d1,ramp_value(%a0)
        move.w %d0,ramp_step(%a0)
        bra.w release

/* find_ramp: find a ramp, and the step that crosses it in so many frames; 0 frames is at once.
   In: D0.w the frames, D1 the ramp's offset.   Out: D0.w the step, A0 the ramp, A1 the variables.   Clobbers: D1. */
find_ramp:
        find_variables
        lea 0(%a1,%d1.w),%a0
        move.w %d0,%d1
        move.l #0x7FFE,%d0
        tst.w %d1
        beq.s 1f
        divu %d1,%d0
1:      addq.w #1,%d0
        rts

/* ct_set_volume_envelope, ct_set_speed_envelope: start an envelope.   In: D0.l its address, or 0 for none. */
        routine_with_argument set_volume_envelope
        moveq #volume_envelope,%d1
        bra.s 1f
        routine_with_argument set_speed_envelope
        moveq #speed_envelope,%d1
1:      find_variables
        lea 0(%a1,%d1.w),%a0
        addq.b #1,locks(%a1)
        move.l %d0,(%a0)+               /* envelope_next, envelope_start and envelope_value */
        move.l %d0,(%a0)+
        clr.w (%a0)
        st remix(%a1)
        bra.w release

/* ct_fade: move the volume to a goal, by one step every so many frames.   In: D0.w the goal, D1.b the frames. */
        .if CT_WITH_VOLUME
        .globl ct_fade                  /* not by `routine`, since --prefix renames the variable `fade` */
ct_fade:
        move.l 4(%sp),%d0
        move.l 8(%sp),%d1
        routine asm_fade
        tst.b %d1
        beq.w ct_asm_set_volume
        find_variables
        addq.b #1,locks(%a1)
        cmpi.w #MUTE,%d0
        bls.s 1f
        moveq #MUTE,%d0
1:      move.b %d0,volume_goal(%a1)
        move.b %d1,step_frames(%a1)
        move.b %d1,step_wait(%a1)
        st remix(%a1)
        bra.w release

/* ct_get_volume: Out: D0.l the volume, as ct_set_volume and ct_fade have left it. */
        routine get_volume
        find_variables
        moveq #0,%d0
        move.b volume(%a1),%d0
        rts
        .endif

/* ct_set_intensity: pick variants from the next section on.   In: D0.b from 0 to 15. */
        routine_with_argument set_intensity
        find_variables
        cmp.b intensity(%a1),%d0
        beq.s 1f
        move.b %d0,intensity(%a1)
        st mailbox_stale(%a1)
1:      rts

/* ct_seed: seed the random choices.   In: D0.w the seed. */
        routine_with_argument seed
        .if CT_HAS_STREAMS+CT_HAS_FM_FLOW
        find_variables
        addq.b #1,locks(%a1)
        move.w %d0,ahead+place_random(%a1)
        move.w %d0,here+place_random(%a1)
        st mailbox_stale(%a1)
        bra.w release
        .else
        rts
        .endif

/* ct_go_to: go to an entry when the section ends, unless it is another song's.   In: D0.w the entry. */
        routine_with_argument go_to
        .if CT_HAS_STREAMS+CT_HAS_FM_FLOW
        find_variables
        movea.l ct_data_address(%pc),%a0
        cmp.w data_entry_count(%a0),%d0
        bcc.s 1f
        adda.l data_entries(%a0),%a0
        mulu #6,%d0
        adda.l %d0,%a0
        move.w (%a0)+,%d0
        cmp.w song(%a1),%d0
        bne.s 1f
        addq.b #1,locks(%a1)
        move.l (%a0),entry(%a1)
        clr.b entry_posted(%a1)
        st mailbox_stale(%a1)
        bra.w release
        .endif
1:      rts

/* ct_lock: stop the Z80, so that the game may write to the YM2612. The DAC holds its level meanwhile. */
        routine lock
        find_variables
        addq.b #1,locks(%a1)
        lea BUS_REQUEST,%a0
        .if CT_HAS_FM
        lea Z80,%a1
1:      free_z80 %a0                    /* the Z80 must not be stopped between a register's number and its value, */
        moveq #120,%d0                  /* so this waits until its queue is empty */
2:      dbra %d0,2b
        hold_z80 %a0
        move.b z_fm_next+1(%a1),%d0
        lsl.w #8,%d0
        move.b z_fm_next(%a1),%d0
        tst.b 0(%a1,%d0.w)
        bne.s 1b
        .else
        hold_z80 %a0
        .endif
        rts

/* ct_unlock: select the DAC's register again, as the Z80 writes only data, and let the Z80 go on. */
        routine unlock
        find_variables
        lea YM_ADDRESS,%a0
1:      tst.b (%a0)                     /* waits while the YM2612 is busy */
        bmi.s 1b
        move.b #0x2A,(%a0)
        move.w #0,BUS_REQUEST
        bra.w release

/* ct_begin_dma: keep the Z80 off the 68000's bus, while it plays on from its ring. If it is filling the ring, this
   waits for the granule's end. Calls nest, and may interrupt any other but ct_init. */
        routine begin_dma
        find_variables
        addq.b #1,dma_depth(%a1)
1:      moveq #1,%d0
        bsr.s set_bus_flag
        subq.b #1,%d0
        move.b %d0,%d1
        andi.w #0x1FF,%d1               /* not 0 if the Z80 is not filling, or is stopped by a hold that this call
                                           has interrupted */
        bne.s 3f                        /* to the rts of set_bus_flag */
        moveq #90,%d0                   /* wait for about three samples, and ask again */
2:      dbra %d0,2b
        bra.s 1b

/* ct_end_dma: let the Z80 read ROM again, once every ct_begin_dma has been ended. Falls into set_bus_flag. */
        routine end_dma
        find_variables
        subq.b #1,dma_depth(%a1)
        bhi.s 3f
        moveq #0,%d0
        move.b %d0,dma_depth(%a1)       /* a call too many must not leave it negative */

/* set_bus_flag: set z_bus_flag.
   In: D0.b the flag.   Out: D0.b 1 if the Z80 may be reading ROM; D1 as from save_z80.   Clobbers: A0, A1. */
set_bus_flag:
        lea Z80+z_reading,%a0
        lea BUS_REQUEST,%a1
        save_z80 %a1,%d1
        hold_z80 %a1
        move.b %d0,z_bus_flag-z_reading(%a0)    /* 13 */
        move.b (%a0),%d0                /* 9 */
        count_hold 22,z_reading
        restore_z80 %a1,%d1
3:      rts

/* ct_tremolo, ct_vibrato: two ready-made envelopes at about 6 Hz. One goes up to 9 dB down, and the other a third
   of a semitone each way. */
        routine tremolo
        .byte 0, 0, 1, 2, 3, 3, 3, 2, 1, 0, ENVELOPE_LOOPS
        .balign 2
        routine vibrato
        .byte 0, 3, 5, 5, 3, 0, -3, -5, -5, -3, ENVELOPE_LOOPS
        .balign 2
