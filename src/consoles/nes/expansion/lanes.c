// Lowers each chip in turn, and has what the chips' files share for that. See expansion.h.
#include "consoles/nes/expansion/expansion.h"

#include "consoles/nes/emit/cc65.h"
#include "consoles/nes/lower/fit.h"
#include "consoles/nes/lower/lower.h"
#include "pack/encode.h"

const ct_nes_chip *const CT_NES_CHIPS[CT_EXPANSION_CHIPS] = {&ct_nes_vrc6, &ct_nes_vrc7, &ct_nes_fds,
                                                             &ct_nes_mmc5, &ct_nes_n163, &ct_nes_s5b};

// Upper bounds, in bytes, on drivers/nes/expansion.s and the macros in the calls, and on what each kind and
// each lane add to that.
enum { SHARED_CODE_BOUND = 200, KIND_CODE_BOUND = 30, LANE_BOUND = 4 };

static int count_tracks(const ct_nes_expansion *x) {
    return ct_soundtrack_tracks(x->soundtrack);
}

static const ct_song *track_at(const ct_nes_expansion *x, int track) {
    return ct_soundtrack_track(x->soundtrack, track);
}

static int count_frames(const ct_nes_expansion *x, int track) {
    return ct_timeline_frames(&track_at(x, track)->timeline);
}

static void free_steps(const ct_nes_expansion *x, ct_step **steps) {
    for (int track = 0; track < count_tracks(x); track++)
        g_free(steps[track]);
    g_free(steps);
}

bool ct_nes_lower_expansion(ct_nes_expansion *x, const ct_soundtrack *soundtrack, bool is_for_game,
                            ct_diags *diags) {
    *x = (ct_nes_expansion){soundtrack,
                            is_for_game,
                            ct_soundtrack_expansions(soundtrack),
                            .variables = CT_ARRAY_OF(ct_nes_chip_variable),
                            .symbols = g_string_new(NULL),
                            .tables = g_string_new(NULL)};
    for (int number = 0; number < CT_EXPANSION_CHIPS; number++) {
        if (!(x->chips >> number & 1))
            continue;
        x->chip = CT_NES_CHIPS[number];
        x->fixed_bytes += x->chip->code_bound;
        x->aim_cycles += x->chip->aim_cycles;
        if (!x->chip->lower(x, diags))
            return false;
    }
    if (x->count)
        x->fixed_bytes += SHARED_CODE_BOUND + x->group_count * KIND_CODE_BOUND + x->count * LANE_BOUND;
    return true;
}

void ct_nes_expansion_clear(ct_nes_expansion *x) {
    if (!x->variables)
        return;
    for (int lane = 0; lane < x->count; lane++)
        free_steps(x, x->lanes[lane].steps);
    g_array_unref(x->variables);
    g_string_free(x->symbols, true);
    g_string_free(x->tables, true);
    *x = (ct_nes_expansion){0};
}

static bool ever_sounds(const ct_step *steps, int frames) {
    for (int frame = 0; frame < frames; frame++)
        if (ct_step_sounds(&steps[frame]))
            return true;
    return false;
}

// What channels share is held for as long as any of them is.
int ct_nes_effect_lane_frames(const ct_nes_expansion *x, int lane, int track) {
    const ct_nes_lane *l = &x->lanes[lane];
    const ct_song *effect = track_at(x, track);
    int first = ct_nes_column(effect, l->chip->chip, 0), frames = 0;
    bool is_needed = ever_sounds(l->steps[track], count_frames(x, track));
    if (first < 0 || !(is_needed || l->chip->is_one_sound))
        return 0;
    for (int voice = 0; voice < l->chip->chip->channel_count; voice++)
        if (voice == l->voice || l->group->kind->is_shared || l->chip->is_one_sound)
            frames = MAX(frames, ct_nes_effect_voice_frames(&effect->timeline, first + voice));
    return frames;
}

// ---- Steps ----

ct_step **ct_nes_make_steps(const ct_nes_expansion *x, int voice, ct_nes_step_maker *make, void *context) {
    ct_step **steps = g_new(ct_step *, count_tracks(x));
    for (int track = 0; track < count_tracks(x); track++) {
        int column = make ? ct_nes_column(track_at(x, track), x->chip->chip, voice) : -1;
        steps[track] = g_new(ct_step, count_frames(x, track));
        for (int frame = 0; frame < count_frames(x, track); frame++) {
            ct_step *step = &steps[track][frame];
            *step = CT_NES_SILENCE;
            if (column < 0)
                continue;
            const ct_cell *cell = ct_timeline_cell(&track_at(x, track)->timeline, frame, column);
            *step = make(context, cell);
            step->mark = MAX(step->mark, cell->mark);
            step->note = cell->note;
        }
    }
    return steps;
}

static bool has_pitch(const ct_step *step) {
    return !(step->flags & (CT_STEP_SILENT | CT_NES_ANY_PITCH));
}

// Steps before the first pitch take that one.
static void fill_pitches(ct_step *steps, int frames) {
    int first = 0;
    while (first + 1 < frames && !has_pitch(&steps[first]))
        first++;
    ct_step last = steps[first];
    for (ct_step *step = steps; step < steps + frames; step++) {
        if (has_pitch(step))
            last = *step;
        if (step->flags & CT_NES_ANY_PITCH) {
            step->pitch = last.pitch;
            step->note = last.note;
        }
        step->flags &= ~CT_NES_ANY_PITCH;
    }
}

static void add_kind_symbol(ct_nes_expansion *x, const ct_nes_kind *kind, const char *suffix, int value) {
    g_autofree char *upper = g_ascii_strup(kind->name, -1);
    g_autofree char *name = g_strdup_printf("CT_%s_%s", upper, suffix);
    ct_nes_add_symbol(x, name, value);
}

ct_nes_group *ct_nes_add_kind(ct_nes_expansion *x, const ct_nes_kind *kind, ct_step ***steps) {
    ct_nes_group *group = &x->groups[x->group_count];
    *group = (ct_nes_group){kind, x->count, .count = 0};
    int voices = 0;
    for (int number = 0; number < kind->voices; number++) {
        for (int track = 0; track < count_tracks(x); track++) {
            voices |= ever_sounds(steps[number][track], count_frames(x, track)) << number;
            fill_pitches(steps[number][track], count_frames(x, track));
            ct_nes_fill_silent_timbres(steps[number][track], count_frames(x, track), kind->rest_timbre,
                                       kind->loud_bits);
        }
        if (voices >> number & 1)
            x->lanes[x->count++] = (ct_nes_lane){x->chip, group, kind->first_voice + number, steps[number]};
        else
            free_steps(x, steps[number]);
    }
    group->count = x->count - group->first;
    add_kind_symbol(x, kind, "VOICES", voices);
    add_kind_symbol(x, kind, "COUNT", group->count);
    add_kind_symbol(x, kind, "LANE", 4 * (CT_APU_TONES + group->first));
    add_kind_symbol(x, kind, "COMMANDS", ct_nes_highest_command(x, group));
    add_kind_symbol(x, kind, "TIMBRES", ct_timbre_byte(ct_nes_timbre_bits(x, group)));
    if (!group->count)
        return NULL;
    x->has_commands |= ct_nes_highest_command(x, group) > 0;
    x->group_count++;
    ct_nes_choose_scale(x, group);
    return group;
}

ct_nes_group *ct_nes_lower_kind(ct_nes_expansion *x, const ct_nes_kind *kind, ct_nes_step_maker *make,
                                void *context) {
    ct_step **steps[CT_NES_MAX_KIND_VOICES];
    for (int number = 0; number < kind->voices; number++)
        steps[number] = ct_nes_make_steps(x, kind->first_voice + number, make, context);
    return ct_nes_add_kind(x, kind, steps);
}

// Returns a step with the highest command of the group's, and every bit of their timbres.
static ct_step sum_up(const ct_nes_expansion *x, const ct_nes_group *group) {
    ct_step sum = {0};
    for (int lane = 0; group && lane < group->count; lane++) {
        for (int track = 0; track < count_tracks(x); track++) {
            const ct_step *steps = x->lanes[group->first + lane].steps[track];
            for (int frame = 0, frames = count_frames(x, track); frame < frames; frame++) {
                sum.command = MAX(sum.command, steps[frame].command);
                sum.timbre |= steps[frame].timbre;
            }
        }
    }
    return sum;
}

int ct_nes_highest_command(const ct_nes_expansion *x, const ct_nes_group *group) {
    return sum_up(x, group).command;
}

int ct_nes_timbre_bits(const ct_nes_expansion *x, const ct_nes_group *group) {
    return sum_up(x, group).timbre;
}

// ---- Settings ----

// Notes that are about to begin, or have just begun, count too, since their lanes
// may be reading ahead.
int ct_nes_count_work(const ct_timeline *timeline, int frame) {
    int work = frame ? 0 : G_MAXINT / 2;
    for (int voice = 0; frame && voice < timeline->voices; voice++) {
        const ct_cell *cell = ct_timeline_cell(timeline, frame, voice);
        work += ct_cells_sound_alike(cell, ct_timeline_cell(timeline, frame - 1, voice)) ? 0 : 2;
        work += cell->mark > CT_MARK_CHANGE ? 4 : 0;
        if (frame + 1 < ct_timeline_frames(timeline))
            work += ct_timeline_cell(timeline, frame + 1, voice)->mark > CT_MARK_CHANGE ? 2 : 0;
        for (int since = 1; since <= MIN(CT_MAX_DELAY, frame); since++)
            work += ct_timeline_cell(timeline, frame - since, voice)->mark > CT_MARK_CHANGE ? 1 : 0;
    }
    return work;
}

// Of the frames from `from` to `to`, the latest of those with the least work.
static int quietest_frame(const ct_timeline *timeline, int from, int to) {
    int best = to, least = ct_nes_count_work(timeline, to);
    for (int frame = to - 1; frame >= from && least; frame--) {
        int work = ct_nes_count_work(timeline, frame);
        if (work < least) {
            best = frame;
            least = work;
        }
    }
    return best;
}

// Sets each of the `values` that the track needs to true.
static void lower_setting(const ct_song *song, int column, ct_nes_setting_reader *read, void *context,
                          ct_step *steps, bool *values) {
    ct_step now = CT_NES_SILENCE;
    for (int frame = 0, free_from = 0, last = -1; frame < ct_timeline_frames(&song->timeline); frame++) {
        int value = read(context, ct_timeline_cell(&song->timeline, frame, column));
        steps[frame] = now;
        if (value >= 0 && value != last) {
            now = (ct_step){.volume = value & 15, .timbre = value >> 4};
            int start = quietest_frame(&song->timeline, free_from, frame);
            for (int ahead = start; ahead <= frame; ahead++)
                steps[ahead] = now;
            steps[start].mark = CT_MARK_NOTE;
            values[last = value] = true;
        }
        if (value >= 0)
            free_from = frame + 1;
    }
}

void ct_nes_lower_setting(ct_nes_expansion *x, const ct_nes_kind *kind, ct_nes_setting_reader *read,
                          void *context) {
    ct_step **steps = ct_nes_make_steps(x, 0, NULL, NULL);
    bool values[UINT8_MAX + 1] = {false};
    for (int track = 0; track < count_tracks(x); track++) {
        int column = ct_nes_column(track_at(x, track), x->chip->chip, 0);
        if (column >= 0)
            lower_setting(track_at(x, track), column, read, context, steps[track], values);
    }
    int count = 0, constant = -1;
    for (int value = 0; value <= UINT8_MAX; value++)
        if (values[value])
            constant = count++ ? -1 : value;
    if (count == 1) {
        free_steps(x, steps);
        steps = ct_nes_make_steps(x, 0, NULL, NULL);
    }
    ct_nes_add_kind(x, kind, &steps);
    add_kind_symbol(x, kind, "CONSTANT", constant);
}

typedef struct {
    int from, to;    // the voices that play the patches
    GArray *patches; // of guint32: the soundtrack's numbers for them
    int last_patch, last_number;
} patch_list;

static int read_patch(void *context, const ct_cell *cells) {
    patch_list *list = context;
    for (const ct_cell *cell = cells + list->from; cell < cells + list->to; cell++) {
        if (!cell->patch)
            continue;
        if (cell->patch != list->last_patch)
            list->last_number = 1 + ct_nes_intern(list->patches, cell->patch);
        list->last_patch = cell->patch;
        return MIN(list->last_number, UINT8_MAX);
    }
    return -1;
}

int ct_nes_lower_patches(ct_nes_expansion *x, const ct_nes_kind *kind, bool of_any_channel, ct_diags *diags) {
    g_autoptr(GArray) patches = CT_ARRAY_OF(guint32);
    patch_list list = {kind->first_voice,
                       of_any_channel ? x->chip->chip->channel_count : kind->first_voice + 1,
                       .patches = patches};
    ct_nes_lower_setting(x, kind, read_patch, &list);
    if (!ct_nes_check_count(x, (int)patches->len, "patches or waves", diags))
        return -1;
    g_autofree char *name = g_strconcat("ct_", kind->name, NULL), *prefix = g_strconcat(name, "_", NULL);
    for (guint number = 0; number < patches->len; number++) {
        g_autofree char *label = g_strdup_printf("%s%u", prefix, number);
        GBytes *bytes = x->soundtrack->patches->pdata[g_array_index(patches, guint32, number)];
        ct_nes_add_table(x, label, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    }
    ct_ca65_addresses(x->tables, name, prefix, (int)patches->len);
    x->fixed_bytes += 2 * (int)patches->len;
    add_kind_symbol(x, kind, "TOTAL", (int)patches->len);
    return (int)patches->len;
}

// ---- Symbols, tables and variables ----

int ct_nes_intern(GArray *values, guint32 value) {
    guint index = 0;
    while (index < values->len && g_array_index(values, guint32, index) != value)
        index++;
    // One too many is enough for the error, and keeps the search short.
    if (index == values->len && index <= UINT8_MAX)
        g_array_append_val(values, value);
    return (int)index;
}

bool ct_nes_check_count(const ct_nes_expansion *x, int count, const char *what, ct_diags *diags) {
    return count <= UINT8_MAX ||
           ct_error(diags,
                    "the tracks have more than %d different %s for %s, which is the most that a driver tells "
                    "apart; build them apart, or use fewer",
                    UINT8_MAX, what, x->chip->chip->name);
}

void ct_nes_add_symbol(ct_nes_expansion *x, const char *name, int value) {
    g_string_append_printf(x->symbols, ".define %s %d\n", name, value);
}

void ct_nes_add_table(ct_nes_expansion *x, const char *label, const uint8_t *bytes, size_t count) {
    ct_ca65_bytes(x->tables, label, bytes, count);
    x->fixed_bytes += (int)count;
}

void ct_nes_add_column(ct_nes_expansion *x, const char *label, const GArray *values, int byte) {
    uint8_t bytes[UINT8_MAX + 1];
    for (guint index = 0; index < values->len; index++)
        bytes[index] = g_array_index(values, guint32, index) >> 8 * byte;
    ct_nes_add_table(x, label, bytes, values->len);
}

void ct_nes_add_lane_variable(ct_nes_expansion *x, const ct_nes_group *group, const char *name,
                              const char *meaning) {
    if (!group)
        return;
    guint index = 0;
    while (index < x->variables->len &&
           !g_str_equal(g_array_index(x->variables, ct_nes_chip_variable, index).name, name))
        index++;
    if (index == x->variables->len)
        ct_nes_add_variable(x, name, 1, meaning);
    g_array_index(x->variables, ct_nes_chip_variable, index).lanes |= ((1U << group->count) - 1)
                                                                      << group->first;
}

void ct_nes_add_chip_state(ct_nes_expansion *x, const ct_nes_group *group) {
    ct_nes_add_lane_variable(x, group, "ct_chip_state",
                             "what an expansion voice's register has; see its chip");
}

void ct_nes_add_variable(ct_nes_expansion *x, const char *name, int bytes, const char *meaning) {
    CT_APPEND(x->variables, ct_nes_chip_variable, name, meaning, .bytes = bytes);
}
