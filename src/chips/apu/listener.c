// The listener keeps the registers, and notes which of them the frame has written. At the frame's end it
// makes a cell of each voice, and leaves out whatever cannot be heard. It does not run the chip's timers.
// Where an envelope, a counter or a sweep shapes a voice, the cell has that unit's settings and says when it
// restarts.
#include "chips/apu/listener.h"

enum { QUARTER_FRAMES = 4 };

// The bits that the registers use.
enum { TONE_ENABLES = 0x0F, DPCM_ENABLE = 0x10, DPCM_LOOP_AND_RATE = 0x4F, DPCM_LEVEL = 0x7F };
enum { VOLUME = 0x0F, LINEAR_LOAD = 0x7F, NOISE_CONTROL = 0x3F, NOISE_MODE_AND_RATE = 0x8F, PERIOD_HIGH = 7 };

// Where one of a tone's registers is, from CT_APU_BASE.
static int place(int voice, int offset) {
    return 4 * voice + offset;
}

void ct_apu_listener_init(ct_apu_listener *apu) {
    *apu = (ct_apu_listener){.registers[CT_APU_STATUS] = TONE_ENABLES};
}

bool ct_apu_listener_take_sample(ct_apu_listener *apu) {
    int offset = apu->registers[CT_APU_DPCM_ADDRESS] * 64,
        bytes = apu->registers[CT_APU_DPCM_LENGTH] * 16 + 1;
    bool is_another = offset != apu->sample_offset || bytes != apu->sample_bytes;
    apu->sample_offset = offset;
    apu->sample_bytes = bytes;
    return is_another;
}

static void write_status(ct_apu_listener *apu, uint8_t value) {
    for (int voice = 0; voice < CT_APU_TONES; voice++)
        apu->length_loaded[voice] &= value >> voice & 1;
    if (!(value & DPCM_ENABLE)) {
        apu->dpcm.flags = (apu->dpcm.flags & CT_LOAD) | (apu->dpcm_used ? CT_STOP : 0);
        apu->dpcm.unit = 0;
        apu->dpcm_running = false;
    } else if (!apu->dpcm_running) {
        apu->dpcm.flags = (apu->dpcm.flags & CT_LOAD) | CT_RESTART;
        apu->dpcm.unit = apu->registers[CT_APU_DPCM_CONTROL] & DPCM_LOOP_AND_RATE;
        apu->dpcm_used = apu->dpcm_running = true;
        ct_apu_listener_take_sample(apu);
    }
}

static uint16_t period(const ct_apu_listener *apu, int voice) {
    return apu->registers[place(voice, CT_APU_LOW)] |
           (apu->registers[place(voice, CT_APU_HIGH)] & PERIOD_HIGH) << 8;
}

static bool sweep_runs(int sweep) {
    return sweep & CT_APU_SWEEP_ON && sweep & CT_APU_SWEEP_SHIFT;
}

// Follows a sweep that has been set up in this frame through one clock.
static void clock_step(ct_apu_listener *apu, int voice) {
    int sweep = apu->registers[place(voice, CT_APU_SWEEP)];
    ct_apu_step *step = &apu->steps[voice];
    if (!sweep_runs(sweep) || sweep & CT_APU_SWEEP_DIVIDER || !ct_apu_wrote(apu, voice, CT_APU_SWEEP))
        return;
    if (!step->clocks)
        step->period = period(apu, voice);
    step->clocks++;
    if (!ct_apu_sweep_mutes(step->period, sweep, voice))
        step->period = ct_apu_swept_period(step->period, sweep, voice);
}

// The sweep is off again, so it has only served to move the period. Its clocks are not counted, as a driver
// makes them whenever it needs such a step.
static void finish_step(ct_apu_listener *apu, int voice) {
    uint8_t *registers = &apu->registers[place(voice, 0)];
    ct_apu_step *step = &apu->steps[voice];
    if (ct_apu_high_byte_distance(step->period, period(apu, voice)))
        apu->is_smooth = true;
    registers[CT_APU_LOW] = step->period & 0xFF;
    registers[CT_APU_HIGH] = (registers[CT_APU_HIGH] & ~PERIOD_HIGH) | step->period >> 8;
    apu->clocks = MAX(apu->clocks - step->clocks, 0);
    step->clocks = 0;
}

// A write of the period's high byte clicks. Some drivers move that byte with the sweep unit instead.
static void follow_step(ct_apu_listener *apu, int voice, int at, uint8_t value) {
    ct_apu_step *step = &apu->steps[voice];
    if (at == CT_APU_FRAME_CONTROL && value & CT_APU_FIVE_STEPS)
        clock_step(apu, voice);
    else if (at == place(voice, CT_APU_SWEEP) && step->clocks && !sweep_runs(value))
        finish_step(apu, voice);
    else if (at == place(voice, CT_APU_LOW))
        step->period = (step->period & ~0xFF) | value;
    else if (at == place(voice, CT_APU_HIGH))
        step->clocks = 0;
}

void ct_apu_listener_write(ct_apu_listener *apu, int address, uint8_t value) {
    int at = address - CT_APU_BASE;
    if (at < 0 || at >= CT_APU_REGISTERS)
        return;
    for (int voice = CT_PULSE1; voice <= CT_PULSE2; voice++)
        follow_step(apu, voice, at, value);
    apu->registers[at] = value;
    apu->written |= 1U << at;
    apu->swept &= ~(1U << at);
    if (at < CT_APU_DPCM_CONTROL && at % 4 == CT_APU_HIGH) {
        apu->length_loaded[at / 4] = apu->registers[CT_APU_STATUS] >> (at / 4) & 1;
        apu->linear_reload |= at / 4 == CT_TRIANGLE;
    } else if (at == CT_APU_DPCM_LOAD && (apu->dpcm_used || value & DPCM_LEVEL)) {
        apu->dpcm.flags |= CT_LOAD;
        apu->dpcm.level = value & DPCM_LEVEL;
        apu->dpcm_used = true;
    } else if (at == CT_APU_STATUS) {
        write_status(apu, value);
    } else if (at == CT_APU_FRAME_CONTROL && value & CT_APU_FIVE_STEPS) {
        apu->clocks++;
    }
}

// A restart is always heard while hardware shapes the voice.
static void mark_shaped(const ct_apu_listener *apu, int voice, ct_cell *cell) {
    if (cell->flags & CT_SOUNDS)
        cell->flags |= CT_SHAPED;
    if (ct_apu_wrote(apu, voice, CT_APU_HIGH)) {
        cell->flags |= CT_RESTART;
        cell->length = apu->registers[place(voice, CT_APU_HIGH)] >> 3;
    }
}

// The cell of a pulse or of the noise, which have the same envelope unit.
static ct_cell envelope(const ct_apu_listener *apu, int voice, uint8_t control, uint16_t pitch) {
    bool shaped =
        (control & (CT_APU_HALT | CT_APU_CONSTANT_VOLUME)) != (CT_APU_HALT | CT_APU_CONSTANT_VOLUME);
    if (!apu->length_loaded[voice] || !(shaped || control & VOLUME))
        return (ct_cell){0};
    ct_cell cell = {.pitch = pitch, .level = control, .flags = CT_SOUNDS};
    if (shaped)
        mark_shaped(apu, voice, &cell);
    return cell;
}

// A write of the sweep register that changes nothing still starts its divider again.
static ct_cell swept_pulse(const ct_apu_listener *apu, int voice, ct_cell cell, int unit) {
    cell.unit = unit;
    cell.pitch = period(apu, voice);
    mark_shaped(apu, voice, &cell);
    if (ct_apu_wrote(apu, voice, CT_APU_LOW))
        cell.flags |= CT_RETUNE;
    bool is_heard = unit != apu->previous[voice].unit || unit & CT_APU_SWEEP_DIVIDER;
    if (ct_apu_wrote(apu, voice, CT_APU_SWEEP) && is_heard && sweep_runs(unit) && !ct_apu_starts_sweep(&cell))
        cell.flags |= CT_RESWEEP;
    return cell;
}

static ct_cell pulse(ct_apu_listener *apu, int voice) {
    int sweep = apu->registers[place(voice, CT_APU_SWEEP)];
    uint32_t period_bits = 1U << place(voice, CT_APU_LOW) | 1U << place(voice, CT_APU_HIGH);
    uint16_t pitch = period(apu, voice);
    ct_cell cell = envelope(apu, voice, apu->registers[place(voice, CT_APU_CONTROL)], pitch);
    apu->steps[voice].clocks = 0;
    if (sweep_runs(sweep)) {
        apu->swept |= period_bits;
        return swept_pulse(apu, voice, cell, sweep);
    }
    if (apu->holds[voice])
        return swept_pulse(apu, voice, cell, CT_APU_SWEEP_HELD);
    // An idle sweep unit still mutes the voice if its target is out of range.
    if (!(cell.flags & CT_SOUNDS) || ct_apu_swept_period(pitch, sweep, voice) > CT_APU_MAX_PERIOD)
        return (ct_cell){0};
    if (apu->swept & period_bits)
        return swept_pulse(apu, voice, cell, CT_APU_SWEEP_HELD);
    // A restart is marked only where it is a choice. A period whose high byte has moved too far to step needs
    // one anyway, and one after a silence is not heard.
    const ct_cell *previous = &apu->previous[voice];
    if (ct_apu_wrote(apu, voice, CT_APU_HIGH) && previous->flags & CT_SOUNDS &&
        ct_apu_keeps_phase(apu->is_smooth, voice, previous->pitch, pitch))
        cell.flags |= CT_RESTART;
    return cell;
}

static ct_cell triangle(ct_apu_listener *apu) {
    uint8_t control = apu->registers[place(CT_TRIANGLE, CT_APU_CONTROL)];
    apu->linear_counter =
        apu->linear_reload ? control & LINEAR_LOAD : MAX(0, apu->linear_counter - QUARTER_FRAMES);
    bool is_held = control & CT_APU_TRIANGLE_HALT;
    apu->linear_reload &= is_held;
    const ct_cell *previous = &apu->previous[CT_TRIANGLE];
    bool kept = apu->keeps_spent_triangle && previous->flags & CT_SHAPED && previous->level == control &&
                !ct_apu_wrote(apu, CT_TRIANGLE, CT_APU_HIGH);
    if (!(apu->linear_counter || kept) || !apu->length_loaded[CT_TRIANGLE])
        return (ct_cell){0};
    ct_cell cell = {.pitch = period(apu, CT_TRIANGLE), .level = CT_APU_TRIANGLE_HALT | 1, .flags = CT_SOUNDS};
    if (!is_held) {
        cell.level = control;
        mark_shaped(apu, CT_TRIANGLE, &cell);
    }
    return cell;
}

void ct_apu_listener_end_frame(ct_apu_listener *apu, ct_cell cells[CT_APU_VOICES]) {
    const uint8_t *noise = &apu->registers[place(CT_NOISE, 0)];
    cells[CT_PULSE1] = pulse(apu, CT_PULSE1);
    cells[CT_PULSE2] = pulse(apu, CT_PULSE2);
    cells[CT_TRIANGLE] = triangle(apu);
    cells[CT_NOISE] = envelope(apu, CT_NOISE, noise[CT_APU_CONTROL] & NOISE_CONTROL,
                               noise[CT_APU_LOW] & NOISE_MODE_AND_RATE);
    cells[CT_DPCM] = apu->dpcm;
    cells[CT_FRAME_COUNTER] = (ct_cell){0};
    for (int voice = 0; voice < CT_APU_TONES; voice++) {
        if (cells[voice].flags & CT_SHAPED)
            cells[CT_FRAME_COUNTER].level = MIN(apu->clocks, UINT8_MAX);
        apu->previous[voice] = cells[voice];
    }
    apu->written = 0;
    apu->clocks = 0;
    apu->dpcm = (ct_cell){0};
}
