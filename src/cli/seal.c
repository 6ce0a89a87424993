// Seals files, and checks their seals. A seal is CT_MARK and a checksum of the rest of the file. A score has
// it in its last line, a clip in a comment chunk, and a folder's text at its top.
#include "cli/request.h"

enum { SUM_DIGITS = 8, RIFF_HEADER_BYTES = 8 };

static const char SCORE_SEAL[] =
    "\n# " CT_MARK " (%s), which will not replace this file once it is edited.\n";

// Version control may change a text's line ends, which is no edit.
static char *sum_of(const char *bytes, size_t size) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    bool is_text = !memchr(bytes, 0, size);
    size_t start = 0;
    for (size_t at = 0; at <= size; at++) {
        if (at == size || (is_text && bytes[at] == '\r')) {
            g_checksum_update(sum, (const guchar *)bytes + start, (gssize)(at - start));
            start = at + 1;
        }
    }
    return g_strndup(g_checksum_get_string(sum), SUM_DIGITS);
}

static GString *copy_of(GBytes *bytes) {
    return g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
}

// Returns where the first match ends, or -1.
static int find_end(const char *pattern, GBytes *bytes) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end = -1;
    if (g_regex_match_full(regex, g_bytes_get_data(bytes, NULL),
                           (gssize)MIN(g_bytes_get_size(bytes), G_MAXINT), 0, 0, &match, NULL))
        g_match_info_fetch_pos(match, 0, NULL, &end);
    return end;
}

// The checksum goes at `at`, and is that of the file with zeros in its place.
static void fill_in_sum(GString *file, size_t at) {
    memset(file->str + at, '0', SUM_DIGITS);
    g_autofree char *sum = sum_of(file->str, file->len);
    memcpy(file->str + at, sum, SUM_DIGITS);
}

typedef enum { FOREIGN, EDITED, UNTOUCHED } provenance;

// A folder's binary files have the mark alone at their top, and so have all the files of older folders.
static provenance provenance_of(GBytes *old) {
    int end = find_end(CT_MARK " \\([0-9a-f]{8}(?=\\))", old);
    if (end < 0)
        return find_end("\\A(.*\\R){0,2}\\W{0,4}(rem )?" CT_MARK, old) < 0 ? FOREIGN : UNTOUCHED;
    g_autoptr(GString) file = copy_of(old);
    fill_in_sum(file, end - SUM_DIGITS);
    return memcmp(file->str, g_bytes_get_data(old, NULL), file->len) == 0 ? UNTOUCHED : EDITED;
}

GBytes *cli_seal_folder_file(GBytes *bytes) {
    int end = find_end(CT_MARK, bytes);
    if (end < 0 || memchr(g_bytes_get_data(bytes, NULL), 0, g_bytes_get_size(bytes)))
        return g_bytes_ref(bytes);
    GString *file = g_string_insert(copy_of(bytes), end, " (00000000)");
    fill_in_sum(file, end + strlen(" ("));
    return g_string_free_to_bytes(file);
}

const char *cli_protect_folder_file(GBytes *old, G_GNUC_UNUSED const void *context) {
    provenance found = provenance_of(old);
    if (found == FOREIGN)
        return "cartune did not make this file and will not replace it; move it, or choose a folder of its "
               "own for the sound";
    if (found == EDITED)
        return "this file has been edited since cartune made it, and would be lost; move it out of the "
               "folder, or delete it";
    return NULL;
}

// chunk = "LIST" size:u32le "INFO" "ICMT" size:u32le text, of an even size with its zeros
GBytes *cli_seal_clip(GBytes *wav) {
    static const char chunk[] = "LIST\x28\0\0\0INFOICMT\x1C\0\0\0" CT_MARK " (00000000)\0";
    G_STATIC_ASSERT(sizeof chunk == RIFF_HEADER_BYTES + 0x28);
    GString *file = g_string_append_len(copy_of(wav), chunk, sizeof chunk);
    uint32_t size = GUINT32_TO_LE(file->len - RIFF_HEADER_BYTES);
    memcpy(file->str + strlen("RIFF"), &size, sizeof size);
    fill_in_sum(file, file->len - sizeof ")\0" - SUM_DIGITS);
    return g_string_free_to_bytes(file);
}

const char *cli_protect_clip(GBytes *old, const void *unsealed) {
    if (g_bytes_equal(old, unsealed) || provenance_of(old) == UNTOUCHED)
        return NULL;
    return "the score needs this name for a clip, and the file is yours or has been edited, so it would be "
           "lost; move it, or give the score another name";
}

GBytes *cli_seal_score(GBytes *score) {
    GString *text = copy_of(score);
    g_autofree char *sum = sum_of(text->str, text->len);
    g_string_append_printf(text, SCORE_SEAL, sum);
    return g_string_free_to_bytes(text);
}

static bool is_sealed_score(GBytes *old) {
    g_autoptr(GString) text = copy_of(old);
    const char *end = g_strrstr(text->str, "\n# " CT_MARK);
    if (!end)
        return false;
    g_autofree char *sum = sum_of(text->str, end - text->str), *seal = g_strdup_printf(SCORE_SEAL, sum);
    g_string_replace(g_string_erase(text, 0, end - text->str), "\r", "", 0);
    return g_str_equal(text->str, seal);
}

// Anything but an untouched file of cartune's stays, since a score with a mistake in its first line is
// someone's work too.
const char *cli_protect_score(GBytes *old, G_GNUC_UNUSED const void *context) {
    ct_reader in = {g_bytes_get_data(old, NULL), .size = MIN(g_bytes_get_size(old), CT_MAX_INPUT_BYTES)};
    if (is_sealed_score(old) ||
        (!ct_format_by_suffix(".tune")->recognise("", in) && provenance_of(old) == UNTOUCHED))
        return NULL;
    return "this score has been written or edited by hand, and would be lost; delete it, or give the output "
           "another name";
}
