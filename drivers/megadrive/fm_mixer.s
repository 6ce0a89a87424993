
/* The mixer of FM: what an update does when the song is not simply playing as it was written. */

/* mix_fm: play a frame of the FM song and the FM effects. It comes after the other effects and update_mix.
   In: A1.   Clobbers: D0, D1, A0.
   Registers:   D4.w the volume, with the pause in bit 8;   D5.b not 0 if the mixer must stay awake;
                D6.b not 0 if no tick may be read. */
mix_fm: movem.l %d2-%d7/%a1-%a3,-(%sp)
        movea.l %a1,%a3
        st fm_awake(%a3)
        move.b psg_lent(%a3),%d5
        moveq #0,%d4
        move.b paused(%a3),%d6
        tst.b fm_is_idle(%a3)
        jne 1f
        move.w sent+2(%a3),%d4
        move.w mutes(%a3),%d0
        .if CT_LIKE_XGM2
        or.w fm_trim(%a3),%d0           /* and psg_trim */
        .endif
        or.w %d4,%d0
        sne %d0
        or.b %d0,%d5
1:      movea.l fm_end(%a3),%a2
        tst.b fm_silences(%a3)
        jeq 2f
        jbsr silence_music
        st %d6
2:      jbsr finish_tick
        .if CT_HAS_FM_EFFECTS
        jbsr update_fm_effects
        .endif
        .if CT_EFFECT_VOICES
        jbsr open_dac
        .endif
        jbsr mix_fm_levels
        jbsr mix_psg
        lea fm_buffer(%a3),%a0
        cmpa.l %a0,%a2
        jeq 3f
        jbsr flush
3:      jbsr play_drum_and_cue
        .if CT_HAS_DRUMS*CT_HAS_FM_EFFECTS
        move.w fm_effect_lanes+lane_drum(%a3),%d0
        clr.w fm_effect_lanes+lane_drum(%a3)
        jbsr play_drum
        .endif
        tst.b fm_is_idle(%a3)
        jne 4f
        jbsr read_ticks
4:      move.l %a2,fm_end(%a3)
        or.b fm_silences(%a3),%d5
        or.b fm_is_lost(%a3),%d5
        move.b %d5,fm_awake(%a3)
        movem.l (%sp)+,%d2-%d7/%a1-%a3
        rts

/* read_ticks: read as many ticks as the next frame is to play, at the tempo and in the console's region. All but the
   last are finished at once.   In: D6.   In and out: A2, D5.   Clobbers: D0-D3, A0, A1. */
read_ticks:
        tst.b %d6
        jne 3f
        move.w #NORMAL_TEMPO*60,%d3
        btst #6,VERSION
        jeq 1f
        move.w #NORMAL_TEMPO*50,%d3
1:      moveq #0,%d0
        moveq #0,%d2
        move.b tempo(%a3),%d0
        move.b fm_song_hz(%a3),%d2
        mulu %d0,%d2
        cmp.w %d2,%d3
        sne %d0
        or.b %d0,%d5
        add.w %d2,fm_pace(%a3)
2:      cmp.w fm_pace(%a3),%d3
        jhi 4f
        sub.w %d3,fm_pace(%a3)
        jbsr finish_tick
        jbsr play_drum_and_cue
        jbsr make_room
        jbsr read_fm_half
        tst.b fm_is_idle(%a3)
        seq fm_is_due(%a3)
        jeq 2b
3:      st %d5
4:      rts

/* finish_tick: read the PSG's lanes of a tick, if one is due.   Clobbers: D0, D1, A0, A1. */
finish_tick:
        tst.b fm_is_due(%a3)
        jeq 1f
        clr.b fm_is_due(%a3)
        move.l %a2,-(%sp)
        lea psg_sink(%a3),%a2
        play_psg_half
        movea.l (%sp)+,%a2
1:      rts

/* silence_music: drop the tick that has been read, and silence the channels that the music has.
   In and out: A2.   Clobbers: D0-D3, D7, A0, A1. */
silence_music:
        clr.w fm_is_due(%a3)            /* and fm_silences */
        moveq #0,%d1
        jbsr cancel_keys
        each_lane
1:      move.l fm_track(%a3),lane_track(%a1)
        jbsr silence_lane
        next_lane 1b
        .irp lane, 0, 1, 2, 3
        move.b #SILENT_PSG,psg_lanes+\lane*PSG_LANE_BYTES+lane_level(%a3)
        move.l fm_track(%a3),psg_lanes+\lane*PSG_LANE_BYTES+lane_track(%a3)
        move.b #2,psg_lanes+\lane*PSG_LANE_BYTES+lane_duration(%a3)
        .endr
        .if CT_HAS_DRUMS
        move.b fm_is_idle(%a3),%d0      /* a stream that has taken over must go on */
        and.b active(%a3),%d0
        jne fm_settle
        addq.w #1,fm_lanes+lane_drum(%a3)       /* stops the drum */
        .endif
        jra fm_settle

/* mix_fm_levels: bring each of the music's FM channels to the volume, by its carriers. A pause also stops the
   decays, so that the note goes on from where it was.   In: D4.   In and out: A2.   Clobbers: D0-D3, D7, A0, A1. */
mix_fm_levels:
        tst.b fm_is_lost(%a3)
        jeq 2f
        clr.b fm_is_lost(%a3)
        each_lane
1:      jbsr restore_lane
        next_lane 1b
        moveq #-1,%d0
        move.w %d0,fm_shared(%a3)
        move.b %d0,fm_shared+2(%a3)
        jbsr fm_settle
2:      move.w %d4,%d0
        swap %d0
        move.w mutes(%a3),%d0
        cmp.l fm_mixed(%a3),%d0
        jeq 7f
        move.l %d0,fm_mixed(%a3)
        each_lane
3:      moveq #QUIETEST,%d2
        move.b lane_channel(%a1),%d0
        btst %d0,mutes+1(%a3)
        jne 4f
        cmpi.w #MUTE,%d4
        jcc 4f
        move.b %d4,%d2
        lsl.b #2,%d2                    /* a step of 3 dB is 4 of the chip's */
        .if CT_LIKE_XGM2
        add.b fm_trim(%a3),%d2
        jpl 4f
        moveq #QUIETEST,%d2
        .endif
4:      cmp.b lane_volume(%a1),%d2
        jeq 5f
        move.b %d2,lane_volume(%a1)
        jbsr open_lane
        jbsr fm_write_level
5:      cmpi.w #0x100,%d4
        scc %d2
        cmp.b lane_is_frozen(%a1),%d2
        jeq 6f
        move.b %d2,lane_is_frozen(%a1)
        not.b %d2
        ext.w %d2
        ext.l %d2
        jbsr open_lane
        moveq #3,%d0
        moveq #1,%d3
        jbsr write_rows
6:      next_lane 3b
7:      rts

/* mix_psg: write each channel of the PSG that no effect has, from its lane.   In: D4.   Clobbers: D0-D3, D7, A0, A1.
   Registers:   D2.w the music's attenuation;   D3.w a bit for each channel that is silent;   D7.b psg_lent. */
mix_psg:
        move.l %a2,-(%sp)
        lea PSG,%a2
        move.w %d4,%d2                  /* a step of 3 dB is one and a half of the chip's */
        addq.w #1,%d2
        lsr.w #1,%d2
        add.w %d4,%d2
        .if CT_LIKE_XGM2
        moveq #0,%d0
        move.b psg_trim(%a3),%d0
        add.w %d0,%d2
        .endif
        move.w mutes(%a3),%d3
        lsr.w #DAC_CHANNEL+1,%d3
        move.b psg_lent(%a3),%d7
        clr.b psg_lent(%a3)
        moveq #(1<<PSG_CLOCK_IS_LENT)+4,%d0
        and.b %d7,%d0
        jeq 1f
        ori.b #4,%d3                    /* tone 2 is gone, and with it a noise that follows it */
        moveq #3,%d0
        and.b psg_lanes+3*PSG_LANE_BYTES+lane_noise(%a3),%d0
        subq.b #3,%d0
        jne 1f
        ori.b #8,%d3
1:      lea psg_lanes(%a3),%a1
2:      btst #0,%d7
        jne 6f
        move.b lane_period_latch(%a1),%d0
        cmpi.b #0xC0,%d0
        jhi 3f
        jne 21f
        btst #PSG_CLOCK_IS_LENT-2,%d7
        jne 4f
21:     move.w lane_period(%a1),%d0
        jbsr psg_write_period
        jra 4f
3:      move.b lane_noise(%a1),%d0
        jeq 4f
        tst.b noise_restarts(%a3)
        jne 31f
        cmp.b noise_register(%a3),%d0
        jeq 4f
31:     move.b %d0,noise_register(%a3)
        move.b %d0,(%a2)
4:      moveq #0,%d0
        move.b lane_level(%a1),%d0
        add.w %d2,%d0
        btst #0,%d3
        jne 41f
        cmpi.w #SILENT_PSG,%d0
        jls 5f
41:     moveq #SILENT_PSG,%d0
5:      or.b lane_level_latch(%a1),%d0
        move.b %d0,(%a2)
6:      lsr.b #1,%d3
        lsr.b #1,%d7
        lea PSG_LANE_BYTES(%a1),%a1
        cmpi.b #0xE0,lane_period_latch-PSG_LANE_BYTES(%a1)
        jne 2b
        clr.b noise_restarts(%a3)
        movea.l (%sp)+,%a2
        rts

/* open_dac: keep the DAC on, and on both sides, while a sampled effect plays.
   In and out: A2, D5.   Clobbers: D0-D2, A0, A1. */
        .if CT_EFFECT_VOICES
open_dac:
        tst.l sampled_slots(%a3)
        sne %d2
        andi.b #0xC0,%d2
        or.b %d2,%d5
        lea fm_lanes(%a3),%a1
        cmp.b lane_open_sides(%a1),%d2
        jeq 2f
        move.b %d2,lane_open_sides(%a1)
        .if CT_HAS_FM_EFFECTS
        move.b %d2,LANES_BYTES+lane_open_sides(%a1)
        tst.b lane_is_lent(%a1)
        jeq 1f
        lea LANES_BYTES(%a1),%a1
        .endif
1:      jbsr open_lane
        write_sides
        jra fm_settle
2:      rts
        .endif

/* ---- The calls ---- */

/* ct_set_tempo: set an FM song's speed, and not its pitch.   In: D0.w in 64ths, from 32 to 128. */
        .if CT_WITH_TEMPO
        routine_with_argument set_tempo
        find_variables
        cmpi.w #NORMAL_TEMPO/2,%d0
        jge 1f
        moveq #NORMAL_TEMPO/2,%d0
1:      cmpi.w #2*NORMAL_TEMPO,%d0
        jls 2f
        moveq #-128,%d0
2:      move.b %d0,tempo(%a1)
        st fm_awake(%a1)
        rts
        .endif

/* ct_mute: silence channels of an FM song, which runs on.   In: D0.w a bit for each. */
        .if CT_WITH_MUTE
        routine_with_argument mute
        find_variables
        addq.b #1,locks(%a1)
        move.w %d0,mutes(%a1)
        st fm_awake(%a1)
        .if CT_HAS_DRUMS
        btst #DAC_CHANNEL,%d0
        jeq release
        move.b fm_is_idle(%a1),%d0
        or.b fm_lanes+lane_is_lent(%a1),%d0
        jne release
        jbsr stop_drum
        .endif
        jra release
        .endif

/* ct_take_cue: Out: D0.l the last cue that the song has passed, once; else 0. */
        .if CT_WITH_CUES
        routine take_cue
        find_variables
        addq.b #1,locks(%a1)
        moveq #0,%d0
        move.b last_cue(%a1),%d0
        clr.b last_cue(%a1)
        move.l %d0,-(%sp)
        jbsr release
        move.l (%sp)+,%d0
        rts
        .endif

/* A wide batch reads past the buffer's last pair. */
        field fm_buffer, SPARE_BUFFER_BYTES+CT_FM_TICK_BYTES+32
