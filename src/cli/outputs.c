// Lists the files that a build writes, each with the rule for what it may replace, and writes them.
#include "cli/outputs.h"

#include "base/outputs.h"
#include "build/log.h"
#include "build/wav.h"
#include "cli/seal.h"
#include "cli/sources.h"
#include "formats/tracks.h"

// Every name that some build gives a file of a folder.
static const char OWN_NAMES[] =
    "\\A(cartune(_bb|_samples|_(samples_|music_|bank)\\d+)?\\.(s|asm|inc|h|bin)|example\\.bas)\\z";

static bool add_folder(ct_outputs *outputs, const char *folder, const GArray *files) {
    for (guint i = 0; i < files->len; i++) {
        const ct_file *file = &g_array_index(files, ct_file, i);
        g_autofree char *path = g_build_filename(folder, file->name, NULL);
        g_autoptr(GBytes) sealed = cli_seal_folder_file(file->bytes);
        if (!ct_outputs_add(outputs,
                            (ct_output){path, sealed, cli_protect_folder_file, .is_in_folder = true}))
            return false;
    }
    return true;
}

// What only an earlier build had goes, such as another dialect's source or one more bank.
static void add_obsolete_files(ct_outputs *outputs, const char *folder) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_regex_match_simple(OWN_NAMES, name, G_REGEX_RAW, 0))
            ct_outputs_add_obsolete(outputs, path, cli_protect_folder_file);
    }
}

// The user has named this file, so it replaces anything but a score, which a link may also lead to.
static bool add_named_file(ct_outputs *outputs, const char *path, GBytes *bytes) {
    g_autofree char *real_path = ct_real_path(path);
    bool is_score = ct_import_is_named(path, ".tune") || ct_import_is_named(real_path, ".tune");
    return ct_outputs_add(outputs,
                          (ct_output){path, bytes, .objection = is_score ? cli_protect_score : NULL});
}

static bool add_result(ct_outputs *outputs, const cli_request *r, const ct_soundtrack *soundtrack,
                       const ct_build *build) {
    if (build->folder)
        return add_folder(outputs, r->output, build->folder);
    g_autoptr(GBytes) made = NULL;
    if (r->settings.build.output == CT_OUTPUT_SCORE)
        made = cli_seal_score(build->file);
    if (r->settings.build.output == CT_OUTPUT_LOG &&
        !(made = ct_make_log(r->target, build, soundtrack, &r->take, r->zipped, outputs->diags)))
        return false;
    return add_named_file(outputs, r->output, made ? made : build->file);
}

static bool add_clips(ct_outputs *outputs, const char *score, const GArray *clips) {
    g_autofree char *folder = g_path_get_dirname(score);
    for (guint i = 0; clips && i < clips->len; i++) {
        const ct_file *clip = &g_array_index(clips, ct_file, i);
        g_autofree char *path = g_build_filename(folder, clip->name, NULL);
        g_autoptr(GBytes) sealed = cli_seal_clip(clip->bytes);
        if (!ct_outputs_add(outputs, (ct_output){path, sealed, cli_protect_clip, .context = clip->bytes}))
            return false;
    }
    return true;
}

// A folder's files keep their dates when they have not changed, so the rule is for the depfile itself. Its
// README counts as an input, so that a folder that has been deleted is made again.
static bool add_depfile(ct_outputs *outputs, const cli_request *r, char **inputs) {
    bool is_folder = r->settings.build.output == CT_OUTPUT_FOLDER;
    char *targets[] = {r->depfile, is_folder ? NULL : r->output, NULL};
    g_autofree char *readme = g_build_filename(r->output, "README.md", NULL);
    g_auto(GStrv) needed = g_strdupv(inputs);
    if (is_folder)
        ct_strv_append(&needed, readme);
    g_autoptr(GBytes) rule = cli_make_rule(targets, needed, outputs->diags);
    return rule && ct_outputs_add(outputs, (ct_output){r->depfile, rule, .objection = cli_protect_depfile});
}

// Warnings are shown before the old output is replaced, since they may be fatal.
bool cli_write_outputs(cli_command *command, const cli_request *r, const ct_soundtrack *soundtrack,
                       const ct_build *build) {
    char **loaded = (char **)command->loaded->pdata;
    g_auto(GStrv) sources = cli_list_sources(loaded);
    g_auto(ct_outputs) outputs = ct_outputs_new(sources, &command->diags);
    ct_diags_set_file(&command->diags, r->output);
    if (!cli_flush_messages(command) || !add_result(&outputs, r, soundtrack, build) ||
        !add_clips(&outputs, r->output, build->beside) || (r->depfile && !add_depfile(&outputs, r, loaded)))
        return false;
    if (build->folder)
        add_obsolete_files(&outputs, r->output);
    if (!ct_outputs_draft(&outputs))
        return false;
    ct_diags_set_file(&command->diags, r->output);
    int wav = ct_outputs_descriptor(&outputs);
    return (wav < 0 || ct_write_wav(wav, r->target, build, soundtrack, &r->take, &command->diags)) &&
           ct_outputs_commit(&outputs);
}
