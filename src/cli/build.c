// `cartune build`: imports the inputs, fits them to the console, builds and verifies the driver, writes the
// output and prints the report.
#include "build/report.h"
#include "cli/request.h"

static bool has_recording(const ct_soundtrack *soundtrack) {
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++)
        if (ct_first_chip(ct_soundtrack_track(soundtrack, track))->plays_clips)
            return true;
    return false;
}

// Fits the soundtrack to its console, and makes the output if that comes from the timelines alone. A score is
// written as it was imported, before the fitting; but one of recordings is left to the console, which writes
// its clips too.
static bool fit_and_export(cli_command *command, const cli_request *r, ct_soundtrack *soundtrack,
                           GBytes **exported) {
    bool is_score = r->format && r->format->is_source;
    if (is_score && !has_recording(soundtrack)) {
        *exported = r->format->write(soundtrack, r->output, &command->diags);
        if (!*exported)
            return false;
    }
    if (!r->target->fit(soundtrack, &r->settings.build, &command->diags))
        return false;
    if (!r->format || is_score)
        return true;
    *exported = r->format->write(soundtrack, r->output, &command->diags);
    return *exported;
}

int cli_finish_build(cli_command *command, const cli_request *r, const ct_soundtrack *soundtrack,
                     const ct_build *build) {
    bool is_written = build && cli_write_outputs(command, r, soundtrack, build);
    if (!cli_flush_messages(command) || !is_written)
        return CLI_FAILED;
    return cli_print_result(command->json ? ct_costs_as_json(r->target, soundtrack, &build->costs)
                                          : ct_costs_as_text(r->target, soundtrack, &build->costs));
}

static int run(cli_command *command, cli_request *r) {
    g_auto(ct_soundtrack) soundtrack = {0};
    ct_soundtrack_init(&soundtrack);
    g_autofree char *misuse = NULL;
    g_autoptr(GBytes) exported = NULL;
    if (!cli_prepare(command, r, &soundtrack, &misuse) ||
        !fit_and_export(command, r, &soundtrack, &exported)) {
        if (misuse)
            cli_misuse(command, "%s", misuse);
        cli_flush_messages(command);
        return misuse ? CLI_MISUSED : CLI_FAILED;
    }
    ct_diags_set_file(&command->diags, cli_build_name(command, r->output));
    if (r->is_page)
        return cli_build_page(command, r, &soundtrack);
    ct_build build;
    bool is_built = r->target->build(&build, &soundtrack, &r->settings.build, &command->diags);
    if (exported)
        build.file = g_steal_pointer(&exported);
    int status = cli_finish_build(command, r, &soundtrack, is_built ? &build : NULL);
    r->target->clear(&build);
    return status;
}

int cli_build(cli_command *command, char **arguments) {
    static const cli_manual manual = {"INPUT... -o OUTPUT",
                                      "Compiles songs and effects for a console, verifies the result and "
                                      "reports its costs.\n\n" CLI_EXAMPLES,
                                      .has_output = true};
    cli_request request;
    int status =
        cli_read_request(command, arguments, manual, &request) ? run(command, &request) : CLI_MISUSED;
    cli_request_clear(&request);
    return status;
}
