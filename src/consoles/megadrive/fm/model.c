// An effect has a part for each of its FM channels, and each part takes a channel of the music's. A part that
// ends or is stopped leaves its channel silent for a frame, and then the music has it again.
#include "consoles/megadrive/fm/verify.h"

enum { WEAKEST = 255, NO_LANE = -1 };

// The first free channel; else the last of the weakest, if that is no stronger.
static int choose_lane(const md_fm_model *model, const int *order, int count, int priority,
                       const bool *taken) {
    int chosen = NO_LANE;
    for (int rank = 0; rank < count; rank++) {
        const md_fm_slot *slot = &model->slots[order[rank]];
        if (taken[order[rank]])
            continue;
        if (!slot->effect)
            return order[rank];
        if (slot->priority >= priority) {
            priority = slot->priority;
            chosen = order[rank];
        }
    }
    return chosen;
}

void md_fm_model_play_effect(md_fm_model *model, int track, int priority, bool has_dac) {
    const md_fm_track *effect = model->fm->tracks[track];
    bool taken[MD_FM_LANES] = {[MD_DAC_LANE] = !has_dac};
    for (int i = 0; effect && i < effect->part_count; i++) {
        const md_fm_part *part = &effect->parts[i];
        int lane = part->is_fixed ? choose_lane(model, &part->lane, 1, priority, taken)
                                  : choose_lane(model, model->order, MD_FM_LANES - 1, priority, taken);
        if (lane == NO_LANE)
            continue;
        const md_score *score = &effect->score;
        taken[lane] = true;
        model->slots[lane] = (md_fm_slot){score->song,
                                          track,
                                          part->lane,
                                          0,
                                          md_part_frames(score->soundtrack, score->song, part->lane),
                                          priority,
                                          model->slots[lane].is_lent};
    }
}

void md_fm_model_stop_effect(md_fm_model *model, int track) {
    for (md_fm_slot *slot = model->slots; slot < model->slots + MD_FM_LANES; slot++)
        if (track == MD_EVERY_EFFECT || slot->number == track)
            slot->effect = NULL;
}

void md_fm_model_play_frame(md_fm_model *model, md_fm_owner owners[MD_FM_LANES]) {
    for (int lane = 0; lane < MD_FM_LANES; lane++) {
        md_fm_slot *slot = &model->slots[lane];
        if (slot->elapsed == slot->frames)
            slot->effect = NULL;
        owners[lane] = (md_fm_owner){NULL, md_lane_voice(slot->lane), slot->effect || slot->is_lent};
        slot->is_lent = slot->effect;
        if (!slot->effect)
            continue;
        const ct_timeline *timeline = &slot->effect->timeline;
        owners[lane].cells = ct_timeline_cell(timeline, ct_timeline_frame_at(timeline, slot->elapsed++), 0);
        slot->priority = MIN(slot->priority + 1, WEAKEST);
    }
}
