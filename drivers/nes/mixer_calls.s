; The game's calls, in a build with a mixer.                                   SPDX-License-Identifier: MIT-0
;
; ct_update may interrupt any of these but ct_init. So a call raises ct_locked while it changes who has the channels.
; An update that finds them locked still plays the music, but leaves the mixer's turn to ct_unlock, with which the
; call ends.

.segment CT_CODE_SEGMENT

; clear_bytes: clear `count` bytes from `first` on.   In: A = 0.   Clobbers: X.
.macro clear_bytes first, count
        .local clear
    .if count > 256
        clear_bytes first+256, count-256
    .endif
    .if count
        ldx #<.min(count, 256)
clear:  dex
        sta first,x
        bne clear               ; the flags are still from the dex
    .endif
.endmacro

; ct_init: prepare the chip and the driver, whatever RAM holds. Call it once, before any other routine.
; In: A, the console's region: 0 NTSC, 1 PAL, 2 Dendy.   Clobbers: A, X, Y.
ct_init:
.if CT_ALL_REGIONS
        tay
.endif
        lda #0
        clear_bytes ct_zero_page, CT_ZERO_PAGE_SIZE
        clear_bytes ct_ram, CT_RAM_SIZE
.if CT_ALL_REGIONS
        load_region_bits
        sta ct_region
.endif
.if CT_EXPANSION
        init_expansion
.endif
        lda #FRAME_NO_IRQ
        sta APU_FRAME
        lda #ENABLE_TONES
        sta APU_ENABLE
        ldx #LANE_NOISE
        lda #PARKED             ; as a sweep this is off, and as a high byte it matches no period
@voice: sta ct_effect_wait,x
        sta ct_chip_hi,x
.if CT_SMOOTH                   ; smooth.s needs the sweep's divider at 0
        lda #SWEEP_OFF
        sta APU_SWEEP,x
        lda #PARKED
.else
        sta APU_SWEEP,x
.endif
        previous_lane
        bpl @voice
        sta APU_PERIOD_HI+LANE_NOISE ; loads its length counter; then falls into ct_stop

; ct_stop: end the song. Effects play on. Falls into ct_unlock.   Clobbers: A, X.
ct_stop:
        inc ct_locked
        jsr ct_end_song

; ct_unlock: release the lock. If an update has raised it further meanwhile, first serve the channels for that update.
; Clobbers: A, X.
ct_unlock:
        dec ct_locked
        bne :+
ct_call_is_done:
        rts
:       tya
        pha
        jsr ct_serve_channels
        pla
        tay
        jmp ct_unlock

; ct_resume: go on after ct_pause, in the middle of the notes that were held.   Clobbers: A, X.
ct_resume:
        bit ct_state
        bvc ct_call_is_done
        inc ct_locked
        jsr ct_request_channels
.if CT_SONG_SPEED
        resume_speed
.endif
        asl ct_state            ; from STATE_PAUSED to STATE_PLAYING
        bne ct_unlock           ; always, as the result is not 0

; ct_pause: silence the song and hold its place. Its sample is cut, and effects play on.   Clobbers: A, X.
ct_pause:
        inc ct_locked
        bit ct_state
        bpl :+
        lsr ct_state            ; to STATE_PAUSED, in one instruction, as ct_update may interrupt and end the song
.if CT_SONG_SPEED
        pause_speed
.endif
:       jsr ct_silence_music
.if CT_SAMPLE_LOOPS             ; withhold the DPCM, so that the mixer starts the loop again after the pause
    .if CT_EFFECT_DPCM
        lda ct_owner+LANE_DPCM
        bne ct_unlock
    .endif
        lda #ROUTE_WITHHELD
        sta ct_route+LANE_DPCM
        lda #SERVE_NEXT
        sta ct_effect_wait+LANE_DPCM
.endif
        jmp ct_unlock

.if CT_HOLDS
; ct_apply_settings: have a new volume or mute heard from the next update on.   Clobbers: A, X.
ct_apply_settings:
        inc ct_locked
        jsr ct_request_channels
        jmp ct_unlock
.endif

.if CT_WITH_MUTE
    .if CT_EXPANSION
; ct_mute_expansion: ct_mute, for the channels of the expansion chip.   In: A, a bit for each.   Clobbers: A.
ct_mute_expansion:
        sta ct_expansion_muted
        lda ct_muted
    .endif
; ct_mute: silence channels of the music, which runs on.
; In: A, a bit for each, from pulse 1 in bit 0 to the DPCM in bit 4.   Clobbers: A.
ct_mute:
        sta ct_muted
        txa
        pha
        jsr ct_apply_settings
        pla
        tax
        rts
.endif

; ct_end_song: stop the song, reset its variables, and fall into ct_silence_music. Channels that effects have are
; skipped, so this is slowest when no effect is playing.   Clobbers: A, X.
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
.if CT_TRACK_MODES
        sta ct_modes
.endif
.if CT_ALL_REGIONS && CT_SONG_COUNT
        sta ct_debt
.endif
.if CT_SAMPLE_LOOPS
        sta ct_last_rate
.endif
.if CT_MUSIC_DPCM
    .if CT_EFFECT_DPCM
        ldx ct_owner+LANE_DPCM
        bne @kept
    .endif
    .if CT_LIKE_FAMISTUDIO
        bcc @kept
    .endif
        sta APU_DPCM_LOAD
@kept:
.endif
.if CT_SONG_COUNT
        ldx #LANE_NOISE
@voice: load_silence
        sta ct_timbre,x
        for_lane_in_x reset_voice
        sta ct_period,x
    .if CT_MUSIC_SHAPES
        sta ct_actions,x
    .endif
    .if CT_SMOOTH
        lda #PARKED             ; matches no period, so a song's first note never takes the time of a smooth step
    .endif
        sta ct_period_hi,x
    .if CT_MUSIC_SHAPES
        lda #SWEEP_OFF
        sta ct_sweep,x
    .endif
        previous_lane
        bpl @voice
    .if CT_EXPANSION
        reset_expansion
    .endif
.endif

; ct_silence_music: silence each channel that no effect has.   Clobbers: A, X.
ct_silence_music:
        ldx #LANE_NOISE
@voice:
.if CT_EFFECT_COUNT
        lda ct_owner,x
        bne @next
.endif
        jsr ct_silence_voice
@next:  previous_lane
        bpl @voice
.if CT_MUSIC_DPCM
    .if CT_EFFECT_DPCM
        lda ct_owner+LANE_DPCM
        bne @done
    .endif
        lda #ENABLE_TONES
        sta APU_ENABLE
@done:
.endif
.if CT_EXPANSION
        silence_expansion
.endif
        rts
