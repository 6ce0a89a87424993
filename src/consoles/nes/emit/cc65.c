// Runs ca65 and ld65 in a temporary folder, with a linker script that is made for the memory map.
#include "consoles/nes/emit/cc65.h"

#include "base/tool.h"
#include "build/folder.h"

void ct_ca65_bytes(GString *source, const char *label, const uint8_t *bytes, size_t count) {
    ct_asm_bytes(source, label, ".byte", "$%02X", bytes, count);
}

void ct_ca65_addresses(GString *source, const char *name, const char *prefix, int count) {
    for (int high = 0; high < 2; high++) {
        g_string_append_printf(source, "%s_%s:\n", name, high ? "hi" : "lo");
        for (int number = 0; number < count; number++)
            g_string_append_printf(source, "        .byte %c%s%d\n", high ? '>' : '<', prefix, number);
    }
}

static GString *linker_script(ct_memory_map map) {
    g_autoptr(GString) memory = g_string_new(NULL), segments = g_string_new(NULL);
    for (guint i = 0; map.banks && i < map.banks->len; i++) {
        const ct_bank_area *bank = &g_array_index(map.banks, ct_bank_area, i);
        g_string_append_printf(memory, "BANK%u: start = %d, size = %d, fill = yes, file = %%O;\n", i,
                               bank->address, bank->bytes);
        g_string_append_printf(segments, "%s: load = BANK%u, type = ro, define = yes;\n", bank->segment, i);
    }
    if (map.samples)
        g_string_append_printf(segments, "SAMPLES: load = ROM, type = ro, start = %d, optional = yes;\n",
                               map.samples);
    g_string_append_printf(memory,
                           "ZP: start = %d, size = 256 - %d, file = \"\";\n"
                           "RAM: start = %d, size = $800 - %d, file = \"\";\n"
                           "ROM: start = %d, size = $10000 - %d, file = %%O;\n",
                           map.zero_page, map.zero_page, map.ram, map.ram, map.origin, map.origin);
    return ct_fill_template("nes/linker.cfg.txt", "@AREAS@", memory->str, "@SEGMENTS@", segments->str, NULL);
}

static bool assemble(ct_work_folder *work, const char *source, ct_diags *diags) {
    static const char *const command[] = {"ca65", "sound.s", "-o", "sound.o", NULL};
    return ct_work_folder_open(work, diags) && ct_work_folder_write(work, "sound.s", source, diags) &&
           ct_work_folder_run(work, command, "cc65", diags);
}

GBytes *ct_cc65_assemble(const char *source, ct_diags *diags) {
    g_auto(ct_work_folder) work = {0};
    return assemble(&work, source, diags) ? ct_work_folder_read(&work, "sound.o", diags) : NULL;
}

// labels = ("al " address:hex " ." name "\n")*
static GHashTable *read_labels(GBytes *labels) {
    GHashTable *symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) words = g_strsplit_set(g_bytes_get_data(labels, NULL), " \n", -1);
    for (char **word = words; word[0] && word[1] && word[2]; word += 3)
        g_hash_table_insert(symbols, g_strchomp(g_strdup(word[2] + 1)), // Windows ends a line with CR
                            GINT_TO_POINTER(g_ascii_strtoll(word[1], NULL, 16)));
    return symbols;
}

bool ct_cc65_link(ct_linked *linked, const char *source, ct_memory_map map, ct_diags *diags) {
    static const char *const link[] = {"ld65",      "-C",  "sound.cfg", "sound.o", "-o",
                                       "sound.bin", "-Ln", "labels",    NULL};
    g_auto(ct_work_folder) work = {0};
    g_autoptr(GString) script = linker_script(map);
    ct_linked_clear(linked);
    if (!assemble(&work, source, diags) || !ct_work_folder_write(&work, "sound.cfg", script->str, diags) ||
        !ct_work_folder_run(&work, link, "cc65", diags))
        return false;
    g_autoptr(GBytes) labels = ct_work_folder_read(&work, "labels", diags);
    if (!labels)
        return false;
    linked->symbols = read_labels(labels);
    linked->bytes = ct_work_folder_read(&work, "sound.bin", diags);
    return linked->bytes;
}

int ct_linked_symbol(const ct_linked *linked, const char *name) {
    return GPOINTER_TO_INT(g_hash_table_lookup(linked->symbols, name));
}

void ct_linked_clear(ct_linked *linked) {
    g_clear_pointer(&linked->bytes, g_bytes_unref);
    g_clear_pointer(&linked->symbols, g_hash_table_unref);
}
