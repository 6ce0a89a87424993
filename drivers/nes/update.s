; The once-a-frame call.                                                       SPDX-License-Identifier: MIT-0

.segment CT_CODE_SEGMENT

; ct_update: play one frame.   Clobbers: A, X, Y.
.if CT_MIXER
:       jmp ct_mix
ct_update:
        bit ct_mixing           ; 3
        bmi :-                  ; 2
.else
ct_update:
.endif

; ct_music: play one tick of the song, unless it is stopped or paused.
ct_music:
.if CT_SONG_COUNT
        bit ct_state            ; 3
        bmi :+                  ; 3
        rts
:                               ; the music's player, or the way to its bank, comes next
.else
ct_play:
        rts
.endif
