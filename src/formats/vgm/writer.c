// A VGM is a header, then commands that write to a chip or wait, and then tags. Each chip has its own
// commands and its own field for its clock, which the table here gives. The commands are collected frame by
// frame, and the waits are put between them at the end, once the loop is known.
#include "formats/vgm/writer.h"

#include "base/bytes.h"
#include "chips/apu/listener.h"
#include "chips/fds/fds.h"
#include "chips/s5b/s5b.h"
#include "chips/vrc7/vrc7.h"
#include "chips/ym2612/ym2612.h"
#include "formats/vgm/numbers.h"

#include <math.h>

enum { VERSION = 0x161, HEADER_BYTES = 0x100 };

// The taps and the width of Sega's shift register, as the header has them.
enum { SEGA_NOISE_SHAPE = 0x0009 | 16 << 16 };

enum { APU_SAMPLES_AT = 0xC000, APU_ADDRESSES = 0x10000 };

typedef struct {
    const ct_chip *chip;
    void (*begin)(ct_vgm_log *log, int clock_hz); // fills in the header, and prepares for the first write
    void (*write)(ct_vgm_log *log, int address, uint8_t value);
} logged_chip;

// A drum's loop, which starts within a frame once the rest of its sample is over.
typedef struct {
    int frame, samples;
    int offset, count;
} drum_loop;

struct ct_vgm_log {
    ct_memory memory;
    GByteArray *header, *writes;
    GArray *starts; // of guint: where each frame's writes begin
    const logged_chip *chips[CT_MAX_CHIPS];
    int chip_count;

    ct_apu_listener apu;                 // tells when a sample starts
    int16_t apu_memory[APU_ADDRESSES];   // what the player has been given for each address, or -1
    uint8_t s5b_register, vrc7_register; // that are selected

    GByteArray *drums;  // the bank of samples
    GHashTable *places; // of each sample in that
    GArray *drum_loops;
    bool plays_drum;
};

static void set_field(GByteArray *out, guint at, int64_t value) {
    for (int i = 0; i < 4; i++)
        out->data[at + i] = (uint8_t)(value >> 8 * i);
}

// ---- The chips ----

static void begin_apu(ct_vgm_log *log, int clock_hz) {
    set_field(log->header, CT_VGM_NES_CLOCK_AT, clock_hz);
    ct_apu_listener_init(&log->apu);
    memset(log->apu_memory, -1, sizeof log->apu_memory);
}

// Gives the player the sample that is about to start, unless it has it already.
// block = 0x67 0x66 0xC2 size:u32 address:u16 bytes
static void load_apu_sample(ct_vgm_log *log) {
    int from = APU_SAMPLES_AT + log->apu.sample_offset, count = log->apu.sample_bytes;
    uint8_t bytes[CT_DPCM_MAX_BYTES];
    bool is_loaded = true;
    for (int i = 0; i < count; i++) {
        uint16_t address = from + i;
        bytes[i] = log->memory.read(log->memory.context, address);
        is_loaded &= log->apu_memory[address] == bytes[i];
        log->apu_memory[address] = bytes[i];
    }
    if (is_loaded)
        return;
    ct_put_number(log->writes, CT_VGM_DATA_BLOCK | CT_VGM_END << 8 | CT_VGM_NES_MEMORY << 16, 3);
    ct_put_number(log->writes, count + 2, 4);
    ct_put_number(log->writes, from, 2);
    g_byte_array_append(log->writes, bytes, count);
}

static void write_apu(ct_vgm_log *log, int address, uint8_t value) {
    bool was_running = log->apu.dpcm_running;
    ct_apu_listener_write(&log->apu, address, value);
    if (log->apu.dpcm_running && !was_running)
        load_apu_sample(log);
    ct_put_number(log->writes, CT_VGM_NES_WRITE | (address - CT_APU_BASE) << 8 | value << 16, 3);
}

static void write_psg(ct_vgm_log *log, int port, uint8_t value) {
    int command = port == CT_PSG_STEREO_PORT ? CT_VGM_PSG_STEREO : CT_VGM_PSG_WRITE;
    ct_put_number(log->writes, command | value << 8, 2);
}

// A player's chip need not start silent.
static void begin_psg(ct_vgm_log *log, int clock_hz) {
    set_field(log->header, CT_VGM_PSG_CLOCK_AT, clock_hz);
    set_field(log->header, CT_VGM_PSG_NOISE_AT, SEGA_NOISE_SHAPE);
    for (int channel = 0; channel < CT_PSG_CHANNELS; channel++)
        write_psg(log, CT_PSG_DATA_PORT,
                  CT_PSG_LATCH | channel << CT_PSG_CHANNEL_SHIFT | CT_PSG_ATTENUATION | CT_PSG_SILENT);
}

static void put_write(ct_vgm_log *log, int command, int reg, uint8_t value) {
    ct_put_number(log->writes, command | reg << 8 | value << 16, 3);
}

static void begin_fds(ct_vgm_log *log, int clock_hz) {
    set_field(log->header, CT_VGM_NES_CLOCK_AT, clock_hz | CT_VGM_VARIANT);
}

static void write_fds(ct_vgm_log *log, int address, uint8_t value) {
    for (int reg = CT_VGM_FIRST_FDS_REGISTER; reg < CT_VGM_SECOND_CHIP; reg++)
        if (ct_vgm_fds_address(reg) == address)
            put_write(log, CT_VGM_NES_WRITE, reg, value);
}

static void begin_s5b(ct_vgm_log *log, int clock_hz) {
    enum { YM2149 = 0x10, USUAL_OUTPUT = 0x01 };
    set_field(log->header, CT_VGM_AY_CLOCK_AT, clock_hz / 2);
    set_field(log->header, CT_VGM_AY_KIND_AT, YM2149 | USUAL_OUTPUT << 8);
}

static void write_s5b(ct_vgm_log *log, int address, uint8_t value) {
    if (address < CT_S5B_DATA)
        log->s5b_register = value;
    else if (log->s5b_register < CT_S5B_REGISTERS)
        put_write(log, CT_VGM_AY_WRITE, log->s5b_register, value);
}

static void begin_vrc7(ct_vgm_log *log, int clock_hz) {
    (void)clock_hz;
    set_field(log->header, CT_VGM_YM2413_CLOCK_AT, CT_VGM_VRC7_CLOCK_HZ | CT_VGM_VARIANT);
}

static void write_vrc7(ct_vgm_log *log, int address, uint8_t value) {
    if (address == CT_VRC7_ADDRESS)
        log->vrc7_register = value;
    else if (address == CT_VRC7_DATA)
        put_write(log, CT_VGM_YM2413_WRITE, log->vrc7_register, value);
}

// The clock that is given is the Z80's.
static void begin_ym2612(ct_vgm_log *log, int clock_hz) {
    bool is_pal = clock_hz < (ct_psg_clock_hz(CT_NTSC) + ct_psg_clock_hz(CT_PAL)) / 2;
    set_field(log->header, CT_VGM_YM2612_CLOCK_AT, ct_ym_clock_hz(is_pal ? CT_PAL : CT_NTSC));
}

// The DAC is played by a stream instead.
static void write_ym2612(ct_vgm_log *log, int address, uint8_t value) {
    if (address != CT_YM_DAC_REGISTER)
        put_write(log, CT_VGM_YM2612_WRITE + address / CT_YM_SECOND_PORT, address % CT_YM_SECOND_PORT, value);
}

static const logged_chip CHIPS[] = {
    {&ct_apu_chip, begin_apu, write_apu}, {&ct_fds_chip, begin_fds, write_fds},
    {&ct_s5b_chip, begin_s5b, write_s5b}, {&ct_vrc7_chip, begin_vrc7, write_vrc7},
    {&ct_psg_chip, begin_psg, write_psg}, {&ct_ym2612_chip, begin_ym2612, write_ym2612}};

static const logged_chip *find_chip(const ct_chip *chip) {
    for (size_t row = 0; row < G_N_ELEMENTS(CHIPS); row++)
        if (CHIPS[row].chip == chip)
            return &CHIPS[row];
    return NULL;
}

bool ct_vgm_can_log(const ct_song *song, ct_diags *diags) {
    for (int number = 0; number < song->chip_count; number++)
        if (!find_chip(song->chips[number]->kind))
            return ct_error(diags,
                            "%s \"%s\" plays %s, which a VGM cannot hold; make an .nsf, or leave the chip "
                            "out with --drop-expansion=%s",
                            ct_song_kind(song), song->name, song->chips[number]->kind->name,
                            song->chips[number]->kind->key);
    return true;
}

// ---- Drums ----

// Returns the sample's offset in the bank.
static int place_sample(ct_vgm_log *log, GBytes *sample) {
    if (!g_hash_table_contains(log->places, sample)) {
        g_hash_table_insert(log->places, sample, GINT_TO_POINTER(log->drums->len));
        g_byte_array_append(log->drums, g_bytes_get_data(sample, NULL), g_bytes_get_size(sample));
    }
    return GPOINTER_TO_INT(g_hash_table_lookup(log->places, sample));
}

// All drums play on stream 0.
static void put_start(GByteArray *out, int offset, int count, bool loops) {
    ct_put_number(out, CT_VGM_START, 2);
    ct_put_number(out, offset, 4);
    ct_put_number(out, CT_VGM_LENGTH_IN_WRITES | (loops ? CT_VGM_LOOPS : 0), 1);
    ct_put_number(out, count, 4);
}

void ct_vgm_log_drums(ct_vgm_log *log, const ct_soundtrack *soundtrack, const ct_song *song, int frame) {
    const ct_cell *cell = ct_ym_is_in(song) ? ct_timeline_cell(&song->timeline, frame, CT_YM_DAC) : NULL;
    if (!cell || cell->flags == CT_SOUNDS || (!cell->flags && !log->plays_drum))
        return;
    int now = (int)log->starts->len - 1;
    GArray *loops = log->drum_loops;
    if (loops->len && g_array_index(loops, drum_loop, loops->len - 1).frame >= now)
        g_array_set_size(loops, loops->len - 1);
    log->plays_drum = cell->flags & CT_RESTART;
    if (!log->plays_drum) {
        ct_put_number(log->writes, CT_VGM_STOP, 2);
        return;
    }
    GBytes *sample = soundtrack->samples->pdata[cell->pitch];
    ct_ym_drum drum = ct_ym_drum_of(soundtrack, cell);
    int offset = place_sample(log, sample), head = (int)g_bytes_get_size(sample) - drum.loop_bytes;
    ct_put_number(log->writes, CT_VGM_SET_RATE, 2);
    ct_put_number(log->writes, drum.rate_hz, 4);
    put_start(log->writes, offset, head ? head : drum.loop_bytes, !head);
    int64_t wait = ((int64_t)head * CT_VGM_SAMPLE_HZ - 1) / drum.rate_hz,
            length = CT_VGM_SAMPLE_HZ / soundtrack->rate_hz;
    if (head && drum.loop_bytes)
        CT_APPEND(loops, drum_loop, now + (int)(wait / length), (int)(wait % length), offset + head,
                  drum.loop_bytes);
}

static void put_bank(GByteArray *out, const GByteArray *drums) {
    const uint8_t set_up[] = {
        CT_VGM_SET_PORT, 0, CT_VGM_YM2612, 0, CT_YM_DAC_REGISTER, CT_VGM_SET_DATA, 0, 0, 1, 0};
    ct_put_number(out, CT_VGM_DATA_BLOCK | CT_VGM_END << 8, 3);
    ct_put_number(out, drums->len, 4);
    g_byte_array_append(out, drums->data, drums->len);
    g_byte_array_append(out, set_up, sizeof set_up);
}

// ---- Logging ----

ct_vgm_log *ct_vgm_log_new(ct_memory memory) {
    ct_vgm_log *log = g_new0(ct_vgm_log, 1);
    log->memory = memory;
    log->header = g_byte_array_new_take(g_malloc0(HEADER_BYTES), HEADER_BYTES);
    log->writes = g_byte_array_new();
    log->starts = g_array_new(false, false, sizeof(guint));
    g_array_append_val(log->starts, log->writes->len);
    log->drums = g_byte_array_new();
    log->places = g_hash_table_new(NULL, NULL);
    log->drum_loops = CT_ARRAY_OF(drum_loop);
    return log;
}

void ct_vgm_log_add_chip(ct_vgm_log *log, const ct_chip *chip, int clock_hz) {
    log->chips[log->chip_count] = find_chip(chip);
    log->chips[log->chip_count++]->begin(log, clock_hz);
}

void ct_vgm_log_write(void *log, ct_chip_write write) {
    ct_vgm_log *l = log;
    for (int number = 0; number < l->chip_count; number++)
        if (l->chips[number]->chip == write.chip)
            l->chips[number]->write(l, write.address, write.value);
}

void ct_vgm_log_end_frame(ct_vgm_log *log) {
    g_array_append_val(log->starts, log->writes->len);
}

// ---- The file ----

static guint start_of(const ct_vgm_log *log, int frame) {
    return g_array_index(log->starts, guint, frame);
}

static bool write_alike(const ct_vgm_log *log, int a, int b) {
    guint size = start_of(log, a + 1) - start_of(log, a);
    return size == start_of(log, b + 1) - start_of(log, b) &&
           !memcmp(log->writes->data + start_of(log, a), log->writes->data + start_of(log, b), size);
}

static int64_t samples_before(const ct_soundtrack *soundtrack, int frame) {
    return llround((double)frame * CT_VGM_SAMPLE_HZ / ct_exact_hz(soundtrack->rate_hz, soundtrack->tick_us));
}

static void put_wait(GByteArray *out, int64_t samples) {
    if (samples == CT_VGM_SAMPLE_HZ / 60)
        ct_put_number(out, CT_VGM_WAIT_60TH, 1);
    else if (samples == CT_VGM_SAMPLE_HZ / 50)
        ct_put_number(out, CT_VGM_WAIT_50TH, 1);
    else
        ct_put_number(out, CT_VGM_WAIT | samples << 8, 3);
}

// tags = "Gd3 " version:u32 size:u32, and then UTF-16 texts that each end with 0: the track, the game, the
// system and the author, each in English and in Japanese; the date, the program, and notes.
static void put_tags(GByteArray *out, const char *system, const ct_soundtrack *soundtrack) {
    enum { TRACK = 0, GAME = 2, SYSTEM = 4, AUTHOR = 6, PROGRAM = 9, NOTES };
    const char *title = ct_soundtrack_track(soundtrack, 0)->name;
    const char *tags[] = {[TRACK] = title,       [GAME] = soundtrack->title,
                          [SYSTEM] = system,     [AUTHOR] = soundtrack->author,
                          [PROGRAM] = "cartune", [NOTES] = soundtrack->copyright};
    set_field(out, CT_VGM_TAGS_AT, out->len - CT_VGM_TAGS_AT);
    g_byte_array_append(out, (const uint8_t *)"Gd3 \0\1\0\0\0\0\0", 12);
    guint start = out->len;
    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++) {
        g_autofree gunichar2 *units = g_utf8_to_utf16(tags[i] ? tags[i] : "", -1, NULL, NULL, NULL);
        for (const gunichar2 *unit = units; *unit; unit++)
            ct_put_number(out, *unit, 2);
        ct_put_number(out, 0, 2);
    }
    set_field(out, start - 4, out->len - start);
}

GBytes *ct_vgm_log_finish(ct_vgm_log *log, const char *system, const ct_soundtrack *soundtrack, int frames,
                          int loop_frames) {
    int end = (int)log->starts->len - 1;
    while (end > frames && write_alike(log, end - 1, end - 1 - loop_frames))
        end--;
    GByteArray *out = log->header;
    memcpy(out->data, "Vgm ", sizeof "Vgm ");
    if (log->drums->len)
        put_bank(out, log->drums);
    for (int frame = 0, loops = 0; frame < end; frame++) {
        if (frame == end - loop_frames)
            set_field(out, CT_VGM_LOOP_AT, out->len - CT_VGM_LOOP_AT);
        g_byte_array_append(out, log->writes->data + start_of(log, frame),
                            start_of(log, frame + 1) - start_of(log, frame));
        int64_t wait = samples_before(soundtrack, frame + 1) - samples_before(soundtrack, frame);
        if (loops < (int)log->drum_loops->len &&
            g_array_index(log->drum_loops, drum_loop, loops).frame == frame) {
            drum_loop loop = g_array_index(log->drum_loops, drum_loop, loops++);
            put_wait(out, loop.samples);
            put_start(out, loop.offset, loop.count, true);
            wait -= loop.samples;
        }
        put_wait(out, wait);
    }
    ct_put_number(out, CT_VGM_END, 1);
    put_tags(out, system, soundtrack);
    set_field(out, CT_VGM_SIZE_AT, out->len - CT_VGM_SIZE_AT);
    set_field(out, CT_VGM_VERSION_AT, VERSION);
    set_field(out, CT_VGM_SAMPLES_AT, samples_before(soundtrack, end));
    set_field(out, CT_VGM_LOOP_SAMPLES_AT,
              samples_before(soundtrack, end) - samples_before(soundtrack, end - loop_frames));
    set_field(out, CT_VGM_RATE_AT, soundtrack->rate_hz);
    set_field(out, CT_VGM_DATA_AT, HEADER_BYTES - CT_VGM_DATA_AT);
    g_byte_array_unref(log->writes);
    g_array_unref(log->starts);
    g_byte_array_unref(log->drums);
    g_hash_table_unref(log->places);
    g_array_unref(log->drum_loops);
    g_free(log);
    return g_byte_array_free_to_bytes(out);
}
