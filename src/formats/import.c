#include "formats/import.h"

#include "formats/audio/recording.h"
#include "formats/ayfx/ayfx.h"
#include "formats/famitracker/convert.h"
#include "formats/nsf/nsf.h"
#include "formats/psglib/psglib.h"
#include "formats/tiatracker/atari_json.h"
#include "formats/tracks.h"
#include "formats/tune/read/tune.h"
#include "formats/vgm/vgm.h"
#include "song/loop.h"

#include <math.h>

static bool import_module(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                          const ct_import_options *options, ct_diags *diags) {
    g_autoptr(ft_module) module = ft_module_new();
    return (ft_is_binary(in) ? ft_read_binary : ft_read_text)(module, in, diags) &&
           ft_convert(soundtrack, module, file, options, diags);
}

typedef bool (*importer)(ct_soundtrack *, const char *, ct_reader, const ct_import_options *, ct_diags *);

// For the kinds that have no signature. A short one, such as gzip's, may be their data.
static importer importer_by_ending(const char *file, ct_reader in) {
    static const struct {
        const char *ending;
        importer import;
    } kinds[] = {{".psg", ct_import_psglib},
                 {".afx", ct_import_afx},
                 {".afb", ct_import_afb},
                 {".tfx", ct_import_tfx}};
    if (ft_is_binary(in) || ct_is_nsf(in) || ct_accept(&in, "Vgm "))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (ct_import_is_named(file, kinds[i].ending))
            return kinds[i].import;
    return NULL;
}

static bool import_any(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                       const ct_import_options *options, ct_diags *diags) {
    if (!in.size)
        return ct_error(diags, "the file is empty; save or export the song again");
    bool is_module_or_log =
        ft_is_binary(in) || ct_is_nsf(in) || (ct_is_vgm(in) && !ct_import_is_named(file, ".dpcm"));
    if (!is_module_or_log &&
        (ct_is_named_as_recording(file) || (in.size > CT_MAX_INPUT_BYTES && ct_is_recording(file))))
        return ct_import_recording(soundtrack, file, in, options, diags);
    if (in.size > CT_MAX_INPUT_BYTES)
        return ct_error(diags,
                        "the file is larger than %d MB, more than any song; check that it is the right one",
                        CT_MAX_INPUT_BYTES >> 20);
    if (!ct_import_count_bytes(options, in.size, diags))
        return false;
    if (importer_by_ending(file, in))
        return importer_by_ending(file, in)(soundtrack, file, in, options, diags);
    if (ct_accept(&in, "\xFF\xFE") || ct_accept(&in, "\xFE\xFF"))
        return ct_error(diags, "this is UTF-16 text; save it as UTF-8");

    if (ft_is_binary(in))
        return import_module(soundtrack, file, in, options, diags);
    if (ct_is_vgm(in))
        return ct_import_vgm(soundtrack, file, in, options, diags);
    if (ct_is_nsf(in))
        return ct_import_nsf(soundtrack, file, in, options, diags);
    if (ct_is_tune(file, in))
        return ct_import_tune(soundtrack, file, in, options, diags);
    if (ct_is_atari_json(file, in))
        return ct_import_atari_json(soundtrack, file, in, options, diags);
    if (ft_is_text(in))
        return import_module(soundtrack, file, in, options, diags);
    if (ct_is_recording(file))
        return ct_import_recording(soundtrack, file, in, options, diags);
    return ct_error(diags, "unknown kind of file; give a FamiTracker module (.ftm, .0cc, .dnm) or its text "
                           "export, a .tune, a .ttt, atari-sound-editor's JSON, a recording, a VGM, an NSF, "
                           "a .psg, an .afx, an .afb or a .tfx; from another tracker, export a VGM");
}

bool ct_import_takes_region(const char *file) {
    return ct_import_is_named(file, ".psg") || ct_import_is_named(file, ".tfx");
}

bool ct_is_same_path(const char *a, const char *b) {
    g_autofree char *first = g_canonicalize_filename(a, NULL), *second = g_canonicalize_filename(b, NULL);
    return g_str_equal(first, second);
}

// The last that is given for the file counts.
static void take_file_region(ct_import_options *options, const char *file) {
    for (guint i = 0; options->file_regions && i < options->file_regions->len; i++) {
        ct_file_region given = g_array_index(options->file_regions, ct_file_region, i);
        if (ct_is_same_path(given.file, file)) {
            options->region = given.region;
            options->region_is_own = true;
        }
    }
}

// Plays on through the loops of the tracks from `first` on.
static bool reach_wanted_length(ct_soundtrack *soundtrack, GPtrArray *list, guint first, double seconds,
                                ct_diags *diags) {
    for (guint i = first; i < list->len && seconds > 0; i++) {
        ct_song *song = list->pdata[i];
        if (song->timeline.loops && !song->flow && !ct_first_chip(song)->plays_clips)
            ct_song_extend(song, (int)ceil(seconds * ct_song_exact_hz(song)));
        if (!ct_import_check_ticks(soundtrack, diags))
            return false;
    }
    return true;
}

bool ct_import(ct_soundtrack *soundtrack, const char *file, GBytes *content, const ct_import_options *options,
               ct_diags *diags) {
    ct_diags_set_file(diags, file);
    ct_reader in = {0};
    in.bytes = g_bytes_get_data(content, &in.size);
    ct_import_work work = {0};
    ct_import_options counted = *options;
    counted.work = options->work ? options->work : &work;
    take_file_region(&counted, file);
    guint songs = soundtrack->songs->len, effects = soundtrack->effects->len;
    if (!import_any(soundtrack, file, in, &counted, diags))
        return false;
    if (ct_soundtrack_tracks(soundtrack) &&
        ct_soundtrack_track(soundtrack, 0)->rate_hz == soundtrack->rate_hz)
        soundtrack->tick_us = ct_soundtrack_track(soundtrack, 0)->tick_us;
    return reach_wanted_length(soundtrack, soundtrack->songs, songs, options->wanted_seconds, diags) &&
           reach_wanted_length(soundtrack, soundtrack->effects, effects, options->wanted_seconds, diags) &&
           ct_import_check_ticks(soundtrack, diags);
}
