// Looks at what a module uses, without playing it: to tell which tracker it comes from, to list each track's
// features, and to warn of those that the chosen rules would ignore.
#include "formats/famitracker/module.h"

// ---- Which tracker ----
// 0CC-FamiTracker and early Dn-FamiTracker give their modules the header of FamiTracker 0.4.6, so they are
// told by what that tracker could not have written. Sunsoft's chip and several chips at once are no sign,
// since modified builds of 0.4 have those too.

// Whether the letter is that of an effect which FamiTracker 0.4.6 lacks.
static bool is_later_letter(char letter) {
    return letter && strchr("KLMNOT=", letter);
}

// In 0.4.6, EE0 to EE3 would be volumes far beyond 15, and S80 up is a cut that is seconds away.
static bool is_later_effect(ft_effect effect, int channel) {
    return is_later_letter(effect.letter) ||
           (effect.letter == 'E' && (effect.value & ~3) == FT_HARDWARE_MODES) ||
           (effect.letter == 'S' && channel == CT_TRIANGLE && effect.value >= FT_LINEAR_COUNTER);
}

static bool is_later_cell(const ft_cell *cell, int channel) {
    bool is_later = cell->note >= FT_ECHO || cell->instrument == FT_HOLD_INSTRUMENT;
    for (int column = 0; column < FT_MAX_EFFECTS; column++)
        is_later |= is_later_effect(cell->effects[column], channel);
    return is_later;
}

static bool is_later_track(const ft_track *track) {
    for (int channel = 0; channel < FT_MAX_CHANNELS; channel++) {
        for (int pattern = 0; pattern < FT_MAX_PATTERNS; pattern++) {
            const GArray *cells = track->patterns[channel][pattern];
            for (guint row = 0; cells && row < cells->len; row++)
                if (is_later_cell(&g_array_index(cells, ft_cell, row), channel))
                    return true;
        }
    }
    return !track->tempo; // "fixed tempo"
}

// Returns the name of the sequence's mode if FamiTracker 0.4.6 lacks it, or else NULL.
static const char *later_mode(const ft_sequence *sequence, ft_chip chip, int kind) {
    if (sequence->count && chip == FT_VRC6 && kind == FT_VOLUME && sequence->mode == FT_64_STEPS)
        return "64-step volume sequence";
    if (sequence->count && kind == FT_ARPEGGIO && sequence->mode == FT_ARP_SCHEME)
        return "arpeggio scheme";
    if (sequence->count && kind == FT_PITCH && sequence->mode == FT_PITCH_ABSOLUTE)
        return "absolute pitch sequence";
    return NULL;
}

bool ft_has_later_features(const ft_module *module) {
    for (int number = 0; number < module->track_count; number++)
        if (is_later_track(module->tracks[number]))
            return true;
    for (int chip = 0; chip < FT_CHIPS; chip++)
        for (int kind = FT_VOLUME; kind <= FT_PITCH; kind++)
            for (int number = 0; number < FT_MAX_SEQUENCES; number++)
                if (later_mode(&module->sequences[chip][kind][number], chip, kind))
                    return true;
    return false;
}

// ---- A track's features ----

static bool has_note(const ft_track *track, int channel) {
    for (int order = 0; order < track->order_count; order++)
        for (int row = 0; row < track->rows; row++)
            if (ft_track_cell(track, channel, order, row).note < FT_NO_NOTE)
                return true;
    return false;
}

int ft_chips_with_notes(const ft_module *module, const ft_track *track) {
    int bits = 0;
    for (int channel = CT_APU_CHANNELS; channel < module->channels; channel++)
        if (has_note(track, channel))
            bits |= module->columns[channel].bit;
    return bits;
}

typedef struct {
    ct_song *song;
    const ft_module *module;
    bool dn;
    ct_diags *diags;
    int order, row, channel; // the channel is -1 for the track as a whole
    bool seen_instruments[FT_MAX_INSTRUMENTS], seen_strays[FT_STRAYS];
    GPtrArray *ignored; // the features that have been warned of
} survey;

static const char *channel_name(const survey *s) {
    ft_column column = s->module->columns[s->channel];
    return ft_column_chip(column)->voices[column.index].name;
}

// Adds a text to a list. Returns false if it was there already.
static bool add_once(GPtrArray *list, const char *text) {
    if (g_ptr_array_find_with_equal_func(list, text, g_str_equal, NULL))
        return false;
    g_ptr_array_add(list, g_strdup(text));
    return true;
}

static void add(survey *s, const char *feature) {
    add_once(s->song->features, feature);
}

static void add_dn_only(survey *s, const char *feature) {
    add(s, feature);
    bool is_played = s->channel < 0 ? s->dn : ft_plays_as_dn(s->module->columns[s->channel], s->dn);
    if (is_played || !add_once(s->ignored, feature))
        return;
    g_autofree char *where =
        s->channel < 0 ? g_strdup("")
                       : g_strdup_printf(", frame %02X, row %02X, %s", s->order, s->row, channel_name(s));
    ct_place place = s->channel < 0 ? ct_place_of(s->song, 0) : ct_place_of_row(s->song, s->order, s->row);
    ct_warn_at(s->diags, place, "engine",
               "song \"%s\"%s: FamiTracker 0.4.6's rules ignore %s; use --engine dn to play it",
               s->song->name, where, feature);
}

static void survey_instrument(survey *s, int number) {
    static const char *const names[] = {"volume sequence", "arpeggio sequence", "pitch sequence",
                                        "hi-pitch sequence", "duty sequence"};
    if (s->seen_instruments[number])
        return;
    s->seen_instruments[number] = true;
    const ft_instrument *instrument = &s->module->instruments[number];
    for (int kind = 0; kind < FT_SEQUENCE_KINDS; kind++) {
        const ft_sequence *sequence = instrument->sequences[kind];
        if (!sequence || !sequence->count)
            continue;
        add(s, kind == FT_DUTY && instrument->chip == FT_N163 ? "wave sequence" : names[kind]);
        if (later_mode(sequence, instrument->chip, kind))
            add_dn_only(s, later_mode(sequence, instrument->chip, kind));
    }
    if (instrument->chip == FT_FDS && instrument->fds.depth)
        add(s, "FDS modulation");
    if (instrument->chip == FT_VRC7 && !instrument->vrc7.patch)
        add(s, "VRC7 custom patch");
}

// Whether only the later trackers play the effect on this channel. FamiTracker 0.4.6 lets a composer type
// these letters there, to no effect, so they count only in a module that comes from a later one.
static bool is_later_on_chip(const survey *s, char letter) {
    static const char *const letters[FT_CHIPS] = {[FT_VRC7] = "HIV", [FT_FDS] = "EZ", [FT_N163] = "Z"};
    const char *later = letters[s->module->columns[s->channel].chip];
    return s->module->wants_dn && later && strchr(later, letter);
}

static void warn_of_stray(survey *s, ft_cell cell) {
    static const char *const texts[] = {
        [FT_STRAY_NOTE] = "the note is out of range, and plays as the nearest that there is, or not at all",
        [FT_STRAY_INSTRUMENT] = "the instrument is out of range, and is ignored",
        [FT_STRAY_VOLUME] = "the volume is out of range, and only its last digit counts",
        [FT_STRAY_EFFECT] = "the effect is none that cartune knows, and is ignored"};
    if (s->seen_strays[cell.stray])
        return;
    s->seen_strays[cell.stray] = true;
    ct_warn_at(s->diags, ct_place_of_row(s->song, s->order, s->row), "row",
               "song \"%s\", frame %02X, row %02X, %s: %s; enter the cell again", s->song->name, s->order,
               s->row, channel_name(s), texts[cell.stray]);
}

static void survey_cell(survey *s, ft_cell cell) {
    if (cell.stray)
        warn_of_stray(s, cell);
    if (cell.instrument < FT_NO_INSTRUMENT && s->channel != CT_DPCM)
        survey_instrument(s, cell.instrument);
    if (cell.instrument == FT_HOLD_INSTRUMENT)
        add_dn_only(s, "held instrument");
    if (cell.note >= FT_ECHO)
        add_dn_only(s, "echo note");
    if (cell.note == FT_RELEASE)
        add(s, "release");
    if (cell.note < FT_NO_NOTE && s->channel == CT_DPCM)
        add(s, "DPCM");
    if (cell.volume != FT_NO_VOLUME)
        add(s, "volume column");
    for (int column = 0; column < FT_MAX_EFFECTS; column++) {
        char letter = cell.effects[column].letter;
        if (!letter)
            continue;
        char name[] = {letter, 'x', strchr("047AHIMNQRT", letter) ? 'y' : 'x', 0};
        if (is_later_letter(letter) || is_later_on_chip(s, letter))
            add_dn_only(s, name);
        else
            add(s, name);
    }
}

static bool is_detuned(const ft_module *module) {
    bool detuned = module->tuning_cents;
    ft_scale unused = module->region == CT_PAL ? FT_NTSC_SCALE : FT_PAL_SCALE;
    for (ft_scale scale = 0; scale < FT_DETUNE_TABLES; scale++)
        for (int note = 0; scale != unused && note < FT_NOTES; note++)
            detuned |= module->detune[scale][note] != 0;
    return detuned;
}

// Effects, such as 4xy, come first.
static int by_name(const void *a, const void *b) {
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    bool first_is_effect = strlen(first) == 3, second_is_effect = strlen(second) == 3;
    if (first_is_effect != second_is_effect)
        return first_is_effect ? -1 : 1;
    return g_ascii_strcasecmp(first, second);
}

void ft_survey_track(ct_song *song, const ft_module *module, const ft_track *track, bool dn,
                     ct_diags *diags) {
    g_autoptr(GPtrArray) ignored = g_ptr_array_new_with_free_func(g_free);
    survey s = {.song = song, .module = module, .dn = dn, .diags = diags, .channel = -1, .ignored = ignored};
    if (module->old_vibrato)
        add(&s, "old vibrato");
    if (module->linear_pitch)
        add_dn_only(&s, "linear pitch");
    if (is_detuned(module))
        add_dn_only(&s, "custom tuning");
    if (track->speed_is_groove)
        add_dn_only(&s, "groove");
    if (!track->tempo)
        add(&s, "fixed tempo");
    for (s.order = 0; s.order < track->order_count; s.order++)
        for (s.row = 0; s.row < track->rows; s.row++)
            for (s.channel = 0; s.channel < module->channels; s.channel++)
                if (ct_song_find_chip(song, ft_column_chip(module->columns[s.channel])))
                    survey_cell(&s, ft_track_cell(track, s.channel, s.order, s.row));
    g_ptr_array_sort(song->features, by_name);
}
