; Routines that the players share.                                             SPDX-License-Identifier: MIT-0

.segment CT_CODE_SEGMENT

.if CT_SONG_COUNT
        rest_routine
; ct_write_volume.   In: A, an envelope's byte; X, the voice.   Clobbers: A.
ct_write_volume:
        and #$0F
        ora ct_timbre,x
    .if CT_MIXER
        sta (ct_level_port,x)
    .else
        sta APU_LEVEL,x
    .endif
        rts
.endif

.if CT_CLOCKS_UNITS
; ct_clock_units: clock the envelopes, counters and sweeps once, now.   Clobbers: A, which is not 0.
ct_clock_units:
        lda #FRAME_CLOCK_NOW
        sta APU_FRAME
    .if CT_FIVE_STEP = 0
        lda #FRAME_NO_IRQ
        sta APU_FRAME
    .endif
        rts
.endif

.if CT_SAMPLE_LOOPS
; ct_restart_loop: start the music's last sample again, if it is one that loops.   Clobbers: A, X, Y.
ct_restart_loop:
        bit ct_last_rate
        bvc @done
        lda ct_last_rate
        sta APU_DPCM_RATE
        lda ct_last_start
        sta APU_DPCM_START
        lda ct_last_length
        sta APU_DPCM_LENGTH
    .if CT_SAMPLE_BANKS
        lda ct_last_bank
        ldx #BANK_OF_SAMPLES
        jsr ct_switch_bank
    .endif
        lda #ENABLE_ALL
        sta APU_ENABLE
@done:  rts
.endif

.if CT_WITH_CUES
; ct_take_cue.   Out: A, the last cue that the music has passed since this was last called, or 0.
; The Z flag follows A, and X is 0.
ct_take_cue:
        ldx #0
        lda ct_cue
        beq :+
        stx ct_cue
:       rts
.endif
