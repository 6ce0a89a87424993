; The constants and C names that users of FamiTone2 and neslib expect.         SPDX-License-Identifier: MIT-0

; FamiTone2's four streams for effects become four priorities.
FT_SFX_CH0      = 0
FT_SFX_CH1      = 15
FT_SFX_CH2      = 30
FT_SFX_CH3      = 45
.exportzp FT_SFX_CH0, FT_SFX_CH1, FT_SFX_CH2, FT_SFX_CH3

; neslib defines these itself, if this file is included after it. cartune.h has sfx_play.
.ifndef _music_play
.export _music_play := FamiToneMusicPlay, _music_stop := FamiToneMusicStop
.export _music_pause := FamiToneMusicPause, _sample_play := FamiToneSamplePlay
.endif

; A limit on cycles is for the songs' own speeds, unless the build was asked for more.
.ifref FT_SONG_SPEED
    .ifndef FT_SONG_SPEED
        .error "this game uses FT_SONG_SPEED, so give cartune --with tempo beside --max-cycles"
    .endif
.endif
