#include "build/live.h"

#include <math.h>

// A seek ends with these frames heard but thrown away, so that envelopes, samples and filters have caught up.
enum { RUN_UP_FRAMES = 20 };

static const ct_song *song_of(const ct_live *live) {
    return ct_soundtrack_song(live->console->soundtrack, live->song);
}

static void forget_holders(ct_live *live) {
    for (int channel = 0; channel < CT_LIVE_CHANNELS; channel++)
        live->holders[channel] = (ct_holder){.effect = CT_NO_EFFECT};
}

static void find_owners(ct_live *live) {
    for (int channel = 0; channel < CT_LIVE_CHANNELS; channel++)
        live->owners[channel] =
            live->holders[channel].frames_left ? live->holders[channel].effect : CT_NO_EFFECT;
    if (live->console->soundtrack->effects->len)
        live->kind->find_owners(live->console, live->owners);
}

static void power_on(ct_live *live, int song, ct_route route) {
    live->song = song;
    live->entry = route.entry;
    live->cursor =
        song == CT_NO_SONG ? (ct_cursor){.node = -1, .is_over = true} : ct_cursor_start(song_of(live), route);
    forget_holders(live);
    live->kind->start(live->console, song, route.seed, route.intensity);
    find_owners(live);
}

void ct_live_init(ct_live *live, const ct_target *target, const ct_build *build,
                  const ct_soundtrack *soundtrack) {
    const ct_console_kind *kind = target->live;
    *live = (ct_live){kind, g_malloc0(kind->bytes), .seed = 1};
    *live->console = (ct_console){.build = build, .soundtrack = soundtrack};
    power_on(live, CT_NO_SONG, (ct_route){.entry = -1});
}

void ct_live_clear(ct_live *live) {
    if (live->console)
        live->kind->clear(live->console);
    g_clear_pointer(&live->console, g_free);
}

void ct_live_start(ct_live *live, int song, ct_route route) {
    live->kind->clear(live->console);
    live->intensity = route.intensity;
    power_on(live, song, route);
}

// An order waits while the driver may or may not have made its choice, or the cursor could not follow.
static void give_orders(ct_live *live) {
    ct_cursor *cursor = &live->cursor;
    if (cursor->frame >= cursor->from + 1 && cursor->to - cursor->frame < live->kind->order_lead)
        return;
    if (cursor->intensity != live->intensity)
        live->kind->set_intensity(live->console, cursor->intensity = live->intensity);
    if (live->entry >= 0)
        live->kind->go_to(live->console, ct_first_entry(live->console->soundtrack, live->song) +
                                             (cursor->entry = live->entry));
    live->entry = -1;
}

static double pace(const ct_live *live) {
    const ct_cursor *cursor = &live->cursor;
    if (!live->kind->stretch_frames || cursor->is_over)
        return 1;
    return (cursor->to - cursor->from) /
           fmax(live->kind->stretch_frames(live->console, live->song, cursor->from, cursor->to), 1);
}

static void advance(ct_live *live) {
    ct_cursor *cursor = &live->cursor;
    double past = (cursor->frame += pace(live)) - cursor->to;
    if (past < 0)
        return;
    ct_cursor_move_on(cursor, song_of(live));
    cursor->frame += cursor->is_over ? 0 : fmin(past, cursor->to - cursor->from - 1);
}

int ct_live_run_frame(ct_live *live) {
    bool is_steered = !live->cursor.is_over && song_of(live)->flow;
    if (is_steered && !live->kind->decides_late)
        give_orders(live);
    find_owners(live);
    int cycles = live->kind->run_frame(live->console);
    if (is_steered && live->kind->decides_late)
        give_orders(live);
    if (!live->cursor.is_over)
        advance(live);
    for (ct_holder *holder = live->holders; holder < live->holders + CT_LIVE_CHANNELS; holder++)
        holder->frames_left -= holder->frames_left > 0;
    return cycles;
}

static const ct_bookmark *find_bookmark(const GArray *bookmarks, int frame) {
    const ct_bookmark *best = NULL;
    for (guint i = 0; bookmarks && i < bookmarks->len; i++) {
        const ct_bookmark *mark = &g_array_index(bookmarks, ct_bookmark, i);
        if (ct_cursor_holds(&mark->cursor, frame) && mark->cursor.frame < frame + 1 &&
            (!best || mark->cursor.frame > best->cursor.frame))
            best = mark;
    }
    return best;
}

void ct_live_seek(ct_live *live, int song, int frame, const GArray *bookmarks) {
    ct_route route = {live->seed, live->intensity, -1};
    int intensity = live->intensity;
    int left = ct_find_route(ct_soundtrack_song(live->console->soundtrack, song), frame, &route);
    const ct_bookmark *mark = left > 0 ? find_bookmark(bookmarks, frame) : NULL;
    ct_live_start(live, song, route);
    if (mark) {
        live->kind->restore(live->console, mark->state);
        live->cursor = mark->cursor;
        live->entry = -1;
        left = frame - (int)mark->cursor.frame;
    }
    const ct_cursor *cursor = &live->cursor;
    for (; left > 0 && !(ct_cursor_holds(cursor, frame) && cursor->frame >= frame); left--) {
        live->console->is_unheard = left > RUN_UP_FRAMES;
        ct_live_run_frame(live);
        g_array_set_size(live->console->samples, 0);
    }
    live->console->is_unheard = false;
    live->intensity = intensity;
}

static const ct_song *effect_of(const ct_live *live, int effect) {
    return live->console->soundtrack->effects->pdata[effect];
}

static ct_holder holder_with(const ct_live *live, int effect) {
    int channel = 0;
    while (channel < live->kind->channels - 1 && live->holders[channel].effect != effect)
        channel++;
    return live->holders[channel];
}

ct_claim ct_live_fire(ct_live *live, int effect, int priority) {
    const ct_timeline *timeline = &effect_of(live, effect)->timeline;
    ct_claim claim = live->kind->fire(live->console, effect, priority);
    for (int channel = 0; channel < live->kind->channels; channel++)
        if ((claim.taken | claim.slots) >> channel & 1)
            live->holders[channel] =
                (ct_holder){effect, priority, timeline->loops ? G_MAXINT : ct_timeline_frames(timeline)};
    find_owners(live);
    for (int channel = 0; channel < live->kind->channels; channel++) {
        int owner = live->owners[channel];
        if (claim.shared >> channel & 1 && owner != CT_NO_EFFECT && owner != effect) {
            claim.taken &= ~(1 << channel);
            live->holders[channel] = holder_with(live, owner);
        }
    }
    return claim;
}

void ct_live_stop_effects(ct_live *live) {
    if (live->console->soundtrack->effects->len)
        live->kind->stop_effects(live->console);
    forget_holders(live);
    find_owners(live);
}

int ct_live_priority(const ct_console_kind *kind, const ct_song *effect) {
    return effect->priority >= 0 ? effect->priority : kind->usual_priority;
}

char *ct_live_explain(const ct_live *live, int effect, ct_claim claim) {
    GString *out = g_string_new(effect_of(live, effect)->name);
    g_string_append(out, claim.taken ? " took " : claim.shared ? " plays unheard" : " was dropped");
    for (int channel = 0, listed = 0; channel < live->kind->channels; channel++)
        if (claim.taken >> channel & 1)
            g_string_append_printf(out, "%s%s", listed++ ? ", " : "", live->kind->channel_name(channel));
    if (!claim.wanted)
        g_string_append(out, ": it never sounds");
    for (int channel = 0, listed = 0; channel < live->kind->channels; channel++) {
        const ct_holder *holder = &live->holders[channel];
        if ((claim.wanted & ~claim.taken) >> channel & 1)
            g_string_append_printf(out, "%s%s is held by %s at priority %d",
                                   listed++      ? ", "
                                   : claim.taken ? "; "
                                                 : ": ",
                                   live->kind->channel_name(channel), effect_of(live, holder->effect)->name,
                                   holder->priority);
    }
    return g_string_free(out, false);
}
