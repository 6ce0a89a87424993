#include "cli/request.h"
#include "export/log.h"
#include "export/report.h"
#include "export/tfx.h"
#include "export/tune/score.h"
#include "export/wav.h"
#include "studio/page.h"

#include <glib/gstdio.h>

static bool write_result(cli_outputs *outputs, const cli_request *r, const ct_soundtrack *soundtrack,
                         const ct_build *build) {
    if (r->settings.build.output == CT_OUTPUT_LOG) {
        g_autoptr(GBytes) log =
            ct_make_log(r->target, build, soundtrack, &r->take, r->zipped, outputs->diags);
        return log && cli_outputs_write(outputs, r->output, log);
    }
    if (build->folder)
        return cli_write_folder(outputs, r->output, build->folder);
    if (r->settings.build.output == CT_OUTPUT_SCORE) {
        g_autoptr(GBytes) sealed = cli_seal_score(build->file);
        return cli_may_replace_score(r->output, outputs->diags) &&
               cli_outputs_write(outputs, r->output, sealed);
    }
    if (build->file)
        return cli_outputs_write(outputs, r->output, build->file);
    int descriptor = cli_outputs_open(outputs, r->output);
    return descriptor >= 0 &&
           ct_write_wav(descriptor, r->target, build, soundtrack, &r->take, outputs->diags);
}

// A folder's files keep their dates when they have not changed, so the rule is for the depfile itself. Its
// README counts as an input, so that a folder that has been deleted is made again.
static bool write_depfile(cli_outputs *outputs, const cli_request *r, char **inputs) {
    bool is_folder = r->settings.build.output == CT_OUTPUT_FOLDER;
    char *targets[] = {r->depfile, is_folder ? NULL : r->output, NULL};
    g_autofree char *readme = g_build_filename(r->output, "README.md", NULL);
    g_auto(GStrv) needed = g_strdupv(inputs);
    if (is_folder)
        ct_strv_append(&needed, readme);
    g_autoptr(GBytes) rule = cli_make_rule(targets, needed, outputs->diags);
    return rule && cli_outputs_write(outputs, r->depfile, rule);
}

static bool spares_the_inputs(cli_command *command, const char *output) {
    GStatBuf old, input;
    for (guint i = 0; g_stat(output, &old) == 0 && i < command->loaded->len; i++)
        if (g_stat(command->loaded->pdata[i], &input) == 0 && input.st_dev == old.st_dev &&
            input.st_ino == old.st_ino)
            return ct_error(&command->diags,
                            "this is also an input, and would be lost; give the output another name");
    return true;
}

static bool write_beside(cli_command *command, cli_outputs *outputs, const char *output,
                         const GArray *files) {
    g_autofree char *folder = g_path_get_dirname(output);
    for (guint i = 0; files && i < files->len; i++) {
        g_autofree char *path = g_build_filename(folder, g_array_index(files, ct_file, i).name, NULL);
        ct_diags_set_file(&command->diags, path);
        if (!spares_the_inputs(command, path) ||
            !cli_outputs_write(outputs, path, g_array_index(files, ct_file, i).bytes))
            return false;
    }
    return true;
}

// Warnings are shown before the old output is replaced, since they may be fatal.
static bool write_output(cli_command *command, const cli_request *r, const ct_soundtrack *soundtrack,
                         const ct_build *build) {
    g_auto(cli_outputs) outputs = {.diags = &command->diags};
    ct_diags_set_file(&command->diags, r->output);
    bool done = spares_the_inputs(command, r->output) && cli_flush_messages(command) &&
                write_result(&outputs, r, soundtrack, build) &&
                write_beside(command, &outputs, r->output, build->beside) &&
                (!r->depfile || write_depfile(&outputs, r, (char **)command->loaded->pdata)) &&
                cli_outputs_commit(&outputs);
    if (done && build->folder)
        cli_remove_stale_files(r->output, build->folder);
    return done;
}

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
        if (ct_soundtrack_track(soundtrack, track)->chip == CT_RECORDING)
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
    g_autoptr(ct_edition) edition = ct_edition_make(source, CT_NO_SONG, &command->diags);
    g_autoptr(GBytes) page =
        edition ? ct_make_page(edition, &r->take, command->silenced, &command->diags) : NULL;
    bool done = page && write_output(command, r, &source->soundtrack, &(ct_build){.file = page});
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
    int status =
        print_report(command, done && write_output(command, r, &source->soundtrack, &build), source, &build);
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
