// Makes the driver's calls, by their names and through the Machine interface; and reads the driver's slots
// for effects, for live play.
#include "consoles/sms/run/console.h"

void ct_sms_console_init(ct_sms_console *console, const ct_sms_image *image, ct_region region) {
    console->image = image;
    console->update = ct_sms_routine(image, "ct_update");
    ct_sms_machine_init(&console->machine, image->cartridge, region);
}

int ct_sms_call(ct_sms_console *console, const char *routine, int first, int second) {
    int address = ct_sms_routine(console->image, routine);
    bool wide = g_str_equal(routine, "ct_seed") ||
                (g_str_has_suffix(routine, "_effect") && ct_sms_has_wide_effects(console->image));
    ct_z80_arguments arguments =
        wide ? (ct_z80_arguments){.hl = first, .de = second} : (ct_z80_arguments){.a = first, .hl = second};
    return address ? ct_sms_machine_call(&console->machine, address, arguments) : 0;
}

int ct_sms_update(ct_sms_console *console) {
    return ct_sms_machine_call(&console->machine, console->update, (ct_z80_arguments){0});
}

ct_call_result ct_sms_result(const ct_sms_console *console, int cycles) {
    const ct_sms_machine *machine = &console->machine;
    return (ct_call_result){cycles, .stack_bytes = machine->stack_bytes, machine->result, machine->fault};
}

uint8_t *ct_sms_variable(ct_sms_console *console, const char *name) {
    return &console->machine.ram[ct_sms_routine(console->image, name) % CT_SMS_MODELLED_RAM];
}

// ---- The Machine interface ----

static ct_clock clock_of(const ct_soundtrack *soundtrack) {
    return (ct_clock){ct_psg_clock_hz(soundtrack->region), ct_psg_frame_clocks(soundtrack->region)};
}

static void on_port(void *console, int port, uint8_t value) {
    int address = port == CT_SMS_PSG_PORT ? CT_PSG_DATA_PORT : CT_PSG_STEREO_PORT;
    int64_t time = ((ct_sms_console *)console)->machine.cycles;
    ct_machine_write(console, (ct_chip_write){&ct_psg_chip, time, address, value});
}

static void reset(ct_machine *machine) {
    ct_sms_console *console = (ct_sms_console *)machine;
    ct_sms_console_init(console, machine->program, machine->region);
    console->machine.on_port = on_port;
    console->machine.context = console;
}

static int64_t wait_until(ct_machine *machine, int64_t time) {
    ct_sms_machine *hardware = &((ct_sms_console *)machine)->machine;
    hardware->cycles = MAX(hardware->cycles, time);
    return hardware->cycles;
}

// ct_init may take frames to find the region, so a track that plays alone has its first frame after its
// start.
static ct_call_result call(ct_machine *machine, ct_routine routine, int first, int second) {
    static const char *const names[CT_ROUTINES] = {[CT_CALL_INIT] = "ct_init",
                                                   [CT_CALL_PLAY] = "ct_play",
                                                   [CT_CALL_SEED] = "ct_seed",
                                                   [CT_CALL_SET_INTENSITY] = "ct_set_intensity",
                                                   [CT_CALL_GO_TO] = "ct_go_to",
                                                   [CT_CALL_PLAY_EFFECT] = "ct_play_effect",
                                                   [CT_CALL_STOP_EFFECTS] = "ct_stop_effects",
                                                   [CT_CALL_IS_PLAYING] = "ct_is_playing"};
    ct_sms_console *console = (ct_sms_console *)machine;
    int cycles = routine == CT_CALL_UPDATE ? ct_sms_update(console)
                                           : ct_sms_call(console, names[routine], first, second);
    if (machine->track != CT_NO_TRACK && (routine == CT_CALL_PLAY || routine == CT_CALL_PLAY_EFFECT))
        machine->origin = console->machine.cycles;
    return ct_sms_result(console, cycles);
}

// ---- Effects in live play ----

// The call also brings every slot's priority up to date, which must not pass for a new effect there.
static ct_claim fire(ct_machine *machine, int effect, int priority) {
    ct_sms_console *console = (ct_sms_console *)machine;
    const uint8_t *slots = ct_sms_variable(console, "ct_slot_0");
    size_t slot_bytes = ct_sms_routine(console->image, "SLOT_BYTES");
    g_autofree uint8_t *before = g_memdup2(slots, CT_PSG_TONES * slot_bytes);
    int age = ct_sms_routine(console->image, "AGES_LAZILY") ? *ct_sms_variable(console, "ct_age") : 0;
    for (size_t slot = 0; slot < CT_PSG_TONES; slot++) {
        uint8_t *old = &before[slot * slot_bytes + ct_sms_routine(console->image, "PRIORITY_AT")];
        *old = MIN(*old + age, UINT8_MAX);
    }
    call(machine, CT_CALL_PLAY_EFFECT, effect, priority);
    return ct_live_psg_claim(machine->soundtrack->effects->pdata[effect], before, slots, slot_bytes);
}

// Where an address lies in the effects' bytes, or -1 for a free slot's.
static int effect_offset(const ct_sms_image *image, int address) {
    int fixed = image->effects.offsets[image->fixed_effects];
    if (address == ct_sms_routine(image, "ct_no_effect"))
        return -1;
    if (address >= CT_SMS_BANK_AT)
        return fixed + address - ct_sms_routine(image, "ct_more_records");
    return address - ct_sms_routine(image, "ct_records");
}

// A slot starts with the address of its next record.
static void find_owners(ct_machine *machine, int *owners) {
    const ct_sms_image *image = machine->program;
    const uint8_t *slot = ct_sms_variable((ct_sms_console *)machine, "ct_slot_0");
    ct_live_psg_slot slots[CT_PSG_TONES];
    for (int tone = 0; tone < CT_PSG_TONES; tone++, slot += ct_sms_routine(image, "SLOT_BYTES")) {
        int offset = effect_offset(image, slot[0] | slot[1] << 8);
        slots[tone] = (ct_live_psg_slot){.effect = offset < 0 ? CT_NO_EFFECT : owners[tone],
                                         .priority = slot[ct_sms_routine(image, "PRIORITY_AT")]};
        if (offset >= 0)
            ct_sms_read_effect_record(&image->effects, offset, &slots[tone]);
    }
    ct_live_psg_owners(slots, owners);
}

const ct_machine_kind ct_sms_machine_kind = {
    .bytes = sizeof(ct_sms_console),
    .clock = clock_of,
    .call = call,
    .reset = reset,
    .wait_until = wait_until,
    .hides_start = true,
    .always_seeds = true,
    .usual_priority = CT_SMS_USUAL_PRIORITY,
    .lower_wins = true,
    .fire = fire,
    .find_owners = find_owners,
};
