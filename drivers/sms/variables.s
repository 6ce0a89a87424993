; The driver's RAM, which ct_init clears. The lanes follow. Where one load takes two variables, they are neighbours.

.macro variable name, bytes, wanted
    .if wanted
name:   .ds bytes
    .endif
.endm

; With PSGlib's calls, all that belongs to a channel lies together, at the offsets that end in _AT.
.macro channel_variables n
        variable ct_level_'n, 1, CT_MUSIC
        variable ct_dim_'n, 1, CT_MUSIC
    .iflt n-3
        variable ct_slot_'n, 5, CT_EFFECTS
        variable ct_period_'n, 2, CT_MUSIC&CT_BY_FRAMES
    .endif
.endm

; Names \name, for channel \n, in the array \array.
.macro element name, array, bytes, n, wanted
    .if wanted
name'n = array+(bytes*n)
    .endif
.endm

.macro channel_elements n
        element ct_level_, ct_levels, 1, n, KEEPS_LEVELS
        element ct_slot_, ct_slots, 3, n, CT_EFFECTS
        element ct_period_, ct_periods, 2, n, CT_MIXER&CT_BY_FRAMES
.endm

KEEPS_LEVELS = CT_MUSIC&(1-READS_ENVELOPES)

ct_ram:
    .if CT_PSGLIB
        channel_variables 0
        channel_variables 1
        channel_variables 2
        channel_variables 3
        variable ct_attenuated, 1, CT_MUSIC             ; 0 if every ct_dim_n is
CHANNEL_BYTES = (2*CT_MUSIC)+(5*CT_EFFECTS)+(2*(CT_MUSIC&CT_BY_FRAMES))
SLOT_BYTES = CHANNEL_BYTES
    .else
        variable ct_levels, 4, KEEPS_LEVELS             ; the music's attenuations, below LATCH_n
        variable ct_slots, 9, CT_EFFECTS
        variable ct_periods, 6, CT_MIXER&CT_BY_FRAMES
        channel_elements 0
        channel_elements 1
        channel_elements 2
        element ct_level_, ct_levels, 1, 3, KEEPS_LEVELS
SLOT_BYTES = 3
    .endif
    .if CT_MIXER&(1-CT_BY_FRAMES)
ct_period_0 = ct_lane_0+PERIOD
ct_period_1 = ct_lane_1+PERIOD
ct_period_2 = ct_lane_2+PERIOD
    .endif
        variable ct_paused_wait, 1, WAITS_UNASKED
        variable ct_noise, 1, CT_NOISE|(1-CT_MUSIC)     ; what the chip has
        variable ct_music_noise, 1, CT_MIXER&CT_USES_3
        variable ct_music_stereo, 1, CT_MIXER&CT_STEREO
        variable ct_centred, 1, CT_STEREO&CT_EFFECTS    ; a bit for each channel that an effect has
        variable ct_sides_off, 1, CT_EFFECT_STEREO      ; the bits of the stereo's port that effects clear
        variable ct_muted, 1, CT_MUTE
        variable ct_age, 1, AGES_LAZILY                 ; frames that the slots' priorities have yet to weaken by
        variable ct_fade_wait, 1, CT_VOLUME&CT_MUSIC
        variable ct_fade_frames, 1, CT_VOLUME&CT_MUSIC
        variable ct_dim_goal, 1, CT_VOLUME&CT_MUSIC
        variable ct_dim, 1, CT_MIXER                    ; added to the music's attenuations; bit 7 in a pause
        variable ct_mode, 1, (CT_MUSIC|CT_PSGLIB)&(1-MODE_IN_DIM)
        variable ct_reserved, 1, PSGLIB_EFFECTS         ; the mask of the channels that PSGlib's effect has
        variable ct_effect_dim, 1, DIMS_EFFECTS
        variable ct_pace, 1, CT_REGIONS                 ; 0 in the data's own region; else odd, and the phase
        variable ct_abroad, 1, CATCHES_UP               ; 0 there, and else $3F
        variable ct_table, 2, CT_SECOND_TABLE           ; of periods
        variable ct_cue, 1, CT_CUES
        variable ct_updated, 1, PSGLIB_EFFECTS&CT_MUSIC ; bit READY: since the last PSGSFXFrame; and SILENCED
        variable ct_effect_laps, 1, PSGLIB_EFFECTS      ; not 0 while PSGlib's effect is to loop
        variable ct_lap_step, 1, CT_PSGLIB&CT_MUSIC     ; 0 to go round for ever
    .if MODE_IN_DIM
ct_mode = ct_dim
    .endif
    .ifeq CT_MUSIC|CT_PSGLIB
ct_mode = ct_noise              ; the lock's two bits are clear in every value of the register
    .endif

; ct_play copies these from the song's entry in ct_songs.
ct_song_settings:
        variable ct_laps, 1, CT_PSGLIB&CT_MUSIC         ; times still to go round the loop
        variable ct_lap_wait, 2, COUNTS_LAPS            ; until the song loops: two countdowns
        variable ct_lap_ticks, 2, COUNTS_LAPS
        variable ct_order, 1, CT_SONG_ORDERS            ; where in ct_orders the song's lists are
        variable ct_song, 1, CT_ENTRIES
SONG_SETTINGS = .-ct_song_settings

        variable ct_ticks, 2, CT_FLOW                   ; until the part ends: two countdowns
        variable ct_node, 2, CT_FLOW                    ; where its node says what follows
        variable ct_random, 2, CT_CHANCE
        variable ct_intensity, 1, CT_INTENSITY
        variable ct_entry, 2, CT_ENTRIES                ; the node that the game has asked for, or 0
        variable ct_bank, 1, CT_BANKS
        variable ct_player, 2, CT_PLAYERS
