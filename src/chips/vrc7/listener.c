// Reduces writes to the VRC7 to cells (vrc7.h). It does not run the envelopes, but only bounds each release.
#include "chips/listener.h"
#include "chips/vrc7/vrc7.h"

typedef struct {
    ct_vrc7_registers registers;
    int whole_tail, tails[CT_VRC7_VOICES];
    // These have a bit for each voice.
    uint8_t pressed;           // in this frame
    uint8_t sounding, sounded; // in the last frame, and in the one before that
} listener;

static void init(void *state, const ct_song *song) {
    ((listener *)state)->whole_tail = ct_vrc7_tail(song);
}

static bool has_port(int address) {
    return address == CT_VRC7_ADDRESS || address == CT_VRC7_DATA;
}

static void write_port(void *state, int port, uint8_t value) {
    listener *l = state;
    int voice = ct_vrc7_store(&l->registers, port, value);
    if (voice >= 0)
        l->pressed |= 1 << voice;
}

static ct_cell voice_cell(listener *l, int voice) {
    int high = l->registers.bytes[CT_VRC7_HIGH + voice], mix = l->registers.bytes[CT_VRC7_MIX + voice];
    bool is_down = high & CT_VRC7_KEY, is_pressed = l->pressed >> voice & 1;
    ct_cell cell = {.pitch = ct_vrc7_pitch(&l->registers, voice),
                    .level = CT_VRC7_LOUDEST - (mix & CT_VRC7_LOUDEST),
                    .unit = mix >> 4 | (is_down ? CT_VRC7_KEY : high & CT_VRC7_SUSTAIN),
                    .flags = is_pressed ? CT_SOUNDS | CT_RESTART : CT_SOUNDS};
    if (is_down || is_pressed)
        l->tails[voice] = l->whole_tail;
    if (l->tails[voice] <= 0)
        return (ct_cell){0};
    if (!is_down)
        l->tails[voice] -= ct_vrc7_tail_step(cell.unit, l->registers.bytes);
    return cell.pitch & CT_VRC7_MAX_NUMBER ? cell : (ct_cell){0};
}

static void end_frame(void *state, ct_cell *heard) {
    listener *l = state;
    l->sounded = l->sounding;
    l->sounding = 0;
    for (int voice = 0; voice < CT_VRC7_VOICES; voice++) {
        heard[voice] = voice_cell(l, voice);
        if (heard[voice].flags)
            l->sounding |= 1 << voice;
    }
    l->pressed = 0;
}

static size_t copy_patch(const void *state, int voice, uint8_t bytes[CT_MAX_PATCH_BYTES]) {
    const listener *l = state;
    if (!(l->sounding >> voice & 1) || l->registers.bytes[CT_VRC7_MIX + voice] >> 4)
        return 0;
    memcpy(bytes, l->registers.bytes, CT_VRC7_PATCH_BYTES);
    return CT_VRC7_PATCH_BYTES;
}

static bool is_released(const ct_cell *cell) {
    return cell->flags == CT_SOUNDS && !(cell->unit & CT_VRC7_KEY);
}

// Whether the key is up in some frame that can come before this one. A driver then has to press it for a cell
// that has it down, whichever way it has come.
static bool may_follow_release(const ct_expected_frame *expected, int voice) {
    int column = ct_song_find_chip(expected->song, &ct_vrc7_chip)->first_voice + voice;
    for (int number = 0; number < ct_joins_count(expected->joins, expected->frame); number++) {
        int frame = ct_joins_before(expected->joins, expected->frame, number);
        if (!(ct_cell_or_silence(&expected->song->timeline, frame, column)->unit & CT_VRC7_KEY))
            return true;
    }
    return false;
}

// After a join or a change of rate, a tail may run out in another frame than the timeline's.
static bool sounds_same(const void *state, const ct_expected_frame *expected, int voice,
                        const ct_cell *wanted, const ct_cell *heard) {
    const listener *l = state;
    const ct_timeline *timeline = &expected->song->timeline;
    ct_cell want = wanted[voice];
    bool has_ended =
        expected->is_over || (!timeline->loops && expected->frame == ct_timeline_frames(timeline) - 1);
    if (is_released(&want) && !heard[voice].flags)
        return l->tails[voice] <= 0 || !(l->sounded >> voice & 1);
    if (!want.flags && is_released(&heard[voice]))
        return has_ended || expected->song->retimed;
    if (want.flags &&
        (want.unit & CT_VRC7_KEY ? may_follow_release(expected, voice) : !(l->sounded >> voice & 1)))
        want.flags |= heard[voice].flags & CT_RESTART;
    return ct_cells_sound_alike(&want, &heard[voice]);
}

static const char *loss(const void *state) {
    const listener *l = state;
    if (!l->sounding || !(l->registers.bytes[CT_VRC7_TEST] & 15))
        return NULL;
    return "the test register is set, which cartune does not play; the notes sound as they do without it";
}

const ct_listener_kind ct_vrc7_listening = {.bytes = sizeof(listener),
                                            .init = init,
                                            .write = write_port,
                                            .end_frame = end_frame,
                                            .sounds_same = sounds_same,
                                            .has_port = has_port,
                                            .copy_patch = copy_patch,
                                            .loss = loss};
