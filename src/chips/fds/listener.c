// Reduces writes to the FDS to cells (fds.h). It runs neither the envelopes nor the modulator: cells have
// their settings, and say when they start afresh.
#include "chips/listener.h"
#include "chips/fds/fds.h"

typedef struct {
    ct_fds_registers registers;
    uint8_t gains[CT_FDS_VOICES];   // as they were last set
    bool has_moved[CT_FDS_VOICES];  // an envelope has run since then
    uint8_t events[CT_FDS_VOICES];  // the flags that writes have earned, until a cell takes or drops them
    uint8_t table[CT_FDS_STEPS];    // from the step that played first after it was written
    int new_steps;                  // of those, how many have been written since the modulator last ran
    bool counter_is_0;              // it has been set to 0, and has not run since
    bool ended_at_0, counter_was_0; // the same, at the end of the last frame and of the one before that
    bool is_fresh;                  // the counter or the table has been set, and has not been heard running
    bool has_torn_table; // only some steps have been written, at a place in the table that is not known
    bool has_run;        // since power-on
    bool had_run;        // the same, before the last frame
    ct_cell cells[CT_FDS_VOICES], before[CT_FDS_VOICES]; // of the last frame, and of the one before that
} listener;

static void init(void *state, const ct_song *song) {
    (void)song;
    listener *l = state;
    ct_fds_registers_init(&l->registers);
    l->counter_is_0 = l->ended_at_0 = l->is_fresh = true;
    l->events[CT_FDS_WAVE] = CT_LOAD;
    l->events[CT_FDS_MODULATOR] = CT_LOAD | CT_FDS_NEW_TABLE | CT_FDS_NEW_COUNTER;
}

static bool has_port(int address) {
    return address == CT_FDS_ENABLE || (address >= CT_FDS_WAVE_RAM && address <= CT_FDS_ENVELOPE_RATE);
}

static void write_gain(listener *l, int voice, uint8_t value) {
    l->events[voice] |= CT_FDS_NEW_TIMER;
    if (value & CT_FDS_DIRECT) {
        l->gains[voice] = value & CT_FDS_GAIN;
        l->has_moved[voice] = false;
        l->events[voice] |= CT_LOAD;
    }
}

static void write_register(void *state, int address, uint8_t value) {
    listener *l = state;
    if (!ct_fds_store(&l->registers, address, value))
        return;
    switch (address) {
    case CT_FDS_VOLUME: write_gain(l, CT_FDS_WAVE, value); break;
    case CT_FDS_DEPTH: write_gain(l, CT_FDS_MODULATOR, value); break;
    case CT_FDS_PITCH_HIGH: l->events[CT_FDS_WAVE] |= value & CT_FDS_HALT ? CT_FDS_NEW_PHASE : 0; break;
    case CT_FDS_MASTER: l->events[CT_FDS_WAVE] |= value & CT_FDS_WRITES_WAVE ? CT_FDS_NEW_WAVE : 0; break;
    case CT_FDS_SPEED_HIGH: l->events[CT_FDS_MODULATOR] |= value & CT_FDS_HALT ? CT_FDS_NEW_STEP : 0; break;
    case CT_FDS_COUNTER:
        l->events[CT_FDS_MODULATOR] |= CT_FDS_NEW_COUNTER;
        l->counter_is_0 = !(value & CT_FDS_COUNTER_BITS);
        l->is_fresh = true;
        break;
    case CT_FDS_TABLE:
        memmove(l->table, l->table + 1, CT_FDS_STEPS - 1);
        l->table[CT_FDS_STEPS - 1] = value & CT_FDS_TOP_STEP;
        l->events[CT_FDS_MODULATOR] |= CT_FDS_NEW_TABLE;
        l->new_steps = MIN(l->new_steps + 1, CT_FDS_STEPS);
        l->is_fresh = true;
        break;
    default: break;
    }
}

// Returns those of the flags that the voice's writes have earned, which are then spent.
static uint8_t take_events(listener *l, int voice, int flags) {
    uint8_t taken = l->events[voice] & flags;
    l->events[voice] &= ~flags;
    return taken;
}

// A cell with the voice's envelope, or all zeros if it has none.
static ct_cell envelope_cell(listener *l, int voice) {
    uint8_t control = ct_fds_register(&l->registers, ct_fds_gain_address(voice));
    if (control & CT_FDS_DIRECT)
        return (ct_cell){0};
    l->has_moved[voice] |= ct_fds_running_rate(&l->registers) > 0;
    uint8_t events = take_events(l, voice, CT_LOAD | CT_FDS_NEW_TIMER);
    return (ct_cell){.level = events & CT_LOAD ? l->gains[voice] : 0,
                     .unit = control | CT_FDS_ENVELOPE,
                     .flags = CT_SHAPED | events};
}

static ct_cell wave_cell(listener *l) {
    ct_cell cell = envelope_cell(l, CT_FDS_WAVE);
    uint8_t events = take_events(l, CT_FDS_WAVE, CT_FDS_NEW_PHASE | CT_FDS_NEW_WAVE);
    int pitch = ct_fds_running_pitch(&l->registers, CT_FDS_WAVE);
    int master = ct_fds_register(&l->registers, CT_FDS_MASTER);
    if (!pitch || master & CT_FDS_WRITES_WAVE || !(cell.unit || l->gains[CT_FDS_WAVE]))
        return cell;
    if (!cell.unit)
        cell.level = MIN(l->gains[CT_FDS_WAVE], CT_FDS_FULL_GAIN);
    cell.level |= (master & 3) << CT_FDS_MASTER_SHIFT;
    cell.pitch = pitch;
    cell.flags |= CT_SOUNDS;
    if (l->before[CT_FDS_WAVE].flags & CT_SOUNDS)
        cell.flags |= events;
    return cell;
}

static bool is_heard_running(const ct_cell *cell) {
    return cell->flags & CT_SOUNDS && cell->pitch;
}

// A voice whose envelope is frozen at 0 still has a cell that sounds.
static bool may_have_gain(const listener *l, int voice) {
    return l->gains[voice] || l->has_moved[voice];
}

static ct_cell modulator_cell(listener *l, bool wave_sounds) {
    ct_cell cell = envelope_cell(l, CT_FDS_MODULATOR);
    uint8_t new_step = take_events(l, CT_FDS_MODULATOR, CT_FDS_NEW_STEP);
    int speed = ct_fds_running_pitch(&l->registers, CT_FDS_MODULATOR);
    bool sounds = wave_sounds && (cell.unit || (l->gains[CT_FDS_MODULATOR] && (speed || !l->counter_is_0)));
    if (!sounds && !(speed && l->is_fresh))
        return cell;
    cell.pitch = speed;
    cell.flags |= take_events(l, CT_FDS_MODULATOR, CT_FDS_NEW_COUNTER | (speed ? CT_FDS_NEW_TABLE : 0));
    if (cell.flags & CT_FDS_NEW_COUNTER)
        cell.length = ct_fds_register(&l->registers, CT_FDS_COUNTER) & CT_FDS_COUNTER_BITS;
    if (speed) {
        if (l->new_steps)
            l->has_torn_table = l->has_run && l->new_steps < CT_FDS_STEPS;
        l->new_steps = 0;
        l->has_run = true;
        l->counter_is_0 = false;
        l->is_fresh &= !(sounds && may_have_gain(l, CT_FDS_WAVE) && may_have_gain(l, CT_FDS_MODULATOR));
    }
    if (!sounds)
        return cell;
    cell.flags |= CT_SOUNDS;
    if (!cell.unit)
        cell.level = l->gains[CT_FDS_MODULATOR];
    if (speed && is_heard_running(&l->before[CT_FDS_MODULATOR]) && !(cell.flags & CT_FDS_NEW_TABLE))
        cell.flags |= new_step;
    return cell;
}

static void end_frame(void *state, ct_cell *heard) {
    listener *l = state;
    memcpy(l->before, l->cells, sizeof l->before);
    l->had_run = l->has_run;
    l->counter_was_0 = l->ended_at_0;
    heard[CT_FDS_WAVE] = wave_cell(l);
    heard[CT_FDS_MODULATOR] = modulator_cell(l, heard[CT_FDS_WAVE].flags & CT_SOUNDS);
    if (heard[CT_FDS_WAVE].unit || heard[CT_FDS_MODULATOR].unit)
        heard[CT_FDS_WAVE].length = ct_fds_running_rate(&l->registers);
    memcpy(l->cells, heard, sizeof l->cells);
    l->ended_at_0 = l->counter_is_0;
}

static size_t copy_patch(const void *state, int voice, uint8_t bytes[CT_MAX_PATCH_BYTES]) {
    const listener *l = state;
    if (!l->cells[voice].pitch)
        return 0;
    size_t size = voice == CT_FDS_WAVE ? CT_FDS_SAMPLES : CT_FDS_STEPS;
    memcpy(bytes, voice == CT_FDS_WAVE ? l->registers.bytes : l->table, size);
    return size;
}

static const char *loss(const void *state) {
    const listener *l = state;
    if (!l->has_torn_table || !is_heard_running(&l->cells[CT_FDS_MODULATOR]))
        return NULL;
    return "only a part of the modulator's table is written, wherever that has stopped; it is put at the "
           "table's end";
}

// ---- Judging a driver ----

// The events that a driver cannot do without after some frame that can come before this one. A loop or a flow
// may join frames that the source never played in a row, and a driver makes them whichever way it has come.
static int forced_events(const ct_expected_frame *expected, int voice, const ct_cell *wanted) {
    int column = ct_song_find_chip(expected->song, &ct_fds_chip)->first_voice + voice, events = 0;
    for (int number = 0; number < ct_joins_count(expected->joins, expected->frame); number++) {
        int frame = ct_joins_before(expected->joins, expected->frame, number);
        const ct_cell *before = ct_cell_or_silence(&expected->song->timeline, frame, column);
        if (before->unit != wanted->unit)
            events |= CT_FDS_NEW_TIMER | (before->unit ? 0 : CT_LOAD);
        if (before->patch != wanted->patch)
            events |= voice == CT_FDS_WAVE ? CT_FDS_NEW_WAVE : CT_FDS_NEW_TABLE;
    }
    return events;
}

// The events that the listener could not have heard in the last frame, though the driver made them.
static int unheard_events(const listener *l, int voice) {
    if (voice == CT_FDS_WAVE)
        return l->before[voice].flags & CT_SOUNDS ? 0 : CT_FDS_NEW_PHASE | CT_FDS_NEW_WAVE;
    bool is_heard = is_heard_running(&l->before[voice]) && !(l->cells[voice].flags & CT_FDS_NEW_TABLE);
    return is_heard ? 0 : CT_FDS_NEW_STEP;
}

// A score may ask more of the modulator than a listener reports: that it runs on unheard although it has no
// fresh counter or table, or that it stands with a counter of 0. This leaves out whatever is in that state.
static void drop_idle_modulator(const listener *l, ct_cell *cell) {
    bool runs_unheard = cell->pitch && !(cell->flags & CT_SOUNDS);
    if (runs_unheard && !l->is_fresh && !(cell->flags & (CT_FDS_NEW_TABLE | CT_FDS_NEW_COUNTER))) {
        cell->pitch = cell->patch = 0;
    } else if (!cell->pitch && !cell->unit && l->counter_is_0 && !cell->length) {
        *cell = (ct_cell){0};
    }
}

static bool sounds_same(const void *state, const ct_expected_frame *expected, int voice,
                        const ct_cell *wanted, const ct_cell *heard) {
    const listener *l = state;
    ct_cell want = wanted[voice], have = heard[voice];
    int forced = forced_events(expected, voice, &want);
    if (voice == CT_FDS_MODULATOR) {
        drop_idle_modulator(l, &want);
        if (!l->had_run)
            forced |= CT_FDS_NEW_TABLE;
        if (l->counter_was_0 && !have.length) // the listener has put that event off until now
            forced |= CT_FDS_NEW_COUNTER;
    }
    int ignored = unheard_events(l, voice) | (forced & ~want.flags);
    ct_fds_keep_events(voice, &want, ~ignored);
    ct_fds_keep_events(voice, &have, ~ignored);
    return ct_cells_sound_alike(&want, &have);
}

const ct_listener_kind ct_fds_listening = {.bytes = sizeof(listener),
                                           .init = init,
                                           .write = write_register,
                                           .end_frame = end_frame,
                                           .sounds_same = sounds_same,
                                           .has_port = has_port,
                                           .copy_patch = copy_patch,
                                           .loss = loss};
