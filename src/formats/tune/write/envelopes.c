// Chooses a score's envelopes. Notes add the sequences of values that they need. Once all are known, they are
// taken from the loudest and longest down. Each shares an earlier envelope that begins like it, perhaps at a
// lower volume, or else becomes a new one.
#include "formats/tune/write/chip_writer.h"

enum { LONGEST_LOOP = 64, SHORTEST_RAMP = 4, SHORTEST_RUN = 3, LINE_COLUMNS = 100 };
// Only the first so many envelopes are searched for a match, which bounds the time.
enum { SEARCHED = 1000 };

typedef struct {
    const int *values;
    int count, loop;
} envelope;

static void free_sequence(void *pointer) {
    tune_sequence *sequence = pointer;
    g_free(sequence->values);
    g_free(sequence->text);
    g_free(sequence);
}

tune_sequences tune_sequences_new(void) {
    return (tune_sequences){
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        g_ptr_array_new_with_free_func(free_sequence)};
}

void tune_sequences_clear(tune_sequences *sequences) {
    g_hash_table_unref(sequences->by_content);
    g_ptr_array_unref(sequences->list);
}

const tune_sequence *tune_add_sequence(tune_sequences *sequences, const tune_column *column, int kind,
                                       const int *values, int count) {
    const intptr_t group[] = {kind, (intptr_t)column->chip,
                              tune_loudest((ct_voice){column->chip, column->channel})};
    GByteArray *content = g_byte_array_append(g_byte_array_new(), (const uint8_t *)group, sizeof group);
    g_byte_array_append(content, (const uint8_t *)values, count * sizeof *values);
    g_autoptr(GBytes) key = g_byte_array_free_to_bytes(content);
    tune_sequence *sequence = g_hash_table_lookup(sequences->by_content, key);
    if (sequence)
        return sequence;
    sequence = g_new(tune_sequence, 1);
    *sequence = (tune_sequence){kind, column->chip, column->channel,
                                g_memdup2(values, count * sizeof *values), .count = count};
    for (int i = 0; kind == TUNE_SHAPE && i < count; i++)
        sequence->peak = MAX(sequence->peak, values[i]);
    g_ptr_array_add(sequences->list, sequence);
    g_hash_table_insert(sequences->by_content, g_bytes_ref(key), sequence);
    return sequence;
}

// The shortest envelope that plays the values, with a loop that they go through twice or a last value that
// holds.
static envelope shortest_envelope(const int *values, int count) {
    envelope best = {values, count, count - 1};
    for (int period = 1; period <= LONGEST_LOOP && 2 * period <= count; period++) {
        int start = count - period;
        while (start > 0 && values[start - 1] == values[start - 1 + period])
            start--;
        if (count - start >= 2 * period && start + period < best.count)
            best = (envelope){values, start + period, start};
    }
    return best;
}

// Appends one word, such as 8, 8*3 or 0..12/4, for at most `most` values. Returns how many it stands for.
static int append_run(GString *out, const int *values, int most) {
    int count = 1, step = most > 1 ? values[1] - values[0] : 0;
    while (count < most && values[count] - values[count - 1] == step)
        count++;
    g_string_append_printf(out, " %d", values[0]);
    if (count < (step ? SHORTEST_RAMP : SHORTEST_RUN))
        return 1;
    if (step)
        g_string_append_printf(out, "..%d", values[count - 1]);
    else
        g_string_append_printf(out, "*%d", count);
    if (ABS(step) > 1)
        g_string_append_printf(out, "/%d", ABS(step));
    return count;
}

static void append_values(GString *out, envelope e) {
    int bar = e.loop == e.count - 1 ? e.count : e.loop; // a last value that holds needs no |
    size_t line_start = out->len;
    for (int at = 0; at < e.count;) {
        if (out->len - line_start > LINE_COLUMNS)
            line_start = g_string_append(out, "\n   ")->len;
        if (at == bar)
            g_string_append(out, " |");
        at += append_run(out, e.values + at, (at < bar ? bar : e.count) - at);
    }
}

void tune_append_runs(GString *out, const int *values, int count) {
    append_values(out, (envelope){values, count, count - 1});
}

int tune_written_length(const int *values, int count) {
    g_autoptr(GString) text = g_string_new(NULL);
    append_values(text, shortest_envelope(values, count));
    return (int)text->len;
}

static ct_voice voice_of(const tune_sequence *sequence) {
    return (ct_voice){sequence->chip, sequence->channel};
}

// Whether an envelope gives the sequence, at the sequence's volume if that is a shape.
static bool plays(envelope e, const tune_sequence *sequence) {
    for (int i = 0, at = 0; i < sequence->count; i++) {
        int value = e.values[at];
        if (sequence->kind == TUNE_SHAPE)
            value = tune_scale_level(voice_of(sequence), value, sequence->volume);
        if (value != sequence->values[i])
            return false;
        at = at + 1 < e.count ? at + 1 : e.loop;
    }
    return true;
}

// Sequences share envelopes only within a group, whose voices have the same ranges and scale volumes alike.
static int compare_groups(const tune_sequence *a, const tune_sequence *b) {
    if (a->kind != b->kind)
        return a->kind - b->kind;
    return a->chip != b->chip ? strcmp(a->chip->name, b->chip->name)
                              : tune_loudest(voice_of(a)) - tune_loudest(voice_of(b));
}

static int compare_sequences(const void *first, const void *second) {
    const tune_sequence *a = *(const tune_sequence *const *)first, *b = *(const tune_sequence *const *)second;
    if (compare_groups(a, b) != 0)
        return compare_groups(a, b);
    return a->peak != b->peak ? b->peak - a->peak : b->count - a->count;
}

// Looks among the envelopes from `first` on. Sets the sequence's volume, and returns the envelope's number,
// which is that of a new one if none matches.
static guint find_match(const GArray *envelopes, guint first, tune_sequence *sequence) {
    int loudest = tune_loudest(voice_of(sequence)),
        quietest = sequence->kind == TUNE_SHAPE ? sequence->peak : loudest;
    for (sequence->volume = loudest; sequence->volume >= quietest; sequence->volume--)
        for (guint number = first; number < MIN(envelopes->len, first + SEARCHED); number++)
            if (plays(g_array_index(envelopes, envelope, number), sequence))
                return number;
    sequence->volume = loudest;
    return envelopes->len;
}

void tune_choose_envelopes(tune_sequences *sequences, GString *out) {
    static const char *const KIND_NAMES[] = {"shape", "duty", "arp", "bend", "steps", "mode"};
    g_autoptr(GArray) envelopes = g_array_new(false, false, sizeof(envelope)); // of the present kind
    g_ptr_array_sort(sequences->list, compare_sequences);
    for (guint i = 0, group_start = 0; i < sequences->list->len; i++) {
        tune_sequence *sequence = sequences->list->pdata[i],
                      *previous = sequences->list->pdata[i ? i - 1 : 0];
        if (sequence->kind != previous->kind)
            g_array_set_size(envelopes, 0);
        if (compare_groups(sequence, previous) != 0)
            group_start = envelopes->len;
        envelope own = shortest_envelope(sequence->values, sequence->count);
        sequence->is_constant = own.count == 1;
        if (sequence->is_constant) { // a steady shape is the default one, at this volume
            sequence->volume = own.values[0];
            sequence->text = g_strdup_printf("%d", own.values[0]);
            continue;
        }
        guint number = find_match(envelopes, group_start, sequence);
        sequence->text = g_strdup_printf("%s%u", KIND_NAMES[sequence->kind], number + 1);
        if (number < envelopes->len)
            continue;
        g_array_append_val(envelopes, own);
        g_string_append_printf(out, "envelope %s ", sequence->text);
        append_values(out, own);
        g_string_append_c(out, '\n');
    }
}
