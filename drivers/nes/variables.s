; The variables of the music and the mixer.                                    SPDX-License-Identifier: MIT-0

.segment CT_ZERO_PAGE_SEGMENT : zeropage
ct_state:       .res 1
.if CT_SONG_COUNT
; Each block has four bytes for every tone voice, and some have two more for every lane of events.
ct_level_at:    .res 2          ; the envelope byte last read
ct_pitch_at:    .res 2 + 12     ; likewise
ct_stream:      .res 2          ; the stream byte last read
ct_note:        .res 1
ct_timbre:      .res 1 + 12 + 2 * CT_MOST_EVENT_LANES
.pushseg
    .if CT_SMALL_ZERO_PAGE
.segment CT_RAM_SEGMENT
    .endif
ct_level_next:  .res 2          ; the next note's envelope; page 0 lets the last one go on
ct_pitch_next:  .res 2 + 12     ; likewise, less PITCH_BEHIND; page 0 holds the note's period
ct_left:        .res 1          ; notes left in the current call, or 0 outside any
ct_depth:       .res 1          ; the lane's next free entry in the call stack
ct_period:      .res 2 + 12 + 2 * CT_MOST_EVENT_LANES   ; as last written
ct_wait:        .res 1          ; frames until the lane's stream is needed
ct_duration:    .res 1
ct_level_wait:  .res 1
ct_pitch_wait:  .res 1 + 12 + 2 * CT_MOST_EVENT_LANES
ct_clocks:      .res CT_MUSIC_CLOCKS
ct_next_code:   .res 5 * CT_READS_AHEAD ; by voice: 1 + the code that has been read ahead, or 0
.popseg
.endif
ct_call_notes:  .res 1          ; scratch
ct_call_page:   .res 1          ; scratch

.if CT_MIXER
ct_mixing:      .res 1          ; bit 7: the mixer has work
; What the mixer is about to write. A call that has locked it out may use these as scratch.
ct_out_period:  .res 2
ct_out_level:   .res 1
ct_out_sweep:   .res 1
ct_out_strike:  .res CT_SHAPES
    .if CT_SONG_COUNT
ct_level_port:  .res 2          ; by voice: its register, or APU_UNUSED while the mixer withholds it
ct_period_port: .res 2 + 12
    .endif
.endif

.segment CT_RAM_SEGMENT
ct_stack_lo:    .res CT_MOST_STACK_FRAMES
ct_stack_hi:    .res CT_MOST_STACK_FRAMES
ct_stack_left:  .res CT_MOST_STACK_FRAMES
ct_ticks_left:  .res 2 * CT_JOINS ; of the part now playing, if another may follow
.if CT_FLOW
ct_node:        .res 2          ; of the flow: the one that follows the section now playing
ct_intensity:   .res CT_FLOW_INTENSITY
ct_dice:        .res 2 * CT_FLOW_CHANCE
    .if CT_FLOW_ENTRIES
ct_song:        .res 1
ct_request:     .res 1          ; 1 + the entry that the game has asked for, or 0
    .endif
.endif
ct_cue:         .res CT_WITH_CUES
.if CT_SAMPLE_LOOPS
ct_last_rate:   .res 1          ; of the music's last sample, or 0 if that has been stopped
ct_last_start:  .res 1
ct_last_length: .res 1
ct_last_bank:   .res CT_SAMPLE_BANKS
.endif

.if CT_MIXER
ct_route:       .res 1          ; by voice; the DPCM has only this
ct_chip_hi:     .res 1          ; the period's high byte, as the mixer last wrote it
ct_sweep:       .res 1          ; the music's
ct_strike:      .res 1 + 12 + .max(4 * CT_RECORDS * (CT_EFFECT_DPCM + CT_EFFECT_CLOCKS) - 1, 1)
    .if CT_ALL_REGIONS || CT_EFFECT_SHAPES && CT_EFFECTS_DIRECT = 0
ct_effect_sweep:  .res 1
ct_effect_strike: .res 1
ct_seen_period:   .res 2 + 12   ; as last given to the mixer
    .endif
ct_muted:       .res CT_WITH_MUTE ; a bit for each channel
ct_silenced:    .res CT_WITH_VOLUME ; likewise, with those that the volume silences
ct_held:        .res CT_HOLDS   ; likewise: those that the music may not write itself
    .if CT_WITH_VOLUME
ct_gain:        .res 1          ; 16 times the volume
ct_gain_goal:   .res 1
ct_fade_frames: .res 1
ct_fade_wait:   .res 1
    .endif
    .if CT_ALL_REGIONS
ct_region:      .res 1          ; 0 for NTSC, or the offset of the region's rows in the retuning tables
ct_extra_wait:  .res 1          ; frames until the next that has two ticks
    .endif
.endif
