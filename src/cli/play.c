// `cartune play`: plays through SDL2. One main loop tops up the device's queue, reads the keys and takes each
// new build.
#include "base/terminal.h"
#include "cli/session.h"
#include "studio/player.h"
#include "studio/project.h"

#define SDL_MAIN_HANDLED
#include <SDL.h>

enum { BLOCK_SAMPLES = 512, QUEUED_BLOCKS = 4, TICK_MS = 4, DRAW_MS = 100, TAIL_BLOCKS = 24 };

typedef struct {
    cli_session session;
    ct_project project;
    ct_player player;
    int effect;                                              // the one that Enter fires
    enum { NO_ESCAPE, AFTER_ESCAPE, AFTER_BRACKET } escaped; // how much of an arrow key has come
    char *note;                                              // what last happened; may be NULL
    SDL_AudioDeviceID device;
    bool has_keys; // there may still be keys to come
    int quiet_blocks, next_effect;
    ct_project_state state; // as last shown
    int status;
} playback;

// ---- The keys, and the line that shows what is playing ----

enum { ESCAPE = 0x1B, SEEK_SECONDS = 5 };

static const char KEYS[] =
    "space pause, left/right song, , . seek, r restart, up/down intensity, g next entry,\n"
    "1-9 effects, [ ] choose an effect, enter fire it, s stop effects, q quit";

// Takes the text over.
static void set_note(playback *s, char *text) {
    g_free(s->note);
    s->note = text;
}

static double frame_seconds(const ct_player *player) {
    return player->built->source->target->frame_seconds(&player->built->soundtrack);
}

static void choose_effect(playback *s, int step) {
    const GPtrArray *effects = s->player.built->soundtrack.effects;
    if (!effects->len)
        return;
    s->effect = (s->effect + step + (int)effects->len) % (int)effects->len;
    set_note(s, g_strdup_printf("enter fires %s", ((const ct_song *)effects->pdata[s->effect])->name));
}

static void ask_for_next_entry(playback *s) {
    const ct_song *song = ct_player_song(&s->player);
    if (!song || !song->flow || !song->flow->entries->len)
        return;
    int entry = (ct_player_waiting_entry(&s->player) + 1) % (int)song->flow->entries->len;
    ct_player_ask_for_entry(&s->player, entry);
    set_note(s, g_strdup_printf("going to %s", ct_flow_entry_at(song->flow, entry)->name));
}

static void obey(playback *s, char key) {
    ct_player *p = &s->player;
    int songs = MAX((int)p->built->source->soundtrack.songs->len, 1),
        leap = (int)(SEEK_SECONDS / frame_seconds(p));
    switch (key) {
    case ' ': ct_player_set_playing(p, !p->is_playing); break;
    case 'n': ct_player_go(p, (p->song + 1) % songs, CT_FROM_START, true); break;
    case 'p': ct_player_go(p, (p->song + songs - 1) % songs, CT_FROM_START, true); break;
    case 'r': ct_player_go(p, p->song, CT_FROM_START, true); break;
    case ',':
    case '.':
        ct_player_go(p, p->song, ct_player_frame(p) + (key == '.' ? leap : -leap), p->is_playing);
        break;
    case '+':
    case '-': ct_player_set_intensity(p, p->live.intensity + (key == '+' ? 1 : -1)); break;
    case '[':
    case ']': choose_effect(s, key == ']' ? 1 : -1); break;
    case 'g': ask_for_next_entry(s); break;
    case 's': ct_live_stop_effects(&p->live); break;
    default:
        if (key == '\n' || (key >= '1' && key <= '9'))
            set_note(s, ct_player_fire(p, key == '\n' ? s->effect : key - '1', -1, &(ct_claim){0}));
    }
}

// A terminal sends an arrow as an escape, a bracket or an O, and a letter from A to D.
// Returns false for the key that quits.
static bool press(playback *s, char key) {
    static const char arrows[] = "+-np"; // the keys that up, down, right and left stand for
    bool is_arrow = s->escaped == AFTER_BRACKET;
    if (s->escaped == AFTER_ESCAPE && (key == '[' || key == 'O'))
        s->escaped = AFTER_BRACKET;
    else
        s->escaped = key == ESCAPE ? AFTER_ESCAPE : NO_ESCAPE;
    if (is_arrow && (key < 'A' || key > 'D'))
        return true;
    if (is_arrow)
        key = arrows[key - 'A'];
    if (!s->escaped && s->player.built)
        obey(s, g_ascii_tolower(key));
    return g_ascii_tolower(key) != 'q';
}

static char *status_line(const playback *s) {
    const ct_player *p = &s->player;
    const ct_song *song = ct_player_song(p);
    GString *out = g_string_new(NULL);
    if (song) {
        g_autofree char *place = ct_song_place(song, ct_player_frame(p));
        g_string_append_printf(out, "%s %d/%u %s  ", p->is_playing ? "playing" : "paused", p->song + 1,
                               p->built->source->soundtrack.songs->len, song->name);
        int now = (int)(ct_player_frame(p) * frame_seconds(p));
        int end = (int)(ct_timeline_frames(&song->timeline) * frame_seconds(p));
        g_string_append_printf(out, "%d:%02d/%d:%02d  %s  ", now / 60, now % 60, end / 60, end % 60,
                               g_ascii_isdigit(*place) ? "" : place);
    }
    if (song && song->flow)
        g_string_append_printf(out, "intensity %d  ", p->live.intensity);
    if (song && song->flow && ct_player_waiting_entry(p) >= 0)
        g_string_append_printf(out, "next: %s  ",
                               ct_flow_entry_at(song->flow, ct_player_waiting_entry(p))->name);
    if (p->built)
        g_string_append_printf(out, "%4d cycles  ", p->cycles);
    return g_string_free(g_string_append(out, s->note ? s->note : ""), false);
}

// ---- The main loop ----

static gboolean draw(void *context) {
    g_autofree char *line = status_line(context);
    ct_show_status_line(line);
    return G_SOURCE_CONTINUE;
}

// Without a terminal, each change gets a line of its own.
static void log_line(const playback *s) {
    g_autofree char *line = status_line(s);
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
    ct_player *player = &s->player;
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
    set_note(s, g_strdup(describe_state(s->state, is_first)));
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
    ct_player *player = &s->player;
    s->quiet_blocks = is_quiet(player) ? s->quiet_blocks + 1 : 0;
    if (s->has_keys || s->project.setup.watches || s->quiet_blocks != TAIL_BLOCKS)
        return;
    const ct_soundtrack *soundtrack = &player->built->source->soundtrack;
    s->quiet_blocks = 0;
    if (player->song + 1 < (int)soundtrack->songs->len) {
        ct_player_go(player, player->song + 1, CT_FROM_START, true);
    } else if (!soundtrack->songs->len && s->next_effect < (int)soundtrack->effects->len) {
        set_note(s, ct_player_fire(player, s->next_effect++, -1, &(ct_claim){0}));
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
        ct_player_mix(&s->player, samples, BLOCK_SAMPLES);
        SDL_QueueAudio(s->device, samples, sizeof samples);
        play_next_when_quiet(s);
    }
    ct_project_follow(&s->project, s->player.song, ct_player_frame(&s->player));
    return G_SOURCE_CONTINUE;
}

static void on_key(void *context, int key) {
    playback *s = context;
    if (key == EOF) {
        s->has_keys = false;
        s->quiet_blocks = 0;
    } else if (!press(s, (char)key)) {
        g_main_loop_quit(s->session.loop);
    } else if (!s->escaped) {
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
        (void)fprintf(stderr, "%s\n", KEYS);
    ct_player_init(&s->player, CT_PLAYER_RATE_HZ);
    ct_project_init(&s->project, (ct_project_setup){&s->session.compiler, watches, false, on_update, s});
    ct_project_open(&s->project, &s->session.inputs);
    guint filling = g_timeout_add(TICK_MS, top_up, s), drawing = g_timeout_add(DRAW_MS, draw, s);
    ct_run_until_signal(s->session.loop);
    g_source_remove(filling);
    g_source_remove(drawing);
    ct_show_status_line("");
    ct_release_keys();
    ct_project_clear(&s->project);
    ct_player_clear(&s->player);
    g_free(s->note);
}

int cli_play(cli_command *command, char **arguments) {
    gboolean watches = false;
    const GOptionEntry entries[] = {{"watch", 0, 0, G_OPTION_ARG_NONE, &watches,
                                     "Build again at each save, and go on from the same place", NULL},
                                    G_OPTION_ENTRY_NULL};
    g_autofree char *summary =
        g_strconcat("Plays the inputs on the console's own driver. The keys:\n", KEYS, NULL);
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
