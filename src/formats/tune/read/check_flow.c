// A depth-first search through the steps that take no time.
#include "formats/tune/read/score.h"

enum { UNSEEN, OPEN, DONE, MAX_WAYS = 4096 };

typedef struct {
    int state;
    int ways, decisions; // from here to a pattern or the end
} visit;

static int count_targets(const tn_step *step) {
    if (step->kind == TN_PLAY || step->kind == TN_END)
        return 0;
    return 1 + (step->kind == TN_CHANCE || step->kind == TN_INTENSITY || step->kind == TN_AGAIN);
}

// The loop is the end of `path`, and something in it goes back.
static bool report_loop(tn_reader *in, const tn_step *steps, const GArray *path) {
    const tn_step *step = steps;
    for (guint i = path->len; i-- > 0;) {
        step = &steps[g_array_index(path, int, i)];
        if (step->kind == TN_AGAIN || (step->kind == TN_GO && step->value))
            break;
    }
    return tn_fail_at(in, step->place,
                      "this loop can go round without playing anything, so it takes no time; play a pattern "
                      "on every way through it");
}

static bool finish(tn_reader *in, const tn_step *step, visit *visits, visit *own) {
    *own = (visit){DONE, !count_targets(step), 0};
    for (int way = 0; way < count_targets(step); way++) {
        const visit *next = &visits[step->targets[way]];
        own->ways = step->kind == TN_AGAIN ? MAX(own->ways, next->ways) : own->ways + next->ways;
        own->decisions =
            MAX(own->decisions, next->decisions + (step->kind == TN_CHANCE || step->kind == TN_INTENSITY));
    }
    return (own->ways <= MAX_WAYS && own->decisions <= CT_MAX_DECISIONS) ||
           tn_fail_at(in, step->place,
                      "there are more than %d ways, or %d decisions, from here to the next pattern; play one "
                      "between the choices",
                      MAX_WAYS, CT_MAX_DECISIONS);
}

// What a pattern's first row sets anew.
static void find_overwritten(const tn_pattern *pattern, uint32_t *forgets) {
    int leaning = 0; // the voices that go by what they had
    const tn_event *event = pattern->events ? &g_array_index(pattern->events, tn_event, 0) : NULL;
    for (; event && event->act < TN_WAIT_ROWS; event++) {
        leaning |= (event->act == TN_TIE || event->act == TN_REST) << event->voice;
        if (event->act == TN_SET)
            forgets[event->voice] |= 1 << event->setting;
        if (event->act == TN_INSTRUMENT)
            forgets[event->voice] |= (1 << TN_VOLUME) - 1;
        if (event->act == TN_NOTE || event->act == TN_PITCH || event->act == TN_CUT)
            forgets[event->voice] |= TN_HELD_NOTE;
    }
    for (int voice = 0; voice < TN_VOICES; voice++)
        forgets[voice] *= !(leaning >> voice & 1);
}

static void find_forgotten(const tn_score *score, tn_step *steps, int number) {
    tn_step *step = &steps[number];
    memset(step->forgets, step->kind == TN_PLAY || step->kind == TN_UNHEARD ? 0 : 0xFF, sizeof step->forgets);
    if (step->kind == TN_PLAY)
        find_overwritten(score->patterns.items->pdata[step->value], step->forgets);
    for (int way = 0; way < count_targets(step); way++)
        for (int voice = 0; voice < TN_VOICES; voice++)
            step->forgets[voice] &= steps[step->targets[way]].forgets[voice];
}

bool tn_check_flow(tn_score *score, GArray *all_steps) {
    tn_reader *in = &score->in;
    tn_step *steps = &g_array_index(all_steps, tn_step, 0);
    g_autofree visit *visits = g_new0(visit, all_steps->len);
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(int));
    for (int first = 0; first < (int)all_steps->len; first++) {
        for (g_array_append_vals(path, &first, visits[first].state == UNSEEN); path->len;) {
            int number = g_array_index(path, int, path->len - 1), way = 0;
            const tn_step *step = &steps[number];
            visits[number].state = OPEN;
            while (way < count_targets(step) && visits[step->targets[way]].state == DONE)
                way++;
            if (way < count_targets(step) && visits[step->targets[way]].state == OPEN)
                return report_loop(in, steps, path);
            if (way < count_targets(step)) {
                g_array_append_val(path, step->targets[way]);
                continue;
            }
            if (!finish(in, step, visits, &visits[number]))
                return false;
            find_forgotten(score, steps, number);
            g_array_set_size(path, path->len - 1);
        }
    }
    return true;
}
