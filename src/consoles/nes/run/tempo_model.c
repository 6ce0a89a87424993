// See tempo_model.h.
#include "consoles/nes/run/tempo_model.h"

#include "consoles/nes/lower/speeds.h"

enum { MOST_TICKS = 2 };

void ct_tempo_model_play(ct_tempo_model *model, const ct_song *song) {
    int speed = ct_nes_own_speed(song, 0);
    *model = (ct_tempo_model){model->tempo, speed, speed, CT_TEMPO_NORMAL / 2, speed / 2, .is_new = true};
}

int ct_tempo_model_update(ct_tempo_model *model) {
    if (model->is_new)
        model->speed = model->own_speed;
    model->is_new = false;
    if (model->tempo == CT_TEMPO_NORMAL && model->speed == model->own_speed)
        return 1;

    model->tempo_phase += model->tempo;
    int ticks = model->tempo_phase / CT_TEMPO_NORMAL;
    model->tempo_phase %= CT_TEMPO_NORMAL;

    model->speed_phase += ticks * model->own_speed;
    ticks = model->speed_phase / model->speed;
    model->speed_phase = ticks > MOST_TICKS ? 0 : model->speed_phase % model->speed;
    return MIN(ticks, MOST_TICKS);
}

void ct_tempo_model_tick(ct_tempo_model *model, const ct_song *song, int frame) {
    int speed = ct_nes_new_speed(song, frame);
    if (speed)
        model->speed = model->own_speed = speed;
}
