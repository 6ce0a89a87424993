; The driver's RAM, which ct_init clears. The lanes follow.

.macro variable name, bytes, wanted
    .if wanted
name:   .ds bytes
    .endif
.endm

ct_ram:
        variable ct_mode, 1, CT_MUSIC
        variable ct_levels, 4, CT_MUSIC                 ; the music's attenuations, as chip bytes
        variable ct_paused_wait, 1, WAITS_UNASKED
        variable ct_noise, 1, CT_NOISE                  ; what the chip has
        variable ct_withheld, 1, CT_MIXER
        variable ct_music_noise, 1, CT_MIXER
        variable ct_music_stereo, 1, CT_MIXER&CT_STEREO
        variable ct_periods, 6, CT_MIXER&CT_BY_FRAMES   ; a lane of notes has its own
        variable ct_slots, 9, CT_EFFECTS                ; for each tone: an effect's next record, its priority
        variable ct_held, 1, CT_MIXER&CT_EFFECTS
        variable ct_muted, 1, CT_MUTE
        variable ct_dim, 1, CT_VOLUME&CT_MUSIC          ; added to the music's attenuations
        variable ct_dim_goal, 1, CT_VOLUME&CT_MUSIC
        variable ct_fade_wait, 1, CT_VOLUME&CT_MUSIC
        variable ct_fade_frames, 1, CT_VOLUME&CT_MUSIC
        variable ct_channel_dims, 4, CT_PSGLIB&CT_MUSIC
        variable ct_effect_dim, 1, CT_VOLUME&CT_EFFECTS
        variable ct_cue, 1, CT_CUES
        variable ct_pace, 1, CT_REGIONS                 ; 0 on a console of the data's own region
        variable ct_phase, 1, CT_REGIONS
        variable ct_ticks, 2, CT_FLOW                   ; until the part ends: two countdowns
        variable ct_node, 2, CT_FLOW                    ; where its node says what follows
        variable ct_dice, 2, CT_CHANCE
        variable ct_intensity, 1, CT_INTENSITY
        variable ct_song, 1, CT_ENTRIES
        variable ct_entry, 2, CT_ENTRIES                ; the node that the game has asked for, or 0
        variable ct_bank, 1, CT_BANKS
        variable ct_player, 2, CT_BANKS
        variable ct_laps, 1, CT_PSGLIB&CT_MUSIC         ; times still to go round the loop
        variable ct_lap_step, 1, CT_PSGLIB&CT_MUSIC     ; 0 to go round for ever
        variable ct_repeated, 2, CT_PSGLIB&CT_EFFECTS   ; the effect to play again as it ends, or 0
