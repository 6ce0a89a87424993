// How the 2A03's timelines are written as rows.
#include "formats/tune/write/chip.h"

#include "chips/apu/apu.h"

enum { FULL = 15, NOISE_PITCH = 0x0F };
enum { CLOCK_RULE, HAS_CLOCKS }; // of a song; the second, if rows give any besides the rule's

// Cells of one note agree in this. It is 0 where the hardware does nothing.
static int hardware_of(const ct_cell *cell, int voice) {
    int mode = cell->level & (CT_APU_HALT | CT_APU_CONSTANT_VOLUME), envelope = 0;
    if (voice == CT_TRIANGLE && cell->flags & CT_SHAPED)
        envelope = 0x80 | cell->level;
    else if (cell->flags & CT_SHAPED && mode != (CT_APU_HALT | CT_APU_CONSTANT_VOLUME))
        envelope = 0x80 | (cell->level & (mode & CT_APU_CONSTANT_VOLUME ? mode : 0x3F));
    return envelope | cell->unit << 8;
}

static bool trills_on(tx_lane l, int frame) {
    const ct_cell *cell = tx_cell(l, frame), *last = tx_cell(l, frame - 1);
    return l.voice == CT_TRIANGLE && cell->flags & last->flags & CT_RESTART && cell->length == last->length;
}

static bool goes_on(tx_lane l, int first, int frame) {
    const ct_cell *cell = tx_cell(l, frame), *last = tx_cell(l, frame - 1);
    int hardware = hardware_of(cell, l.voice);
    if (first < 0)
        return tx_is_idle(cell) || (!hardware && !(cell->flags & CT_RESTART));
    bool trills = frame == first + 1 ? trills_on(l, frame) : trills_on(l, first + 1);
    bool restarts = cell->flags & (CT_RESTART | CT_RETUNE | CT_RESWEEP);
    if (hardware != hardware_of(tx_cell(l, first), l.voice) || (trills ? !trills_on(l, frame) : restarts))
        return false;
    return !hardware || trills ||
           (cell->unit ? cell->pitch == last->pitch : cell->pitch >> 8 == last->pitch >> 8);
}

static void choose_note(tx_lane l, tx_note *note, int first, int heard) {
    const ct_cell *cell = &note->first;
    bool by_hardware = hardware_of(cell, l.voice);
    note->retriggers = cell->unit ? ct_apu_starts_sweep(cell) : cell->flags & CT_RESTART;
    note->trills = first + 1 < heard && trills_on(l, first + 1);
    note->ties = by_hardware && !note->retriggers;
    note->restarts = cell->flags & CT_RESTART && (!by_hardware || note->ties);
    if (l.voice == CT_NOISE)
        g_snprintf(note->sound, sizeof note->sound, "%d", note->note = cell->pitch & NOISE_PITCH);
    else
        tx_choose_pitched_note(l, note, first, heard);
}

static void read_cell(tx_lane l, const tx_note *note, const ct_cell *cell, tx_step *step) {
    bool has_volume = l.voice != CT_TRIANGLE && (cell->level & CT_APU_CONSTANT_VOLUME || !cell->level);
    step->values[TX_SHAPE] = has_volume ? cell->level & FULL : FULL;
    if (l.voice == CT_NOISE) {
        step->values[TX_DUTY] = !!(cell->pitch & CT_APU_NOISE_MODE);
        step->values[TX_ARP] = note->note - (cell->pitch & NOISE_PITCH);
    } else {
        step->values[TX_DUTY] = l.voice == CT_TRIANGLE ? 0 : cell->level >> 6;
        tx_read_period(l, note, cell->pitch, step);
    }
}

// Some lengths have two codes, and the length alone means the first.
static void append_length(GString *out, int load) {
    int first = 0;
    while (ct_apu_length(first) != ct_apu_length(load))
        first++;
    g_string_append_printf(out, first == load ? " length=%d" : " length-code=%d",
                           first == load ? ct_apu_length(load) : load);
}

static void describe_instrument(GString *out, const tx_note *note, int voice) {
    const ct_cell *cell = &note->first;
    int envelope = hardware_of(cell, voice) & 0xFF;
    bool decays = envelope && voice != CT_TRIANGLE && !(cell->level & CT_APU_CONSTANT_VOLUME);
    bool counts = envelope && (voice == CT_TRIANGLE || !(cell->level & CT_APU_HALT));
    int load = cell->flags & CT_RESTART ? cell->length : CT_APU_LONGEST_LENGTH_LOAD;
    if (!g_str_equal(note->wishes[TX_DUTY]->text, "0"))
        g_string_append_printf(out, " %s=%s", voice == CT_NOISE ? "mode" : "duty",
                               note->wishes[TX_DUTY]->text);
    if (decays)
        g_string_append_printf(out, " decay=%d%s", cell->level & FULL, counts ? "" : " loop=on");
    if (envelope && voice == CT_TRIANGLE)
        g_string_append_printf(out, " linear=%d%s", cell->level, note->trills ? " trill=on" : "");
    if (counts && (load != CT_APU_LONGEST_LENGTH_LOAD || (!decays && voice != CT_TRIANGLE)))
        append_length(out, load);
    if (cell->unit == CT_APU_SWEEP_HELD)
        g_string_append(out, " sweep=hold");
    else if (cell->unit)
        g_string_append_printf(out, " sweep=%s:%d:%d", cell->unit & CT_APU_SWEEP_UP ? "up" : "down",
                               cell->unit >> 4 & 7, cell->unit & 7);
}

static int own_clocks(const ct_song *song, int frame, ct_clock_rule rule) {
    const ct_cell *cells = ct_timeline_cell(&song->timeline, frame, 0);
    return cells[CT_FRAME_COUNTER].level - ct_apu_unasked_clocks(cells, rule);
}

// Counts the changes that a rule leaves to the rows, or returns -1 if it makes a clock too many.
static int count_clock_rows(const ct_song *song, ct_clock_rule rule) {
    int changes = 0;
    for (int frame = 0, last = 0; frame < ct_timeline_frames(&song->timeline); frame++) {
        int clocks = ct_apu_is_shaped(&song->timeline, frame) ? own_clocks(song, frame, rule) : last;
        if (clocks < 0)
            return -1;
        changes += clocks != last;
        last = clocks;
    }
    return changes;
}

static void choose_clock_rule(tx_song *s) {
    int fewest = G_MAXINT;
    for (ct_clock_rule rule = 0; rule < CT_CLOCK_RULES; rule++) {
        int rows = count_clock_rows(s->song, rule);
        if (rows >= 0 && rows < fewest) {
            fewest = rows;
            s->own[CLOCK_RULE] = (int)rule;
        }
    }
    s->own[HAS_CLOCKS] = fewest;
}

static void write_counter(GString *out, const tx_song *s) {
    if (ct_apu_settings_of(s->song)->five_step || ct_apu_settings_of(s->song)->smooth ||
        s->own[CLOCK_RULE] != CT_CLOCK_AT_SWEEPS)
        g_string_append_printf(out, "\n  counter steps=%d clock=%s",
                               4 + ct_apu_settings_of(s->song)->five_step,
                               CT_CLOCK_RULE_KEYS[s->own[CLOCK_RULE]]);
    if (ct_apu_settings_of(s->song)->smooth)
        g_string_append(out, " vibrato=smooth");
}

static void write_sample(GString *cell, const ct_cell *event, int *unit) {
    if (event->flags & CT_RESTART)
        g_string_append_printf(cell, " sample%d", event->pitch + 1);
    if (event->flags & CT_NEW_RATE)
        g_string_append(cell, " tie");
    if (event->flags & (CT_RESTART | CT_NEW_RATE)) {
        int changed = *unit == TX_UNKNOWN ? UINT8_MAX : *unit ^ event->unit;
        if (changed & ~CT_DPCM_LOOPS)
            g_string_append_printf(cell, " rate=%d", event->unit & ~CT_DPCM_LOOPS);
        if (changed & CT_DPCM_LOOPS)
            g_string_append_printf(cell, " loop=%s", event->unit & CT_DPCM_LOOPS ? "on" : "off");
        *unit = event->unit;
    }
    if (event->flags & CT_STOP)
        g_string_append(cell, " ---");
    if (event->flags & CT_LOAD)
        g_string_append_printf(cell, " load=%d", event->level);
}

static void write_update(GString *out, const ct_cell *cell) {
    if (cell->flags & CT_RESWEEP)
        g_string_append(out, cell->flags & CT_RETUNE ? " update=both" : " update=sweep");
    else if (cell->flags & CT_RETUNE && !ct_apu_starts_sweep(cell))
        g_string_append(out, " update=pitch");
}

static void write_cell(GString *cell, const tx_song *s, int voice, int frame, int told[TX_TOLD]) {
    const ct_timeline *timeline = &s->song->timeline;
    if (voice == CT_PULSE1 || voice == CT_PULSE2)
        write_update(cell, ct_timeline_cell(timeline, frame, voice));
    if (voice == CT_DPCM)
        write_sample(cell, ct_timeline_cell(timeline, frame, CT_DPCM), told);
    if (voice == TX_HEAD && s->own[HAS_CLOCKS] && ct_apu_is_shaped(timeline, frame) &&
        own_clocks(s->song, frame, s->own[CLOCK_RULE]) != *told)
        g_string_append_printf(cell, " clocks=%d", *told = own_clocks(s->song, frame, s->own[CLOCK_RULE]));
}

// Leaves out the load of a halted counter, and which sample has which number.
static GBytes *strip(const ct_soundtrack *soundtrack, const ct_song *song, int frame, int voice,
                     ct_cell *cell) {
    GBytes *sample =
        voice == CT_DPCM && cell->flags & CT_RESTART ? soundtrack->samples->pdata[cell->pitch] : NULL;
    cell->pitch = voice == CT_DPCM ? 0 : cell->pitch;
    cell->length = voice == CT_TRIANGLE || (cell->level && !(cell->level & CT_APU_HALT)) ? cell->length : 0;
    cell->level *= voice != CT_FRAME_COUNTER || ct_apu_is_shaped(&song->timeline, frame);
    return sample;
}

const tx_chip tx_apu_chip = {
    .chip = &ct_apu_chip,
    .voices = CT_APU_CHANNELS,
    .titles = {" pulse1", " pulse2", " triangle", " noise", " dpcm"},
    .note_voices = CT_APU_TONES,
    .top_period = CT_APU_MAX_PERIOD,
    .instrument_names = {"pulse", "pulse", "bass", "drum"},
    .scale_volume = ct_apu_scale_volume,
    .goes_on = goes_on,
    .choose_note = choose_note,
    .read_cell = read_cell,
    .describe_instrument = describe_instrument,
    .mode_voices = 1 << CT_NOISE,
    .fixed_voices = 1 << CT_TRIANGLE,
    .prepare = choose_clock_rule,
    .tune = ct_apu_tune_equally,
    .write_timing = write_counter,
    .write_cell = write_cell,
    .strip = strip,
};
