// Takes a soundtrack's recordings to codes: chooses the mixer and the rates, cuts the songs and effects,
// loads their samples, encodes them and joins their spans. An FM song's stream stays empty.
#include "consoles/megadrive/fm/tokens.h"
#include "consoles/megadrive/image.h"

// Drums keep to this many pages of tables, since a song copies them to the Z80 as it starts.
enum { MOST_DRUM_PAGES = 8 };

// Repeats can only be found in samples that are all in memory.
enum { MOST_BYTES_BEFORE_REPEATS = 96 << 20 };

// Only samples that are resampled take less room at a lower rate.
static const char *way_to_fewer_samples(const GArray *streams, const md_settings *settings) {
    for (guint i = 0; i < streams->len; i++)
        if (!g_array_index(streams, md_stream, i).keeps_bytes)
            return settings->verbatim ? "drop --verbatim and lower --rate, " : "lower --rate or --bits, ";
    return "";
}

static bool check_room(const md_image *image, size_t bytes, size_t most_bytes, ct_diags *diags) {
    bool can_seek_repeats = !image->settings.bpm && bytes <= MOST_BYTES_BEFORE_REPEATS;
    return bytes <= most_bytes ||
           ct_error(diags, "the songs take %.1f MB, and %s %.1f; %s%sshorten them or leave some out",
                    (double)bytes / (1 << 20),
                    most_bytes == MOST_BYTES_BEFORE_REPEATS ? "repeats can be sought in"
                                                            : "a cartridge of 32 MB has room for",
                    (double)most_bytes / (1 << 20), way_to_fewer_samples(image->streams, &image->settings),
                    can_seek_repeats ? "try --bpm, " : "");
}

static void free_stream(void *stream) {
    if (stream)
        md_stream_clear(stream);
    g_free(stream);
}

void md_clear_encoding(md_image *image) {
    g_array_set_size(image->streams, 0);
    g_clear_pointer(&image->sampled_effects, g_ptr_array_unref);
    g_clear_pointer(&image->drums, free_stream);
}

static bool choose_mixer(md_image *image, const md_quality *qualities, ct_diags *diags) {
    const ct_soundtrack *soundtrack = image->soundtrack;
    image->mixer.code_lengths = 0;
    for (int song = 0; song < (int)soundtrack->songs->len; song++) {
        bool is_recorded = md_is_recorded(ct_soundtrack_song(soundtrack, song));
        image->mixer.code_lengths |= 1 << (is_recorded ? md_code_samples_of(qualities[song].bits) : 2);
    }
    if (image->fm && image->fm->drums->len)
        image->mixer.code_lengths |= 1 << 2;
    return md_share_rate(soundtrack, &image->settings, qualities[0].rate_hz, &image->mixer, &image->round,
                         diags);
}

// Adds each song's stream to the image, and each effect's, or NULL, to `effects`. Lists those that have
// recordings in `recorded`.
static bool cut_tracks(md_image *image, const md_quality *qualities, GPtrArray *effects, GPtrArray *recorded,
                       ct_diags *diags) {
    const ct_soundtrack *soundtrack = image->soundtrack;
    int songs = (int)soundtrack->songs->len;
    g_array_set_size(image->streams, songs);
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        const ct_song *song = ct_soundtrack_track(soundtrack, track);
        md_stream *stream = track < songs ? md_stream_at(image, track) : NULL;
        if (track >= songs) {
            stream = md_is_recorded(song) ? g_new(md_stream, 1) : NULL;
            g_ptr_array_add(effects, stream);
        }
        if (stream)
            md_stream_init(stream, soundtrack, &image->settings, song, qualities[track].bits);
        if (md_is_recorded(song))
            g_ptr_array_add(recorded, stream);
        else if (stream)
            stream->round = image->round;
    }
    for (int track = 0, done = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        if (!md_is_recorded(ct_soundtrack_track(soundtrack, track)))
            continue;
        md_stream *stream = recorded->pdata[done++];
        if (!md_choose_rate(stream, qualities[track].rate_hz, image->mixer, image->round, diags) ||
            !md_cut(stream, diags))
            return false;
    }
    return true;
}

static void encode_drums(md_image *image) {
    md_stream *drums = image->drums = g_new(md_stream, 1);
    md_stream_init(drums, image->soundtrack, &image->settings, NULL, 4);
    drums->round = image->round;
    drums->rate_hz = md_rate_of_round(image->round, image->settings.region);
    for (guint i = 0; i < image->fm->drums->len; i++) {
        const md_drum *drum = &g_array_index(image->fm->drums, md_drum, i);
        md_add_drum(drums, image->soundtrack->samples->pdata[drum->sample], drum->way.rate_hz,
                    drum->way.loop_bytes);
    }
    md_encode_sounds(drums, MIN(MOST_DRUM_PAGES, md_song_table_pages(image->mixer)));
}

static size_t count_stored_bytes(const GPtrArray *streams) {
    size_t bytes = 0;
    for (guint i = 0; i < streams->len; i++)
        bytes += md_stored_bytes(streams->pdata[i]);
    return bytes;
}

bool md_encode_at(md_image *image, const md_quality *qualities, ct_diags *diags) {
    const md_settings *settings = &image->settings;
    g_autofree char *where = g_strdup(diags->where);
    g_autoptr(GPtrArray) effects = g_ptr_array_new_with_free_func(free_stream);
    g_autoptr(GPtrArray) recorded = g_ptr_array_new();
    size_t most_bytes = settings->makes_dpcm ? SIZE_MAX : MD_MOST_STREAM_BYTES;
    if (!choose_mixer(image, qualities, diags) || !cut_tracks(image, qualities, effects, recorded, diags))
        return false;
    ct_diags_set_file(diags, where);
    if (!check_room(image, count_stored_bytes(recorded),
                    settings->bpm ? MOST_BYTES_BEFORE_REPEATS : most_bytes, diags) ||
        !md_load(recorded, settings, &image->gain, diags))
        return false;
    for (guint i = 0; i < recorded->len; i++) {
        md_stream *stream = recorded->pdata[i];
        if (stream->song->is_effect)
            continue;
        md_encode_stream(stream, md_song_table_pages(image->mixer));
        if (!md_join(stream, diags))
            return false;
    }
    image->sampled_effects = md_encode_effects(effects, &image->effect_codebook);
    if (image->fm && image->fm->drums->len)
        encode_drums(image);
    ct_diags_set_file(diags, where);
    return check_room(image, count_stored_bytes(recorded), most_bytes, diags);
}

void md_report_qualities(const md_image *image, ct_costs *costs) {
    for (int song = 0; song < (int)image->streams->len; song++) {
        const md_stream *stream = md_stream_at(image, song);
        ct_song_costs *own = ct_track_costs(costs, song);
        if (!stream->blocks->len)
            continue;
        own->bits = md_code_samples_of(md_code_samples(stream));
        own->sample_rate_hz = md_named_rate_hz(stream);
        own->sample_bytes = (int)md_stored_bytes(stream);
    }
}
