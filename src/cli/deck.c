// The keys of `cartune play`, and the line that shows what is playing.
#include "cli/session.h"

enum { ESCAPE = 0x1B, SEEK_SECONDS = 5 };

const char CLI_DECK_KEYS[] =
    "space pause, left/right song, , . seek, r restart, up/down intensity, g next entry,\n"
    "1-9 effects, [ ] choose an effect, enter fire it, s stop effects, q quit";

void cli_deck_note(cli_deck *deck, char *text) {
    g_free(deck->note);
    deck->note = text;
}

static double frame_seconds(const ct_player *player) {
    return player->built->source->target->frame_seconds(&player->built->soundtrack);
}

static void choose_effect(cli_deck *deck, int step) {
    const GPtrArray *effects = deck->player.built->soundtrack.effects;
    if (!effects->len)
        return;
    deck->effect = (deck->effect + step + (int)effects->len) % (int)effects->len;
    cli_deck_note(deck,
                  g_strdup_printf("enter fires %s", ((const ct_song *)effects->pdata[deck->effect])->name));
}

static void ask_for_next_entry(cli_deck *deck) {
    const ct_song *song = ct_player_song(&deck->player);
    if (!song || !song->flow || !song->flow->entries->len)
        return;
    int entry =
        (MAX(deck->player.live.entry, deck->player.live.cursor.entry) + 1) % (int)song->flow->entries->len;
    ct_player_ask_for_entry(&deck->player, entry);
    cli_deck_note(deck, g_strdup_printf("going to %s", ct_flow_entry_at(song->flow, entry)->name));
}

static void obey(cli_deck *deck, char key) {
    ct_player *p = &deck->player;
    int songs = MAX((int)p->built->source->soundtrack.songs->len, 1),
        leap = (int)(SEEK_SECONDS / frame_seconds(p));
    switch (key) {
    case ' ': ct_player_go(p, p->song, ct_player_frame(p), !p->is_playing); break;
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
    case ']': choose_effect(deck, key == ']' ? 1 : -1); break;
    case 'g': ask_for_next_entry(deck); break;
    case 's': ct_live_stop_effects(&p->live); break;
    default:
        if (key == '\n' || (key >= '1' && key <= '9'))
            cli_deck_note(deck,
                          ct_player_fire(p, key == '\n' ? deck->effect : key - '1', -1, &(ct_claim){0}));
    }
}

// A terminal sends an arrow as an escape, a bracket or an O, and a letter from A to D.
bool cli_deck_press(cli_deck *deck, char key) {
    static const char arrows[] = "+-np"; // the keys that up, down, right and left stand for
    bool is_arrow = deck->escaped == CLI_AFTER_BRACKET;
    if (deck->escaped == CLI_AFTER_ESCAPE && (key == '[' || key == 'O'))
        deck->escaped = CLI_AFTER_BRACKET;
    else
        deck->escaped = key == ESCAPE ? CLI_AFTER_ESCAPE : CLI_NO_ESCAPE;
    if (is_arrow && (key < 'A' || key > 'D'))
        return true;
    if (is_arrow)
        key = arrows[key - 'A'];
    if (!deck->escaped && deck->player.built)
        obey(deck, g_ascii_tolower(key));
    return g_ascii_tolower(key) != 'q';
}

static void append_time(GString *out, double seconds) {
    g_string_append_printf(out, "%d:%02d", (int)seconds / 60, (int)seconds % 60);
}

char *cli_deck_line(const cli_deck *deck) {
    const ct_player *p = &deck->player;
    const ct_song *song = ct_player_song(p);
    GString *out = g_string_new(NULL);
    if (song) {
        g_autofree char *place = ct_song_place(song, ct_player_frame(p));
        g_string_append_printf(out, "%s %d/%u %s  ", p->is_playing ? "playing" : "paused", p->song + 1,
                               p->built->source->soundtrack.songs->len, song->name);
        append_time(out, ct_player_frame(p) * frame_seconds(p));
        append_time(g_string_append_c(out, '/'), ct_timeline_frames(&song->timeline) * frame_seconds(p));
        g_string_append_printf(out, "  %s  ", g_ascii_isdigit(*place) ? "" : place);
    }
    if (song && song->flow)
        g_string_append_printf(out, "intensity %d  ", p->live.intensity);
    if (p->built)
        g_string_append_printf(out, "%4d cycles  ", p->cycles);
    return g_string_free(g_string_append(out, deck->note ? deck->note : ""), false);
}
