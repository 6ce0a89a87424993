// Shares the songs out among players. Songs that share a player save its code and what they have in common,
// until they overflow its codes, the two pages in which calls nest, or its page of envelopes. So each song
// starts as a group of its own, and groups are merged, from the smallest up, while a quick packing says that
// this pays.
#include "consoles/atari/plan/choice.h"

#include "base/parallel.h"

// How many of the next larger groups a group is tried with.
enum { PARTNERS = 3 };

static void free_group(void *pointer) {
    ct_tia_group *group = pointer;
    g_ptr_array_unref(group->soundtrack.songs);
    ct_tia_runs_clear(&group->runs);
    g_clear_pointer(&group->packings.list, g_array_unref);
    g_clear_pointer(&group->candidates, g_ptr_array_unref);
    g_free(group);
}

// Takes ownership of `songs`. Returns NULL after an error.
static ct_tia_group *new_group(ct_tia_groups *groups, GPtrArray *songs, int first_song, ct_diags *diags) {
    ct_tia_group *group = g_new(ct_tia_group, 1);
    *group = (ct_tia_group){*groups->soundtrack, first_song, .estimate = G_MAXINT};
    group->soundtrack.songs = songs;
    group->packings = (ct_tia_packings){&group->runs, .spares_ram = group->soundtrack.effects->len};
    g_ptr_array_add(groups->made, group);
    return ct_tia_runs_init(&group->runs, &group->soundtrack, groups->extras, diags) ? group : NULL;
}

void ct_tia_pack_group(ct_tia_group *group, ct_progress progress) {
    if (!group->packings.list)
        ct_tia_pack_music(&group->packings, group->is_merged ? &group->style : NULL, progress);
}

static void estimate(ct_tia_group *group, ct_tia_envelope_style style) {
    int bytes = ct_tia_estimate_music(&group->runs, style);
    group->style = style;
    group->estimate = bytes == G_MAXINT ? G_MAXINT : bytes + CT_TIA_PLAYER_BYTES;
}

static int smaller_first(const void *a, const void *b) {
    int x = (*(ct_tia_group *const *)a)->estimate, y = (*(ct_tia_group *const *)b)->estimate;
    return (x > y) - (x < y);
}

static int earlier_first(const void *a, const void *b) {
    return (*(ct_tia_group *const *)a)->first_song - (*(ct_tia_group *const *)b)->first_song;
}

static ct_tia_group *merge(ct_tia_groups *groups, const ct_tia_group *small, const ct_tia_group *large) {
    GPtrArray *all = groups->soundtrack->songs, *few = small->soundtrack.songs,
              *more = large->soundtrack.songs;
    if (few->len + more->len == all->len)
        return groups->whole;
    GPtrArray *songs = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        if (g_ptr_array_find(few, all->pdata[i], NULL) || g_ptr_array_find(more, all->pdata[i], NULL))
            g_ptr_array_add(songs, all->pdata[i]);
    ct_tia_group *merged = new_group(groups, songs, MIN(small->first_song, large->first_song), NULL);
    merged->is_merged = true;
    estimate(merged, large->style);
    return merged;
}

// Finds the group in `open` with which `small` saves most, and replaces it by the two together. Returns false
// if none saves.
static bool merge_with_best(ct_tia_groups *groups, const ct_tia_group *small, GPtrArray *open) {
    ct_tia_group *best = NULL;
    guint partner = 0;
    int64_t most_saved = 0;
    for (guint i = 0; i < MIN(open->len, PARTNERS); i++) {
        const ct_tia_group *large = open->pdata[i];
        ct_tia_group *merged = merge(groups, small, large);
        int64_t saved = (int64_t)small->estimate + large->estimate - merged->estimate;
        if (merged->estimate < G_MAXINT && saved > most_saved) {
            best = merged;
            partner = i;
            most_saved = saved;
        }
    }
    if (best)
        open->pdata[partner] = best;
    return best;
}

static int64_t sum_estimates(const GPtrArray *groups) {
    int64_t bytes = 0;
    for (guint i = 0; i < groups->len; i++)
        bytes += ((const ct_tia_group *)groups->pdata[i])->estimate;
    return bytes;
}

static GPtrArray *group_songs(ct_tia_groups *groups) {
    g_autoptr(GPtrArray) open = g_ptr_array_copy(groups->apart, NULL, NULL);
    g_ptr_array_sort(open, smaller_first);
    ct_tia_group *whole = groups->whole;
    estimate(whole, ((ct_tia_group *)open->pdata[open->len - 1])->style);
    // Where the data does not grow at all, a second player could only add its code.
    bool grows = whole->estimate > sum_estimates(open) - (int64_t)(open->len - 1) * CT_TIA_PLAYER_BYTES;
    GPtrArray *chosen = g_ptr_array_new();
    while (grows && open->len) {
        g_ptr_array_sort(open, smaller_first);
        ct_tia_group *small = g_ptr_array_remove_index(open, 0);
        if (!merge_with_best(groups, small, open))
            g_ptr_array_add(chosen, small);
    }
    if (!grows || (whole->estimate < G_MAXINT && whole->estimate <= sum_estimates(chosen))) {
        g_ptr_array_set_size(chosen, 0);
        g_ptr_array_add(chosen, whole);
    }
    g_ptr_array_sort(chosen, earlier_first);
    return chosen;
}

typedef struct {
    const GPtrArray *apart;
    ct_progress progress;
} song_jobs;

static bool pack_song(void *context, int song, G_GNUC_UNUSED ct_diags *diags) {
    const song_jobs *jobs = context;
    ct_tia_group *group = jobs->apart->pdata[song];
    ct_progress_report(jobs->progress, "packing", song, (int)jobs->apart->len);
    ct_tia_pack_group(group, (ct_progress){0});
    estimate(group, group->packings.style);
    return true;
}

// Only the whole can have too many sections, so its parts need no `diags`.
bool ct_tia_groups_init(ct_tia_groups *groups, const ct_soundtrack *soundtrack,
                        const ct_build_options *options, ct_diags *diags) {
    int songs = (int)soundtrack->songs->len;
    *groups = (ct_tia_groups){soundtrack, options->extras, g_ptr_array_new_with_free_func(free_group),
                              .apart = g_ptr_array_new()};
    groups->whole = new_group(groups, g_ptr_array_ref(soundtrack->songs), 0, diags);
    for (int song = 0; groups->whole && songs > 1 && song < songs; song++) {
        GPtrArray *alone = g_ptr_array_new();
        g_ptr_array_add(alone, soundtrack->songs->pdata[song]);
        g_ptr_array_add(groups->apart, new_group(groups, alone, song, NULL));
    }
    ct_run_jobs((int)groups->apart->len, pack_song, &(song_jobs){groups->apart, options->progress}, NULL);
    if (groups->apart->len)
        groups->likeliest = group_songs(groups);
    return groups->whole;
}

void ct_tia_groups_clear(ct_tia_groups *groups) {
    g_clear_pointer(&groups->made, g_ptr_array_unref);
    g_clear_pointer(&groups->apart, g_ptr_array_unref);
    g_clear_pointer(&groups->likeliest, g_ptr_array_unref);
}
