// On each console, two folders with prefixes are linked into one game, with their variables at the same
// addresses. They take turns, and each turn must sound as that folder does in a game of its own.
#include "megadrive_game.h"

#include "base/tool.h"
#include "build/prefix.h"
#include "build/source.h"
#include "consoles/sms/run/machine.h"
#include "cpu/cpu6502.h"

// A game has three routines for each folder, at fixed steps from the start of its code.
enum { START, UPDATE, STOP, ROUTINES, ROUTINE_BYTES = 64 };
enum { FOLDERS = 2, TURNS = 4, TURN_FRAMES = 40, MEMORY_BYTES = 0x10000, ROM_6502 = 0x8000 };

static const char *const PREFIXES[FOLDERS] = {"menu", "level"};

typedef struct {
    GBytes *rom;
    GByteArray *heard; // in this turn
    uint8_t memory[MEMORY_BYTES];
    ct_sms_machine sms;
    ct_md_machine md;
} machine;

// In the texts, @ stands for a folder's prefix, and ^ for that in capitals.
typedef struct {
    const ct_target *target;
    const char *scores[FOLDERS];
    const char *segments[CT_SEGMENT_KINDS];
    const char *head, *origin; // the latter takes a routine's offset
    const char *routines[ROUTINES], *include;
    const char *tools[3]; // that make game.bin from game.s
    void (*power_on)(machine *m);
    void (*call)(machine *m, int offset);
    guint compared_bytes; // of each turn, if not all
} platform;

// ---- The consoles ----

static uint8_t read_6502(void *context, uint16_t address) {
    return ((machine *)context)->memory[address];
}

// The TIA lies below the RAM, and the APU above it.
static void write_6502(void *context, uint16_t address, uint8_t value) {
    machine *m = context;
    if (address < 0x80 || address >= 0x4000)
        g_byte_array_append(m->heard, (uint8_t[]){address & 0xFF, value}, 2);
    else
        m->memory[address] = value;
}

static void power_on_6502(machine *m) {
    memset(m->memory, 0xA5, ROM_6502);
    memcpy(m->memory + ROM_6502, g_bytes_get_data(m->rom, NULL), g_bytes_get_size(m->rom));
}

static void call_6502(machine *m, int offset) {
    ct_cpu6502 cpu = {.bus = {read_6502, write_6502, m}, .s = 0xFF};
    assert_true(ct_cpu6502_call(&cpu, ROM_6502 + offset, 100000));
}

static void write_port(void *context, G_GNUC_UNUSED int port, uint8_t value) {
    g_byte_array_append(((machine *)context)->heard, &value, 1);
}

static void power_on_sms(machine *m) {
    ct_sms_cartridge cartridge = {g_bytes_get_data(m->rom, NULL), .banks = 2, .ram_bytes = 256};
    ct_sms_machine_init(&m->sms, cartridge, CT_NTSC);
    m->sms.on_port = write_port;
    m->sms.context = m;
}

static void call_sms(machine *m, int offset) {
    assert_true(ct_sms_machine_call(&m->sms, 0x100 + offset, (ct_z80_arguments){0}) > 0);
}

// How long the DAC rests before a song depends on the Z80's phase, so only its changes are kept.
static void write_dac(void *context, G_GNUC_UNUSED int64_t time, uint8_t value) {
    GByteArray *heard = ((machine *)context)->heard;
    if (heard->len ? heard->data[heard->len - 1] != value : value != 0x80)
        g_byte_array_append(heard, &value, 1);
}

// It has the addresses in the Z80's code, which are the same in all these builds.
static ct_md_setup md_setup;

static void power_on_md(machine *m) {
    ct_md_machine_init(&m->md,
                       (ct_md_setup){g_bytes_get_data(m->rom, NULL), g_bytes_get_size(m->rom), CT_NTSC,
                                     .write_dac = write_dac, .context = m, .driver = md_setup.driver});
}

// Each call starts with a frame.
static void call_md(machine *m, int offset) {
    ct_md_call(&m->md, 0x100 + offset);
    int frame_clocks = ct_md_frame_clocks(CT_NTSC);
    ct_md_wait_until(&m->md, (ct_md_now(&m->md) / frame_clocks + 1) * frame_clocks);
    assert_null(m->md.fault);
}

static const platform NES = {&ct_nes_target,
                             {"tune 1\nsong A\nrows | pulse1\n1 | C-4\n1 | E-4\n1 | G-4\n",
                              "tune 1\nsong A\nrows | pulse2 | triangle\n1 | D-3 | D-2\n2 | F-3 | "
                              "A-2\neffect B\nrows | pulse1\n1 | C-6\n"},
                             {[CT_ZERO_PAGE_SEGMENT] = "^_ZP", [CT_RAM_SEGMENT] = "^_BSS"},
                             "start:\n",
                             ".res start+%d-*\n",
                             {"lda #0\njsr @_init\nlda #^_SONG_A\njmp @_play\n", "jmp @_update\n",
                              "jsr @_stop\nlda #^_EVERY_EFFECT\njmp @_stop_effect\n"},
                             ".include \"@.cartune.inc\"\n.include \"@.cartune.s\"\n",
                             {"ca65 game.s", "ld65 -C nes.cfg -o game.bin game.o"},
                             .power_on = power_on_6502,
                             .call = call_6502};

static const char NES_LAYOUT[] =
    "MEMORY { ZP_1: start = $80, size = 64, file = \"\"; RAM_1: start = $300, size = 256, file = \"\";\n"
    "         ZP_2: start = $80, size = 64, file = \"\"; RAM_2: start = $300, size = 256, file = \"\";\n"
    "         ROM: start = $8000, size = $8000; }\n"
    "SEGMENTS { CODE: load = ROM; RODATA: load = ROM;\n"
    "  CT_ZP: load = ZP_1, type = zp, optional = yes; CT_BSS: load = RAM_1, type = bss, optional = yes;\n"
    "  MENU_ZP: load = ZP_1, type = zp, optional = yes; MENU_BSS: load = RAM_1, type = bss, optional = yes;\n"
    "  LEVEL_ZP: load = ZP_2, type = zp, optional = yes; LEVEL_BSS: load = RAM_2, type = bss, optional = "
    "yes; }\n";

// The linker is given a base for every area, so the game names them all.
static const platform MASTER_SYSTEM = {
    &ct_sms_target,
    {"tune 1\nconsole sms\nsong A\nrows | tone0\n1 | C-4\n1 | E-4\n1 | G-4\n",
     "tune 1\nconsole sms\nsong A\nrows | tone1 | tone2\n1 | D-3 | D-4\n2 | F-3 | A-4\neffect B\nrows | "
     "tone0\n1 | C-6\n"},
    {[CT_RAM_SEGMENT] = "^_VARS"},
    ".area _CT_VARS\n.area _MENU_VARS\n.area _LEVEL_VARS\n.area _CODE\nstart:\n",
    ".ds %d-(.-start)\n",
    {"call @_init\nld a,#^_SONG_A\njp @_play\n", "jp @_update\n", "jp @_init\n"},
    ".include \"@.cartune.inc\"\n.include \"@.cartune.s\"\n",
    {"sdasz80 -o game.rel game.s",
     "sdldz80 -n -i game.ihx -b _CODE=0x100 -b _CT_VARS=0xC000 -b _MENU_VARS=0xC000 -b _LEVEL_VARS=0xC000 "
     "game.rel",
     "makebin game.ihx game.bin"},
    .power_on = power_on_sms,
    .call = call_sms};

static const platform ATARI = {&ct_a2600_target,
                               {"tune 1\nconsole a2600\nsong A\nrows | ch0\n1 | 10 tone=4\n1 | 12\n1 | 17\n",
                                "tune 1\nconsole a2600\nsong A\nrows | ch0 | ch1\n1 | 20 tone=12 | 9 "
                                "tone=6\n2 | 23 | 11\neffect B\nrows | ch0\n1 | 5 tone=4\n"},
                               .head = " processor 6502\n",
                               .origin = " org $8000+%d\n",
                               .routines = {" lda #0\n ldx #^_RAM_BYTES\n@_clear sta ^_RAM-1,x\n dex\n bne "
                                            "@_clear\n ldy #^_SONG_A\n jmp @_start\n",
                                            " jmp @_update\n", " lda #0\n sta $19\n sta $1A\n rts\n"},
                               .include =
                                   "^_RAM = $C0\n include \"@.cartune.inc\"\n include \"@.cartune.asm\"\n",
                               .tools = {"dasm game.s -f3 -ogame.bin"},
                               .power_on = power_on_6502,
                               .call = call_6502};

static const platform MEGA_DRIVE = {
    &ct_md_target,
    {"song A \"one.wav\"\n", "song A \"two.wav\"\neffect B\nrows | tone0\n1 | C-4\n"},
    .head = "",
    .origin = ".org 0x100+%d\n",
    .routines = {"bsr.w @_init\nmoveq #^_SONG_A,%d0\nbra.w @_asm_play\n", "bra.w @_update\n",
                 "bra.w @_stop\n"},
    .include = ".equ @_ram, 0xFF0000\n.include \"@.cartune.inc\"\n.include \"@.cartune.s\"\n",
    .tools = {"m68k-linux-gnu-as -m68000 -o game.o game.s",
              "m68k-linux-gnu-ld -e 0 -Ttext=0 -o game.elf game.o",
              "m68k-linux-gnu-objcopy -O binary game.elf game.bin"},
    .power_on = power_on_md,
    .call = call_md,
    .compared_bytes = 3000};

// ---- Making a game ----

static void append_for(GString *out, const char *text, const char *prefix) {
    g_autoptr(GString) filled = g_string_new(text);
    g_autofree char *upper = g_ascii_strup(prefix, -1);
    g_string_replace(filled, "@", prefix, 0);
    g_string_replace(filled, "^", upper, 0);
    g_string_append(out, filled->str);
}

// Writes the folder's files, with the prefix before the names of its texts. "ct" stands for no prefix.
static void write_folder(const platform *p, int number, const char *prefix) {
    ct_build_options options = {CT_OUTPUT_FOLDER, .dialect = p->target->usual_dialect, .zero_page_bytes = 16};
    for (int kind = 0; kind < CT_SEGMENT_KINDS; kind++) {
        g_autoptr(GString) name = g_string_new(NULL);
        if (p->segments[kind])
            append_for(name, p->segments[kind], prefix);
        options.segments[kind] = name->len ? g_intern_string(name->str) : NULL;
    }
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    game g = {0};
    if (p == &MEGA_DRIVE) {
        build_game(&g, p->scores[number], CT_OUTPUT_FOLDER, "");
        g_auto(md_console) console;
        md_console_start(&console, g.image, (ct_md_setup){.region = CT_NTSC});
        md_setup = console.machine.setup;
    } else {
        import_text(&g.soundtrack, p->scores[number], CT_ENGINE_AUTO);
        assert_true(p->target->fit(&g.soundtrack, &options, &diags));
        assert_true(p->target->build(&g.build, &g.soundtrack, &options, &diags));
    }
    if (!g_str_equal(prefix, "ct"))
        assert_true(ct_prefix_folder(g.build.folder, prefix, p->target, &g.soundtrack, &options, &diags));
    for (guint i = 0; i < g.build.folder->len; i++) {
        const ct_file *file = &g_array_index(g.build.folder, ct_file, i);
        g_autofree char *name = g_strconcat(prefix, ".", file->name, NULL);
        assert_true(g_file_set_contents(g_str_has_suffix(name, ".bin") ? file->name : name,
                                        g_bytes_get_data(file->bytes, NULL),
                                        (gssize)g_bytes_get_size(file->bytes), NULL));
    }
    p->target->clear(&g.build);
    ct_soundtrack_clear(&g.soundtrack);
    g_free(g.messages);
}

static GBytes *link_game(const platform *p, const char *const *prefixes, int folders) {
    g_autoptr(GString) source = g_string_new(p->head);
    for (int routine = 0; routine < folders * ROUTINES; routine++) {
        ct_append_pattern(source, p->origin, "", routine * ROUTINE_BYTES);
        append_for(source, p->routines[routine % ROUTINES], prefixes[routine / ROUTINES]);
    }
    for (int folder = 0; folder < folders; folder++)
        append_for(source, p->include, prefixes[folder]);
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    const ct_work_folder here = {(char[]){"."}};
    assert_true(g_file_set_contents("game.s", source->str, -1, NULL));
    assert_true(g_file_set_contents("nes.cfg", NES_LAYOUT, -1, NULL));
    for (size_t tool = 0; tool < G_N_ELEMENTS(p->tools) && p->tools[tool]; tool++) {
        g_auto(GStrv) words = g_strsplit(p->tools[tool], " ", -1);
        if (!ct_work_folder_run(&here, (const char *const *)words, *words, &diags))
            fail_msg("%s", messages_of(&diags));
    }
    return ct_work_folder_read(&here, "game.bin", &diags);
}

// ---- Playing it ----

static machine *start_game(const platform *p, const char *const *prefixes, int folders) {
    machine *m = g_new0(machine, 1);
    m->rom = link_game(p, prefixes, folders);
    m->heard = g_byte_array_new();
    p->power_on(m);
    return m;
}

static void end_game(machine *m) {
    if (m->md.z80)
        z80ex_destroy(m->md.z80);
    g_bytes_unref(m->rom);
    g_byte_array_unref(m->heard);
    g_free(m);
}

static GBytes *play_turn(const platform *p, machine *m, int folder) {
    int first = folder * ROUTINES;
    p->call(m, (first + START) * ROUTINE_BYTES);
    g_byte_array_set_size(m->heard, 0);
    for (int frame = 0; frame < TURN_FRAMES; frame++)
        p->call(m, (first + UPDATE) * ROUTINE_BYTES);
    assert_true(m->heard->len > MAX(p->compared_bytes, 10));
    GBytes *heard = g_bytes_new(m->heard->data, p->compared_bytes ? p->compared_bytes : m->heard->len);
    p->call(m, (first + STOP) * ROUTINE_BYTES);
    return heard;
}

static void take_turns(const platform *p) {
    GBytes *alone[FOLDERS];
    for (int folder = 0; folder < FOLDERS; folder++) {
        write_folder(p, folder, "ct");
        machine *m = start_game(p, (const char *[]){"ct"}, 1);
        alone[folder] = play_turn(p, m, 0);
        end_game(m);
        write_folder(p, folder, PREFIXES[folder]);
    }
    assert_false(g_bytes_equal(alone[0], alone[1]));
    machine *m = start_game(p, PREFIXES, FOLDERS);
    for (int turn = 0; turn < TURNS; turn++) {
        g_autoptr(GBytes) heard = play_turn(p, m, turn % FOLDERS);
        if (!g_bytes_equal(heard, alone[turn % FOLDERS]))
            fail_msg("turn %d does not sound as %s does alone", turn, PREFIXES[turn % FOLDERS]);
    }
    end_game(m);
    for (int folder = 0; folder < FOLDERS; folder++)
        g_bytes_unref(alone[folder]);
}

static void nes_folders_share_ram(G_GNUC_UNUSED void **state) {
    take_turns(&NES);
}

static void master_system_folders_share_ram(G_GNUC_UNUSED void **state) {
    take_turns(&MASTER_SYSTEM);
}

static void atari_folders_share_ram(G_GNUC_UNUSED void **state) {
    take_turns(&ATARI);
}

static void mega_drive_folders_share_ram(G_GNUC_UNUSED void **state) {
    write_music("one.wav", 1, 22050, 1);
    write_music("two.wav", 1, 22050, 2);
    take_turns(&MEGA_DRIVE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nes_folders_share_ram), cmocka_unit_test(master_system_folders_share_ram),
        cmocka_unit_test(atari_folders_share_ram), cmocka_unit_test(mega_drive_folders_share_ram)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
