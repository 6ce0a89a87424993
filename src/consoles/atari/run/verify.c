// Verifies each track alone, with the shared loop, and bounds an update's cycles.
//
// An effect is tried on each channel, and on both at once, which is its slowest case. For a song, a frame
// that may be the slowest is run again from a copy of the console, with each pair of the effects' slowest
// states on the two channels. So the bound is measured, and holds for any effects.
#include "consoles/atari/atari.h"

#include "build/verify.h"
#include "consoles/atari/run/console.h"

// How long a track is listened to after its end. An idle channel's countdown comes round within this.
enum { AFTER_FRAMES = 2 * CT_TIA_LONGEST_STEP + 2 };

enum { SILENT = -1, NO_SONG = -1 };

typedef struct {
    ct_tia_console *console;
    int voices[CT_TIA_CHANNELS]; // the timeline's voice that each channel is to play, or SILENT
    int bend;                    // that both channels are to be heard with
    bool counts;                 // this playing of the track goes into its mean
    int effects_cycles;          // the most that effects add to an update without music; 0 for an effect
    // The peak, with any effects, of the frames in which no section starts: in this track, and in all so far.
    int steady_peak, worst_steady_peak;
} run;

// ---- Frames ----

// Resets the console, for a playing of the track in which the channels have these voices.
static void prepare(ct_verifier *v, int first_voice, int second_voice, bool counts) {
    run *r = v->context;
    ct_verify_reset(v);
    r->voices[0] = first_voice;
    r->voices[1] = second_voice;
    r->counts = counts;
    r->bend = 0;
}

static void revise(ct_verifier *v, ct_cell *wanted, const ct_cell *heard) {
    (void)heard;
    const run *r = v->context;
    ct_cell cells[] = {wanted[0], wanted[1]};
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++)
        wanted[channel] = r->voices[channel] == SILENT ? (ct_cell){0}
                                                       : ct_tia_bent_cell(cells[r->voices[channel]], r->bend);
}

// The ending counts as a section.
static bool starts_section(const ct_song *song, int frame) {
    for (int section = 0; song->flow && section < (int)song->flow->sections->len; section++)
        if (frame == ct_flow_section_at(song->flow, section)->from)
            return true;
    return song->flow && frame == ct_timeline_frames(&song->timeline) - 1;
}

// Raises `*slowest` to the most that an update from `before` can take with any effects.
static bool try_with_effects(ct_verifier *v, const ct_tia_console *before, int *slowest) {
    const uint8_t *states = before->program->slow_states;
    for (int first = 0; first < CT_TIA_SLOW_STATES; first++) {
        for (int second = 0; second < CT_TIA_SLOW_STATES; second++) {
            if (!states[first] || !states[second])
                continue;
            ct_tia_console copy = *before;
            copy.base.sink = (ct_write_sink){0};
            ct_tia_end_step(&copy, 0, states[first]);
            ct_tia_end_step(&copy, 1, states[second]);
            ct_call_result update = ct_tia_update(&copy);
            *slowest = MAX(*slowest, ct_slowest_cycles(update));
            if (!ct_verify_note(v, update))
                return false;
        }
    }
    return true;
}

static bool has_ended(const ct_verifier *v) {
    return !ct_tia_song_plays((const ct_tia_console *)v->machine) ||
           ct_verify_fail(v, "the song does not end");
}

// The cue is taken in every frame, so it must be that frame's own.
static bool check_cue(ct_verifier *v) {
    const run *r = v->context;
    if (!r->console->program->symbols[CT_TIA_TAKE_CUE])
        return true;
    bool is_stopped = r->voices[0] == SILENT && r->voices[1] == SILENT;
    bool passes_cues = !v->song->is_effect && !v->at.is_over && !is_stopped;
    int wanted = passes_cues ? ct_cue_at(v->song->cues, v->at.frame) : 0;
    ct_call_result taken = ct_tia_take_cue(r->console);
    return ct_verify_note(v, taken) &&
           (taken.value == wanted || ct_verify_fail(v, "the driver gives the wrong cue"));
}

static bool check_frame(ct_verifier *v) {
    run *r = v->context;
    bool is_first_choice = !v->tally.counted_frames && r->console->program->symbols[CT_TIA_NODE];
    bool is_steady = !is_first_choice && !starts_section(v->song, v->at.frame);
    ct_tia_console before = *r->console;
    v->at.counts &= r->counts;
    if (!ct_verify_frame(v) || !check_cue(v))
        return false;
    // Effects add less to music than to silence, as they spare it its writes. So few frames need to be tried.
    int *bound = &v->tally.costs.bound_cycles, slowest = ct_slowest_cycles(v->update);
    int to_beat = is_steady ? r->steady_peak : *bound;
    if (r->effects_cycles && slowest + r->effects_cycles > to_beat && !try_with_effects(v, &before, &slowest))
        return false;
    *bound = MAX(*bound, slowest);
    if (is_steady)
        r->steady_peak = MAX(r->steady_peak, slowest);
    return !v->at.is_over || !v->song->flow || has_ended(v);
}

// ---- Tracks ----

// At the end the song is stopped, which must silence it at once.
static bool check_song(ct_verifier *v) {
    run *r = v->context;
    prepare(v, 0, 1, true);
    r->steady_peak = 0;
    bool ends = !v->song->flow && !v->song->timeline.loops;
    if (!ct_verify_track(v) || (ends && !has_ended(v)))
        return false;
    r->voices[0] = r->voices[1] = SILENT;
    bool fine = ct_verify_note_start(v, ct_machine_call(v->machine, CT_CALL_PLAY, NO_SONG, 0)) &&
                ct_verify_sound(v) && ct_verify_step(v, (ct_checked_frame){0});
    r->worst_steady_peak = MAX(r->worst_steady_peak, r->steady_peak);
    return fine;
}

// A way to start an effect. Both channels have the bend whatever the call, and only ct_play_bent may heed it.
typedef struct {
    ct_tia_symbol call;
    int channel, bend;
} firing;

static const firing FIRINGS[] = {{CT_TIA_PLAY, 0, 5},
                                 {CT_TIA_PLAY, 1, -5},
                                 {CT_TIA_PLAY_IF_IDLE, 1, 5},
                                 {CT_TIA_PLAY_BENT, 0, 5},
                                 {CT_TIA_PLAY_BENT, 1, CT_TIA_SLOWEST_BEND}};

// An effect sounds from the call on, before any update.
static bool check_firing(ct_verifier *v, int number, firing how) {
    run *r = v->context;
    int voices[] = {SILENT, SILENT};
    voices[how.channel] = ct_tia_first_voice(v->song);
    bool takes_both = ct_tia_takes_both_channels(v->song);
    prepare(v, takes_both ? 0 : voices[0], takes_both ? 1 : voices[1],
            how.channel == 0 && how.call == CT_TIA_PLAY);
    ct_tia_set_bend(r->console, 0, how.bend);
    ct_tia_set_bend(r->console, 1, how.bend);
    r->bend = how.call == CT_TIA_PLAY_BENT ? how.bend : 0;
    // ct_play_if_idle must find the channel by itself.
    int x = how.call == CT_TIA_PLAY_IF_IDLE ? 1 - how.channel : how.channel;
    ct_call_result fired = ct_tia_call(r->console, how.call, x, r->console->program->effects[number].number);
    if (!ct_verify_note_start(v, fired) || !ct_verify_sound(v) || !ct_verify_play_through(v))
        return false;
    return v->song->timeline.loops ||
           !(ct_tia_has_effect(r->console, 0) || ct_tia_has_effect(r->console, 1)) ||
           ct_verify_fail(v, "the effect does not give its channel back");
}

// The slowest frame is the one in which both channels take the same slow step, with the slowest bend.
static bool check_in_unison(ct_verifier *v, int first_step, int voice) {
    run *r = v->context;
    prepare(v, voice, voice, false);
    if (r->console->program->symbols[CT_TIA_BEND])
        r->bend = CT_TIA_SLOWEST_BEND;
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++) {
        ct_tia_bend_slowest(r->console, channel);
        ct_tia_call(r->console, CT_TIA_LOAD, channel, first_step);
    }
    return ct_verify_play_through(v);
}

static bool check_effect(ct_verifier *v) {
    const ct_tia_program *program = v->machine->program;
    int number = v->track - (int)v->machine->soundtrack->songs->len;
    const uint8_t *firsts = program->effects[number].firsts;
    for (size_t i = 0; i < G_N_ELEMENTS(FIRINGS); i++)
        if (program->symbols[FIRINGS[i].call] && !check_firing(v, number, FIRINGS[i]))
            return false;
    return check_in_unison(v, firsts[0], ct_tia_first_voice(v->song)) &&
           (!firsts[1] || check_in_unison(v, firsts[1], 1));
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
    g_autoptr(ct_machine) machine = ct_machine_new(&ct_tia_machine_kind, program, soundtrack);
    run r = {.console = (ct_tia_console *)machine};
    ct_verifier v = {machine, diags, &r, AFTER_FRAMES, .tries_seed_zero = true};
    v.check_frame = check_frame;
    v.revise = revise;
    // The effects go first, as the songs' bounds need their costs.
    v.check_track = check_effect;
    if (!ct_verify_tracks(&v, songs, tracks, costs))
        return false;
    r.worst_steady_peak = ct_worst_cycles(costs);
    // An idle update has no song and no effect, and is taken to cross no page.
    ct_tia_console idle = ct_tia_new_console(program);
    int idle_cycles = ct_tia_update(&idle).cycles;
    r.effects_cycles = costs->mixes ? ct_worst_cycles(costs) - (idle_cycles - idle.crossed) : 0;
    v.check_track = check_song;
    if (!ct_verify_tracks(&v, 0, songs, costs))
        return false;
    *steady_peak = r.worst_steady_peak;
    // An effect may play over any song.
    for (int track = songs, worst = ct_worst_cycles(costs); track < tracks; track++)
        ct_track_costs(costs, track)->bound_cycles = worst;
    return true;
}
