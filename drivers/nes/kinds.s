; Macros that play the voices of expansion chips.                              SPDX-License-Identifier: MIT-0
;
; Such a voice has a stream and two envelopes, as the 2A03's have, and is played by the same macros. Voices that a
; chip treats alike are one *kind*. They have neighbouring lanes, and one loop plays them all. What a chip's channels
; share, such as an envelope generator or a patch, is a kind of voice too.
;
; A chip's own file has these routines for each of its kinds. They take the lane in X and keep it, and may clobber A,
; Y and ct_scratch.
;   ct_KIND_level    Write the volume in A, with the timbre in ct_scratch. If the kind has commands, also run the one in
;                    ct_command, and clear that.
;   ct_KIND_period   Write the period in A (low) and Y (high), retuned for the console. Only for CT_VOICES_PITCHED.
;   ct_KIND_scale    Scale a volume and a timbre, as above, by the gain. Only for CT_VOICES_SCALED, and with CT_SCALES.
;   ct_KIND_silence  Silence the voice at once. What channels share has none.
; A loop among these starts at ct_KIND_load, and KIND_LOAD_CYCLES bounds it up to its return.
; It also defines the macro init_CHIP, which sets the chip up from any state. It may have a routine ct_CHIP_prepare,
; by which ct_play takes work off a song's first tick.
;
; For each kind, the compiler defines:
;   CT_KIND_VOICES    A bit for each of its voices that has a lane. CT_KIND_COUNT counts them, from CT_KIND_LANE on.
;   CT_KIND_COMMANDS  The highest command that is used, or 0.
;   CT_KIND_TIMBRES   Every bit that one of its timbres has.
;   CT_KIND_CONSTANT  For a shared setting with only one value, which needs no lane: that value. Otherwise -1.
;   CT_KIND_TOTAL     For a setting that is a patch: how many there are. ct_KIND_lo and ct_KIND_hi lead to them.
; Its macro `each_kind body, extra` expands `body name, voices, first, last, extra` for each kind, from the last down.
; `voices` is the kind's bit in the CT_VOICES_ symbols, and `first` and `last` are its lanes.

; choose_kind: point the current scope at a kind's routines and tables.
.macro choose_kind name, voices
write_level     = .ident(.concat("ct_", .string(name), "_level"))
    .if CT_VOICES_PITCHED & voices
write_period    = .ident(.concat("ct_", .string(name), "_period"))
ct_periods_lo   = .ident(.concat("ct_", .string(name), "_periods_lo"))
ct_periods_hi   = .ident(.concat("ct_", .string(name), "_periods_hi"))
    .endif
    .if CT_WITH_VOLUME && CT_IS_MUSIC && (CT_VOICES_SCALED & voices)
scale_level     = .ident(.concat("ct_", .string(name), "_scale"))
    .endif
    .if CT_IS_MUSIC = 0
ct_end          = ct_end_expansion_effect
    .endif
.endmacro

; for_each_of_kind: expand `body` in a loop over a kind's lanes.   Cycles: 13 for each but the last.
.macro for_each_of_kind body, name, voices, first, last
        .local voice, played
        ldx #last               ; 2
voice:  for_lane_in_x body, name, voices
    .if first < last
        cpx #first              ; 2
        beq played              ; 2, or 3
      .if first + 4 = last
        ldx #first              ; 2
      .else
        txa                     ; 2
        sbc #4                  ; 2     the comparison has set the carry
        tax                     ; 2
      .endif
        jmp voice               ; 3
played:
    .endif
.endmacro

; play_kind: play one tick of the music on each voice of a kind.   Clobbers: A, X, Y.
.macro play_kind name, voices, first, last, unused
    .if CT_VOICES_USED & voices
        for_each_of_kind play_voice, name, voices, first, last
    .endif
.endmacro

; start_leading_kind: start_leading_voice, for each voice of a kind that LEADS.   Clobbers: A, X, Y.
.macro start_leading_kind name, voices, first, last, unused
    .if CT_VOICES_LEAD & voices
        for_each_of_kind start_leading_voice, name, voices, first, last
    .endif
.endmacro

; serve_kind: play one tick of an effect and return, if the lane in X is of this kind.   Clobbers: A, Y.
.macro serve_kind name, voices, first, last, unused
        .local other, own
    .if CT_VOICES_USED & voices
      .if CT_VOICES_USED & (voices - 32)
        cpx #first              ; 2
        bcs own                 ; 3, or 2
        jmp other               ; 3
own:
      .endif
        for_lane_in_x play_voice, name, voices
        rts                     ; 6
other:
    .endif
.endmacro

.macro own_start_of_kind name, voices, first, last, unused
    .if CT_VOICES_USED & voices
        for_lane_in_x own_start, name, voices
    .endif
.endmacro

; next_expansion_voice: step X down, and go back to `again` if that is still an expansion voice.   Cycles: 13.
.macro next_expansion_voice again
    .if CT_EXPANSION > 1
        previous_lane           ; 8
        cpx #LANE_EXPANSION     ; 2
        bcs again               ; 3, or 2
    .endif
.endmacro

; init_expansion: set the chips up.   Clobbers: A, X, Y.
.macro init_expansion
    .if CT_COMMANDS
        lda #0
        sta ct_command
    .endif
        init_chips
.endmacro

; reset_expansion: leave the music's expansion voices silent, with no envelope running.   Clobbers: A, X.
.macro reset_expansion
        .local @voice
        ldx #LANE_DPCM-4
@voice: lda ct_rest_timbres,x
        sta ct_timbre,x
        for_lane_in_x reset_voice
        sta ct_period,x
        sta ct_period_hi,x
    .if CT_COMMANDS && CT_MIXER
        sta ct_missed,x
    .endif
        next_expansion_voice @voice
.endmacro

; silence_expansion: silence each expansion voice that no effect has. An update that interrupts this writes nothing to
; the chips, as the music is not playing and the mixer is locked. So their address latches are safe.   Clobbers: A, X.
.macro silence_expansion
        .local @voice, @owned
        tya
        pha
        ldx #LANE_DPCM-4
@voice:
    .if CT_EFFECT_EXPANSION
        lda ct_owner,x
        bne @owned
    .endif
        jsr ct_silence_expansion
@owned: next_expansion_voice @voice
        pla
        tay
.endmacro

; claim_expansion: if an effect is taking an expansion voice, have the mixer look at those. The music's note will have
; to start afresh when it comes back.   In: X, the lane.   Clobbers: A.
.macro claim_expansion
        .local @claimed
        cpx #LANE_EXPANSION
        bcc @claimed
    .if CT_LAST_MIXER_LANE > 12 + 4 * CT_EXPANSION
        cpx #LANE_DPCM
        bcs @claimed
    .endif
        lda #ROUTE_WITHHELD
        sta ct_expansion_routes
    .if CT_COMMANDS && CT_SONG_COUNT
        lda #RESTART
        sta ct_missed,x
    .endif
@claimed:
.endmacro

; ---- For the chips' own files ----

; take_command: leave for `none` unless a command is waiting.   Out: Y, the command.   Keeps A.   Cycles: 6 for none.
.macro take_command none
        ldy ct_command          ; 3
        beq none                ; 3, or 2
        pha                     ; 3
        lda #0                  ; 2
        sta ct_command          ; 3
        pla                     ; 4
.endmacro

; widen_level: make a register's value of a volume and a timbre, for a voice that has six bits of level. The volume is
; the middle four. The timbre has the lowest in its bit 7, and the highest in its bit 4; its bits 5 and 6 go above.
; In: A and ct_scratch.   Out: A.
.macro widen_level
        ora ct_scratch          ; 3
        cmp #$80                ; 2
        rol a                   ; 2
.endmacro

; unswap: turn a timbre into its number, by swapping its nibbles.   In and out: A.   Cycles: 12.
.macro unswap
    .repeat 2
        asl a                   ; 2
        adc #$80                ; 2
        rol a                   ; 2
    .endrepeat
.endmacro

; point_at_patch: point ct_scratch at a patch's bytes.   In: Y, its number, from 1.   Clobbers: A.   Cycles: 14.
.macro point_at_patch low, high
        lda low-1,y             ; 4
        sta ct_scratch          ; 3
        lda high-1,y            ; 4
        sta ct_scratch+1        ; 3
.endmacro

; retune_by: in a driver for every region, fit a period to the console by one of the routines in expansion.s.
; In and out: A, the low byte; Y, the high.   Cycles: 6 on NTSC.
.macro retune_by routine
        .local @tuned
    .if CT_ALL_REGIONS
        bit ct_region           ; 3
        bpl @tuned              ; 3, or 2
        jsr routine
@tuned:
    .endif
.endmacro
