// `cartune info`: imports each input into a soundtrack of its own, and lists what they hold.
#include "build/report.h"
#include "cli/cli.h"
#include "formats/dropping.h"

int cli_info(cli_command *command, char **arguments) {
    g_autofree char *region = NULL, *formats = ct_list_region_formats(false),
                    *help = g_strdup_printf("That of %s without --input-region", formats);
    const GOptionEntry entries[] = {{"region", 0, 0, G_OPTION_ARG_STRING, &region, help, "ntsc|pal"},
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
    // Nothing is built, so a chip that cartune lacks only gets its warning.
    if (!command->import.drop_expansion)
        command->import.drop_expansion = CT_DROP_UNKNOWN;
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(ct_soundtrack));
    g_array_set_clear_func(files, (GDestroyNotify)ct_soundtrack_clear);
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
