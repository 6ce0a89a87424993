// Makes any output for the page to download, by running `cartune build` in the scratch folder. An output of
// several files is then zipped, on a thread. A VGM is made on a thread too, since no command line picks one
// song among several inputs. The request is paused until the output is there.
#include "studio/server.h"

#include "base/system.h"
#include "base/temporary.h"
#include "song/editor.h"

#include <glib/gstdio.h>
#include <zip.h>

static const char FOLDER[] = "/", LOG[] = ".vgm";

typedef struct {
    ct_request request;
    ct_inputs inputs;
    char *stem;     // of the file's name
    char *folder;   // the download's own
    char *outputs;  // the folder within that which `cartune build` writes to
    char *archive;  // the zip file; NULL until it is started
    int process;    // that is running, or 0
    int song;       // for a VGM,
    ct_diags diags; // with its messages
} download;

static void offer(json_t *offers, const char *ending, const char *label) {
    if (ending)
        json_object_set_new(offers, ending, json_string(label));
}

// Nothing is offered until the files have built, since `cartune build` would let a dropped file import
// anything. On a console that streams, the music file is one song's bare stream, and no score can hold both
// streams and effects.
json_t *ct_list_downloads(const ct_project *project) {
    json_t *offers = json_object();
    if (project->state != CT_BUILT)
        return offers;
    const ct_target *target = project->built->source->target;
    guint songs = project->built->soundtrack.songs->len, effects = project->built->soundtrack.effects->len;
    const ct_song *first = ct_soundtrack_track(&project->built->soundtrack, 0);
    bool streams = false;
    for (int track = 0; track < (int)(songs + effects); track++)
        streams |= ct_first_chip(ct_soundtrack_track(&project->built->soundtrack, track))->plays_clips;
    offer(offers, FOLDER, "Folder for a game");
    offer(offers, target->rom_suffix, "Sound-test ROM");
    if (!target->machine->streaming || (streams && songs == 1 && !effects && !first->flow))
        offer(offers, target->music_suffix, streams ? "Raw stream" : "Music file");
    offer(offers, ".wav", "Recording");
    if (target->vgm_system && songs && !streams)
        offer(offers, LOG, "Log of this song");
    if (!(streams && songs && effects))
        offer(offers, ".tune", "Score");
    if (!songs && effects == 1 && ct_first_chip(first)->editor)
        offer(offers, ct_first_chip(first)->editor->effect_suffix, "Effect");
    offer(offers, ".html", "Report with sound");
    return offers;
}

// Sends the reply that has been made, and frees the download.
static void finish(download *d) {
    ct_remove_tree(d->folder);
    ct_resume_request(d->request);
    ct_inputs_clear(&d->inputs);
    ct_diags_clear(&d->diags);
    g_free(d->stem);
    g_free(d->folder);
    g_free(d->outputs);
    g_free(d->archive);
    g_free(d);
}

static void fail(download *d, guint status, const char *text) {
    ct_refuse(d->request.message, status, "%s", text);
    finish(d);
}

static void send_bytes(download *d, GBytes *content, const char *ending) {
    g_autofree char *name = g_strconcat(d->stem, ending, NULL);
    g_autofree char *escaped = g_uri_escape_string(name, NULL, false);
    ct_set_header(d->request.message, "File-Name", escaped);
    ct_reply(d->request.message, "application/octet-stream", content);
    finish(d);
}

static void send_file(download *d, const char *path, const char *ending) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GBytes) content = g_file_load_bytes(file, NULL, NULL, &error);
    if (content)
        send_bytes(d, content, ending);
    else
        fail(d, SOUP_STATUS_INTERNAL_SERVER_ERROR, error->message);
}

// Adds a file, or all that a folder holds. `name` is its path in the archive, and "" for the top.
// NOLINTNEXTLINE(misc-no-recursion): a build makes one folder at most
static bool add_to_archive(zip_t *archive, const char *path, const char *name) {
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    if (!listing) {
        zip_source_t *source = zip_source_file(archive, path, 0, 0);
        if (source && zip_file_add(archive, name, source, ZIP_FL_ENC_UTF_8) >= 0)
            return true;
        zip_source_free(source);
        return false;
    }
    for (const char *inner = NULL; (inner = g_dir_read_name(listing));) {
        g_autofree char *inner_path = g_build_filename(path, inner, NULL),
                        *inner_name = g_build_path("/", name, inner, NULL);
        if (!add_to_archive(archive, inner_path, inner_name))
            return false;
    }
    return true;
}

// Runs on another thread.
static void make_archive(GTask *task, void *object, void *context, GCancellable *cancellable) {
    (void)object, (void)cancellable;
    const download *d = context;
    zip_t *archive = zip_open(d->archive, ZIP_CREATE | ZIP_EXCL, NULL);
    bool is_made = archive && add_to_archive(archive, d->outputs, "") && zip_close(archive) == 0;
    if (archive && !is_made)
        zip_discard(archive);
    g_task_return_boolean(task, is_made);
}

static void on_archive_made(G_GNUC_UNUSED GObject *object, GAsyncResult *result, void *context) {
    download *d = context;
    if (g_task_propagate_boolean(G_TASK(result), NULL))
        send_file(d, d->archive, ".zip");
    else
        fail(d, SOUP_STATUS_INTERNAL_SERVER_ERROR, "cannot zip the files; check the disk's free space");
}

// Sends a lone file as it is, and zips anything else.
static void send_outputs(download *d) {
    g_autoptr(GDir) listing = g_dir_open(d->outputs, 0, NULL);
    g_autofree char *first = g_build_filename(d->outputs, listing ? g_dir_read_name(listing) : NULL, NULL);
    bool is_lone = g_file_test(first, G_FILE_TEST_IS_REGULAR) && !g_dir_read_name(listing);
    g_clear_pointer(&listing, g_dir_close); // or Windows could not delete the folder
    if (is_lone) {
        send_file(d, first, strrchr(first, '.'));
        return;
    }
    d->archive = g_build_filename(d->folder, "all.zip", NULL);
    ct_run_in_thread(make_archive, on_archive_made, d);
}

// Keeps the errors among what `cartune build` has printed, which may be NULL. The page has the warnings
// already, and the studio's own folders mean nothing to the user.
static char *pick_errors(const download *d, GBytes *printed) {
    static const char MARK[] = ": error: ";
    g_autofree char *text =
        printed ? g_strndup(g_bytes_get_data(printed, NULL), g_bytes_get_size(printed)) : NULL;
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    g_auto(ct_diags) errors = {0};
    ct_diags_init(&errors);
    for (char **line = lines; *line; line++) {
        char *mark = strstr(*line, MARK);
        if (!mark)
            continue;
        *mark = 0;
        g_autofree char *name = g_path_get_basename(*line);
        ct_diags_set_file(&errors, g_str_has_prefix(*line, d->outputs) ? name : *line);
        ct_error(&errors, "%s", mark + strlen(MARK));
    }
    if (!errors.list->len)
        ct_error(&errors, "the build has stopped; run `cartune build` to see why");
    return ct_errors_as_text(&errors, d->inputs.folder);
}

static void on_ended(GObject *process, GAsyncResult *result, void *context) {
    download *d = context;
    g_autoptr(GBytes) errors = NULL;
    // This fails only when the server is closing.
    bool has_ended = g_subprocess_communicate_finish(G_SUBPROCESS(process), result, NULL, &errors, NULL);
    if (!has_ended) {
        g_subprocess_force_exit(G_SUBPROCESS(process));
        g_subprocess_wait(G_SUBPROCESS(process), NULL, NULL);
    }
    ct_temporary_forget_writer(d->process);
    if (!has_ended || !g_subprocess_get_successful(G_SUBPROCESS(process))) {
        g_autofree char *text = pick_errors(d, errors);
        fail(d, SOUP_STATUS_UNPROCESSABLE_ENTITY, text);
    } else {
        send_outputs(d);
    }
}

// The process keeps its temporary files in the download's folder, so that it can be killed at any time.
static void run(download *d, GStrvBuilder *command) {
    g_auto(GStrv) arguments = g_strv_builder_end(command);
    g_autoptr(GError) error = NULL;
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
    g_subprocess_launcher_setenv(launcher, CT_TEMPORARY_VARIABLE, d->folder, true);
    g_autoptr(GSubprocess) process = ct_temporary_start_writer(launcher, arguments, &d->process, &error);
    if (process)
        g_subprocess_communicate_async(process, NULL, d->request.server->closing, on_ended, d);
    else
        fail(d, SOUP_STATUS_INTERNAL_SERVER_ERROR, error->message);
}

// The user's own project is built with the studio's command line, and an example or a drop with its files
// alone. Files of effects must come before any "--", after which they would not be options.
static void start_build(download *d, const char *ending) {
    const ct_compiler *compiler = d->request.server->project.setup.compiler;
    d->outputs = g_build_filename(d->folder, "made", NULL);
    g_mkdir(d->outputs, 0700);
    const char *stem = g_str_equal(ending, FOLDER) ? "audio" : d->stem;
    g_autofree char *output = g_strconcat(d->outputs, "/", stem, ending, NULL);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, compiler->program, "build", "-o", output, NULL);
    char **rest = d->inputs.folder ? d->inputs.songs : compiler->arguments;
    for (; *rest && !g_str_equal(*rest, "--"); rest++)
        g_strv_builder_add(command, *rest);
    for (char **file = d->inputs.folder ? d->inputs.effects : d->request.server->saved; file && *file; file++)
        g_strv_builder_add_many(command, "--sfx", *file, NULL);
    g_strv_builder_addv(command, (const char **)rest);
    run(d, command);
}

// Runs on another thread.
static void make_log(GTask *task, void *object, void *context, GCancellable *cancellable) {
    (void)object, (void)cancellable;
    download *d = context;
    const ct_compiler *compiler = d->request.server->project.setup.compiler;
    g_task_return_pointer(task, ct_source_make_log(compiler, &d->inputs, d->song, &d->diags), NULL);
}

static void on_log_made(G_GNUC_UNUSED GObject *object, GAsyncResult *result, void *context) {
    download *d = context;
    g_autoptr(GBytes) log = g_task_propagate_pointer(G_TASK(result), NULL);
    g_autofree char *errors = ct_errors_as_text(&d->diags, d->inputs.folder);
    if (log)
        send_bytes(d, log, LOG);
    else
        fail(d, SOUP_STATUS_UNPROCESSABLE_ENTITY, errors);
}

void ct_serve_download(ct_request request) {
    ct_server *server = request.server;
    const char *ending = ct_parameter(request, "ending");
    json_auto_t *offers = ct_list_downloads(&server->project);
    if (!json_object_get(offers, ending)) {
        ct_refuse(request.message, SOUP_STATUS_CONFLICT,
                  "there is no such output until the project has built");
        return;
    }
    download *d = g_new(download, 1);
    *d = (download){request, ct_inputs_copy(&server->project.inputs),
                    g_path_get_basename(ct_first_input(&server->project.inputs)),
                    .folder = ct_server_make_folder(server)};
    char *dot = strrchr(d->stem, '.');
    if (dot && dot != d->stem)
        *dot = 0;
    ct_pause_request(request);
    if (!g_str_equal(ending, LOG)) {
        start_build(d, ending);
        return;
    }
    gint64 song = g_ascii_strtoll(ct_parameter(request, "song"), NULL, 10);
    d->song = (int)CLAMP(song, 0, (int)server->project.built->soundtrack.songs->len - 1);
    ct_diags_init(&d->diags);
    ct_run_in_thread(make_log, on_log_made, d);
}
