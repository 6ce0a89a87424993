// Cuts lanes into pieces that each play one level envelope or one pitch envelope.
#pragma once

#include "pack/spell.h"
#include "pack/trie.h"

typedef struct {
    int start; // a frame of the part
    int node;  // in the aspect's trie; 0 for silence
    int note;
    bool own_timbre;
} ct_piece;

// Prices are in bytes of stream for each time that a piece is written out.
typedef struct {
    float piece_price[CT_ASPECTS], rest_price, timbre_price;
    int loop_frames;
    uint8_t note_marks[CT_MAX_LANES]; // the least mark that starts a note
} ct_cut_options;

typedef struct {
    ct_trie tries[CT_ASPECTS];
    int plain_node;                // the pitch envelope that just holds the note
    GPtrArray *pieces[CT_ASPECTS]; // a GArray of ct_piece for each lane of each part
} ct_cutting;

void ct_cut(ct_cutting *cutting, const ct_pack_input *input, const ct_format *format,
            const ct_cut_options *options);
void ct_cutting_clear(ct_cutting *cutting);
