// Describes a build and its messages as JSON: each song's piano roll, cycles, sections and flow, and each
// effect's priority. Channels are numbered as the console has them.
#include "studio/describe.h"

#include "build/report.h"
#include "song/editor.h"

#include <math.h>

// A note of the roll is a semitone from C-0, in which A-3 is 440 Hz, or one of the first two here.
enum { UNPITCHED = -1, SILENT = -2, A3 = 45, HIGHEST_SEMITONE = CT_SCALE_NOTES + 11 };
// The timeline has only a sample's start, so the roll shows it for so many frames more.
enum { SAMPLE_TAIL_FRAMES = 4 };
enum { FULL_PEAK = 100 };

GBytes *ct_json_bytes(json_t *value) {
    g_autofree char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(10));
    g_auto(GStrv) pieces = g_strsplit(text, "<", -1);
    char *safe = g_strjoinv("\\u003c", pieces);
    json_decref(value);
    return g_bytes_new_take(safe, strlen(safe));
}

json_t *ct_json_append_ints(json_t *list, const int *numbers, int count) {
    for (int i = 0; i < count; i++)
        json_array_append_new(list, json_integer(numbers[i]));
    return list;
}

// Returns valid UTF-8, without the folder. Either may be NULL.
static char *clean_text(const char *text, const char *folder) {
    g_autoptr(GString) out = g_string_new(text);
    g_autofree char *prefix = folder ? g_strconcat(folder, G_DIR_SEPARATOR_S, NULL) : NULL;
    if (prefix)
        g_string_replace(out, prefix, "", 0);
    return g_utf8_make_valid(out->str, -1);
}

static json_t *describe_text(const char *text, const char *folder) {
    g_autofree char *clean = clean_text(text, folder);
    return json_string(clean);
}

static json_t *find_places(ct_place place, const ct_studio_build *built) {
    json_t *places = json_array();
    for (int track = 0; built && track < ct_soundtrack_tracks(&built->soundtrack); track++) {
        const ct_song *song = ct_soundtrack_track(&built->soundtrack, track);
        int frame = ct_frame_of_place(song, place);
        int number = song->is_effect ? track - (int)built->soundtrack.songs->len : track;
        if (frame >= 0)
            json_array_append_new(places, json_pack("{sb si si}", "is_effect", song->is_effect, "number",
                                                    number, "frame", frame));
    }
    return places;
}

json_t *ct_describe_messages(const ct_diags *diags, GHashTable *silenced, const char *folder,
                             const ct_studio_build *built) {
    json_t *messages = json_array();
    for (guint i = 0; i < diags->list->len; i++) {
        const ct_diag *diag = diags->list->pdata[i];
        if (!diag->warning || !silenced || !g_hash_table_contains(silenced, diag->warning))
            json_array_append_new(messages,
                                  json_pack("{so so ss? so}", "where", describe_text(diag->where, folder),
                                            "text", describe_text(diag->text, folder), "warning",
                                            diag->warning, "places", find_places(diag->place, built)));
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

static int semitone_at(const ct_soundtrack *soundtrack, const ct_song *song, int frame, int voice) {
    if (ct_song_voice(song, voice)->plays_samples)
        for (int start = MAX(frame - SAMPLE_TAIL_FRAMES, 0); start <= frame; start++)
            if (ct_timeline_cell(&song->timeline, start, voice)->flags & CT_RESTART)
                return UNPITCHED;
    const ct_cell *cell = ct_timeline_cell(&song->timeline, frame, voice);
    if (!(cell->flags & CT_SOUNDS))
        return SILENT;
    ct_voice played = song->voices[voice];
    double hz = played.chip->hz ? played.chip->hz(song, played.channel, cell) : 0;
    if (played.chip->hz_wave_samples && cell->patch)
        hz *=
            played.chip->hz_wave_samples / (double)g_bytes_get_size(soundtrack->patches->pdata[cell->patch]);
    return hz ? (int)CLAMP(lround(A3 + 12 * log2(hz / 440)), 0, HIGHEST_SEMITONE) : UNPITCHED;
}

// A flat list with three numbers a note: its frame, its length and its semitone. A note lasts until the
// semitone changes or the importer has marked a new note. A stream has none, since its waveform is drawn.
static json_t *notes_of(const ct_soundtrack *soundtrack, const ct_song *song, int voice) {
    json_t *notes = json_array();
    if (voice == CT_NO_VOICE || song->voices[voice].chip->plays_clips)
        return notes;
    int frames = ct_timeline_frames(&song->timeline);
    for (int start = 0, end = 1; start < frames; start = end++) {
        int semitone = semitone_at(soundtrack, song, start, voice);
        while (end < frames && semitone_at(soundtrack, song, end, voice) == semitone &&
               ct_timeline_cell(&song->timeline, end, voice)->mark < CT_MARK_LIKELY)
            end++;
        if (semitone != SILENT)
            ct_json_append_ints(notes, (int[]){start, end - start, semitone}, 3);
    }
    return notes;
}

// Takes the text over.
static void add_label(json_t *labels, int frame, char *text) {
    json_array_append_new(labels, json_pack("[is]", frame, text));
    g_free(text);
}

// Labels the frames in which a tracker's row or a score's line starts. Logs and recordings have neither.
static json_t *places_of(const ct_song *song) {
    json_t *places = json_array();
    ct_position last = {.line = -1};
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++) {
        ct_position at = ct_timeline_position(&song->timeline, frame);
        bool has_moved = at.line != last.line || at.order != last.order || at.row != last.row;
        if (has_moved && (at.line || song->from_tracker))
            add_label(places, frame, ct_song_place(song, frame));
        last = at;
    }
    return places;
}

// Labels the starts of a flow's sections, or of a tracker's orders, or else of the intro and the loop.
static json_t *sections_of(const ct_song *song) {
    json_t *sections = json_array();
    const ct_timeline *timeline = &song->timeline;
    if (song->flow) {
        for (int i = 0; i < (int)song->flow->sections->len; i++)
            add_label(sections, ct_flow_section_at(song->flow, i)->from, g_strdup_printf("%d", i + 1));
        return sections;
    }
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        int order = ct_timeline_position(timeline, frame).order;
        if (song->from_tracker && (frame == 0 || order != ct_timeline_position(timeline, frame - 1).order))
            add_label(sections, frame, g_strdup_printf("%02X", order));
        else if (!song->from_tracker && timeline->loops && frame == timeline->loop_start)
            add_label(sections, frame, g_strdup("loop"));
        else if (frame == 0)
            add_label(sections, frame, g_strdup(timeline->loops ? "intro" : "song"));
    }
    return sections;
}

static json_t *flow_of(const ct_flow *flow) {
    static const char *const kinds[] = {"play", "end", "chance", "intensity"};
    json_t *nodes = json_array(), *entries = json_array();
    for (int number = 0; number < (int)flow->nodes->len; number++) {
        const ct_flow_node *node = ct_flow_node_at(flow, number);
        json_t *next = ct_json_append_ints(json_array(), node->next, ct_flow_ways(node));
        json_array_append_new(
            nodes, json_pack("{ss si so}", "kind", kinds[node->kind], "value", node->value, "next", next));
    }
    for (int number = 0; number < (int)flow->entries->len; number++) {
        const ct_flow_entry *entry = ct_flow_entry_at(flow, number);
        json_array_append_new(
            entries, json_pack("{so si}", "name", describe_text(entry->name, NULL), "node", entry->node));
    }
    return json_pack("{so so}", "nodes", nodes, "entries", entries);
}

// Each frame's peak, in the encoded sound and in the reference.
static json_t *waves_of(const ct_song_profile *profile, int frames) {
    json_t *encoded = json_array(), *reference = json_array();
    for (int frame = 0; frame < frames; frame++) {
        json_array_append_new(encoded, json_integer(lroundf(profile->peaks[frame] * FULL_PEAK)));
        if (!profile->reference)
            continue;
        int peak = 0, count = (int)profile->reference->len / frames;
        for (int i = frame * count; i < (frame + 1) * count; i++)
            peak = MAX(peak, abs(g_array_index(profile->reference, int16_t, i)));
        json_array_append_new(reference, json_integer(peak * FULL_PEAK / INT16_MAX));
    }
    return json_pack("{so so}", "encoded", encoded, "reference", reference);
}

static json_t *describe_song(const ct_target *target, const ct_soundtrack *soundtrack, const ct_song *song,
                             const ct_song_profile *profile) {
    int frames = ct_timeline_frames(&song->timeline);
    const ct_chip_editor *editor = ct_first_chip(song)->editor;
    json_t *roll = json_array();
    for (int channel = 0; channel < ct_target_channels(target); channel++)
        json_array_append_new(roll, notes_of(soundtrack, song, ct_voice_on_channel(target, song, channel)));
    return json_pack("{so si so so so so? so?}", "roll", roll, "octave_shift",
                     editor ? editor->octave_shift : 0, "cycles",
                     ct_json_append_ints(json_array(), profile->cycles, frames), "places", places_of(song),
                     "sections", sections_of(song), "flow", song->flow ? flow_of(song->flow) : NULL, "waves",
                     profile->peaks ? waves_of(profile, frames) : NULL);
}

// A channel of a chip that the build does not have is null.
static json_t *name_channels(const ct_target *target, const ct_soundtrack *soundtrack) {
    json_t *names = json_array();
    for (int channel = 0; channel < ct_target_channels(target); channel++)
        json_array_append_new(names, json_null());
    for (const ct_chip *const *chip = target->chips; *chip; chip++) {
        if (!ct_soundtrack_needs_chip(soundtrack, *chip))
            continue;
        for (int own = 0; own < (*chip)->channel_count; own++)
            json_array_set_new(names, ct_target_first_channel(target, *chip) + own,
                               json_string((*chip)->voices[own].name));
    }
    return names;
}

json_t *ct_describe_build(const ct_studio_build *built) {
    const ct_soundtrack *soundtrack = &built->soundtrack;
    const ct_target *target = built->source->target;
    json_t *all = ct_costs_as_value(target, soundtrack, &built->build.costs),
           *songs = json_object_get(all, "songs");
    json_t *channels = name_channels(target, soundtrack);
    json_t *console =
        json_pack("{ss so so sf so sb sb ss?}", "console", target->console, "title",
                  describe_text(soundtrack->title, NULL), "author", describe_text(soundtrack->author, NULL),
                  "frame_seconds", target->frame_seconds(soundtrack), "channels", channels, "lower_wins",
                  target->machine->lower_wins, "fixed_priorities", target->machine->fixed_priority != NULL,
                  "folder_errors", built->folder_errors);
    json_object_update_new(all, console);
    for (guint i = 0; i < soundtrack->songs->len; i++)
        json_object_update_new(
            json_array_get(songs, i),
            describe_song(target, soundtrack, soundtrack->songs->pdata[i], &built->profiles[i]));
    for (guint i = 0; i < soundtrack->effects->len; i++) {
        json_t *entry = json_array_get(json_object_get(all, "effects"), i);
        const ct_song *effect = soundtrack->effects->pdata[i];
        json_object_set_new(
            entry, "priority",
            json_integer(ct_effect_priority(target->machine, &built->build, soundtrack, (int)i)));
        json_object_update_missing(entry, g_hash_table_lookup(built->source->editable, effect));
    }
    return all;
}
