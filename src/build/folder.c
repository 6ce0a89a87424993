// Fills in the templates of a game's folder, and writes the lists and tables that go into them.
#include "build/folder.h"

#include "base/embedded.h"
#include "build/flow_walk.h"
#include "build/source.h"

GArray *ct_folder_new(void) {
    GArray *folder = CT_ARRAY_OF(ct_file);
    g_array_set_clear_func(folder, ct_file_clear);
    return folder;
}

void ct_folder_add(GArray *folder, const char *name, GString *text) {
    CT_APPEND(folder, ct_file, g_strdup(name), g_string_free_to_bytes(text));
}

GString *ct_fill_template(const char *path, ...) {
    GString *form = g_string_new(ct_driver_text(path));
    va_list args;
    va_start(args, path);
    for (const char *blank = NULL; (blank = va_arg(args, const char *));)
        g_string_replace(form, blank, va_arg(args, const char *), 1);
    va_end(args);
    return form;
}

void ct_define(ct_definer definer, const char *name, int value) {
    g_string_append_printf(definer.out, "%s%s%s%d\n", definer.before, name, definer.between, value);
}

void ct_define_tracks(ct_definer definer, const ct_soundtrack *soundtrack, int longest_name) {
    g_auto(GStrv) tracks = ct_track_constants(soundtrack, longest_name);
    g_auto(GStrv) entries = ct_entry_constants(soundtrack, longest_name);
    int songs = (int)soundtrack->songs->len;
    for (int number = 0; tracks[number]; number++)
        ct_define(definer, tracks[number], number < songs ? number : number - songs);
    for (int number = songs; tracks[number]; number++) {
        g_autofree char *name = ct_priority_constant(tracks[number]);
        if (ct_soundtrack_track(soundtrack, number)->priority >= 0)
            ct_define(definer, name, ct_soundtrack_track(soundtrack, number)->priority);
    }
    for (int number = 0; entries[number]; number++)
        ct_define(definer, entries[number], number);
}

int ct_common_needs(const ct_soundtrack *soundtrack, const ct_build_options *options) {
    return options->extras | ct_flow_features(soundtrack) << CT_FLOW_NEEDS_SHIFT;
}

void ct_list_calls(GString *out, const ct_call *calls, int has, const char *pattern) {
    for (const ct_call *call = calls; call->name; call++)
        if (ct_has_call(call, has))
            ct_append_pattern(out, pattern, call->name, 0);
}

GString *ct_declare_calls(const ct_call *calls, int has) {
    GString *out = g_string_new(NULL);
    for (const ct_call *call = calls; call->name; call++)
        if (ct_has_call(call, has) && call->declaration)
            ct_append_pattern(out, call->declaration, call->name, 0);
    return out;
}

GString *ct_tabulate_calls(const ct_call *calls, int has) {
    GString *out = g_string_new(NULL);
    for (const ct_call *call = calls; call->name; call++)
        if (ct_has_call(call, has))
            g_string_append_printf(out, "| `%s` | %s |\n", call->name, call->row);
    return out;
}

void ct_tabulate_costs(GString *out, const ct_soundtrack *soundtrack, const ct_costs *costs,
                       int longest_name) {
    g_auto(GStrv) names = ct_track_constants(soundtrack, longest_name);
    g_string_append(out, "| Constant | Mean cycles | Peak | To start it |\n|---|---|---|---|\n");
    for (int track = 0; names[track]; track++) {
        const ct_song_costs *own = ct_track_costs(costs, track);
        g_string_append_printf(out, "| `%s` | %d | %d | %d |\n", names[track], own->mean_cycles,
                               own->peak_cycles, own->start_cycles);
    }
}

GString *ct_fill_readme(ct_readme readme) {
    g_autofree char *path = g_strdup_printf("%s/README.md.txt", readme.console);
    g_autofree char *setup = g_strdup_printf("%s/setup-%s.md.txt", readme.console, readme.assembler);
    g_autofree char *banks = g_strdup_printf("%s/setup-banks.md.txt", readme.console);
    g_autoptr(GString) calls = ct_tabulate_calls(readme.calls, readme.has);
    return ct_fill_template(path, "@SETUP@", ct_driver_text(setup), "@PLACES@", readme.places, "@BANKS@",
                            readme.has_banks ? ct_driver_text(banks) : "", "@CALLS@", calls->str, "@COSTS@\n",
                            readme.costs, NULL);
}
