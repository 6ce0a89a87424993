// The table of formats, and the choice of one for a file. A signature counts first, so that a misnamed file
// still opens; then the suffix, for raw formats and recordings; and then each format's own look at the
// content, in the table's order.
#include "formats/format.h"

#include "base/files.h"
#include "formats/cached.h"
#include "formats/dropping.h"
#include "song/loop.h"

#include <math.h>

extern const ct_file_format ct_famitracker_format, ct_tune_format, ct_tiatracker_format, ct_recording_format,
    ct_dpcm_format, ct_vgm_format, ct_nsf_format, ct_psglib_format, ct_afx_format, ct_afb_format,
    ct_tfx_format, ct_furnace_format, ct_famistudio_format;

const ct_file_format *const CT_FORMATS[] = {&ct_famitracker_format, &ct_furnace_format,
                                            &ct_famistudio_format,  &ct_tune_format,
                                            &ct_tiatracker_format,  &ct_recording_format,
                                            &ct_dpcm_format,        &ct_vgm_format,
                                            &ct_nsf_format,         &ct_psglib_format,
                                            &ct_afx_format,         &ct_afb_format,
                                            &ct_tfx_format,         NULL};

// A raw format's data may start with a shorter signature by chance, such as gzip's two bytes.
enum { SURE_SIGNATURE_BYTES = 4 };

const ct_file_format *ct_format_by_suffix(const char *file) {
    for (const ct_file_format *const *format = CT_FORMATS; *format; format++)
        for (const char *const *suffix = (*format)->suffixes; *suffix; suffix++)
            if (ct_has_suffix(file, *suffix))
                return *format;
    return NULL;
}

size_t ct_signature_bytes(const ct_file_format *format, ct_reader content) {
    for (const char *const *signature = format->signatures; *signature; signature++)
        if (ct_accept(&content, *signature))
            return strlen(*signature);
    return 0;
}

bool ct_import_takes_region(const char *file) {
    const ct_file_format *format = ct_format_by_suffix(file);
    return format && format->takes_region;
}

char *ct_list_region_formats(bool by_suffix) {
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (const ct_file_format *const *format = CT_FORMATS; *format; format++)
        if ((*format)->takes_region)
            g_ptr_array_add(words, (void *)(by_suffix ? (*format)->suffixes[0] : (*format)->name));
    return ct_join_words(words, by_suffix ? " and " : " or ");
}

static const ct_file_format *find_by_signature_or_suffix(const ct_input *input) {
    const ct_file_format *named = ct_format_by_suffix(input->file);
    bool is_raw = named && !named->signatures[0] && !named->recognise;
    size_t least_bytes = is_raw ? SURE_SIGNATURE_BYTES : 1;
    for (const ct_file_format *const *format = CT_FORMATS; *format; format++)
        if (ct_signature_bytes(*format, input->content) >= least_bytes)
            return *format;
    return is_raw || (named && named->is_streamed) ? named : NULL;
}

static const ct_file_format *find_by_content(const ct_input *input, bool only_streamed) {
    for (const ct_file_format *const *format = CT_FORMATS; *format; format++)
        if ((*format)->recognise && (!only_streamed || (*format)->is_streamed) &&
            (*format)->recognise(input->file, input->content))
            return *format;
    return NULL;
}

static bool fail_as_unknown(ct_diags *diags) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const ct_file_format *const *format = CT_FORMATS; *format; format++)
        if ((*format)->name)
            g_ptr_array_add(names, (void *)(*format)->name);
    g_autofree char *list = ct_join_words(names, " or ");
    return ct_error(diags, "unknown kind of file; give %s; from another tracker, export a VGM", list);
}

const ct_file_format *ct_format_of(const char *file, ct_reader content) {
    ct_input input = {.file = file, content};
    const ct_file_format *format = find_by_signature_or_suffix(&input);
    return format ? format : find_by_content(&input, false);
}

bool ct_read_as(const ct_file_format *format, const ct_input *input) {
    return format->is_slow ? ct_read_through_cache(format, input) : format->read(input);
}

static bool read_as(const ct_file_format *format, const ct_input *input) {
    if ((input->options->speed || input->options->tempo) && !format->takes_speed)
        return ct_error(input->diags, "only a FamiTracker module takes speed= or tempo=; change this file "
                                      "where it was made, or build with --with tempo");
    ct_read_hook hook = input->options->hook;
    return hook.read ? hook.read(hook.context, format, input) : ct_read_as(format, input);
}

static bool read_input(const ct_input *input) {
    ct_reader in = input->content;
    ct_diags *diags = input->diags;
    if (!in.size)
        return ct_error(diags, "the file is empty; save or export the song again");
    const ct_file_format *format = find_by_signature_or_suffix(input);
    if (!format && in.size > CT_MAX_INPUT_BYTES)
        format = find_by_content(input, true);
    if (format && format->is_streamed)
        return read_as(format, input);
    if (in.size > CT_MAX_INPUT_BYTES)
        return ct_error(diags,
                        "the file is larger than %d MB, more than any song; check that it is the right one",
                        CT_MAX_INPUT_BYTES >> 20);
    if (!ct_import_count_bytes(input->options, in.size, diags))
        return false;
    if (!format && (ct_accept(&in, "\xFF\xFE") || ct_accept(&in, "\xFE\xFF")))
        return ct_error(diags, "this is UTF-16 text; save it as UTF-8");
    if (!format)
        format = find_by_content(input, false);
    return format ? read_as(format, input) : fail_as_unknown(diags);
}

// Applies a region that was given for this one file. Of several, the last counts.
static void take_file_region(ct_import_options *options, const char *file) {
    for (guint i = 0; options->file_regions && i < options->file_regions->len; i++) {
        ct_file_region given = g_array_index(options->file_regions, ct_file_region, i);
        if (ct_is_same_path(given.file, file)) {
            options->region = given.region;
            options->region_is_own = true;
        }
    }
}

// Lengthens the list's looping tracks from `first` on to `seconds`, with more passes of their loops.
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
    ct_reader in = {.bytes = g_bytes_get_data(content, NULL), .size = g_bytes_get_size(content)};
    ct_import_work work = {0};
    ct_import_options counted = *options;
    counted.work = options->work ? options->work : &work;
    take_file_region(&counted, file);
    guint songs = soundtrack->songs->len, effects = soundtrack->effects->len;
    if (!read_input(&(ct_input){soundtrack, file, in, &counted, .diags = diags}))
        return false;
    ct_drop_chips(soundtrack->songs, songs, options, diags);
    ct_drop_chips(soundtrack->effects, effects, options, diags);
    if (ct_soundtrack_tracks(soundtrack) &&
        ct_soundtrack_track(soundtrack, 0)->rate_hz == soundtrack->rate_hz)
        soundtrack->tick_us = ct_soundtrack_track(soundtrack, 0)->tick_us;
    return reach_wanted_length(soundtrack, soundtrack->songs, songs, options->wanted_seconds, diags) &&
           reach_wanted_length(soundtrack, soundtrack->effects, effects, options->wanted_seconds, diags) &&
           ct_import_check_ticks(soundtrack, diags);
}
