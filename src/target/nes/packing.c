// Packs a volume, with the kind of player that suits the goal and the room.
#include "target/nes/packing.h"

#include "pack/encode.h"
#include "pack/peaks.h"
#include "target/nes/records.h"

// The driver's RAM and stack stay within this, which decides how deep calls may nest.
enum { RAM_BUDGET = 128, FIXED_RAM = 89, CPU_STACK = 6, EVENT_LANE_RAM = 6, CALL_FRAME_RAM = 3 };
enum { BANK_RAM = 2, JOIN_RAM = 2, FLOW_RAM = 7, SAMPLE_LOOP_RAM = 4 };
enum { DPCM_EVENT_BYTES = 5, EFFECT_HEADER_BYTES = 6 };
// With less data than this, the code is so much of the ROM that the pulses had better share theirs. Not so
// with joins or hardware restarts, whose frames tend to be over budget as it is.
enum { PAIRED_BYTES = 3000 };

// More than the driver's code and the tables that are not counted otherwise.
enum { LOOPED_DRIVER_ROOM = 950, UNROLLED_DRIVER_ROOM = 2000, QUICK_ROOM = 800, SMALL_ZERO_PAGE_ROOM = 170 };
enum { RECORDS_DRIVER_ROOM = 350 };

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
    .pitch_wait_frames = 29,
    .offset_limit = 32,
    .arpeggio_limit = 32,
    .delta_limit = 32,
    .loop_bytes = 32,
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
    .delay_cycles = 36,
    .start_cycles = 12,
    .guards_returns = true,
};

static int player_bytes(const ct_volume *volume) {
    if (volume->record_bytes)
        return volume->record_bytes + RECORDS_DRIVER_ROOM;
    return volume->program.bytes + (volume->unrolled ? UNROLLED_DRIVER_ROOM : LOOPED_DRIVER_ROOM) +
           volume->quick * QUICK_ROOM + volume->small_zero_page * SMALL_ZERO_PAGE_ROOM;
}

int ct_volume_bytes(const ct_volume *volume) {
    int header_bytes = volume->of_effects ? EFFECT_HEADER_BYTES : 2 * (volume->score.lanes + 1);
    return player_bytes(volume) + volume->score.part_count * header_bytes +
           (int)volume->dpcm_events->len * DPCM_EVENT_BYTES + (int)volume->cues->len;
}

// The first lane is also needed to end a part.
static bool is_unused(const ct_volume *volume, int lane, bool in_bank) {
    const ct_score *score = &volume->score;
    for (const ct_part *part = score->parts; part < score->parts + score->part_count; part++) {
        if (volume->of_effects ? part->steps[lane] != NULL
                               : !volume->unrolled || (!lane && part->loop_start < 0))
            return false;
        for (const ct_step *step = part->steps[lane]; step && step < part->steps[lane] + part->frames; step++)
            if (!(step->flags & CT_STEP_SILENT) || step->action_count || (part->continues && in_bank))
                return false;
    }
    return true;
}

// The pulses can share their code, for about 35 cycles a frame.
static void pair_pulses(ct_volume *volume, bool wanted) {
    int pulse_1 = ct_volume_lane_of_voice(volume, CT_PULSE1);
    bool has_both = !volume->score.unused[pulse_1] && !volume->score.unused[pulse_1 - 1];
    volume->score.paired_lane = wanted && volume->unrolled && has_both ? pulse_1 : 0;
}

void ct_volume_suit_limit(ct_volume *volume, bool pairs) {
    volume->program.tied_bytes = volume->options.max_bytes;
    pair_pulses(volume, pairs);
}

static void weigh_records(ct_volume *volume, ct_goal goal, int room) {
    g_autoptr(GString) source = g_string_new(NULL);
    volume->record_bytes = ct_nes_records_can_play(volume) ? ct_nes_write_records(source, volume) : 0;
    if (volume->record_bytes > volume->program.bytes + NOTES_CODE_BYTES + RECORDS_PRICES[goal] ||
        ct_volume_bytes(volume) > room)
        volume->record_bytes = 0;
}

bool ct_volume_pack(ct_volume *volume, ct_goal goal, int room, bool in_bank, ct_progress progress) {
    int event_lanes = volume->score.lanes - CT_NES_TONES;
    int spare_ram = RAM_BUDGET - FIXED_RAM - CPU_STACK - (volume->score.part_count > 1) -
                    event_lanes * EVENT_LANE_RAM - volume->uses_clocks - (volume->cues->len > 0) -
                    in_bank * BANK_RAM - volume->has_joins * JOIN_RAM - volume->has_flow * FLOW_RAM -
                    ct_volume_loops_samples(volume) * SAMPLE_LOOP_RAM;
    volume->unrolled = goal != CT_FOR_SIZE && !volume->of_effects;
    volume->score.delayable_lanes = volume->unrolled ? CT_NES_TONES + volume->uses_dpcm : 0;
    volume->quick =
        volume->unrolled && goal == CT_FOR_SPEED && room > 2 * (UNROLLED_DRIVER_ROOM + QUICK_ROOM);
    for (int lane = 0; lane < CT_NES_TONES; lane++)
        volume->score.unused[lane] = is_unused(volume, lane, in_bank);
    volume->options =
        (ct_pack_options){&ct_nes_format, goal, volume->of_effects ? 0 : spare_ram / CALL_FRAME_RAM,
                          room - ct_volume_bytes(volume), progress};
    bool fits = ct_pack(&volume->program, &volume->score, &volume->options);
    int growth = TIED_BYTES + volume->program.bytes * TIED_PERCENTS[goal] / 100;
    volume->program.tied_bytes = volume->program.bytes + growth;
    bool is_dear = volume->has_flow || volume->actions;
    pair_pulses(volume, goal == CT_BALANCED && !is_dear && volume->program.bytes < PAIRED_BYTES);
    if (fits && volume->of_effects)
        weigh_records(volume, goal, room);
    return fits;
}

bool ct_volume_flatten_peaks(ct_volume *volume, int *const *cycles, int budget) {
    g_autofree const int **measured = g_new(const int *, volume->spans->len);
    for (guint part = 0; part < volume->spans->len; part++) {
        ct_span span = g_array_index(volume->spans, ct_span, part);
        measured[part] = cycles[span.track] + span.from;
    }
    return ct_flatten_peaks(&volume->program, &volume->score, &volume->options, measured, budget);
}

int ct_volume_stream_offset(const ct_volume *volume, int part, int lane) {
    return ct_stream_offset(&volume->program.phrases, part * volume->score.lanes + lane);
}

int ct_volume_lane_depth(const ct_volume *volume, int lane) {
    const GArray *depths = volume->program.phrases.depths;
    int depth = 0;
    for (guint stream = lane; stream < depths->len; stream += volume->score.lanes)
        depth = MAX(depth, g_array_index(depths, int, stream));
    return depth;
}
