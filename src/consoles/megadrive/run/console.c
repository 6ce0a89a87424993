#include "consoles/megadrive/run/console.h"

static void write_dac(void *context, int64_t time, uint8_t value) {
    const md_console *console = context;
    if (!console->machine.z80_ram[console->quiet_flag] && console->listener.write_dac)
        console->listener.write_dac(console->listener.context, time, value);
}

static void write_psg(void *context, int64_t time, uint8_t value) {
    const md_console *console = context;
    if (console->listener.write_psg)
        console->listener.write_psg(console->listener.context, time, value);
}

void md_console_start(md_console *console, const md_image *image, ct_md_setup setup) {
    *console =
        (md_console){.image = image, .listener = setup, .quiet_flag = md_symbol_value(image, "z_quiet")};
    ct_md_machine_init(&console->machine,
                       (ct_md_setup){g_bytes_get_data(image->rom, NULL), g_bytes_get_size(image->rom),
                                     setup.region, setup.rom_wait_clocks, write_dac, write_psg, console});
    md_call(console, "ct_init", 0, 0);
    md_next_frame(console);
}

void md_console_clear(md_console *console) {
    ct_md_machine_clear(&console->machine);
}

int md_call(md_console *console, const char *name, uint32_t d0, uint32_t d1) {
    console->machine.cpu.d[0] = d0;
    console->machine.cpu.d[1] = d1;
    return ct_md_call(&console->machine, md_symbol_value(console->image, name));
}

bool md_call_interrupted(md_console *console, const char *name, uint32_t d0, uint32_t d1, int steps) {
    ct_md_machine *machine = &console->machine;
    machine->interrupt.routine = md_symbol_value(console->image, "ct_update");
    machine->interrupt.after_steps = steps;
    md_call(console, name, d0, d1);
    if (!machine->interrupt.routine)
        return true;
    machine->interrupt.routine = 0;
    md_call(console, "ct_update", 0, 0);
    return false;
}

bool md_is_playing(md_console *console) {
    md_call(console, "ct_is_playing", 0, 0);
    return console->machine.cpu.d[0];
}

void md_next_frame(md_console *console) {
    ct_region region = console->machine.setup.region;
    int64_t now = ct_md_now(&console->machine), frame = ct_md_frame_clocks(region);
    int64_t past = (now + frame - ct_md_blank_clocks(region)) % frame;
    ct_md_wait_until(&console->machine, now - past + frame);
}
