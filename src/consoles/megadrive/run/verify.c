// The flow is walked as if each section had two frames: its body, and the tail in which the game can still
// steer what follows.
#include "consoles/megadrive/run/verify.h"

#include "build/flow_walk.h"

enum {
    QUEUE_SAMPLES = 4096,
    GLIMPSE_BYTES = 64,
    MOST_SILENT_FRAMES = 6,
    ENDING_FRAMES = 12,
    BUSY_FRAMES = 24
};

// The most that a game's steering adds to any look at the Z80: 22 cycles in ct_update to find that it is due,
// 11 to take the ticket back, and 22 to forget an entry.
enum { STEERING_CYCLES = 55 };

static const double LONGEST_GAP = 2;

typedef struct {
    md_console console;
    struct {
        uint8_t value;
        int clocks; // since the one before
    } queue[QUEUE_SAMPLES];
    int64_t written, read, last_write;
    int level; // that the model has
} state;

typedef struct {
    state now;
    const md_stream *stream;
    int track;
    ct_diags *diags;
    md_hearing *hearing;
    ct_song_costs costs;
    int64_t cycles, frames;
    int frame; // of the song's timeline
    bool counts;
} verifier;

static void hear(void *context, int64_t time, uint8_t value) {
    state *now = context;
    now->queue[now->written % QUEUE_SAMPLES].value = value;
    now->queue[now->written % QUEUE_SAMPLES].clocks =
        now->written ? (int)MIN(time - now->last_write, INT_MAX) : 0;
    now->written++;
    now->last_write = time;
}

static bool fail(const verifier *v, const char *what) {
    return md_fail(v->stream, v->frame, v->diags,
                   "internal error: %s, near sample %" G_GINT64_FORMAT "; please report this", what,
                   v->now.read);
}

static bool run_frame(verifier *v) {
    md_console *console = &v->now.console;
    int cycles = md_call(console, "ct_update", 0, 0);
    md_next_frame(console);
    v->costs.peak_frame = cycles > v->costs.peak_cycles ? v->frame : v->costs.peak_frame;
    v->costs.peak_cycles = MAX(v->costs.peak_cycles, cycles);
    v->cycles += v->counts ? cycles : 0;
    v->frames += v->counts;
    if (console->machine.reads_in_blank)
        return fail(v, "the Z80 has read ROM in the vertical blank");
    return !console->machine.fault || fail(v, console->machine.fault);
}

static bool expect_sample(verifier *v, int original) {
    state *now = &v->now;
    for (int frames = 0; now->read == now->written; frames++)
        if (!(frames < MOST_SILENT_FRAMES ? run_frame(v) : fail(v, "the driver has stopped")))
            return false;
    int clocks = now->queue[now->read % QUEUE_SAMPLES].clocks;
    double gap = (double)clocks * MD_ROUND_SCALE / CT_MD_Z80_CLOCKS / v->stream->round;
    if (now->queue[now->read % QUEUE_SAMPLES].value != now->level)
        return fail(v, "the driver plays another sample than the encoder meant");
    if (gap > LONGEST_GAP && !md_may_stall(v->now.console.image))
        return fail(v, "the driver leaves a gap");
    now->read++;
    md_hearing *hearing = v->hearing;
    hearing->longest_gap = MAX(hearing->longest_gap, gap);
    if (v->counts) {
        double wanted = (double)original / CT_LEVEL_STEP, error = now->level - CT_SILENT_LEVEL - wanted;
        hearing->fidelity.signal += wanted * wanted;
        hearing->fidelity.noise += error * error;
        hearing->samples++;
        hearing->seconds += clocks ? (double)clocks / ct_md_clock_hz(v->now.console.machine.setup.region)
                                   : 1 / v->stream->rate_hz;
    }
    return true;
}

// `from` and `to` count from the span's start.
static bool expect_span(verifier *v, const md_span *span, size_t from, size_t to) {
    const md_stream *stream = v->stream;
    v->frame = span->frame;
    v->now.level = from ? v->now.level : span->level;
    for (size_t sample = 2 * from; sample < 2 * to; sample++) {
        int8_t delta =
            (sample % 2 ? stream->table.second : stream->table.first)[stream->bytes[span->from + sample / 2]];
        v->now.level = (uint8_t)(v->now.level + delta);
        if (!expect_sample(v, stream->samples[2 * span->original + sample]))
            return false;
        if (v->counts && sample % QUEUE_SAMPLES == 0)
            ct_progress_report(v->now.console.image->settings.progress, "verifying",
                               (int)(span->original + sample / 2), (int)stream->tape_bytes);
    }
    return true;
}

// A body that has been heard needs only a glimpse, for the join.
static bool expect_section(verifier *v, const ct_flow_section *section, bool is_tail) {
    const md_span *last = md_span_at(v->stream, section->to - 1);
    size_t last_bytes = last->to - last->from, tail = last_bytes - MIN(last_bytes, MD_SHORTEST_SPAN);
    if (is_tail)
        return expect_span(v, last, tail, last_bytes);
    for (const md_span *span = md_span_at(v->stream, section->from); span <= last; span++) {
        size_t bytes = span == last ? tail : span->to - span->from;
        if (!v->counts)
            return expect_span(v, span, 0, MIN(GLIMPSE_BYTES, span->to - span->from));
        if (!expect_span(v, span, 0, bytes))
            return false;
    }
    return true;
}

static bool expect_end(verifier *v) {
    for (int frame = 0;
         frame < ENDING_FRAMES || (frame < 2 * ENDING_FRAMES && md_is_playing(&v->now.console)); frame++)
        if (!run_frame(v))
            return false;
    return (v->now.read == v->now.written && !md_is_playing(&v->now.console)) ||
           fail(v, "the song does not end");
}

static bool play_frame(void *context, int frame, bool counts, bool over) {
    verifier *v = context;
    v->counts = counts;
    if (frame / 2 == (int)v->stream->flow->sections->len)
        return over || expect_end(v);
    return expect_section(v, ct_flow_section_at(v->stream->flow, frame / 2), frame % 2);
}

static bool steer(void *context, int entry, int intensity, int seed) {
    verifier *v = context;
    md_console *console = &v->now.console;
    if (!v->stream->song->flow)
        return true;
    md_call(console, "ct_asm_set_intensity", intensity, 0);
    md_call(console, "ct_asm_seed", seed, 0);
    if (entry != CT_NO_ENTRY)
        md_call(console, "ct_asm_go_to", ct_first_entry(console->image->soundtrack, v->track) + entry, 0);
    return true;
}

static bool start(void *context) {
    verifier *v = context;
    int cycles = md_call(&v->now.console, "ct_asm_play", v->track, 0);
    v->costs.start_cycles = MAX(v->costs.start_cycles, cycles);
    return true;
}

static bool walk(verifier *v) {
    ct_flow flow = *v->stream->flow;
    g_autoptr(GArray) sections = flow.sections = g_array_new(false, false, sizeof(ct_flow_section));
    ct_song outline = {.flow = &flow};
    ct_timeline_init(&outline.timeline, 1);
    for (int i = 0; i < (int)v->stream->flow->sections->len; i++)
        g_array_append_vals(sections, &(ct_flow_section){2 * i, 2 * i + 2}, 1);
    ct_append_clip(&outline.timeline, 0, 2 * (int)sections->len + 1, (ct_position){0});
    bool fine =
        ct_walk_flow(&(ct_flow_player){&outline, v, &v->now, sizeof v->now, steer, start, play_frame});
    ct_timeline_clear(&outline.timeline);
    return fine;
}

// Puts the next look at the Z80 off, so that the update does all but that.
static int update_without_looking(md_console *console) {
    uint32_t wait = md_symbol_value(console->image, "ct_ram") + md_symbol_value(console->image, "wait");
    console->machine.ram[wait - CT_MD_RAM] = INT8_MAX;
    return md_call(console, "ct_update", 0, 0);
}

// What ramps, envelopes and a new speed add to a frame at most. A paused song's frames do nothing else.
static int measure_mixing(md_console *console, int track) {
    md_call(console, "ct_asm_play", track, 0);
    md_call(console, "ct_pause", 0, 0);
    update_without_looking(console);
    int idle = update_without_looking(console), most = 0;
    md_call(console, "ct_asm_set_volume_envelope", md_symbol_value(console->image, "ct_tremolo"), 0);
    md_call(console, "ct_asm_set_speed_envelope", md_symbol_value(console->image, "ct_vibrato"), 0);
    for (int frames = 1; frames <= BUSY_FRAMES; frames++) {
        md_call(console, "ct_asm_play", track, 0);
        md_call(console, "ct_asm_fade_out", frames, 0);
        md_call(console, "ct_asm_rev_down", frames, 0);
        for (int frame = 0; frame < frames; frame++) {
            int cycles = update_without_looking(console);
            most = MAX(most, cycles);
        }
    }
    return most - idle;
}

// A new seed takes the first segment back and names it again, which the song alone leaves to ct_play.
static int measure_first_segment(md_console *console, int track) {
    md_call(console, "ct_asm_play", track, 0);
    update_without_looking(console); // settles the mix, which is measured apart
    int most = 0;
    for (int frame = 0; frame < MOST_SILENT_FRAMES; frame++) {
        md_call(console, "ct_asm_seed", frame, 0);
        int cycles = md_call(console, "ct_update", 0, 0);
        most = MAX(most, cycles);
        md_next_frame(console);
    }
    return most;
}

bool md_verify_songs(const md_image *image, ct_costs *costs, md_hearing *hearing, ct_diags *diags) {
    bool fine = true;
    for (int track = 0; track < (int)image->streams->len && fine; track++) {
        g_autofree verifier *v = g_new0(verifier, 1);
        *v = (verifier){.stream = md_stream_at(image, track), track, diags, hearing};
        md_console *console = &v->now.console;
        md_console_start(
            console, image,
            (ct_md_setup){.region = image->settings.region, MD_ROM_WAIT_CLOCKS, hear, .context = &v->now});
        fine = walk(v);
        v->costs.mean_cycles = (int)(v->cycles / MAX(v->frames, 1));
        int first_segment = measure_first_segment(console, track);
        v->costs.bound_cycles =
            MAX(v->costs.peak_cycles, first_segment) + STEERING_CYCLES + measure_mixing(console, track);
        costs->stack_bytes = MAX(costs->stack_bytes, console->machine.stack_bytes);
        g_array_append_val(costs->tracks, v->costs);
        md_console_clear(console);
    }
    return fine;
}
