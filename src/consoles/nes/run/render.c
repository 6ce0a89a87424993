// Plays a built driver through the synthesiser, with each write at the cycle it happens.
#include "chips/apu/synth.h"
#include "consoles/nes/output/outputs.h"
#include "consoles/nes/run/perform.h"

typedef struct {
    ct_performance performance;
    ct_apu_synth synth;
    long synth_cycles; // how far the synthesiser has got
} renderer;

static void catch_up(renderer *r) {
    ct_apu_synth_run(&r->synth, (int)(r->performance.machine.cpu.cycles - r->synth_cycles));
    r->synth_cycles = r->performance.machine.cpu.cycles;
}

static void on_sound(void *context, int address, uint8_t value) {
    renderer *r = context;
    catch_up(r);
    ct_apu_synth_write(&r->synth, address, value);
}

double ct_nes_sample_rate_hz(const ct_soundtrack *soundtrack) {
    return (double)ct_apu_clock_hz(soundtrack->region) / CT_APU_CYCLES_A_SAMPLE;
}

double ct_nes_frame_seconds(const ct_soundtrack *soundtrack) {
    return ct_apu_frame_us(soundtrack) / 1e6;
}

void ct_nes_render(const ct_build *build, const ct_soundtrack *soundtrack, int track,
                   const ct_steering *steering, int frames, ct_audio_sink sink) {
    double frame_cycles = ct_nes_frame_seconds(soundtrack) * ct_apu_clock_hz(soundtrack->region);
    renderer r = {0};
    ct_nes_machine *machine = &r.performance.machine;
    ct_performance_init(&r.performance, build, track, steering);
    ct_apu_synth_init(&r.synth, soundtrack->region, ct_nes_machine_read, machine);
    machine->on_sound = on_sound;
    machine->context = &r;
    for (int frame = 1; frame <= frames; frame++) {
        ct_perform_frame(&r.performance);
        machine->cpu.cycles = MAX(machine->cpu.cycles, (long)(frame * frame_cycles));
        catch_up(&r);
        sink.write(sink.context, (const float *)r.synth.samples->data, (int)r.synth.samples->len);
        g_array_set_size(r.synth.samples, 0);
    }
    ct_apu_synth_clear(&r.synth);
}
