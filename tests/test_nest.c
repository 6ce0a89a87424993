#include "support.h"

#include "pack/nest.h"

// Replaces each call by its phrase, once. Returns whether there was any.
static bool expand(GArray *text, const GPtrArray *sequences) {
    bool called = false;
    for (guint i = text->len; i-- > 0;) {
        int symbol = g_array_index(text, int, i);
        const GArray *phrase = symbol < 0 ? sequences->pdata[~symbol] : NULL;
        if (phrase)
            g_array_insert_vals(g_array_remove_index(text, i), i, phrase->data, phrase->len);
        called |= symbol < 0;
    }
    return called;
}

static GArray *repetitive_text(GRand *random) {
    GArray *text = g_array_new(false, false, sizeof(int));
    for (int length = g_rand_int_range(random, 100, 300); (int)text->len < length;) {
        int from = g_rand_int_range(random, 0, (int)text->len + 1), count = g_rand_int_range(random, 1, 30);
        for (int i = from; i < from + count; i++)
            g_array_append_vals(
                text,
                &(int){i < (int)text->len ? g_array_index(text, int, i) : g_rand_int_range(random, 0, 9)}, 1);
    }
    return text;
}

static void phrases_spell_the_texts_within_the_rules(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(60)) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GPtrArray) sequences = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
        g_autoptr(GArray) text = repetitive_text(random);
        g_ptr_array_add(sequences, g_array_copy(text));
        int room[400], bytes = 0, depth = 0;
        for (size_t i = 0; i < G_N_ELEMENTS(room); i++)
            room[i] = seed % 10 ? 9 : 0;
        ct_nest_rules rules = {1 + (int)(seed % 3), 2, 20, 12, seed % 2};
        ct_nest(sequences, room, rules);
        for (guint i = 0; i < sequences->len; i++) {
            int length = (int)((GArray *)sequences->pdata[i])->len;
            assert_true(!i || length <= rules.longest);
            bytes += length + (i ? rules.phrase_bytes : 0);
        }
        assert_in_range(sequences->len - 1, seed % 10 > 0, seed % 10 ? rules.most : 0);
        assert_in_range(bytes, 1, text->len);
        while (expand(sequences->pdata[0], sequences))
            depth++;
        assert_in_range(depth, 0, rules.depth);
        assert_int_equal(((GArray *)sequences->pdata[0])->len, text->len);
        assert_memory_equal(((GArray *)sequences->pdata[0])->data, text->data, text->len * sizeof(int));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(phrases_spell_the_texts_within_the_rules)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
