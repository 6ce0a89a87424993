// FM songs and effects are verified by the shared loop, with the chips' own listeners.
//
// Emulating the Z80 through every frame would take most of a build's time. So an update follows as soon as
// the Z80 has made the last one's writes. When a drum is played for the first time, the song waits for it
// instead, and the DAC must give the encoder's samples. The game of mix_check.c runs in real time.
#include "consoles/megadrive/fm/verify.h"

#include "build/verify.h"
#include "consoles/megadrive/effects/effects.h"

// A drum must start within so many samples, which is about three frames. It is followed for at most so many.
enum { MOST_DELAY = 1024, MOST_DRUM_SAMPLES = 1 << 16 };
enum { SETTLING_FRAMES = 2, MIXER_FRAMES = 8 };

typedef struct {
    const md_image *image;
    ct_write_sink listeners;
    int *first_spans; // by drum; NO_SPAN once it has been heard
    GByteArray *dac;  // what the DAC has got since a drum was started; NULL unless one is followed
    md_fm_model model;
    int mixer_cycles; // the most that the mixer adds to a frame of a song
} run;

enum { NO_SPAN = -1 };

static void hear(void *context, ct_chip_write write) {
    run *r = context;
    if (write.chip != &ct_dac_chip)
        r->listeners.write(r->listeners.context, write);
    else if (r->dac)
        g_byte_array_append(r->dac, &write.value, 1);
}

// ---- Drums ----

static int count_spans(const md_fm *fm, int drum) {
    return g_array_index(fm->drums, md_drum, drum).way.loop_bytes ? 2 : 1;
}

// Up to the end of its loop's first pass.
static GByteArray *decode_drum(const run *r, int drum) {
    const md_stream *drums = r->image->drums;
    const md_span *first = md_span_at(drums, r->first_spans[drum]);
    GByteArray *levels = g_byte_array_new();
    int level = first->level;
    for (const md_span *span = first; span < first + count_spans(r->image->fm, drum); span++) {
        for (size_t at = 0; at < (span->to - span->from) * md_code_samples(drums); at++) {
            level = md_decode_sample(drums, span, at, level);
            g_byte_array_append(levels, &(uint8_t){level}, 1);
        }
    }
    return g_byte_array_set_size(levels, MIN(levels->len, MOST_DRUM_SAMPLES));
}

// A drum that starts late in its frame may have to wait for ROM once, and holds its level meanwhile.
static void drop_repeats(GByteArray *levels) {
    guint kept = 0;
    for (guint at = 0; at < levels->len; at++)
        if (!kept || levels->data[at] != levels->data[kept - 1])
            levels->data[kept++] = levels->data[at];
    g_byte_array_set_size(levels, kept);
}

// The update that starts the drum comes just after a blank that is full of DMA.
static bool check_drum(ct_verifier *v, int drum) {
    run *r = v->context;
    md_console *console = (md_console *)v->machine;
    g_autoptr(GByteArray) wanted = decode_drum(r, drum), heard = g_byte_array_new();
    r->first_spans[drum] = NO_SPAN;
    for (int frame = 0; frame < SETTLING_FRAMES; frame++)
        md_next_frame(console);
    console->machine.has_idle_blanks = false;
    r->dac = heard;
    bool fine = ct_verify_update(v), is_found = false;
    for (guint frame = 0; frame < MOST_DRUM_SAMPLES / 128 && heard->len < wanted->len + 2 * MOST_DELAY;
         frame++)
        md_next_frame(console);
    r->dac = NULL;
    drop_repeats(wanted);
    drop_repeats(heard);
    for (guint delay = 0; delay <= MOST_DELAY && delay + wanted->len <= heard->len; delay++)
        is_found |= memcmp(heard->data + delay, wanted->data, wanted->len) == 0;
    return fine && (is_found || ct_verify_fail(v, "the DAC does not play the drum"));
}

// ---- Frames ----

static bool check_frame(ct_verifier *v) {
    const run *r = v->context;
    md_console *console = (md_console *)v->machine;
    const ct_cell *dac = ct_timeline_cell(&v->song->timeline, v->at.frame, CT_YM_DAC);
    bool has_drum = !v->at.is_over && dac->flags & CT_RESTART;
    int drum = has_drum ? md_find_drum(r->image->fm->drums, v->machine->soundtrack, dac) : 0;
    // Updates that crowd each other upset the Z80's idea of where the blank is.
    console->machine.has_idle_blanks = true;
    if (!(has_drum && r->first_spans[drum] != NO_SPAN ? check_drum(v, drum) : ct_verify_update(v)))
        return false;
    md_finish_fm_writes(console);
    return ct_verify_note(v, md_result(console, 0)) && ct_verify_sound(v);
}

static bool start_console(ct_verifier *v) {
    run *r = v->context;
    v->machine->region = v->song->is_effect ? v->machine->soundtrack->region : v->song->region;
    ct_verify_reset(v);
    r->listeners = v->machine->sink;
    v->machine->sink = (ct_write_sink){hear, r};
    ((md_console *)v->machine)->keeps_dac_apart = true;
    return ct_verify_call(v, CT_CALL_INIT, 0, 0);
}

// ---- Songs ----

// A change of song silences every channel. A pause and a resume each rewrite every channel's levels and
// decays.
static void measure_mixer(ct_verifier *v) {
    run *r = v->context;
    md_console *console = (md_console *)v->machine;
    console->machine.has_idle_blanks = true;
    ct_machine_start_track(v->machine);
    r->mixer_cycles = MAX(r->mixer_cycles, console->lead_in_cycles);
    md_call(console, "ct_asm_set_volume_envelope", md_symbol_value(r->image, "ct_tremolo"), 0);
    for (int frame = 0; frame < MIXER_FRAMES; frame++) {
        md_call(console, frame % 2 ? "ct_pause" : "ct_asm_fade_in", 1, 0);
        int cycles = md_call(console, "ct_update", 0, 0);
        r->mixer_cycles = MAX(r->mixer_cycles, cycles);
        md_finish_fm_writes(console);
    }
}

// The peak also covers the updates from ct_play to the first frame.
static bool check_song(ct_verifier *v) {
    const run *r = v->context;
    if (!start_console(v) || !ct_verify_track(v))
        return false;
    ct_song_costs *costs = &v->tally.costs;
    if (((md_console *)v->machine)->lead_in_cycles > costs->peak_cycles)
        costs->peak_frame = 0;
    costs->peak_cycles = MAX(costs->peak_cycles, ((md_console *)v->machine)->lead_in_cycles);
    measure_mixer(v);
    int fastest = r->image->extras & CT_WITH_TEMPO ? CT_TEMPO_FASTEST : CT_TEMPO_NORMAL;
    int tick = CT_TEMPO_NORMAL *
               ct_region_rate_hz(r->image->has_all_regions ? CT_PAL : r->image->soundtrack->region);
    costs->bound_cycles = (fastest * v->song->rate_hz + tick - 1) / tick * costs->peak_cycles;
    return true;
}

// ---- Effects ----

// Moves each part to the channel that it gets. The PSG has been verified already.
static void ask_model(ct_verifier *v, ct_cell *wanted, const ct_cell *heard) {
    md_fm_owner owners[MD_FM_LANES];
    md_fm_model_play_frame(&((run *)v->context)->model, owners);
    for (int lane = 0; lane < MD_FM_LANES; lane++)
        wanted[md_lane_voice(lane)] =
            owners[lane].cells ? owners[lane].cells[owners[lane].voice] : (ct_cell){0};
    if (!owners[MD_DAC_LANE].cells)
        wanted[CT_YM_DAC] = (ct_cell){0};
    memcpy(wanted + CT_YM_VOICES, heard + CT_YM_VOICES, CT_PSG_VOICES * sizeof *heard);
}

static bool check_effect(ct_verifier *v) {
    run *r = v->context;
    r->model = (md_fm_model){.fm = r->image->fm, .order = MD_USUAL_ORDER};
    md_fm_model_play_effect(&r->model, v->track, 0, true);
    v->frames_after = 2; // in which the music gets its channels back
    v->revise = ask_model;
    return start_console(v) && ct_verify_track(v);
}

static bool check_track(ct_verifier *v) {
    return v->song->is_effect ? check_effect(v) : check_song(v);
}

bool md_verify_fm(const md_image *image, ct_costs *costs, ct_diags *diags) {
    const md_fm *fm = image->fm;
    g_autoptr(ct_machine) machine = ct_machine_new(&md_machine_kind, image, image->soundtrack);
    g_autofree int *first_spans = g_new(int, fm->drums->len);
    for (int drum = 0, span = 0; drum < (int)fm->drums->len; span += count_spans(fm, drum++))
        first_spans[drum] = span;
    run r = {image, .first_spans = first_spans};
    int songs = (int)image->soundtrack->songs->len;
    int other_effects = 0, part_cycles = 0; // the most that these add to a frame
    for (int track = 0; track < fm->track_count; track++) {
        if (!fm->tracks[track])
            continue;
        other_effects = MAX(other_effects, ct_track_costs(costs, track)->bound_cycles);
        ct_verifier v = {machine,
                         diags,
                         &r,
                         .rounds_mean_down = true,
                         .check_track = check_track,
                         .check_frame = check_frame};
        if (!ct_verify_tracks(&v, track, track + 1, costs))
            return false;
        if (track >= songs)
            part_cycles =
                MAX(part_cycles, ct_track_costs(costs, track)->peak_cycles / fm->tracks[track]->part_count);
    }
    for (int track = 0; track < fm->track_count; track++)
        ct_track_costs(costs, track)->bound_cycles +=
            r.mixer_cycles + MD_FM_LANES * part_cycles + (fm->tracks[track] ? other_effects : 0);
    return true;
}
