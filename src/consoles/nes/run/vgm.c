// Logs the built driver's writes as a VGM. A sample goes into the player's memory when it is about to start.
#include "base/bytes.h"
#include "chips/apu/listener.h"
#include "consoles/nes/output/outputs.h"
#include "consoles/nes/run/perform.h"
#include "formats/vgm/numbers.h"
#include "formats/vgm/writer.h"

typedef struct {
    ct_performance performance;
    ct_apu_listener apu;
    GByteArray *writes;
    uint8_t memory[CT_NES_ROM_BASE];
    bool known[CT_NES_ROM_BASE];
} logger;

// block = 0x67 0x66 0xC2 size:u32 address:u16 bytes
static void load_sample(logger *l) {
    int from = CT_DPCM_BASE - CT_NES_ROM_BASE + l->apu.sample_offset, count = l->apu.sample_bytes;
    bool loaded = true;
    for (int at = from; at < from + count; at++) {
        uint8_t byte = ct_nes_machine_read(&l->performance.machine, CT_NES_ROM_BASE + at);
        loaded &= l->known[at] && l->memory[at] == byte;
        l->known[at] = true;
        l->memory[at] = byte;
    }
    if (loaded)
        return;
    ct_put_number(l->writes, CT_VGM_DATA_BLOCK | CT_VGM_END << 8 | CT_VGM_NES_MEMORY << 16, 3);
    ct_put_number(l->writes, count + 2, 4);
    ct_put_number(l->writes, CT_NES_ROM_BASE + from, 2);
    g_byte_array_append(l->writes, &l->memory[from], count);
}

static void on_sound(void *context, int address, uint8_t value) {
    logger *l = context;
    bool was_running = l->apu.dpcm_running;
    ct_apu_listener_write(&l->apu, address, value);
    if (l->apu.dpcm_running && !was_running)
        load_sample(l);
    ct_put_number(l->writes, CT_VGM_NES_WRITE | (address - CT_APU_BASE) << 8 | value << 16, 3);
}

static void play_frame(void *context, GByteArray *commands) {
    logger *l = context;
    l->writes = commands;
    ct_perform_frame(&l->performance);
}

GBytes *ct_nes_make_vgm(const ct_build *build, const ct_soundtrack *soundtrack, const ct_steering *steering,
                        int frames, int loop_frames) {
    g_autofree logger *l = g_new0(logger, 1);
    ct_performance_init(&l->performance, build, 0, steering);
    ct_apu_listener_init(&l->apu);
    l->performance.machine.on_sound = on_sound;
    l->performance.machine.context = l;
    ct_vgm_source source = {"Nintendo Entertainment System",
                            {{CT_VGM_NES_CLOCK_AT, ct_apu_clock_hz(soundtrack->region)}},
                            play_frame,
                            l};
    return ct_write_vgm(&source, soundtrack, frames, loop_frames);
}
