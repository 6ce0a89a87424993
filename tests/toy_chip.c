#include "toy_chip.h"

#include "chips/listener.h"
#include "chips/synth.h"
#include "formats/tune/write/chip_writer.h"

#include <math.h>

enum { ALL = (1 << TOY_CHANNELS) - 1, A440_NOTE = 45 };

static const ct_chip_voice VOICES[TOY_CHANNELS] = {{"toy 1", .level_bits = 7}, {"toy 2", .level_bits = 7},
                                                   {"toy 3", .level_bits = 7}, {"toy 4", .level_bits = 7},
                                                   {"toy 5", .level_bits = 7}, {"toy 6", .level_bits = 7},
                                                   {"toy 7", .level_bits = 7}, {"toy 8", .level_bits = 7}};

// ---- Scores ----

static const tune_channel CHANNELS[TOY_CHANNELS] = {
    {"toy1", .top_pitch = TOY_TOP_PITCH}, {"toy2", .top_pitch = TOY_TOP_PITCH},
    {"toy3", .top_pitch = TOY_TOP_PITCH}, {"toy4", .top_pitch = TOY_TOP_PITCH},
    {"toy5", .top_pitch = TOY_TOP_PITCH}, {"toy6", .top_pitch = TOY_TOP_PITCH},
    {"toy7", .top_pitch = TOY_TOP_PITCH}, {"toy8", .top_pitch = TOY_TOP_PITCH}};

static const tune_setting SETTINGS[] = {TUNE_LEVEL_SETTINGS(ALL, TOY_LOUDEST),
                                        TUNE_PITCH_SETTINGS(ALL, TOY_TOP_PITCH),
                                        {"wave", TUNE_PATCH, ALL, .low = 1, .high = 32},
                                        {0}};

static void set_scale(ct_song *song) {
    for (int note = 0; note < CT_SCALE_NOTES; note++)
        ct_song_find_chip(song, &toy_chip)->scale[note] =
            (int)lround(TOY_PITCH_A_HZ * 440 * exp2((note - A440_NOTE) / 12.0));
}

static const tune_chip_reader READER = {.consoles = {"toy", "nes"},
                                        .channels = CHANNELS,
                                        .settings = SETTINGS,
                                        .pitch_is_frequency = true,
                                        .set_scale = set_scale};
static const tune_chip_writer WRITER = {0};

// ---- The listener, whose state is the registers ----

typedef uint8_t registers[TOY_CHANNELS][TOY_REGISTERS];

static void write_register(void *state, int address, uint8_t value) {
    (*(registers *)state)[address / TOY_REGISTERS][address % TOY_REGISTERS] = value;
}

static int pitch_of(const uint8_t *channel) {
    return channel[TOY_PITCH] | channel[TOY_PITCH + 1] << 8 | channel[TOY_PITCH + 2] << 16;
}

static void end_frame(void *state, ct_cell *heard) {
    for (int number = 0; number < TOY_CHANNELS; number++) {
        const uint8_t *channel = (*(registers *)state)[number];
        heard[number] = (ct_cell){.pitch = pitch_of(channel), .level = channel[TOY_LEVEL]};
    }
}

static bool sounds_same(const void *state, const ct_expected_frame *expected, int voice,
                        const ct_cell *wanted, const ct_cell *heard) {
    if (!wanted[voice].level || !heard[voice].level)
        return wanted[voice].level == heard[voice].level;
    const uint8_t *channel = (const uint8_t *)state + (size_t)voice * TOY_REGISTERS;
    g_autoptr(GBytes) wave = g_bytes_new_static(channel + TOY_WAVE, channel[TOY_WAVE_BYTES]);
    return wanted[voice].level == heard[voice].level && wanted[voice].pitch == heard[voice].pitch &&
           g_bytes_equal(wave, expected->soundtrack->patches->pdata[wanted[voice].patch]);
}

static const ct_listener_kind LISTENER = {sizeof(registers), .write = write_register, .end_frame = end_frame,
                                          .sounds_same = sounds_same};

// ---- The synthesiser ----

typedef struct {
    ct_synth base;
    registers channels;
    double phases[TOY_CHANNELS]; // from 0 to 1
} toy_synth;

static void write_synth(ct_synth *synth, int address, uint8_t value) {
    write_register(((toy_synth *)synth)->channels, address, value);
}

static void run_synth(ct_synth *synth, int cycles) {
    toy_synth *toy = (toy_synth *)synth;
    for (; cycles > 0; cycles--) {
        float sample = 0;
        for (int number = 0; number < TOY_CHANNELS; number++) {
            const uint8_t *channel = toy->channels[number];
            double *phase = &toy->phases[number];
            *phase = fmod(*phase + (double)pitch_of(channel) / TOY_PITCH_A_HZ / TOY_CLOCK_HZ, 1);
            int step = channel[TOY_WAVE + (int)(*phase * channel[TOY_WAVE_BYTES])] - 0x80;
            sample += (float)(step * channel[TOY_LEVEL]) / (0x80 * TOY_LOUDEST * TOY_CHANNELS);
        }
        g_array_append_val(synth->samples, sample);
    }
}

static const ct_synth_kind SYNTH = {sizeof(toy_synth), 1, .level = 1, .write = write_synth, .run = run_synth};

const ct_chip toy_chip = {
    .key = "toy",
    .name = "the toy chip",
    .voices = VOICES,
    .voice_count = TOY_CHANNELS,
    .channel_count = TOY_CHANNELS,
    .most_effects = UINT8_MAX,
    .listener = &LISTENER,
    .synth = &SYNTH,
    .score_reader = &READER,
    .score_writer = &WRITER,
};
