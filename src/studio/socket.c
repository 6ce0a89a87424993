// Each open page is a client with a player of its own, behind a WebSocket. The page sends commands as JSON,
// and a byte to ask for so many blocks of sound. It gets the project's status and its commands' results as
// JSON, and the blocks. The effect that it is editing comes as a score, which is built on another thread and
// previewed on a second player, so that it takes no channel from the music.
#include "studio/server.h"

#include <gio/gnetworking.h>

enum { BLOCK_SAMPLES = 128, MOST_BLOCKS = 128 };

// web/speaker.js and web/connection.js read this.
typedef struct {
    int32_t song, frame, node, is_playing, cycles, waiting_entry;
    ct_arrival arrival;
    int32_t effects[CT_LIVE_CHANNELS]; // the one that has each channel, or -1
    float samples[2 * BLOCK_SAMPLES];
} block;

// A preview's build holds a reference, since it may end after the page has closed.
typedef struct {
    ct_server *server;
    const ct_compiler *compiler;         // the server's, which outlasts it
    SoupWebsocketConnection *connection; // NULL once the page has closed
    ct_player player;
    int generation; // of the project, that the player's build belongs to

    ct_player preview;
    ct_inputs preview_inputs;   // one score, which is never on the disk, in a folder that it cannot leave
    GBytes *waiting, *building; // the scores to preview; each may be NULL
    bool is_stopped;            // the page has stopped the preview since it sent its last score
    char *errors;               // of the build that has just ended
} client;

static bool is_open(const client *c) {
    return soup_websocket_connection_get_state(c->connection) == SOUP_WEBSOCKET_STATE_OPEN;
}

static void send_json(const client *c, json_t *value) {
    g_autoptr(GBytes) text = ct_json_bytes(value);
    if (is_open(c))
        soup_websocket_connection_send_message(c->connection, SOUP_WEBSOCKET_DATA_TEXT, text);
}

static void send_block(client *c) {
    ct_player *player = &c->player;
    const ct_live *live = ct_player_song_console(player);
    block b = {.song = player->song,
               .frame = ct_player_frame(player),
               .node = live ? live->cursor.node : -1,
               .is_playing = player->is_playing,
               .cycles = player->cycles,
               .waiting_entry = ct_player_waiting_entry(player),
               .arrival = live ? live->arrival : (ct_arrival){0}};
    if (c->server->listener == c && c->generation == c->server->project.generation)
        ct_project_follow(&c->server->project, b.song, b.frame);
    for (int channel = 0; channel < CT_LIVE_CHANNELS; channel++)
        b.effects[channel] = player->built ? player->live.owners[channel] : CT_NO_EFFECT;
    ct_player_mix(player, b.samples, BLOCK_SAMPLES);
    ct_player_mix(&c->preview, b.samples, BLOCK_SAMPLES);
    soup_websocket_connection_send_binary(c->connection, &b, sizeof b);
}

// The player keeps its place in a new build of the same project, and starts afresh in another project.
static void update_client(client *c) {
    const ct_project *project = &c->server->project;
    if (c->generation != project->built_generation)
        ct_player_load(&c->player, NULL);
    if (c->player.built != project->built)
        ct_player_load(&c->player, project->built);
    c->generation = project->built_generation;
    static const char *const states[] = {"building", "built", "broken"};
    json_t *messages =
        ct_describe_messages(&project->messages, c->compiler->silenced, project->inputs.folder,
                             project->built_generation == project->generation ? project->last_good : NULL);
    send_json(c, json_pack("{ss ss ss sb si si so sO? so so}", "kind", "status", "state",
                           states[project->state], "opened", c->server->opened, "has_own",
                           ct_first_input(&c->server->own) != NULL, "generation", c->generation, "serial",
                           project->serial, "messages", messages, "sizes", project->sizes, "scores",
                           ct_list_scores(project), "downloads", ct_list_downloads(project)));
}

void ct_update_clients(void *server) {
    const GPtrArray *clients = ((ct_server *)server)->clients;
    for (guint i = 0; i < clients->len; i++)
        update_client(clients->pdata[i]);
}

static void clear_client(void *pointer) {
    client *c = pointer;
    ct_player_clear(&c->player);
    ct_player_clear(&c->preview);
    ct_inputs_clear(&c->preview_inputs);
    g_bytes_unref(c->waiting);
}

// Runs on another thread.
static void build_preview(GTask *task, void *object, void *pointer, GCancellable *cancellable) {
    (void)object, (void)cancellable;
    client *c = pointer;
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    ct_unsaved score = {ct_first_input(&c->preview_inputs), c->building};
    g_autoptr(ct_source) source =
        ct_source_prepare(c->compiler, &c->preview_inputs, CT_OUTPUT_AUDIO, score, NULL, &diags);
    if (source)
        source->options = ct_draft_options(&source->options, source->target->quickest_goal);
    ct_studio_build *built = source ? ct_studio_build_make(source, &diags) : NULL;
    c->errors = ct_errors_as_text(&diags, c->preview_inputs.folder);
    g_task_return_pointer(task, built, NULL);
}

static void start_preview(client *c);

static void on_preview_built(G_GNUC_UNUSED GObject *object, GAsyncResult *result, void *pointer) {
    client *c = pointer;
    g_autoptr(ct_studio_build) built = g_task_propagate_pointer(G_TASK(result), NULL);
    g_autofree char *errors = g_steal_pointer(&c->errors);
    g_clear_pointer(&c->building, g_bytes_unref);
    if (c->connection) {
        if (built && !c->is_stopped) {
            ct_player_load(&c->preview, built);
            g_free(ct_player_fire(&c->preview, 0, -1, &(ct_claim){0}));
        }
        send_json(c, json_pack("{ss ss}", "kind", "previewed", "errors", errors));
        start_preview(c);
    }
    g_rc_box_release_full(c, clear_client);
}

static void start_preview(client *c) {
    if (c->building || !c->waiting)
        return;
    c->building = g_steal_pointer(&c->waiting);
    ct_run_in_thread(build_preview, on_preview_built, g_rc_box_acquire(c));
}

// Plays the score's first effect, or stops the preview for NULL. Of the scores that come while one is being
// built, only the last is kept.
static void preview(client *c, const char *score) {
    g_bytes_unref(c->waiting);
    c->waiting = score ? g_bytes_new(score, strlen(score)) : NULL;
    c->is_stopped = !score;
    if (c->is_stopped)
        ct_player_load(&c->preview, NULL);
    start_preview(c);
}

// Reads an integer or a boolean. Returns `fallback` if the command lacks it.
static int number_in(const json_t *command, const char *key, int fallback) {
    const json_t *value = json_object_get(command, key);
    if (json_is_boolean(value))
        return json_is_true(value);
    return json_is_integer(value) ? (int)CLAMP(json_integer_value(value), -1, G_MAXINT) : fallback;
}

static void change_settings(ct_player *player, const json_t *command) {
    ct_player_set_intensity(player, number_in(command, "intensity", player->live.intensity));
    ct_player_ask_for_entry(player, number_in(command, "entry", -1));
    // Read apart, since the last of 32 channels needs a bit that an int lacks.
    if (json_object_get(command, "muted"))
        player->muted = (uint32_t)json_integer_value(json_object_get(command, "muted"));
    player->plays_reference = number_in(command, "reference", player->plays_reference);
    player->loop_from = number_in(command, "loop_from", player->loop_from);
    player->loop_to = number_in(command, "loop_to", player->loop_to);
}

static void run_command(client *c, const json_t *command) {
    ct_player *player = &c->player;
    const char *what = json_string_value(json_object_get(command, "do"));
    if (g_strcmp0(what, "go") == 0) {
        ct_player_go(player, number_in(command, "song", player->song),
                     number_in(command, "frame", ct_player_frame(player)),
                     number_in(command, "playing", player->is_playing));
        c->server->listener = c;
        send_json(c, json_pack("{ss si si}", "kind", "went", "song", player->song, "frame",
                               ct_player_frame(player)));
    } else if (g_strcmp0(what, "play") == 0) {
        ct_player_set_playing(player, number_in(command, "playing", true));
        c->server->listener = c;
    } else if (g_strcmp0(what, "set") == 0) {
        change_settings(player, command);
    } else if (g_strcmp0(what, "fire") == 0) {
        ct_claim claim = {0};
        int effect = number_in(command, "effect", -1);
        g_autofree char *text = ct_player_fire(player, effect, number_in(command, "priority", -1), &claim);
        if (text)
            send_json(c, json_pack("{ss sb ss}", "kind", "fired", "is_dropped", !claim.taken, "text", text));
    } else if (g_strcmp0(what, "preview") == 0) {
        preview(c, json_string_value(json_object_get(command, "score")));
    } else if (g_strcmp0(what, "stop_effects") == 0) {
        preview(c, NULL);
        if (player->built)
            ct_live_stop_effects(&player->live);
    }
}

static void on_message(G_GNUC_UNUSED SoupWebsocketConnection *connection, int type, GBytes *message,
                       void *c) {
    size_t size = 0;
    const char *bytes = g_bytes_get_data(message, &size);
    if (type == SOUP_WEBSOCKET_DATA_TEXT) {
        json_auto_t *command = json_loadb(bytes, size, 0, NULL);
        run_command(c, command);
    } else if (size > 0) {
        for (int sent = 0; sent < MIN((uint8_t)*bytes, MOST_BLOCKS) && is_open(c); sent++)
            send_block(c);
    }
}

static void on_closed(G_GNUC_UNUSED SoupWebsocketConnection *connection, void *c) {
    g_ptr_array_remove(((client *)c)->server->clients, c);
}

void ct_accept_client(G_GNUC_UNUSED SoupServer *soup, G_GNUC_UNUSED SoupServerMessage *message,
                      G_GNUC_UNUSED const char *path, SoupWebsocketConnection *connection, void *context) {
    ct_server *server = context;
    client *c = g_rc_box_new(client);
    *c = (client){server, server->project.setup.compiler, g_object_ref(connection),
                  .preview_inputs.folder = g_build_filename(server->scratch, "edited", NULL)};
    g_autofree char *score = g_build_filename(c->preview_inputs.folder, "effect.tune", NULL);
    ct_strv_append(&c->preview_inputs.songs, score);
    ct_player_init(&c->player, CT_PLAYER_RATE_HZ);
    ct_player_init(&c->preview, CT_PLAYER_RATE_HZ);
    g_ptr_array_add(server->clients, c);
    // TCP would otherwise hold a small block back to send it with the next.
    GSocket *socket =
        g_object_get_data(G_OBJECT(soup_websocket_connection_get_io_stream(connection)), "GSocket");
    if (socket)
        g_socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1, NULL);
    soup_websocket_connection_set_max_incoming_payload_size(connection, CT_MOST_SCORE_BYTES);
    g_signal_connect(connection, "message", G_CALLBACK(on_message), c);
    g_signal_connect(connection, "closed", G_CALLBACK(on_closed), c);
    update_client(c);
}

void ct_free_client(void *pointer) {
    client *c = pointer;
    if (c->server->listener == c)
        c->server->listener = NULL;
    g_signal_handlers_disconnect_by_data(c->connection, c);
    if (is_open(c))
        soup_websocket_connection_close(c->connection, SOUP_WEBSOCKET_CLOSE_GOING_AWAY, NULL);
    g_clear_object(&c->connection);
    g_rc_box_release_full(c, clear_client);
}
