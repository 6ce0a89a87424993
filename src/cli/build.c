// `cartune build`: imports the inputs, fits them to the console, builds and verifies the driver, writes the
// output and prints the report.
#include "build/prefix.h"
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

char *cli_make_report(const cli_command *command, const cli_request *r, const ct_soundtrack *soundtrack,
                      const ct_costs *costs) {
    return command->json ? ct_costs_as_json(r->target, soundtrack, costs)
                         : ct_costs_as_text(r->target, soundtrack, costs);
}

int cli_finish(cli_command *command, const cli_request *r, const ct_soundtrack *soundtrack,
               const ct_build *build, char *report) {
    bool is_written = report && cli_write_outputs(command, r, soundtrack, build);
    if (cli_flush_messages(command) && is_written)
        return cli_print_result(report);
    g_free(report);
    return CLI_FAILED;
}

int cli_fail(cli_command *command, const char *misuse) {
    if (misuse)
        cli_misuse(command, "%s", misuse);
    cli_flush_messages(command);
    return misuse ? CLI_MISUSED : CLI_FAILED;
}

// Takes over `exported`, which replaces the build's own file unless it is NULL.
static int build_anew(cli_command *command, const cli_request *r, const ct_soundtrack *soundtrack,
                      GBytes *exported) {
    guint first_message = command->diags.list->len;
    ct_build build;
    bool is_built = r->target->build(&build, soundtrack, &r->settings.build, &command->diags);
    if (is_built && r->settings.prefix)
        is_built = ct_prefix_folder(build.folder, r->settings.prefix, r->target, soundtrack,
                                    &r->settings.build, &command->diags);
    if (exported)
        build.file = exported;
    char *report = is_built ? cli_make_report(command, r, soundtrack, &build.costs) : NULL;
    if (report)
        cli_store_build(command, &build, report, first_message);
    int status = cli_finish(command, r, soundtrack, &build, report);
    r->target->clear(&build);
    return status;
}

int cli_build(cli_command *command, char **arguments) {
    const char *summary = "Compiles songs and effects for a console, verifies the result and reports its "
                          "costs.\n\n" CLI_EXAMPLES;
    g_auto(cli_request) r;
    if (!cli_read_request(command, arguments, (cli_manual){"INPUT... -o OUTPUT", summary, .has_output = true},
                          &r))
        return CLI_MISUSED;
    cli_start_build_key(command, &r, arguments);
    if (r.is_page)
        return cli_build_page(command, &r);
    g_autoptr(ct_source) source = ct_source_new();
    ct_soundtrack *soundtrack = &source->soundtrack;
    g_autofree char *misuse = NULL;
    g_autoptr(GBytes) exported = NULL;
    if (!cli_prepare(command, &r, soundtrack, &misuse) || !fit_and_export(command, &r, soundtrack, &exported))
        return cli_fail(command, misuse);
    ct_diags_set_file(&command->diags, cli_build_name(command, r.output));
    ct_build cached;
    char *report = cli_fetch_build(command, &cached);
    if (!report)
        return build_anew(command, &r, soundtrack, g_steal_pointer(&exported));
    int status = cli_finish(command, &r, soundtrack, &cached, report);
    ct_build_clear(&cached);
    return status;
}
