#include "consoles/nes/run/perform.h"

#include "consoles/nes/run/verify.h"

void ct_performance_init(ct_performance *p, const ct_build *build, int track, const ct_steering *steering) {
    const ct_nes_image *image = build->program;
    *p = (ct_performance){.soundtrack = image->soundtrack, .track = track, .steering = steering};
    ct_nes_machine_init(&p->machine, &image->program, track);
}

static void call_if_there(ct_performance *p, int address, int value) {
    if (address)
        ct_nes_machine_call_x(&p->machine, address, value & 0xFF, value >> 8);
}

// Starting a song forgets an entry that was asked for, so the orders for the first frame are given twice.
static int obey_orders(ct_performance *p) {
    const ct_nes_program *program = p->machine.program;
    int done = p->orders_done;
    long cycles = p->machine.cpu.cycles;
    const ct_song *song = ct_soundtrack_track(p->soundtrack, p->track);
    for (ct_due_order due; ct_take_order(p->steering, song, p->frame, &done, &due);)
        call_if_there(p, due.is_entry ? program->go_to : program->set_intensity,
                      due.value + (due.is_entry ? ct_first_entry(p->soundtrack, p->track) : 0));
    p->machine.cpu.cycles = cycles; // a game makes these calls between updates
    return done;
}

static void start(ct_performance *p) {
    const ct_nes_program *program = p->machine.program;
    call_if_there(p, program->init, (p->track & 0xFF) | ct_nes_init_x(p->track, p->soundtrack->region) << 8);
    if (!ct_soundtrack_track(p->soundtrack, p->track)->flow)
        return;
    call_if_there(p, program->seed, p->steering->seed);
    obey_orders(p);
    call_if_there(p, program->start, p->track);
    call_if_there(p, program->starts_late ? program->play : 0, 0);
}

void ct_perform_frame(ct_performance *p) {
    if (!p->frame)
        start(p);
    p->orders_done = obey_orders(p);
    call_if_there(p, p->machine.program->play, 0);
    p->frame++;
}
