#include "build/report.h"
#include "cli/input.h"

static void clear_soundtrack(void *soundtrack) {
    ct_soundtrack_clear(soundtrack);
}

int cli_info(cli_command *command, char **arguments) {
    g_autofree char *region = NULL;
    const GOptionEntry entries[] = {{"region", 0, 0, G_OPTION_ARG_STRING, &region,
                                     "That of a .psg or a .tfx without --input-region", "ntsc|pal"},
                                    G_OPTION_ENTRY_NULL};
    if (!cli_parse(command, arguments, "INPUT...",
                   "Lists each input's tracks, with their lengths, loops and features.", entries))
        return CLI_MISUSED;
    int chosen = cli_choose(command, "--region", region, CT_REGION_KEYS, CT_NTSC);
    if (chosen < 0)
        return CLI_MISUSED;
    if (!command->import.region_is_own)
        command->import.region = chosen;
    if (!*command->inputs) {
        cli_misuse(command, "no input file is named");
        return CLI_MISUSED;
    }
    // Looking loses nothing, so an expansion chip only gets its warning.
    command->import.drop_expansion = true;
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(ct_soundtrack));
    g_array_set_clear_func(files, clear_soundtrack);
    for (char **input = command->inputs; *input; input++) {
        ct_soundtrack soundtrack;
        ct_soundtrack_init(&soundtrack);
        cli_import(command, &soundtrack, *input);
        g_array_append_val(files, soundtrack);
    }
    cli_check_input_regions(command);
    if (!cli_flush_messages(command))
        return CLI_FAILED;
    return cli_print_result(command->json ? ct_contents_as_json(files)
                                          : ct_contents_as_text(files, command->inputs));
}
