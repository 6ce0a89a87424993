// Renames the symbols of a game's folder for --prefix. It works on the finished text, a word at a time, so a
// console writes its folder with the usual names and need not know of the option. With the prefix "menu":
//
//   ct_play, _ct_play, CT_SONGS    become menu_play, _menu_play and MENU_SONGS, in comments and strings too;
//   CARTUNE_H, SAMPLES, MUSIC_0    the guards, and the segments that two folders cannot share, get MENU_;
//   music_start                    a macro for the game, gets menu_;
//   decide, LATCH_0                the driver's other names get menu__, which keeps them apart from the
//   calls.
//
// The names that --compat adds are another driver's, and stay. So do those that the user has chosen.
#include "build/prefix.h"

#include "build/folder.h"

// A directive, a register or a number has a sign or a digit before its letters, and is no word.
#define WORD "(?<![\\w$.%])[A-Za-z_]\\w*"

// What a comment or a string looks like: in C and for GNU as, and for every other assembler.
#define C_PROSE "/\\*(?s:.*?)\\*/|\"[^\"\\n]*\""
#define ASSEMBLY_PROSE ";[^\\n]*|\"[^\"\\n]*\""

// A console's usual dialect gets the driver's source, in which not every name starts with ct_. These patterns
// find the others where they are defined. The other dialects get bytes, and have no such names.
static const struct {
    const char *definition; // its first group is the name
    const char *joint;      // between the prefix and the name
} SOURCES[CT_DIALECTS] = {
    [CT_CA65] = {"^\\.scope (cartune)$", "__"}, // which holds all the rest
    [CT_DASM] = {"^ +mac (\\w+)", "_"},
    // A word that ends in _' is the stem of the names that a macro makes by adding an argument. A
    // player's labels have a stem too.
    [CT_SDAS] = {"(?|^ *(\\w+)(?::| *=(?!=))|^ *\\.macro (\\w+)|(?<!['\\w])(\\w+_)'|\\b(pl_|bank\\d+_))",
                 "__"},
    // The FM player's macros make names from stems too. Each chip's stem is that of its lanes.
    [CT_GAS] = {"(?|^(\\w+):|^ *(?:\\.equ|\\.set|\\.macro|field) "
                "(\\w+)|\\b(lane_|[a-z]+_(?=lanes\\b))|reader_start (\\w+)$)",
                "__"}};

typedef struct {
    const char *lower, *upper; // the prefix
    const char *joint;
    GHashTable *own;     // the driver's names that do not start with ct_
    GHashTable *users;   // the names that the user has chosen
    GHashTable *origins; // for each word of the new code, the word that it was
    GRegex *word, *guard_or_segment;
    bool is_in_source; // of the file that is being renamed
    char *longest;     // of the new names
    char *clash;       // a name that two different words have come to
} renamer;

static GHashTable *new_word_table(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static GRegex *compile(const char *pattern) {
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
}

static char *text_of(const ct_file *file) {
    return g_strndup(g_bytes_get_data(file->bytes, NULL), g_bytes_get_size(file->bytes));
}

// ---- Which names there are ----

// Adds the pattern's first group, wherever it matches in the folder's file of this name.
static void collect(GHashTable *words, const GArray *folder, const char *name, const char *pattern) {
    g_autoptr(GRegex) regex = compile(pattern);
    for (guint i = 0; i < folder->len; i++) {
        const ct_file *file = &g_array_index(folder, ct_file, i);
        if (!g_str_equal(file->name, name))
            continue;
        g_autofree char *text = text_of(file);
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL))
            g_hash_table_insert(words, g_match_info_fetch(match, 1), NULL);
    }
}

static gboolean is_among(void *word, G_GNUC_UNUSED void *value, void *words) {
    return g_hash_table_contains(words, word);
}

// What cartune.inc declares is for the game. Those of its names that lack ct_ are from --compat.
static void find_own_names(GHashTable *own, const GArray *folder, const char *definition) {
    g_autoptr(GHashTable) declared = new_word_table();
    collect(own, folder, "cartune.s", definition);
    collect(own, folder, "cartune_bb.inc", definition);
    collect(declared, folder, "cartune.inc", "\\.globl (\\w+)");
    g_hash_table_foreach_remove(own, is_among, declared);
}

// ca65's scope hides the driver's names from the game, but not from the renamed ones. So those that start
// with the prefix are renamed too, unless the game may use them.
static void find_names_like_the_prefix(GHashTable *own, const GArray *folder, const char *prefix) {
    g_autofree char *pattern = g_strdup_printf("^ *(?:\\.define |\\.macro )?((?i:%s)_\\w+)", prefix);
    g_autoptr(GHashTable) exported = new_word_table();
    collect(own, folder, "cartune.s", pattern);
    collect(exported, folder, "cartune.s", "(?:\\.export\\w*|\\.global\\w*|\\G,) +_?(\\w+)");
    collect(exported, folder, "cartune.inc", "\\b_?(\\w+)");
    g_hash_table_foreach_remove(own, is_among, exported);
}

// Segments have the names that the user gave them, and PSGlib's and XGM2's assets are named after the user's
// files.
static void find_user_names(GHashTable *users, const ct_target *target, const ct_soundtrack *soundtrack,
                            const ct_build_options *options) {
    for (int kind = 0; kind < CT_SEGMENT_KINDS; kind++)
        if (options->segments[kind])
            g_hash_table_insert(users, g_strdup(options->segments[kind]), NULL);
    if (!(options->compat & (CT_LIKE_PSGLIB | CT_LIKE_XGM2)))
        return;
    g_auto(GStrv) assets = ct_asset_names(soundtrack, target->asset_suffix);
    for (char **asset = assets; *asset; asset++)
        g_hash_table_insert(users, g_strdup(*asset), NULL);
}

// A folder may spell a user's name after C's underscore, and before a bank's number or _bank.
static bool is_users(const renamer *r, const char *word) {
    g_autofree char *name = g_strdup(word);
    size_t length = strlen(name);
    if (g_str_has_suffix(name, "_bank"))
        length -= strlen("_bank");
    for (;; length--) {
        name[length] = 0;
        if (g_hash_table_contains(r->users, name) ||
            (*name == '_' && g_hash_table_contains(r->users, name + 1)))
            return true;
        if (!length || !strchr("0123456789_", name[length - 1]))
            return false;
    }
}

// A name that a macro has made is known by its stem.
static bool is_own(const renamer *r, const char *word) {
    for (const char *end = word; (end = strchr(end, '_'));) {
        end++;
        g_autofree char *stem = g_strndup(word, end - word);
        if (g_hash_table_contains(r->own, stem))
            return true;
    }
    return g_hash_table_contains(r->own, word);
}

// ---- Renaming ----

// Only code has the driver's own names, as they may be plain English. The caller frees the result.
static char *new_name(const renamer *r, const char *word, bool is_code) {
    const char *bare = word + (*word == '_');
    if (is_users(r, word))
        return g_strdup(word);
    if (g_str_has_prefix(bare, "ct_"))
        return g_strconcat(bare == word ? "" : "_", r->lower, bare + strlen("ct"), NULL);
    if (g_str_has_prefix(word, "CT_"))
        return g_strconcat(r->upper, word + strlen("CT"), NULL);
    if (g_regex_match(r->guard_or_segment, word, 0, NULL))
        return g_strconcat(r->upper, "_", word, NULL);
    if (is_code && is_own(r, word))
        return g_strconcat(r->lower, r->joint, word, NULL);
    return g_strdup(word);
}

static void note_name(renamer *r, const char *word, const char *name) {
    const char *origin = g_hash_table_lookup(r->origins, name);
    if (!origin)
        g_hash_table_insert(r->origins, g_strdup(name), g_strdup(word));
    else if (!g_str_equal(origin, word) && !r->clash)
        r->clash = g_strdup(name);
    if (!g_str_equal(word, name) && strlen(name) > strlen(r->longest)) {
        g_free(r->longest);
        r->longest = g_strdup(name);
    }
}

static gboolean rename_in_prose(const GMatchInfo *match, GString *out, void *context) {
    g_autofree char *word = g_match_info_fetch(match, 0), *name = new_name(context, word, false);
    g_string_append(out, name);
    return false;
}

static char *rename_prose(renamer *r, const char *text) {
    return g_regex_replace_eval(r->word, text, -1, 0, 0, rename_in_prose, r, NULL);
}

// The match is a word, or else a whole comment or string.
static gboolean rename_in_code(const GMatchInfo *match, GString *out, void *context) {
    renamer *r = context;
    g_autofree char *found = g_match_info_fetch(match, 0);
    bool is_word = g_ascii_isalpha(*found) || *found == '_';
    g_autofree char *renamed = is_word ? new_name(r, found, r->is_in_source) : rename_prose(r, found);
    if (is_word)
        note_name(r, found, renamed);
    g_string_append(out, renamed);
    return false;
}

static GString *rename_text(renamer *r, const ct_file *file, ct_dialect dialect) {
    g_autofree char *text = text_of(file), *renamed = NULL;
    bool is_header = g_str_has_suffix(file->name, ".h");
    if (g_str_has_suffix(file->name, ".md")) {
        renamed = rename_prose(r, text);
        g_autoptr(GString) note = ct_fill_template("prefix.md.txt", "@PREFIX@", r->lower, NULL);
        return g_string_append(g_string_new(renamed), note->str);
    }
    g_autoptr(GRegex) tokens =
        compile(is_header || dialect == CT_GAS ? C_PROSE "|" WORD : ASSEMBLY_PROSE "|" WORD);
    // A header has none of the driver's own names, but its parameters and C's keywords may be the same words.
    r->is_in_source = !is_header;
    renamed = g_regex_replace_eval(tokens, text, -1, 0, 0, rename_in_code, r, NULL);
    return g_string_new(renamed);
}

// An assembler looks for the streams on its include path, where the other folder's may come first, so their
// file gets a name of its own too.
static void rename_file(renamer *r, ct_file *file, ct_dialect dialect) {
    g_autofree char *streams = g_strdup_printf("cartune_streams_%s.bin", r->lower);
    if (g_str_equal(file->name, "cartune.bin")) {
        g_free(file->name);
        file->name = g_steal_pointer(&streams);
        return;
    }
    GString *text = rename_text(r, file, dialect);
    g_string_replace(text, "cartune.bin", streams, 0);
    g_string_replace(text, "        .module cartune\n", "", 1); // sdas takes only one of these in a source
    g_bytes_unref(file->bytes);
    file->bytes = g_string_free_to_bytes(text);
}

static bool check_names(const renamer *r, ct_dialect dialect, ct_diags *diags) {
    int limit = dialect == CT_NESASM ? CT_LONGEST_NESASM_NAME : CT_LONGEST_NAME;
    int length = (int)strlen(r->longest);
    if (r->clash)
        return ct_error(diags,
                        "the prefix \"%s\" gives the name %s, which the driver or --compat has already; "
                        "choose another prefix",
                        r->lower, r->clash);
    if (length > limit)
        return ct_error(diags,
                        "the prefix \"%s\" gives the name %s, of %d characters, and the limit for %s is %d; "
                        "shorten the prefix by %d, or the title if the name is a track's",
                        r->lower, r->longest, length, CT_DIALECT_KEYS[dialect], limit, length - limit);
    return true;
}

bool ct_prefix_folder(GArray *folder, const char *prefix, const ct_target *target,
                      const ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags) {
    g_autofree char *upper = g_ascii_strup(prefix, -1);
    g_autoptr(GHashTable) own = new_word_table(), users = new_word_table(), origins = new_word_table();
    g_autoptr(GRegex) word = compile(WORD),
                      guard_or_segment = compile("^(CARTUNE_(H|INC)|SAMPLES(_\\d+)?|MUSIC_\\d+)$");
    ct_dialect dialect = options->dialect;
    renamer r = {prefix,
                 upper,
                 SOURCES[dialect].joint,
                 own,
                 users,
                 origins,
                 word,
                 guard_or_segment,
                 .longest = g_strdup("")};
    if (dialect == CT_CA65)
        find_names_like_the_prefix(own, folder, prefix);
    if (dialect == target->usual_dialect && SOURCES[dialect].definition)
        find_own_names(own, folder, SOURCES[dialect].definition);
    find_user_names(users, target, soundtrack, options);

    for (guint i = 0; i < folder->len; i++)
        rename_file(&r, &g_array_index(folder, ct_file, i), dialect);
    bool are_usable = check_names(&r, dialect, diags);
    g_free(r.longest);
    g_free(r.clash);
    return are_usable;
}
