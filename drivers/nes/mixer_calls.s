; The game's calls, when the music shares the chip.                            SPDX-License-Identifier: MIT-0
;
; ct_update may interrupt any of these but ct_init. A call locks the channels while it changes who has them. An
; update that finds them locked still plays the music, and leaves the rest for the call to do as it ends.

.segment CT_CODE_SEGMENT

; Clobbers: X.   In: A = 0.
.macro clear_bytes first, count
        .local clear
    .if count > 256
        clear_bytes first+256, count-256
    .endif
    .if count
        ldx #<.min(count, 256)
clear:  dex
        sta first,x
        bne clear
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
        lda #FRAME_NO_IRQ
        sta APU_FRAME
        lda #ENABLE_TONES
        sta APU_ENABLE
        ldx #LANE_NOISE
        lda #PARKED             ; which is also a sweep that is off, and no period's high byte
@voice: sta ct_effect_wait,x
        sta ct_chip_hi,x
.if CT_SMOOTH                   ; a step needs the sweep's divider at 0
        lda #SWEEP_OFF
        sta APU_SWEEP,x
        lda #PARKED
.else
        sta APU_SWEEP,x
.endif
        previous_lane
        bpl @voice
        sta APU_PERIOD_HI+LANE_NOISE ; loads its length counter

; ct_stop: end the song. Effects play on.   Clobbers: A, X.
ct_stop:
        inc ct_locked
        jsr ct_end_song

; ct_unlock: let the mixer in again, and do what an update has had to leave.   Clobbers: A, X.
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
        jsr ct_ask_for_channels
        asl ct_state
        bne ct_unlock           ; always

; ct_pause: silence the song and hold its place. Its sample is cut, and effects play on.   Clobbers: A, X.
ct_pause:
        inc ct_locked
        bit ct_state
        bpl :+
        lsr ct_state            ; in one instruction, as ct_update may interrupt and end the song
:       jsr ct_hush_music
.if CT_SAMPLE_LOOPS             ; the mixer then starts the loop again after the pause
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
; ct_apply_settings: a new volume or mute is to be heard from the next update on.   Clobbers: A, X.
ct_apply_settings:
        inc ct_locked
        jsr ct_ask_for_channels
        jmp ct_unlock
.endif

.if CT_WITH_MUTE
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

; ct_end_song. An effect only ever makes this shorter.   Clobbers: A, X.
ct_end_song:
        lda #0
        sta ct_state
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
        lda #PARKED             ; no period's, so that a song's first note never takes the time of a step
    .endif
        sta ct_period_hi,x
    .if CT_MUSIC_SHAPES
        lda #SWEEP_OFF
        sta ct_sweep,x
    .endif
        previous_lane
        bpl @voice
.endif

; ct_hush_music: silence each channel that no effect has.   Clobbers: A, X.
ct_hush_music:
        ldx #LANE_NOISE
@voice:
.if CT_EFFECT_COUNT
        lda ct_owner,x
        bne @next
.endif
        jsr ct_hush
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
        rts
