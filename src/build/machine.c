// What all machines have in common: their making, their frames and their saved states.
#include "build/machine.h"

ct_machine *ct_machine_new(const ct_machine_kind *kind, const void *program,
                           const ct_soundtrack *soundtrack) {
    ct_machine *machine = g_malloc0(kind->bytes);
    *machine = (ct_machine){kind, program, soundtrack, soundtrack->region, .track = CT_NO_TRACK};
    return machine;
}

void ct_machine_free(ct_machine *machine) {
    if (machine->kind->clear)
        machine->kind->clear(machine);
    g_free(machine);
}

void ct_machine_reset(ct_machine *machine, int track) {
    if (machine->kind->clear)
        machine->kind->clear(machine);
    memset(machine + 1, 0, machine->kind->bytes - sizeof *machine);
    machine->track = track;
    machine->origin = machine->updates = 0;
    if (machine->kind->reset)
        machine->kind->reset(machine);
}

ct_call_result ct_machine_call(ct_machine *machine, ct_routine routine, int first, int second) {
    ct_call_result result = machine->kind->call(machine, routine, first, second);
    if (routine == CT_CALL_UPDATE)
        machine->updates++;
    return result;
}

ct_call_result ct_machine_start_track(ct_machine *machine) {
    int effect = machine->track - (int)machine->soundtrack->songs->len;
    if (effect < 0)
        return ct_machine_call(machine, CT_CALL_PLAY, machine->track, 0);
    return ct_machine_call(machine, CT_CALL_PLAY_EFFECT, effect, machine->kind->usual_priority);
}

// A frame need not be a whole number of cycles, so each is reckoned from the origin.
int64_t ct_machine_frame_start(const ct_machine *machine) {
    double frame_cycles = machine->kind->clock(machine->soundtrack).frame_cycles;
    return machine->origin + (int64_t)((double)machine->updates * frame_cycles);
}

ct_call_result ct_machine_run_frame(ct_machine *machine, int64_t *end) {
    ct_call_result result = ct_machine_call(machine, CT_CALL_UPDATE, 0, 0);
    *end = ct_machine_frame_start(machine);
    if (machine->kind->wait_until)
        *end = machine->kind->wait_until(machine, *end);
    return result;
}

GBytes *ct_machine_save(const ct_machine *machine) {
    return g_bytes_new(machine, machine->kind->bytes);
}

void ct_machine_restore(ct_machine *machine, GBytes *saved) {
    ct_write_sink sink = machine->sink;
    if (machine->kind->restore)
        machine->kind->restore(machine, g_bytes_get_data(saved, NULL));
    else
        memcpy(machine, g_bytes_get_data(saved, NULL), machine->kind->bytes);
    machine->sink = sink;
}

int ct_chip_divider(const ct_target *target, const ct_chip *chip) {
    int number = 0;
    while (target->chips[number] != chip)
        number++;
    return MAX(target->machine->dividers[number], 1);
}
