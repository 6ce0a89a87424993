#include "chips/apu/listener.h"

enum { TRIANGLE_HELD = 0x80, QUARTER_FRAMES = 4 };
enum { DPCM_CONTROL = 0x10, DPCM_LOAD, DPCM_ADDRESS, DPCM_LENGTH, STATUS = 0x15, FRAME_COUNTER = 0x17 };

void ct_apu_listener_init(ct_apu_listener *apu) {
    *apu = (ct_apu_listener){.registers[STATUS] = 0x0F};
}

bool ct_apu_listener_take_sample(ct_apu_listener *apu) {
    int offset = apu->registers[DPCM_ADDRESS] * 64, bytes = apu->registers[DPCM_LENGTH] * 16 + 1;
    bool is_another = offset != apu->sample_offset || bytes != apu->sample_bytes;
    apu->sample_offset = offset;
    apu->sample_bytes = bytes;
    return is_another;
}

static void write_status(ct_apu_listener *apu, uint8_t value) {
    for (int voice = 0; voice < CT_APU_TONES; voice++)
        apu->length_loaded[voice] &= value >> voice & 1;
    if (!(value & 0x10)) {
        apu->dpcm.flags = (apu->dpcm.flags & CT_LOAD) | (apu->dpcm_used ? CT_STOP : 0);
        apu->dpcm.unit = 0;
        apu->dpcm_running = false;
    } else if (!apu->dpcm_running) {
        apu->dpcm.flags = (apu->dpcm.flags & CT_LOAD) | CT_RESTART;
        apu->dpcm.unit = apu->registers[DPCM_CONTROL] & 0x4F;
        apu->dpcm_used = apu->dpcm_running = true;
        ct_apu_listener_take_sample(apu);
    }
}

static uint16_t period(const ct_apu_listener *apu, int voice) {
    return apu->registers[voice * 4 + 2] | (apu->registers[voice * 4 + 3] & 7) << 8;
}

static bool sweep_runs(int sweep) {
    return sweep & CT_APU_SWEEP_ON && sweep & CT_APU_SWEEP_SHIFT;
}

static void clock_step(ct_apu_listener *apu, int voice) {
    int sweep = apu->registers[voice * 4 + 1];
    ct_apu_step *step = &apu->steps[voice];
    if (!sweep_runs(sweep) || sweep & CT_APU_SWEEP_DIVIDER ||
        !ct_apu_listener_wrote(apu, CT_APU_BASE + voice * 4 + 1))
        return;
    if (!step->clocks++)
        step->period = period(apu, voice);
    if (!ct_apu_sweep_mutes(step->period, sweep, voice))
        step->period = ct_apu_swept_period(step->period, sweep, voice);
}

// The clocks of a step are not counted, as a driver makes them whenever it needs one.
static void finish_step(ct_apu_listener *apu, int voice) {
    uint8_t *registers = &apu->registers[(size_t)voice * 4];
    ct_apu_step *step = &apu->steps[voice];
    if (ct_apu_high_byte_distance(step->period, period(apu, voice)))
        apu->is_smooth = true;
    registers[2] = step->period & 0xFF;
    registers[3] = (registers[3] & ~7) | step->period >> 8;
    apu->clocks = MAX(apu->clocks - step->clocks, 0);
    step->clocks = 0;
}

// A write of the period's high byte clicks. Some drivers move that byte with the sweep unit instead.
static void follow_step(ct_apu_listener *apu, int voice, int at, uint8_t value) {
    ct_apu_step *step = &apu->steps[voice];
    if (at == FRAME_COUNTER && value & 0x80)
        clock_step(apu, voice);
    else if (at == voice * 4 + 1 && step->clocks && !sweep_runs(value))
        finish_step(apu, voice);
    else if (at == voice * 4 + 2)
        step->period = (step->period & ~0xFF) | value;
    else if (at == voice * 4 + 3)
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
    if (at < DPCM_CONTROL && at % 4 == 3) {
        apu->length_loaded[at / 4] = apu->registers[STATUS] >> (at / 4) & 1;
        apu->linear_reload |= at / 4 == CT_TRIANGLE;
    } else if (at == DPCM_LOAD && (apu->dpcm_used || value & 0x7F)) {
        apu->dpcm.flags |= CT_LOAD;
        apu->dpcm.level = value & 0x7F;
        apu->dpcm_used = true;
    } else if (at == STATUS) {
        write_status(apu, value);
    } else if (at == FRAME_COUNTER) {
        apu->clocks += value >> 7;
    }
}

bool ct_apu_listener_wrote(const ct_apu_listener *apu, int address) {
    return apu->written >> (address - CT_APU_BASE) & 1;
}

static bool high_written(const ct_apu_listener *apu, int voice) {
    return ct_apu_listener_wrote(apu, CT_APU_BASE + voice * 4 + 3);
}

// A restart is always heard while hardware shapes the voice.
static void mark_shaped(const ct_apu_listener *apu, int voice, ct_cell *cell) {
    cell->flags |= cell->flags & CT_SOUNDS ? CT_SHAPED : 0;
    if (high_written(apu, voice)) {
        cell->flags |= CT_RESTART;
        cell->length = apu->registers[voice * 4 + 3] >> 3;
    }
}

// The envelope unit, which the pulses and the noise have alike.
static ct_cell envelope(const ct_apu_listener *apu, int voice, uint8_t control, uint16_t pitch) {
    bool shaped =
        (control & (CT_APU_HALT | CT_APU_CONSTANT_VOLUME)) != (CT_APU_HALT | CT_APU_CONSTANT_VOLUME);
    if (!apu->length_loaded[voice] || !(shaped || control & 15))
        return (ct_cell){0};
    ct_cell cell = {.pitch = pitch, .level = control, .flags = CT_SOUNDS};
    if (shaped)
        mark_shaped(apu, voice, &cell);
    return cell;
}

// A write of the sweep register that changes nothing still starts its divider again.
static ct_cell swept_pulse(const ct_apu_listener *apu, int voice, ct_cell cell, int unit) {
    int base = CT_APU_BASE + voice * 4;
    cell.unit = unit;
    cell.pitch = period(apu, voice);
    mark_shaped(apu, voice, &cell);
    if (ct_apu_listener_wrote(apu, base + 2))
        cell.flags |= CT_RETUNE;
    bool is_heard = unit != apu->previous[voice].unit || unit & CT_APU_SWEEP_DIVIDER;
    if (ct_apu_listener_wrote(apu, base + 1) && is_heard && sweep_runs(unit) && !ct_apu_starts_sweep(&cell))
        cell.flags |= CT_RESWEEP;
    return cell;
}

static ct_cell pulse(ct_apu_listener *apu, int voice) {
    int base = voice * 4, sweep = apu->registers[base + 1];
    uint16_t pitch = period(apu, voice);
    ct_cell cell = envelope(apu, voice, apu->registers[base], pitch);
    apu->steps[voice].clocks = 0;
    if (sweep_runs(sweep)) {
        apu->swept |= 3U << (base + 2);
        return swept_pulse(apu, voice, cell, sweep);
    }
    if (apu->holds[voice])
        return swept_pulse(apu, voice, cell, CT_APU_SWEEP_HELD);
    // An idle sweep unit still mutes the voice if its target is out of range.
    if (!(cell.flags & CT_SOUNDS) || ct_apu_swept_period(pitch, sweep, voice) > CT_APU_MAX_PERIOD)
        return (ct_cell){0};
    if (apu->swept >> (base + 2) & 3)
        return swept_pulse(apu, voice, cell, CT_APU_SWEEP_HELD);
    // A high byte that moves further than the song can step it implies a restart. One after silence is not
    // heard.
    const ct_cell *previous = &apu->previous[voice];
    if (high_written(apu, voice) && previous->flags & CT_SOUNDS &&
        ct_apu_keeps_phase(apu->is_smooth, voice, previous->pitch, pitch))
        cell.flags |= CT_RESTART;
    return cell;
}

static ct_cell triangle(ct_apu_listener *apu) {
    uint8_t control = apu->registers[(size_t)CT_TRIANGLE * 4];
    apu->linear_counter = apu->linear_reload ? control & 0x7F : MAX(0, apu->linear_counter - QUARTER_FRAMES);
    apu->linear_reload &= control >= TRIANGLE_HELD;
    const ct_cell *previous = &apu->previous[CT_TRIANGLE];
    bool kept = apu->keeps_spent_triangle && previous->flags & CT_SHAPED && previous->level == control &&
                !high_written(apu, CT_TRIANGLE);
    if (!(apu->linear_counter || kept) || !apu->length_loaded[CT_TRIANGLE])
        return (ct_cell){0};
    ct_cell cell = {.pitch = period(apu, CT_TRIANGLE), .level = TRIANGLE_HELD | 1, .flags = CT_SOUNDS};
    if (control < TRIANGLE_HELD) {
        cell.level = control;
        mark_shaped(apu, CT_TRIANGLE, &cell);
    }
    return cell;
}

void ct_apu_listener_end_frame(ct_apu_listener *apu, ct_cell cells[CT_APU_VOICES]) {
    const uint8_t *noise = &apu->registers[(size_t)CT_NOISE * 4];
    cells[CT_PULSE1] = pulse(apu, CT_PULSE1);
    cells[CT_PULSE2] = pulse(apu, CT_PULSE2);
    cells[CT_TRIANGLE] = triangle(apu);
    cells[CT_NOISE] = envelope(apu, CT_NOISE, noise[0] & 0x3F, noise[2] & 0x8F);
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
