// `cartune play`: plays through SDL2. One main loop tops up the device's queue, reads the keys and takes each
// new build.
#include "base/terminal.h"
#include "cli/session.h"
#include "studio/project.h"

#define SDL_MAIN_HANDLED
#include <SDL.h>

enum { BLOCK_SAMPLES = 512, QUEUED_BLOCKS = 4, TICK_MS = 4, DRAW_MS = 100, TAIL_BLOCKS = 24 };

typedef struct {
    cli_session session;
    ct_project project;
    cli_deck deck;
    SDL_AudioDeviceID device;
    bool has_keys; // there may still be keys to come
    int quiet_blocks, next_effect;
    ct_project_state state; // as last shown
    int status;
} playback;

static gboolean draw(void *context) {
    g_autofree char *line = cli_deck_line(&((playback *)context)->deck);
    ct_show_status_line(line);
    return G_SOURCE_CONTINUE;
}

// Without a terminal, each change gets a line of its own.
static void log_line(const playback *s) {
    g_autofree char *line = cli_deck_line(&s->deck);
    if (!ct_has_terminal())
        (void)fprintf(stderr, "%s\n", g_strchomp(line));
}

static const char *describe_state(ct_project_state state, bool is_first) {
    if (state == CT_BUILDING)
        return "building";
    if (state == CT_BUILT)
        return is_first ? "" : "reloaded";
    return is_first ? "waiting for a save" : "this is the last good build";
}

static void on_update(void *context) {
    playback *s = context;
    const ct_project *project = &s->project;
    ct_player *player = &s->deck.player;
    bool is_first = !player->built;
    if (project->built != player->built)
        ct_player_load(player, project->built);
    if (is_first && player->built)
        ct_player_go(player, 0, CT_FROM_START, true);
    if (project->state == s->state)
        return;
    s->state = project->state;
    ct_show_status_line("");
    bool is_fine = s->state == CT_BUILDING || cli_print_messages(s->session.command, &project->messages);
    cli_deck_note(&s->deck, g_strdup(describe_state(s->state, is_first)));
    if (!is_fine && !project->setup.watches) {
        s->status = CLI_FAILED;
        g_main_loop_quit(s->session.loop);
    } else if (s->state != CT_BUILDING) {
        log_line(s);
    }
}

static bool is_quiet(const ct_player *player) {
    for (int channel = 0; channel < CT_LIVE_CHANNELS; channel++)
        if (player->live.holders[channel].frames_left)
            return false;
    return player->built && !player->is_playing;
}

// Once no keys can come, the songs play in turn, or the effects if there are only those; and then it ends.
static void play_next_when_quiet(playback *s) {
    ct_player *player = &s->deck.player;
    s->quiet_blocks = is_quiet(player) ? s->quiet_blocks + 1 : 0;
    if (s->has_keys || s->project.setup.watches || s->quiet_blocks != TAIL_BLOCKS)
        return;
    const ct_soundtrack *soundtrack = &player->built->source->soundtrack;
    s->quiet_blocks = 0;
    if (player->song + 1 < (int)soundtrack->songs->len) {
        ct_player_go(player, player->song + 1, CT_FROM_START, true);
    } else if (!soundtrack->songs->len && s->next_effect < (int)soundtrack->effects->len) {
        cli_deck_note(&s->deck, ct_player_fire(player, s->next_effect++, -1, &(ct_claim){0}));
    } else {
        g_main_loop_quit(s->session.loop);
        return;
    }
    log_line(s);
}

static gboolean top_up(void *context) {
    playback *s = context;
    for (int i = 0; i < QUEUED_BLOCKS &&
                    SDL_GetQueuedAudioSize(s->device) < sizeof(float[QUEUED_BLOCKS][2 * BLOCK_SAMPLES]);
         i++) {
        float samples[2 * BLOCK_SAMPLES] = {0};
        ct_player_mix(&s->deck.player, samples, BLOCK_SAMPLES);
        SDL_QueueAudio(s->device, samples, sizeof samples);
        play_next_when_quiet(s);
    }
    s->project.song = s->deck.player.song;
    return G_SOURCE_CONTINUE;
}

static void on_key(void *context, int key) {
    playback *s = context;
    if (key == EOF) {
        s->has_keys = false;
        s->quiet_blocks = 0;
    } else if (!cli_deck_press(&s->deck, (char)key)) {
        g_main_loop_quit(s->session.loop);
    } else if (!s->deck.escaped) {
        log_line(s);
    }
}

static bool open_device(playback *s) {
    SDL_AudioSpec wanted = {
        .freq = CT_PLAYER_RATE_HZ, .format = AUDIO_F32SYS, .channels = 2, .samples = BLOCK_SAMPLES};
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    if (SDL_Init(SDL_INIT_AUDIO) == 0 && (s->device = SDL_OpenAudioDevice(NULL, 0, &wanted, NULL, 0))) {
        SDL_PauseAudioDevice(s->device, 0);
        return true;
    }
    return ct_error(
        &s->session.command->diags,
        "there is no audio device to play on (%s); connect one, listen in `cartune studio`, or make a "
        "recording with `cartune build -o song.wav`",
        SDL_GetError());
}

static void run(playback *s, bool watches) {
    if (ct_capture_keys((ct_key_listener){on_key, s}))
        (void)fprintf(stderr, "%s\n", CLI_DECK_KEYS);
    ct_player_init(&s->deck.player);
    ct_project_init(&s->project, (ct_project_setup){&s->session.compiler, watches, false, on_update, s});
    ct_project_open(&s->project, &s->session.inputs);
    guint timers[] = {g_timeout_add(TICK_MS, top_up, s), g_timeout_add(DRAW_MS, draw, s)};
    ct_run_until_signal(s->session.loop);
    for (size_t i = 0; i < G_N_ELEMENTS(timers); i++)
        g_source_remove(timers[i]);
    ct_show_status_line("");
    ct_release_keys();
    ct_project_clear(&s->project);
    ct_player_clear(&s->deck.player);
    g_free(s->deck.note);
}

int cli_play(cli_command *command, char **arguments) {
    gboolean watches = false;
    const GOptionEntry entries[] = {{"watch", 0, 0, G_OPTION_ARG_NONE, &watches,
                                     "Build again at each save, and go on from the same place", NULL},
                                    G_OPTION_ENTRY_NULL};
    g_autofree char *summary =
        g_strconcat("Plays the inputs on the console's own driver. The keys:\n", CLI_DECK_KEYS, NULL);
    playback s = {.has_keys = true, .status = CLI_DONE};
    if (!cli_session_init(&s.session, command, arguments,
                          (cli_manual){"INPUT...", summary, .entries = entries}))
        s.status = CLI_MISUSED;
    else if (open_device(&s))
        run(&s, watches);
    if (!cli_flush_messages(command))
        s.status = CLI_FAILED;
    SDL_Quit();
    cli_session_clear(&s.session);
    return s.status;
}
