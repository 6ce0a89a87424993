#include "atari_inputs.h"

#include <jansson.h>

static int roll(GRand *random, int low, int high) {
    return g_rand_int_range(random, low, high + 1);
}

// Later instruments have longer ones.
static void add_envelope(GString *out, GRand *random, const char *name, int number, int low, int high) {
    int count = roll(random, 1, 12 + 2 * number), loop = roll(random, 0, 2 * count);
    g_string_append_printf(out, "envelope %s%d", name, number);
    for (int i = 0; i < count; i++)
        g_string_append_printf(out, "%s %d*%d", i == loop ? " |" : "", roll(random, low, high),
                               roll(random, 0, 9) ? 1 : roll(random, 2, 30));
    g_string_append_c(out, '\n');
}

static void add_instrument(GString *out, GRand *random, int number) {
    add_envelope(out, random, "shape", number, 0, CT_TIA_LOUDEST);
    add_envelope(out, random, "bend", number, -3, 3);
    add_envelope(out, random, "tone", number, 0, CT_TIA_TONES - 1);
    g_string_append_printf(out, "instrument i%d shape=shape%d", number, number);
    if (!roll(random, 0, 2))
        g_string_append_printf(out, " bend=bend%d", number);
    if (number)
        g_string_append_printf(out, roll(random, 0, 3) ? " tone=%d" : " tone=tone%d", number % CT_TIA_TONES);
    g_string_append_c(out, '\n');
}

// Instrument 0 has no tone, so it takes notes.
static void add_cell(GString *out, GRand *random, int instruments) {
    int kind = roll(random, 0, 9), instrument = roll(random, 0, instruments - 1);
    g_string_append(out, kind == 0 ? " | ---" : " |");
    if (kind > 2 && !instrument)
        g_string_append_printf(out, " %s @i0", ct_note_name(roll(random, 36, 48)).text);
    else if (kind > 2)
        g_string_append_printf(out, " %d @i%d", roll(random, 0, CT_TIA_PITCHES - 1), instrument);
}

static void add_pattern(GString *out, GRand *random, int number, tia_shape shape) {
    g_string_append_printf(out, "pattern p%d\nrows | ch0 | ch1\n", number);
    for (int row = roll(random, shape.rows / 2 + 1, shape.rows + 1); row--; g_string_append_c(out, '\n')) {
        g_string_append_printf(out, "%d", roll(random, 0, 60) ? roll(random, 1, 3) : 70);
        add_cell(out, random, shape.instruments);
        add_cell(out, random, shape.instruments);
    }
}

static void add_song(GString *out, GRand *random, int number, bool branches) {
    g_string_append_printf(out, "song S%d\n speed %d\n", number, roll(random, 1, 6));
    for (int line = 0, lines = roll(random, 1, 6), top = roll(random, 0, lines - 1); line < lines; line++) {
        int a = roll(random, 0, 3), b = roll(random, 0, 3), kind = roll(random, 0, branches ? 5 : 2);
        g_string_append(out, line == top ? "top:\n" : "");
        if (kind < 3)
            g_string_append_printf(out, " repeat %d { play p%d p%d }\n", kind + 1, a, b);
        else if (kind == 3)
            g_string_append_printf(out, " play start\n choose { 1: play p%d  3: play p%d }\n play start\n", a,
                                   b);
        else if (kind == 4)
            g_string_append_printf(out, " play start\n intensity { 0: play p%d  2: play p%d }\n play start\n",
                                   a, b);
        else
            g_string_append_printf(out, "entry e%d:\n play start\n", line);
    }
    g_string_append(out, roll(random, 0, 3) ? " play start\n jump top\n" : "");
}

static void add_effect(GString *out, GRand *random, int number, tia_shape shape) {
    bool both = !roll(random, 0, 3);
    g_string_append_printf(out, "effect E%d", number);
    if (shape.priorities)
        g_string_append_printf(out, " priority=%d", roll(random, 0, 2));
    g_string_append(out, "\n speed 1\n");
    for (int row = 0, rows = roll(random, 1, 4), middle = roll(random, 0, rows - 1); row < rows; row++) {
        g_string_append_printf(out, "%s rows | ch0%s\n", row == middle ? "middle:\n" : "",
                               both ? " | ch1" : "");
        g_string_append_printf(out, " %d", roll(random, 0, 12) ? roll(random, 1, 5) : roll(random, 250, 260));
        for (int column = 0; column <= both; column++)
            g_string_append_printf(out, " | %d tone=%d vol=%d", roll(random, 0, CT_TIA_PITCHES - 1),
                                   roll(random, 0, CT_TIA_TONES - 1), roll(random, 0, CT_TIA_LOUDEST));
        g_string_append_c(out, '\n');
    }
    if (!roll(random, 0, 2))
        g_string_append_printf(out, " jump E%d%s\n", roll(random, 0, shape.effects - 1),
                               roll(random, 0, 1) ? ".middle" : "");
}

char *random_tia_score(guint32 seed, tia_shape shape) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GString *out = g_string_new("tune 1\nconsole a2600\ntuning 440\n");
    for (int number = 0; shape.songs && number < shape.instruments; number++)
        add_instrument(out, random, number);
    // This one ends what is held, so that a loop or a choice has few states.
    g_string_append(out, "pattern start\nrows | ch0 | ch1\n1 | --- | ---\n");
    for (int number = 0; shape.songs && number < 4; number++)
        add_pattern(out, random, number, shape);
    for (int number = 0; number < shape.songs; number++)
        add_song(out, random, number, shape.branches);
    for (int number = 0; number < shape.effects; number++)
        add_effect(out, random, number, shape);
    return g_string_free(out, false);
}

char *plain_effects(int effects, int steps, const char *ending) {
    GString *out = g_string_new(NULL);
    for (int step = 0; step < effects * steps; step++) {
        if (step % steps == 0)
            g_string_append_printf(out, "effect E%d\nrows | ch0\n", step / steps);
        g_string_append_printf(out, "%s%d | %d tone=4 vol=%d\n%s", step % steps == 1 ? "top:\n" : "",
                               step * 37 % 40 + 1, step % 32, step / 32 + 1,
                               step % steps == steps - 1 ? ending : "");
    }
    return g_string_free(out, false);
}

char *unrepeating_song(guint32 seed, int notes, int volumes) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GString *text = g_string_new(TIA_SCORE "song Long\nrows | ch0 | ch1\n");
    for (int note = 0; note < notes; note++)
        g_string_append_printf(text, "3 | %d vol=%d%s", g_rand_int_range(random, 0, CT_TIA_PITCHES),
                               g_rand_int_range(random, 1, volumes + 1), note < 9 ? " | 3\n" : "\n");
    return g_string_free(text, false);
}

static json_t *ttt_row(const char *word) {
    char *end = NULL;
    int first = (int)strtol(word + g_ascii_isalpha(*word), &end, 10), is_note = *end == ':';
    int type = is_note ? 1 : *word == '-' ? 2 : *word == 'd' ? 3 : *word == 's' ? 4 : 0;
    return json_pack("{si si si}", "type", type, "number", type == 4 ? 0 : first, "value",
                     is_note ? (int)strtol(end + 1, NULL, 10) : first);
}

static json_t *ttt_channel(json_t *patterns, const char *text) {
    json_t *sequence = json_array();
    g_auto(GStrv) entries = g_strsplit(text, "|", -1);
    for (char **entry = entries; *entry; entry++) {
        g_auto(GStrv) words = g_strsplit(g_strstrip(*entry), " ", -1);
        json_t *rows = json_array();
        int jump = -1;
        for (char **word = words; *word; word++)
            if (**word == '>')
                jump = (int)strtol(*word + 1, NULL, 10);
            else
                json_array_append_new(rows, ttt_row(*word));
        json_array_append_new(sequence, json_pack("{si si}", "patternindex", (int)json_array_size(patterns),
                                                  "gototarget", jump));
        json_array_append_new(patterns, json_pack("{so si si}", "notes", rows, "oddspeed", 1, "evenspeed",
                                                  (int)json_array_size(patterns) + 1));
    }
    return json_pack("{so}", "sequence", sequence);
}

char *ttt_text(const char *channel0, const char *channel1) {
    json_t *instruments =
        json_pack("[{si si si si s[iiiii] s[iiiii]}]", "waveform", 6, "envelopeLength", 5, "sustainStart", 1,
                  "releaseStart", 3, "volumes", 15, 12, 10, 4, 2, "frequencies", 0, 1, 0, 0, 0);
    while (json_array_size(instruments) < 7)
        json_array_append_new(instruments, json_pack("{si si si si s[ii] s[ii]}", "waveform", 16,
                                                     "envelopeLength", 2, "sustainStart", 0, "releaseStart",
                                                     1, "volumes", 9, 0, "frequencies", 0, 0));
    json_t *drums = json_array(), *patterns = json_array();
    for (int drum = 0; drum < 15; drum++)
        json_array_append_new(drums, json_pack("{si sb s[ii] s[ii] s[ii]}", "envelopeLength", 2, "overlay",
                                               drum, "waveforms", 8, drum ? 0 : 15, "frequencies", 3, 7,
                                               "volumes", 14, drum ? 0 : 5));
    json_t *first = ttt_channel(patterns, channel0), *second = ttt_channel(patterns, channel1);
    json_t *song = json_pack("{si ss si si sb so so so s[oo]}", "version", 1, "tvmode", "ntsc", "oddspeed", 2,
                             "evenspeed", 3, "globalspeed", true, "instruments", instruments, "percussion",
                             drums, "patterns", patterns, "channels", first, second);
    char *dumped = json_dumps(song, JSON_INDENT(1)), *text = g_strdup(dumped);
    free(dumped);
    json_decref(song);
    return text;
}

char *tia_frames(const ct_song *song, int channel, int from, int count) {
    GString *out = g_string_new(NULL);
    for (int frame = from; frame < from + count; frame++) {
        const ct_cell *cell =
            ct_timeline_cell(&song->timeline, ct_timeline_frame_at(&song->timeline, frame), channel);
        g_string_append(out, frame > from ? " " : "");
        g_string_append_printf(out, cell->level ? "%d/%d/%d" : "-", cell->unit, cell->pitch, cell->level);
    }
    return g_string_free(out, false);
}

void try_tia_build(tia_build *b, const char *text, const ct_build_options *options) {
    *b = (tia_build){0};
    ct_soundtrack_init(&b->soundtrack);
    g_autofree char *read = try_import(&b->soundtrack, text, strlen(text), CT_ENGINE_AUTO);
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    bool built = !strstr(read, "error: ") && ct_a2600_target.fit(&b->soundtrack, options, &diags) &&
                 ct_a2600_target.build(&b->build, &b->soundtrack, options, &diags);
    g_autofree char *made = messages_of(&diags);
    b->messages = g_strconcat(read, made, NULL);
    assert_int_equal(built, !strstr(b->messages, "error: "));
}

void must_tia_build(tia_build *b, const char *text, const ct_build_options *options) {
    try_tia_build(b, text, options);
    if (strstr(b->messages, "error: "))
        fail_msg("%s", b->messages);
}

void tia_build_clear(tia_build *b) {
    if (b->build.program)
        ct_a2600_target.clear(&b->build);
    ct_soundtrack_clear(&b->soundtrack);
    g_free(b->messages);
}

// The emulator counts a read by Y with a page crossed, and a branch as not taken.
static char *cycles_as_written(const char *line, uint8_t opcode) {
    ct_instruction instruction = ct_cpu6502_describe(opcode);
    if (instruction.flow == CT_BRANCHES)
        return g_strdup_printf("%d/%d", instruction.cycles, instruction.cycles + 1);
    bool may_cross = g_regex_match_simple("^[^;]*,y", line, 0, 0);
    return g_strdup_printf("%d", instruction.cycles - may_cross);
}

void assert_cycle_counts(const ct_tia_program *program) {
    g_autoptr(GString) source = ct_tia_source(&program->listing, CT_DASM);
    g_auto(GStrv) lines = g_strsplit(source->str, "\n", -1);
    const uint8_t *rom = g_bytes_get_data(program->rom, NULL);
    int at = 0;
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "        .byte")) {
            for (const char *value = *line; (value = strchr(value + 1, '$'));)
                at++;
        } else if (g_str_has_prefix(*line, "        ") && (*line)[strspn(*line, " ")] != ';') {
            g_autofree char *cycles = cycles_as_written(*line, rom[at]);
            g_autofree char *pattern = g_strdup_printf("; %s( |$)", cycles);
            if (!g_regex_match_simple(pattern, *line, 0, 0))
                fail_msg("this takes %s cycles: %s", cycles, *line);
            at += ct_cpu6502_describe(rom[at]).bytes;
        }
    }
    assert_int_equal(at, ct_tia_program_bytes(program));
}
