// Runs a listener for each of a song's chips, and numbers the patches that they hear. See recorder.h.
#include "chips/recorder.h"

void ct_recorder_init(ct_recorder *r, ct_soundtrack *soundtrack, const ct_song *song, int first_chip) {
    *r = (ct_recorder){.soundtrack = soundtrack, .song = song};
    for (int number = first_chip; number < song->chip_count; number++) {
        const ct_listener_kind *kind = song->chips[number]->kind->listener;
        r->listeners[number] = g_malloc0(kind->bytes);
        if (kind->init)
            kind->init(r->listeners[number], song);
    }
}

void ct_recorder_clear(ct_recorder *r) {
    for (int number = 0; number < CT_MAX_CHIPS; number++)
        g_clear_pointer(&r->listeners[number], g_free);
}

void ct_recorder_write(ct_recorder *r, int address, uint8_t value) {
    for (int number = r->song->chip_count - 1; number >= 0 && r->listeners[number]; number--) {
        const ct_listener_kind *kind = r->song->chips[number]->kind->listener;
        if (!kind->has_port || kind->has_port(address)) {
            kind->write(r->listeners[number], address, value);
            return;
        }
    }
}

// A voice usually keeps its patch, so the last one is tried before the soundtrack's table.
static uint16_t number_patch(ct_recorder *r, int voice, const uint8_t *bytes, size_t size) {
    if (!size)
        return 0;
    if (ct_patch_is(r->soundtrack, r->patches[voice], bytes, size))
        return r->patches[voice];
    if (r->soundtrack->patches->len >= CT_MAX_PATCHES)
        r->has_too_many_patches = true;
    else
        r->patches[voice] = ct_soundtrack_add_patch(r->soundtrack, bytes, size);
    return r->patches[voice];
}

void ct_recorder_end_frame(ct_recorder *r, ct_cell *cells) {
    for (int number = 0; number < r->song->chip_count; number++) {
        if (!r->listeners[number])
            continue;
        const ct_chip *chip = r->song->chips[number]->kind;
        int first = r->song->chips[number]->first_voice;
        memset(cells + first, 0, chip->voice_count * sizeof *cells);
        chip->listener->end_frame(r->listeners[number], cells + first);
        const char *loss = chip->listener->loss ? chip->listener->loss(r->listeners[number]) : NULL;
        if (loss && !r->loss.text)
            r->loss = (ct_loss){"writes", loss, ct_timeline_frames(&r->song->timeline), chip->name};
        for (int voice = 0; chip->listener->copy_patch && voice < chip->voice_count; voice++) {
            uint8_t bytes[CT_MAX_PATCH_BYTES];
            size_t size = chip->listener->copy_patch(r->listeners[number], voice, bytes);
            cells[first + voice].patch = number_patch(r, first + voice, bytes, size);
        }
    }
}

bool ct_recorder_check(const ct_recorder *r, ct_diags *diags) {
    if (r->loss.text && r->loss.frame < ct_timeline_frames(&r->song->timeline))
        ct_warn_once(diags, &(bool){false}, r->song, r->loss);
    return !r->has_too_many_patches ||
           ct_error(diags,
                    "%s \"%s\" takes the soundtrack past %d different patches and waves; build it apart, or "
                    "export less of it",
                    ct_song_kind(r->song), r->song->name, CT_MAX_PATCHES - 1);
}
