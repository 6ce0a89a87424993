// Completes the costs with what playing each track alone does not show: the calls that start a track, the
// update that follows a start or a resumption in a driver with banks, and the bound under any effects
// (tick_loads.h).
#include "consoles/nes/run/verify.h"

#include "consoles/nes/lower/fit.h"
#include "consoles/nes/run/tick_loads.h"

// A call that an update has interrupted serves the channels itself, with its own return, Y and a call on the
// stack.
enum { MIXER_STACK_BYTES = 5 };

typedef struct {
    const ct_nes_image *image;
    ct_nes_console console;
    bool crashed;
} bench;

// Returns the most that the call can take, wherever the driver lies.
static int call(bench *b, const char *routine, int a, int x) {
    ct_call_result result = ct_nes_call(&b->console, routine, a, x);
    b->crashed |= result.fault != NULL;
    return ct_slowest_cycles(result);
}

// With banks, a start and a resumption are left to the next update. Returns the most that such an update
// takes.
static int measure_song_start(bench *b, int song, ct_song_costs *costs) {
    bool branches = ct_soundtrack_song(b->image->soundtrack, song)->flow;
    call(b, "ct_init", CT_NTSC, 0);
    int start = call(b, "ct_play", song, 0);
    costs->start_cycles = branches ? MAX(costs->start_cycles, start) : start;
    if (!b->image->layout.song_bytes)
        return 0;
    int update = call(b, "ct_update", 0, 0);
    if (!ct_nes_image_mixes(b->image)) {
        call(b, "ct_pause", 0, 0);
        call(b, "ct_resume", 0, 0);
        int resumption = call(b, "ct_update", 0, 0);
        update = MAX(update, resumption);
    }
    if (update > costs->peak_cycles) {
        costs->peak_cycles = update;
        costs->peak_frame = 0;
    }
    // Verification has folded a flow's other first sections into the peak.
    return branches ? costs->peak_cycles : update;
}

static void bound_songs(bench *b, const ct_tick_loads *loads, ct_costs *costs) {
    for (int song = 0; song < (int)b->image->soundtrack->songs->len; song++) {
        ct_song_costs *own = ct_track_costs(costs, song);
        const ct_song *played = ct_soundtrack_song(b->image->soundtrack, song);
        int late_start = measure_song_start(b, song, own);
        costs->branches |= played->flow != NULL;
        if (costs->mixes)
            own->bound_cycles = MAX(ct_nes_slowest_frame(loads, song), loads->mixer.around + late_start);
        else
            own->bound_cycles = own->peak_cycles + ct_nes_history_cycles(played);
    }
}

static void bound_effects(bench *b, const ct_tick_loads *loads, ct_costs *costs) {
    for (int effect = 0; effect < (int)b->image->soundtrack->effects->len; effect++) {
        ct_song_costs *own = ct_track_costs(costs, (int)b->image->soundtrack->songs->len + effect);
        call(b, "ct_init", CT_NTSC, 0);
        own->bound_cycles = loads->mixer.around + call(b, "probe_music", 0, 0);
        own->start_cycles = call(b, "ct_play_effect", effect, CT_NES_TOP_PRIORITY);
    }
}

bool ct_nes_bound_costs(const ct_nes_image *image, ct_costs *costs, ct_diags *diags) {
    costs->mixes = ct_nes_image_mixes(image);
    costs->all_regions = ct_nes_image_has_all_regions(image);
    g_auto(ct_tick_loads) loads = {0};
    if (costs->mixes && !ct_nes_measure_loads(&loads, image, diags))
        return false;
    bench b = {.image = image};
    ct_nes_console_init(&b.console, image, 0);
    if (image->options.output == CT_OUTPUT_FOLDER)
        ct_crossings_watch(&b.console.crossings, &b.console.machine);
    bound_songs(&b, &loads, costs);
    bound_effects(&b, &loads, costs);
    costs->stack_bytes = MAX(costs->stack_bytes, UINT8_MAX - b.console.machine.cpu.lowest_s);
    if (costs->mixes)
        costs->stack_bytes += MIXER_STACK_BYTES;
    return !b.crashed ||
           ct_error(
               diags,
               "internal error: the driver crashes as it starts a track; please report this with the input");
}
