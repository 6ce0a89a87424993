; The players of the music and of the effects.                                 SPDX-License-Identifier: MIT-0

; ct_rest: silence a voice and stop its envelopes.   In: X.   Out: A = 0.
.macro rest_routine
ct_rest:
        lda #<ct_silence
        sta ct_level_at,x
        lda #>ct_silence
        sta ct_level_at+1,x
        lda #0
ct_silence = * - 1              ; that operand is also an envelope: volume 0, held
        sta ct_level_wait,x
        sta ct_pitch_wait,x
.endmacro

; Puts every lane at the start of part A.   Clobbers: A, X, Y.
.macro start_lanes
    .if CT_PARTS > 1
@header = ct_pitch_at           ; free until the first note
        tay
        lda ct_parts_lo,y
        sta @header
        lda ct_parts_hi,y
        sta @header+1
    .endif
        ldy #2 * (4 + CT_USE_DPCM + CT_USE_CLOCKS + CT_USE_CUES) - 1
@lane:  ldx ct_lanes-1,y
        lda ct_lanes,y
        sta ct_depth,x
    .if CT_PARTS > 1
        lda (@header),y
        sta ct_stream+1,x
        dey
        lda (@header),y
    .else
        lda ct_part_0,y
        sta ct_stream+1,x
        dey
        lda ct_part_0,y
    .endif
        sta ct_stream,x
        lda #0
        sta ct_left,x
        lda #1
        sta ct_wait,x
        dey
        bpl @lane
    .repeat 5, voice
      .if (CT_DELAYS >> (4 * voice)) & 15
        ldx #4 * voice
        jsr ct_read_note
        iny
        sty ct_next_code + <((cartune::NEXT_CODE_PLACES >> (4 * voice)) & 15)
      .endif
    .endrepeat
.endmacro

.macro start_first_section
        jsr ct_first_section
        jsr ct_start
.endmacro

; ct_play: start a song. A number that the soundtrack does not have is ignored.
; In: A, counted from 0.   Clobbers: A, X, Y.
.macro play_routine start
ct_play:
        cmp #CT_SONG_COUNT
    .if CT_MIXER
        bcc :+
        rts
:       lsr ct_mixing
    .else
        bcs @done
    .endif
    .if CT_SONG_COUNT > 1
        pha
        jsr ct_end_song
        pla
    .else
        jsr ct_end_song
    .endif
        start
        lda #STATE_PLAYING      ; last, as ct_update may interrupt all of the above
        sta ct_state
    .if CT_MIXER
        jmp ct_unlock
    .else
@done:  rts
    .endif
.endmacro

; ct_tick: play one tick of the song.   Clobbers: A, X, Y.
.macro music_player
ct_tick:
    .if CT_UNROLLED
        ldx #0                  ; 2
        each_voice play_envelopes, loops
    .else
        ldx #LANE_NOISE
ct_voice:
        each_voice play_envelopes
        previous_voice
        bmi ct_voices_done
        jmp ct_voice
    .endif
ct_voices_done:
    .if CT_USE_DPCM
        play_samples
    .endif
    .if CT_USE_CLOCKS
        play_clocks
    .endif
    .if CT_USE_CUES
        play_cues
    .endif
    .if CT_JOINS                ; as dear as starting a song, so done in this tick, which is usually a quiet one
        dec ct_ticks_left       ; 6
        bne @ticked             ; 3
        dec ct_ticks_left+1
        bne @ticked
      .if CT_SONG_BANKS
        jmp ct_next_part
      .else
        jsr ct_next_section
        bcs @ticked             ; the streams end the song, unless they are started again now
        jmp ct_start
      .endif
@ticked:
    .endif
        rts                     ; 6

        each_voice play_stream
    .if CT_VOICES_ACT
        act_routine
    .endif
        read_note_routine

ct_end = ct_end_song

    .if CT_SONG_BANKS || CT_FLOW
ct_start:
        start_lanes
        rts
    .endif
    .if CT_SONG_BANKS
    .elseif CT_FLOW
        play_routine start_first_section
    .else
        play_routine start_lanes
    .endif
    .if CT_PAIRED && (CT_DELAYS ^ (CT_DELAYS >> 4)) & 15
ct_pulse_delays:
        .byte CT_DELAYS & 15, 0, 0, 0, (CT_DELAYS >> 4) & 15
    .endif
    .if CT_QUICK
ct_high_nibbles:
      .repeat cartune::LEVEL_TIMBRE, run
        .byte run >> 4
      .endrepeat
    .endif
.endmacro

; For effects that would take too much room as records.s has them. They have no calls to return from, and
; only their pointers need the zero page.
.macro effects_player
EVENT_LANE_BYTES = .max(4 * (CT_USE_DPCM + CT_USE_CLOCKS) - 2, 0)
.segment CT_ZERO_PAGE_SEGMENT : zeropage
ct_level_at:    .res 2
ct_pitch_at:    .res 2 + 12
ct_stream:      .res 2
ct_note:        .res 1
ct_timbre:      .res 1 + 12 + EVENT_LANE_BYTES
.segment CT_RAM_SEGMENT
ct_level_next:  .res 2
ct_pitch_next:  .res 2 + 12
ct_owner:       .res 1          ; 1 + the effect that has the lane, or 0
ct_priority:    .res 1
ct_period:      .res 2 + 12 + EVENT_LANE_BYTES
ct_wait:        .res 1
ct_duration:    .res 1
ct_level_wait:  .res 1
ct_pitch_wait:  .res 1 + 12 + EVENT_LANE_BYTES
ct_clocks:      .res CT_USE_CLOCKS
    .if CT_EFFECT_SHAPES
ct_sweep        = ct_effect_sweep
ct_strike       = ct_effect_strike
    .endif

.segment CT_CODE_SEGMENT
; These play one tick of a lane that has an owner.   In: X, the lane.   Clobber: A, X, Y.
ct_tick_voice:
        each_voice play_envelopes
        rts
        each_voice play_stream
    .if CT_USE_DPCM
ct_tick_samples:
        play_samples
        rts
    .endif
    .if CT_USE_CLOCKS
ct_tick_clocks:
        play_clocks
        rts
    .endif

    .if CT_VOICES_ACT
        act_routine
    .endif
        read_note_routine
    .if CT_VOICES_REST & 15
        rest_routine
        rts
    .endif
ct_end: lda #0
        sta ct_owner,x
        rts
.endmacro
