// See chip_listeners.h.
#include "consoles/nes/run/chip_listeners.h"

#include "chips/apu/apu.h"
#include "chips/listener.h"
#include "consoles/nes/run/machine.h"

enum { FULL_VOLUME = 15 };

// How far drivers/nes/expansion.s may be from a true pitch: by its rounding, and by this share.
static const double ROUNDING_TOLERANCE = 1.2, SHARE_TOLERANCE = 0.002;

static int number_of(const ct_chip *chip) {
    int number = 0;
    while (number < CT_EXPANSION_CHIPS && CT_EXPANSIONS[number] != chip)
        number++;
    return number;
}

void ct_nes_listeners_init(ct_nes_listeners *l, const ct_nes_expansion *expansion) {
    *l = (ct_nes_listeners){.expansion = expansion};
    for (int number = 0; number < CT_EXPANSION_CHIPS; number++) {
        const ct_listener_kind *kind = CT_EXPANSIONS[number]->listener;
        g_assert(kind->bytes <= CT_NES_LISTENER_BYTES);
        if (expansion->chips >> number & 1 && kind->init)
            kind->init(l->chips[number].state, ct_soundtrack_track(expansion->soundtrack, 0));
    }
}

void ct_nes_listeners_write(ct_nes_listeners *l, int address, uint8_t value) {
    int number = number_of(ct_nes_chip_at(l->expansion->chips, address));
    if (number < CT_EXPANSION_CHIPS)
        CT_EXPANSIONS[number]->listener->write(l->chips[number].state, address, value);
}

void ct_nes_listeners_end_frame(ct_nes_listeners *l) {
    for (int number = 0; number < CT_EXPANSION_CHIPS; number++) {
        if (!(l->expansion->chips >> number & 1))
            continue;
        memset(l->chips[number].heard, 0, sizeof l->chips[number].heard);
        CT_EXPANSIONS[number]->listener->end_frame(l->chips[number].state, l->chips[number].heard);
    }
}

ct_cell ct_nes_heard_cell(const ct_nes_listeners *l, int lane) {
    const ct_nes_lane *own = &l->expansion->lanes[lane];
    return l->chips[number_of(own->chip->chip)].heard[own->voice];
}

ct_cell ct_nes_lane_cell(const ct_nes_expansion *expansion, int lane, const ct_song *track, int frame) {
    const ct_nes_lane *own = &expansion->lanes[lane];
    int column = track ? ct_nes_column(track, own->chip->chip, own->voice) : -1;
    return column < 0 ? (ct_cell){0} : *ct_timeline_cell(&track->timeline, frame, column);
}

static bool is_in_tune(const ct_nes_kind *kind, int got, int wanted, ct_region region) {
    if (region == CT_NTSC || kind->law == CT_NES_OCTAVES)
        return got == wanted;
    double ratio = (double)ct_apu_clock_hz(region) / ct_apu_clock_hz(CT_NTSC);
    double exact = MIN(ct_nes_retuned(kind, wanted, ratio), kind->max_pitch);
    // A step's pitch has 16 bits, so a wider one goes by larger units.
    int unit = (kind->max_pitch >> 16) + 1;
    return !wanted || fabs(got - exact) <= ROUNDING_TOLERANCE * unit + SHARE_TOLERANCE * exact;
}

static bool has_patch(const ct_nes_listeners *l, const ct_nes_lane *lane, int patch) {
    const ct_listener_kind *kind = lane->chip->chip->listener;
    uint8_t bytes[CT_MAX_PATCH_BYTES];
    size_t size = kind->copy_patch
                      ? kind->copy_patch(l->chips[number_of(lane->chip->chip)].state, lane->voice, bytes)
                      : 0;
    return ct_patch_is(l->expansion->soundtrack, patch, bytes, size);
}

// What channels share shows only while one of them uses it. A patch is checked with the channels that play
// it.
static bool shares_alike(const ct_nes_lane *lane, ct_cell got, ct_nes_wanted_sound wanted) {
    const ct_nes_kind *kind = lane->group->kind;
    int both = lane->voice < lane->chip->chip->channel_count ? 0 : got.flags & wanted.cell.flags;
    if (kind->law == CT_NES_NO_PITCH)
        return !(both & CT_SOUNDS) || got.level == wanted.cell.level;
    return !(both & CT_SHAPED) ||
           (got.unit == wanted.cell.unit && is_in_tune(kind, got.pitch, wanted.cell.pitch, wanted.region));
}

// A channel without a volume is an output level, which shows only as it changes, or a modulator, which is
// heard only through another channel. Where a unit has the level, the cell has one only as it is loaded.
bool ct_nes_lane_sounds_like(const ct_nes_listeners *l, int number, ct_nes_wanted_sound wanted) {
    const ct_nes_lane *lane = &l->expansion->lanes[number];
    const ct_nes_kind *kind = lane->group->kind;
    ct_cell got = ct_nes_heard_cell(l, number), cell = wanted.cell;
    if (kind->is_shared)
        return shares_alike(lane, got, wanted);
    if (kind->law == CT_NES_NO_PITCH)
        return !(got.flags & cell.flags) || got.level == cell.level;
    int level = cell.flags & CT_SOUNDS ? cell.level : -1;
    if (level >= 0 && kind->scale && wanted.volume < FULL_VOLUME)
        level = kind->scale(&cell, wanted.volume);
    if (!(got.flags & CT_SOUNDS))
        return level < 0 || !kind->scale || (kind->dies_away && kind->dies_away(&cell));
    bool unit_has_level = cell.flags & CT_SHAPED && cell.unit;
    return level >= 0 && (got.level == level || unit_has_level) && got.unit == cell.unit &&
           is_in_tune(kind, got.pitch, cell.pitch, wanted.region) &&
           (!wanted.has_own_patch || has_patch(l, lane, cell.patch));
}
