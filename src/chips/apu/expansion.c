// The table of the NES's expansion chips. See expansion.h.
#include "chips/apu/expansion.h"

#include "chips/fds/fds.h"
#include "chips/mmc5/mmc5.h"
#include "chips/n163/n163.h"
#include "chips/s5b/s5b.h"
#include "chips/vrc6/vrc6.h"
#include "chips/vrc7/vrc7.h"
#include "formats/dropping.h"

const ct_chip *const CT_EXPANSIONS[] = {&ct_vrc6_chip, &ct_vrc7_chip, &ct_fds_chip,
                                        &ct_mmc5_chip, &ct_n163_chip, &ct_s5b_chip};

int ct_song_expansions(const ct_song *song) {
    int chips = 0;
    for (int bit = 0; bit < CT_EXPANSION_CHIPS; bit++)
        if (ct_song_find_chip(song, CT_EXPANSIONS[bit]))
            chips |= 1 << bit;
    return chips;
}

int ct_soundtrack_expansions(const ct_soundtrack *soundtrack) {
    int chips = 0;
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++)
        chips |= ct_song_expansions(ct_soundtrack_track(soundtrack, track));
    return chips;
}

char *ct_name_expansions(int chips) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (int bit = 0; bit < CT_EXPANSION_CHIPS; bit++)
        if (chips >> bit & 1)
            g_ptr_array_add(names, (void *)CT_EXPANSIONS[bit]->name);
    return ct_join_words(names, " and ");
}

void ct_song_add_expansions(ct_song *song, int chips) {
    static void (*const tune_equally[CT_EXPANSION_CHIPS])(ct_song *) = {
        ct_vrc6_tune_equally, ct_vrc7_tune_equally, ct_fds_tune_equally,
        ct_mmc5_tune_equally, ct_n163_tune_equally, ct_s5b_tune_equally};
    for (int bit = 0; bit < CT_EXPANSION_CHIPS; bit++)
        if (chips >> bit & 1 && ct_song_add_chip(song, CT_EXPANSIONS[bit]))
            tune_equally[bit](song);
}

int ct_keep_expansions(int chips, const ct_import_options *options, ct_diags *diags) {
    int dropped = 0;
    for (int bit = 0; bit < CT_EXPANSION_CHIPS; bit++)
        if (ct_import_drops(options, CT_EXPANSIONS[bit]))
            dropped |= chips & 1 << bit;
    g_autofree char *names = ct_name_expansions(dropped);
    if (dropped)
        ct_warn_of_dropping(diags, names);
    return chips & ~dropped & CT_ALL_EXPANSIONS;
}
