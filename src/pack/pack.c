// First the way to cut notes is chosen, one setting at a time, by a quick parse of each candidate. Then the
// stack is shared out among the lanes, and the parse is repeated with the byte codes that it leads to.
#include "pack/pack.h"

enum { QUICK_DEPTH = 2, MAX_DEPTH = 5 };

typedef struct {
    int depths[CT_MAX_LANES];
    bool intervals; // each pitched stream takes whichever form is shorter
    int least_saving;
} parse_plan;

typedef struct {
    const ct_score *score;
    const ct_pack_options *options;
} search;

static void add_stream(ct_phraser *phraser, const ct_stream *stream, int depth, bool try_intervals,
                       int *bytes) {
    int absolute = ct_phraser_add(phraser, stream, depth), relative = G_MAXINT;
    if (try_intervals) {
        ct_stream intervals = ct_stream_as_intervals(stream);
        ct_phraser_undo(phraser);
        relative = ct_phraser_add(phraser, &intervals, depth);
        ct_stream_clear(&intervals);
        if (relative >= absolute) {
            ct_phraser_undo(phraser);
            ct_phraser_add(phraser, stream, depth);
        }
    }
    *bytes += MIN(absolute, relative);
}

static bool fit_codes(ct_program *program, const ct_format *format) {
    const ct_notes *notes = &program->notes;
    bool fits = ct_alphabet_fit(&program->alphabet, &program->phrases, format);
    program->bytes = program->phrases.bytes + notes->pools[CT_LEVELS].bytes + notes->pools[CT_PITCHES].bytes +
                     2 * (int)notes->pitch_table->len + ct_alphabet_driver_bytes(&program->alphabet, format);
    return fits;
}

static void clear_parse(ct_program *program) {
    ct_phrases_clear(&program->phrases);
    ct_alphabet_clear(&program->alphabet);
}

// Parses `base`'s notes, pricing tokens by its codes if it has any. The result borrows the notes.
static ct_program parse(const search *s, const ct_program *base, const parse_plan *plan,
                        int lane_bytes[CT_MAX_LANES]) {
    const ct_alphabet *codes = base->alphabet.codes ? &base->alphabet : NULL;
    ct_phrase_costs costs = {ct_alphabet_token_bytes, codes,
                             codes ? ct_alphabet_count(codes, CT_NEAR_CALL) : 16, plan->least_saving};
    ct_phraser *phraser = ct_phraser_new(&costs);
    for (int stream = 0; stream < (int)base->notes.streams->len; stream++) {
        int lane = stream % s->score->lanes;
        add_stream(phraser, &g_array_index(base->notes.streams, ct_stream, stream), plan->depths[lane],
                   plan->intervals && s->score->kinds[lane] == CT_PITCHED, &lane_bytes[lane]);
    }
    ct_program program = {.notes = base->notes, .phrases = ct_phraser_finish(phraser)};
    fit_codes(&program, s->options->format);
    return program;
}

static bool is_better(const ct_program *a, const ct_program *b) {
    if (!a->alphabet.codes != !b->alphabet.codes)
        return a->alphabet.codes;
    return a->bytes < b->bytes;
}

static parse_plan even_plan(const search *s, int depth) {
    parse_plan plan = {.least_saving = s->options->goal == CT_FOR_SPEED ? 8 : 2};
    for (int lane = 0; lane < s->score->lanes; lane++)
        plan.depths[lane] = depth;
    return plan;
}

static ct_program draft(const search *s, const ct_notes_options *options) {
    ct_program bare = {0};
    ct_notes_make(&bare.notes, s->score, s->options->format, options);
    parse_plan plan = even_plan(s, QUICK_DEPTH);
    return parse(s, &bare, &plan, (int[CT_MAX_LANES]){0});
}

static bool try_draft(const search *s, ct_program *best, const ct_notes_options *options) {
    ct_program other = draft(s, options);
    bool wins = is_better(&other, best);
    ct_program_clear(wins ? best : &other);
    if (wins)
        *best = other;
    return wins;
}

static ct_notes_options first_options(ct_goal goal) {
    return (ct_notes_options){.cut = {.piece_price = {3, 3},
                                      .rest_price = 2,
                                      .timbre_price = 0,
                                      .loop_frames = goal == CT_FOR_SPEED ? 8 : 1},
                              .plain_path = goal != CT_FOR_SIZE,
                              .prefers_plain = goal == CT_FOR_SPEED};
}

static void improve_cuts(const search *s, ct_program *best, ct_notes_options options) {
    const struct {
        float *price, values[2];
    } settings[] = {{&options.cut.timbre_price, {0.4F, 20}},
                    {&options.cut.piece_price[CT_LEVELS], {5, 2}},
                    {&options.cut.piece_price[CT_PITCHES], {5, 2}},
                    {&options.cut.rest_price, {4, 1}}};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        ct_progress_report(s->options->progress, "packing", (int)i + 1, G_N_ELEMENTS(settings) + 2);
        for (size_t k = 0; k < G_N_ELEMENTS(settings[i].values); k++) {
            float kept = *settings[i].price;
            *settings[i].price = settings[i].values[k];
            if (!try_draft(s, best, &options))
                *settings[i].price = kept;
        }
    }
}

// Each frame of the stack goes to the lane that saves the most by one more.
static parse_plan share_stack(const search *s, const ct_program *base) {
    int bytes[MAX_DEPTH + 1][CT_MAX_LANES] = {{0}};
    for (int depth = 0; depth <= MAX_DEPTH; depth++) {
        parse_plan plan = even_plan(s, depth);
        ct_program trial = parse(s, base, &plan, bytes[depth]);
        clear_parse(&trial);
    }
    parse_plan plan = even_plan(s, 0);
    for (int frames = s->options->stack_frames; frames > 0; frames--) {
        int best = -1, best_saving = 0;
        for (int lane = 0; lane < s->score->lanes; lane++) {
            int depth = plan.depths[lane];
            if (depth < MAX_DEPTH && bytes[depth][lane] - bytes[depth + 1][lane] > best_saving) {
                best = lane;
                best_saving = bytes[depth][lane] - bytes[depth + 1][lane];
            }
        }
        if (best >= 0)
            plan.depths[best]++;
    }
    return plan;
}

static void reparse(const search *s, ct_program *program, const parse_plan *plan, bool always) {
    ct_program other = parse(s, program, plan, (int[CT_MAX_LANES]){0});
    bool wins = always || is_better(&other, program);
    clear_parse(wins ? program : &other);
    if (wins)
        *program = other;
}

static void improve_phrases(const search *s, ct_program *program) {
    parse_plan plan = share_stack(s, program);
    reparse(s, program, &plan, true);
    int usual_saving = plan.least_saving;
    for (int variant = 1; variant < (s->options->goal == CT_FOR_SPEED ? 1 : 6); variant++) {
        plan.intervals = variant % 2;
        plan.least_saving = usual_saving + (int[]){0, 1, -1}[variant / 2];
        reparse(s, program, &plan, false);
    }
}

bool ct_pack(ct_program *program, const ct_score *score, const ct_pack_options *options) {
    search s = {score, options};
    ct_notes_options notes_options = first_options(options->goal);
    *program = draft(&s, &notes_options);
    if (program->bytes > options->max_bytes + options->max_bytes / 8)
        return false;
    improve_cuts(&s, program, notes_options);
    ct_progress_report(options->progress, "packing", 5, 6);
    improve_phrases(&s, program);
    return program->alphabet.codes && program->bytes <= options->max_bytes;
}

static void drop_extra_streams(ct_program *program) {
    ct_phrases *phrases = &program->phrases;
    guint own = program->notes.streams->len;
    if (phrases->starts->len == own)
        return;
    int first = g_array_index(phrases->starts, int, own);
    phrases->bytes = ct_phrases_item(phrases, first)->offset;
    g_array_set_size(phrases->items, first);
    g_array_set_size(phrases->starts, own);
    g_array_set_size(phrases->depths, own);
}

bool ct_program_set_extra_streams(ct_program *program, const GArray *streams, const ct_format *format) {
    drop_extra_streams(program);
    ct_phraser *phraser =
        ct_phraser_new(&(ct_phrase_costs){.token_bytes = ct_alphabet_token_bytes, .least_saving = 1});
    for (guint i = 0; i < streams->len; i++)
        ct_phraser_add(phraser, &g_array_index(streams, ct_stream, i), 0);
    ct_phrases added = ct_phraser_finish(phraser), *phrases = &program->phrases;
    int first = (int)phrases->items->len;
    for (int index = 0; index < (int)added.items->len; index++) {
        ct_item item = *ct_phrases_item(&added, index);
        item.target += item.target >= 0 ? first : 0;
        item.offset += phrases->bytes;
        g_array_append_val(phrases->items, item);
    }
    for (guint i = 0; i < streams->len; i++)
        g_array_append_vals(phrases->starts, &(int){first + g_array_index(added.starts, int, i)}, 1);
    g_array_append_vals(phrases->depths, added.depths->data, added.depths->len);
    ct_phrases_clear(&added);
    ct_alphabet_clear(&program->alphabet);
    return fit_codes(program, format);
}

void ct_program_clear(ct_program *program) {
    ct_notes_clear(&program->notes);
    clear_parse(program);
}
