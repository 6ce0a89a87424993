
/* The calls of SGDK's XGM2, on top of cartune's. They take the place of the library's, which the linker then leaves
   out. C passes each argument as a long on the stack.

   A song or a sample is known by an asset, which has its number, and its ticks a second. */

        .equ asset_number, 0
        .equ asset_hz, 2
        .equ FULL_VOLUME, 100*256       /* a volume has 8 more bits while it fades */
        .equ THEN_STOP, 1
        .equ THEN_PAUSE, 2

/* One of XGM2's three channels for samples. It only names an effect, which plays on any of the driver's voices. */
        .set field_at, 0
        field channel_effect, 2         /* plus 1, or 0 */
        field channel_priority, 1       /* from 0 to 15, the highest */
        field channel_loops, 1
        field CHANNEL_BYTES, 0

        .bss
        .balign 2
xgm2_song:      .space 4                /* the asset that is loaded */
xgm2_elapsed:   .space 4
xgm2_chosen:    .space 4                /* the volumes of FM and of the PSG, as the game has set them */
xgm2_volumes:   .space 4                /* the same as they are now */
xgm2_steps:     .space 4                /* what each frame of a fade adds to them */
xgm2_goals:     .space 4
xgm2_frames:    .space 2                /* that the fade has left */
xgm2_tempo:     .space 2
xgm2_channels:  .space 3*CHANNEL_BYTES
xgm2_then:      .space 1                /* what follows the fade */
xgm2_loops:     .space 1
xgm2_is_loaded: .space 1
xgm2_is_faded:  .space 1                /* the next song or resume has the chosen volumes again */
        .text

        .macro xgm2 name
        .globl XGM2_\name
XGM2_\name:
        .endm

/* SGDK calls xgm2_update in each vertical interrupt. */
        xgm2 loadDriver
        tst.b xgm2_is_loaded
        jne 1f
        st xgm2_is_loaded
        st xgm2_loops
        move.w #60,xgm2_tempo
        move.l #FULL_VOLUME*0x10001,xgm2_chosen
        move.l xgm2_chosen,xgm2_volumes
        jsr SYS_disableInts
        bsr.w ct_init
        pea z_bus_flag
        jsr Z80_useBusProtection
        move.l #xgm2_update,(%sp)
        jsr Z80_setVIntCallback
        addq.l #4,%sp
        jmp SYS_enableInts
1:      rts

        xgm2 unloadDriver
        clr.b xgm2_is_loaded
        clr.l -(%sp)
        jsr Z80_setVIntCallback
        jsr Z80_useBusProtection
        addq.l #4,%sp
        rts

/* xgm2_update: a frame of the fade, of looping samples, and of the driver. Only the last is safe while a call has the
   lock.   Clobbers: D0, D1, A0, A1. */
xgm2_update:
        find_variables
        tst.b locks(%a1)
        bne.w ct_update
        jbsr XGM2_isPlaying
        add.l %d0,xgm2_elapsed
        tst.w xgm2_frames
        jeq 2f
        move.w xgm2_steps,%d0
        add.w %d0,xgm2_volumes
        move.w xgm2_steps+2,%d0
        add.w %d0,xgm2_volumes+2
        subq.w #1,xgm2_frames
        jne 1f
        move.l xgm2_goals,xgm2_volumes
        cmpi.b #THEN_STOP,xgm2_then
        jcs 1f
        jeq 11f
        bsr.w ct_pause
        jra 1f
11:     bsr.w ct_stop
1:      jbsr send_volumes
2:
        .irp channel, 0, 1, 2
        tst.b xgm2_channels+\channel*CHANNEL_BYTES+channel_loops
        jeq 3f
        lea xgm2_channels+\channel*CHANNEL_BYTES,%a0
        jbsr channel_plays
        jne 3f
        jbsr start_channel
3:
        .endr
        bra.w ct_update

/* send_volumes: Clobbers: D0, A0, A1. */
send_volumes:
        find_variables
        lea attenuations(%pc),%a0
        moveq #0,%d0
        move.b xgm2_volumes,%d0
        move.b 0(%a0,%d0.w),fm_trim(%a1)
        move.b xgm2_volumes+2,%d0
        move.b 0(%a0,%d0.w),%d0
        mulu #3,%d0                     /* the PSG's step is 2 dB, and FM's 0.75 */
        lsr.w #3,%d0
        move.b %d0,psg_trim(%a1)
        st fm_mixed(%a1)
        st fm_awake(%a1)
        rts

/* For each volume, in FM's steps: the amplitude goes with the volume's square. */
attenuations:
        .byte @ATTENUATIONS@
        .balign 2

/* ---- Music ---- */

        xgm2 load_FAR
        xgm2 load
        jbsr XGM2_loadDriver
        movea.l 4(%sp),%a0
        move.l %a0,xgm2_song
        move.w asset_hz(%a0),xgm2_tempo
        rts

        xgm2 play_FAR
        xgm2 play
        move.l 4(%sp),-(%sp)
        jbsr XGM2_load
        addq.l #4,%sp

/* A song has one track. */
        xgm2 playTrack
        jbsr XGM2_loadDriver
        move.l xgm2_song,%d0
        jeq 1f
        movea.l %d0,%a0
        move.w asset_number(%a0),%d0
        bsr.w ct_asm_play
        clr.l xgm2_elapsed
        move.b xgm2_loops,loops_left(%a1)
        jbsr send_tempo
end_fading:
        bclr #0,xgm2_is_faded
        jeq 1f
        clr.w xgm2_frames
        move.l xgm2_chosen,xgm2_volumes
        jra send_volumes
1:      rts

        xgm2 stop
        jbsr XGM2_loadDriver
        bra.w ct_stop

        xgm2 pause
        jbsr XGM2_loadDriver
        bra.w ct_pause

        xgm2 resume
        jbsr XGM2_loadDriver
        bsr.w ct_resume
        jra end_fading

        xgm2 setMusicTempo
        jbsr XGM2_loadDriver
        move.w 6(%sp),xgm2_tempo
send_tempo:
        move.l xgm2_song,%d0
        jeq 1b
        movea.l %d0,%a0
        moveq #0,%d0
        move.w xgm2_tempo,%d0
        lsl.l #6,%d0
        divu asset_hz(%a0),%d0
        bra.w ct_asm_set_tempo

        xgm2 getMusicTempo
        jbsr XGM2_loadDriver
        moveq #0,%d0
        move.w xgm2_tempo,%d0
        rts

        xgm2 setLoopNumber
        jbsr XGM2_loadDriver
        find_variables
        move.b 7(%sp),xgm2_loops
        move.b 7(%sp),loops_left(%a1)
        rts

/* A paused song does not count. */
        xgm2 isPlaying
        jbsr XGM2_loadDriver
        bsr.w ct_is_playing
        tst.b paused(%a1)
        jne give_0
        rts

        xgm2 getElapsed
        move.l xgm2_elapsed,%d0
        rts

        xgm2 isPAL
        movea.l 4(%sp),%a0
        cmpi.w #50,asset_hz(%a0)
        jne give_0
give_1: moveq #1,%d0
        rts

        xgm2 isProcessingFade
        tst.w xgm2_frames
        jne give_1

/* This driver does not measure itself. */
        .irp name, CPULoad, DMAWaitTime, DebugFrameCounter, DebugPCMRate, DebugMissedFrames, DebugProcessDuration
        xgm2 get\name
        .endr
give_0: moveq #0,%d0
        rts

/* ---- Volumes and fades ---- */

/* limit_volume: In: D0.w from 0 to 100, or more.   Out: D0.w with 8 more bits. */
limit_volume:
        cmpi.w #100,%d0
        jls 1f
        moveq #100,%d0
1:      lsl.w #8,%d0
        rts

        .macro set_chip_volume place
        jbsr XGM2_loadDriver
        move.w 6(%sp),%d0
        jbsr limit_volume
        move.w %d0,xgm2_chosen+\place
        move.w %d0,xgm2_volumes+\place
        clr.w xgm2_frames
        jra send_volumes
        .endm

        xgm2 setFMVolume
        set_chip_volume 0
        xgm2 setPSGVolume
        set_chip_volume 2

        xgm2 fadeIn
        jbsr XGM2_loadDriver
        clr.w xgm2_frames
        clr.l xgm2_volumes
        clr.b xgm2_is_faded
        move.l xgm2_chosen,%d0
        moveq #0,%d1
        jra 2f

        xgm2 fadeOutAndStop
        pea THEN_STOP
        jra 1f
        xgm2 fadeOutAndPause
        pea THEN_PAUSE
        jra 1f
        xgm2 fadeOut
        clr.l -(%sp)
1:      jbsr XGM2_loadDriver
        move.l (%sp)+,%d1
        sne xgm2_is_faded
        moveq #0,%d0
2:      movea.w 6(%sp),%a0
        jra start_fade

        xgm2 fadeTo
        jbsr XGM2_loadDriver
        move.w 6(%sp),%d0
        jbsr limit_volume
        swap %d0
        move.w 10(%sp),%d0
        jbsr limit_volume
        move.l %d0,xgm2_chosen
        moveq #0,%d1
        movea.w 14(%sp),%a0

/* start_fade: In: D0 the two goals, D1.b what follows, A0.w the frames. */
start_fade:
        clr.w xgm2_frames
        move.l %d0,xgm2_goals
        move.b %d1,xgm2_then
        move.w %a0,%d1
        jgt 1f
        moveq #1,%d1
1:
        .irp chip, 0, 2
        move.w xgm2_goals+\chip,%d0
        sub.w xgm2_volumes+\chip,%d0
        ext.l %d0
        divs %d1,%d0
        move.w %d0,xgm2_steps+\chip
        .endr
        move.w %d1,xgm2_frames
        jra send_volumes

/* ---- Samples ---- */

/* channel_plays: In: A0 the channel.   Out: the zero flag if its sample is over.   Clobbers: D1, A1. */
channel_plays:
        find_variables
        move.w channel_effect(%a0),%d1
        subq.w #1,%d1
        .irp voice, 0, 2
        .if \voice < 2*CT_EFFECT_VOICES
        cmp.w sampled_effects+\voice(%a1),%d1
        jne 1f
        tst.w sampled_slots+\voice(%a1)
        jne 2f
1:
        .endif
        .endr
        moveq #0,%d1
2:      rts

/* start_channel: In: A0 the channel.   Clobbers: D0, D1, A0, A1. */
start_channel:
        move.w channel_effect(%a0),%d0
        subq.w #1,%d0
        moveq #15,%d1
        sub.b channel_priority(%a0),%d1
        lsl.b #4,%d1
        .if CT_HAS_EFFECTS
        bra.w ct_asm_play_effect
        .endif
        rts

/* find_channel: In: D0.w its number.   Out: A0.   Clobbers: D1. */
find_channel:
        move.w %d0,%d1
        lsl.w #2,%d1
        lea xgm2_channels,%a0
        adda.w %d1,%a0
        rts

        xgm2 stopPCM
        jbsr XGM2_loadDriver
        move.w 6(%sp),%d0
        cmpi.w #2,%d0
        jhi 1f
        jbsr find_channel
stop_channel:
        clr.b channel_loops(%a0)
        jbsr channel_plays
        jeq 1f
        move.w channel_effect(%a0),%d0
        clr.w channel_effect(%a0)
        subq.w #1,%d0
        .if CT_HAS_EFFECTS
        bra.w ct_asm_stop_effect
        .endif
1:      rts

        xgm2 isPlayingPCM
        jbsr XGM2_loadDriver
        moveq #0,%d0
        .irp channel, 0, 1, 2
        lea xgm2_channels+\channel*CHANNEL_BYTES,%a0
        jbsr channel_plays
        jeq 1f
        addq.b #1<<\channel,%d0
1:
        .endr
        and.b 7(%sp),%d0
        rts

        xgm2 playPCM
        clr.l -(%sp)                    /* no loop, the full rate, and the usual priority */
        clr.l -(%sp)
        pea 6
        .rept 3
        move.l 24(%sp),-(%sp)
        .endr
        jbsr XGM2_playPCMEx
        lea 24(%sp),%sp
        rts

/* A sample plays at the pitch of its file, so the half rate is ignored. For "any channel", a free one is taken, or
   else the last whose priority is no higher. */
        xgm2 playPCMEx
        jbsr XGM2_loadDriver
        move.w 14(%sp),%d0
        cmpi.w #2,%d0
        jls 3f
        moveq #2,%d0
1:      jbsr find_channel
        jbsr channel_plays
        dbeq %d0,1b
        jeq 4f
        moveq #2,%d0
2:      jbsr find_channel
        move.b 19(%sp),%d1
        cmp.b channel_priority(%a0),%d1
        dbcc %d0,2b
        jcc 4f
        jra give_0
3:      jbsr find_channel
        jbsr channel_plays
        jeq 4f
        move.b 19(%sp),%d1
        cmp.b channel_priority(%a0),%d1
        jcs give_0
4:      move.l %a0,-(%sp)
        jbsr stop_channel
        movea.l (%sp),%a0
        movea.l 8(%sp),%a1
        move.w asset_number(%a1),%d0
        addq.w #1,%d0
        move.w %d0,channel_effect(%a0)
        moveq #15,%d0
        and.b 23(%sp),%d0
        move.b %d0,channel_priority(%a0)
        jbsr start_channel
        movea.l (%sp)+,%a0
        move.b 27(%sp),channel_loops(%a0)
        jra give_1
