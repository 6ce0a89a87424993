; The driver's RAM, which ct_init clears. The compiler adds the lanes after it.
; The order matters: the code often loads two neighbours as one word, or steps HL from one to the next.

; variable: reserve \bytes for \name, if \wanted.
.macro variable name, bytes, wanted
    .if wanted
name:   .ds bytes
    .endif
.endm

; channel_variables: with PSGlib's calls, all that belongs to channel \n lies together, at the offsets that end in
; _AT.
.macro channel_variables n
        variable ct_level_'n, 1, CT_MUSIC
        variable ct_attenuation_'n, 1, CT_MUSIC
    .iflt n-3
        variable ct_slot_'n, 5, CT_EFFECTS
        variable ct_period_'n, 2, CT_MUSIC&CT_BY_FRAMES
    .endif
.endm

; element: define \name with the suffix \n as an element of \array, if \wanted.
.macro element name, array, bytes, n, wanted
    .if wanted
name'n = array+(bytes*n)
    .endif
.endm

; channel_elements: without PSGlib's calls the same variables are elements of three arrays.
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
        variable ct_attenuated, 1, CT_MUSIC             ; 0 if every ct_attenuation_n is 0
CHANNEL_BYTES = (2*CT_MUSIC)+(5*CT_EFFECTS)+(2*(CT_MUSIC&CT_BY_FRAMES))
SLOT_BYTES = CHANNEL_BYTES
    .else
        variable ct_levels, 4, KEEPS_LEVELS             ; the music's levels, each below LATCH_n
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
        variable ct_paused_wait, 1, WAITS_IGNORE_MODE   ; the lane's WAIT when the pause began
        variable ct_noise, 1, CT_NOISE|(1-CT_MUSIC)     ; the noise's register as the chip has it
        variable ct_music_noise, 1, CT_MIXER&CT_USES_3
        variable ct_music_stereo, 1, CT_MIXER&CT_STEREO
        variable ct_centred, 1, CT_STEREO&CT_EFFECTS    ; a bit for each channel that an effect has
        variable ct_sides_off, 1, CT_EFFECT_STEREO      ; the bits of the stereo's port that effects clear
        variable ct_muted, 1, CT_MUTE
        variable ct_age, 1, AGES_LAZILY                 ; frames that are yet to be added to the slots' priorities
        variable ct_fade_wait, 1, CT_VOLUME&CT_MUSIC    ; frames until the fade's next step
        variable ct_fade_frames, 1, CT_VOLUME&CT_MUSIC
        variable ct_attenuation_goal, 1, CT_VOLUME&CT_MUSIC ; where the fade ends
        variable ct_attenuation, 1, CT_MIXER            ; added to the music's levels; bit 7 silences them in a pause
        variable ct_mode, 1, (CT_MUSIC|CT_PSGLIB)&(1-MODE_SHARES_BYTE)
        variable ct_reserved, 1, PSGLIB_EFFECTS         ; the mask of the channels that PSGlib's effect has
        variable ct_effect_attenuation, 1, ATTENUATES_EFFECTS
        variable ct_pace, 1, CT_REGIONS                 ; 0 in the data's own region; else the timing's phase, which is
                                                        ; odd
        variable ct_other_region, 1, CATCHES_UP               ; 0x3F in the other region, else 0; it is used as a mask
        variable ct_table, 2, CT_SECOND_TABLE           ; the address of this region's table of periods
        variable ct_phase_low, 1, CT_TEMPO&CATCHES_UP
        variable ct_phase, 1, CT_TEMPO                  ; the ticks that are due, in 64ths
        variable ct_tempo_low, 1, CT_TEMPO&CATCHES_UP
        variable ct_tempo, 1, CT_TEMPO                  ; what each frame adds to that
        variable ct_cue, 1, CT_CUES
        variable ct_updated, 1, PSGLIB_EFFECTS&CT_MUSIC ; SILENCED, and READY if PSGFrame has run since PSGSFXFrame
        variable ct_effect_is_looped, 1, PSGLIB_EFFECTS ; not 0 while PSGlib's effect is to loop
        variable ct_loop_step, 1, CT_PSGLIB&CT_MUSIC    ; what a loop takes from ct_loops_left: 1, or 0 for ever
    .if MODE_SHARES_BYTE
ct_mode = ct_attenuation
    .endif
    .ifeq CT_MUSIC|CT_PSGLIB
ct_mode = ct_noise              ; the lock's two bits are clear in every value of the register
    .endif

; ct_play copies these from the song's entry in ct_songs.
ct_song_settings:
        variable ct_loops_left, 1, CT_PSGLIB&CT_MUSIC   ; how many more times the song loops
        variable ct_loop_wait, 2, COUNTS_LOOPS          ; ticks until it does; each byte counts down to 0
        variable ct_loop_ticks, 2, COUNTS_LOOPS         ; what ct_loop_wait starts again from
        variable ct_order, 1, CT_SONG_ORDERS            ; where in ct_orders the song's lists are
        variable ct_song, 1, CT_ENTRIES
SONG_SETTINGS = .-ct_song_settings

        variable ct_ticks, 2, CT_FLOW                   ; ticks until the part ends; each byte counts down to 0
        variable ct_node, 2, CT_FLOW                    ; the address, within the part's node, of what follows the part
        variable ct_random, 2, CT_CHANCE
        variable ct_intensity, 1, CT_INTENSITY
        variable ct_entry, 2, CT_ENTRIES                ; the node that the game has asked for, or 0
        variable ct_bank, 1, CT_BANKS                   ; the one that has the part
        variable ct_player, 2, CT_PLAYERS               ; the address of the current player's pl_tick
