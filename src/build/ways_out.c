#include "build/ways_out.h"

static bool works(ct_trial trial, ct_build_options options) {
    g_auto(ct_diags) ignored;
    ct_diags_init(&ignored);
    return trial.builds(trial.context, &options, &ignored);
}

// The nearest power of two above the size that is given, or else the nearest below it. Returns 0 if none
// works.
static int find_bank_size(ct_trial trial, ct_build_options options) {
    int given = options.bank_bytes, from = given ? given : trial.usual_bank_bytes - 1;
    for (int bytes = 1 << g_bit_storage(from); bytes <= CT_MAX_BANK_BYTES; bytes *= 2) {
        options.bank_bytes = bytes;
        if (works(trial, options))
            return bytes;
    }
    // Only an assembler's own limit on a file makes smaller banks the way out.
    for (int bytes = CT_MAX_BANK_BYTES; options.output == CT_OUTPUT_FOLDER && bytes >= CT_MIN_BANK_BYTES;
         bytes /= 2) {
        options.bank_bytes = bytes;
        if (bytes < given && options.dialect == CT_NESASM && works(trial, options))
            return bytes;
    }
    return 0;
}

// Other outputs than a folder take the largest banks unasked.
static void try_banks(GString *ways, const ct_build_options *given, ct_trial trial) {
    int bytes = given->bank_bytes || given->output == CT_OUTPUT_FOLDER ? find_bank_size(trial, *given) : 0;
    ct_build_options without = *given;
    without.bank_bytes = 0;
    if (bytes)
        g_string_append_printf(ways, "use --bank-size %dK, or ", bytes >> 10);
    else if (given->bank_bytes && works(trial, without))
        g_string_append(ways, "drop --bank-size, or ");
}

// A sound test has less room than a game, as it takes some itself.
static void try_folder(GString *ways, const ct_build_options *given, ct_trial trial) {
    ct_build_options folder = *given;
    folder.output = CT_OUTPUT_FOLDER;
    if (works(trial, folder)) {
        g_string_append(ways, "build a folder, or ");
        return;
    }
    folder.bank_bytes = CT_MAX_BANK_BYTES;
    if (!given->bank_bytes && works(trial, folder))
        g_string_append_printf(ways, "build a folder with --bank-size %dK, or ", folder.bank_bytes >> 10);
}

bool ct_name_ways_out(ct_diags *diags, const ct_build_options *given, ct_trial trial) {
    ct_diag *error = diags->list->pdata[diags->list->len - 1];
    const char *advice = g_strrstr(error->text, "; ");
    if (!advice || g_str_has_prefix(error->text, "internal error"))
        return false;
    g_autoptr(GString) ways = g_string_new(NULL);
    try_banks(ways, given, trial);
    ct_build_options smallest = *given;
    smallest.goal = CT_FOR_SIZE;
    if (given->goal != CT_FOR_SIZE && ct_max_cycles(given) == G_MAXINT && works(trial, smallest))
        g_string_append(ways, "use --optimize size, or ");
    if (!ways->len && given->output == CT_OUTPUT_ROM)
        try_folder(ways, given, trial);
    g_autofree char *plain = error->text;
    error->text =
        g_strdup_printf("%.*s; %s%s", (int)(advice - plain), plain, ways->str, advice + strlen("; "));
    return false;
}
