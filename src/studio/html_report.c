// Writes the .html report by filling in web/report.html. The style sheet goes in as it is, the scripts as
// data: addresses, and the build's description as JSON, with an MP3 of each track that the studio's player
// records.
#include "base/embedded.h"
#include "formats/audio/writer.h"
#include "studio/describe.h"
#include "studio/player.h"

#include <math.h>

enum { BLOCK_SAMPLES = 480, MOST_MINUTES = 180, LONGEST_EFFECT_SECONDS = 10 };

static const double TAIL_SECONDS = 0.25, COMPRESSION = 0.3;

// web/report.js, and the modules that it imports.
static const char *const MODULES[] = {"report.js", "costs.js",    "dom.js", "flow.js",
                                      "song.js",   "timeline.js", NULL};

static json_t *data_url(const char *type, const void *bytes, size_t size) {
    g_autofree char *encoded = g_base64_encode(bytes, size);
    return json_sprintf("data:%s;base64,%s", type, encoded);
}

// Does what --intensity asks for by this frame. `given` counts the orders that are done.
static void give_orders(ct_player *player, const ct_steering *steering, double frame, int *given) {
    const ct_song *song = ct_player_song(player);
    for (ct_due_order due; song && ct_take_order(steering, song, frame, given, &due);)
        if (due.is_entry)
            ct_player_ask_for_entry(player, due.value);
        else
            ct_player_set_intensity(player, due.value);
}

// Returns the song's jumps, as the seconds, the frame and the node of each, so that the report's playhead can
// follow the sound.
static json_t *play_into(SNDFILE *file, ct_player *player, const ct_take *take, double fade_seconds) {
    const ct_source *source = player->built->source;
    double frame_seconds = source->target->frame_seconds(&source->soundtrack);
    double full = take->full_frames * frame_seconds, end = full + (take->fades ? fade_seconds : TAIL_SECONDS);
    json_t *jumps = json_array();
    ct_cursor last = {.frame = INFINITY};
    for (int block = 0, given = 0; (double)block * BLOCK_SAMPLES / CT_PLAYER_RATE_HZ < end; block++) {
        double now = (double)block * BLOCK_SAMPLES / CT_PLAYER_RATE_HZ;
        const ct_cursor *cursor = &player->live.cursor;
        give_orders(player, &take->steering, now / frame_seconds, &given);
        if (player->is_playing && (cursor->frame < last.frame || cursor->from != last.from))
            json_array_append_new(jumps, json_pack("[fii]", now, (int)cursor->frame, cursor->node));
        last = *cursor;
        float samples[2 * BLOCK_SAMPLES] = {0};
        ct_player_mix(player, samples, BLOCK_SAMPLES);
        for (int i = 0; take->fades && now > full && i < 2 * BLOCK_SAMPLES; i++)
            samples[i] *= (float)fmax((end - now - i / 2.0 / CT_PLAYER_RATE_HZ) / fade_seconds, 0);
        sf_writef_float(file, samples, BLOCK_SAMPLES);
    }
    return jumps;
}

// Returns the track's sound and its jumps, or NULL after an error. `seconds` counts the sound so far. The
// format is MP3, which every browser plays and which, unlike Ogg, gives the same bytes each time.
static json_t *record(ct_studio_build *built, int track, const ct_take_options *options, double *seconds,
                      ct_diags *diags) {
    const ct_song *song = ct_soundtrack_track(&built->soundtrack, track);
    double frame_seconds = built->source->target->frame_seconds(&built->soundtrack);
    g_auto(ct_take) take;
    ct_take_init(&take, song, options, frame_seconds);
    if (song->is_effect && take.fades)
        take.full_frames = fmin(take.full_frames, LONGEST_EFFECT_SECONDS / frame_seconds);
    *seconds += take.full_frames * frame_seconds;
    if (*seconds > MOST_MINUTES * 60) {
        ct_error(diags, "a page holds %d minutes of sound; lower %s%s", MOST_MINUTES,
                 options->seconds ? "--length" : "--loops",
                 ct_soundtrack_tracks(&built->soundtrack) > 1 ? ", or take fewer tracks" : "");
        return NULL;
    }
    ct_sound_file file;
    SF_INFO mp3 = {
        .samplerate = CT_PLAYER_RATE_HZ, .channels = 2, .format = SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III};
    if (!ct_sound_file_open(&file, mp3)) {
        ct_error(diags, "cannot encode the page's sound as MP3; install libsndfile 1.1 or later");
        return NULL;
    }
    sf_command(file.sound, SFC_SET_COMPRESSION_LEVEL, &(double){COMPRESSION}, sizeof(double));
    g_auto(ct_player) player;
    ct_player_init(&player);
    ct_player_load(&player, built);
    player.live.seed = take.steering.seed;
    give_orders(&player, &take.steering, 0, &(int){0});
    if (track < (int)built->soundtrack.songs->len)
        ct_player_go(&player, track, CT_FROM_START, true);
    else
        g_free(ct_player_fire(&player, track - (int)built->soundtrack.songs->len, -1, &(ct_claim){0}));
    json_t *jumps = play_into(file.sound, &player, &take, options->fade_seconds);
    g_autoptr(GBytes) sound = ct_sound_file_close(&file);
    return json_pack("{so so}", "jumps", jumps, "audio",
                     data_url("audio/mpeg", g_bytes_get_data(sound, NULL), g_bytes_get_size(sound)));
}

// A module at a data: address has no folder to import from, so the modules find each other by an import map.
static json_t *map_modules(void) {
    json_t *imports = json_object();
    for (const char *const *name = MODULES; *name; name++) {
        g_autofree char *path = g_strconcat("/web/", *name, NULL);
        g_autoptr(GBytes) content = ct_embedded_bytes(path);
        g_autoptr(GString) text = g_string_new(g_bytes_get_data(content, NULL));
        g_string_replace(text, " from \"./", " from \"", 0);
        json_object_set_new(imports, *name, data_url("text/javascript;charset=utf-8", text->str, text->len));
    }
    return json_pack("{so}", "imports", imports);
}

// Puts the text in place of the first `blank`, and takes the bytes over.
static void fill(GString *page, const char *blank, GBytes *bytes) {
    gssize at = strstr(page->str, blank) - page->str;
    g_string_erase(page, at, (gssize)strlen(blank));
    g_string_insert_len(page, at, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    g_bytes_unref(bytes);
}

// A report is sent to other people, so it names each file without its folders.
static void hide_folders(json_t *object, const char *key, char *const *paths) {
    g_autoptr(GString) text = g_string_new(json_string_value(json_object_get(object, key)));
    for (; *paths; paths++) {
        g_autofree char *path = g_utf8_make_valid(*paths, -1), *name = g_path_get_basename(path);
        g_string_replace(text, path, name, 0);
    }
    json_object_set_new(object, key, json_string(text->str));
}

static int longest_first(const void *a, const void *b) {
    return (int)strlen(*(char *const *)b) - (int)strlen(*(char *const *)a);
}

static json_t *describe_warnings(const ct_diags *diags, GHashTable *silenced, char **paths) {
    // One path may be the end of another, so the longer must be replaced first.
    g_auto(GStrv) sorted = g_strdupv(paths);
    qsort(sorted, g_strv_length(sorted), sizeof *sorted, longest_first);
    json_t *messages = ct_describe_messages(diags, silenced, NULL);
    for (size_t i = 0; i < json_array_size(messages); i++) {
        hide_folders(json_array_get(messages, i), "where", sorted);
        hide_folders(json_array_get(messages, i), "text", sorted);
    }
    return messages;
}

GBytes *ct_make_html_report(ct_studio_build *built, const ct_take_options *take, char **paths,
                            GHashTable *silenced, ct_diags *messages) {
    json_auto_t *build = ct_describe_build(built);
    double seconds = 0;
    int songs = (int)built->soundtrack.songs->len, tracks = ct_soundtrack_tracks(&built->soundtrack);
    for (int track = 0; track < tracks; track++) {
        ct_progress_report(take->progress, "recording", track, tracks);
        json_t *recording = record(built, track, take, &seconds, messages);
        if (!recording)
            return NULL;
        json_t *entry = track < songs ? json_array_get(json_object_get(build, "songs"), track)
                                      : json_array_get(json_object_get(build, "effects"), track - songs);
        json_object_update_new(entry, recording);
        json_object_del(entry, "file");
    }
    json_t *data = json_pack("{sO so so}", "build", build, "sizes", ct_measure_sizes(built, NULL), "messages",
                             describe_warnings(messages, silenced, paths));
    g_autoptr(GBytes) template = ct_embedded_bytes("/web/report.html");
    GString *page = g_string_new(g_bytes_get_data(template, NULL));
    fill(page, "@STYLE@", ct_embedded_bytes("/web/style.css"));
    fill(page, "@MODULES@", ct_json_bytes(map_modules()));
    fill(page, "@DATA@", ct_json_bytes(data));
    return g_string_free_to_bytes(page);
}
