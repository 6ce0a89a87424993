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
    CT_VGM_AY_CLOCK_AT = 0x74,
    CT_VGM_AY_KIND_AT = 0x78,
    CT_VGM_NES_CLOCK_AT = 0x84
};

// Commands.
enum {
    CT_VGM_PSG_STEREO = 0x4F,
    CT_VGM_PSG_WRITE = 0x50,
    CT_VGM_YM2413_WRITE = 0x51,
    CT_VGM_YM2612_WRITE = 0x52, // + 1 for the second port
    CT_VGM_WAIT = 0x61,
    CT_VGM_WAIT_60TH = 0x62,
    CT_VGM_WAIT_50TH = 0x63,
    CT_VGM_END = 0x66,
    CT_VGM_DATA_BLOCK = 0x67,
    CT_VGM_SHORT_WAIT = 0x70, // + the wait less 1
    CT_VGM_DAC_WRITE = 0x80,  // + a wait
    CT_VGM_AY_WRITE = 0xA0,
    CT_VGM_NES_WRITE = 0xB4
};

enum { CT_VGM_NES_MEMORY = 0xC2 }; // a kind of data block

// The commands for streams, and the chips that they name. Chips are numbered in the order of the header's
// clocks.
enum {
    CT_VGM_SET_PORT = 0x90,
    CT_VGM_SET_DATA,
    CT_VGM_SET_RATE,
    CT_VGM_START,
    CT_VGM_STOP,
    CT_VGM_START_BLOCK
};
enum { CT_VGM_SN76489 = 0x00, CT_VGM_YM2612 = 0x02, CT_VGM_2A03 = 0x14, CT_VGM_SECOND_CHIP = 0x80 };
// In the mode of CT_VGM_START.
enum { CT_VGM_LENGTH_IN_WRITES = 0x01, CT_VGM_LOOPS = 0x80 };

// In a clock's field: the 2A03 has the FDS, or the YM2413 is a VRC7.
#define CT_VGM_VARIANT 0x80000000U
enum { CT_VGM_VRC7_CLOCK_HZ = 3579545 };

// The FDS's registers follow the 2A03's: those from $4080 on, then $4023, and then its wave.
enum { CT_VGM_FIRST_FDS_REGISTER = 0x20 };

static inline int ct_vgm_fds_address(int reg) {
    if (reg == 0x3F)
        return 0x4023;
    return reg < 0x3F ? 0x4060 + reg : 0x4000 + reg;
}
