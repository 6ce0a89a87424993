#include "psg_inputs.h"

#include "base/bytes.h"
#include "formats/vgm/numbers.h"

enum { HEADER_BYTES = 0x40 };

char *import_file(ct_soundtrack *soundtrack, const char *name, const GByteArray *content,
                  ct_import_options options) {
    g_auto(ct_diags) diags = {0};
    g_autoptr(GBytes) copy = g_bytes_new(content->data, content->len);
    ct_diags_init(&diags);
    ct_soundtrack_init(soundtrack);
    bool read = ct_import(soundtrack, name, copy, &options, &diags);
    char *messages = messages_of(&diags);
    assert_true(read == !strstr(messages, "error: "));
    return messages;
}

static GBytes *load_other(void *context, const char *path, char **problem) {
    (void)path, (void)problem;
    return g_bytes_new(((GByteArray *)context)->data, ((GByteArray *)context)->len);
}

char *import_score(ct_soundtrack *soundtrack, const char *text, GByteArray *other) {
    g_autoptr(GByteArray) content =
        g_byte_array_append(g_byte_array_new(), (const uint8_t *)text, strlen(text));
    return import_file(soundtrack, "x.tune", content,
                       (ct_import_options){.host = {load_other, .context = other}});
}

GByteArray *add_bytes(GByteArray *file, const char *words) {
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    for (char **word = list; *word; word++) {
        if (**word == '+')
            ct_put_number(file, CT_VGM_WAIT | g_ascii_strtoull(*word, NULL, 10) << 8, 3);
        else if (**word)
            ct_put_number(file, g_ascii_strtoull(*word, NULL, 16), 1);
    }
    return file;
}

static void set_field(GByteArray *vgm, guint64 at, guint64 value) {
    memcpy(vgm->data + at, &(guint32){GUINT32_TO_LE(value)}, sizeof(guint32));
}

GByteArray *psg_vgm(const char *words) {
    GByteArray *vgm = g_byte_array_new_take(g_malloc0(HEADER_BYTES), HEADER_BYTES);
    memcpy(vgm->data, "Vgm ", sizeof "Vgm ");
    set_field(vgm, CT_VGM_VERSION_AT, 0x151);
    set_field(vgm, CT_VGM_PSG_CLOCK_AT, ct_psg_clock_hz(CT_NTSC));
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    for (char **word = list; *word; word++) {
        if (g_str_equal(*word, "loop")) {
            set_field(vgm, CT_VGM_LOOP_AT, vgm->len - CT_VGM_LOOP_AT);
            set_field(vgm, CT_VGM_LOOP_SAMPLES_AT, 1); // only whether it is 0 counts
        } else if (strchr(*word, '=')) {
            set_field(vgm, g_ascii_strtoull(*word, NULL, 16), g_ascii_strtoull(*word + 3, NULL, 10));
        } else {
            add_bytes(add_bytes(vgm, g_ascii_isxdigit(**word) ? "50" : ""), *word + (**word == '!'));
        }
    }
    set_field(vgm, CT_VGM_SIZE_AT, vgm->len - CT_VGM_SIZE_AT);
    return vgm;
}

void expect_voice(const ct_soundtrack *soundtrack, int track, int voice, const char *wanted) {
    const ct_song *song = ct_soundtrack_track(soundtrack, track);
    const ct_timeline *timeline = &song->timeline;
    g_autoptr(GString) got = g_string_new(NULL);
    assert_well_formed(song);
    for (int frame = 0; frame < ct_timeline_frames(timeline) - !timeline->loops; frame++) {
        const ct_cell *cell = ct_timeline_cell(timeline, frame, voice);
        g_string_append(got, timeline->loops && frame == timeline->loop_start ? " |" : "");
        g_string_append_printf(got, cell->level ? " %d:%d" : " .", cell->level, cell->pitch);
        if (voice == CT_PSG_NOISE && cell->level)
            g_string_append_printf(got, "/%d%s", cell->unit, cell->flags & CT_RESTART ? "!" : "");
    }
    assert_string_equal(g_strchug(got->str), wanted);
}

void assert_well_formed(const ct_song *song) {
    const ct_timeline *timeline = &song->timeline;
    assert_int_equal(ct_first_chip(song), &ct_psg_chip);
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        const ct_cell *cells = ct_timeline_cell(timeline, frame, 0), *noise = &cells[CT_PSG_NOISE];
        bool is_ending = !timeline->loops && frame == ct_timeline_frames(timeline) - 1;
        for (const ct_cell *cell = cells; cell <= noise; cell++) {
            assert_true(cell->level <= (is_ending ? 0 : CT_PSG_LOUDEST) && cell->pitch <= CT_PSG_MAX_PERIOD);
            assert_true(cell->level ? cell->flags & CT_SOUNDS : ct_cells_sound_alike(cell, &(ct_cell){0}));
        }
        if (!ct_psg_follows(noise) || cells[CT_TONE2].level)
            assert_int_equal(noise->pitch, ct_psg_follows(noise) ? cells[CT_TONE2].pitch : 0);
    }
}

void survive_as(const char *name, const GByteArray *content) {
    g_auto(ct_soundtrack) soundtrack;
    g_autoptr(GByteArray) nothing = g_byte_array_new();
    g_autofree char *messages = import_file(&soundtrack, name, content,
                                            (ct_import_options){.host = {load_other, .context = nothing}});
    if (strstr(messages, "error: ") || ct_first_chip(ct_soundtrack_track(&soundtrack, 0)) != &ct_psg_chip)
        return;
    for (int track = 0; track < ct_soundtrack_tracks(&soundtrack); track++)
        assert_well_formed(ct_soundtrack_track(&soundtrack, track));
    assert_survives_as_score(&soundtrack);
}
