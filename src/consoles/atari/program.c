// Assembles a listing with dasm, and reads the addresses that it gave out.
#include "consoles/atari/program.h"

#include "base/tool.h"

const char *const CT_TIA_SYMBOL_NAMES[] = {"ct_update",    "ct_start",     "ct_play", "ct_play_if_idle",
                                           "ct_play_bent", "ct_take_cue",  "ct_step", "ct_place",
                                           "ct_node",      "ct_intensity", "ct_dice", "ct_bend",
                                           "ct_load",      "ct_hold",      "ct_base"};

GBytes *ct_tia_run_dasm(const char *source, GBytes **symbols, ct_diags *diags) {
    g_auto(ct_work_folder) work = {0};
    if (!ct_work_folder_open(&work, diags) || !ct_work_folder_write(&work, "main.asm", source, diags) ||
        !ct_work_folder_run(&work,
                            (const char *[]){"dasm", "main.asm", "-f3", "-omain.bin", "-smain.sym", NULL},
                            "dasm", diags) ||
        (symbols && !(*symbols = ct_work_folder_read(&work, "main.sym", diags))))
        return NULL;
    return ct_work_folder_read(&work, "main.bin", diags);
}

// line = name, spaces, a hexadecimal value
static int find_symbol(const char *table, const char *name) {
    g_autofree char *start = g_strconcat("\n", name, " ", NULL);
    const char *line = strstr(table, start);
    return line ? (int)g_ascii_strtoll(line + strlen(start), NULL, 16) : 0;
}

bool ct_tia_assemble(ct_tia_program *program, ct_diags *diags) {
    g_autoptr(GString) driver = ct_tia_source(&program->listing, CT_DASM);
    g_autofree char *source = g_strdup_printf("        processor 6502\nCT_RAM = %d\n        org %d\n%s",
                                              CT_TIA_RAM_BASE, CT_TIA_ROM_BASE, driver->str);
    g_autoptr(GBytes) table = NULL;
    program->rom = ct_tia_run_dasm(source, &table, diags);
    for (int symbol = 0; program->rom && symbol < CT_TIA_SYMBOLS; symbol++)
        program->symbols[symbol] = find_symbol(g_bytes_get_data(table, NULL), CT_TIA_SYMBOL_NAMES[symbol]);
    return program->rom;
}

void ct_tia_program_clear(ct_tia_program *program) {
    ct_tia_listing_clear(&program->listing);
    g_clear_pointer(&program->rom, g_bytes_unref);
}
