// Packs a volume, with the kind of player that suits the goal and the room.
#include "consoles/nes/plan/packing.h"

#include "build/target.h"
#include "consoles/nes/emit/source.h"
#include "consoles/nes/plan/rooms.h"
#include "pack/encode.h"
#include "pack/peaks.h"

// How deep calls may nest follows from these: the most RAM for the music alone with the CPU's stack, and for
// a driver with a mixer without it.
enum { MUSIC_RAM_BUDGET = 128 - 11, MIXER_RAM_BUDGET = 160 };
enum { FIXED_RAM = 77, WIDE_POOL_RAM = 8, EVENT_LANE_RAM = 7, CALL_FRAME_RAM = 3 };
// The bytes of data that a call's RAM must save, to be taken beyond the budget.
enum { LEAST_FRAME_SAVING = 32 };
enum { BANK_RAM = 6, JOIN_RAM = 2, FLOW_RAM = 7, SAMPLE_LOOP_RAM = 4 };
enum { DPCM_EVENT_BYTES = 5, READY_NOTE_BYTES = 8 };

// Upper bounds on a player's code, and on the tables that are not counted otherwise.
enum {
    LOOPED_CODE_ROOM = 950,
    UNROLLED_CODE_ROOM = 1700,
    OWN_STARTS_ROOM = 600,
    QUICK_ROOM = 380,
    READY_NOTES_ROOM = 330
};
enum { RECORDS_CODE_ROOM = 450, NEW_RATE_ROOM = 45 };
// And on what it grows by with the least zero page, in percent.
enum { RAM_GROWTH_PERCENT = 25 };

// A voice gets its own copy of the pitch's code if its pitch moves in one tick of this many, or more often.
enum { TICKS_A_PITCH_STEP = 6 };
// Each gets its own start too where that code is a small part of the ROM: from this much data up, or with
// every region, which has more code as it is, from this much.
enum { OWN_STARTS_BYTES = 1100, OWN_STARTS_REGIONS_BYTES = 4000 };
// With less zero page than this, each copy of the code is so much larger that the voices share all they can.
enum { SHARING_ZERO_PAGE = 32 };

// How much more code the effects' player of notes has than that of records, and how many bytes more in all a
// goal would pay for the quicker one.
enum { NOTES_CODE_BYTES = 250 };
static const int RECORDS_PRICES[] = {[CT_BALANCED] = 1000, [CT_FOR_SIZE] = 0, [CT_FOR_SPEED] = 4000};

// What a goal lets ties add to the data: these bytes, and a share of it.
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

int ct_nes_bank_bytes(const ct_nes_bank *volume) {
    int bytes = (int)volume->dpcm_events->len * DPCM_EVENT_BYTES + (int)volume->cues->len;
    if (ct_nes_bank_count_events(volume, CT_NEW_RATE))
        bytes += NEW_RATE_ROOM;
    if (volume->record_bytes)
        return bytes + volume->record_bytes + RECORDS_CODE_ROOM;
    bytes += volume->program.bytes + volume->code_room;
    if (volume->of_effects)
        return bytes;
    int lane_bytes = volume->input.has_ready_notes ? READY_NOTE_BYTES : 2;
    bytes += volume->input.part_count * (lane_bytes * volume->input.lanes + 2);
    return bytes + (volume->has_all_regions ? ct_nes_most_rooms_bytes(volume) : 0);
}

// The first lane is also needed to end a part.
static bool is_unused(const ct_nes_bank *volume, int lane, bool in_bank) {
    const ct_pack_input *input = &volume->input;
    for (const ct_part *part = input->parts; part < input->parts + input->part_count; part++) {
        if (volume->of_effects ? part->steps[lane] != NULL
                               : !volume->unrolled || (!lane && part->loop_start < 0))
            return false;
        for (const ct_step *step = part->steps[lane]; step && step < part->steps[lane] + part->frames; step++)
            if (!(step->flags & CT_STEP_SILENT) || step->action_count || (part->continues && in_bank))
                return false;
    }
    return true;
}

static bool has_busy_pitch(const ct_nes_bank *volume, int lane) {
    int64_t ticks = 0, moves = 0;
    for (const ct_part *part = volume->parts; part < volume->parts + volume->input.part_count; part++) {
        const ct_step *steps = part->steps[lane];
        ticks += part->frames;
        for (int tick = 1; tick < part->frames; tick++)
            moves += steps[tick].pitch != steps[tick - 1].pitch && !steps[tick].flags;
    }
    return moves * TICKS_A_PITCH_STEP >= ticks;
}

// The noise's pitch takes so little code that it is never shared.
static void share_code(ct_nes_bank *volume, ct_sharing sharing) {
    enum { ALL_TONES = (1 << CT_APU_TONES) - 1 };
    volume->own_starts = volume->unrolled && sharing == CT_SHARE_NOTHING ? ALL_TONES : 0;
    volume->own_pitches = !volume->unrolled || sharing >= CT_SHARE_STARTS ? ALL_TONES : 1 << CT_NOISE;
    for (int lane = 0; volume->unrolled && sharing == CT_SHARE_WHAT_IS_RARE && lane < CT_APU_TONES; lane++)
        volume->own_pitches |= has_busy_pitch(volume, lane) << ct_nes_voice_of_lane(lane);
}

void ct_nes_bank_suit_limit(ct_nes_bank *volume, ct_sharing sharing) {
    volume->program.tied_bytes = volume->options.max_bytes;
    share_code(volume, volume->may_own_starts ? sharing : MIN(sharing, CT_SHARE_STARTS));
}

static void weigh_records(ct_nes_bank *volume, ct_goal goal, int room) {
    g_autoptr(GString) source = g_string_new(NULL);
    ct_records_size size = {0};
    if (ct_nes_records_can_play(volume))
        size = ct_nes_write_records(source, volume, true);
    volume->record_bytes = size.bytes;
    volume->records_jump = size.has_jumps;
    if (volume->record_bytes > volume->program.bytes + NOTES_CODE_BYTES + RECORDS_PRICES[goal] ||
        ct_nes_bank_bytes(volume) > room)
        volume->record_bytes = 0;
}

static int stack_frames(const ct_nes_bank *volume, const ct_nes_bank_setting *setting, int wide_pools) {
    int event_lanes = volume->input.lanes - CT_APU_TONES;
    int used = FIXED_RAM + wide_pools * WIDE_POOL_RAM + event_lanes * EVENT_LANE_RAM + volume->uses_clocks +
               (volume->cues->len > 0) + setting->in_bank * BANK_RAM + volume->has_joins * JOIN_RAM +
               volume->has_flow * FLOW_RAM + ct_nes_bank_loops_samples(volume) * SAMPLE_LOOP_RAM;
    int budget =
        setting->mixer_ram ? MIN(MUSIC_RAM_BUDGET, MIXER_RAM_BUDGET - setting->mixer_ram) : MUSIC_RAM_BUDGET;
    return volume->of_effects ? 0 : MAX(budget - used, 0) / CALL_FRAME_RAM;
}

// Songs together can need wide pools that none needs alone. To pay for those with the stack would make every
// song larger than it is apart.
static bool shares_pools(const ct_nes_bank *volume, const ct_nes_bank_setting *setting) {
    const ct_span *spans = &g_array_index(volume->spans, ct_span, 0);
    return !setting->in_bank && spans[0].track != spans[volume->spans->len - 1].track;
}

static int code_room(const ct_nes_bank *volume, const ct_nes_bank_setting *setting) {
    int bytes = volume->unrolled ? UNROLLED_CODE_ROOM : LOOPED_CODE_ROOM;
    bytes += volume->may_own_starts * OWN_STARTS_ROOM + volume->quick * QUICK_ROOM;
    bytes += volume->input.has_ready_notes * READY_NOTES_ROOM;
    return setting->zero_page_bytes < CT_USUAL_ZERO_PAGE ? bytes + bytes * RAM_GROWTH_PERCENT / 100 : bytes;
}

// What ends a song, and what the hardware is told at a note's start, cannot be done a tick early.
static bool may_lead(const ct_nes_bank *volume, int lane, bool keeps_level) {
    for (const ct_part *part = volume->parts; part < volume->parts + volume->input.part_count; part++) {
        if (!lane && part->loop_start < 0)
            return false;
        for (const ct_step *step = part->steps[lane]; step < part->steps[lane] + part->frames; step++)
            if (step->action_count || (keeps_level && step->timbre != volume->parts->steps[lane]->timbre))
                return false;
    }
    return !volume->input.unused[lane];
}

static ct_sharing usual_sharing(const ct_nes_bank *volume, const ct_nes_bank_setting *setting) {
    bool has_room = volume->may_own_starts;
    if (setting->goal == CT_FOR_SPEED || setting->is_slow)
        return has_room ? CT_SHARE_NOTHING : CT_SHARE_STARTS;
    if (setting->zero_page_bytes < SHARING_ZERO_PAGE)
        return CT_SHARE_ALL;
    int least_bytes = volume->has_all_regions ? OWN_STARTS_REGIONS_BYTES : OWN_STARTS_BYTES;
    return has_room && volume->program.bytes >= least_bytes ? CT_SHARE_NOTHING : CT_SHARE_WHAT_IS_RARE;
}

bool ct_nes_bank_pack(ct_nes_bank *volume, const ct_nes_bank_setting *setting) {
    ct_goal goal = setting->goal;
    volume->unrolled = goal != CT_FOR_SIZE && !volume->of_effects;
    volume->input.delayable_lanes = volume->unrolled ? CT_APU_TONES + volume->uses_dpcm : 0;
    volume->input.has_ready_notes = volume->unrolled && (setting->in_bank || volume->has_joins);
    volume->may_own_starts =
        volume->unrolled && !setting->is_tight && setting->room > 2 * (UNROLLED_CODE_ROOM + OWN_STARTS_ROOM);
    volume->quick = volume->may_own_starts && goal == CT_FOR_SPEED;
    volume->code_room = code_room(volume, setting);
    for (int lane = 0; lane < CT_APU_TONES; lane++) {
        volume->input.unused[lane] = is_unused(volume, lane, setting->in_bank);
        volume->input.may_lead[lane] = setting->defers && volume->unrolled && !volume->has_joins &&
                                       may_lead(volume, lane, setting->mixer_ram > 0);
    }
    volume->options = (ct_pack_options){
        .format = &ct_nes_format,
        .goal = goal,
        .stack_frames = stack_frames(volume, setting, 0),
        .frames_with_wide_pools = {stack_frames(volume, setting, 1), stack_frames(volume, setting, 2)},
        .least_frame_saving = shares_pools(volume, setting) ? LEAST_FRAME_SAVING : 0,
        .max_bytes = setting->room - ct_nes_bank_bytes(volume),
        .progress = setting->progress};
    int most_bytes = volume->options.max_bytes;
    if (setting->is_slow && setting->in_bank)
        volume->options.max_bytes -= most_bytes / 2;
    bool fits = ct_pack(&volume->program, &volume->input, &volume->options);
    volume->options.max_bytes = most_bytes;
    int growth = TIED_BYTES + volume->program.bytes * TIED_PERCENTS[goal] / 100;
    volume->program.tied_bytes = setting->is_slow ? most_bytes : volume->program.bytes + growth;
    share_code(volume, usual_sharing(volume, setting));
    if (fits && volume->of_effects)
        weigh_records(volume, goal, setting->room);
    else if (fits && volume->has_all_regions)
        ct_nes_choose_rooms(volume, (ct_pair_cost){0}, 0);
    return fits;
}

bool ct_nes_bank_flatten_peaks(ct_nes_bank *volume, int *const *cycles, int budget, bool may_add_data) {
    g_autofree const int **measured = g_new(const int *, volume->spans->len);
    for (guint part = 0; part < volume->spans->len; part++) {
        ct_span span = g_array_index(volume->spans, ct_span, part);
        measured[part] = cycles[span.track] + span.from;
    }
    return (may_add_data ? ct_flatten_peaks : ct_retime_lanes)(&volume->program, &volume->input,
                                                               &volume->options, measured, budget);
}

int ct_nes_bank_stream_offset(const ct_nes_bank *volume, int part, int lane) {
    return ct_stream_offset(&volume->program.phrases, part * volume->input.lanes + lane);
}

int ct_nes_bank_lane_depth(const ct_nes_bank *volume, int lane) {
    const GArray *depths = volume->program.phrases.depths;
    int depth = 0;
    for (guint stream = lane; stream < depths->len; stream += volume->input.lanes)
        depth = MAX(depth, g_array_index(depths, int, stream));
    return depth;
}

int ct_nes_bank_stack_frames(const ct_nes_bank *volume) {
    int frames = 0;
    for (int lane = 0; lane < volume->input.lanes; lane++)
        frames += ct_nes_bank_lane_depth(volume, lane);
    return frames;
}
