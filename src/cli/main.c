// Runs the command that the first argument names, and sees that no temporary file outlives the program.
#include "base/system.h"
#include "base/temporary.h"
#include "cli/cli.h"

#include <locale.h>
#include <stdio.h>

static const char USAGE[] =
    "cartune turns a composer's files into sound for a real console.\n"
    "\n"
    "  cartune build INPUT... -o OUTPUT   make a folder/ for a game, a sound-test ROM, or a\n"
    "                                     .wav, .vgm, .nsf, .tune or .html\n"
    "  cartune info INPUT...              list tracks, lengths, loops and features\n"
    "  cartune play INPUT... [--watch]    play on the console's driver, and again at each save\n"
    "  cartune studio [INPUT...]          the same in a browser, with charts and an effect editor\n"
    "  cartune COMMAND --help             list a command's options\n"
    "  cartune --version\n"
    "\n" CLI_EXAMPLES "\n";

static int run(int (*work)(cli_command *, char **), char **argv) {
    g_autoptr(GPtrArray) loaded = g_ptr_array_new_null_terminated(0, g_free, true);
    g_autoptr(GHashTable) silenced = g_hash_table_new(g_str_hash, g_str_equal);
    cli_command command = {argv[1], argv[0], .loaded = loaded, .silenced = silenced};
    ct_diags_init(&command.diags);
    command.import.progress = cli_progress(&command);
    command.import.host = cli_host(&command);
    g_autofree char *program = g_find_program_in_path(argv[0]);
    ct_cache_open(program);
    ct_clean_up_on_signals();
    int status = work(&command, argv + 1);
    ct_clean_up_for_exit();
    g_strfreev(command.inputs);
    g_clear_pointer(&command.build_key, g_checksum_free);
    if (command.stamps)
        g_string_free(command.stamps, true);
    g_clear_pointer(&command.import.file_regions, g_array_unref);
    ct_diags_clear(&command.diags);
    return status;
}

static const struct {
    const char *name;
    int (*work)(cli_command *, char **);
} COMMANDS[] = {{"build", cli_build}, {"info", cli_info}, {"play", cli_play}, {"studio", cli_studio}};

// Opens the studio, on any files that were dropped. After a failure the window stays, so that the message can
// be read.
static int run_from_desktop(char **argv) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, argv[0], "studio", "--", NULL);
    g_strv_builder_addv(builder, (const char **)argv + 1);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    int status = run(cli_studio, arguments);
    if (status != CLI_DONE && fputs("Press Enter to close this window.\n", stderr) >= 0)
        (void)getchar();
    return status;
}

int main(int argc, char **argv) {
    ct_system_start();
    (void)setlocale(LC_CTYPE, "");
    const char *word = argc > 1 ? argv[1] : "";
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        if (g_str_equal(word, COMMANDS[i].name))
            return run(COMMANDS[i].work, argv);
    if (g_str_equal(word, "--version"))
        return cli_print_result(g_strdup("cartune " CT_VERSION "\n"));
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, word))
        return cli_print_result(g_strdup(USAGE));
    if (ct_is_started_from_desktop() && (!*word || g_file_test(word, G_FILE_TEST_EXISTS)))
        return run_from_desktop(argv);
    if (*word)
        (void)fprintf(stderr, "cartune: error: \"%s\" is not a command\n\n", word);
    (void)fputs(USAGE, stderr);
    return CLI_MISUSED;
}
