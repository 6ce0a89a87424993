// Makes any output for the page to download, by running `cartune build` in the scratch folder. An output of
// several files is packed by tar. A VGM is made on a thread, since no command line picks one song among
// several inputs.
#include "studio/routes.h"

#include "base/temporary.h"
#include "chips/dac/dac.h"
#include "chips/sn76489/psg.h"
#include "studio/describe.h"

#include <glib/gstdio.h>

static const char FOLDER[] = "/", LOG[] = ".vgm", ARCHIVE[] = "all.tar.gz";

typedef struct {
    ct_server *server;
    SoupServerMessage *message;
    char *folder, *made; // the second is within the first, and has the output
    char *stem;
    bool is_packed;
    GPid process; // that is running, or 0
} download;

static char **list_endings(const ct_source *source) {
    const ct_target *target = source->target;
    const ct_soundtrack *soundtrack = &source->soundtrack;
    bool streams = ct_target_has_chip(target, &ct_dac_chip), has_songs = soundtrack->songs->len,
         has_effects = soundtrack->effects->len;
    const char *endings[] = {
        FOLDER,
        target->rom_suffix,
        streams && ct_soundtrack_tracks(soundtrack) > (has_songs ? 1 : 0) ? NULL : target->music_suffix,
        ".wav",
        target->log && has_songs ? LOG : NULL,
        streams && has_songs && has_effects ? NULL : ".tune",
        ct_target_has_chip(target, &ct_psg_chip) && !has_songs ? ".tfx" : NULL,
        ".html"};
    char **list = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (endings[i])
            ct_strv_append(&list, endings[i]);
    return list;
}

// Only files that have just built are given to `cartune build`, which would let a dropped one import
// anything.
json_t *ct_list_downloads(const ct_server *server) {
    json_t *list = json_array();
    g_auto(GStrv) endings =
        server->project.state == CT_BUILT ? list_endings(server->project.edition->source) : NULL;
    for (char **ending = endings; endings && *ending; ending++)
        json_array_append_new(list, json_string(*ending));
    return list;
}

static void finish(download *d) {
    if (!g_cancellable_is_cancelled(d->server->closing))
        soup_server_message_unpause(d->message);
    ct_remove_tree(d->folder);
    d->server->downloads--;
    g_object_unref(d->message);
    g_free(d->folder);
    g_free(d->made);
    g_free(d->stem);
    g_free(d);
}

static void send_bytes(const download *d, GBytes *content, const char *ending) {
    g_autofree char *name = g_strconcat(d->stem, ending, NULL),
                    *escaped = g_uri_escape_string(name, NULL, false);
    soup_message_headers_replace(soup_server_message_get_response_headers(d->message), "File-Name", escaped);
    ct_reply(d->message, "application/octet-stream", content);
}

static void send_file(download *d, const char *path, const char *ending) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, &error);
    g_autoptr(GBytes) content = file ? g_mapped_file_get_bytes(file) : NULL;
    if (content)
        send_bytes(d, content, ending);
    else
        ct_refuse(d->message, SOUP_STATUS_INTERNAL_SERVER_ERROR, "%s", error->message);
    finish(d);
}

static void on_ended(GObject *process, GAsyncResult *result, void *context);

// The process keeps its temporary files in the download's folder, so that it can be killed at any time.
static void run(download *d, const char *const *arguments) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
    g_subprocess_launcher_setenv(launcher, "TMPDIR", d->folder, true);
    ct_hold_signals();
    g_autoptr(GSubprocess) process = g_subprocess_launcher_spawnv(launcher, arguments, &error);
    g_autofree char *identifier = process ? g_strdup(g_subprocess_get_identifier(process)) : NULL;
    if ((d->process = identifier ? (GPid)g_ascii_strtoll(identifier, NULL, 10) : 0) > 0)
        ct_temporary_add_writer(d->process);
    ct_release_signals();
    if (process) {
        g_subprocess_communicate_async(process, NULL, d->server->closing, on_ended, d);
        return;
    }
    ct_refuse(d->message, SOUP_STATUS_INTERNAL_SERVER_ERROR, "%s", error->message);
    finish(d);
}

// The archive does not name the user. Nor does it hold ".", whose mode tar would give to the folder that it
// is unpacked in.
static void pack(download *d, const char *archive, const GPtrArray *names) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "tar", "--owner=0", "--group=0", "--numeric-owner", "--force-local",
                            "-czf", archive, "-C", d->made, NULL);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *member = g_strconcat("./", names->pdata[i], NULL);
        g_strv_builder_add(builder, member);
    }
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    d->is_packed = true;
    run(d, (const char *const *)arguments);
}

static void send_result(download *d) {
    g_autoptr(GDir) listing = g_dir_open(d->made, 0, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(names, g_strdup(name));
    const char *only = names->len == 1 ? names->pdata[0] : NULL;
    g_autofree char *path = g_build_filename(d->made, only, NULL),
                    *archive = g_build_filename(d->folder, ARCHIVE, NULL);
    if (d->is_packed)
        send_file(d, archive, ".tar.gz");
    else if (only && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        send_file(d, path, strrchr(only, '.'));
    else
        pack(d, archive, names);
}

static void on_ended(GObject *process, GAsyncResult *result, void *context) {
    download *d = context;
    g_autoptr(GBytes) errors = NULL;
    bool has_ended = g_subprocess_communicate_finish(G_SUBPROCESS(process), result, NULL, &errors, NULL);
    if (!has_ended) {
        g_subprocess_force_exit(G_SUBPROCESS(process));
        g_subprocess_wait(G_SUBPROCESS(process), NULL, NULL);
    }
    ct_temporary_forget_writer(d->process);
    if (has_ended && g_subprocess_get_successful(G_SUBPROCESS(process))) {
        send_result(d);
        return;
    }
    if (has_ended) {
        ct_reply(d->message, "text/plain; charset=utf-8", errors);
        soup_server_message_set_status(d->message, SOUP_STATUS_UNPROCESSABLE_ENTITY, NULL);
    }
    finish(d);
}

static void add_effect_files(GStrvBuilder *builder, char **files) {
    for (; files && *files; files++)
        g_strv_builder_add_many(builder, "--sfx", *files, NULL);
}

static void add_inputs(GStrvBuilder *builder, const ct_server *server) {
    const ct_inputs *inputs = &server->project.inputs;
    char **rest = inputs->folder ? inputs->songs : server->project.setup.compiler->arguments;
    for (; *rest && !g_str_equal(*rest, "--"); rest++)
        g_strv_builder_add(builder, *rest);
    add_effect_files(builder, inputs->folder ? inputs->effects : server->saved);
    g_strv_builder_addv(builder, (const char **)rest);
}

static void start_build(download *d, const char *ending) {
    d->made = g_build_filename(d->folder, "made", NULL);
    g_mkdir(d->made, 0700);
    g_autofree char *output =
        g_strconcat(d->made, "/", g_str_equal(ending, FOLDER) ? "audio" : d->stem, ending, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, d->server->project.setup.compiler->program, "build", "-o", output, NULL);
    add_inputs(builder, d->server);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    run(d, (const char *const *)arguments);
}

typedef struct {
    download *download;
    ct_inputs inputs;
    int song;
    ct_diags diags;
} log_job;

static void make_log(GTask *task, void *object, void *pointer, GCancellable *cancellable) {
    (void)object, (void)cancellable;
    log_job *job = pointer;
    const ct_compiler *compiler = job->download->server->project.setup.compiler;
    g_task_return_pointer(task, ct_source_make_log(compiler, &job->inputs, job->song, &job->diags), NULL);
}

static void on_log_made(GObject *object, GAsyncResult *result, void *pointer) {
    (void)object;
    g_autofree log_job *job = pointer;
    g_autoptr(GBytes) log = g_task_propagate_pointer(G_TASK(result), NULL);
    g_autofree char *errors = ct_errors_as_text(&job->diags, job->inputs.folder);
    if (log)
        send_bytes(job->download, log, LOG);
    else
        ct_refuse(job->download->message, SOUP_STATUS_UNPROCESSABLE_ENTITY, "%s", errors);
    finish(job->download);
    ct_diags_clear(&job->diags);
    ct_inputs_clear(&job->inputs);
}

static void start_log(download *d, gint64 song) {
    const ct_project *project = &d->server->project;
    int songs = (int)project->edition->soundtrack.songs->len;
    log_job *job = g_new(log_job, 1);
    *job = (log_job){d, ct_inputs_copy(&project->inputs), .song = (int)CLAMP(song, 0, songs - 1)};
    ct_diags_init(&job->diags);
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_log_made, job);
    g_task_set_task_data(task, job, NULL);
    g_task_run_in_thread(task, make_log);
}

static char *stem_of(const ct_inputs *inputs) {
    char *name = g_path_get_basename(*inputs->songs ? *inputs->songs : *inputs->effects),
         *dot = strrchr(name, '.');
    if (dot && dot != name)
        *dot = 0;
    return name;
}

void ct_serve_download(ct_request request) {
    ct_server *server = request.server;
    const ct_project *project = &server->project;
    const char *ending = ct_parameter(request, "ending");
    g_auto(GStrv) endings = project->state == CT_BUILT ? list_endings(project->edition->source) : NULL;
    if (!endings || !g_strv_contains((const char *const *)endings, ending)) {
        ct_refuse(request.message, SOUP_STATUS_CONFLICT,
                  "there is no such output until the project has built");
        return;
    }
    download *d = g_new(download, 1);
    *d = (download){server, g_object_ref(request.message), ct_server_make_folder(server),
                    .stem = stem_of(&project->inputs)};
    server->downloads++;
    soup_server_message_pause(request.message);
    if (g_str_equal(ending, LOG))
        start_log(d, g_ascii_strtoll(ct_parameter(request, "song"), NULL, 10));
    else
        start_build(d, ending);
}
