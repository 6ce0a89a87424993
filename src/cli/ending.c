// What --target and the output's ending ask for.
#include "cli/request.h"

bool cli_name_target(const cli_command *command, const char *name, cli_request *r) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    for (const ct_target *const *target = CT_TARGETS; *target; target++)
        g_ptr_array_add(names, (void *)(*target)->name);
    int chosen = cli_choose(command, "--target", name, (const char *const *)names->pdata, 0);
    r->target = name && chosen >= 0 ? CT_TARGETS[chosen] : NULL;
    return chosen >= 0;
}

// Those that belong to one console.
static bool choose_own_output(const cli_command *command, cli_request *r, const char *lower) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (const ct_target *const *target = CT_TARGETS; *target; target++) {
        const char *suffixes[] = {
            [CT_OUTPUT_MUSIC_FILE] = (*target)->music_suffix, [CT_OUTPUT_ROM] = (*target)->rom_suffix};
        for (size_t kind = 0; kind < G_N_ELEMENTS(suffixes); kind++) {
            if (suffixes[kind])
                g_string_append_printf(known, "%s, ", suffixes[kind]);
            if (!suffixes[kind] || !g_str_has_suffix(lower, suffixes[kind]))
                continue;
            if (r->target && r->target != *target)
                return cli_misuse(command, "a %s is for %s, and --target names %s; make them agree",
                                  suffixes[kind], (*target)->console, r->target->console);
            r->settings.build.output = kind;
            r->target = *target;
            return true;
        }
    }
    return cli_misuse(
        command,
        "the output's ending says what to make, and \"%s\" has none of %s.tfx, .wav, .vgm, .vgz, "
        ".tune and .html, nor a / for a game's folder",
        r->output, known->str);
}

bool cli_choose_output(const cli_command *command, cli_request *r) {
    static const char *const suffixes[] = {[CT_OUTPUT_AUDIO] = ".wav",
                                           [CT_OUTPUT_FOLDER] = "/",
                                           [CT_OUTPUT_LOG] = ".vgm",
                                           [CT_OUTPUT_SCORE] = ".tune",
                                           [CT_OUTPUT_TFX] = ".tfx"};
    if (!r->output)
        return cli_misuse(command, "no output is named; add -o song.wav");
    g_autofree char *lower = g_ascii_strdown(r->output, -1);
    r->settings.build.output_name = strrchr(r->output, '/') ? strrchr(r->output, '/') + 1 : r->output;
    r->zipped = g_str_has_suffix(lower, ".vgz");
    r->is_page = g_str_has_suffix(lower, ".html");
    for (size_t kind = CT_OUTPUT_AUDIO; kind < G_N_ELEMENTS(suffixes); kind++) {
        r->settings.build.output = kind;
        if (g_str_has_suffix(lower, suffixes[kind]) || (r->zipped && kind == CT_OUTPUT_LOG) || r->is_page)
            return true;
    }
    return choose_own_output(command, r, lower);
}
