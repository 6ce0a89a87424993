/* The 68000's half of the driver: the machine, the data and the variables. It steers the Z80, which plays
   the stream on its own. The code runs from any address, and reaches RAM and data through two pointers.
   Every call may change D0, D1, A0, A1 and the flags. Inside the driver, A1 is the variables. */

        .equ Z80, 0xA00000
        .equ Z80_RAM_BYTES, 0x2000
        .equ YM_ADDRESS, 0xA04000
        .equ VERSION, 0xA10001
        .equ BUS_REQUEST, 0xA11100
        .equ Z80_RESET, 0xA11200
        .equ MAPPER, 0xA130F1           /* plus twice the slot */
        .equ PSG, 0xC00011

        .equ WAITING, 0                 /* in z_state */
        .equ TAKING, 1
        .equ MUTE, 15
        .equ NORMAL_SPEED, 256
        .equ ENVELOPE_LOOPS, -128
        .equ ENVELOPE_HOLDS, -127

        .macro field name, bytes
        .equ \name, field_at
        .set field_at, field_at + \bytes
        .endm

/* ct_data. Offsets count from its start. */
        .set field_at, 0
        field data_streams, 4           /* an address */
        field data_song_count, 2
        field data_entry_count, 2
        field data_effect_count, 2
        field data_slots, 2             /* two, or the same twice; 0 without the mapper */
        field data_entries, 4           /* of a song's number and a node */
        field data_effects, 4
        field data_songs, 0
        .set field_at, 0
        field song_round, 4             /* 8 samples, in 1/64 of a Z80 cycle */
        field song_node, 4
        field song_slowest, 2           /* speed */
        field song_level, 2
        field song_deltas, 512
        field SONG_BYTES, 0

/* A node starts with its kind. One that plays has an offset in the streams, a length and the next node. One
   that decides has a word, and the nodes for below it and for the rest. */
        .equ NODE_END, 0
        .equ NODE_PLAY, 1
        .equ NODE_PLAY_LAST, 2          /* of a section */
        .equ NODE_CHANCE, 3

/* A place in a song. */
        .set field_at, 0
        field place_node, 4
        field place_dice, 2
        field place_page, 1             /* of the segment that led here */
        field place_slot, 1
        field place_kind, 2             /* of that segment's node */
        field PLACE_BYTES, 0

/* A ramp goes from 0, for the song as it is, to 0x7FFF. */
        .set field_at, 0
        field ramp_value, 2
        field ramp_step, 2
        field RAMP_BYTES, 0

        .set field_at, 0
        field envelope_next, 4          /* 0 once it holds */
        field envelope_start, 4
        field envelope_value, 2
        field ENVELOPE_BYTES, 0

/* ct_ram */
        .set field_at, 0
        field locks, 1                  /* while not 0, ct_update leaves its work to `release` */
        field active, 1
        field paused, 1
        field volume, 1
        field intensity, 1
        field rethink, 1                /* the segment in the Z80's box may no longer be the right one */
        field posted, 1                 /* the box was full when last seen */
        field entry_posted, 1           /* with the start of `entry` */
        field wait, 1                   /* frames until the next look at the Z80 */
        field patience, 1               /* what `wait` starts from */
        field remix, 1                  /* the volume, the speed or the pause may change */
        field deferred, 1               /* an update has come while there was a lock */
        field song, 2
        field song_address, 4
        field entry, 4                  /* the node that the game has asked for, or 0 */
        field here, PLACE_BYTES         /* after the segment that the Z80 has taken */
        field ahead, PLACE_BYTES        /* after the one in the box */
        field protections, 1            /* calls of ct_begin_dma that have not ended */
        field ticket, 1
        field box, 6
        field speed, 2
        field fade, RAMP_BYTES
        field rev, RAMP_BYTES
        field volume_envelope, ENVELOPE_BYTES
        field speed_envelope, ENVELOPE_BYTES
        field sent, 4                   /* the speed, volume and pause that the Z80 has */
        field clock_scale, 2            /* from a round's length to its share of a frame */
        field shortest_round, 4

/* Stops the Z80, with BUS_REQUEST in the register. Holds are kept well under a sample's time. */
        .macro hold_z80 request
        move.w #0x100,(\request)
9:      btst #0,(\request)
        bne.s 9b
        .endm

        .macro free_z80 request
        move.w #0,(\request)
        .endm

/* For code that may interrupt another's hold, and must not end it. Only bit 8 of `state` counts, so its low
   byte is free. That bit is set if the Z80 has been stopped already. */
        .macro note_z80 request, state
        move.w (\request),\state
        not.w \state
        .endm

        .macro restore_z80 request, state
        move.w \state,(\request)
        .endm

        .macro find_variables
        movea.l ct_ram_address(%pc),%a1
        .endm

/* A call without arguments is the same for C and assembly. */
        .macro routine name
        .globl ct_\name
ct_\name:
        .endm

/* C's argument is on the stack, and ct_asm_NAME has it in D0. */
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
