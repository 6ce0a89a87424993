// Writes the songs as a score and the clips that it plays: one file for each block that is stored.
#include "build/folder.h"
#include "consoles/megadrive/image.h"
#include "formats/audio/writer.h"
#include "formats/tune/write/writer.h"

#include <math.h>

enum { MOST_CLIPS = 500 };

typedef struct {
    GString *patterns, *songs;
    GArray *files;
    const char *stem;
    GHashTable *numbers; // of the patterns, by their text
} writer;

static GBytes *wav_of(const int16_t *samples, size_t count, int rate_hz) {
    ct_sound_file file;
    ct_sound_file_open(
        &file, (SF_INFO){.samplerate = rate_hz, .channels = 1, .format = SF_FORMAT_WAV | SF_FORMAT_PCM_16});
    sf_write_short(file.sound, samples, (sf_count_t)count);
    return ct_sound_file_close(&file);
}

static void append_seconds(GString *out, const char *before, const md_stream *stream, size_t bytes) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(
        out, "%s%s", before,
        g_ascii_formatd(text, sizeof text, "%.6f",
                        (double)(bytes * md_code_samples(stream)) / round(stream->rate_hz)));
}

// The song's blocks are the last files so far.
static void append_span(const writer *w, const md_stream *stream, const md_span *span) {
    const md_block *block = md_block_of(stream, span->from);
    GString *source = g_string_new(NULL);
    guint file = w->files->len - stream->blocks->len + (block - md_block_at(stream, 0));
    ct_tune_quote(source, "", g_array_index(w->files, ct_file, file).name);
    if (span->from != block->from || span->to != block->to) {
        append_seconds(source, " time=", stream, span->from - block->from);
        append_seconds(source, "-", stream, span->to - block->from);
    }
    int number = GPOINTER_TO_INT(g_hash_table_lookup(w->numbers, source->str));
    if (!number) {
        number = (int)g_hash_table_size(w->numbers) + 1;
        g_string_append_printf(w->patterns, "pattern p%d %s\n", number, source->str);
    }
    g_hash_table_insert(w->numbers, g_string_free(source, false), GINT_TO_POINTER(number));
    g_string_append_printf(w->songs, "  play p%d\n", number);
}

static void append_node(const writer *w, const md_stream *stream, int number) {
    const ct_flow_node *node = ct_flow_node_at(stream->flow, number);
    const int *next = node->next;
    if (node->kind == CT_FLOW_PLAY) {
        const ct_flow_section *section = ct_flow_section_at(stream->flow, node->value);
        for (int span = section->from; span < section->to; span++)
            append_span(w, stream, md_span_at(stream, span));
        if (next[0] != number + 1)
            g_string_append_printf(w->songs, "  jump node-%d\n", next[0]);
    } else if (node->kind == CT_FLOW_END) {
        g_string_append(w->songs, "  end\n");
    } else if (node->kind == CT_FLOW_CHANCE) {
        int below = CLAMP(node->value, 1, CT_CHANCES - 1);
        g_string_append_printf(w->songs, "  choose {\n    %d: jump node-%d\n    %d: jump node-%d\n  }\n",
                               below, next[0], CT_CHANCES - below, next[1]);
    } else {
        g_string_append_printf(w->songs, "  intensity {\n    0: jump node-%d\n    %d: jump node-%d\n  }\n",
                               next[0], node->value, next[1]);
    }
}

static void append_song(const writer *w, const md_stream *stream) {
    for (int i = 0; i < (int)stream->blocks->len; i++) {
        const md_block *block = md_block_at(stream, i);
        ct_file file = {g_strdup_printf("%s.clip%u.wav", w->stem, w->files->len + 1),
                        wav_of(md_samples_at(stream, block->from),
                               md_code_samples(stream) * (block->to - block->from),
                               (int)lround(stream->rate_hz))};
        g_array_append_val(w->files, file);
    }
    ct_tune_quote(w->songs, "\nsong ", stream->song->name);
    g_string_append_c(w->songs, '\n');
    for (int number = 0; number < (int)stream->flow->nodes->len; number++) {
        for (int entry = 0; entry < (int)stream->flow->entries->len; entry++)
            if (ct_flow_entry_at(stream->flow, entry)->node == number)
                g_string_append_printf(w->songs, "entry %s:\n", ct_flow_entry_at(stream->flow, entry)->name);
        if (stream->song->flow || stream->song->timeline.loops)
            g_string_append_printf(w->songs, "node-%d:\n", number);
        append_node(w, stream, number);
    }
}

bool md_make_score(ct_build *build, const char *output_name, ct_diags *diags) {
    const md_image *image = build->program;
    guint clips = 0;
    for (int song = 0; song < (int)image->streams->len; song++)
        clips += md_stream_at(image, song)->blocks->len;
    if (clips > MOST_CLIPS)
        return ct_error(
            diags, "the score would have %u clips, and cartune writes %d; choose a --track, or %s", clips,
            MOST_CLIPS, image->settings.bpm ? "lower --repeat-loss" : "play fewer stretches");
    g_autofree char *stem =
        output_name ? g_strndup(output_name, strlen(output_name) - strlen(".tune")) : g_strdup("song");
    if (!g_utf8_validate(stem, -1, NULL) || strpbrk(stem, "\\\r\n"))
        return ct_error(
            diags, "a score cannot name clips after this file; choose a name in UTF-8, without a backslash");
    g_autoptr(GString) songs = g_string_new(NULL);
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    writer w = {g_string_new(NULL), songs, build->beside = ct_folder_new(), stem, numbers};
    g_string_printf(w.patterns, "tune 1\nconsole md\noption region %s\noption verbatim on\n",
                    CT_REGION_KEYS[image->soundtrack->region]);
    ct_tune_write_credits(w.patterns, image->soundtrack);
    g_string_append_c(w.patterns, '\n');
    for (int song = 0; song < (int)image->streams->len; song++)
        append_song(&w, md_stream_at(image, song));
    build->file = g_string_free_to_bytes(g_string_append(w.patterns, songs->str));
    return true;
}
