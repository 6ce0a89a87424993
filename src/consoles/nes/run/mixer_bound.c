// The most that a frame can take besides the music's ticks, whatever calls a game makes.
// What an effect does in a tick depends only on where it is in its own data, so its slowest tick is measured.
// Giving a channel back and the code around the players are bounded by their longest paths.
#include "consoles/nes/run/verify.h"

#include "consoles/nes/lower/fit.h"
#include "cpu/longest_path.h"

enum { CALL_CYCLES = 6, CYCLE_LIMIT = 100000 };
// From ct_serve_noise to ct_give_back, where no effect uses the noise.
enum { NOISE_JUMP_CYCLES = 5 };
// An upper bound on the cycles that ct_end_effect takes to find that a voice is not withheld.
enum { PARKING_CYCLES = 32 };
// The most that a step of smooth.s takes. With FamiStudio's calls, an effect's first tick may have one.
enum { SMOOTH_STEP_CYCLES = 160 };
// Those of ct_request_expansion and of ct_serve_expansion: once, and for each voice.
enum { REQUEST_CYCLES = 16, REQUEST_VOICE_CYCLES = 35, SERVE_CYCLES = 22, SERVE_VOICE_CYCLES = 44 };
enum { MOST_KNOWN_COSTS = 3 * CT_NES_MAX_KINDS };
// The macro repeat_clocks takes the first once, with its return, and the others for each clock.
enum { REPEAT_CLOCKS_CYCLES = 14, CLOCK_CYCLES = 18, COUNTER_TEST_CYCLES = 7 };

typedef struct {
    const ct_nes_image *image;
    ct_nes_console console;
    bool failed;
    int give_back, give_back_cycles; // the routine that ends the lane being measured, and its longest path
    int64_t gave_back_at;            // the CPU's cycles when it reached that routine, or 0
    int lanes[CT_MAX_LANES];         // the most cycles that serving each has taken
    int endings[CT_MAX_LANES];       // the same, up to where it gives the channel back
} bench;

static int symbol(const bench *b, const char *name) {
    return ct_nes_image_symbol(b->image, name);
}

static int group_symbol(const ct_nes_image *image, int group, const char *routine) {
    g_autofree char *name = g_strdup_printf("probe_%d_%s", group, routine);
    return ct_nes_image_symbol(image, name);
}

int ct_nes_load_cycles(const ct_nes_image *image, int group) {
    return group_symbol(image, group, "load_cycles");
}

static const char *lane_routine(const bench *b, int lane) {
    int samples = b->image->needs.sample_lane;
    if (lane < CT_APU_TONES)
        return lane == CT_NOISE ? "probe_serve_noise" : "probe_serve_voice";
    if (lane < samples)
        return "probe_serve_expansion_voice";
    return lane == samples ? "probe_serve_samples" : "probe_serve_clocks";
}

static uint8_t *variable(bench *b, const char *name, int lane) {
    return &b->console.machine.ram[ct_nes_image_variable(b->image, name) + CT_NES_LANE_BYTES * lane];
}

static int longest_path(bench *b, const char *routine, const ct_known_cost *known, int known_count) {
    int cycles = ct_longest_path(b->console.machine.cpu.bus, symbol(b, routine), known, known_count);
    b->failed |= cycles < 0;
    return cycles;
}

static void watch_lane(void *context, uint16_t address) {
    bench *b = context;
    if (b->gave_back_at)
        return;
    if (b->console.crossings.machine)
        ct_crossings_step(&b->console.crossings, address);
    if (b->console.machine.cpu.pc == b->give_back)
        b->gave_back_at = b->console.machine.cpu.cycles;
}

// Calls the lane's routine as the mixer does, and counts a return to the music at its worst.
static void serve(bench *b, int lane) {
    ct_cpu6502 *cpu = &b->console.machine.cpu;
    int64_t start = cpu->cycles;
    cpu->x = CT_NES_LANE_BYTES * lane;
    cpu->watcher = (ct_watcher){watch_lane, b};
    b->gave_back_at = 0;
    b->failed |= !ct_cpu6502_call(cpu, symbol(b, lane_routine(b, lane)), CYCLE_LIMIT);
    cpu->watcher = (ct_watcher){0};
    int64_t end = b->gave_back_at ? b->gave_back_at + b->give_back_cycles : cpu->cycles;
    // A player of notes may have a return of its own to make afterwards.
    int returns = b->gave_back_at && !b->image->effects->record_bytes ? 2 * CALL_CYCLES + 2 : 0;
    int cycles = ct_crossings_take(&b->console.crossings, (int)(end - start) - CALL_CYCLES + returns);
    b->lanes[lane] = MAX(b->lanes[lane], cycles);
    if (b->gave_back_at)
        b->endings[lane] = MAX(b->endings[lane], cycles - b->give_back_cycles);
}

// The ways to the other kinds' routines are cut short, unless this kind shares one.
static void choose_expansion_give_back(bench *b, int lane) {
    const ct_nes_expansion *expansion = &b->image->expansion;
    int own = (int)(expansion->lanes[lane - CT_APU_TONES].group - expansion->groups), count = 0;
    ct_known_cost known[MOST_KNOWN_COSTS];
    for (int group = 0; group < expansion->group_count; group++) {
        for (const char *const *routine = CT_NES_KIND_ROUTINES; *routine; routine++) {
            int address = group_symbol(b->image, group, *routine);
            if (address != group_symbol(b->image, own, *routine))
                known[count++] = (ct_known_cost){address, 0};
            else if (g_str_equal(*routine, "load"))
                known[count++] = (ct_known_cost){address, ct_nes_load_cycles(b->image, own)};
        }
    }
    b->give_back = symbol(b, "probe_end_expansion_effect");
    b->give_back_cycles = longest_path(b, "probe_end_expansion_effect", known, count);
}

static void choose_give_back(bench *b, int lane) {
    if (lane >= CT_APU_TONES && lane < b->image->needs.sample_lane) {
        choose_expansion_give_back(b, lane);
        return;
    }
    const char *routine = lane < CT_APU_TONES ? "probe_end_effect" : "probe_give_back_samples";
    b->give_back = lane > b->image->needs.sample_lane ? 0 : symbol(b, routine);
    // The noise is never retuned.
    ct_known_cost tone = {symbol(b, "probe_retune"), 0};
    int known_count = lane == CT_NOISE && ct_nes_image_has_all_regions(b->image) ? 1 : 0;
    b->give_back_cycles = b->give_back ? longest_path(b, routine, &tone, known_count) : 0;
}

static void measure_effect(bench *b, int effect, ct_region region, int lane) {
    int track = (int)b->image->soundtrack->songs->len + effect, ticks = b->image->effects->skips[track].ticks;
    const ct_timeline *timeline = &b->image->tracks[track].song->timeline;
    // A loop meets the extra ticks of a player of notes in each of six phases.
    int frames = MAX(ticks, ct_timeline_frames(timeline)) + 6 * ct_timeline_loop_frames(timeline) + 2;
    b->failed |= ct_nes_call(&b->console, "ct_init", (int)region, 0).fault ||
                 ct_nes_call(&b->console, "ct_play_effect", effect, CT_NES_TOP_PRIORITY).fault;
    uint8_t *wait = variable(b, "ct_effect_wait", lane);
    const uint8_t *owner = variable(b, "ct_owner", lane);
    // As in the mixer, the lane is served when its wait goes below zero.
    for (int frame = 0; frame < frames && *owner && !b->failed; frame++) {
        *wait -= 1;
        if (*wait > INT8_MAX)
            serve(b, lane);
    }
}

static void measure_lane(bench *b, int lane) {
    for (int region = 0; region < ct_nes_image_regions(b->image); region++)
        for (int effect = 0; effect < (int)b->image->soundtrack->effects->len; effect++)
            measure_effect(b, effect, region, lane);
    if (lane <= CT_PULSE2 && b->image->needs.modes.smooth && b->image->options.compat & CT_LIKE_FAMISTUDIO)
        b->lanes[lane] += SMOOTH_STEP_CYCLES;
    b->failed |= ct_nes_call(&b->console, "ct_stop_effect", CT_NES_EVERY_EFFECT, 0).fault != NULL;
    serve(b, lane);
}

// The longest path through ct_update, with the music and the lanes' routines taking no time.
static int cycles_between_players(bench *b) {
    bool tests_counter = ct_nes_image_variable(b->image, "ct_counter") >= 0;
    int clock_cycles = CLOCK_CYCLES + (tests_counter ? COUNTER_TEST_CYCLES : 0);
    int clocks = 0;
    for (int track = 0; track < ct_soundtrack_tracks(b->image->soundtrack); track++)
        if (b->image->tracks[track].song->is_effect)
            clocks = MAX(clocks, b->image->tracks[track].most_clocks);
    const ct_known_cost known[] = {
        {symbol(b, "probe_music"), 0},
        {symbol(b, "probe_request_expansion"),
         REQUEST_CYCLES + REQUEST_VOICE_CYCLES * b->image->expansion.count},
        {symbol(b, "probe_serve_expansion"), SERVE_CYCLES + SERVE_VOICE_CYCLES * b->image->expansion.count},
        {symbol(b, "probe_give_back"), 0},
        {symbol(b, "probe_serve_voice"), 0},
        {symbol(b, "probe_serve_noise"), 0},
        {symbol(b, "probe_serve_samples"), 0},
        {symbol(b, "probe_serve_clocks"), 0},
        {symbol(b, "probe_repeat_clocks"), REPEAT_CLOCKS_CYCLES + clock_cycles * clocks}};
    return longest_path(b, "ct_update", known, G_N_ELEMENTS(known));
}

bool ct_nes_bound_mixer(const ct_nes_image *image, ct_mixer_bound *bound, ct_diags *diags) {
    bench b = {.image = image};
    ct_nes_console_init(&b.console, image, 0);
    if (image->program.is_movable)
        b.console.crossings.machine = &b.console.machine;
    uint64_t effect_lanes = image->needs.effect_lanes;
    int tones = ct_nes_image_tones(image);
    *bound = (ct_mixer_bound){.around = cycles_between_players(&b)};
    for (int lane = 0; lane < tones + 2; lane++) {
        if (lane < tones || ct_has_lane(effect_lanes, lane)) {
            choose_give_back(&b, lane);
            b.lanes[lane] = b.give_back_cycles + (lane == CT_NOISE ? NOISE_JUMP_CYCLES : 0);
        }
        // Where any expansion voice has effects, all of them are served through the effects' player.
        if (ct_has_lane(effect_lanes, lane) ||
            (lane >= CT_APU_TONES && lane < tones && image->needs.has_expansion_effects))
            measure_lane(&b, lane);
        bound->around += b.lanes[lane];
    }
    for (int voice = 0; voice < CT_APU_TONES; voice++)
        bound->parked[voice] = b.endings[voice] + PARKING_CYCLES - b.lanes[voice];
    bound->around_two_ticks = bound->around;
    if (symbol(&b, "probe_at_light_tick")) {
        ct_known_cost tick = {symbol(&b, "probe_one_tick"), 0};
        bound->around_two_ticks +=
            longest_path(&b, "probe_at_light_tick", &tick, 1) - symbol(&b, "probe_second_tick_saving");
    }
    return !b.failed ||
           ct_error(diags,
                    "internal error: the driver's peak cannot be bounded; please report this with the input");
}
