// The numbers of SFXplay's .tfx, for its reader and its writer. An .afx record has the same flags.
//
//   effect = record* 0xDF 0xE8
//   record = NntTvvvv [1000dddd 00dddddd] [1110Ewdd]
//
// N and T turn the noise and the tone off, t and n say that a period and a noise byte follow, v is the
// attenuation of both, and E ends the effect.
#pragma once

enum {
    CT_FX_VOLUME = 0x0F,
    CT_FX_NO_TONE = 0x10,
    CT_FX_NEW_TONE = 0x20,
    CT_FX_NEW_NOISE = 0x40,
    CT_FX_NO_NOISE = 0x80
};
enum { CT_TFX_TONE = 0x80, CT_TFX_NOISE = 0xE0, CT_TFX_END = 0x08, CT_TFX_LAST_FLAGS = 0xDF };
