// Makes any output for the page to download, by running `cartune build` in the scratch folder. An output of
// several files is packed by tar.
#include "studio/routes.h"

#include "import/tracks.h"
#include "studio/files.h"

static const char FOLDER[] = "/", ARCHIVE[] = "all.tar.gz";

typedef struct {
    ct_server *server;
    SoupServerMessage *message;
    char *folder, *made; // the second is within the first, and has the output
    char *stem;
    bool is_packed;
} download;

static char **list_endings(const ct_source *source) {
    const ct_target *target = source->target;
    const ct_soundtrack *soundtrack = &source->soundtrack;
    bool streams = target->chips >> CT_RECORDING & 1, has_songs = soundtrack->songs->len,
         has_effects = soundtrack->effects->len;
    const char *endings[] = {
        FOLDER,
        target->rom_suffix,
        streams && ct_soundtrack_tracks(soundtrack) > (has_songs ? 1 : 0) ? NULL : target->music_suffix,
        ".wav",
        target->log && has_songs ? ".vgm" : NULL,
        streams && has_songs && has_effects ? NULL : ".tune",
        target->chips >> CT_SN76489 & 1 && !has_songs ? ".tfx" : NULL,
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
    g_object_unref(d->message);
    g_free(d->folder);
    g_free(d->made);
    g_free(d->stem);
    g_free(d);
}

static void send_file(download *d, const char *path, const char *name) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, &error);
    g_autoptr(GBytes) content = file ? g_mapped_file_get_bytes(file) : NULL;
    g_autofree char *escaped = g_uri_escape_string(name, NULL, false);
    soup_message_headers_replace(soup_server_message_get_response_headers(d->message), "File-Name", escaped);
    if (content)
        ct_reply(d->message, "application/octet-stream", content);
    else
        ct_refuse(d->message, SOUP_STATUS_INTERNAL_SERVER_ERROR, "%s", error->message);
    finish(d);
}

static void on_ended(GObject *process, GAsyncResult *result, void *context);

static void run(download *d, const char *const *arguments) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GSubprocess) process = g_subprocess_newv(
        arguments, G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_PIPE, &error);
    if (process) {
        g_subprocess_communicate_async(process, NULL, d->server->closing, on_ended, d);
        return;
    }
    ct_refuse(d->message, SOUP_STATUS_INTERNAL_SERVER_ERROR, "%s", error->message);
    finish(d);
}

static void send_result(download *d) {
    g_autoptr(GDir) listing = g_dir_open(d->made, 0, NULL);
    g_autofree char *name = listing ? g_strdup(g_dir_read_name(listing)) : NULL,
                    *path = g_build_filename(d->made, name, NULL),
                    *archive = g_build_filename(d->folder, ARCHIVE, NULL),
                    *archive_name = g_strconcat(d->stem, ".tar.gz", NULL);
    if (d->is_packed) {
        send_file(d, archive, archive_name);
    } else if (name && !g_dir_read_name(listing) && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        send_file(d, path, name);
    } else {
        d->is_packed = true;
        run(d, (const char *[]){"tar", "-czf", archive, "-C", d->made, ".", NULL});
    }
}

static void on_ended(GObject *process, GAsyncResult *result, void *context) {
    download *d = context;
    g_autoptr(GBytes) errors = NULL;
    bool has_ended = g_subprocess_communicate_finish(G_SUBPROCESS(process), result, NULL, &errors, NULL);
    if (has_ended && g_subprocess_get_successful(G_SUBPROCESS(process))) {
        send_result(d);
        return;
    }
    if (has_ended) {
        ct_reply(d->message, "text/plain; charset=utf-8", errors);
        soup_server_message_set_status(d->message, SOUP_STATUS_UNPROCESSABLE_ENTITY, NULL);
    } else {
        g_subprocess_force_exit(G_SUBPROCESS(process));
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

// A score counts its songs before its effects, wherever they stand in it.
static int track_in_file(const ct_soundtrack *soundtrack, int number) {
    const ct_song *song = ct_soundtrack_song(soundtrack, number);
    int track = 1;
    for (int other = 0; other < number; other++)
        track += g_str_equal(ct_soundtrack_song(soundtrack, other)->file, song->file);
    return ct_import_is_named(song->file, ".tune") ? track : song->track;
}

// A VGM has one song. Among several inputs, --track cannot name it, so it is then built from its own file.
static void add_song(GStrvBuilder *builder, const ct_server *server, gint64 wanted) {
    const ct_inputs *inputs = &server->project.inputs;
    const ct_source *source = server->project.edition->source;
    int number = (int)CLAMP(wanted, 0, (int)source->soundtrack.songs->len - 1);
    bool is_alone = !inputs->songs[1] && !inputs->effects;
    g_autofree char *track =
        g_strdup_printf("--track=%d", is_alone ? number + 1 : track_in_file(&source->soundtrack, number));
    g_strv_builder_add(builder, track);
    if (is_alone)
        add_inputs(builder, server);
    else
        g_strv_builder_add_many(builder, "--drop-expansion", "--target", source->target->name, "--region",
                                CT_REGION_KEYS[source->soundtrack.region], "--",
                                ct_soundtrack_song(&source->soundtrack, number)->file, NULL);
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
    d->made = g_build_filename(d->folder, "made", NULL);
    g_mkdir_with_parents(d->made, 0700);
    g_autofree char *output =
        g_strconcat(d->made, "/", g_str_equal(ending, FOLDER) ? "audio" : d->stem, ending, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, project->setup.compiler->program, "build", "-o", output, NULL);
    if (g_str_equal(ending, ".vgm") && ct_soundtrack_tracks(&project->edition->source->soundtrack) > 1)
        add_song(builder, server, g_ascii_strtoll(ct_parameter(request, "song"), NULL, 10));
    else
        add_inputs(builder, server);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    soup_server_message_pause(request.message);
    run(d, (const char *const *)arguments);
}
