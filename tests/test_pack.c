// The packer's codecs, against plain decoders.
#include "support.h"

#include "consoles/nes/plan/packing.h"

// Notes with an occasional duration, and copies of earlier stretches, some of them overlapping.
static ct_stream random_stream(GRand *random) {
    ct_stream stream = {g_array_new(false, false, sizeof(ct_token)), -1, g_byte_array_new(), 0};
    GArray *tokens = stream.tokens;
    while (tokens->len < 1500) {
        int from =
            tokens->len ? g_rand_int_range(random, MAX((int)tokens->len - 60, 0), (int)tokens->len) : 0;
        for (int count = tokens->len && g_rand_boolean(random) ? g_rand_int_range(random, 1, 90) : 0; count;
             count--) {
            ct_token copy = g_array_index(tokens, ct_token, from++);
            g_array_append_val(tokens, copy);
        }
        if (g_rand_boolean(random))
            g_array_append_vals(tokens,
                                &(ct_token){ct_token_make(CT_DURATION, g_rand_int_range(random, 1, 4))}, 1);
        g_array_append_vals(tokens, &(ct_token){ct_token_make(CT_NOTE, g_rand_int_range(random, 0, 6))}, 1);
    }
    for (int bans = g_rand_int_range(random, 0, 20); bans; bans--)
        ct_stream_forbid_calls(&stream, g_rand_int_range(random, 0, 900));
    return stream;
}

static void expect_stream(const ct_phrases *phrases, int number, const ct_stream *stream, int depth_limit) {
    int stack[CT_MAX_DEPTH][2] = {{0}}, depth = 0, left = 0, notes = 0,
        at = g_array_index(phrases->starts, int, number);
    assert_in_range(g_array_index(phrases->depths, int, number), 0, depth_limit);
    for (guint played = 0; played < stream->tokens->len; at++) {
        const ct_item *item = ct_phrases_item(phrases, at);
        if (item->target >= 0) {
            assert_false(notes < (int)stream->no_calls->len && stream->no_calls->data[notes]);
            if (!left || left > item->notes) {
                assert_true(depth < g_array_index(phrases->depths, int, number));
                stack[depth][0] = at;
                stack[depth++][1] = left ? left - item->notes : 0;
                left = item->notes;
            }
            at = item->target - 1;
            continue;
        }
        assert_int_equal(item->token, g_array_index(stream->tokens, ct_token, played++));
        notes += ct_token_waits(item->token);
        if (ct_token_waits(item->token) && left && --left == 0) {
            at = stack[--depth][0];
            left = stack[depth][1];
        }
    }
}

static void phrases_play_back_within_their_depth(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(100)) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        ct_stream stream = random_stream(random);
        int depths[] = {1 + (int)seed % CT_MAX_DEPTH, 1 + (int)seed / 5 % CT_MAX_DEPTH};
        ct_phraser *phraser = ct_phraser_new(
            &(ct_phrase_costs){ct_alphabet_token_bytes, NULL, 16, 1 + (int)seed % 3, seed % 2, 0});
        ct_phrase_style style = {.least_saving = 1};
        assert_true(ct_phraser_add(phraser, &stream, depths[0], style).bytes < (int)stream.tokens->len);
        ct_phraser_add(phraser, &stream, CT_MAX_DEPTH, (ct_phrase_style){3, true, seed % 2});
        ct_phraser_undo(phraser);
        ct_phraser_add(phraser, &stream, depths[1], style);
        ct_phrases phrases = ct_phraser_finish(phraser);
        expect_stream(&phrases, 0, &stream, depths[0]);
        expect_stream(&phrases, 1, &stream, depths[1]);
        ct_phrases_clear(&phrases);
        ct_stream_clear(&stream);
    }
}

// A head, and then a cycle that goes round for a while.
static ct_spelling random_spelling(GRand *random) {
    ct_spelling spelling = {g_rand_int_range(random, 1, CT_MAX_DURATION + 1), {ct_symbol_make(CT_OFFSET, 0)}};
    int head = g_rand_int_range(random, 1, 6), cycle = g_rand_int_range(random, 1, 7);
    for (int frame = 1; frame < spelling.frames; frame++) {
        int value = g_rand_int_range(random, -1, 3);
        ct_symbol fresh = value < 0 ? ct_symbol_make(CT_KEEP, 0) : ct_symbol_make(CT_OFFSET, value);
        spelling.symbols[frame] = frame < head + cycle ? fresh : spelling.symbols[frame - cycle];
    }
    return spelling;
}

static void expect_envelope(const ct_pool *pool, int offset, const ct_spelling *spelling) {
    for (int frame = 0, index = ct_pool_find(pool, offset); frame < spelling->frames;) {
        assert_true(index >= 0);
        const ct_pool_entry *entry = &g_array_index(pool->entries, ct_pool_entry, index);
        for (int i = 0; i < entry->op.frames && frame < spelling->frames; i++)
            assert_int_equal(spelling->symbols[frame++], i ? ct_symbol_make(CT_KEEP, 0) : entry->op.symbol);
        index = entry->next;
    }
}

static void a_pool_plays_every_envelope(void **state) {
    (void)state;
    enum { ENVELOPES = 40 };
    FOR_EACH_SEED (seed, seed_count(50)) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        ct_spelling spellings[ENVELOPES];
        int nodes[ENVELOPES];
        g_autoptr(GArray) trie = ct_trie_new();
        for (int i = 0; i < ENVELOPES; i++) {
            spellings[i] = random_spelling(random);
            nodes[i] = ct_trie_add(trie, &spellings[i]);
        }
        ct_pool pool;
        g_autofree int *offsets = ct_pool_lay_out(&pool, trie, 0, &ct_nes_format, 1);
        assert_in_range(pool.bytes, 1, ENVELOPES * 13);
        for (int i = 0; i < ENVELOPES; i++)
            expect_envelope(&pool, offsets[ct_trie_likeliest_leaf(trie, nodes[i])], &spellings[i]);
        g_array_unref(pool.entries);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(phrases_play_back_within_their_depth),
                                       cmocka_unit_test(a_pool_plays_every_envelope)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
