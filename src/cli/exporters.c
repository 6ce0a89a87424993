// Finds the user's own copy of a tracker, and has it export songs. Only the environment and the tracker's
// usual places decide which program is run, and never a file that is being imported.
#include "base/cache.h"
#include "base/files.h"
#include "base/tool.h"
#include "cli/cli.h"
#include "formats/exporter.h"

enum { USUAL_SECONDS = 120, QUOTED_LINES = 3 };

// ---- Finding ----

// Returns NULL if the place starts with a variable that is not set.
static char *fill_in(const char *place) {
    if (*place != '$')
        return g_strdup(place);
    const char *rest = strchr(place, '/');
    g_autofree char *variable = g_strndup(place + 1, rest - place - 1);
    return g_getenv(variable) ? g_build_filename(g_getenv(variable), rest, NULL) : NULL;
}

static char *find_program(const ct_exporter *exporter, ct_diags *diags) {
    const char *given = g_getenv(exporter->variable);
    if (given && *given) {
        if (g_file_test(given, G_FILE_TEST_IS_REGULAR))
            return g_canonicalize_filename(given, NULL);
        ct_error(diags, "%s is set to %s, which is not a file; set it to the path of %s's program",
                 exporter->variable, given, exporter->name);
        return NULL;
    }
    char *path = NULL;
    for (const char *const *name = exporter->programs; !path && *name; name++)
        path = ct_find_program(*name);
    for (const char *const *place = exporter->places; !path && *place; place++) {
        g_autofree char *tried = fill_in(*place);
        if (tried && g_path_is_absolute(tried) && g_file_test(tried, G_FILE_TEST_IS_REGULAR))
            path = g_steal_pointer(&tried);
    }
    if (!path)
        ct_error(diags,
                 "this file needs %s, which is neither on the PATH nor in its usual places; install it, set "
                 "%s to the path of its program, or export %s",
                 exporter->name, exporter->variable, exporter->exported);
    return path;
}

// ---- Running ----

static int most_seconds(void) {
    guint64 seconds = USUAL_SECONDS;
    const char *given = g_getenv("CARTUNE_TRACKER_SECONDS");
    if (given)
        g_ascii_string_to_unsigned(given, 10, 1, G_MAXINT / 1000, &seconds, NULL);
    return (int)seconds;
}

// The last lines that the tracker has printed, without its colours or its log of routine work.
static char *last_words(const char *printed) {
    g_autoptr(GRegex) noise = g_regex_new("\\e\\[[0-9;]*m|[\\x00-\\x09\\x0B-\\x1F]", 0, 0, NULL);
    g_autofree char *valid = g_utf8_make_valid(printed, -1),
                    *plain = g_regex_replace_literal(noise, valid, -1, 0, "", 0, NULL);
    g_auto(GStrv) lines = g_strsplit(plain, "\n", -1);
    g_autoptr(GPtrArray) kept = g_ptr_array_new_null_terminated(QUOTED_LINES, NULL, true);
    for (int at = (int)g_strv_length(lines) - 1; at >= 0 && kept->len < QUOTED_LINES; at--)
        if (!g_regex_match_simple("^\\s*($|\\[(trace|debug|info)\\]|ALSA|MidiIn|(Error:)?\\s*at )", lines[at],
                                  0, 0))
            g_ptr_array_insert(kept, 0, g_strstrip(lines[at]));
    return kept->len ? g_strjoinv(" / ", (char **)kept->pdata) : g_strdup("it gives no reason");
}

// Returns false after an error. A .dll is a program for .NET, which that must run.
static bool run(const ct_exporter *exporter, const char *program, const char *const *arguments,
                const ct_work_folder *work, ct_outcome *outcome, ct_diags *diags) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (ct_has_suffix(program, ".dll")) {
        g_autofree char *runtime = ct_find_program("dotnet");
        if (!runtime)
            return ct_error(diags, "%s needs .NET to run, and dotnet is not on the PATH; install it",
                            exporter->name);
        g_strv_builder_add(builder, runtime);
    }
    g_strv_builder_add(builder, program);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autoptr(GError) error = NULL;
    if (!ct_work_folder_run_within(work, command, most_seconds(), outcome, &error))
        return ct_error(diags, "cannot start %s (%s); set %s to the path of a copy that runs", exporter->name,
                        error->message, exporter->variable);
    return !outcome->has_timed_out ||
           ct_error(diags,
                    "%s has not finished after %d seconds, and was stopped; see that it opens this file, and "
                    "set CARTUNE_TRACKER_SECONDS if it needs longer",
                    exporter->name, most_seconds());
}

// A launcher may stay as it is when the program behind it is replaced, so the tracker is asked too, if it can
// be. Lines of its log are left out, as they change from run to run.
static char *ask_version(const ct_exporter *exporter, const char *program, const char *stamp,
                         ct_diags *diags) {
    if (!exporter->version_argument || !ct_cache_is_open())
        return g_strdup(stamp);
    g_auto(ct_work_folder) work = {0};
    g_auto(ct_outcome) outcome = {0};
    if (!ct_work_folder_open(&work, diags) ||
        !run(exporter, program, (const char *[]){exporter->version_argument, NULL}, &work, &outcome, diags))
        return NULL;
    g_autofree char *start = g_strconcat("\n", exporter->name, " ", NULL),
                    *printed = g_strconcat("\n", outcome.printed, NULL);
    const char *line = strstr(printed, start);
    return line ? g_strdup_printf("%s %.*s", stamp, (int)strcspn(line + 1, "\n"), line + 1) : g_strdup(stamp);
}

// Each copy of a tracker is asked once, however many songs there are.
static char *version_of(const ct_exporter *exporter, const char *program, ct_diags *diags) {
    static GMutex lock;
    static GHashTable *versions;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!versions)
        versions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *stamp = ct_file_stamp(program);
    if (!g_hash_table_lookup(versions, stamp))
        g_hash_table_insert(versions, g_strdup(stamp), ask_version(exporter, program, stamp, diags));
    return g_strdup(g_hash_table_lookup(versions, stamp));
}

char *cli_find_exporter(void *context, const ct_exporter *exporter, ct_diags *diags) {
    const cli_command *command = context;
    g_autofree char *program = find_program(exporter, diags);
    char *version = program ? version_of(exporter, program, diags) : NULL;
    if (version && command->build_key)
        ct_key_add_text(command->build_key, "%s", version);
    return version;
}

static GBytes *export_anew(const ct_export *export, const char *program, ct_diags *diags) {
    const ct_exporter *exporter = export->exporter;
    g_auto(ct_work_folder) work = {0};
    g_auto(ct_outcome) outcome = {0};
    if (!ct_work_folder_open(&work, diags) ||
        !ct_work_folder_write_bytes(&work, export->input, export->song.bytes, export->song.size, diags) ||
        !run(exporter, program, export->arguments, &work, &outcome, diags))
        return NULL;
    g_autofree char *path = g_build_filename(work.folder, export->output, NULL), *problem = NULL;
    int64_t size = ct_file_size(path);
    if (size > CT_MAX_INPUT_BYTES) {
        ct_error(diags, "%s's export is larger than %d MB, more than any song; shorten the song",
                 exporter->name, CT_MAX_INPUT_BYTES >> 20);
        return NULL;
    }
    GBytes *exported =
        outcome.has_succeeded && size > 0 ? ct_read_up_to(path, CT_MAX_INPUT_BYTES, &problem) : NULL;
    g_autofree char *words = exported ? NULL : last_words(outcome.printed);
    if (!exported)
        ct_error(diags,
                 "%s could not export this file (%s); see that the %s at %s opens it, as a file from a newer "
                 "version needs that version",
                 exporter->name, words, exporter->name, program);
    return exported;
}

GBytes *cli_export(G_GNUC_UNUSED void *context, const ct_export *export, ct_diags *diags) {
    g_autofree char *program = find_program(export->exporter, diags);
    g_autofree char *version = program ? version_of(export->exporter, program, diags) : NULL;
    if (!version)
        return NULL;
    g_autoptr(ct_key) key = ct_key_new("export");
    ct_key_add_text(key, "%s", version);
    ct_key_add(key, export->song.bytes, export->song.size);
    for (const char *const *argument = export->arguments; *argument; argument++)
        ct_key_add_text(key, "%s", *argument);
    GBytes *exported = ct_cache_fetch(key);
    if (!exported && (exported = export_anew(export, program, diags)))
        ct_cache_store(key, g_bytes_get_data(exported, NULL), g_bytes_get_size(exported));
    return exported;
}
