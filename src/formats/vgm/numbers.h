// The numbers of the VGM format, for its reader and its writer.
#pragma once

enum { CT_VGM_SAMPLE_HZ = 44100 };

// The header's fields.
enum {
    CT_VGM_SIZE_AT = 0x04,
    CT_VGM_VERSION_AT = 0x08,
    CT_VGM_PSG_CLOCK_AT = 0x0C,
    CT_VGM_YM2413_CLOCK_AT = 0x10,
    CT_VGM_TAGS_AT = 0x14,
    CT_VGM_SAMPLES_AT = 0x18,
    CT_VGM_LOOP_AT = 0x1C,
    CT_VGM_LOOP_SAMPLES_AT = 0x20,
    CT_VGM_RATE_AT = 0x24,
    CT_VGM_PSG_NOISE_AT = 0x28, // taps:u16 width:u8 flags:u8
    CT_VGM_YM2612_CLOCK_AT = 0x2C,
    CT_VGM_DATA_AT = 0x34,
    CT_VGM_NES_CLOCK_AT = 0x84
};

// Commands.
enum {
    CT_VGM_PSG_STEREO = 0x4F,
    CT_VGM_PSG_WRITE = 0x50,
    CT_VGM_YM2612_WRITE = 0x52, // + 1 for the second port
    CT_VGM_WAIT = 0x61,
    CT_VGM_WAIT_60TH = 0x62,
    CT_VGM_WAIT_50TH = 0x63,
    CT_VGM_END = 0x66,
    CT_VGM_DATA_BLOCK = 0x67,
    CT_VGM_SHORT_WAIT = 0x70, // + the wait less 1
    CT_VGM_DAC_WRITE = 0x80,  // + a wait
    CT_VGM_NES_WRITE = 0xB4
};

enum { CT_VGM_NES_MEMORY = 0xC2 }; // a kind of data block
