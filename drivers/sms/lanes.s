; The player of notes: each lane's own code, pl_tick and pl_start. This is the player with the smallest data.
;
; Lanes 0 to 3 are the channels, 4 is the stereo and 5 the cues. Each has a stream of notes, and a note starts a level
; envelope and a pitch envelope. In each tick a lane counts down to its next note, then to its level's next step, and
; then to its pitch's. The macros take the lane's number as \n, and assemble only what that lane uses.
;
; The slowest ticks are those in which every lane reads its stream and starts a note. So a lane with a PL_DELAY_n
; reads its next note that many frames after the last one began. WAIT then counts down to the reading and to the start
; in turn.
;
; Throughout a tick, B is the mask of withheld channels.

; pl_read: call \entry, which is pl_read_note or pl_read_next, and keep the stream's place.   Out: A, the note's code.
.macro pl_read n, entry
        call_keeping_mask entry
        ld (ct_lane_'n+STREAM),de       ; 20
.endm

; pl_jump_unless_note: go to the lane's pl_other_n if the code in A is not a plain note's.
.macro pl_jump_unless_note n
    .if PL_OTHERS_'n
        cp #PL_CODE_INTERVAL            ; 7
        jp nc,pl_other_'n               ; 10
    .endif
.endm

; pl_count_to_note: count down to the lane's next note, and read it now or ahead of time. If no note starts in this
; tick, go to pl_no_note_n with HL on WAIT.   Out: A, the note's code.   Clobbers: F, C, DE, HL, IY.
.macro pl_count_to_note n
        ld hl,#ct_lane_'n+WAIT          ; 10
        dec (hl)                        ; 11
        jp nz,pl_no_note_'n             ; 10
    .if PL_DELAY_'n
        inc hl                          ; 6     to CODE
        ld a,(hl)                       ; 7
        ld (hl),#-PL_DELAY_'n           ; 10    marks it as not read, by a value from NOT_READ up
        cp #NOT_READ                    ; 7
        jr c,2$                         ; 12/7  the note has been read ahead, so start it
        inc hl                          ; 6     to DURATION
        add a,(hl)                      ; 7     A was minus the delay, so this gives the frames that are left of the
                                        ;       note
      .ifge PL_DELAY_'n-PL_SHORTEST_'n
        .ifgt PL_DELAY_'n-PL_SHORTEST_'n
        jr c,1$                         ; 12/7
        xor a                           ; 4     the note is shorter than the delay
        .endif
1$:     inc a                           ; 4     there may be none left, so add 1 and count this frame down again
      .endif
        ld (ct_lane_'n+WAIT),a          ; 13
        pl_read n, pl_read_next
        ld (ct_lane_'n+CODE),a          ; 13
      .ifge PL_DELAY_'n-PL_SHORTEST_'n
        jr pl_lane_'n                   ; 12
      .else
        ld hl,#ct_lane_'n+WAIT          ; 10
        jp pl_no_note_'n                ; 10
      .endif
2$:
    .else
        ld hl,#ct_lane_'n+LEFT          ; 10
        pl_read n, pl_read_note
    .endif
        pl_jump_unless_note n
.endm

; pl_set_wait: set WAIT for a note that starts: to the delay, or to the note's duration if that is shorter or there is
; no delay.   Out: HL, on WAIT.   Clobbers: AF.
.macro pl_set_wait n
        ld hl,#ct_lane_'n+WAIT          ; 10
    .if PL_DELAY_'n
        ld (hl),#PL_DELAY_'n            ; 10
      .ifgt PL_DELAY_'n-PL_SHORTEST_'n
        ld a,(ct_lane_'n+DURATION)      ; 13
        cp (hl)                         ; 7
        jr nc,.+3                       ; 12/7  skips the next instruction
        ld (hl),a                       ; 7
      .endif
    .else
        ld a,(ct_lane_'n+DURATION)      ; 13
        ld (hl),a                       ; 7
    .endif
.endm

; pl_tone: start a note's pitch on tone \n. Most pitch envelopes begin with PITCH_HOME, and that step is taken here,
; by writing the note's own period. Any other first step is left to pl_bend, later in this tick.
; In: A, the note.   Clobbers: AF, DE, HL.
.macro pl_tone n
        ld e,a                          ; 4
    .if PL_PITCHES_'n
        ld hl,(ct_lane_'n+NEXT_PITCH)   ; 16
        ld a,(hl)                       ; 7
        sub #PITCH_HOME                 ; 7
        ld d,#1                         ; 7     D is the wait: 1 makes the first step due in this tick
        jr c,1$                         ; 12/7
        ld d,a                          ; 4
        inc hl                          ; 6
1$:     ld (ct_lane_'n+PITCH),hl        ; 16
        ld (ct_lane_'n+NOTE),de         ; 20    D goes to PITCH_WAIT
        jr c,pl_relevel_'n              ; 12/7  the carry is still from the sub
    .else
      .if PL_INTERVALS_'n
        ld (ct_lane_'n+NOTE),a          ; 13
      .endif
    .endif
        ld d,#0                         ; 7
    .if CT_SECOND_TABLE
        ld hl,(ct_table)                ; 16
    .else
        ld hl,#pl_periods               ; 10
    .endif
        add hl,de                       ; 11
        add hl,de                       ; 11
    .if PL_PITCHES_'n|CT_MIXER
        ld e,(hl)                       ; 7
        inc hl                          ; 6
        ld d,(hl)                       ; 7
        ld (ct_lane_'n+PERIOD),de       ; 20
      .if WRITES_CHIP
        skip_if_withheld n, pl_relevel_'n
        write_period #0x80+(32*n)
      .endif
    .else
        ld a,(hl)                       ; 7
        or #0x80+(32*n)                 ; 7
        out (PSG),a                     ; 11
        inc hl                          ; 6
        ld a,(hl)                       ; 7
        out (PSG),a                     ; 11
    .endif
.endm

; pl_bend: count down to the next step of a tone's pitch envelope, and take it.   Clobbers: AF, C, DE, HL.
.macro pl_bend n
        ld hl,#ct_lane_'n+PITCH_WAIT    ; 10
        dec (hl)                        ; 11
        jp nz,1$                        ; 10
    .if WRITES_CHIP
      .if CT_MIXER
        ld c,#0                         ; 7
      .endif
        skip_if_withheld n, 2$
        ld c,#0x80+(32*n)               ; 7
    .endif
2$:     ld de,(ct_lane_'n+PITCH)        ; 20
        call_keeping_mask pl_step_pitch
        ld (ct_lane_'n+PITCH),de        ; 20
1$:
.endm

; pl_channel: play one tick of channel \n. It defines these labels, which pl_others also jumps to:
;   pl_note_n        Start the note in A.
;   pl_relevel_n     Start the next level envelope, and keep the pitch.
;   pl_begin_wait_n  Start the level envelope at DE.
;   pl_no_note_n     No note starts, so go on with the level envelope. HL is on WAIT.
.macro pl_channel n
  .if PL_USED_'n
    .if PL_PITCHES_'n
pl_envelope_'n = ct_lane_'n+LEVEL
    .else
pl_envelope_'n = ct_lane_'n+NEXT_PITCH
    .endif
pl_lane_'n:
        pl_count_to_note n
pl_note_'n:
    .ifeq n-3
        ld e,a                          ; 4
        ld d,#0                         ; 7
        ld hl,#pl_periods               ; 10
        add hl,de                       ; 11
        add hl,de                       ; 11
        ld a,(hl)                       ; 7     the noise's entry has its register
        or #0xE0                        ; 7
        music_noise pl_relevel_3
    .else
        pl_tone n
    .endif
pl_relevel_'n:
        ld de,(ct_lane_'n+NEXT_LEVEL)   ; 20
pl_begin_wait_'n:
        pl_set_wait n
    .if PL_KEEPS_LEVEL_'n
        ld a,d                          ; 4     an address of 0 lets the last envelope go on
        or e                            ; 4
        jr z,pl_no_note_'n              ; 12/7
    .endif
    .if PL_LEVELS_'n
        dec hl                          ; 6     to LEVEL_WAIT
      .if PL_LEVEL_LOOPS_'n
        ld a,(de)                       ; 7
      .endif
        jr pl_level_'n                  ; 12
pl_no_note_'n:
        dec hl                          ; 6     to LEVEL_WAIT
        dec (hl)                        ; 11
        jp nz,pl_level_done_'n          ; 10
        ld de,(pl_envelope_'n)          ; 20
      .if READS_ENVELOPES
        inc de                          ; 6     the mixer reads the current byte, so the address rests on it
      .endif
      .if PL_LEVEL_LOOPS_'n
        ld a,(de)                       ; 7
        cp #LEVEL_JUMPS                 ; 7
        call nc,pl_loop_level           ; 17/10
      .endif
pl_level_'n:
      .ifeq PL_LEVEL_LOOPS_'n
        ld a,(de)                       ; 7
      .endif
      .ifeq READS_ENVELOPES
        inc de                          ; 6
      .endif
        ld (pl_envelope_'n),de          ; 20
        ld (hl),a                       ; 7
      .if READS_ENVELOPES
        xor a                           ; 4
      .else
        ld a,#LATCH_'n                  ; 7
      .endif
        rrd                             ; 18    the level goes into A's low nibble, and the frames into LEVEL_WAIT
    .else
      .if READS_ENVELOPES
        ld (pl_envelope_'n),de          ; 20
      .else
        ld a,(de)                       ; 7     each of this lane's envelopes is a single level
        and #15                         ; 7
        or #LATCH_'n                    ; 7
      .endif
    .endif
    .ifeq READS_ENVELOPES
        music_level n, pl_level_done_'n
    .endif
    .ifeq PL_LEVELS_'n
pl_no_note_'n:
    .endif
pl_level_done_'n:
    .if PL_PITCHES_'n
        pl_bend n
    .endif
  .endif
.endm

; pl_others: act on a code that is not a plain note's: an interval, the song's end, a new level envelope, or a rest.
; In: A, the code.
.macro pl_others n
  .if PL_OTHERS_'n
pl_other_'n:
    .if PL_INTERVALS_'n
        cp #PL_CODE_REST                ; 7
        jr nc,1$                        ; 12/7
        ld hl,#ct_lane_'n+NOTE          ; 10
        add a,(hl)                      ; 7
        sub #PL_CODE_INTERVAL+12        ; 7     the interval's codes run from 12 entries down to 12 up
        jp pl_note_'n                   ; 10
1$:
    .endif
    .if PL_ENDS_'n
        cp #PL_CODE_END                 ; 7
        jp nc,ct_end_song               ; 10
    .endif
    .if PL_RESTS_'n
      .if PL_RELEVELS_'n
        cp #PL_CODE_RELEVEL             ; 7
        jp nc,pl_relevel_'n             ; 10
      .endif
      .if PL_PITCHES_'n
        xor a                           ; 4
        ld (ct_lane_'n+PITCH_WAIT),a    ; 13    a wait of 0 outlasts the rest
      .endif
        ld de,#pl_silence               ; 10
        jp pl_begin_wait_'n             ; 10
    .else
      .if PL_RELEVELS_'n
        jp pl_relevel_'n                ; 10
      .endif
    .endif
  .endif
.endm

; pl_events: play one tick of a lane whose notes are entries of the table \values. The macro \apply is given the entry
; in A. A rest only waits.
.macro pl_events n, values, apply
  .if PL_USED_'n
pl_lane_'n:
        pl_count_to_note n
        ld e,a                          ; 4
        ld d,#0                         ; 7
        ld hl,#values                   ; 10
        add hl,de                       ; 11
        ld a,(hl)                       ; 7
        apply pl_other_'n
pl_other_'n:
        pl_set_wait n
pl_no_note_'n:
  .endif
.endm

; pl_set_cue: the \apply of the cues' lane.
.macro pl_set_cue done
        ld (ct_cue),a                   ; 13
.endm

; pl_tick: play one tick of the music.   In: B, the mask of withheld channels, if there is a mixer.
; Clobbers: AF, BC, DE, HL, IY.   T-states: 10, and about 30 for each countdown, in a tick in which nothing happens.
pl_tick:
        pl_channel 0
        pl_channel 1
        pl_channel 2
        pl_channel 3
        pl_events 4, pl_stereos, music_stereo
        pl_events 5, pl_cues, pl_set_cue
        ret                             ; 10

        pl_others 0
        pl_others 1
        pl_others 2
        pl_others 3

    .if PL_RESTS_0|PL_RESTS_1|PL_RESTS_2|PL_RESTS_3
pl_silence:
        .db 15                  ; the level envelope of a rest
    .endif
    .if PL_PITCHES_0|PL_PITCHES_1|PL_PITCHES_2
pl_plain:
        .db PITCH_HOME          ; the pitch envelope of a note without one
    .endif

; pl_start_lane: set a lane up from its share of a part's header.   In and out: A = 0; HL, the header.
.macro pl_start_lane n
  .if PL_USED_'n
    .if PL_DELAY_'n
      .if PL_PITCHES_'n
        ld de,#ct_lane_'n+NEXT_PITCH    ; 10
        call pl_start_with_pitch        ; 17
      .else
        ld de,#ct_lane_'n+NEXT_LEVEL    ; 10
        call pl_start_ahead             ; 17
      .endif
    .else
PL_READS_WHEN_DUE = 1
        ld de,#ct_lane_'n+WAIT          ; 10
        call pl_start_stream            ; 17
    .endif
  .endif
.endm

; pl_start: make a part the next to play.   In: HL, its header.   Clobbers: AF, BC, DE, HL.
pl_start:
PL_READS_WHEN_DUE = 0           ; set to 1 if any lane has no delay
    .if CT_SECOND_TABLE&CT_BANKS
        ld de,#pl_periods               ; 10
        ld a,(ct_pace)                  ; 13
        or a                            ; 4
        jr z,1$                         ; 12/7
        ld de,#pl_other_periods         ; 10
1$:     ld (ct_table),de                ; 20
    .endif
        xor a                           ; 4
        pl_start_lane 0
        pl_start_lane 1
        pl_start_lane 2
        pl_start_lane 3
        pl_start_lane 4
        pl_start_lane 5
    .if CT_PLAYERS
        ld hl,#pl_tick                  ; 10
        ld (ct_player),hl               ; 16
    .endif
        ret                             ; 10

; pl_start_with_pitch, pl_start_ahead, pl_start_stream: copy one lane's share of a header into its variables. For a
; lane that reads ahead, the header has the first note as if it had been read, so that a part can follow another
; within a frame. The first entry copies NEXT_PITCH and falls into the second; the third is for a lane without a
; delay.
; In: A = 0; DE, the first variable to set; HL, the lane's share.   Out: A = 0; HL, the next.   Clobbers: F, BC, DE.
    .if PL_DELAY_0|PL_DELAY_1|PL_DELAY_2|PL_DELAY_3
      .if PL_PITCHES_0|PL_PITCHES_1|PL_PITCHES_2
pl_start_with_pitch:
        ldi                             ; 16
        ldi                             ; 16
      .endif
pl_start_ahead:
        ldi                             ; 16    NEXT_LEVEL
        ldi                             ; 16
        inc de                          ; 6
        inc a                           ; 4
        ld (de),a                       ; 7     WAIT = 1
        inc de                          ; 6
        ldi                             ; 16    CODE
        ldi                             ; 16    DURATION
      .if PL_READS_WHEN_DUE
        jr pl_start_reading             ; 12
      .endif
    .endif
    .if PL_READS_WHEN_DUE
pl_start_stream:
        inc a                           ; 4
        ld (de),a                       ; 7     WAIT = 1
        inc de                          ; 6
        inc de                          ; 6
        inc de                          ; 6
    .endif
pl_start_reading:
        xor a                           ; 4
        ld (de),a                       ; 7     LEFT
        inc de                          ; 6
        ldi                             ; 16    STREAM
        ldi                             ; 16
        ld (de),a                       ; 7     DEPTH
        ret                             ; 10
