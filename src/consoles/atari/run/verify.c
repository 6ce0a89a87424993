#include "consoles/atari/run/verify.h"

#include "build/flow_walk.h"
#include "consoles/atari/run/check.h"

// How long a track that has ended is listened to. An idle channel's countdown comes round within this.
enum { AFTER_FRAMES = 2 * CT_TIA_LONGEST_STEP + 2 };

static const ct_tia_voicing BOTH = {{0, 1}};

// The intro and the loop, and then the loop again, which the driver may enter in another state.
static bool check_frames(ct_tia_check *check, ct_tia_voicing voicing, bool counts) {
    const ct_timeline *timeline = &check->song->timeline;
    int frames = ct_timeline_frames(timeline);
    for (int elapsed = 0; elapsed < frames + ct_timeline_loop_frames(timeline) + AFTER_FRAMES; elapsed++)
        if (!ct_tia_check_frame(check, ct_timeline_frame_at(timeline, elapsed), voicing,
                                counts && elapsed < frames + ct_timeline_loop_frames(timeline)))
            return false;
    return true;
}

// Seed 0 takes the way of seed 1, and costs the driver a step more.
static bool steer(void *context, int entry, int intensity, int seed) {
    ct_tia_check *check = context;
    ct_tia_seed(&check->console, seed == 1 ? 0 : seed);
    ct_tia_set_intensity(&check->console, intensity);
    if (entry != CT_NO_ENTRY)
        ct_tia_go_to(&check->console, check->first_entry + entry);
    check->is_between_sections = true;
    return true;
}

static bool start(void *context) {
    ct_tia_check *check = context;
    check->is_between_sections = false;
    return ct_tia_check_call(check, ct_tia_start_song(&check->console, check->number), 0,
                             &check->costs->start_cycles);
}

static bool check_ending(ct_tia_check *check) {
    return !ct_tia_song_plays(&check->console) || ct_tia_check_fail(check, 0, "the song does not end");
}

static bool play_frame(void *context, int frame, bool counts, bool over) {
    ct_tia_check *check = context;
    bool is_spare = check->is_between_sections;
    check->is_between_sections = false;
    return is_spare || (ct_tia_check_frame(check, frame, BOTH, counts) && (!over || check_ending(check)));
}

// The walk steers before a section's last frame, and this driver decides after it. So the walk is shown
// sections with a spare frame at the end, which is not played.
static bool check_flow(ct_tia_check *check) {
    ct_song shown = *check->song;
    g_autoptr(GArray) sections = g_array_copy(shown.flow->sections);
    shown.flow = &(ct_flow){shown.flow->nodes, sections, shown.flow->entries};
    for (int section = 0; section < (int)sections->len; section++)
        ct_flow_section_at(shown.flow, section)->to++;
    return ct_walk_flow(
        &(ct_flow_player){&shown, check, &check->console, sizeof check->console, steer, start, play_frame});
}

static bool check_song(ct_tia_check *check) {
    const ct_song *song = check->song;
    if (!(song->flow ? check_flow(check)
                     : start(check) && check_frames(check, BOTH, true) &&
                           (song->timeline.loops || check_ending(check))))
        return false;
    ct_tia_voicing silence = {{CT_TIA_SILENT, CT_TIA_SILENT}};
    check->number = -1;
    return start(check) && ct_tia_check_sound(check, 0, silence) &&
           ct_tia_check_frame(check, 0, silence, false);
}

// `used` has a bit for each channel of the timeline that sounds.
static bool check_firing(ct_tia_check *check, int number, int used, int channel, bool if_idle) {
    ct_tia_console *console = &check->console;
    ct_tia_voicing voicing = {{CT_TIA_SILENT, CT_TIA_SILENT}};
    voicing.of[channel] = used == 2;
    voicing = used == 3 ? BOTH : voicing;
    ct_tia_console_init(console, console->program, NULL);
    int cycles =
        if_idle ? ct_tia_fire_if_idle(console, number) : ct_tia_fire_effect(console, number, channel);
    if (!ct_tia_check_call(check, cycles, 0, &check->costs->start_cycles) ||
        !ct_tia_check_sound(check, 0, voicing) || !check_frames(check, voicing, !channel))
        return false;
    return check->song->timeline.loops || !(ct_tia_has_effect(console, 0) || ct_tia_has_effect(console, 1)) ||
           ct_tia_check_fail(check, 0, "the effect does not give its channel back");
}

// The slowest frame is the one in which both channels take the same slow step.
static bool check_in_unison(ct_tia_check *check, int first_step, int voice) {
    ct_tia_console *console = &check->console;
    ct_tia_console_init(console, console->program, NULL);
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++)
        ct_tia_machine_call(&console->machine, console->program->symbols[CT_TIA_LOAD], channel, first_step);
    return check_frames(check, (ct_tia_voicing){{voice, voice}}, false);
}

static bool check_effect(ct_tia_check *check, int number) {
    const ct_tia_program *program = check->console.program;
    const uint8_t *firsts = program->effects.of[number].firsts;
    int used = ct_voices_used(check->song, CT_TIA_CHANNELS);
    return check_firing(check, number, used, 0, false) && check_firing(check, number, used, 1, false) &&
           (!program->symbols[CT_TIA_PLAY_IF_IDLE] || check_firing(check, number, used, 1, true)) &&
           check_in_unison(check, firsts[0], used == 2) &&
           (!firsts[1] || check_in_unison(check, firsts[1], 1));
}

static bool check_track(ct_tia_check *check, const ct_tia_program *program, const ct_soundtrack *soundtrack,
                        int track, ct_costs *costs) {
    int effect = track - (int)soundtrack->songs->len;
    check->song = ct_soundtrack_track(soundtrack, track);
    check->costs = ct_track_costs(costs, track);
    check->number = track;
    check->first_entry = ct_first_entry(soundtrack, track);
    ct_tia_console_init(&check->console, program, NULL);
    if (!(effect < 0 ? check_song(check) : check_effect(check, effect)))
        return false;
    check->costs->mean_cycles = (int)((check->total_cycles + check->frames / 2) / MAX(check->frames, 1));
    costs->stack_bytes = MAX(costs->stack_bytes, check->stack_bytes);
    return true;
}

// With no song and no effect, and no page crossed.
static int idle_cycles(const ct_tia_program *program) {
    ct_tia_console idle;
    ct_tia_console_init(&idle, program, NULL);
    int cycles = ct_tia_run_frame(&idle, 0);
    return cycles - idle.machine.crossed;
}

bool ct_tia_verify(const ct_tia_program *program, const ct_soundtrack *soundtrack, ct_costs *costs,
                   int *steady_peak, ct_diags *diags) {
    int songs = (int)soundtrack->songs->len, tracks = ct_soundtrack_tracks(soundtrack);
    g_clear_pointer(&costs->tracks, g_array_unref);
    *costs = (ct_costs){.driver_bytes = ct_tia_program_bytes(program) - program->listing.data_bytes,
                        .data_bytes = program->listing.data_bytes,
                        .ram_bytes = program->ram_bytes,
                        .zero_page_bytes = program->ram_bytes,
                        .mixes = soundtrack->effects->len,
                        .branches = program->symbols[CT_TIA_NODE],
                        .tracks = g_array_new(false, true, sizeof(ct_song_costs))};
    g_array_set_size(costs->tracks, tracks);
    // The effects go first, as the songs' bounds need their costs.
    for (int track = songs; track < tracks; track++)
        if (!check_track(&(ct_tia_check){.diags = diags}, program, soundtrack, track, costs))
            return false;
    *steady_peak = ct_worst_cycles(costs);
    int effects_cycles = costs->mixes ? *steady_peak - idle_cycles(program) : 0;
    for (int track = 0; track < songs; track++) {
        ct_tia_check check = {.diags = diags, .effects_cycles = effects_cycles};
        if (!check_track(&check, program, soundtrack, track, costs))
            return false;
        *steady_peak = MAX(*steady_peak, check.steady_peak);
    }
    // An effect may play over any song.
    for (int track = songs, worst = ct_worst_cycles(costs); track < tracks; track++)
        ct_track_costs(costs, track)->bound_cycles = worst;
    return true;
}
