// The sequencer: which row plays when. In each frame it reads a row if one is due, moves the position on,
// lets every channel run its effects and sequences, and then writes the registers.
#include "formats/famitracker/player.h"

#include "chips/vrc6/vrc6.h"

enum { DEFAULT_SPEED = 6, TICKS_PER_BEAT = 24 };

static const ft_groove *find_groove(const ft_player *player, int number) {
    const ft_groove *groove = &player->module->grooves[number % FT_MAX_GROOVES];
    return player->dn && groove->count ? groove : NULL;
}

static void silence(ft_player *player) {
    for (ft_channel *channel = player->channels; channel < player->channels + player->module->channels;
         channel++)
        if (channel->kind)
            channel->kind->silence(player, channel);
}

static const ft_channel_kind *kind_of(ft_column column) {
    static const ft_channel_kind *const apu[] = {&ft_pulse, &ft_pulse, &ft_triangle, &ft_noise,
                                                 &ft_sample_channel};
    static const ft_channel_kind *const expansions[] = {
        [FT_VRC6] = &ft_vrc6_pulse, [FT_VRC7] = &ft_vrc7, [FT_FDS] = &ft_fds,
        [FT_N163] = &ft_n163,       [FT_5B] = &ft_5b,     [FT_MMC5] = &ft_mmc5_pulse};
    if (column.chip == FT_VRC6 && column.index == CT_VRC6_SAW)
        return &ft_vrc6_saw;
    return column.chip == FT_2A03 ? apu[column.index] : expansions[column.chip];
}

static void start_channel(ft_player *player, int number) {
    ft_channel *channel = &player->channels[number];
    channel->kind = kind_of(player->module->columns[number]);
    if (channel->kind->init)
        channel->kind->init(player, channel);
    channel->kind->silence(player, channel);
}

void ft_player_init(ft_player *player, const ft_module *module, const ft_track *track, bool dn) {
    *player = (ft_player){.module = module,
                          .track = track,
                          .dn = dn,
                          .rate_hz = module->rate_hz ? module->rate_hz : ct_region_rate_hz(module->region),
                          .speed = track->speed_is_groove ? DEFAULT_SPEED : MAX(track->speed, 1),
                          .tempo = track->tempo,
                          .jump_to = -1,
                          .skip_to = -1};
    if (track->speed_is_groove)
        player->groove = find_groove(player, track->speed);
    ft_build_pitch_tables(player);
    for (int number = 0; number < module->channels; number++)
        ft_channel_init(player, &player->channels[number], number);
    ct_apu_listener_init(&player->apu);
    for (int number = 0; number < CT_APU_CHANNELS; number++)
        start_channel(player, number);
    ct_cell unheard[CT_APU_VOICES];
    ct_apu_listener_end_frame(&player->apu, unheard);
}

void ft_player_add_chips(ft_player *player, int bits, ct_write_sink sink) {
    player->sink = sink;
    for (int number = CT_APU_CHANNELS; number < player->module->channels; number++)
        if (player->module->columns[number].bit & bits)
            start_channel(player, number);
}

static void step_groove(ft_player *player) {
    player->speed = player->groove->speeds[player->groove_step];
    player->groove_step = (player->groove_step + 1) % player->groove->count;
}

static void set_speed_or_tempo(ft_player *player, int value) {
    if (player->tempo && value >= player->module->tempo_split) {
        player->tempo = value;
    } else {
        player->speed = value;
        player->current.sets_speed = true;
        player->groove = NULL;
    }
}

void ft_apply_song_effects(ft_player *player, const ft_cell *cell) {
    for (int column = 0; column < FT_MAX_EFFECTS; column++) {
        ft_effect effect = cell->effects[column];
        switch (effect.letter) {
        case 'F': set_speed_or_tempo(player, MAX(effect.value, 1)); break;
        case 'B': player->jump_to = effect.value; break;
        case 'D': player->skip_to = effect.value; break;
        case 'C':
            // 0.4.6 stops at once, and Dn-FamiTracker at the end of the row.
            player->halting = true;
            player->halted = !player->dn;
            break;
        case 'O':
            if (find_groove(player, effect.value)) {
                player->groove = find_groove(player, effect.value);
                player->groove_step = 0;
                step_groove(player);
            }
            break;
        default: break;
        }
    }
}

static void move_on(ft_player *player) {
    const ft_track *track = player->track;
    int order = player->current.order, row = player->current.row + 1;
    if (player->jump_to >= 0) {
        order = MIN(player->jump_to, track->order_count - 1);
        row = 0;
    } else if (player->skip_to >= 0 || row == track->rows) {
        order = (order + 1) % track->order_count;
        row = CLAMP(player->skip_to, 0, track->rows - 1);
    }
    player->next = (ct_position){.order = order, .row = row};
    player->jumped = player->jump_to >= 0;
    player->jump_to = player->skip_to = -1;
}

static void read_row(ft_player *player) {
    if (player->halting) {
        player->halted = true;
        return;
    }
    if (player->groove)
        step_groove(player);
    player->current = player->next;
    for (int number = 0; number < player->module->channels; number++) {
        ft_cell cell = ft_track_cell(player->track, number, player->current.order, player->current.row);
        const ft_effect *cue = ft_last_effect(&cell, "Z");
        if (cue && number < CT_APU_TONES)
            player->cue = cue->value;
        ft_channel_take_cell(player, &player->channels[number], cell);
    }
    move_on(player);
}

// A project's speed or tempo takes the place of the opening one. Later changes keep their proportion to it.
static int rescale(int value, int opening, int given) {
    if (!given)
        return value;
    return value == opening ? given : MAX((value * given + opening / 2) / opening, 1);
}

// Each row adds a minute's frames to `row_time`, and each frame takes off a minute's rows, so that rows which
// are no whole number of frames come out right on average. With a tempo of 0 ("fixed"), a row lasts exactly
// `speed` frames.
static void count_row_time(ft_player *player) {
    if (!player->opening_speed) {
        player->opening_speed = player->speed;
        player->opening_tempo = player->tempo;
    }
    int speed = rescale(player->speed, player->opening_speed, player->module->given_speed);
    int tempo = rescale(player->tempo, player->opening_tempo, player->module->given_tempo);
    player->current.speed = MIN(speed, UINT8_MAX);
    int ticks = tempo * TICKS_PER_BEAT;
    if (player->row_time <= 0)
        player->row_time += tempo ? 60 * player->rate_hz - ticks % speed : speed;
    player->row_time -= tempo ? ticks / speed : 1;
    // A tempo beyond one row a frame builds up a debt, which must not overflow.
    player->row_time = MAX(player->row_time, G_MININT / 2);
}

void ft_player_step(ft_player *player) {
    ft_channel *channels = player->channels, *end = channels + player->module->channels;
    for (ft_channel *channel = channels; channel < end; channel++) {
        channel->mark = CT_MARK_NONE;
        channel->starts_note = false;
    }
    player->cue = 0;
    if (player->row_time <= 0)
        read_row(player);
    count_row_time(player);
    for (ft_channel *channel = channels; channel < end && !player->halted; channel++)
        ft_channel_step(player, channel);
    for (ft_channel *channel = channels; channel < end && !player->halted; channel++)
        if (channel->kind)
            channel->kind->write(player, channel);
    if (player->halted)
        silence(player);
}
