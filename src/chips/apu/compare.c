// The 2A03's rule for "sounds the same", by which a driver is verified. listener.c reduces the driver's
// writes to cells. Those must equal the timeline's, but for these freedoms:
//
// - A voice may be restarted unasked where the chip cannot get from the frame before in any other way.
// - A sample may lie at any address, so its bytes are compared.
// - What the chip times by itself is checked only as far as the timeline knows it.
#include "chips/listener.h"

#include "chips/apu/listener.h"

enum { SAMPLES_AT = 0xC000, SAMPLES_WRAP_TO = 0x8000 };

typedef struct {
    ct_apu_listener apu;
    bool enabled_irq;
    bool ignores_linear_counter;  // in this frame
    bool restarted[CT_APU_TONES]; // in the last frame, whether or not that was heard
} checker;

static void init(void *listener, const ct_song *song) {
    checker *c = listener;
    ct_apu_listener_init(&c->apu);
    c->apu.is_smooth = ct_apu_settings_of(song)->smooth;
    ct_apu_listener_write(&c->apu, CT_APU_BASE + CT_APU_STATUS, 0);
}

static const ct_cell *wanted_cell(const ct_expected_frame *expected, int voice) {
    int frame = expected->is_over ? CT_SONG_START : expected->frame;
    return ct_cell_or_silence(&expected->song->timeline, frame, voice);
}

// What the driver writes as it starts a song belongs to no frame.
static void forget_start(checker *c, const ct_song *song) {
    ct_cell unheard[CT_APU_VOICES];
    ct_apu_listener_end_frame(&c->apu, unheard);
    // A song that branches may end before it has played a sample, and still stops the DPCM.
    if (song->flow)
        c->apu.dpcm_used =
            ct_timeline_cell(&song->timeline, ct_timeline_frames(&song->timeline) - 1, CT_DPCM)->flags;
}

static void begin_frame(void *listener, const ct_expected_frame *expected) {
    checker *c = listener;
    const ct_song *song = expected->song;
    if (expected->is_first)
        forget_start(c, song);
    c->apu.dpcm_used |= ct_timeline_cell(&song->timeline, expected->frame, CT_DPCM)->flags != 0;
    for (int voice = CT_PULSE1; voice <= CT_PULSE2; voice++)
        c->apu.holds[voice] = wanted_cell(expected, voice)->unit == CT_APU_SWEEP_HELD;
    // A timeline does not hold the linear counter. Only a tracker's first pass says when that runs out.
    bool knows_counter = song->from_tracker && !song->from_log && !song->retimed && !expected->repeats;
    c->ignores_linear_counter = !knows_counter && wanted_cell(expected, CT_TRIANGLE)->flags & CT_SHAPED;
}

static void write_register(void *listener, int address, uint8_t value) {
    checker *c = listener;
    c->enabled_irq |= address == CT_APU_BASE + CT_APU_FRAME_CONTROL && !(value & CT_APU_NO_FRAME_IRQ);
    c->enabled_irq |= address == CT_APU_BASE + CT_APU_DPCM_CONTROL && value & CT_APU_DPCM_IRQ;
    ct_apu_listener_write(&c->apu, address, value);
}

static void end_frame(void *listener, ct_cell *heard) {
    checker *c = listener;
    for (int voice = 0; voice < CT_APU_TONES; voice++)
        c->restarted[voice] = ct_apu_wrote(&c->apu, voice, CT_APU_HIGH);
    if (c->ignores_linear_counter) {
        c->apu.linear_counter = INT8_MAX;
        c->apu.linear_reload = false;
    }
    bool sets_rate = ct_apu_wrote(&c->apu, CT_DPCM, CT_APU_CONTROL);
    ct_apu_listener_end_frame(&c->apu, heard);
    if (sets_rate && !(heard[CT_DPCM].flags & CT_RESTART)) {
        heard[CT_DPCM].flags |= CT_NEW_RATE;
        heard[CT_DPCM].unit = c->apu.registers[CT_APU_DPCM_CONTROL];
    }
}

// Where a loop joins frames, and where the hardware lets go of a voice, the chip may need a restart that the
// tracker did not. Elsewhere a restart is a click.
static bool needs_restart(const ct_song *song, int voice, const ct_cell *before, const ct_cell *cell) {
    if (cell->unit)
        return ct_apu_must_restart(before, cell);
    return before->unit || (before->flags ^ cell->flags) & (CT_SOUNDS | CT_SHAPED) ||
           !ct_apu_keeps_phase(ct_apu_settings_of(song)->smooth, voice, before->pitch, cell->pitch);
}

// The driver does not know which frame came before, so any that can come before gives it the right.
static bool may_restart(const ct_expected_frame *expected, int voice, const ct_cell *wanted) {
    for (int number = 0; number < ct_joins_count(expected->joins, expected->frame); number++) {
        int before = ct_joins_before(expected->joins, expected->frame, number);
        if (needs_restart(expected->song, voice, ct_cell_or_silence(&expected->song->timeline, before, voice),
                          wanted))
            return true;
    }
    return false;
}

ct_cell ct_apu_excuse_restart(const ct_expected_frame *expected, int voice, const ct_cell *wanted,
                              ct_cell heard) {
    heard.flags |= wanted->flags & CT_RESTART;
    if (!may_restart(expected, voice, wanted))
        return heard;
    int unwanted = (CT_RESTART | CT_RETUNE | CT_RESWEEP) & ~wanted->flags;
    heard.flags = (heard.flags & ~unwanted) | (wanted->flags & CT_RESWEEP);
    if (!(wanted->flags & CT_RESTART))
        heard.length = 0;
    return heard;
}

static bool plays_sample(const checker *c, const ct_expected_frame *expected, int number) {
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(expected->soundtrack->samples->pdata[number], &size);
    bool same = (int)size == c->apu.sample_bytes;
    for (size_t i = 0; same && i < size; i++)
        same = bytes[i] == expected->memory.read(expected->memory.context,
                                                 (SAMPLES_AT + c->apu.sample_offset + i) | SAMPLES_WRAP_TO);
    return same;
}

// Where a loop has joined voices from different passes, the timeline may count clocks that no voice hears. In
// a song that has been retimed, a sweep's own clock may have moved to another frame.
static bool has_right_clocks(const checker *c, const ct_expected_frame *expected, int wanted, int heard) {
    if (expected->is_over || !ct_apu_is_shaped(&expected->song->timeline, expected->frame))
        return true;
    bool five_step = c->apu.registers[CT_APU_FRAME_CONTROL] & CT_APU_FIVE_STEPS;
    return five_step == ct_apu_settings_of(expected->song)->five_step &&
           (heard == wanted || (expected->song->retimed && heard > wanted));
}

static bool sounds_same(const void *listener, const ct_expected_frame *expected, int voice,
                        const ct_cell *wanted, const ct_cell *heard) {
    const checker *c = listener;
    ct_cell cell = heard[voice];
    if (voice == CT_FRAME_COUNTER)
        return has_right_clocks(c, expected, wanted[voice].level, cell.level);
    if (voice == CT_DPCM && cell.flags & wanted[voice].flags & CT_RESTART)
        cell.pitch = plays_sample(c, expected, wanted[voice].pitch) ? wanted[voice].pitch : -1;
    if (voice < CT_APU_TONES && c->restarted[voice])
        cell = ct_apu_excuse_restart(expected, voice, &wanted[voice], cell);
    return ct_cells_sound_alike(&cell, &wanted[voice]);
}

static const char *fault(const void *listener, const ct_expected_frame *expected) {
    const checker *c = listener;
    if (c->apu.is_smooth && !ct_apu_settings_of(expected->song)->smooth)
        return "the driver leaves out a restart";
    return c->enabled_irq ? "the driver enables an IRQ" : NULL;
}

const ct_listener_kind ct_apu_listening = {sizeof(checker), init,        begin_frame,   write_register,
                                           end_frame,       sounds_same, .fault = fault};
