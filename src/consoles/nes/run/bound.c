// Completes the costs with what playing each track alone does not show: the calls that start a track, the
// update that follows a start or a resumption in a driver with banks, and the bound under any effects
// (tick_loads.c).
#include "consoles/nes/run/verify.h"

#include "consoles/nes/lower/fit.h"
#include "cpu/longest_path.h"

// A call that an update has interrupted serves the channels itself, with its own return, Y and a call on the
// stack.
enum { MIXER_STACK_BYTES = 5 };
// The most that FamiTone2's calls put on the stack before they make one of ours, and that if they cut
// effects' samples.
enum { FAMITONE2_STACK_BYTES = 3, SAMPLE_STOP_STACK_BYTES = 6 };
// FamiStudio's calls use FamiTone2's, and add a return address.
enum { FAMISTUDIO_STACK_BYTES = 2 };

// Returns the most that the call can take, wherever the driver lies.
static int call(ct_nes_console *console, const char *routine, int a, int x) {
    return ct_slowest_cycles(ct_nes_call(console, routine, a, x));
}

// With banks, a start and a resumption are left to the next update. Returns the most that such an update
// takes.
static int measure_song_start(ct_nes_console *console, int song, ct_song_costs *costs) {
    bool branches = ct_soundtrack_song(console->image->soundtrack, song)->flow;
    call(console, "ct_init", CT_NTSC, 0);
    int start = call(console, "ct_play", song, 0);
    costs->start_cycles = branches ? MAX(costs->start_cycles, start) : start;
    if (!console->image->layout.song_bytes)
        return 0;
    int update = call(console, "ct_update", 0, 0);
    if (!ct_nes_image_mixes(console->image)) {
        call(console, "ct_pause", 0, 0);
        call(console, "ct_resume", 0, 0);
        int resumption = call(console, "ct_update", 0, 0);
        update = MAX(update, resumption);
    }
    if (update > costs->peak_cycles) {
        costs->peak_cycles = update;
        costs->peak_frame = 0;
    }
    // Verification has folded a flow's other first sections into the peak.
    return branches ? costs->peak_cycles : update;
}

static void bound_song(ct_nes_console *console, const ct_tick_loads *loads, int song, ct_costs *costs) {
    ct_song_costs *own = ct_track_costs(costs, song);
    const ct_song *played = ct_soundtrack_song(console->image->soundtrack, song);
    int late_start = measure_song_start(console, song, own);
    costs->branches |= played->flow != NULL;
    if (costs->mixes)
        own->bound_cycles = MAX(ct_nes_slowest_frame(loads, song), loads->mixer.around + late_start);
    else
        own->bound_cycles = own->peak_cycles + ct_nes_history_cycles(console->image, played);
}

// Raises the songs' bounds to hold at any tempo. Their own tempo's stays in the report, as a figure.
static void bound_tempo(ct_nes_console *console, const ct_tick_loads *loads, ct_costs *costs) {
    const ct_nes_image *image = console->image;
    const ct_known_cost ticks[] = {{ct_nes_image_symbol(image, "probe_one_tick"), 0},
                                   {ct_nes_image_symbol(image, "probe_paced_tick"), 0}};
    int counting = ct_longest_path(console->machine.cpu.bus, ct_nes_image_symbol(image, "probe_other_tempo"),
                                   ticks, G_N_ELEMENTS(ticks));
    console->has_crashed |= counting < 0;
    // A search may bound one build several times, so the figure is replaced and not added.
    costs->figures[0] =
        (ct_figure){"own_tempo_peak_cycles", "", "cycles at most while songs keep their own tempo",
                    ct_worst_cycles(costs), 0};
    for (int song = 0; song < (int)image->soundtrack->songs->len; song++) {
        ct_song_costs *own = ct_track_costs(costs, song);
        own->bound_cycles = counting + MAX(own->bound_cycles, ct_nes_slowest_frame_at_any_tempo(loads, song));
    }
}

bool ct_nes_bound_costs(const ct_nes_image *image, ct_costs *costs, ct_diags *diags) {
    costs->mixes = ct_nes_image_mixes(image);
    costs->all_regions = ct_nes_image_has_all_regions(image);
    g_auto(ct_tick_loads) loads = {0};
    bool varies_tempo = ct_nes_image_varies_tempo(image) && image->soundtrack->songs->len;
    if ((costs->mixes || varies_tempo) && !ct_nes_measure_loads(&loads, image, diags))
        return false;
    ct_nes_console console;
    ct_nes_console_init(&console, image, 0);
    if (image->program.is_movable)
        ct_crossings_watch(&console.crossings, &console.machine);
    int songs = (int)image->soundtrack->songs->len;
    for (int song = 0; song < songs; song++)
        bound_song(&console, &loads, song, costs);
    for (int track = songs; track < ct_soundtrack_tracks(image->soundtrack); track++) {
        ct_song_costs *own = ct_track_costs(costs, track);
        call(&console, "ct_init", CT_NTSC, 0);
        own->bound_cycles = loads.mixer.around + call(&console, "probe_music", 0, 0);
        own->start_cycles = call(&console, "ct_play_effect", track - songs, CT_NES_TOP_PRIORITY);
    }
    if (varies_tempo)
        bound_tempo(&console, &loads, costs);
    costs->stack_bytes = MAX(costs->stack_bytes, UINT8_MAX - console.machine.cpu.lowest_s);
    if (costs->mixes)
        costs->stack_bytes += MIXER_STACK_BYTES;
    costs->mixes |= varies_tempo; // either way, the game's calls can raise the peak
    if (image->options.compat) {
        bool cuts_effects = ct_has_lane(image->needs.effect_lanes, image->needs.sample_lane);
        costs->stack_bytes += cuts_effects ? SAMPLE_STOP_STACK_BYTES : FAMITONE2_STACK_BYTES;
    }
    if (image->options.compat & CT_LIKE_FAMISTUDIO)
        costs->stack_bytes += FAMISTUDIO_STACK_BYTES;
    if (!console.has_crashed)
        return true;
    return ct_error(diags, "internal error: the driver crashes as it starts a track; please report this with "
                           "the input");
}
