// Plays one track as the tracker's own engine does, writing the chips' registers frame by frame.
// What all channels do is written once, and each `ft_channel_kind` adds what is its chip's own.
// docs/nes/composing.md lists the rules, and where FamiTracker 0.4.6 and Dn-FamiTracker part.
#pragma once

#include "chips/apu/listener.h"
#include "formats/famitracker/expansion/state.h"
#include "formats/famitracker/module.h"

// The volume column is kept in eighths of a step, which is what Axy moves it by.
enum { FT_VOLUME_SHIFT = 3, FT_FULL_VOLUME = 0x7F, FT_NO_PERIOD = -1 };
// A linear pitch counts 32nds of a semitone.
enum { FT_LINEAR_SHIFT = 5, FT_MAX_LINEAR = (FT_NOTES - 1) << FT_LINEAR_SHIFT };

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

typedef struct ft_channel_kind ft_channel_kind;

typedef struct {
    const ft_channel_kind *kind; // NULL if it is left out, so that only its effects on the whole song count
    int number;                  // its column, which on the 2A03 is also its voice
    int index;                   // among its chip's channels
    bool dn;                     // it plays by Dn-FamiTracker's rules
    ct_mark mark;
    bool gate, released; // a note is on; it has been released
    bool starts_note;    // in this frame
    int note, period;
    int instrument;              // as the pattern last named it
    const ft_instrument *loaded; // the last that Dn-FamiTracker's rules could load
    ft_run runs[FT_SEQUENCE_KINDS];
    int opening_volume; // what a new note has until its volume sequence says otherwise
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

    bool has_64_steps; // the saw's volume sequence has
    ft_5b_channel s5b;
    ft_fds_channel fds;
    ft_n163_channel n163;
    ft_vrc7_channel vrc7;
} ft_channel;

typedef struct {
    const ft_module *module;
    const ft_track *track;
    bool dn; // it plays by Dn-FamiTracker's rules
    int32_t scales[FT_SCALES][FT_NOTES];
    float wave_clocks[FT_NOTES]; // the 2A03's scale before rounding, and before 1 is taken off
    int waves[16][16];           // the first quarter of the vibrato's cycle, by depth
    ct_apu_listener apu;
    ct_write_sink sink; // for the expansion chips
    ft_5b_shared s5b;
    ft_vrc7_shared vrc7;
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

// Sets the player up for the 2A03 alone.
void ft_player_init(ft_player *player, const ft_module *module, const ft_track *track, bool dn);
// Before the first frame: also plays the expansion chips that have these bits, into `sink`.
void ft_player_add_chips(ft_player *player, int bits, ct_write_sink sink);
// Plays one frame into `player->apu` and the sink. The frame that sets `halted` silences the chips.
void ft_player_step(ft_player *player);

// hints.c. These give the song the tracker's tables of notes, and the cells of the frame just played their
// marks and notes.
void ft_give_scales(const ft_player *player, ct_song *song);
void ft_give_hints(const ft_player *player, const ct_song *song, ct_cell *cells);

// A kind of channel. Of its functions, only the last two are required.
struct ft_channel_kind {
    ft_chip instruments; // the only ones that FamiTracker 0.4.6 plays on it
    ft_scale scale;      // of an expansion chip
    int max_period, max_volume;
    bool counts_up;              // its "period" is a frequency
    int slide_shift, bend_shift; // slides, and vibrato and Pxx, move it by so many bits more

    void (*init)(ft_player *player, ft_channel *channel);
    // Returns true if the effect is the chip's own, and false if it is to act as on any channel.
    bool (*apply_effect)(ft_player *player, ft_channel *channel, ft_effect effect);
    // A cell has changed the instrument, or triggers it, or both. By Dn's rules it may be another chip's.
    void (*load)(ft_player *player, ft_channel *channel, const ft_instrument *instrument, bool changed,
                 bool triggers);
    void (*end_cell)(ft_player *player, ft_channel *channel, const ft_cell *cell);
    // The duty that an item of that chip's duty sequence gives.
    int (*convert_duty)(ft_player *player, ft_chip from, int item);
    // Comes after the sequences in each frame, and before any channel's `write`.
    void (*step)(ft_player *player, ft_channel *channel);
    void (*write)(ft_player *player, ft_channel *channel);
    // Comes before the first frame, and in place of the one that halts.
    void (*silence)(ft_player *player, const ft_channel *channel);
};

extern const ft_channel_kind ft_pulse, ft_triangle, ft_noise, ft_sample_channel, ft_mmc5_pulse;
extern const ft_channel_kind ft_vrc6_pulse, ft_vrc6_saw, ft_5b, ft_fds, ft_n163, ft_vrc7;

// ---- The player's parts, as they see each other ----

// player.c: speed, tempo, groove, jump, skip and halt.
void ft_apply_song_effects(ft_player *player, const ft_cell *cell);

// Writes to an expansion chip.
static inline void ft_write(ft_player *player, int address, int value) {
    player->sink.write(player->sink.context, (ct_chip_write){.address = address, .value = (uint8_t)value});
}

// cell_046.c, cell_dn.c: what a cell does to a channel.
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
// Gives the effect to the channel's kind, and returns whether that has taken it.
bool ft_apply_own_effect(ft_player *player, ft_channel *channel, ft_effect effect);
void ft_apply_shared_effect(const ft_player *player, ft_channel *channel, ft_effect effect);
// The sweep register that a cell's Hxy or Ixy asks for, or 0. Only the 2A03's pulses have one.
int ft_cell_sweep(const ft_channel *channel, const ft_cell *cell);
void ft_apply_sweep(ft_channel *channel, const ft_cell *cell);
// The sequence's volume times the column's. The fine product is Dn's, for volumes of more than 16 steps.
int ft_volume_product(const ft_channel *channel, bool is_fine);
// Takes the tremolo off such a volume, and keeps it in the channel's range. It is 0 without a note.
int ft_output_volume(const ft_player *player, const ft_channel *channel, int volume);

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

// tuning.c
void ft_build_pitch_tables(ft_player *player);
ft_scale ft_scale_of(const ft_player *player, const ft_channel *channel);

// pitch.c
bool ft_is_linear(const ft_player *player, const ft_channel *channel);
// On the VRC7, this also changes the channel's octave and key.
int ft_note_period(const ft_player *player, ft_channel *channel, int note);
void ft_set_period(const ft_player *player, ft_channel *channel, int period);
void ft_set_note_period(const ft_player *player, ft_channel *channel, int note);
// Goes to a new note's period at once, or makes it the target if `may_glide` and 3xx is on. Returns true in
// the second case.
bool ft_head_for(ft_channel *channel, int period, bool may_glide);
void ft_set_glide_speed(const ft_player *player, ft_channel *channel, int speed);
// Makes the channel's note the target of its slide or its 3xx.
void ft_aim_at_note(const ft_player *player, ft_channel *channel);
void ft_start_slide(const ft_player *player, ft_channel *channel, ft_effect effect);
void ft_step_glide(const ft_player *player, ft_channel *channel);
// How far the vibrato and Pxx raise the pitch.
int ft_bend(const ft_player *player, const ft_channel *channel);
// Where a linear pitch lies between the values of the note below it and the note above.
int ft_between_notes(int linear, int below, int above, int least_step);
// The period with its bend, as the harmonic (Kxx) of that number.
int ft_harmonic_period(const ft_player *player, const ft_channel *channel, int harmonic);
int ft_tremolo_dip(const ft_player *player, const ft_channel *channel);

static inline int ft_output_period(const ft_player *player, const ft_channel *channel) {
    return ft_harmonic_period(player, channel, channel->harmonic);
}

// sequence.c
void ft_load_sequences(ft_channel *channel, const ft_instrument *instrument, bool unticked_too);
void ft_restart_sequences(ft_channel *channel);
void ft_release_sequences(ft_channel *channel);
void ft_step_sequences(ft_player *player, ft_channel *channel);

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
void ft_write_pulse_restart(ft_player *player, const ft_channel *channel);

// expansion/vrc7.c: this chip's notes have an octave and a key besides.
int ft_vrc7_note_period(const ft_player *player, ft_channel *channel, int note);
void ft_vrc7_start_note(const ft_player *player, ft_channel *channel, int note);
void ft_vrc7_cut(ft_channel *channel);
// Brings the period and its target into one octave.
void ft_vrc7_match_octaves(const ft_player *player, ft_channel *channel);
