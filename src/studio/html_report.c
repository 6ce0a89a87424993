// Writes the .html report by filling in web/report.html. The style sheet goes in as it is, the scripts as
// data: addresses, and the build's description as JSON, with an MP3 of each track that the studio's player
// records. The recordings, the profiles and the sizes are OpenMP tasks, each with a result of its own.
#include "base/embedded.h"
#include "formats/audio/writer.h"
#include "studio/describe.h"
#include "studio/player.h"

#include <math.h>

// An MP3 of this size keeps little above 16 kHz, and a higher rate would only take longer to encode.
enum { RATE_HZ = 32000, BLOCK_SAMPLES = 320, PIECE_BLOCKS = 100 };
enum { MOST_MINUTES = 180, LONGEST_EFFECT_SECONDS = 10 };

static const double TAIL_SECONDS = 0.25, COMPRESSION = 0.3;

// web/report.js, and the modules that it imports.
static const char *const MODULES[] = {"report.js",   "costs.js", "dom.js",      "flow.js",
                                      "messages.js", "song.js",  "timeline.js", NULL};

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

typedef struct {
    ct_studio_build *built;
    int track;
    ct_take take;
    double fade_seconds;
    int sides;
    ct_sound_file file; // has no sound if it cannot be opened
    json_t *result;
} recording;

// Notes each stretch of the song that the recording plays, so that the report can follow the sound.
static void note_stretch(json_t *stretches, const ct_live *live, ct_cursor *last, double now) {
    const ct_cursor *cursor = &live->cursor;
    const ct_arrival *way = &live->arrival;
    if (cursor->frame < last->frame || cursor->from != last->from)
        json_array_append_new(stretches, json_pack("{sf si s{si si si si si}}", "seconds", now, "from",
                                                   (int)cursor->frame, "way", "node", cursor->node,
                                                   "sections", way->sections, "from_node", way->from_node,
                                                   "entry", way->entry, "intensity", way->intensity));
    json_object_set_new(json_array_get(stretches, json_array_size(stretches) - 1), "to",
                        json_integer((int)cursor->frame + 1));
    *last = *cursor;
}

// Takes the samples over. They are encoded in their turn, while the next are made.
static void encode_later(recording *r, GArray *piece) {
#pragma omp task depend(inout : r->file)
    {
        sf_writef_float(r->file.sound, (const float *)piece->data, piece->len / r->sides);
        g_array_unref(piece);
    }
}

// Returns the stretches.
static json_t *play(recording *r, ct_player *player) {
    double frame_seconds = r->built->source->target->frame_seconds(&r->built->soundtrack);
    double full = r->take.full_frames * frame_seconds,
           end = full + (r->take.fades ? r->fade_seconds : TAIL_SECONDS);
    json_t *stretches = json_array();
    ct_cursor last = {.frame = INFINITY};
    GArray *piece = CT_ARRAY_OF(float);
    for (int block = 0, given = 0; (double)block * BLOCK_SAMPLES / RATE_HZ < end; block++) {
        double now = (double)block * BLOCK_SAMPLES / RATE_HZ;
        give_orders(player, &r->take.steering, now / frame_seconds, &given);
        if (player->is_playing)
            note_stretch(stretches, &player->live, &last, now);
        float samples[2 * BLOCK_SAMPLES] = {0};
        ct_player_mix(player, samples, BLOCK_SAMPLES);
        for (int i = 0; r->take.fades && now > full && i < 2 * BLOCK_SAMPLES; i++)
            samples[i] *= (float)fmax((end - now - i / 2.0 / RATE_HZ) / r->fade_seconds, 0);
        for (size_t i = 0; r->sides == 1 && i < BLOCK_SAMPLES; i++)
            samples[i] = samples[2 * i];
        g_array_append_vals(piece, samples, r->sides * BLOCK_SAMPLES);
        if (block % PIECE_BLOCKS == 0) {
            encode_later(r, piece);
            piece = CT_ARRAY_OF(float);
        }
    }
    encode_later(r, piece);
#pragma omp taskwait
    return stretches;
}

// The format is MP3, which every browser plays and which, unlike Ogg, gives the same bytes each time.
static bool open_mp3(recording *r) {
    SF_INFO mp3 = {
        .samplerate = RATE_HZ, .channels = r->sides, .format = SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III};
    if (!ct_sound_file_open(&r->file, mp3))
        return false;
    sf_command(r->file.sound, SFC_SET_COMPRESSION_LEVEL, &(double){COMPRESSION}, sizeof(double));
    // The encoder sets its shared tables up at the first write.
    sf_writef_float(r->file.sound, (float[2]){0}, 1);
    return true;
}

// Leaves the result NULL if there is no encoder.
static void record(recording *r) {
    bool is_open = false;
#pragma omp critical(mp3)
    is_open = open_mp3(r);
    if (!is_open)
        return;
    int songs = (int)r->built->soundtrack.songs->len;
    g_auto(ct_player) player;
    ct_player_init(&player, RATE_HZ);
    ct_player_load(&player, r->built);
    player.live.seed = r->take.steering.seed;
    give_orders(&player, &r->take.steering, 0, &(int){0});
    if (r->track < songs)
        ct_player_go(&player, r->track, CT_FROM_START, true);
    else
        g_free(ct_player_fire(&player, r->track - songs, -1, &(ct_claim){0}));
    json_t *stretches = play(r, &player);
    g_autoptr(GBytes) sound = ct_sound_file_close(&r->file);
    r->result = json_pack("{so so}", "stretches", stretches, "audio",
                          data_url("audio/mpeg", g_bytes_get_data(sound, NULL), g_bytes_get_size(sound)));
}

static void clear_recording(void *r) {
    ct_take_clear(&((recording *)r)->take);
    json_decref(((recording *)r)->result);
}

// Returns a recording for each track, yet to be made; or NULL if they would be too long.
static GArray *plan_recordings(ct_studio_build *built, const ct_report_options *options, ct_diags *diags) {
    const ct_soundtrack *soundtrack = &built->soundtrack;
    double frame_seconds = built->source->target->frame_seconds(soundtrack), seconds = 0;
    g_autoptr(GArray) recordings = CT_ARRAY_OF(recording);
    g_array_set_clear_func(recordings, clear_recording);
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        const ct_song *song = ct_soundtrack_track(soundtrack, track);
        ct_take_options take = options->take;
        if (!options->has_loops && !song->is_effect && !song->flow)
            take.loops = 1;
        recording r = {built, track, .fade_seconds = take.fade_seconds,
                       ct_target_sides(built->source->target, soundtrack)};
        ct_take_init(&r.take, song, &take, frame_seconds);
        if (song->is_effect && r.take.fades)
            r.take.full_frames = fmin(r.take.full_frames, LONGEST_EFFECT_SECONDS / frame_seconds);
        seconds += r.take.full_frames * frame_seconds;
        g_array_append_val(recordings, r);
    }
    if (seconds <= MOST_MINUTES * 60)
        return g_steal_pointer(&recordings);
    ct_error(diags, "a page holds %d minutes of sound; lower %s%s", MOST_MINUTES,
             options->take.seconds ? "--length" : "--loops",
             recordings->len > 1 ? ", or take fewer tracks" : "");
    return NULL;
}

// Returns the sizes. A recording plays from its song's start and needs no profile, so the two go on at once;
// the profiles are made for a copy of the build, which no player has.
static json_t *work_in_parallel(ct_studio_build *built, GArray *recordings, ct_progress progress) {
    ct_studio_build profiled = *built;
    json_t *sizes = NULL;
    int done = 0, count = (int)recordings->len;
#pragma omp parallel
#pragma omp single
    {
        for (int track = 0; track < count; track++) {
#pragma omp task
            {
                record(&g_array_index(recordings, recording, track));
#pragma omp critical(progress)
                ct_progress_report(progress, "recording", ++done, count);
            }
        }
#pragma omp task
        sizes = ct_measure_sizes(built, NULL);
#pragma omp task
        ct_profile_songs(&profiled);
    }
    built->profiles = profiled.profiles;
    return sizes;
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

GBytes *ct_make_html_report(ct_studio_build *built, const ct_report_options *options, ct_diags *messages) {
    g_autoptr(GArray) recordings = plan_recordings(built, options, messages);
    if (!recordings)
        return NULL;
    json_auto_t *sizes = work_in_parallel(built, recordings, options->take.progress),
                *build = ct_describe_build(built);
    for (int track = 0, songs = (int)built->soundtrack.songs->len; track < (int)recordings->len; track++) {
        json_t *entry = track < songs ? json_array_get(json_object_get(build, "songs"), track)
                                      : json_array_get(json_object_get(build, "effects"), track - songs);
        if (json_object_update(entry, g_array_index(recordings, recording, track).result) != 0) {
            ct_error(messages, "cannot encode the page's sound as MP3; install libsndfile 1.1 or later");
            return NULL;
        }
        json_object_del(entry, "file");
    }
    // One path may be the end of another, so the longer must be replaced first.
    g_auto(GStrv) paths = g_strdupv(options->paths);
    qsort(paths, g_strv_length(paths), sizeof *paths, longest_first);
    json_t *warnings = ct_describe_messages(messages, options->silenced, NULL, built);
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        hide_folders(json_array_get(warnings, i), "where", paths);
        hide_folders(json_array_get(warnings, i), "text", paths);
    }
    hide_folders(build, "folder_errors", paths);
    json_t *data = json_pack("{sO sO so}", "build", build, "sizes", sizes, "messages", warnings);
    g_autoptr(GBytes) template = ct_embedded_bytes("/web/report.html");
    GString *page = g_string_new(g_bytes_get_data(template, NULL));
    fill(page, "@STYLE@", ct_embedded_bytes("/web/style.css"));
    fill(page, "@MODULES@", ct_json_bytes(map_modules()));
    fill(page, "@DATA@", ct_json_bytes(data));
    return g_string_free_to_bytes(page);
}
