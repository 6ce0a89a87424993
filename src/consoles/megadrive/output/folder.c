// Writes the folder for a game. GNU as gets the driver's source; the other assemblers get the very words that
// were verified, which need only three addresses filled in.
#include "build/folder.h"

#include "base/embedded.h"
#include "consoles/megadrive/image.h"

#include <math.h>

enum { HAS_EFFECTS = CT_FIRST_OWN_NEED, WORDS_A_LINE = 8 };

#define PLAIN "void %s(void);\n"
#define TAKES(arguments) "void %s(" arguments ");\n"

static const ct_call CALLS[] = {
    {"ct_init", 0, PLAIN, "Loads the Z80 and resets the sound chips. Call it first |"},
    {"ct_update", 0, PLAIN, "Call it once a frame |"},
    {"ct_play", 0, TAKES("int song"), "Starts a song | The song"},
    {"ct_restart", 0, PLAIN, "Starts the last song again |"},
    {"ct_stop", 0, PLAIN, "Ends the song |"},
    {"ct_pause", 0, PLAIN, "Holds the song's place |"},
    {"ct_resume", 0, PLAIN, "Goes on, without any fade or rev |"},
    {"ct_is_playing", 0, "int %s(void);\n", "Tells whether a song is playing or paused | Returns 1 or 0"},
    {"ct_set_volume", 0, TAKES("int volume"), "Turns the song down, in steps of 3 dB | 0 to `CT_MUTE`"},
    {"ct_set_speed", 0, TAKES("int speed"), "Sets its speed and pitch | 256ths: `CT_NORMAL_SPEED` is 256"},
    {"ct_fade_out", 0, TAKES("int frames"), "Fades out, and pauses | Frames"},
    {"ct_fade_in", 0, TAKES("int frames"), "Resumes, and fades in | Frames"},
    {"ct_rev_down", 0, TAKES("int frames"), "Slows down, and pauses | Frames"},
    {"ct_rev_up", 0, TAKES("int frames"), "Resumes, and speeds up | Frames"},
    {"ct_set_volume_envelope", 0, TAKES("const signed char *steps"),
     "Adds a byte to the volume in each frame, up to `CT_LOOP` or `CT_HOLD` | Their address, `ct_tremolo`, "
     "or 0"},
    {"ct_set_speed_envelope", 0, TAKES("const signed char *steps"),
     "The same for the speed | Their address, `ct_vibrato`, or 0"},
    {"ct_set_intensity", 0, TAKES("int intensity"), "Picks variants from the next section on | 0 to 15"},
    {"ct_seed", 0, TAKES("int seed"), "Seeds the random choices | 0 to 65535"},
    {"ct_go_to", 0, TAKES("int entry"), "Goes to an entry when the section ends | The entry"},
    {"ct_begin_dma", 0, PLAIN, "Keeps the Z80 off the 68000's bus, for DMA or the pads. Calls nest |"},
    {"ct_end_dma", 0, PLAIN, "Lets it back on |"},
    {"ct_lock", 0, PLAIN, "Stops the Z80, so that the game may write to the YM2612 |"},
    {"ct_unlock", 0, PLAIN, "Lets it go on. Make no other call between the two |"},
    {"ct_fade", CT_WITH_VOLUME, TAKES("int volume, int frames"),
     "Moves the volume there, a step at a time | 0 to `CT_MUTE`; frames for each step"},
    {"ct_get_volume", CT_WITH_VOLUME, "int %s(void);\n", "Tells the volume | Returns 0 to `CT_MUTE`"},
    {"ct_set_tempo", CT_WITH_TEMPO, TAKES("int tempo"),
     "Sets an FM song's speed | 32 to 128, or `CT_TEMPO_NORMAL`"},
    {"ct_mute", CT_WITH_MUTE, TAKES("int channels"),
     "Silences channels of an FM song | `CT_FM_1`, `CT_DAC`, `CT_TONE_0`, `CT_NOISE` and so on, added up"},
    {"ct_take_cue", CT_WITH_CUES, "int %s(void);\n", "Tells an FM song's last cue, once | Returns it, or 0"},
    {"ct_play_effect", HAS_EFFECTS, TAKES("int effect, int priority"),
     "Starts an effect | The effect; its priority, from 0 (highest) to 255"},
    {"ct_stop_effect", HAS_EFFECTS, TAKES("int effect"), "Ends an effect | The effect, or `CT_EVERY_EFFECT`"},
    {0}};

typedef struct {
    const char *word, *separator, *address; // formats
    const char *template;
} dialect;

static const dialect DIALECTS[CT_DIALECTS] = {
    [CT_GAS] = {"\n        .short 0x%04X", ", 0x%04X", "\n        .long %s", "megadrive/gas.s.txt"},
    [CT_ASM68K] = {"\n        dc.w $%04X", ",$%04X", "\n        dc.l %s", "megadrive/asm68k.asm.txt"},
    [CT_AS] = {"\n        dc.w $%04X", ",$%04X", "\n        dc.l %s", "megadrive/as.asm.txt"}};

static GString *constants(const md_image *image, const char *before, const char *between) {
    ct_definer d = {g_string_new(NULL), before, between};
    ct_define(d, "CT_RAM_BYTES", (int)md_symbol_value(image, "RAM_BYTES"));
    ct_define(d, "CT_BUS_FLAG", (int)md_symbol_value(image, "z_bus_flag"));
    ct_define(d, "CT_MUTE", MD_MUTE);
    ct_define(d, "CT_NORMAL_SPEED", MD_NORMAL_SPEED);
    ct_define(d, "CT_LOOP", INT8_MIN);
    ct_define(d, "CT_HOLD", INT8_MIN + 1);
    ct_define(d, "CT_SONGS", (int)image->soundtrack->songs->len);
    ct_define(d, "CT_EFFECTS", (int)image->soundtrack->effects->len);
    ct_define(d, "CT_EVERY_EFFECT", -1);
    if (image->extras & CT_WITH_TEMPO)
        ct_define(d, "CT_TEMPO_NORMAL", CT_TEMPO_NORMAL);
    static const char *const channels[] = {"CT_FM_1",   "CT_FM_2",   "CT_FM_3", "CT_FM_4",
                                           "CT_FM_5",   "CT_FM_6",   "CT_DAC",  "CT_TONE_0",
                                           "CT_TONE_1", "CT_TONE_2", "CT_NOISE"};
    for (size_t bit = 0; image->extras & CT_WITH_MUTE && bit < G_N_ELEMENTS(channels); bit++)
        ct_define(d, channels[bit], 1 << bit);
    ct_define_tracks(d, image->soundtrack, CT_LONGEST_NAME);
    return d.out;
}

static bool append_labels(GString *out, const md_image *image, size_t place) {
    size_t length = out->len;
    for (const md_symbol *symbol = image->symbols; symbol->name; symbol++)
        if (symbol->value == place && g_str_has_prefix(symbol->name, "ct_"))
            g_string_append_printf(out, "\n%s:", symbol->name);
    return out->len > length;
}

// Writes a range of the ROM as words, with the driver's labels. Its first longs are written as these
// addresses, for the game's assembler to fill in.
static GString *write_words(const md_image *image, const dialect *d, md_range range,
                            const char *const *addresses) {
    const uint8_t *rom = g_bytes_get_data(image->rom, NULL);
    GString *out = g_string_new(NULL);
    for (; *addresses; addresses++, range.from += 4)
        g_string_append_printf(out, d->address, *addresses);
    for (size_t at = range.from, column = 0; at < range.to; at += 2, column++) {
        column = range.to <= image->data.from && append_labels(out, image, at) ? 0 : column;
        g_string_append_printf(out, column % WORDS_A_LINE ? d->separator : d->word,
                               rom[at] << 8 | rom[at + 1]);
    }
    return out;
}

// Returns lines for the C preprocessor that check SGDK's setting of the mapper. GNU as alone takes them for
// comments.
static const char *sgdk_check(const md_image *image) {
    return image->has_mapper ? ct_driver_text("megadrive/sgdk-mapper.h.txt") : "";
}

// XGM2's calls, and an asset for each track. Its volumes from 0 to 100 are close to this curve.
static void append_xgm2(GString *source, const md_image *image) {
    enum { FULL_VOLUME = 100, CURVE = 20 };
    g_autoptr(GString) attenuations = g_string_new(NULL);
    for (int volume = 0; volume <= FULL_VOLUME; volume++)
        g_string_append_printf(attenuations, volume ? ", %d" : "%d",
                               (int)(CT_YM_LOUDEST * exp(-(double)volume / CURVE)));
    g_autoptr(GString) calls =
        ct_fill_template("megadrive/xgm2.s", "@ATTENUATIONS@", attenuations->str, NULL);
    g_string_append(source, calls->str);
    g_auto(GStrv) assets = ct_asset_names(image->soundtrack, "");
    for (int track = 0, songs = (int)image->streams->len; assets[track]; track++)
        g_string_append_printf(source, "        .globl %s\n%s:\n        .short %d, %d\n", assets[track],
                               assets[track], track < songs ? track : track - songs,
                               ct_soundtrack_track(image->soundtrack, track)->rate_hz);
}

static GString *write_source(const md_image *image, ct_dialect kind) {
    const dialect *d = &DIALECTS[kind];
    g_autoptr(GString) driver =
        kind == CT_GAS ? g_string_new(image->source->str)
                       : write_words(image, d, image->code, (const char *[]){"ct_ram", "ct_data", NULL});
    if (image->compat)
        append_xgm2(driver, image);
    g_autoptr(GString) data = write_words(image, d, image->data, (const char *[]){"ct_streams", NULL});
    unsigned boundary = image->has_mapper ? CT_MD_PAGE_BYTES : md_granule_bytes(image->mixer);
    g_autofree char *data_alignment = g_strdup_printf("%d", md_data_alignment(image));
    g_autofree char *alignment = g_strdup_printf("%u", boundary);
    g_autofree char *rounded_up = g_strdup_printf("(*+$%X)&$%X", boundary - 1, ~(boundary - 1));
    return ct_fill_template(d->template, "@SGDK@", sgdk_check(image), "@ALIGNMENT@", alignment,
                            "@DATA_ALIGNMENT@", data_alignment, "@ROUNDED_UP@", rounded_up, "@SECTION@",
                            image->has_mapper ? ".rodata_binf" : ".rodata", "@DATA@", data->str, "@DRIVER@",
                            driver->str, NULL);
}

static GString *write_readme(const md_image *image, ct_dialect kind, const ct_costs *costs, int has) {
    g_autoptr(GString) calls = ct_tabulate_calls(CALLS, has), table = g_string_new(NULL);
    ct_tabulate_costs(table, image->soundtrack, costs, CT_LONGEST_NAME);
    g_autofree char *sizes =
        g_strdup_printf("The driver and its data take %d bytes of ROM, the samples %d, and the variables %d "
                        "of RAM.\n`ct_update` takes at most %d cycles.",
                        costs->driver_bytes + costs->data_bytes, costs->sample_bytes, costs->ram_bytes,
                        ct_worst_cycles(costs));
    g_autofree char *slots =
        g_strdup_printf(image->settings.slots[0] == image->settings.slots[1] ? "slot %d" : "slots %d and %d",
                        image->settings.slots[0], image->settings.slots[1]);
    g_autoptr(GString) mapper = ct_fill_template("megadrive/setup-mapper.md.txt", "@SLOTS@", slots, NULL);
    return ct_fill_template(
        "megadrive/README.md.txt", "@SETUP@",
        ct_driver_text(kind == CT_GAS ? "megadrive/setup-gas.md.txt" : "megadrive/setup-dialect.md.txt"),
        "@SIZES@", sizes, "@MAPPER@", image->has_mapper ? mapper->str : "", "@CALLS@", calls->str, "@COSTS@",
        table->str, NULL);
}

static GString *write_c_header(const md_image *image, int has) {
    g_autoptr(GString) for_c = constants(image, "#define ", " "), calls = ct_declare_calls(CALLS, has);
    g_string_append(calls, "extern const signed char ct_tremolo[], ct_vibrato[];\n");
    g_auto(GStrv) assets = ct_asset_names(image->soundtrack, "");
    for (char **asset = assets; image->compat && *asset; asset++)
        g_string_append_printf(calls, "extern const unsigned char %s[4];\n", *asset);
    g_string_append(calls, sgdk_check(image));
    return ct_fill_template("cartune.h.txt", "@CALLS@", calls->str, "@CONSTANTS@", for_c->str, NULL);
}

GArray *md_make_folder(const md_image *image, ct_dialect kind, const ct_costs *costs) {
    GArray *files = ct_folder_new();
    int has = image->extras | (image->soundtrack->effects->len ? HAS_EFFECTS : 0);
    g_autoptr(GString) for_assembly =
        kind == CT_GAS ? constants(image, "        .equ ", ", ") : constants(image, "", " equ ");
    ct_folder_add(files, kind == CT_GAS ? "cartune.s" : "cartune.asm", write_source(image, kind));
    ct_folder_add(files, "cartune.inc",
                  ct_fill_template(kind == CT_GAS ? "megadrive/gas.inc.txt" : "dialect.inc.txt",
                                   "@CONSTANTS@", for_assembly->str, NULL));
    if (kind == CT_GAS)
        ct_folder_add(files, "cartune.h", write_c_header(image, has));
    ct_folder_add(files, "README.md", write_readme(image, kind, costs, has));
    ct_file streams = {g_strdup("cartune.bin"),
                       g_bytes_new_from_bytes(image->rom, image->stream_bytes.from,
                                              image->stream_bytes.to - image->stream_bytes.from)};
    return g_array_append_val(files, streams);
}
