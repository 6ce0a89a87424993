// Each gap between bursts of writes is rounded to frames on its own, so that a log of a real console cannot
// drift.
#include "import/log/capture.h"
#include "import/log/vgm_chips.h"

#include <math.h>

enum { TONE_REGISTERS = 0x10, PASSES = 4, MEMORY_BLOCK_KIND = 0x07, COPY_TO_MEMORY = 0x68 };

typedef struct {
    ct_vgm *vgm;
    ct_capture capture;
    double frame_samples;
    double waited;                     // since the frame's first write
    double written_at[TONE_REGISTERS]; // likewise
    uint8_t memory[0x10000];
    GByteArray *store; // of sample data, to be copied to the memory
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
    catch_up(p, reg != CT_VGM_DPCM_LOAD);
    const ct_apu_listener *apu = &p->capture.apu;
    if (reg < TONE_REGISTERS) {
        if (ct_apu_listener_wrote(apu, CT_APU_BASE + reg) && apu->registers[reg] != value &&
            p->waited - p->written_at[reg] >= CT_VGM_BURST_SAMPLES)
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
        if (ct_vgm_nes_register(&command) >= 0)
            write_register(p, ct_vgm_nes_register(&command), command.operands.bytes[1]);
        load_memory(p, command, first);
        p->waited += command.wait_samples;
    }
    catch_up(p, false);
    p->waited = 0;
    return ct_timeline_frames(&p->capture.song->timeline);
}

bool ct_vgm_record_nes(ct_vgm *vgm, ct_soundtrack *soundtrack, ct_song *song, bool loops, ct_diags *diags) {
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
