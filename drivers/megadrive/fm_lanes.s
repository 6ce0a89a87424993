
/* FM songs and effects: the lanes, which read the tokens.

   A lane plays one channel. When its wait is over it reads an event: tokens up to one that waits again. An FM lane
   appends pairs of a register and a value to a buffer, which fm_queue.s passes to the Z80. A PSG lane writes its
   chip itself. Each lane remembers all that it has written, so that its channel can be given back after an effect.
   docs/megadrive/format.md specifies the tokens.

   Registers throughout:   A0 the next token;   A1 the lane;   A2 the buffer's end, or the PSG;   A3 the variables.
   D0 and D1 are free. The cycles in the comments are the 68000's. */

        .equ FIRST_FM_VARIABLE, field_at
        .equ FIRST_PORT, 0x0100         /* pairs that choose the half of the YM2612 for those that follow */
        .equ SECOND_PORT, 0x0300
        .equ QUIETEST, 127
        .equ STORED_PATCH_BYTES, 26

/* A track's header. Its shortcuts lie before it, the first last, and the entries of its table after it. */
        .set field_at, 0
        field track_start, 4            /* the offset of a song's first section, or of an effect's parts */
        field track_entries, 0

/* A lane. Its first word takes one addition for each event. The high byte is twice the ticks to wait, less 1. The
   low byte counts the events of a call up to 256, and so makes the high byte even when the call is over. */
        .set field_at, 0
        field lane_wait, 1
        field lane_count, 1
        field lane_next, 4
        field lane_depth, 1             /* bytes of the stack in use */
        field lane_duration, 1          /* twice the ticks that a note waits */
        field lane_track, 4
        field lane_stack, 5*4           /* for each call: lane_count, and the address to go on at */
        field lane_level, 1             /* the attenuation */
        .equ lane_own, field_at
        field lane_level_latch, 1       /* only the PSG's lanes have these four */
        field lane_period, 2
        field lane_period_latch, 1
        field lane_noise, 1             /* the byte that sets the noise's register, or 0 */
        field PSG_LANE_BYTES, 0
        .set field_at, lane_own
        field lane_volume, 1            /* more attenuation, which the game has asked for */
        field lane_pitch, 4             /* two pairs for the buffer, as are the next three fields one each */
        field lane_keys, 2
        field lane_sides, 2
        field lane_port, 2
        field lane_registers, 4         /* those of the four operators' levels */
        field lane_patch, 7*4           /* a row for each of the registers 0x30 to 0x90, without the level */
        field lane_algorithm, 1
        field lane_carriers, 1          /* how many: they are the last operators of a row */
        field lane_drum, 2              /* to be started with this tick: 2 + its number, or 1 to stop, or 0 */
        field lane_cue, 2
        field lane_lfo, 1               /* these three go to the chip through fm_settle */
        field lane_mode, 1
        field lane_dac, 1
        field lane_open_sides, 1        /* that are kept on, for a sampled effect */
        field lane_channel, 1           /* from 0 for FM 1 */
        field lane_is_frozen, 1         /* its envelopes are held by a pause */
        field lane_is_lent, 1           /* of the music's: an effect has its channel */
        .equ lane_state, lane_is_lent   /* of an effect's: see fm_effects.s */
        field lane_priority, 1
        field lane_effect, 2
        field LANE_BYTES, 0
        .equ lane_levels, lane_patch+4
        .equ lane_releases, lane_patch+5*4
        .equ lane_ssg, lane_patch+6*4

/* The lanes of FM 6, 4, 5, 1, 2 and 3, and then the pairs for the pitches of FM 3's first three operators. */
        .equ lane_operator_pitches, LANE_BYTES
        .equ FM3_LANE, 5*LANE_BYTES
        .equ LANES_BYTES, 6*LANE_BYTES+3*4

        .set field_at, FIRST_FM_VARIABLE
        .if !CT_HAS_EFFECTS
        field noise_register, 2         /* as in effects.s */
        .endif
        field fm_lanes, LANES_BYTES
        field fm_effect_lanes, LANES_BYTES*CT_HAS_FM_EFFECTS
        field psg_lanes, 4*PSG_LANE_BYTES
        field fm_patches, 4             /* the address of the stored patches */

        .equ CODE_ENTRY, 0x8B
        .equ SHORT_ENTRIES, 48
        .equ CODE_NEAR_CALL, CODE_ENTRY+SHORT_ENTRIES
        .equ NEAR_EVENTS, 10
        .equ CODE_FAR_CALL, CODE_NEAR_CALL+NEAR_EVENTS
        .equ FAR_PAGES, 6
        .equ CODE_IDLE, CODE_FAR_CALL+FAR_PAGES+6
        .equ CODE_LEVEL_STEP, CODE_IDLE+3
        .equ CODE_ADD_LEVEL, CODE_LEVEL_STEP+6
        .equ CODE_RELEASE, CODE_ADD_LEVEL+7
        .equ CODE_PAN, CODE_RELEASE+7

/* poll: let a tick pass for the lane at this offset in the variables.   Cycles: 26 while it waits. */
        .macro poll kind, lane
        subq.b #2,\lane(%a3)
        jhi 9f
        lea \lane(%a3),%a1
        jbsr \kind\()_event
9:
        .endm

/* end_event: end an event that waits for one tick, or for half of `twice`.   Cycles: 44; 52. */
        .macro end_event twice
        .ifb \twice
        addi.w #0x201,(%a1)+
        .else
        add.b \twice,(%a1)
        addq.w #1,(%a1)+
        .endif
        move.l %a0,(%a1)
        rts
        .endm

/* read_word: Out: D0.w, from two bytes at any address. */
        .macro read_word
        move.b (%a0)+,-(%sp)
        move.w (%sp)+,%d0
        move.b (%a0)+,%d0
        .endm

/* write_row: append four pairs.   In: D1 the registers, D0 the values.   Cycles: 56. */
        .macro write_row
        movep.l %d1,0(%a2)
        movep.l %d0,1(%a2)
        addq.l #8,%a2
        .endm

/* codes: give the next `count` codes to a routine. It finds twice its code, less 512, in D0.w. A routine whose token
   has a second byte starts by reading that into D0, and a table entry enters it just after. */
        .macro codes kind, routine, count=1
        .rept \count
        .short \routine-\kind\()_codes_end
        .endr
        .endm

/* shared_codes: the table's start, from code 0x80. */
        .macro shared_codes k
        codes \k, take_any_wait
        codes \k, wait_for_d0, 10
        codes \k, \k\()_entry, SHORT_ENTRIES
        codes \k, take_near_call, NEAR_EVENTS
        codes \k, take_far_call, FAR_PAGES
        codes \k, take_any_call
        codes \k, take_shortcut
        codes \k, \k\()_any_entry
        codes \k, \k\()_word
        codes \k, take_jump
        codes \k, end_part
        codes \k, idle
        codes \k, take_duration
        codes \k, \k\()_bend
        codes \k, \k\()_level_step, 6
        codes \k, \k\()_add_level, 6
        .endm

/* reader_start: the routines that must lie near the table. It falls into the code that starts an event.
   KIND_event: read the event of a lane whose wait is over.   In: the flags of `poll`.   Clobbers: D0, D1, A0, A1. */
        .macro reader_start k
\k\()_any_entry:
        move.b (%a0)+,%d0
        andi.w #255,%d0
        add.w %d0,%d0
        jra 1f
\k\()_entry:
        subi.w #2*CODE_ENTRY-512,%d0
1:      move.l %a0,%d1
        movea.l lane_track(%a1),%a0
        move.w track_entries(%a0,%d0.w),%d0
        movea.l %d1,%a0
        jpl \k\()_pitch_entry
        move.w %d0,-(%sp)               /* the entry is a token of two bytes */
        move.b (%sp)+,%d1
        ext.w %d1
        add.w %d1,%d1
        move.w \k\()_codes_end(%pc,%d1.w),%d1
        jmp \k\()_codes_end+2(%pc,%d1.w)
\k\()_high_code:
        ext.w %d0                       /* 4 */
        add.w %d0,%d0                   /* 4 */
        move.w \k\()_codes_end(%pc,%d0.w),%d1   /* 14 */
        jmp \k\()_codes_end(%pc,%d1.w)  /* 14 */
\k\()_return:
        st (%a1)
        moveq #0,%d0
        move.b lane_depth(%a1),%d0
        jeq 1f                          /* outside any call, the count merely wraps */
        subq.b #4,lane_depth(%a1)
        movea.l lane_stack-4(%a1,%d0.w),%a0     /* the 68000 ignores an address's top byte */
        move.b lane_stack-4(%a1,%d0.w),lane_count(%a1)
        jra \k\()_read
\k\()_event:
        jeq \k\()_return                /* 8 */
1:      movea.l lane_next(%a1),%a0      /* 16 */
\k\()_read:
        move.b (%a0)+,%d0               /* 8 */
        jmi \k\()_high_code             /* 8/10 */
        .endm

/* step_level: add the step that a code stands for, from -3 to 3 but not 0.   Out: D1.b the new level. */
        .macro step_level first_code
        subi.w #2*(\first_code+3)-512,%d0
        jmi 1f
        addq.w #2,%d0
1:      asr.w #1,%d0
        move.b lane_level(%a1),%d1
        add.b %d0,%d1
        .endm

/* read_number: read a number of 15 bits in two bytes, or of 23 in three.   Out: D1. */
read_number:
        moveq #0,%d1
        move.b (%a0)+,%d1
        jpl 1f
        bclr #7,%d1
        lsl.w #8,%d1
        move.b (%a0)+,%d1
1:      lsl.l #8,%d1
        move.b (%a0)+,%d1
        rts

/* read_place: read how far back something lies.   Out: D1 its address. */
read_place:
        move.l %a0,-(%sp)
        jbsr read_number
        neg.l %d1
        add.l (%sp)+,%d1
        rts

wait_for_d0:
        end_event %d0

/* idle: the token that waits for ever, by being read again and again. */
idle:   subq.l #1,%a0
        move.b #253,(%a1)
        move.l %a0,lane_next(%a1)
        .if !CT_HAS_FM_EFFECTS
end_part:
        .endif
        rts
idle_stream:
        .byte CODE_IDLE, 0

/* ---- The PSG's lanes ---- */

        shared_codes psg
        codes psg, psg_noise
        .equ psg_codes_end, .+2*(255-CODE_ADD_LEVEL-6)  /* the PSG has no use for the codes from here on */
        reader_start psg
        cmpi.b #0x40,%d0
        jcc 1f
        moveq #15,%d1                   /* a level, and above it the ticks to wait */
        and.b %d0,%d1
        move.b %d1,lane_level(%a1)
        or.b lane_level_latch(%a1),%d1
        move.b %d1,(%a2)
        lsr.b #3,%d0
        andi.b #6,%d0
        jeq psg_read
        end_event %d0
1:      subi.b #0x60,%d0
        jra 2f

/* write_period: In: D0.w.   Clobbers: D0, D1. */
        .macro write_period
        move.w %d0,lane_period(%a1)
        moveq #15,%d1
        and.b %d0,%d1
        or.b lane_period_latch(%a1),%d1
        move.b %d1,(%a2)
        lsr.w #4,%d0
        move.b %d0,(%a2)
        .endm

psg_bend:
        move.b (%a0)+,%d0
2:      ext.w %d0
        add.w lane_period(%a1),%d0
        write_period
        end_event

psg_write_period:
        write_period
        rts

psg_word:
        read_word
psg_pitch_entry:
        bclr #14,%d0
        jeq 1f
        jbsr psg_write_period
        jra psg_read
1:      jbsr psg_write_period
        move.b lane_duration(%a1),%d0
        end_event %d0

psg_level_step:
        step_level CODE_LEVEL_STEP
        jbsr psg_write_level
        end_event
psg_add_level:
        step_level CODE_ADD_LEVEL
        jbsr psg_write_level
        jra psg_read
psg_write_level:
        move.b %d1,lane_level(%a1)
        or.b lane_level_latch(%a1),%d1
        move.b %d1,(%a2)
        rts

/* Writing the register restarts the noise, which bit 7 asks for even if it stays the same. */
psg_noise:
        move.b (%a0)+,%d0
        moveq #-0x20,%d1
        or.b %d0,%d1
        tst.b %d0
        jmi 1f
        cmp.b lane_noise(%a1),%d1
        jeq psg_read
1:      move.b %d1,lane_noise(%a1)
        move.b %d1,(%a2)
        move.b fm_awake(%a3),noise_restarts(%a3)
        jne psg_read                    /* the mixer will write it */
        move.b %d1,noise_register(%a3)
        jra psg_read

/* ---- Tokens that are the same on both chips ---- */

take_any_wait:
        move.b (%a0)+,%d0
        end_event %d0
take_duration:
        move.b (%a0)+,%d0
        move.b %d0,lane_duration(%a1)
        jra read_on
take_jump:
        jbsr read_place
        movea.l %d1,%a0
        jra read_on
take_shortcut:
        move.b (%a0)+,%d0
        not.w %d0
        ori.w #0xFF00,%d0
        lsl.w #2,%d0
        move.l %a0,%d1
        movea.l lane_track(%a1),%a0
        move.l 0(%a0,%d0.w),%d0         /* the events in the top byte, and the distance from the header */
        suba.l %d0,%a0
        rol.l #8,%d0
        jra 3f
take_any_call:
        move.b (%a0)+,%d0
        jbsr read_place
        exg %d1,%a0
        jra 3f
take_far_call:
        lsl.w #7,%d0
        move.b (%a0)+,%d0
        move.w %d0,-(%sp)
        move.b (%a0)+,%d0
        move.l %a0,%d1
        adda.w (%sp)+,%a0
        lea -256*(CODE_FAR_CALL-256+FAR_PAGES)-3(%a0),%a0
        jra 3f
take_near_call:
        subi.w #2*(CODE_NEAR_CALL-1)-512,%d0
        lsr.w #1,%d0
        moveq #-1,%d1
        move.b (%a0)+,%d1
        add.l %a0,%d1
        exg %d1,%a0
        subq.l #2,%a0
/* A0 is now the call's target, D0.b its events, and D1 the place after it. A call that lasts as long as the one
   around it need not come back. */
3:      add.b %d0,lane_count(%a1)
        jcc 4f
        tst.b lane_depth(%a1)
        jeq 4f
        sub.b %d0,lane_count(%a1)
        jra read_on
4:      swap %d0
        clr.w %d0
        move.b lane_depth(%a1),%d0
        addq.b #4,lane_depth(%a1)
        move.l %d1,lane_stack(%a1,%d0.w)
        move.b lane_count(%a1),lane_stack(%a1,%d0.w)
        swap %d0
        neg.b %d0
        move.b %d0,lane_count(%a1)

/* read_on: go back to the reader of the lane's chip. */
read_on:
        tst.b lane_level_latch(%a1)     /* in an FM lane this is lane_volume, which is never negative */
        jpl fm_read
        jra psg_read

/* ---- FM's lanes ---- */

        shared_codes fm
        codes fm, fm_level
        codes fm, fm_release_at_once
        codes fm, fm_release, 4
        codes fm, fm_any_release
        codes fm, fm_keys
        codes fm, fm_pan, 3
        codes fm, fm_sides
        codes fm, fm_pitch
        codes fm, fm_patch
        codes fm, fm_any_patch
        codes fm, fm_register
        .irp op, 0, 1, 2
        codes fm, fm_operator_level_\op
        .endr
        .irp op, 0, 1, 2
        codes fm, fm_operator_bend_\op
        .endr
        .irp op, 0, 1, 2
        codes fm, fm_operator_pitch_\op
        .endr
        .irp name, lfo, mode, dac, cue, drum, any_drum, next_level
        codes fm, fm_\name
        .endr
fm_codes_end:
        reader_start fm
        subi.b #64,%d0                  /* 8    a slide, which is the commonest event */
        add.b %d0,lane_pitch+3(%a1)     /* 16 */
        move.l lane_pitch(%a1),(%a2)+   /* 24 */
        end_event                       /* 44 */

fm_bend:
        move.b (%a0)+,%d0
        ext.w %d0
        movep.w lane_pitch+1(%a1),%d1
        add.w %d1,%d0
1:      movep.w %d0,lane_pitch+1(%a1)
        move.l lane_pitch(%a1),(%a2)+
        end_event

fm_word:
        read_word
fm_pitch_entry:
        bclr #14,%d0
        jne 1b
        movep.w %d0,lane_pitch+1(%a1)   /* a note: its pitch, the keys off if any is on, and the keys on */
        move.l lane_pitch(%a1),(%a2)+
        move.w lane_keys(%a1),%d0
        btst #2,%d0
        jeq 2f
        move.w #FIRST_PORT,(%a2)+
2:      cmpi.b #0x10,%d0
        jcs 3f
        andi.b #0x0F,%d0
        move.w %d0,(%a2)+
3:      ori.b #0xF0,%d0
        move.w %d0,lane_keys(%a1)
        move.w %d0,(%a2)+
        btst #2,%d0
        jeq wait_for_duration
        move.w #SECOND_PORT,(%a2)+
wait_for_duration:
        move.b lane_duration(%a1),%d0
        end_event %d0

fm_pitch:
        read_word
        movep.w %d0,lane_pitch+1(%a1)
        move.l lane_pitch(%a1),(%a2)+
        jra fm_read

fm_release:
        subi.b #2*CODE_RELEASE-256,%d0
        jra 1f
fm_any_release:
        move.b (%a0)+,%d0
1:      add.b %d0,(%a1)
        addq.w #1,(%a1)
        move.l %a0,lane_next(%a1)
        moveq #0,%d0

/* fm_write_keys: In: D0.b the keys, from bit 4 up.   Clobbers: D0, D1. */
fm_write_keys:
        move.w lane_keys(%a1),%d1
        andi.b #0x0F,%d1
        or.b %d0,%d1
        move.w %d1,lane_keys(%a1)
        btst #2,%d1
        jne 1f
        move.w %d1,(%a2)+
        rts
1:      move.w #FIRST_PORT,(%a2)+       /* the keys of all six channels are there */
        move.w %d1,(%a2)+
        move.w #SECOND_PORT,(%a2)+
        rts

fm_release_at_once:
        moveq #0,%d0
        jra 1f
fm_keys:
        move.b (%a0)+,%d0
1:      jbsr fm_write_keys
        jra fm_read

fm_pan: lsl.b #5,%d0
        subi.b #(64*(CODE_PAN-1))%256,%d0
        moveq #0x3F,%d1
        and.b lane_sides+1(%a1),%d1
        or.b %d1,%d0
        jra 1f
fm_sides:
        move.b (%a0)+,%d0
1:      move.b %d0,lane_sides+1(%a1)
        .macro write_sides
        move.w lane_sides(%a1),(%a2)+
        .if CT_EFFECT_VOICES
        move.b lane_open_sides(%a1),%d1
        or.b %d1,-1(%a2)
        .endif
        .endm
        write_sides
        jra fm_read

fm_level_step:
        step_level CODE_LEVEL_STEP
        addi.w #0x201,(%a1)
        move.l %a0,lane_next(%a1)
        jra fm_set_level
fm_add_level:
        step_level CODE_ADD_LEVEL
        jra 1f
fm_level:
        move.b (%a0)+,%d0
        move.b %d0,%d1
1:      jbsr fm_set_level
        jra fm_read

carrier_counts:
        .byte 1, 1, 1, 1, 2, 3, 3, 4

/* fm_write_algorithm, fm_write_levels: write the algorithm; and then the levels of all four operators. They fall
   into fm_write_level.   Clobbers: D0, D1. */
fm_write_algorithm:
        move.b lane_sides(%a1),%d0
        subq.b #4,%d0
        move.b %d0,(%a2)+
        move.b lane_algorithm(%a1),%d0
        move.b %d0,(%a2)+
        andi.w #7,%d0
        move.b carrier_counts(%pc,%d0.w),lane_carriers(%a1)
fm_write_levels:
        move.l lane_registers(%a1),%d1  /* writes a whole row, and keeps only the modulators' pairs */
        move.l lane_levels(%a1),%d0
        write_row
        moveq #0,%d0
        move.b lane_carriers(%a1),%d0
        add.w %d0,%d0
        suba.w %d0,%a2

/* fm_write_level, fm_set_level: write the carriers' levels. The second first takes the lane's level from D1.b.
   Clobbers: D0, D1.   Cycles: 130 for one carrier, and 76 for each more. */
fm_write_level:
        move.b lane_level(%a1),%d1
fm_set_level:
        move.b %d1,lane_level(%a1)
        add.b lane_volume(%a1),%d1
        jpl 1f
        moveq #QUIETEST,%d1
1:
        .irp op, 3, 2, 1, 0
        move.b lane_registers+\op(%a1),(%a2)+
        move.b lane_levels+\op(%a1),%d0
        add.b %d1,%d0
        jpl 2f
        moveq #QUIETEST,%d0
2:      move.b %d0,(%a2)+
        .if \op
        cmpi.b #4-\op,lane_carriers(%a1)
        jeq 3f
        .endif
        .endr
3:      rts

        .irp op, 0, 1, 2
fm_operator_level_\op:
        move.b (%a0)+,%d0
        move.b %d0,lane_levels+\op(%a1)
        cmpi.b #4-\op,lane_carriers(%a1)
        jcc fm_rewrite_levels
        move.b lane_registers+\op(%a1),(%a2)+
        move.b %d0,(%a2)+
        jra fm_read
        .endr

fm_register:
        moveq #0,%d1
        move.b (%a0)+,%d1
        move.b (%a0)+,%d0
        move.b %d0,lane_patch(%a1,%d1.w)
        cmpi.b #lane_algorithm-lane_patch,%d1
        jeq fm_rewrite_algorithm
        subq.b #lane_levels-lane_patch,%d1
        cmpi.b #4,%d1
        jcs fm_rewrite_levels
        lsl.b #2,%d1
        add.b lane_registers(%a1),%d1
        move.b %d1,(%a2)+
        move.b %d0,(%a2)+
        jra fm_read
fm_rewrite_algorithm:
        jbsr fm_write_algorithm
        jra fm_read
fm_rewrite_levels:
        jbsr fm_write_levels
        jra fm_read

/* The level for the patch that follows, which is made to write it. */
fm_next_level:
        move.b (%a0)+,%d0
        move.b %d0,lane_level(%a1)
        st lane_levels(%a1)
        jra fm_read

/* Only the rows that differ are written. */
fm_any_patch:
        read_word
        jra 1f
fm_patch:
        move.b (%a0)+,%d0
        andi.w #255,%d0
1:      move.l %a0,-(%sp)
        mulu #STORED_PATCH_BYTES,%d0
        movea.l fm_patches(%a3),%a0
        adda.l %d0,%a0
        .irp row, 0, 2, 3, 4, 5
        move.l (%a0)+,%d0
        cmp.l lane_patch+4*\row(%a1),%d0
        jeq 2f
        move.l %d0,lane_patch+4*\row(%a1)
        move.l #0x10101010*(\row-1),%d1
        add.l lane_registers(%a1),%d1
        write_row
2:
        .endr
        moveq #-0x40,%d0
        and.b lane_sides+1(%a1),%d0
        or.b (%a0)+,%d0
        cmp.b lane_sides+1(%a1),%d0
        jeq 3f
        move.b %d0,lane_sides+1(%a1)
        write_sides
3:      move.b (%a0)+,%d1
        move.l (%a0),%d0
        movea.l (%sp)+,%a0
        cmp.b lane_algorithm(%a1),%d1
        jeq 4f
        move.b %d1,lane_algorithm(%a1)
        move.l %d0,lane_levels(%a1)
        jra fm_rewrite_algorithm
4:      cmp.l lane_levels(%a1),%d0
        jeq fm_read
        move.l %d0,lane_levels(%a1)
        jra fm_rewrite_levels

        .irp op, 0, 1, 2
fm_operator_bend_\op:
        move.b (%a0)+,%d0
        ext.w %d0
        movep.w lane_operator_pitches+4*\op+1(%a1),%d1
        add.w %d1,%d0
        jra 1f
fm_operator_pitch_\op:
        read_word
1:      movep.w %d0,lane_operator_pitches+4*\op+1(%a1)
        .if CT_HAS_FM_EFFECTS
        tst.b lane_is_lent(%a1)         /* negative only in a lane of the music's */
        jmi fm_read
        .endif
        move.l lane_operator_pitches+4*\op(%a1),(%a2)+
        jra fm_read
        .endr

        .irp name, lfo, mode, dac
fm_\name:
        move.b (%a0)+,%d0
        move.b %d0,lane_\name(%a1)
        jra 1f
        .endr
fm_cue: move.b (%a0)+,%d0
        move.b %d0,lane_cue(%a1)
        jra fm_read
1:      jbsr fm_settle
        move.w lane_port(%a1),(%a2)+
        jra fm_read

fm_any_drum:
        read_word
        jra 1f
fm_drum:
        move.b (%a0)+,%d0
        andi.w #255,%d0
1:      addq.w #1,%d0
        move.w %d0,lane_drum(%a1)
        jra wait_for_duration
