// What a cell does by FamiTracker 0.4.6's rules: effects, then volume, then instrument, then note.
#include "formats/famitracker/player.h"

// Returns the channel's instrument, or NULL if the module has no such 2A03 instrument.
static const ft_instrument *select_instrument(const ft_player *player, ft_channel *channel,
                                              const ft_cell *cell) {
    if (cell->instrument < FT_NO_INSTRUMENT && cell->note != FT_CUT && cell->note != FT_RELEASE)
        channel->instrument = cell->instrument;
    if (channel->instrument == FT_NO_INSTRUMENT)
        channel->instrument = 0; // the one selected in the editor after loading
    const ft_instrument *instrument = &player->module->instruments[channel->instrument];
    return instrument->chip == FT_2A03 ? instrument : NULL;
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
    bool noise = channel->number == CT_NOISE;
    ft_head_for(channel, ft_note_period(player, channel, noise ? note & 15 : note), true);
    ft_gate_on(channel, note);
    channel->sequence_volume = 15;
    if (!noise)
        channel->arpeggio_step = 0;
}

static void apply_instrument_and_note(ft_player *player, ft_channel *channel, const ft_cell *cell) {
    int previous = channel->instrument;
    const ft_instrument *instrument = select_instrument(player, channel, cell);
    bool pitched = ft_is_pitched(cell->note);
    if (pitched || channel->instrument != previous) {
        if (!instrument)
            return;
        ft_load_sequences(channel, instrument, !pitched);
    }
    if (pitched) {
        ft_restart_sequences(channel);
        start_note(player, channel, cell->note);
    }
    ft_cut_or_release(channel, cell->note);
    ft_apply_sweep(channel, cell);
    const ft_effect *volume = ft_last_effect(cell, "E");
    if (volume && (pitched || cell->note == FT_NO_NOTE))
        channel->sequence_volume = volume->value;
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
        ft_apply_shared_effect(player, channel, cell.effects[column]);
    if (ft_cell_sweep(&cell))
        channel->written_period = FT_NO_PERIOD;
    if (cell.volume != FT_NO_VOLUME)
        channel->volume = cell.volume << FT_VOLUME_SHIFT;
    apply_instrument_and_note(player, channel, &cell);

    // A new note ends an earlier slide, and one in its own cell starts again from it.
    if (ft_is_pitched(cell.note) && ft_is_slide(channel->glide)) {
        const ft_effect *slide = ft_last_effect(&cell, "QR");
        channel->glide = 0;
        if (slide)
            ft_start_slide(player, channel, *slide);
    }
}
