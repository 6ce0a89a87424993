// First the way to cut notes is chosen, one setting at a time, by a quick parse of each candidate. Then the
// stack is shared out among the lanes, and the parse is repeated with the byte codes that it leads to.
#include "pack/pack.h"

enum { QUICK_DEPTH = 2 };

typedef struct {
    const ct_score *score;
    const ct_pack_options *options;
} search;

// Intervals are worth their code and cycles only if they save this many bytes.
static int interval_price(ct_goal goal) {
    return goal == CT_FOR_SIZE ? 1 : 40;
}

// Adds the stream in whichever form is cheaper, and returns true if that is as intervals.
static bool add_either_form(ct_phraser *phraser, const ct_stream *stream, int depth, int price, int *bytes) {
    int absolute = ct_phraser_add(phraser, stream, depth);
    ct_phraser_undo(phraser);
    ct_stream intervals = ct_stream_as_intervals(stream);
    int relative = ct_phraser_add(phraser, &intervals, depth);
    ct_stream_clear(&intervals);
    bool pays = relative + price <= absolute;
    if (!pays) {
        ct_phraser_undo(phraser);
        ct_phraser_add(phraser, stream, depth);
    }
    *bytes += pays ? relative : absolute;
    return pays;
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
static ct_program parse(const search *s, const ct_program *base, const ct_parse_plan *plan,
                        int lane_bytes[CT_MAX_LANES]) {
    const ct_alphabet *codes = base->alphabet.codes ? &base->alphabet : NULL;
    ct_phrase_costs costs = {ct_alphabet_token_bytes, codes,
                             codes ? ct_alphabet_count(codes, CT_NEAR_CALL) : 16, plan->least_saving};
    ct_phraser *phraser = ct_phraser_new(&costs);
    ct_program program = {.notes = base->notes, .plan = *plan};
    memcpy(program.delays, base->delays, sizeof program.delays);
    for (int number = 0; number < (int)base->notes.streams->len; number++) {
        const ct_stream *stream = &g_array_index(base->notes.streams, ct_stream, number);
        int lane = number % s->score->lanes, depth = plan->depths[lane];
        if (plan->intervals && s->score->kinds[lane] == CT_PITCHED)
            program.has_intervals[lane] |=
                add_either_form(phraser, stream, depth, interval_price(s->options->goal), &lane_bytes[lane]);
        else
            lane_bytes[lane] += ct_phraser_add(phraser, stream, depth);
    }
    program.phrases = ct_phraser_finish(phraser);
    fit_codes(&program, s->options->format);
    return program;
}

static bool is_better(const ct_program *a, const ct_program *b) {
    if (!a->alphabet.codes != !b->alphabet.codes)
        return a->alphabet.codes;
    return a->bytes < b->bytes;
}

static ct_parse_plan even_plan(const search *s, int depth) {
    ct_parse_plan plan = {.least_saving = s->options->goal == CT_FOR_SPEED ? 8 : 2};
    for (int lane = 0; lane < s->score->lanes; lane++)
        plan.depths[lane] = depth;
    return plan;
}

static ct_program draft(const search *s, const ct_notes_options *options) {
    ct_program bare = {0};
    ct_notes_make(&bare.notes, s->score, s->options->format, options);
    ct_parse_plan plan = even_plan(s, QUICK_DEPTH);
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
static ct_parse_plan share_stack(const search *s, const ct_program *base) {
    int bytes[CT_MAX_DEPTH + 1][CT_MAX_LANES] = {{0}};
    for (int depth = 0; depth <= CT_MAX_DEPTH; depth++) {
        ct_parse_plan plan = even_plan(s, depth);
        ct_program trial = parse(s, base, &plan, bytes[depth]);
        clear_parse(&trial);
    }
    ct_parse_plan plan = even_plan(s, 0);
    for (int frames = s->options->stack_frames; frames > 0; frames--) {
        int best = -1, best_saving = 0;
        for (int lane = 0; lane < s->score->lanes; lane++) {
            int depth = plan.depths[lane];
            if (depth < CT_MAX_DEPTH && bytes[depth][lane] - bytes[depth + 1][lane] > best_saving) {
                best = lane;
                best_saving = bytes[depth][lane] - bytes[depth + 1][lane];
            }
        }
        if (best >= 0)
            plan.depths[best]++;
    }
    return plan;
}

// Of two parses of the same notes, leaves the one that is wanted in `program`.
static bool keep_one(ct_program *program, ct_program *other, bool wants_other) {
    clear_parse(wants_other ? program : other);
    if (wants_other)
        *program = *other;
    return wants_other;
}

static void reparse(const search *s, ct_program *program, const ct_parse_plan *plan, bool always) {
    ct_program other = parse(s, program, plan, (int[CT_MAX_LANES]){0});
    keep_one(program, &other, always || is_better(&other, program));
}

static void improve_phrases(const search *s, ct_program *program) {
    ct_parse_plan plan = share_stack(s, program);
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

bool ct_program_reparse(ct_program *program, const ct_score *score, const ct_pack_options *options) {
    ct_program other = parse(&(search){score, options}, program, &program->plan, (int[CT_MAX_LANES]){0});
    return keep_one(program, &other, other.alphabet.codes && other.bytes <= options->max_bytes);
}

void ct_program_clear(ct_program *program) {
    ct_notes_clear(&program->notes);
    clear_parse(program);
}
