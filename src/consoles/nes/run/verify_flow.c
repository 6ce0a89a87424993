#include "build/flow_walk.h"
#include "consoles/nes/run/check.h"

typedef struct {
    ct_run *run;
    int lowest_s; // on any of the ways
} player;

static bool steer(void *context, int entry, int intensity, int seed) {
    ct_run *r = ((player *)context)->run;
    const ct_nes_program *program = r->now.machine.program;
    return (!program->seed || ct_run_call(r, program->seed, seed & 0xFF, seed >> 8) >= 0) &&
           (!program->set_intensity || ct_run_call(r, program->set_intensity, intensity, 0) >= 0) &&
           (entry == CT_NO_ENTRY ||
            ct_run_call(r, program->go_to, ct_first_entry(r->soundtrack, r->track) + entry, 0) >= 0);
}

static bool start(void *context) {
    ct_run *r = ((player *)context)->run;
    const ct_nes_program *program = r->now.machine.program;
    int cycles = ct_run_call(r, program->start, r->track, 0);
    r->costs.start_cycles = MAX(r->costs.start_cycles, cycles);
    if (cycles < 0 || (program->starts_late && (cycles = ct_run_call(r, program->play, 0, 0)) < 0))
        return false;
    r->costs.peak_cycles = MAX(r->costs.peak_cycles, program->starts_late ? cycles : 0);
    ct_apu_listener_end_frame(&r->now.apu, (ct_cell[CT_APU_VOICES]){{0}});
    r->now.apu.dpcm_used =
        ct_timeline_cell(&r->song->timeline, ct_timeline_frames(&r->song->timeline) - 1, CT_DPCM)->flags;
    return true;
}

static bool play_frame(void *context, int frame, bool counts, bool over) {
    player *p = context;
    bool played = ct_run_frame(p->run, (ct_expected_frame){frame, frame, .over = over, .counts = counts});
    p->lowest_s = MIN(p->lowest_s, p->run->now.machine.cpu.lowest_s);
    return played;
}

bool ct_run_flow(ct_run *run) {
    player p = {run, UINT8_MAX};
    bool fine =
        ct_walk_flow(&(ct_flow_player){run->song, &p, &run->now, sizeof run->now, steer, start, play_frame});
    run->now.machine.cpu.lowest_s = p.lowest_s;
    return fine;
}
