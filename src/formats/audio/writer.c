// Lets libsndfile write into a byte array, through its interface for virtual files.
#include "formats/audio/writer.h"

static sf_count_t length_of(void *file) {
    return ((ct_sound_file *)file)->bytes->len;
}

static sf_count_t tell(void *file) {
    return ((ct_sound_file *)file)->at;
}

static sf_count_t seek(sf_count_t offset, int whence, void *file) {
    if (whence != SEEK_SET)
        offset += whence == SEEK_CUR ? tell(file) : length_of(file);
    ((ct_sound_file *)file)->at = offset;
    return offset;
}

static sf_count_t write_bytes(const void *bytes, sf_count_t count, void *file) {
    ct_sound_file *f = file;
    g_byte_array_set_size(f->bytes, MAX(f->bytes->len, f->at + count));
    memcpy(f->bytes->data + f->at, bytes, count);
    f->at += count;
    return count;
}

bool ct_sound_file_open(ct_sound_file *file, SF_INFO format) {
    *file = (ct_sound_file){.bytes = g_byte_array_new()};
    file->sound =
        sf_open_virtual(&(SF_VIRTUAL_IO){length_of, seek, NULL, write_bytes, tell}, SFM_WRITE, &format, file);
    if (!file->sound)
        g_byte_array_unref(file->bytes);
    return file->sound;
}

GBytes *ct_sound_file_close(ct_sound_file *file) {
    sf_close(file->sound);
    return g_byte_array_free_to_bytes(file->bytes);
}
