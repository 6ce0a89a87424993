// FM songs and effects are verified by the shared loop, with the chips' own listeners.
//
// Emulating the Z80 through every frame would take most of a build's time. So an update follows as soon as
// the Z80 has made the last one's writes, except during the first play of each drum. The DAC must then give
// the encoder's samples, from the drum's first on.
#include "consoles/megadrive/fm/verify.h"

#include "build/verify.h"
#include "consoles/megadrive/effects/effects.h"

// The update comes after a blank that is full of DMA, so a drum among many writes may slip into the next
// frame. Two frames have fewer samples than MOST_DELAY.
enum { STARTING_FRAMES = 2, MOST_DELAY = 768, MOST_DRUM_FRAMES = 120, SETTLING_FRAMES = 2, MIXER_FRAMES = 8 };

// This is saved and restored along with the machine.
typedef struct {
    int drum;                      // that is being followed, plus 1; or 0
    int frames;                    // since it started
    int samples;                   // likewise
    bool is_ruled_out[MOST_DELAY]; // for each number of samples that may have come before its first
    int64_t last_write;
} drum_watch;

typedef struct {
    const md_image *image;
    ct_write_sink listeners;
    GPtrArray *levels; // a GByteArray of each drum's samples, up to the end of its loop's first pass
    bool *was_heard;   // by drum
    int64_t longest_gap;
    md_fm_model model;
    int mixer_cycles; // the most that the mixer adds to a frame of a song
} run;

// ---- Drums ----

static GPtrArray *decode_drums(const md_image *image) {
    GPtrArray *drums = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    for (int i = 0, number = 0; i < (int)image->fm->drums->len; i++) {
        GByteArray *levels = g_byte_array_new();
        int spans = g_array_index(image->fm->drums, md_drum, i).way.loop_bytes ? 2 : 1;
        for (int level = md_span_at(image->drums, number)->level; spans--; number++) {
            const md_span *span = md_span_at(image->drums, number);
            for (size_t at = 0; at < (span->to - span->from) * md_code_samples(image->drums); at++) {
                level = md_decode_sample(image->drums, span, at, level);
                g_byte_array_append(levels, &(uint8_t){level}, 1);
            }
        }
        g_ptr_array_add(drums, levels);
    }
    return drums;
}

static void hear_drum(run *r, drum_watch *w, ct_chip_write write) {
    const GByteArray *levels = r->levels->pdata[w->drum - 1];
    for (int delay = MAX(w->samples - (int)levels->len + 1, 0); delay <= w->samples && delay < MOST_DELAY;
         delay++)
        w->is_ruled_out[delay] |= levels->data[w->samples - delay] != write.value;
    if (w->samples++)
        r->longest_gap = MAX(r->longest_gap, write.time - w->last_write);
    w->last_write = write.time;
}

static void hear(void *verifier, ct_chip_write write) {
    const ct_verifier *v = verifier;
    run *r = v->context;
    drum_watch *w = v->state;
    if (write.chip != &ct_dac_chip)
        r->listeners.write(r->listeners.context, write);
    else if (w->drum)
        hear_drum(r, w, write);
}

// Starts or stops following a drum, as the coming frame asks.
static void watch_drum(ct_verifier *v) {
    run *r = v->context;
    drum_watch *w = v->state;
    const ct_cell *dac = ct_timeline_cell(&v->song->timeline, v->at.frame, CT_YM_DAC);
    if (v->at.is_over || dac->flags != CT_SOUNDS || w->frames == MOST_DRUM_FRAMES ||
        (w->drum && w->samples > (int)((GByteArray *)r->levels->pdata[w->drum - 1])->len + MOST_DELAY))
        w->drum = 0;
    if (v->at.is_over || !(dac->flags & CT_RESTART))
        return;
    int drum = md_find_drum(r->image->fm->drums, v->machine->soundtrack, dac);
    if (r->was_heard[drum])
        return;
    r->was_heard[drum] = true;
    for (int frame = 0; frame < SETTLING_FRAMES; frame++)
        md_next_frame((md_console *)v->machine);
    *w = (drum_watch){.drum = drum + 1};
}

static bool check_drum(ct_verifier *v) {
    drum_watch *w = v->state;
    md_next_frame((md_console *)v->machine);
    if (++w->frames == STARTING_FRAMES)
        memset(w->is_ruled_out + w->samples, true, MOST_DELAY - w->samples);
    return memchr(w->is_ruled_out, false, MOST_DELAY) || ct_verify_fail(v, "the DAC does not play the drum");
}

// ---- Frames ----

static bool check_frame(ct_verifier *v) {
    md_console *console = (md_console *)v->machine;
    watch_drum(v);
    // Updates that crowd each other upset the Z80's idea of where the blank is.
    console->machine.has_idle_blanks = !((drum_watch *)v->state)->drum;
    if (!ct_verify_update(v))
        return false;
    md_finish_fm_writes(console);
    return (!((drum_watch *)v->state)->drum || check_drum(v)) && ct_verify_note(v, md_result(console, 0)) &&
           ct_verify_sound(v);
}

static bool start_console(ct_verifier *v) {
    run *r = v->context;
    v->machine->region = v->song->is_effect ? v->machine->soundtrack->region : v->song->region;
    ct_verify_reset(v);
    r->listeners = v->machine->sink;
    v->machine->sink = (ct_write_sink){hear, v};
    ((md_console *)v->machine)->keeps_dac_apart = true;
    return ct_verify_call(v, CT_CALL_INIT, 0, 0);
}

// ---- Songs ----

// A change of song silences every channel. A pause and a resume each rewrite every channel's levels and
// decays.
static void measure_mixer(ct_verifier *v) {
    run *r = v->context;
    md_console *console = (md_console *)v->machine;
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
    g_autoptr(GPtrArray) levels = decode_drums(image);
    g_autofree bool *was_heard = g_new0(bool, levels->len);
    run r = {image, .levels = levels, .was_heard = was_heard};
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
                         .own_bytes = sizeof(drum_watch),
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
    if (r.longest_gap)
        ct_costs_add_figure(costs,
                            (ct_figure){"longest_drum_gap_us", .value = 1e6 * (double)r.longest_gap /
                                                                        ct_md_clock_hz(machine->region)});
    return true;
}
