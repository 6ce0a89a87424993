// An NSF's memory: RAM, banks, and whatever of its expansion chips a program can read back.
#pragma once

#include "formats/nsf/file.h"

enum { CT_NSF_PAGE_BYTES = 0x1000, CT_NSF_PAGES = 16, CT_NSF_RAM_BYTES = 0x800, CT_NSF_RAM_END = 0x2000 };
enum { CT_NSF_FIRST_PAGED = 0x6000 };

// One of the Disk System's two envelopes, as it was last written.
typedef struct {
    uint8_t control, gain;
    long since_cycle;
} ct_fds_envelope;

typedef struct {
    const ct_nsf *nsf;
    const long *cycles; // the time
    uint8_t *image;     // the program in whole banks, and then an empty one
    int banks;
    // Where each page from $6000 up is read: in the image until it is first written, and then in `bytes`.
    const uint8_t *pages[CT_NSF_PAGES];
    uint8_t bytes[CT_NSF_PAGES * CT_NSF_PAGE_BYTES]; // all that has been written, at its address
    guint64 hashes[CT_NSF_PAGES];                    // of what has been written in each page
    ct_fds_envelope envelopes[2];
} ct_nsf_memory;

// `memory` must be all zeros.
void ct_nsf_memory_init(ct_nsf_memory *memory, const ct_nsf *nsf, const long *cycles);
void ct_nsf_memory_clear(ct_nsf_memory *memory);

// For the addresses between RAM and $6000.
uint8_t ct_nsf_memory_read_register(ct_nsf_memory *memory, uint16_t address);

static inline uint8_t ct_nsf_memory_read(ct_nsf_memory *memory, uint16_t address) {
    if (address >= CT_NSF_FIRST_PAGED)
        return memory->pages[address / CT_NSF_PAGE_BYTES][address % CT_NSF_PAGE_BYTES];
    if (address < CT_NSF_RAM_END)
        return memory->bytes[address % CT_NSF_RAM_BYTES];
    return ct_nsf_memory_read_register(memory, address);
}

void ct_nsf_memory_write(ct_nsf_memory *memory, uint16_t address, uint8_t value);

// Equal memories have equal hashes.
guint64 ct_nsf_memory_hash(const ct_nsf_memory *memory);
