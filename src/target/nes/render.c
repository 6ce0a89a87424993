// Plays a built driver through the synthesiser, with each write at the cycle it happens.
#include "emulate/apu_synth.h"
#include "target/nes/outputs.h"

typedef struct {
    ct_nes_machine machine;
    ct_apu_synth synth;
    long synth_cycles; // how far the synthesiser has got
} renderer;

static void catch_up(renderer *r) {
    ct_apu_synth_run(&r->synth, (int)(r->machine.cpu.cycles - r->synth_cycles));
    r->synth_cycles = r->machine.cpu.cycles;
}

static void on_sound(void *context, int address, uint8_t value) {
    renderer *r = context;
    catch_up(r);
    ct_apu_synth_write(&r->synth, address, value);
}

double ct_nes_sample_rate_hz(const ct_soundtrack *soundtrack) {
    return (double)ct_nes_clock_hz(soundtrack->region) / CT_APU_CYCLES_A_SAMPLE;
}

double ct_nes_frame_seconds(const ct_soundtrack *soundtrack) {
    return ct_nes_frame_us(soundtrack) / 1e6;
}

void ct_nes_render(const ct_build *build, const ct_soundtrack *soundtrack, int track, int frames,
                   ct_audio_sink sink) {
    const ct_nes_program *program = &((const ct_nes_image *)build->program)->program;
    double frame_cycles = ct_nes_frame_seconds(soundtrack) * ct_nes_clock_hz(soundtrack->region);
    renderer r = {0};
    ct_nes_machine_init(&r.machine, program, track);
    ct_apu_synth_init(&r.synth, soundtrack->region, ct_nes_machine_read, &r.machine);
    r.machine.on_sound = on_sound;
    r.machine.context = &r;
    ct_nes_machine_call_x(&r.machine, program->init, track, soundtrack->region);
    for (int frame = 1; frame <= frames; frame++) {
        ct_nes_machine_call(&r.machine, program->play, 0);
        r.machine.cpu.cycles = MAX(r.machine.cpu.cycles, (long)(frame * frame_cycles));
        catch_up(&r);
        sink.write(sink.context, (const float *)r.synth.samples->data, (int)r.synth.samples->len);
        g_array_set_size(r.synth.samples, 0);
    }
    ct_apu_synth_clear(&r.synth);
}
