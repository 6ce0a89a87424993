// Records a VGM's writes to the 2A03. Each gap between bursts of writes is rounded to frames on its own, so
// that a log of a real console cannot drift. A loop is played several times, since what the chip carries over
// the jump makes the first passes differ.
#include "chips/apu/capture.h"
#include "formats/vgm/reader.h"

enum { DPCM_LOAD = 0x11 };
enum { PASSES = 4, MEMORY_BLOCK_KIND = 0x07, COPY_TO_MEMORY = 0x68 };

// What a write by a stream counts for, against the limit on the bytes that a track moves.
enum { STREAMED_WRITE_BYTES = 8 };

typedef struct {
    ct_vgm *vgm;
    ct_capture capture;
    ct_vgm_expansions expansions;
    ct_vgm_streams streams;
    double frame_samples;
    double waited; // samples since the frame's first write
    uint8_t memory[0x10000];
} player;

static double clock_hz(const ct_vgm *vgm) {
    return ct_vgm_field(vgm, CT_VGM_NES_CLOCK_AT) & CT_VGM_CLOCK_BITS;
}

// Higher registers are the FDS's, or a second chip's.
static int register_of(const ct_vgm_command *command) {
    bool is_own = command->code == CT_VGM_NES_WRITE && command->operands.bytes[0] < CT_VGM_FIRST_FDS_REGISTER;
    return is_own ? command->operands.bytes[0] : -1;
}

static uint8_t read_memory(void *context, uint16_t address) {
    return ((const player *)context)->memory[address];
}

static void put_memory(player *p, size_t address, const uint8_t *bytes, size_t size) {
    size_t fitting = address < sizeof p->memory ? MIN(size, sizeof p->memory - address) : 0;
    if (fitting && ct_capture_may_copy(&p->capture, fitting))
        memcpy(p->memory + address, bytes, fitting);
}

// copy = 0x68 0x66 kind:u8 from:u24 to:u24 size:u24
static void load_memory(player *p, ct_vgm_command command) {
    ct_reader *in = &command.operands;
    const GByteArray *store = p->streams.banks[MEMORY_BLOCK_KIND].bytes;
    if (command.block_kind == CT_VGM_NES_MEMORY && !command.is_for_second_chip) {
        size_t address = ct_read_u16le(in);
        put_memory(p, address, in->bytes + in->pos, ct_remaining(in));
    } else if (command.code == COPY_TO_MEMORY && ct_read_u16le(in) >> 8 == MEMORY_BLOCK_KIND) {
        size_t from = ct_read_u24le(in), to = ct_read_u24le(in), size = ct_read_u24le(in);
        if (from < store->len)
            put_memory(p, to, store->data + from, MIN(size ? size : store->len, store->len - from));
    }
}

// Ends as many frames as the time waited is nearest to. A burst that comes about on time then starts its
// frame exactly. Raw PCM has no bursts, so what is left of its wait is kept.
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
    ct_capture_write(&p->capture, CT_APU_BASE + reg, value);
}

static void pass_time(player *p, double samples) {
    while (samples > 0) {
        double before = samples;
        int level = ct_vgm_streams_run(&p->streams, &samples);
        if (level >= 0 && !ct_capture_may_copy(&p->capture, STREAMED_WRITE_BYTES))
            samples = 0;
        p->waited += before - samples;
        p->capture.seconds += (before - samples) / CT_VGM_SAMPLE_HZ;
        if (level >= 0)
            write_register(p, DPCM_LOAD, level);
    }
}

// A stream that starts on a tick is a new sound. One between two ticks is how a sample goes on to its loop.
static void start_stream(player *p) {
    catch_up(p, false);
    if (fabs(p->waited) >= CT_VGM_BURST_SAMPLES)
        return;
    ct_pcm_break(&p->capture.pcm);
    p->waited = 0;
}

// Every pass ends on a frame, so that they are all as long, and cuts its PCM in the same places. Returns the
// frames recorded so far.
static int play_pass(player *p, size_t from, bool first) {
    ct_seek(&p->vgm->commands, from);
    for (ct_vgm_command command;
         ct_vgm_next(p->vgm, &command, p->capture.diags) && command.code != CT_VGM_END;) {
        if (first)
            ct_vgm_streams_add_block(&p->streams, &command);
        if (register_of(&command) >= 0)
            write_register(p, register_of(&command), command.operands.bytes[1]);
        if (ct_vgm_expansion_of(&command) & p->expansions.chips) {
            catch_up(p, true);
            ct_vgm_expansions_write(&p->expansions, &command);
        }
        load_memory(p, command);
        const ct_vgm_stream *started = ct_vgm_streams_obey(&p->streams, command);
        if (started && started->port.chip == CT_VGM_2A03)
            start_stream(p);
        pass_time(p, command.wait_samples);
        if (p->vgm->commands.pos == p->vgm->loop_start)
            ct_pcm_break(&p->capture.pcm);
    }
    ct_pcm_break(&p->capture.pcm);
    catch_up(p, false);
    p->waited = 0;
    return ct_timeline_frames(&p->capture.song->timeline);
}

static bool record(ct_vgm *vgm, const ct_input *input, ct_song *song, int64_t loop_samples) {
    g_autofree player *p = g_new0(player, 1);
    ct_vgm_streams_init(&p->streams, (ct_vgm_port){CT_VGM_2A03, DPCM_LOAD});
    p->vgm = vgm;
    p->frame_samples = CT_VGM_SAMPLE_HZ / ct_song_exact_hz(song);
    ct_capture_init(&p->capture, input->soundtrack, song, input->diags);
    p->capture.read = read_memory;
    p->capture.context = p;
    if (!ct_vgm_is_near(ct_apu_clock_hz(song->region), clock_hz(vgm)))
        p->capture.clock_ratio = ct_apu_clock_hz(song->region) / clock_hz(vgm);
    ct_vgm_expansions_init(&p->expansions, vgm, &p->capture);
    int frames = play_pass(p, vgm->start, true), period = 0;
    for (int pass = 1; loop_samples && pass < PASSES; pass++) {
        period = play_pass(p, vgm->loop_start, false) - frames;
        frames += period;
    }
    // A sample that outlasts the loop can make the passes differ; the last one then repeats.
    for (int frame = frames - period; frame < frames; frame++)
        memcpy(ct_timeline_cell(&song->timeline, frame - period, 0),
               ct_timeline_cell(&song->timeline, frame, 0), song->timeline.voices * sizeof(ct_cell));
    if (!period && p->capture.apu.dpcm.flags) // writes after the last wait
        ct_capture_end_frame(&p->capture);
    bool finished = ct_capture_finish(&p->capture, period, true);
    ct_capture_clear(&p->capture);
    ct_vgm_streams_clear(&p->streams);
    return finished;
}

// A clock within these is retuned to a console's.
enum { LEAST_NES_CLOCK_HZ = 800000, MOST_NES_CLOCK_HZ = 4000000 };

static bool choose_timing(const ct_vgm *vgm, const ct_vgm_gaps *gaps, ct_song *song, ct_diags *diags) {
    double clock = clock_hz(vgm);
    if (clock < LEAST_NES_CLOCK_HZ || clock > MOST_NES_CLOCK_HZ)
        return ct_error(
            diags,
            "the chip's clock is %.0f Hz, which is far from any console's; export it for NTSC, PAL or Dendy",
            clock);
    song->region = vgm->rate_hz == 50 ? CT_PAL : CT_NTSC;
    for (ct_region region = 0; region < CT_REGIONS; region++)
        if (ct_vgm_is_near(clock, ct_apu_clock_hz(region)))
            song->region = region;
    ct_song_set_rate(song, ct_vgm_choose_rate(gaps, vgm->rate_hz, song->region));
    return true;
}

const ct_vgm_chip ct_vgm_apu = {
    &ct_apu_chip, "the 2A03's five channels", {CT_VGM_2A03, DPCM_LOAD}, clock_hz, register_of, choose_timing,
    record};
