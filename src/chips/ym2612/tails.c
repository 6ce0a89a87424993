// Follows the released notes of a song that has been put together from rows and stretches, and gives each FM
// cell the state that ym2612.h describes. Until then, a note sounds for ever and a zero cell means "stop".
#include "chips/ym2612/listener.h"

static ct_cell stop_cell(ct_soundtrack *soundtrack, const ct_cell *hints) {
    ct_ym_patch patch = ct_ym_stopping_patch();
    return (ct_cell){.flags = CT_SOUNDS,
                     .mark = hints->mark,
                     .note = hints->note,
                     .patch = ct_soundtrack_add_patch(soundtrack, (const uint8_t *)&patch, sizeof patch)};
}

// Takes the tails through some frames, and with `mends` changes their cells.
static void follow(ct_soundtrack *soundtrack, ct_song *song, int channel, ct_flow_section frames,
                   ct_ym_tails *tails, bool mends) {
    for (int frame = frames.from; frame < frames.to; frame++) {
        ct_cell *cells = ct_timeline_cell(&song->timeline, frame, 0), cell = cells[channel];
        if (!cell.flags && memcmp(tails, &(ct_ym_tails){0}, sizeof *tails) != 0)
            cell = stop_cell(soundtrack, &cell);
        ct_ym_patch patch = ct_ym_patch_of(soundtrack, &cell);
        int held = cell.unit & CT_YM_KEYS, keys = held | cell.length;
        int state = ct_ym_state(&patch, keys, ct_ym_fade(tails, &patch, keys, held, song->rate_hz));
        if (!mends)
            continue;
        cell.flags = state | (cell.flags & CT_RESTART);
        cells[channel] = state ? cell : (ct_cell){.mark = cell.mark, .note = cell.note};
        if (channel == CT_FM3 && (state != CT_SOUNDS || !(cell.unit & CT_YM_MODE)))
            memset(&cells[CT_YM_OP1], 0, (CT_YM_OPERATORS - 1) * sizeof *cells);
    }
}

static void keep_longer(ct_ym_tails *tails, const ct_ym_tails *other) {
    for (int op = 0; op < CT_YM_OPERATORS; op++)
        tails->left[op] = MAX(tails->left[op], other->left[op]);
}

// A section may follow any other, so it starts with the longest tails that any leaves.
static void settle_flow(ct_soundtrack *soundtrack, ct_song *song, int channel) {
    ct_ym_tails longest = {0};
    for (int number = 0; number < (int)song->flow->sections->len; number++) {
        ct_ym_tails tails = {0};
        follow(soundtrack, song, channel, *ct_flow_section_at(song->flow, number), &tails, false);
        keep_longer(&longest, &tails);
    }
    for (int number = 0; number < (int)song->flow->sections->len; number++) {
        ct_ym_tails tails = longest;
        follow(soundtrack, song, channel, *ct_flow_section_at(song->flow, number), &tails, true);
    }
}

static void settle_in_order(ct_soundtrack *soundtrack, ct_song *song, int channel) {
    const ct_timeline *timeline = &song->timeline;
    int frames = ct_timeline_frames(timeline);
    ct_flow_section intro = {0, timeline->loops ? timeline->loop_start : frames - 1},
                    loop = {intro.to, frames};
    ct_ym_tails tails = {0};
    follow(soundtrack, song, channel, intro, &tails, true);
    if (!timeline->loops)
        return;
    ct_ym_tails carried = tails;
    follow(soundtrack, song, channel, loop, &carried, false);
    keep_longer(&tails, &carried);
    follow(soundtrack, song, channel, loop, &tails, true);
}

void ct_ym_settle_tails(ct_soundtrack *soundtrack, ct_song *song) {
    for (int channel = 0; channel < CT_YM_FM_CHANNELS; channel++) {
        if (song->flow)
            settle_flow(soundtrack, song, channel);
        else
            settle_in_order(soundtrack, song, channel);
    }
}
