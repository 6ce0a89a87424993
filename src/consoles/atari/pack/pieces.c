#include "consoles/atari/pack/pieces.h"

// How far ahead a piece's loop is looked for.
enum { WINDOW = 4 * CT_TIA_LONGEST_ENVELOPE };

// Finds the fewest entries for the piece's frames.
static void fold(ct_tia_piece *piece, int longest_period) {
    piece->stored = piece->frames;
    piece->period = 0;
    for (int period = 1; period <= MIN(longest_period, piece->frames - 1); period++) {
        int stored = piece->frames;
        while (stored > period && piece->sounds[stored - 1] == piece->sounds[stored - 1 - period])
            stored--;
        if (stored + 1 < ct_tia_piece_size(piece)) {
            piece->stored = stored;
            piece->period = period;
        }
    }
}

// The end of the first long hold before the piece's loop, or else of the piece.
static int end_of_hold(const ct_tia_piece *piece, int hold) {
    for (int from = 0, to = 0; from < piece->stored - piece->period; from = to) {
        while (to < piece->frames && piece->sounds[to] == piece->sounds[from])
            to++;
        if (to - from >= hold)
            return to;
    }
    return piece->frames;
}

// A loop that is too long for an envelope is started anew for each round.
static ct_tia_piece take_piece(const ct_tia_sound *sounds, int frames, int hold) {
    ct_tia_piece piece = {sounds, MIN(frames, WINDOW), 0, 0, false};
    fold(&piece, CT_TIA_LONGEST_LOOP);
    piece.frames = end_of_hold(&piece, hold);
    fold(&piece, CT_TIA_LONGEST_LOOP);
    if (!piece.period || piece.stored > CT_TIA_LONGEST_ENVELOPE) {
        fold(&piece, CT_TIA_LONGEST_ENVELOPE);
        bool goes_round = piece.period && piece.frames - piece.stored >= CT_TIA_LONGEST_LOOP;
        piece.frames = MIN(goes_round ? piece.stored : piece.frames, CT_TIA_LONGEST_ENVELOPE);
        fold(&piece, CT_TIA_LONGEST_LOOP);
    }
    while (piece.period && piece.frames < frames &&
           sounds[piece.frames] == sounds[piece.frames - piece.period])
        piece.frames++;
    return piece;
}

// A mark in the midst of silence starts nothing. The driver reads ahead, and so stops as a run's last note
// starts, which has to be its silence.
static bool starts_piece(const ct_tia_run *run, const ct_tia_sound *sounds, int frame, ct_mark least) {
    ct_mark mark = ct_tia_lane_cell(&run->lane, run->from + frame)->mark;
    return (run->next == CT_TIA_STOP && run->from + frame + 1 == run->to) ||
           (mark >= least && (sounds[frame] || sounds[frame - 1] || mark == CT_MARK_NOTE));
}

ct_tia_sound *ct_tia_cut_run(GArray *pieces, const ct_tia_runs *runs, int number, ct_tia_cuts cuts) {
    const ct_tia_run *run = ct_tia_run_at(runs, number);
    int frames = run->to - run->from;
    ct_tia_sound *sounds = g_new(ct_tia_sound, frames + 1);
    for (int frame = 0; frame < frames; frame++) {
        ct_tia_sound sound = ct_tia_lane_sound(&run->lane, run->from + frame);
        // An envelope needs one tone to mark its loop, and these two are the same level line.
        bool gives_way = runs->uses_all_tones && ct_tia_tone(sound) == CT_TIA_FLAT_TOO;
        sounds[frame] =
            gives_way ? ct_tia_sound_of(CT_TIA_FLAT, ct_tia_pitch(sound), ct_tia_volume(sound)) : sound;
    }
    for (int from = 0, to = 1; from < frames;) {
        for (to = MAX(to, from + 1); to < frames && !starts_piece(run, sounds, to, cuts.mark);)
            to++;
        ct_tia_piece piece = take_piece(sounds + from, to - from, cuts.hold);
        piece.is_note = !from || ct_tia_lane_cell(&run->lane, run->from + from)->mark == CT_MARK_NOTE;
        g_array_append_val(pieces, piece);
        from += piece.frames;
    }
    return sounds;
}
