// What live play needs of each console: its built driver on an emulated machine, sounding through a
// synthesiser.
#pragma once

#include "build/target.h"

enum { CT_NO_SONG = -1, CT_NO_EFFECT = -1, CT_LIVE_CHANNELS = 5 };

// A full-scale stream is heard at this level, which leaves room for effects.
static const float CT_LIVE_STREAM_LEVEL = 0.7F;

// Each console's own state starts with this.
typedef struct {
    const ct_build *build;
    const ct_soundtrack *soundtrack;
    int muted;       // a bit for each channel that the synthesiser leaves out
    bool is_unheard; // only the driver has to run
    GArray *samples; // the synthesiser's
} ct_console;

// A bit for each channel.
typedef struct {
    int wanted, taken;
    int slots;  // channels that it is kept on, but does not sound on
    int shared; // those of `wanted` that go to the strongest effect in each frame, while the others play on
                // unheard
} ct_claim;

typedef struct ct_console_kind {
    size_t bytes; // of its state
    int channels;
    const char *(*channel_name)(int channel);
    int usual_priority;
    bool lower_wins, has_fixed_priorities;
    bool decides_late; // in a section's first frame, and not in the one before
    int order_lead;    // frames before a section's end from which an order may come too late for the next

    // From power-on. `song` may be CT_NO_SONG.
    void (*start)(ct_console *console, int song, int seed, int intensity);
    void (*clear)(ct_console *console);
    void (*set_intensity)(ct_console *console, int intensity);
    void (*go_to)(ct_console *console, int entry); // numbered through all the songs
    ct_claim (*fire)(ct_console *console, int effect, int priority);
    void (*stop_effects)(ct_console *console);
    // Asks the driver which effect has each channel in the coming frame. `owners` comes with the last effect
    // that took each.
    void (*find_owners)(ct_console *console, int owners[CT_LIVE_CHANNELS]);
    int (*run_frame)(ct_console *console); // returns the update's cycles

    // Only a console that streams has these. Its frames are not the timeline's, and it is too slow to seek by
    // playing.
    double (*stretch_frames)(const ct_console *console, int song, int from, int to);
    GBytes *(*save)(const ct_console *console);
    void (*restore)(ct_console *console, GBytes *saved);
    int (*song_bytes)(const ct_build *build, int song);
} ct_console_kind;

extern const ct_console_kind ct_nes_live, ct_sms_live, ct_md_live, ct_a2600_live;
