// Plays through SDL2. One loop tops up the device's queue, reads the keys and takes each new build.
#include "cli/deck.h"
#include "cli/session.h"
#include "studio/project.h"

#define SDL_MAIN_HANDLED
#include <SDL.h>
#include <glib-unix.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum { BLOCK_SAMPLES = 512, QUEUED_BLOCKS = 4, TICK_MS = 4, DRAW_MS = 100, TAIL_BLOCKS = 24 };

typedef struct {
    cli_session session;
    ct_project project;
    cli_deck deck;
    SDL_AudioDeviceID device;
    bool is_attended; // there may still be keys to come
    int quiet_blocks, next_effect;
    ct_project_state state; // as last shown
    int status;
    guint key_watch;
} show;

static void print_line(const char *text) {
    struct winsize size = {.ws_col = 0};
    long length = g_utf8_strlen(text, -1);
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0)
        (void)fprintf(
            stderr, "\r\033[K%.*s",
            (int)(g_utf8_offset_to_pointer(text, size.ws_col ? MIN(length, size.ws_col - 1) : length) - text),
            text);
}

static gboolean draw(void *context) {
    g_autofree char *line = cli_deck_line(&((show *)context)->deck);
    print_line(line);
    return G_SOURCE_CONTINUE;
}

// Without a terminal, each change gets a line of its own.
static void log_line(const show *s) {
    g_autofree char *line = cli_deck_line(&s->deck);
    if (!isatty(STDERR_FILENO))
        (void)fprintf(stderr, "%s\n", g_strchomp(line));
}

static void on_news(void *context) {
    show *s = context;
    const ct_project *project = &s->project;
    ct_player *player = &s->deck.player;
    bool is_first = !player->edition;
    if (project->edition != player->edition)
        ct_player_load(player, project->edition);
    if (is_first && player->edition)
        ct_player_go(player, 0, CT_FROM_START, true);
    if (project->state == s->state)
        return;
    s->state = project->state;
    print_line("");
    bool is_fine = s->state == CT_BUILDING || cli_print_messages(s->session.command, &project->messages);
    cli_deck_note(&s->deck, g_strdup(s->state == CT_BUILDING ? "building"
                                     : s->state == CT_BUILT  ? is_first ? "" : "reloaded"
                                     : is_first              ? "waiting for a save"
                                                             : "this is the last good build"));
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
    return player->edition && !player->is_playing;
}

// Once no keys can come, the songs play in turn, or the effects if there are only those; and then it ends.
static void go_on_alone(show *s) {
    ct_player *player = &s->deck.player;
    s->quiet_blocks = is_quiet(player) ? s->quiet_blocks + 1 : 0;
    if (s->is_attended || s->project.setup.watches || s->quiet_blocks != TAIL_BLOCKS)
        return;
    const ct_soundtrack *soundtrack = &player->edition->source->soundtrack;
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
    show *s = context;
    for (int i = 0; i < QUEUED_BLOCKS &&
                    SDL_GetQueuedAudioSize(s->device) < sizeof(float[QUEUED_BLOCKS][2 * BLOCK_SAMPLES]);
         i++) {
        float samples[2 * BLOCK_SAMPLES] = {0};
        ct_player_mix(&s->deck.player, samples, BLOCK_SAMPLES);
        SDL_QueueAudio(s->device, samples, sizeof samples);
        go_on_alone(s);
    }
    s->project.song = s->deck.player.song;
    return G_SOURCE_CONTINUE;
}

static gboolean on_key(int descriptor, GIOCondition condition, void *context) {
    (void)condition;
    show *s = context;
    char key = 0;
    if (read(descriptor, &key, 1) != 1) {
        s->is_attended = false;
        s->quiet_blocks = 0;
        s->key_watch = 0;
        return G_SOURCE_REMOVE;
    }
    if (!cli_deck_press(&s->deck, key))
        g_main_loop_quit(s->session.loop);
    else if (!s->deck.escaped)
        log_line(s);
    return G_SOURCE_CONTINUE;
}

static bool open_device(show *s) {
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

static void run(show *s, bool watches) {
    struct termios usual, raw;
    bool has_terminal = tcgetattr(STDIN_FILENO, &usual) == 0;
    if (has_terminal) {
        raw = usual;
        raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        tcsetattr(STDIN_FILENO, TCSANOW, &raw);
        (void)fprintf(stderr, "%s\n", CLI_DECK_KEYS);
    }
    ct_player_init(&s->deck.player);
    ct_project_init(&s->project, (ct_project_setup){&s->session.compiler, watches, false, on_news, s});
    ct_project_open(&s->project, &s->session.inputs);
    guint timers[] = {g_timeout_add(TICK_MS, top_up, s), g_timeout_add(DRAW_MS, draw, s)};
    s->key_watch = g_unix_fd_add(STDIN_FILENO, G_IO_IN | G_IO_HUP | G_IO_NVAL, on_key, s);
    cli_session_run(&s->session);
    for (size_t i = 0; i < G_N_ELEMENTS(timers); i++)
        g_source_remove(timers[i]);
    g_clear_handle_id(&s->key_watch, g_source_remove);
    print_line("");
    if (has_terminal)
        tcsetattr(STDIN_FILENO, TCSANOW, &usual);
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
    show s = {.is_attended = true, .status = CLI_DONE};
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
