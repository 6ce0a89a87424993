// Imports a song of Furnace's or DefleMask's, by having Furnace export it: as text, for its chips, its
// subsongs and its rows; and then each subsong as a VGM, for its sound.
#include "formats/format.h"

#include "base/cache.h"
#include "chips/mmc5/mmc5.h"
#include "chips/n163/n163.h"
#include "chips/vrc6/vrc6.h"
#include "formats/dropping.h"
#include "formats/exporter.h"
#include "formats/furnace/listing.h"
#include "song/loop.h"

#include <math.h>

extern const ct_file_format ct_vgm_format;

// Where a VGM's header has its length and that of its loop, in samples.
enum { VGM_LENGTH_AT = 0x18, VGM_LOOP_LENGTH_AT = 0x20, VGM_SAMPLE_HZ = 44100 };
// The rows' timing is believed if it gives those lengths to within so many ticks.
enum { TOLERATED_TICKS = 3 };

static const ct_exporter FURNACE = {
    "Furnace",
    "CARTUNE_FURNACE",
    {"furnace"},
    "-version",
    "a VGM",
    {"$ProgramFiles/Furnace/furnace.exe", "$LOCALAPPDATA/Programs/Furnace/furnace.exe",
     "$USERPROFILE/furnace/furnace.exe", "/Applications/Furnace.app/Contents/MacOS/furnace",
     "/opt/furnace/furnace", "$HOME/furnace/furnace", "/usr/games/furnace"}};

// ---- Chips ----

// Those that cartune's consoles have. The VGM's reader judges the ones that a VGM carries.
static const struct {
    int id, channels;
    bool is_in_vgm;
    const ct_chip *chip; // that --drop-expansion can name, for one that is not
} KNOWN_CHIPS[] = {
    {0x04, 4, true, NULL}, // the SN76489
    {0x08, 5, true, NULL}, // the 2A03
    {0x11, 3, true, NULL}, // the AY-3-8910, which stands for the 5B
    {0x14, 6, true, NULL}, // the YM2612, and then its four other forms
    {0x34, 9, true, NULL},           {0x50, 7, true, NULL},           {0x51, 11, true, NULL},
    {0x59, 10, true, NULL},          {0x1C, 9, true, NULL}, // the YM2413, and then with drums
    {0x3B, 11, true, NULL},          {0x1D, 1, true, NULL}, // the FDS
    {0x30, 6, true, NULL},                                  // the VRC7
    {0x15, 2, false, NULL},                                 // the TIA
    {0x1B, 3, false, &ct_vrc6_chip}, {0x1E, 3, false, &ct_mmc5_chip}, {0x1F, 8, false, &ct_n163_chip}};

// Returns -1 if it is not among those.
static int find_chip(int id) {
    for (int known = 0; known < (int)G_N_ELEMENTS(KNOWN_CHIPS); known++)
        if (KNOWN_CHIPS[known].id == id)
            return known;
    return -1;
}

static bool has_notes(const ct_furnace_listing *listing, int first, int end) {
    for (int channel = first; channel < MIN(end, CT_FURNACE_CHANNELS); channel++)
        if (listing->has_notes[channel])
            return true;
    return false;
}

// Furnace leaves a chip that a VGM cannot hold out of it without a word.
static bool check_chips(const ct_furnace_listing *listing, const ct_import_options *options,
                        ct_diags *diags) {
    g_autoptr(GPtrArray) refused = g_ptr_array_new(), dropped = g_ptr_array_new();
    bool knows_channels = true; // of the chips so far
    int first = 0;
    for (guint number = 0; number < listing->chips->len; number++) {
        const ct_furnace_chip *chip = &g_array_index(listing->chips, ct_furnace_chip, number);
        int known = find_chip(chip->id);
        knows_channels &= known >= 0;
        int end = knows_channels ? first + KNOWN_CHIPS[known].channels : CT_FURNACE_CHANNELS;
        if ((known < 0 || !KNOWN_CHIPS[known].is_in_vgm) && has_notes(listing, first, end))
            g_ptr_array_add(ct_import_drops(options, known < 0 ? NULL : KNOWN_CHIPS[known].chip) ? dropped
                                                                                                 : refused,
                            chip->name);
        if (knows_channels)
            first = end;
    }
    g_autofree char *names = ct_join_words(refused->len ? refused : dropped, " and ");
    if (refused->len)
        return ct_error(diags,
                        "the song plays on %s, whose sound Furnace cannot export for cartune; move those "
                        "notes to another chip, or build the rest with --drop-expansion",
                        names);
    if (dropped->len)
        ct_warn_of_dropping(diags, names);
    return true;
}

// ---- Rows ----

static double read_seconds(ct_reader vgm, size_t offset) {
    ct_seek(&vgm, offset);
    return (double)(uint32_t)ct_read_s32le(&vgm) / VGM_SAMPLE_HZ;
}

static double step_seconds(const ct_furnace_pass *pass, int step) {
    return g_array_index(pass->steps, ct_furnace_step, step).seconds;
}

// A song that stops does so somewhere in its last row.
static bool fits_vgm(const ct_furnace_pass *pass, ct_reader vgm, double tick_seconds) {
    double tolerance = TOLERATED_TICKS * tick_seconds;
    if (pass->loop_step >= 0)
        return fabs(pass->seconds - step_seconds(pass, pass->loop_step) -
                    read_seconds(vgm, VGM_LOOP_LENGTH_AT)) <= tolerance;
    double length = read_seconds(vgm, VGM_LENGTH_AT);
    return pass->steps->len && length >= step_seconds(pass, (int)pass->steps->len - 1) - tolerance &&
           length <= pass->seconds + tolerance;
}

static void set_positions(ct_song *song, const ct_furnace_pass *pass) {
    double passed = 0; // the length of the earlier passes through the loop
    int step = 0, last = (int)pass->steps->len - 1;
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++) {
        double seconds = (frame + 0.5) / ct_song_exact_hz(song);
        while (pass->loop_step >= 0 && seconds - passed >= pass->seconds) {
            passed += pass->seconds - step_seconds(pass, pass->loop_step);
            step = pass->loop_step;
        }
        while (step < last && step_seconds(pass, step + 1) <= seconds - passed)
            step++;
        const ct_furnace_step *played = &g_array_index(pass->steps, ct_furnace_step, step);
        g_array_index(song->timeline.positions, ct_position, frame) =
            (ct_position){played->order, .row = played->row};
    }
    song->from_tracker = song->from_log = true;
}

// Moves the frame in which a song falls silent up to that time.
static void end_at(ct_song *song, double seconds) {
    ct_timeline *timeline = &song->timeline;
    int frames = (int)lround(seconds * ct_song_exact_hz(song)), last = ct_timeline_frames(timeline) - 1;
    if (frames >= last)
        return;
    memcpy(ct_timeline_cell(timeline, frames, 0), ct_timeline_cell(timeline, last, 0),
           timeline->voices * sizeof(ct_cell));
    ct_song_truncate(song, frames + 1);
}

// A VGM of a song that loops runs on for a little into the second pass, which a track that plays once must
// lose.
static void follow_rows(ct_song *song, const ct_furnace_subsong *subsong, ct_reader vgm, bool plays_once) {
    ct_furnace_pass pass = ct_furnace_walk(subsong);
    bool fits = fits_vgm(&pass, vgm, 1 / subsong->rate_hz);
    if (plays_once && pass.loop_step == 0 && read_seconds(vgm, VGM_LOOP_LENGTH_AT) > 0)
        end_at(song, read_seconds(vgm, VGM_LOOP_LENGTH_AT));
    else if (plays_once && pass.loop_step > 0 && fits)
        end_at(song, pass.seconds);
    if (fits)
        set_positions(song, &pass);
    g_array_unref(pass.steps);
}

// ---- Exporting ----

// `subsong` counts from 0.
static GBytes *export(const ct_input *input, const char *option, const char *output, int subsong) {
    const ct_project_host *host = &input->options->host;
    g_autofree char *number = g_strdup_printf("%d", subsong);
    const char *name = ct_has_suffix(input->file, ".dmf") ? "song.dmf" : "song.fur";
    ct_export request = {&FURNACE,
                         input->content,
                         name,
                         output,
                         {"-loglevel", "error", "-noreport", "-subsong", number, option, output, name}};
    return host->export(host->context, &request, input->diags);
}

// A song's only subsong seldom has a name of its own.
static char *name_subsong(const ct_furnace_listing *listing, int number, const char *file) {
    const char *name = g_array_index(listing->subsongs, ct_furnace_subsong, number).name;
    if (*name)
        return g_strdup(name);
    if (listing->subsongs->len > 1)
        return g_strdup_printf("Track %d", number + 1);
    return *listing->title ? g_strdup(listing->title) : ct_import_title_of(file);
}

static bool import_subsong(const ct_input *input, const ct_furnace_listing *listing, int number) {
    g_autoptr(GBytes) vgm = export(input, "-vgmout", "song.vgm", number);
    g_autofree char *title = name_subsong(listing, number, input->file);
    ct_import_options options = *input->options;
    options.track = 0;
    ct_input exported = {input->soundtrack, input->file,  vgm ? ct_reader_of(vgm) : (ct_reader){0},
                         &options,          input->diags, title};
    if (!vgm || !ct_vgm_format.read(&exported))
        return false;
    GPtrArray *list = options.as_effects ? input->soundtrack->effects : input->soundtrack->songs;
    ct_song *song = list->pdata[list->len - 1];
    song->track = number + 1;
    song->engine = FURNACE.name;
    follow_rows(song, &g_array_index(listing->subsongs, ct_furnace_subsong, number), exported.content,
                !song->timeline.loops);
    return true;
}

static bool read_song(const ct_input *input) {
    g_autoptr(GBytes) text = export(input, "-txtout", "song.txt", 0);
    if (!text)
        return false;
    g_auto(ct_furnace_listing) listing = {0};
    if (!ct_furnace_read_listing(&listing, ct_reader_of(text)))
        return ct_error(input->diags, "this Furnace lists songs in a way that cartune does not know; use "
                                      "version 0.6.8, or export a VGM");
    if (!check_chips(&listing, input->options, input->diags) ||
        !ct_import_has_track(input->options, (int)listing.subsongs->len, input->diags))
        return false;
    for (int number = 0; number < (int)listing.subsongs->len; number++) {
        ct_progress_report(input->options->progress, "exporting", number, (int)listing.subsongs->len);
        if (ct_input_wants_track(input, number + 1) && !import_subsong(input, &listing, number))
            return false;
    }
    ct_set_text(&input->soundtrack->title, listing.title);
    ct_set_text(&input->soundtrack->author, listing.author ? listing.author : "");
    return true;
}

// The files are usually compressed, and then have no signature.
static bool recognise(const char *file, G_GNUC_UNUSED ct_reader content) {
    return ct_has_suffix(file, ".fur") || ct_has_suffix(file, ".dmf");
}

const ct_file_format ct_furnace_format = {"a Furnace or DefleMask song",
                                          {".fur", ".dmf"},
                                          {"-Furnace module-", ".DelekDefleMask."},
                                          recognise,
                                          read_song,
                                          .exporter = &FURNACE,
                                          .is_slow = true};
