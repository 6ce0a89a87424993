// Assembles an image into one ROM, together with the host (drivers/nes/host.s): the code that stands in for a
// game, by starting tracks and switching banks.

#include "base/embedded.h"

#include "consoles/nes/emit/source.h"

// ca65 has 256 segments, and each bank takes one.
enum { MAX_BANKS = 240, MAX_BYTES = 1 << 20 };

static bool is_nsf(const ct_nes_image *image) {
    return !ct_output_is_cartridge(image->options.output);
}

static bool needs_track_starter(const ct_nes_image *image) {
    return ct_nes_image_mixes(image) || image->layout.song_bytes || image->options.extras ||
           image->expansion.count || ct_flow_features(image->soundtrack);
}

static void define_mapper(GString *source, const ct_nes_mapper *mapper) {
    ct_asm_define(source, "HOST_COMMAND_REGISTER", mapper->command_register);
    ct_asm_define(source, "HOST_ROM_FLAG", mapper->rom_flag);
    ct_asm_define(source, "HOST_UNIT_WINDOWS", mapper->song_unit / CT_MAPPER_WINDOW_BYTES);
    ct_asm_define(source, "HOST_REGISTER_0", mapper->registers[0]);
    ct_asm_define(source, "HOST_REGISTER_1", mapper->registers[1]);
    ct_asm_define(source, "HOST_REGISTER_2", mapper->registers[2]);
}

// The routines of each kind of expansion voice, for bounding the mixer's cycles.
static void export_kinds(GString *source, const ct_nes_expansion *expansion) {
    for (int number = 0; number < expansion->group_count; number++) {
        const char *name = expansion->groups[number].kind->name;
        g_autofree char *upper = g_ascii_strup(name, -1);
        for (const char *const *routine = CT_NES_KIND_ROUTINES; *routine; routine++)
            g_string_append_printf(source, "export_if_there probe_%d_%s, ct_%s_%s\n", number, *routine, name,
                                   *routine);
        g_string_append_printf(source, "export_if_there probe_%d_load_cycles, %s_LOAD_CYCLES\n", number,
                               upper);
    }
}

// `units` has where each bank of songs starts in the ROM, in the mapper's units; or it is NULL.
static bool link_with_host(ct_nes_image *image, ct_memory_map map, const GByteArray *units, ct_diags *diags) {
    const ct_nes_layout *layout = &image->layout;
    g_autoptr(GString) source = ct_nes_source(image, NULL);
    ct_asm_define(source, "HOST_SONGS", (int)image->soundtrack->songs->len);
    ct_asm_define(source, "HOST_EFFECTS", (int)image->soundtrack->effects->len);
    ct_asm_define(source, "HOST_IS_NSF", is_nsf(image));
    ct_asm_define(source, "HOST_STARTS_TRACKS", needs_track_starter(image));
    ct_asm_define(source, "HOST_SONG_SLOTS",
                  layout->song_bytes ? ct_nes_round_up(layout->song_bytes, layout->unit) / layout->unit : 0);
    ct_asm_define(source, "HOST_SONG_WINDOW", ct_nes_image_song_address(image));
    ct_asm_define(source, "HOST_SAMPLE_SLOTS", layout->sample_bytes > 0);
    ct_asm_define(source, "HOST_SAMPLE_WINDOW", layout->sample_window);
    if (image->program.mapper)
        define_mapper(source, image->program.mapper);
    g_string_append(source, ct_driver_text("nes/host.s"));
    ct_ca65_bytes(source, "host_song_units", units ? units->data : NULL, units ? units->len : 0);
    for (int bank = 0; bank < ct_nes_image_song_banks(image); bank++)
        g_string_append_printf(source, ".export probe_data_%d := cartune::music_%d::ct_data\n", bank, bank);
    export_kinds(source, &image->expansion);
    map.zero_page = CT_NES_DRIVER_ZERO_PAGE;
    map.ram = CT_NES_DRIVER_RAM;
    if (!ct_cc65_link(&image->linked, source->str, map, diags))
        return false;
    g_byte_array_append(image->program.rom, g_bytes_get_data(image->linked.bytes, NULL),
                        g_bytes_get_size(image->linked.bytes));
    image->program.init =
        ct_nes_image_symbol(image, needs_track_starter(image) ? "host_start_track" : "ct_play");
    image->program.play = ct_nes_image_symbol(image, "ct_update");
    image->program.start = ct_nes_image_symbol(image, "ct_play");
    image->program.seed = ct_nes_image_symbol(image, "ct_seed");
    image->program.set_intensity = ct_nes_image_symbol(image, "ct_set_intensity");
    image->program.go_to = ct_nes_image_symbol(image, "ct_go_to");
    image->program.page = ct_nes_image_variable(image, "ct_page");
    image->program.is_movable = image->options.output == CT_OUTPUT_FOLDER;
    image->program.starts_late = layout->song_bytes;
    return true;
}

// The ROM has the reserve, the driver and the samples, in that order. The driver is moved up against the
// samples, so that an NSF has no gap. It starts on a page, so that it takes the same cycles in every kind of
// output.
static bool link_flat(ct_nes_image *image, ct_diags *diags) {
    int bytes = ct_nes_image_overhead(image) +
                (image->banks->len ? ct_nes_bank_bytes(ct_nes_image_bank(image, 0)) : 0);
    int lowest = CT_NES_ROM_BASE + image->reserve;
    image->origin = image->samples.bytes->len ? MAX(lowest, (CT_DPCM_BASE - bytes) & ~0xFF) : lowest;
    ct_pad_bytes(image->program.rom, image->origin - CT_NES_ROM_BASE);
    for (int slot = 0; slot < CT_NES_SLOTS; slot++)
        image->program.banks[slot] = slot;
    int samples = MAX(CT_DPCM_BASE, ct_nes_round_up(image->origin + bytes, CT_DPCM_ALIGN));
    return link_with_host(image, (ct_memory_map){image->origin, .samples = samples}, NULL, diags);
}

// Returns the offset of the bank in the ROM.
static int add_bank(ct_nes_image *image, GArray *areas, ct_segment_kind kind, int number, int bytes) {
    ct_bank_area area = {.address = kind == CT_BANK_SEGMENT ? ct_nes_image_song_address(image)
                                                            : image->layout.sample_window,
                         .bytes = ct_nes_round_up(bytes, image->layout.unit)};
    g_autofree char *name = ct_nes_segment(NULL, kind, number);
    g_strlcpy(area.segment, name, sizeof area.segment);
    g_array_append_val(areas, area);
    image->fixed_offset += area.bytes;
    return image->fixed_offset - area.bytes;
}

static void map_at_start(ct_nes_image *image, int address, int bytes, int offset) {
    for (int done = 0; done < bytes; done += CT_NES_BANK_BYTES)
        image->program.banks[(address + done - CT_NES_ROM_BASE) / CT_NES_BANK_BYTES] =
            (offset + done) / CT_NES_BANK_BYTES;
}

// The samples come first, then the songs, and the rest of the driver last.
static bool link_banked(ct_nes_image *image, ct_diags *diags) {
    const ct_nes_layout *layout = &image->layout;
    g_autoptr(GArray) areas = g_array_new(false, false, sizeof(ct_bank_area));
    g_autoptr(GByteArray) units = g_byte_array_new();
    int samples = (int)image->samples.bytes->len;
    int end = 0; // of the ROM
    image->fixed_offset = 0;
    if (samples && !layout->sample_bytes)
        map_at_start(image, layout->sample_window, samples,
                     add_bank(image, areas, CT_SAMPLE_SEGMENT, CT_NO_BANK, samples));
    for (int bank = 0; bank < ct_nes_image_sample_banks(image); bank++)
        add_bank(image, areas, CT_SAMPLE_SEGMENT, bank, layout->sample_bytes);
    for (int bank = 0; bank < ct_nes_image_song_banks(image); bank++) {
        int offset =
            add_bank(image, areas, CT_BANK_SEGMENT, bank, ct_nes_bank_bytes(ct_nes_image_bank(image, bank)));
        g_byte_array_append(units, &(uint8_t){offset / layout->unit}, 1);
        end = offset + ct_nes_round_up(layout->song_bytes, layout->unit);
    }
    // NSF players object to a bank that the file does not have, even if nothing reads it.
    end = MAX(end, image->fixed_offset + ct_nes_round_up(layout->fixed_bytes, layout->unit));
    const ct_nes_mapper *mapper = ct_nes_mapper_for(ct_soundtrack_expansions(image->soundtrack));
    // A sound test needs a bank of its own, which may share a unit with the fixed one.
    int limit = image->options.output == CT_OUTPUT_ROM
                    ? mapper->most_bytes - CT_MAPPER_WINDOW_BYTES / layout->unit * layout->unit
                    : MAX_BYTES;
    if (end > limit || areas->len > MAX_BANKS)
        return ct_error(diags,
                        "the songs and samples need %d KB in %u banks, and the limits are %d KB and %d "
                        "banks; leave some out",
                        end >> 10, areas->len, limit >> 10, MAX_BANKS);
    image->origin = CT_NES_ROM_BASE;
    image->program.mapper = is_nsf(image) ? NULL : mapper;
    image->program.has_low_rom = layout->fixed_address == CT_NES_LOW_ROM;
    image->program.low_rom_offset = image->fixed_offset;
    if (!image->program.has_low_rom)
        map_at_start(image, layout->fixed_address, layout->fixed_bytes, image->fixed_offset);
    if (!link_with_host(image, (ct_memory_map){layout->fixed_address, .banks = areas}, units, diags))
        return false;
    ct_pad_bytes(image->program.rom, end);
    return true;
}

bool ct_nes_image_link(ct_nes_image *image, ct_diags *diags) {
    ct_nes_plan_memory(image);
    g_clear_pointer(&image->program.rom, g_byte_array_unref);
    image->program = (ct_nes_program){.rom = g_byte_array_new(), .chips = image->expansion.chips};
    return image->layout.unit ? link_banked(image, diags) : link_flat(image, diags);
}

int ct_nes_image_segment_bytes(const ct_nes_image *image, ct_segment_kind kind, int bank) {
    g_autofree char *segment = ct_nes_segment(NULL, kind, bank);
    g_autofree char *symbol = g_strdup_printf("__%s_SIZE__", segment);
    return kind == CT_SAMPLE_SEGMENT && bank == CT_NO_BANK ? (int)image->samples.bytes->len
                                                           : ct_nes_image_symbol(image, symbol);
}

int ct_nes_image_variable(const ct_nes_image *image, const char *name) {
    const ct_variable *variable = ct_find_variable(&image->memory, name);
    if (!variable)
        return -1;
    return variable->offset + (variable->in_zero_page ? CT_NES_DRIVER_ZERO_PAGE : CT_NES_DRIVER_RAM);
}

void ct_nes_image_count_bytes(const ct_nes_image *image, ct_costs *costs) {
    costs->driver_bytes = ct_nes_image_segment_bytes(image, CT_CODE_SEGMENT, CT_NO_BANK) +
                          (is_nsf(image) ? ct_nes_image_symbol(image, "__HOST_SIZE__") : 0);
    costs->data_bytes = ct_nes_image_segment_bytes(image, CT_DATA_SEGMENT, CT_NO_BANK);
    costs->sample_bytes = (int)image->samples.bytes->len;
    costs->zero_page_bytes = ct_nes_image_segment_bytes(image, CT_ZERO_PAGE_SEGMENT, CT_NO_BANK);
    costs->ram_bytes = costs->zero_page_bytes + ct_nes_image_segment_bytes(image, CT_RAM_SEGMENT, CT_NO_BANK);
    costs->song_banks = ct_nes_image_song_banks(image);
    costs->sample_banks = ct_nes_image_sample_banks(image);
    for (int bank = 0; bank < costs->song_banks; bank++) {
        g_autofree char *data = g_strdup_printf("probe_data_%d", bank);
        int code_bytes = ct_nes_image_symbol(image, data) - ct_nes_image_song_address(image);
        costs->driver_bytes += code_bytes;
        costs->data_bytes += ct_nes_image_segment_bytes(image, CT_BANK_SEGMENT, bank) - code_bytes;
    }
}
