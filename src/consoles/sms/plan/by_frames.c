// Packs songs for the player of frames.
//
// Each distinct record becomes a note, so that the packer's search for phrases can replace repeats by calls.
// The records that are still spelt out most often then become words. Calls and words both save bytes and cost
// time, so several styles of parse are tried, and the goal weighs the one against the other. Flattening
// spells out the calls in the frames that are too slow.
#include "consoles/sms/plan/by_frames.h"

#include <math.h>

// An upper bound on the player's code, and the share of that which calls take under a mixer.
enum { CODE_BOUND = 470, CALL_CODE_BYTES = 100 };
// The bytes of the player's variables, and of each part's header; and how deep calls may nest.
enum { LANE_BYTES = 7, PART_BYTES = 4, DEPTH = 3 };

// Roughly, in T-states: a frame, and more for a record, a byte of it, a call and its return, and a word.
enum { FRAME_CYCLES = 71, RECORD_CYCLES = 160, BYTE_CYCLES = 45, CALL_CYCLES = 420, WORD_CYCLES = 200 };

// The parses that are tried. Where calls lead to calls, the peaks are higher.
static const ct_phrase_style STYLES[] = {{1, false, true}, {2, false, true}, {3, false, true},
                                         {5, false, true}, {8, false, true}, {1, false, false},
                                         {3, false, false}};

// The percent that a goal would add to the bytes, to take one percent off the time.
static const double TIME_WEIGHTS[] = {[CT_BALANCED] = 0.1, [CT_FOR_SIZE] = 0, [CT_FOR_SPEED] = 1};

typedef struct {
    ct_sms_frames data;
    GHashTable *numbers;                // each record's number
    GArray *streams;                    // of ct_stream, one for each part
    GPtrArray *frames;                  // for each part, the frame of each token
    int max_bytes, depth;               // the most that calls may nest
    ct_phrase_style style, first_style; // now, and as it was known to fit
    int *plays;                         // by record: how often one pass through every part plays it
} packing;

static void add_token(packing *p, GArray *tokens, ct_sms_record record) {
    g_autoptr(GBytes) key = g_bytes_new(&record, sizeof record);
    if (!g_hash_table_contains(p->numbers, key)) {
        g_hash_table_insert(p->numbers, g_bytes_ref(key), GUINT_TO_POINTER(p->data.records->len));
        g_array_append_val(p->data.records, record);
    }
    int number = GPOINTER_TO_INT(g_hash_table_lookup(p->numbers, key));
    g_array_append_vals(tokens, &(ct_token){ct_token_make(CT_NOTE, number & UINT16_MAX)}, 1);
}

static void add_stream(packing *p, const ct_sms_image *image, ct_span span) {
    g_autoptr(GArray) records = g_array_new(false, false, sizeof(ct_sms_record));
    GArray *frames = g_array_new(false, false, sizeof(int));
    g_ptr_array_add(p->frames, frames);
    p->data.channels |= ct_sms_list_records(image, span, records, frames);
    ct_stream stream = {g_array_new(false, false, sizeof(ct_token)), -1, g_byte_array_new(), 0};
    for (int i = 0; i < (int)records->len; i++) {
        add_token(p, stream.tokens, g_array_index(records, ct_sms_record, i));
        if (g_array_index(frames, int, i) == ct_sms_span_loop(image, span))
            stream.loop_token = i;
    }
    if (stream.loop_token < 0)
        add_token(p, stream.tokens, (ct_sms_record){.size = 1, {CT_FRAMES_END}});
    g_array_append_val(p->streams, stream);
}

static double count_cycles(const packing *p, int calls) {
    double cycles = (double)calls * CALL_CYCLES;
    for (guint number = 0; number < p->data.records->len; number++) {
        const ct_sms_record *record = ct_sms_frames_record(&p->data, number);
        cycles += (double)p->plays[number] *
                  (record->wait * FRAME_CYCLES + RECORD_CYCLES + record->size * BYTE_CYCLES +
                   (p->data.words[number] ? WORD_CYCLES : 0));
    }
    return cycles;
}

// Returns an estimate of the T-states of one pass through every part. Counts in `uses`, unless that is NULL,
// how often each record is spelt out.
static double parse(ct_sms_bank *bank, int *uses) {
    packing *p = bank->own;
    ct_phrase_costs costs = {ct_sms_frames_token_bytes, &p->data, CT_FRAMES_NEAR_RECORDS,
                             .least_tokens = p->style.least_saving > 2 ? 2 : 1};
    ct_phraser *phraser = ct_phraser_new(&costs);
    const ct_stream *streams = (ct_stream *)p->streams->data;
    int calls = 0;
    for (guint part = 0; part < p->streams->len; part++)
        calls += ct_phraser_add(phraser, &streams[part], p->depth, p->style).calls;
    ct_phrases phrases = ct_phraser_finish(phraser);
    bank->depths[0] = 0;
    for (guint part = 0; part < p->streams->len; part++)
        bank->depths[0] = MAX(bank->depths[0], g_array_index(phrases.depths, int, part));
    bank->bytes = CODE_BOUND + ct_sms_frames_lay_out(&p->data, &phrases) + (int)p->streams->len * PART_BYTES;
    for (int item = 0; uses && item < (int)phrases.items->len; item++)
        if (ct_phrases_item(&phrases, item)->target < 0)
            uses[ct_token_value(ct_phrases_item(&phrases, item)->token)]++;
    ct_phrases_clear(&phrases);
    return count_cycles(p, calls);
}

static void choose_style(ct_sms_bank *bank) {
    packing *p = bank->own;
    double best_price = G_MAXDOUBLE;
    ct_phrase_style best = STYLES[0];
    for (size_t i = 0;
         i < G_N_ELEMENTS(STYLES) && (STYLES[i].direct || bank->image->packing_goal != CT_FOR_SPEED); i++) {
        p->style = STYLES[i];
        double cycles = parse(bank, NULL);
        double price = (bank->bytes - CODE_BOUND) * pow(cycles, TIME_WEIGHTS[bank->image->packing_goal]);
        if (price < best_price) {
            best = p->style;
            best_price = price;
        }
    }
    p->style = p->first_style = best;
}

// The record that gains the most by becoming a word, or -1. Each T-state that it adds counts as
// `cycle_bytes`.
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

static void choose_words(ct_sms_bank *bank) {
    packing *p = bank->own;
    g_autofree int *uses = g_new0(int, p->data.records->len);
    double cycles = parse(bank, uses);
    double cycle_bytes = TIME_WEIGHTS[bank->image->packing_goal] * (bank->bytes - CODE_BOUND) / cycles;
    while (p->data.word_count < CT_FRAMES_MAX_WORDS) {
        int record = best_word(p, uses, cycle_bytes);
        if (record < 0)
            break;
        p->data.word_records[p->data.word_count++] = record;
        p->data.words[record] = p->data.word_count;
    }
}

// Also finds the commonest wait among the records that could leave theirs out.
static void count_plays(packing *p) {
    int waits[CT_MAX_DURATION + 1] = {0};
    p->plays = g_new0(int, p->data.records->len);
    p->data.words = g_new0(int, p->data.records->len);
    for (guint part = 0; part < p->streams->len; part++) {
        const GArray *tokens = g_array_index(p->streams, ct_stream, part).tokens;
        for (guint i = 0; i < tokens->len; i++) {
            const ct_sms_record *record = ct_sms_frames_record(&p->data, g_array_index(tokens, ct_token, i));
            p->plays[ct_token_value(g_array_index(tokens, ct_token, i))]++;
            if (record->writes && !record->is_open)
                waits[record->wait]++;
            if (waits[record->wait] > waits[p->data.usual_wait])
                p->data.usual_wait = record->wait;
        }
    }
}

// A few short songs may save less by calls than their code takes.
static void weigh_calls(ct_sms_bank *bank) {
    packing *p = bank->own;
    int with_calls = bank->bytes;
    p->depth = 0;
    parse(bank, NULL);
    if (bank->bytes - CALL_CODE_BYTES < with_calls && bank->bytes <= p->max_bytes)
        return;
    p->depth = DEPTH;
    parse(bank, NULL);
}

static bool pack(ct_sms_bank *bank, int max_bytes) {
    packing *p = bank->own = g_new(packing, 1);
    *p = (packing){{g_array_new(false, false, sizeof(ct_sms_record)), .usual_wait = 1,
                    .parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref)},
                   g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
                   g_array_new(false, false, sizeof(ct_stream)),
                   g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                   max_bytes,
                   DEPTH,
                   .style = STYLES[0]};
    g_array_set_clear_func(p->streams, ct_stream_clear);
    for (int part = 0; part < (int)bank->spans->len; part++)
        add_stream(p, bank->image, ct_span_at(bank->spans, part));
    bank->lane_bytes[0] = LANE_BYTES;
    bank->countdowns[0] = 1;
    count_plays(p);
    parse(bank, NULL);
    // No other parse could save so much. This also refuses more records than a token can tell apart.
    if (bank->bytes > max_bytes + max_bytes / 2)
        return false;
    choose_style(bank);
    choose_words(bank);
    choose_style(bank);
    parse(bank, NULL);
    if (bank->image->has_mixer)
        weigh_calls(bank);
    return bank->bytes <= max_bytes;
}

// The first round only stops calls from leading to calls. If the result does not fit, the first parse is
// taken back.
static bool flatten_peaks(ct_sms_bank *bank, const int *const *cycles, int budget, int spare) {
    packing *p = bank->own;
    p->max_bytes = MIN(p->max_bytes, bank->bytes + spare);
    bool changed = !p->style.direct, was_direct = p->style.direct;
    p->style.direct = true;
    for (int part = 0; was_direct && part < (int)p->streams->len; part++) {
        ct_span span = ct_span_at(bank->spans, part);
        ct_stream *stream = &g_array_index(p->streams, ct_stream, part);
        const GArray *frames = p->frames->pdata[part];
        for (int note = 0; note < (int)frames->len; note++) {
            int most = cycles[part][g_array_index(frames, int, note)];
            if (note == stream->loop_token)
                most = MAX(most, cycles[part][span.to - span.from]);
            if (most > budget)
                changed |= ct_stream_forbid_calls(stream, note);
        }
    }
    if (changed)
        parse(bank, NULL);
    if (bank->bytes <= p->max_bytes)
        return changed;
    for (guint part = 0; part < p->streams->len; part++)
        g_byte_array_set_size(g_array_index(p->streams, ct_stream, part).no_calls, 0);
    p->style = p->first_style;
    parse(bank, NULL);
    return true;
}

static void clear(ct_sms_bank *bank) {
    packing *p = bank->own;
    g_array_unref(p->data.records);
    g_hash_table_unref(p->numbers);
    g_array_unref(p->streams);
    g_ptr_array_unref(p->frames);
    g_ptr_array_unref(p->data.parts);
    g_free(p->plays);
    g_free(p->data.words);
    g_free(p);
}

const ct_sms_player ct_sms_by_frames = {.files = (const char *const[]){"frames", NULL},
                                        .pack = pack,
                                        .flatten_peaks = flatten_peaks,
                                        .write_constants = ct_sms_write_frames_constants,
                                        .write_data = ct_sms_write_frames_data,
                                        .clear = clear};
