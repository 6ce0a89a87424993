; The constants and C names that users of FamiStudio's engine expect.          SPDX-License-Identifier: MIT-0

; Its four streams for effects become four priorities.
FAMISTUDIO_SFX_STRUCT_SIZE = cartune::STREAM_STEP
FAMISTUDIO_SFX_CH0 = 0 * FAMISTUDIO_SFX_STRUCT_SIZE
FAMISTUDIO_SFX_CH1 = 1 * FAMISTUDIO_SFX_STRUCT_SIZE
FAMISTUDIO_SFX_CH2 = 2 * FAMISTUDIO_SFX_STRUCT_SIZE
FAMISTUDIO_SFX_CH3 = 3 * FAMISTUDIO_SFX_STRUCT_SIZE
.exportzp FAMISTUDIO_SFX_CH0, FAMISTUDIO_SFX_CH1, FAMISTUDIO_SFX_CH2, FAMISTUDIO_SFX_CH3

; The engine's own C header calls these, with the arguments in the same registers as from assembly.
.export _famistudio_init := famistudio_init, _famistudio_update := famistudio_update
.export _famistudio_music_play := famistudio_music_play, _famistudio_music_stop := famistudio_music_stop
.export _famistudio_music_pause := famistudio_music_pause
.export _famistudio_sfx_init := famistudio_sfx_init, _famistudio_sfx_play := famistudio_sfx_play
.export _famistudio_sfx_sample_play := famistudio_sfx_sample_play

; The macros in cartune.h call these.
.export _famistudio_choose_songs := cartune::ct_choose_songs, _famistudio_start_over := cartune::ct_start_over
.export _famistudio_choose_effects := cartune::ct_choose_effects, _famistudio_sfx_play_packed := famistudio_sfx_play
