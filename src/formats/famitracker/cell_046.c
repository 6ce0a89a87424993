// What a cell does by FamiTracker 0.4.6's rules: effects, then volume, then instrument, then note.
#include "formats/famitracker/player.h"

// Returns the channel's instrument, or NULL if the module has no such instrument for its chip.
static const ft_instrument *select_instrument(const ft_player *player, ft_channel *channel,
                                              const ft_cell *cell) {
    if (cell->instrument < FT_NO_INSTRUMENT && cell->note != FT_CUT && cell->note != FT_RELEASE)
        channel->instrument = cell->instrument;
    if (channel->instrument == FT_NO_INSTRUMENT)
        channel->instrument = 0; // the one selected in the editor after loading
    const ft_instrument *instrument = &player->module->instruments[channel->instrument];
    return instrument->chip == channel->kind->instruments ? instrument : NULL;
}

static void apply_to_dpcm(ft_player *player, ft_channel *channel, const ft_cell *cell) {
    ft_dpcm_begin_cell(channel);
    for (int column = 0; column < FT_MAX_EFFECTS; column++)
        ft_dpcm_apply_effect(player, channel, cell->effects[column]);
    const ft_instrument *instrument = select_instrument(player, channel, cell);
    ft_cut_or_release(channel, cell->note);
    if (ft_is_pitched(cell->note)) {
        channel->released = false;
        channel->gate |= instrument && ft_dpcm_play_key(player, channel, instrument, cell->note);
    }
}

static void start_note(const ft_player *player, ft_channel *channel, int note) {
    if (channel->kind == &ft_vrc7)
        ft_vrc7_start_note(player, channel, note);
    else
        ft_head_for(channel, ft_note_period(player, channel, channel->number == CT_NOISE ? note & 15 : note),
                    true);
    ft_gate_on(channel, note);
    if (channel->number <= CT_TRIANGLE)
        channel->arpeggio_step = 0;
}

// Exx is a volume on the 2A03, and with a note on the MMC5.
static void apply_volume_effect(ft_channel *channel, const ft_cell *cell) {
    const ft_effect *volume = ft_last_effect(cell, "E");
    bool is_2a03 = channel->number < CT_APU_CHANNELS;
    if (!volume || (!is_2a03 && channel->kind != &ft_mmc5_pulse))
        return;
    if (ft_is_pitched(cell->note) || (is_2a03 && cell->note == FT_NO_NOTE))
        channel->sequence_volume = volume->value;
}

static void apply_instrument_and_note(ft_player *player, ft_channel *channel, const ft_cell *cell) {
    int previous = channel->instrument;
    const ft_instrument *instrument = select_instrument(player, channel, cell);
    bool pitched = ft_is_pitched(cell->note), changed = channel->instrument != previous;
    if (pitched || changed) {
        if (!instrument)
            return;
        // The FDS's sequences change only with a note.
        if (pitched || channel->kind != &ft_fds)
            ft_load_sequences(channel, instrument, !pitched);
        if (channel->kind->load)
            channel->kind->load(player, channel, instrument, changed, pitched);
    }
    if (pitched) {
        ft_restart_sequences(channel);
        start_note(player, channel, cell->note);
        channel->sequence_volume = channel->opening_volume;
    }
    ft_cut_or_release(channel, cell->note);
    ft_apply_sweep(channel, cell);
    apply_volume_effect(channel, cell);
}

// A new note ends an earlier slide, and one in its own cell starts again from it. On the VRC7, a cut or a
// release ends one too, and this is where every slide starts.
static void restart_slide(const ft_player *player, ft_channel *channel, const ft_cell *cell) {
    bool is_vrc7 = channel->kind == &ft_vrc7;
    bool ends =
        ft_is_slide(channel->glide) && (is_vrc7 ? cell->note != FT_NO_NOTE : ft_is_pitched(cell->note));
    if (ends)
        channel->glide = 0;
    const ft_effect *slide = ft_last_effect(cell, "QR");
    if (slide && (ends || is_vrc7))
        ft_start_slide(player, channel, *slide);
}

void ft_apply_cell_046(ft_player *player, ft_channel *channel, ft_cell cell) {
    if (cell.note >= FT_ECHO)
        cell.note = FT_NO_NOTE;
    if (cell.note != FT_NO_NOTE)
        channel->cut_wait = 0;
    if (channel->number == CT_DPCM) {
        apply_to_dpcm(player, channel, &cell);
        return;
    }
    for (int column = 0; column < FT_MAX_EFFECTS; column++)
        if (!ft_apply_own_effect(player, channel, cell.effects[column]))
            ft_apply_shared_effect(player, channel, cell.effects[column]);
    if (ft_cell_sweep(channel, &cell))
        channel->written_period = FT_NO_PERIOD;
    if (cell.volume != FT_NO_VOLUME)
        channel->volume = cell.volume << FT_VOLUME_SHIFT;
    apply_instrument_and_note(player, channel, &cell);
    restart_slide(player, channel, &cell);
    if (channel->kind->end_cell)
        channel->kind->end_cell(player, channel, &cell);
}
