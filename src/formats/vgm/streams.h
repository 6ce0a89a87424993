// A VGM's streams: commands that have the player write a block of data to one register, at a steady rate.
#pragma once

#include "formats/vgm/file.h"

enum { CT_VGM_STREAMS = 255, CT_VGM_BANKS = 0x40 };

// A chip's number in the order of the header's clocks, plus CT_VGM_SECOND_CHIP; and one of its registers.
typedef struct {
    int chip, reg;
} ct_vgm_port;

enum { CT_VGM_SN76489 = 0x00, CT_VGM_2A03 = 0x14, CT_VGM_SECOND_CHIP = 0x80 };

typedef struct {
    ct_vgm_port port;
    int bank, step, base; // every `step`th byte is played, from `base` on
    double rate_hz;
    int64_t start, count; // in the bank; of writes
    bool loops, reverses;
} ct_vgm_stream;

// All the data blocks of one kind, end to end.
typedef struct {
    GByteArray *bytes;
    GArray *starts; // of guint, for each block
} ct_vgm_bank;

// It follows the one stream that writes to `port`: the last to start there.
typedef struct {
    ct_vgm_port port;
    ct_vgm_bank banks[CT_VGM_BANKS];
    ct_vgm_stream streams[CT_VGM_STREAMS];
    int playing;         // its number, or -1
    double position;     // of its next write, counted in writes from its start
    double wait_samples; // until that
} ct_vgm_streams;

void ct_vgm_streams_init(ct_vgm_streams *streams, ct_vgm_port port);
void ct_vgm_streams_clear(ct_vgm_streams *streams);

// Takes a data block, unless it is of another kind. A loop's blocks must be given only once.
void ct_vgm_streams_add_block(ct_vgm_streams *streams, const ct_vgm_command *block);
// Takes any command. Returns the stream that it starts, on whatever port, or NULL.
const ct_vgm_stream *ct_vgm_streams_obey(ct_vgm_streams *streams, ct_vgm_command command);

// Lets up to `*samples` pass. If the stream writes before they are over, returns the value and leaves in
// `*samples` those that are left. Otherwise returns -1, and leaves 0.
int ct_vgm_streams_run(ct_vgm_streams *streams, double *samples);
