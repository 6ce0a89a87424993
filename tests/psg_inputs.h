// What the tests of the SN76489's inputs share.
#pragma once

#include "support.h"

#include "chips/sn76489/psg.h"

// These initialise the soundtrack, and return the messages. The score finds `other` under any name.
char *import_file(ct_soundtrack *soundtrack, const char *name, const GByteArray *content,
                  ct_import_options options);
char *import_score(ct_soundtrack *soundtrack, const char *text, GByteArray *other);

// Words such as "9F" are bytes, and "+735" is a VGM's wait.
GByteArray *add_bytes(GByteArray *file, const char *words);

// The same after a VGM's header, but two digits are a write to the chip, "!4F" is a byte, "loop" marks the
// loop, and "24=50" sets a field of the header to a decimal number.
GByteArray *psg_vgm(const char *words);

// `wanted` has a word for each of a voice's frames but the ending: "LEVEL:PITCH" in decimal, or "." for
// silence. The noise adds "/UNIT", and "!" for a restart. A "|" comes before the loop.
void expect_voice(const ct_soundtrack *soundtrack, int track, int voice, const char *wanted);

// Fails the test unless the song keeps the rules of psg_voices.h.
void assert_well_formed(const ct_song *song);
// Imports what may be damaged. It must be refused with a message, or be well formed and make a score.
void survive_as(const char *name, const GByteArray *content);
