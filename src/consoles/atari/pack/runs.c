// Finds each lane's own loop, lists the runs, and writes the tables of the songs' flows.
#include "consoles/atari/pack/runs.h"

const ct_cell *ct_tia_lane_cell(const ct_tia_lane *lane, int elapsed) {
    return ct_timeline_cell(lane->timeline, ct_timeline_frame_at(lane->timeline, elapsed), lane->channel);
}

ct_tia_sound ct_tia_lane_sound(const ct_tia_lane *lane, int elapsed) {
    const ct_cell *cell = ct_tia_lane_cell(lane, elapsed);
    return ct_tia_sound_of(cell->unit, cell->pitch, cell->level);
}

// A timeline that has ended stays on its last frame, but passes that frame's cue only once.
int ct_tia_lane_cue(const ct_tia_lane *lane, int elapsed) {
    if (!lane->cues || (!lane->timeline->loops && elapsed >= ct_timeline_frames(lane->timeline)))
        return 0;
    return ct_cue_at(lane->cues, ct_timeline_frame_at(lane->timeline, elapsed));
}

static bool frames_match(const ct_tia_lane *lane, int a, int b) {
    return ct_tia_lane_sound(lane, a) == ct_tia_lane_sound(lane, b) &&
           ct_tia_lane_cue(lane, a) == ct_tia_lane_cue(lane, b);
}

static bool repeats_after(const ct_tia_lane *lane, int period) {
    for (int frame = lane->start + period; frame < ct_timeline_frames(lane->timeline); frame++)
        if (!frames_match(lane, frame, frame - period))
            return false;
    return true;
}

// A timeline that ends stays on its last frame, which is a loop of one silence.
ct_tia_lane ct_tia_lane_of(const ct_timeline *timeline, int channel, const GArray *cues) {
    int frames = ct_timeline_frames(timeline);
    ct_tia_lane lane = {timeline, channel, timeline->loops ? timeline->loop_start : frames, 1, cues};
    while ((frames - lane.start) % lane.period || !repeats_after(&lane, lane.period))
        lane.period++;
    while (lane.start && frames_match(&lane, lane.start - 1, lane.start - 1 + lane.period))
        lane.start--;
    if (lane.period == 1 && !ct_tia_lane_sound(&lane, lane.start) && !ct_tia_lane_cue(&lane, lane.start))
        lane.period = 0;
    return lane;
}

// A shorter loop is written out, so that its jump is not due in every other frame.
enum { SHORTEST_LOOP = 8 };
// Node 0 stops the music, and node 1 is the empty section with which every song opens.
enum { MAX_NODES = 256, OPENING_NODE = 1 };

// The driver tells nodes apart by the ranges of their numbers.
typedef enum { SECTIONS, INTENSITIES, CHANCES, NODE_CLASSES } node_class;

static int add_run(ct_tia_runs *runs, ct_tia_lane lane, int from, int to, int next) {
    g_array_append_vals(runs->runs, &(ct_tia_run){lane, from, to, next}, 1);
    return (int)runs->runs->len - 1;
}

// The length of a lane's stored loop. Both channels' loops divide the song's, or are the same multiple of it,
// so that verifying one round of that meets every frame's cost.
static int choose_period(const ct_tia_lane *lane) {
    int loop = ct_timeline_loop_frames(lane->timeline), period = lane->period;
    if (loop < SHORTEST_LOOP)
        return (SHORTEST_LOOP + loop - 1) / loop * loop;
    while (period < SHORTEST_LOOP || loop % period)
        period += lane->period;
    return period;
}

// The loop is moved on to a note's start, if it has one. A note of one frame has no time to read the jump
// ahead, so the loop ends with a longer one if it can.
static int choose_start(const ct_tia_lane *lane, int period) {
    int first_note = -1;
    for (int start = lane->start; start < lane->start + period; start++) {
        if (ct_tia_lane_cell(lane, start)->mark != CT_MARK_NOTE)
            continue;
        if (!ct_tia_lane_cell(lane, start + period - 1)->mark)
            return start;
        if (first_note < 0)
            first_note = start;
    }
    return first_note < 0 ? lane->start : first_note;
}

// An estimate of the notes that a channel gains by carrying the song's cues. A cue splits any note that does
// not start with it, and a loop that is shorter than the cues' must be written out.
static int notes_for_cues(const ct_song *song, int channel) {
    enum { USUAL_NOTE_FRAMES = 8 };
    ct_tia_lane plain = ct_tia_lane_of(&song->timeline, channel, NULL);
    ct_tia_lane cued = ct_tia_lane_of(&song->timeline, channel, song->cues);
    int notes = 0;
    if (!song->flow)
        notes = (cued.start + cued.period - plain.start - plain.period) / USUAL_NOTE_FRAMES;
    for (guint i = 0; i < song->cues->len; i++)
        notes += ct_tia_lane_cell(&plain, g_array_index(song->cues, ct_cue, i).frame)->mark != CT_MARK_NOTE;
    return notes;
}

enum { NO_CHANNEL = -1 };

static int choose_cue_channel(const ct_tia_runs *runs, const ct_song *song) {
    if (!runs->has_cues || !song->cues->len)
        return NO_CHANNEL;
    return notes_for_cues(song, 1) < notes_for_cues(song, 0) ? 1 : 0;
}

// Adds the runs of a lane that does not branch. Returns the first, or CT_TIA_STOP if the lane never sounds.
static int add_lane(ct_tia_runs *runs, ct_tia_lane lane) {
    if (!lane.period)
        return lane.start ? add_run(runs, lane, 0, lane.start + 1, CT_TIA_STOP) : CT_TIA_STOP;
    int period = choose_period(&lane), start = choose_start(&lane, period);
    int first = (int)runs->runs->len, loop = start ? first + 1 : first;
    if (start)
        add_run(runs, lane, 0, start, loop);
    add_run(runs, lane, start, start + period, loop);
    return first;
}

static void add_song(ct_tia_runs *runs, const ct_song *song) {
    ct_tia_opening opening = {.song = song};
    int cue_channel = choose_cue_channel(runs, song);
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++) {
        const GArray *cues = channel == cue_channel ? song->cues : NULL;
        opening.runs[channel] = add_lane(runs, ct_tia_lane_of(&song->timeline, channel, cues));
    }
    g_array_append_val(runs->openings, opening);
}

// A song's last frame is its silence, and stands for its end.
static ct_tia_opening add_section(ct_tia_runs *runs, const ct_song *song, int section, int cue_channel) {
    int last = ct_timeline_frames(&song->timeline) - 1;
    bool ends = section == (int)song->flow->sections->len;
    ct_flow_section frames =
        ends ? (ct_flow_section){last, last + 1} : *ct_flow_section_at(song->flow, section);
    ct_tia_opening opening = {.song = song};
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++) {
        ct_tia_lane lane = {&song->timeline, channel, .cues = channel == cue_channel ? song->cues : NULL};
        opening.runs[channel] = add_run(runs, lane, frames.from, frames.to, ends ? CT_TIA_STOP : CT_TIA_JOIN);
    }
    return opening;
}

// Adds an opening for each node that plays or ends. Nodes that play the same section share its runs.
static void add_sections(ct_tia_runs *runs, const ct_song *song) {
    int ending = (int)song->flow->sections->len, cue_channel = choose_cue_channel(runs, song);
    g_autofree ct_tia_opening *openings = g_new0(ct_tia_opening, ending + 1);
    for (int number = 0; number < (int)song->flow->nodes->len; number++) {
        const ct_flow_node *node = ct_flow_node_at(song->flow, number);
        int section = node->kind == CT_FLOW_END ? ending : node->value;
        if (ct_flow_decides(node))
            continue;
        if (!openings[section].song)
            openings[section] = add_section(runs, song, section, cue_channel);
        g_array_append_val(runs->openings, openings[section]);
    }
}

static node_class class_of(const ct_flow_node *node) {
    if (!ct_flow_decides(node))
        return SECTIONS;
    return node->kind == CT_FLOW_CHANCE ? CHANCES : INTENSITIES;
}

// The flows of all the songs, as the driver has them.
typedef struct {
    int starts[NODE_CLASSES + 1], taken[NODE_CLASSES]; // each class's first number, and its next free one
    uint8_t songs[MAX_NODES];                          // each song's first node
    uint8_t nexts[MAX_NODES], others[MAX_NODES], lows[MAX_NODES], highs[MAX_NODES]; // by node
} node_tables;

static void count_nodes(node_tables *t, const ct_soundtrack *soundtrack) {
    t->starts[INTENSITIES] = t->taken[SECTIONS] = OPENING_NODE + 1;
    for (int song = 0; song < (int)soundtrack->songs->len; song++) {
        const ct_flow *flow = ct_soundtrack_song(soundtrack, song)->flow;
        if (!flow)
            t->starts[INTENSITIES]++; // such a song is one section
        for (int node = 0; flow && node < (int)flow->nodes->len; node++)
            t->starts[class_of(ct_flow_node_at(flow, node)) + 1]++;
    }
    for (int kind = INTENSITIES; kind < NODE_CLASSES; kind++) {
        t->starts[kind + 1] += t->starts[kind];
        t->taken[kind] = t->starts[kind];
    }
}

// Returns the first node's number.
static int number_nodes(ct_tia_runs *runs, node_tables *t, const ct_flow *flow) {
    int numbers[MAX_NODES] = {0};
    for (int node = 0; node < (int)flow->nodes->len; node++)
        numbers[node] = t->taken[class_of(ct_flow_node_at(flow, node))]++;
    for (int node = 0; node < (int)flow->nodes->len; node++) {
        const ct_flow_node *at = ct_flow_node_at(flow, node);
        t->nexts[numbers[node]] = ct_flow_ways(at) ? numbers[at->next[0]] : 0;
        t->others[numbers[node]] = ct_flow_decides(at) ? numbers[at->next[1]] : 0;
        t->lows[numbers[node]] = at->value;
        t->highs[numbers[node]] = at->value >> 8;
    }
    for (int entry = 0; entry < (int)flow->entries->len; entry++)
        g_array_append_val(runs->entries, numbers[ct_flow_entry_at(flow, entry)->node]);
    return numbers[0];
}

static void list_nodes(ct_tia_listing *listing, const node_tables *t, int songs) {
    int decisions = t->starts[INTENSITIES], chances = t->starts[CHANCES], end = t->starts[NODE_CLASSES];
    ct_tia_want(listing, "FLOW", true);
    ct_tia_define(listing, "CT_OPENING", OPENING_NODE);
    ct_tia_table(listing, "ct_song_nodes", t->songs, 0, songs + 1);
    ct_tia_table(listing, "ct_next_nodes", t->nexts, OPENING_NODE + 1, end);
    if (!ct_tia_want(listing, "DECISIONS", decisions < end))
        return;
    ct_tia_want(listing, "INTENSITY", decisions < chances);
    ct_tia_define(listing, "CT_DECISIONS", decisions);
    ct_tia_table(listing, "ct_other_nodes", t->others, decisions, end);
    ct_tia_table(listing, "ct_thresholds", t->lows, decisions, end);
    if (!ct_tia_want(listing, "CHANCE", chances < end))
        return;
    ct_tia_define(listing, "CT_CHANCES", chances);
    ct_tia_table(listing, "ct_high_thresholds", t->highs, chances, end);
}

// Every song opens with an empty section, so that its first decisions are taken as any others are.
static bool add_flows(ct_tia_runs *runs, const ct_soundtrack *soundtrack, ct_diags *diags) {
    node_tables t = {0};
    count_nodes(&t, soundtrack);
    if (t.starts[NODE_CLASSES] > MAX_NODES)
        return ct_error(
            diags,
            "the songs have %d sections and decisions, %d more than the %d that the driver can name; "
            "use fewer choices and layers, or longer patterns in the songs that branch",
            t.starts[NODE_CLASSES] - 2, t.starts[NODE_CLASSES] - MAX_NODES, MAX_NODES - 2);
    int empty = add_run(runs, (ct_tia_lane){0}, 0, 0, CT_TIA_JOIN);
    g_array_append_vals(runs->openings, &(ct_tia_opening){{empty, empty}, NULL}, 1);
    for (int number = 0; number < (int)soundtrack->songs->len; number++) {
        const ct_song *song = ct_soundtrack_song(soundtrack, number);
        if (song->flow) {
            t.songs[number + 1] = number_nodes(runs, &t, song->flow);
            add_sections(runs, song);
        } else {
            t.songs[number + 1] = t.taken[SECTIONS]++;
            add_song(runs, song);
        }
    }
    list_nodes(&runs->listing, &t, (int)soundtrack->songs->len);
    return true;
}

bool ct_tia_runs_init(ct_tia_runs *runs, const ct_soundtrack *soundtrack, int extras, ct_diags *diags) {
    *runs = (ct_tia_runs){.runs = g_array_new(false, false, sizeof(ct_tia_run)),
                          .openings = g_array_new(false, false, sizeof(ct_tia_opening)),
                          .entries = g_array_new(false, false, sizeof(int)),
                          .listing = ct_tia_new_listing()};
    g_array_append_vals(runs->openings, &(ct_tia_opening){{CT_TIA_STOP, CT_TIA_STOP}, NULL}, 1);
    runs->has_cues = ct_tia_want(&runs->listing, "CUES", extras & CT_WITH_CUES);
    ct_tia_want(&runs->listing, "PITCH", extras & CT_WITH_PITCH && soundtrack->effects->len);
    int tones = 0;
    for (int number = 0; number < (int)soundtrack->songs->len; number++) {
        const ct_song *song = ct_soundtrack_song(soundtrack, number);
        runs->branches |= song->flow != NULL;
        for (guint i = 0; i < song->timeline.cells->len; i++) {
            const ct_cell *cell = &g_array_index(song->timeline.cells, ct_cell, i);
            tones |= cell->level ? 1 << cell->unit : 0;
        }
    }
    runs->uses_all_tones = tones == (1 << CT_TIA_TONES) - 1;
    if (runs->branches)
        return add_flows(runs, soundtrack, diags);
    for (int number = 0; number < (int)soundtrack->songs->len; number++)
        add_song(runs, ct_soundtrack_song(soundtrack, number));
    return true;
}

void ct_tia_runs_clear(ct_tia_runs *runs) {
    g_clear_pointer(&runs->runs, g_array_unref);
    g_clear_pointer(&runs->openings, g_array_unref);
    g_clear_pointer(&runs->entries, g_array_unref);
    ct_tia_listing_clear(&runs->listing);
}
