// Keeps a whole build in the cache: its files, its messages and its report. The key has the command line, and
// gains the content of each file and the version of each tracker as the import uses them. Which assemblers a
// build runs is only known afterwards, so the entry lists those, and a hit needs them to be unchanged.
#include "base/cache.h"
#include "base/files.h"
#include "base/tool.h"
#include "cli/request.h"

void cli_start_build_key(cli_command *command, const cli_request *r, char **arguments) {
    ct_output_kind output = r->settings.build.output;
    // The other outputs are made by running the driver, or from the timelines alone.
    if (!ct_cache_is_open() || r->format ||
        !(ct_output_is_cartridge(output) || output == CT_OUTPUT_MUSIC_FILE))
        return;
    command->build_key = ct_key_new("build");
    command->stamps = g_string_new(NULL);
    for (; *arguments; arguments++)
        ct_key_add_text(command->build_key, "%s", *arguments);
}

static void append_stamp(GString *out, const char *path) {
    g_autofree char *stamp = ct_file_stamp(path);
    g_string_append_printf(out, "%s\n", stamp);
}

void cli_note_stamp(const cli_command *command, const char *path) {
    if (command->build_key)
        append_stamp(command->stamps, path);
}

// Only the start of a long recording has been loaded.
void cli_add_to_build_key(const cli_command *command, const char *path, GBytes *content) {
    if (!command->build_key)
        return;
    g_autoptr(GMappedFile) file =
        g_bytes_get_size(content) > CT_MAX_INPUT_BYTES ? g_mapped_file_new(path, false, NULL) : NULL;
    g_autoptr(GBytes) whole = file ? g_mapped_file_get_bytes(file) : g_bytes_ref(content);
    ct_key_add(command->build_key, g_bytes_get_data(whole, NULL), g_bytes_get_size(whole));
}

// A recording is read again while it is encoded, so one that has been saved since may not match the key.
static bool are_inputs_unchanged(const cli_command *command) {
    g_autoptr(GString) stamps = g_string_new(NULL);
    for (guint i = 0; i < command->loaded->len; i++)
        append_stamp(stamps, command->loaded->pdata[i]);
    return g_string_equal(stamps, command->stamps);
}

static char *stamp_tools(char **names) {
    GString *stamps = g_string_new(NULL);
    for (; *names; names++) {
        g_autofree char *path = ct_find_program(*names);
        append_stamp(stamps, path ? path : "");
    }
    return g_string_free(stamps, false);
}

static void put_files(GByteArray *out, const GArray *files) {
    ct_put_number(out, files ? files->len : 0, 4);
    for (guint i = 0; files && i < files->len; i++) {
        const ct_file *file = &g_array_index(files, ct_file, i);
        ct_put_text(out, file->name);
        ct_put_block(out, g_bytes_get_data(file->bytes, NULL), g_bytes_get_size(file->bytes));
    }
}

static GBytes *take_bytes(ct_reader *in) {
    ct_reader block = ct_take_block(in);
    return g_bytes_new(block.bytes, block.size);
}

// Returns NULL if there are none.
static GArray *take_files(ct_reader *in) {
    int count = ct_read_s32le(in);
    GArray *files = count ? CT_ARRAY_OF(ct_file) : NULL;
    if (files)
        g_array_set_clear_func(files, ct_file_clear);
    while (count--) {
        ct_file file = {g_strdup(ct_take_text(in)), NULL};
        file.bytes = take_bytes(in);
        g_array_append_val(files, file);
    }
    return files;
}

void cli_store_build(const cli_command *command, const ct_build *build, const char *report,
                     guint first_message) {
    if (!command->build_key || !are_inputs_unchanged(command))
        return;
    g_auto(GStrv) tools = ct_tools_run();
    g_autofree char *names = g_strjoinv("\n", tools), *stamps = stamp_tools(tools);
    g_autoptr(GByteArray) out = g_byte_array_new();
    ct_put_text(out, names);
    ct_put_text(out, stamps);
    ct_put_messages(out, &command->diags, first_message);
    put_files(out, build->folder);
    put_files(out, build->beside);
    if (!build->folder)
        ct_put_block(out, g_bytes_get_data(build->file, NULL), g_bytes_get_size(build->file));
    ct_put_text(out, report);
    ct_cache_store(command->build_key, out->data, out->len);
}

char *cli_fetch_build(cli_command *command, ct_build *build) {
    g_autoptr(GBytes) entry = command->build_key ? ct_cache_fetch(command->build_key) : NULL;
    if (!entry)
        return NULL;
    ct_reader in = ct_reader_of(entry);
    g_auto(GStrv) tools = g_strsplit(ct_take_text(&in), "\n", -1);
    g_autofree char *stamps = stamp_tools(tools);
    if (!g_str_equal(stamps, ct_take_text(&in)))
        return NULL;
    ct_take_messages(&in, &command->diags);
    *build = (ct_build){.folder = take_files(&in)};
    build->beside = take_files(&in);
    if (!build->folder)
        build->file = take_bytes(&in);
    return g_strdup(ct_take_text(&in));
}
