// Reads the text export of FamiTracker 0.4 and Dn-FamiTracker. Each line is one command, in any letter case,
// which a table leads to its reader. Those take the line word by word; after the first problem they get
// harmless values, and that problem is reported with its line.
#include "formats/famitracker/module.h"

typedef struct {
    ft_module *module;
    const char *at; // the rest of the line
    GString *word;  // the word that was taken last
    char *problem;  // the first, or NULL
    int variant;    // from the current command's entry in COMMANDS, for readers that serve several
    ft_track *track;
    int pattern;
    GByteArray *sample;
    guint sample_size;
    uint64_t groove_tracks; // a bit for each; they may be named before they exist
    bool exported, ended;   // the tracker's opening and closing comments were seen
} parser;

// ---- Words, numbers and cells ----

G_GNUC_PRINTF(2, 3) static void fail(parser *p, const char *format, ...) {
    if (p->problem)
        return;
    va_list args;
    va_start(args, format);
    p->problem = g_strdup_vprintf(format, args);
    va_end(args);
}

// Also true once there is a problem, so that loops end.
static bool line_ended(parser *p) {
    while (g_ascii_isspace(*p->at))
        p->at++;
    return !*p->at || p->problem;
}

// Two quotes in a row stand for one.
static void take_quoted(parser *p) {
    for (p->at++; *p->at; p->at++) {
        if (*p->at == '"') {
            p->at++;
            if (*p->at != '"')
                return;
        }
        g_string_append_c(p->word, *p->at);
    }
}

// A bare or quoted word, which is empty at the end of the line.
static const char *take_word(parser *p) {
    g_string_truncate(p->word, 0);
    if (line_ended(p))
        return "";
    if (*p->at == '"')
        take_quoted(p);
    else
        while (*p->at && !g_ascii_isspace(*p->at))
            g_string_append_c(p->word, *p->at++);
    return p->word->str;
}

static void fail_expecting(parser *p, const char *what) {
    g_autofree char *start = g_strndup(p->word->str, 20);
    g_autofree char *found = g_strescape(start, NULL);
    if (*found)
        fail(p, "expected %s, found \"%s\"", what, found);
    else
        fail(p, "expected %s, found the end of the line", what);
}

static void take_colon(parser *p) {
    if (!g_str_equal(take_word(p), ":"))
        fail_expecting(p, "a colon");
}

// Out of range, this records a problem and returns `low`.
static int number(parser *p, const char *digits, int base, const char *what, int low, int high) {
    gint64 value = 0;
    if (g_ascii_string_to_signed(digits, base, low, high, &value, NULL))
        return (int)value;
    g_autofree char *range = base == 16 ? g_strdup_printf("%s (%X to %X)", what, low, high)
                                        : g_strdup_printf("%s (%d to %d)", what, low, high);
    fail_expecting(p, range);
    return low;
}

static int decimal(parser *p, const char *what, int low, int high) {
    return number(p, take_word(p), 10, what, low, high);
}

static int hex(parser *p, const char *what, int high) {
    return number(p, take_word(p), 16, what, 0, high);
}

// pitch = letter ("-" | "." | "#" | "+" | "b" | "f") octave; an accidental never changes the octave.
static int pitch_of(const char *word) {
    static const char letters[] = "C.D.EF.G.A.B";
    const char *letter = word[0] == '.' ? NULL : strchr(letters, g_ascii_toupper(word[0]));
    if (!letter || !strchr("-.#+bf", word[1]) || word[2] < '0' || word[2] > '7')
        return -1;
    int semitone = (int)(letter - letters);
    if (strchr("#+", word[1]))
        semitone++;
    else if (strchr("bf", word[1]))
        semitone--;
    return (word[2] - '0') * 12 + (semitone + 12) % 12;
}

// note = "..." | "---" | "===" | "^-" digit | pitch; on the noise channel, hex_digit "-#" for a pitch.
static int note_of(const char *word, int channel) {
    if (strlen(word) != 3)
        return -1;
    if (g_str_equal(word, "..."))
        return FT_NO_NOTE;
    if (g_str_equal(word, "---"))
        return FT_CUT;
    if (g_str_equal(word, "==="))
        return FT_RELEASE;
    if (g_str_has_prefix(word, "^-") && word[2] >= '0' && word[2] < '0' + FT_ECHOES)
        return FT_ECHO + word[2] - '0';
    return channel == CT_NOISE ? g_ascii_xdigit_value(word[0]) : pitch_of(word);
}

// effect = "..." | letter hex_digit hex_digit
static ft_effect take_effect(parser *p) {
    const char *word = take_word(p);
    if (g_str_equal(word, "..."))
        return (ft_effect){0};
    char letter = g_ascii_toupper(word[0]);
    if (strlen(word) != 3 || !strchr("012347ABCDEFGHIJKLMNOPQRSTVWXYZ=", letter)) {
        fail_expecting(p, "an effect such as 4A3, or ...");
        return (ft_effect){0};
    }
    return (ft_effect){letter, number(p, word + 1, 16, "an effect's value", 0, 0xFF)};
}

// cell = note (".." | "&&" | instrument) ("." | volume) effect[effect_columns]
static ft_cell take_cell(parser *p, int channel, int effect_columns) {
    ft_cell cell = FT_EMPTY_CELL;
    int note = note_of(take_word(p), channel);
    if (note < 0)
        fail_expecting(p, channel == CT_NOISE ? "a noise note such as A-#" : "a note such as C#4");
    else
        cell.note = note;
    const char *word = take_word(p);
    if (g_str_equal(word, "&&"))
        cell.instrument = FT_HOLD_INSTRUMENT;
    else if (!g_str_equal(word, ".."))
        cell.instrument = number(p, word, 16, "an instrument", 0, FT_MAX_INSTRUMENTS - 1);
    word = take_word(p);
    if (!g_str_equal(word, "."))
        cell.volume = number(p, word, 16, "a volume", 0, 15);
    for (int column = 0; column < effect_columns; column++)
        cell.effects[column] = take_effect(p);
    return cell;
}

// ---- Commands ----

static void skip_rest(parser *p) {
    p->at += strlen(p->at);
}

static void read_credit(parser *p) {
    ct_set_text(&p->module->credits[p->variant], take_word(p));
}

// The settings that are one number each.
enum { MACHINE, FRAME_RATE, EXPANSION, N163_CHANNELS, OWN_PATCHES, VIBRATO, SPLIT, LINEAR_PITCH };

static void read_setting(parser *p) {
    switch (p->variant) {
    case MACHINE: p->module->region = decimal(p, "a machine", CT_NTSC, CT_PAL); break;
    case FRAME_RATE: p->module->rate_hz = decimal(p, "an engine rate", 0, FT_MAX_RATE_HZ); break;
    case EXPANSION: p->module->expansion = decimal(p, "a set of expansion chips", 0, 255); break;
    case N163_CHANNELS:
        p->module->n163_channels = decimal(p, "a number of channels", 1, CT_N163_VOICES);
        break;
    case OWN_PATCHES: p->module->has_own_vrc7_patches = decimal(p, "a switch", 0, 1); break;
    case VIBRATO: p->module->old_vibrato = !decimal(p, "a vibrato style", 0, 1); break;
    case SPLIT: p->module->tempo_split = decimal(p, "a tempo split", 0, 255); break;
    default: p->module->linear_pitch = decimal(p, "a pitch mode", 0, 1);
    }
}

// TUNING semitones cents
static void read_tuning(parser *p) {
    p->module->tuning_cents = 100 * decimal(p, "semitones", -12, 12);
    p->module->tuning_cents += decimal(p, "cents", -100, 100);
}

// DETUNE table octave note offset
static void read_detune(parser *p) {
    int table = decimal(p, "a detune table", 0, FT_DETUNE_TABLES - 1),
        note = 12 * decimal(p, "an octave", 0, 7);
    note += decimal(p, "a note", 0, 11);
    p->module->detune[table][note] = decimal(p, "an offset", INT16_MIN, INT16_MAX);
}

// sequence = loop release mode ":" item*
static void read_sequence(parser *p, ft_sequence *sequence) {
    int loop = decimal(p, "a loop point", -1, FT_MAX_ITEMS);
    int release = decimal(p, "a release point", -1, FT_MAX_ITEMS);
    *sequence = (ft_sequence){.mode = decimal(p, "a sequence mode", 0, 255)};
    take_colon(p);
    while (!line_ended(p) && sequence->count < FT_MAX_ITEMS)
        sequence->items[sequence->count++] = (int8_t)decimal(p, "a sequence value", INT8_MIN, INT8_MAX);
    sequence->loop = loop <= sequence->count ? loop : -1;
    sequence->release = release <= sequence->count ? release : -1;
}

// MACRO kind number sequence
static void read_macro(parser *p) {
    int kind = decimal(p, "a sequence kind", 0, FT_SEQUENCE_KINDS - 1);
    int number = decimal(p, "a sequence number", 0, FT_MAX_SEQUENCES - 1);
    read_sequence(p, &p->module->sequences[p->variant][kind][number]);
}

static int instrument_number(parser *p) {
    return decimal(p, "an instrument number", 0, FT_MAX_INSTRUMENTS - 1);
}

// The number of an instrument that an earlier line has defined with the command `definer`.
static int defined_instrument(parser *p, ft_chip chip, const char *definer) {
    int number = instrument_number(p);
    if (p->module->instruments[number].chip != chip)
        fail(p, "no %s before this defines instrument %d", definer, number);
    return number;
}

// FDSMACRO instrument kind sequence
static void read_fds_macro(parser *p) {
    int number = defined_instrument(p, FT_FDS, "INSTFDS");
    int kind = decimal(p, "a sequence kind", FT_VOLUME, FT_PITCH);
    ft_sequence *sequence = &p->module->sequences[FT_FDS][kind][number];
    read_sequence(p, sequence);
    p->module->instruments[number].sequences[kind] = sequence;
}

// FDSWAVE instrument ":" sample[64]
static void read_fds_wave(parser *p) {
    ft_fds_instrument *fds = &p->module->instruments[defined_instrument(p, FT_FDS, "INSTFDS")].fds;
    take_colon(p);
    for (int i = 0; i < CT_FDS_SAMPLES; i++)
        fds->wave[i] = decimal(p, "a wave's sample", 0, CT_FDS_TOP_SAMPLE);
}

// FDSMOD instrument ":" step[32]
static void read_fds_steps(parser *p) {
    ft_fds_instrument *fds = &p->module->instruments[defined_instrument(p, FT_FDS, "INSTFDS")].fds;
    take_colon(p);
    for (int i = 0; i < CT_FDS_STEPS; i++)
        fds->steps[i] = decimal(p, "a modulation step", 0, CT_FDS_TOP_STEP);
}

// N163WAVE instrument wave ":" sample[as many as the instrument says]
static void read_n163_wave(parser *p) {
    ft_n163_instrument *n163 = &p->module->instruments[defined_instrument(p, FT_N163, "INSTN163")].n163;
    int wave = decimal(p, "a wave number", 0, FT_N163_MAX_WAVES - 1);
    take_colon(p);
    for (int i = 0; i < n163->samples; i++)
        ft_set_n163_sample(n163, wave, i, decimal(p, "a wave's sample", 0, 15));
}

// slots = volume arpeggio pitch hi_pitch duty, each a sequence's number or -1
static void read_slots(parser *p, ft_instrument *instrument) {
    for (int kind = 0; kind < FT_SEQUENCE_KINDS; kind++) {
        int number = decimal(p, "a sequence number", -1, FT_MAX_SEQUENCES - 1);
        const ft_sequence **slots = number >= 0 ? instrument->sequences : instrument->unticked;
        slots[kind] = &p->module->sequences[instrument->chip][kind][MAX(number, 0)];
    }
}

// vrc7 = patch hex_byte[8]
static void read_vrc7(parser *p, ft_vrc7_instrument *vrc7) {
    vrc7->patch = decimal(p, "a patch number", 0, 15);
    for (int i = 0; i < CT_VRC7_PATCH_BYTES; i++)
        vrc7->custom[i] = hex(p, "a byte of the custom patch", 0xFF);
}

// fds = switch speed depth delay; the trackers ignore the switch.
static void read_fds(parser *p, ft_fds_instrument *fds) {
    decimal(p, "a modulation switch", 0, 1);
    fds->speed = decimal(p, "a modulation rate", 0, CT_FDS_MAX_PITCH);
    fds->depth = decimal(p, "a modulation depth", 0, CT_FDS_GAIN);
    fds->delay_frames = decimal(p, "a modulation delay", 0, 255);
}

// n163 = slots samples start waves
static void read_n163(parser *p, ft_instrument *instrument) {
    read_slots(p, instrument);
    instrument->n163.samples = decimal(p, "a wave size", 0, FT_N163_MAX_SAMPLES);
    instrument->n163.start = decimal(p, "a wave position", 0, 255);
    instrument->n163.wave_count = decimal(p, "a number of waves", 0, FT_N163_MAX_WAVES);
}

// INST2A03 number slots name; the other chips' commands may have their own content in place of the slots.
static void read_instrument(parser *p) {
    ft_instrument *instrument = &p->module->instruments[instrument_number(p)];
    *instrument = (ft_instrument){.chip = p->variant};
    switch (instrument->chip) {
    case FT_VRC7: read_vrc7(p, &instrument->vrc7); break;
    case FT_FDS: read_fds(p, &instrument->fds); break;
    case FT_N163: read_n163(p, instrument); break;
    default: read_slots(p, instrument);
    }
    skip_rest(p);
}

// KEYDPCM instrument octave note sample rate loops loop_point load; no tracker can set the loop point.
static void read_key(parser *p) {
    ft_instrument *instrument = &p->module->instruments[instrument_number(p)];
    int octave = decimal(p, "an octave", 0, 7);
    ft_key *key = &instrument->keys[octave * 12 + decimal(p, "a note", 0, 11)];
    key->sample = 1 + decimal(p, "a sample number", 0, FT_MAX_SAMPLES - 1);
    key->rate = decimal(p, "a sample rate", 0, 15);
    key->rate |= decimal(p, "a loop flag", 0, 1) << 7;
    decimal(p, "a sample loop point", 0, 0);
    key->load = line_ended(p) ? -1 : decimal(p, "a delta counter value", -1, 127);
}

// DPCMDEF number size name
static void read_sample(parser *p) {
    GByteArray *sample = ft_module_sample(p->module, decimal(p, "a sample number", 0, FT_MAX_SAMPLES - 1));
    p->sample = g_byte_array_set_size(sample, 0);
    p->sample_size = decimal(p, "a sample size", 0, FT_MAX_SAMPLE_BYTES);
    skip_rest(p);
}

// DPCM ":" byte*
static void read_sample_bytes(parser *p) {
    take_colon(p);
    while (!line_ended(p)) {
        uint8_t byte = hex(p, "a sample byte", 0xFF);
        if (p->sample && p->sample->len < p->sample_size)
            g_byte_array_append(p->sample, &byte, 1);
        else
            fail(p, "there are more sample bytes than DPCMDEF announced");
    }
}

// GROOVE number count ":" speed[count]
static void read_groove(parser *p) {
    ft_groove *groove = &p->module->grooves[decimal(p, "a groove number", 0, FT_MAX_GROOVES - 1)];
    groove->count = decimal(p, "a groove length", 1, FT_MAX_GROOVE_STEPS);
    take_colon(p);
    for (int step = 0; step < groove->count; step++)
        groove->speeds[step] = decimal(p, "a speed", 1, 255);
}

// USEGROOVE ":" track*
static void read_groove_tracks(parser *p) {
    take_colon(p);
    while (!line_ended(p))
        p->groove_tracks |= UINT64_C(1) << (decimal(p, "a track number", 1, FT_MAX_TRACKS) - 1);
}

// TRACK rows speed tempo name
static void read_track(parser *p) {
    if (p->module->track_count == FT_MAX_TRACKS) {
        fail(p, "a module holds at most %d tracks", FT_MAX_TRACKS);
        return;
    }
    p->track = ft_module_track(p->module, p->module->track_count);
    p->track->rows = decimal(p, "a number of rows", 1, FT_MAX_ROWS);
    p->track->speed = decimal(p, "a speed", 0, 255);
    p->track->tempo = decimal(p, "a tempo", 0, 255);
    ct_set_text(&p->track->name, take_word(p));
}

// COLUMNS ":" count*, one for each channel
static void read_columns(parser *p) {
    take_colon(p);
    int channel = 0;
    while (channel < CT_APU_CHANNELS || (channel < FT_MAX_CHANNELS && !line_ended(p)))
        p->track->effect_columns[channel++] = decimal(p, "a number of effect columns", 1, FT_MAX_EFFECTS);
    p->module->channels = channel;
}

// ORDER frame ":" pattern[channels]
static void read_order(parser *p) {
    int order = hex(p, "a frame number", FT_MAX_ORDERS - 1);
    p->track->order_count = MAX(p->track->order_count, order + 1);
    take_colon(p);
    for (int channel = 0; channel < p->module->channels; channel++)
        p->track->orders[order][channel] = hex(p, "a pattern number", FT_MAX_PATTERNS - 1);
}

static void read_pattern(parser *p) {
    p->pattern = hex(p, "a pattern number", FT_MAX_PATTERNS - 1);
}

// ROW number (":" cell)[channels]
static void read_row(parser *p) {
    int row = hex(p, "a row number", FT_MAX_ROWS - 1);
    for (int channel = 0; channel < p->module->channels; channel++) {
        take_colon(p);
        ft_cell cell = take_cell(p, channel, p->track->effect_columns[channel]);
        ft_track_set_cell(p->track, channel, p->pattern, row, cell);
    }
}

// As a command's variant: it must follow a TRACK.
enum { IN_TRACK = -1 };

typedef struct {
    const char *name;
    void (*read)(parser *);
    int variant;
} command;

static const command COMMANDS[] = {
    {"ROW", read_row, IN_TRACK},
    {"PATTERN", read_pattern, IN_TRACK},
    {"ORDER", read_order, IN_TRACK},
    {"COLUMNS", read_columns, IN_TRACK},
    {"TRACK", read_track, 0},
    {"TITLE", read_credit, 0},
    {"AUTHOR", read_credit, 1},
    {"COPYRIGHT", read_credit, 2},
    {"MACHINE", read_setting, MACHINE},
    {"FRAMERATE", read_setting, FRAME_RATE},
    {"EXPANSION", read_setting, EXPANSION},
    {"N163CHANNELS", read_setting, N163_CHANNELS},
    {"USEEXTERNALOPLL", read_setting, OWN_PATCHES},
    {"VIBRATO", read_setting, VIBRATO},
    {"SPLIT", read_setting, SPLIT},
    {"LINEARPITCH", read_setting, LINEAR_PITCH},
    {"TUNING", read_tuning, 0},
    {"DETUNE", read_detune, 0},
    {"MACRO", read_macro, FT_2A03},
    {"MACROVRC6", read_macro, FT_VRC6},
    {"MACRON163", read_macro, FT_N163},
    {"MACROS5B", read_macro, FT_5B},
    {"FDSMACRO", read_fds_macro, 0},
    {"FDSWAVE", read_fds_wave, 0},
    {"FDSMOD", read_fds_steps, 0},
    {"N163WAVE", read_n163_wave, 0},
    {"INST2A03", read_instrument, FT_2A03},
    {"INSTVRC6", read_instrument, FT_VRC6},
    {"INSTVRC7", read_instrument, FT_VRC7},
    {"INSTFDS", read_instrument, FT_FDS},
    {"INSTN163", read_instrument, FT_N163},
    {"INSTS5B", read_instrument, FT_5B},
    {"KEYDPCM", read_key, 0},
    {"DPCMDEF", read_sample, 0},
    {"DPCM", read_sample_bytes, 0},
    {"GROOVE", read_groove, 0},
    {"USEGROOVE", read_groove_tracks, 0},
};

// These say nothing that a console can play.
static const char *const IGNORED_COMMANDS[] = {"COMMENT", "BOOKMARK",  "PLAYBACKRATE",
                                               "JSON",    "OPLLPATCH", NULL};

// FamiTracker 0.4.6 has none of these.
static const char *const LATER_COMMANDS[] = {
    "LINEARPITCH",  "TUNING", "DETUNE",          "GROOVE",    "USEGROOVE", "BOOKMARK",
    "PLAYBACKRATE", "JSON",   "USEEXTERNALOPLL", "OPLLPATCH", NULL};

static const command *find_command(const char *name) {
    static const command ignored = {"", skip_rest, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        if (g_ascii_strcasecmp(name, COMMANDS[i].name) == 0)
            return &COMMANDS[i];
    return ct_find_word(name, IGNORED_COMMANDS) >= 0 ? &ignored : NULL;
}

// ---- Lines ----

static bool is_export_header(const char *comment) {
    g_autofree char *lower = g_ascii_strdown(comment, -1);
    return strstr(lower, "famitracker text export");
}

static void read_comment(parser *p) {
    g_autofree char *lower = g_ascii_strdown(p->at, -1);
    if (is_export_header(lower)) {
        p->exported = true;
        p->module->wants_dn |= strstr(lower, "dn-") || strstr(lower, "0cc");
    }
    p->module->wants_dn |= strstr(lower, "module version 0450") != NULL;
    p->ended |= strstr(lower, "end of export") != NULL;
}

static void read_command(parser *p) {
    const command *found = find_command(take_word(p));
    if (!found) {
        g_autofree char *name = g_strescape(p->word->str, NULL);
        fail(p, "\"%.20s\" is not a command of FamiTracker's text export", name);
    } else if (p->sample && p->sample->len < p->sample_size && found->read != read_sample_bytes) {
        fail(p, "the sample before this has %u of its %u bytes", p->sample->len, p->sample_size);
    } else if (found->variant == IN_TRACK && !p->track) {
        fail(p, "%s comes before any TRACK", found->name);
    } else {
        p->variant = found->variant;
        p->module->wants_dn |= ct_find_word(p->word->str, LATER_COMMANDS) >= 0;
        found->read(p);
        if (!line_ended(p))
            fail(p, "there is more on the line than %s takes", found->name);
    }
}

// Takes the next line, which ends in LF, CRLF or CR, into `text`.
static bool next_line(ct_reader *in, GString *text) {
    g_string_truncate(text, 0);
    if (!ct_remaining(in))
        return false;
    while (ct_remaining(in)) {
        char character = (char)ct_read_u8(in);
        if (character == '\r')
            ct_accept(in, "\n");
        if (character == '\r' || character == '\n')
            break;
        g_string_append_c(text, character ? character : '?');
    }
    return true;
}

// It is if it has the export's opening comment, or if its first command is one of the export's.
bool ft_is_text(G_GNUC_UNUSED const char *file, ct_reader in) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) word = g_string_new(NULL);
    ct_skip_byte_order_mark(&in);
    while (next_line(&in, text)) {
        parser p = {.at = text->str, .word = word};
        if (is_export_header(text->str))
            return true;
        if (!line_ended(&p) && *p.at != '#')
            return find_command(take_word(&p));
    }
    return false;
}

bool ft_read_text(ft_module *module, ct_reader in, ct_diags *diags) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) word = g_string_new(NULL);
    parser p = {.module = module, .word = word};
    ct_skip_byte_order_mark(&in);
    int number = 0;
    while (!p.problem && next_line(&in, text)) {
        number++;
        p.at = text->str;
        if (line_ended(&p))
            continue;
        if (*p.at == '#')
            read_comment(&p);
        else
            read_command(&p);
    }
    g_autofree char *problem = p.problem;
    if (p.exported && !p.ended && !ct_remaining(&in))
        return ct_error(
            diags, "the text is cut short: it stops at line %d, without \"# End of export\"; export it again",
            number);
    if (problem)
        return ct_error(diags, "line %d: %s; correct it, or export the text again", number, problem);
    if (!module->track_count)
        return ct_error(diags, "the text has no TRACK; export it again");
    for (int track = 0; track < module->track_count; track++)
        module->tracks[track]->speed_is_groove = p.groove_tracks >> track & 1;
    ft_module_lay_out(module);
    module->wants_dn |= ft_has_later_features(module);
    return true;
}
