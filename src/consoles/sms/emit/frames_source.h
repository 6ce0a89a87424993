// The data of the player of frames, and the constants that cut it to fit, as bytes and as source.
#pragma once

#include "consoles/sms/lower/records.h"

enum {
    CT_FRAMES_MAX_WORDS = CT_FRAMES_NEAR - CT_FRAMES_WORDS,
    CT_FRAMES_NEAR_RECORDS = CT_FRAMES_FAR - CT_FRAMES_NEAR
};

// What a word takes besides its record's bytes: its address, its end and its wait.
enum { CT_FRAMES_WORD_BYTES = 4 };

// A token's value is the number of a record.
typedef struct {
    GArray *records; // the distinct ones
    int channels;    // a bit for each whose attenuation they set
    int usual_wait;
    int *words; // by record: its entry of the table, plus 1
    int word_count, word_records[CT_FRAMES_MAX_WORDS];
    GPtrArray *parts; // of GByteArray
} ct_sms_frames;

static inline const ct_sms_record *ct_sms_frames_record(const ct_sms_frames *frames, ct_token token) {
    return &g_array_index(frames->records, ct_sms_record, ct_token_value(token));
}

// The most that a token takes, given a ct_sms_frames.
int ct_sms_frames_token_bytes(const void *frames, ct_token token);
// Makes the parts' bytes, and returns how many there are with the table of words.
int ct_sms_frames_lay_out(ct_sms_frames *frames, const ct_phrases *phrases);

// The volume's `own` must start with a ct_sms_frames.
void ct_sms_write_frames_constants(const ct_sms_bank *volume, GString *out);
void ct_sms_write_frames_data(const ct_sms_bank *volume, GString *out, bool in_bank);
