#include "megadrive_game.h"

#include <glib/gstdio.h>
#include <math.h>

int enter_scratch_folder(void **state) {
    *state = g_dir_make_tmp("cartune-test-XXXXXX", NULL);
    return !*state || g_chdir(*state);
}

int leave_scratch_folder(void **state) {
    g_autofree char *folder = *state;
    g_autoptr(GDir) files = g_dir_open(".", 0, NULL);
    for (const char *name = NULL; (name = g_dir_read_name(files));)
        g_unlink(name);
    return g_rmdir(folder);
}

void write_sound(const char *name, SF_INFO format, const float *samples, int frames) {
    SNDFILE *sound = sf_open(name, SFM_WRITE, &format);
    assert_non_null(sound);
    assert_int_equal(sf_writef_float(sound, samples, frames), frames);
    sf_close(sound);
}

float *make_music(int frames, guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    double low = g_rand_double_range(random, 0.01, 0.03), high = g_rand_double_range(random, 0.05, 0.15);
    float *samples = g_new(float, frames);
    for (int i = 0; i < frames; i++)
        samples[i] =
            (float)(0.4 * sin(i * low) + 0.09 * sin(i * high) + g_rand_double_range(random, -0.01, 0.01));
    return samples;
}

void write_music(const char *name, double seconds, int rate_hz, guint32 seed) {
    int frames = (int)lround(seconds * rate_hz);
    g_autofree float *samples = make_music(frames, seed);
    write_sound(name, (SF_INFO){.samplerate = rate_hz, 1, SF_FORMAT_WAV | SF_FORMAT_PCM_16}, samples, frames);
}

static GBytes *load(void *context, const char *path, char **problem) {
    (void)context;
    char *content = NULL;
    size_t size = 0;
    if (g_file_get_contents(path, &content, &size, NULL))
        return g_bytes_new_take(content, size);
    *problem = g_strdup("no such file");
    return NULL;
}

bool try_game(game *g, const char *input, ct_output_kind output, const char *options) {
    g_auto(GStrv) words = g_strsplit_set(options, " =", -1);
    ct_build_options settings = {.output = output, .dialect = CT_GAS, .output_name = "cut.tune"};
    for (size_t i = 0; i < g_strv_length(words) / 2; i++) {
        settings.own[i].name = words[2 * i];
        settings.own[i].value = words[2 * i + 1];
    }
    settings.region = ct_own_option(&settings, "pal") ? CT_PAL : CT_NTSC;
    settings.region_choice = CT_REGION_GIVEN;
    *g = (game){0};
    ct_soundtrack_init(&g->soundtrack);
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    g_autofree char *score = strchr(input, '\n') ? g_strconcat("tune 1\nconsole md\n", input, NULL) : NULL,
                    *problem = NULL;
    g_autoptr(GBytes) content = score ? g_bytes_new(score, strlen(score)) : load(NULL, input, &problem);
    bool built = ct_import(&g->soundtrack, score ? "game.tune" : input, content,
                           &(ct_import_options){.host.load = load}, &diags) &&
                 ct_md_target.fit(&g->soundtrack, &settings, &diags) &&
                 ct_md_target.build(&g->build, &g->soundtrack, &settings, &diags);
    g->image = g->build.program;
    g->messages = messages_of(&diags);
    assert_int_equal(built, !strstr(g->messages, "error: "));
    if (strstr(g->messages, "internal error:")) // libsndfile has those words too, for some damaged files
        fail_msg("%s%s\n%s", g->messages, options, input);
    return built;
}

void build_game(game *g, const char *input, ct_output_kind output, const char *options) {
    if (!try_game(g, input, output, options))
        fail_msg("%s%s", g->messages, input);
}

void game_clear(game *g) {
    if (g->build.program)
        ct_md_target.clear(&g->build);
    ct_soundtrack_clear(&g->soundtrack);
    g_free(g->messages);
}

double figure_of(const game *g, const char *key) {
    for (const ct_figure *figure = g->build.costs.figures; figure->key; figure++)
        if (g_str_equal(figure->key, key))
            return figure->value;
    return NAN;
}

GByteArray *levels_of(const game *g, int song) {
    const md_stream *stream = md_stream_at(g->image, song);
    GByteArray *levels = g_byte_array_new();
    for (int i = 0; i < (int)stream->spans->len; i++) {
        const md_span *span = md_span_at(stream, i);
        guint start = levels->len;
        ct_decode_deltas(
            &stream->codebook, span->level, stream->codes + span->from, span->to - span->from,
            g_byte_array_set_size(levels, start + md_code_samples(stream) * (span->to - span->from))->data +
                start);
    }
    return levels;
}
