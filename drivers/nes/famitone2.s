; FamiTone2's entry points, as thin layers over the driver's own calls.        SPDX-License-Identifier: MIT-0
;
; Each keeps the registers that the original happens to keep, as games rely on that. tempo.s follows FT_SONG_SPEED.

.segment CT_CODE_SEGMENT

FamiToneUpdate  = ct_update
.if CT_SONG_SPEED
FT_SONG_SPEED   = ct_speed
.endif

; FamiToneInit: ct_init.   In: A, 0 for PAL and anything else for NTSC. The songs' address in X and Y is ignored.
; Clobbers: A, X, Y.
.if CT_ALL_REGIONS
FamiToneInit:
        cmp #1                  ; these four turn 0 into 1, for PAL, and anything else into 0
        lda #1
        sbc #0
        eor #1
        jmp ct_init
.else
FamiToneInit    = ct_init
.endif

.if CT_SAMPLE_KEYS
; FamiToneMusicPlay: cut any sample, and ct_play.   In: A, the song.   Clobbers: A, X, Y.
FamiToneMusicPlay:
        cmp #CT_SONG_COUNT
        bcs FamiToneSfxInit
        tay
        jsr FamiToneSampleStop
        tya
        jmp ct_play

; FamiToneMusicStop: cut any sample, and ct_stop.   Clobbers: A, X.
FamiToneMusicStop:
        jsr FamiToneSampleStop
        jmp ct_stop
.else
FamiToneMusicPlay = ct_play
FamiToneMusicStop = ct_stop
.endif

; FamiToneMusicPause: ct_resume, or else cut any sample and ct_pause.   In: A, 0 to resume.   Clobbers: A, X.
FamiToneMusicPause:
        tax
        bne @pause
.if CT_MIXER
        jmp ct_resume
.else
        tya
        pha
        jsr ct_resume
        pla
        tay
        rts
.endif
@pause:
.if CT_SAMPLE_KEYS
        jsr ct_cut_sample
.endif
        jmp ct_pause

; FamiToneSfxPlay: ct_play_effect.   In: A, the effect; X, which named a stream, the priority.   Clobbers: A, Y.
FamiToneSfxPlay:
.if CT_EFFECT_COUNT
        tay
        txa
        pha
        tya
        jsr ct_play_effect
        pla
        tax
.endif
; FamiToneSfxInit: there is nothing to set up.
FamiToneSfxInit:
        rts

; FamiToneSampleStop: cut the sample that is playing, whoever has started it.   Out: A is not 0.   Clobbers: A.
FamiToneSampleStop:
.if CT_SAMPLE_LOOPS
        lda #0
        sta ct_last_rate        ; so that the music's loop does not start again
.endif
; ct_cut_sample: the same, except that the music's looping sample may come back.
ct_cut_sample:
.if CT_EFFECT_DPCM
        txa
        pha
        tya
        pha
        ldy ct_owner+LANE_DPCM
        beq @free
        dey
        tya
        jsr ct_stop_effect
    .if CT_SAMPLE_KEYS          ; give the channel back now, as the next update would cut a FamiToneSamplePlayM
        inc ct_locked
        jsr ct_give_back_samples
        jsr ct_unlock
    .endif
@free:  pla
        tay
        pla
        tax
.endif
        lda #ENABLE_TONES
        sta APU_ENABLE
        rts

.if CT_SAMPLE_KEYS
; ct_find_key: look a key up.   In: A.   Out: Y, 1 + its place in ct_sample_keys; carry set if it has a sample.
ct_find_key:
        ldy #CT_SAMPLE_KEYS
@key:   cmp ct_sample_keys-1,y
        beq ct_key_is_done
        dey
        bne @key
        clc
ct_key_is_done:
        rts

; FamiToneSamplePlay: play a sample at the highest priority. Each key that has a sample is an effect, and those
; effects come last.   In: A, the sample's key, from 1 for C-1.   Clobbers: A, X, Y.
FamiToneSamplePlay:
        jsr ct_find_key
        bcc ct_key_is_done
        tya
        adc #<(CT_EFFECT_COUNT - CT_SAMPLE_KEYS - 2) ; the carry is set, and adds 1
        ldx #$FF
        jmp ct_play_effect

; FamiToneSamplePlayM: start a sample as the music does: not over an effect's, and only until any other starts.
; In: A, the sample's key.   Clobbers: A, X, Y.
FamiToneSamplePlayM:
        jsr ct_find_key
        bcc ct_key_is_done
        lda ct_owner+LANE_DPCM
        bne ct_key_is_done
    .if CT_SAMPLE_LOOPS
        sta ct_last_rate        ; the music's loop is replaced
    .endif
        lda ct_sample_rows-1,y
        tay
        jmp effects::ct_apply_sample
.else
FamiToneSamplePlay = FamiToneSfxInit
FamiToneSamplePlayM = FamiToneSfxInit
.endif
