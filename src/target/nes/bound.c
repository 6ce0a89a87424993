// A frame is the music's tick, a tick of each lane that an effect has, and the mixer. What a player does in a
// tick depends only on where it is in its own data, so the dearest of each is measured, and the mixer is
// bounded by its longest path.
#include "target/nes/bound.h"

#include "emulate/longest_path.h"
#include "target/nes/crossings.h"

enum { CALL_CYCLES = 6, MIXER_STACK_BYTES = 2, TOP_PRIORITY = 0xFF };

// Verification plays every join of a flow, but not after every earlier section. All that those can leave
// behind is a period whose high byte has to be written, on three voices.
enum { HISTORY_CYCLES = 3 * 14 };

typedef struct {
    const ct_nes_image *image;
    ct_nes_machine machine;
    ct_crossings crossings;
    bool crashed;
} bench;

static void ignore_sound(void *context, int address, uint8_t value) {
    (void)context, (void)address, (void)value;
}

static int call(bench *b, const char *routine, int a, int x) {
    int cycles = ct_nes_machine_call_x(&b->machine, ct_nes_image_symbol(b->image, routine), a, x);
    b->crashed |= cycles < 0;
    return ct_crossings_take(&b->crossings, cycles);
}

static void measure_song_start(bench *b, int song, ct_song_costs *costs) {
    call(b, "ct_init", CT_NTSC, 0);
    int start = call(b, "ct_play", song, 0);
    costs->start_cycles =
        ct_soundtrack_song(b->image->soundtrack, song)->flow ? MAX(costs->start_cycles, start) : start;
    if (!b->image->banks.song_bytes)
        return;
    int errand = call(b, "ct_update", 0, 0);
    costs->pair_cycles = MAX(costs->pair_cycles, errand + costs->peak_cycles);
    costs->peak_frame = errand > costs->peak_cycles ? 0 : costs->peak_frame;
    costs->peak_cycles = MAX(costs->peak_cycles, errand);
    if (ct_nes_image_mixes(b->image))
        return;
    call(b, "ct_pause", 0, 0);
    call(b, "ct_resume", 0, 0);
    errand = call(b, "ct_update", 0, 0);
    costs->peak_cycles = MAX(costs->peak_cycles, errand);
}

static const char *lane_routine(const ct_volume *effects, int lane) {
    if (lane < CT_NES_TONES)
        return "probe_effect_voice";
    return lane == CT_DPCM && effects->uses_dpcm ? "probe_effect_samples" : "probe_effect_clocks";
}

// Raises each lane's cost to that of this effect's dearest tick; with two ticks a frame, to half of its
// dearest two.
static void measure_effect(bench *b, int effect, ct_song_costs *costs, ct_known_cost *lanes) {
    const ct_timeline *timeline = &((const ct_song *)b->image->soundtrack->effects->pdata[effect])->timeline;
    const uint8_t *owners = &b->machine.ram[ct_nes_image_symbol(b->image, "probe_effect_owner")];
    int ticks = ct_timeline_frames(timeline) + ct_timeline_loop_frames(timeline) + 2;
    call(b, "ct_init", CT_NTSC, 0);
    costs->start_cycles = call(b, "ct_play_effect", effect, TOP_PRIORITY);
    for (int lane = 0; lane < b->image->effects->score.lanes; lane++) {
        for (int tick = 0, last = 0; tick < ticks && owners[lanes[lane].x]; tick++) {
            int cycles = call(b, lane_routine(b->image->effects, lane), 0, lanes[lane].x) - CALL_CYCLES;
            int share = ct_nes_image_has_all_regions(b->image) ? (cycles + last + 1) / 2 : cycles;
            lanes[lane].cycles = MAX(lanes[lane].cycles, share);
            last = cycles;
        }
    }
}

// A direct effect's routine also gives its voice back to the music, in a tick that has no record.
static int cycles_without_record(bench *b) {
    int routine = ct_nes_image_symbol(b->image, "probe_effect_voice");
    if (!routine || !ct_nes_image_has_direct_effects(b->image))
        return 0;
    ct_known_cost record = {ct_nes_image_symbol(b->image, "probe_effect_record"), -1, 0};
    int cycles = ct_longest_path(b->machine.cpu.bus, routine, &record, 1);
    b->crashed |= cycles < 0;
    return cycles;
}

// The longest path through ct_update, with the music taking no time. Returns -1 if there is none.
static int cycles_around_music(bench *b, ct_costs *costs) {
    const ct_nes_image *image = b->image;
    int lanes = image->effects ? image->effects->score.lanes : 0, songs = (int)image->soundtrack->songs->len;
    ct_known_cost known[CT_MAX_LANES + 1] = {{0}};
    for (int lane = 0; lane < lanes; lane++)
        known[lane] = (ct_known_cost){ct_nes_image_symbol(image, lane_routine(image->effects, lane)),
                                      ct_volume_lane_offset(image->effects, lane),
                                      lane < CT_NES_TONES ? cycles_without_record(b) : 0};
    for (int effect = 0; effect < (int)image->soundtrack->effects->len; effect++)
        measure_effect(b, effect, ct_track_costs(costs, songs + effect), known);
    known[lanes] = (ct_known_cost){ct_nes_image_symbol(image, "probe_music"), -1,
                                   ct_nes_image_symbol(image, "probe_withheld_cycles")};
    return ct_longest_path(b->machine.cpu.bus, ct_nes_image_symbol(image, "ct_update"), known, lanes + 1);
}

bool ct_nes_bound_costs(const ct_nes_image *image, ct_costs *costs, ct_diags *diags) {
    bench b = {.image = image};
    ct_nes_machine_init(&b.machine, &image->program, 0);
    b.machine.on_sound = ignore_sound;
    if (image->options.output == CT_OUTPUT_FOLDER)
        ct_crossings_watch(&b.crossings, &b.machine);
    int songs = (int)image->soundtrack->songs->len, ticks = 1 + ct_nes_image_has_all_regions(image);
    for (int song = 0; song < songs; song++)
        measure_song_start(&b, song, ct_track_costs(costs, song));
    costs->mixes = ct_nes_image_mixes(image);
    costs->all_regions = ct_nes_image_has_all_regions(image);
    int around = costs->mixes ? cycles_around_music(&b, costs) : 0;
    call(&b, "ct_init", CT_NTSC, 0);
    int stopped = ticks * call(&b, "probe_music", 0, 0);
    if (b.crashed || around < 0)
        return ct_error(
            diags, "internal error: the driver's peak cannot be bounded; please report this with the input");
    for (int track = 0; track < (int)costs->tracks->len; track++) {
        ct_song_costs *own = ct_track_costs(costs, track);
        bool branches = ct_soundtrack_track(image->soundtrack, track)->flow;
        costs->branches |= branches;
        own->bound_cycles = branches * HISTORY_CYCLES + around +
                            (track >= songs ? stopped
                             : ticks > 1    ? own->pair_cycles
                                            : own->peak_cycles);
    }
    costs->stack_bytes =
        MAX(costs->stack_bytes + costs->mixes * MIXER_STACK_BYTES, 0xFF - b.machine.cpu.lowest_s);
    return true;
}
