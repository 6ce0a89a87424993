#include "studio/page.h"

#include "formats/audio/writer.h"
#include "studio/describe.h"
#include "studio/files.h"
#include "studio/player.h"
#include "studio/weigh.h"

#include <math.h>

enum { BLOCK_SAMPLES = 480, MOST_MINUTES = 180, LONGEST_EFFECT_SECONDS = 10 };

static const double TAIL_SECONDS = 0.25, COMPRESSION = 0.3;

// Those that web/report.js imports, and itself.
static const char *const MODULES[] = {"report.js", "costs.js",    "dom.js", "flow.js",
                                      "song.js",   "timeline.js", NULL};

typedef struct {
    ct_studio_build *edition;
    const ct_take_options *options;
    ct_diags *diags;
    double seconds; // recorded so far
} recorder;

static char *data_url(const char *type, const void *bytes, size_t size) {
    g_autofree char *encoded = g_base64_encode(bytes, size);
    return g_strconcat("data:", type, ";base64,", encoded, NULL);
}

static void give_orders(ct_player *player, const ct_steering *steering, double frame, int *given) {
    const ct_song *song = ct_player_song(player);
    for (ct_due_order due; song && ct_take_order(steering, song, frame, given, &due);)
        (due.is_entry ? ct_player_ask_for_entry : ct_player_set_intensity)(player, due.value);
}

// `path` gets the seconds, the frame and the node wherever the song jumps.
static void play_into(SNDFILE *file, ct_player *player, const ct_take *take, double fade_seconds,
                      json_t *path) {
    const ct_source *source = player->edition->source;
    double frame_seconds = source->target->frame_seconds(&source->soundtrack),
           full = take->full_frames * frame_seconds;
    double end = full + (take->fades ? fade_seconds : TAIL_SECONDS);
    ct_cursor last = {.frame = INFINITY};
    for (int block = 0, given = 0; (double)block * BLOCK_SAMPLES / CT_PLAYER_RATE_HZ < end; block++) {
        double now = (double)block * BLOCK_SAMPLES / CT_PLAYER_RATE_HZ;
        const ct_cursor *cursor = &player->live.cursor;
        give_orders(player, &take->steering, now / frame_seconds, &given);
        if (player->is_playing && (cursor->frame < last.frame || cursor->from != last.from))
            json_array_append_new(path, json_pack("[fii]", now, (int)cursor->frame, cursor->node));
        last = *cursor;
        float samples[2 * BLOCK_SAMPLES] = {0};
        ct_player_mix(player, samples, BLOCK_SAMPLES);
        for (int i = 0; take->fades && now > full && i < 2 * BLOCK_SAMPLES; i++)
            samples[i] *= (float)fmax((end - now - i / 2.0 / CT_PLAYER_RATE_HZ) / fade_seconds, 0);
        sf_writef_float(file, samples, BLOCK_SAMPLES);
    }
}

static void start_track(ct_player *player, ct_studio_build *edition, int track, ct_take *take) {
    int effect = track - (int)edition->soundtrack.songs->len;
    ct_player_load(player, edition);
    player->live.seed = take->steering.seed;
    give_orders(player, &take->steering, 0, &(int){0});
    if (effect < 0)
        ct_player_go(player, track, CT_FROM_START, true);
    else
        g_free(ct_player_fire(player, effect, -1, &(ct_claim){0}));
}

// As an MP3, which every browser plays and which, unlike an Ogg, is the same each time.
static bool record(recorder *r, int track, json_t *entry) {
    const ct_soundtrack *soundtrack = &r->edition->soundtrack;
    double frame_seconds = r->edition->source->target->frame_seconds(soundtrack);
    g_auto(ct_take) take;
    ct_take_init(&take, ct_soundtrack_track(soundtrack, track), r->options, frame_seconds);
    if (ct_soundtrack_track(soundtrack, track)->is_effect && take.fades)
        take.full_frames = fmin(take.full_frames, LONGEST_EFFECT_SECONDS / frame_seconds);
    if ((r->seconds += take.full_frames * frame_seconds) > MOST_MINUTES * 60)
        return ct_error(r->diags, "a page holds %d minutes of sound; lower %s%s", MOST_MINUTES,
                        r->options->seconds ? "--length" : "--loops",
                        ct_soundtrack_tracks(soundtrack) > 1 ? ", or take fewer tracks" : "");
    ct_sound_file file;
    if (!ct_sound_file_open(&file, (SF_INFO){.samplerate = CT_PLAYER_RATE_HZ,
                                             .channels = 2,
                                             .format = SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III}))
        return ct_error(r->diags, "cannot encode the page's sound as MP3; install libsndfile 1.1 or later");
    sf_command(file.sound, SFC_SET_COMPRESSION_LEVEL, &(double){COMPRESSION}, sizeof(double));
    g_auto(ct_player) player;
    ct_player_init(&player);
    start_track(&player, r->edition, track, &take);
    json_object_set_new(entry, "path", json_array());
    play_into(file.sound, &player, &take, r->options->fade_seconds, json_object_get(entry, "path"));
    g_autoptr(GBytes) sound = ct_sound_file_close(&file);
    g_autofree char *url = data_url("audio/mpeg", g_bytes_get_data(sound, NULL), g_bytes_get_size(sound));
    json_object_set_new(entry, "audio", json_string(url));
    return true;
}

// A module at a data: address has no folder, so they find each other by an import map.
static json_t *map_modules(void) {
    json_t *imports = json_object();
    for (const char *const *name = MODULES; *name; name++) {
        g_autofree char *path = g_strconcat("/web/", *name, NULL);
        g_autoptr(GBytes) content = ct_embedded_bytes(path);
        g_autoptr(GString) text = g_string_new(g_bytes_get_data(content, NULL));
        g_string_replace(text, " from \"./", " from \"", 0);
        g_autofree char *url = data_url("text/javascript;charset=utf-8", text->str, text->len);
        json_object_set_new(imports, *name, json_string(url));
    }
    return json_pack("{so}", "imports", imports);
}

// Takes the bytes over, which are text without a zero.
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
    // One path may be the end of another.
    g_auto(GStrv) sorted = g_strdupv(paths);
    qsort(sorted, g_strv_length(sorted), sizeof *sorted, longest_first);
    json_t *messages = ct_describe_messages(diags, silenced, NULL);
    for (size_t i = 0; i < json_array_size(messages); i++) {
        hide_folders(json_array_get(messages, i), "where", sorted);
        hide_folders(json_array_get(messages, i), "text", sorted);
    }
    return messages;
}

GBytes *ct_make_page(ct_studio_build *edition, const ct_take_options *take, char **paths,
                     GHashTable *silenced, ct_diags *messages) {
    json_t *build = ct_describe_build(edition);
    recorder r = {edition, take, messages, 0};
    int songs = (int)edition->soundtrack.songs->len, tracks = ct_soundtrack_tracks(&edition->soundtrack);
    for (int track = 0; track < tracks; track++) {
        ct_progress_report(take->progress, "recording", track, tracks);
        json_t *list = json_object_get(build, track < songs ? "songs" : "effects");
        json_t *entry = json_array_get(list, track < songs ? track : track - songs);
        json_object_del(entry, "file");
        if (!record(&r, track, entry)) {
            json_decref(build);
            return NULL;
        }
    }
    g_autoptr(GBytes) form = ct_embedded_bytes("/web/report.html");
    GString *page = g_string_new(g_bytes_get_data(form, NULL));
    fill(page, "@STYLE@", ct_embedded_bytes("/web/style.css"));
    fill(page, "@MODULES@", ct_json_bytes(map_modules()));
    fill(page, "@DATA@",
         ct_json_bytes(json_pack("{so so so}", "build", build, "weights", ct_weigh(edition, &(int){0}, 0),
                                 "messages", describe_warnings(messages, silenced, paths))));
    return g_string_free_to_bytes(page);
}
