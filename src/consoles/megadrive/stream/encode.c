// Gives a stream that has its samples a codebook and codes. With --bpm a song is encoded twice, since the
// first time tells how much noise a repeat may hide under.
#include "base/cache.h"
#include "consoles/megadrive/stream/stream.h"

// A further table is only worth its bytes if it has this many times as many codes to serve.
enum { CODES_PER_TABLE_BYTE = 16 };

// By the samples of a code. The Z80 needs this long between two changes of table.
static const int BLOCK_CODES[] = {[2] = 64, [3] = 32, [4] = 16};

static bool is_plain_dpcm(const md_stream *stream) {
    return stream->song &&
           (stream->keeps_bytes || stream->settings->has_deltas || stream->settings->makes_dpcm);
}

ct_code_format md_choose_format(const md_stream *stream, int pages) {
    int samples = md_code_samples(stream);
    size_t worthwhile = stream->whole_bytes / ((size_t)CODES_PER_TABLE_BYTE * samples * CT_TABLE_ROWS);
    int tables = (int)CLAMP(worthwhile, 1, (size_t)(pages / samples));
    return (ct_code_format){samples, is_plain_dpcm(stream) ? 1 : tables, BLOCK_CODES[samples]};
}

// A .dpcm's own codes are kept as far as they go. What is left of the passage pads the last chunk.
static void copy_codes(const md_stream *stream, const md_reel *reel, md_block *block, ct_passage *passage) {
    const ct_code *codes = g_bytes_get_data(reel->dpcm, NULL);
    size_t size = g_bytes_get_size(reel->dpcm) / sizeof *codes;
    int64_t first = (int64_t)reel->first_frame / 2 + (int64_t)(block->from - reel->from);
    if (first < 0 || first > (int64_t)size)
        return;
    size_t count = MIN(passage->count, size - first);
    memcpy(passage->codes, codes + first, count * sizeof *codes);
    block->level = ct_decode_deltas(&stream->codebook, CT_SILENT_LEVEL, codes, first, NULL);
    *passage = md_passage(stream, block->from + count, block->to,
                          ct_decode_deltas(&stream->codebook, block->level, passage->codes, count, NULL));
}

// A block starts from the sample before it, or from its own first if that starts its reel. A .dpcm starts
// from silence.
static int first_level(const md_stream *stream, const md_reel *reel, const md_block *block) {
    if (stream->settings->makes_dpcm && block->from == md_span_at(stream, 0)->from)
        return CT_SILENT_LEVEL;
    return ct_level_of_sample(md_samples_at(stream, block->from)[block->from > reel->from ? -1 : 0]);
}

// Returns what is to be encoded of each block. Short sounds have no reels, and come with their levels.
static GArray *start_blocks(const md_stream *stream) {
    GArray *passages = CT_ARRAY_OF(ct_passage);
    const md_reel *reel = stream->reels->len ? md_reel_at(stream, 0) : NULL;
    for (int i = 0; i < (int)stream->blocks->len; i++) {
        md_block *block = md_block_at(stream, i);
        while (reel && reel->to < block->to)
            reel++;
        if (reel)
            block->level = first_level(stream, reel, block);
        ct_passage passage = md_passage(stream, block->from, block->to, block->level);
        if (reel && stream->keeps_bytes)
            copy_codes(stream, reel, block, &passage);
        g_array_append_val(passages, passage);
    }
    return passages;
}

// ---- The cache ----

static ct_key *key_of(const ct_codebook *book, const GArray *passages, bool trains) {
    ct_key *key = ct_key_new(trains ? "trained stream" : "stream");
    ct_key_add(key, book, sizeof *book);
    for (guint i = 0; i < passages->len; i++) {
        const ct_passage *passage = &g_array_index(passages, ct_passage, i);
        ct_key_add_text(key, "%zu from %d", passage->count, passage->level);
        ct_key_add(key, passage->samples,
                   passage->count * book->format.code_samples * sizeof *passage->samples);
    }
    return key;
}

// An entry is the codebook, and then the codes of each passage.
static bool fetch_codes(md_stream *stream, ct_key *key, const GArray *passages) {
    g_autoptr(GBytes) entry = ct_cache_fetch(key);
    size_t size = sizeof stream->codebook;
    for (guint i = 0; i < passages->len; i++)
        size += g_array_index(passages, ct_passage, i).count * sizeof(ct_code);
    if (!entry || g_bytes_get_size(entry) != size)
        return false;
    const uint8_t *next = g_bytes_get_data(entry, NULL);
    memcpy(&stream->codebook, next, sizeof stream->codebook);
    next += sizeof stream->codebook;
    for (guint i = 0; i < passages->len; i++) {
        const ct_passage *passage = &g_array_index(passages, ct_passage, i);
        memcpy(passage->codes, next, passage->count * sizeof(ct_code));
        next += passage->count * sizeof(ct_code);
    }
    return true;
}

static void store_codes(const md_stream *stream, ct_key *key, const GArray *passages) {
    g_autoptr(GByteArray) entry = g_byte_array_new();
    g_byte_array_append(entry, (const uint8_t *)&stream->codebook, sizeof stream->codebook);
    for (guint i = 0; i < passages->len; i++) {
        const ct_passage *passage = &g_array_index(passages, ct_passage, i);
        g_byte_array_append(entry, (const uint8_t *)passage->codes, passage->count * sizeof(ct_code));
    }
    ct_cache_store(key, entry->data, entry->len);
}

// ---- Encoding ----

// Plain DPCM and drafts are not cached, as they are encoded about as fast as they would be looked up.
static void encode_blocks(md_stream *stream, bool trains) {
    g_autoptr(GArray) list = start_blocks(stream);
    g_autoptr(ct_key) key = NULL;
    bool is_draft = stream->settings->is_draft;
    if (ct_cache_is_open() && !is_plain_dpcm(stream) && !is_draft)
        key = key_of(&stream->codebook, list, trains);
    if (key && fetch_codes(stream, key, list))
        return;
    const ct_passage *passages = (const ct_passage *)list->data;
    ct_encoder encoder = {.progress = stream->settings->progress, .is_hasty = is_draft};
    if (trains)
        ct_train_deltas(&stream->codebook, passages, (int)list->len, encoder);
    ct_trellis_encode(&stream->codebook, passages, (int)list->len,
                      is_draft ? CT_QUICK_SEARCH : CT_FULL_SEARCH, encoder);
    if (key)
        store_codes(stream, key, list);
}

// The encoder's mean noise for each code.
static double measure_noise(const md_stream *stream) {
    ct_fidelity fidelity = {0};
    for (int i = 0; i < (int)stream->blocks->len; i++) {
        const md_block *block = md_block_at(stream, i);
        ct_measure_deltas(&fidelity, &stream->codebook,
                          md_passage(stream, block->from, block->to, block->level));
    }
    return fidelity.noise / (double)MAX(stream->whole_bytes, 1);
}

void md_encode_stream(md_stream *stream, int pages) {
    stream->codes = g_new0(ct_code, stream->tape_bytes);
    if (is_plain_dpcm(stream))
        ct_codebook_of_nibbles(&stream->codebook, stream->settings->deltas);
    else
        stream->codebook.format = md_choose_format(stream, pages);
    encode_blocks(stream, !is_plain_dpcm(stream));
    if (!stream->song || !stream->settings->bpm || stream->settings->is_draft)
        return;
    md_share_repeats(stream, measure_noise(stream), stream->settings->repeat_loss_db);
    md_list_blocks(stream);
    encode_blocks(stream, false);
}
