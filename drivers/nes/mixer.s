; The mixer, which decides who writes each tone channel.                       SPDX-License-Identifier: MIT-0
;
; Each channel has one owner, which writes the chip directly. While an effect owns a channel, the channel is withheld
; from the music, which runs on in its variables. ct_give_back returns the channel by writing the chip from those
; variables. A change of volume, a mute and the end of a pause use the same routine: they withhold the channels for
; one frame, and the next update gives them back under the new settings.

.segment CT_CODE_SEGMENT

; ct_request_channels: withhold each channel that no effect has, so that the next update gives it back.
; Clobbers: A, X.   Cycles: 52 at most with rts, plus those of request_samples or route_samples.
ct_request_channels:
.if CT_EXPANSION
        jsr ct_request_expansion
.endif
        ldx #SERVE_NEXT         ; 2     which also has ROUTE_WITHHELD set
.repeat 4, voice
    .scope
      .if (CT_EFFECT_VOICES >> voice) & 1
        lda ct_owner+4*voice    ; 3
        bne owned               ; 2, or 3
      .endif
        stx ct_effect_wait+4*voice ; 3
        stx ct_route+4*voice    ; 3
owned:
    .endscope
.endrepeat
.if CT_SERVES_SAMPLES && CT_HOLDS
        request_samples
.elseif CT_ROUTES_SAMPLES && CT_HOLDS
        route_samples
.endif
ct_nothing_to_give:
        rts                     ; 6

.if CT_MUSIC_SHAPES
; ct_wait_for_note: keep a voice silent, and try to give it back again in the next frame. A note that the chip's own
; envelope, counter or sweep is shaping cannot be joined halfway. Falls into ct_silence_voice.   In: X, the lane.
ct_wait_for_note:
        lda #SERVE_NEXT         ; 2
        sta ct_effect_wait,x    ; 4
        sta ct_route,x          ; 4
.endif

; ct_silence_voice: silence a voice at once.   In: X, the lane.   Clobbers: A.
ct_silence_voice:
        load_silence            ; 7
        sta APU_LEVEL,x         ; 5
.if CT_SHAPES
        ora #7                  ; 2     the longest period, at which a triangle that takes a moment to stop barely moves
        sta APU_PERIOD_HI,x     ; 5     loads the length counter, and reloads a running linear counter with 0
        lda #SWEEP_OFF          ; 2
        store_sweep
.endif
.if CT_SHAPES || CT_SMOOTH
        lda #LOST               ; 2
        sta ct_chip_hi,x        ; 4
.endif
        rts                     ; 6

; ct_end_effect: free a lane whose effect has ended, or that has none, and fall into ct_give_back.
; In: A = 0; X, the lane.   Clobbers: A, Y, ct_scratch.
ct_end_effect:
.if CT_EFFECT_VOICES && CT_SHAPES
        ldy ct_owner,x          ; 4
        beq ct_give_back        ; 2, or 3
        sta ct_owner,x          ; 4
        lda #LOST               ; 2
        sta ct_chip_hi,x        ; 4
.elseif CT_EFFECT_VOICES
        sta ct_owner,x          ; 4
.endif
; ct_give_back: if the voice is withheld, let the music have it, and write what the music is playing there. A voice
; that is muted, paused or at volume 0 is silenced instead.   In: X, the lane.   Clobbers: A, Y, ct_scratch.
ct_give_back:
        lsr ct_effect_wait,x    ; 6     parks the lane, by making its wait positive
        lda ct_route,x          ; 4
        bpl ct_nothing_to_give  ; 2, or 3
.if CT_SONG_COUNT = 0
        lsr ct_route,x          ; 6     clears ROUTE_WITHHELD
        jmp ct_silence_voice    ; 3
.else
        route_to_music ct_voice_bits, ct_muted, ct_silence_voice
    .if CT_MUSIC_SHAPES
        lda ct_chip_hi,x        ; 4
        bpl @heard              ; 3, or 2       the chip still has the note
        lda ct_actions,x        ; 4
        and #RESTARTED          ; 2
        bne @heard              ; 3, or 2  the note starts in this very frame
        lda ct_sweep,x          ; 4
        bmi ct_wait_for_note    ; 2, or 3  a sweep is shaping the note
        load_silence            ; 7     a timbre that lacks any of these bits lets the hardware shape the note
        sta ct_scratch          ; 3
        and ct_timbre,x         ; 4
        cmp ct_scratch          ; 3
        bne ct_wait_for_note    ; 2, or 3
@heard:
    .endif
        for_lane_in_x load_music_volume
    .if CT_WITH_VOLUME
        ldy ct_gain             ; 3
        beq :+                  ; 3, or 2
        jsr ct_scale
:
    .endif
        ora ct_timbre,x         ; 4
        sta APU_LEVEL,x         ; 5
    .if CT_MUSIC_SHAPES
        lda ct_actions,x        ; 4
        lsr a                   ; 2     SWEPT into the carry
        lda ct_sweep,x          ; 4
        bcs @sweep              ; 2, or 3
        ldy ct_chip_hi,x        ; 4
        bmi @sweep              ; 2, or 3  the chip has LOST the note
        asl a                   ; 2     the sweep's enable bit into the carry
        bcc @period             ; 3, or 2
        bcs @tuned              ; 3     always; the period is left to the sweep that is running
@sweep: write_sweep
@period:
        lda ct_period_hi,x      ; 4
        jsr ct_write_music_period
@tuned: lda ct_actions,x        ; 4
        and #RESTARTED          ; 2
        beq @done               ; 3, or 2
        lda ct_actions,x        ; 4
        and #$F8                ; 2
        ora ct_period_hi,x      ; 4
        jmp ct_restart          ; 3
@done:  rts                     ; 6
    .else
      .if CT_SHAPES
        lda #SWEEP_OFF          ; 2
        store_sweep
      .endif
        lda ct_period_hi,x      ; 4
    .endif

; ct_write_music_period: write the music's period. ct_give_back may fall into this.
; In: A, the high byte; ct_period, the low; X, the lane.   Clobbers: as ct_write_period.
ct_write_music_period:
        tay                     ; 2
        lda ct_period,x         ; 4
.endif

; ct_write_period: write an NTSC period, retuned for the console. The high byte is written only if it has changed, as
; that write clicks.   In: A, the low byte; Y, the high; X, the lane.   Clobbers: A, Y, ct_scratch.
ct_write_period:
.if CT_ALL_REGIONS
        retune ct_write_as_it_is
.endif
ct_write_as_it_is:
        sta APU_PERIOD_LO,x     ; 5
.if CT_SMOOTH
        sta ct_scratch          ; 3
.endif
        tya                     ; 2
        cmp ct_chip_hi,x        ; 4
        beq ct_period_is_written ; 3, or 2
.if CT_SMOOTH
        jmp ct_move_high_byte   ; 3
.endif
ct_write_high_byte:
        sta ct_chip_hi,x        ; 4
.if CT_SHAPES && CT_ALL_REGIONS
        ora ct_length,x         ; 4
.endif
        sta APU_PERIOD_HI,x     ; 5
ct_period_is_written:
        rts                     ; 6

.if CT_SONG_COUNT && (CT_ALL_REGIONS || CT_SMOOTH)
; ct_set_period: keep the high byte of the music's period, and write the period unless the voice is withheld.
; In and clobbers: as ct_write_music_period.
ct_set_period:
        sta ct_period_hi,x      ; 4
        ldy ct_route,x          ; 4
        bpl ct_write_music_period ; 3, or 2
        rts                     ; 6
.endif

.if CT_SHAPES
; ct_restart: write the period's high register even if it has not changed, which restarts the voice.
; In: A, its value; X, the lane.   Clobbers: A, Y.
ct_restart:
    .if CT_ALL_REGIONS
        ; At 50 Hz the retuned high bits depend on the low byte, which is not known yet. So the bits that the chip has
        ; are written now. If a period changes them later in the tick, it writes the length from ct_length again.
        tay                     ; 2
        and #$F8                ; 2
        sta ct_length,x         ; 4
        tya                     ; 2
        bit ct_region           ; 3
        bpl :+                  ; 3, or 2
        lda ct_chip_hi,x        ; 4
:       and #7                  ; 2
        jmp ct_write_high_byte  ; 3
    .else
        sta APU_PERIOD_HI,x     ; 5
        and #7                  ; 2
        sta ct_chip_hi,x        ; 4
        rts                     ; 6
    .endif
.endif

.if CT_MUSIC_SHAPES || CT_EFFECT_DPCM
; ct_before_music: forget the last frame's actions, and serve the DPCM's lane.   Clobbers: A, X, Y.
ct_before_music:
    .if CT_MUSIC_SHAPES
        lda #0                  ; 2
      .repeat 4, voice
        sta ct_actions+4*voice  ; 3
      .endrepeat
    .endif
    .if CT_SERVES_SAMPLES
        samples_before_music
    .else
        rts                     ; 6
    .endif
.endif
.if CT_SERVES_SAMPLES
        give_back_samples
.endif
.if CT_EFFECT_DPCM || CT_EFFECT_CLOCKS
; ct_after_music: serve the lanes of events that come after the music.   Clobbers: A, X, Y.
ct_after_music:
        events_after_music
.endif

.segment CT_DATA_SEGMENT
.if CT_WITH_MUTE
; Each voice's bit in ct_muted, indexed by its lane.
ct_voice_bits:
        .byte 1, 0, 0, 0, 2, 0, 0, 0, 4, 0, 0, 0, 8
.endif
.if CT_ALL_REGIONS
        retuning_tables
.endif
