// How the SN76489's timelines are written as rows.
#include "formats/tune/write/chip.h"

#include "chips/sn76489/psg.h"

enum { HAS_STEREO, HAS_RESTARTS }; // of a song

static void write_console(GString *out, const ct_soundtrack *soundtrack) {
    const char *usual = ct_psg_has_stereo(soundtrack) ? "gg" : "sms";
    g_string_append_printf(out, "console %s\n", soundtrack->console ? soundtrack->console : usual);
}

static void prepare(tx_song *s) {
    s->own[HAS_STEREO] = ct_psg_first_stereo_frame(&s->song->timeline) >= 0;
    for (int frame = 0; frame < s->frames; frame++)
        s->own[HAS_RESTARTS] |= tx_cell((tx_lane){s, CT_PSG_NOISE}, frame)->flags & CT_RESTART;
}

// A change of unit restarts the noise whatever its note says, so there it keeps to the song's habit.
static bool restarts(tx_lane l, int frame) {
    const ct_cell *cell = tx_cell(l, frame);
    bool changes = frame && !l.of->edges[frame] && tx_cell(l, frame - 1)->flags &&
                   tx_cell(l, frame - 1)->unit != cell->unit;
    return cell->flags & CT_RESTART || (changes && l.of->own[HAS_RESTARTS]);
}

static bool trills(tx_lane l, int first) {
    return restarts(l, first) && tx_cell(l, first + 1)->flags & CT_RESTART;
}

static bool goes_on(tx_lane l, int first, int frame) {
    const ct_cell *cell = tx_cell(l, frame);
    if (l.voice != CT_PSG_NOISE || tx_is_idle(cell))
        return true;
    if (first < 0)
        return !restarts(l, frame);
    return ct_psg_follows(cell) == ct_psg_follows(tx_cell(l, first)) &&
           (trills(l, first) ? restarts(l, frame) : !(cell->flags & CT_RESTART));
}

static bool tone2_sounds(tx_lane l, int from, int to) {
    while (from < to && tx_cell((tx_lane){l.of, CT_TONE2}, from)->flags)
        from++;
    return from == to;
}

static bool follows_tone2(const tx_note *note) {
    return g_str_equal(note->sound, CT_PSG_RATE_KEYS[CT_PSG_FOLLOWS]);
}

// Periodic noise with a period of its own is a note, and white noise a number.
static void choose_note(tx_lane l, tx_note *note, int first, int heard) {
    const ct_cell *cell = &note->first;
    bool is_noise = l.voice == CT_PSG_NOISE;
    note->retriggers = is_noise && first == note->frame && restarts(l, first);
    note->trills = note->retriggers && first + 1 < heard && trills(l, first);
    if (is_noise && (!ct_psg_follows(cell) || tone2_sounds(l, note->frame, heard)))
        g_strlcpy(note->sound, CT_PSG_RATE_KEYS[note->note = cell->unit & CT_PSG_RATE], sizeof note->sound);
    else if (cell->unit & CT_PSG_WHITE || cell->pitch < ct_psg_of(l.of->song)->scale[CT_SCALE_NOTES - 1])
        g_snprintf(note->sound, sizeof note->sound, "%d", note->note = cell->pitch);
    else
        tx_choose_pitched_note(l, note, first, heard);
}

static void read_cell(tx_lane l, const tx_note *note, const ct_cell *cell, tx_step *step) {
    bool is_noise = l.voice == CT_PSG_NOISE;
    step->values[TX_SHAPE] = cell->level;
    step->values[TX_DUTY] = is_noise && !(cell->unit & CT_PSG_WHITE);
    if (note->is_pitched)
        tx_read_period(l, note, cell->pitch, step);
    else if (is_noise && !ct_psg_follows(cell))
        step->values[TX_ARP] = note->note - (cell->unit & CT_PSG_RATE);
    else if (!follows_tone2(note))
        step->values[TX_BEND] = note->note - cell->pitch;
}

static void describe_instrument(GString *out, const tx_note *note, int voice) {
    (void)voice;
    const char *mode = note->wishes[TX_DUTY]->text;
    if (!g_str_equal(mode, "0"))
        g_string_append_printf(out, " mode=%s", g_str_equal(mode, "1") ? "periodic" : mode);
    if (note->retriggers)
        g_string_append_printf(out, " retrigger=%s", note->trills ? "always" : "on");
}

static void write_clock(GString *out, const tx_song *s) {
    if (ct_psg_of(s->song)->clock_hz)
        g_string_append_printf(out, "\n  clock %d", ct_psg_of(s->song)->clock_hz);
}

static void write_side(GString *cell, const tx_song *s, int voice, int frame, int told[TX_TOLD]) {
    if (voice == TX_HEAD || !s->own[HAS_STEREO])
        return;
    int bits = ct_timeline_cell(&s->song->timeline, frame, CT_PSG_STEREO)->level >> voice;
    int side = (bits & 1) | (bits >> 3 & 2);
    if (side != *told)
        g_string_append_printf(cell, " stereo=%s", CT_PSG_SIDE_KEYS[ *told = side]);
}

const tx_chip tx_psg_chip = {
    .chip = &ct_psg_chip,
    .voices = CT_PSG_CHANNELS,
    .titles = {" tone0", " tone1", " tone2", " noise"},
    .note_voices = CT_PSG_CHANNELS,
    .top_period = CT_PSG_MAX_PERIOD,
    .instrument_names = {"tone", "tone", "tone", "drum"},
    .scale_volume = ct_psg_scale_volume,
    .goes_on = goes_on,
    .choose_note = choose_note,
    .read_cell = read_cell,
    .describe_instrument = describe_instrument,
    .mode_voices = 1 << CT_PSG_NOISE,
    .write_console = write_console,
    .prepare = prepare,
    .tune = ct_psg_tune_equally,
    .write_timing = write_clock,
    .write_cell = write_side,
};
