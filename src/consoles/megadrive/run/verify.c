// A song is verified sample by sample, and not frame by frame. The driver's writes to the DAC go into a
// queue. The verifier decodes the stream itself, takes a sample from the queue for each of its own, and runs
// a frame whenever the queue is empty. For the shared walk of the flow, each section counts as two frames:
// its body, and the tail in which the game can still steer what follows.
//
// Effects on the PSG are verified by the shared loop against the model of effects_model.c, and sampled ones
// against that of sampled_model.c.
#include "consoles/megadrive/run/verify.h"

#include "build/flow_walk.h"
#include "build/verify.h"
#include "consoles/megadrive/effects/effects.h"

enum { QUEUE_SAMPLES = 4096, JOIN_BYTES = 64, MOST_SILENT_FRAMES = 6, ENDING_FRAMES = 12, BUSY_FRAMES = 24 };

// The most that a game's steering adds to any update that polls the Z80: 22 cycles in ct_update to find that
// it is due, 11 to take the ticket back, and 22 to forget an entry.
enum { STEERING_CYCLES = 55 };

static const double LONGEST_GAP = 2;

// ---- Songs ----

// This is saved and restored along with the machine.
typedef struct {
    struct {
        uint8_t value;
        int clocks; // since the one before
    } queue[QUEUE_SAMPLES];
    int64_t written, read, last_write;
    int level; // that the decoder has
} playback;

typedef struct {
    const md_image *image;
    const md_stream *stream;
    md_hearing *hearing;
    int frame; // of the song's timeline, at which the present span starts
} run;

static void hear(void *verifier, ct_chip_write write) {
    playback *p = ((ct_verifier *)verifier)->state;
    if (write.chip != &ct_dac_chip)
        return;
    p->queue[p->written % QUEUE_SAMPLES].value = write.value;
    p->queue[p->written % QUEUE_SAMPLES].clocks =
        p->written ? (int)MIN(write.time - p->last_write, INT_MAX) : 0;
    p->written++;
    p->last_write = write.time;
}

static bool fail(const ct_verifier *v, const char *what) {
    g_autofree char *problem =
        g_strdup_printf("%s, near sample %" G_GINT64_FORMAT, what, ((playback *)v->state)->read);
    return ct_verify_fail(v, problem);
}

// The Z80 goes on after the update, and may fault then.
static bool run_frame(ct_verifier *v) {
    md_console *console = (md_console *)v->machine;
    if (!ct_verify_update(v))
        return false;
    md_next_frame(console);
    return ct_verify_note(v, md_result(console, 0));
}

// `original` is the sample as it was given to the encoder.
static bool expect_sample(ct_verifier *v, int original) {
    const run *r = v->context;
    playback *p = v->state;
    for (int frames = 0; p->read == p->written; frames++) {
        if (frames == MOST_SILENT_FRAMES)
            return fail(v, "the driver has stopped");
        if (!run_frame(v))
            return false;
    }
    int clocks = p->queue[p->read % QUEUE_SAMPLES].clocks;
    double gap = (double)clocks * MD_ROUND_SCALE / CT_MD_Z80_CLOCKS / r->stream->round;
    if (p->queue[p->read % QUEUE_SAMPLES].value != p->level)
        return fail(v, "the driver plays another sample than the encoder meant");
    if (gap > LONGEST_GAP && !md_may_stall(r->image))
        return fail(v, "the driver leaves a gap");
    p->read++;
    md_hearing *hearing = r->hearing;
    hearing->longest_gap = MAX(hearing->longest_gap, gap);
    if (v->at.counts) {
        double wanted = (double)original / CT_LEVEL_STEP, error = p->level - CT_SILENT_LEVEL - wanted;
        hearing->fidelity.signal += wanted * wanted;
        hearing->fidelity.noise += error * error;
        hearing->samples++;
        hearing->seconds +=
            clocks ? (double)clocks / ct_md_clock_hz(v->machine->region) : 1 / r->stream->rate_hz;
    }
    return true;
}

// `from` and `to` count bytes from the span's start.
static bool expect_span(ct_verifier *v, const md_span *span, size_t from, size_t to) {
    run *r = v->context;
    playback *p = v->state;
    v->at.frame = r->frame = span->frame;
    if (!from)
        p->level = span->level;
    size_t code_samples = md_code_samples(r->stream);
    for (size_t sample = code_samples * from; sample < code_samples * to; sample++) {
        p->level = md_decode_sample(r->stream, span, sample, p->level);
        if (!expect_sample(v, md_samples_at(r->stream, span->original)[sample]))
            return false;
        if (v->at.counts && sample % QUEUE_SAMPLES == 0)
            ct_progress_report(r->image->settings.progress, "verifying",
                               (int)(span->original + sample / code_samples), (int)r->stream->tape_bytes);
    }
    return true;
}

// Of a body that has been heard before, only the first bytes are needed, for the join.
static bool expect_section(ct_verifier *v, const md_stream *stream, const ct_flow_section *section,
                           bool is_tail) {
    const md_span *last = md_span_at(stream, section->to - 1);
    size_t last_bytes = last->to - last->from, tail = last_bytes - MIN(last_bytes, MD_SHORTEST_SPAN);
    if (is_tail)
        return expect_span(v, last, tail, last_bytes);
    for (const md_span *span = md_span_at(stream, section->from); span <= last; span++) {
        if (!v->at.counts)
            return expect_span(v, span, 0, MIN(JOIN_BYTES, span->to - span->from));
        if (!expect_span(v, span, 0, span == last ? tail : span->to - span->from))
            return false;
    }
    return true;
}

static bool expect_end(ct_verifier *v) {
    md_console *console = (md_console *)v->machine;
    const playback *p = v->state;
    for (int frame = 0; frame < ENDING_FRAMES || (frame < 2 * ENDING_FRAMES && md_is_playing(console));
         frame++)
        if (!run_frame(v))
            return false;
    return (p->read == p->written && !md_is_playing(console)) || fail(v, "the song does not end");
}

// The walk's frame is half of a section, or the ending.
static bool check_half_section(ct_verifier *v) {
    const run *r = v->context;
    int section = v->at.frame / 2;
    bool is_tail = v->at.frame % 2;
    v->at.frame = r->frame;
    if (section == (int)r->stream->flow->sections->len)
        return v->at.is_over || expect_end(v);
    return expect_section(v, r->stream, ct_flow_section_at(r->stream->flow, section), is_tail);
}

// Puts off the next poll of the Z80, so that the update does all but that.
static int update_without_polling(md_console *console) {
    uint32_t wait = md_symbol_value(console->image, "ct_ram") + md_symbol_value(console->image, "wait");
    console->machine.ram[wait - CT_MD_RAM] = INT8_MAX;
    return md_call(console, "ct_update", 0, 0);
}

// What ramps, envelopes and a new speed add to a frame at most. A paused song's frames do nothing else.
static int measure_mixing(md_console *console, int track) {
    md_call(console, "ct_asm_play", track, 0);
    md_call(console, "ct_pause", 0, 0);
    update_without_polling(console);
    int idle = update_without_polling(console), most = 0;
    md_call(console, "ct_asm_set_volume_envelope", md_symbol_value(console->image, "ct_tremolo"), 0);
    md_call(console, "ct_asm_set_speed_envelope", md_symbol_value(console->image, "ct_vibrato"), 0);
    for (int frames = 1; frames <= BUSY_FRAMES; frames++) {
        md_call(console, "ct_asm_play", track, 0);
        md_call(console, "ct_asm_fade_out", frames, 0);
        md_call(console, "ct_asm_rev_down", frames, 0);
        for (int frame = 0; frame < frames; frame++) {
            int cycles = update_without_polling(console);
            most = MAX(most, cycles);
        }
    }
    return most - idle;
}

// A new seed takes the first segment back and names it again, which the song alone leaves to ct_play.
static int measure_first_segment(md_console *console, int track) {
    md_call(console, "ct_asm_play", track, 0);
    update_without_polling(console); // settles the mix, which is measured apart
    int most = 0;
    for (int frame = 0; frame < MOST_SILENT_FRAMES; frame++) {
        md_call(console, "ct_asm_seed", frame, 0);
        int cycles = md_call(console, "ct_update", 0, 0);
        most = MAX(most, cycles);
        md_next_frame(console);
    }
    return most;
}

static bool check_song(ct_verifier *v) {
    run *r = v->context;
    md_console *console = (md_console *)v->machine;
    r->stream = md_stream_at(r->image, v->track);
    r->frame = 0;
    ct_verify_reset(v);
    v->machine->sink = (ct_write_sink){hear, v};
    int sections = (int)r->stream->flow->sections->len;
    g_autoptr(GArray) halves = g_array_new(false, false, sizeof(ct_flow_section));
    for (int i = 0; i < sections; i++)
        g_array_append_vals(halves, &(ct_flow_section){2 * i, 2 * i + 2}, 1);
    ct_flow flow = {r->stream->flow->nodes, halves, r->stream->flow->entries};
    if (!ct_verify_call(v, CT_CALL_INIT, 0, 0))
        return false;
    console->machine.setup.hears_rests = false;
    ((playback *)v->state)->written = 0;
    if (!ct_walk_flow(v, &flow, 2 * sections))
        return false;
    int first_segment = measure_first_segment(console, v->track);
    v->tally.costs.bound_cycles =
        MAX(v->tally.costs.peak_cycles, first_segment) + STEERING_CYCLES + measure_mixing(console, v->track);
    v->tally.stack_bytes = MAX(v->tally.stack_bytes, console->machine.stack_bytes);
    return true;
}

bool md_verify_songs(const md_image *image, ct_costs *costs, md_hearing *hearing, ct_diags *diags) {
    g_autoptr(ct_machine) machine = ct_machine_new(&md_machine_kind, image, image->soundtrack);
    run r = {image, .hearing = hearing};
    ct_verifier v = {machine, diags, &r, .rounds_mean_down = true, .own_bytes = sizeof(playback)};
    v.check_track = check_song;
    v.check_frame = check_half_section;
    for (int song = 0; song < (int)image->streams->len; song++)
        if (md_streams_song(image, song) && !ct_verify_tracks(&v, song, song + 1, costs))
            return false;
    return true;
}

// ---- Effects ----

typedef struct {
    md_effects_model model;
    md_sampled_model samples;
    bool hears_psg;  // the console and its listener have been set up for that
    int idle_cycles; // of an update without any
} effects_run;

static void ask_model(ct_verifier *v, ct_cell *wanted, const ct_cell *heard) {
    (void)heard;
    md_model_play_frame(&((effects_run *)v->context)->model, wanted);
}

static void hear_sampled_effect(void *verifier, ct_chip_write write) {
    effects_run *r = ((ct_verifier *)verifier)->context;
    int levels[MD_MOST_EFFECT_VOICES] = {0};
    if (write.chip != &ct_dac_chip)
        return;
    md_model_next_levels(&r->samples, ((md_console *)((ct_verifier *)verifier)->machine)->machine.z80_time,
                         levels);
    if (write.value != md_mix(CT_SILENT_LEVEL, levels))
        r->samples.problem = "the driver plays another sample than the encoder meant";
}

// Over silence, to its end or into its loop's second pass.
static bool check_sampled_effect(ct_verifier *v, int number, int priority) {
    effects_run *r = v->context;
    md_console *console = (md_console *)v->machine;
    const md_sampled_effect *effect = md_sampled_effect_at(console->image, number);
    const md_sampled_voice *voice = r->samples.voices;
    md_sampled_model_init(&r->samples, console);
    v->machine->sink = (ct_write_sink){hear_sampled_effect, v};
    md_model_play_sample(&r->samples, number, priority);
    bool fine =
        ct_verify_note_start(v, md_result(console, md_call(console, "ct_asm_play_effect", number, priority)));
    v->at.counts = true;
    for (int after = 0; fine && !r->samples.problem && after < ENDING_FRAMES; v->at.frame++) {
        fine = run_frame(v);
        after += voice->has_looped || voice->sample >= 2 * (int64_t)effect->count;
    }
    v->at.frame = 0;
    return fine && (!r->samples.problem || ct_verify_fail(v, r->samples.problem));
}

// The PSG's effects follow each other on one console, and each is stopped at its end.
static bool check_effect(ct_verifier *v) {
    effects_run *r = v->context;
    int number = v->track - (int)v->machine->soundtrack->songs->len, priority = md_effect_priority(v->song);
    bool is_sampled = md_is_recorded(v->song);
    if (is_sampled || !r->hears_psg) {
        ct_verify_reset(v);
        ct_machine_call(v->machine, CT_CALL_INIT, 0, 0);
        r->idle_cycles = ct_machine_call(v->machine, CT_CALL_UPDATE, 0, 0).cycles;
        md_effects_model_init(&r->model, v->machine->soundtrack);
    }
    r->hears_psg = !is_sampled;
    if (is_sampled)
        return check_sampled_effect(v, number, priority);
    md_model_play_effect(&r->model, number, priority);
    md_console *console = (md_console *)v->machine;
    int cycles = md_call(console, "ct_asm_play_effect", number, priority);
    if (!ct_verify_note_start(v, md_result(console, cycles)) || !ct_verify_play_through(v))
        return false;
    md_model_stop_effect(&r->model, MD_EVERY_EFFECT);
    return ct_verify_call(v, CT_CALL_STOP_EFFECTS, 0, 0) && ct_verify_call(v, CT_CALL_UPDATE, 0, 0) &&
           ct_verify_sound(v);
}

bool md_verify_effects(const md_image *image, ct_costs *costs, ct_diags *diags) {
    int songs = (int)image->soundtrack->songs->len, tracks = ct_soundtrack_tracks(image->soundtrack);
    g_autoptr(ct_machine) machine = ct_machine_new(&md_machine_kind, image, &image->psg);
    effects_run r = {0};
    ct_verifier v = {
        machine, diags, &r, .rounds_mean_down = true, .check_track = check_effect, .revise = ask_model};
    if (!ct_verify_tracks(&v, songs, tracks, costs))
        return false;
    int most_added = 0;
    for (int track = songs; track < tracks; track++) {
        most_added = MAX(most_added, ct_track_costs(costs, track)->peak_cycles - r.idle_cycles);
        ct_track_costs(costs, track)->bound_cycles = r.idle_cycles;
    }
    for (int track = 0; track < tracks; track++)
        ct_track_costs(costs, track)->bound_cycles +=
            (CT_PSG_TONES + image->mixer.effect_voices) * most_added;
    return true;
}
