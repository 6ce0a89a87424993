// Records what the driver plays: the DAC's own samples, or the DAC and the PSG on the synthesiser's clock.
#include "chips/sn76489/synth.h"
#include "consoles/megadrive/effects/effects.h"
#include "consoles/megadrive/output/outputs.h"
#include "consoles/megadrive/run/console.h"

#include <math.h>

enum { SAMPLE_CLOCKS = CT_PSG_CYCLES_A_SAMPLE * CT_MD_Z80_CLOCKS, TAIL_FRAMES = 2 };

typedef struct {
    GArray *samples; // of float
    bool is_timed;
    int64_t start, done; // the time of the first sample, and up to which there are samples
    float level;
    ct_psg_synth psg;
} recorder;

double md_sample_rate_hz(const ct_soundtrack *soundtrack) {
    return (double)ct_md_clock_hz(soundtrack->region) / SAMPLE_CLOCKS;
}

int md_stream_rate_hz(const md_image *image) {
    for (int song = 1; song < (int)image->streams->len; song++)
        if (md_stream_at(image, song)->round != md_stream_at(image, 0)->round)
            return 0;
    return image->soundtrack->effects->len ? 0 : (int)lround(md_stream_at(image, 0)->rate_hz);
}

static void hear_dac(void *context, int64_t time, uint8_t value) {
    recorder *r = context;
    if (!r->start)
        r->start = r->done = time;
    for (; r->is_timed && r->done < time; r->done += SAMPLE_CLOCKS)
        g_array_append_val(r->samples, r->level);
    r->level = (float)(value - CT_SILENT_LEVEL) / CT_SILENT_LEVEL;
    g_array_append_vals(r->samples, &r->level, !r->is_timed);
}

static void run_psg(recorder *r, int64_t time) {
    int cycles = (int)((time - r->done) / CT_MD_Z80_CLOCKS);
    ct_psg_synth_run(&r->psg, cycles);
    r->done += (int64_t)cycles * CT_MD_Z80_CLOCKS;
}

static void hear_psg(void *context, int64_t time, uint8_t value) {
    recorder *r = context;
    if (r->start)
        run_psg(r, time);
    ct_psg_synth_write(&r->psg, value);
}

// A song that only ends is cut to the sample, and any other to the frame.
static int64_t most_samples(const md_stream *stream, double rate_hz, double seconds, bool is_timed) {
    if (stream->song->flow || stream->song->timeline.loops || is_timed)
        return llround(seconds * rate_hz);
    int64_t count = 0;
    for (int i = 0; i < (int)stream->spans->len; i++)
        count += 2 * (int64_t)(md_span_at(stream, i)->to - md_span_at(stream, i)->from) -
                 md_span_at(stream, i)->padding;
    return count;
}

static void give_orders(md_console *console, int track, const ct_steering *steering, double frame,
                        int *given) {
    const ct_soundtrack *soundtrack = console->image->soundtrack;
    for (ct_due_order due;
         ct_take_order(steering, ct_soundtrack_song(soundtrack, track), frame, given, &due);)
        if (due.is_entry)
            md_call(console, "ct_asm_go_to", ct_first_entry(soundtrack, track) + due.value, 0);
        else
            md_call(console, "ct_asm_set_intensity", due.value, 0);
}

static void render_song(md_console *console, recorder *r, int track, const ct_steering *steering, int frames,
                        ct_audio_sink sink) {
    const ct_soundtrack *soundtrack = console->image->soundtrack;
    const md_stream *stream = md_stream_at(console->image, track);
    double rate_hz = r->is_timed ? md_sample_rate_hz(soundtrack) : stream->rate_hz;
    int64_t most = most_samples(stream, rate_hz, (double)frames / soundtrack->rate_hz, r->is_timed), made = 0;
    md_call(console, "ct_asm_seed", steering->seed, 0);
    md_call(console, "ct_asm_play", track, 0);
    for (int given = 0, tail = TAIL_FRAMES; made < most && tail && !console->machine.fault;
         tail -= !md_is_playing(console)) {
        give_orders(console, track, steering, (double)made / rate_hz * soundtrack->rate_hz, &given);
        md_call(console, "ct_update", 0, 0);
        md_next_frame(console);
        int count = (int)MIN(r->samples->len, most - made);
        if (count)
            sink.write(sink.context, (const float *)r->samples->data, count);
        made += count;
        g_array_set_size(r->samples, 0);
    }
}

static void render_effect(md_console *console, recorder *r, int effect, int frames, ct_audio_sink sink) {
    r->start = r->done = ct_md_now(&console->machine);
    md_call(console, "ct_asm_play_effect", effect, 0);
    for (int frame = 0; frame < frames; frame++) {
        md_call(console, "ct_update", 0, 0);
        md_next_frame(console);
        run_psg(r, ct_md_now(&console->machine));
        sink.write(sink.context, (const float *)r->psg.samples->data, (int)r->psg.samples->len);
        g_array_set_size(r->psg.samples, 0);
    }
}

void md_render(const ct_build *build, const ct_soundtrack *soundtrack, int track, const ct_steering *steering,
               int frames, ct_audio_sink sink) {
    const md_image *image = build->program;
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(float));
    recorder r = {samples, .is_timed = !build->stream_rate_hz};
    ct_psg_synth_init(&r.psg, false);
    g_auto(md_console) console;
    md_console_start(&console, image,
                     (ct_md_setup){.region = soundtrack->region, MD_ROM_WAIT_CLOCKS, hear_dac, hear_psg, &r});
    if (track < (int)soundtrack->songs->len)
        render_song(&console, &r, track, steering, frames, sink);
    else
        render_effect(&console, &r, track - (int)soundtrack->songs->len, frames, sink);
    ct_psg_synth_clear(&r.psg);
}
