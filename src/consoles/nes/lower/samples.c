// The samples are placed from the largest down. One whose bytes are already there takes no more space, and
// any other goes into the first bank that has space for it.
#include "consoles/nes/lower/samples.h"

typedef struct {
    int number;
    const uint8_t *bytes;
    size_t size;
} sample;

static int largest_first(const void *a, const void *b) {
    return (int)((const sample *)b)->size - (int)((const sample *)a)->size;
}

static size_t aligned(size_t offset) {
    return (offset + CT_DPCM_ALIGN - 1) / CT_DPCM_ALIGN * CT_DPCM_ALIGN;
}

// A sample that is played from an offset lies inside the whole one. Returns its place in `bank`, or -1.
static int find(const GByteArray *bank, sample wanted) {
    for (size_t at = 0; at + wanted.size <= bank->len; at += CT_DPCM_ALIGN)
        if (memcmp(bank->data + at, wanted.bytes, wanted.size) == 0)
            return (int)at;
    return -1;
}

static void pad(GByteArray *bytes, size_t size) {
    while (bytes->len < size)
        g_byte_array_append(bytes, &(uint8_t){0}, 1);
}

static int place(GPtrArray *banks, sample wanted, int bank_bytes) {
    for (int number = 0; number < (int)banks->len; number++) {
        int at = find(banks->pdata[number], wanted);
        if (at >= 0)
            return number * bank_bytes + at;
    }
    int number = 0;
    while (number < (int)banks->len && bank_bytes &&
           aligned(((GByteArray *)banks->pdata[number])->len) + wanted.size > (size_t)bank_bytes)
        number++;
    if (number == (int)banks->len)
        g_ptr_array_add(banks, g_byte_array_new());
    GByteArray *bank = banks->pdata[number];
    pad(bank, aligned(bank->len));
    g_byte_array_append(bank, wanted.bytes, wanted.size);
    return number * bank_bytes + (int)(bank->len - wanted.size);
}

void ct_lay_out_samples(ct_sample_layout *layout, const GPtrArray *samples, int bank_bytes) {
    g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(sample));
    for (guint number = 0; number < samples->len; number++) {
        sample entry = {.number = (int)number};
        entry.bytes = g_bytes_get_data(samples->pdata[number], &entry.size);
        g_array_append_val(sorted, entry);
    }
    g_array_sort(sorted, largest_first);

    g_autoptr(GPtrArray) banks = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    *layout = (ct_sample_layout){g_byte_array_new(), g_new(int, samples->len)};
    for (guint i = 0; i < sorted->len; i++) {
        sample entry = g_array_index(sorted, sample, i);
        layout->offsets[entry.number] = place(banks, entry, bank_bytes);
    }
    for (guint number = 0; number < banks->len; number++) {
        const GByteArray *bank = banks->pdata[number];
        pad(layout->bytes, (size_t)number * bank_bytes);
        g_byte_array_append(layout->bytes, bank->data, bank->len);
    }
}

void ct_sample_layout_clear(ct_sample_layout *layout) {
    g_clear_pointer(&layout->bytes, g_byte_array_unref);
    g_clear_pointer(&layout->offsets, g_free);
}
