// The folder that a game includes: the driver with its tables, its constants, and a page about both.
#include "build/folder.h"

#include "build/source.h"
#include "consoles/atari/atari.h"

enum { LONGEST_NAME = 40 };

static const ct_call CALLS[] = {
    {"ct_update", 1 << CT_TIA_UPDATE, NULL, "Call it once a frame | Nothing"},
    {"ct_play", 1 << CT_TIA_PLAY, NULL,
     "Starts an effect at once, in place of the channel's; 0 stops that | Y, the effect; X, the channel"},
    {"ct_play_if_idle", 1 << CT_TIA_PLAY_IF_IDLE, NULL,
     "Starts it on a channel without an effect, if there is one | Y, the effect"},
    {"ct_play_bent", 1 << CT_TIA_PLAY_BENT, NULL,
     "As `ct_play`, and the effect's pitch follows `ct_bend` | Y, the effect; X, the channel"},
    {"ct_take_cue", 1 << CT_TIA_TAKE_CUE, NULL,
     "Tells the last cue that the music has passed, once | Returns the cue in A, or 0"},
    {"ct_start", 1 << CT_TIA_START, NULL, "Starts a song; 0 stops it | Y, the song"},
    {"ct_step", 1 << CT_TIA_STEP, NULL,
     "A byte for each channel, which is 0 while it has no effect | Read it"},
    {"ct_bend", 1 << CT_TIA_BEND, NULL,
     "A byte for each channel: the pitches by which a bent effect is raised | Store -128 to 127"},
    {"ct_place", 1 << CT_TIA_PLACE, NULL, "Two bytes, which are both 0 once the song has ended | Read them"},
    {"ct_node", 1 << CT_TIA_NODE, NULL, "Where the song goes when its section ends | Store an entry"},
    {"ct_intensity", 1 << CT_TIA_INTENSITY, NULL, "Chooses the sections to come | Store 0 to 15"},
    {"ct_dice", 1 << CT_TIA_RANDOM_STATE, NULL, "The random choices' two bytes | Store a seed"},
    {0}};

static GString *make_names(const ct_tia_program *program, const ct_soundtrack *soundtrack,
                           ct_dialect dialect) {
    GString *out = g_string_new(NULL);
    g_auto(GStrv) tracks = ct_track_constants(soundtrack, LONGEST_NAME);
    g_auto(GStrv) entries = ct_entry_constants(soundtrack, LONGEST_NAME);
    ct_asm_define(out, "CT_RAM_BYTES", program->ram_bytes);
    for (int track = 0, songs = (int)soundtrack->songs->len; tracks[track]; track++)
        ct_asm_define(out, tracks[track], track < songs ? track + 1 : program->effects[track - songs].number);
    for (int entry = 0; entries[entry]; entry++)
        ct_asm_define(out, entries[entry], program->entries[entry]);
    for (int symbol = 0; dialect == CT_CA65 && symbol < CT_TIA_LOAD; symbol++)
        if (program->symbols[symbol])
            g_string_append_printf(out, "        .global%s %s\n", symbol < CT_TIA_STEP ? "" : "zp",
                                   CT_TIA_SYMBOL_NAMES[symbol]);
    return out;
}

static GString *make_readme(const ct_tia_program *program, const ct_soundtrack *soundtrack,
                            const ct_costs *costs, ct_dialect dialect) {
    int has = 0;
    for (int symbol = 0; symbol < CT_TIA_SYMBOLS; symbol++)
        has |= (program->symbols[symbol] > 0) << symbol;
    g_autoptr(GString) table = g_string_new(NULL);
    g_string_printf(
        table,
        "%d bytes of ROM, %d of RAM and %d of stack. `ct_update` takes at most %d cycles, or %.1f "
        "scanlines,\nwherever the driver is put.\n\n",
        ct_tia_program_bytes(program), costs->ram_bytes, costs->stack_bytes, ct_worst_cycles(costs),
        (double)ct_worst_cycles(costs) / CT_TIA_LINE_CYCLES);
    ct_tabulate_costs(table, soundtrack, costs, LONGEST_NAME);
    g_string_append_c(table, '\n');
    return ct_fill_readme(
        (ct_readme){"atari", CT_DIALECT_KEYS[dialect], .places = "", CALLS, has, table->str});
}

// The example plays the first song, and the first effect at the button.
static void add_basic(GArray *folder, const ct_tia_program *program, const ct_soundtrack *soundtrack,
                      const char *include) {
    g_auto(GStrv) tracks = ct_track_constants(soundtrack, LONGEST_NAME);
    GString *macros = g_string_new(include);
    ct_tia_cut_file(macros, &program->listing, "basic.s");
    ct_folder_add(folder, "cartune_bb.inc", macros);
    // The example has the variable a, and gives the driver the last of the others.
    if (program->ram_bytes > 'z' - 'a')
        return;
    GString *example = g_string_new(NULL);
    ct_tia_cut_file(example, &program->listing, "example.bas.txt");
    g_string_replace(example, "@SONG@", tracks[0], 1);
    g_string_replace(example, "@EFFECT@", soundtrack->effects->len ? tracks[soundtrack->songs->len] : "", 1);
    g_string_replace(example, "@FIRST@", (char[]){(char)('z' + 1 - program->ram_bytes), 0}, 0);
    ct_folder_add(folder, "example.bas", example);
}

GArray *ct_tia_make_folder(const ct_tia_program *program, const ct_soundtrack *soundtrack,
                           const ct_costs *costs, ct_dialect dialect) {
    GArray *folder = ct_folder_new();
    g_autoptr(GString) names = make_names(program, soundtrack, dialect);
    g_autoptr(GString) include = ct_fill_template("atari/cartune.inc.txt", "@NAMES@", names->str, NULL);
    ct_folder_add(folder, dialect == CT_CA65 ? "cartune.s" : "cartune.asm",
                  ct_tia_source(&program->listing, dialect));
    ct_folder_add(folder, "cartune.inc", g_string_new(include->str));
    ct_folder_add(folder, "README.md", make_readme(program, soundtrack, costs, dialect));
    if (dialect == CT_DASM)
        add_basic(folder, program, soundtrack, include->str);
    return folder;
}
