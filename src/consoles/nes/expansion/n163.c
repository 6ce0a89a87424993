// Lowers the N163 for drivers/nes/n163.s.
//
// A timbre is a row of the driver's tables: a wave at a place, and the number of voices. The chip's pitch has
// 18 bits and a step's 16. Trackers leave the lowest two at 0, and move in units of 16. For such *coarse*
// pitches a step has the top 14 bits below the next two, so that a vibrato or a slide takes small steps. Any
// other pitch leaves its top two bits to the timbre.
#include "consoles/nes/expansion/expansion.h"

#include "consoles/nes/emit/cc65.h"
#include "consoles/nes/expansion/n163_waves.h"
#include "pack/encode.h"

#include <math.h>

enum { COARSE_UNIT = 4, TRACKER_UNIT = 16 };
// From this pitch up, a tracker's unit is within 4 cents.
enum { LEAST_ROUGH_PITCH = 4096 };
// Up to this, a pitch has 16 bits in any region.
enum { MOST_LOW_PITCH = 60000 };
// A row is a place, and these. A command is the flags of a cell, and above them the sample to go on from.
enum { HIGH_BITS_SHIFT = 16, COUNT_SHIFT = 24 };
enum { SETS_LOW = 1, SETS_MIDDLE = 2, SETS_SAMPLE = 4 };

// The chip's aim is for so many voices, and each further one adds to it.
enum { AIMED_VOICES = 4, VOICE_CYCLES = 350 };

enum { VOICE, LOADER };

static const ct_nes_kind KINDS[] = {
    [VOICE] = {"n163_voice", 0, CT_N163_VOICES, .law = CT_NES_FREQUENCY, .max_pitch = CT_N163_MAX_PITCH,
               .registers = {0xF8, 0xF0, 0xE8, 0xE0, 0xD8, 0xD0, 0xC8, 0xC0}, .scale = ct_nes_scale_nibble},
    [LOADER] = {"n163_loader", 0, 1, .is_shared = true, .loud_bits = UINT8_MAX}};

// What the soundtrack's cells have between them.
typedef struct {
    int least_voices, most_voices;
    bool is_fine; // some pitch is not coarse
    bool is_high; // some needs more than 16 bits, or may at 50 Hz
} census;

static void count_cell(void *context, ct_cell *cell) {
    census *c = context;
    if (!cell->flags)
        return;
    c->least_voices = MIN(c->least_voices, cell->unit);
    c->most_voices = MAX(c->most_voices, cell->unit);
    c->is_fine |= cell->pitch % COARSE_UNIT != 0;
    c->is_high |= cell->pitch > MOST_LOW_PITCH;
}

static census take_census(const ct_soundtrack *soundtrack) {
    census c = {CT_N163_VOICES, .most_voices = 1};
    ct_nes_change_cells((ct_soundtrack *)soundtrack, &ct_n163_chip, count_cell, &c);
    return c;
}

static void set_voices(void *count, ct_cell *cell) {
    if (!cell->flags)
        return;
    cell->pitch = MIN(cell->pitch * *(int *)count / cell->unit, CT_N163_MAX_PITCH);
    cell->unit = *(int *)count;
}

static void round_pitch(void *context, ct_cell *cell) {
    (void)context;
    int unit = cell->pitch >= LEAST_ROUGH_PITCH ? TRACKER_UNIT : COARSE_UNIT;
    cell->pitch = MIN(cell->pitch + unit / 2, CT_N163_MAX_PITCH) / unit * unit;
}

// A source's wave may run on into the registers, which the driver needs. Its end is then left out.
static void cut_long_waves(ct_soundtrack *soundtrack, int room, ct_diags *diags) {
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        const ct_song *song = ct_soundtrack_track(soundtrack, track);
        int first = ct_nes_column(song, &ct_n163_chip, 0);
        bool warned = false;
        for (int at = 0; first >= 0 && at < ct_timeline_frames(&song->timeline) * CT_N163_VOICES; at++) {
            int frame = at / CT_N163_VOICES, voice = first + at % CT_N163_VOICES;
            ct_cell *cell = ct_timeline_cell(&song->timeline, frame, voice);
            size_t samples = 0;
            const uint8_t *bytes = g_bytes_get_data(soundtrack->patches->pdata[cell->patch], &samples);
            if ((int)samples <= room)
                continue;
            ct_diags_set_file(diags, song->file);
            ct_warn_once(
                diags, &warned, song,
                (ct_loss){
                    "writes",
                    "a wave is longer than the N163 has room for beside its voices, so its end is left out",
                    frame, ct_song_voice(song, voice)->name});
            cell->patch = ct_soundtrack_add_patch(soundtrack, bytes, room);
            cell->pitch = cell->pitch * room / (int)samples;
            cell->length %= room;
        }
    }
}

// An effect plays with as many voices as the song does, so then all tracks take the most that any has.
// Pitches that this or another region has changed are rounded to be coarse again. So are those that the
// driver retunes.
static void fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags) {
    census before = take_census(soundtrack);
    cut_long_waves(soundtrack, ct_n163_room(before.most_voices), diags);
    bool has_effects = false;
    for (guint number = 0; number < soundtrack->effects->len; number++)
        has_effects |= ct_song_find_chip(soundtrack->effects->pdata[number], &ct_n163_chip) != NULL;
    bool changes_voices = has_effects && before.least_voices < before.most_voices;
    if (changes_voices)
        ct_nes_change_cells(soundtrack, &ct_n163_chip, set_voices, &before.most_voices);
    if ((changes_voices || options->region_choice != CT_REGION_OF_INPUTS) && take_census(soundtrack).is_fine)
        ct_nes_change_cells(soundtrack, &ct_n163_chip, round_pitch, NULL);
}

typedef struct {
    ct_nes_expansion *expansion;
    census census;
    ct_n163_waves waves;
    GArray *rows, *commands; // of guint32
} lowering;

static ct_step make_step(void *context, const ct_cell *cell) {
    lowering *l = context;
    if (!cell->flags)
        return CT_NES_SILENCE;
    guint32 command = cell->flags & CT_RESTART ? SETS_SAMPLE | cell->length << 8 : 0;
    command |= cell->flags & CT_N163_NEW_PHASE_LOW ? SETS_LOW : 0;
    command |= cell->flags & CT_N163_NEW_PHASE_MIDDLE ? SETS_MIDDLE : 0;
    return (ct_step){l->census.is_fine ? cell->pitch : cell->pitch / COARSE_UNIT, cell->level,
                     .command = ct_nes_intern(l->commands, command)};
}

static void set_timbres(lowering *l, int track, int voice, ct_step *steps) {
    const ct_song *song = ct_soundtrack_track(l->expansion->soundtrack, track);
    const uint16_t *places = l->waves.used->pdata[track];
    int column = ct_nes_column(song, &ct_n163_chip, voice), timbre = 0;
    guint32 last = 0;
    for (int frame = 0; column >= 0 && frame < ct_timeline_frames(&song->timeline); frame++) {
        const ct_cell *cell = ct_timeline_cell(&song->timeline, frame, column);
        if (!cell->flags)
            continue;
        guint32 row = places[frame * CT_N163_VOICES + voice] | (guint32)cell->unit << COUNT_SHIFT;
        row |= l->census.is_fine ? cell->pitch >> 16 << HIGH_BITS_SHIFT : 0;
        if (row != last)
            timbre = ct_nes_intern(l->rows, row);
        steps[frame].timbre = timbre;
        last = row;
    }
}

static uint16_t rotated(uint16_t pitch) {
    return (uint16_t)(pitch >> 2 | pitch << 14);
}

static void rotate_pitches(const ct_nes_expansion *x, ct_nes_group *group) {
    for (int note = 0; note < CT_SCALE_NOTES; note++)
        group->scale[note] = rotated(group->scale[note]);
    for (int lane = group->first; lane < group->first + group->count; lane++) {
        for (int track = 0; track < ct_soundtrack_tracks(x->soundtrack); track++) {
            ct_step *steps = x->lanes[lane].steps[track];
            int frames = ct_timeline_frames(&ct_soundtrack_track(x->soundtrack, track)->timeline);
            for (int frame = 0; frame < frames; frame++)
                steps[frame].pitch = rotated(steps[frame].pitch);
        }
    }
}

static ct_n163_place place_of_row(const lowering *l, guint row) {
    return g_array_index(l->waves.places, ct_n163_place, g_array_index(l->rows, guint32, row) & UINT16_MAX);
}

static void add_rows(const lowering *l, const ct_nes_group *group) {
    uint8_t starts[UINT8_MAX], lengths[UINT8_MAX], counts[UINT8_MAX];
    for (guint row = 0; row < l->rows->len; row++) {
        guint32 value = g_array_index(l->rows, guint32, row);
        starts[row] = 2 * place_of_row(l, row).start;
        lengths[row] =
            (CT_N163_MAX_SAMPLES - 2 * place_of_row(l, row).bytes) | (value >> HIGH_BITS_SHIFT & 3);
        counts[row] = ((value >> COUNT_SHIFT) - 1) << 4;
    }
    ct_nes_add_table(l->expansion, "ct_n163_starts", starts, l->rows->len);
    bool varies = l->rows->len && memcmp(lengths, lengths + 1, l->rows->len - 1) != 0;
    ct_nes_add_symbol(l->expansion, "CT_N163_LENGTH", varies || !l->rows->len ? -1 : lengths[0]);
    if (varies)
        ct_nes_add_table(l->expansion, "ct_n163_lengths", lengths, l->rows->len);
    if (varies && !l->census.is_fine && l->census.is_high)
        ct_nes_add_chip_state(l->expansion, group);
    if (l->census.least_voices < l->census.most_voices)
        ct_nes_add_table(l->expansion, "ct_n163_counts", counts, l->rows->len);
}

// ct_init copies all of them to the chip.
static void add_resident_waves(const lowering *l) {
    uint8_t memory[CT_N163_RAM_BYTES] = {0};
    int end = 0;
    for (guint row = 0; row < l->rows->len; row++) {
        ct_n163_place place = place_of_row(l, row);
        for (int index = 0; index < place.bytes; index++)
            memory[place.start + index] = ct_n163_wave_byte(l->expansion->soundtrack, place.patch, index);
        end = MAX(end, place.start + place.bytes);
    }
    ct_nes_add_table(l->expansion, "ct_n163_waves", memory, end);
    ct_nes_add_symbol(l->expansion, "CT_N163_RESIDENT", end);
}

// The driver notes what each *slot* holds: each different stretch of the memory that is a place.
static void add_slots(const lowering *l) {
    g_autoptr(GArray) slots = CT_ARRAY_OF(guint32);
    uint8_t numbers[UINT8_MAX], taken[CT_N163_RAM_BYTES] = {0};
    int longest = 0;
    bool overlap = false;
    for (guint row = 0; row < l->rows->len; row++) {
        ct_n163_place place = place_of_row(l, row);
        numbers[row] = ct_nes_intern(slots, place.start | (place.start + place.bytes) << 8);
        longest = MAX(longest, place.bytes);
        for (int at = place.start; at < place.start + place.bytes; at++) {
            overlap |= taken[at] && taken[at] != numbers[row] + 1;
            taken[at] = numbers[row] + 1;
        }
    }
    ct_nes_add_table(l->expansion, "ct_n163_slots", numbers, l->rows->len);
    ct_nes_add_column(l->expansion, "ct_n163_slot_starts", slots, 0);
    if (overlap)
        ct_nes_add_column(l->expansion, "ct_n163_slot_ends", slots, 1);
    ct_nes_add_variable(l->expansion, "ct_n163_loaded", (int)slots->len,
                        "the timbre whose wave each slot holds");
    ct_nes_add_symbol(l->expansion, "CT_N163_RESIDENT", 0);
    ct_nes_add_symbol(l->expansion, "CT_N163_SLOTS", (int)slots->len);
    ct_nes_add_symbol(l->expansion, "CT_N163_OVERLAP", overlap);
    ct_nes_add_symbol(l->expansion, "CT_N163_LONGEST", longest);
}

// Each wave is stored once, from its end back, as the driver counts down.
static void add_waves(const lowering *l) {
    ct_nes_expansion *x = l->expansion;
    g_autoptr(GArray) patches = CT_ARRAY_OF(guint32);
    for (guint row = 0; row < l->rows->len; row++) {
        ct_n163_place place = place_of_row(l, row);
        guint known = patches->len;
        g_autofree char *label = g_strdup_printf("ct_n163_wave_%d", ct_nes_intern(patches, place.patch));
        uint8_t bytes[CT_N163_RAM_BYTES];
        for (int index = 0; index < place.bytes; index++)
            bytes[place.bytes - 1 - index] = ct_n163_wave_byte(x->soundtrack, place.patch, index);
        if (patches->len > known)
            ct_nes_add_table(x, label, bytes, place.bytes);
        g_string_append_printf(x->tables, "ct_n163_row_%u = %s\n", row, label);
    }
    ct_ca65_addresses(x->tables, "ct_n163_waves", "ct_n163_row_", (int)l->rows->len);
    x->fixed_bytes += 2 * (int)l->rows->len;
}

static ct_n163_preloads plan_preloads(const lowering *l, const ct_nes_group *group, int song) {
    const ct_timeline *timeline = &ct_soundtrack_song(l->expansion->soundtrack, song)->timeline;
    ct_n163_place places[UINT8_MAX];
    for (guint row = 0; row < l->rows->len; row++)
        places[row] = place_of_row(l, row);
    size_t count = (size_t)ct_timeline_frames(timeline) * CT_N163_VOICES;
    g_autofree int *rows = memset(g_new(int, count), -1, count * sizeof *rows);
    for (int number = group->first; number < group->first + group->count; number++) {
        const ct_nes_lane *lane = &l->expansion->lanes[number];
        for (int frame = 0; frame < ct_timeline_frames(timeline); frame++)
            if (ct_step_sounds(&lane->steps[song][frame]))
                rows[frame * CT_N163_VOICES + lane->voice] = lane->steps[song][frame].timbre;
    }
    return ct_n163_plan_preloads(timeline, rows, places, l->waves.shared_bytes);
}

// Each song has a list of the timbres whose waves it starts with. Later loads are levels of one tick on a
// lane of their own. Both give 1 + the timbre as the driver keeps it.
static void add_preloads(const lowering *l, const ct_nes_group *group) {
    ct_nes_expansion *x = l->expansion;
    ct_step **steps = ct_nes_make_steps(x, 0, NULL, NULL);
    g_autoptr(GByteArray) lists = g_byte_array_new(), starts = g_byte_array_new();
    g_byte_array_append(lists, &(uint8_t){0}, 1);
    for (int song = 0; !l->waves.is_resident && song < (int)x->soundtrack->songs->len; song++) {
        ct_n163_preloads plan = plan_preloads(l, group, song);
        bool has_room = lists->len + plan.at_start->len < UINT8_MAX;
        g_byte_array_append(starts, &(uint8_t){has_room ? lists->len : 0}, 1);
        for (guint i = 0; has_room && i <= plan.at_start->len; i++)
            g_byte_array_append(lists,
                                &(uint8_t){i < plan.at_start->len
                                               ? ct_timbre_byte(g_array_index(plan.at_start, int, i)) + 1
                                               : 0},
                                1);
        for (int frame = 0; frame < ct_timeline_frames(&ct_soundtrack_song(x->soundtrack, song)->timeline);
             frame++) {
            int level = ct_timbre_byte(MAX(plan.by_frame[frame] - 1, 0)) + 1;
            if (plan.by_frame[frame])
                steps[song][frame] =
                    (ct_step){.volume = level & 15, .timbre = level >> 4, .mark = CT_MARK_NOTE};
        }
        g_array_unref(plan.at_start);
        g_free(plan.by_frame);
    }
    ct_nes_add_kind(x, &KINDS[LOADER], &steps);
    if (starts->len) {
        x->prepared_chips |= CT_N163_BIT;
        ct_nes_add_table(x, "ct_n163_first_waves", lists->data, lists->len);
        ct_nes_add_table(x, "ct_n163_song_waves", starts->data, starts->len);
    }
}

static void add_driver_parts(const lowering *l, const ct_nes_group *group) {
    ct_nes_expansion *x = l->expansion;
    bool count_varies = l->census.least_voices < l->census.most_voices;
    add_rows(l, group);
    add_preloads(l, group);
    x->aim_cycles += group ? MAX(group->count - AIMED_VOICES, 0) * VOICE_CYCLES : 0;
    if (l->waves.is_resident) {
        add_resident_waves(l);
    } else {
        add_slots(l);
        add_waves(l);
    }
    if (ct_nes_highest_command(x, group)) {
        ct_nes_add_column(x, "ct_n163_phase_flags", l->commands, 0);
        ct_nes_add_column(x, "ct_n163_phases", l->commands, 1);
    }
    ct_nes_add_symbol(x, "CT_N163_IS_COARSE", !l->census.is_fine);
    ct_nes_add_symbol(x, "CT_N163_COUNT", l->census.most_voices);
    ct_nes_add_symbol(x, "CT_N163_COUNT_VARIES", count_varies);
    ct_nes_add_symbol(x, "CT_N163_GUARDS", x->is_for_game);
    ct_nes_add_symbol(x, "CT_N163_IS_HIGH", !l->census.is_fine && l->census.is_high);
    ct_nes_add_lane_variable(x, group, "ct_n163_timbre", "the one that the N163's voice has");
    ct_nes_add_variable(x, "ct_n163_count", count_varies, "of its voices, above the first one's volume");
}

static bool lower(ct_nes_expansion *x, ct_diags *diags) {
    g_autoptr(GArray) rows = CT_ARRAY_OF(guint32), commands = CT_ARRAY_OF(guint32);
    lowering l = {x, take_census(x->soundtrack), .rows = rows, .commands = commands};
    bool fine = ct_n163_place_waves(&l.waves, x->soundtrack, ct_n163_room(l.census.most_voices) / 2, diags) &&
                ct_nes_check_count(x, (int)l.waves.places->len, "waves", diags);
    if (fine) {
        ct_nes_intern(commands, 0);
        ct_nes_intern(commands, SETS_LOW | SETS_MIDDLE | SETS_SAMPLE); // CT_NES_RESTART
        ct_step **steps[CT_N163_VOICES];
        for (int voice = 0; voice < CT_N163_VOICES; voice++) {
            steps[voice] = ct_nes_make_steps(x, voice, make_step, &l);
            for (int track = 0; track < ct_soundtrack_tracks(x->soundtrack); track++)
                set_timbres(&l, track, voice, steps[voice][track]);
        }
        ct_nes_group *group = ct_nes_add_kind(x, &KINDS[VOICE], steps);
        fine = ct_nes_check_count(x, (int)rows->len, "waves", diags) &&
               ct_nes_check_count(x, (int)commands->len, "phases", diags);
        if (fine)
            add_driver_parts(&l, group);
        if (group && !l.census.is_fine)
            rotate_pitches(x, group);
    }
    ct_n163_waves_clear(&l.waves);
    return fine;
}

const ct_nes_chip ct_nes_n163 = {
    &ct_n163_chip,      "n163",     KINDS,         G_N_ELEMENTS(KINDS), .code_bound = 640,
    .aim_cycles = 1200, .fit = fit, .lower = lower};
