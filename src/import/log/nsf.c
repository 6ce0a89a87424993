// A track loops for certain once the console's memory is as it was in an earlier frame. A driver that counts
// frames never gets there, so from time to time the sound itself is searched for a period.
#include "import/log/nsf.h"

#include "emulate/cpu6502.h"
#include "import/log/capture.h"
#include "import/log/nsf_file.h"
#include "import/tracks.h"
#include "model/loop.h"

enum { RAM_BYTES = 0x800, RAM_END = 0x2000, BANK_REGISTERS = 0x5FF8, ROM = 0x8000, BANK_BYTES = 0x1000 };
enum { STATUS = 0x4015, FRAME_COUNTER = 0x4017, NEEDS_INTERRUPTS = 0x70, INTERRUPTS_OFF = 0x04 };

// About three seconds for one call, and seven minutes of a processor that never rests for a track.
enum { CALL_CYCLES = 5000000 / CT_HASTE, TRACK_CYCLES = 750000000 / CT_HASTE / CT_HASTE };
// An NSFe's length spares a track that never repeats, but each takes a long search.
enum { ENDLESS_CYCLES = TRACK_CYCLES, SEARCHED_LENGTHS = 4 };
enum { FIRST_SEARCH_SECONDS = CT_MAX_SONG_SECONDS / 8, END_SILENCE_SECONDS = 30 / CT_HASTE };

typedef struct {
    const ct_nsf *nsf;
    ct_capture capture;
    ct_cpu6502 cpu;
    uint8_t memory[ROM]; // RAM, the bank registers and work RAM, at their addresses
    guint64 state;       // a hash of it
} console;

bool ct_is_nsf(ct_reader in) {
    return ct_accept(&in, "NESM\x1A") || ct_accept(&in, "NSFE");
}

static uint8_t read_byte(void *context, uint16_t address) {
    const console *c = context;
    const ct_nsf *nsf = c->nsf;
    if (address == STATUS)
        return ct_capture_status(&c->capture);
    if (address < ROM)
        return c->memory[address < RAM_END ? address % RAM_BYTES : address];
    size_t bank = c->memory[BANK_REGISTERS + (address - ROM) / BANK_BYTES];
    size_t offset = nsf->banked ? bank * BANK_BYTES + address % BANK_BYTES - nsf->load % BANK_BYTES
                                : (size_t)address - nsf->load;
    return offset < nsf->program.size ? nsf->program.bytes[offset] : 0;
}

static guint64 scramble(int address, uint8_t value) {
    guint64 mixed = ((guint64)address << 8 | value) * 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9U;
    return mixed ^ mixed >> 32;
}

static void write_byte(void *context, uint16_t address, uint8_t value) {
    console *c = context;
    if (address >= CT_APU_BASE && address < CT_APU_BASE + CT_APU_REGISTERS) {
        ct_capture_write(&c->capture, address, value);
    } else if (address < RAM_END || (address >= BANK_REGISTERS && address < ROM)) {
        int at = address < RAM_END ? address % RAM_BYTES : address;
        c->state ^= scramble(at, c->memory[at]) ^ scramble(at, value);
        c->memory[at] = value;
    }
}

static bool call(console *c, const char *routine, int address, int a, int x) {
    ct_cpu6502 *cpu = &c->cpu;
    long start = cpu->cycles;
    *cpu = (ct_cpu6502){{read_byte, write_byte, c}, .a = a,         .x = x, .s = 0xFF,
                        .p = INTERRUPTS_OFF,        .cycles = start};
    if (ct_cpu6502_call(cpu, address, CALL_CYCLES))
        return true;
    const ct_song *song = c->capture.song;
    g_autofree char *where = ct_song_describe_frame(song, ct_timeline_frames(&song->timeline));
    if (cpu->cycles - start > CALL_CYCLES)
        return ct_error(c->capture.diags,
                        "%s: %s has not returned after %d cycles, so the NSF hangs or plays raw PCM; export "
                        "a VGM instead",
                        where, routine, CALL_CYCLES);
    return ct_error(c->capture.diags,
                    "%s: %s runs into a BRK or an undocumented opcode near $%04X; export a VGM instead",
                    where, routine, cpu->pc);
}

static bool start(console *c, int track) {
    for (int slot = 0; slot < CT_NSF_SLOTS; slot++)
        write_byte(c, BANK_REGISTERS + slot, c->nsf->banks[slot]);
    write_byte(c, FRAME_COUNTER, 0x40);
    bool started = call(c, "INIT", c->nsf->init, track, c->capture.song->region);
    c->capture.apu.clocks = 0;
    return started;
}

static bool play_frame(console *c) {
    if (!call(c, "PLAY", c->nsf->play, 0, 0))
        return false;
    ct_capture_end_frame(&c->capture);
    return true;
}

// The chip's own state lags by up to a pass, or by a sample's length.
static int confirm_period(console *c, int period) {
    const ct_song *song = c->capture.song;
    int frames = 3 * period + END_SILENCE_SECONDS * song->rate_hz;
    for (int frame = 0; frame < frames; frame++)
        if (!play_frame(c))
            return -1;
    return ct_find_period(&song->timeline, frames - period - END_SILENCE_SECONDS * song->rate_hz / 2);
}

// Returns the period, 0 if the track has none but a stated length, or -1 after an error.
static int record(console *c, int milliseconds, ct_import_work *work) {
    ct_song *song = c->capture.song;
    g_autoptr(GHashTable) frames_by_state = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    int search_at = FIRST_SEARCH_SECONDS * song->rate_hz, frames = 0;
    int seconds = milliseconds <= 0 ? CT_MAX_SONG_SECONDS
                                    : CLAMP(milliseconds / 1000 * SEARCHED_LENGTHS, 2 * FIRST_SEARCH_SECONDS,
                                            CT_MAX_SONG_SECONDS);
    while (frames < seconds * song->rate_hz && c->cpu.cycles < TRACK_CYCLES) {
        if (!play_frame(c))
            return -1;
        frames = ct_timeline_frames(&song->timeline);
        int earlier = GPOINTER_TO_INT(g_hash_table_lookup(frames_by_state, &c->state)), period = 0;
        g_hash_table_insert(frames_by_state, g_memdup2(&c->state, sizeof c->state), GINT_TO_POINTER(frames));
        if (earlier)
            period = confirm_period(c, frames - earlier);
        else if (frames >= search_at)
            period = ct_find_period(&song->timeline, (search_at *= 2) * 3 / 8);
        if (period || frames - c->capture.busy_until > END_SILENCE_SECONDS * song->rate_hz)
            return period ? period : 1;
    }
    if (milliseconds <= 0) {
        ct_error(c->capture.diags,
                 "song \"%s\" neither repeats nor ends within %d minutes; export a VGM with a loop point, or "
                 "an NSFe with its length",
                 song->name, frames / song->rate_hz / 60);
        return -1;
    }
    if (work->endless_cycles > ENDLESS_CYCLES) {
        ct_error(
            c->capture.diags,
            "song \"%s\" never repeats, and the search through such tracks has passed %d million cycles; "
            "export them as VGMs",
            song->name, ENDLESS_CYCLES / 1000000);
        return -1;
    }
    work->endless_cycles += c->cpu.cycles;
    ct_warn(c->capture.diags, "loop",
            "song \"%s\" never repeats, so it ends at the length that the file gives", song->name);
    c->capture.busy_until = (int)MIN((int64_t)milliseconds * song->rate_hz / 1000, frames);
    return 0;
}

// Headers give the video frame's time in several ways.
static int rate_of(const ct_nsf *nsf, ct_region region) {
    int frame_us = nsf->frame_us[region == CT_DENDY && !nsf->frame_us[region] ? CT_PAL : region];
    return frame_us ? (1000000 + frame_us / 2) / frame_us : ct_region_rate_hz(region);
}

static bool import_track(ct_soundtrack *soundtrack, const ct_nsf *nsf, const char *file, int track,
                         const ct_import_options *options, ct_diags *diags) {
    char *title = nsf->titles[track] ? nsf->titles[track] : nsf->tracks == 1 ? nsf->credits[0] : NULL;
    bool as_effect = options->as_effects || (nsf->is_effect[track] && !options->track);
    bool may_loop = !as_effect || nsf->is_effect[track] || (title && ct_take_loop_mark(title));
    ct_song *song = ct_import_add_track(soundtrack, CT_2A03, as_effect, title, file, track + 1, diags);
    if (!song)
        return false;
    song->engine = "an NSF's writes";
    song->region = ct_nsf_region(nsf);
    song->rate_hz = rate_of(nsf, song->region);
    g_autofree console *c = g_new0(console, 1);
    c->nsf = nsf;
    ct_capture_init(&c->capture, soundtrack, song, diags);
    c->capture.read = read_byte;
    c->capture.context = c;
    int period = start(c, track) ? record(c, nsf->milliseconds[track], options->work) : -1;
    bool finished = period >= 0 && ct_capture_finish(&c->capture, period, may_loop);
    ct_capture_clear(&c->capture);
    return finished;
}

bool ct_import_nsf(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                   const ct_import_options *options, ct_diags *diags) {
    g_auto(ct_nsf) nsf = {0};
    if (!ct_nsf_read(&nsf, in, diags) || !ct_import_has_track(options, nsf.tracks, diags) ||
        (nsf.chips && !ct_import_drop_expansion(nsf.chips, options, diags)))
        return false;
    int rate_hz = rate_of(&nsf, ct_nsf_region(&nsf));
    if (nsf.features & NEEDS_INTERRUPTS)
        return ct_error(diags, "this NSF2 needs interrupts or a routine that never returns, which cartune "
                               "does not run; export a VGM instead");
    if (rate_hz < CT_MIN_RATE_HZ || rate_hz > CT_MAX_RATE_HZ)
        return ct_error(diags,
                        "the NSF plays at %d Hz, and cartune takes %d to %d; export it at another rate",
                        rate_hz, CT_MIN_RATE_HZ, CT_MAX_RATE_HZ);
    ct_soundtrack_adopt(soundtrack, ct_nsf_region(&nsf), rate_hz,
                        (ct_credits){nsf.credits[0], nsf.credits[1], nsf.credits[2]});
    for (int track = 0; track < nsf.tracks; track++) {
        ct_progress_report(options->progress, "playing", track, nsf.tracks);
        if ((!options->track || options->track == track + 1) &&
            !import_track(soundtrack, &nsf, file, track, options, diags))
            return false;
    }
    return true;
}
