#include "consoles/sms/run/perform.h"

#include "base/bytes.h"
#include "chips/sn76489/synth.h"
#include "consoles/sms/run/console.h"
#include "formats/vgm/numbers.h"
#include "formats/vgm/writer.h"

// The taps and the width of Sega's shift register, as a VGM's header has them.
enum { NOISE_SHAPE = 0x0009 | 16 << 16 };

typedef struct {
    ct_sms_console console;
    int track;
    const ct_steering *steering;
    int frame, orders_done;
    ct_psg_synth synth;
    int64_t synth_cycles; // how far that has got
    GByteArray *commands;
} performance;

static void obey_orders(performance *p) {
    const ct_soundtrack *soundtrack = p->console.image->soundtrack;
    const ct_song *song = ct_soundtrack_track(soundtrack, p->track);
    for (ct_due_order due; ct_take_order(p->steering, song, p->frame, &p->orders_done, &due);)
        ct_sms_call(&p->console, due.is_entry ? "ct_go_to" : "ct_set_intensity",
                    due.value + (due.is_entry ? ct_first_entry(soundtrack, p->track) : 0), 0);
}

// Starting a song forgets an entry that was asked for, so the orders for the first frame are given twice.
static void start(performance *p, const ct_build *build, void (*on_port)(void *, int, uint8_t)) {
    const ct_sms_image *image = build->program;
    ct_sms_console_init(&p->console, image, image->soundtrack->region);
    ct_sms_call(&p->console, "ct_init", 0, 0);
    ct_sms_call(&p->console, "ct_seed", p->steering->seed, 0);
    obey_orders(p);
    p->orders_done = 0;
    ct_sms_start_track(&p->console, p->track);
    p->console.machine.cycles = 0;
    p->console.machine.on_port = on_port;
    p->console.machine.context = p;
}

static void play_frame(performance *p) {
    obey_orders(p);
    ct_sms_update(&p->console);
    p->frame++;
}

static void catch_up(performance *p) {
    ct_psg_synth_run(&p->synth, (int)(p->console.machine.cycles - p->synth_cycles));
    p->synth_cycles = p->console.machine.cycles;
}

static void sound(void *context, int port, uint8_t value) {
    catch_up(context);
    (port == CT_SMS_PSG_PORT ? ct_psg_synth_write
                             : ct_psg_synth_write_stereo)(&((performance *)context)->synth, value);
}

double ct_sms_frame_seconds(const ct_soundtrack *soundtrack) {
    return ct_psg_frame_seconds(soundtrack->region);
}

double ct_sms_sample_rate_hz(const ct_soundtrack *soundtrack) {
    return (double)ct_psg_clock_hz(soundtrack->region) / CT_PSG_CYCLES_A_SAMPLE;
}

void ct_sms_render(const ct_build *build, const ct_soundtrack *soundtrack, int track,
                   const ct_steering *steering, int frames, ct_audio_sink sink) {
    performance p = {.track = track, .steering = steering};
    start(&p, build, sound);
    ct_psg_synth_init(&p.synth, p.console.image->is_game_gear);
    while (p.frame < frames) {
        play_frame(&p);
        p.console.machine.cycles = (int64_t)p.frame * ct_psg_frame_clocks(soundtrack->region);
        catch_up(&p);
        sink.write(sink.context, (const float *)p.synth.samples->data,
                   (int)p.synth.samples->len / p.synth.sides);
        g_array_set_size(p.synth.samples, 0);
    }
    ct_psg_synth_clear(&p.synth);
}

static void log_write(void *context, int port, uint8_t value) {
    ct_put_number(((performance *)context)->commands,
                  (port == CT_SMS_PSG_PORT ? CT_VGM_PSG_WRITE : CT_VGM_PSG_STEREO) | value << 8, 2);
}

// A player's chip need not start silent.
static void log_frame(void *context, GByteArray *commands) {
    performance *p = context;
    p->commands = commands;
    for (int voice = 0; !p->frame && voice < CT_PSG_CHANNELS; voice++)
        log_write(p, CT_SMS_PSG_PORT,
                  CT_PSG_LATCH | voice << CT_PSG_CHANNEL_SHIFT | CT_PSG_ATTENUATION | CT_PSG_LOUDEST);
    play_frame(p);
}

GBytes *ct_sms_make_vgm(const ct_build *build, const ct_soundtrack *soundtrack, const ct_steering *steering,
                        int frames, int loop_frames) {
    performance p = {.steering = steering};
    start(&p, build, log_write);
    ct_vgm_source source = {
        p.console.image->is_game_gear ? "Sega Game Gear" : "Sega Master System",
        {{CT_VGM_PSG_CLOCK_AT, ct_psg_clock_hz(soundtrack->region)}, {CT_VGM_PSG_NOISE_AT, NOISE_SHAPE}},
        log_frame,
        &p};
    return ct_write_vgm(&source, soundtrack, frames, loop_frames);
}
