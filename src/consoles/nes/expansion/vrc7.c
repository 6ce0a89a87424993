// Lowers the VRC7 for drivers/nes/vrc7.s.
//
// A voice of this chip is not silent at volume 0, so its steps never are either. It rests on a pitch of 0.
#include "consoles/nes/expansion/expansion.h"

#include "chips/apu/apu.h"
#include "chips/vrc7/vrc7.h"
#include "pack/envelope.h"

enum { VOICE, PATCH };
// In a timbre, above the built-in patch. With neither, the key is down.
enum { RELEASED = 0x10, SUSTAINED = 0x20 };
// The command for a key that goes down and up again within a frame.
enum { TAP = CT_NES_RESTART + 1 };
// How long a track's last notes may ring before the driver cuts them.
enum { MOST_TAIL_SECONDS = 3 };

static int scale_voice(const ct_cell *cell, int volume) {
    return MAX(cell->level - ct_nes_attenuation(volume), 0);
}

static bool is_released(const ct_cell *cell) {
    return cell->flags && !(cell->unit & CT_VRC7_KEY);
}

static const ct_nes_kind KINDS[] = {
    [VOICE] = {"vrc7_voice", 0, CT_VRC7_VOICES, .law = CT_NES_OCTAVES, .max_pitch = CT_VRC7_MAX_PITCH,
               .rest_timbre = RELEASED, .loud_bits = UINT8_MAX,
               .registers = {0x20, 0x21, 0x22, 0x23, 0x24, 0x25},
               .masks = {0x10, 0x11, 0x12, 0x13, 0x14, 0x15}, .scale = scale_voice, .dies_away = is_released},
    [PATCH] = {"vrc7_patch", 0, 1, .is_shared = true, .loud_bits = UINT8_MAX}};

// The frames for which a voice's last note rings on from the track's last frame.
static int count_tail(const ct_soundtrack *soundtrack, const ct_song *song, int column) {
    int last = ct_timeline_frames(&song->timeline) - 1, tail = ct_vrc7_tail(song), step = 1;
    if (!is_released(ct_timeline_cell(&song->timeline, last, column)) || song->flow)
        return 0;
    int start = last;
    while (start && ct_timeline_cell(&song->timeline, start, column)->flags == CT_SOUNDS &&
           is_released(ct_timeline_cell(&song->timeline, start - 1, column)))
        start--;
    for (int frame = start; frame <= last; frame++) {
        const ct_cell *cell = ct_timeline_cell(&song->timeline, frame, column);
        step = ct_vrc7_tail_step(cell->unit, g_bytes_get_data(soundtrack->patches->pdata[cell->patch], NULL));
        tail -= step;
    }
    return 1 + (step ? MIN(MAX(tail + step - 1, 0) / step, MOST_TAIL_SECONDS * song->rate_hz)
                     : MOST_TAIL_SECONDS * song->rate_hz);
}

// The driver silences every voice as a track ends, so a track whose notes ring on is made as much longer.
static void play_tails_out(const ct_soundtrack *soundtrack, ct_song *song, int first) {
    ct_timeline *timeline = &song->timeline;
    int last = ct_timeline_frames(timeline) - 1, tails[CT_VRC7_VOICES], longest = 0;
    for (int voice = 0; voice < CT_VRC7_VOICES; voice++) {
        tails[voice] = count_tail(soundtrack, song, first + voice);
        longest = MAX(longest, tails[voice]);
        if (!tails[voice])
            *ct_timeline_cell(timeline, last, first + voice) = (ct_cell){0};
    }
    ct_position position = ct_timeline_position(timeline, last);
    for (int frame = 1; frame < longest; frame++) {
        ct_cell cells[CT_MAX_VOICES] = {{0}};
        for (int voice = 0; voice < CT_VRC7_VOICES; voice++) {
            if (frame >= tails[voice])
                continue;
            cells[first + voice] = *ct_timeline_cell(timeline, last, first + voice);
            cells[first + voice].flags = CT_SOUNDS;
            cells[first + voice].mark = CT_MARK_NONE;
        }
        ct_timeline_append(timeline, cells, position);
    }
    if (longest)
        ct_apu_append_ending(timeline, position, !song->is_effect);
}

// Returns the first frame in which a track plays a custom patch other than `patch`, or -1.
static int find_other_patch(const ct_song *song, int patch, int *found) {
    int first = ct_nes_column(song, &ct_vrc7_chip, 0);
    for (int frame = 0; first >= 0 && frame < ct_timeline_frames(&song->timeline); frame++) {
        for (int voice = 0; voice < CT_VRC7_VOICES; voice++) {
            *found = ct_timeline_cell(&song->timeline, frame, first + voice)->patch;
            if (*found && *found != patch)
                return frame;
        }
    }
    return -1;
}

static void warn_of_shared_patch(const ct_soundtrack *soundtrack, const ct_song *effect, ct_diags *diags) {
    int patch = 0, frame = find_other_patch(effect, 0, &patch);
    for (int number = 0; frame >= 0 && number < (int)soundtrack->songs->len; number++) {
        const ct_song *song = ct_soundtrack_song(soundtrack, number);
        if (find_other_patch(song, patch, &(int){0}) < 0)
            continue;
        g_autofree char *where = ct_song_describe_frame(effect, frame);
        ct_diags_set_file(diags, effect->file);
        ct_warn_at(
            diags, ct_place_of(effect, frame), "effect",
            "%s: the VRC7 holds one custom patch, so while this effect plays, the voices of song \"%s\" that "
            "have a custom patch get the effect's; a built-in patch avoids that",
            where, song->name);
        return;
    }
}

static void fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags) {
    (void)options;
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        ct_song *song = ct_soundtrack_track(soundtrack, track);
        int first = ct_nes_column(song, &ct_vrc7_chip, 0);
        if (first >= 0 && !song->timeline.loops)
            play_tails_out(soundtrack, song, first);
        if (song->is_effect)
            warn_of_shared_patch(soundtrack, song, diags);
    }
}

static ct_step make_step(void *context, const ct_cell *cell) {
    (void)context;
    if (!cell->flags)
        return CT_NES_SILENCE;
    ct_step step = {cell->pitch, cell->level, .timbre = cell->unit & CT_VRC7_BUILT_IN};
    if (is_released(cell))
        step.timbre |= cell->unit & CT_VRC7_SUSTAIN ? SUSTAINED : RELEASED;
    if (cell->flags & CT_RESTART)
        step.command = is_released(cell) ? TAP : CT_NES_RESTART;
    if (step.command == CT_NES_RESTART)
        step.flags = CT_STEP_FORCED;
    return step;
}

// A rest keeps the patch and the volume of the note before it. Its key is up, unless the next note has no
// key-on of its own.
static void fill_rests(ct_step *steps, int frames) {
    ct_step rest = {.timbre = RELEASED};
    for (int start = 0, end = 0; start < frames; start = end + 1) {
        for (end = start; end < frames && !ct_step_sounds(&steps[end]);)
            end++;
        if (!start && end == frames)
            return;
        if (end < frames && !steps[end].command)
            rest.timbre &= CT_VRC7_BUILT_IN;
        for (int frame = start; frame < end; frame++) {
            steps[frame] = rest;
            steps[frame].mark = frame == start ? CT_MARK_NOTE : CT_MARK_NONE;
        }
        if (end == frames)
            return;
        rest = (ct_step){.volume = steps[end].volume, .timbre = steps[end].timbre};
        if (!(rest.timbre & SUSTAINED))
            rest.timbre |= RELEASED;
    }
}

// ct_play writes the patch and the volume that each voice starts with, as the first tick is a busy one. Songs
// beyond the reach of a byte share the last row, since a wrong guess costs only time.
static void add_first_notes(ct_nes_expansion *x, const ct_nes_group *voices) {
    g_autoptr(GByteArray) notes = g_byte_array_new(), rows = g_byte_array_new();
    for (guint song = 0; song < x->soundtrack->songs->len; song++) {
        for (int lane = 0; lane < voices->count && (song + 1) * voices->count <= UINT8_MAX; lane++) {
            const ct_step *first = x->lanes[voices->first + lane].steps[song];
            g_byte_array_append(notes, &(uint8_t){(first->timbre & CT_VRC7_BUILT_IN) << 4 | first->volume},
                                1);
        }
        g_byte_array_append(rows, &(uint8_t){notes->len - voices->count - CT_APU_TONES - voices->first}, 1);
    }
    ct_nes_add_table(x, "ct_vrc7_first_notes", notes->data, notes->len);
    ct_nes_add_table(x, "ct_vrc7_songs", rows->data, rows->len > 1 ? rows->len : 0);
    x->prepared_chips |= CT_VRC7_BIT;
}

static bool lower(ct_nes_expansion *x, ct_diags *diags) {
    ct_step **steps[CT_VRC7_VOICES];
    for (int voice = 0; voice < CT_VRC7_VOICES; voice++) {
        steps[voice] = ct_nes_make_steps(x, voice, make_step, NULL);
        for (int track = 0; track < ct_soundtrack_tracks(x->soundtrack); track++)
            fill_rests(steps[voice][track],
                       ct_timeline_frames(&ct_soundtrack_track(x->soundtrack, track)->timeline));
    }
    const ct_nes_group *voices = ct_nes_add_kind(x, &KINDS[VOICE], steps);
    ct_nes_add_chip_state(x, voices);
    ct_nes_add_lane_variable(x, voices, "ct_vrc7_mix", "the VRC7's register of patch and volume");
    if (voices)
        add_first_notes(x, voices);
    int patches = ct_nes_lower_patches(x, &KINDS[PATCH], true, diags);
    if (patches > 1)
        ct_nes_add_variable(x, "ct_vrc7_loaded", 1, "the VRC7's custom patch, or 0");
    return patches >= 0;
}

const ct_nes_chip ct_nes_vrc7 = {
    &ct_vrc7_chip,      "vrc7",     KINDS,         G_N_ELEMENTS(KINDS), .code_bound = 380,
    .aim_cycles = 1600, .fit = fit, .lower = lower};
