// Opens a VGM, unzipping it if need be, and splits it into commands. A command's length follows from its
// first byte, so those for any chip can be passed over.
#include "formats/vgm/reader.h"

#include <gio/gio.h>

enum { OLD_HEADER_BYTES = 0x40 };

static GBytes *unzip(ct_reader in, ct_diags *diags) {
    g_autoptr(GInputStream) zipped = g_memory_input_stream_new_from_data(in.bytes, (gssize)in.size, NULL);
    g_autoptr(GZlibDecompressor) gzip = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
    g_autoptr(GInputStream) stream = g_converter_input_stream_new(zipped, G_CONVERTER(gzip));
    g_autoptr(GError) error = NULL;
    g_autofree uint8_t *bytes = g_malloc(CT_MAX_INPUT_BYTES + 1);
    size_t size = 0;
    if (!g_input_stream_read_all(stream, bytes, CT_MAX_INPUT_BYTES + 1, &size, NULL, &error))
        ct_error(diags, "cannot unzip it past byte %zu of its content: %s; export or download it again", size,
                 error->message);
    else if (size > CT_MAX_INPUT_BYTES)
        ct_error(diags, "it unzips to more than %d MB, more than any song; check that it is the right file",
                 CT_MAX_INPUT_BYTES >> 20);
    else
        return g_bytes_new_take(g_realloc(g_steal_pointer(&bytes), size), size);
    return NULL;
}

uint32_t ct_vgm_field(const ct_vgm *vgm, size_t offset) {
    ct_reader header = {vgm->commands.bytes, .size = MIN(vgm->start, vgm->commands.size)};
    ct_seek(&header, offset);
    return ct_read_s32le(&header);
}

// Where an offset in the header points, or 0 if it is not given. An offset counts from its own field.
static size_t place_at(const ct_vgm *vgm, size_t field) {
    return ct_vgm_field(vgm, field) ? field + ct_vgm_field(vgm, field) : 0;
}

static char *read_tag(ct_reader *in) {
    g_autoptr(GArray) units = g_array_new(true, false, sizeof(gunichar2));
    for (gunichar2 unit = 0; (unit = ct_read_u16le(in));)
        g_array_append_val(units, unit);
    char *text = g_utf16_to_utf8((const gunichar2 *)units->data, units->len, NULL, NULL, NULL);
    return text ? text : g_strdup("");
}

// tags = "Gd3 " version:u32 size:u32 track game system author ...; each is a UTF-16 string in English, and
// then one in Japanese.
static void read_tags(ct_vgm *vgm) {
    ct_reader in = vgm->commands;
    ct_seek(&in, place_at(vgm, CT_VGM_TAGS_AT));
    if (!ct_accept(&in, "Gd3 ") || !ct_take_bytes(&in, 8))
        in = (ct_reader){0};
    char **fields[] = {&vgm->track, &vgm->game, &vgm->system, &vgm->author};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        g_autofree char *english = read_tag(&in), *japanese = read_tag(&in);
        *fields[i] = g_strdup(*english ? english : japanese);
    }
}

bool ct_vgm_open(ct_vgm *vgm, ct_reader in, ct_diags *diags) {
    bool zipped = in.bytes[0] != 'V';
    *vgm = (ct_vgm){.content = zipped ? unzip(in, diags) : g_bytes_new_static(in.bytes, in.size),
                    .start = OLD_HEADER_BYTES};
    if (!vgm->content)
        return false;
    vgm->commands.bytes = g_bytes_get_data(vgm->content, &vgm->commands.size);
    if (!ct_accept(&vgm->commands, "Vgm "))
        return ct_error(diags, "this is a gzip file, and what it holds is not a VGM; unzip it first");
    vgm->version = (int)(ct_vgm_field(vgm, CT_VGM_VERSION_AT) & 0xFFFF);
    vgm->rate_hz = (int)MIN(ct_vgm_field(vgm, CT_VGM_RATE_AT), CT_VGM_SAMPLE_HZ);
    vgm->loop_start = place_at(vgm, CT_VGM_LOOP_AT);
    if (vgm->version >= 0x150 && place_at(vgm, CT_VGM_DATA_AT))
        vgm->start = place_at(vgm, CT_VGM_DATA_AT);
    if (vgm->start >= vgm->commands.size)
        return ct_error(diags, "the file is cut short at byte %zu, within its header; export it again",
                        vgm->commands.size);
    for (vgm->padding = vgm->commands.size; !vgm->commands.bytes[vgm->padding - 1];)
        vgm->padding--;
    read_tags(vgm);
    ct_seek(&vgm->commands, vgm->start);
    return true;
}

void ct_vgm_close(ct_vgm *vgm) {
    g_clear_pointer(&vgm->content, g_bytes_unref);
    g_free(vgm->track);
    g_free(vgm->game);
    g_free(vgm->system);
    g_free(vgm->author);
}

// Returns -1 for a code that the format does not have.
static int operand_bytes(int code, int version) {
    static const struct {
        int first, last, bytes;
    } ranges[] = {{0x00, 0x00, 0}, {0x30, 0x3F, 1}, {0x40, 0x4E, 2}, {0x4F, 0x50, 1},  {0x51, 0x5F, 2},
                  {0x61, 0x61, 2}, {0x62, 0x63, 0}, {0x66, 0x66, 0}, {0x67, 0x67, 6},  {0x68, 0x68, 11},
                  {0x70, 0x8F, 0}, {0x90, 0x91, 4}, {0x92, 0x92, 5}, {0x93, 0x93, 10}, {0x94, 0x94, 1},
                  {0x95, 0x95, 4}, {0xA0, 0xBF, 2}, {0xC0, 0xDF, 3}, {0xE0, 0xFF, 4}};
    if (code >= 0x40 && code <= 0x4E && version < 0x160) // these reserved codes grew by a byte
        return 1;
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return ranges[i].bytes;
    return -1;
}

static int wait_samples(int code, ct_reader operands) {
    int group = code & 0xF0, count = code & 0x0F;
    bool has_count = group == CT_VGM_SHORT_WAIT || group == CT_VGM_DAC_WRITE;
    switch (has_count ? group : code) {
    case CT_VGM_WAIT: return ct_read_u16le(&operands);
    case CT_VGM_WAIT_60TH: return CT_VGM_SAMPLE_HZ / 60;
    case CT_VGM_WAIT_50TH: return CT_VGM_SAMPLE_HZ / 50;
    case CT_VGM_SHORT_WAIT: return count + 1;
    case CT_VGM_DAC_WRITE: return count;
    default: return 0;
    }
}

// data block = 0x67 0x66 kind:u8 size:u32le content[size]; the size's top bit names a second chip.
bool ct_vgm_next(ct_vgm *vgm, ct_vgm_command *command, ct_diags *diags) {
    ct_reader *in = &vgm->commands;
    size_t start = in->pos;
    // Some files have no end command. Theirs is implied by the zeros that pad them, by the tags, or by the
    // end of a file that is as long as its header says.
    bool is_whole = place_at(vgm, CT_VGM_SIZE_AT) && place_at(vgm, CT_VGM_SIZE_AT) <= in->size;
    if (start >= vgm->padding && (start < in->size || is_whole)) {
        *command = (ct_vgm_command){CT_VGM_END, .implied = true};
        return true;
    }
    int code = start == place_at(vgm, CT_VGM_TAGS_AT) ? CT_VGM_END : ct_read_u8(in),
        size = operand_bytes(code, vgm->version);
    if (size < 0)
        return ct_error(diags, "byte %zu: $%02X is no VGM command; the file is damaged, so export it again",
                        start, code);
    *command = (ct_vgm_command){code, .operands = ct_take_reader(in, size)};
    if (code == CT_VGM_DATA_BLOCK && !in->overrun) {
        command->block_kind = ct_read_u16le(&command->operands) >> 8;
        int32_t field = ct_read_s32le(&command->operands);
        command->is_for_second_chip = field < 0;
        command->operands = ct_take_reader(in, field & G_MAXINT32);
    }
    if (in->overrun)
        return ct_error(diags, "the file is cut short at byte %zu, before its end command; export it again",
                        start);
    command->wait_samples = wait_samples(code, command->operands);
    return true;
}
