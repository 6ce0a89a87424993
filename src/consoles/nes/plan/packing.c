// Chooses a bank's player, and packs its notes for that player.
//
// The player for `size` has one loop that serves every voice. The others are unrolled: each voice has its own
// copy of the code that runs in every tick, and may read its next note ahead. As far as the goal and the
// space allow, a voice also gets its own copy of the code that steps its pitch and that starts its notes.
//
// What the player's variables leave of a budget of RAM goes to the stack of calls, which decides how deep
// phrases may nest. Effects have no stack. They are stored as plain records (emit/records.c), which are
// quicker to play, unless those are too much larger than their notes.

#include "consoles/nes/emit/source.h"
#include "pack/encode.h"

// The most RAM for the music alone, which is 128 bytes with the CPU's stack; and for a driver with a mixer.
enum { MUSIC_RAM_BUDGET = 128 - 11, MIXER_RAM_BUDGET = 160 };
// The RAM that a player takes in any case, and for each of these; and that the mixer takes, with the usual
// effects.
enum { FIXED_RAM = 77, WIDE_POOL_RAM = 8, EVENT_LANE_RAM = 7, CALL_FRAME_RAM = 3 };
enum { CLOCKS_RAM = 1, CUE_RAM = 1, BANK_RAM = 6, JOIN_RAM = 2, FLOW_RAM = 7, SAMPLE_LOOP_RAM = 4 };
enum { MIXER_RAM = 20, VOLUME_RAM = 4, EFFECTS_RAM = 17, REGIONS_RAM = 6 };
// With an expansion chip: the most RAM for the music alone, which is 256 bytes with the CPU's stack and the
// gaps between variables; what each voice takes, and more for a wide pool.
enum { EXPANSION_RAM_BUDGET = 256 - 11 - 3, MOST_SPACED_FRAMES = 63, VOICE_RAM = 17, WIDE_VOICE_RAM = 2 };
// The bytes of data that an entry of the stack must save, to be kept although it is beyond the budget.
enum { LEAST_FRAME_SAVING = 32 };

// Upper bounds, in bytes, on each kind of player, on what each of its features adds, and on table entries.
enum { LOOPED_CODE_BOUND = 950, UNROLLED_CODE_BOUND = 1700, RECORDS_CODE_BOUND = 450 };
enum { OWN_STARTS_BOUND = 600, QUICK_BOUND = 380, READY_NOTES_BOUND = 330, NEW_RATE_BOUND = 45 };
enum {
    KIND_CODE_BOUND = 620,
    UNPITCHED_KIND_CODE_BOUND = 330,
    READY_VOICE_BOUND = 60,
    EXPANSION_RECORDS_BOUND = 200
};
enum { DPCM_EVENT_BYTES = 5, READY_NOTE_BYTES = 8, ADDRESS_BYTES = 2 };
// The most that the code grows by when its variables do not fit the zero page.
enum { RAM_GROWTH_PERCENT = 25 };

// A voice gets its own copy of the pitch's code if its pitch moves in one tick of this many, or more often.
enum { TICKS_A_PITCH_STEP = 6 };
// Each voice gets its own code to start a note once the data is so large that this is a small share of the
// ROM. A driver for every region has more code already, so there the data must be larger.
enum { OWN_STARTS_BYTES = 1100, OWN_STARTS_REGIONS_BYTES = 4000 };
// With less zero page than this, each copy of the code is so much larger that the voices share all they can.
enum { SHARING_ZERO_PAGE = 32 };

// How much more code the effects' player of notes has than that of records, and how many bytes more in all a
// goal would pay for the quicker one.
enum { NOTES_CODE_BYTES = 250 };
static const int RECORDS_PRICES[] = {[CT_BALANCED] = 1000, [CT_FOR_SIZE] = 0, [CT_FOR_SPEED] = 4000};

// What a goal lets flattening add to the data by tying notes: these bytes, and a share of the data.
enum { TIED_BYTES = 200 };
static const int TIED_PERCENTS[] = {[CT_BALANCED] = 10, [CT_FOR_SIZE] = 0, [CT_FOR_SPEED] = 100};

// The costs are those of drivers/nes/stream.s and notes.s.
const ct_format ct_nes_format = {
    .level_run_frames = 12,
    .pitch_wait_frames = 28,
    .action_bytes = 1,
    .offset_limit = 32,
    .arpeggio_limit = 32,
    .delta_limit = 32,
    .loop_bytes = 32,
    .narrow_pool_bytes = CT_NES_MAX_NARROW_BYTES,
    .class_bytes = {[CT_INTERVAL] = 14,
                    [CT_TIMBRE] = 23,
                    [CT_TIMED_LEVEL] = 2,
                    [CT_INSTRUMENT] = 2,
                    [CT_NEAR_CALL] = 10,
                    [CT_ANY_LEVEL] = 20,
                    [CT_ANY_PITCH] = 20,
                    [CT_ANY_DURATION] = 9},
    .class_cycles = {[CT_LEVEL] = 52,
                     [CT_TIMED_LEVEL] = 64,
                     [CT_INSTRUMENT] = 73,
                     [CT_DURATION] = 39,
                     [CT_PITCH] = 55,
                     [CT_NEAR_CALL] = 104,
                     [CT_FAR_CALL] = 120,
                     [CT_ANY_LEVEL] = 85,
                     [CT_ANY_PITCH] = 90,
                     [CT_ANY_DURATION] = 80},
    .walk_cycles = 52,
    .return_cycles = 33,
    .push_cycles = 39,
    .setup_cycles = 85,
    .delay_cycles = 36,
    .start_cycles = 12,
    .tie_saving = 25,
    .guards_returns = true,
};

// An upper bound on the code that takes a new speed from the lane of cues.
enum { SPEEDS_BOUND = 16 };

int ct_nes_bank_bytes(const ct_nes_bank *bank) {
    int bytes = (int)bank->dpcm_events->len * DPCM_EVENT_BYTES + (int)bank->cues->len;
    if (bank->uses_speeds)
        bytes += (int)bank->speeds->len + SPEEDS_BOUND;
    if (ct_nes_bank_count_events(bank, CT_NEW_RATE))
        bytes += NEW_RATE_BOUND;
    if (bank->record_bytes)
        return bytes + bank->record_bytes + RECORDS_CODE_BOUND +
               (bank->expansion->count ? EXPANSION_RECORDS_BOUND : 0);
    bytes += bank->program.bytes + bank->code_bound;
    if (bank->of_effects)
        return bytes;
    int lane_bytes = bank->input.has_ready_notes ? READY_NOTE_BYTES : ADDRESS_BYTES;
    bytes += bank->input.part_count * (lane_bytes * bank->input.lanes + ADDRESS_BYTES);
    return bytes + (bank->has_all_regions ? ct_nes_most_light_ticks_bytes(bank) : 0);
}

// Whether the player can do without a lane. The looped player has all the 2A03's. The first lane is needed to
// end a part, and a part that follows one in another bank has to silence every voice.
static bool is_unused(const ct_nes_bank *bank, int lane, bool in_bank) {
    for (const ct_part *part = bank->parts; part < bank->parts + bank->input.part_count; part++) {
        if (bank->of_effects) {
            if (part->steps[lane])
                return false;
            continue;
        }
        if ((!bank->unrolled && lane < CT_APU_TONES) || (lane == 0 && part->loop_start < 0) ||
            (part->continues && in_bank))
            return false;
        for (const ct_step *step = part->steps[lane]; step < part->steps[lane] + part->frames; step++)
            if (!(step->flags & CT_STEP_SILENT) || step->action_count)
                return false;
    }
    return true;
}

// One loop plays all the voices of a kind, so the music needs a stream for each of them or for none.
static void find_unused_lanes(ct_nes_bank *bank, bool in_bank) {
    uint64_t used = 0;
    for (int lane = 0; lane < bank->tones; lane++)
        if (!is_unused(bank, lane, in_bank))
            used |= ct_nes_bank_group(bank, lane) && !bank->of_effects ? ct_nes_bank_code_bits(bank, lane)
                                                                       : (uint64_t)1 << lane;
    for (int lane = 0; lane < bank->tones; lane++)
        bank->input.unused[lane] = !(used >> lane & 1);
}

static bool has_busy_pitch(const ct_nes_bank *bank, int lane) {
    int64_t ticks = 0, moves = 0;
    for (const ct_part *part = bank->parts; part < bank->parts + bank->input.part_count; part++) {
        const ct_step *steps = part->steps[lane];
        ticks += part->frames;
        for (int tick = 1; tick < part->frames; tick++)
            if (steps[tick].pitch != steps[tick - 1].pitch && !steps[tick].flags)
                moves++;
    }
    return moves * TICKS_A_PITCH_STEP >= ticks;
}

// The noise's pitch takes so little code that it is never shared.
static void share_code(ct_nes_bank *bank, ct_sharing sharing) {
    enum { ALL_TONES = (1 << CT_APU_TONES) - 1 };
    bank->own_starts = bank->unrolled && sharing == CT_SHARE_NOTHING ? ALL_TONES : 0;
    bank->own_pitches = !bank->unrolled || sharing >= CT_SHARE_STARTS ? ALL_TONES : 1 << CT_NOISE;
    for (int lane = 0; bank->unrolled && sharing == CT_SHARE_WHAT_IS_RARE && lane < CT_APU_TONES; lane++)
        if (has_busy_pitch(bank, lane))
            bank->own_pitches |= 1 << ct_nes_voice_of_lane(lane);
}

void ct_nes_bank_suit_limit(ct_nes_bank *bank, ct_sharing sharing) {
    bank->program.tied_bytes = bank->options.max_bytes;
    share_code(bank, bank->may_own_starts ? sharing : MIN(sharing, CT_SHARE_STARTS));
}

static void weigh_records(ct_nes_bank *bank, ct_goal goal, int max_bytes) {
    if (!ct_nes_records_can_play(bank))
        return;
    g_autoptr(GString) source = g_string_new(NULL);
    bank->record_bytes = ct_nes_write_records(source, bank, true, &bank->records_jump);
    if (bank->record_bytes > bank->program.bytes + NOTES_CODE_BYTES + RECORDS_PRICES[goal] ||
        ct_nes_bank_bytes(bank) > max_bytes)
        bank->record_bytes = 0;
}

static int music_ram_budget(const ct_nes_image *image) {
    if (!ct_nes_image_mixes(image))
        return MUSIC_RAM_BUDGET;
    int used = MIXER_RAM + (image->effects ? EFFECTS_RAM : 0);
    used += image->options.extras & CT_WITH_VOLUME ? VOLUME_RAM : 0;
    used += ct_nes_image_has_all_regions(image) ? REGIONS_RAM : 0;
    return MIN(MUSIC_RAM_BUDGET, MIXER_RAM_BUDGET - used);
}

static int expansion_ram(const ct_nes_image *image, int wide_pools) {
    const ct_nes_expansion *expansion = &image->expansion;
    int bytes =
        expansion->count * (VOICE_RAM + wide_pools * WIDE_VOICE_RAM) + (expansion->has_commands ? 1 : 0);
    for (guint number = 0; number < expansion->variables->len; number++) {
        ct_nes_chip_variable variable = g_array_index(expansion->variables, ct_nes_chip_variable, number);
        bytes += variable.bytes * MAX(__builtin_popcount(variable.lanes), 1);
    }
    return bytes;
}

static int stack_frames(const ct_nes_bank *bank, const ct_nes_image *image, int wide_pools) {
    int used = FIXED_RAM + wide_pools * WIDE_POOL_RAM + (bank->input.lanes - bank->tones) * EVENT_LANE_RAM;
    used += (bank->uses_clocks ? CLOCKS_RAM : 0) + (bank->cues->len ? CUE_RAM : 0);
    used += (image->layout.song_bytes ? BANK_RAM : 0) + (bank->has_joins ? JOIN_RAM : 0);
    used += (bank->has_flow ? FLOW_RAM : 0) + (bank->loops_samples ? SAMPLE_LOOP_RAM : 0);
    if (bank->of_effects)
        return 0;
    if (!bank->expansion->count)
        return MAX(music_ram_budget(image) - used, 0) / CALL_FRAME_RAM;
    int frames = (EXPANSION_RAM_BUDGET - used - expansion_ram(image, wide_pools)) / CALL_FRAME_RAM;
    // Where the variables alone pass the budget, as with eight voices, a song without calls would be far too
    // large.
    return frames > 0 ? MIN(frames, MOST_SPACED_FRAMES) : MIN(2 * bank->tones, MOST_SPACED_FRAMES);
}

// Songs together can need wide pools that none needs alone. To take the RAM for those from the stack would
// make every song larger than it is apart.
static bool shares_pools(const ct_nes_bank *bank, const ct_nes_image *image) {
    return !image->layout.song_bytes &&
           ct_span_at(bank->spans, 0).track != ct_span_at(bank->spans, bank->input.part_count - 1).track;
}

static int code_bound(const ct_nes_bank *bank, const ct_nes_image *image) {
    int bytes = bank->unrolled ? UNROLLED_CODE_BOUND : LOOPED_CODE_BOUND;
    bytes += (bank->may_own_starts ? OWN_STARTS_BOUND : 0) + (bank->quick ? QUICK_BOUND : 0);
    bytes += bank->input.has_ready_notes ? READY_NOTES_BOUND : 0;
    // The voices of an expansion chip leave the 2A03's less of the zero page. Their own bounds hold without
    // any.
    if (bank->expansion->count || image->zero_page_budget < CT_USUAL_ZERO_PAGE)
        bytes += bytes * RAM_GROWTH_PERCENT / 100;
    for (int lane = CT_APU_TONES; lane < bank->tones; lane++) {
        const ct_nes_group *group = ct_nes_bank_group(bank, lane);
        if (bank->input.unused[lane])
            continue;
        bytes += CT_NES_LANE_BYTES + (bank->input.has_ready_notes ? READY_VOICE_BOUND : 0);
        if (lane == CT_APU_TONES + group->first || bank->input.unused[lane - 1])
            bytes += group->kind->law == CT_NES_NO_PITCH ? UNPITCHED_KIND_CODE_BOUND : KIND_CODE_BOUND;
    }
    return bytes;
}

// Whether a lane can set each note up a tick early. It cannot if it ends the song, or restarts or sweeps its
// voice; nor under a mixer if it changes its timbre.
static bool may_lead(const ct_nes_bank *bank, int lane, bool mixes) {
    for (const ct_part *part = bank->parts; part < bank->parts + bank->input.part_count; part++) {
        if (lane == 0 && part->loop_start < 0)
            return false;
        for (const ct_step *step = part->steps[lane]; step < part->steps[lane] + part->frames; step++)
            if (step->action_count || (mixes && step->timbre != bank->parts->steps[lane]->timbre))
                return false;
    }
    return !bank->input.unused[lane];
}

static bool has_slow_ticks(const ct_nes_bank *bank, const GArray *slow_spans) {
    for (int i = 0; slow_spans && i < (int)slow_spans->len; i++) {
        for (int part = 0; part < bank->input.part_count; part++) {
            ct_span slow = ct_span_at(slow_spans, i), span = ct_span_at(bank->spans, part);
            if (span.track == slow.track && span.from < slow.to && slow.from < span.to)
                return true;
        }
    }
    return false;
}

static ct_sharing usual_sharing(const ct_nes_bank *bank, const ct_nes_image *image, bool is_slow) {
    if (image->options.goal == CT_FOR_SPEED || is_slow)
        return bank->may_own_starts ? CT_SHARE_NOTHING : CT_SHARE_STARTS;
    if (image->zero_page_budget < SHARING_ZERO_PAGE)
        return CT_SHARE_ALL;
    int least_bytes = bank->has_all_regions ? OWN_STARTS_REGIONS_BYTES : OWN_STARTS_BYTES;
    return bank->may_own_starts && bank->program.bytes >= least_bytes ? CT_SHARE_NOTHING
                                                                      : CT_SHARE_WHAT_IS_RARE;
}

// Without `may_grow`, the player does without the code that is only there for speed.
static void choose_player(ct_nes_bank *bank, const ct_nes_image *image, bool may_unroll, bool may_grow) {
    bool in_bank = image->layout.song_bytes;
    bank->has_all_regions = ct_nes_image_has_all_regions(image);
    bank->unrolled = may_unroll && image->options.goal != CT_FOR_SIZE && !bank->of_effects;
    bank->input.delayable_lanes = bank->unrolled ? ct_nes_bank_channel_lanes(bank) : 0;
    bank->input.has_ready_notes = bank->unrolled && (in_bank || bank->has_joins);
    bank->may_own_starts = bank->unrolled && may_grow;
    bank->quick = bank->may_own_starts && image->options.goal == CT_FOR_SPEED;
    find_unused_lanes(bank, in_bank);
    bank->code_bound = code_bound(bank, image);
    for (int lane = 0; lane < CT_APU_TONES; lane++) {
        bank->input.may_lead[lane] = image->defers && bank->unrolled && !bank->has_joins &&
                                     may_lead(bank, lane, ct_nes_image_mixes(image));
    }
    // The voices of a kind share their code, so all lead or none. They do if they can: the 2A03's have the
    // beat.
    uint64_t followers = 0;
    for (int lane = CT_APU_TONES; lane < bank->tones; lane++)
        if (!image->defers || !bank->unrolled || bank->has_joins ||
            !may_lead(bank, lane, ct_nes_image_mixes(image)))
            followers |= ct_nes_bank_code_bits(bank, lane);
    for (int lane = CT_APU_TONES; lane < bank->tones; lane++)
        bank->input.may_lead[lane] = bank->input.must_lead[lane] = !(followers >> lane & 1);
}

static bool pack_notes(ct_nes_bank *bank, const ct_nes_image *image, int max_bytes) {
    ct_goal goal = image->options.goal;
    bool is_slow = has_slow_ticks(bank, image->slow_spans);
    int data_bytes = max_bytes - ct_nes_bank_bytes(bank);
    // A bank that is hard to flatten keeps half of its space for that.
    bank->format = ct_nes_format;
    if (bank->expansion->count)
        bank->format.loop_bytes = CT_LOOP_BYTES_WITH_ESCAPES;
    bank->options = (ct_pack_options){
        .format = &bank->format,
        .goal = goal,
        .stack_frames = stack_frames(bank, image, 0),
        .frames_with_wide_pools = {stack_frames(bank, image, 1), stack_frames(bank, image, 2)},
        .least_frame_saving = shares_pools(bank, image) ? LEAST_FRAME_SAVING : 0,
        .max_bytes = is_slow && image->layout.song_bytes ? data_bytes - data_bytes / 2 : data_bytes,
        .progress = image->options.progress};
    bool fits = ct_pack_once(image->memo, &bank->program, &bank->input, &bank->options);
    bank->options.max_bytes = data_bytes;
    int growth = TIED_BYTES + bank->program.bytes * TIED_PERCENTS[goal] / 100;
    bank->program.tied_bytes = is_slow ? data_bytes : bank->program.bytes + growth;
    share_code(bank, usual_sharing(bank, image, is_slow));
    return fits;
}

bool ct_nes_bank_pack(ct_nes_bank *bank, const ct_nes_image *image, int max_bytes) {
    choose_player(bank, image, true, max_bytes > 2 * (UNROLLED_CODE_BOUND + OWN_STARTS_BOUND));
    // The code for expansion voices can leave a small bank too little room for data.
    if (bank->expansion->count && bank->code_bound > max_bytes / 2)
        choose_player(bank, image, true, false);
    if (bank->expansion->count && bank->code_bound > max_bytes - max_bytes / 4)
        choose_player(bank, image, false, false);
    bool fits = pack_notes(bank, image, max_bytes);
    // Songs that are in banks are cut in two instead.
    if (!fits && bank->may_own_starts && !image->layout.song_bytes) {
        ct_program_clear(&bank->program);
        bank->program = (ct_program){0};
        choose_player(bank, image, true, false);
        fits = pack_notes(bank, image, max_bytes);
    }
    if (fits && bank->of_effects) {
        ct_nes_choose_skips(bank, ct_soundtrack_tracks(image->soundtrack));
        weigh_records(bank, image->options.goal, max_bytes);
    } else if (fits && bank->has_all_regions) {
        ct_nes_choose_light_ticks(bank, NULL, 0);
    }
    return fits;
}

int ct_nes_bank_stream_offset(const ct_nes_bank *bank, int part, int lane) {
    return ct_stream_offset(&bank->program.phrases, part * bank->input.lanes + lane);
}

int ct_nes_bank_stack_start(const ct_nes_bank *bank, int lane) {
    int start = 0;
    for (int before = 0; before < lane; before++)
        start += ct_lane_depth(&bank->program, &bank->input, before);
    return start;
}
