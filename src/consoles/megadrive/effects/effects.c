// Fits the effects to the console, and checks the built driver's playing of each against a model.
#include "consoles/megadrive/effects/effects.h"

#include "consoles/megadrive/run/console.h"
#include "consoles/megadrive/run/effects_model.h"

// A record takes at most 6 bytes, and a loop goes back at most 32 KB.
enum { MOST_FRAMES = INT16_MAX / 6 };

bool md_fit_effects(ct_soundtrack *soundtrack, ct_diags *diags) {
    for (guint i = 0; i < soundtrack->effects->len; i++) {
        ct_song *effect = soundtrack->effects->pdata[i];
        ct_diags_set_file(diags, effect->file);
        if (ct_first_chip(effect) != &ct_psg_chip)
            return ct_error(diags,
                            "effect \"%s\" plays recordings, and the DAC has one stream; make it a song",
                            effect->name);
        ct_psg_fit_track(effect, soundtrack->region, false, diags);
        if (ct_timeline_frames(&effect->timeline) > MOST_FRAMES)
            return ct_error(
                diags,
                "effect \"%s\" lasts more than %d seconds; shorten it, or let a shorter part of it loop",
                effect->name, MOST_FRAMES / soundtrack->rate_hz);
    }
    return true;
}

int md_effect_priority(const ct_song *effect) {
    return effect->priority >= 0 ? effect->priority : MD_USUAL_PRIORITY;
}

typedef struct {
    md_console console;
    ct_psg_listener chip;
    md_effects_model model;
} checker;

static void hear(void *context, int64_t time, uint8_t value) {
    (void)time;
    ct_psg_listener_write(context, value);
}

// Returns the first frame that is wrong, or -1.
static int check_effect(checker *c, int number, ct_song_costs *costs) {
    const ct_song *effect = c->console.image->soundtrack->effects->pdata[number];
    const ct_timeline *timeline = &effect->timeline;
    int frames = ct_timeline_frames(timeline) + ct_timeline_loop_frames(timeline), cycles = 0;
    costs->start_cycles = md_call(&c->console, "ct_asm_play_effect", number, md_effect_priority(effect));
    md_model_play_effect(&c->model, number, md_effect_priority(effect));
    for (int elapsed = 0; elapsed < frames; elapsed++) {
        int frame = ct_timeline_frame_at(timeline, elapsed), own = md_call(&c->console, "ct_update", 0, 0);
        if (c->console.machine.fault || md_model_check_frame(&c->model, &c->chip) != MD_NO_VOICE)
            return frame;
        costs->peak_frame = own > costs->peak_cycles ? frame : costs->peak_frame;
        costs->peak_cycles = MAX(costs->peak_cycles, own);
        cycles += own;
    }
    costs->mean_cycles = cycles / frames;
    md_call(&c->console, "ct_asm_stop_effect", UINT32_MAX, 0);
    md_model_stop_effect(&c->model, MD_EVERY_EFFECT);
    md_call(&c->console, "ct_update", 0, 0);
    return md_model_check_frame(&c->model, &c->chip) == MD_NO_VOICE ? -1 : 0;
}

bool md_verify_effects(const md_image *image, ct_costs *costs, ct_diags *diags) {
    if (!image->soundtrack->effects->len)
        return true;
    g_autofree checker *c = g_new(checker, 1);
    ct_psg_listener_init(&c->chip);
    md_effects_model_init(&c->model, image->soundtrack);
    md_console_start(
        &c->console, image,
        (ct_md_setup){.region = image->settings.region, MD_ROM_WAIT_CLOCKS, .write_psg = hear, &c->chip});
    int idle = md_call(&c->console, "ct_update", 0, 0), most = idle, wrong = -1;
    for (int i = 0; i < (int)image->soundtrack->effects->len && wrong < 0; i++) {
        ct_song_costs own = {.bound_cycles = idle};
        wrong = check_effect(c, i, &own);
        g_autofree char *where =
            wrong < 0 ? NULL : ct_song_describe_frame(image->soundtrack->effects->pdata[i], wrong);
        if (where)
            ct_error(diags, "%s: internal error: the driver plays something else; please report this", where);
        most = MAX(most, own.peak_cycles);
        g_array_append_val(costs->tracks, own);
    }
    for (int track = 0; track < (int)costs->tracks->len; track++)
        ct_track_costs(costs, track)->bound_cycles += CT_PSG_TONES * (most - idle);
    costs->stack_bytes = MAX(costs->stack_bytes, c->console.machine.stack_bytes);
    md_console_clear(&c->console);
    return wrong < 0;
}
