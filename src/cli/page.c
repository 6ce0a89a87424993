// `cartune build -o report.html`. The report is of the build that a game's folder would have; or, for a
// project that does not fit a folder, of the one that a recording would have.
#include "cli/request.h"
#include "studio/describe.h"

// Returns NULL after an error, or after a misuse.
static ct_studio_build *build_as(ct_output_kind output, cli_command *command, cli_request request,
                                 char **misuse) {
    g_autoptr(ct_source) source = ct_source_new();
    request.settings.build.output = output;
    if (!cli_prepare(command, &request, &source->soundtrack, misuse))
        return NULL;
    source->target = request.target;
    source->options = request.settings.build;
    if (!source->target->fit(&source->soundtrack, &source->options, &command->diags))
        return NULL;
    ct_diags_set_file(&command->diags, cli_build_name(command, request.output));
    return ct_studio_build_make(source, &command->diags);
}

static ct_studio_build *build_for_page(cli_command *command, const cli_request *r, char **misuse) {
    ct_import_options typed = command->import;
    ct_studio_build *built = build_as(CT_OUTPUT_FOLDER, command, *r, misuse);
    if (built || *misuse)
        return built;
    g_autofree char *errors = ct_errors_as_text(&command->diags, NULL);
    g_ptr_array_set_size(command->diags.list, 0);
    command->import = typed;
    built = build_as(CT_OUTPUT_AUDIO, command, *r, misuse);
    if (built)
        built->folder_errors = g_steal_pointer(&errors);
    return built;
}

int cli_build_page(cli_command *command, const cli_request *r) {
    g_autofree char *misuse = NULL;
    g_autoptr(ct_studio_build) built = build_for_page(command, r, &misuse);
    if (!built)
        return cli_fail(command, misuse);
    g_auto(GStrv) paths = g_strdupv((char **)command->loaded->pdata);
    ct_strv_append(&paths, r->output);
    ct_report_options options = {r->take, r->has_loops, paths, command->silenced};
    g_autoptr(GBytes) page = ct_make_html_report(built, &options, &command->diags);
    cli_request settled = *r;
    settled.target = built->source->target;
    char *report = page ? cli_make_report(command, &settled, &built->soundtrack, &built->build.costs) : NULL;
    return cli_finish(command, &settled, &built->soundtrack, &(ct_build){.file = page}, report);
}
