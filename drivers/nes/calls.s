; The game's calls, in a build without a mixer.                                SPDX-License-Identifier: MIT-0
;
; The music has the chip to itself, so there is no lock. ct_update does nothing unless ct_state says that a song is
; playing, so a call clears that first or sets it last. ct_init falls into ct_stop, and that into ct_pause.

.segment CT_CODE_SEGMENT

; ct_init: prepare the chip and the driver, whatever RAM holds. Call it once, before any other routine.
; In: A, the console's region, which a driver for one region ignores.   Clobbers: A, X; Y too with an expansion chip.
ct_init:
.if CT_EXPANSION
        init_expansion
.endif
.if CT_FLOW
        init_flow
.endif
.if CT_WITH_CUES || CT_WITH_TEMPO
        lda #0
.endif
.if CT_WITH_CUES
        sta ct_cue
.endif
.if CT_WITH_TEMPO
        sta ct_tempo
.endif
; ct_stop: end the song. The player comes here too, as ct_end_song.   Clobbers: A, X.
ct_stop:
ct_end_song:
.if CT_MUSIC_DPCM && CT_LIKE_FAMISTUDIO
        lda ct_state            ; famistudio.s clears this first, to keep the DPCM's level
        asl a                   ; STATE_PLAYING into the carry
.endif
        lda #0
        sta ct_state
.if CT_SONG_SPEED
        sta ct_speed
.endif
        sta APU_ENABLE
.if CT_USES_PAGE
        sta ct_page
.endif
.if CT_MUSIC_DPCM
    .if CT_LIKE_FAMISTUDIO
        bcc @kept
    .endif
        sta APU_DPCM_LOAD
@kept:
.endif
.if CT_SAMPLE_LOOPS
        sta ct_last_rate
.endif
        lda #FRAME_NO_IRQ
        sta APU_FRAME
        lda #SWEEP_OFF
        sta APU_SWEEP
        sta APU_SWEEP+4
        ldx #LANE_NOISE
@voice: lda #TIMBRE_PLAIN
        sta ct_timbre,x
        sta ct_period_hi,x      ; matches no period, so the first note writes it and loads the length counter
        for_lane_in_x reset_voice
        previous_lane
        bpl @voice
        lda #TIMBRE_TRIANGLE
        sta ct_timbre+LANE_TRIANGLE
.if CT_EXPANSION
        reset_expansion
.endif

; ct_pause: silence the song and hold its place. A sample that is playing is cut.
; Clobbers: A; X too with an expansion chip.
ct_pause:
        bit ct_state
        bpl :+
        lsr ct_state            ; to STATE_PAUSED, in one instruction, as ct_update may interrupt and end the song
.if CT_SONG_SPEED
        pause_speed
.endif
:       lda #TIMBRE_PLAIN
        sta APU_LEVEL
        sta APU_LEVEL+4
        sta APU_LEVEL+LANE_NOISE
        lda #TIMBRE_TRIANGLE
        sta APU_LEVEL+LANE_TRIANGLE
.if CT_SHAPES
        lda ct_period_hi+LANE_TRIANGLE
        and #7
        sta APU_PERIOD_HI+LANE_TRIANGLE ; a running linear counter takes the 0 only with this write
.endif
        lda #ENABLE_TONES
        sta APU_ENABLE
.if CT_MUSIC_UNROLLED
        sta APU_PERIOD_HI+LANE_NOISE    ; loads its length counter, which the noise's own code never does
.endif
.if CT_EXPANSION
        silence_expansion
.endif
        rts

; ct_resume: go on after ct_pause, in the middle of the notes that were held.   Clobbers: A, X, Y.
ct_resume:
        bit ct_state
        bvc ct_resumed
.if CT_SONG_SPEED
        resume_speed
.endif
.if CT_SONG_BANKS
        lda ct_deferred_call
        ora #DEFERRED_RESUME
        sta ct_deferred_call
        asl ct_state            ; from STATE_PAUSED to STATE_PLAYING
        rts
.endif
; ct_rewrite_levels: write each voice's volume again, and let the song play.   Clobbers: A, X, Y.
ct_rewrite_levels:
        ldx #LANE_NOISE
@voice:
.if CT_DEFERS && CT_KEEPS_LEVEL = 0 ; skip a voice whose level the next tick writes: its place may be one byte before a
                                    ; new envelope
        ldy ct_level_wait,x
        dey
        beq @next
.endif
        for_lane_in_x load_music_volume
        ora ct_timbre,x
        sta APU_LEVEL,x
@next:  previous_lane
        bpl @voice
.if CT_EXPANSION
        ldx #LANE_DPCM-4
@restore:
        jsr ct_restore_expansion
        next_expansion_voice @restore
.endif
.if CT_SAMPLE_LOOPS
        jsr ct_restart_loop
.endif
        lda #STATE_PLAYING
        sta ct_state
ct_resumed:
        rts
