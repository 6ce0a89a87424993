// Each gap between bursts of writes is rounded to frames on its own, so that a log of a real console cannot
// drift.
#include "chips/apu/capture.h"
#include "formats/vgm/chips.h"
#include "formats/vgm/streams.h"

#include <math.h>

enum { PASSES = 4, MEMORY_BLOCK_KIND = 0x07, COPY_TO_MEMORY = 0x68 };

// What a write by a stream counts for, against the limit on the bytes that a track moves.
enum { STREAMED_WRITE_BYTES = 8 };

typedef struct {
    ct_vgm *vgm;
    ct_capture capture;
    ct_vgm_streams streams;
    double frame_samples;
    double waited; // since the frame's first write
    uint8_t memory[0x10000];
} player;

static uint8_t read_memory(void *context, uint16_t address) {
    return ((const player *)context)->memory[address];
}

static void put_memory(player *p, size_t address, const uint8_t *bytes, size_t size) {
    size_t fitting = address < sizeof p->memory ? MIN(size, sizeof p->memory - address) : 0;
    if (fitting && ct_capture_may_copy(&p->capture, fitting))
        memcpy(p->memory + address, bytes, fitting);
}

static size_t read_u24(ct_reader *in) {
    size_t low = ct_read_u16le(in);
    return low | (size_t)ct_read_u8(in) << 16;
}

// copy = 0x68 0x66 kind:u8 from:u24 to:u24 size:u24
static void load_memory(player *p, ct_vgm_command command) {
    ct_reader *in = &command.operands;
    const GByteArray *store = p->streams.banks[MEMORY_BLOCK_KIND].bytes;
    if (command.block_kind == CT_VGM_NES_MEMORY && !command.is_for_second_chip) {
        size_t address = ct_read_u16le(in);
        put_memory(p, address, in->bytes + in->pos, ct_remaining(in));
    } else if (command.code == COPY_TO_MEMORY && ct_read_u16le(in) >> 8 == MEMORY_BLOCK_KIND) {
        size_t from = read_u24(in), to = read_u24(in), size = read_u24(in);
        if (from < store->len)
            put_memory(p, to, store->data + from, MIN(size ? size : store->len, store->len - from));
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
    catch_up(p, reg != CT_VGM_DPCM_LOAD);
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
            write_register(p, CT_VGM_DPCM_LOAD, level);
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

static void obey(player *p, ct_vgm_command command) {
    if (ct_vgm_nes_register(&command) >= 0)
        write_register(p, ct_vgm_nes_register(&command), command.operands.bytes[1]);
    load_memory(p, command);
    const ct_vgm_stream *started = ct_vgm_streams_obey(&p->streams, command);
    if (started && started->port.chip == CT_VGM_2A03)
        start_stream(p);
    pass_time(p, command.wait_samples);
}

// Every pass ends on a frame, so that they are all as long, and cuts its PCM in the same places. Returns the
// frames recorded so far.
static int play_pass(player *p, size_t from, bool first) {
    ct_seek(&p->vgm->commands, from);
    for (ct_vgm_command command;
         ct_vgm_next(p->vgm, &command, p->capture.diags) && command.code != CT_VGM_END;) {
        if (first)
            ct_vgm_streams_add_block(&p->streams, &command);
        obey(p, command);
        if (p->vgm->commands.pos == p->vgm->loop_start)
            ct_pcm_break(&p->capture.pcm);
    }
    ct_pcm_break(&p->capture.pcm);
    catch_up(p, false);
    p->waited = 0;
    return ct_timeline_frames(&p->capture.song->timeline);
}

bool ct_vgm_record_nes(ct_vgm *vgm, ct_soundtrack *soundtrack, ct_song *song, bool loops, ct_diags *diags) {
    g_autofree player *p = g_new0(player, 1);
    ct_vgm_streams_init(&p->streams, (ct_vgm_port){CT_VGM_2A03, CT_VGM_DPCM_LOAD});
    p->vgm = vgm;
    p->frame_samples = CT_VGM_SAMPLE_HZ / ct_song_exact_hz(song);
    ct_capture_init(&p->capture, soundtrack, song, diags);
    p->capture.read = read_memory;
    p->capture.context = p;
    double clock_ratio = ct_apu_clock_hz(song->region) / ct_vgm_nes_clock_hz(vgm);
    if (fabs(clock_ratio - 1) >= CT_VGM_CLOCK_TOLERANCE)
        p->capture.clock_ratio = clock_ratio;
    int frames = play_pass(p, vgm->start, true), period = 0;
    for (int pass = 1; loops && pass < PASSES; pass++) {
        period = play_pass(p, vgm->loop_start, false) - frames;
        frames += period;
    }
    // A sample that outlasts the loop can make the passes differ; the last one then repeats.
    for (int frame = frames - period; frame < frames; frame++)
        memcpy(ct_timeline_cell(&song->timeline, frame - period, 0),
               ct_timeline_cell(&song->timeline, frame, 0), CT_APU_VOICES * sizeof(ct_cell));
    if (!period && p->capture.apu.dpcm.flags) // writes after the last wait
        ct_capture_end_frame(&p->capture);
    bool finished = ct_capture_finish(&p->capture, period, true);
    ct_capture_clear(&p->capture);
    ct_vgm_streams_clear(&p->streams);
    return finished;
}
