// The player's parts, as they see each other.
#pragma once

#include "formats/famitracker/player.h"

// player.c: speed, tempo, groove, jump, skip and halt.
void ft_apply_song_effects(ft_player *player, const ft_cell *cell);

// cell_046.c, cell_dn.c: what a cell does to a 2A03 channel.
void ft_apply_cell_046(ft_player *player, ft_channel *channel, ft_cell cell);
void ft_apply_cell_dn(ft_player *player, ft_channel *channel, ft_cell cell);

// channel.c: what both trackers share, and what goes on from frame to frame.
void ft_channel_init(const ft_player *player, ft_channel *channel, int number);
void ft_channel_take_cell(ft_player *player, ft_channel *channel, ft_cell cell);
void ft_channel_step(ft_player *player, ft_channel *channel);
void ft_channel_cut(ft_channel *channel);
void ft_channel_release(ft_channel *channel);
void ft_apply_shared_effect(const ft_player *player, ft_channel *channel, ft_effect effect);
// The sweep register that a cell's Hxy or Ixy asks for, or 0.
int ft_cell_sweep(const ft_cell *cell);
void ft_apply_sweep(ft_channel *channel, const ft_cell *cell);

static inline bool ft_is_pitched(int note) {
    return note < FT_NO_NOTE;
}

static inline bool ft_is_slide(char letter) {
    return letter == 'Q' || letter == 'R';
}

// pitch.c
void ft_build_pitch_tables(ft_player *player);
int ft_note_period(const ft_player *player, const ft_channel *channel, int note);
void ft_set_period(const ft_player *player, ft_channel *channel, int period);
void ft_set_note_period(const ft_player *player, ft_channel *channel, int note);
// Goes to a new note's period at once, or makes it the target if `may_glide` and 3xx is on.
void ft_head_for(ft_channel *channel, int period, bool may_glide);
void ft_start_slide(const ft_player *player, ft_channel *channel, ft_effect effect);
void ft_step_glide(const ft_player *player, ft_channel *channel);
int ft_output_period(const ft_player *player, const ft_channel *channel);
int ft_tremolo_dip(const ft_player *player, const ft_channel *channel);

// sequence.c
void ft_load_sequences(ft_channel *channel, const ft_instrument *instrument, bool unticked_too);
void ft_restart_sequences(ft_channel *channel);
void ft_release_sequences(ft_channel *channel);
void ft_step_sequences(const ft_player *player, ft_channel *channel);

// dpcm.c
void ft_dpcm_begin_cell(ft_channel *channel);
void ft_dpcm_apply_effect(const ft_player *player, ft_channel *channel, ft_effect effect);
// Returns false if the instrument has no sample on the note.
bool ft_dpcm_play_key(const ft_player *player, ft_channel *channel, const ft_instrument *instrument,
                      int note);
void ft_dpcm_write(ft_player *player, ft_channel *channel);
// The bytes that the chip reads for the sample just started. The caller frees them.
GByteArray *ft_dpcm_played_bytes(const ft_player *player);

// registers.c
void ft_write_channel(ft_player *player, ft_channel *channel);
void ft_write_pulse_restart(ft_player *player, const ft_channel *channel);
void ft_write_silence(ft_player *player);
