; The macros that put the music's player together.                             SPDX-License-Identifier: MIT-0
;
; music_player, at the end, assembles one player: ct_tick, the code that starts a part, and the routines that those
; call. Without banks it is expanded once, straight after update.s, which falls into it. With banks each has its own.

; start_lanes: put every lane at the start of a part, and read the first note of those that read ahead. A player whose
; parts follow each other has set_start_values do this instead, as a change of part must be quick.
; In: Y, the part.   Clobbers: A, X, Y, ct_scratch.
.macro start_lanes
    .if CT_PARTS > 1
        lda ct_parts_lo,y
        sta ct_scratch
        lda ct_parts_hi,y
        sta ct_scratch+1
    .endif
        ; Y runs down two tables with two bytes for each lane. ct_lanes has the lane's number and its first entry in
        ; the call stack, and the part's header has the address of the byte before its stream. X is the lane.
        ldy #2 * (4 + CT_EXPANSION + CT_USE_DPCM + CT_USE_CLOCKS + CT_USE_CUES) - 1
@lane:  ldx ct_lanes-1,y
    .if CT_STACK_FRAMES
        lda ct_lanes,y
        sta ct_depth,x
        lda #0
        sta ct_left,x
    .endif
    .if CT_PARTS > 1
        lda (ct_scratch),y
        sta ct_stream+1,x
        dey
        lda (ct_scratch),y
    .else
        lda ct_part_0,y
        sta ct_stream+1,x
        dey
        lda ct_part_0,y
    .endif
        sta ct_stream,x
        lda #1                  ; the first note is due in the next tick
        sta ct_wait,x
        dey
        bpl @lane
    .repeat 5, voice
      .if (CT_DELAYS >> (4 * voice)) & 15
        ldx #4 * (voice + (voice = 4) * CT_EXPANSION)
        jsr ct_read_note
      .endif
    .endrepeat
    .if CT_VOICES_AHEAD >= 32
        ldx #LANE_DPCM-4
@voice: lda ct_delays-LANE_EXPANSION,x
        beq :+
        jsr ct_read_note
:       next_expansion_voice @voice
    .endif
.endmacro

; start_part: make a part the next thing to play.   In: A, its number in this player.   Clobbers: A, X, Y.
.macro start_part
    .if CT_PARTS > 1
        tay
    .endif
        set_start_values        ; the compiler defines this macro for each player
    .if CT_READY_NOTES = 0
        start_lanes
    .endif
        each_voice start_leading_voice, CT_VOICES_LEAD
        each_kind start_leading_kind
.endmacro

; start_first_section: start a song in a soundtrack that branches.   In: A, the song.   Clobbers: A, X, Y.
.macro start_first_section
        jsr ct_first_section
        jsr ct_start
.endmacro

; ct_play: start a song. A number that the soundtrack does not have is ignored. `start` is the macro that does the
; starting. The first byte here is an rts, which also ends the code that music_player puts before it.
; In: A, the song, counted from 0.   Clobbers: A, X, Y.
.macro play_routine start
        .local ignored
ignored:
        rts
ct_play:
        cmp #CT_SONG_COUNT
        bcs ignored
    .if CT_SONG_COUNT > 1
        pha
    .endif
    .if CT_MIXER
        inc ct_locked
    .endif
        jsr ct_end_song
    .if CT_SONG_COUNT > 1
        pla
    .endif
        prepare_chips
    .if CT_VARIES_TEMPO
        start_tempo
    .endif
    .if CT_TRACK_MODES
        jsr ct_take_song_modes
    .endif
        start
        lda #STATE_PLAYING      ; last, as ct_update may interrupt all of the above
        sta ct_state
    .if CT_MIXER
        jmp ct_unlock
    .else
        rts
    .endif
.endmacro

; each_voice: expand `body` as the own code of each tone voice in `voices`, in the order in which they are played.
.macro each_voice body, voices
    .if (voices) & 8
        for_one_lane body, noise, 8
    .endif
    .if (voices) & 4
        for_one_lane body, triangle, 4
    .endif
    .if (voices) & 2
        for_one_lane body, pulse_2, 2
    .endif
    .if (voices) & 1
        for_one_lane body, pulse_1, 1
    .endif
.endmacro

; join_parts: count the part's ticks down, and start the next part in its last one. That takes as long as a few notes,
; and the last tick of a part is usually lighter than the first.   Clobbers: A, X, Y.
.macro join_parts
        .local ticked
        dec ct_ticks_left       ; 5     each byte counts down to 0, so the compiler rounds the high one up
        bne ticked              ; 3
        dec ct_ticks_left+1     ; 5
        bne ticked              ; 3
    .if CT_SONG_BANKS
        jmp ct_next_part
    .else
        jsr ct_next_section
        bcs ticked              ; there is no next part, so the streams end the song
        jmp ct_start
    .endif
ticked:
.endmacro

; music_player: assemble a player, with these entries.
; ct_tick: play one tick of the song.   Clobbers: A, X, Y.
; ct_start, with banks or a flow: start the part in A.   Clobbers: A, X, Y.
.macro music_player
ct_tick:
    .if CT_UNROLLED
        each_voice play_voice, CT_VOICES_USED
    .else
        ldx #LANE_NOISE         ; 2
ct_voice:
        for_lane_in_x play_voice, any_voice, 15
        previous_lane           ; 8
        bmi ct_voices_done      ; 2, or 3
        jmp ct_voice            ; 3
ct_voices_done:
    .endif
        each_kind play_kind
    .if CT_USE_DPCM
        for_one_lane play_samples, samples, 16
    .endif
    .if CT_USE_CLOCKS
        play_clocks
    .endif
    .if CT_USE_CUES
        play_cues
    .endif
    .if CT_JOINS
        join_parts
    .endif
    .if CT_SONG_BANKS || CT_FLOW
        rts                     ; 6
ct_start:
        start_part
    .endif
    .if CT_SONG_BANKS
        rts                     ; 6
    .elseif CT_FLOW
        play_routine start_first_section ; its first byte is the return from the code above
    .else
        play_routine start_part ; its first byte is the return from the code above
    .endif

        each_voice own_start, CT_VOICES_USED & CT_VOICES_OWN_START
        shared_routines

ct_end = ct_end_song

    .if CT_QUICK
        level_tables
    .endif
.endmacro
