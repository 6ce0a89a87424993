/* The 68000's half of the driver: an overview, the hardware, the data and the variables.

   The Z80 (z80/layout.s) plays the compressed stream through the DAC on its own. The 68000 only steers it: it takes
   the game's calls (calls.s), tells the Z80 what to play next (feed.s) and how loud and fast (mix.s), and plays
   effects on the PSG (effects.s) or has the Z80 mix them (samples.s). It plays FM by itself (fm_*.s).
   docs/megadrive/format.md specifies the data.

   Terms:
     segment  A stretch of the stream that is played from start to end. A song is a graph of these.
     mailbox  The bytes of Z80 RAM that name the next segment. A new ticket number tells the Z80 that it is full.
     pair     The Z80's unit of time: two samples.
     hold     To stop the Z80 by requesting its bus, which the 68000 must do to reach its RAM.
     rev      A change of speed to or from the slowest, as a tape starts or stops.

   The code runs from any address, and reaches RAM and data through two pointers. Every call may change D0, D1, A0,
   A1 and the flags, so the calls' headers do not repeat that. Inside the driver, A1 points to the variables. Names
   that start with z_ are addresses in the Z80's RAM. */

        .equ Z80, 0xA00000
        .equ Z80_RAM_BYTES, 0x2000
        .equ YM_ADDRESS, 0xA04000
        .equ VERSION, 0xA10001
        .equ BUS_REQUEST, 0xA11100
        .equ Z80_RESET, 0xA11200
        .equ MAPPER, 0xA130F1           /* plus twice the slot */
        .equ PSG, 0xC00011

        .equ WAITING, 0                 /* in z_state: the Z80 has no segment to read */
        .equ TAKING, 1                  /* in z_state: it is reading the mailbox */
        .equ MUTE, 15
        .equ FIRST_SHARED_VOLUME, 2*z_volume_count-16   /* from here on, an even volume has the table before it */
        .equ NORMAL_SPEED, 256
        .equ ENVELOPE_LOOPS, -128       /* the two bytes that end an envelope */
        .equ ENVELOPE_HOLDS, -127

/* field: define `name` as the next offset in a structure. Setting field_at to 0 starts a structure. */
        .macro field name, bytes
        .equ \name, field_at
        .set field_at, field_at + \bytes
        .endm

/* The header of ct_data. Offsets in the data count from its start. */
        .set field_at, 0
        field data_streams, 4           /* an address */
        field data_song_count, 2
        field data_entry_count, 2
        field data_effect_count, 2
        field data_slots, 2             /* the mapper's two slots, or one twice; 0 without the mapper */
        field data_entries, 4           /* the offset of a list, with a song's number and a node for each */
        field data_effects, 4           /* the offset of the effects' data */
        .if CT_HAS_FM
        field data_patches, 4           /* the offset of FM's patches */
        .endif
        .if CT_HAS_DRUMS
        field data_drums, 4             /* that of the drums' list, just before which is a song for their tables */
        .endif
        .if CT_HAS_FM_EFFECTS
        field data_fm_effects, 4        /* that of a list with the offset of each effect's header, or 0 */
        .endif
        field data_songs, 0             /* one of the structure below for each song; with CT_MIXES, one more for
                                           silence, whose tables are the sampled effects' */
        .set field_at, 0
        field song_pair, 4              /* the time of a pair, in 1/256 of a Z80 cycle */
        field song_node, 4              /* the offset of its first node; or 1 more than that of an FM song's header */
        field song_slowest, 2           /* the lowest speed that the Z80 can play it at */
        field song_level, 2             /* the level that its stream starts from */
        field song_tables, 4            /* their offset */
        field song_table_bytes, 2
        .if CT_HAS_LONG_CODES
        field song_decoder, 4           /* for z_first_decoder, z_page_site, z_halve and z_more_pairs */
        .endif
        field SONG_BYTES, 0

/* A node starts with its kind. One that plays a segment then has an offset in the streams, a length and the next
   node. One that decides has a threshold, the node for numbers below it, and the node for the others. Kind 4,
   after NODE_CHANCE, decides by the intensity. */
        .equ NODE_END, 0
        .equ NODE_PLAY, 1
        .equ NODE_PLAY_LAST, 2          /* the last segment of a section, after which an entry may come */
        .equ NODE_CHANCE, 3

/* A place in a song: the state of its flow after some segment. */
        .set field_at, 0
        field place_node, 4             /* the node that comes next */
        field place_random, 2           /* the state of the random choices */
        field place_page, 1             /* the segment's page of ROM */
        field place_slot, 1             /* the mapper's slot that has that page */
        field place_kind, 2             /* the kind of the segment's node */
        field PLACE_BYTES, 0

/* A ramp is a fade or a rev. Its value goes from 0, for the song as it is, to 0x7FFF, by a step in each frame. */
        .set field_at, 0
        field ramp_value, 2
        field ramp_step, 2
        field RAMP_BYTES, 0

/* An envelope is a list of signed bytes from the game, one for each frame, which are added to the volume or the
   speed. */
        .set field_at, 0
        field envelope_next, 4          /* the address of its next byte, or 0 once it holds */
        field envelope_start, 4
        field envelope_value, 2
        field ENVELOPE_BYTES, 0

/* The variables, at ct_ram. Some neighbours are read, cleared or copied together, so their order matters. */
        .set field_at, 0
        field locks, 1                  /* while not 0, ct_update leaves its work to `release` */
        field remix, 1                  /* the volume, the speed or the pause may change in the next update */
        .if CT_HAS_FM
        field fm_awake, 1               /* FM's mixer is needed */
        field fm_is_idle, 1             /* no FM song is playing or paused */
        .endif
        field paused, 1
        field volume, 1
        field intensity, 1
        field mailbox_stale, 1          /* the game has changed something that decides the next segment */
        field posted, 1                 /* the mailbox was full when it was last seen */
        field entry_posted, 1           /* and its segment is the start of `entry` */
        field wait, 1                   /* frames until the Z80 is next polled */
        field poll_interval, 1          /* what `wait` starts again from while the mailbox stays full */
        field active, 1                 /* a song is playing or paused */
        field deferred, 1               /* an update has come while there was a lock */
        field song, 2
        field song_address, 4
        field entry, 4                  /* the node that the game has asked for, or 0 */
        field here, PLACE_BYTES         /* the place after the segment that the Z80 has taken */
        field ahead, PLACE_BYTES        /* the place after the segment in the mailbox */
        field dma_depth, 1              /* calls of ct_begin_dma that have not ended */
        field ticket, 1                 /* this and the next field are copied to the Z80 together */
        field mailbox, 6+4*CT_MIXES     /* a sample's has its loop too */
        field speed, 2
        field fade, RAMP_BYTES
        field rev, RAMP_BYTES
        field volume_envelope, ENVELOPE_BYTES
        field speed_envelope, ENVELOPE_BYTES
        .if CT_WITH_VOLUME
        field volume_goal, 1            /* of ct_fade */
        field step_frames, 1            /* 0 unless that is under way */
        field step_wait, 2
        .endif
        field sent, 4                   /* the speed, volume and pause that the Z80 has */
        field frame_cycles, 2           /* half of the Z80's cycles in a frame */
        field blank_share, 2            /* the vertical blank's share of it, in 1/256 */
        field loaded, 4                 /* the offset of the song's tables that the Z80 has */

        .if CT_EFFECT_VOICES
        field sampled_slots, 4          /* for each of two voices, the frames that its effect has left, or -1 */
        field sampled_effects, 4        /* likewise its number */
        field sampled_states, 4         /* and its priority, and how many samples it has been given */
        .endif

/* hold_z80: stop the Z80, and wait until it has stopped. `request` is an address register that has BUS_REQUEST.
   The driver keeps its holds well under a sample's time. */
        .macro hold_z80 request
        move.w #0x100,(\request)
9:      btst #0,(\request)
        bne.s 9b
        .endm

/* count_hold: tell the Z80 how much time to win back. This comes in a hold, whose other instructions but those of the
   macros here take so many cycles. The Z80 counts in steps of 4 of its own, and runs on for about one of those before
   it stops. A0 must point to `base` in its RAM. */
        .macro count_hold cycles, base
        .set hold_steps, ((\cycles+46)*7+30)/60-1
        .if hold_steps <= 8
        addq.b #hold_steps,z_holds-(\base)(%a0)
        .else
        addi.b #hold_steps,z_holds-(\base)(%a0)
        .endif
        .endm

/* free_z80: let it run again. */
        .macro free_z80 request
        move.w #0,(\request)
        .endm

/* save_z80, restore_z80: these go around a hold in code that may have interrupted another's hold, which it must
   not end. Bit 8 of the register `state` is set if the Z80 was already stopped. Its low byte is free for other
   uses. */
        .macro save_z80 request, state
        move.w (\request),\state
        not.w \state
        .endm

        .macro restore_z80 request, state
        move.w \state,(\request)
        .endm

/* find_variables: Out: A1, the address of the variables. */
        .macro find_variables
        movea.l ct_ram_address(%pc),%a1
        .endm

/* routine: start a call that has no arguments, and so is the same for C and assembly. */
        .macro routine name
        .globl ct_\name
ct_\name:
        .endm

/* routine_with_argument: start a call that has one. ct_NAME takes it from the stack, for C, and falls into
   ct_asm_NAME, which takes it in D0. */
        .macro routine_with_argument name
        routine \name
        move.l 4(%sp),%d0
        routine asm_\name
        .endm

        .text
        .balign 2
ct_driver:
ct_ram_address:
        .long ct_ram
ct_data_address:
        .long ct_data
