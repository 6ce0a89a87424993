; FamiTone2's entry points, as thin layers over the driver's own calls.        SPDX-License-Identifier: MIT-0

.segment CT_CODE_SEGMENT

FamiToneMusicPlay = ct_play
FamiToneMusicStop = ct_stop
FamiToneUpdate  = ct_update
FamiToneSfxPlay = ct_play_effect ; X, which named a stream, is the priority

; FamiToneInit: ct_init.   In: A, 0 for PAL and anything else for NTSC. The songs' address in X and Y is ignored.
; Clobbers: A, X, Y.
FamiToneInit:
        cmp #1                  ; these four turn 0 into 1, for PAL, and anything else into 0
        lda #1
        sbc #0
        eor #1
        jmp ct_init

; FamiToneMusicPause: ct_pause or ct_resume.   In: A, 0 to resume.   Clobbers: A, X, Y.
FamiToneMusicPause:
        cmp #0
        bne :+
        jmp ct_resume
:       jmp ct_pause

; FamiToneSamplePlay: play a sample at the highest priority. Each key that has a sample is an effect, and those
; effects come last.   In: A, the sample's key, from 1 for C-1.   Clobbers: A, X, Y.
FamiToneSamplePlay:
.if CT_SAMPLE_KEYS
        ldy #CT_SAMPLE_KEYS
@key:   cmp ct_sample_keys-1,y
        beq @found
        dey
        bne @key
        rts
@found: tya
        adc #<(CT_EFFECT_COUNT - CT_SAMPLE_KEYS - 2) ; the carry is set by the comparison, and adds 1
        ldx #$FF
        jmp ct_play_effect
.endif
; FamiToneSfxInit: there is nothing to set up.
FamiToneSfxInit:
        rts
