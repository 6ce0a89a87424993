// What a channel does under both trackers' rules: delayed cells, timers, slides of volume and oscillators.
#include "formats/famitracker/player.h"

// The old vibrato only bends upwards, so it rests at the bottom of its cycle.
static int resting_vibrato_phase(const ft_player *player) {
    return player->module->old_vibrato ? 48 : 0;
}

void ft_channel_init(const ft_player *player, ft_channel *channel, int number) {
    ft_column column = player->module->columns[number];
    *channel = (ft_channel){.number = number,
                            .index = column.index,
                            .dn = ft_plays_as_dn(column, player->dn),
                            .instrument = FT_NO_INSTRUMENT,
                            .volume = FT_FULL_VOLUME,
                            .default_volume = 15 << FT_VOLUME_SHIFT,
                            .volume_target = -1,
                            .volume_wait = -1,
                            .vibrato.phase = resting_vibrato_phase(player),
                            .harmonic = 1,
                            .written_period = FT_NO_PERIOD,
                            .halts_length = true,
                            .length = player->dn ? 1 : 0,
                            .linear_counter = player->dn ? -1 : 1,
                            .dpcm.load = -1};
    memset(channel->echoes, FT_NO_NOTE, sizeof channel->echoes);
}

static void mark(ft_channel *channel, ct_mark mark) {
    channel->mark = MAX(channel->mark, mark);
}

static void apply_cell(ft_player *player, ft_channel *channel, ft_cell cell) {
    if (!channel->kind)
        return;
    if (ft_is_pitched(cell.note) || cell.note >= FT_ECHO)
        mark(channel, CT_MARK_NOTE);
    else if (memcmp(&cell, &FT_EMPTY_CELL, sizeof cell) != 0)
        mark(channel, CT_MARK_CHANGE);
    if (channel->dn)
        ft_apply_cell_dn(player, channel, cell);
    else
        ft_apply_cell_046(player, channel, cell);
}

const ft_effect *ft_last_effect(const ft_cell *cell, const char *letters) {
    for (int column = FT_MAX_EFFECTS - 1; column >= 0; column--)
        if (cell->effects[column].letter && strchr(letters, cell->effects[column].letter))
            return &cell->effects[column];
    return NULL;
}

// Moves the effects named in `letters` out of `cell` and into an otherwise empty one.
static ft_cell extract_effects(ft_cell *cell, const char *letters) {
    ft_cell extracted = FT_EMPTY_CELL;
    for (int column = 0; column < FT_MAX_EFFECTS; column++) {
        if (cell->effects[column].letter && strchr(letters, cell->effects[column].letter)) {
            extracted.effects[column] = cell->effects[column];
            cell->effects[column] = (ft_effect){0};
        }
    }
    return extracted;
}

static int delay_of(const ft_cell *cell) {
    for (int column = 0; column < FT_MAX_EFFECTS; column++)
        if (cell->effects[column].letter == 'G' && cell->effects[column].value)
            return cell->effects[column].value;
    return 0;
}

// Applies a row's cell, or keeps it for later if it has a Gxx. Effects on the whole song do not wait, but for
// those that 0.4.6 holds back with the cell.
void ft_channel_take_cell(ft_player *player, ft_channel *channel, ft_cell cell) {
    // A cell that is still waiting plays now, and any Fxx or Cxx that 0.4.6 held back with it is lost.
    if (channel->delaying)
        apply_cell(player, channel, channel->delayed);
    channel->delay_wait = delay_of(&cell);
    channel->delaying = channel->delay_wait > 0;
    ft_cell at_once = extract_effects(&cell, channel->delaying && !player->dn ? "GBD" : "GBDCFO");
    ft_apply_song_effects(player, &at_once);
    if (channel->delaying)
        channel->delayed = cell;
    else
        apply_cell(player, channel, cell);
}

void ft_gate_on(ft_channel *channel, int note) {
    channel->note = note;
    channel->gate = channel->starts_note = true;
    channel->released = false;
    channel->duty = channel->default_duty;
}

static void cut(ft_channel *channel) {
    mark(channel, CT_MARK_CHANGE);
    if (channel->kind == &ft_vrc7) {
        ft_vrc7_cut(channel);
        return;
    }
    channel->gate = false;
    channel->period = channel->glide_target = 0;
    if (channel->kind == &ft_n163 || channel->kind == &ft_5b)
        channel->note = 0; // an arpeggio runs on from there, and a later 3xx or the 5B's envelope hears of it
}

static void release(ft_channel *channel) {
    mark(channel, CT_MARK_CHANGE);
    if (channel->kind == &ft_vrc7)
        channel->vrc7.key = FT_KEY_RELEASED;
    if (!channel->released)
        ft_release_sequences(channel);
    channel->released = true;
}

void ft_cut_or_release(ft_channel *channel, int note) {
    if (note == FT_CUT) {
        channel->released = false;
        cut(channel);
    } else if (note == FT_RELEASE) {
        release(channel);
    }
}

static void set_oscillator(ft_oscillator *oscillator, int value, int resting_phase) {
    oscillator->speed = value >> 4;
    oscillator->depth = value & 15;
    if (!value)
        oscillator->phase = resting_phase;
}

bool ft_apply_own_effect(ft_player *player, ft_channel *channel, ft_effect effect) {
    return channel->kind->apply_effect && channel->kind->apply_effect(player, channel, effect);
}

void ft_apply_shared_effect(const ft_player *player, ft_channel *channel, ft_effect effect) {
    switch (effect.letter) {
    case '0':
        channel->glide = '0';
        channel->glide_value = effect.value;
        break;
    case '1':
    case '2':
    case '3':
        channel->glide = effect.letter;
        ft_set_glide_speed(player, channel, effect.value);
        // 0.4.6 keeps the N163's target for the next 3xx.
        if (effect.letter == '3' && !effect.value && (channel->dn || channel->kind != &ft_n163))
            channel->glide_target = 0;
        break;
    case '4': set_oscillator(&channel->vibrato, effect.value, resting_vibrato_phase(player)); break;
    case '7': set_oscillator(&channel->tremolo, effect.value, 0); break;
    case 'A': channel->volume_slide = effect.value; break;
    case 'P': channel->fine_pitch = effect.value - 0x80; break;
    case 'Q':
    case 'R': ft_start_slide(player, channel, effect); break;
    case 'S':
        if (!channel->dn || effect.value < 0x80)
            channel->cut_wait = (effect.value + 1) & 0xFF;
        break;
    case 'V': channel->default_duty = channel->duty = effect.value; break;
    default: break;
    }
}

int ft_cell_sweep(const ft_channel *channel, const ft_cell *cell) {
    const ft_effect *effect = ft_last_effect(cell, "HI");
    if (!effect || channel->kind != &ft_pulse)
        return 0;
    int direction = effect->letter == 'H' ? CT_APU_SWEEP_UP : 0;
    return CT_APU_SWEEP_ON | direction | (effect->value & (CT_APU_SWEEP_DIVIDER | CT_APU_SWEEP_SHIFT));
}

// A sweep starts with its cell unless that cuts or releases, and lasts until a note without one.
void ft_apply_sweep(ft_channel *channel, const ft_cell *cell) {
    int sweep = ft_cell_sweep(channel, cell);
    bool ends = ft_is_pitched(cell->note) && channel->sweep;
    if (ends || (sweep && cell->note != FT_CUT && cell->note != FT_RELEASE))
        channel->sweep = sweep;
    if (ends)
        channel->written_period = FT_NO_PERIOD;
}

int ft_volume_product(const ft_channel *channel, bool is_fine) {
    int column = channel->volume >> FT_VOLUME_SHIFT;
    if (is_fine)
        return ((channel->sequence_volume + 1) * (column + 1) - 1) / 16;
    return channel->sequence_volume * column / 15;
}

// Neither rounding nor tremolo may silence a note whose sequence and column are both above 0.
int ft_output_volume(const ft_player *player, const ft_channel *channel, int volume) {
    if (!channel->gate)
        return 0;
    int lowest = channel->sequence_volume > 0 && channel->volume > 0 ? 1 : 0;
    volume -= ft_tremolo_dip(player, channel);
    return CLAMP(volume, lowest, channel->kind->max_volume);
}

// Counts a timer down, and returns true in the frame in which it reaches 0.
static bool runs_out(int *wait) {
    return *wait > 0 && --*wait == 0;
}

void ft_end_volume_target(ft_channel *channel) {
    channel->volume_slide = 0;
    channel->volume_target = -1;
}

static void step_timers(ft_player *player, ft_channel *channel) {
    if (runs_out(&channel->cut_wait))
        cut(channel);
    if (runs_out(&channel->release_wait))
        release(channel);
    if (runs_out(&channel->volume_wait)) {
        mark(channel, CT_MARK_CHANGE);
        channel->volume = channel->waiting_volume;
        if (channel->volume_target >= 0)
            ft_end_volume_target(channel);
    }
    if (runs_out(&channel->transpose_wait)) {
        mark(channel, CT_MARK_CHANGE);
        channel->note += channel->transpose_by;
        ft_set_note_period(player, channel, channel->note);
    }
}

static void step_volume(ft_channel *channel) {
    int down = channel->volume_slide & 15, up = channel->volume_slide >> 4;
    if (channel->volume_target < 0) {
        channel->volume = MAX(channel->volume - down, 0);
        channel->volume = MIN(channel->volume + up, FT_FULL_VOLUME);
        return;
    }
    channel->volume += CLAMP(channel->volume_target - channel->volume, -down, down);
    if (channel->volume == channel->volume_target)
        ft_end_volume_target(channel);
}

void ft_channel_step(ft_player *player, ft_channel *channel) {
    if (channel->delaying && channel->delay_wait-- == 0) {
        channel->delaying = false;
        ft_channel_take_cell(player, channel, channel->delayed);
    }
    if (!channel->kind)
        return;
    step_timers(player, channel);
    if (channel->number == CT_DPCM)
        return;
    step_volume(channel);
    channel->vibrato.phase = (channel->vibrato.phase + channel->vibrato.speed) % 64;
    channel->tremolo.phase = (channel->tremolo.phase + channel->tremolo.speed) % 64;
    ft_step_glide(player, channel);
    if (channel->gate)
        ft_step_sequences(player, channel);
    if (channel->kind->step)
        channel->kind->step(player, channel);
}
