// Plays one track as the tracker's own engine does, writing the 2A03's registers frame by frame.
// docs/famitracker.md lists the rules, and where FamiTracker 0.4.6 and Dn-FamiTracker part.
#pragma once

#include "chips/apu/listener.h"
#include "formats/famitracker/module.h"

// The volume column is kept in eighths of a step, which is what Axy moves it by.
enum { FT_VOLUME_SHIFT = 3, FT_FULL_VOLUME = 0x7F, FT_LINEAR_SHIFT = 5, FT_NO_PERIOD = -1 };

// A sequence is ENDING for the one frame after its last item.
typedef enum { FT_OFF, FT_RUNNING, FT_ENDING, FT_ENDED } ft_run_state;

// One of an instrument's sequences, as a channel plays it.
typedef struct {
    const ft_sequence *sequence;
    ft_run_state state;
    int position;
} ft_run;

typedef struct {
    int speed, depth, phase;
} ft_oscillator;

typedef struct {
    bool armed, triggered; // a sample may be sounding; it starts in this frame
    const GByteArray *sample;
    int offset, length; // as their registers take them
    bool loops;
    int rate_override, load; // -1 for none
    int repeat_frames, repeat_wait;
} ft_dpcm;

typedef struct {
    int number; // a CT_APU_CHANNELS voice, or an expansion channel from there up
    ct_mark mark;
    bool gate, released; // a note is on; it has been released
    int note, period;
    int instrument;              // as the pattern last named it
    const ft_instrument *loaded; // the last that Dn-FamiTracker's rules could load
    ft_run runs[FT_SEQUENCE_KINDS];
    int sequence_volume, duty, default_duty;

    int volume, default_volume, volume_slide;
    int volume_target; // Nxy; -1 for none
    char glide;        // which of the pitch effects 0 1 2 3 Q R is on; they exclude each other
    int glide_value, glide_speed, glide_target, arpeggio_step;
    ft_oscillator vibrato, tremolo;
    int fine_pitch, harmonic;

    bool delaying;
    ft_cell delayed;
    int delay_wait, cut_wait, release_wait, transpose_wait, transpose_by;
    int volume_wait, waiting_volume; // Mxy; the wait is 0 once it has taken effect, and -1 for none
    uint8_t echoes[FT_ECHOES];       // the last notes, newest first

    int written_period; // FT_NO_PERIOD makes the next write restart the pulse
    int sweep;          // bit 7 is set until the register has been written
    bool hardware_envelope, halts_length, needs_restart;
    bool trills; // Xxx on the triangle reloads its linear counter in every frame
    int length, linear_counter;
    ft_dpcm dpcm;
} ft_channel;

typedef struct {
    const ft_module *module;
    const ft_track *track;
    bool dn; // it plays by Dn-FamiTracker's rules
    int32_t scale[FT_NOTES];
    float exact_scale[FT_NOTES]; // before rounding, and before 1 is taken off
    int waves[16][16];           // the first quarter of the vibrato's cycle, by depth
    ct_apu_listener apu;
    ft_channel channels[FT_MAX_CHANNELS];

    ct_position next, current;
    int rate_hz, speed, tempo, row_time; // a row is due when row_time has run down
    int opening_speed, opening_tempo;    // as the first row leaves them
    const ft_groove *groove;
    int groove_step;
    int jump_to, skip_to; // -1 for none
    bool halting, halted; // a Cxx will stop the song when the next row is due; it has stopped
    bool jumped;          // the last row read had a Bxx
    int cue;              // the Zxx on a tone channel in this frame's row, or 0
} ft_player;

void ft_player_init(ft_player *player, const ft_module *module, const ft_track *track, bool dn);
// Plays one frame into `player->apu`. The frame that sets `halted` silences the chip.
void ft_player_step(ft_player *player);

// ---- The player's parts, as they see each other ----

// player.c: speed, tempo, groove, jump, skip and halt.
void ft_apply_song_effects(ft_player *player, const ft_cell *cell);

// cell_046.c, cell_dn.c: what a cell does to a 2A03 channel.
void ft_apply_cell_046(ft_player *player, ft_channel *channel, ft_cell cell);
void ft_apply_cell_dn(ft_player *player, ft_channel *channel, ft_cell cell);

// channel.c: what both trackers share, and what goes on from frame to frame.
void ft_channel_init(const ft_player *player, ft_channel *channel, int number);
void ft_channel_take_cell(ft_player *player, ft_channel *channel, ft_cell cell);
void ft_channel_step(ft_player *player, ft_channel *channel);
void ft_gate_on(ft_channel *channel, int note);
// Does nothing unless the note is FT_CUT or FT_RELEASE.
void ft_cut_or_release(ft_channel *channel, int note);
void ft_end_volume_target(ft_channel *channel);
// The cell's last effect whose letter is one of `letters`, or NULL.
const ft_effect *ft_last_effect(const ft_cell *cell, const char *letters);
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

// The semitones by which a Qxy, an Rxy or a Txy moves a note.
static inline int ft_semitones_of(ft_effect effect) {
    bool is_down = effect.letter == 'R' || (effect.letter == 'T' && effect.value & 0x80);
    return is_down ? -(effect.value & 15) : effect.value & 15;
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
void ft_dpcm_silence(ft_player *player);
void ft_dpcm_write(ft_player *player, ft_channel *channel);
// The bytes that the chip reads for the sample just started. The caller frees them.
GByteArray *ft_dpcm_played_bytes(const ft_player *player);

// registers.c
void ft_write_channel(ft_player *player, ft_channel *channel);
void ft_write_pulse_restart(ft_player *player, const ft_channel *channel);
void ft_write_silence(ft_player *player);
