// Runs one track of an NSF frame by frame, and gives its writes to a capture.
//
// A call of PLAY is usually one frame, even if it takes a little longer than that. A routine that plays raw
// PCM or waits for the sound chip *keeps its own time*, and is told by its many writes of the DPCM's level or
// reads of $4015. The frames then go by while it runs, and PLAY is not called again before it returns.
#include "formats/nsf/machine.h"

enum { DPCM_CONTROL = 0x4010, DPCM_LOAD = 0x4011, STATUS = 0x4015, FRAME_COUNTER = 0x4017 };
enum { MMC5_PCM = 0x5011 };
enum { SAMPLE_PLAYS = 0x10, SAMPLE_IRQ = 0x80, INTERRUPTS_OFF = 0x04 };
// An NSF2 whose INIT runs on is told in Y which of the two calls this is.
enum { FIRST_INIT = 0x80, SECOND_INIT = 0x81 };

// About three seconds without touching the sound chip.
enum { HANG_CYCLES = 5000000 / CT_HASTE };
// No tick of an ordinary driver makes as many timed accesses.
enum { OWN_TIME_ACCESSES = 32 };

static bool takes_irqs(const ct_nsf_machine *m) {
    return m->nsf->features & CT_NSF_TAKES_IRQS;
}

static bool is_timer(const ct_nsf_machine *m, int address) {
    return address >= CT_NSF_TIMER && address <= CT_NSF_TIMER_CONTROL && takes_irqs(m);
}

// A read may step the chip's address, of which the capture would not know.
static uint8_t read_n163(ct_nsf_machine *m) {
    uint8_t value = ct_nsf_memory_read_register(&m->memory, CT_NSF_N163_DATA);
    ct_capture_write(&m->capture, CT_NSF_N163_ADDRESS_PORT, m->memory.bytes[CT_NSF_N163_ADDRESS]);
    return value;
}

static uint8_t read_register(ct_nsf_machine *m, uint16_t address) {
    if (is_timer(m, address))
        return ct_nsf_timers_read_timer(&m->timers, m->cpu.cycles, address);
    if (address == CT_NSF_N163_DATA && m->nsf->chips & CT_N163_BIT)
        return read_n163(m);
    if (address != STATUS)
        return ct_nsf_memory_read_register(&m->memory, address);
    m->last_access_at = m->cpu.cycles;
    m->timed_accesses++;
    return ct_nsf_timers_read_status(&m->timers, m->cpu.cycles) |
           (m->capture.apu.dpcm_running ? SAMPLE_PLAYS : 0) | (m->sample_irq ? SAMPLE_IRQ : 0);
}

static uint8_t read_byte(void *context, uint16_t address) {
    ct_nsf_machine *m = context;
    if (address >= CT_NSF_FIRST_PAGED)
        return m->memory.pages[address / CT_NSF_PAGE_BYTES][address % CT_NSF_PAGE_BYTES];
    if (address < CT_NSF_RAM_END)
        return m->memory.bytes[address % CT_NSF_RAM_BYTES];
    return read_register(m, address);
}

static void write_sound_chip(ct_nsf_machine *m, uint16_t address, uint8_t value) {
    m->last_access_at = m->cpu.cycles;
    if (address == DPCM_LOAD)
        m->timed_accesses++;
    if (address == DPCM_CONTROL)
        m->sample_irq_enabled = value & SAMPLE_IRQ;
    if (address == STATUS || !m->sample_irq_enabled)
        m->sample_irq = false;
    ct_nsf_timers_write(&m->timers, m->cpu.cycles, address, value);
    // All the writes of an ordinary tick count as made at its start, however long it takes.
    bool is_timed =
        address == DPCM_LOAD || m->timed_accesses >= OWN_TIME_ACCESSES || m->routine == CT_NSF_WAITS;
    m->capture.seconds =
        (double)(is_timed ? m->cpu.cycles : m->called_at) / ct_apu_clock_hz(m->capture.song->region);
    ct_capture_write(&m->capture, address, value);
}

// The memory takes these writes too, as a program can read some of them back.
static void write_cartridge(ct_nsf_machine *m, uint16_t address, uint8_t value) {
    if (address == MMC5_PCM && m->nsf->chips & CT_MMC5_BIT) {
        m->last_access_at = m->cpu.cycles;
        m->timed_accesses++;
    }
    ct_capture_write(&m->capture, address, value);
    ct_nsf_memory_write(&m->memory, address, value);
}

static void write_byte(void *context, uint16_t address, uint8_t value) {
    ct_nsf_machine *m = context;
    if (address >= CT_APU_BASE && address < CT_APU_BASE + CT_APU_REGISTERS)
        write_sound_chip(m, address, value);
    else if (is_timer(m, address))
        ct_nsf_timers_write(&m->timers, m->cpu.cycles, address, value);
    else if (address >= CT_APU_BASE)
        write_cartridge(m, address, value);
    else
        ct_nsf_memory_write(&m->memory, address, value);
}

ct_nsf_machine *ct_nsf_machine_new(const ct_nsf *nsf, ct_soundtrack *soundtrack, ct_song *song,
                                   ct_diags *diags) {
    ct_nsf_machine *m = g_new0(ct_nsf_machine, 1);
    m->nsf = nsf;
    m->cpu = (ct_cpu6502){{read_byte, write_byte, m}, .s = 0xFF, .runs_undocumented = true};
    ct_nsf_memory_init(&m->memory, nsf, &m->cpu.cycles);
    ct_nsf_timers_init(&m->timers, song->region);
    ct_capture_init(&m->capture, soundtrack, song, diags);
    m->capture.read = read_byte;
    m->capture.context = m;
    m->frame_cycles = lround(ct_apu_clock_hz(song->region) / ct_song_exact_hz(song));
    // A frame and the frame counter's sequence differ by a few cycles at the usual rate, and would drift
    // apart.
    if (ABS(m->frame_cycles - m->timers.sequence_cycles) < m->frame_cycles / 1000)
        m->frame_cycles = m->timers.sequence_cycles;
    return m;
}

void ct_nsf_machine_free(ct_nsf_machine *m) {
    ct_capture_clear(&m->capture);
    g_free(m->memory.image);
    g_free(m);
}

static bool fail(const ct_nsf_machine *m, const char *cause) {
    const ct_song *song = m->capture.song;
    g_autofree char *where = ct_song_describe_frame(song, m->called_frame);
    return ct_error(m->capture.diags, "%s: %s %s; export a VGM instead%s", where,
                    m->routine == CT_NSF_IN_PLAY ? "PLAY" : "INIT", cause,
                    m->nsf->tracks > 1 ? ", or choose another track with --track" : "");
}

static void call(ct_nsf_machine *m, ct_nsf_routine routine, int a, int x, int y) {
    ct_cpu6502 *cpu = &m->cpu;
    m->interrupted = *cpu;
    m->routine = routine;
    m->called_at = m->last_access_at = cpu->cycles;
    m->called_frame = ct_timeline_frames(&m->capture.song->timeline);
    m->timed_accesses = 0;
    cpu->a = a;
    cpu->x = x;
    cpu->y = y;
    if (routine == CT_NSF_IN_INIT || m->in_background || !takes_irqs(m))
        cpu->p = INTERRUPTS_OFF;
    if (!m->in_background && cpu->pc == CT_6502_CALLER)
        cpu->s = 0xFF;
    ct_cpu6502_enter(cpu, routine == CT_NSF_IN_PLAY ? m->nsf->play : m->nsf->init);
}

// After PLAY, whatever it has interrupted goes on.
static void end_call(ct_nsf_machine *m) {
    if (m->routine == CT_NSF_IN_PLAY && m->interrupted.pc != CT_6502_CALLER) {
        m->interrupted.cycles = m->cpu.cycles;
        m->cpu = m->interrupted;
    }
    m->routine = CT_NSF_WAITS;
}

// Runs until cycle `end`, or until the routine returns.
static bool run_until(ct_nsf_machine *m, int64_t end) {
    ct_cpu6502 *cpu = &m->cpu;
    int64_t start = cpu->cycles;
    for (bool irqs = takes_irqs(m); cpu->cycles < end && cpu->pc != CT_6502_CALLER;) {
        if (irqs && cpu->cycles >= ct_nsf_timers_irq_at(&m->timers))
            ct_cpu6502_irq(cpu);
        if (!ct_cpu6502_step(cpu)) {
            g_autofree char *cause = g_strdup_printf(
                "runs into a BRK, or an undocumented opcode that is not stable, at $%04X", cpu->pc - 1);
            return fail(m, cause);
        }
    }
    m->worked_cycles += cpu->cycles - start;
    if (cpu->pc == CT_6502_CALLER)
        end_call(m);
    return true;
}

// Lets the routine run past the end of its frame, unless it keeps its own time.
static bool finish_call(ct_nsf_machine *m, int64_t most_cycles) {
    while (m->routine != CT_NSF_WAITS && m->timed_accesses < OWN_TIME_ACCESSES &&
           m->cpu.cycles - m->called_at < most_cycles)
        if (!run_until(m, m->cpu.cycles + m->frame_cycles / 8))
            return false;
    bool plays_on = m->routine == CT_NSF_IN_PLAY && m->cpu.cycles - m->last_access_at < HANG_CYCLES;
    if (m->routine == CT_NSF_WAITS || m->timed_accesses >= OWN_TIME_ACCESSES || plays_on)
        return true;
    g_autofree char *cause =
        g_strdup_printf("has not returned after %d cycles, so the NSF hangs", HANG_CYCLES);
    return fail(m, cause);
}

bool ct_nsf_machine_start(ct_nsf_machine *m, int track) {
    bool runs_on = m->nsf->features & CT_NSF_INIT_RUNS_ON;
    int region = m->capture.song->region;
    write_byte(m, FRAME_COUNTER, 0x40);
    call(m, CT_NSF_IN_INIT, track, region, runs_on ? FIRST_INIT : 0);
    if (!finish_call(m, HANG_CYCLES))
        return false;
    m->capture.apu.clocks = 0;
    m->frame_end = m->cpu.cycles - m->cpu.cycles % m->frame_cycles;
    if (runs_on && m->routine == CT_NSF_WAITS) {
        call(m, CT_NSF_IN_INIT, track, region, SECOND_INIT);
        m->routine = CT_NSF_WAITS;
        m->in_background = true;
    }
    return true;
}

// Between calls, only an NSF2 has anything to run: the rest of its INIT, and its interrupts.
static bool wait_for_next_frame(ct_nsf_machine *m) {
    ct_cpu6502 *cpu = &m->cpu;
    while (m->routine == CT_NSF_WAITS && cpu->cycles < m->frame_end) {
        if (cpu->pc == CT_6502_CALLER) {
            bool listens = takes_irqs(m) && !(cpu->p & INTERRUPTS_OFF);
            int64_t irq_at = listens ? ct_nsf_timers_irq_at(&m->timers) : INT64_MAX;
            cpu->cycles = CLAMP(irq_at, cpu->cycles, m->frame_end);
            if (cpu->cycles < m->frame_end)
                ct_cpu6502_irq(cpu);
        }
        if (!run_until(m, m->frame_end))
            return false;
    }
    return true;
}

bool ct_nsf_machine_play_frame(ct_nsf_machine *m) {
    m->frame_end += m->frame_cycles;
    if (m->routine == CT_NSF_WAITS && !(m->nsf->features & CT_NSF_HAS_NO_PLAY))
        call(m, CT_NSF_IN_PLAY, 0, 0, 0);
    if (!run_until(m, m->frame_end) || !finish_call(m, 2L * m->timers.sequence_cycles) ||
        !wait_for_next_frame(m))
        return false;
    if (takes_irqs(m) && m->sample_irq_enabled)
        return fail(m, "enables the DPCM's interrupt, which cartune does not emulate");
    // After a tick that has overrun by whole frames, the next frame starts from now, so that no call is
    // skipped.
    if (m->routine == CT_NSF_WAITS)
        m->frame_end += (m->cpu.cycles - m->frame_end) / m->frame_cycles * m->frame_cycles;
    bool played = m->capture.apu.dpcm_running;
    ct_capture_end_frame(&m->capture);
    m->sample_irq |= m->sample_irq_enabled && played && !m->capture.apu.dpcm_running;
    return true;
}
