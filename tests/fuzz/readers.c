// libFuzzer's target. Each input is imported as a file with the ending that `--ending=` gives. It must be
// refused with a message, or give well-formed tracks that sound the same after a trip through a score.
// A score may import the files of the current folder, and no others.
//
// `--list-endings` prints each ending of the table of formats that a file of the current folder has, and
// fails if a format has no such seed.
#include "codec/deltas.h"
#include "formats/audio/recording.h"
#include "formats/exporter.h"
#include "formats/format.h"
#include "formats/tune/write/writer.h"
#include "fuzz.h"

#include <stdio.h>

// Scores of longer soundtracks take too much of the fuzzer's time.
enum { MOST_SCORE_FRAMES = 600 };

static char *file;

// GLib would end with a trap, after which libFuzzer does not save the input.
static void print_and_abort(G_GNUC_UNUSED const char *domain, GLogLevelFlags level, const char *message,
                            G_GNUC_UNUSED void *context) {
    if (level & (G_LOG_LEVEL_DEBUG | G_LOG_LEVEL_INFO))
        return;
    (void)fprintf(stderr, "FAIL: %s\n", message);
    abort();
}

static bool has_seed(const char *suffix) {
    g_autoptr(GDir) seeds = g_dir_open(".", 0, NULL);
    for (const char *name = NULL; seeds && (name = g_dir_read_name(seeds));)
        if (g_str_has_suffix(name, suffix))
            return true;
    return false;
}

static void list_endings(void) {
    for (const ct_file_format *const *format = CT_FORMATS; *format; format++) {
        int listed = 0;
        for (const char *const *suffix = (*format)->suffixes; *suffix; suffix++)
            if (has_seed(*suffix))
                listed += printf("%s ", *suffix + 1);
        if (!listed)
            g_error("there is no seed for %s", (*format)->suffixes[0]);
    }
    exit(0);
}

int LLVMFuzzerInitialize(const int *count, char ***arguments) {
    for (int i = 1; i < *count; i++) {
        if (g_str_equal((*arguments)[i], "--list-endings"))
            list_endings();
        if (g_str_has_prefix((*arguments)[i], "--ending="))
            file = g_strconcat("input.", strchr((*arguments)[i], '=') + 1, NULL);
    }
    g_assert(file && ct_format_by_suffix(file));
    g_log_set_default_handler(print_and_abort, NULL);
    return 0;
}

static char *find_exporter(G_GNUC_UNUSED void *context, const ct_exporter *exporter,
                           G_GNUC_UNUSED ct_diags *diags) {
    return g_strdup(exporter->name);
}

// Stands in for a tracker, so that the fuzzer controls what it exports: a listing is the input itself, and a
// log is what follows the input's first zero byte.
static GBytes *export(G_GNUC_UNUSED void *context, const ct_export *request, ct_diags *diags) {
    ct_reader song = request->song;
    size_t text_bytes = strnlen((const char *)song.bytes, song.size), start = MIN(text_bytes + 1, song.size);
    bool is_listing = ct_has_suffix(request->output, ".txt");
    size_t size = is_listing ? text_bytes : song.size - start;
    if (size)
        return g_bytes_new(song.bytes + (is_listing ? 0 : start), size);
    ct_error(diags, "the tracker has exported nothing; try another"); // as the real host refuses that too
    return NULL;
}

static GBytes *load_neighbour(G_GNUC_UNUSED void *context, const char *path, char **problem) {
    char *bytes = NULL;
    size_t size = 0;
    if (!strchr(path, '/') && g_file_get_contents(path, &bytes, &size, NULL))
        return g_bytes_new_take(bytes, size);
    *problem = g_strdup("it is not among the seeds");
    return NULL;
}

static bool is_printable(const char *text) {
    for (const char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at) && *at != '\n' && *at != '\t')
            return false;
    return g_utf8_validate(text, -1, NULL);
}

static bool is_one_line(const char *text) {
    return !text || (is_printable(text) && !strpbrk(text, "\t\n"));
}

static void check_messages(const ct_diags *diags, bool succeeded) {
    bool has_error = false;
    for (guint i = 0; i < diags->list->len; i++) {
        const ct_diag *diag = diags->list->pdata[i];
        has_error |= !diag->warning;
        if (!is_printable(diag->text))
            g_error("an unfit message: %s", diag->text);
    }
    g_assert(has_error != succeeded);
}

static void check_flow(const ct_flow *flow, int frames) {
    for (int i = 0; i < (int)flow->sections->len; i++) {
        const ct_flow_section *section = ct_flow_section_at(flow, i);
        g_assert(0 <= section->from && section->from < section->to && section->to <= frames);
    }
    for (int i = 0; i < (int)flow->nodes->len; i++) {
        const ct_flow_node *node = ct_flow_node_at(flow, i);
        g_assert(node->kind != CT_FLOW_PLAY || (guint)node->value < flow->sections->len);
        for (int way = 0; way < ct_flow_ways(node); way++)
            g_assert((guint)node->next[way] < flow->nodes->len);
    }
}

// Returns its frames.
static int check_track(const ct_song *song) {
    const ct_timeline *timeline = &song->timeline;
    int frames = ct_timeline_frames(timeline);
    g_assert(frames > 0 && timeline->cells->len == (guint)(frames * timeline->voices));
    g_assert(!timeline->loops || (timeline->loop_start >= 0 && timeline->loop_start < frames));
    g_assert(song->rate_hz >= CT_MIN_RATE_HZ && song->rate_hz <= CT_MAX_RATE_HZ);
    g_assert(song->name && is_one_line(song->name));
    if (song->flow)
        check_flow(song->flow, frames);
    return frames;
}

static void check_as_score(const ct_soundtrack *soundtrack) {
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    if (!ct_can_write_tune(soundtrack, &diags))
        return;
    g_autoptr(GBytes) score = ct_format_by_suffix(".tune")->write(soundtrack, "written.tune", &diags);
    g_assert(score || diags.list->len);
    for (guint i = 0; i < diags.list->len; i++) {
        const ct_diag *diag = diags.list->pdata[i];
        if (!diag->warning || g_str_equal(diag->warning, "score"))
            g_error("%s: %s", diag->where, diag->text);
    }
}

static void count_frames(void *total, G_GNUC_UNUSED const float *frames, int count) {
    *(int64_t *)total += count;
}

// A build reads a sound file again, and past its loop's end. That must give as many frames as it asks for.
static void check_sound(const ct_clip *clip) {
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    g_assert(0 <= clip->loop_from && clip->loop_from <= clip->loop_to && clip->loop_to <= clip->frames);
    int64_t frames = 0, wanted = clip->loop_to ? 2 * clip->loop_to : clip->frames;
    g_assert(!ct_read_clip(clip, 0, wanted, (ct_audio_sink){count_frames, &frames}, &diags) ||
             frames == wanted);
}

// Any bytes are a .dpcm, so there is only their count to get wrong.
static void check_dpcm(const ct_clip *clip, const uint8_t *bytes) {
    g_autofree uint8_t *levels = g_malloc(clip->frames);
    g_autofree ct_code *codes = g_new(ct_code, clip->frames / 2);
    for (int64_t i = 0; i < clip->frames / 2; i++)
        codes[i] = bytes[i];
    ct_codebook book;
    ct_codebook_of_nibbles(&book, CT_SONAR_DELTAS);
    ct_decode_deltas(&book, CT_SILENT_LEVEL, codes, clip->frames / 2, levels);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    bool is_recording = ct_format_by_suffix(file)->is_streamed;
    if (is_recording) // which is read from its file
        g_file_set_contents_full(file, (const char *)bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT,
                                 0600, NULL);
    // The size chooses the options, so that a file which fails here does so again.
    ct_import_options options = {.drop_expansion = size % 4 ? "unknown" : "all",
                                 .engine = size % 3,
                                 .as_effects = size % 5 == 0,
                                 .with_keys = size % 7 == 0,
                                 .host = {load_neighbour, .find_exporter = find_exporter, .export = export}};
    g_autoptr(GBytes) content = g_bytes_new_static(bytes, size);
    g_auto(ct_soundtrack) soundtrack = {0};
    g_auto(ct_diags) diags = {0};
    ct_soundtrack_init(&soundtrack);
    ct_diags_init(&diags);
    bool read = ct_import(&soundtrack, file, content, &options, &diags);
    check_messages(&diags, read);
    if (!read)
        return 0;
    g_assert(is_one_line(soundtrack.title) && is_one_line(soundtrack.author));
    g_assert(ct_soundtrack_tracks(&soundtrack) > 0);
    int frames = 0;
    for (int track = 0; track < ct_soundtrack_tracks(&soundtrack); track++)
        frames += check_track(ct_soundtrack_track(&soundtrack, track));
    if (is_recording && ct_first_chip(ct_soundtrack_track(&soundtrack, 0))->plays_clips) {
        const ct_clip *clip = ct_clip_at(&soundtrack, ct_soundtrack_track(&soundtrack, 0), 0);
        if (!clip->is_dpcm)
            check_sound(clip);
        else
            check_dpcm(clip, bytes);
    } else if (frames <= MOST_SCORE_FRAMES && !options.with_keys) {
        check_as_score(&soundtrack);
    }
    return 0;
}
