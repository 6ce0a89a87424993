#include "export/report.h"

#include <jansson.h>

enum { NAME_COLUMNS = 24 };

static void append_name(GString *out, const char *name) {
    long length = g_utf8_strlen(name, -1), shown = MIN(length, NAME_COLUMNS);
    g_string_append_len(out, name, g_utf8_offset_to_pointer(name, shown) - name);
    g_string_append_printf(out, "%*s", (int)(NAME_COLUMNS - shown), "");
}

static void append_time(GString *out, int frames, double frame_seconds) {
    int tenths = (int)(frames * frame_seconds * 10 + 0.5);
    g_string_append_printf(out, "%2d:%02d.%d", tenths / 600, tenths / 10 % 60, tenths % 10);
}

static ct_position peak_position(const ct_song *song, const ct_song_costs *costs) {
    return g_array_index(song->timeline.positions, ct_position, costs->peak_frame);
}

char *ct_costs_as_text(const ct_target *target, const ct_soundtrack *soundtrack, const ct_costs *costs) {
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "ROM  %d bytes: driver %d, data %d, samples %d\n",
                           costs->driver_bytes + costs->data_bytes + costs->sample_bytes, costs->driver_bytes,
                           costs->data_bytes, costs->sample_bytes);
    g_string_append_printf(out, "RAM  %d bytes, and %d of stack\n", costs->ram_bytes, costs->stack_bytes);
    g_string_append_printf(out, "     %-*s  length   mean   peak cycles\n", NAME_COLUMNS, "song");
    for (int number = 0; number < (int)soundtrack->songs->len; number++) {
        const ct_song *song = ct_soundtrack_song(soundtrack, number);
        const ct_song_costs *own = &g_array_index(costs->songs, ct_song_costs, number);
        g_string_append_printf(out, "%3d  ", number + 1);
        append_name(out, song->name);
        g_string_append_c(out, ' ');
        append_time(out, ct_timeline_frames(&song->timeline), target->frame_seconds(soundtrack));
        g_string_append_printf(out, " %6d %6d at frame %02X, row %02X\n", own->mean_cycles, own->peak_cycles,
                               peak_position(song, own).order, peak_position(song, own).row);
    }
    return g_string_free(out, false);
}

static char *dump(json_t *value) {
    char *text = json_dumps(value, JSON_INDENT(2)), *line = g_strconcat(text, "\n", NULL);
    free(text);
    json_decref(value);
    return line;
}

static json_t *song_as_json(const ct_song *song) {
    g_autofree char *file = g_filename_display_name(song->file);
    return json_pack("{ss ss si si si}", "name", song->name, "file", file, "track", song->track, "frames",
                     ct_timeline_frames(&song->timeline), "loop_frames",
                     ct_timeline_loop_frames(&song->timeline));
}

static const char *region_key(ct_region region) {
    return region == CT_PAL ? "pal" : "ntsc";
}

char *ct_costs_as_json(const ct_target *target, const ct_soundtrack *soundtrack, const ct_costs *costs) {
    json_t *songs = json_array();
    for (int number = 0; number < (int)soundtrack->songs->len; number++) {
        const ct_song *song = ct_soundtrack_song(soundtrack, number);
        const ct_song_costs *own = &g_array_index(costs->songs, ct_song_costs, number);
        json_t *entry = song_as_json(song);
        json_object_update_new(entry, json_pack("{si si si s{si si si}}", "peak_cycles", own->peak_cycles,
                                                "mean_cycles", own->mean_cycles, "start_cycles",
                                                own->start_cycles, "peak_at", "tick", own->peak_frame,
                                                "order", peak_position(song, own).order, "row",
                                                peak_position(song, own).row));
        json_array_append_new(songs, entry);
    }
    return dump(json_pack("{ss ss si si si si si si so s[]}", "target", target->name, "region",
                          region_key(soundtrack->region), "rate_hz", soundtrack->rate_hz, "driver_bytes",
                          costs->driver_bytes, "data_bytes", costs->data_bytes, "sample_bytes",
                          costs->sample_bytes, "ram_bytes", costs->ram_bytes, "stack_bytes",
                          costs->stack_bytes, "songs", songs, "effects"));
}

static void append_song(GString *out, const ct_song *song, double frame_seconds) {
    const ct_timeline *timeline = &song->timeline;
    g_string_append_printf(out, "%3d  ", song->track);
    append_name(out, song->name);
    g_string_append_c(out, ' ');
    append_time(out, ct_timeline_frames(timeline), frame_seconds);
    if (timeline->loops) {
        ct_position at = g_array_index(timeline->positions, ct_position, timeline->loop_start);
        g_string_append(out, "  loops to");
        append_time(out, timeline->loop_start, frame_seconds);
        g_string_append_printf(out, " (frame %02X, row %02X)\n", at.order, at.row);
    } else {
        g_string_append(out, "  ends\n");
    }
    for (guint i = 0; i < song->features->len; i++)
        g_string_append_printf(out, "%s%s", i ? ", " : "     ", (const char *)song->features->pdata[i]);
    g_string_append(out, song->features->len ? "\n" : "");
}

char *ct_contents_as_text(const ct_target *target, const GArray *files) {
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++) {
        const ct_soundtrack *soundtrack = &g_array_index(files, ct_soundtrack, i);
        const ct_song *first = ct_soundtrack_song(soundtrack, 0);
        g_string_append_printf(out, "%s%s:", i ? "\n" : "", first->file);
        if (*soundtrack->title)
            g_string_append_printf(out, " \"%s\"", soundtrack->title);
        if (*soundtrack->author)
            g_string_append_printf(out, " by %s", soundtrack->author);
        g_string_append_printf(out, "\n%s at %d Hz, by the rules of %s\n", ct_region_name(soundtrack->region),
                               soundtrack->rate_hz, first->engine);
        for (int number = 0; number < (int)soundtrack->songs->len; number++)
            append_song(out, ct_soundtrack_song(soundtrack, number), target->frame_seconds(soundtrack));
    }
    return g_string_free(out, false);
}

char *ct_contents_as_json(const GArray *files) {
    json_t *songs = json_array();
    for (guint i = 0; i < files->len; i++) {
        const ct_soundtrack *soundtrack = &g_array_index(files, ct_soundtrack, i);
        for (int number = 0; number < (int)soundtrack->songs->len; number++) {
            const ct_song *song = ct_soundtrack_song(soundtrack, number);
            json_t *entry = song_as_json(song), *features = json_array();
            for (guint k = 0; k < song->features->len; k++)
                json_array_append_new(features, json_string(song->features->pdata[k]));
            json_object_update_new(entry, json_pack("{ss si ss so}", "region", region_key(soundtrack->region),
                                                    "rate_hz", soundtrack->rate_hz, "engine", song->engine,
                                                    "features", features));
            json_array_append_new(songs, entry);
        }
    }
    return dump(json_pack("{so}", "songs", songs));
}
