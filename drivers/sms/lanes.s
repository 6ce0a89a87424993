; The player for size: a stream of notes for each lane, which starts envelopes. Lanes 0 to 3 are the channels,
; 4 the stereo and 5 the cues. ct_waits has each lane's countdown to its next note, and then those of its level
; and pitch envelopes if it needs them; HL walks along it. A lane has only the code that it uses.

.macro pl_read_lane n
        ld iy,#ct_lane_'n
        ld de,(ct_lane_'n+STREAM)
    .if CT_MIXER
        push bc
    .endif
    .if PL_CALLS_'n
        call pl_read_note
    .else
        call pl_read_on
    .endif
    .if CT_MIXER
        pop bc
    .endif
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
    .if PL_WAIT_'n
        inc hl                  ; 6
    .endif
        dec (hl)                ; 11
        jp nz,pl_quiet_'n       ; 10
    .if PL_DELAY_'n
        ld hl,#ct_lane_'n+CODE
        ld a,(hl)
        ld (hl),#NOT_READ
1$:     cp #PL_CODE_INTERVAL
        jr c,3$
      .if PL_OTHERS_'n
        cp #NOT_READ
        jp nz,pl_other_'n
      .endif
        ld a,(ct_lane_'n+DURATION)
        sub #PL_DELAY_'n
      .ifgt PL_DELAY_'n-PL_SHORTEST_'n
        jr c,2$
      .endif
        ld (ct_waits+PL_WAIT_'n),a
2$:     pl_read_lane n
        ld hl,#ct_waits+PL_WAIT_'n
      .ifge PL_DELAY_'n-PL_SHORTEST_'n
        inc (hl)
        dec (hl)
        jr z,1$
      .endif
        ld (ct_lane_'n+CODE),a
        jr pl_quiet_'n
3$:
    .else
        pl_read_lane n
        pl_sort n
    .endif
.endm

; Sets the countdown, and leaves HL on it.
.macro pl_time n
        ld hl,#ct_waits+PL_WAIT_'n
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

.macro pl_channel n
  .if PL_USED_'n
pl_lane_'n:
        pl_await n
pl_note_'n:
    .if PL_KEEPS_NOTE_'n
        ld (ct_lane_'n+NOTE),a
    .endif
        add a,a
        ld e,a
        ld d,#0
    .ifeq n-3
        ld hl,#pl_periods+1
        add hl,de
        ld a,(hl)
        or #0xE0
        music_noise pl_relevel_3
    .else
        ld hl,#pl_periods
        add hl,de
        ld e,(hl)
        inc hl
        ld d,(hl)
      .if PL_PITCHES_'n
        ld hl,(ct_lane_'n+NEXT_PITCH)
        ld a,h
        or l
        jr z,2$
        ld (ct_lane_'n+BASE),de
        call pl_first_step
        ld (ct_lane_'n+PITCH),hl
2$:     ld (ct_waits+PL_WAIT_'n+PL_LEVELS_'n+1),a
        jr nz,pl_relevel_'n
      .endif
      .if (PL_PITCHES_'n&PL_SLIDES)|CT_MIXER
        ld (ct_lane_'n+PERIOD),de
      .endif
        unless_withheld n, pl_relevel_'n
        write_period #0x80+(32*n)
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
        inc hl
      .if PL_LEVEL_LOOPS
        ld a,(de)
      .endif
        jr pl_level_'n
pl_quiet_'n:
        inc hl                  ; 6
        dec (hl)                ; 11
        jp nz,pl_levelled_'n    ; 10
        ld de,(ct_lane_'n+LEVEL)
      .if PL_LEVEL_LOOPS
        ld a,(de)
        cp #0xE0
        call nc,pl_loop_level
      .endif
pl_level_'n:
      .ifeq PL_LEVEL_LOOPS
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
        inc hl                  ; 6
        dec (hl)                ; 11
        jp nz,1$                ; 10
        ld iy,#ct_lane_'n
      .if CT_MIXER
        ld c,#0
      .endif
        unless_withheld n, 2$
        ld c,#0x80+(32*n)
2$:
        ld hl,(ct_lane_'n+PITCH)
        call pl_step_pitch
        ld (ct_lane_'n+PITCH),hl
        ld hl,#ct_waits+PL_WAIT_'n+PL_LEVELS_'n+1
        ld (hl),a
1$:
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
        ld (ct_waits+PL_WAIT_'n+PL_LEVELS_'n+1),a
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
; T-states: 14, and 27 for each countdown, in a frame in which nothing happens.
pl_tick:
        ld hl,#ct_waits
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

.macro pl_start_lane n
  .if PL_USED_'n
        ld iy,#ct_lane_'n
    .if PL_DELAY_'n
        call pl_start_ahead
    .else
        call pl_start_stream
    .endif
  .endif
.endm

; pl_start: make a part the next to play.   In: HL, its list of streams.   Clobbers: AF, BC, DE, HL, IY.
pl_start:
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
        ld hl,#ct_waits
        ld b,#PL_WAITS
1$:     ld (hl),#1
        inc hl
        djnz 1$
        ret

    .if PL_DELAY_0|PL_DELAY_1|PL_DELAY_2|PL_DELAY_3
pl_start_ahead:
        call pl_start_stream
        push hl
        call pl_read_on
        pop hl
        ld CODE(iy),a
        jr pl_keep_stream
    .endif

pl_start_stream:
    .if CT_CALLS
        xor a
        ld DEPTH(iy),a
        ld LEFT(iy),a
    .endif
        ld e,(hl)
        inc hl
        ld d,(hl)
        inc hl
pl_keep_stream:
        ld STREAM(iy),e
        ld STREAM+1(iy),d
        ret
