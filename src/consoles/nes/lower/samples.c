// Lays the DPCM samples out, from the largest down. One whose bytes are already there takes no more space,
// and any other goes into the first bank that has space for it.
#include "consoles/nes/lower/bank.h"

static int largest_first(const void *a, const void *b, void *samples) {
    GBytes **all = samples;
    return (int)g_bytes_get_size(all[*(const int *)b]) - (int)g_bytes_get_size(all[*(const int *)a]);
}

static size_t aligned_end(const GByteArray *bank) {
    return ct_nes_round_up((int)bank->len, CT_DPCM_ALIGN);
}

void ct_pad_bytes(GByteArray *bytes, size_t size) {
    size_t old_size = bytes->len;
    if (size > old_size)
        memset(g_byte_array_set_size(bytes, size)->data + old_size, 0, size - old_size);
}

// A sample that is played from an offset is found inside the whole one.
static int place(GPtrArray *banks, GBytes *sample, int bank_bytes) {
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(sample, &size);
    for (int number = 0; number < (int)banks->len; number++) {
        const GByteArray *bank = banks->pdata[number];
        for (size_t at = 0; at + size <= bank->len; at += CT_DPCM_ALIGN)
            if (memcmp(bank->data + at, bytes, size) == 0)
                return number * bank_bytes + (int)at;
    }
    int number = 0;
    while (number < (int)banks->len && bank_bytes &&
           aligned_end(banks->pdata[number]) + size > (size_t)bank_bytes)
        number++;
    if (number == (int)banks->len)
        g_ptr_array_add(banks, g_byte_array_new());
    GByteArray *bank = banks->pdata[number];
    ct_pad_bytes(bank, aligned_end(bank));
    g_byte_array_append(bank, bytes, size);
    return number * bank_bytes + (int)(bank->len - size);
}

void ct_lay_out_samples(ct_sample_layout *layout, const GPtrArray *samples, int bank_bytes) {
    g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(int));
    for (int number = 0; number < (int)samples->len; number++)
        g_array_append_val(sorted, number);
    g_array_sort_with_data(sorted, largest_first, samples->pdata);

    g_autoptr(GPtrArray) banks = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    *layout = (ct_sample_layout){g_byte_array_new(), g_new(int, samples->len)};
    for (guint i = 0; i < sorted->len; i++) {
        int number = g_array_index(sorted, int, i);
        layout->offsets[number] = place(banks, samples->pdata[number], bank_bytes);
    }
    for (guint number = 0; number < banks->len; number++) {
        const GByteArray *bank = banks->pdata[number];
        ct_pad_bytes(layout->bytes, (size_t)number * bank_bytes);
        g_byte_array_append(layout->bytes, bank->data, bank->len);
    }
}

void ct_sample_layout_clear(ct_sample_layout *layout) {
    g_clear_pointer(&layout->bytes, g_byte_array_unref);
    g_clear_pointer(&layout->offsets, g_free);
}
