// Reduces writes to the MMC5's registers to what can be heard in each frame (mmc5.h). The 2A03's listener
// hears the pulses.
#include "chips/listener.h"

#include "chips/apu/listener.h"
#include "chips/mmc5/mmc5.h"

enum { PULSE_ENABLES = 3 };

typedef struct {
    ct_apu_listener pulses;
    bool restarted[CT_MMC5_PULSES]; // in the last frame, whether or not that was heard
    ct_mmc5_pcm pcm;
    int pcm_changes;    // in this frame
    bool has_recording; // the last frame had more than one
} listener;

static bool has_port(int address) {
    return (address >= CT_MMC5_BASE && address < CT_MMC5_BASE + 4 * CT_MMC5_PULSES) ||
           address == CT_MMC5_PCM_CONTROL || address == CT_MMC5_PCM_LEVEL || address == CT_MMC5_STATUS;
}

// A sweep that is off and points up mutes no period.
static void init(void *state, const ct_song *song) {
    (void)song;
    listener *l = state;
    for (int voice = 0; voice < CT_MMC5_PULSES; voice++)
        ct_apu_listener_write(&l->pulses, CT_APU_BASE + 4 * voice + CT_APU_SWEEP, CT_APU_SWEEP_UP);
}

static void write_register(void *state, int address, uint8_t value) {
    listener *l = state;
    int own_address = address - CT_MMC5_BASE + CT_APU_BASE;
    if (address == CT_MMC5_PCM_CONTROL || address == CT_MMC5_PCM_LEVEL) {
        if (ct_mmc5_write_pcm(&l->pcm, address, value))
            l->pcm_changes++;
    } else if (address == CT_MMC5_STATUS) {
        ct_apu_listener_write(&l->pulses, own_address, value & PULSE_ENABLES);
    } else if (address % 4 != CT_APU_SWEEP) {
        ct_apu_listener_write(&l->pulses, own_address, value);
    }
}

static void end_frame(void *state, ct_cell *heard) {
    listener *l = state;
    for (int voice = 0; voice < CT_MMC5_PULSES; voice++)
        l->restarted[voice] = ct_apu_wrote(&l->pulses, voice, CT_APU_HIGH);
    ct_cell cells[CT_APU_VOICES];
    ct_apu_listener_end_frame(&l->pulses, cells);
    for (int voice = 0; voice < CT_MMC5_PULSES; voice++)
        heard[voice] = l->pulses.previous[voice] = ct_mmc5_if_heard(cells[voice]);
    heard[CT_MMC5_PCM] =
        l->pcm_changes == 1 ? (ct_cell){.level = l->pcm.level, .flags = CT_LOAD} : (ct_cell){0};
    l->has_recording = l->pcm_changes > 1;
    l->pcm_changes = 0;
}

static bool sounds_same(const void *state, const ct_expected_frame *expected, int voice,
                        const ct_cell *wanted, const ct_cell *heard) {
    const listener *l = state;
    ct_cell cell = heard[voice];
    // After a loop has jumped back, a load may find the level already there.
    if (voice == CT_MMC5_PCM && wanted[voice].flags)
        return wanted[voice].level == l->pcm.level;
    if (voice < CT_MMC5_PULSES && l->restarted[voice]) {
        int column = ct_song_find_chip(expected->song, &ct_mmc5_chip)->first_voice + voice;
        cell = ct_apu_excuse_restart(expected, column, &wanted[voice], cell);
    }
    return ct_cells_sound_alike(&cell, &wanted[voice]);
}

static const char *loss(const void *state) {
    const listener *l = state;
    return l->has_recording
               ? "the MMC5's PCM changes more than once in a tick, which takes a game's whole CPU; "
                 "such ticks of it are left out"
               : NULL;
}

const ct_listener_kind ct_mmc5_listening = {.bytes = sizeof(listener),
                                            .init = init,
                                            .write = write_register,
                                            .end_frame = end_frame,
                                            .sounds_same = sounds_same,
                                            .has_port = has_port,
                                            .loss = loss};
