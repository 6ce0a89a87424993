; The player for size: a stream of notes for each lane, which starts envelopes. Lanes 0 to 3 are the channels,
; 4 the stereo and 5 the cues. A lane has only the code that it uses.

; Calls a routine that clobbers B, which has the mask of channels to leave alone.
.macro pl_call routine
    .if CT_MIXER&WRITES_CHIP
        push bc                         ; 11
    .endif
        call routine                    ; 17
    .if CT_MIXER&WRITES_CHIP
        pop bc                          ; 10
    .endif
.endm

.macro pl_read n, entry
        pl_call entry
        ld (ct_lane_'n+STREAM),de       ; 20
.endm

; Goes to the lane's pl_other if the code in A is not a note's.
.macro pl_sort n
    .if PL_OTHERS_'n
        cp #PL_CODE_INTERVAL            ; 7
        jp nc,pl_other_'n               ; 10
    .endif
.endm

; Counts down to the lane's next note, and leaves its code in A. A lane with a delay reads that code so many
; frames after its last note, if there is time, which takes the work out of the frames in which notes start.
.macro pl_await n
        ld hl,#ct_lane_'n+WAIT          ; 10
        dec (hl)                        ; 11
        jp nz,pl_quiet_'n               ; 10
    .if PL_DELAY_'n
        inc hl                          ; 6
        ld a,(hl)                       ; 7
        ld (hl),#-PL_DELAY_'n           ; 10
        cp #NOT_READ                    ; 7
        jr c,2$                         ; 12/7
        inc hl                          ; 6
        add a,(hl)                      ; 7     the frames that are left of the note
      .ifge PL_DELAY_'n-PL_SHORTEST_'n
        .ifgt PL_DELAY_'n-PL_SHORTEST_'n
        jr c,1$                         ; 12/7
        xor a                           ; 4
        .endif
1$:     inc a                           ; 4     there may be none, so this frame is counted again
      .endif
        ld (ct_lane_'n+WAIT),a          ; 13
        pl_read n, pl_read_next
        ld (ct_lane_'n+CODE),a          ; 13
      .ifge PL_DELAY_'n-PL_SHORTEST_'n
        jr pl_lane_'n                   ; 12
      .else
        ld hl,#ct_lane_'n+WAIT          ; 10
        jp pl_quiet_'n                  ; 10
      .endif
2$:
    .else
        ld hl,#ct_lane_'n+LEFT          ; 10
        pl_read n, pl_read_note
    .endif
        pl_sort n
.endm

; Sets the countdown, and leaves HL on it.
.macro pl_time n
        ld hl,#ct_lane_'n+WAIT          ; 10
    .if PL_DELAY_'n
        ld (hl),#PL_DELAY_'n            ; 10
      .ifgt PL_DELAY_'n-PL_SHORTEST_'n
        ld a,(ct_lane_'n+DURATION)      ; 13
        cp (hl)                         ; 7
        jr nc,.+3                       ; 12/7
        ld (hl),a                       ; 7
      .endif
    .else
        ld a,(ct_lane_'n+DURATION)      ; 13
        ld (hl),a                       ; 7
    .endif
.endm

; Starts the note in A on a tone. A pitch envelope that begins by holding the note's own period, as most do, has
; that step taken here; any other is left to pl_bend.
.macro pl_tone n
        ld e,a                          ; 4
    .if PL_PITCHES_'n
        ld hl,(ct_lane_'n+NEXT_PITCH)   ; 16
        ld a,(hl)                       ; 7
        sub #PITCH_HOME                 ; 7
        ld d,#1                         ; 7
        jr c,1$                         ; 12/7
        ld d,a                          ; 4
        inc hl                          ; 6
1$:     ld (ct_lane_'n+PITCH),hl        ; 16
        ld (ct_lane_'n+NOTE),de         ; 20    and PITCH_WAIT
        jr c,pl_relevel_'n              ; 12/7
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
        unless_withheld n, pl_relevel_'n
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

; Counts down to the next step of a tone's pitch envelope, and takes it.
.macro pl_bend n
        ld hl,#ct_lane_'n+PITCH_WAIT    ; 10
        dec (hl)                        ; 11
        jp nz,1$                        ; 10
    .if WRITES_CHIP
      .if CT_MIXER
        ld c,#0                         ; 7
      .endif
        unless_withheld n, 2$
        ld c,#0x80+(32*n)               ; 7
    .endif
2$:     ld de,(ct_lane_'n+PITCH)        ; 20
        pl_call pl_step_pitch
        ld (ct_lane_'n+PITCH),de        ; 20
1$:
.endm

.macro pl_channel n
  .if PL_USED_'n
    .if PL_PITCHES_'n
pl_envelope_'n = ct_lane_'n+LEVEL
    .else
pl_envelope_'n = ct_lane_'n+NEXT_PITCH
    .endif
pl_lane_'n:
        pl_await n
pl_note_'n:
    .ifeq n-3
        ld e,a                          ; 4
        ld d,#0                         ; 7
        ld hl,#pl_periods               ; 10
        add hl,de                       ; 11
        add hl,de                       ; 11
        ld a,(hl)                       ; 7
        or #0xE0                        ; 7
        music_noise pl_relevel_3
    .else
        pl_tone n
    .endif
pl_relevel_'n:
        ld de,(ct_lane_'n+NEXT_LEVEL)   ; 20
pl_timed_'n:
        pl_time n
    .if PL_KEEPS_LEVEL_'n
        ld a,d                          ; 4
        or e                            ; 4
        jr z,pl_quiet_'n                ; 12/7
    .endif
    .if PL_LEVELS_'n
        dec hl                          ; 6
      .if PL_LEVEL_LOOPS_'n
        ld a,(de)                       ; 7
      .endif
        jr pl_level_'n                  ; 12
pl_quiet_'n:
        dec hl                          ; 6
        dec (hl)                        ; 11
        jp nz,pl_levelled_'n            ; 10
        ld de,(pl_envelope_'n)          ; 20
      .if READS_ENVELOPES
        inc de                          ; 6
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
        rrd                             ; 18    the attenuation into A, and the frames into the countdown
    .else
      .if READS_ENVELOPES
        ld (pl_envelope_'n),de          ; 20
      .else
        ld a,(de)                       ; 7
        and #15                         ; 7
        or #LATCH_'n                    ; 7
      .endif
    .endif
    .ifeq READS_ENVELOPES
        music_level n, pl_levelled_'n
    .endif
    .ifeq PL_LEVELS_'n
pl_quiet_'n:
    .endif
pl_levelled_'n:
    .if PL_PITCHES_'n
        pl_bend n
    .endif
  .endif
.endm

; The codes other than a note's.
.macro pl_others n
  .if PL_OTHERS_'n
pl_other_'n:
    .if PL_INTERVALS_'n
        cp #PL_CODE_REST                ; 7
        jr nc,1$                        ; 12/7
        ld hl,#ct_lane_'n+NOTE          ; 10
        add a,(hl)                      ; 7
        sub #PL_CODE_INTERVAL+12        ; 7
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
        ld (ct_lane_'n+PITCH_WAIT),a    ; 13
      .endif
        ld de,#pl_silence               ; 10
        jp pl_timed_'n                  ; 10
    .else
      .if PL_RELEVELS_'n
        jp pl_relevel_'n                ; 10
      .endif
    .endif
  .endif
.endm

; A lane whose notes are entries of \values.
.macro pl_events n, values, obey
  .if PL_USED_'n
pl_lane_'n:
        pl_await n
        ld e,a                          ; 4
        ld d,#0                         ; 7
        ld hl,#values                   ; 10
        add hl,de                       ; 11
        ld a,(hl)                       ; 7
        obey pl_other_'n
pl_other_'n:
        pl_time n
pl_quiet_'n:
  .endif
.endm

.macro pl_set_cue done
        ld (ct_cue),a                   ; 13
.endm

; pl_tick: play one frame of the music.   In: B, the channels to leave alone, if there is a mixer.
; Clobbers: AF, BC, DE, HL, IY.
; T-states: 10, and about 30 for each countdown, in a frame in which nothing happens.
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

.macro pl_start_lane n
  .if PL_USED_'n
    .if PL_DELAY_'n
      .if PL_PITCHES_'n
        ld de,#ct_lane_'n+NEXT_PITCH    ; 10
        call pl_start_bent              ; 17
      .else
        ld de,#ct_lane_'n+NEXT_LEVEL    ; 10
        call pl_start_ahead             ; 17
      .endif
    .else
PL_HAS_PROMPT_LANES = 1
        ld de,#ct_lane_'n+WAIT          ; 10
        call pl_start_stream            ; 17
    .endif
  .endif
.endm

; pl_start: make a part the next to play.   In: HL, its header.   Clobbers: AF, BC, DE, HL.
pl_start:
PL_HAS_PROMPT_LANES = 0         ; which read a note when it is due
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

; These copy a lane's share of the header. One that reads ahead has the first note there, already read, so that
; a part can follow another within a frame.
; In: A, 0; DE, the lane's first variable to set; HL, its share.   Out: HL, the next.   Clobbers: F, BC, DE.
    .if PL_DELAY_0|PL_DELAY_1|PL_DELAY_2|PL_DELAY_3
      .if PL_PITCHES_0|PL_PITCHES_1|PL_PITCHES_2
pl_start_bent:
        ldi                             ; 16
        ldi                             ; 16
      .endif
pl_start_ahead:
        ldi                             ; 16
        ldi                             ; 16
        inc de                          ; 6
        inc a                           ; 4
        ld (de),a                       ; 7     WAIT
        inc de                          ; 6
        ldi                             ; 16
        ldi                             ; 16
      .if PL_HAS_PROMPT_LANES
        jr pl_start_reading             ; 12
      .endif
    .endif
    .if PL_HAS_PROMPT_LANES
pl_start_stream:
        inc a                           ; 4
        ld (de),a                       ; 7
        inc de                          ; 6
        inc de                          ; 6
        inc de                          ; 6
    .endif
pl_start_reading:
        xor a                           ; 4
        ld (de),a                       ; 7     LEFT
        inc de                          ; 6
        ldi                             ; 16
        ldi                             ; 16
        ld (de),a                       ; 7     DEPTH
        ret                             ; 10
