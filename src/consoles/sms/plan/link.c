// Assembles an image and lays its areas out as a cartridge's ROM. The sound test comes first, then the driver
// with its data, and each bank at its own place. No linker is run: the object file says which words need an
// area's address added (emit/sdas.h).
#include "consoles/sms/image.h"

// Without the sound test, the driver starts where a game's code could.
enum { USUAL_ORIGIN = 0x200 };

static int area_bytes(const ct_sms_image *image, const char *name) {
    const ct_area *area = ct_assembly_find_area(&image->assembly, name);
    return area ? (int)area->bytes->len : 0;
}

static int origin(const ct_sms_image *image) {
    return MAX(area_bytes(image, "_HOST"), USUAL_ORIGIN);
}

int ct_sms_spare_bytes(const ct_sms_image *image) {
    return CT_SMS_FIXED_BYTES - origin(image) - area_bytes(image, "_CODE");
}

// Sets the area's address. Returns where its bytes go in the ROM, or -1 for RAM.
static int place(const ct_sms_image *image, ct_area *area) {
    if (g_str_has_prefix(area->name, "_BANK")) {
        area->address = CT_SMS_BANK_AT;
        return CT_SMS_BANK_BYTES * (int)g_ascii_strtoll(area->name + strlen("_BANK"), NULL, 10);
    }
    if (g_str_equal(area->name, "_DATA")) {
        area->address = CT_SMS_RAM_AT;
        return -1;
    }
    area->address = g_str_equal(area->name, "_CODE") ? origin(image) : 0;
    return area->address;
}

bool ct_sms_link(ct_sms_image *image, ct_diags *diags) {
    g_autoptr(GString) source = ct_sms_source(image, NULL);
    if (image->options.output == CT_OUTPUT_ROM)
        ct_sms_write_sound_test(source, image);
    ct_assembly_clear(&image->assembly);
    if (!ct_sdas_assemble(&image->assembly, source->str, diags))
        return false;
    if (ct_sms_spare_bytes(image) < 0)
        return true;
    int last_bank = image->first_bank - 1 + (image->bank_bytes ? (int)image->banks->len : 0);
    int banks = 1 << g_bit_storage(last_bank);
    // Unused bytes are 0, as MAME takes a ROM with $FF all through $2000 to $3FFF for one with RAM there.
    uint8_t *rom = g_malloc0_n(banks, CT_SMS_BANK_BYTES);
    g_free((void *)image->cartridge.rom);
    image->cartridge =
        (ct_sms_cartridge){rom, banks, ct_sms_routine(image, "CT_RAM_SIZE"), image->is_game_gear};
    for (int number = 0; number < (int)image->assembly.areas->len; number++)
        place(image, ct_assembly_area(&image->assembly, number));
    for (int number = 0; number < (int)image->assembly.areas->len; number++) {
        ct_area *area = ct_assembly_area(&image->assembly, number);
        if (g_str_has_prefix(area->name, "_BANK") &&
            (int)area->bytes->len > (image->bank_bytes ? image->bank_bytes : CT_SMS_BANK_BYTES))
            return ct_error(diags, "internal error: %s has overflowed; please report this with the input",
                            area->name);
        if (place(image, area) >= 0)
            ct_assembly_link(&image->assembly, area, rom + place(image, area));
    }
    return true;
}

void ct_sms_count_bytes(const ct_sms_image *image, ct_costs *costs) {
    costs->driver_bytes = ct_assembly_place(&image->assembly, "ct_data").offset;
    costs->data_bytes = area_bytes(image, "_CODE") - costs->driver_bytes;
    costs->data_bytes += (int)image->effects.bytes->len - ct_sms_effect_offset(image, image->fixed_effects);
    costs->song_banks = image->bank_bytes ? (int)image->banks->len : 0;
    for (int number = 0; number < costs->song_banks; number++) {
        g_autofree char *label = g_strdup_printf("bank%d_data", number);
        ct_fixup data = ct_assembly_place(&image->assembly, label);
        costs->driver_bytes += data.offset;
        costs->data_bytes += (int)ct_assembly_area(&image->assembly, data.area)->bytes->len - data.offset;
    }
    costs->ram_bytes = image->cartridge.ram_bytes;
    costs->mixes = image->music.has_mixer || image->soundtrack->effects->len;
    costs->all_regions = ct_sms_has_all_regions(image);
    costs->branches = ct_sms_has_flow(image);
}
