#include "studio/describe.h"

#include "build/report.h"
#include "studio/roll.h"

#include <math.h>

enum { FULL_PEAK = 100 };

static char *clean_text(const char *text, const char *folder) {
    g_autoptr(GString) out = g_string_new(text);
    g_autofree char *prefix = folder ? g_strconcat(folder, "/", NULL) : NULL;
    if (prefix)
        g_string_replace(out, prefix, "", 0);
    return g_utf8_make_valid(out->str, -1);
}

static json_t *describe_text(const char *text, const char *folder) {
    g_autofree char *clean = clean_text(text ? text : "", folder);
    return json_string(clean);
}

GBytes *ct_json_bytes(json_t *value) {
    g_autofree char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(10));
    g_auto(GStrv) pieces = g_strsplit(text, "<", -1);
    char *safe = g_strjoinv("\\u003c", pieces);
    json_decref(value);
    return g_bytes_new_take(safe, strlen(safe));
}

json_t *ct_describe_messages(const ct_diags *diags, GHashTable *silenced, const char *folder) {
    json_t *messages = json_array();
    for (guint i = 0; i < diags->list->len; i++) {
        const ct_diag *diag = diags->list->pdata[i];
        if (!diag->warning || !silenced || !g_hash_table_contains(silenced, diag->warning))
            json_array_append_new(
                messages, json_pack("{so so ss?}", "where", describe_text(diag->where, folder), "text",
                                    describe_text(diag->text, folder), "warning", diag->warning));
    }
    return messages;
}

char *ct_errors_as_text(const ct_diags *diags, const char *folder) {
    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = 0; i < diags->list->len; i++) {
        const ct_diag *diag = diags->list->pdata[i];
        if (!diag->warning)
            g_string_append_printf(out, "%s: %s\n", diag->where ? diag->where : "cartune", diag->text);
    }
    return clean_text(out->str, folder);
}

static void add_label(json_t *labels, int frame, char *text) {
    json_array_append_new(labels, json_pack("[is]", frame, text));
    g_free(text);
}

// A log and a recording have none but the time.
static json_t *places_of(const ct_song *song) {
    json_t *places = json_array();
    ct_position last = {.line = -1};
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++) {
        ct_position at = ct_timeline_position(&song->timeline, frame);
        if ((at.line || song->from_tracker) &&
            (at.line != last.line || at.order != last.order || at.row != last.row))
            add_label(places, frame, ct_song_place(song, frame));
        last = at;
    }
    return places;
}

static json_t *sections_of(const ct_song *song) {
    json_t *sections = json_array();
    const ct_timeline *timeline = &song->timeline;
    for (int section = 0; song->flow && section < (int)song->flow->sections->len; section++)
        add_label(sections, ct_flow_section_at(song->flow, section)->from,
                  g_strdup_printf("%d", section + 1));
    for (int frame = 0; !song->flow && frame < ct_timeline_frames(timeline); frame++) {
        ct_position at = ct_timeline_position(&song->timeline, frame);
        bool starts_loop = timeline->loops && frame == timeline->loop_start;
        if (song->from_tracker &&
            (!frame || at.order != ct_timeline_position(&song->timeline, frame - 1).order))
            add_label(sections, frame, g_strdup_printf("%02X", at.order));
        else if (!song->from_tracker && (!frame || starts_loop))
            add_label(sections, frame, g_strdup(starts_loop ? "loop" : timeline->loops ? "intro" : "song"));
    }
    return sections;
}

static json_t *flow_of(const ct_flow *flow) {
    static const char *const kinds[] = {"play", "end", "chance", "intensity"};
    json_t *nodes = json_array(), *entries = json_array();
    for (int number = 0; number < (int)flow->nodes->len; number++) {
        const ct_flow_node *node = ct_flow_node_at(flow, number);
        json_t *next = json_array();
        for (int way = 0; way < ct_flow_ways(node); way++)
            json_array_append_new(next, json_integer(node->next[way]));
        json_array_append_new(
            nodes, json_pack("{ss si so}", "kind", kinds[node->kind], "value", node->value, "next", next));
    }
    for (int number = 0; number < (int)flow->entries->len; number++)
        json_array_append_new(entries, json_pack("{so si}", "name",
                                                 describe_text(ct_flow_entry_at(flow, number)->name, NULL),
                                                 "node", ct_flow_entry_at(flow, number)->node));
    return json_pack("{so so}", "nodes", nodes, "entries", entries);
}

static json_t *waves_of(const ct_survey *survey, int frames) {
    json_t *encoded = json_array(), *original = json_array();
    for (int frame = 0; frame < frames; frame++)
        json_array_append_new(encoded, json_integer(lroundf(survey->peaks[frame] * FULL_PEAK)));
    for (guint at = 0, step = survey->original ? survey->original->len / frames : 0;
         step && at < survey->original->len;) {
        int peak = 0;
        for (guint end = at + step; at < end; at++)
            peak = MAX(peak, abs(g_array_index(survey->original, int16_t, at)));
        json_array_append_new(original, json_integer(peak * FULL_PEAK / INT16_MAX));
    }
    return json_pack("{so so}", "encoded", encoded, "original", original);
}

static json_t *describe_song(const ct_song *song, const ct_survey *survey, int channels) {
    json_t *cycles = json_array();
    int frames = ct_timeline_frames(&song->timeline);
    for (int frame = 0; frame < frames; frame++)
        json_array_append_new(cycles, json_integer(survey->cycles[frame]));
    return json_pack("{so so so so so? so?}", "roll", ct_roll_as_json(song, channels), "cycles", cycles,
                     "places", places_of(song), "parts", sections_of(song), "flow",
                     song->flow ? flow_of(song->flow) : NULL, "waves",
                     survey->peaks ? waves_of(survey, frames) : NULL);
}

static json_t *describe_console(const ct_source *source, const ct_console_kind *kind) {
    json_t *channels = json_array();
    for (int channel = 0; channel < kind->channels; channel++)
        json_array_append_new(channels, json_string(kind->channel_name(channel)));
    return json_pack("{ss so so sf so sb sb}", "console", source->target->console, "title",
                     describe_text(source->soundtrack.title, NULL), "author",
                     describe_text(source->soundtrack.author, NULL), "frame_seconds",
                     source->target->frame_seconds(&source->soundtrack), "channels", channels, "lower_wins",
                     kind->lower_wins, "fixed_priorities", kind->has_fixed_priorities);
}

json_t *ct_describe_build(const ct_studio_build *edition) {
    const ct_soundtrack *soundtrack = &edition->soundtrack;
    const ct_console_kind *kind = edition->source->target->live;
    json_t *all = ct_costs_as_value(edition->source->target, soundtrack, &edition->build.costs);
    json_object_update_new(all, describe_console(edition->source, kind));
    for (int song = 0; song < (int)soundtrack->songs->len; song++)
        json_object_update_new(json_array_get(json_object_get(all, "songs"), song),
                               describe_song(ct_soundtrack_song(soundtrack, song),
                                             &g_array_index(edition->surveys, ct_survey, song),
                                             kind->channels));
    for (guint number = 0; number < soundtrack->effects->len; number++) {
        const ct_song *effect = soundtrack->effects->pdata[number];
        json_t *entry = json_array_get(json_object_get(all, "effects"), number);
        json_object_update_new(entry, json_pack("{si sb}", "priority", ct_live_priority(kind, effect),
                                                "has_priority", effect->priority >= 0));
        json_t *editable = g_hash_table_lookup(edition->source->editable, effect);
        if (editable)
            json_object_update_missing(entry, editable);
    }
    return all;
}
