#include "consoles/sms/run/console.h"

#include "consoles/sms/output/outputs.h"

void ct_sms_console_init(ct_sms_console *console, const ct_sms_image *image, ct_region region) {
    *console = (ct_sms_console){image, .update = ct_sms_routine(image, "ct_update")};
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

int ct_sms_start_track(ct_sms_console *console, int track) {
    int songs = (int)console->image->soundtrack->songs->len;
    return track < songs ? ct_sms_call(console, "ct_play", track, 0)
                         : ct_sms_call(console, "ct_play_effect", track - songs, CT_SMS_USUAL_PRIORITY);
}
