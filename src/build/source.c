// Writes the pieces of assembly source that do not depend on the console.
#include "build/source.h"

#include "base/embedded.h"
#include "pack/encode.h"

enum { BYTES_A_LINE = 24 };

void ct_append_pattern(GString *out, const char *pattern, const char *name, int number) {
    g_autoptr(GString) text = g_string_new(pattern);
    g_autofree char *digits = g_strdup_printf("%d", number);
    g_string_replace(text, "%d", digits, 0);
    g_string_replace(text, "%s", name, 0);
    g_string_append(out, text->str);
}

void ct_asm_define(GString *out, const char *name, int value) {
    g_string_append_printf(out, "%s = %d\n", name, value);
}

void ct_asm_bytes(GString *out, const char *label, const char *directive, const char *format,
                  const uint8_t *bytes, size_t count) {
    if (label)
        g_string_append_printf(out, "%s:", label);
    for (size_t i = 0; i < count; i++) {
        if (i % BYTES_A_LINE)
            g_string_append_c(out, ',');
        else
            g_string_append_printf(out, "\n        %s ", directive);
        g_string_append_printf(out, format, bytes[i]);
    }
    g_string_append_c(out, '\n');
}

void ct_asm_include(GString *out, const char *console, const char *name) {
    g_autofree char *path = g_strdup_printf("%s/%s.s", console, name);
    g_string_append_printf(out, "\n%s", ct_driver_text(path));
}

static void append_with_node(GString *out, const char *pattern, int track, int node, int number) {
    g_autofree char *label = g_strdup_printf("ct_node_%d_%d", track, node);
    ct_append_pattern(out, pattern, label, number);
}

void ct_write_flows(GString *out, const ct_soundtrack *soundtrack, const ct_flow_syntax *syntax,
                    const void *image) {
    for (int track = 0, entries = 0; track < (int)soundtrack->songs->len; track++) {
        const ct_flow *flow = ct_soundtrack_song(soundtrack, track)->flow;
        g_string_append_printf(out, "ct_song_%d:\n", track);
        if (!flow)
            syntax->write_span(out, image, ct_whole_span(soundtrack, track));
        for (int number = 0; flow && number < (int)flow->nodes->len; number++) {
            const ct_flow_node *node = ct_flow_node_at(flow, number);
            append_with_node(out, "%s:\n", track, number, 0);
            if (node->kind == CT_FLOW_PLAY) {
                const ct_flow_section *section = ct_flow_section_at(flow, node->value);
                syntax->write_span(out, image, (ct_span){track, section->from, .to = section->to});
            } else {
                ct_append_pattern(out, syntax->nodes[node->kind], "", node->value);
            }
            for (int way = 0; way < ct_flow_ways(node); way++)
                append_with_node(out, syntax->link, track, node->next[way], 0);
        }
        for (int entry = 0; flow && entry < (int)flow->entries->len; entry++)
            append_with_node(out, syntax->entry, track, ct_flow_entry_at(flow, entry)->node, entries++);
    }
}

ct_step ct_event_step(GByteArray *values, uint8_t value) {
    guint number = 0;
    while (number < values->len && values->data[number] != value)
        number++;
    if (number == values->len)
        g_byte_array_append(values, &value, 1);
    return (ct_step){.pitch = number, .flags = CT_STEP_EVENT};
}

const char *const CT_CODE_CLASS_NAMES[] = {
    "CODE_NOTE",       "CODE_INTERVAL",     "CODE_REST",      "CODE_RELEVEL",     "CODE_END",
    "CODE_TIMBRE",     "CODE_ACTION",       "CODE_DURATION",  "CODE_TIMED_LEVEL", "CODE_LEVEL",
    "CODE_INSTRUMENT", "CODE_PITCH",        "CODE_NEAR_CALL", "CODE_FAR_CALL",    "CODE_ANY_LEVEL",
    "CODE_ANY_PITCH",  "CODE_ANY_DURATION", "CODES"};

int ct_list_envelopes(const ct_program *program, ct_aspect aspect, int values[CT_CODES]) {
    return aspect == CT_LEVELS ? ct_list_code_values(program, CT_LEVEL, CT_TIMED_LEVEL, CT_INSTRUMENT, values)
                               : ct_list_code_values(program, CT_PITCH, CT_INSTRUMENT, CT_PITCH, values);
}

bool ct_pool_has_symbol(const ct_pool *pool, ct_symbol_kind kind) {
    for (guint i = 0; i < pool->entries->len; i++)
        if (ct_symbol_kind_of(g_array_index(pool->entries, ct_pool_entry, i).op.symbol) == kind)
            return true;
    return false;
}

int ct_lane_depth(const ct_program *program, const ct_pack_input *input, int lane) {
    int depth = 0;
    for (guint stream = lane; stream < program->phrases.depths->len; stream += input->lanes)
        depth = MAX(depth, g_array_index(program->phrases.depths, int, stream));
    return depth;
}

// The values come from the tokens, as the items may have joined two of those into a pair.
ct_first_note ct_read_first_note(const ct_program *program, int stream) {
    const GArray *tokens = ct_stream_at(&program->notes, stream)->tokens;
    ct_first_note note = {
        .item = ct_phrases_item(&program->phrases, g_array_index(program->phrases.starts, int, stream))};
    for (const ct_token *token = &g_array_index(tokens, ct_token, 0); ct_token_kind_of(*token) >= CT_DURATION;
         token++)
        note.values[ct_token_kind_of(*token)] = ct_token_value(*token);
    while (ct_token_kind_of(note.item->token) >= CT_DURATION)
        note.item++;
    note.code = ct_alphabet_code(&program->alphabet, note.item->token);
    return note;
}
