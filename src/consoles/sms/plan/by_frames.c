// The player of drivers/sms/frames.s. Each distinct record is a note to the packer, which finds the phrases.
#include "consoles/sms/emit/frames_source.h"

#include <math.h>

// The code's room has the share that calls take under a mixer.
enum { CALL_CODE_BYTES = 100 };
enum { CODE_ROOM = 470, LANE_BYTES = 7, DEPTH = 3, PART_BYTES = 4 };

// Roughly, in T-states: a frame, and more for a record, a byte of it, a call and its return, and a word.
enum { FRAME_CYCLES = 71, RECORD_CYCLES = 160, BYTE_CYCLES = 45, CALL_CYCLES = 420, WORD_CYCLES = 200 };

// The parses that are tried. Where calls lead to calls, the peaks are higher.
static const ct_phrase_style STYLES[] = {{1, false, true}, {2, false, true}, {3, false, true},
                                         {5, false, true}, {8, false, true}, {1, false, false},
                                         {3, false, false}};

// The share of the bytes that a goal would add to be spared the same share of the time.
static const double HASTES[] = {[CT_BALANCED] = 0.1, [CT_FOR_SIZE] = 0, [CT_FOR_SPEED] = 1};

typedef struct {
    ct_sms_frames data;
    GHashTable *numbers;                // by record, plus 1
    GArray *streams;                    // of ct_stream, one for each part
    GPtrArray *frames;                  // for each part, the frame of each token
    int room, depth;                    // of calls, at most
    ct_phrase_style style, first_style; // now, and as it was known to fit
    int *plays;                         // by record, in one pass through every part
} packing;

static ct_token token_for(packing *p, const ct_sms_record *record) {
    g_autoptr(GBytes) key = g_bytes_new(record, sizeof *record);
    if (!g_hash_table_contains(p->numbers, key))
        g_hash_table_insert(p->numbers, g_bytes_ref(key),
                            GUINT_TO_POINTER(g_array_append_vals(p->data.records, record, 1)->len));
    return ct_token_make(CT_NOTE, (GPOINTER_TO_INT(g_hash_table_lookup(p->numbers, key)) - 1) & UINT16_MAX);
}

static void add_stream(packing *p, const ct_sms_music *music, ct_sms_span span) {
    g_autoptr(GArray) records = g_array_new(false, false, sizeof(ct_sms_record));
    GArray *frames = g_array_new(false, false, sizeof(int));
    g_ptr_array_add(p->frames, frames);
    p->data.channels |= ct_sms_list_records(music, span, records, frames);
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

static double count_cycles(const packing *p, int calls) {
    double cycles = (double)calls * CALL_CYCLES;
    for (guint number = 0; number < p->data.records->len; number++) {
        const ct_sms_record *record = ct_sms_frames_record(&p->data, number);
        cycles += (double)p->plays[number] *
                  (record->wait * FRAME_CYCLES + RECORD_CYCLES + record->size * BYTE_CYCLES +
                   (p->data.words[number] > 0) * WORD_CYCLES);
    }
    return cycles;
}

// Returns an estimate of the T-states of one pass through every part. Counts in `uses`, unless that is NULL,
// how often each record is spelt out.
static double parse(ct_sms_bank *volume, int *uses) {
    packing *p = volume->own;
    ct_phraser *phraser = ct_phraser_new(&(ct_phrase_costs){
        ct_sms_frames_token_bytes, &p->data, CT_FRAMES_NEAR_RECORDS, 1 + (p->style.least_saving > 2), false});
    int calls = 0;
    for (guint part = 0; part < p->streams->len; part++)
        calls +=
            ct_phraser_add(phraser, &g_array_index(p->streams, ct_stream, part), p->depth, p->style).calls;
    ct_phrases phrases = ct_phraser_finish(phraser);
    volume->depths[0] = 0;
    for (guint part = 0; part < p->streams->len; part++)
        volume->depths[0] = MAX(volume->depths[0], g_array_index(phrases.depths, int, part));
    volume->bytes = CODE_ROOM + ct_sms_frames_lay_out(&p->data, &phrases) + (int)p->streams->len * PART_BYTES;
    for (int item = 0; uses && item < (int)phrases.items->len; item++)
        uses[ct_token_value(ct_phrases_item(&phrases, item)->token)] +=
            ct_phrases_item(&phrases, item)->target < 0;
    ct_phrases_clear(&phrases);
    return count_cycles(p, calls);
}

static void choose_style(ct_sms_bank *volume) {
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

// The record whose bytes are worth the most as a word, less its time at `cycle_bytes`; or -1.
static int best_word(const packing *p, const int *uses, double cycle_bytes) {
    int best = -1;
    double best_gain = 0;
    for (int number = 0; number < (int)p->data.records->len; number++) {
        const ct_sms_record *record = ct_sms_frames_record(&p->data, number);
        double gain = uses[number] * (ct_sms_frames_token_bytes(&p->data, number) - 1) - record->size -
                      CT_FRAMES_WORD_BYTES - cycle_bytes * WORD_CYCLES * p->plays[number];
        if (record->wait && gain > best_gain) {
            best = number;
            best_gain = gain;
        }
    }
    return best;
}

static void choose_words(ct_sms_bank *volume) {
    packing *p = volume->own;
    g_autofree int *uses = g_new0(int, p->data.records->len);
    double cycles = parse(volume, uses),
           cycle_bytes = HASTES[volume->music->goal] * (volume->bytes - CODE_ROOM) / cycles;
    for (int record;
         p->data.word_count < CT_FRAMES_MAX_WORDS && (record = best_word(p, uses, cycle_bytes)) >= 0;) {
        p->data.word_records[p->data.word_count++] = record;
        p->data.words[record] = p->data.word_count;
    }
}

static void count_plays(packing *p) {
    int waits[CT_MAX_DURATION + 1] = {0};
    p->plays = g_new0(int, p->data.records->len);
    p->data.words = g_new0(int, p->data.records->len);
    for (guint part = 0; part < p->streams->len; part++) {
        const GArray *tokens = g_array_index(p->streams, ct_stream, part).tokens;
        for (guint i = 0; i < tokens->len; i++) {
            const ct_sms_record *record = ct_sms_frames_record(&p->data, g_array_index(tokens, ct_token, i));
            p->plays[ct_token_value(g_array_index(tokens, ct_token, i))]++;
            waits[record->wait] += record->writes && !record->is_open;
            p->data.usual_wait =
                waits[record->wait] > waits[p->data.usual_wait] ? record->wait : p->data.usual_wait;
        }
    }
}

// A few short songs may save less by calls than their code takes.
static void weigh_calls(ct_sms_bank *volume) {
    packing *p = volume->own;
    int with_calls = volume->bytes;
    p->depth = 0;
    parse(volume, NULL);
    if (volume->bytes - CALL_CODE_BYTES < with_calls && volume->bytes <= p->room)
        return;
    p->depth = DEPTH;
    parse(volume, NULL);
}

static bool pack(ct_sms_bank *volume, int room) {
    packing *p = volume->own = g_new(packing, 1);
    *p = (packing){{g_array_new(false, false, sizeof(ct_sms_record)), .usual_wait = 1,
                    .parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref)},
                   g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
                   g_array_new(false, false, sizeof(ct_stream)),
                   g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                   room,
                   DEPTH,
                   .style = STYLES[0]};
    g_array_set_clear_func(p->streams, ct_stream_clear);
    for (int part = 0; part < (int)volume->spans->len; part++)
        add_stream(p, volume->music, ct_sms_bank_span(volume, part));
    volume->lane_bytes[0] = LANE_BYTES;
    volume->countdowns[0] = 1;
    count_plays(p);
    parse(volume, NULL);
    if (volume->bytes > room + room / 2) // as it is with more records than a token can tell apart
        return false;
    choose_style(volume);
    choose_words(volume);
    choose_style(volume);
    parse(volume, NULL);
    if (volume->music->has_mixer)
        weigh_calls(volume);
    return volume->bytes <= room;
}

static bool flatten_peaks(ct_sms_bank *volume, int *const *cycles, int budget, int spare) {
    packing *p = volume->own;
    p->room = MIN(p->room, volume->bytes + spare);
    bool changed = !p->style.direct, was_direct = p->style.direct;
    p->style.direct = true;
    for (int part = 0; was_direct && part < (int)p->streams->len; part++) {
        ct_sms_span span = ct_sms_bank_span(volume, part);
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

static void clear(ct_sms_bank *volume) {
    packing *p = volume->own;
    g_array_unref(p->data.records);
    g_hash_table_unref(p->numbers);
    g_array_unref(p->streams);
    g_ptr_array_unref(p->frames);
    g_ptr_array_unref(p->data.parts);
    g_free(p->plays);
    g_free(p->data.words);
    g_free(p);
}

const ct_sms_player ct_sms_by_frames = {(const char *const[]){"frames", NULL},
                                        pack,
                                        flatten_peaks,
                                        NULL,
                                        ct_sms_write_frames_constants,
                                        ct_sms_write_frames_data,
                                        clear,
                                        .margin_cycles = 0};
