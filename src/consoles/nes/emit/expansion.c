// Writes the part of the driver that is for expansion chips. drivers/nes/kinds.s says what it expects.
#include "consoles/nes/emit/source.h"

#include "pack/encode.h"

static void list_chips(GString *out, const char *macro, int chips, const char *line) {
    g_string_append_printf(out, ".macro %s\n", macro);
    for (int number = 0; number < CT_EXPANSION_CHIPS; number++)
        if (chips >> number & 1)
            ct_append_pattern(out, line, CT_NES_CHIPS[number]->name, 0);
    g_string_append(out, ".endmacro\n");
}

void ct_nes_list_kinds(GString *out, const ct_nes_expansion *expansion) {
    g_string_append(out, "\n.macro each_kind body, extra\n");
    for (int number = expansion->group_count - 1; number >= 0; number--) {
        const ct_nes_group *group = &expansion->groups[number];
        int first = CT_NES_LANE_BYTES * (CT_APU_TONES + group->first);
        g_string_append_printf(out, "        body %s, %d, %d, %d, extra\n", group->kind->name,
                               ct_nes_group_bit(expansion, group), first,
                               first + CT_NES_LANE_BYTES * (group->count - 1));
    }
    g_string_append(out, ".endmacro\n");
    list_chips(out, "init_chips", expansion->chips, "        init_%s\n");
    list_chips(out, "prepare_chips", expansion->prepared_chips, "        jsr ct_%s_prepare\n");
}

static void write_lanes(GString *out, const ct_nes_expansion *expansion) {
    g_string_append(out, "ct_expansion_lanes:\n");
    for (const ct_nes_lane *lane = expansion->lanes; lane < expansion->lanes + expansion->count; lane++) {
        const ct_nes_kind *kind = lane->group->kind;
        int number = lane->voice - kind->first_voice;
        const uint8_t row[CT_NES_LANE_BYTES] = {ct_timbre_byte(kind->rest_timbre),
                                                kind->is_shared ? 0 : 1 << lane->voice,
                                                kind->registers[number], kind->masks[number]};
        ct_ca65_bytes(out, NULL, row, sizeof row);
    }
}

void ct_nes_write_expansion(GString *out, const ct_nes_expansion *expansion) {
    g_string_append_printf(out, "\n.segment CT_DATA_SEGMENT\n%s", expansion->tables->str);
    write_lanes(out, expansion);
    for (int number = 0; number < CT_EXPANSION_CHIPS; number++)
        if (expansion->chips >> number & 1)
            ct_asm_include(out, "nes", CT_NES_CHIPS[number]->name);
    ct_asm_include(out, "nes", "expansion");
}
