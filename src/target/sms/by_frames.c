// The player of drivers/sms/frames.s. Each distinct record is a note to the packer, which finds the phrases.
#include "model/writer.h"
#include "target/sdas.h"
#include "target/sms/records.h"

#include <math.h>

enum { CODE_ROOM = 470, LANE_BYTES = 5, DEPTH = 3, PART_BYTES = 4, WORD_BYTES = 4 };
enum {
    SHORT_WAITS = CT_FRAMES_LONG_WAIT - CT_FRAMES_WAITS,
    MAX_WORDS = CT_FRAMES_NEAR - CT_FRAMES_WORDS,
    NEAR_NOTES = CT_FRAMES_FAR - CT_FRAMES_NEAR
};

// Roughly, in T-states: a frame, and more for a record, a byte of it, a call and its return, and a word.
enum { FRAME_CYCLES = 71, RECORD_CYCLES = 160, BYTE_CYCLES = 45, CALL_CYCLES = 420, WORD_CYCLES = 200 };

// The parses that are tried. Where calls lead to calls, the peaks are higher.
static const ct_phrase_style STYLES[] = {{1, false, true}, {2, false, true}, {3, false, true},
                                         {5, false, true}, {8, false, true}, {1, false, false},
                                         {3, false, false}};

// The share of the bytes that a goal would add to be spared the same share of the time.
static const double HASTES[] = {[CT_BALANCED] = 0.1, [CT_FOR_SIZE] = 0, [CT_FOR_SPEED] = 1};

typedef struct {
    GArray *records;     // the distinct ones
    GHashTable *numbers; // by record, plus 1
    GArray *streams;     // of ct_stream, one for each part
    GPtrArray *frames;   // for each part, the frame of each token
    int channels, room, usual_wait;
    ct_phrase_style style, first_style; // now, and as it was known to fit
    int *plays;                         // by record, in one pass through every part
    int *words;                         // likewise: its entry of the table, plus 1
    int word_count, word_records[MAX_WORDS];
    GPtrArray *parts; // of GByteArray
} packing;

static const ct_sms_record *record_of(const packing *p, ct_token token) {
    return &g_array_index(p->records, ct_sms_record, ct_token_value(token));
}

// A record without writes has only its wait to be known by.
static int wait_bytes(const packing *p, const ct_sms_record *record, bool is_open) {
    return !record->wait || (record->wait == p->usual_wait && record->writes && !is_open)
               ? 0
               : 1 + (record->wait > SHORT_WAITS);
}

static int token_bytes(const void *packed, ct_token token) {
    const packing *p = packed;
    const ct_sms_record *record = record_of(p, token);
    return p->words[ct_token_value(token)] ? 1 : record->size + wait_bytes(p, record, record->is_open);
}

static ct_token token_for(packing *p, const ct_sms_record *record) {
    g_autoptr(GBytes) key = g_bytes_new(record, sizeof *record);
    if (!g_hash_table_contains(p->numbers, key))
        g_hash_table_insert(p->numbers, g_bytes_ref(key),
                            GUINT_TO_POINTER(g_array_append_vals(p->records, record, 1)->len));
    return ct_token_make(CT_NOTE, (GPOINTER_TO_INT(g_hash_table_lookup(p->numbers, key)) - 1) & UINT16_MAX);
}

static void add_stream(packing *p, const ct_sms_music *music, ct_sms_span span) {
    g_autoptr(GArray) records = g_array_new(false, false, sizeof(ct_sms_record));
    GArray *frames = g_array_new(false, false, sizeof(int));
    g_ptr_array_add(p->frames, frames);
    p->channels |= ct_sms_list_records(music, span, records, frames);
    ct_stream stream = {g_array_new(false, false, sizeof(ct_token)), -1, g_byte_array_new(), 0};
    for (int i = 0; i < (int)frames->len; i++)
        stream.loop_token =
            g_array_index(frames, int, i) == ct_sms_span_loop(music, span) ? i : stream.loop_token;
    g_array_append_vals(records, &(ct_sms_record){.size = 1, {CT_FRAMES_END}}, stream.loop_token < 0);
    for (guint i = 0; i < records->len; i++)
        g_array_append_vals(stream.tokens,
                            &(ct_token){token_for(p, &g_array_index(records, ct_sms_record, i))}, 1);
    g_array_append_val(p->streams, stream);
}

// `at` is where the call starts. Distances count from its last byte.
static void put_call(GByteArray *out, const ct_phrases *phrases, const ct_item *call, int at) {
    int back = at - ct_phrases_item(phrases, call->target)->offset;
    if (!call->notes)
        ct_put_number(out, CT_FRAMES_JUMP | (uint32_t) - (back + 2) << 8, 3);
    else if (call->notes <= NEAR_NOTES && back + 1 <= CT_PAGE_BYTES)
        ct_put_number(out, (CT_FRAMES_NEAR + call->notes - 1) | (uint32_t) - (back + 1) << 8, 2);
    else
        ct_put_number(out,
                      (CT_FRAMES_PERIODS - 1 - (back + 1) / CT_PAGE_BYTES) | call->notes << 8 |
                          (uint32_t) - (back + 2) << 16,
                      3);
}

static void put_record(GByteArray *out, const packing *p, const ct_item *item) {
    const ct_sms_record *record = record_of(p, item->token);
    if (p->words[ct_token_value(item->token)]) {
        ct_put_number(out, CT_FRAMES_WORDS + p->words[ct_token_value(item->token)] - 1, 1);
        return;
    }
    bool is_open = record->is_open && item[1].target < 0 && !p->words[ct_token_value(item[1].token)];
    g_byte_array_append(out, record->bytes, record->size);
    ct_put_number(out,
                  record->wait > SHORT_WAITS ? CT_FRAMES_LONG_WAIT | record->wait << 8
                                             : CT_FRAMES_WAITS + record->wait - 1,
                  wait_bytes(p, record, is_open));
}

// Items only shrink from what the parse has reckoned with, so every call stays within reach. Counts in `uses`
// how often each record is spelt out.
static int lay_out(packing *p, const ct_phrases *phrases, int *uses) {
    int at = 0;
    g_ptr_array_set_size(p->parts, 0);
    for (int index = 0; index < (int)phrases->items->len; index++) {
        if (p->parts->len < phrases->starts->len &&
            index == g_array_index(phrases->starts, int, p->parts->len))
            g_ptr_array_add(p->parts, g_byte_array_new());
        GByteArray *out = p->parts->pdata[p->parts->len - 1];
        ct_item *item = ct_phrases_item(phrases, index);
        guint before = out->len;
        item->offset = at;
        if (item->target >= 0)
            put_call(out, phrases, item, at);
        else
            put_record(out, p, item);
        if (uses && item->target < 0)
            uses[ct_token_value(item->token)]++;
        at += (int)(out->len - before);
    }
    return at;
}

static double count_cycles(const packing *p, int calls) {
    double cycles = (double)calls * CALL_CYCLES;
    for (guint number = 0; number < p->records->len; number++) {
        const ct_sms_record *record = record_of(p, number);
        cycles +=
            (double)p->plays[number] * (record->wait * FRAME_CYCLES + RECORD_CYCLES +
                                        record->size * BYTE_CYCLES + (p->words[number] > 0) * WORD_CYCLES);
    }
    return cycles;
}

// Returns an estimate of the T-states of one pass through every part.
static double parse(ct_sms_volume *volume, int *uses) {
    packing *p = volume->own;
    ct_phraser *phraser = ct_phraser_new(
        &(ct_phrase_costs){token_bytes, p, NEAR_NOTES, 1 + (p->style.least_saving > 2), false});
    int calls = 0;
    for (guint part = 0; part < p->streams->len; part++)
        calls += ct_phraser_add(phraser, &g_array_index(p->streams, ct_stream, part), DEPTH, p->style).calls;
    ct_phrases phrases = ct_phraser_finish(phraser);
    volume->depths[0] = 0;
    for (guint part = 0; part < p->streams->len; part++)
        volume->depths[0] = MAX(volume->depths[0], g_array_index(phrases.depths, int, part));
    volume->bytes = CODE_ROOM + lay_out(p, &phrases, uses) + (int)p->streams->len * PART_BYTES;
    for (int word = 0; word < p->word_count; word++)
        volume->bytes += WORD_BYTES + record_of(p, p->word_records[word])->size;
    ct_phrases_clear(&phrases);
    return count_cycles(p, calls);
}

static void choose_style(ct_sms_volume *volume) {
    packing *p = volume->own;
    double best_price = G_MAXDOUBLE;
    ct_phrase_style best = STYLES[0];
    for (size_t i = 0; i < G_N_ELEMENTS(STYLES) && (STYLES[i].direct || volume->music->goal != CT_FOR_SPEED);
         i++) {
        p->style = STYLES[i];
        double haste = pow(parse(volume, NULL), HASTES[volume->music->goal]),
               price = (volume->bytes - CODE_ROOM) * haste;
        best = price < best_price ? p->style : best;
        best_price = MIN(price, best_price);
    }
    p->style = p->first_style = best;
}

// The table gets the records whose bytes are worth the most, less their time.
static void choose_words(ct_sms_volume *volume) {
    packing *p = volume->own;
    g_autofree int *uses = g_new0(int, p->records->len);
    double cycles = parse(volume, uses),
           cycle_bytes = HASTES[volume->music->goal] * (volume->bytes - CODE_ROOM) / cycles;
    for (double best = 1; best > 0 && p->word_count<MAX_WORDS; p->word_count += best> 0) {
        best = 0;
        for (int number = 0; number < (int)p->records->len; number++) {
            double gain = uses[number] * (token_bytes(p, number) - 1) - record_of(p, number)->size -
                          WORD_BYTES - cycle_bytes * WORD_CYCLES * p->plays[number];
            p->word_records[p->word_count] =
                gain > best && record_of(p, number)->wait ? number : p->word_records[p->word_count];
            best = record_of(p, number)->wait ? MAX(gain, best) : best;
        }
        if (best > 0)
            p->words[p->word_records[p->word_count]] = p->word_count + 1;
    }
}

static void count_plays(packing *p) {
    int waits[CT_MAX_DURATION + 1] = {0};
    p->plays = g_new0(int, p->records->len);
    p->words = g_new0(int, p->records->len);
    for (guint part = 0; part < p->streams->len; part++) {
        const GArray *tokens = g_array_index(p->streams, ct_stream, part).tokens;
        for (guint i = 0; i < tokens->len; i++) {
            const ct_sms_record *record = record_of(p, g_array_index(tokens, ct_token, i));
            p->plays[ct_token_value(g_array_index(tokens, ct_token, i))]++;
            waits[record->wait] += record->writes && !record->is_open;
            p->usual_wait = waits[record->wait] > waits[p->usual_wait] ? record->wait : p->usual_wait;
        }
    }
}

static bool pack(ct_sms_volume *volume, int room) {
    packing *p = volume->own = g_new(packing, 1);
    *p = (packing){g_array_new(false, false, sizeof(ct_sms_record)),
                   g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
                   g_array_new(false, false, sizeof(ct_stream)),
                   g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                   .room = room,
                   .usual_wait = 1,
                   .style = STYLES[0],
                   .parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref)};
    g_array_set_clear_func(p->streams, ct_stream_clear);
    for (int part = 0; part < (int)volume->spans->len; part++)
        add_stream(p, volume->music, ct_sms_volume_span(volume, part));
    volume->lane_bytes[0] = LANE_BYTES;
    volume->waits = 2;
    count_plays(p);
    parse(volume, NULL);
    if (volume->bytes > room + room / 2) // as it is with more records than a token can tell apart
        return false;
    choose_style(volume);
    choose_words(volume);
    choose_style(volume);
    parse(volume, NULL);
    return volume->bytes <= room;
}

static bool flatten_peaks(ct_sms_volume *volume, int *const *cycles, int budget) {
    packing *p = volume->own;

    bool changed = !p->style.direct, was_direct = p->style.direct;
    p->style.direct = true;
    for (int part = 0; was_direct && part < (int)p->streams->len; part++) {
        ct_sms_span span = ct_sms_volume_span(volume, part);
        ct_stream *stream = &g_array_index(p->streams, ct_stream, part);
        const GArray *frames = p->frames->pdata[part];
        for (int note = 0; note < (int)frames->len; note++) {
            int frame = span.from + g_array_index(frames, int, note);
            if (MAX(cycles[span.track][frame], note == stream->loop_token ? cycles[span.track][span.to] : 0) >
                budget)
                changed |= ct_stream_forbid_calls(stream, note);
        }
    }
    if (changed)
        parse(volume, NULL);
    if (volume->bytes <= p->room)
        return changed;
    for (guint part = 0; part < p->streams->len; part++)
        g_byte_array_set_size(g_array_index(p->streams, ct_stream, part).no_calls, 0);
    p->style = p->first_style;
    parse(volume, NULL);
    return true;
}

static void write_constants(const ct_sms_volume *volume, GString *out) {
    const packing *p = volume->own;
    ct_sdas_define(out, "PL_USUAL_WAIT", p->usual_wait);
    ct_sdas_define(out, "PL_WORDS", p->word_count);
    for (int voice = 0; voice < CT_PSG_CHANNELS; voice++)
        g_string_append_printf(out, "PL_SOUNDS_%d = %d\n", voice, p->channels >> voice & 1);
}

static void write_words(const packing *p, GString *out) {
    g_string_append(out, "pl_words:\n");
    for (int word = 0; word < p->word_count; word++)
        g_string_append_printf(out, "        .dw pl_word_%d\n", word);
    for (int word = 0; word < p->word_count; word++) {
        const ct_sms_record *record = record_of(p, p->word_records[word]);
        g_autofree char *label = g_strdup_printf("pl_word_%d", word);
        ct_sdas_bytes(out, label, record->bytes, record->size);
        g_string_append_printf(out, "        .db FRAMES_WORD_END,%d\n", record->wait);
    }
}

// Calls cross from one part into another, so what a bank has at a part's start lies before them all.
static void write_data(const ct_sms_volume *volume, GString *out, bool in_bank) {
    const packing *p = volume->own;
    write_words(p, out);
    for (int part = 0; in_bank && part < (int)p->parts->len; part++) {
        ct_sms_label_part(out, ct_sms_volume_span(volume, part), true);
        g_string_append_printf(out, "        .dw pl_stream_%d\n", part);
    }
    for (int part = 0; part < (int)p->parts->len; part++) {
        const GByteArray *bytes = p->parts->pdata[part];
        g_autofree char *label = g_strdup_printf("pl_stream_%d", part);
        if (!in_bank)
            ct_sms_label_part(out, ct_sms_volume_span(volume, part), false);
        ct_sdas_bytes(out, label, bytes->data, bytes->len);
    }
}

static void clear(ct_sms_volume *volume) {
    packing *p = volume->own;
    g_array_unref(p->records);
    g_hash_table_unref(p->numbers);
    g_array_unref(p->streams);
    g_ptr_array_unref(p->frames);
    g_ptr_array_unref(p->parts);
    g_free(p->plays);
    g_free(p->words);
    g_free(p);
}

const ct_sms_player ct_sms_by_frames = {
    (const char *const[]){"frames", NULL}, pack, flatten_peaks, write_constants, write_data, clear};
