// Turns a span's frames into the records of the player of frames. docs/sms/format.md specifies the bytes.
//
// A record has only what the chip does not hold already. So this keeps track of what that is known to hold,
// and forgets it wherever the song can be entered from elsewhere. A record's fields come in a fixed order,
// and the driver takes a code that breaks that order for the start of the next record. That is why the usual
// wait can be left out between most records.
#include "consoles/sms/plan/by_frames.h"

enum { UNKNOWN = -1, WITH_HIGH_BYTE = 0x10 };

// The order in which the driver looks for a record's fields.
enum { EVENTS, PERIODS, NOISE, LEVELS, WAIT = LEVELS + CT_PSG_CHANNELS };

typedef struct {
    ct_sms_record record;
    int first, last; // of its fields
} draft;

// What the chip is known to have.
typedef struct {
    int periods[CT_PSG_TONES], noise, stereo;
} chip_state;

static void put(draft *d, int field, int byte) {
    d->first = d->record.size ? d->first : field;
    d->last = field;
    d->record.bytes[d->record.size++] = byte;
}

static void put_events(draft *d, const ct_sms_image *image, chip_state *known, const ct_cell *cells,
                       int cue) {
    if (cue) {
        put(d, EVENTS, CT_FRAMES_CUE);
        put(d, EVENTS, cue);
    }
    if (image->songs_have_stereo && known->stereo != cells[CT_PSG_STEREO].level) {
        put(d, EVENTS, CT_FRAMES_STEREO);
        known->stereo = cells[CT_PSG_STEREO].level;
        put(d, EVENTS, ~known->stereo);
    }
}

static void put_periods(draft *d, chip_state *known, const ct_cell *cells) {
    for (int voice = 0; voice < CT_PSG_TONES; voice++) {
        int period = ct_sms_wanted_period(cells, voice), *last = &known->periods[voice];
        if (period < 0 || period == *last)
            continue;
        bool both = *last == UNKNOWN || period >> 4 != *last >> 4;
        put(d, PERIODS,
            CT_FRAMES_PERIODS + (voice << CT_PSG_CHANNEL_SHIFT) + (both ? WITH_HIGH_BYTE : 0) +
                (period & 15));
        if (both)
            put(d, PERIODS, period >> 4);
        *last = period;
    }
}

// While the music's noise is silent, an effect may change the register.
static void put_noise(draft *d, const ct_sms_image *image, chip_state *known, const ct_cell *noise) {
    if (noise->level && (noise->unit != known->noise || noise->flags & CT_RESTART))
        put(d, NOISE, ct_sms_noise_code(noise));
    if (noise->level)
        known->noise = noise->unit;
    else if (image->has_mixer)
        known->noise = UNKNOWN;
}

// A level is written if it differs from that of any frame that can come before. Returns a bit for each
// channel whose level is.
static int put_levels(draft *d, const ct_sms_image *image, int track, int frame) {
    const ct_timeline *timeline = &ct_soundtrack_song(image->soundtrack, track)->timeline;
    const ct_joins *joins = &image->joins[track];
    bool may_repeat = image->has_psglib && !frame && !timeline->loops;
    int channels = 0, last = ct_whole_span(image->soundtrack, track).to - 1;
    for (int voice = 0; voice < CT_PSG_CHANNELS; voice++) {
        int level = ct_timeline_cell(timeline, frame, voice)->level;
        bool differs = may_repeat && ct_timeline_cell(timeline, last, voice)->level != level;
        for (int number = 0; number < ct_joins_count(joins, frame); number++)
            differs |=
                ct_cell_or_silence(timeline, ct_joins_before(joins, frame, number), voice)->level != level;
        if (differs) {
            put(d, LEVELS + voice, CT_FRAMES_LEVELS + (voice << 4) + CT_PSG_LOUDEST - level);
            channels |= 1 << voice;
        }
    }
    return channels;
}

// `next` is the first field of the record that follows.
static void finish(GArray *records, draft d, int wait, int next) {
    d.record.wait = wait;
    d.record.writes = d.last != EVENTS;
    d.record.is_open = next > d.last || (next == PERIODS && d.last == PERIODS);
    g_array_append_val(records, d.record);
}

int ct_sms_list_records(const ct_sms_image *image, ct_span span, GArray *records, GArray *frames) {
    const ct_timeline *timeline = &ct_sms_span_song(image, span)->timeline;
    chip_state known = {0};
    draft open = {0};
    int start = 0, channels = 0;
    for (int frame = 0; frame < span.to - span.from; frame++) {
        const ct_cell *cells = ct_timeline_cell(timeline, span.from + frame, 0);
        bool joins = !frame || frame == ct_sms_span_loop(image, span);
        draft d = {.first = WAIT};
        if (joins)
            known = (chip_state){{UNKNOWN, UNKNOWN, UNKNOWN}, UNKNOWN, UNKNOWN};
        put_events(&d, image, &known, cells, ct_sms_span_cue(image, span, frame));
        put_periods(&d, &known, cells);
        put_noise(&d, image, &known, &cells[CT_PSG_NOISE]);
        channels |= put_levels(&d, image, span.track, span.from + frame);
        channels |= cells[CT_PSG_NOISE].level ? 1 << CT_PSG_NOISE : 0;
        if (!d.record.size && !joins && frame - start < CT_MAX_DURATION)
            continue;
        if (frame)
            finish(records, open, frame - start, d.first);
        open = d;
        start = frame;
        g_array_append_val(frames, frame);
    }
    finish(records, open, span.to - span.from - start, EVENTS);
    return channels;
}
