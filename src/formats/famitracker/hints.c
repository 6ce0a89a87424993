// Tells the packer what the tracker knows and the registers do not: each chip's table of notes, which note a
// cell plays, and where notes start.
#include "formats/famitracker/player.h"

#include "chips/s5b/s5b.h"

// The VRC7 sounds an octave below the notes in its patterns, and its scale has them as they sound.
enum { VRC7_DROP = 12 };

// The pitch that a cell has for one of the chip's notes, or `usual` if the tracker has no such note.
static int32_t pitch_of(const ft_player *player, const ct_chip *chip, int note, int32_t usual) {
    if (chip == &ct_vrc7_chip) {
        int written = note + VRC7_DROP;
        return written < FT_NOTES
                   ? (written / 12 << CT_VRC7_NUMBER_BITS) + player->scales[FT_VRC7_SCALE][written]
                   : usual;
    }
    if (chip == &ct_n163_chip)
        return player->scales[FT_N163_SCALE][note] << FT_N163_PITCH_SHIFT;
    if (chip == &ct_fds_chip)
        return player->scales[FT_FDS_SCALE][note];
    return player->scales[chip == &ct_s5b_chip ? FT_5B_SCALE : ft_2a03_scale(player->module)][note];
}

void ft_give_scales(const ft_player *player, ct_song *song) {
    if (ct_song_find_chip(song, &ct_n163_chip))
        ct_n163_tune_for(song, player->module->n163_channels);
    float stretch = player->dn ? exp2f((float)-player->module->tuning_cents / 1200) : 1;
    for (int number = 0; number < song->chip_count; number++) {
        ct_song_chip *chip = song->chips[number];
        for (int note = 0; note < FT_NOTES; note++) {
            chip->scale[note] = pitch_of(player, chip->kind, note, chip->scale[note]);
            chip->wave_clocks[note] = number ? chip->wave_clocks[note] * stretch : player->wave_clocks[note];
        }
    }
}

void ft_give_hints(const ft_player *player, const ct_song *song, ct_cell *cells) {
    for (int number = 0; number < player->module->channels; number++) {
        const ft_channel *channel = &player->channels[number];
        if (!channel->kind)
            continue;
        const ct_song_chip *chip = ct_song_find_chip(song, ft_column_chip(player->module->columns[number]));
        ct_cell *cell = &cells[chip->first_voice + channel->index];
        int note = channel->note - (channel->kind == &ft_vrc7 ? VRC7_DROP : 0);
        cell->mark = channel->mark;
        cell->note = CLAMP(note, 0, FT_NOTES - 1);
        if (channel->kind == &ft_fds)
            cells[chip->first_voice + CT_FDS_MODULATOR].mark = channel->mark;
    }
}
