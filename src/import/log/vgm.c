// A VGM has times, not frames. The frame rate is the first of a few likely ones on whose beat the bursts of
// writes fall, and each gap between bursts is rounded on its own, so that a log of a real console cannot
// drift.
#include "import/log/vgm.h"

#include "import/log/capture.h"
#include "import/log/vgm_file.h"
#include "import/tracks.h"

#include <math.h>

enum { CLOCK_BITS = 0x3FFFFFFF, DPCM_LOAD = 0x11, TONE_REGISTERS = 0x10, PASSES = 4 };
enum { MEMORY_BLOCK_KIND = 0x07, COPY_TO_MEMORY = 0x68, START_STREAM = 0x93, START_STREAM_QUICKLY = 0x95 };

// A driver's writes for one frame lie within BURST_SAMPLES, which is 4000 cycles. Only gaps up to
// TELLING_SAMPLES say much about the rate.
enum { BURST_SAMPLES = 100, TELLING_SAMPLES = 8000, FITTING_PERCENT = 90 };

static const double CLOCK_TOLERANCE = 0.003;

typedef struct {
    int64_t samples, loop_samples;
    int gaps[TELLING_SAMPLES]; // how many there are of each length, between bursts
    bool other_chips, streams;
} survey;

typedef struct {
    ct_vgm *vgm;
    ct_capture capture;
    double frame_samples;
    double waited;                     // since the frame's first write
    double written_at[TONE_REGISTERS]; // likewise
    uint8_t memory[0x10000];
    GByteArray *store; // of sample data, to be copied to the memory
} player;

bool ct_is_vgm(ct_reader in) {
    return ct_accept(&in, "Vgm ") || ct_accept(&in, "\x1F\x8B");
}

// The register of a write to the 2A03, or -1. Higher ones are the FDS's or a second chip's.
static int nes_register(const ct_vgm_command *command) {
    return command->code == CT_VGM_NES_WRITE && command->operands.bytes[0] < 0x20 ? command->operands.bytes[0]
                                                                                  : -1;
}

static bool writes_a_chip(int code) {
    return (code >= 0x30 && code < 0x60) || (code >= 0x80 && code < 0x90) || (code >= 0xA0 && code < 0xE0);
}

static bool take_survey(ct_vgm *vgm, survey *s, ct_diags *diags) {
    int64_t burst = 0, last_write = 0, loop_time = -1;
    for (ct_vgm_command command = {0}; command.code != CT_VGM_END; s->samples += command.wait_samples) {
        loop_time = vgm->commands.pos == vgm->loop_start ? s->samples : loop_time;
        if (!ct_vgm_next(vgm, &command, diags))
            return false;
        int reg = nes_register(&command);
        s->other_chips |= reg < 0 && writes_a_chip(command.code);
        s->streams |= command.code == START_STREAM || command.code == START_STREAM_QUICKLY;
        if (reg < 0 || reg == DPCM_LOAD)
            continue;
        if (s->samples - last_write >= BURST_SAMPLES / 2 && s->samples - burst >= BURST_SAMPLES) {
            s->gaps[s->samples - burst < TELLING_SAMPLES ? s->samples - burst : 0]++;
            burst = s->samples;
        }
        last_write = s->samples;
    }
    if (vgm->loop_start && loop_time < 0)
        return ct_error(diags, "the loop point, byte %zu, is not at a command; export the file again",
                        vgm->loop_start);
    s->loop_samples = vgm->loop_start ? s->samples - loop_time : 0;
    return s->samples <= (int64_t)CT_MAX_SONG_SECONDS * CT_VGM_SAMPLE_HZ ||
           ct_error(diags, "the song lasts more than %d minutes; export less of it",
                    CT_MAX_SONG_SECONDS / 60);
}

static bool fits_rate(const survey *s, int rate_hz, double tolerance) {
    double frame = (double)CT_VGM_SAMPLE_HZ / rate_hz;
    int64_t fitting = 0, all = 0;
    for (int gap = 1; gap < TELLING_SAMPLES; gap++) {
        all += s->gaps[gap];
        fitting += gap > frame / 2 && fabs(remainder(gap, frame)) <= tolerance ? s->gaps[gap] : 0;
    }
    return 100 * fitting >= FITTING_PERCENT * all;
}

// A tracker's log is exact to a sample or two. One of a running game is not, but has the console's rate.
static int choose_rate(const survey *s, int stated_hz, ct_region region) {
    const int likely[] = {stated_hz, ct_region_rate_hz(region), 60, 50};
    for (size_t i = 0; i < G_N_ELEMENTS(likely); i++)
        if (likely[i] >= CT_MIN_RATE_HZ && likely[i] <= CT_MAX_RATE_HZ && fits_rate(s, likely[i], 2))
            return likely[i];
    for (int rate_hz = CT_MIN_RATE_HZ; rate_hz <= CT_VGM_SAMPLE_HZ / BURST_SAMPLES; rate_hz++)
        if (fits_rate(s, rate_hz, 1))
            return rate_hz;
    return ct_region_rate_hz(region);
}

static uint8_t read_memory(void *context, uint16_t address) {
    return ((const player *)context)->memory[address];
}

static void put_memory(player *p, size_t address, const uint8_t *bytes, size_t size) {
    if (address < sizeof p->memory && size)
        memcpy(p->memory + address, bytes, MIN(size, sizeof p->memory - address));
}

static size_t read_u24(ct_reader *in) {
    size_t low = ct_read_u16le(in);
    return low | (size_t)ct_read_u8(in) << 16;
}

// copy = 0x68 0x66 kind:u8 from:u24 to:u24 size:u24
static void load_memory(player *p, ct_vgm_command command, bool first_pass) {
    ct_reader *in = &command.operands;
    if (command.block_kind == CT_VGM_NES_MEMORY) {
        size_t address = ct_read_u16le(in);
        put_memory(p, address, in->bytes + in->pos, ct_remaining(in));
    } else if (command.block_kind == MEMORY_BLOCK_KIND && first_pass) {
        g_byte_array_append(p->store, in->bytes, in->size);
    } else if (command.code == COPY_TO_MEMORY && ct_read_u16le(in) >> 8 == MEMORY_BLOCK_KIND) {
        size_t from = read_u24(in), to = read_u24(in), size = read_u24(in);
        if (from < p->store->len)
            put_memory(p, to, p->store->data + from, MIN(size ? size : p->store->len, p->store->len - from));
    }
}

// Raw PCM leaves no gaps, so it keeps what is left of the wait.
static void catch_up(player *p, bool starts_burst) {
    int frames = (int)(p->waited / p->frame_samples + 0.5);
    for (int frame = 0; frame < frames; frame++)
        ct_capture_end_frame(&p->capture);
    if (frames)
        p->waited -= frames * p->frame_samples;
    if (starts_burst && frames && fabs(p->waited) < p->frame_samples / 4)
        p->waited = 0;
}

static void write_register(player *p, int reg, uint8_t value) {
    catch_up(p, reg != DPCM_LOAD);
    const ct_apu_listener *apu = &p->capture.apu;
    if (reg < TONE_REGISTERS) {
        if (ct_apu_listener_wrote(apu, CT_APU_BASE + reg) && apu->registers[reg] != value &&
            p->waited - p->written_at[reg] >= BURST_SAMPLES)
            ct_capture_warn_of_haste(&p->capture, CT_APU_BASE + reg);
        p->written_at[reg] = p->waited;
    }
    ct_capture_write(&p->capture, CT_APU_BASE + reg, value);
}

// Every pass ends on a frame, so that they are all as long. Returns the frames recorded so far.
static int play_pass(player *p, size_t from, bool first) {
    ct_seek(&p->vgm->commands, from);
    for (ct_vgm_command command;
         ct_vgm_next(p->vgm, &command, p->capture.diags) && command.code != CT_VGM_END;) {
        if (nes_register(&command) >= 0)
            write_register(p, nes_register(&command), command.operands.bytes[1]);
        load_memory(p, command, first);
        p->waited += command.wait_samples;
    }
    catch_up(p, false);
    p->waited = 0;
    return ct_timeline_frames(&p->capture.song->timeline);
}

static bool record(ct_vgm *vgm, ct_soundtrack *soundtrack, ct_song *song, bool loops, ct_diags *diags) {
    g_autofree player *p = g_new0(player, 1);
    g_autoptr(GByteArray) store = g_byte_array_new();
    p->store = store;
    p->vgm = vgm;
    p->frame_samples = (double)CT_VGM_SAMPLE_HZ / song->rate_hz;
    ct_capture_init(&p->capture, soundtrack, song, diags);
    p->capture.read = read_memory;
    p->capture.context = p;
    int frames = play_pass(p, vgm->start, true), period = 0;
    for (int pass = 1; loops && pass < PASSES; pass++) {
        period = play_pass(p, vgm->loop_start, false) - frames;
        frames += period;
    }
    // A sample that outlasts the loop can make the passes differ; the last one then repeats.
    for (int frame = frames - period; frame < frames; frame++)
        memcpy(ct_timeline_cell(&song->timeline, frame - period, 0),
               ct_timeline_cell(&song->timeline, frame, 0), CT_NES_VOICES * sizeof(ct_cell));
    if (!period && p->capture.apu.dpcm.flags) // writes after the last wait
        ct_capture_end_frame(&p->capture);
    return ct_capture_finish(&p->capture, period, true);
}

static bool choose_region(const ct_vgm *vgm, ct_region *region, ct_diags *diags) {
    double clock = ct_vgm_field(vgm, CT_VGM_NES_CLOCK_AT) & CLOCK_BITS;
    if (!clock)
        return ct_error(
            diags, "this VGM is not of the NES's 2A03, the only chip that cartune plays; export it for that");
    for (*region = 0; *region < CT_REGIONS; ++*region)
        if (fabs(clock / ct_nes_clock_hz(*region) - 1) < CLOCK_TOLERANCE)
            return true;
    return ct_error(
        diags, "the chip's clock is %.0f Hz, which no console has; export it for NTSC, PAL or Dendy", clock);
}

bool ct_import_vgm(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                   const ct_import_options *options, ct_diags *diags) {
    g_auto(ct_vgm) vgm = {0};
    g_autofree survey *s = g_new0(survey, 1);
    ct_region region = CT_NTSC;
    if (!ct_vgm_open(&vgm, in, diags) || !choose_region(&vgm, &region, diags) ||
        !ct_import_has_track(options, 1, diags) || !take_survey(&vgm, s, diags) ||
        (s->other_chips && !ct_import_drop_expansion(0, options, diags)))
        return false;
    if (s->streams)
        ct_warn(diags, "writes",
                "the file streams raw PCM, which a frame cannot hold; it is left out throughout");
    g_autofree char *name = g_filename_display_basename(file);
    name[strcspn(name, ".")] = 0;
    char *title = *vgm.track ? vgm.track : name;
    bool loops = s->loop_samples && (!options->as_effects || ct_take_loop_mark(title));
    ct_song *song = ct_import_add_track(soundtrack, options->as_effects, title, file, 1, diags);
    if (!song)
        return false;
    song->engine = "a VGM's writes";
    song->region = region;
    song->rate_hz = choose_rate(s, vgm.rate_hz, region);
    ct_soundtrack_adopt(soundtrack, region, song->rate_hz,
                        (ct_credits){*vgm.game ? vgm.game : title, vgm.author, NULL});
    return record(&vgm, soundtrack, song, loops, diags);
}
