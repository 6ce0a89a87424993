// What a cell does by Dn-FamiTracker's rules: echo, effects, volume, then note, then instrument.
#include "formats/famitracker/player.h"

enum { LENGTHS = 0x20 };

// The echo buffer remembers where a note's slide or transposition takes it.
static int note_to_remember(const ft_cell *cell) {
    if (!ft_is_pitched(cell->note))
        return cell->note;
    const ft_effect *move = ft_last_effect(cell, "QRT");
    int note = cell->note + (move ? ft_semitones_of(*move) : 0);
    return CLAMP(note, 0, FT_NOTES - 1);
}

// Replaces an echo by the note that it names, and remembers the cell's note for later echoes.
static void resolve_echo(ft_channel *channel, ft_cell *cell) {
    if (cell->note == FT_NO_NOTE || cell->note == FT_RELEASE)
        return;
    if (cell->note >= FT_ECHO)
        cell->note = channel->echoes[cell->note - FT_ECHO];
    memmove(channel->echoes + 1, channel->echoes, FT_ECHOES - 1);
    channel->echoes[0] = note_to_remember(cell);
}

// E00-E1F load the length counter. EE0-EE3 switch the hardware envelope (1) and the length counter (2).
static void set_hardware_mode(ft_channel *channel, int value) {
    bool triangle = channel->number == CT_TRIANGLE;
    if (value < LENGTHS) {
        channel->length = value;
        channel->halts_length = false;
        channel->needs_restart = true;
        if (channel->linear_counter < 0)
            channel->linear_counter = 0x7F;
    } else if ((value & ~3) == FT_HARDWARE_MODES) {
        channel->needs_restart |= !channel->halts_length || (!triangle && !channel->hardware_envelope);
        channel->hardware_envelope = !triangle && value & 1;
        channel->halts_length = !(value & (triangle ? 1 : 2));
    }
}

static void start_linear_counter(ft_channel *channel, int count) {
    channel->linear_counter = count;
    channel->halts_length = false;
    channel->needs_restart = true;
}

static void apply_triangle_effect(ft_channel *channel, ft_effect effect) {
    if (effect.letter == 'S' && effect.value >= FT_LINEAR_COUNTER) {
        start_linear_counter(channel, effect.value - FT_LINEAR_COUNTER);
    } else if (effect.letter == 'S') {
        channel->halts_length |= !channel->trills;
    } else if (effect.letter == 'X' && effect.value < FT_LINEAR_COUNTER) {
        channel->trills = effect.value;
        if (channel->trills) {
            start_linear_counter(channel, effect.value);
        } else {
            channel->linear_counter = -1;
            channel->halts_length = true;
        }
    }
}

// After an Mxy has taken effect, the next note goes back to the column's volume.
static void undo_delayed_volume(ft_channel *channel) {
    if (channel->volume_wait == 0) {
        channel->volume = channel->default_volume;
        channel->volume_wait = -1;
    }
}

static void apply_volume_effect(ft_channel *channel, ft_effect effect, bool triggers) {
    int x = effect.value >> 4, y = effect.value & 15;
    if (effect.letter == 'M' && x && y) {
        channel->volume_wait = x + 1;
        channel->waiting_volume = y << FT_VOLUME_SHIFT;
    } else if (effect.letter == 'N' && effect.value) {
        channel->volume_slide = x;
        channel->volume_target = y << FT_VOLUME_SHIFT;
    } else if (effect.letter == 'N' || effect.letter == 'A') {
        channel->volume_slide = effect.value;
        channel->volume_target = -1;
        if (!effect.value)
            channel->default_volume = channel->volume;
        if (effect.letter == 'A' && !effect.value && triggers)
            undo_delayed_volume(channel);
    }
}

static void apply_tone_effect(ft_player *player, ft_channel *channel, ft_effect effect) {
    if (ft_apply_own_effect(player, channel, effect))
        return;
    ft_apply_shared_effect(player, channel, effect);
    if (channel->number == CT_TRIANGLE)
        apply_triangle_effect(channel, effect);
    switch (effect.letter) {
    case '3':
        if (effect.value && channel->number == CT_NOISE)
            channel->glide_target = channel->note;
        else if (channel->gate)
            ft_aim_at_note(player, channel);
        if (!effect.value)
            channel->glide_target = 0;
        break;
    case 'E': set_hardware_mode(channel, effect.value); break;
    case 'H':
    case 'I':
        if (channel->kind == &ft_pulse)
            channel->written_period = FT_NO_PERIOD;
        break;
    case 'K': channel->harmonic = effect.value; break;
    case 'T':
        channel->transpose_wait = (effect.value >> 4 & 7) + 1;
        channel->transpose_by = ft_semitones_of(effect);
        break;
    case '=':
        if (!effect.value && (channel->kind == &ft_pulse || channel->kind == &ft_mmc5_pulse))
            ft_write_pulse_restart(player, channel);
        break;
    default: break;
    }
}

static void apply_effects_and_volume(ft_player *player, ft_channel *channel, const ft_cell *cell,
                                     bool triggers) {
    for (int column = 0; column < FT_MAX_EFFECTS; column++) {
        ft_effect effect = cell->effects[column];
        if (effect.letter == 'L' && effect.value < 0x80)
            channel->release_wait = effect.value + 1;
        if (channel->number != CT_DPCM) {
            apply_tone_effect(player, channel, effect);
            apply_volume_effect(channel, effect, triggers);
        } else {
            ft_dpcm_apply_effect(player, channel, effect);
        }
    }
    if (cell->volume == FT_NO_VOLUME)
        return;
    channel->default_volume = channel->volume = cell->volume << FT_VOLUME_SHIFT;
    if (channel->volume_target >= 0 && !ft_last_effect(cell, "N"))
        ft_end_volume_target(channel);
}

static void start_note(const ft_player *player, ft_channel *channel, int note) {
    if (channel->kind == &ft_vrc7)
        ft_vrc7_start_note(player, channel, note);
    else
        ft_head_for(channel, ft_note_period(player, channel, note), channel->gate);
    if (channel->number == CT_NOISE) {
        note = ft_note_period(player, channel, note & 15);
        ft_head_for(channel, note, true);
    }
    ft_gate_on(channel, note);
    channel->needs_restart |= !channel->halts_length || channel->hardware_envelope;
}

// Any chip's sequences play on any channel. A VRC7 instrument has none: the old ones play on, and the next
// instrument starts afresh.
static void change_instrument(ft_channel *channel, const ft_instrument *instrument) {
    if (instrument->chip == FT_VRC7) {
        if (channel->loaded)
            channel->loaded = instrument;
        return;
    }
    if (channel->loaded && channel->loaded->chip == FT_VRC7) {
        memset(channel->runs, 0, sizeof channel->runs);
        channel->has_64_steps = false;
    }
    if (channel->number != CT_DPCM)
        ft_load_sequences(channel, instrument, false);
    channel->loaded = instrument;
}

static void trigger_instrument(ft_player *player, ft_channel *channel) {
    if (channel->number == CT_DPCM) {
        ft_dpcm_play_key(player, channel, channel->loaded, channel->note);
        return;
    }
    ft_restart_sequences(channel);
    if (channel->gate)
        channel->sequence_volume = channel->opening_volume;
}

static void apply_instrument(ft_player *player, ft_channel *channel, bool changed, bool triggers) {
    const ft_instrument *instrument = &player->module->instruments[channel->instrument];
    if (instrument->chip == FT_UNUSED)
        return;
    if (changed && channel->kind != &ft_vrc7) // which plays no sequences
        change_instrument(channel, instrument);
    if (triggers && channel->loaded)
        trigger_instrument(player, channel);
    if ((changed || triggers) && channel->kind->load)
        channel->kind->load(player, channel, instrument, changed, triggers);
}

// A cell *triggers* if it has a note that starts the instrument afresh, which a held instrument (&&)
// prevents.
void ft_apply_cell_dn(ft_player *player, ft_channel *channel, ft_cell cell) {
    bool triggers =
        (ft_is_pitched(cell.note) || cell.note >= FT_ECHO) && cell.instrument != FT_HOLD_INSTRUMENT;
    if (channel->number == CT_DPCM)
        ft_dpcm_begin_cell(channel);
    resolve_echo(channel, &cell);
    if (cell.note != FT_NO_NOTE) {
        channel->cut_wait = channel->release_wait = channel->transpose_wait = 0;
        if (triggers && !channel->volume_slide)
            undo_delayed_volume(channel);
    }
    if (triggers && ft_is_slide(channel->glide))
        channel->glide = 0;
    apply_effects_and_volume(player, channel, &cell, triggers);

    int previous = channel->instrument;
    if (cell.instrument < FT_NO_INSTRUMENT && cell.note != FT_CUT && cell.note != FT_RELEASE)
        channel->instrument = cell.instrument;
    if (ft_is_pitched(cell.note))
        start_note(player, channel, cell.note);
    ft_cut_or_release(channel, cell.note);
    ft_apply_sweep(channel, &cell);
    if (triggers && ft_is_slide(channel->glide))
        ft_start_slide(player, channel, (ft_effect){channel->glide, channel->glide_value});
    if (channel->instrument != FT_NO_INSTRUMENT)
        apply_instrument(player, channel, channel->instrument != previous, triggers);
    if (channel->kind->end_cell)
        channel->kind->end_cell(player, channel, &cell);
}
