#include "support.h"

#include "formats/tune/write/writer.h"

void append_cell(GString *module, const char *cell) {
    static const char *const blanks[] = {"...", "..", ".", "...", "..."};
    g_autofree char *trimmed = g_strstrip(g_strdup(cell));
    g_auto(GStrv) words = g_strsplit(trimmed, " ", -1);
    g_string_append(module, " :");
    for (guint i = 0; i < G_N_ELEMENTS(blanks); i++)
        g_string_append_printf(module, " %s", i < g_strv_length(words) ? words[i] : blanks[i]);
}

void append_track(GString *module, int speed, int voice, const char *cells) {
    g_auto(GStrv) rows = g_strsplit(cells, "|", -1);
    g_string_append_printf(
        module, "TRACK %u %d 150 \"test\"\nCOLUMNS : 2 2 2 2 2\nORDER 00 : 00 00 00 00 00\nPATTERN 00\n",
        g_strv_length(rows), speed);
    for (int row = 0; rows[row]; row++) {
        g_string_append_printf(module, "ROW %02X", row);
        for (int channel = 0; channel < CT_APU_CHANNELS; channel++)
            append_cell(module, channel == voice ? rows[row] : "");
        g_string_append_c(module, '\n');
    }
}

char *module_text(const char *header, int speed, int voice, const char *cells) {
    GString *module = g_string_new("INST2A03 0 -1 -1 -1 -1 -1 \"plain\"\n");
    g_string_append_printf(module, "%s\n", header);
    append_track(module, speed, voice, cells);
    return g_string_free(module, false);
}

char *messages_of(const ct_diags *diags) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < diags->list->len; i++) {
        const ct_diag *diag = diags->list->pdata[i];
        g_string_append_printf(text, "%s: %s\n", diag->warning ? "warning" : "error", diag->text);
    }
    return g_string_free(text, false);
}

static char *import_named(ct_soundtrack *soundtrack, const char *file, const void *bytes, size_t size,
                          ct_import_options options) {
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    // A copy of exactly this size lets the sanitizer see a read past the end.
    g_autoptr(GBytes) content = g_bytes_new(bytes, size);
    bool read = ct_import(soundtrack, file, content, &options, &diags);
    char *messages = messages_of(&diags);
    assert_int_equal(read, strstr(messages, "error: ") == NULL);
    return messages;
}

static char *import_with(ct_soundtrack *soundtrack, const void *bytes, size_t size,
                         ct_import_options options) {
    return import_named(soundtrack, "test", bytes, size, options);
}

char *case_path(const char *name) {
    g_autofree char *tests = g_path_get_dirname(__FILE__);
    return g_build_filename(tests, "cases", name, NULL);
}

char *import_case(ct_soundtrack *soundtrack, const char *name, ct_import_options options) {
    g_autofree char *path = case_path(name);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &bytes, &size, NULL))
        fail_msg("cannot read %s", path);
    return import_named(soundtrack, path, bytes, size, options);
}

static void fail_on_error(char *messages) {
    if (strstr(messages, "error: "))
        fail_msg("%s", messages);
    g_free(messages);
}

char *try_import(ct_soundtrack *soundtrack, const void *bytes, size_t size, ct_engine engine) {
    return import_with(soundtrack, bytes, size, (ct_import_options){.engine = engine});
}

void import_bytes(ct_soundtrack *soundtrack, const void *bytes, size_t size, ct_import_options options) {
    fail_on_error(import_with(soundtrack, bytes, size, options));
}

void import_more(ct_soundtrack *soundtrack, const char *text, ct_import_options options) {
    import_bytes(soundtrack, text, strlen(text), options);
}

void import_text(ct_soundtrack *soundtrack, const char *text, ct_engine engine) {
    ct_soundtrack_init(soundtrack);
    import_more(soundtrack, text, (ct_import_options){.engine = engine});
}

char *try_build(ct_build *build, ct_soundtrack *soundtrack, const ct_build_options *options) {
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    *build = (ct_build){0};
    bool built = ct_nes_target.fit(soundtrack, options, &diags) &&
                 ct_nes_target.build(build, soundtrack, options, &diags);
    char *messages = messages_of(&diags);
    assert_int_equal(built, strstr(messages, "error: ") == NULL);
    return messages;
}

void build_with(ct_build *build, ct_soundtrack *soundtrack, const ct_build_options *options) {
    fail_on_error(try_build(build, soundtrack, options));
}

void build_for(ct_build *build, ct_soundtrack *soundtrack, ct_goal goal) {
    build_with(build, soundtrack, &(ct_build_options){.goal = goal});
}

static GBytes *load_nothing(void *context, const char *path, char **problem) {
    (void)context, (void)path;
    *problem = g_strdup("no files here");
    return NULL;
}

void survive(const void *bytes, size_t size) {
    g_auto(ct_soundtrack) soundtrack = {0};
    ct_soundtrack_init(&soundtrack);
    g_autofree char *messages =
        import_with(&soundtrack, bytes, size, (ct_import_options){.host.load = load_nothing});
    // Damage may make a VGM one for another console.
    if (strstr(messages, "error: ") || ct_first_chip(ct_soundtrack_track(&soundtrack, 0)) != &ct_apu_chip)
        return;
    ct_build build;
    g_autofree char *built = try_build(&build, &soundtrack, &(ct_build_options){0});
    if (strstr(built, "internal error"))
        fail_msg("%s", built);
    if (build.program)
        ct_nes_target.clear(&build);
}

void assert_survives_as_score(const ct_soundtrack *soundtrack) {
    g_autoptr(GBytes) score = ct_write_tune(soundtrack);
    g_auto(ct_soundtrack) compiled = {0};
    g_auto(ct_diags) diags = {0};
    ct_soundtrack_init(&compiled);
    ct_diags_init(&diags);
    fail_on_error(
        try_import(&compiled, g_bytes_get_data(score, NULL), g_bytes_get_size(score), CT_ENGINE_AUTO));
    ct_compare_with_score(soundtrack, &compiled, &diags);
    g_autofree char *differences = messages_of(&diags);
    assert_string_equal(differences, "");
}

GByteArray *damaged(const void *bytes, size_t size, guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GByteArray *copy = g_byte_array_append(g_byte_array_new(), bytes, size);
    for (int harms = g_rand_int_range(random, 1, 4); harms-- && copy->len > 1;) {
        int at = g_rand_int_range(random, 0, (int)copy->len),
            other = g_rand_int_range(random, 0, (int)copy->len);
        int kind = g_rand_int_range(random, 0, 8);
        if (kind < 5)
            copy->data[at] = kind < 2 ? g_rand_int(random) : copy->data[other];
        else
            g_byte_array_remove_range(copy, at, MIN(kind == 7 ? copy->len : 1U + other % 8, copy->len - at));
    }
    return copy;
}

void assert_contains(const char *text, const char *wanted) {
    if (!strstr(text, wanted))
        fail_msg("expected \"%s\" in \"%s\"", wanted, text);
}

// Two soundtracks may number their patches differently.
static bool cells_are_same(const ct_soundtrack *a, ct_cell first, const ct_soundtrack *b, ct_cell second) {
    bool has_same_patch = g_bytes_equal(a->patches->pdata[first.patch], b->patches->pdata[second.patch]);
    second.patch = first.patch;
    return has_same_patch && ct_cells_sound_alike(&first, &second);
}

void assert_same_sound(const ct_soundtrack *a, const ct_soundtrack *b) {
    assert_int_equal(a->songs->len, b->songs->len);
    assert_int_equal(a->samples->len, b->samples->len);
    for (guint sample = 0; sample < a->samples->len; sample++)
        assert_true(g_bytes_equal(a->samples->pdata[sample], b->samples->pdata[sample]));
    for (int song = 0; song < (int)a->songs->len; song++) {
        const ct_timeline *first = &ct_soundtrack_song(a, song)->timeline,
                          *second = &ct_soundtrack_song(b, song)->timeline;
        assert_int_equal(ct_timeline_frames(first), ct_timeline_frames(second));
        assert_int_equal(ct_timeline_loop_frames(first), ct_timeline_loop_frames(second));
        assert_int_equal(first->voices, second->voices);
        for (int frame = 0; frame < ct_timeline_frames(first); frame++)
            for (int voice = 0; voice < first->voices; voice++)
                if (!cells_are_same(a, *ct_timeline_cell(first, frame, voice), b,
                                    *ct_timeline_cell(second, frame, voice)))
                    fail_msg("song %d, frame %d: %s differs", song, frame,
                             ct_song_voice(ct_soundtrack_song(a, song), voice)->name);
    }
}

guint32 first_seed(void) {
    const char *asked = g_getenv("CARTUNE_FIRST_SEED");
    return asked ? g_ascii_strtoull(asked, NULL, 10) : 0;
}

guint32 seed_count(guint32 quick) {
    const char *asked = g_getenv("CARTUNE_SEEDS");
#ifdef __SANITIZE_ADDRESS__
    quick = (quick + 2) / 3;
#endif
    return asked ? g_ascii_strtoull(asked, NULL, 10) : quick;
}
