// Reports a build's costs, and what input files hold for `cartune info`. Each comes as a table for people and
// as JSON, whose keys users rely on.
#include "build/report.h"

#include <math.h>

enum { NAME_COLUMNS = 24 };

static void append_time(GString *out, int frames, double frame_seconds) {
    int tenths = (int)(frames * frame_seconds * 10 + 0.5);
    g_string_append_printf(out, "%2d:%02d.%d", tenths / 600, tenths / 10 % 60, tenths % 10);
}

// The columns that both tables start with.
static void append_title(GString *out, int number, const ct_song *song, double frame_seconds) {
    long length = g_utf8_strlen(song->name, -1), shown = MIN(length, NAME_COLUMNS);
    g_autofree char *name = g_utf8_substring(song->name, 0, shown);
    g_string_append_printf(out, "%3d  %s%*s ", number, name, (int)(NAME_COLUMNS - shown), "");
    append_time(out, ct_timeline_frames(&song->timeline), frame_seconds);
}

static double peak_scanlines(const ct_target *target, const ct_costs *costs) {
    return (double)ct_worst_cycles(costs) / target->scanline_cycles;
}

// The console, with the chips that it has only for this soundtrack. The caller frees it.
static char *describe_console(const ct_target *target, const ct_soundtrack *soundtrack) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const ct_chip *const *chip = target->chips; *chip; chip++)
        if ((*chip)->can_be_dropped && ct_soundtrack_needs_chip(soundtrack, *chip))
            g_ptr_array_add(names, (void *)(*chip)->name);
    g_autofree char *list = ct_join_words(names, " and ");
    return names->len ? g_strdup_printf("%s with %s", target->console, list) : g_strdup(target->console);
}

char *ct_costs_as_text(const ct_target *target, const ct_soundtrack *soundtrack, const ct_costs *costs) {
    GString *out = g_string_new(NULL);
    g_autofree char *console = describe_console(target, soundtrack);
    g_string_append_printf(out, "FOR  %s, %s\n", console,
                           costs->all_regions ? "in any region" : ct_region_name(soundtrack->region));
    g_string_append_printf(out, "ROM  %d bytes: driver %d, data %d, samples %d",
                           costs->driver_bytes + costs->data_bytes + costs->sample_bytes, costs->driver_bytes,
                           costs->data_bytes, costs->sample_bytes);
    if (costs->song_banks || costs->sample_banks)
        g_string_append_printf(out, "; banks: %d of songs, %d of samples", costs->song_banks,
                               costs->sample_banks);
    g_string_append_printf(out, "\nRAM  %d bytes, and %d of stack\n", costs->ram_bytes, costs->stack_bytes);
    if (costs->mixes || costs->branches)
        g_string_append_printf(
            out, "CPU  at most %d cycles a frame, whatever the game does; below, each plays alone%s\n",
            ct_worst_cycles(costs), costs->all_regions ? " on NTSC" : "");
    if (target->scanline_cycles)
        g_string_append_printf(out, "%s  the peak is %.1f scanlines\n",
                               costs->mixes || costs->branches ? "   " : "CPU",
                               peak_scanlines(target, costs));
    for (const ct_figure *figure = costs->figures; figure->key; figure++)
        if (figure->label)
            g_string_append_printf(out, "%-4s %.*f %s\n", figure->label, figure->decimals, figure->value,
                                   figure->unit);
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        const ct_song *song = ct_soundtrack_track(soundtrack, track);
        const ct_song_costs *own = ct_track_costs(costs, track);
        int number = song->is_effect ? track - (int)soundtrack->songs->len : track;
        if (!number)
            g_string_append_printf(out, "     %-*s  length   mean   peak cycles\n", NAME_COLUMNS,
                                   ct_song_kind(song));
        append_title(out, number + 1, song, target->frame_seconds(soundtrack));
        g_autofree char *place = ct_song_place(song, own->peak_frame);
        g_string_append_printf(out, " %6d %6d at %s%s", own->mean_cycles, own->peak_cycles, place,
                               song->is_effect && song->timeline.loops ? "; loops" : "");
        if (own->bits)
            g_string_append_printf(out, "; %d bits at %d Hz, %d bytes", own->bits, own->sample_rate_hz,
                                   own->sample_bytes);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}

// Frees the value.
static char *dump(json_t *value) {
    char *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    char *line = g_strconcat(text, "\n", NULL);
    free(text);
    json_decref(value);
    return line;
}

static json_t *song_as_json(const ct_song *song) {
    g_autofree char *file = g_filename_display_name(song->file);
    json_t *chips = json_array();
    for (int number = 0; number < song->chip_count; number++)
        json_array_append_new(chips, json_string(song->chips[number]->kind->key));
    return json_pack("{ss ss si si si si so}", "name", song->name, "file", file, "track", song->track,
                     "frames", ct_timeline_frames(&song->timeline), "loop_frames",
                     ct_timeline_loop_frames(&song->timeline), "sections",
                     song->flow ? (int)song->flow->sections->len : 0, "chips", chips);
}

static void add_figure(json_t *report, const ct_figure *figure) {
    double scale = pow(10, figure->decimals);
    json_object_set_new(report, figure->key,
                        figure->decimals ? json_real(round(figure->value * scale) / scale)
                                         : json_integer(llround(figure->value)));
}

json_t *ct_costs_as_value(const ct_target *target, const ct_soundtrack *soundtrack, const ct_costs *costs) {
    json_t *songs = json_array(), *effects = json_array();
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        const ct_song *song = ct_soundtrack_track(soundtrack, track);
        const ct_song_costs *own = ct_track_costs(costs, track);
        ct_position peak = ct_timeline_position(&song->timeline, own->peak_frame);
        json_t *entry = song_as_json(song);
        json_object_update_new(entry,
                               json_pack("{si si si si s{si si si}}", "peak_cycles", own->bound_cycles,
                                         "alone_peak_cycles", own->peak_cycles, "mean_cycles",
                                         own->mean_cycles, "start_cycles", own->start_cycles, "peak_at",
                                         "tick", own->peak_frame, "order", peak.order, "row", peak.row));
        if (own->bits)
            json_object_update_new(entry, json_pack("{si si si}", "bits", own->bits, "sample_rate_hz",
                                                    own->sample_rate_hz, "sample_bytes", own->sample_bytes));
        json_array_append_new(song->is_effect ? effects : songs, entry);
    }
    json_t *report = json_pack("{ss ss si si si si si si si si si si}", "target", target->name, "region",
                               costs->all_regions ? "all" : CT_REGION_KEYS[soundtrack->region], "rate_hz",
                               soundtrack->rate_hz, "driver_bytes", costs->driver_bytes, "data_bytes",
                               costs->data_bytes, "sample_bytes", costs->sample_bytes, "song_banks",
                               costs->song_banks, "sample_banks", costs->sample_banks, "ram_bytes",
                               costs->ram_bytes, "zero_page_bytes", costs->zero_page_bytes, "stack_bytes",
                               costs->stack_bytes, "peak_cycles", ct_worst_cycles(costs));
    if (target->scanline_cycles)
        add_figure(report, &(ct_figure){"peak_scanlines", .value = peak_scanlines(target, costs), 2});
    for (const ct_figure *figure = costs->figures; figure->key; figure++)
        add_figure(report, figure);
    json_object_update_new(report, json_pack("{so so}", "songs", songs, "effects", effects));
    return report;
}

char *ct_costs_as_json(const ct_target *target, const ct_soundtrack *soundtrack, const ct_costs *costs) {
    return dump(ct_costs_as_value(target, soundtrack, costs));
}

static void append_song(GString *out, const ct_song *song, int number, double frame_seconds) {
    const ct_timeline *timeline = &song->timeline;
    append_title(out, number, song, frame_seconds);
    g_string_append(out, song->is_effect ? "  an effect that" : " ");
    if (timeline->loops) {
        g_autofree char *place = ct_song_place(song, timeline->loop_start);
        g_string_append(out, " loops to");
        append_time(out, timeline->loop_start, frame_seconds);
        g_string_append_printf(out, " (%s)\n", place);
    } else if (song->flow) {
        g_string_append_printf(out, " in %u sections that branch\n", song->flow->sections->len);
    } else {
        g_string_append(out, " ends\n");
    }
    for (guint i = 0; i < song->features->len; i++)
        g_string_append_printf(out, "%s%s", i ? ", " : "     ", (const char *)song->features->pdata[i]);
    if (song->features->len)
        g_string_append_c(out, '\n');
}

char *ct_contents_as_text(const GArray *files, char *const *names) {
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++) {
        const ct_soundtrack *soundtrack = &g_array_index(files, ct_soundtrack, i);
        const ct_target *target = ct_usual_target(soundtrack);
        const ct_song *first = ct_soundtrack_track(soundtrack, 0);
        g_string_append_printf(out, "%s%s:", i ? "\n" : "", names[i]);
        if (*soundtrack->title)
            g_string_append_printf(out, " \"%s\"", soundtrack->title);
        if (*soundtrack->author)
            g_string_append_printf(out, " by %s", soundtrack->author);
        g_autofree char *console = describe_console(target, soundtrack);
        g_string_append_printf(out, "\nFor %s, %s at %.4g Hz", console, ct_region_name(soundtrack->region),
                               ct_exact_hz(soundtrack->rate_hz, soundtrack->tick_us));
        if (first->from_tracker)
            g_string_append_printf(out, ", by the rules of %s", first->engine);
        g_string_append_c(out, '\n');
        // A track that --track has picked keeps the number that it has in its file.
        for (int track = 0, tracks = ct_soundtrack_tracks(soundtrack); track < tracks; track++)
            append_song(out, ct_soundtrack_track(soundtrack, track), tracks == 1 ? first->track : track + 1,
                        target->frame_seconds(soundtrack));
    }
    return g_string_free(out, false);
}

char *ct_contents_as_json(const GArray *files) {
    json_t *songs = json_array(), *effects = json_array();
    for (guint i = 0; i < files->len; i++) {
        const ct_soundtrack *soundtrack = &g_array_index(files, ct_soundtrack, i);
        for (int number = 0; number < ct_soundtrack_tracks(soundtrack); number++) {
            const ct_song *song = ct_soundtrack_track(soundtrack, number);
            json_t *entry = song_as_json(song), *features = json_array();
            for (guint k = 0; k < song->features->len; k++)
                json_array_append_new(features, json_string(song->features->pdata[k]));
            json_object_update_new(
                entry, json_pack("{ss si ss so}", "region", CT_REGION_KEYS[soundtrack->region], "rate_hz",
                                 soundtrack->rate_hz, "engine", song->engine, "features", features));
            json_array_append_new(song->is_effect ? effects : songs, entry);
        }
    }
    return dump(json_pack("{so so}", "songs", songs, "effects", effects));
}
