// Parses an NSF or an NSFe. An NSF is a fixed header and the program; an NSFe has the same facts as named
// chunks, with titles and lengths for its tracks. An NSF2 is an NSF that such chunks may follow.
#include "formats/nsf/file.h"

enum {
    HEADER_TEXTS = 3,
    TEXT_BYTES = 32,
    PAL_BIT = 1,
    BOTH_BIT = 2,
    LOWEST_LOAD = 0x6000,
    MAX_PROGRAM_BYTES = 1 << 20
};

// Rippers write <?> for what they do not know.
static void set_field(char **field, const uint8_t *bytes, size_t size) {
    g_autofree char *text = g_strndup((const char *)bytes, size);
    ct_set_text(field, text && !g_str_equal(text, "<?>") ? text : "");
}

static void read_strings(ct_reader *in, char **fields, int count) {
    for (int i = 0; i < count && ct_remaining(in); i++) {
        size_t size = strnlen((const char *)in->bytes + in->pos, ct_remaining(in));
        set_field(&fields[i], ct_take_bytes(in, size), size);
        ct_read_u8(in);
    }
}

static void read_addresses(ct_nsf *nsf, ct_reader *in) {
    nsf->load = ct_read_u16le(in);
    nsf->init = ct_read_u16le(in);
    nsf->play = ct_read_u16le(in);
}

static void read_banks(ct_nsf *nsf, ct_reader *in) {
    for (int slot = 0; slot < CT_NSF_SLOTS; slot++) {
        nsf->banks[slot] = ct_read_u8(in);
        nsf->banked |= nsf->banks[slot] != 0;
    }
}

// Reads a chunk that lists something for each track. Returns false for any other.
static bool read_track_chunk(ct_nsf *nsf, ct_reader name, ct_reader in) {
    if (ct_accept(&name, "tlbl")) {
        read_strings(&in, nsf->titles, CT_NSF_TRACKS);
    } else if (ct_accept(&name, "time")) {
        for (int track = 0; track < CT_NSF_TRACKS; track++)
            nsf->milliseconds[track] = ct_read_s32le(&in);
    } else if (ct_accept(&name, "fade")) {
        for (int track = 0; track < CT_NSF_TRACKS; track++)
            nsf->fades[track] = ct_read_s32le(&in) > 0;
    } else if (ct_accept(&name, "psfx")) {
        while (ct_remaining(&in))
            nsf->is_effect[ct_read_u8(&in)] = true;
    } else {
        return false;
    }
    return true;
}

// INFO = load:u16 init:u16 play:u16 region:u8 chips:u8 tracks:u8
// RATE = ntsc_us:u16 [pal_us:u16 [dendy_us:u16]]
// VRC7 = is_ym2413:u8 [patches]
// Returns false for a chunk that it does not know.
static bool read_chunk(ct_nsf *nsf, ct_reader name, ct_reader in) {
    if (ct_accept(&name, "INFO")) {
        read_addresses(nsf, &in);
        nsf->region_bits = ct_read_u8(&in);
        nsf->chips = ct_read_u8(&in);
        nsf->tracks = ct_remaining(&in) ? ct_read_u8(&in) : 1;
    } else if (ct_accept(&name, "DATA")) {
        nsf->program = in;
    } else if (ct_accept(&name, "BANK")) {
        read_banks(nsf, &in);
        nsf->banked = true;
    } else if (ct_accept(&name, "RATE")) {
        for (ct_region region = 0; region < CT_REGIONS && ct_remaining(&in); region++)
            nsf->frame_us[region] = ct_read_u16le(&in);
    } else if (ct_accept(&name, "NSF2")) {
        nsf->features = ct_read_u8(&in);
    } else if (ct_accept(&name, "auth")) {
        read_strings(&in, nsf->credits, G_N_ELEMENTS(nsf->credits));
    } else if (ct_accept(&name, "regn") && in.size > 1 && in.bytes[1] < CT_REGIONS) {
        nsf->region = in.bytes[1];
    } else if (ct_accept(&name, "VRC7")) {
        nsf->has_own_fm_patches = ct_read_u8(&in) != 0 || ct_remaining(&in);
    } else {
        return read_track_chunk(nsf, name, in);
    }
    return true;
}

// chunk = size:u32 name:u8[4] content[size]. A name that starts with a capital cannot be skipped.
static bool read_chunks(ct_nsf *nsf, ct_reader in, ct_diags *diags) {
    while (ct_remaining(&in)) {
        size_t start = in.pos, size = (uint32_t)ct_read_s32le(&in);
        ct_reader name = ct_take_reader(&in, 4), content = ct_take_reader(&in, size);
        if (in.overrun)
            return ct_error(diags, "the file is cut short in the chunk at byte %zu; export it again", start);
        if (ct_accept(&name, "NEND"))
            break;
        if (!read_chunk(nsf, name, content) && g_ascii_isupper(name.bytes[0]))
            return ct_error(diags,
                            "the chunk at byte %zu is of a kind that cartune does not know and may not skip; "
                            "export a plain NSF",
                            start);
    }
    return true;
}

// header = "NESM" 0x1A version:u8 tracks:u8 first:u8 load:u16 init:u16 play:u16 title author copyright
//          ntsc_us:u16 banks:u8[8] pal_us:u16 region:u8 chips:u8 features:u8 program_bytes:u24
static bool read_header(ct_nsf *nsf, ct_reader in, ct_diags *diags) {
    ct_accept(&in, "NESM\x1A");
    int version = ct_read_u8(&in);
    nsf->tracks = ct_read_u16le(&in) & 0xFF;
    read_addresses(nsf, &in);
    for (size_t i = 0; i < HEADER_TEXTS; i++)
        set_field(&nsf->credits[i], ct_take_bytes(&in, TEXT_BYTES), TEXT_BYTES);
    nsf->frame_us[CT_NTSC] = ct_read_u16le(&in);
    read_banks(nsf, &in);
    nsf->frame_us[CT_PAL] = ct_read_u16le(&in);
    nsf->region_bits = ct_read_u8(&in);
    nsf->chips = ct_read_u8(&in);
    int features = ct_read_u8(&in);
    nsf->features = version > 1 ? features : 0;
    size_t size = ct_read_u24le(&in);
    nsf->program = ct_take_reader(&in, size ? size : ct_remaining(&in));
    if (in.overrun)
        return ct_error(diags, "the file is cut short; export it again");
    return read_chunks(nsf, in, diags);
}

bool ct_nsf_read(ct_nsf *nsf, ct_reader in, ct_diags *diags) {
    *nsf = (ct_nsf){.region = CT_REGIONS};
    if (!(ct_accept(&in, "NSFE") ? read_chunks(nsf, in, diags) : read_header(nsf, in, diags)))
        return false;
    if (nsf->region == CT_REGIONS) // no chunk has named one
        nsf->region = (nsf->region_bits & (PAL_BIT | BOTH_BIT)) == PAL_BIT ? CT_PAL : CT_NTSC;
    if (!nsf->tracks || !nsf->program.size)
        return ct_error(diags, "the file has no %s; export it again", nsf->tracks ? "program" : "tracks");
    if (nsf->program.size > MAX_PROGRAM_BYTES)
        return ct_error(diags, "the program has %zu bytes, and an NSF can reach 1 MB; export it again",
                        nsf->program.size);
    if (nsf->load < LOWEST_LOAD && !nsf->banked)
        return ct_error(
            diags,
            "the program loads at $%04X, below the $6000 where an NSF's memory starts; export it again",
            nsf->load);
    return true;
}

void ct_nsf_clear(ct_nsf *nsf) {
    for (size_t i = 0; i < G_N_ELEMENTS(nsf->credits); i++)
        g_free(nsf->credits[i]);
    for (int track = 0; track < CT_NSF_TRACKS; track++)
        g_free(nsf->titles[track]);
}
