// Parses a song's statements, and turns them into steps in one pass.
//
// A choice is only complete at its closing brace, so its cases come first and its tests after them. A jump at
// the start leads to the tests, which are a balanced tree of two-way decisions, and a jump after each case
// leads past them. Jumps to labels get their targets at the song's end.
#include "formats/tune/read/parsed.h"

enum { MAX_REPEATS = 65535, MAX_WEIGHT = 65535 };

typedef enum { PLAY, ROWS, REPEAT, CHOOSE, INTENSITY, JUMP, END, TRANSPOSE, LAYER, ENTRY } statement;

const char *const TUNE_STATEMENTS[] = {"play", "rows",      "repeat", "choose", "intensity", "jump",
                                       "end",  "transpose", "layer",  "entry",  NULL};

// One case of a choice.
typedef struct {
    int number; // its weight or its intensity
    int step;
} branch;

// A repeat or a choice whose brace is open.
typedef struct {
    statement kind;
    tune_place place;
    int first_step;
    GArray *branches;
} block;

typedef struct {
    int step;
    int repeats[TUNE_MAX_NESTING]; // the first steps of those around it
    char *label;
} jump;

typedef struct {
    tune_score *score;
    tune_lexer *in;
    tune_song *song;
    block blocks[TUNE_MAX_NESTING];
    int block_count;
    int repeats[TUNE_MAX_NESTING], depth; // the first step of each open repeat, and how many there are
    GArray *jumps;
    uint32_t layers[CT_MAX_INTENSITY + 1]; // the voices that join in at each intensity
    tune_columns columns;                  // of the last rows, which may go on after a label or a brace
} parser;

// The number that the next step will have.
static int here(const parser *p) {
    return (int)p->song->steps->len;
}

// The step leads to the next one, until its targets are set. The pointer lasts until another is emitted.
static tune_step *emit(const parser *p, tune_step_kind kind, int value) {
    if (++p->score->options->work->ticks > TUNE_MAX_WORK)
        tune_fail(p->in,
                  "with its layers written out, the file passes 8 million ticks and statements here; use "
                  "repeats");
    tune_step step = {kind, value, p->depth, {here(p) + 1, here(p) + 1}, .place = p->in->place};
    g_array_append_val(p->song->steps, step);
    return tune_step_at(p->song, here(p) - 1);
}

// With layers, a pattern has a variant for each intensity at which a voice joins in. Each variant but the
// fullest is a test, the pattern with the voices of the higher layers muted, and a jump past the others.
static void emit_play(const parser *p, int pattern) {
    enum { VARIANT_STEPS = 3 };
    int first = here(p);
    uint32_t muted = 0;
    for (int intensity = 1; intensity <= CT_MAX_INTENSITY; intensity++)
        muted |= p->layers[intensity];
    for (int intensity = 1; intensity <= CT_MAX_INTENSITY; intensity++) {
        if (!p->layers[intensity])
            continue;
        int next_variant = here(p) + VARIANT_STEPS;
        emit(p, TUNE_INTENSITY, intensity)->targets[1] = next_variant;
        emit(p, TUNE_PLAY, pattern)->voices = muted;
        emit(p, TUNE_GO, false);
        muted &= ~p->layers[intensity];
    }
    emit(p, TUNE_PLAY, pattern);
    for (int number = first + VARIANT_STEPS - 1; number < here(p); number += VARIANT_STEPS)
        tune_step_at(p->song, number)->targets[0] = here(p);
}

// A statement ends with its line, or before a closing brace, a case or a label.
static bool statement_ended(tune_lexer *in) {
    const char *word = tune_peek(in);
    return !*word || *word == '}' || g_str_has_suffix(word, ":");
}

static void read_play(const parser *p) {
    do
        emit_play(p, tune_find(p->in, &p->score->patterns, tune_word(p->in)));
    while (!statement_ended(p->in));
}

// Rows within a song are a pattern without a name.
static void read_own_rows(const parser *p) {
    tune_pattern *pattern = g_new0(tune_pattern, 1);
    pattern->place = p->in->place;
    emit_play(p, tune_define(p->in, &p->score->patterns, NULL, pattern));
    tune_read_rows(p->score, pattern, &p->columns);
}

static uint32_t read_voices(const parser *p, bool need_notes) {
    uint32_t voices = 0;
    while (!statement_ended(p->in)) {
        int voice = tune_read_voice(p->score);
        if (voice != TUNE_NONE)
            voices |= 1U << voice;
        if (need_notes && voices & ~p->score->pitched_voices)
            tune_fail(p->in, "%s has no notes to transpose; leave it out", p->in->word->str);
    }
    return voices;
}

// transpose = (semitones | "reset") voice*
static void read_transpose(const parser *p) {
    if (tune_accept(p->in, "reset"))
        emit(p, TUNE_UNTRANSPOSE, 0);
    else
        emit(p, TUNE_TRANSPOSE,
             tune_number(p->in, tune_word(p->in), "reset, or semitones", -CT_SCALE_NOTES, CT_SCALE_NOTES));
    uint32_t voices = read_voices(p, true);
    tune_step_at(p->song, here(p) - 1)->voices = voices ? voices : p->score->pitched_voices;
}

// layer = intensity voice+
static void read_layer(parser *p) {
    int intensity = tune_number(p->in, tune_word(p->in), "an intensity", 0, CT_MAX_INTENSITY);
    uint32_t voices = read_voices(p, false);
    if (!voices)
        tune_fail_expecting(p->in, "the voices that join in at this intensity", "");
    for (int other = 0; other <= CT_MAX_INTENSITY; other++)
        p->layers[other] &= ~voices;
    p->layers[intensity] |= voices;
}

static void open_block(parser *p, statement kind) {
    tune_lexer *in = p->in;
    tune_place place = in->place;
    int count = kind == REPEAT ? tune_number(in, tune_word(in), "a count", 1, MAX_REPEATS) : 0;
    if (tune_line_ended(in))
        tune_next_inner_line(in);
    if (!tune_accept(in, "{"))
        tune_fail_expecting(in, "{", tune_word(in));
    if (p->block_count == TUNE_MAX_NESTING)
        tune_fail_at(in, place, "blocks nest at most %d deep; flatten some", TUNE_MAX_NESTING);
    if (in->failed)
        return;
    emit(p, kind == REPEAT ? TUNE_REPEAT : TUNE_ROUND, count);
    p->blocks[p->block_count++] = (block){kind, place, here(p), g_array_new(false, false, sizeof(branch))};
    if (kind == REPEAT)
        p->repeats[p->depth++] = here(p);
}

// The innermost open block if that is a choice, and else NULL.
static const block *open_choice(const parser *p) {
    return p->block_count && p->blocks[p->block_count - 1].kind != REPEAT ? &p->blocks[p->block_count - 1]
                                                                          : NULL;
}

// Each case starts with the jump that ends the case before it. The first case's is the jump to the tests.
static void add_case(const parser *p, const char *text) {
    const block *choice = open_choice(p);
    if (!choice) {
        tune_fail(p->in,
                  "a number with a colon starts a case of choose or intensity; a label starts with a letter");
        return;
    }
    GArray *branches = choice->branches;
    int lowest = branches->len ? g_array_index(branches, branch, branches->len - 1).number + 1 : 0;
    int number = choice->kind == CHOOSE
                     ? tune_number(p->in, text, "a weight", 1, MAX_WEIGHT)
                     : tune_number(p->in, text, "an intensity, in rising order,", lowest, CT_MAX_INTENSITY);
    emit(p, TUNE_GO, false);
    g_array_append_vals(branches, &(branch){number, here(p)}, 1);
}

// The random number from which a decision takes the cases from `middle` on, rather than those before. The
// generator never gives 0, so it is at least 2, which leaves each side some chance.
static int chance_threshold(const branch *branches, int first, int middle, int end) {
    int64_t below = 0, total = 0;
    for (int i = first; i < end; i++) {
        total += branches[i].number;
        below += i < middle ? branches[i].number : 0;
    }
    return (int)CLAMP((below * CT_CHANCES + total / 2) / MAX(total, 1), 2, CT_CHANCES - 1);
}

// Emits the tests that tell some cases apart, each of which halves them. Returns the step to go to for them.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of the number of cases
static int emit_tests(const parser *p, const block *choice, int first, int end) {
    const branch *branches = &g_array_index(choice->branches, branch, 0);
    if (end == first + 1)
        return branches[first].step;
    int middle = (first + end) / 2, test = here(p);
    if (choice->kind == CHOOSE)
        emit(p, TUNE_CHANCE, chance_threshold(branches, first, middle, end))->place = choice->place;
    else
        emit(p, TUNE_INTENSITY, branches[middle].number)->place = choice->place;
    int targets[2] = {emit_tests(p, choice, first, middle)};
    targets[1] = emit_tests(p, choice, middle, end);
    memcpy(tune_step_at(p->song, test)->targets, targets, sizeof targets);
    return test;
}

static void close_choice(const parser *p, const block *choice) {
    const branch *branches = (const void *)choice->branches->data;
    if (!choice->branches->len || (choice->kind == INTENSITY && branches[0].number != 0)) {
        tune_fail_at(p->in, choice->place, "this needs a case such as \"%s: play verse\", which may be empty",
                     choice->kind == CHOOSE ? "1" : "0");
        return;
    }
    int last_jump = here(p);
    emit(p, TUNE_GO, false);
    int first_test = emit_tests(p, choice, 0, (int)choice->branches->len);
    tune_step_at(p->song, choice->first_step)->targets[0] = first_test;
    tune_step_at(p->song, last_jump)->targets[0] = here(p);
    for (guint i = 1; i < choice->branches->len; i++)
        tune_step_at(p->song, branches[i].step - 1)->targets[0] = here(p);
}

static void close_block(parser *p) {
    if (!p->block_count) {
        tune_fail(p->in, "no block is open here; drop this }");
        return;
    }
    const block *closed = &p->blocks[--p->block_count];
    if (closed->kind == REPEAT) {
        p->depth--;
        tune_step *again = emit(p, TUNE_AGAIN, 0);
        again->targets[0] = closed->first_step;
        again->place = closed->place;
    } else {
        close_choice(p, closed);
    }
    g_array_unref(closed->branches);
}

// Takes the colon off the last word, and returns whether it had one.
static bool drop_colon(tune_lexer *in) {
    bool has_colon = g_str_has_suffix(in->word->str, ":");
    if (has_colon)
        g_string_truncate(in->word, in->word->len - 1);
    return has_colon;
}

// The last word is its name.
static void add_label(const parser *p, bool is_entry) {
    tune_label *label = g_new(tune_label, 1);
    *label = (tune_label){here(p), p->depth, p->depth ? p->repeats[p->depth - 1] : TUNE_NONE, is_entry};
    tune_define(p->in, &p->song->labels, p->in->word->str, label);
    if (is_entry && p->depth)
        tune_fail(p->in, "the game cannot enter a repeat; move the entry before it");
}

static void read_jump(const parser *p) {
    jump j = {.label = g_strdup(tune_word(p->in))};
    memcpy(j.repeats, p->repeats, sizeof j.repeats);
    emit(p, TUNE_ROUND, 0);
    j.step = here(p);
    emit(p, TUNE_GO, true);
    g_array_append_val(p->jumps, j);
}

// Before the first step or label, timing is the song's own, which its entries start with too. Further down,
// the speed and the tempo become steps.
static void read_timing(const parser *p) {
    tune_lexer *in = p->in;
    tune_timing later = p->song->timing;
    tune_place place = in->place;
    bool is_speed = tune_is(in->word->str, "speed"), is_tempo = tune_is(in->word->str, "tempo");
    bool at_top = !here(p) && !p->song->labels.items->len;
    if (!tune_read_timing(p->score, at_top ? &p->song->timing : &later))
        tune_fail_statement(p->score, true);
    else if (!at_top && is_speed)
        emit(p, TUNE_SPEED, later.speed);
    else if (!at_top && is_tempo)
        emit(p, TUNE_TEMPO, later.tempo);
    else if (!at_top)
        tune_fail_at(in, place, "this holds for the whole song; move it to the song's top");
}

// The last word is its keyword.
static void read_keyword_statement(parser *p) {
    int kind = ct_find_word(p->in->word->str, TUNE_STATEMENTS);
    switch (kind) {
    case PLAY: read_play(p); break;
    case ROWS:
        p->columns = tune_read_columns(p->score, true);
        if (!tune_line_ended(p->in))
            read_own_rows(p);
        break;
    case REPEAT:
    case CHOOSE:
    case INTENSITY: open_block(p, kind); break;
    case JUMP: read_jump(p); break;
    case END: emit(p, TUNE_END, 0); break;
    case TRANSPOSE: read_transpose(p); break;
    case LAYER: read_layer(p); break;
    case ENTRY:
        tune_word(p->in);
        drop_colon(p->in);
        add_label(p, true);
        break;
    default: read_timing(p);
    }
}

// statement = number ":" | name ":" | "}" | row+ | keyword ...
static void read_statement(parser *p) {
    tune_lexer *in = p->in;
    bool starts_row = tune_at_row(in);
    const char *word = tune_word(in);
    const block *choice = open_choice(p);
    bool is_case = g_str_has_suffix(word, ":") && tune_is_number(word);
    if (choice && !choice->branches->len && !is_case && *word != '}')
        tune_fail_expecting(in,
                            choice->kind == CHOOSE ? "a weight and a colon, such as 3:"
                                                   : "an intensity and a colon, such as 0:",
                            word);
    bool is_label = drop_colon(in);
    if (is_case) {
        add_case(p, word);
    } else if (is_label) {
        add_label(p, false);
    } else if (*word == '}') {
        close_block(p);
    } else if (p->columns.count && starts_row) {
        in->at = in->place;
        read_own_rows(p);
    } else {
        read_keyword_statement(p);
    }
}

// Returns false if the song has no such label. That is no mistake in an effect, which may jump into another.
static bool resolve_jump(const parser *p, const jump *j) {
    const tune_names *labels = &p->song->labels;
    tune_step *step = tune_step_at(p->song, j->step);
    p->in->place = step->place;
    int number = p->song->is_effect ? tune_lookup(labels, j->label) : tune_find(p->in, labels, j->label);
    step->targets[0] = TUNE_NONE;
    if (number == TUNE_NONE)
        return false;
    const tune_label *label = labels->items->pdata[number];
    if (label->depth > step->depth || (label->depth && j->repeats[label->depth - 1] != label->repeat))
        tune_fail(p->in,
                  "\"%s\" is inside a repeat that this jump is outside of; move the label before the repeat",
                  j->label);
    step->targets[0] = label->step;
    step->depth = label->depth;
    return true;
}

void tune_read_flow(tune_score *score, tune_song *song) {
    tune_lexer *in = &score->in;
    g_autoptr(GArray) jumps = g_array_new(false, false, sizeof(jump));
    parser p = {score, in, song, .jumps = jumps};
    while (!tune_line_ended(in) || tune_next_inner_line(in))
        read_statement(&p);
    for (int i = p.block_count - 1; i >= 0; i--) {
        tune_fail_at(in, p.blocks[i].place, "this block is never closed; end it with }");
        g_array_unref(p.blocks[i].branches);
    }
    if (!here(&p))
        tune_fail_at(
            in, song->place,
            "this has nothing to play; give it a file in quotes, rows, or a line such as: play verse");
    emit(&p, TUNE_END, 0);
    bool is_linked = true;
    for (guint i = 0; i < jumps->len; i++) {
        is_linked &= resolve_jump(&p, &g_array_index(jumps, jump, i));
        g_free(g_array_index(jumps, jump, i).label);
    }
    if (is_linked && !in->failed)
        tune_check_steps(score, song);
}
