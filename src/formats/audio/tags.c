// Collects a sound file's tags, and works out its loop from LOOPSTART with LOOPLENGTH or LOOPEND.
#include "formats/audio/decoder.h"

#include <math.h>

static const char *const NAMES[CT_TAGS + 1] = {"TITLE",     "ARTIST",     "COPYRIGHT",
                                               "LOOPSTART", "LOOPLENGTH", "LOOPEND"};

// Editors disagree by a frame on what the end of a loop is, and resampling rounds a file's length.
enum { END_SLACK_FRAMES = 2 };

void ct_tags_set(char **tags, ct_tag tag, const char *value) {
    if (value && *value && !tags[tag])
        tags[tag] = g_strdup(value);
}

void ct_tags_add_comment(char **tags, const char *comment, size_t length) {
    const char *equals = length ? memchr(comment, '=', length) : NULL;
    if (!equals)
        return;
    // LOOP_START and loop-start are in use too.
    g_autoptr(GString) name = g_string_new(NULL);
    for (const char *at = comment; at < equals; at++)
        if (!strchr("_- ", *at))
            g_string_append_c(name, *at);
    int tag = ct_find_word(name->str, NAMES);
    if (tag >= 0) {
        g_autofree char *value = g_strndup(equals + 1, comment + length - equals - 1);
        ct_tags_set(tags, tag, g_strstrip(value));
    }
}

// A whole number counts frames, and 12.5, 1:02.5 and 0:01:02 are times. Returns -1 for anything else.
static double frames_of(const char *text, int rate_hz) {
    if (!g_regex_match_simple("^([0-9]{1,4}:){0,2}[0-9]{1,15}(\\.[0-9]+)?$", text, G_REGEX_RAW, 0))
        return -1;
    g_auto(GStrv) parts = g_strsplit(text, ":", -1);
    double value = 0;
    for (char **part = parts; *part; part++)
        value = 60 * value + g_ascii_strtod(*part, NULL);
    return strpbrk(text, ":.") ? round(value * rate_hz) : value;
}

void ct_tags_find_loop(char *const *tags, int rate_hz, ct_clip *clip, ct_diags *diags) {
    double scale = (double)clip->rate_hz / rate_hz, frames = trunc((double)clip->frames / scale);
    double marks[CT_TAGS] = {0};
    for (int tag = CT_TAG_LOOP_START; tag < CT_TAGS; tag++) {
        marks[tag] = tags[tag] ? frames_of(tags[tag], rate_hz) : 0;
        if (marks[tag] < 0) {
            ct_warn_at(
                diags, ct_place_of_file(diags), "loop",
                "the tag %s is neither a count of samples nor a time, so the recording plays once; give "
                "it as 44100 or 0:01.5, say",
                NAMES[tag]);
            return;
        }
    }
    // With no end, or an end of 0, the loop runs to the end of the file.
    double start = marks[CT_TAG_LOOP_START];
    double end = marks[CT_TAG_LOOP_LENGTH] ? start + marks[CT_TAG_LOOP_LENGTH] : marks[CT_TAG_LOOP_END];
    if (!tags[CT_TAG_LOOP_START] && !end)
        return;
    if (!end)
        end = frames;
    if (start >= fmin(end, frames)) {
        ct_warn_at(diags, ct_place_of_file(diags), "loop",
                   "the loop is marked from sample %.0f to %.0f of %.0f, which is no sound, so the recording "
                   "plays once; mark it again",
                   start, end, frames);
        return;
    }
    if (end > frames + END_SLACK_FRAMES)
        ct_warn_at(diags, ct_place_of_file(diags), "loop",
                   "the loop is marked up to sample %.0f of %.0f, so it ends with the recording; if that has "
                   "been cut or resampled, mark it again",
                   end, frames);
    clip->loop_from = llround(start * scale);
    clip->loop_to = llround(fmin(end, frames) * scale);
}
