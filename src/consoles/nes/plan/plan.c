// Decides how a soundtrack is held: in 32 KB with its samples if it can be, and otherwise in banks.
#include "consoles/nes/image.h"

#include "consoles/nes/emit/source.h"
#include "consoles/nes/lower/bank.h"
#include "consoles/nes/lower/fit.h"
#include "consoles/nes/lower/modes.h"

enum { FLAT_BYTES = CT_NES_VECTORS - CT_NES_ROM_BASE, FLAT_SAMPLE_BYTES = CT_NES_VECTORS - CT_DPCM_BASE };
enum { MAX_PARTS = 255, MAX_BANKED_BYTES = 1 << 20, PART_TABLE_BYTES = 11 };
// A cut may move this many frames to find a quiet place, and at most a sixteenth of its part.
enum { MAX_CUT_SHIFT = 1024, CUT_SHIFT_SHARE = 16 };

enum { MIXER_RAM = 20, VOLUME_RAM = 4, EFFECTS_RAM = 17, REGIONS_RAM = 6 };

// Upper bounds, in bytes, on each part of the driver, for planning banks before anything is assembled.
enum {
    CALLS_ROOM = 192,
    BANKS_ROOM = 400,
    MIXER_ROOM = 1000,
    VOLUME_ROOM = 400,
    REGIONS_ROOM = 450,
    EFFECT_ROOM = 12
};

// How an NSF, a sound test and a game are laid out. A sound test ends with its reset code.
static const ct_nes_layout NSF_OF_SAMPLES = {0, 0x1000, 0xE000, 0x8000, 0x6000, CT_NES_BANK_BYTES};
static const ct_nes_layout NSF_OF_SONGS = {0x6000, 0x1000, 0xE000, 0xF000, 0x0FFA, CT_NES_BANK_BYTES};
static const ct_nes_layout NSF_WITH_MIXER = {0x4000, 0x1000, 0xC000, 0xD000, 0x2FFA, CT_NES_BANK_BYTES};
static const ct_nes_layout SOUND_TEST = {0x4000, 0x2000, 0xC000, 0xE000, 0x1FC0, CT_NES_FME7_BANK_BYTES};
static const ct_nes_layout GAME = {
    0x4000, 0x2000, 0xC000, CT_NES_LOW_ROM, CT_NES_LOW_ROM_END - CT_NES_LOW_ROM, CT_NES_FME7_BANK_BYTES};

int ct_nes_image_overhead(const ct_nes_image *image) {
    return CALLS_ROOM + ct_nes_flow_room(image->soundtrack) + ct_nes_modes_room(image->soundtrack) +
           ct_nes_image_mixes(image) * MIXER_ROOM +
           (image->options.extras & CT_WITH_VOLUME ? VOLUME_ROOM : 0) +
           ct_nes_image_has_all_regions(image) * REGIONS_ROOM +
           (int)image->soundtrack->effects->len * EFFECT_ROOM +
           (image->effects ? ct_nes_bank_bytes(image->effects) : 0);
}

static void lower_tracks(ct_nes_image *image) {
    image->tracks = g_new0(ct_lowered_song, ct_soundtrack_tracks(image->soundtrack));
    for (int number = 0; number < ct_soundtrack_tracks(image->soundtrack); number++) {
        ct_lowered_song *track = &image->tracks[number];
        track->song = ct_soundtrack_track(image->soundtrack, number);
        ct_joins_init(&track->joins, track->song);
        for (int voice = 0; voice < CT_APU_TONES; voice++)
            track->steps[voice] = ct_nes_lower_tone(&track->song->timeline, &track->joins, voice);
    }
    image->clock_rule = ct_nes_lower_clocks(image->tracks, ct_soundtrack_tracks(image->soundtrack));
}

// The clocks that sweeps make are not the lane's.
static bool needs_clocks(const ct_lowered_song *effect) {
    for (int frame = 0; frame < ct_timeline_frames(&effect->song->timeline); frame++)
        if (effect->steps[CT_FRAME_COUNTER][frame].pitch)
            return true;
    return false;
}

// What the mixer's variables take with the usual effects, which have records by index.
static int mixer_ram(const ct_nes_image *image) {
    int bytes = MIXER_RAM + (image->options.extras & CT_WITH_VOLUME ? VOLUME_RAM : 0);
    return bytes + (image->effects ? EFFECTS_RAM : 0) + ct_nes_image_has_all_regions(image) * REGIONS_RAM;
}

static bool is_slow(const ct_nes_image *image, const ct_nes_bank *volume) {
    for (guint i = 0; image->slow_spans && i < image->slow_spans->len; i++) {
        ct_span slow = g_array_index(image->slow_spans, ct_span, i);
        for (guint part = 0; part < volume->spans->len; part++) {
            ct_span span = g_array_index(volume->spans, ct_span, part);
            if (span.track == slow.track && span.from < slow.to && slow.from < span.to)
                return true;
        }
    }
    return false;
}

static bool pack_volume(const ct_nes_image *image, ct_nes_bank *volume, int room) {
    volume->has_all_regions = ct_nes_image_has_all_regions(image);
    ct_nes_bank_setting setting = {.goal = image->options.goal,
                                   .room = room,
                                   .is_slow = is_slow(image, volume),
                                   .defers = image->defers,
                                   .in_bank = image->layout.song_bytes,
                                   .mixer_ram = ct_nes_image_mixes(image) ? mixer_ram(image) : 0,
                                   .zero_page_bytes = image->zero_page_budget,
                                   .progress = image->options.progress};
    if (ct_nes_bank_pack(volume, &setting))
        return true;
    // A bank that is too full is split instead.
    if (setting.in_bank || !volume->may_own_starts)
        return false;
    ct_program_clear(&volume->program);
    volume->program = (ct_program){0};
    setting.is_tight = true;
    return ct_nes_bank_pack(volume, &setting);
}

static bool pack_effects(ct_nes_image *image, ct_diags *diags) {
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(ct_span));
    for (int track = (int)image->soundtrack->songs->len; track < ct_soundtrack_tracks(image->soundtrack);
         track++) {
        const ct_lowered_song *effect = &image->tracks[track];
        for (int voice = 0; voice < CT_APU_CHANNELS + needs_clocks(effect); voice++) {
            int frames = ct_nes_effect_voice_frames(&effect->song->timeline, voice);
            g_array_append_vals(spans, &(ct_span){track, 0, frames, voice}, frames > 0);
        }
    }
    if (!image->soundtrack->effects->len)
        return true;
    // A player needs a part, though no effect lists this one.
    g_array_append_vals(spans, &(ct_span){(int)image->soundtrack->songs->len, 0, 1, CT_NOISE}, !spans->len);
    image->effects = ct_nes_bank_new(image->tracks, (ct_span *)spans->data, (int)spans->len, false);
    int room = FLAT_BYTES - image->reserve - CALLS_ROOM - MIXER_ROOM - VOLUME_ROOM - REGIONS_ROOM;
    return pack_volume(image, image->effects, room) ||
           ct_nes_refuse_bank(image, image->effects, room, "the console", "leave some out", diags);
}

// Adds a volume with these spans if they fit one. Otherwise returns it, for the caller to free.
static ct_nes_bank *try_volume(ct_nes_image *image, const ct_span *spans, int count, int room) {
    ct_nes_bank *volume = ct_nes_bank_new(image->tracks, spans, count, image->options.extras & CT_WITH_CUES);
    if (!pack_volume(image, volume, room))
        return volume;
    g_ptr_array_add(image->banks, volume);
    return NULL;
}

// Returns 0 if the spans fit, and otherwise the bytes that they would need.
static int bytes_if_too_large(ct_nes_image *image, const ct_span *spans, int count, int room) {
    ct_nes_bank *misfit = count ? try_volume(image, spans, count, room) : NULL;
    int bytes = misfit ? ct_nes_bank_bytes(misfit) : 0;
    g_clear_pointer(&misfit, ct_nes_bank_free);
    return bytes;
}

static void split_evenly(const ct_nes_image *image, ct_span span, int pieces, GArray *out) {
    int frames = span.to - span.from;
    pieces = CLAMP(pieces, 1 + (frames - 1) / (CT_NES_MAX_PART_TICKS - 2 * MAX_CUT_SHIFT - 1), frames);
    int shift = MIN(frames / pieces / CUT_SHIFT_SHARE, MAX_CUT_SHIFT);
    for (int piece = 1, from = span.from; piece <= pieces; piece++) {
        int to = span.from + (int)((int64_t)frames * piece / pieces);
        if (piece < pieces)
            to = ct_nes_quietest_cut(&image->tracks[span.track], to, shift);
        g_array_append_vals(out, &(ct_span){.track = span.track, from, to}, 1);
        from = to;
    }
}

// A loop that spans parts must start with one.
static void split_span(const ct_nes_image *image, ct_span span, int pieces, GArray *out) {
    const ct_timeline *timeline = &image->tracks[span.track].song->timeline;
    if (timeline->loops && span.from < timeline->loop_start && timeline->loop_start < span.to) {
        split_evenly(image, (ct_span){.track = span.track, span.from, timeline->loop_start}, 1, out);
        split_evenly(image, (ct_span){.track = span.track, timeline->loop_start, span.to}, 1, out);
    } else {
        split_evenly(image, span, pieces, out);
    }
}

// Takes spans from the front of `waiting`: as many as fit one volume, splitting one that is too large alone.
// Returns the number of parts, or -1 if there would be too many.
static int fill_volumes(ct_nes_image *image, GArray *waiting, int known_bytes) {
    int count = (int)waiting->len, parts = 0, room = image->layout.song_bytes;
    while (waiting->len && parts + waiting->len <= MAX_PARTS) {
        ct_span *spans = &g_array_index(waiting, ct_span, 0);
        int bytes = known_bytes > room ? known_bytes : bytes_if_too_large(image, spans, count, room);
        int pieces = MAX(2, 1 + (bytes + bytes / 8) / room);
        known_bytes = 0;
        if (bytes > MAX_BANKED_BYTES)
            return -1;
        if (!bytes) {
            g_array_remove_range(waiting, 0, count);
            parts += count;
            count = MIN(2 * count, (int)waiting->len);
        } else if (count > 1) {
            count = bytes < 2 * room ? count - MAX(count / 4, 1) : (count + pieces - 1) / pieces;
        } else {
            g_autoptr(GArray) smaller = g_array_new(false, false, sizeof(ct_span));
            split_span(image, *spans, pieces, smaller);
            g_array_prepend_vals(g_array_remove_index(waiting, 0), smaller->data, smaller->len);
        }
    }
    return waiting->len ? -1 : parts;
}

static void use_banks(ct_nes_image *image, ct_nes_layout banks) {
    int limit = image->options.bank_bytes ? image->options.bank_bytes : G_MAXINT;
    int samples = (int)image->samples.bytes->len;
    bool one_block =
        image->options.output == CT_OUTPUT_FOLDER ? samples <= MIN(limit, FLAT_SAMPLE_BYTES) : !samples;
    banks.song_bytes = image->soundtrack->songs->len ? MIN(banks.song_bytes, limit) : 0;
    banks.sample_bytes = one_block ? 0 : MIN(banks.sample_bytes, limit / CT_DPCM_ALIGN * CT_DPCM_ALIGN);
    image->layout = banks;
    ct_sample_layout_clear(&image->samples);
    ct_lay_out_samples(&image->samples, image->soundtrack->samples, banks.sample_bytes);
}

static bool plan_banks(ct_nes_image *image, GArray *spans, int known_bytes, ct_diags *diags) {
    ct_output_kind output = image->options.output;
    bool is_nsf = !ct_output_is_cartridge(output);
    int room = NSF_OF_SAMPLES.fixed_bytes - ct_nes_image_overhead(image);
    if (is_nsf && !image->options.bank_bytes && image->samples.bytes->len && known_bytes <= room &&
        room > 0) {
        use_banks(image, NSF_OF_SAMPLES);
        if (!(known_bytes = bytes_if_too_large(image, (ct_span *)spans->data, (int)spans->len, room)))
            return true;
    }
    const ct_nes_layout *nsf = ct_nes_image_mixes(image) ? &NSF_WITH_MIXER : &NSF_OF_SONGS;
    use_banks(image, is_nsf ? *nsf : output == CT_OUTPUT_ROM ? SOUND_TEST : GAME);
    int parts = fill_volumes(image, spans, known_bytes);
    if (parts < 0)
        return ct_error(diags,
                        "the songs need more than 1 MB, or more than %d parts of a bank each; leave some out",
                        MAX_PARTS);
    if (!ct_nes_flow_fits(image->soundtrack, parts, diags))
        return false;
    int over =
        ct_nes_image_overhead(image) + BANKS_ROOM + parts * PART_TABLE_BYTES - image->layout.fixed_bytes;
    if (over > 0 && !image->effects)
        return ct_error(
            diags,
            "the songs' parts and flows need %d bytes more than the fixed bank has room for; use fewer "
            "songs, or fewer repeats around choices",
            over);
    return over <= 0 || ct_nes_refuse_bank(image, image->effects, ct_nes_bank_bytes(image->effects) - over,
                                           "the fixed bank", "shorten or leave out some", diags);
}

// A game that has not offered banks gets none.
static bool plan_flat_game(ct_nes_image *image, const GArray *spans, int room, ct_diags *diags) {
    static const char way_out[] = "leave some out";
    if (image->samples.bytes->len > FLAT_SAMPLE_BYTES)
        return ct_nes_refuse_samples(image, FLAT_SAMPLE_BYTES, diags);
    if (room <= 0 && image->effects)
        return ct_nes_refuse_bank(image, image->effects, ct_nes_bank_bytes(image->effects) + room - 1,
                                  "32 KB", way_out, diags);
    ct_nes_bank *misfit =
        spans->len ? try_volume(image, (ct_span *)spans->data, (int)spans->len, room) : NULL;
    bool fits = !misfit || ct_nes_refuse_bank(image, misfit, room, "32 KB", way_out, diags);
    g_clear_pointer(&misfit, ct_nes_bank_free);
    return fits;
}

static GArray *list_spans(const ct_soundtrack *soundtrack) {
    GArray *spans = g_array_new(false, false, sizeof(ct_span));
    for (int track = 0; track < (int)soundtrack->songs->len; track++) {
        const ct_song *song = ct_soundtrack_song(soundtrack, track);
        g_array_append_vals(spans, &(ct_span){track, .to = ct_nes_streamed_frames(&song->timeline)},
                            !song->flow);
        for (int number = 0; song->flow && number < (int)song->flow->sections->len; number++) {
            const ct_flow_section *section = ct_flow_section_at(song->flow, number);
            g_array_append_vals(spans, &(ct_span){track, section->from, .to = section->to}, 1);
        }
    }
    return spans;
}

bool ct_nes_image_plan(ct_nes_image *image, const ct_soundtrack *soundtrack, int reserve,
                       const GArray *slow_spans, const ct_build_options *options, ct_diags *diags) {
    *image = (ct_nes_image){.soundtrack = soundtrack,
                            .options = *options,
                            .banks = g_ptr_array_new_with_free_func(ct_nes_bank_free),
                            .reserve = reserve,
                            .slow_spans = slow_spans};
    // Letting voices set their notes up a tick early lowers the peak, and raises the mean a little. It only
    // slows notes that restart the hardware, so a second try, which those are the usual cause of, goes
    // without.
    image->defers = options->goal == CT_FOR_SPEED && !slow_spans;
    int zero_page = options->zero_page_bytes ? options->zero_page_bytes : CT_USUAL_ZERO_PAGE;
    image->zero_page_budget = MIN(zero_page, CT_NES_DRIVER_ZERO_PAGE_END);
    lower_tracks(image);
    if (!pack_effects(image, diags))
        return false;
    g_autoptr(GArray) spans = list_spans(soundtrack);
    if (!ct_nes_flow_fits(soundtrack, (int)spans->len, diags))
        return false;

    ct_lay_out_samples(&image->samples, soundtrack->samples, 0);
    int samples = (int)image->samples.bytes->len, bytes = 0;
    int room = FLAT_BYTES - reserve - samples - CT_DPCM_ALIGN - ct_nes_image_overhead(image);
    if (options->output == CT_OUTPUT_FOLDER && !options->bank_bytes)
        return plan_flat_game(image, spans, room, diags);
    if (!options->bank_bytes && samples <= FLAT_SAMPLE_BYTES && room > 0 &&
        !(bytes = bytes_if_too_large(image, (ct_span *)spans->data, (int)spans->len, room)))
        return true;
    return plan_banks(image, spans, bytes, diags);
}

void ct_nes_image_clear(ct_nes_image *image) {
    for (int number = 0; image->tracks && number < ct_soundtrack_tracks(image->soundtrack); number++) {
        ct_joins_clear(&image->tracks[number].joins);
        for (int voice = 0; voice < CT_APU_VOICES; voice++)
            g_free(image->tracks[number].steps[voice]);
    }
    g_clear_pointer(&image->tracks, g_free);
    g_clear_pointer(&image->banks, g_ptr_array_unref);
    g_clear_pointer(&image->effects, ct_nes_bank_free);
    g_clear_pointer(&image->program.rom, g_byte_array_unref);
    ct_sample_layout_clear(&image->samples);
    ct_linked_clear(&image->linked);
    ct_memory_plan_clear(&image->memory);
    g_clear_pointer(&image->zero_page_gains, g_hash_table_unref);
}
