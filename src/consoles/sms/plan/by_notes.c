// Packs songs for the player of notes. The packer does that; this tells it the driver's costs, and then
// surveys the result for what each lane needs of code and of RAM.
#include "consoles/sms/plan/by_notes.h"

#include "pack/peaks.h"

// Upper bounds, in bytes: on the player's code and a second table of periods; on what reading ahead adds to
// a lane's code, and to each part's header; and on that header.
enum { CODE_BOUND = 1300, SECOND_TABLE_BOUND = 2 * CT_CODES };
enum { DELAY_CODE_BYTES = 80, FIRST_NOTE_BYTES = 6 };
enum { PART_BYTES = 2 + 2 * CT_SMS_LANES + FIRST_NOTE_BYTES * CT_PSG_CHANNELS };

// A lane has only the first so many bytes of the variables in drivers/sms/constants.s, as far as it needs.
enum { EVENT_LANE_BYTES = 7, LEVEL_LANE_BYTES = 12, MIXED_LANE_BYTES = 14, NOTE_LANE_BYTES = 16 };
enum { BENT_LANE_BYTES = 20 };

// With fewer calls than this among all the lanes, the data grows by more than the RAM is worth.
enum { LEAST_STACK_FRAMES = 2 };

static const int STACK_FRAMES[] = {[CT_BALANCED] = 8, [CT_FOR_SIZE] = 12, [CT_FOR_SPEED] = 6};

// The costs are those of drivers/sms/stream.s and lanes.s.
static const ct_format FORMAT = {
    .level_run_frames = 12,
    .pitch_wait_frames = 29,
    .delta_frames = 5,
    .home_frames = 30,
    .offset_limit = 8,
    .arpeggio_limit = 32,
    .delta_limit = 8,
    .loop_bytes = 32,
    .plain_lanes = true,
    .class_bytes = {[CT_INTERVAL] = 24,
                    [CT_TIMED_LEVEL] = 1,
                    [CT_INSTRUMENT] = 2,
                    [CT_NEAR_CALL] = 10,
                    [CT_ANY_LEVEL] = 23,
                    [CT_ANY_PITCH] = 23,
                    [CT_ANY_DURATION] = 8},
    .class_cycles = {[CT_DURATION] = 155,
                     [CT_TIMED_LEVEL] = 270,
                     [CT_LEVEL] = 210,
                     [CT_INSTRUMENT] = 310,
                     [CT_PITCH] = 200,
                     [CT_NEAR_CALL] = 220,
                     [CT_FAR_CALL] = 260,
                     [CT_ANY_LEVEL] = 240,
                     [CT_ANY_PITCH] = 240,
                     [CT_ANY_DURATION] = 170},
    .walk_cycles = 122,
    .interval_bytes = 150,
    .guards_returns = true,
    .return_cycles = 155,
    .push_cycles = 135,
    .delay_cycles = 105,
    .start_cycles = 42,
};

static bool loops(const ct_pool *pool, int offset) {
    int last = ct_pool_last(pool, ct_pool_find(pool, offset));
    return g_array_index(pool->entries, ct_pool_entry, last).next >= 0;
}

// A level needs no countdown if it only changes where a note sets it.
static void survey_stream(ct_sms_lane *lane, const ct_pool *levels, const ct_stream *stream,
                          const ct_step *steps) {
    for (int i = 0, frame = 0, duration = 0, level = 0; i < (int)stream->tokens->len; i++) {
        ct_token token = g_array_index(stream->tokens, ct_token, i);
        ct_token_kind kind = ct_token_kind_of(token);
        duration = kind == CT_DURATION ? ct_token_value(token) : duration;
        level = kind == CT_LEVEL ? ct_token_value(token) : level;
        lane->shortest = kind == CT_DURATION ? MIN(lane->shortest, duration) : lane->shortest;
        lane->keeps_level |= kind == CT_LEVEL && !level;
        lane->level_loops |= kind == CT_LEVEL && level && loops(levels, level - 1);
        lane->pitches |= kind == CT_PITCH;
        lane->rests |= kind == CT_REST;
        lane->relevels |= kind == CT_RELEVEL;
        lane->ends |= kind == CT_END;
        bool sets_level = level || kind == CT_REST;
        for (int age = 0; kind < CT_END && age < duration; age++, frame++)
            lane->levels |= (age || !sets_level) && frame && steps[frame].volume != steps[frame - 1].volume;
    }
}

// The mixer reads a tone's period from its lane.
static int lane_bytes(const ct_sms_lane *lane, int number, bool has_mixer) {
    if (!lane->used)
        return 0;
    if (lane->pitches || lane->intervals)
        return lane->pitches ? BENT_LANE_BYTES : NOTE_LANE_BYTES;
    if (number < CT_PSG_TONES && has_mixer)
        return MIXED_LANE_BYTES;
    return number < CT_PSG_CHANNELS ? LEVEL_LANE_BYTES : EVENT_LANE_BYTES;
}

static void survey(ct_sms_bank *bank) {
    ct_sms_notes *n = bank->own;
    const ct_program *program = &n->program;
    bool ended = false;
    for (int number = 0; number < CT_SMS_LANES; number++) {
        ct_sms_lane *lane = &n->lanes[number];
        *lane = (ct_sms_lane){!n->input.unused[number], .intervals = program->has_intervals[number],
                              .shortest = CT_MAX_DURATION};
        bank->depths[number] = lane->used ? ct_lane_depth(program, &n->input, number) : 0;
        for (int part = 0, stream = number; lane->used && part < n->input.part_count;
             part++, stream += CT_SMS_LANES)
            survey_stream(lane, &program->notes.pools[CT_LEVELS],
                          &g_array_index(program->notes.streams, ct_stream, stream),
                          n->input.parts[part].steps[number]);

        lane->ends &= !ended; // only the first lane that is used has to end the song
        ended |= lane->used;
        lane->intervals &= lane->used;
        bank->countdowns[number] = lane->used | lane->levels << 1 | lane->pitches << 2;
        bank->lane_bytes[number] = lane_bytes(lane, number, bank->image->has_mixer);
    }
}

static int other_bytes(const ct_sms_bank *bank) {
    const ct_sms_notes *n = bank->own;
    return CODE_BOUND + (bank->image->has_second_table ? SECOND_TABLE_BOUND : 0) +
           n->input.part_count * PART_BYTES + (int)(n->stereos->len + n->cues->len);
}

// A part's header may have to hold its first notes, which it cannot if they lie in phrases.
static bool spell_out_first_notes(ct_sms_notes *n) {
    for (guint stream = 0; stream < n->program.notes.streams->len; stream++)
        ct_stream_forbid_calls(&g_array_index(n->program.notes.streams, ct_stream, stream), 0);
    return ct_program_reparse(&n->program, &n->input, &n->options);
}

static bool pack(ct_sms_bank *bank, int max_bytes) {
    ct_sms_notes *n = bank->own = g_new(ct_sms_notes, 1);
    ct_sms_lower(n, bank);
    ct_goal goal = bank->image->packing_goal;
    n->options = (ct_pack_options){.format = &FORMAT,
                                   .goal = goal,
                                   .stack_frames = STACK_FRAMES[goal],
                                   .max_bytes = max_bytes - other_bytes(bank),
                                   .progress = bank->image->options.progress};
    bool fits =
        ct_pack_once(bank->image->memo, &n->program, &n->input, &n->options) && spell_out_first_notes(n);
    bank->bytes = n->program.bytes + other_bytes(bank);
    if (fits)
        survey(bank);
    return fits;
}

static bool flatten_peaks(ct_sms_bank *bank, const int *const *cycles, int budget, int spare) {
    ct_sms_notes *n = bank->own;
    // Ties may take all the space. If they cost too many bytes, the search prefers another player.
    int delay_bytes = CT_PSG_CHANNELS * (DELAY_CODE_BYTES + FIRST_NOTE_BYTES * (int)bank->spans->len);
    n->program.tied_bytes = n->options.max_bytes =
        MIN(n->options.max_bytes, n->program.bytes + MAX(spare - delay_bytes, 0));
    bool changed = ct_flatten_peaks(&n->program, &n->input, &n->options, cycles, budget);
    survey(bank);
    return changed;
}

static int stack_bytes(const ct_sms_bank *bank, const int *depths) {
    int bytes = 0;
    for (int lane = 0; lane < CT_SMS_LANES; lane++)
        bytes += ct_sms_stack_bytes(bank->image, bank->player, depths[lane]);
    return bytes;
}

// Takes one level of calls from the lane for which that adds the least data. Returns false if none can do
// without.
static bool shorten_stack(ct_sms_notes *n, ct_program *program) {
    ct_program best = {.bytes = G_MAXINT};
    for (int lane = 0; lane < CT_SMS_LANES; lane++) {
        if (!program->depths[lane])
            continue;
        ct_program trial = ct_program_copy(program);
        trial.depths[lane]--;
        bool is_best = ct_program_reparse(&trial, &n->input, &n->options) && trial.bytes < best.bytes;
        ct_program_clear(is_best ? &best : &trial);
        if (is_best)
            best = trial;
    }
    if (best.bytes == G_MAXINT)
        return false;
    ct_program_clear(program);
    *program = best;
    return true;
}

static int count_stack_frames(const ct_program *program) {
    int frames = 0;
    for (int lane = 0; lane < CT_SMS_LANES; lane++)
        frames += program->depths[lane];
    return frames;
}

static bool free_ram(ct_sms_bank *bank, int bytes) {
    ct_sms_notes *n = bank->own;
    int most = stack_bytes(bank, bank->depths) - bytes;
    ct_program program = ct_program_copy(&n->program);
    memcpy(program.depths, bank->depths, sizeof bank->depths);
    while (most > 0 && stack_bytes(bank, program.depths) > most &&
           count_stack_frames(&program) > LEAST_STACK_FRAMES)
        if (!shorten_stack(n, &program))
            break;
    bool fits = stack_bytes(bank, program.depths) <= most;
    ct_program_clear(fits ? &n->program : &program);
    if (fits) {
        n->program = program;
        survey(bank);
    }
    return fits;
}

static void clear(ct_sms_bank *bank) {
    ct_sms_notes *n = bank->own;
    ct_program_clear(&n->program);
    g_ptr_array_unref(n->owned);
    g_byte_array_unref(n->stereos);
    g_byte_array_unref(n->cues);
    g_free(n);
}

enum { MARGIN_CYCLES = 25 };
static const char *const FILES[] = {"lanes", "stream", "envelopes", NULL};

// The two players have the same code, and ct_sms_lower tells them apart.
#define BY_NOTES                                                                                             \
    FILES, pack, flatten_peaks, free_ram, ct_sms_write_notes_constants, ct_sms_write_notes_data, clear,      \
        MARGIN_CYCLES

const ct_sms_player ct_sms_by_notes = {BY_NOTES};
const ct_sms_player ct_sms_by_played_periods = {BY_NOTES};
