// Finds the options with which a soundtrack that has been refused does fit. Each is tried by building with
// it, so an error never suggests one that would fail too.
#include "build/search.h"

// The nearest power of two above the size that is given. Returns 0 if none works.
static int find_bank_size(const ct_request *refused) {
    ct_build_options options = refused->options;
    int given = options.bank_bytes;
    int first = given ? 1 << g_bit_storage(given) : refused->back_end->usual_bank_bytes;
    for (options.bank_bytes = first; options.bank_bytes <= CT_MAX_BANK_BYTES; options.bank_bytes *= 2)
        if (ct_would_build(*refused, &options))
            return options.bank_bytes;
    return 0;
}

// Any output but a folder has already tried the largest banks, unless a size was given.
static void try_banks(GString *ways, const ct_request *refused) {
    const ct_build_options *given = &refused->options;
    int bytes = given->bank_bytes || given->output == CT_OUTPUT_FOLDER ? find_bank_size(refused) : 0;
    ct_build_options without = *given;
    without.bank_bytes = 0;
    if (bytes)
        g_string_append_printf(ways, "use --bank-size %dK, or ", bytes >> 10);
    else if (given->bank_bytes && ct_would_build(*refused, &without))
        g_string_append(ways, "drop --bank-size, or ");
}

// A folder may fit where a ROM does not, as the ROM also holds the sound test.
static void try_folder(GString *ways, const ct_request *refused) {
    ct_build_options folder = refused->options;
    folder.output = CT_OUTPUT_FOLDER;
    if (ct_would_build(*refused, &folder)) {
        g_string_append(ways, "build a folder, or ");
        return;
    }
    folder.bank_bytes = CT_MAX_BANK_BYTES;
    if (!refused->options.bank_bytes && ct_would_build(*refused, &folder))
        g_string_append_printf(ways, "build a folder with --bank-size %dK, or ", folder.bank_bytes >> 10);
}

void ct_name_ways_out(const ct_request *refused) {
    const ct_build_options *given = &refused->options;
    ct_diag *error = refused->diags->list->pdata[refused->diags->list->len - 1];
    const char *advice = g_strrstr(error->text, "; ");
    if (!advice || g_str_has_prefix(error->text, "internal error"))
        return;
    g_autoptr(GString) ways = g_string_new(NULL);
    try_banks(ways, refused);
    ct_build_options smallest = *given;
    smallest.goal = CT_FOR_SIZE;
    if (given->goal != CT_FOR_SIZE && ct_max_cycles(given) == G_MAXINT && ct_would_build(*refused, &smallest))
        g_string_append(ways, "use --optimize size, or ");
    if (!ways->len && given->output == CT_OUTPUT_ROM)
        try_folder(ways, refused);
    g_autofree char *plain = error->text;
    error->text =
        g_strdup_printf("%.*s; %s%s", (int)(advice - plain), plain, ways->str, advice + strlen("; "));
}
