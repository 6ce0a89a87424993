// Reads the text export of FamiTracker 0.4 and Dn-FamiTracker: one command a line, in any letter case.
#include "formats/famitracker/line.h"

#include "chips/apu/apu.h"
#include "formats/famitracker/origin.h"

typedef struct {
    ft_module *module;
    ft_line line;
    int variant; // the current command's entry in COMMANDS says which of its kind it is
    ft_track *track;
    int pattern;
    GByteArray *sample;
    guint sample_size;
    uint64_t groove_tracks; // a bit for each; they may be named before they exist
    bool exported, ended;   // the tracker's opening and closing comments were seen
} parser;

static int decimal(parser *p, const char *what, int low, int high) {
    return ft_line_decimal(&p->line, what, low, high);
}

static void skip_rest(parser *p) {
    p->line.at += strlen(p->line.at);
}

static void read_credit(parser *p) {
    char **fields[] = {&p->module->title, &p->module->author, &p->module->copyright};
    ct_set_text(fields[p->variant], ft_line_word(&p->line));
}

static void read_machine(parser *p) {
    p->module->region = decimal(p, "a machine", CT_NTSC, CT_PAL);
}

static void read_rate(parser *p) {
    p->module->rate_hz = decimal(p, "an engine rate", 0, FT_MAX_RATE_HZ);
}

static void read_expansion(parser *p) {
    p->module->expansion = decimal(p, "a set of expansion chips", 0, 255);
}

static void read_vibrato(parser *p) {
    p->module->old_vibrato = !decimal(p, "a vibrato style", 0, 1);
}

static void read_split(parser *p) {
    p->module->tempo_split = decimal(p, "a tempo split", 0, 255);
}

static void read_linear_pitch(parser *p) {
    p->module->linear_pitch = decimal(p, "a pitch mode", 0, 1);
}

// TUNING semitones cents
static void read_tuning(parser *p) {
    p->module->tuning_cents = 100 * decimal(p, "semitones", -12, 12);
    p->module->tuning_cents += decimal(p, "cents", -100, 100);
}

// DETUNE table octave note offset
static void read_detune(parser *p) {
    int table = decimal(p, "a detune table", 0, 5), note = 12 * decimal(p, "an octave", 0, 7);
    note += decimal(p, "a note", 0, 11);
    int offset = decimal(p, "an offset", INT16_MIN, INT16_MAX);
    if (table <= CT_PAL)
        p->module->detune[table][note] = offset;
}

// sequence = loop release mode ":" item*
static void read_sequence(parser *p, ft_sequence *sequence) {
    int loop = decimal(p, "a loop point", -1, FT_MAX_ITEMS);
    int release = decimal(p, "a release point", -1, FT_MAX_ITEMS);
    *sequence = (ft_sequence){.mode = decimal(p, "a sequence mode", 0, 255)};
    ft_line_colon(&p->line);
    while (!ft_line_ended(&p->line) && sequence->count < FT_MAX_ITEMS)
        sequence->items[sequence->count++] = (int8_t)decimal(p, "a sequence value", INT8_MIN, INT8_MAX);
    sequence->loop = loop <= sequence->count ? loop : -1;
    sequence->release = release <= sequence->count ? release : -1;
}

// MACRO kind number sequence
static void read_macro(parser *p) {
    int kind = decimal(p, "a sequence kind", 0, FT_SEQUENCE_KINDS - 1);
    int number = decimal(p, "a sequence number", 0, FT_MAX_SEQUENCES - 1);
    read_sequence(p, ft_module_sequence(p->module, p->variant, kind, number));
}

static int instrument_number(parser *p) {
    return decimal(p, "an instrument number", 0, FT_MAX_INSTRUMENTS - 1);
}

// FDSMACRO instrument kind sequence
static void read_fds_macro(parser *p) {
    int number = instrument_number(p), kind = decimal(p, "a sequence kind", FT_VOLUME, FT_PITCH);
    ft_sequence *sequence = ft_module_sequence(p->module, FT_FDS, kind, number);
    read_sequence(p, sequence);
    p->module->instruments[number].sequences[kind] = sequence;
}

// INST2A03 number volume arpeggio pitch hi_pitch duty name; the VRC7 and FDS have no sequence numbers.
static void read_instrument(parser *p) {
    ft_instrument *instrument = &p->module->instruments[instrument_number(p)];
    *instrument = (ft_instrument){.chip = p->variant};
    for (int kind = 0; p->variant != FT_VRC7 && p->variant != FT_FDS && kind < FT_SEQUENCE_KINDS; kind++) {
        int number = decimal(p, "a sequence number", -1, FT_MAX_SEQUENCES - 1);
        (number >= 0 ? instrument->sequences : instrument->unticked)[kind] =
            ft_module_sequence(p->module, p->variant, kind, MAX(number, 0));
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
    key->load = ft_line_ended(&p->line) ? -1 : decimal(p, "a delta counter value", -1, 127);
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
    ft_line_colon(&p->line);
    while (!ft_line_ended(&p->line)) {
        uint8_t byte = ft_line_hex(&p->line, "a sample byte", 0xFF);
        if (p->sample && p->sample->len < p->sample_size)
            g_byte_array_append(p->sample, &byte, 1);
        else
            ft_line_fail(&p->line, "there are more sample bytes than DPCMDEF announced");
    }
}

// GROOVE number count ":" speed[count]
static void read_groove(parser *p) {
    ft_groove *groove = &p->module->grooves[decimal(p, "a groove number", 0, FT_MAX_GROOVES - 1)];
    groove->count = decimal(p, "a groove length", 1, FT_MAX_GROOVE_STEPS);
    ft_line_colon(&p->line);
    for (int step = 0; step < groove->count; step++)
        groove->speeds[step] = decimal(p, "a speed", 1, 255);
}

// USEGROOVE ":" track*
static void read_groove_tracks(parser *p) {
    ft_line_colon(&p->line);
    while (!ft_line_ended(&p->line))
        p->groove_tracks |= UINT64_C(1) << (decimal(p, "a track number", 1, FT_MAX_TRACKS) - 1);
}

// TRACK rows speed tempo name
static void read_track(parser *p) {
    if (p->module->track_count == FT_MAX_TRACKS) {
        ft_line_fail(&p->line, "a module holds at most %d tracks", FT_MAX_TRACKS);
        return;
    }
    p->track = ft_module_track(p->module, p->module->track_count);
    p->track->rows = decimal(p, "a number of rows", 1, FT_MAX_ROWS);
    p->track->speed = decimal(p, "a speed", 0, 255);
    p->track->tempo = decimal(p, "a tempo", 0, 255);
    ct_set_text(&p->track->name, ft_line_word(&p->line));
}

// COLUMNS ":" count*, one for each channel
static void read_columns(parser *p) {
    ft_line_colon(&p->line);
    int channel = 0;
    while (channel < CT_APU_CHANNELS || (channel < FT_MAX_CHANNELS && !ft_line_ended(&p->line)))
        p->track->effect_columns[channel++] = decimal(p, "a number of effect columns", 1, FT_MAX_EFFECTS);
    p->module->channels = channel;
}

// ORDER frame ":" pattern[channels]
static void read_order(parser *p) {
    int order = ft_line_hex(&p->line, "a frame number", FT_MAX_ORDERS - 1);
    p->track->order_count = MAX(p->track->order_count, order + 1);
    ft_line_colon(&p->line);
    for (int channel = 0; channel < p->module->channels; channel++)
        p->track->orders[order][channel] = ft_line_hex(&p->line, "a pattern number", FT_MAX_PATTERNS - 1);
}

static void read_pattern(parser *p) {
    p->pattern = ft_line_hex(&p->line, "a pattern number", FT_MAX_PATTERNS - 1);
}

// ROW number (":" cell)[channels]
static void read_row(parser *p) {
    int row = ft_line_hex(&p->line, "a row number", FT_MAX_ROWS - 1);
    for (int channel = 0; channel < p->module->channels; channel++) {
        ft_line_colon(&p->line);
        ft_cell cell = ft_line_cell(&p->line, channel, p->track->effect_columns[channel]);
        ft_track_set_cell(p->track, channel, p->pattern, row, cell);
    }
}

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
    {"MACHINE", read_machine, 0},
    {"FRAMERATE", read_rate, 0},
    {"EXPANSION", read_expansion, 0},
    {"VIBRATO", read_vibrato, 0},
    {"SPLIT", read_split, 0},
    {"LINEARPITCH", read_linear_pitch, 0},
    {"TUNING", read_tuning, 0},
    {"DETUNE", read_detune, 0},
    {"MACRO", read_macro, FT_2A03},
    {"MACROVRC6", read_macro, FT_VRC6},
    {"MACRON163", read_macro, FT_N163},
    {"MACROS5B", read_macro, FT_5B},
    {"FDSMACRO", read_fds_macro, 0},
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
    {"COMMENT", skip_rest, 0},
    {"BOOKMARK", skip_rest, 0},
    {"PLAYBACKRATE", skip_rest, 0},
    {"JSON", skip_rest, 0},
    {"N163CHANNELS", skip_rest, 0},
    {"N163WAVE", skip_rest, 0},
    {"FDSWAVE", skip_rest, 0},
    {"FDSMOD", skip_rest, 0},
    {"USEEXTERNALOPLL", skip_rest, 0},
    {"OPLLPATCH", skip_rest, 0},
};

// FamiTracker 0.4.6 has none of these.
static const char *const LATER_COMMANDS[] = {
    "LINEARPITCH",  "TUNING", "DETUNE",          "GROOVE",    "USEGROOVE", "BOOKMARK",
    "PLAYBACKRATE", "JSON",   "USEEXTERNALOPLL", "OPLLPATCH", NULL};

static const command *find_command(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        if (g_ascii_strcasecmp(name, COMMANDS[i].name) == 0)
            return &COMMANDS[i];
    return NULL;
}

static bool is_export_header(const char *comment) {
    g_autofree char *lower = g_ascii_strdown(comment, -1);
    return strstr(lower, "famitracker text export");
}

static void read_comment(parser *p) {
    g_autofree char *lower = g_ascii_strdown(p->line.at, -1);
    if (is_export_header(lower)) {
        p->exported = true;
        p->module->wants_dn |= strstr(lower, "dn-") || strstr(lower, "0cc");
    }
    p->module->wants_dn |= strstr(lower, "module version 0450") != NULL;
    p->ended |= strstr(lower, "end of export") != NULL;
}

static void read_line(parser *p) {
    if (ft_line_ended(&p->line))
        return;
    if (*p->line.at == '#') {
        read_comment(p);
        return;
    }
    const command *found = find_command(ft_line_word(&p->line));
    if (!found) {
        g_autofree char *name = g_strescape(p->line.word->str, NULL);
        ft_line_fail(&p->line, "\"%.20s\" is not a command of FamiTracker's text export", name);
    } else if (p->sample && p->sample->len < p->sample_size && found->read != read_sample_bytes) {
        ft_line_fail(&p->line, "the sample before this has %u of its %u bytes", p->sample->len,
                     p->sample_size);
    } else if (found->variant == IN_TRACK && !p->track) {
        ft_line_fail(&p->line, "%s comes before any TRACK", found->name);
    } else {
        p->variant = found->variant;
        p->module->wants_dn |= g_strv_contains(LATER_COMMANDS, found->name);
        found->read(p);
        if (!ft_line_ended(&p->line))
            ft_line_fail(&p->line, "there is more on the line than %s takes", found->name);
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

bool ft_is_text(ct_reader in) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) word = g_string_new(NULL);
    ct_skip_byte_order_mark(&in);
    while (next_line(&in, text)) {
        ft_line line = {.at = text->str, .word = word};
        if (is_export_header(text->str))
            return true;
        if (!ft_line_ended(&line) && *line.at != '#')
            return find_command(ft_line_word(&line));
    }
    return false;
}

bool ft_read_text(ft_module *module, ct_reader in, ct_diags *diags) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) word = g_string_new(NULL);
    parser p = {.module = module, .line.word = word};
    ct_skip_byte_order_mark(&in);
    int number = 0;
    while (!p.line.problem && next_line(&in, text)) {
        number++;
        p.line.at = text->str;
        read_line(&p);
    }
    g_autofree char *problem = p.line.problem;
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
    if (module->channels == CT_APU_CHANNELS)
        module->expansion = 0;
    module->wants_dn |= ft_has_later_features(module);
    return true;
}
