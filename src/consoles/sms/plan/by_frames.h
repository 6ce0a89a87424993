// The player of frames, drivers/sms/frames.s. It knows nothing of notes. Its one stream has a record for each
// frame in which something changes: what to write to the chip, and how long to wait after that.
#pragma once

#include "consoles/sms/music.h"

// ---- lower/records.c ----

enum {
    CT_FRAMES_LEVELS = 0x10,
    CT_FRAMES_WAITS = 0x50,
    CT_FRAMES_LONG_WAIT = 0x5C,
    CT_FRAMES_WORD_END,
    CT_FRAMES_END,
    CT_FRAMES_STEREO,
    CT_FRAMES_CUE,
    CT_FRAMES_JUMP,
    CT_FRAMES_WORDS,
    CT_FRAMES_NEAR = 0x76,
    CT_FRAMES_FAR = 0x80,
    CT_FRAMES_PERIODS = 0xA0
};

// It has no padding, so that two can be compared as bytes.
typedef struct {
    uint8_t size, bytes[15]; // without the wait
    uint8_t wait;            // 0 for the end of the song
    bool writes;             // to a channel
    bool is_open;            // the next record's first byte could be taken for more of this one
} ct_sms_record;

// Appends the span's ct_sms_record to `records`, and the frame of each, from the span's start, to `frames`.
// Returns a bit for each channel whose attenuation they set.
int ct_sms_list_records(const ct_sms_image *image, ct_span span, GArray *records, GArray *frames);

// ---- emit/frames_source.c ----

// A word is a common record that is stored once in a table, and has a code of one byte.
enum { CT_FRAMES_MAX_WORDS = CT_FRAMES_NEAR - CT_FRAMES_WORDS };
// The most records that a near call can play.
enum { CT_FRAMES_NEAR_RECORDS = CT_FRAMES_FAR - CT_FRAMES_NEAR };

// What a word takes besides its record's bytes: its address, its end and its wait.
enum { CT_FRAMES_WORD_BYTES = 4 };

// A bank's data. The value of a token is the number of a record.
typedef struct {
    GArray *records; // the distinct ones
    int channels;    // a bit for each whose attenuation they set
    int usual_wait;  // most records leave it out
    int *words;      // by record: 1 + its number as a word, or 0
    int word_count, word_records[CT_FRAMES_MAX_WORDS];
    GPtrArray *parts; // of GByteArray
} ct_sms_frames;

static inline const ct_sms_record *ct_sms_frames_record(const ct_sms_frames *frames, ct_token token) {
    return &g_array_index(frames->records, ct_sms_record, ct_token_value(token));
}

// The most bytes that a token takes. `frames` is a ct_sms_frames.
int ct_sms_frames_token_bytes(const void *frames, ct_token token);
// Makes the parts' bytes, and returns how many there are with the table of words.
int ct_sms_frames_lay_out(ct_sms_frames *frames, const ct_phrases *phrases);

// The bank's `own` must start with a ct_sms_frames.
void ct_sms_write_frames_constants(const ct_sms_bank *bank, GString *out);
void ct_sms_write_frames_data(const ct_sms_bank *bank, GString *out, bool in_bank);
