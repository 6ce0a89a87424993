// The Mega Drive as a sound driver meets it: a 68000 that makes calls, a Z80 that runs all the time, the
// buses between them, the Sega mapper, and the ports of the YM2612 and the PSG. Time is in master clocks from
// the start of a vertical blank.
#pragma once

#include "cpu/cpu68000.h"
#include "song/soundtrack.h"

#include <z80ex/z80ex.h>

enum { CT_MD_Z80_CLOCKS = 15, CT_MD_68000_CLOCKS = 7, CT_MD_LINE_CLOCKS = 3420, CT_MD_VISIBLE_LINES = 224 };
enum { CT_MD_DAC_CLOCKS = 144 * CT_MD_68000_CLOCKS };
enum { CT_MD_PAGE_BYTES = 512 << 10, CT_MD_SLOTS = 8, CT_MD_PAGES = 64 };
enum { CT_MD_RAM = 0xFF0000, CT_MD_RAM_BYTES = 0x1000 };
enum { CT_MD_Z80_RAM_BYTES = 0x2000, CT_MD_Z80_REGISTERS = regIFF2 + 1 };

static inline int ct_md_clock_hz(ct_region region) {
    return region == CT_NTSC ? 53693175 : 53203424;
}

static inline int ct_md_frame_clocks(ct_region region) {
    return CT_MD_LINE_CLOCKS * (region == CT_NTSC ? 262 : 313);
}

static inline int ct_md_blank_clocks(ct_region region) {
    return ct_md_frame_clocks(region) - CT_MD_VISIBLE_LINES * CT_MD_LINE_CLOCKS;
}

typedef struct {
    const uint8_t *rom;
    size_t rom_bytes;
    ct_region region;
    int rom_wait_clocks; // that a Z80 read through the window takes longer
    void (*write_dac)(void *context, int64_t time, uint8_t value);
    void (*write_psg)(void *context, int64_t time, uint8_t value);
    void *context;
    // For all but the DAC's samples and timer A. A register of the second port is 0x100 higher.
    void (*write_ym)(void *context, int64_t time, int address, uint8_t value);
    // The driver holds the song's level on the DAC while no song plays. Unless this is set, the DAC's
    // callback does not get those samples.
    bool hears_rests;
    // Tells them apart: the Z80's addresses of the word that names its decoder, of the instruction after the
    // write of a pair's second sample, and of the byte that says that it has started.
    struct {
        uint32_t decoder, second_written, ready;
        uint16_t quiet_decoder;
    } driver;
} ct_md_setup;

// A copy of its bytes is a saved state. It must be put back in the same place.
typedef struct {
    ct_cpu68000 cpu; // first, so that its bus finds the machine
    ct_md_setup setup;
    int64_t call_start; // the time at the 68000's cycle 0
    uint8_t ram[CT_MD_RAM_BYTES];
    uint8_t pages[CT_MD_SLOTS];
    int stack_bytes; // the most that a call has used

    // If `routine` is not 0, the next call is interrupted by it after so many instructions, as by a game's
    // handler that keeps all the registers. `routine` is then 0. A call that is too short leaves it as it
    // was.
    struct {
        uint32_t routine;
        int after_steps;
    } interrupt;

    Z80EX_CONTEXT *z80;
    uint16_t z80_registers[CT_MD_Z80_REGISTERS];
    uint8_t z80_ram[CT_MD_Z80_RAM_BYTES];
    int64_t z80_time;
    bool z80_held, z80_in_reset;
    int bank;

    int ym_register;
    int64_t ym_free_at, keys_free_at;
    bool song_rests, is_second_sample; // in the DAC's last sample
    int timer_ticks;
    int64_t timer_end; // 0 while it is stopped

    int64_t window_reads; // by the Z80, of the 68000's bus
    // DMA fills every blank, so each of these has stalled the Z80 until the blank's end.
    int reads_in_blank;
    bool has_idle_blanks; // instead, for a caller that halts the Z80 for its DMA
    const char *fault;    // the first thing that a console would not allow, or NULL
} ct_md_machine;

// The caller destroys its `z80`.
void ct_md_machine_init(ct_md_machine *machine, ct_md_setup setup);

// The 68000's time.
int64_t ct_md_now(const ct_md_machine *machine);
// Lets the Z80 run while the 68000 does other things.
void ct_md_wait_until(ct_md_machine *machine, int64_t time);
// Calls a routine with D0 and D1 as they are, and returns its cycles with the jsr.
int ct_md_call(ct_md_machine *machine, uint32_t address);
