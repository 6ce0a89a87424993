#include "toy_chip.h"

#include "formats/tune/write/chip_writer.h"

#include <math.h>

enum { ALL = (1 << TOY_CHANNELS) - 1, A440_NOTE = 45 };

static const ct_chip_voice VOICES[TOY_CHANNELS] = {{"toy 1", .level_bits = 7}, {"toy 2", .level_bits = 7},
                                                   {"toy 3", .level_bits = 7}, {"toy 4", .level_bits = 7},
                                                   {"toy 5", .level_bits = 7}, {"toy 6", .level_bits = 7},
                                                   {"toy 7", .level_bits = 7}, {"toy 8", .level_bits = 7}};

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

const ct_chip toy_chip = {
    .key = "toy",
    .name = "the toy chip",
    .voices = VOICES,
    .voice_count = TOY_CHANNELS,
    .channel_count = TOY_CHANNELS,
    .most_effects = UINT8_MAX,
    .score_reader = &READER,
    .score_writer = &WRITER,
};
