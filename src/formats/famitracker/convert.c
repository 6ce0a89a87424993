// Imports a FamiTracker module. Each track is played twice. The first time only *measures* it: the song loops
// when a row comes round again, and the player goes on through that loop a few times. The second time records
// those frames. Since effects and sequences carry over the jump, the passes may differ, and song/loop.h finds
// where they have settled.
#include "chips/recorder.h"
#include "formats/dropping.h"
#include "formats/famitracker/player.h"
#include "formats/format.h"
#include "song/near_loop.h"

extern const ct_file_format ct_famitracker_format;
// FamiTone2 numbers the keys from C-1 up.
enum { FIRST_KEY_NOTE = 12, KEYS = 63 };
// A song whose passes vary is played for so many, in search of a longer loop.
enum { VARIED_PASSES = 24 };

typedef struct {
    const ct_input *input;
    const ft_module *module;
    bool dn;
    int chips; // the bits of the expansion chips that are not left out
    ft_player *player;
    ct_recorder *recorder; // of the expansion chips, while a track is recorded
} conversion;

// The frame at which each pass through the loop starts, or the length of a track that halts.
typedef struct {
    int pass_starts[CT_LOOP_PASSES + 1];
    bool loops;
    bool jumps_back; // by a Bxx, not by running off the end
    int frames;
} track_shape;

// Plays on, unrecorded, until a row comes round again and then through the remaining passes.
// Returns false if the limit comes first.
static bool measure(ft_player *player, track_shape *shape) {
    // For each row: 1 more than the frame in which it was played, or 0.
    g_autofree int *visited_after = g_new0(int, (size_t)FT_MAX_ORDERS *FT_MAX_ROWS);
    int limit = CT_MAX_SONG_SECONDS * player->rate_hz, loop_index = -1, passes = 0;
    *shape = (track_shape){0};
    for (; !player->halted; shape->frames++) {
        int index = player->next.order * FT_MAX_ROWS + player->next.row;
        bool reads_row = player->row_time <= 0 && !player->halting;
        if (reads_row && !passes && visited_after[index]) {
            shape->pass_starts[0] = visited_after[index] - 1;
            shape->jumps_back = player->jumped;
            loop_index = index;
        }
        if (reads_row && index == loop_index)
            shape->pass_starts[++passes] = shape->frames;
        else if (reads_row)
            visited_after[index] = shape->frames + 1;
        shape->loops = passes == CT_LOOP_PASSES;
        if (shape->loops)
            return true;
        if (shape->frames - (passes ? shape->pass_starts[passes] : 0) >= limit)
            return false;
        ft_player_step(player);
    }
    return true;
}

static void record_write(void *recorder, ct_chip_write write) {
    ct_recorder_write(recorder, write.address, write.value);
}

static void record_frame(const conversion *c, ct_song *song) {
    ft_player *player = c->player;
    ct_cell cells[CT_MAX_VOICES];
    ct_apu_listener_end_frame(&player->apu, cells);
    if (cells[CT_DPCM].flags & CT_RESTART) {
        g_autoptr(GByteArray) sample = ft_dpcm_played_bytes(player);
        cells[CT_DPCM].pitch = ct_soundtrack_add_sample(c->input->soundtrack, sample->data, sample->len);
    }
    if (song->chip_count > 1)
        ct_recorder_end_frame(c->recorder, cells);
    ft_give_hints(player, song, cells);
    ct_timeline_append(&song->timeline, cells, player->current);
}

// Plays on until the song has so many frames.
static void record_song(const conversion *c, ct_song *song, int frames) {
    for (int frame = ct_timeline_frames(&song->timeline); frame < frames; frame++) {
        ft_player_step(c->player);
        record_frame(c, song);
        if (c->player->cue && !c->input->options->as_effects)
            g_array_append_vals(song->cues, &(ct_cue){frame, c->player->cue}, 1);
    }
}

// Passes that really vary, as echo notes and slow fades make them, may come round or settle after a few more.
// Timing and phase alone are not worth those bytes. Returns whether it has closed the loop.
static bool loop_varied_passes(const conversion *c, ct_song *song, const int *starts) {
    ct_timeline *timeline = &song->timeline;
    ct_pass second = {starts[1], starts[2] - starts[1]};
    int longest = CT_MAX_SONG_SECONDS * song->rate_hz;
    int frames = MIN(starts[0] + VARIED_PASSES * second.frames, longest);
    if (frames <= starts[CT_LOOP_PASSES] || ct_passes_are_near(song, second, starts[3] - starts[2]))
        return false;
    record_song(c, song, frames);
    int searched = (frames - starts[0]) / 3, period = ct_find_period(timeline, searched);
    if (!period)
        return false;
    int loop_frames = MAX(second.frames / period, 1) * period;
    bool drifts =
        period > second.frames && period % second.frames && ABS(starts[3] - starts[2] - second.frames) <= 1;
    if (drifts || 2 * loop_frames > searched)
        return false;
    ct_loop_recording(timeline, loop_frames);
    return true;
}

static void close_loop(const conversion *c, ct_song *song, const track_shape *shape) {
    const int *starts = shape->pass_starts;
    ct_diags *diags = c->input->diags;
    if (ct_close_loop(song, starts) || loop_varied_passes(c, song, starts))
        return;
    ct_loop_fit fit = ct_repeat_first_pass(&song->timeline, starts);
    ct_settle_chips(song,
                    &song->timeline); // its voices have each gone back to the first pass in their own time
    g_autofree char *where = ct_song_describe_frame(song, fit.frame);
    if (fit.voice < 0)
        ct_warn_at(
            diags, ct_place_of(song, fit.frame), "loop",
            "%s: the tracker's first pass through the loop takes %d ticks and its second %d; every pass "
            "here is like the first",
            where, starts[1] - starts[0], starts[2] - starts[1]);
    else
        ct_warn_at(
            diags, ct_place_of(song, fit.frame), "loop",
            "%s, %s: the tracker plays this differently on each pass through the loop; every pass here "
            "is like the first (to make them agree, reset running effects such as 4xy where the loop starts)",
            where, ct_song_voice(song, fit.voice)->name);
}

// Returns NULL if the soundtrack is full.
static ct_song *add_song(const conversion *c, bool as_effect, const char *title, int track, int chips) {
    ct_song *song = ct_input_add_track(c->input, &ct_apu_chip, as_effect, title, track);
    if (!song)
        return NULL;
    song->from_tracker = true;
    song->engine = c->dn ? "Dn-FamiTracker" : "FamiTracker 0.4.6";
    song->region = c->module->region;
    song->rate_hz = c->player->rate_hz;
    ct_song_add_expansions(song, chips);
    ft_give_scales(c->player, song);
    return song;
}

static bool sounds_after(const ct_song *song, int frame) {
    for (; frame < ct_timeline_frames(&song->timeline); frame++)
        for (int voice = 0; voice < song->timeline.voices; voice++)
            if (ct_song_is_channel(song, voice) &&
                ct_timeline_cell(&song->timeline, frame, voice)->flags & (CT_SOUNDS | CT_RESTART))
                return true;
    return false;
}

static void warn_of_unused_jump(const conversion *c, const ct_song *effect, const track_shape *shape) {
    if (shape->jumps_back && sounds_after(effect, shape->pass_starts[1])) {
        g_autofree char *where = ct_song_describe_frame(effect, shape->pass_starts[1] - 1);
        ct_warn_at(c->input->diags, ct_place_of(effect, shape->pass_starts[1] - 1), "effect",
                   "%s: the effect ends at this Bxx; to make it loop, put %s in its title", where,
                   CT_LOOP_MARK);
    }
}

// Records a track that has been measured, and closes its loop or gives it an ending.
static bool record_track(const conversion *c, ct_song *song, const track_shape *shape, bool may_loop) {
    const ct_import_options *options = c->input->options;
    int wanted = shape->loops && may_loop ? (int)ceil(options->wanted_seconds * song->rate_hz) : 0;
    record_song(c, song, MAX(shape->frames, wanted));
    if (!ct_import_check_samples(c->input->soundtrack, song, c->input->diags))
        return false;
    bool has_own_loop = !options->plays_once && !options->wanted_seconds;
    if (shape->loops && !may_loop && has_own_loop)
        warn_of_unused_jump(c, song, shape);
    if (shape->loops && may_loop && has_own_loop) {
        close_loop(c, song, shape);
    } else if (shape->loops) {
        ct_song_truncate(song, MAX(shape->pass_starts[1], wanted));
        ct_apu_append_ending(&song->timeline, c->player->current, !song->is_effect);
    }
    ct_song_truncate(song, ct_timeline_frames(&song->timeline)); // for the cues of the passes that are gone
    ct_import_shrink(&song->timeline);
    return ct_recorder_check(c->recorder, c->input->diags);
}

static bool convert_track(const conversion *c, int number) {
    const ct_import_options *options = c->input->options;
    const ft_track *track = c->module->tracks[number];
    g_autofree char *title = g_strdup(track->name ? track->name : "");
    bool may_loop = !options->as_effects || ct_take_loop_mark(title);
    g_autofree char *name = *title ? g_strdup(title) : g_strdup_printf("Track %d", number + 1);
    if (!track->order_count)
        return ct_error(c->input->diags, "song \"%s\" has no frames; give it an ORDER, or export it again",
                        name);
    track_shape shape;
    ft_player_init(c->player, c->module, track, c->dn);
    if (!measure(c->player, &shape))
        return ct_error(
            c->input->diags,
            "song \"%s\" neither repeats nor ends within %d minutes; shorten it, or add Bxx or Cxx", name,
            CT_MAX_SONG_SECONDS / 60);

    int chips = ft_chips_with_notes(c->module, track) & c->chips;
    ct_song *song = add_song(c, options->as_effects, name, number + 1, chips);
    if (!song)
        return false;
    ft_survey_track(song, c->module, track, c->dn, c->input->diags);
    ct_recorder_init(c->recorder, c->input->soundtrack, song, 1);
    ft_player_init(c->player, c->module, track, c->dn);
    ft_player_add_chips(c->player, chips, (ct_write_sink){record_write, c->recorder});
    bool is_recorded = record_track(c, song, &shape, may_loop);
    ct_recorder_clear(c->recorder);
    return is_recorded;
}

static bool has_keys(const ct_soundtrack *soundtrack) {
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++)
        if (ct_apu_settings_of(ct_soundtrack_track(soundtrack, track))->key)
            return true;
    return false;
}

// Adds an effect for each key of the first instrument that has samples.
static bool convert_keys(const conversion *c, const ft_track *any_track) {
    guint before = c->input->soundtrack->effects->len;
    for (int number = 0; number < FT_MAX_INSTRUMENTS && c->input->soundtrack->effects->len == before;
         number++) {
        for (int key = 1; key <= KEYS; key++) {
            const ft_instrument *instrument = &c->module->instruments[number];
            ft_channel *channel = &c->player->channels[CT_DPCM];
            if (!instrument->keys[FIRST_KEY_NOTE + key - 1].sample)
                continue;
            ft_player_init(c->player, c->module, any_track, c->dn);
            ft_dpcm_begin_cell(channel);
            channel->gate = ft_dpcm_play_key(c->player, channel, instrument, FIRST_KEY_NOTE + key - 1);
            if (!channel->gate)
                continue;
            g_autofree char *name = g_strdup_printf("Sample %d", key);
            ct_song *effect = add_song(c, true, name, 0, 0);
            if (!effect)
                return false;
            effect->is_generated = true;
            ct_apu_settings_of(effect)->key = key;
            ft_dpcm_write(c->player, channel);
            record_frame(c, effect);
            ct_apu_append_ending(&effect->timeline, c->player->current, false);
            effect->timeline.loops = ct_timeline_cell(&effect->timeline, 0, CT_DPCM)->unit & CT_DPCM_LOOPS;
            effect->timeline.loop_start = 1;
        }
    }
    return true;
}

static bool check_channels(const ct_input *input, const ft_module *module) {
    if (!module->has_unknown_channels)
        return true;
    if (!ct_import_drops(input->options, NULL))
        return ct_error(
            input->diags,
            "the module's %d channels are not those of the chips that it names; save it again from "
            "the tracker, or use --drop-expansion to build the five 2A03 channels alone",
            module->channels);
    ct_warn_of_dropping(input->diags, "an unknown chip");
    return true;
}

// The bits of the expansion chips that have notes in a wanted track, and are not left out.
static int choose_chips(const ct_input *input, const ft_module *module) {
    int chips = 0;
    for (int number = 0; number < module->track_count; number++)
        if (ct_input_wants_track(input, number + 1))
            chips |= ft_chips_with_notes(module, module->tracks[number]);
    chips = ct_keep_expansions(chips, input->options, input->diags);
    if (chips & CT_VRC7_BIT && module->has_own_vrc7_patches)
        ct_warn_at(
            input->diags, ct_place_of_file(input->diags), "expansion",
            "the module is made for an external OPLL, and a VRC7 can only play its own built-in patches; "
            "switch that setting off in the tracker to hear them");
    return chips;
}

static bool read_module(const ct_input *input) {
    const ct_import_options *options = input->options;
    ct_diags *diags = input->diags;
    g_autoptr(ft_module) module = ft_module_new();
    bool is_binary = ct_signature_bytes(&ct_famitracker_format, input->content);
    bool is_read = is_binary ? ft_read_binary(module, input->content, diags)
                             : ft_read_text(module, input->content, diags);
    if (!is_read || !ct_import_has_track(options, module->track_count, diags) ||
        !check_channels(input, module))
        return false;
    int rate_hz = module->rate_hz ? module->rate_hz : ct_region_rate_hz(module->region);
    if (rate_hz < CT_MIN_RATE_HZ)
        return ct_error(diags, "the engine rate is %d Hz, and the least that can be played is %d; raise it",
                        rate_hz, CT_MIN_RATE_HZ);
    ct_soundtrack_adopt(input->soundtrack, module->region, rate_hz,
                        (ct_credits){module->credits[0], module->credits[1], module->credits[2]});
    module->given_speed = options->speed;
    module->given_tempo = options->tempo;
    bool looks_dn =
        module->wants_dn || ct_has_suffix(input->file, ".0cc") || ct_has_suffix(input->file, ".dnm");
    bool dn = options->engine == CT_ENGINE_AUTO ? looks_dn : options->engine == CT_ENGINE_DN;
    g_autofree ft_player *player = g_new(ft_player, 1);
    ct_recorder recorder = {0};
    conversion c = {input, module, dn, choose_chips(input, module), player, &recorder};
    for (int number = 0; number < module->track_count; number++) {
        ct_progress_report(options->progress, "playing", number, module->track_count);
        if (ct_input_wants_track(input, number + 1) && !convert_track(&c, number))
            return false;
    }
    return !options->with_keys || options->as_effects || has_keys(input->soundtrack) ||
           convert_keys(&c, module->tracks[0]);
}

const ct_file_format ct_famitracker_format = {"a FamiTracker module (.ftm, .0cc, .dnm) or its text export",
                                              {".ftm", ".0cc", ".dnm", ".txt"},
                                              {"FamiTracker Module", "Dn-FamiTracker Module"},
                                              .recognise = ft_is_text,
                                              .read = read_module,
                                              .takes_speed = true};
