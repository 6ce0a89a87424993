; Restarting a looping sample after a pause, a mute or an effect.              SPDX-License-Identifier: MIT-0

.segment CT_CODE_SEGMENT

; ct_restart_loop: start the music's last sample again, if it is one that loops.   Clobbers: A, X, Y.
ct_restart_loop:
        bit ct_last_rate
        bvc @done               ; bit 6 of the rate is the chip's loop flag
        lda ct_last_rate
        sta APU_DPCM_RATE
        lda ct_last_start
        sta APU_DPCM_START
        lda ct_last_length
        sta APU_DPCM_LENGTH
    .if CT_SAMPLE_BANKS
        lda ct_last_bank
        ldx #BANK_OF_SAMPLES
        jsr CT_SWITCH_SAMPLES
    .endif
        lda #ENABLE_ALL
        sta APU_ENABLE
@done:  rts
