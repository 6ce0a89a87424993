
/* Playing an FM song.

   A tick has two halves. Its FM lanes are read at the end of the update before, so that a tick with many patches
   spreads its work over two frames. In its own frame, its PSG lanes are read, its writes go to the Z80, and its
   drum starts. The drum comes last, as the writes would keep the Z80 from copying it.

   While the song plays alone, as it was written, that is all that an update does. Any other call wakes the mixer,
   which runs until there is nothing left to mix. The PSG's lanes then write to RAM, and the mixer writes the chip. */

        .equ NORMAL_TEMPO, 64
        .equ DRUM_BYTES, 14
        .equ SILENT_PSG, 15
        .equ DAC_CHANNEL, 6             /* bits of ct_mute; the PSG's four follow */
        .equ SPARE_BUFFER_BYTES, 128

/* In place of a section. A section's own first byte has bit 7 set. */
        .equ SONG_ENDS, 0
        .equ SONG_JUMPS, 1

        field fm_track, 4               /* the header of the last song if that is an FM song, or 0 */
        field fm_section, 4             /* the next one */
        field fm_ticks_left, 4          /* of this one, after the tick that has been read */
        field fm_is_due, 1              /* a tick's first half has been read */
        field fm_silences, 1            /* the next update is to silence the music */
        field fm_is_lost, 1             /* writes have been dropped, so every channel must be written again */
        field fm_song_hz, 1
        field fm_order, 4               /* the lanes that effects take, from the lowest 4 bits on */
        field fm_mixed, 4               /* the pause, the volume and the mutes that the FM lanes have */
        field fm_pace, 2                /* the time that has passed, in 64ths of a tick times the frame rate */
        field fm_shared, 3              /* the LFO, the mode and the DAC's switch, as the chip has them */
        field noise_restarts, 1
        field tempo, 1
        field last_cue, 1
        field mutes, 2
        .if CT_LIKE_XGM2
        field fm_trim, 1                /* more attenuation for each chip, in its own steps */
        field psg_trim, 1
        field loops_left, 2             /* in its high byte; negative for ever */
        .endif
        field psg_sink, 1               /* takes the PSG lanes' writes while the mixer runs */
        field psg_lent, 1               /* a bit for each channel that an effect has, and PSG_CLOCK_IS_LENT */
        .equ PSG_CLOCK_IS_LENT, 4       /* tone 2 clocks an effect's noise */

/* each_lane, next_lane: a loop over the music's FM lanes, in A1. It keeps D7. */
        .macro each_lane
        lea fm_lanes(%a3),%a1
        moveq #5,%d7
        .endm

        .macro next_lane again
        lea LANE_BYTES(%a1),%a1
        dbra %d7,\again
        .endm

/* play_psg_half: In: A2 where the PSG's lanes write.   Clobbers: D0, D1, A0, A1. */
        .macro play_psg_half
        .irp lane, 0, 1, 2, 3
        .if CT_PSG_LANES >> \lane & 1
        poll psg, psg_lanes+\lane*PSG_LANE_BYTES
        .endif
        .endr
        .endm

/* play_plainly: ct_update, while the mixer sleeps.   In: A1. */
play_plainly:
        move.l %a2,-(%sp)
        move.l %a3,-(%sp)
        movea.l %a1,%a3
        .if CT_PSG_LANES
        lea PSG,%a2
        play_psg_half
        .endif
        lea fm_buffer(%a3),%a0
        move.w fm_end+2(%a3),%d0
        sub.w %a0,%d0
        movea.l %a0,%a2
        cmpi.w #4,%d0                   /* it has only the two pairs that choose a port */
        jeq 2f
        jbsr flush_bytes
2:
        .if CT_HAS_DRUMS+CT_WITH_CUES
        tst.l fm_lanes+lane_drum(%a3)   /* and its cue */
        jeq 1f
        jbsr play_drum_and_cue
        .endif
1:      jbsr read_fm_half
        move.w %a2,fm_end+2(%a3)
        movea.l (%sp)+,%a3
        movea.l (%sp)+,%a2
        rts

/* read_fm_half: read the FM lanes' next tick into the buffer.   In and out: A2.   Clobbers: D0, D1, A0, A1. */
read_fm_half:
        subq.w #1,fm_ticks_left+2(%a3)
        jcs next_section
poll_fm_lanes:
        move.w #SECOND_PORT,(%a2)+
        .irp lane, 0, 1, 2, 3, 4, 5
        .if \lane == 3
        move.w #FIRST_PORT,(%a2)+
        .endif
        .if CT_FM_LANES >> \lane & 1
        poll fm, fm_lanes+\lane*LANE_BYTES
        .endif
        .endr
        rts

/* next_section: the rest of read_fm_half when a section is over. It starts the lanes on the next, or ends the song. */
next_section:
        subq.w #1,fm_ticks_left(%a3)    /* read_fm_half has counted only the low word */
        jcc poll_fm_lanes
        movea.l fm_section(%a3),%a0
1:      move.b (%a0)+,%d0
        jmi start_section
        .if CT_HAS_FM_FLOW
        cmpi.b #SONG_JUMPS,%d0
        jhi 2f
        .endif
        tst.b %d0
        jeq 3f
        .if CT_LIKE_XGM2
        tst.b loops_left(%a3)
        jeq 3f
        jmi 11f
        subq.b #1,loops_left(%a3)
        .endif
11:     jbsr read_place
        movea.l %d1,%a0
        jra 1b
        .if CT_HAS_FM_FLOW
2:      movem.l %d2/%a2,-(%sp)          /* the song's flow decides */
        movea.l %a3,%a1
        movea.l ct_data_address(%pc),%a2
        clr.b entry_posted(%a1)
        jbsr decide
        move.w ahead+place_random(%a1),here+place_random(%a1)
        tst.b entry_posted(%a1)
        jeq 21f
        clr.l entry(%a1)
21:     move.w %d0,here+place_kind(%a1)
        jeq 22f                         /* NODE_END is 0 */
        adda.l (%a0)+,%a2
        move.l (%a0),here+place_node(%a1)
        movea.l %a2,%a0
22:     movem.l (%sp)+,%d2/%a2
        tst.w %d0
        jne 1b
        .endif
3:      clr.b active(%a3)
        movea.l %a3,%a1

/* stop_fm_song: end the song, and have the next update silence it.   In: A1.   Clobbers: the flags only. */
stop_fm_song:
        st fm_is_idle(%a1)
        tst.l fm_track(%a1)
        jeq 1f
        clr.l fm_track(%a1)
        st fm_silences(%a1)
        st fm_awake(%a1)
1:      rts

/* start_section: In: D0.b its first byte, A0 the rest: a bit for each lane that plays, its ticks, and those lanes'
   places. */
start_section:
        move.l %a2,-(%sp)
        lsl.w #8,%d0
        move.b (%a0)+,%d0
        jbsr read_number
        subq.l #1,%d1
        move.l %d1,fm_ticks_left(%a3)
        .irp lane, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
        .if (CT_FM_LANES+64*CT_PSG_LANES)>>\lane&1
        .if \lane < 6
        lea fm_lanes+\lane*LANE_BYTES(%a3),%a1
        .else
        lea psg_lanes+(\lane-6)*PSG_LANE_BYTES(%a3),%a1
        .endif
        btst #\lane,%d0
        jbsr start_section_lane
        .endif
        .endr
        move.l %a0,fm_section(%a3)
        movea.l (%sp)+,%a2
        jra poll_fm_lanes

/* start_section_lane: In: the zero flag if the lane is idle.   Clobbers: D1, A2. */
start_section_lane:
        lea idle_stream(%pc),%a2
        jeq 1f
        movea.l %a0,%a2
        jbsr read_number
        suba.l %d1,%a2
1:      move.w #0x100,(%a1)+            /* lane_wait: it reads in its next tick */
        move.l %a2,(%a1)+
        clr.b (%a1)                     /* lane_depth */
        rts

/* start_fm_song: the part of ct_play for an FM song. The next update silences the chips, and the one after
   reads the first tick of the song's prelude.   In: A0 the song's header, A1.   Clobbers: D0, A0. */
start_fm_song:
        move.l %a0,fm_track(%a1)
        move.l track_start(%a0),%d0
        movea.l ct_data_address(%pc),%a0
        adda.l %d0,%a0
        move.b (%a0)+,fm_song_hz(%a1)
        .if CT_HAS_FM_EFFECTS
        .irp byte, 1, 2, 3
        move.b (%a0)+,fm_order+\byte(%a1)
        .endr
        .endif
        .if CT_HAS_FM_FLOW
        .irp byte, 0, 1, 2, 3
        move.b (%a0)+,here+place_node+\byte(%a1)
        .endr
        .endif
        move.l %a0,fm_section(%a1)
        clr.l fm_ticks_left(%a1)
        clr.w fm_pace(%a1)
        clr.b last_cue(%a1)
        clr.b fm_is_idle(%a1)
        st fm_silences(%a1)
        st fm_awake(%a1)
        rts

/* play_drum_and_cue: start the drum of the tick that is due, and note its cue.   Clobbers: D0, D1, A0, A1. */
play_drum_and_cue:
        lea fm_lanes(%a3),%a1
        move.b lane_cue(%a1),%d0
        jeq 1f
        move.b %d0,last_cue(%a3)
1:      move.w lane_drum(%a1),%d0
        clr.l lane_drum(%a1)
        .if CT_HAS_DRUMS
        tst.b lane_is_lent(%a1)
        jne 2f
        btst #DAC_CHANNEL,mutes+1(%a3)
        jne 2f

/* play_drum: In: D0.w as lane_drum.   Clobbers: D0, D1, A0, A1. */
play_drum:
        movea.l %a3,%a1
        subq.w #1,%d0
        jcs 2f
        move.w %d0,%d1
        spend SAMPLE_CYCLES-200         /* the last hold must not fall within the same sample */
        move.w %d1,%d0
        jeq stop_drum
        movea.l ct_data_address(%pc),%a0
        adda.l data_drums(%a0),%a0
        mulu #DRUM_BYTES,%d0
        lea -DRUM_BYTES(%a0,%d0.l),%a0
        jra start_drum
        .endif
2:      rts

/* ---- Channels ---- */

/* fm_settle: write the registers that the channels share, where they differ from what their owners want. The buffer
   is left on the first port.   In and out: A2.   Clobbers: D0, D1. */
fm_settle:
        move.w #FIRST_PORT,(%a2)+
        move.b fm_lanes+lane_lfo(%a3),%d0
        .if CT_HAS_FM_EFFECTS
        moveq #0,%d1
1:      move.l %a3,-(%sp)
        adda.w %d1,%a3
        tst.b fm_effect_lanes+lane_lfo(%a3)     /* bit 7: the effect needs the LFO */
        jpl 2f
        moveq #15,%d0
        and.b fm_effect_lanes+lane_lfo(%a3),%d0
2:      movea.l (%sp)+,%a3
        addi.w #LANE_BYTES,%d1
        cmpi.w #6*LANE_BYTES,%d1
        jne 1b
        .endif
        .macro settle place, register
        cmp.b fm_shared+\place(%a3),%d0
        jeq 3f
        move.b %d0,fm_shared+\place(%a3)
        move.b #\register,(%a2)+
        move.b %d0,(%a2)+
3:
        .endm
        .macro ask_owner lane, field
        move.b fm_lanes+\lane+\field(%a3),%d0
        .if CT_HAS_FM_EFFECTS
        tst.b fm_lanes+\lane+lane_is_lent(%a3)
        jeq 4f
        move.b fm_effect_lanes+\lane+\field(%a3),%d0
4:
        .endif
        .endm
        settle 0, 0x22
        ask_owner FM3_LANE, lane_mode
        settle 1, 0x27
        ask_owner 0, lane_dac
        .if CT_EFFECT_VOICES
        or.b fm_lanes+lane_open_sides(%a3),%d0
        andi.b #0x80,%d0
        .endif
        settle 2, 0x2B
        rts

/* open_lane: prepare the buffer for writes to a lane's channel.   In: A1.   In and out: A2.   Clobbers: D0, D1, A0. */
open_lane:
        jbsr make_room
        move.w lane_port(%a1),(%a2)+
        rts

/* write_rows: write rows of the patch as the lane has them, but for the bits that are clear in D2.
   In: D0.w the first row, D3.w how many, less 1.   Clobbers: D0, D1, D3, A0. */
write_rows:
        lsl.w #2,%d0
        lea lane_patch(%a1,%d0.w),%a0
        move.l first_registers(%pc,%d0.w),%d1
        add.l lane_registers(%a1),%d1
2:      move.l (%a0)+,%d0
        and.l %d2,%d0
        write_row
        addi.l #0x10101010,%d1
        dbra %d3,2b
        rts
first_registers:                        /* of each row, less those of the levels */
        .long -0x10101010, 0, 0x10101010, 0x20202020

/* silence_lane: let a channel's note go as fast as it can, and bring its lane to the state that every track starts
   from. No stored row is all ones but for the releases, so the next patch is written whole.
   In: A1.   Clobbers: D0-D3, A0. */
silence_lane:
        jbsr open_lane
        tst.b lane_algorithm(%a1)
        jmi 1f                          /* it has had no patch since the last time */
        moveq #0,%d0
        jbsr fm_write_keys
        moveq #-1,%d2
        lea lane_patch(%a1),%a0
        .rept 6
        move.l %d2,(%a0)+
        .endr
        move.b %d2,lane_algorithm(%a1)
        move.l #0x40404040,%d1
        add.l lane_registers(%a1),%d1
        move.l %d2,%d0
        write_row
        tst.l (%a0)                     /* SSG-EG, which is mostly off already */
        jeq 1f
        moveq #0,%d0
        move.l %d0,(%a0)
        addi.l #0x10101010,%d1
        write_row
1:      cmpi.b #0xC0,lane_sides+1(%a1)
        jeq 2f
        move.b #0xC0,lane_sides+1(%a1)
        write_sides
2:      clr.b lane_level(%a1)
        move.b #2,lane_duration(%a1)
        clr.l lane_drum(%a1)
        clr.w lane_lfo(%a1)             /* and its mode */
        move.b #0x80,lane_dac(%a1)
        rts

/* restore_lane: write all that a lane has, and key its operators as they would be.   In: A1.   Clobbers: D0-D3, A0. */
restore_lane:
        jbsr open_lane
        moveq #-1,%d2
        moveq #0,%d0
        moveq #0,%d3
        jbsr write_rows
        moveq #2,%d0
        moveq #4,%d3
        jbsr write_rows
        clr.b lane_is_frozen(%a1)
        st fm_mixed(%a3)
        jbsr fm_write_algorithm
        write_sides
        move.l lane_pitch(%a1),(%a2)+
        cmpi.b #2,lane_channel(%a1)
        jne 1f
        .irp op, 0, 1, 2
        move.l lane_operator_pitches+4*\op(%a1),(%a2)+
        .endr
1:      moveq #-0x10,%d0
        and.b lane_keys+1(%a1),%d0
        jra fm_write_keys

/* cancel_keys: take the keys out of the writes that wait in the buffer.
   In: D0.b the channel, as register 0x28 has it, and D1.b the bits of that which count.   Clobbers: D2, A0. */
cancel_keys:
        lea fm_buffer(%a3),%a0
1:      cmpa.l %a2,%a0
        jeq 2f
        move.w (%a0)+,%d2
        cmpi.b #0x28,-2(%a0)
        jne 1b
        eor.b %d0,%d2
        and.b %d1,%d2
        jne 1b
        andi.b #0x0F,-1(%a0)
        jra 1b
2:      rts

/* move_lane: change the channel, within its port, that a lane writes to.
   In: D0.b the bits to flip, A1.   Clobbers: D1, A0. */
move_lane:
        lea channel_bytes(%pc),%a0
        moveq #0,%d1
1:      move.b (%a0)+,%d1
        jeq 2f
        eor.b %d0,0(%a1,%d1.w)
        jra 1b
2:      rts
channel_bytes:
        .byte lane_pitch, lane_pitch+2, lane_keys+1, lane_sides
        .byte lane_registers, lane_registers+1, lane_registers+2, lane_registers+3, 0
lane_keys_and_channels:
        .byte 6, 5, 4, 3, 5, 4, 0, 0, 1, 1, 2, 2
        .balign 2

/* init_lanes: give six lanes their channels.   In: A1 the first.   Clobbers: D0-D3, D7, A0-A2, A4. */
init_lanes:
        lea lane_keys_and_channels(%pc),%a4
        moveq #5,%d7
1:      move.l #0xA400A000,lane_pitch(%a1)
        move.l #0x2800B400,lane_keys(%a1)       /* and lane_sides */
        move.l #0x4044484C,lane_registers(%a1)
        move.w #FIRST_PORT,lane_port(%a1)
        move.b (%a4)+,%d0
        move.b (%a4)+,lane_channel(%a1)
        bclr #2,%d0
        jeq 2f
        addq.b #4,lane_keys+1(%a1)
        move.w #SECOND_PORT,lane_port(%a1)
2:      jbsr move_lane
        addq.b #1,lane_carriers(%a1)
        lea fm_buffer(%a3),%a2          /* the chip has just been reset, so these writes are dropped */
        jbsr silence_lane
        clr.l lane_releases(%a1)
        next_lane 1b
        move.l #0xAD00A900,(%a1)+
        move.l #0xAE00AA00,(%a1)+
        move.l #0xAC00A800,(%a1)
        rts

/* init_fm: the part of ct_init for FM.   In: A1, with the variables cleared.   Clobbers: D0, D1, A0. */
init_fm:
        movem.l %d2-%d3/%d7/%a1-%a4,-(%sp)
        movea.l %a1,%a3
        lea fm_lanes(%a3),%a1
        jbsr init_lanes
        .if CT_HAS_FM_EFFECTS
        lea fm_effect_lanes(%a3),%a1
        jbsr init_lanes
        move.l #USUAL_ORDER,fm_order(%a3)
        .endif
        lea psg_lanes(%a3),%a1
        moveq #-0x80,%d0
1:      move.b %d0,lane_period_latch(%a1)
        addi.b #0x10,%d0
        move.b %d0,lane_level_latch(%a1)
        move.b #SILENT_PSG,lane_level(%a1)
        lea PSG_LANE_BYTES(%a1),%a1
        addi.b #0x10,%d0
        jcc 1b
        movea.l ct_data_address(%pc),%a0
        adda.l data_patches(%a0),%a0
        move.l %a0,fm_patches(%a3)
        lea fm_buffer(%a3),%a0
        move.l %a0,fm_end(%a3)
        move.l #Z80+z_fm_queue,queue_head(%a3)
        move.w #QUEUE_BYTES-2,queue_room(%a3)
        move.b #0x80,fm_shared+2(%a3)   /* the Z80 has turned the DAC on */
        move.b #NORMAL_TEMPO,tempo(%a3)
        .if CT_LIKE_XGM2
        st loops_left(%a3)
        .endif
        st fm_is_idle(%a3)
        st fm_awake(%a3)                /* the mixer then silences the PSG */
        movem.l (%sp)+,%d2-%d3/%d7/%a1-%a4
        rts
