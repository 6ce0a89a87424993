// Encodes the parsed stream of the player of frames, and writes it as source with the constants that cut that
// player to fit. docs/sms/format.md specifies the bytes.
#include "consoles/sms/plan/by_frames.h"

#include "base/bytes.h"

enum { SHORT_WAITS = CT_FRAMES_LONG_WAIT - CT_FRAMES_WAITS };

// The usual wait is left out only where the driver can tell without it that the record is over.
static int wait_bytes(const ct_sms_frames *f, const ct_sms_record *record, bool is_open) {
    if (!record->wait || (record->wait == f->usual_wait && record->writes && !is_open))
        return 0;
    return record->wait > SHORT_WAITS ? 2 : 1;
}

int ct_sms_frames_token_bytes(const void *frames, ct_token token) {
    const ct_sms_frames *f = frames;
    const ct_sms_record *record = ct_sms_frames_record(f, token);
    return f->words[ct_token_value(token)] ? 1 : record->size + wait_bytes(f, record, record->is_open);
}

// `at` is where the call starts. Its distance is negative, and counts from its last byte.
static void put_call(GByteArray *out, const ct_phrases *phrases, const ct_item *call, int at) {
    int back = at - ct_phrases_item(phrases, call->target)->offset;
    uint32_t near = -(back + 1), far = -(back + 2);
    if (!call->notes)
        ct_put_number(out, CT_FRAMES_JUMP | far << 8, 3);
    else if (call->notes <= CT_FRAMES_NEAR_RECORDS && back + 1 <= CT_PAGE_BYTES)
        ct_put_number(out, (CT_FRAMES_NEAR + call->notes - 1) | near << 8, 2);
    else
        ct_put_number(out,
                      (CT_FRAMES_PERIODS - 1 - (back + 1) / CT_PAGE_BYTES) | call->notes << 8 | far << 16, 3);
}

static void put_record(GByteArray *out, const ct_sms_frames *f, const ct_item *item) {
    const ct_sms_record *record = ct_sms_frames_record(f, item->token);
    if (f->words[ct_token_value(item->token)]) {
        ct_put_number(out, CT_FRAMES_WORDS + f->words[ct_token_value(item->token)] - 1, 1);
        return;
    }
    // A call or a word that follows cannot be taken for more of the record.
    bool is_open = record->is_open && item[1].target < 0 && !f->words[ct_token_value(item[1].token)];
    g_byte_array_append(out, record->bytes, record->size);
    ct_put_number(out,
                  record->wait > SHORT_WAITS ? CT_FRAMES_LONG_WAIT | record->wait << 8
                                             : CT_FRAMES_WAITS + record->wait - 1,
                  wait_bytes(f, record, is_open));
}

// Items only shrink from what the parse has reckoned with, so every call stays within reach.
int ct_sms_frames_lay_out(ct_sms_frames *f, const ct_phrases *phrases) {
    int at = 0;
    g_ptr_array_set_size(f->parts, 0);
    for (int index = 0; index < (int)phrases->items->len; index++) {
        if (f->parts->len < phrases->starts->len &&
            index == g_array_index(phrases->starts, int, f->parts->len))
            g_ptr_array_add(f->parts, g_byte_array_new());
        GByteArray *out = f->parts->pdata[f->parts->len - 1];
        ct_item *item = ct_phrases_item(phrases, index);
        guint before = out->len;
        item->offset = at;
        if (item->target >= 0)
            put_call(out, phrases, item, at);
        else
            put_record(out, f, item);
        at += (int)(out->len - before);
    }
    for (int word = 0; word < f->word_count; word++)
        at += CT_FRAMES_WORD_BYTES + ct_sms_frames_record(f, f->word_records[word])->size;
    return at;
}

void ct_sms_write_frames_constants(const ct_sms_bank *bank, GString *out) {
    const ct_sms_frames *f = bank->own;
    ct_asm_define(out, "PL_USUAL_WAIT", f->usual_wait);
    ct_asm_define(out, "PL_WORDS", f->word_count);
    for (int voice = 0; voice < CT_PSG_CHANNELS; voice++)
        g_string_append_printf(out, "PL_SOUNDS_%d = %d\n", voice, f->channels >> voice & 1);
}

static void write_words(const ct_sms_frames *f, GString *out) {
    g_string_append(out, "pl_words:\n");
    for (int word = 0; word < f->word_count; word++)
        g_string_append_printf(out, "        .dw pl_word_%d\n", word);
    for (int word = 0; word < f->word_count; word++) {
        const ct_sms_record *record = ct_sms_frames_record(f, f->word_records[word]);
        g_autofree char *label = g_strdup_printf("pl_word_%d", word);
        ct_sdas_bytes(out, label, record->bytes, record->size);
        g_string_append_printf(out, "        .db FRAMES_WORD_END,%d\n", record->wait);
    }
}

// Calls reach from one part's stream into another's, so nothing may lie between those. With several players,
// the parts' headers therefore all come first.
void ct_sms_write_frames_data(const ct_sms_bank *bank, GString *out, bool in_bank) {
    const ct_sms_frames *f = bank->own;
    write_words(f, out);
    for (int part = 0; in_bank && part < (int)f->parts->len; part++) {
        ct_sms_label_part(out, ct_span_at(bank->spans, part), true);
        g_string_append_printf(out, "        .dw pl_stream_%d\n", part);
    }
    for (int part = 0; part < (int)f->parts->len; part++) {
        const GByteArray *bytes = f->parts->pdata[part];
        g_autofree char *label = g_strdup_printf("pl_stream_%d", part);
        if (!in_bank)
            ct_sms_label_part(out, ct_span_at(bank->spans, part), false);
        ct_sdas_bytes(out, label, bytes->data, bytes->len);
    }
}
