// Decides how a soundtrack is held in the ROM, and packs it so.
//
// The effects are packed first, as they are always mapped. Then the songs get what is left of 32 KB beside
// the samples, if they fit there. If not, an NSF tries banks for its samples alone, and last the songs go
// into banks too (build/banks.h). A game's folder has banks only if it asks for them. Nothing has been
// assembled yet, so all of this goes by upper bounds on the sizes.

#include "consoles/nes/emit/source.h"
#include "consoles/nes/lower/fit.h"

enum { FLAT_BYTES = CT_NES_VECTORS - CT_NES_ROM_BASE, FLAT_SAMPLE_BYTES = CT_NES_VECTORS - CT_DPCM_BASE };
enum { MAX_PARTS = 255 };

// Upper bounds, in bytes, on each piece of the driver, and on its tables for each effect and each part.
enum { CALLS_BOUND = 192, BANKS_BOUND = 400, MIXER_BOUND = 1000, VOLUME_BOUND = 400, REGIONS_BOUND = 450 };
enum { TEMPO_BOUND = 300, FAMITONE2_BOUND = 200, FAMISTUDIO_BOUND = 200 };
// What an expansion chip adds to each of those, and what each of its lanes adds to the calls and to an
// effect.
enum { MIXER_EXPANSION_BOUND = 330, VOLUME_EXPANSION_BOUND = 80, REGIONS_EXPANSION_BOUND = 200 };
enum { CLAIM_BOUND = 14, EFFECT_LANE_BOUND = 2 };
enum { EFFECT_BOUND = 12, PART_BOUND = 11 };

// How an NSF, a sound test and a game are laid out with banks. A sound test ends with its reset code. A
// cartridge's unit is its mapper's.
static const ct_nes_layout NSF_OF_SAMPLES = {0, 0x1000, 0xE000, 0x8000, 0x6000, .unit = CT_NES_BANK_BYTES};
static const ct_nes_layout NSF_OF_SONGS = {0x6000, 0x1000, 0xE000, 0xF000, 0x0FFA, .unit = CT_NES_BANK_BYTES};
static const ct_nes_layout NSF_WITH_MIXER = {0x4000, 0x1000, 0xC000,
                                             0xD000, 0x2FFA, .unit = CT_NES_BANK_BYTES};
// With the FDS, these keep clear of the other chips' ports: from $9000 to $B002, and the 5B's at $C000.
static const ct_nes_layout NSF_BESIDE_PORTS = {0x3000, 0x1000, 0xC000, 0xD000, 0x2FFA, CT_NES_BANK_BYTES,
                                               true};
static const ct_nes_layout NSF_BESIDE_5B = {0x3000, 0x1000, 0xD000, 0xE000, 0x1FFA, CT_NES_BANK_BYTES, true};
static const ct_nes_layout SOUND_TEST = {0x4000, 0x2000, 0xC000, 0xE000, CT_MAPPER_RESET - 0xE000, .unit = 0};
static const ct_nes_layout GAME = {
    0x4000, 0x2000, 0xC000, CT_NES_LOW_ROM, CT_NES_LOW_ROM_END - CT_NES_LOW_ROM, .unit = 0};

static int expansion_bound(const ct_nes_image *image) {
    int effects = (int)image->soundtrack->effects->len, bytes = image->expansion.fixed_bytes;
    if (!image->expansion.count)
        return 0;
    bytes += ct_nes_image_mixes(image) ? MIXER_EXPANSION_BOUND : 0;
    bytes += image->options.extras & CT_WITH_VOLUME ? VOLUME_EXPANSION_BOUND : 0;
    bytes += ct_nes_image_has_all_regions(image) ? REGIONS_EXPANSION_BOUND : 0;
    return bytes + (effects ? image->expansion.count * (CLAIM_BOUND + effects * EFFECT_LANE_BOUND) : 0);
}

int ct_nes_image_overhead(const ct_nes_image *image) {
    int bytes = CALLS_BOUND + expansion_bound(image) + ct_nes_flow_bound(image->soundtrack) +
                ct_nes_modes_bound(image->soundtrack);
    bytes += ct_nes_image_mixes(image) ? MIXER_BOUND : 0;
    bytes += image->options.extras & CT_WITH_VOLUME ? VOLUME_BOUND : 0;
    bytes += ct_nes_image_has_all_regions(image) ? REGIONS_BOUND : 0;
    bytes += ct_nes_image_varies_tempo(image) ? TEMPO_BOUND + (int)image->soundtrack->songs->len : 0;
    bytes += image->options.compat ? FAMITONE2_BOUND : 0; // FamiStudio's calls use these too
    bytes += image->options.compat & CT_LIKE_FAMISTUDIO ? FAMISTUDIO_BOUND : 0;
    if (image->effects)
        bytes += (int)image->soundtrack->effects->len * EFFECT_BOUND + ct_nes_bank_bytes(image->effects);
    return bytes;
}

static bool lower_tracks(ct_nes_image *image, ct_diags *diags) {
    if (!ct_nes_lower_expansion(&image->expansion, image->soundtrack,
                                image->options.output == CT_OUTPUT_FOLDER, diags))
        return false;
    image->tracks = g_new0(ct_lowered_song, ct_soundtrack_tracks(image->soundtrack));
    for (int number = 0; number < ct_soundtrack_tracks(image->soundtrack); number++) {
        ct_lowered_song *track = &image->tracks[number];
        track->song = ct_soundtrack_track(image->soundtrack, number);
        track->has_cues = !track->song->is_effect && image->options.extras & CT_WITH_CUES;
        track->has_speeds = !track->song->is_effect && ct_nes_image_has_song_speed(image);
        ct_joins_init(&track->joins, track->song);
        for (int voice = 0; voice < CT_APU_TONES; voice++)
            track->steps[voice] = ct_nes_lower_tone(&track->song->timeline, &track->joins, voice);
        track->expansion = &image->expansion;
        for (int lane = 0; lane < image->expansion.count; lane++)
            track->steps[CT_APU_VOICES + lane] = image->expansion.lanes[lane].steps[number];
    }
    image->clock_rule = ct_nes_lower_clocks(image->tracks, ct_soundtrack_tracks(image->soundtrack));
    return true;
}

static bool pack_effects(ct_nes_image *image, ct_diags *diags) {
    int first = (int)image->soundtrack->songs->len;
    g_autoptr(GArray) spans = ct_spans_new();
    for (int track = first; track < ct_soundtrack_tracks(image->soundtrack); track++) {
        const ct_lowered_song *effect = &image->tracks[track];
        for (int voice = 0; voice < CT_APU_VOICES + image->expansion.count; voice++) {
            int frames = ct_nes_effect_frames(image->tracks, track, voice);
            // The frame counter needs a part only for clocks beyond those that the driver makes unasked.
            if (frames && (voice != CT_FRAME_COUNTER || effect->most_clocks))
                ct_spans_add(spans, (ct_span){track, .to = frames, .voice = voice});
        }
    }
    // Even if no effect ever sounds, their player needs a part.
    if (!spans->len)
        ct_spans_add(spans, (ct_span){first, .to = 1, .voice = CT_NOISE});
    image->effects = ct_nes_bank_new(image->tracks, (ct_span *)spans->data, (int)spans->len);
    int max_bytes = FLAT_BYTES - image->reserve - CALLS_BOUND - MIXER_BOUND - VOLUME_BOUND - REGIONS_BOUND -
                    expansion_bound(image);
    return ct_nes_bank_pack(image->effects, image, max_bytes) ||
           ct_nes_refuse_bank(image, image->effects, max_bytes, "the console", "leave some out", diags);
}

// Appends a bank of songs, whether or not it fits.
static bool add_bank(ct_nes_image *image, const ct_span *spans, int count, int max_bytes, int *bytes) {
    ct_nes_bank *bank = ct_nes_bank_new(image->tracks, spans, count);
    g_ptr_array_add(image->banks, bank);
    bool fits = ct_nes_bank_pack(bank, image, max_bytes);
    *bytes = ct_nes_bank_bytes(bank);
    return fits;
}

// Replaces the songs' banks by one for them all, which is always mapped.
static bool pack_together(ct_nes_image *image, const GArray *spans, int max_bytes, int *bytes) {
    g_ptr_array_set_size(image->banks, 0);
    return !spans->len || add_bank(image, (ct_span *)spans->data, (int)spans->len, max_bytes, bytes);
}

static bool pack_for_planner(void *image, const ct_span *spans, int count, int *bytes) {
    return add_bank(image, spans, count, ((const ct_nes_image *)image)->layout.song_bytes, bytes);
}

static const ct_nes_layout *layout_for_songs(const ct_nes_image *image) {
    if (image->options.output == CT_OUTPUT_FOLDER)
        return &GAME;
    if (image->options.output == CT_OUTPUT_ROM)
        return &SOUND_TEST;
    if (ct_nes_ports_are_in_ram(image->expansion.chips))
        return image->expansion.chips & CT_S5B_BIT && image->soundtrack->samples->len ? &NSF_BESIDE_5B
                                                                                      : &NSF_BESIDE_PORTS;
    return ct_nes_image_mixes(image) || image->expansion.count ? &NSF_WITH_MIXER : &NSF_OF_SONGS;
}

// A game need not switch its samples if they fit one bank.
static void use_layout(ct_nes_image *image, ct_nes_layout layout) {
    int limit = image->options.bank_bytes ? image->options.bank_bytes : G_MAXINT;
    int most_unswitched = image->options.output == CT_OUTPUT_FOLDER ? MIN(limit, FLAT_SAMPLE_BYTES) : 0;
    layout.song_bytes = image->soundtrack->songs->len ? MIN(layout.song_bytes, limit) : 0;
    layout.sample_bytes = MIN(layout.sample_bytes, limit / CT_DPCM_ALIGN * CT_DPCM_ALIGN);
    if ((int)image->samples.bytes->len <= most_unswitched)
        layout.sample_bytes = 0;
    if (!layout.unit)
        layout.unit = ct_nes_mapper_for(ct_soundtrack_expansions(image->soundtrack))->song_unit;
    image->layout = layout;
    ct_sample_layout_clear(&image->samples);
    ct_lay_out_samples(&image->samples, image->soundtrack->samples, layout.sample_bytes);
}

static bool check_fixed_bank(const ct_nes_image *image, ct_diags *diags) {
    int parts = 0;
    for (int number = 0; number < (int)image->banks->len; number++)
        parts += ct_nes_image_bank(image, number)->input.part_count;
    int excess = ct_nes_image_overhead(image) + BANKS_BOUND + parts * PART_BOUND - image->layout.fixed_bytes;
    if (!ct_nes_flow_fits(image->soundtrack, parts, diags))
        return false;
    if (excess > 0 && image->effects)
        return ct_nes_refuse_bank(image, image->effects, ct_nes_bank_bytes(image->effects) - excess,
                                  "the fixed bank", "shorten or leave out some", diags);
    if (excess <= 0)
        return true;
    if (image->expansion.count)
        return ct_error(
            diags,
            "the expansion chips' code, waves and patches need %d bytes more than the fixed bank has "
            "room for; use fewer waves and patches, or leave a chip out with --drop-expansion",
            excess);
    return ct_error(diags,
                    "the songs' parts and flows need %d bytes more than the fixed bank has room for; use "
                    "fewer songs, or fewer repeats around choices",
                    excess);
}

// `known_bytes` is what the songs take together, or 0 if that has not been tried.
static bool plan_banks(ct_nes_image *image, GArray *spans, int known_bytes, ct_diags *diags) {
    int max_bytes = NSF_OF_SAMPLES.fixed_bytes - ct_nes_image_overhead(image);
    if (!ct_output_is_cartridge(image->options.output) && !image->options.bank_bytes &&
        !ct_nes_ports_are_in_ram(image->expansion.chips) && image->samples.bytes->len && max_bytes > 0 &&
        known_bytes <= max_bytes) {
        use_layout(image, NSF_OF_SAMPLES);
        if (pack_together(image, spans, max_bytes, &known_bytes))
            return true;
    }
    use_layout(image, *layout_for_songs(image));
    g_ptr_array_set_size(image->banks, 0);
    ct_bank_planner planner = {image->soundtrack,         image->banks,           image->layout.song_bytes,
                               .max_banks = MAX_PARTS,    .max_parts = MAX_PARTS, .pack = pack_for_planner,
                               .context = image,          .cuts_quietly = true,   .cuts_evenly = true,
                               .known_bytes = known_bytes};
    bool is_cramped =
        image->expansion.count && image->options.bank_bytes && image->options.bank_bytes < CT_MAX_BANK_BYTES;
    if (!ct_fill_banks(&planner, spans))
        return ct_error(
            diags, "the songs need more than 1 MB, or more than %d parts of a bank each; %sleave some out",
            MAX_PARTS, is_cramped ? "give the expansion chip's player a larger --bank-size, or " : "");
    return check_fixed_bank(image, diags);
}

static bool plan_flat_game(ct_nes_image *image, const GArray *spans, int max_bytes, ct_diags *diags) {
    static const char way_out[] = "leave some out";
    if (image->samples.bytes->len > FLAT_SAMPLE_BYTES)
        return ct_nes_refuse_samples(image, FLAT_SAMPLE_BYTES, diags);
    if (max_bytes <= 0 && image->effects)
        return ct_nes_refuse_bank(image, image->effects, ct_nes_bank_bytes(image->effects) + max_bytes - 1,
                                  "32 KB", way_out, diags);
    return pack_together(image, spans, max_bytes, &(int){0}) ||
           ct_nes_refuse_bank(image, ct_nes_image_bank(image, 0), max_bytes, "32 KB", way_out, diags);
}

bool ct_nes_image_plan(ct_nes_image *image, const ct_soundtrack *soundtrack, int reserve,
                       const GArray *slow_spans, ct_pack_memo *memo, const ct_build_options *options,
                       ct_diags *diags) {
    *image = (ct_nes_image){.soundtrack = soundtrack,
                            .options = *options,
                            .banks = g_ptr_array_new_with_free_func(ct_nes_bank_free),
                            .reserve = reserve,
                            .slow_spans = slow_spans,
                            .memo = memo};
    // Letting voices set their notes up a tick early lowers the peak, and raises the mean a little. But it
    // slows the notes that restart the hardware, which are the usual cause of a second try.
    // With an expansion chip so many notes start together that it always pays.
    bool has_chips = ct_soundtrack_expansions(soundtrack);
    image->defers = has_chips ? options->goal != CT_FOR_SIZE : options->goal == CT_FOR_SPEED && !slow_spans;
    int zero_page = has_chips ? CT_NES_EXPANSION_ZERO_PAGE : CT_USUAL_ZERO_PAGE;
    if (options->zero_page_bytes)
        zero_page = options->zero_page_bytes;
    image->zero_page_budget = MIN(zero_page, CT_NES_DRIVER_ZERO_PAGE_END);
    if (!lower_tracks(image, diags))
        return false;
    g_autoptr(GArray) spans = ct_list_spans(soundtrack);
    if ((soundtrack->effects->len && !pack_effects(image, diags)) ||
        !ct_nes_flow_fits(soundtrack, (int)spans->len, diags))
        return false;

    ct_lay_out_samples(&image->samples, soundtrack->samples, 0);
    int samples = (int)image->samples.bytes->len, bytes = 0;
    int max_bytes = FLAT_BYTES - reserve - samples - CT_DPCM_ALIGN - ct_nes_image_overhead(image);
    if (options->output == CT_OUTPUT_FOLDER && !options->bank_bytes)
        return plan_flat_game(image, spans, max_bytes, diags);
    // A sound test on an expansion chip's mapper ends with its reset code, even without banks.
    bool has_mapper = options->output == CT_OUTPUT_ROM && ct_soundtrack_expansions(soundtrack);
    int reset_bytes = has_mapper ? CT_NES_VECTORS - CT_MAPPER_RESET : 0;
    max_bytes -= reset_bytes;
    bool may_be_flat = !options->bank_bytes && !ct_nes_ports_are_in_ram(image->expansion.chips) &&
                       samples <= FLAT_SAMPLE_BYTES - reset_bytes && max_bytes > 0;
    return (may_be_flat && pack_together(image, spans, max_bytes, &bytes)) ||
           plan_banks(image, spans, bytes, diags);
}

void ct_nes_image_clear(ct_nes_image *image) {
    for (int number = 0; image->tracks && number < ct_soundtrack_tracks(image->soundtrack); number++) {
        ct_joins_clear(&image->tracks[number].joins);
        for (int voice = 0; voice < CT_APU_VOICES; voice++)
            g_free(image->tracks[number].steps[voice]);
    }
    g_clear_pointer(&image->tracks, g_free);
    ct_nes_expansion_clear(&image->expansion);
    g_clear_pointer(&image->banks, g_ptr_array_unref);
    g_clear_pointer(&image->effects, ct_nes_bank_free);
    g_clear_pointer(&image->program.rom, g_byte_array_unref);
    ct_sample_layout_clear(&image->samples);
    ct_linked_clear(&image->linked);
    g_clear_pointer(&image->memory.variables, g_array_unref);
    g_clear_pointer(&image->zero_page_gains, g_hash_table_unref);
}
