// Turns one channel of an FM track into tokens.
//
// The lowering follows what the lane holds, and writes only what differs from the timeline where that can be
// heard. A section starts with what all the sections before it agree on, and takes the rest as unknown.
#include "consoles/megadrive/fm/tokens.h"

enum { UNKNOWN = -1 };

// What a lane holds, after the bytes of its patch.
enum {
    LEVEL = MD_PATCH_BYTES, // as an attenuation
    PITCH,
    OPERATOR_PITCHES,
    SIDES = OPERATOR_PITCHES + CT_YM_OPERATORS - 1,
    KEYS,
    LFO,
    MODE,
    DAC,
    NOISE,
    DURATION,
    FIELDS
};

typedef struct {
    int fields[FIELDS];
} lane_state;

// The tokens of one tick. The last is kept apart, as its form depends on how long the wait turns out to be.
typedef struct {
    int frame;
    guint first; // of its other tokens
    md_op closer;
    int value;
} event;

typedef struct {
    const md_score *score;
    int lane, style;
    bool switches_dac; // else the DAC stays on, as FM 6 is not needed
    int *has;          // the state's fields
    GArray *tokens, *events;
    event now;
} lowering;

static void put(lowering *l, md_op op, int value) {
    CT_APPEND(l->tokens, ct_token, md_token(op, value));
}

static void close_with(lowering *l, md_op op, int value) {
    l->now.closer = op;
    l->now.value = value;
}

// Returns whether the field has changed.
static bool set(lowering *l, int field, int value) {
    bool changes = l->has[field] != value;
    l->has[field] = value;
    return changes;
}

static void put_if_changed(lowering *l, int field, md_op op, int value) {
    if (set(l, field, value))
        put(l, op, value);
}

// A step from the field to the value, or 0 if that is unknown or outside -limit to limit - 1.
static int step_to(const lowering *l, int field, int value, int limit) {
    int step = value - l->has[field];
    return l->has[field] != UNKNOWN && step >= -limit && step < limit ? step : 0;
}

// `is_last` lets the token close the event. A note's first level is given whole, so that the steps of its
// envelope do not depend on what came before.
static void lower_level(lowering *l, int attenuation, bool starts_note, bool is_last) {
    int step = step_to(l, LEVEL, attenuation, INT8_MAX);
    if (!set(l, LEVEL, attenuation))
        return;
    bool steps = step && ABS(step) <= MD_LEVEL_STEPS && !starts_note && l->style & MD_STEPS_LEVELS;
    if (steps && is_last)
        close_with(l, MD_LEVEL_STEP, step);
    else if (steps)
        put(l, MD_ADD_LEVEL, step);
    else if (is_last && l->lane >= MD_FM_LANES)
        close_with(l, MD_HELD_VOLUME, attenuation);
    else
        put(l, MD_LEVEL, attenuation);
}

// ---- FM ----

static int count_changes(const int *has, const md_patch *wanted) {
    int count = 0;
    for (int place = 0; place < MD_PATCH_BYTES; place++)
        count += !md_is_ssg(place) && has[place] != wanted->bytes[place];
    return count;
}

// The depths are left to lower_sides.
static void lower_patch(lowering *l, const ct_cell *cell) {
    int number = cell->patch;
    const md_patches *patches = l->score->patches;
    const md_patch *wanted = &patches->all[number];
    int changes = count_changes(l->has, wanted);
    if (changes > 1) {
        const md_patch *stored = &g_array_index(patches->stored, md_patch, patches->nearest[number]);
        int loaded[MD_PATCH_BYTES];
        for (int place = 0; place < MD_PATCH_BYTES; place++)
            loaded[place] = md_is_ssg(place) ? l->has[place] : stored->bytes[place];
        if (count_changes(loaded, wanted) < changes) {
            put_if_changed(l, LEVEL, MD_NEXT_LEVEL, CT_YM_LOUDEST - cell->level);
            put(l, MD_PATCH, patches->nearest[number]);
            memcpy(l->has, loaded, sizeof loaded);
        }
    }
    for (int place = 0; place <= MD_ALGORITHM; place++)
        if (set(l, place, wanted->bytes[place]))
            put(l, MD_REGISTER, place << 8 | wanted->bytes[place]);
}

static void lower_sides(lowering *l, const ct_cell *cell, int depths) {
    int sides = ~cell->unit & CT_YM_SIDES;
    bool pans = set(l, SIDES, sides);
    if (depths != UNKNOWN && (set(l, MD_DEPTHS, depths) || (pans && !sides)))
        put(l, MD_SIDES, sides | depths);
    else if (pans && sides)
        put(l, MD_PAN, sides >> 6);
    else if (pans)
        put(l, MD_SIDES, l->has[MD_DEPTHS] = 0);
}

static bool fades_alike(const lowering *l, const md_patch *wanted) {
    for (int place = MD_RELEASE_ROW; place < MD_SSG_ROW; place++)
        if (l->has[place] == UNKNOWN || (l->has[place] ^ wanted->bytes[place]) & CT_YM_RELEASE_RATE)
            return false;
    return l->has[MD_ALGORITHM] == wanted->bytes[MD_ALGORITHM];
}

static void lower_operator_pitches(lowering *l, const ct_cell *cells) {
    put_if_changed(l, MODE, MD_MODE, (cells[CT_FM3].unit & CT_YM_MODE) << (6 - CT_YM_MODE_SHIFT));
    for (int op = 0; op < CT_YM_OPERATORS - 1 && cells[CT_YM_OP1 + op].flags; op++) {
        int pitch = cells[CT_YM_OP1 + op].pitch, step = step_to(l, OPERATOR_PITCHES + op, pitch, 128);
        if (!set(l, OPERATOR_PITCHES + op, pitch))
            continue;
        if (step && !cells[CT_FM3].length)
            put(l, MD_OPERATOR_BEND + op, step);
        else
            put(l, MD_OPERATOR_PITCH + op, pitch);
    }
}

static void close_with_fm_pitch(lowering *l, int pitch) {
    enum { SEMITONE = 36 }; // at least
    int step = step_to(l, PITCH, pitch, l->style & MD_STEPS_PITCHES ? 128 : SEMITONE);
    bool carries = l->has[PITCH] >> 8 != pitch >> 8;
    l->has[PITCH] = pitch;
    if (!step)
        close_with(l, MD_LEGATO, pitch);
    else
        close_with(l, carries || step < -MD_FM_SLIDES || step >= MD_FM_SLIDES ? MD_BEND : MD_SLIDE, step);
}

// For keys that a plain note cannot give.
static void restart_operators(lowering *l, const ct_cell *cell) {
    int keys = cell->unit & CT_YM_KEYS;
    put_if_changed(l, PITCH, MD_PITCH, cell->pitch);
    if (l->has[KEYS] & cell->length)
        put(l, MD_KEYS, keys & ~cell->length);
    put(l, MD_KEYS, l->has[KEYS] = keys | cell->length);
    put_if_changed(l, KEYS, MD_KEYS, keys);
}

// `is_free` says that nothing else needs to close the event.
static void lower_note(lowering *l, const ct_cell *cell, bool is_free) {
    int keys = cell->unit & CT_YM_KEYS;
    bool retunes = l->has[PITCH] != cell->pitch, rekeys = l->has[KEYS] != keys;
    lower_level(l, CT_YM_LOUDEST - cell->level, cell->length,
                is_free && !cell->length && !retunes && !rekeys);
    if (cell->length == CT_YM_KEYS && keys == CT_YM_KEYS && is_free) {
        l->has[KEYS] = keys;
        close_with(l, MD_NOTE, l->has[PITCH] = cell->pitch);
    } else if (cell->length) {
        restart_operators(l, cell);
    } else if (retunes && is_free) {
        put_if_changed(l, KEYS, MD_KEYS, keys);
        close_with_fm_pitch(l, cell->pitch);
    } else {
        put_if_changed(l, PITCH, MD_PITCH, cell->pitch);
    }
}

int md_find_drum(GArray *drums, const ct_soundtrack *soundtrack, const ct_cell *cell) {
    md_drum drum = {cell->pitch, ct_ym_drum_of(soundtrack, cell)};
    guint number = 0;
    while (number < drums->len && memcmp(&g_array_index(drums, md_drum, number), &drum, sizeof drum) != 0)
        number++;
    if (number == drums->len)
        g_array_append_val(drums, drum);
    return (int)number;
}

static void lower_dac(lowering *l, int frame, const ct_cell *dac, bool starts_section) {
    const ct_song *song = l->score->song;
    int cue = song->is_effect ? 0 : ct_cue_at(song->cues, frame);
    if (cue)
        put(l, MD_CUE, cue);
    if (l->switches_dac)
        put_if_changed(l, DAC, MD_DAC, dac->flags ? CT_YM_DAC_ON : 0);
    bool may_play = starts_section ? l->score->drums->len : dac[-song->timeline.voices].flags;
    if (dac->flags & CT_RESTART)
        close_with(l, MD_DRUM, 1 + md_find_drum(l->score->drums, l->score->soundtrack, dac));
    else if (dac->flags & CT_STOP || (!dac->flags && may_play))
        close_with(l, MD_DRUM, 0);
}

// A song's LFO is set by its first lane. An effect's parts may each be dropped, so each sets what it needs.
static void lower_lfo(lowering *l, const ct_cell *cells) {
    const ct_cell *own = &cells[md_lane_voice(l->lane)];
    if (!l->score->song->is_effect && l->lane == MD_DAC_LANE) {
        put_if_changed(l, LFO, MD_LFO, cells[CT_YM_LFO].level);
    } else if (l->score->song->is_effect && own->flags & CT_SOUNDS) {
        enum { OVERRIDES = 0x80 };
        ct_ym_patch patch = ct_ym_patch_of(l->score->soundtrack, own);
        put_if_changed(l, LFO, MD_LFO, ct_ym_uses_lfo(&patch) ? OVERRIDES | cells[CT_YM_LFO].level : 0);
    }
}

static void lower_fm_frame(lowering *l, int frame, bool starts_section) {
    const ct_timeline *timeline = &l->score->song->timeline;
    const ct_cell *cells = ct_timeline_cell(timeline, frame, 0), *cell = &cells[md_lane_voice(l->lane)];
    const ct_cell *dac = l->lane == MD_DAC_LANE && cells[CT_YM_DAC].flags ? &cells[CT_YM_DAC] : NULL;
    const md_patch *patch = &l->score->patches->all[cell->patch];
    int later = l->score->early_loads[frame * MD_FM_LANES + l->lane];
    lower_lfo(l, cells);
    if (l->lane == MD_DAC_LANE)
        lower_dac(l, frame, &cells[CT_YM_DAC], starts_section);
    bool is_free = l->now.closer == MD_WAIT;
    if (cell->flags & CT_SOUNDS) {
        lower_patch(l, cell);
        lower_sides(l, dac ? dac : cell, patch->bytes[MD_DEPTHS]);
        if (l->lane == MD_FM3_LANE)
            lower_operator_pitches(l, cells);
        lower_note(l, cell, is_free);
    } else if (dac) {
        lower_sides(l, dac, UNKNOWN);
    }
    if (!(cell->flags & CT_SOUNDS) && cell->flags && !fades_alike(l, patch))
        lower_patch(l, cell);
    if (later)
        lower_patch(l, ct_timeline_cell(timeline, later, md_lane_voice(l->lane)));
    int keys = cell->unit & CT_YM_KEYS;
    if (!set(l, KEYS, keys))
        return;
    if (!keys && l->now.closer == MD_WAIT)
        close_with(l, MD_RELEASE, 0);
    else
        put(l, MD_KEYS, keys);
}

// Two lanes load their first patch in each tick. The last tick is left for those writes to reach the chip.
static void lower_prelude(lowering *l, int frame) {
    const ct_cell *cell =
        ct_timeline_cell(&l->score->song->timeline, l->score->first_frame, md_lane_voice(l->lane));
    if (frame + MD_PRELUDE_TICKS == l->lane / 2 && cell->flags & CT_SOUNDS)
        lower_patch(l, cell);
}

// ---- The PSG ----

// Tone 2 also keeps the pitch of a noise that follows it.
static void lower_psg_frame(lowering *l, int frame) {
    int channel = l->lane - MD_FM_LANES;
    const ct_cell *cells = ct_timeline_cell(&l->score->song->timeline, frame, CT_YM_VOICES);
    const ct_cell *cell = &cells[channel], *tuned = cell->level && channel != CT_PSG_NOISE ? cell : NULL;
    if (channel == CT_TONE2 && ct_psg_follows(&cells[CT_PSG_NOISE]))
        tuned = &cells[CT_PSG_NOISE];
    if (channel == CT_PSG_NOISE && cell->level && (set(l, NOISE, cell->unit) || cell->flags & CT_RESTART))
        put(l, MD_NOISE, cell->unit | (cell->flags & CT_RESTART ? MD_RESTARTS : 0));
    int attenuation = CT_PSG_SILENT - cell->level;
    bool starts_note = l->has[LEVEL] == CT_PSG_SILENT || attenuation < l->has[LEVEL] - 1;
    if (!tuned || tuned->pitch == l->has[PITCH]) {
        lower_level(l, attenuation, starts_note, true);
        return;
    }
    int limit = l->style & MD_STEPS_PITCHES ? MD_PSG_SLIDES : MIN(tuned->pitch / 24 + 2, MD_PSG_SLIDES);
    int step = starts_note && cell->level ? 0 : step_to(l, PITCH, tuned->pitch, limit);
    l->has[PITCH] = tuned->pitch;
    if (step) {
        lower_level(l, attenuation, false, false);
        close_with(l, MD_SLIDE, step);
    } else if (attenuation == l->has[LEVEL]) {
        close_with(l, MD_NOTE, tuned->pitch);
    } else {
        put(l, MD_PITCH, tuned->pitch);
        lower_level(l, attenuation, starts_note, true);
    }
}

// ---- Waits ----

static bool takes_duration(md_op op) {
    return op == MD_NOTE || op == MD_DRUM;
}

// A duration that is too short is made up by a wait, unless the next note would have the new one too.
static int choose_duration(const lowering *l, const event *e, const event *last) {
    int ticks = MIN(e[1].frame - e->frame, MD_LONGEST_WAIT), has = l->has[DURATION];
    if (!(l->style & MD_KEEPS_DURATIONS))
        return 1;
    if (has == UNKNOWN || has >= ticks)
        return ticks;
    const event *next = e + 1;
    while (next < last && !takes_duration(next->closer))
        next++;
    return next < last && next[1].frame - next->frame >= ticks ? ticks : has;
}

// Writes an event's last token, and returns the ticks that it waits for.
static int put_closer(lowering *l, const event *e, const event *last) {
    int ticks = MIN(e[1].frame - e->frame, MD_LONGEST_WAIT);
    if (takes_duration(e->closer)) {
        ticks = choose_duration(l, e, last);
        put_if_changed(l, DURATION, MD_DURATION, ticks);
        put(l, e->closer, e->value);
    } else if (e->closer == MD_HELD_VOLUME) {
        ticks = ticks <= MD_VOLUME_WAITS ? ticks : 1;
        put(l, e->closer, ticks << 4 | e->value);
    } else if (e->closer == MD_RELEASE) {
        put(l, e->closer, ticks);
    } else if (e->closer != MD_WAIT) {
        put(l, e->closer, e->value);
        return 1;
    }
    return e->closer == MD_WAIT ? 0 : ticks;
}

// The last event only marks the section's end.
static void put_events(lowering *l, const GArray *others) {
    const event *first = &g_array_index(l->events, event, 0), *last = first + l->events->len - 1;
    for (const event *e = first; e < last; e++) {
        if (e[1].first > e->first)
            g_array_append_vals(l->tokens, &g_array_index(others, ct_token, e->first), e[1].first - e->first);
        int left = e[1].frame - e->frame - put_closer(l, e, last);
        if (e + 1 == last && left > MD_LONGEST_WAIT && !l->score->song->is_effect)
            put(l, MD_IDLE, left = 0);
        for (; left > 0; left -= MD_LONGEST_WAIT)
            put(l, MD_WAIT, MIN(left, MD_LONGEST_WAIT));
    }
}

static GArray *lower_section(lowering *l, md_section section) {
    g_autoptr(GArray) others = CT_ARRAY_OF(ct_token), events = CT_ARRAY_OF(event);
    l->tokens = others;
    l->events = events;
    for (int frame = section.from; frame < section.to; frame++) {
        l->now = (event){frame, others->len, .closer = MD_WAIT};
        if (l->lane < MD_FM_LANES && frame < 0)
            lower_prelude(l, frame);
        else if (l->lane < MD_FM_LANES)
            lower_fm_frame(l, frame, frame == section.from);
        else if (frame >= 0)
            lower_psg_frame(l, frame);
        if (frame == section.from || others->len > l->now.first || l->now.closer != MD_WAIT)
            g_array_append_val(events, l->now);
    }
    bool is_idle = !others->len && events->len == 1 && g_array_index(events, event, 0).closer == MD_WAIT;
    CT_APPEND(events, event, section.to, .first = others->len);
    l->tokens = CT_ARRAY_OF(ct_token);
    if (!is_idle || l->score->song->is_effect)
        put_events(l, others);
    return l->tokens;
}

// ---- Sections ----

// As the driver leaves a lane when it silences it.
static lane_state first_state(bool is_psg) {
    lane_state state;
    for (int field = 0; field < FIELDS; field++)
        state.fields[field] = md_is_ssg(field) ? 0 : UNKNOWN;
    state.fields[KEYS] = state.fields[LFO] = state.fields[MODE] = state.fields[MD_DEPTHS] = 0;
    state.fields[SIDES] = CT_YM_SIDES;
    state.fields[DAC] = CT_YM_DAC_ON;
    state.fields[LEVEL] = is_psg ? CT_PSG_SILENT : 0;
    state.fields[DURATION] = 1;
    return state;
}

typedef struct {
    lane_state start;
    bool is_reached, is_stale;
} entrance;

static void enter(entrance *e, const lane_state *from) {
    for (int field = 0; field < FIELDS; field++) {
        int agreed =
            e->is_reached && e->start.fields[field] != from->fields[field] ? UNKNOWN : from->fields[field];
        e->is_stale |= !e->is_reached || agreed != e->start.fields[field];
        e->start.fields[field] = agreed;
    }
    e->is_reached = true;
}

GPtrArray *md_lower_lane(const md_score *score, int lane, int style) {
    const ct_song *song = score->song;
    int count = (int)score->sections->len;
    int end = song->is_effect ? md_part_frames(score->soundtrack, song, lane) : G_MAXINT;
    lowering l = {score, lane, style, .switches_dac = ct_ym_channels_used(song) >> CT_FM6 & 1};
    GPtrArray *streams = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree entrance *entrances = g_new0(entrance, count);
    lane_state state = first_state(lane >= MD_FM_LANES);
    for (int i = 0; i < count; i++) {
        g_ptr_array_add(streams, CT_ARRAY_OF(ct_token));
        if (score->joins[count * count + i])
            enter(&entrances[i], &state);
    }
    // A section is lowered again whenever less turns out to be known at its start.
    for (int i = 0, settled = 0; settled < count; i = (i + 1) % count, settled++) {
        md_section section = g_array_index(score->sections, md_section, i);
        section.to = MIN(section.to, end);
        if (!entrances[i].is_stale || section.from >= section.to)
            continue;
        entrances[i].is_stale = false;
        state = entrances[i].start;
        l.has = state.fields;
        g_array_unref(streams->pdata[i]);
        streams->pdata[i] = lower_section(&l, section);
        for (int next = 0; next < count; next++)
            if (score->joins[i * count + next])
                enter(&entrances[next], &state);
        settled = -1;
    }
    return streams;
}
