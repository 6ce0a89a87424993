// The file is read into a soundtrack of its own, which is what the cache keeps. Its tracks are then moved
// over, in the same way whether they were read or fetched. An entry is only ever read by the program that
// stored it, so its structs are kept as they lie in memory, and their pointers are set again.
#include "formats/cached.h"

#include "base/cache.h"
#include "formats/exporter.h"

// ---- Storing ----

static void put_array(GByteArray *out, const GArray *array, size_t item_bytes) {
    ct_put_block(out, array->data, array->len * item_bytes);
}

static void put_song(GByteArray *out, const ct_song *song) {
    g_assert(!song->flow); // only a score has one
    ct_put_number(out, song->chip_count, 1);
    for (int number = 0; number < song->chip_count; number++) {
        const ct_song_chip *chip = song->chips[number];
        ct_put_text(out, chip->kind->key);
        ct_put_block(out, chip, sizeof *chip);
        ct_put_block(out, chip->settings, chip->kind->settings_bytes);
    }
    ct_put_block(out, song, sizeof *song);
    ct_put_text(out, song->name);
    ct_put_text(out, song->file);
    ct_put_text(out, song->engine);
    ct_put_number(out, song->features->len, 4);
    for (guint i = 0; i < song->features->len; i++)
        ct_put_text(out, song->features->pdata[i]);
    put_array(out, song->timeline.cells, sizeof(ct_cell));
    put_array(out, song->timeline.positions, sizeof(ct_position));
    put_array(out, song->cues, sizeof(ct_cue));
}

static void put_list(GByteArray *out, const GPtrArray *list) {
    ct_put_number(out, list->len, 4);
    for (guint i = 0; i < list->len; i++)
        ct_put_block(out, g_bytes_get_data(list->pdata[i], NULL), g_bytes_get_size(list->pdata[i]));
}

static void put_soundtrack(GByteArray *out, const ct_soundtrack *soundtrack) {
    ct_put_number(out, soundtrack->region, 1);
    ct_put_number(out, soundtrack->rate_hz, 4);
    ct_put_text(out, soundtrack->title);
    ct_put_text(out, soundtrack->author);
    ct_put_text(out, soundtrack->copyright);
    ct_put_text(out, soundtrack->console);
    put_list(out, soundtrack->samples);
    put_list(out, soundtrack->patches);
    ct_put_number(out, ct_soundtrack_tracks(soundtrack), 4);
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++)
        put_song(out, ct_soundtrack_track(soundtrack, track));
}

// ---- Fetching ----

static void take_into(ct_reader *in, void *place) {
    ct_reader block = ct_take_block(in);
    if (block.size)
        memcpy(place, block.bytes, block.size);
}

static void take_array(ct_reader *in, GArray *array) {
    ct_reader block = ct_take_block(in);
    g_array_append_vals(array, block.bytes, block.size / g_array_get_element_size(array));
}

// Returns a new song with the chips.
static ct_song *take_chips(ct_reader *in) {
    ct_song *song = NULL;
    for (int left = ct_read_u8(in); left > 0; left--) {
        const char *key = ct_take_text(in);
        const ct_chip *const *kind = CT_CHIPS;
        while (!g_str_equal((*kind)->key, key))
            kind++;
        if (song)
            ct_song_add_chip(song, *kind);
        else
            song = ct_song_new(*kind);
        ct_song_chip *chip = song->chips[song->chip_count - 1];
        void *settings = chip->settings;
        take_into(in, chip);
        take_into(in, settings);
        chip->kind = *kind;
        chip->settings = settings;
    }
    return song;
}

static ct_song *take_song(ct_reader *in) {
    ct_song *song = take_chips(in);
    g_assert(song);
    ct_song made = *song;
    take_into(in, song);
    memcpy(song->chips, made.chips, sizeof made.chips);
    memcpy(song->voices, made.voices, sizeof made.voices);
    song->features = made.features;
    song->timeline.cells = made.timeline.cells;
    song->timeline.positions = made.timeline.positions;
    song->cues = made.cues;
    song->name = g_strdup(ct_take_text(in));
    song->file = g_strdup(ct_take_text(in));
    song->engine = g_intern_string(ct_take_text(in));
    for (int left = ct_read_s32le(in); left > 0; left--)
        g_ptr_array_add(song->features, g_strdup(ct_take_text(in)));
    take_array(in, song->timeline.cells);
    take_array(in, song->timeline.positions);
    take_array(in, song->cues);
    return song;
}

static void take_list(ct_reader *in, ct_soundtrack *soundtrack,
                      int (*add)(ct_soundtrack *, const uint8_t *, size_t)) {
    for (int left = ct_read_s32le(in); left > 0; left--) {
        ct_reader item = ct_take_block(in);
        add(soundtrack, item.bytes, item.size);
    }
}

static void take_soundtrack(ct_reader *in, ct_soundtrack *soundtrack) {
    ct_region region = ct_read_u8(in);
    int rate_hz = ct_read_s32le(in);
    ct_credits credits;
    credits.title = ct_take_text(in);
    credits.author = ct_take_text(in);
    credits.copyright = ct_take_text(in);
    ct_soundtrack_adopt(soundtrack, region, rate_hz, credits);
    soundtrack->console = g_intern_string(ct_take_text(in));
    take_list(in, soundtrack, ct_soundtrack_add_sample);
    take_list(in, soundtrack, ct_soundtrack_add_patch);
    for (int left = ct_read_s32le(in); left > 0; left--) {
        ct_song *song = take_song(in);
        g_ptr_array_add(song->is_effect ? soundtrack->effects : soundtrack->songs, song);
    }
}

// ---- Importing ----

char *ct_import_options_as_text(const ct_import_options *o) {
    return g_strdup_printf("%d %d %d %d %d %d %d %d %d %a %s %" G_GINT64_FORMAT, o->track, o->engine,
                           o->region, o->region_is_own, o->speed, o->tempo, o->as_effects, o->plays_once,
                           o->with_keys, o->wanted_seconds, o->drop_expansion ? o->drop_expansion : "",
                           (gint64)o->work->endless_cycles);
}

// `version` is that of the format's tracker, or "".
static ct_key *key_of(const ct_input *input, const char *version) {
    g_autofree char *options = ct_import_options_as_text(input->options);
    ct_key *key = ct_key_new("import");
    ct_key_add(key, input->content.bytes, input->content.size);
    ct_key_add_text(key, "%s", input->file);
    ct_key_add_text(key, "%s", version);
    ct_key_add_text(key, "%s", options);
    return key;
}

static bool read_or_fetch(const ct_file_format *format, const ct_input *input, const char *version) {
    ct_import_work *work = input->options->work, before = *work, added = {0};
    g_autoptr(ct_key) key = key_of(input, version);
    g_autoptr(GBytes) entry = ct_cache_fetch(key);
    if (entry) {
        ct_reader in = ct_reader_of(entry);
        take_soundtrack(&in, input->soundtrack);
        ct_take_messages(&in, input->diags);
        take_into(&in, &added);
        work->endless_cycles += added.endless_cycles;
        return ct_import_count_bytes(input->options, added.bytes, input->diags);
    }
    guint first_message = input->diags->list->len;
    if (!format->read(input))
        return false;
    if (!ct_cache_is_open())
        return true;
    added = (ct_import_work){.bytes = work->bytes - before.bytes,
                             .endless_cycles = work->endless_cycles - before.endless_cycles};
    g_autoptr(GByteArray) out = g_byte_array_new();
    put_soundtrack(out, input->soundtrack);
    ct_put_messages(out, input->diags, first_message);
    ct_put_block(out, &added, sizeof added);
    ct_cache_store(key, out->data, out->len);
    return true;
}

bool ct_move_tracks(ct_soundtrack *to, ct_soundtrack *from, ct_diags *diags) {
    ct_soundtrack_adopt(to, from->region, from->rate_hz,
                        (ct_credits){from->title, from->author, from->copyright});
    if (!to->console)
        to->console = from->console;
    while (ct_soundtrack_tracks(from)) {
        const ct_song *song = ct_soundtrack_track(from, 0);
        if (!ct_import_has_room(to, ct_first_chip(song), song->is_effect, song->name, diags))
            return false;
        ct_soundtrack_move(to, song->is_effect ? to->effects : to->songs, from, 0);
        if (!ct_import_check_samples(to, song, diags))
            return false;
        if (to->patches->len > CT_MAX_PATCHES)
            return ct_error(
                diags, "%s \"%s\" takes the soundtrack past %d different patches and waves; build it apart",
                ct_song_kind(song), song->name, CT_MAX_PATCHES - 1);
    }
    return true;
}

bool ct_read_through_cache(const ct_file_format *format, const ct_input *input) {
    const ct_project_host *host = &input->options->host;
    if (format->exporter && !host->export)
        return ct_error(input->diags, "%s cannot be run from here; export %s", format->exporter->name,
                        format->exporter->exported);
    g_autofree char *version =
        format->exporter ? host->find_exporter(host->context, format->exporter, input->diags) : g_strdup("");
    g_auto(ct_soundtrack) own = {0};
    ct_soundtrack_init(&own);
    ct_input alone = *input;
    alone.soundtrack = &own;
    return version && read_or_fetch(format, &alone, version) &&
           ct_move_tracks(input->soundtrack, &own, input->diags);
}
