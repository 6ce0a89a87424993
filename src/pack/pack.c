// The search over the passes' settings. No pass can tell what its choices will cost once phrases and codes
// have been found, so the search makes whole programs and compares their bytes.
//
// First the prices that steer cut.c are chosen, one at a time, by a quick parse of each candidate (a
// *draft*). Then the stack is shared out among the lanes, each stream takes the style of parse that suits it,
// and common pairs of tokens are joined.
#include "pack/pack.h"

#include "base/parallel.h"

enum { QUICK_DEPTH = 2, USUAL_NEAR_NOTES = 16, LEAST_TOKENS = 3, STAGES = 6 };

// A stream's first style is the quick one. Intervals come last, as only a pitched lane can have them.
static const ct_phrase_style STYLES[] = {
    {3, false, false}, {1, false, false}, {2, false, false}, {4, false, false}, {6, false, false},
    {9, false, false}, {1, true, false},  {2, true, false},  {3, true, false},  {5, true, false}};

// The bytes that each goal would pay to be spared the cycles of a hundred calls, and of a stream's intervals.
static const struct {
    int calls, intervals;
} PRICES[] = {[CT_BALANCED] = {20, 40}, [CT_FOR_SIZE] = {0, 0}, [CT_FOR_SPEED] = {200, 1000}};

typedef struct {
    const ct_pack_input *input;
    const ct_pack_options *options;
} search;

static void choose_style(const search *s, ct_phraser *phraser, ct_stream *stream, int lane, int depth) {
    ct_goal goal = s->options->goal;
    int best = G_MAXINT;
    for (int style = 0; style < (int)G_N_ELEMENTS(STYLES); style++) {
        if (STYLES[style].intervals && s->input->kinds[lane] != CT_PITCHED)
            return;
        ct_stream_cost cost = ct_phraser_add(phraser, stream, depth, STYLES[style]);
        int price = cost.bytes + cost.calls * PRICES[goal].calls / 100;
        if (STYLES[style].intervals && goal != CT_FOR_SIZE)
            price += PRICES[goal].intervals + s->options->format->interval_bytes;
        ct_phraser_undo(phraser);
        if (price < best) {
            best = price;
            stream->style = style;
        }
    }
}

static ct_phraser *new_phraser(const ct_program *program, const ct_format *format) {
    const ct_alphabet *codes = program->alphabet.codes ? &program->alphabet : NULL;
    int near_notes = codes ? ct_alphabet_count(codes, CT_NEAR_CALL) : 0;
    return ct_phraser_new(&(ct_phrase_costs){ct_alphabet_token_bytes, codes,
                                             MAX(near_notes, USUAL_NEAR_NOTES), LEAST_TOKENS,
                                             .guards_returns = format->guards_returns});
}

static void clear_parse(ct_program *program) {
    ct_phrases_clear(&program->phrases);
    ct_alphabet_clear(&program->alphabet);
}

// Of two parses of the same notes, leaves the one that is wanted in `program`.
static bool keep_one(ct_program *program, ct_program *other, bool wants_other) {
    clear_parse(wants_other ? program : other);
    if (wants_other)
        *program = *other;
    return wants_other;
}

// The same for two programs that each have their own notes.
static bool keep_program(ct_program *program, ct_program *other, bool wants_other) {
    ct_notes_clear(wants_other ? &program->notes : &other->notes);
    return keep_one(program, other, wants_other);
}

// Any program whose codes fit beats one whose codes do not.
static bool is_better(const ct_program *a, const ct_program *b) {
    bool a_fits = a->alphabet.codes, b_fits = b->alphabet.codes;
    return a_fits == b_fits ? a->bytes < b->bytes : a_fits;
}

static void fit_codes(ct_program *program, const ct_format *format) {
    const ct_notes *notes = &program->notes;
    ct_alphabet_fit(&program->alphabet, &program->phrases, format);
    program->bytes = program->phrases.bytes + notes->pools[CT_LEVELS].bytes + notes->pools[CT_PITCHES].bytes +
                     2 * (int)notes->pitch_table->len + ct_alphabet_driver_bytes(&program->alphabet, format);
    for (int lane = 0; lane < CT_MAX_LANES; lane++)
        program->bytes += 2 * notes->own_runs[lane].count;
}

// Pairs take codes from other tokens, so how many to join is found by trying.
static void join_pairs(ct_program *program, const ct_format *format) {
    static const int least_savings[] = {16, 8, 4, 2, 0};
    ct_program apart = *program;
    program->phrases = (ct_phrases){0};
    program->alphabet = (ct_alphabet){0};
    program->bytes = G_MAXINT;
    for (size_t i = 0; i < G_N_ELEMENTS(least_savings); i++) {
        ct_program joined = apart;
        joined.phrases = ct_join_pairs(&apart.phrases, least_savings[i]);
        fit_codes(&joined, format);
        keep_one(program, &joined, is_better(&joined, program));
    }
    keep_one(program, &apart, is_better(&apart, program));
}

// Parses `base`'s notes, pricing tokens by its codes if it has any. The result borrows the notes.
static ct_program parse(const search *s, const ct_program *base, bool chooses_styles) {
    ct_phraser *phraser = new_phraser(base, s->options->format);
    ct_program program = *base;
    memset(program.lane_bytes, 0, sizeof program.lane_bytes);
    memset(program.has_intervals, 0, sizeof program.has_intervals);
    for (int number = 0; number < (int)base->notes.streams->len; number++) {
        ct_stream *stream = ct_stream_at(&base->notes, number);
        int lane = number % s->input->lanes;
        if (chooses_styles)
            choose_style(s, phraser, stream, lane, base->depths[lane]);
        program.lane_bytes[lane] +=
            ct_phraser_add(phraser, stream, base->depths[lane], STYLES[stream->style]).bytes;
        program.has_intervals[lane] |= STYLES[stream->style].intervals;
    }
    program.phrases = ct_phraser_finish(phraser);
    fit_codes(&program, s->options->format);
    return program;
}

static void set_depths(ct_program *program, int depth) {
    for (int lane = 0; lane < CT_MAX_LANES; lane++)
        program->depths[lane] = depth;
}

static ct_program draft(const search *s, const ct_notes_options *options) {
    ct_program bare = {ct_notes_make(s->input, s->options->format, options), .notes_options = *options};
    set_depths(&bare, QUICK_DEPTH);
    return parse(s, &bare, false);
}

// Replaces `best` if these options do better, and returns whether they did.
static bool try_draft(const search *s, ct_program *best, const ct_notes_options *options) {
    ct_program other = draft(s, options);
    return keep_program(best, &other, is_better(&other, best));
}

static bool has_mark(const ct_pack_input *input, int lane, ct_mark mark) {
    for (const ct_part *part = input->parts; part < input->parts + input->part_count; part++)
        for (int frame = 0; part->steps[lane] && frame < part->frames; frame++)
            if (part->steps[lane][frame].mark == mark)
                return true;
    return false;
}

// Where an importer has only guessed at notes, each lane stops believing its weakest guesses if that saves
// bytes.
static void weigh_guesses(const search *s, ct_program *best, ct_notes_options *options) {
    for (int lane = 0; lane < s->input->lanes; lane++) {
        uint8_t *least = &options->cut.note_marks[lane];
        for (ct_mark mark = CT_MARK_DOUBTFUL; mark < CT_MARK_NOTE; mark++) {
            uint8_t kept = *least;
            *least = mark + 1;
            if (!has_mark(s->input, lane, mark) || !try_draft(s, best, options))
                *least = kept;
        }
    }
}

enum { OTHER_VALUES = 2 };

typedef struct {
    const search *search;
    ct_notes_options options[OTHER_VALUES];
    ct_program drafts[OTHER_VALUES];
} draft_jobs;

static bool make_draft(void *context, int number, G_GNUC_UNUSED ct_diags *diags) {
    draft_jobs *jobs = context;
    jobs->drafts[number] = draft(jobs->search, &jobs->options[number]);
    return true;
}

// Tries other values for each price in turn, and keeps any that does better.
static void improve_cuts(const search *s, ct_program *best) {
    ct_notes_options options;
    const struct {
        float *price, values[OTHER_VALUES];
    } settings[] = {{&options.cut.timbre_price, {0.4F, 20}},
                    {&options.cut.piece_price[CT_LEVELS], {5, 2}},
                    {&options.cut.piece_price[CT_PITCHES], {5, 2}},
                    {&options.cut.rest_price, {4, 1}}};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        ct_progress_report(s->options->progress, "packing", (int)i + 1, STAGES);
        draft_jobs jobs = {.search = s};
        options = best->notes_options;
        for (int k = 0; k < OTHER_VALUES; k++) {
            *settings[i].price = settings[i].values[k];
            jobs.options[k] = options;
        }
        ct_run_jobs(OTHER_VALUES, make_draft, &jobs, NULL);
        for (int k = 0; k < OTHER_VALUES; k++)
            keep_program(best, &jobs.drafts[k], is_better(&jobs.drafts[k], best));
    }
}

static int stack_frames(const ct_program *program, const ct_pack_options *options) {
    int wide_pools = 0, narrow_bytes = options->format->narrow_pool_bytes;
    for (int aspect = 0; narrow_bytes && aspect < CT_ASPECTS; aspect++)
        wide_pools += program->notes.pools[aspect].bytes > narrow_bytes;
    return wide_pools ? options->frames_with_wide_pools[wide_pools - 1] : options->stack_frames;
}

// Each frame of the stack goes to the lane that saves the most by one more.
static void share_stack(const search *s, ct_program *program) {
    int bytes[CT_MAX_DEPTH + 1][CT_MAX_LANES];
    for (int depth = 0; depth <= CT_MAX_DEPTH; depth++) {
        set_depths(program, depth);
        ct_program trial = parse(s, program, false);
        memcpy(bytes[depth], trial.lane_bytes, sizeof trial.lane_bytes);
        clear_parse(&trial);
    }
    set_depths(program, 0);
    int free_frames = stack_frames(program, s->options), least_saving = s->options->least_frame_saving;
    for (int frame = 0; frame < (least_saving ? s->options->stack_frames : free_frames); frame++) {
        // A frame beyond the free ones costs RAM, so it must save more.
        int best = -1, best_saving = frame < free_frames ? 0 : least_saving - 1;
        for (int lane = 0; lane < s->input->lanes; lane++) {
            int depth = program->depths[lane];
            if (depth < CT_MAX_DEPTH && bytes[depth][lane] - bytes[depth + 1][lane] > best_saving) {
                best = lane;
                best_saving = bytes[depth][lane] - bytes[depth + 1][lane];
            }
        }
        if (best >= 0)
            program->depths[best]++;
    }
}

static bool fits(const ct_program *program, const ct_pack_options *options) {
    return program->alphabet.codes && program->bytes <= options->max_bytes;
}

bool ct_pack(ct_program *program, const ct_pack_input *input, const ct_pack_options *options) {
    search s = {input, options};
    bool for_speed = options->goal == CT_FOR_SPEED;
    ct_notes_options notes_options = {
        .cut = {.piece_price = {3, 3}, .rest_price = 2, .loop_frames = for_speed ? 8 : 1},
        .plain_path = options->goal != CT_FOR_SIZE || options->format->plain_lanes,
        .prefers_plain = for_speed};
    memset(notes_options.cut.note_marks, CT_MARK_DOUBTFUL, CT_MAX_LANES);
    *program = draft(&s, &notes_options);
    if (program->bytes > options->max_bytes + options->max_bytes / 4)
        return false;
    weigh_guesses(&s, program, &notes_options);
    improve_cuts(&s, program);
    ct_progress_report(options->progress, "packing", STAGES - 1, STAGES);
    share_stack(&s, program);
    ct_program drafted = *program;
    *program = parse(&s, &drafted, true);
    clear_parse(&drafted);
    join_pairs(program, options->format);
    memcpy(program->leads, input->must_lead, sizeof program->leads);
    return fits(program, options);
}

bool ct_program_reparse(ct_program *program, const ct_pack_input *input, const ct_pack_options *options) {
    ct_program other = parse(&(search){input, options}, program, false);
    join_pairs(&other, options->format);
    return keep_one(program, &other, fits(&other, options));
}

bool ct_program_recut(ct_program *program, const ct_pack_input *input, const ct_pack_options *options) {
    search s = {input, options};
    ct_program bare = *program;
    bare.alphabet = (ct_alphabet){0};
    bare.notes = ct_notes_make(input, options->format, &program->notes_options);
    for (int number = 0; number < (int)bare.notes.streams->len; number++)
        ct_stream_inherit(ct_stream_at(&bare.notes, number), ct_stream_at(&program->notes, number));
    if (stack_frames(&bare, options) != stack_frames(program, options))
        share_stack(&s, &bare);
    ct_program other = parse(&s, &bare, false);
    bool wanted = ct_program_reparse(&other, input, options) && other.bytes <= program->tied_bytes;
    return keep_program(program, &other, wanted);
}

// Flattening changes only `no_calls` in place.
static GArray *copy_streams(const ct_notes *notes) {
    GArray *copies = CT_ARRAY_OF(ct_stream);
    g_array_set_clear_func(copies, ct_stream_clear);
    for (int number = 0; number < (int)notes->streams->len; number++) {
        ct_stream copy = *ct_stream_at(notes, number);
        g_array_ref(copy.tokens);
        copy.no_calls = g_byte_array_append(g_byte_array_new(), copy.no_calls->data, copy.no_calls->len);
        g_array_append_val(copies, copy);
    }
    return copies;
}

ct_program ct_program_copy(const ct_program *program) {
    const ct_notes *notes = &program->notes;
    const ct_phrases *phrases = &program->phrases;
    GArray *shared[] = {notes->pools[CT_LEVELS].entries,
                        notes->pools[CT_PITCHES].entries,
                        notes->pitch_table,
                        phrases->items,
                        phrases->starts,
                        phrases->depths,
                        phrases->pairs};
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
        if (shared[i])
            g_array_ref(shared[i]);
    if (program->alphabet.codes)
        g_hash_table_ref(program->alphabet.codes);
    ct_program copy = *program;
    copy.notes.streams = copy_streams(notes);
    return copy;
}

void ct_program_clear(ct_program *program) {
    ct_notes_clear(&program->notes);
    clear_parse(program);
}
