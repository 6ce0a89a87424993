// Live play runs the built driver on its machine, into a renderer. The driver does not say where in the song
// it is, so a cursor follows it: both are given the same seed and the same orders, and so make the same
// choices. Which effect has each channel is partly remembered here, and partly asked of the driver.
#include "build/live.h"

#include <math.h>

// A seek ends with these frames heard but thrown away, so that envelopes, samples and filters have caught up.
enum { RUN_UP_FRAMES = 20 };

// The most frames that a stream takes to begin.
enum { LONGEST_START_FRAMES = 8 };

static const ct_song *song_of(const ct_live *live) {
    return ct_soundtrack_song(live->machine->soundtrack, live->song);
}

static void find_owners(ct_live *live) {
    for (int channel = 0; channel < CT_LIVE_CHANNELS; channel++)
        live->owners[channel] =
            live->holders[channel].frames_left ? live->holders[channel].effect : CT_NO_EFFECT;
    if (live->machine->soundtrack->effects->len)
        live->kind->find_owners(live->machine, live->owners);
}

static void forget_effects(ct_live *live) {
    for (int channel = 0; channel < CT_LIVE_CHANNELS; channel++)
        live->holders[channel] = (ct_holder){.effect = CT_NO_EFFECT};
    find_owners(live);
}

// ---- Starting ----

static int run_machine(ct_live *live) {
    int64_t end = 0;
    int cycles = ct_slowest_cycles(ct_machine_run_frame(live->machine, &end));
    ct_renderer_end_frame(live->renderer, end);
    return cycles;
}

static void drop_samples(const ct_live *live) {
    g_array_set_size(live->renderer->samples, 0);
}

// A console that streams takes frames to set its driver up, and more to begin a song. They are left out.
static void start_driver(ct_live *live, ct_route route) {
    bool has_song = live->song != CT_NO_SONG;
    ct_machine_call(live->machine, CT_CALL_INIT, 0, 0);
    if (live->kind->streaming) {
        ct_renderer_advance(live->renderer, live->machine->origin);
        drop_samples(live);
    }
    if (has_song || live->kind->always_seeds) {
        ct_machine_call(live->machine, CT_CALL_SEED, route.seed, 0);
        ct_machine_call(live->machine, CT_CALL_SET_INTENSITY, route.intensity, 0);
    }
    if (!has_song)
        return;
    ct_machine_call(live->machine, CT_CALL_PLAY, live->song, 0);
    for (int frame = 0; ct_first_chip(song_of(live))->plays_clips && frame < LONGEST_START_FRAMES; frame++) {
        drop_samples(live);
        run_machine(live);
        if (live->renderer->has_streamed)
            break;
    }
}

void ct_live_start(ct_live *live, int song, ct_route route) {
    g_autoptr(ct_renderer) old = live->renderer;
    live->renderer = ct_renderer_new(live->target, live->machine);
    live->renderer->muted = old ? old->muted : 0;
    live->machine->sink = (ct_write_sink){ct_renderer_write, live->renderer};
    ct_machine_reset(live->machine, CT_NO_TRACK);
    live->song = song;
    live->intensity = route.intensity;
    live->entry = route.entry;
    live->cursor =
        song == CT_NO_SONG ? (ct_cursor){.node = -1, .is_over = true} : ct_cursor_start(song_of(live), route);
    live->arrival = (ct_arrival){.from_node = -1, .entry = -1, route.intensity};
    start_driver(live, route);
    forget_effects(live);
}

void ct_live_init(ct_live *live, const ct_target *target, const ct_build *build,
                  const ct_soundtrack *soundtrack) {
    g_assert(ct_target_channels(target) <= CT_LIVE_CHANNELS);
    *live = (ct_live){target, build, target->machine,
                      ct_machine_new(target->machine, build->program, soundtrack), .seed = 1};
    ct_live_start(live, CT_NO_SONG, (ct_route){.entry = -1});
}

void ct_live_clear(ct_live *live) {
    g_clear_pointer(&live->machine, ct_machine_free);
    g_clear_pointer(&live->renderer, ct_renderer_free);
}

// ---- Following the song ----

// Near a section's end the driver may or may not have made its choice, and the cursor could not tell. Orders
// then wait for the next section.
static void give_orders(ct_live *live) {
    ct_cursor *cursor = &live->cursor;
    if (cursor->frame >= cursor->from + 1 && cursor->to - cursor->frame < live->kind->order_lead)
        return;
    if (cursor->intensity != live->intensity) {
        cursor->intensity = live->intensity;
        ct_machine_call(live->machine, CT_CALL_SET_INTENSITY, live->intensity, 0);
    }
    if (live->entry >= 0) {
        cursor->entry = live->entry;
        ct_machine_call(live->machine, CT_CALL_GO_TO,
                        ct_first_entry(live->machine->soundtrack, live->song) + live->entry, 0);
    }
    live->entry = -1;
}

static void advance(ct_live *live) {
    ct_cursor *cursor = &live->cursor;
    const ct_streaming *streaming = live->kind->streaming;
    double pace = 1; // the timeline's frames that pass in one of the console's
    if (streaming) {
        double frames = streaming->stretch_frames(live->build->program, live->song, cursor->from, cursor->to);
        pace = (cursor->to - cursor->from) / fmax(frames, 1);
    }
    cursor->frame += pace;
    double past = cursor->frame - cursor->to;
    if (past < 0)
        return;
    live->arrival = (ct_arrival){live->arrival.sections + 1, cursor->node, cursor->entry, cursor->intensity};
    ct_cursor_move_on(cursor, song_of(live));
    if (!cursor->is_over)
        cursor->frame += fmin(past, cursor->to - cursor->from - 1);
}

int ct_live_run_frame(ct_live *live) {
    bool is_steered = !live->cursor.is_over && song_of(live)->flow;
    if (is_steered && !live->kind->decides_late)
        give_orders(live);
    find_owners(live);
    int cycles = run_machine(live);
    if (is_steered && live->kind->decides_late)
        give_orders(live);
    if (!live->cursor.is_over)
        advance(live);
    for (ct_holder *holder = live->holders; holder < live->holders + CT_LIVE_CHANNELS; holder++) {
        holder->frames_left = MAX(holder->frames_left - 1, 0);
        if (live->kind->lower_wins)
            holder->priority = MIN(holder->priority + 1, UINT8_MAX);
    }
    return cycles;
}

// Returns the last bookmark before the frame, in the same stretch; or NULL.
static const ct_bookmark *find_bookmark(const GArray *bookmarks, int frame, int node) {
    const ct_bookmark *best = NULL;
    for (guint i = 0; bookmarks && i < bookmarks->len; i++) {
        const ct_bookmark *mark = &g_array_index(bookmarks, ct_bookmark, i);
        if (ct_cursor_is_at(&mark->cursor, frame, node) && mark->cursor.frame < frame + 1 &&
            (!best || mark->cursor.frame > best->cursor.frame))
            best = mark;
    }
    return best;
}

void ct_live_seek(ct_live *live, int song, int frame, int node, const GArray *bookmarks) {
    ct_route route = {live->seed, live->intensity, -1};
    int intensity = live->intensity;
    const ct_song *played = ct_soundtrack_song(live->machine->soundtrack, song);
    int left = ct_find_route(played, frame, node, &route);
    if (left < 0 && node != CT_ANY_NODE) {
        node = CT_ANY_NODE;
        left = ct_find_route(played, frame, node, &route);
    }
    const ct_bookmark *mark = left > 0 ? find_bookmark(bookmarks, frame, node) : NULL;
    ct_live_start(live, song, route);
    if (mark) {
        ct_machine_restore(live->machine, mark->state);
        live->renderer->time = ct_machine_frame_start(live->machine);
        drop_samples(live);
        live->cursor = mark->cursor;
        live->entry = -1;
        left = frame - (int)mark->cursor.frame;
    }
    const ct_cursor *cursor = &live->cursor;
    for (; left > 0 && !(ct_cursor_is_at(cursor, frame, node) && cursor->frame >= frame); left--) {
        live->renderer->is_unheard = left > RUN_UP_FRAMES;
        ct_live_run_frame(live);
        drop_samples(live);
    }
    live->renderer->is_unheard = false;
    live->intensity = intensity;
}

// ---- Effects ----

static const ct_song *effect_of(const ct_live *live, int effect) {
    return live->machine->soundtrack->effects->pdata[effect];
}

static ct_holder holder_with(const ct_live *live, int effect) {
    int channel = 0;
    while (channel < ct_target_channels(live->target) - 1 && live->holders[channel].effect != effect)
        channel++;
    return live->holders[channel];
}

ct_claim ct_live_fire(ct_live *live, int effect, int priority) {
    const ct_timeline *timeline = &effect_of(live, effect)->timeline;
    ct_claim claim = live->kind->fire(live->machine, effect, priority);
    for (int channel = 0; channel < CT_LIVE_CHANNELS; channel++)
        if ((claim.taken | claim.slots) >> channel & 1)
            live->holders[channel] =
                (ct_holder){effect, priority, timeline->loops ? G_MAXINT : ct_timeline_frames(timeline)};
    find_owners(live);
    // A shared channel may have stayed with a stronger effect.
    for (int channel = 0; channel < CT_LIVE_CHANNELS; channel++) {
        int owner = live->owners[channel];
        if (claim.shared >> channel & 1 && owner != CT_NO_EFFECT && owner != effect) {
            claim.taken &= ~(1 << channel);
            live->holders[channel] = holder_with(live, owner);
        }
    }
    return claim;
}

void ct_live_stop_effects(ct_live *live) {
    if (live->machine->soundtrack->effects->len)
        ct_machine_call(live->machine, CT_CALL_STOP_EFFECTS, 0, 0);
    forget_effects(live);
}

int ct_effect_priority(const ct_machine_kind *kind, const ct_build *build, const ct_soundtrack *soundtrack,
                       int effect) {
    if (kind->fixed_priority)
        return kind->fixed_priority(build->program, effect);
    int own = ((const ct_song *)soundtrack->effects->pdata[effect])->priority;
    return own >= 0 ? own : kind->usual_priority;
}

char *ct_live_explain(const ct_live *live, int effect, ct_claim claim) {
    GString *out = g_string_new(effect_of(live, effect)->name);
    if (!claim.taken)
        g_string_append(out, claim.shared ? " plays unheard" : " was dropped");
    const char *separator = " took ";
    for (int channel = 0; channel < CT_LIVE_CHANNELS; channel++) {
        if (claim.taken >> channel & 1) {
            g_string_append_printf(out, "%s%s", separator, ct_target_channel_name(live->target, channel));
            separator = ", ";
        }
    }
    if (!claim.wanted)
        g_string_append(out, ": it never sounds");
    separator = claim.taken ? "; " : ": ";
    for (int channel = 0; channel < CT_LIVE_CHANNELS; channel++) {
        const ct_holder *holder = &live->holders[channel];
        if ((claim.wanted & ~claim.taken) >> channel & 1) {
            g_string_append_printf(out, "%s%s is held by %s", separator,
                                   ct_target_channel_name(live->target, channel),
                                   effect_of(live, holder->effect)->name);
            if (holder->priority >= 0)
                g_string_append_printf(out, " at priority %d", holder->priority);
            separator = ", ";
        }
    }
    return g_string_free(out, false);
}
