// Plays every song on the built driver, along every way through its flow and under full DMA, and compares
// each sample with the encoder's.
#pragma once

#include "chips/sn76489/listener.h"
#include "consoles/megadrive/run/console.h"

// ---- effects_model.c ----

// What the PSG must sound like as effects come and go, by the rules of docs/megadrive/driver.md. The model
// reads the effects' timelines, and knows nothing of their records.

enum { MD_EVERY_EFFECT = -1, MD_NO_VOICE = -1 };

// One tone of an effect, on its channel. The effect's first part also has its noise.
typedef struct {
    const ct_song *effect; // NULL if the channel has none
    int number, voice;
    bool has_noise;
    bool follows_own_tone2; // its noise, while the effect's third tone sounds
    int elapsed, frames;
    int priority;
} md_effect_part;

typedef struct {
    const ct_soundtrack *soundtrack;
    int order[CT_PSG_TONES]; // in which free channels are taken
    md_effect_part channels[CT_PSG_TONES];
    int tone2_period, noise_unit; // as they were last written
} md_effects_model;

void md_effects_model_init(md_effects_model *model, const ct_soundtrack *soundtrack);
void md_model_play_effect(md_effects_model *model, int number, int priority);
void md_model_stop_effect(md_effects_model *model, int number);
// Whether any effect plays in the coming frame.
bool md_model_has_effect(const md_effects_model *model);
// Moves the model on by an update, and gives the cells that the chip must then have.
void md_model_play_frame(md_effects_model *model, ct_cell cells[CT_PSG_VOICES]);

// ---- sampled_model.c ----

// Two effects that are started together may take one frame more than MD_STARTING_FRAMES.
enum { MD_MOST_WAITING_FRAMES = MD_STARTING_FRAMES + 1 };

typedef struct {
    // As the 68000 has it.
    int number, priority;
    int frames_left; // -1 for ever
    // What the Z80 has been asked to play, which is NULL for silence.
    const md_sampled_effect *next;
    int64_t asked_at;
    bool is_waiting;
    // What it has last taken from its mailbox, and when that was asked for.
    const md_sampled_effect *taken;
    int64_t taken_for;
    // What it plays.
    const md_sampled_effect *effect;
    int64_t started_for; // the time of that call
    int64_t sample;      // the next; negative in the opening silence
    int level;
    bool is_on, has_looped;
} md_sampled_voice;

typedef struct {
    const md_console *console;
    md_sampled_voice voices[MD_MOST_EFFECT_VOICES];
    int zeros;                              // the Z80's page for the ring of a voice that is off
    uint32_t orders[MD_MOST_EFFECT_VOICES]; // its addresses of the bytes that are 0xFF once a sample is taken
    uint32_t second_ring;                   // its address of the second voice's page
    int64_t longest_wait;                   // from a call to its first sample, in master clocks
    bool may_overload;
    const char *overload; // how an effect has suffered from the Z80's lack of time, or NULL
    const char *problem;  // or NULL
} md_sampled_model;

void md_sampled_model_init(md_sampled_model *model, const md_console *console);
// These three follow the driver's calls.
void md_model_play_sample(md_sampled_model *model, int number, int priority);
void md_model_stop_sample(md_sampled_model *model, int number);
void md_model_count_frame(md_sampled_model *model);
// Gives each voice's level in the sample that the DAC is just getting.
void md_model_next_levels(md_sampled_model *model, int64_t time, int levels[MD_MOST_EFFECT_VOICES]);
// What the DAC must get for those, where the song alone would give it `song_value`.
int md_mix(int song_value, const int levels[MD_MOST_EFFECT_VOICES]);

// ---- verify.c ----

typedef struct {
    ct_fidelity fidelity;
    int64_t samples;    // that the fidelity is of
    double seconds;     // that they took
    double longest_gap; // in samples
} md_hearing;

// Fills in each song's costs, and raises the stack's.
bool md_verify_songs(const md_image *image, ct_costs *costs, md_hearing *hearing, ct_diags *diags);
// Plays each effect alone, and fills in its costs. Raises every track's bound by what three effects can add.
bool md_verify_effects(const md_image *image, ct_costs *costs, ct_diags *diags);

// ---- mix_check.c ----

// Builds use this one, so that they are repeatable.
enum { MD_MIX_SEED = 1 };

// The seed picks the calls. No update may take more cycles than `costs` has; its stack is raised. Returns
// false after an internal error.
bool md_check_mix(const md_image *image, ct_costs *costs, guint32 seed, ct_diags *diags);
// What the DAC must get for a level, at an attenuation from 0 to MD_MUTE.
int md_attenuate(const md_image *image, int level, int attenuation);
