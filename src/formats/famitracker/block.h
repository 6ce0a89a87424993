// One block of a binary module, read with range checks that remember the first failure.
#pragma once

#include "formats/famitracker/module.h"

typedef struct {
    ft_module *module;
    int file_version;
    bool dn_header;
    const char *name;
    int version;
    ct_reader in;
    char *problem;
} ft_block;

static inline bool ft_block_ok(const ft_block *block) {
    return !block->problem && !block->in.overrun;
}

// A file of an older version predates 0CC-FamiTracker, and has its numbers only by accident.
static inline bool ft_may_be_later(const ft_block *block) {
    return block->file_version >= 0x0430;
}

// Returns `value` if it is in range, and otherwise records a problem and returns `low`.
int ft_block_check(ft_block *block, const char *what, int value, int low, int high);
int ft_block_byte(ft_block *block, const char *what, int low, int high);
int ft_block_int(ft_block *block, const char *what, int low, int high);
// Skips length:i32 text[length].
void ft_block_skip_name(ft_block *block);

void ft_read_instruments(ft_block *block);
void ft_read_sequences(ft_block *block);
void ft_read_samples(ft_block *block);
void ft_read_patterns(ft_block *block);
