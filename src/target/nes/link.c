// Assembles an image's volumes and puts them and the samples into one ROM.
#include "target/nes/image.h"

#include "target/embedded.h"
#include "target/nes/source.h"

enum { MAX_BANKS = 256, VOLUME_SLOTS = 6, MAX_PARTS = 256, FIXED_BANK_RAM = 1 };

static void put_at(GByteArray *rom, size_t offset, const void *bytes, size_t size) {
    size_t old_size = rom->len;
    if (offset + size > old_size)
        memset(g_byte_array_set_size(rom, offset + size)->data + old_size, 0, offset + size - old_size);
    if (size)
        memcpy(rom->data + offset, bytes, size);
}

static void put_linked(GByteArray *rom, size_t offset, const ct_linked *linked) {
    put_at(rom, offset, g_bytes_get_data(linked->bytes, NULL), g_bytes_get_size(linked->bytes));
}

static bool link_volume(ct_volume *volume, const ct_sample_place *samples, int origin, ct_diags *diags) {
    g_autofree char *source = ct_nes_volume_source(volume, samples, NULL);
    ct_memory_map map = {.origin = origin, .zero_page = CT_NES_DRIVER_ZERO_PAGE, .ram = CT_NES_DRIVER_RAM};
    return ct_cc65_link(&volume->linked, source, map, diags);
}

static int round_up(int value, int unit) {
    return (value + unit - 1) / unit * unit;
}

// The volume ends where the samples can begin, so that an NSF has no gap. It starts on a page, so that it
// takes the same cycles in every kind of output. A reserve goes before both.
static bool link_flat(ct_nes_image *image, ct_diags *diags) {
    ct_volume *volume = ct_nes_image_volume(image, 0);
    const GByteArray *samples = image->samples.bytes;
    int bytes = ct_volume_bytes(volume), lowest = CT_NES_ROM_BASE + image->reserve;
    image->origin = samples->len ? MAX(lowest, (CT_DPCM_BASE - bytes) & ~0xFF) : lowest;
    image->sample_address = MAX(CT_DPCM_BASE, round_up(image->origin + bytes, CT_DPCM_ALIGN));
    ct_sample_place place = {image->soundtrack->samples, &image->samples, .address = image->sample_address};
    if (!link_volume(volume, &place, image->origin, diags))
        return false;
    put_linked(image->program.rom, image->origin - CT_NES_ROM_BASE, &volume->linked);
    if (samples->len)
        put_at(image->program.rom, image->sample_address - CT_NES_ROM_BASE, samples->data, samples->len);
    for (int slot = 0; slot < CT_NES_SLOTS; slot++)
        image->program.banks[slot] = slot;
    image->program.init = ct_linked_symbol(&volume->linked, "ct_play");
    image->program.play = ct_linked_symbol(&volume->linked, "ct_update");
    return true;
}

typedef struct {
    int count;
    ct_span spans[MAX_PARTS];
    uint8_t banks[MAX_PARTS], numbers[MAX_PARTS];
} part_list;

static uint8_t find_part(const part_list *parts, int song, int from) {
    for (int part = 0; part < parts->count; part++)
        if (parts->spans[part].song == song && parts->spans[part].from == from)
            return part;
    return 0;
}

static char *fixed_bank_source(const ct_nes_image *image, const part_list *parts) {
    uint8_t firsts[MAX_PARTS], nexts[MAX_PARTS];
    int songs = (int)image->soundtrack->songs->len;
    for (int song = 0; song < songs; song++)
        firsts[song] = find_part(parts, song, 0);
    for (int part = 0; part < parts->count; part++) {
        ct_span span = parts->spans[part];
        nexts[part] = find_part(parts, span.song,
                                ct_timeline_frame_at(&image->songs[span.song].song->timeline, span.to));
    }
    GString *source = g_string_new(ct_embedded_file("nes/nsf_banks.s"));
    ct_asm_bytes(source, "ct_first_parts", firsts, songs);
    ct_asm_bytes(source, "ct_next_parts", nexts, parts->count);
    ct_asm_bytes(source, "ct_part_banks", parts->banks, parts->count);
    ct_asm_bytes(source, "ct_part_numbers", parts->numbers, parts->count);
    return g_string_free(source, false);
}

static int banks_used(const GByteArray *rom) {
    return round_up((int)rom->len, CT_NES_BANK_BYTES) / CT_NES_BANK_BYTES;
}

// The fixed bank is bank 0. The samples follow it, and then the volumes.
static bool link_banked(ct_nes_image *image, ct_diags *diags) {
    GByteArray *rom = image->program.rom;
    ct_sample_place place = {image->soundtrack->samples, &image->samples, .banked = true, .first_bank = 1};
    put_at(rom, CT_NES_BANK_BYTES, image->samples.bytes->data, image->samples.bytes->len);
    part_list parts = {0};
    for (int number = 0; number < (int)image->volumes->len; number++) {
        ct_volume *volume = ct_nes_image_volume(image, number);
        int bank = banks_used(rom);
        if (bank + VOLUME_SLOTS > MAX_BANKS)
            return ct_error(
                diags,
                "the songs and samples need more than the 1 MB that an NSF holds; choose some with --track");
        if (!link_volume(volume, &place, CT_NES_ROM_BASE, diags))
            return false;
        put_linked(rom, (size_t)bank * CT_NES_BANK_BYTES, &volume->linked);
        for (int part = 0; part < volume->score.part_count; part++, parts.count++) {
            parts.spans[parts.count] = g_array_index(volume->spans, ct_span, part);
            parts.banks[parts.count] = bank;
            parts.numbers[parts.count] = part;
        }
    }
    // Players object to a bank that the file does not have, even if nothing reads it.
    put_at(rom, (size_t)(parts.banks[parts.count - 1] + VOLUME_SLOTS) * CT_NES_BANK_BYTES, NULL, 0);
    g_autofree char *source = fixed_bank_source(image, &parts);
    if (!ct_cc65_link(&image->fixed_bank, source, (ct_memory_map){.origin = CT_NES_FIXED_BANK}, diags))
        return false;
    put_linked(rom, 0, &image->fixed_bank);
    for (int slot = 0; slot < VOLUME_SLOTS; slot++)
        image->program.banks[slot] = parts.banks[0] + slot;
    image->origin = CT_NES_ROM_BASE;
    image->program.init = ct_linked_symbol(&image->fixed_bank, "ct_nsf_init");
    image->program.play = CT_NES_ROM_BASE;
    return true;
}

bool ct_nes_image_link(ct_nes_image *image, ct_diags *diags) {
    g_clear_pointer(&image->program.rom, g_byte_array_unref);
    image->program = (ct_nes_program){.rom = g_byte_array_new()};
    return image->banked ? link_banked(image, diags) : link_flat(image, diags);
}

void ct_nes_image_count_bytes(const ct_nes_image *image, ct_costs *costs) {
    costs->driver_bytes = image->banked ? (int)g_bytes_get_size(image->fixed_bank.bytes) : 0;
    costs->data_bytes = costs->ram_bytes = 0;
    costs->sample_bytes = (int)image->samples.bytes->len;
    for (int number = 0; number < (int)image->volumes->len; number++) {
        const ct_linked *linked = &ct_nes_image_volume(image, number)->linked;
        int ram = ct_linked_symbol(linked, "__ZEROPAGE_SIZE__") + ct_linked_symbol(linked, "__BSS_SIZE__");
        costs->driver_bytes += ct_linked_symbol(linked, "__CODE_SIZE__");
        costs->data_bytes += ct_linked_symbol(linked, "__RODATA_SIZE__");
        costs->ram_bytes = MAX(costs->ram_bytes, ram + (image->banked ? FIXED_BANK_RAM : 0));
    }
}
