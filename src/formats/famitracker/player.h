// Plays one track as the tracker's own engine does, writing the 2A03's registers frame by frame.
// docs/famitracker.md lists the rules, and where FamiTracker 0.4.6 and Dn-FamiTracker part.
#pragma once

#include "chips/apu/listener.h"
#include "formats/famitracker/module.h"

// The volume column is kept in eighths of a step, which is what Axy moves it by.
enum { FT_VOLUME_SHIFT = 3, FT_FULL_VOLUME = 0x7F, FT_LINEAR_SHIFT = 5, FT_NO_PERIOD = -1 };

typedef enum { FT_OFF, FT_RUNNING, FT_ENDING, FT_ENDED } ft_run_state;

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
    bool gate, released;
    int note, period;
    int instrument;
    const ft_instrument *loaded;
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
    int volume_wait, waiting_volume; // Mxy; the wait is 0 once it has struck, and -1 for none
    uint8_t echoes[FT_ECHOES];

    int written_period; // FT_NO_PERIOD makes the next write restart the pulse
    int sweep;          // bit 7 is set until the register has been written
    bool hardware_envelope, halts_length, needs_restart, trills;
    int length, linear_counter;
    ft_dpcm dpcm;
} ft_channel;

typedef struct {
    const ft_module *module;
    const ft_track *track;
    bool dn;
    int32_t scale[FT_NOTES];
    float exact_scale[FT_NOTES]; // before rounding, and before 1 is taken off
    int waves[16][16];           // the first quarter of the vibrato's cycle, by depth
    ct_apu_listener apu;
    ft_channel channels[FT_MAX_CHANNELS];

    ct_position next, current;
    int rate_hz, speed, tempo, row_time; // a row is due when row_time has run down
    const ft_groove *groove;
    int groove_step;
    int jump_to, skip_to; // -1 for none
    bool halting, halted;
    bool jumped; // the last row read had a Bxx
    int cue;     // the Zxx on a tone channel in this frame's row, or 0
} ft_player;

void ft_player_init(ft_player *player, const ft_module *module, const ft_track *track, bool dn);
// True if the next frame reads the row at `player->next`.
bool ft_player_row_due(const ft_player *player);
// Plays one frame into `player->apu`. The frame that sets `halted` silences the chip.
void ft_player_step(ft_player *player);
