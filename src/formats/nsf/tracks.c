// Each track of a batch is read into a soundtrack of its own, and they are then moved over in order. A track
// that never repeats may put the later ones in a hurry. Any that were read without knowing that are read
// again.
#include "formats/nsf/tracks.h"

#include "base/parallel.h"
#include "formats/cached.h"

// The limit on a soundtrack's length is checked as tracks are moved, so this bounds the memory beyond it.
enum { BATCH_TRACKS = 16 };

typedef struct {
    ct_soundtrack soundtrack;
    ct_diags diags;
    int64_t endless_cycles; // that it has added
    bool has_run, is_read;
} result;

typedef struct {
    const ct_input *input;
    ct_nsf_track_reader *read;
    const void *context;
    int64_t hurry_cycles;
    int first_track, count;
    result results[BATCH_TRACKS];
} batch;

static bool is_in_hurry(const batch *b) {
    return b->input->options->work->endless_cycles > b->hurry_cycles;
}

// Returns false to keep the later tracks from starting, as they may be of no use.
static bool read_alone(void *context, int number, G_GNUC_UNUSED ct_diags *diags) {
    batch *b = context;
    result *own = &b->results[number];
    ct_import_options options = *b->input->options;
    ct_import_work work = *options.work;
    options.work = &work;
    ct_input alone = *b->input;
    alone.soundtrack = &own->soundtrack;
    alone.options = &options;
    alone.diags = &own->diags;
    ct_progress_report(options.progress, "playing", b->first_track + number, b->count);
    own->has_run = true;
    own->is_read = b->read(&alone, b->first_track + number, b->context);
    own->endless_cycles = work.endless_cycles - b->input->options->work->endless_cycles;
    return own->is_read && (!own->endless_cycles || is_in_hurry(b));
}

static bool take(const ct_input *input, result *own) {
    if (!ct_import_check_ticks(input->soundtrack, input->diags))
        return false;
    ct_diags_append(input->diags, &own->diags);
    input->options->work->endless_cycles += own->endless_cycles;
    return own->is_read && ct_move_tracks(input->soundtrack, &own->soundtrack, input->diags);
}

// Moves `first_track` past the tracks that it has taken, of which there is at least one.
static bool read_batch(batch *b, int tracks) {
    const ct_input *input = b->input;
    for (result *own = b->results; own < b->results + tracks; own++) {
        *own = (result){0};
        ct_soundtrack_init(&own->soundtrack);
        ct_soundtrack_adopt(&own->soundtrack, input->soundtrack->region, input->soundtrack->rate_hz,
                            (ct_credits){0});
        ct_diags_init(&own->diags);
        ct_diags_set_file(&own->diags, input->diags->where);
    }
    ct_run_jobs(tracks, read_alone, b, NULL);
    bool was_in_hurry = is_in_hurry(b), fine = true;
    for (result *own = b->results; own < b->results + tracks; own++) {
        if (!fine || !own->has_run || is_in_hurry(b) != was_in_hurry)
            break;
        fine = take(input, own);
        b->first_track++;
    }
    for (result *own = b->results; own < b->results + tracks; own++) {
        ct_soundtrack_clear(&own->soundtrack);
        ct_diags_clear(&own->diags);
    }
    return fine;
}

bool ct_nsf_read_tracks(const ct_input *input, int count, ct_nsf_track_reader *read, const void *context,
                        int64_t hurry_cycles) {
    int only = input->options->track, end = only ? only : count;
    batch b = {input, read, context, hurry_cycles, .first_track = only ? only - 1 : 0, .count = count};
    while (b.first_track < end)
        if (!read_batch(&b, MIN(end - b.first_track, BATCH_TRACKS)))
            return false;
    return true;
}
