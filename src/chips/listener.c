// What the users of any chip's listener share.
#include "chips/listener.h"

bool ct_patch_is(const ct_soundtrack *soundtrack, int number, const uint8_t *bytes, size_t size) {
    size_t own_size = 0;
    const uint8_t *own = g_bytes_get_data(g_ptr_array_index(soundtrack->patches, number), &own_size);
    return own_size == size && (!size || memcmp(own, bytes, size) == 0);
}

void ct_recognise_patches(const ct_chip *chip, const void *listener, const ct_soundtrack *soundtrack,
                          const ct_cell *wanted, ct_cell *heard) {
    for (int voice = 0; chip->listener->copy_patch && voice < chip->voice_count; voice++) {
        uint8_t bytes[CT_MAX_PATCH_BYTES];
        size_t size = chip->listener->copy_patch(listener, voice, bytes);
        if (ct_patch_is(soundtrack, wanted[voice].patch, bytes, size))
            heard[voice].patch = wanted[voice].patch;
        else
            heard[voice].patch = size ? CT_MAX_PATCHES : 0;
    }
}
