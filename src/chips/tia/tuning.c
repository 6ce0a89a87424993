// The TIA divides its clock by 1 to 32, so most notes come out many cents off. How far depends on the tuning,
// and a song uses few notes, so another tuning often suits it much better. This finds each note's nearest
// pitch, and tries every tuning, a cent apart, to offer the best.
#include "chips/tia/tia.h"

#include <math.h>

enum { QUARTER_TONE = 50, HALF_OCTAVE = 600, FINE_CENTS = 5, LISTED_NOTES = 8 };

// A note that a song plays on one tone.
typedef struct {
    int note, tone;
    int frames, first_frame;
    double cents;
} use;

typedef struct {
    int tuning;
    double mean, worst; // errors in cents; the first is the root of the mean square, by time
    bool playable;      // no note is beyond its tone's pitches
} fit;

static double cents_off(ct_region region, int tuning, int note, int tone, int pitch) {
    return 1200 * log2(ct_tia_hz(region, tone, pitch) * CT_TIA_TUNING_PARTS / tuning) -
           100 * (note - CT_TIA_A4);
}

ct_tia_tuned_note ct_tia_nearest(ct_region region, int tuning, int note, int tone) {
    static const int pure[] = {CT_TIA_SQUARE, CT_TIA_LEAD, CT_TIA_BASS, CT_TIA_DEEP};
    ct_tia_tuned_note best = {.cents = G_MAXINT};
    for (size_t i = 0; i < (tone == CT_TIA_PURE ? G_N_ELEMENTS(pure) : 1); i++) {
        int own = tone == CT_TIA_PURE ? pure[i] : tone;
        double divider = exp2(cents_off(region, tuning, note, own, 0) / 1200);
        for (int above = 0; above < 2; above++) {
            int pitch = CLAMP((int)divider + above, 1, CT_TIA_PITCHES) - 1;
            double cents = cents_off(region, tuning, note, own, pitch);
            // Two tones can have the very same frequency, and then the first wins on any machine.
            if (fabs(cents) < fabs(best.cents) - 1e-6)
                best = (ct_tia_tuned_note){own, pitch, cents};
        }
    }
    return best;
}

bool ct_tia_in_range(ct_region region, int tuning, int note, int tone) {
    return tone == CT_TIA_PURE ||
           (ct_tia_pattern_steps(tone) > 1 && cents_off(region, tuning, note, tone, 0) > -QUARTER_TONE &&
            cents_off(region, tuning, note, tone, CT_TIA_PITCHES - 1) < QUARTER_TONE);
}

// Lists the notes that the cells are meant to be (ct_tia_intent), and clears that from them.
static GArray *take_uses(const ct_timeline *timeline) {
    GArray *uses = g_array_new(false, false, sizeof(use));
    int numbers[CT_SCALE_NOTES][CT_TIA_PURE + 1] = {{0}};
    for (guint i = 0; i < timeline->cells->len; i++) {
        ct_cell *cell = &g_array_index(timeline->cells, ct_cell, i);
        if (!cell->length)
            continue;
        use found = {cell->length / 2 - 1, cell->length % 2 ? CT_TIA_PURE : cell->unit, 0,
                     (int)i / timeline->voices, 0};
        int *number = &numbers[found.note][found.tone];
        if (!*number)
            *number = (int)g_array_append_val(uses, found)->len;
        g_array_index(uses, use, *number - 1).frames++;
        cell->length = 0;
    }
    return uses;
}

// Also sets each use's `cents`.
static fit measure(GArray *uses, ct_region region, int tuning) {
    fit f = {tuning, 0, 0, true};
    double frames = 0;
    for (use *u = &g_array_index(uses, use, 0); u < &g_array_index(uses, use, uses->len); u++) {
        u->cents = ct_tia_nearest(region, tuning, u->note, u->tone).cents;
        f.playable &= ct_tia_in_range(region, tuning, u->note, u->tone);
        f.mean += u->cents * u->cents * u->frames;
        f.worst = MAX(f.worst, fabs(u->cents));
        frames += u->frames;
    }
    f.mean = sqrt(f.mean / frames);
    return f;
}

// The nearer of two tunings wins unless the other is clearly better.
static fit best_within(GArray *uses, ct_region region, int cents) {
    fit best = measure(uses, region, CT_TIA_USUAL_TUNING);
    for (int away = 1; away <= cents; away++) {
        for (int side = -1; side <= 1; side += 2) {
            fit f = measure(uses, region, (int)lround(CT_TIA_USUAL_TUNING * exp2(side * away / 1200.0)));
            best = f.playable && f.mean < best.mean - 0.05 ? f : best;
        }
    }
    return best;
}

static int worst_first(const void *a, const void *b) {
    double x = fabs(((const use *)a)->cents), y = fabs(((const use *)b)->cents);
    return (x < y) - (x > y);
}

static char *describe(const char *lead, fit f) {
    return g_strdup_printf("%s\"tuning %d.%d\" gives %.0f on average and %.0f at worst", lead,
                           f.tuning / CT_TIA_TUNING_PARTS, f.tuning % CT_TIA_TUNING_PARTS, f.mean, f.worst);
}

static char *offer(GArray *uses, ct_region region) {
    fit near = best_within(uses, region, QUARTER_TONE), far = best_within(uses, region, HALF_OCTAVE);
    g_autofree char *in_key = describe("in its key, ", near), *anywhere = describe("; in any key, ", far);
    return g_strconcat(in_key, far.mean > near.mean - 1 ? "" : anywhere, NULL);
}

void ct_tia_report_tuning(ct_song *song, int tuning, bool is_chosen, ct_diags *diags) {
    g_autoptr(GArray) uses = take_uses(&song->timeline);
    if (!uses->len)
        return;
    char *advice = offer(uses, song->region);
    fit own = measure(uses, song->region, tuning);
    g_array_sort(uses, worst_first);
    g_autoptr(GString) listed = g_string_new(NULL);
    for (guint i = 0; i < uses->len; i++) {
        const use *u = &g_array_index(uses, use, i);
        char *entry =
            g_strdup_printf("%s %+ld%s", ct_note_name(u->note).text, lround(u->cents), i ? "" : " cents");
        g_ptr_array_add(song->features, entry);
        if (i < LISTED_NOTES)
            g_string_append_printf(listed, "%s%s", i ? ", " : "", entry);
    }
    g_ptr_array_add(song->features, advice);
    g_autofree char *where = ct_song_describe_frame(song, g_array_index(uses, use, 0).first_frame);
    if (!is_chosen && own.worst > FINE_CENTS)
        ct_warn_at(diags, ct_place_of(song, g_array_index(uses, use, 0).first_frame), "tuning",
                   "%s: with A-4 at 440 Hz the notes are %.0f cents off on average (%s%s); %s", where,
                   own.mean, listed->str, uses->len > LISTED_NOTES ? ", ..." : "", advice);
}
