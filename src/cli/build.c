#include "build/report.h"
#include "cli/outputs.h"
#include "formats/ayfx/tfx_writer.h"
#include "formats/tune/write/score.h"
#include "studio/page.h"

// Like any output, a score is verified: it is compiled again and compared.
static GBytes *make_score(cli_command *command, const cli_request *r, const ct_soundtrack *soundtrack) {
    if (!ct_can_write_tune(soundtrack, &command->diags))
        return NULL;
    g_autoptr(GBytes) score = ct_write_tune(soundtrack);
    g_auto(ct_soundtrack) compiled = {0};
    ct_soundtrack_init(&compiled);
    if (!ct_import(&compiled, r->output, score, &(ct_import_options){0}, &command->diags))
        return NULL;
    ct_compare_with_score(soundtrack, &compiled, &command->diags);
    return g_steal_pointer(&score);
}

static bool has_recording(const ct_soundtrack *soundtrack) {
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++)
        if (ct_first_chip(ct_soundtrack_track(soundtrack, track))->plays_clips)
            return true;
    return false;
}

// Makes the outputs that come from the timelines alone. A score is written as it was imported, before it is
// fitted to a console; but for recordings the target writes it, with their clips.
static bool fit_and_export(cli_command *command, const cli_request *r, ct_soundtrack *soundtrack,
                           GBytes **exported) {
    ct_output_kind output = r->settings.build.output;
    if (output == CT_OUTPUT_SCORE && !has_recording(soundtrack) &&
        !(*exported = make_score(command, r, soundtrack)))
        return false;
    return r->target->fit(soundtrack, &r->settings.build, &command->diags) &&
           (output != CT_OUTPUT_TFX || (*exported = ct_write_tfx(soundtrack, &command->diags)));
}

static int print_report(cli_command *command, bool done, const ct_source *source, const ct_build *build) {
    if (!cli_flush_messages(command) || !done)
        return CLI_FAILED;
    return cli_print_result((command->json ? ct_costs_as_json : ct_costs_as_text)(
        source->target, &source->soundtrack, &build->costs));
}

static int build_page(cli_command *command, const cli_request *r, ct_source *source) {
    g_autoptr(ct_studio_build) edition = ct_studio_build_make(source, CT_NO_SONG, &command->diags);
    g_auto(GStrv) paths = g_strdupv((char **)command->loaded->pdata);
    ct_strv_append(&paths, r->output);
    g_autoptr(GBytes) page =
        edition ? ct_make_page(edition, &r->take, paths, command->silenced, &command->diags) : NULL;
    bool done = page && cli_write_outputs(command, r, &source->soundtrack, &(ct_build){.file = page});
    return print_report(command, done, source, done ? &edition->build : NULL);
}

static int run(cli_command *command, cli_request *r) {
    g_autoptr(ct_source) source = ct_source_new();
    g_autofree char *misuse = NULL;
    g_autoptr(GBytes) exported = NULL;
    if (!cli_prepare(command, r, &source->soundtrack, &misuse) ||
        !fit_and_export(command, r, &source->soundtrack, &exported)) {
        if (misuse)
            cli_misuse(command, "%s", misuse);
        cli_flush_messages(command);
        return misuse ? CLI_MISUSED : CLI_FAILED;
    }
    source->target = r->target;
    source->options = r->settings.build;
    ct_diags_set_file(&command->diags, cli_build_name(command, r->output));
    if (r->is_page)
        return build_page(command, r, source);
    ct_build build;
    bool done = r->target->build(&build, &source->soundtrack, &source->options, &command->diags);
    if (exported)
        build.file = g_steal_pointer(&exported);
    int status = print_report(command, done && cli_write_outputs(command, r, &source->soundtrack, &build),
                              source, &build);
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
