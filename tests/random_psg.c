#include "random_psg.h"

enum { MOTIFS = 6, LONGEST_EFFECT = 30 };

typedef struct {
    GRand *random;
    guint32 seed;
    ct_song *song;
} maker;

static int roll(GRand *random, int count) {
    return g_rand_int_range(random, 0, count);
}

// Plain, a vibrato, a slide, an arpeggio or anything.
static int bent(GRand *random, const ct_song *song, int note, int style, int age) {
    int pitches[] = {ct_psg_of(song)->scale[note], ct_psg_of(song)->scale[note] + age % 6 - 3,
                     ct_psg_of(song)->scale[note] + age * (note % 9 - 4) * (1 + note % 2 * 12),
                     ct_psg_of(song)->scale[note + age % 3 * 4], roll(random, CT_PSG_MAX_PERIOD + 1)};
    return CLAMP(pitches[style], 0, CT_PSG_MAX_PERIOD);
}

// Returns the frame after the note.
static int put_note(const maker *m, GRand *random, int voice, int frame) {
    int length = roll(random, 40) ? 1 + roll(random, 12) : 300, note = 22 + roll(random, 60),
        style = roll(random, 8) % (int)(1 + m->seed % 5);
    int level = roll(random, 5) ? 1 + roll(random, 15) : 0, fall = m->seed % 7 ? roll(random, 4) : 0,
        unit = roll(random, 8);
    int clocks = (unit & CT_PSG_RATE) == CT_PSG_FOLLOWS, top_clock = m->seed % 2 ? 255 : 1023;
    for (int age = 0; age < length && frame < ct_timeline_frames(&m->song->timeline); age++) {
        int now = fall == 3 ? level - age % 4 : level - age * fall / 2;
        ct_cell cell = {bent(random, m->song, note, style, age), now, .flags = CT_SOUNDS,
                        .mark = !age * CT_MARK_NOTE, .note = note};
        if (voice == CT_PSG_NOISE)
            cell = (ct_cell){clocks * (1 + cell.pitch % top_clock),
                             now,
                             unit,
                             .flags = CT_SOUNDS | !age * (note % 2) * CT_RESTART,
                             cell.mark,
                             note};
        *ct_timeline_cell(&m->song->timeline, frame++, voice) = now > 0 ? cell : (ct_cell){0};
    }
    return frame;
}

// Notes come from a few motifs, so that there are phrases to find.
static int put_motif(const maker *m, int voice, int motif, int frame) {
    g_autoptr(GRand) random = g_rand_new_with_seed(m->seed * 97 + motif * CT_PSG_VOICES + voice);
    for (int notes = 1 + roll(random, 5); notes--;)
        frame = put_note(m, random, voice, frame);
    return frame;
}

static void fill(const maker *m, int frames, int voices) {
    ct_timeline *timeline = &m->song->timeline;
    for (int frame = 0; frame < frames; frame++)
        ct_timeline_append(timeline, (ct_cell[CT_PSG_VOICES]){{0}}, (ct_position){0});
    for (int voice = 0; voice < CT_PSG_CHANNELS; voice++)
        for (int frame = 0; voices >> voice & 1 && frame < frames;)
            frame = put_motif(m, voice, roll(m->random, MOTIFS + frames / 20), frame);
    for (int frame = 0, sides = 0; frame < frames; frame++) {
        ct_cell *cells = ct_timeline_cell(timeline, frame, 0);
        if (ct_psg_follows(&cells[CT_PSG_NOISE]) && cells[CT_TONE2].level)
            cells[CT_PSG_NOISE].pitch = cells[CT_TONE2].pitch = MAX(cells[CT_TONE2].pitch, 1);
        sides = voices >> CT_PSG_STEREO && !roll(m->random, 30) ? roll(m->random, 8) * 0x21 : sides;
        cells[CT_PSG_STEREO].level = sides;
        g_array_append_vals(m->song->cues, &(ct_cue){frame, 1 + frame % 5},
                            !m->song->is_effect && !roll(m->random, 50));
    }
}

// Decisions lead only forwards, so every round has a section.
static void add_flow(const maker *m, int frames) {
    ct_flow *flow = m->song->flow = ct_flow_new();
    int sections = 2 + roll(m->random, 3), nodes = 3 + sections;
    for (int node = 0; node < 2; node++) {
        ct_flow_node decision = {CT_FLOW_CHANCE + node,
                                 node ? 1 + roll(m->random, 3) : 20000,
                                 {node + 1, node + 2 + roll(m->random, sections - 1)}};
        g_array_append_val(flow->nodes, decision);
    }
    for (int section = 0; section < sections; section++) {
        g_array_append_vals(
            flow->sections,
            &(ct_flow_section){frames * section / sections, frames * (section + 1) / sections}, 1);
        g_array_append_vals(
            flow->nodes,
            &(ct_flow_node){CT_FLOW_PLAY,
                            section,
                            {section + 1 < sections ? section + 3 : roll(m->random, 2) * (nodes - 1), 0}},
            1);
    }
    g_array_append_vals(flow->nodes, &(ct_flow_node){.kind = CT_FLOW_END}, 1);
    if (roll(m->random, 2))
        g_array_append_vals(flow->entries, &(ct_flow_entry){g_strdup("boss"), 1 + roll(m->random, sections)},
                            1);
}

static void add_track(maker *m, ct_soundtrack *soundtrack, bool is_effect, psg_shape shape) {
    ct_song *song = m->song = ct_soundtrack_add(
        soundtrack, is_effect ? soundtrack->effects : soundtrack->songs, "Random", "random", &ct_psg_chip);
    song->region = soundtrack->region;
    song->rate_hz = soundtrack->rate_hz;
    ct_psg_tune_equally(song);
    int frames =
        is_effect ? 1 + roll(m->random, LONGEST_EFFECT) : shape.frames - roll(m->random, shape.frames - 4);
    int voices = roll(m->random, 3) ? (is_effect ? 9 : 15) : roll(m->random, 16);
    fill(m, frames, voices | shape.stereo << CT_PSG_STEREO);
    if (!is_effect && shape.flows && roll(m->random, 3))
        add_flow(m, frames);
    song->timeline.loops = !song->flow && roll(m->random, 4) >= (is_effect ? 3 : 1);
    song->timeline.loop_start = song->timeline.loops ? roll(m->random, frames) : 0;
    if (!song->timeline.loops)
        ct_psg_append_ending(&song->timeline, (ct_position){0});
}

void random_psg(ct_soundtrack *soundtrack, guint32 seed, psg_shape shape) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    ct_region region = shape.stereo || roll(random, 2) ? CT_NTSC : CT_PAL;
    ct_soundtrack_init(soundtrack);
    ct_soundtrack_adopt(soundtrack, region, ct_region_rate_hz(region), (ct_credits){0});
    for (int track = 0; track < shape.songs + shape.effects; track++)
        add_track(&(maker){random, seed + track / 2 * 35, NULL}, soundtrack, track >= shape.songs, shape);
}

void build_on(const ct_target *target, ct_build *build, ct_soundtrack *soundtrack, ct_build_options options) {
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    *build = (ct_build){0};
    bool built =
        target->fit(soundtrack, &options, &diags) && target->build(build, soundtrack, &options, &diags);
    g_autofree char *messages = messages_of(&diags);
    if (!built)
        fail_msg("%s", messages);
}

void start_sms(ct_sms_console *console, const ct_build *build, ct_region region) {
    ct_sms_console_init(console, build->program, region);
    call_sms(console, "ct_init", 0, 0);
}

int call_sms(ct_sms_console *console, const char *routine, int first, int second) {
    if (ct_sms_call(console, routine, first, second) <= 0)
        fail_msg("%s %s", routine, console->machine.fault ? console->machine.fault : "is missing");
    return console->machine.result;
}

int hear_sms(ct_sms_console *console, ct_cell cells[CT_PSG_VOICES]) {
    int cycles = ct_sms_update(console);
    if (cycles < 0)
        fail_msg("ct_update %s", console->machine.fault);
    ct_psg_listener_end_frame(&console->machine.chip, cells);
    return cycles;
}
