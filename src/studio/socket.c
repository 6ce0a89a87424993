// Each open page has a player of its own, behind a WebSocket. The page sends orders as JSON, and a byte to
// ask for so many blocks of sound. It gets the project's status and its orders' results as JSON, and the
// blocks.
#include "studio/routes.h"

#include "studio/audition.h"
#include "studio/describe.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

enum { BLOCK_SAMPLES = 256, MOST_BLOCKS = 64 };

// web/speaker.js and web/link.js read this.
typedef struct {
    int32_t song, frame, node, is_playing, cycles, intensity;
    int32_t holders[CT_LIVE_CHANNELS]; // effects, or -1
    float samples[2 * BLOCK_SAMPLES];
} block;

typedef struct {
    ct_server *server;
    SoupWebsocketConnection *connection;
    ct_player player;
    int opening; // of the player's edition
    ct_audition *audition;
} listener;

static bool is_open(const listener *l) {
    return soup_websocket_connection_get_state(l->connection) == SOUP_WEBSOCKET_STATE_OPEN;
}

static void send_json(const listener *l, json_t *value) {
    g_autoptr(GBytes) text = ct_json_bytes(value);
    if (is_open(l))
        soup_websocket_connection_send_message(l->connection, SOUP_WEBSOCKET_DATA_TEXT, text);
}

static void send_block(listener *l) {
    ct_player *player = &l->player;
    block b = {
        player->song,       ct_player_frame(player), player->is_playing ? player->live.cursor.node : -1,
        player->is_playing, player->cycles,          player->live.intensity,
        .holders = {0}};
    for (int channel = 0; channel < CT_LIVE_CHANNELS; channel++)
        b.holders[channel] = player->edition ? player->live.owners[channel] : CT_NO_EFFECT;
    ct_player_mix(player, b.samples, BLOCK_SAMPLES);
    ct_audition_mix(l->audition, b.samples, BLOCK_SAMPLES);
    soup_websocket_connection_send_binary(l->connection, &b, sizeof b);
}

static json_t *status_of(const ct_server *server) {
    static const char *const states[] = {"building", "built", "broken"};
    const ct_project *p = &server->project;
    return json_pack("{ss ss ss sb si si so sO? so so}", "kind", "status", "state", states[p->state],
                     "opened", server->opened, "has_own", *server->own.songs || server->own.effects,
                     "opening", p->edition_opening, "serial", p->serial, "messages",
                     ct_describe_messages(&p->messages, p->setup.compiler->silenced, p->inputs.folder),
                     "weights", p->weights, "scores", ct_list_scores(server), "downloads",
                     ct_list_downloads(server));
}

static void catch_up(listener *l) {
    const ct_project *project = &l->server->project;
    if (l->opening != project->edition_opening)
        ct_player_load(&l->player, NULL);
    if (l->player.edition != project->edition)
        ct_player_load(&l->player, project->edition);
    l->opening = project->edition_opening;
    send_json(l, status_of(l->server));
}

void ct_tell_listeners(void *server) {
    const GPtrArray *listeners = ((ct_server *)server)->listeners;
    for (guint i = 0; i < listeners->len; i++)
        catch_up(listeners->pdata[i]);
}

// Returns `fallback` for what is not given.
static int number_in(const json_t *order, const char *key, int fallback) {
    const json_t *value = json_object_get(order, key);
    if (json_is_boolean(value))
        return json_is_true(value);
    return json_is_integer(value) ? (int)CLAMP(json_integer_value(value), -1, G_MAXINT) : fallback;
}

static void fire(listener *l, const json_t *order) {
    ct_claim claim = {0};
    int effect = number_in(order, "effect", -1);
    g_autofree char *text = ct_player_fire(&l->player, effect, number_in(order, "priority", -1), &claim);
    if (text)
        send_json(l, json_pack("{ss si sb ss}", "kind", "fired", "effect", effect, "is_dropped", !claim.taken,
                               "text", text));
}

static void steer(ct_player *player, const json_t *order) {
    ct_player_set_intensity(player, number_in(order, "intensity", player->live.intensity));
    ct_player_ask_for_entry(player, number_in(order, "entry", -1));
    player->muted = number_in(order, "muted", player->muted);
    player->plays_original = number_in(order, "original", player->plays_original);
    player->loop_from = number_in(order, "loop_from", player->loop_from);
    player->loop_to = number_in(order, "loop_to", player->loop_to);
}

static void obey(listener *l, const json_t *order) {
    ct_player *player = &l->player;
    const char *what = json_string_value(json_object_get(order, "do"));
    if (g_strcmp0(what, "go") == 0) {
        ct_player_go(player, number_in(order, "song", player->song),
                     number_in(order, "frame", ct_player_frame(player)),
                     number_in(order, "playing", player->is_playing));
        l->server->project.song = player->song;
    } else if (g_strcmp0(what, "set") == 0) {
        steer(player, order);
    } else if (g_strcmp0(what, "fire") == 0) {
        fire(l, order);
    } else if (g_strcmp0(what, "try") == 0) {
        ct_audition_try(l->audition, json_string_value(json_object_get(order, "score")));
    } else if (g_strcmp0(what, "hush") == 0) {
        ct_audition_try(l->audition, NULL);
        if (player->edition)
            ct_live_stop_effects(&player->live);
    }
}

static void on_message(SoupWebsocketConnection *connection, int type, GBytes *message, void *context) {
    (void)connection;
    size_t size = 0;
    const char *bytes = g_bytes_get_data(message, &size);
    if (type == SOUP_WEBSOCKET_DATA_BINARY) {
        for (int left = size ? MIN((uint8_t)*bytes, MOST_BLOCKS) : 0; left > 0 && is_open(context); left--)
            send_block(context);
        return;
    }
    json_t *order = json_loadb(bytes, size, 0, NULL);
    obey(context, order);
    json_decref(order);
}

static void on_closed(SoupWebsocketConnection *connection, void *context) {
    (void)connection;
    g_ptr_array_remove(((listener *)context)->server->listeners, context);
}

static void on_tried(void *context, const char *problem) {
    send_json(context, json_pack("{ss ss}", "kind", "tried", "problem", problem));
}

// Small blocks must not wait for each other.
static void send_at_once(SoupWebsocketConnection *connection) {
    GSocket *socket =
        g_object_get_data(G_OBJECT(soup_websocket_connection_get_io_stream(connection)), "GSocket");
    if (socket)
        g_socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1, NULL);
}

void ct_accept_listener(ct_server *server, SoupWebsocketConnection *connection) {
    listener *l = g_new(listener, 1);
    *l =
        (listener){server, g_object_ref(connection),
                   .audition = ct_audition_new(server->project.setup.compiler, server->scratch, on_tried, l)};
    ct_player_init(&l->player);
    g_ptr_array_add(server->listeners, l);
    send_at_once(connection);
    soup_websocket_connection_set_max_incoming_payload_size(connection, CT_MOST_MESSAGE_BYTES);
    g_signal_connect(connection, "message", G_CALLBACK(on_message), l);
    g_signal_connect(connection, "closed", G_CALLBACK(on_closed), l);
    catch_up(l);
}

void ct_free_listener(void *pointer) {
    listener *l = pointer;
    g_signal_handlers_disconnect_by_data(l->connection, l);
    if (is_open(l))
        soup_websocket_connection_close(l->connection, SOUP_WEBSOCKET_CLOSE_GOING_AWAY, NULL);
    g_object_unref(l->connection);
    ct_audition_close(l->audition);
    ct_player_clear(&l->player);
    g_free(l);
}
