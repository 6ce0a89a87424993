// Assembles an image and lays its areas out as a cartridge's ROM. The sound test comes first, then the driver
// with its data, and each bank at its own place. No linker is run: the object file says which words need an
// area's address added (emit/sdas.h).
#include "consoles/sms/image.h"

// Without the sound test, the driver starts where a game's code could.
enum { USUAL_ORIGIN = 0x200 };

static int origin(const ct_sms_image *image) {
    return MAX(ct_assembly_area_bytes(&image->assembly, "_HOST"), USUAL_ORIGIN);
}

int ct_sms_spare_bytes(const ct_sms_image *image) {
    return CT_SMS_FIXED_BYTES - origin(image) - ct_assembly_area_bytes(&image->assembly, "_CODE");
}

static int address_of(const ct_sms_image *image, const char *area) {
    if (g_str_has_prefix(area, "_BANK"))
        return CT_SMS_BANK_AT;
    if (g_str_equal(area, "_DATA"))
        return CT_SMS_RAM_AT;
    return g_str_equal(area, "_CODE") ? origin(image) : 0;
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
    ct_area *areas = ct_assembly_area(&image->assembly, 0), *end = areas + image->assembly.areas->len;
    for (ct_area *area = areas; area < end; area++)
        area->address = address_of(image, area->name);
    for (const ct_area *area = areas; area < end; area++) {
        int bank = area->address == CT_SMS_BANK_AT ? (int)strtol(area->name + strlen("_BANK"), NULL, 10) : 0;
        if (bank && (int)area->bytes->len > (image->bank_bytes ? image->bank_bytes : CT_SMS_BANK_BYTES))
            return ct_error(diags, "internal error: %s has overflowed; please report this with the input",
                            area->name);
        if (area->address != CT_SMS_RAM_AT)
            ct_assembly_link(&image->assembly, area, rom + (bank ? bank * CT_SMS_BANK_BYTES : area->address));
    }
    return true;
}

void ct_sms_count_bytes(const ct_sms_image *image, ct_costs *costs) {
    costs->driver_bytes = ct_assembly_place(&image->assembly, "ct_data").offset;
    costs->data_bytes = ct_assembly_area_bytes(&image->assembly, "_CODE") - costs->driver_bytes;
    costs->data_bytes += (int)image->effects.bytes->len - image->effects.offsets[image->fixed_effects];
    costs->song_banks = image->bank_bytes ? (int)image->banks->len : 0;
    for (int number = 0; number < costs->song_banks; number++) {
        g_autofree char *label = g_strdup_printf("bank%d_data", number);
        ct_fixup data = ct_assembly_place(&image->assembly, label);
        costs->driver_bytes += data.offset;
        costs->data_bytes += (int)ct_assembly_area(&image->assembly, data.area)->bytes->len - data.offset;
    }
    costs->ram_bytes = image->cartridge.ram_bytes;
    costs->mixes = image->has_mixer || image->effect_count;
    costs->all_regions = image->has_all_regions;
    costs->branches = ct_sms_has_flow(image);
}
