// A VGM's header, tags and commands, whatever its chip.
#pragma once

#include "base/bytes.h"
#include "base/diag.h"
#include "formats/vgm/numbers.h"

typedef struct {
    GBytes *content; // unzipped
    ct_reader commands;
    size_t start, loop_start; // the second is 0 without a loop
    size_t padding;           // where the zeros that end the file begin
    int version, rate_hz;
    char *track, *game, *author; // empty if the file does not say
} ct_vgm;

typedef struct {
    int code;
    int wait_samples;
    ct_reader operands; // for a data block, its content
    int block_kind;
    bool is_for_second_chip; // a data block
    bool implied;            // an end that the file does not spell out
} ct_vgm_command;

bool ct_vgm_open(ct_vgm *vgm, ct_reader in, ct_diags *diags);
void ct_vgm_close(ct_vgm *vgm);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_vgm, ct_vgm_close)

// 0 for a field that the header is too short to have.
uint32_t ct_vgm_field(const ct_vgm *vgm, size_t offset);

// Reads the command at `vgm->commands`.
bool ct_vgm_next(ct_vgm *vgm, ct_vgm_command *command, ct_diags *diags);
