// Runs an instrument's five sequences: volume, arpeggio, pitch, hi-pitch and duty. Each gives one item a
// frame, and may have a loop and a release point.
#include "formats/famitracker/player.h"

// A sequence that the new instrument shares with the old one carries on. With `unticked_too`, so does one
// whose number stands in a slot that is switched off, as in 0.4.6 when there is no note.
void ft_load_sequences(ft_channel *channel, const ft_instrument *instrument, bool unticked_too) {
    channel->opening_volume = channel->kind == &ft_fds && instrument->chip == FT_FDS ? 31 : 15;
    for (int kind = 0; kind < FT_SEQUENCE_KINDS; kind++) {
        const ft_sequence *sequence = instrument->sequences[kind];
        const ft_sequence *kept = !sequence && unticked_too ? instrument->unticked[kind] : sequence;
        if (kept != channel->runs[kind].sequence)
            channel->runs[kind] = (ft_run){sequence, sequence ? FT_RUNNING : FT_OFF, 0};
    }
}

void ft_restart_sequences(ft_channel *channel) {
    for (ft_run *run = channel->runs; run < channel->runs + FT_SEQUENCE_KINDS; run++)
        if (run->sequence)
            *run = (ft_run){run->sequence, FT_RUNNING, 0};
}

void ft_release_sequences(ft_channel *channel) {
    for (ft_run *run = channel->runs; run < channel->runs + FT_SEQUENCE_KINDS; run++)
        if ((run->state == FT_RUNNING || run->state == FT_ENDING) && run->sequence->release >= 0)
            *run = (ft_run){run->sequence, FT_RUNNING, run->sequence->release};
}

// The low six bits are an offset from -27 to 36; the top two add x, add y or subtract y of the 0xy effect.
static int scheme_offset(const ft_channel *channel, uint8_t item) {
    int effect = channel->glide == '0' ? channel->glide_value : 0, offset = item % 64;
    int additions[] = {0, effect >> 4, effect & 15, -(effect & 15)};
    return (offset > 36 ? offset - 64 : offset) + additions[item / 64];
}

static void apply_arpeggio(const ft_player *player, ft_channel *channel, int mode, int item) {
    if (mode == FT_ARP_ABSOLUTE) {
        ft_set_note_period(player, channel, channel->note + item);
    } else if (mode == FT_ARP_FIXED) {
        ft_set_note_period(player, channel, item);
    } else if (mode == FT_ARP_RELATIVE) {
        channel->note += item;
        ft_set_note_period(player, channel, channel->note);
    } else if (mode == FT_ARP_SCHEME && channel->dn) {
        ft_set_note_period(player, channel, channel->note + scheme_offset(channel, item));
    }
}

static void apply_duty(ft_player *player, ft_channel *channel, int item) {
    const ft_channel_kind *kind = channel->kind;
    ft_chip from = channel->loaded ? channel->loaded->chip : kind->instruments;
    channel->duty = kind->convert_duty ? kind->convert_duty(player, from, item) : item;
}

static void apply_item(ft_player *player, ft_channel *channel, int kind, int mode, int item) {
    switch (kind) {
    case FT_VOLUME: channel->sequence_volume = item; break;
    case FT_ARPEGGIO: apply_arpeggio(player, channel, mode, item); break;
    case FT_PITCH:
        if (mode == FT_PITCH_RELATIVE || !channel->dn)
            ft_set_period(player, channel, channel->period + item);
        else if (mode == FT_PITCH_ABSOLUTE)
            ft_set_period(player, channel, ft_note_period(player, channel, channel->note) + item);
        break;
    case FT_HI_PITCH: ft_set_period(player, channel, channel->period + item * 16); break;
    default: apply_duty(player, channel, item);
    }
}

// Until its note is released, a sequence loops or holds at the release point. Dn-FamiTracker also honours
// a loop that lies after that point.
static void advance(const ft_channel *channel, ft_run *run) {
    bool released = channel->released;
    const ft_sequence *sequence = run->sequence;
    bool at_release = run->position == sequence->release;
    run->position++;
    bool at_end = run->position >= sequence->count;
    bool loops_before = sequence->loop >= 0 && sequence->loop < sequence->release;
    bool loops_after = sequence->loop >= 0 && !loops_before && (sequence->release < 0 || channel->dn);
    if ((loops_before && !released && (at_release || at_end)) || (loops_after && at_end))
        run->position = sequence->loop;
    else if (at_end)
        run->state = FT_ENDING;
    else if (at_release && !released)
        run->position--;
}

void ft_step_sequences(ft_player *player, ft_channel *channel) {
    for (int kind = 0; kind < FT_SEQUENCE_KINDS; kind++) {
        ft_run *run = &channel->runs[kind];
        if (run->state == FT_RUNNING && run->sequence->count) {
            apply_item(player, channel, kind, run->sequence->mode, run->sequence->items[run->position]);
            advance(channel, run);
        } else if (run->state == FT_ENDING) {
            if (kind == FT_ARPEGGIO && run->sequence->mode == FT_ARP_FIXED)
                ft_set_note_period(player, channel, channel->note);
            run->state = FT_ENDED;
        }
    }
}
