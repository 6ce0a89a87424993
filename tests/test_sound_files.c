// Recordings are read to their true end, whatever their tags, and loop where they say.
#include "formats/audio/recording.h"
#include "megadrive_game.h"

#include <FLAC/metadata.h>
#include <math.h>

enum { RATE_HZ = 24000, DRIVER_HZ = 26634, WAV = SF_FORMAT_WAV | SF_FORMAT_PCM_16 };

static const struct {
    const char *name;
    int format;
} KINDS[] = {{"a.flac", SF_FORMAT_FLAC | SF_FORMAT_PCM_16},
             {"a.ogg", SF_FORMAT_OGG | SF_FORMAT_VORBIS},
             {"a.opus", SF_FORMAT_OGG | SF_FORMAT_OPUS},
             {"a.mp3", SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III}};

static char *case_folder; // absolute, since the tests run in a scratch folder

static GString *content_of(const char *path) {
    g_autofree char *content = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents(path, &content, &size, NULL));
    return g_string_new_len(content, (gssize)size);
}

static void save(const char *name, const GString *content) {
    assert_true(g_file_set_contents(name, content->str, (gssize)content->len, NULL));
}

static GString *encode(size_t kind, double seconds, int rate_hz, int channels) {
    int frames = (int)lround(seconds * rate_hz);
    g_autofree float *samples = make_music(frames * channels, 1);
    write_sound(KINDS[kind].name, (SF_INFO){.samplerate = rate_hz, channels, KINDS[kind].format}, samples,
                frames);
    return content_of(KINDS[kind].name);
}

typedef struct {
    ct_soundtrack soundtrack;
    char *messages;
    const ct_clip *clip; // empty after an error
} reading;

static void read_file(reading *r, const char *path) {
    static const ct_clip NO_CLIP;
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    ct_soundtrack_init(&r->soundtrack);
    g_autoptr(GBytes) content = g_string_free_to_bytes(content_of(path));
    bool fine = ct_import(&r->soundtrack, path, content, &(ct_import_options){0}, &diags);
    r->clip = fine ? ct_clip_at(&r->soundtrack, ct_soundtrack_song(&r->soundtrack, 0), 0) : &NO_CLIP;
    r->messages = messages_of(&diags);
}

static void reading_clear(reading *r) {
    ct_soundtrack_clear(&r->soundtrack);
    g_free(r->messages);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reading, reading_clear)

static void append(void *array, const float *frames, int count) {
    g_array_append_vals(array, frames, count);
}

static GArray *frames_of(const ct_clip *clip, int64_t from, int64_t to) {
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    GArray *frames = g_array_new(false, false, sizeof(float));
    assert_true(ct_read_clip(clip, from, to, (ct_audio_sink){append, frames}, &diags));
    assert_int_equal(frames->len, to - from);
    return frames;
}

// Its end must also be the same whether it is read alone or with the rest.
static void assert_lasts(const char *path, double seconds, double slack) {
    g_auto(reading) r;
    read_file(&r, path);
    assert_string_equal(r.messages, "");
    if (fabs((double)r.clip->frames / r.clip->rate_hz - seconds) > slack)
        fail_msg("%s lasts %f seconds, not %f", path, (double)r.clip->frames / r.clip->rate_hz, seconds);
    int64_t from = r.clip->frames * 3 / 4;
    g_autoptr(GArray) all = frames_of(r.clip, 0, r.clip->frames),
                      end = frames_of(r.clip, from, r.clip->frames);
    for (guint i = 0; i < end->len; i++)
        if (fabsf(g_array_index(end, float, i) - g_array_index(all, float, from + i)) > 0.004F)
            fail_msg("%s differs by %f, %u frames after a seek", path,
                     g_array_index(end, float, i) - g_array_index(all, float, from + i), i);
}

static void assert_damaged(const char *name, const GString *content) {
    save(name, content);
    g_auto(reading) r;
    read_file(&r, name);
    assert_contains(r.messages, "damaged or cut short after");
}

static void the_cases_are_read_to_their_ends(void **state) {
    (void)state;
    static const struct {
        const char *name;
        double seconds;
    } cases[] = {{"no-length.mp3", 10},
                 {"chained.ogg", 3},
                 {"no-length-quiet-start.mp3", 2.4},
                 {"cover-art.mp3", 3},
                 {"id3v1.flac", 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_build_filename(case_folder, cases[i].name, NULL);
        assert_lasts(path, cases[i].seconds, g_str_has_suffix(path, ".mp3") ? 0.05 : 0);
    }
}

// A picture's bytes are as good as random.
static void other_programs_tags_change_nothing(void **state) {
    (void)state;
    enum { PICTURE_BYTES = 1 << 17, ID3V1_BYTES = 128 };
    g_autoptr(GRand) random = g_rand_new_with_seed(first_seed());
    g_autoptr(GString) picture = g_string_new(NULL);
    while (picture->len < PICTURE_BYTES)
        g_string_append_c(picture, (char)g_rand_int(random));
    for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++) {
        g_autoptr(GString) file = encode(kind, 1, RATE_HZ, 2);
        g_string_prepend_len(file, picture->str, PICTURE_BYTES);
        g_string_prepend_len(file, "ID3\3\0\0\0\x08\0\0", 10);
        g_string_append_len(file, picture->str, PICTURE_BYTES);
        g_string_append_printf(file, "%-*s", ID3V1_BYTES, "TAGTitle");
        save(KINDS[kind].name, file);
        assert_lasts(KINDS[kind].name, 1, 0);
    }
}

// Only the first of the MP3s loses its padding.
static void a_chain_is_read_at_its_highest_rate(void **state) {
    (void)state;
    for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++) {
        g_autoptr(GString) first = encode(kind, 0.5, RATE_HZ, 1), second = encode(kind, 1, 2 * RATE_HZ, 2);
        g_string_append_len(first, second->str, (gssize)second->len);
        g_string_append_len(first, second->str, (gssize)second->len);
        save(KINDS[kind].name, first);
        assert_lasts(KINDS[kind].name, 2.5, g_str_equal(KINDS[kind].name, "a.mp3") ? 0.2 : 0);
        g_auto(reading) r;
        read_file(&r, KINDS[kind].name);
        assert_int_equal(r.clip->rate_hz, 2 * RATE_HZ);
    }
}

static void a_cut_or_a_hole_is_refused(void **state) {
    (void)state;
    for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++) {
        g_autoptr(GString) file = encode(kind, 4, RATE_HZ, 1);
        g_autoptr(GString) cut = g_string_new_len(file->str, (gssize)file->len * 19 / 20);
        assert_damaged(KINDS[kind].name, cut);
        memset(file->str + file->len * 2 / 3, 0, 1000);
        assert_damaged(KINDS[kind].name, file);
    }
}

static void a_length_that_a_pipe_has_left_wrong_is_ignored(void **state) {
    (void)state;
    enum { RIFF_BYTES = 4, DATA_BYTES = 40, FLAC_FRAMES = 22, FLAC_CHECKSUM = 26 };
    static const uint32_t lengths[] = {0, 0x7FFFF000, UINT32_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        write_music("a.wav", 1, RATE_HZ, 1);
        g_autoptr(GString) wav = content_of("a.wav"), flac = encode(0, 1, RATE_HZ, 1);
        memcpy(wav->str + RIFF_BYTES, &(uint32_t){GUINT32_TO_LE(lengths[i])}, 4);
        memcpy(wav->str + DATA_BYTES, &(uint32_t){GUINT32_TO_LE(lengths[i])}, 4);
        save("a.wav", wav);
        assert_lasts("a.wav", 1, 0);
        memcpy(flac->str + FLAC_FRAMES, &(uint32_t){GUINT32_TO_BE(i == 2 ? 5000 : lengths[i])}, 4);
        memset(flac->str + FLAC_CHECKSUM, 0, 16);
        save("a.flac", flac);
        assert_lasts("a.flac", 1, 0);
        assert_damaged("a.flac", g_string_truncate(flac, flac->len * 9 / 10));
    }
}

// `comments` has spaces between them.
static void write_tagged_flac(const char *comments) {
    g_string_free(encode(0, 1, RATE_HZ, 1), true);
    g_auto(GStrv) list = g_strsplit(comments, " ", -1);
    FLAC__StreamMetadata *block = FLAC__metadata_object_new(FLAC__METADATA_TYPE_VORBIS_COMMENT);
    for (char **text = list; *text; text++)
        assert_true(FLAC__metadata_object_vorbiscomment_append_comment(
            block, (FLAC__StreamMetadata_VorbisComment_Entry){strlen(*text), (FLAC__byte *)*text}, true));
    FLAC__Metadata_SimpleIterator *place = FLAC__metadata_simple_iterator_new();
    assert_true(FLAC__metadata_simple_iterator_init(place, "a.flac", false, false) &&
                FLAC__metadata_simple_iterator_insert_block_after(place, block, false));
    FLAC__metadata_simple_iterator_delete(place);
    FLAC__metadata_object_delete(block);
}

static void loop_tags_are_read_as_people_write_them(void **state) {
    (void)state;
    static const struct {
        const char *comments;
        int from, to;
        const char *warning;
    } cases[] = {{"LOOPSTART=100 LOOPLENGTH=9000", 100, 9100, ""},
                 {"LoopEnd=9000 loopstart=100", 100, 9000, ""},
                 {"LOOP_START=0.25 LOOP_END=0:00.5", 6000, 12000, ""},
                 {"LOOPSTART=0", 0, RATE_HZ, ""},
                 {"LOOPSTART=7 LOOPLENGTH=0", 7, RATE_HZ, ""},
                 {"LOOPLENGTH=9000", 0, 9000, ""},
                 {"LOOPSTART=7 LOOPEND=24001", 7, RATE_HZ, ""},
                 {"LOOPSTART= LOOPLENGTH=0 TITLE=x", 0, 0, ""},
                 {"LOOPSTART=7 LOOPEND=30000", 7, RATE_HZ, "so it ends with the recording"},
                 {"LOOPSTART=24000", 0, 0, "plays once"},
                 {"LOOPSTART=900 LOOPEND=800", 0, 0, "plays once"},
                 {"LOOPSTART=-1", 0, 0, "the tag LOOPSTART is neither"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_tagged_flac(cases[i].comments);
        g_auto(reading) r;
        read_file(&r, "a.flac");
        assert_contains(r.messages, cases[i].warning);
        assert_int_equal(!*r.messages, !*cases[i].warning);
        assert_int_equal(r.clip->loop_from, cases[i].from);
        assert_int_equal(r.clip->loop_to, cases[i].to);
        assert_int_equal(ct_soundtrack_song(&r.soundtrack, 0)->timeline.loops, cases[i].to > 0);
    }
}

static void the_cases_loop_where_they_say(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++) {
        g_autofree char *path = g_build_filename(case_folder, i ? "loop-chunk.wav" : "loop-tags.ogg", NULL);
        g_auto(game) g;
        build_game(&g, path, CT_OUTPUT_ROM, "");
        assert_string_equal(g.messages, "");
        const ct_song *song = ct_soundtrack_song(&g.soundtrack, 0);
        assert_int_equal(ct_clip_at(&g.soundtrack, song, 0)->loop_from, 5512);
        assert_int_equal(ct_clip_at(&g.soundtrack, song, 0)->loop_to, 22050);
        assert_int_equal(song->timeline.loop_start, 15);
        assert_int_equal(ct_timeline_loop_frames(&song->timeline), 45);
    }
}

// Within the loop it is whole turns of a cosine, so that its start is a step. The rest is silence, and then a
// tail that must never be heard.
static void write_marked_wav(int from, int to, int turns) {
    int frames = to + RATE_HZ / 10;
    g_autofree float *samples = g_new0(float, frames);
    for (int i = from; i < frames; i++)
        samples[i] = i < to ? (float)(0.5 * cos(2 * G_PI * turns * (i - from) / (to - from))) : -0.5F;
    SNDFILE *sound = sf_open("marked.wav", SFM_WRITE, &(SF_INFO){.samplerate = RATE_HZ, 1, WAV});
    SF_INSTRUMENT instrument = {.loop_count = 1, .loops = {{SF_LOOP_FORWARD, from, to, 0}}};
    assert_true(sf_command(sound, SFC_SET_INSTRUMENT, &instrument, sizeof instrument));
    sf_writef_float(sound, samples, frames);
    sf_close(sound);
}

static void hear(void *heard, int64_t time, uint8_t value) {
    (void)time;
    g_byte_array_append(heard, &value, 1);
}

// From the loop's start on, the driver must play one unbroken wave of the file's pitch.
static void assert_plays_one_wave(const game *g, double start_seconds, double wave_hz) {
    g_autoptr(GByteArray) heard = g_byte_array_new();
    g_auto(md_console) console;
    md_console_start(&console, g->image,
                     (ct_md_setup){.rom_wait_clocks = MD_ROM_WAIT_CLOCKS, hear, .context = heard});
    md_call(&console, "ct_asm_play", 0, 0);
    for (int frame = 0; frame < 150; frame++) {
        md_call(&console, "ct_update", 0, 0);
        md_next_frame(&console);
    }
    const md_stream *stream = md_stream_at(g->image, 0);
    const md_reel *reel = md_reel_at(stream, 0);
    assert_true(fabs(reel->ratio * RATE_HZ / stream->rate_hz - 1) < 0.004);
    double height = 64 * pow(10, figure_of(g, "gain_db") / 20);
    assert_true(heard->len > 2.4 * stream->rate_hz);
    for (guint i = 0; i < heard->len; i++) {
        double seconds = (reel->first_frame + i / reel->ratio) / RATE_HZ - start_seconds;
        double error = heard->data[i] - CT_SILENT_LEVEL - height * cos(2 * G_PI * wave_hz * seconds);
        if (seconds > 0.005 && fabs(error) > 4)
            fail_msg("%.4f seconds into the loop, the wave is off by %.1f levels", seconds, error);
    }
}

// Long and short intros and loops, and none. The wave moves up to 10 levels in a sample.
static void a_marked_loop_is_exact_and_has_no_seam(void **state) {
    (void)state;
    static const struct {
        int from, to, turns;
        const char *options;
    } cases[] = {{14001, 21008, 90, ""},        {0, 7013, 90, ""},
                 {50, 9001, 110, ""},           {5000, 5077, 1, ""},
                 {3000, 8003, 20, "rate=8000"}, {3100, 3100 + 19200, 240, "bpm=300"},
                 {0, 13001, 160, "bpm=300"},    {3001, 3001 + 8000, 90, "verbatim=on"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_marked_wav(cases[i].from, cases[i].to, cases[i].turns);
        g_auto(game) g;
        build_game(&g, "marked.wav", CT_OUTPUT_ROM, cases[i].options);
        assert_string_equal(g.messages, "");
        assert_plays_one_wave(&g, (double)cases[i].from / RATE_HZ,
                              (double)cases[i].turns * RATE_HZ / (cases[i].to - cases[i].from));
        assert_true(cases[i].turns != 240 || figure_of(&g, "repeats_saved_percent") > 50);
    }
}

static void a_pattern_ignores_the_marks_and_other_outputs_keep_them(void **state) {
    (void)state;
    write_marked_wav(RATE_HZ / 10, RATE_HZ / 2 + 1, 50);
    g_auto(game) patterns;
    build_game(&patterns,
               "pattern a \"marked.wav\"\npattern b \"marked.wav\" time=0.4-0.6\nsong S\nplay a b\n",
               CT_OUTPUT_ROM, "");
    g_autoptr(GByteArray) levels = levels_of(&patterns, 0);
    assert_in_range(levels->len, 0.8 * DRIVER_HZ - 32, 0.8 * DRIVER_HZ + 32);
    assert_in_range(levels->data[levels->len - 100], 0, 32);

    g_auto(game) dpcm;
    build_game(&dpcm, "marked.wav", CT_OUTPUT_MUSIC_FILE, "");
    assert_contains(dpcm.messages, "it holds the intro and one pass");
    assert_in_range(g_bytes_get_size(dpcm.build.file), CT_USUAL_DPCM_RATE_HZ / 4 - 16,
                    CT_USUAL_DPCM_RATE_HZ / 4 + 16);

    g_auto(game) score;
    build_game(&score, "marked.wav", CT_OUTPUT_SCORE, "verbatim=on");
    assert_contains(score.messages, "the loop of 9601 samples is rounded");
    g_autofree char *text =
        g_strndup(g_bytes_get_data(score.build.file, NULL), g_bytes_get_size(score.build.file));
    assert_contains(text, "node-1:\n  play p2\n  jump node-1\n");
}

static void a_scores_loop_is_exact_after_a_longer_intro(void **state) {
    (void)state;
    write_music("a.wav", 0.5, RATE_HZ, 1);
    g_auto(game) g;
    build_game(&g,
               "pattern a \"a.wav\" time=0-0.3\npattern b \"a.wav\" time=0.3-0.5\n"
               "song S\nplay a\ntop:\nplay b\njump top\n",
               CT_OUTPUT_ROM, "");
    const md_stream *stream = md_stream_at(g.image, 0);
    const md_span *loop = md_span_at(stream, 1);
    assert_true(fabs(2.0 * (double)(loop->to - loop->from) / md_reel_at(stream, 0)->ratio - 0.2 * RATE_HZ) <
                0.001);
}

int main(void) {
    g_autofree char *cases = case_path("audio");
    case_folder = g_canonicalize_filename(cases, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cases_are_read_to_their_ends),
        cmocka_unit_test(other_programs_tags_change_nothing),
        cmocka_unit_test(a_chain_is_read_at_its_highest_rate),
        cmocka_unit_test(a_cut_or_a_hole_is_refused),
        cmocka_unit_test(a_length_that_a_pipe_has_left_wrong_is_ignored),
        cmocka_unit_test(loop_tags_are_read_as_people_write_them),
        cmocka_unit_test(the_cases_loop_where_they_say),
        cmocka_unit_test(a_marked_loop_is_exact_and_has_no_seam),
        cmocka_unit_test(a_pattern_ignores_the_marks_and_other_outputs_keep_them),
        cmocka_unit_test(a_scores_loop_is_exact_after_a_longer_intro),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
