// Chooses which patches to store. A tracker's macros make many that differ in a register or two, and those
// are cheaper to reach by changing just these.
#include "consoles/megadrive/fm/tokens.h"

#include <math.h>

enum { STORED_BYTES = MD_PATCH_BYTES - CT_YM_OPERATORS, REGISTER_TOKEN_BYTES = 3 };
// Bounds the time that the search for the nearest takes.
enum { MOST_STORED = 4096 };

typedef struct {
    int number;
    int loads;   // how often a channel changes to it
    int changed; // registers, over all those times
} usage;

static md_patch in_chip_order(ct_ym_patch patch) {
    md_patch out = {{[MD_ALGORITHM] = patch.algorithm, [MD_DEPTHS] = patch.depths}};
    for (int op = 0; op < CT_YM_OPERATORS; op++)
        for (int byte = 0; byte < CT_YM_OPERATOR_BYTES; byte++)
            out.bytes[(ct_ym_operator_address(0, op, byte) - CT_YM_OPERATOR_REGISTERS) / 4] =
                patch.operators[op][byte];
    return out;
}

static int distance(const md_patch *a, const md_patch *b) {
    int count = 0;
    for (int place = 0; place < MD_PATCH_BYTES; place++)
        count += !md_is_ssg(place) && a->bytes[place] != b->bytes[place];
    return count;
}

static void count_loads(md_patches *patches, usage *usages, const ct_soundtrack *soundtrack,
                        const ct_song *song) {
    for (int channel = 0; channel < CT_YM_FM_CHANNELS; channel++) {
        for (int frame = 0, last = -1; frame < ct_timeline_frames(&song->timeline); frame++) {
            const ct_cell *cell = ct_timeline_cell(&song->timeline, frame, channel);
            if (!cell->flags || cell->patch == last)
                continue;
            md_patch *patch = &patches->all[cell->patch];
            if (!usages[cell->patch].loads++)
                *patch = in_chip_order(ct_ym_patch_of(soundtrack, cell));
            usages[cell->patch].number = cell->patch;
            usages[cell->patch].changed += last < 0 ? STORED_BYTES : distance(patch, &patches->all[last]);
            last = cell->patch;
        }
    }
}

// Returns -1 if none is stored. Sets `*least` to the distance.
static int find_nearest(const md_patches *patches, const md_patch *patch, int *least) {
    int nearest = -1;
    *least = MD_PATCH_BYTES;
    for (int i = 0; i < (int)patches->stored->len && *least; i++) {
        int apart = distance(patch, &g_array_index(patches->stored, md_patch, i));
        if (apart < *least) {
            *least = apart;
            nearest = i;
        }
    }
    return nearest;
}

static int most_changed_first(const void *a, const void *b) {
    const usage *x = a, *y = b;
    return x->changed != y->changed ? y->changed - x->changed : x->number - y->number;
}

// Phrases repeat most loads for nothing, so only about the square root of them is written out.
static bool pays(const usage *use, int from_nearest) {
    double registers = MIN(from_nearest, (double)use->changed / use->loads);
    return registers > 1 && REGISTER_TOKEN_BYTES * registers * sqrt(use->loads) > STORED_BYTES;
}

void md_patches_init(md_patches *patches, const ct_soundtrack *soundtrack) {
    guint count = soundtrack->patches->len;
    *patches = (md_patches){CT_ARRAY_OF(md_patch), g_new0(md_patch, count), g_new0(int, count)};
    g_autofree usage *usages = g_new0(usage, count);
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++)
        if (ct_ym_is_in(ct_soundtrack_track(soundtrack, track)))
            count_loads(patches, usages, soundtrack, ct_soundtrack_track(soundtrack, track));
    qsort(usages, count, sizeof *usages, most_changed_first);
    int apart;
    for (guint i = 0; i < count && usages[i].changed && patches->stored->len < MOST_STORED; i++) {
        const md_patch *patch = &patches->all[usages[i].number];
        if (find_nearest(patches, patch, &apart) < 0 || pays(&usages[i], apart))
            g_array_append_vals(patches->stored, patch, 1);
    }
    for (guint i = 0; i < count; i++)
        if (usages[i].loads)
            patches->nearest[usages[i].number] =
                find_nearest(patches, &patches->all[usages[i].number], &apart);
}

void md_patches_clear(md_patches *patches) {
    g_clear_pointer(&patches->stored, g_array_unref);
    g_clear_pointer(&patches->all, g_free);
    g_clear_pointer(&patches->nearest, g_free);
}

void md_write_patches(GByteArray *out, const md_patches *patches) {
    for (guint i = 0; i < patches->stored->len; i++) {
        const uint8_t *bytes = g_array_index(patches->stored, md_patch, i).bytes;
        g_byte_array_append(out, bytes, MD_LEVEL_ROW);
        g_byte_array_append(out, bytes + MD_LEVEL_ROW + CT_YM_OPERATORS,
                            MD_SSG_ROW - MD_LEVEL_ROW - CT_YM_OPERATORS);
        g_byte_array_append(out, (uint8_t[]){bytes[MD_DEPTHS], bytes[MD_ALGORITHM]}, 2);
        g_byte_array_append(out, bytes + MD_LEVEL_ROW, CT_YM_OPERATORS);
    }
}
