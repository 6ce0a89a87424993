; The entry points of FamiTone2.                                               SPDX-License-Identifier: MIT-0

.segment CT_CODE_SEGMENT

FamiToneMusicPlay = ct_play
FamiToneMusicStop = ct_stop
FamiToneUpdate  = ct_update
FamiToneSfxPlay = ct_play_effect ; X, which named a stream, is the priority

; In: A, 0 for PAL. The songs' address in X and Y is not needed.
FamiToneInit:
        cmp #1
        lda #1
        sbc #0
        eor #1
        jmp ct_init

; In: A, 0 to go on.
FamiToneMusicPause:
        cmp #0
        bne :+
        jmp ct_resume
:       jmp ct_pause

; In: A, the sample's key, from 1 for C-1. Each key that has a sample is an effect.
FamiToneSamplePlay:
.if CT_SAMPLE_KEYS
        ldy #CT_SAMPLE_KEYS
@key:   cmp ct_sample_keys-1,y
        beq @found
        dey
        bne @key
        rts
@found: tya
        adc #<(CT_EFFECT_COUNT - CT_SAMPLE_KEYS - 2) ; with the carry
        ldx #$FF
        jmp ct_play_effect
.endif
FamiToneSfxInit:
        rts
