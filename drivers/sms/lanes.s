; The player for size: a stream of notes for each lane, which starts envelopes. Lanes 0 to 3 are the channels,
; 4 the stereo and 5 the cues. A lane has only the code that it uses.

; Calls a routine that clobbers B, which the mixer needs.
.macro pl_call routine
    .if CT_MIXER
        push bc
    .endif
        call routine
    .if CT_MIXER
        pop bc
    .endif
.endm

.macro pl_read n, entry
        pl_call entry
        ld (ct_lane_'n+STREAM),de
.endm

; Goes to the lane's pl_other if the code in A is not a note's.
.macro pl_sort n
    .if PL_OTHERS_'n
        cp #PL_CODE_INTERVAL
        jp nc,pl_other_'n
    .endif
.endm

; Counts down to the lane's next note, and leaves its code in A. A lane with a delay reads that code so many
; frames after its last note, if there is time, which takes the work out of the frames in which notes start.
.macro pl_await n
        ld hl,#ct_lane_'n+WAIT  ; 10
        dec (hl)                ; 11
        jp nz,pl_quiet_'n       ; 10
    .if PL_DELAY_'n
        inc hl
        ld a,(hl)
        ld (hl),#-PL_DELAY_'n
        cp #NOT_READ
        jr c,2$
        inc hl
        add a,(hl)              ; the frames that are left of the note
      .ifge PL_DELAY_'n-PL_SHORTEST_'n
        .ifgt PL_DELAY_'n-PL_SHORTEST_'n
        jr c,1$
        xor a
        .endif
1$:     inc a                   ; there may be none, so this frame is counted again
      .endif
        ld (ct_lane_'n+WAIT),a
        pl_read n, pl_read_next
        ld (ct_lane_'n+CODE),a
      .ifge PL_DELAY_'n-PL_SHORTEST_'n
        jr pl_lane_'n
      .else
        ld hl,#ct_lane_'n+WAIT
        jp pl_quiet_'n
      .endif
2$:
    .else
        ld hl,#ct_lane_'n+LEFT
        pl_read n, pl_read_note
    .endif
        pl_sort n
.endm

; Sets the countdown, and leaves HL on it.
.macro pl_time n
        ld hl,#ct_lane_'n+WAIT
    .if PL_DELAY_'n
        ld (hl),#PL_DELAY_'n
      .ifgt PL_DELAY_'n-PL_SHORTEST_'n
        ld a,(ct_lane_'n+DURATION)
        cp (hl)
        jr nc,.+3
        ld (hl),a
      .endif
    .else
        ld a,(ct_lane_'n+DURATION)
        ld (hl),a
    .endif
.endm

; Starts the note in A on a tone. A pitch envelope that begins by holding the note's own period, as most do, has
; that step taken here; any other is left to pl_bend.
.macro pl_tone n
        ld e,a
    .if PL_PITCHES_'n
        ld hl,(ct_lane_'n+NEXT_PITCH)
        ld a,(hl)
        sub #PITCH_HOME
        ld d,#1
        jr c,1$
        ld d,a
        inc hl
1$:     ld (ct_lane_'n+PITCH),hl
        ld (ct_lane_'n+NOTE),de ; and PITCH_WAIT
        jr c,pl_relevel_'n
    .else
      .if PL_INTERVALS_'n
        ld (ct_lane_'n+NOTE),a
      .endif
    .endif
        ld d,#0
        ld hl,#pl_periods
        add hl,de
        add hl,de
    .if PL_PITCHES_'n|CT_MIXER
        ld e,(hl)
        inc hl
        ld d,(hl)
        ld (ct_lane_'n+PERIOD),de
        unless_withheld n, pl_relevel_'n
        write_period #0x80+(32*n)
    .else
        ld a,(hl)
        or #0x80+(32*n)
        out (PSG),a
        inc hl
        ld a,(hl)
        out (PSG),a
    .endif
.endm

; Counts down to the next step of a tone's pitch envelope, and takes it.
.macro pl_bend n
        ld hl,#ct_lane_'n+PITCH_WAIT    ; 10
        dec (hl)                ; 11
        jp nz,1$                ; 10
    .if CT_MIXER
        ld c,#0
    .endif
        unless_withheld n, 2$
        ld c,#0x80+(32*n)
2$:     ld de,(ct_lane_'n+PITCH)
        pl_call pl_step_pitch
        ld (ct_lane_'n+PITCH),de
1$:
.endm

.macro pl_channel n
  .if PL_USED_'n
pl_lane_'n:
        pl_await n
pl_note_'n:
    .ifeq n-3
        ld e,a
        ld d,#0
        ld hl,#pl_periods
        add hl,de
        add hl,de
        ld a,(hl)
        or #0xE0
        music_noise pl_relevel_3
    .else
        pl_tone n
    .endif
pl_relevel_'n:
        ld de,(ct_lane_'n+NEXT_LEVEL)
pl_timed_'n:
        pl_time n
    .if PL_KEEPS_LEVEL_'n
        ld a,d
        or e
        jr z,pl_quiet_'n
    .endif
    .if PL_LEVELS_'n
        dec hl
      .if PL_LEVEL_LOOPS_'n
        ld a,(de)
      .endif
        jr pl_level_'n
pl_quiet_'n:
        dec hl                  ; 6
        dec (hl)                ; 11
        jp nz,pl_levelled_'n    ; 10
        ld de,(ct_lane_'n+LEVEL)
      .if PL_LEVEL_LOOPS_'n
        ld a,(de)
        cp #LEVEL_JUMPS
        call nc,pl_loop_level
      .endif
pl_level_'n:
      .ifeq PL_LEVEL_LOOPS_'n
        ld a,(de)
      .endif
        inc de
        ld (ct_lane_'n+LEVEL),de
        ld (hl),a
        ld a,#0x90+(32*n)
        rrd                     ; the attenuation into A, and the frames into the countdown
    .else
        ld a,(de)
        and #15
        or #0x90+(32*n)
    .endif
        ld (ct_levels+n),a
        unless_withheld n, pl_levelled_'n
        out (PSG),a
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
        cp #PL_CODE_REST
        jr nc,1$
        ld hl,#ct_lane_'n+NOTE
        add a,(hl)
        sub #PL_CODE_INTERVAL+12
        jp pl_note_'n
1$:
    .endif
    .if PL_ENDS_'n
        cp #PL_CODE_END
        jp nc,ct_stop
    .endif
    .if PL_RESTS_'n
      .if PL_RELEVELS_'n
        cp #PL_CODE_RELEVEL
        jp nc,pl_relevel_'n
      .endif
      .if PL_PITCHES_'n
        xor a
        ld (ct_lane_'n+PITCH_WAIT),a
      .endif
        ld de,#pl_silence
        jp pl_timed_'n
    .else
      .if PL_RELEVELS_'n
        jp pl_relevel_'n
      .endif
    .endif
  .endif
.endm

; A lane whose notes are entries of \values.
.macro pl_events n, values, obey
  .if PL_USED_'n
pl_lane_'n:
        pl_await n
        ld e,a
        ld d,#0
        ld hl,#values
        add hl,de
        ld a,(hl)
        obey pl_other_'n
pl_other_'n:
        pl_time n
pl_quiet_'n:
  .endif
.endm

.macro pl_set_stereo done
    .if CT_MIXER
        ld (ct_music_stereo),a
    .endif
        unless_withheld STEREO, done
        out (STEREO_PORT),a
.endm

.macro pl_set_cue done
        ld (ct_cue),a
.endm

; pl_tick: play one frame of the music.   In: B, ct_withheld, if there is a mixer.   Clobbers: AF, BC, DE, HL, IY.
; T-states: 10, and about 30 for each countdown, in a frame in which nothing happens.
pl_tick:
        pl_channel 0
        pl_channel 1
        pl_channel 2
        pl_channel 3
        pl_events 4, pl_stereos, pl_set_stereo
        pl_events 5, pl_cues, pl_set_cue
        ret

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
        ld de,#ct_lane_'n+NEXT_PITCH
        call pl_start_bent
      .else
        ld de,#ct_lane_'n+NEXT_LEVEL
        call pl_start_ahead
      .endif
    .else
        ld de,#ct_lane_'n+WAIT
        call pl_start_stream
    .endif
  .endif
.endm

; pl_start: make a part the next to play.   In: HL, its header.   Clobbers: AF, BC, DE, HL.
pl_start:
        xor a
        pl_start_lane 0
        pl_start_lane 1
        pl_start_lane 2
        pl_start_lane 3
        pl_start_lane 4
        pl_start_lane 5
    .if CT_BANKS
        ld hl,#pl_tick
        ld (ct_player),hl
    .endif
        ret

; These copy a lane's share of the header. One that reads ahead has the first note there, already read, so that
; a part can follow another within a frame.
; In: A, 0; DE, the lane's first variable to set; HL, its share.   Out: HL, the next.   Clobbers: F, BC, DE.
    .if PL_DELAY_0|PL_DELAY_1|PL_DELAY_2|PL_DELAY_3
      .if PL_PITCHES_0|PL_PITCHES_1|PL_PITCHES_2
pl_start_bent:
        ldi
        ldi
      .endif
pl_start_ahead:
        ldi
        ldi
        inc de
        inc a
        ld (de),a               ; WAIT
        inc de
        ldi
        ldi
        jr pl_start_reading
    .endif
pl_start_stream:
        inc a
        ld (de),a
        inc de
        inc de
        inc de
pl_start_reading:
        xor a
        ld (de),a               ; LEFT
        inc de
        ldi
        ldi
        ld (de),a               ; DEPTH
        ret
