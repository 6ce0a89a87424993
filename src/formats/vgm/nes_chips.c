// Plays the chips that a VGM has beside its 2A03 on the NES's expansion chips: the FDS as itself, an
// AY-3-8910 or a YM2149 on the Sunsoft 5B, and a VRC7 or a YM2413 on the VRC7.
#include "chips/apu/expansion.h"
#include "chips/fds/fds.h"
#include "chips/s5b/s5b.h"
#include "chips/vrc7/vrc7.h"
#include "formats/vgm/reader.h"

// The field after the AY's clock has its type, and then flags. Types from here on are Yamaha's, which may
// halve their clock. Type 3 is the AY8930, whose registers differ.
enum { FIRST_YAMAHA = 0x10, HALVES_CLOCK = 0x10, AY8930 = 0x03 };

// As an AY-3-8910 would need it. The 5B is like one at half the CPU's clock.
static double ay_clock_hz(const ct_vgm *vgm) {
    uint32_t kind = ct_vgm_field(vgm, CT_VGM_AY_KIND_AT);
    double clock = ct_vgm_field(vgm, CT_VGM_AY_CLOCK_AT) & CT_VGM_CLOCK_BITS;
    if ((kind & 0xFF) == AY8930)
        return 0;
    return (kind & 0xFF) >= FIRST_YAMAHA && kind >> 8 & HALVES_CLOCK ? clock / 2 : clock;
}

static double opll_clock_hz(const ct_vgm *vgm) {
    return ct_vgm_field(vgm, CT_VGM_YM2413_CLOCK_AT) & CT_VGM_CLOCK_BITS;
}

int ct_vgm_playable_expansions(const ct_vgm *vgm, const ct_vgm_others *others) {
    // Furnace names the VRC7 only in the tags.
    bool is_vrc7 = ct_vgm_field(vgm, CT_VGM_YM2413_CLOCK_AT) & CT_VGM_VARIANT || strstr(vgm->system, "VRC7");
    int chips = CT_FDS_BIT;
    if (ay_clock_hz(vgm) > 0)
        chips |= CT_S5B_BIT;
    if (opll_clock_hz(vgm) > 0 && (is_vrc7 || !others->needs_ym2413))
        chips |= CT_VRC7_BIT;
    return chips;
}

static double retuning(double ratio) {
    return ct_vgm_is_near(ratio, 1) ? 1 : ratio;
}

void ct_vgm_expansions_init(ct_vgm_expansions *e, const ct_vgm *vgm, ct_capture *capture) {
    double cpu_hz = ct_apu_clock_hz(capture->song->region);
    *e = (ct_vgm_expansions){capture, ct_song_expansions(capture->song),
                             .fds_ratio = 1 / capture->clock_ratio};
    if (e->chips & CT_S5B_BIT)
        e->ay_ratio = retuning(cpu_hz / 2 / ay_clock_hz(vgm));
    e->opll_ratio = retuning(opll_clock_hz(vgm) / CT_VGM_VRC7_CLOCK_HZ);
    if (e->chips & CT_FDS_BIT) // a player's FDS starts enabled
        ct_capture_write(capture, CT_FDS_ENABLE, CT_FDS_SOUND_ON);
}

// Takes a write to the low or high register of a number, and returns the pair for the NES's clock. The high
// register's other bits stay.
static int retune_pair(uint8_t *pair, bool is_high, uint8_t value, int top, double ratio) {
    pair[is_high] = value;
    int both = pair[0] | pair[1] << 8;
    return (both & ~top) | (int)lround(fmin((both & top) * ratio, top));
}

static void write_fds(ct_vgm_expansions *e, int reg, uint8_t value) {
    int address = ct_vgm_fds_address(reg), low = address & ~1;
    if (e->fds_ratio == 1 || (low != CT_FDS_PITCH_LOW && low != CT_FDS_SPEED_LOW)) {
        ct_capture_write(e->capture, address, value);
        return;
    }
    int pair =
        retune_pair(e->fds[low == CT_FDS_SPEED_LOW], address & 1, value, CT_FDS_MAX_PITCH, e->fds_ratio);
    ct_capture_write(e->capture, low, (uint8_t)pair);
    ct_capture_write(e->capture, low + 1, pair >> 8);
}

static void put_s5b(const ct_vgm_expansions *e, int reg, int value) {
    ct_capture_write(e->capture, CT_S5B_SELECT, reg);
    ct_capture_write(e->capture, CT_S5B_DATA, (uint8_t)value);
}

static void write_ay(ct_vgm_expansions *e, int reg, uint8_t value) {
    bool is_tone = reg < CT_S5B_NOISE_PERIOD;
    int low = is_tone ? reg & ~1 : CT_S5B_ENVELOPE_PERIOD;
    if (reg == CT_S5B_NOISE_PERIOD) {
        put_s5b(e, reg, retune_pair((uint8_t[2]){0}, false, value, CT_S5B_MAX_NOISE_PERIOD, e->ay_ratio));
    } else if (reg == low || reg == low + 1) {
        int pair = retune_pair(e->ay[is_tone ? low / 2 : CT_S5B_CHANNELS], reg != low, value,
                               is_tone ? CT_S5B_MAX_PERIOD : CT_S5B_MAX_ENVELOPE_PERIOD, e->ay_ratio);
        put_s5b(e, low, pair);
        put_s5b(e, low + 1, pair >> 8);
    } else if (reg < CT_S5B_REGISTERS) {
        put_s5b(e, reg, value);
    }
}

static void put_vrc7(const ct_vgm_expansions *e, int reg, int value) {
    ct_capture_write(e->capture, CT_VRC7_ADDRESS, reg);
    ct_capture_write(e->capture, CT_VRC7_DATA, (uint8_t)value);
}

static void write_opll(ct_vgm_expansions *e, int reg, uint8_t value) {
    int voice = reg & 15, group = reg - voice;
    if (e->opll_ratio == 1 || voice >= CT_VRC7_VOICES || (group != CT_VRC7_LOW && group != CT_VRC7_HIGH)) {
        put_vrc7(e, reg, value);
        return;
    }
    e->opll[voice][group == CT_VRC7_HIGH] = value;
    int pair = e->opll[voice][0] | e->opll[voice][1] << 8;
    int number = (int)lround((pair & CT_VRC7_MAX_NUMBER) * e->opll_ratio);
    int pitch = ct_vrc7_fit_pitch((pair & CT_VRC7_MAX_PITCH) >> CT_VRC7_NUMBER_BITS, number);
    pair = (pair & ~CT_VRC7_MAX_PITCH) | MIN(pitch, CT_VRC7_MAX_PITCH);
    put_vrc7(e, CT_VRC7_LOW + voice, pair);
    put_vrc7(e, CT_VRC7_HIGH + voice, pair >> 8);
}

int ct_vgm_expansion_of(const ct_vgm_command *command) {
    int reg = command->operands.size ? command->operands.bytes[0] : 0;
    switch (reg < CT_VGM_SECOND_CHIP ? command->code : 0) {
    case CT_VGM_NES_WRITE: return reg >= CT_VGM_FIRST_FDS_REGISTER ? CT_FDS_BIT : 0;
    case CT_VGM_AY_WRITE: return CT_S5B_BIT;
    case CT_VGM_YM2413_WRITE: return CT_VRC7_BIT;
    default: return 0;
    }
}

void ct_vgm_expansions_write(ct_vgm_expansions *e, const ct_vgm_command *command) {
    const uint8_t *bytes = command->operands.bytes;
    switch (ct_vgm_expansion_of(command)) {
    case CT_FDS_BIT: write_fds(e, bytes[0], bytes[1]); break;
    case CT_S5B_BIT: write_ay(e, bytes[0], bytes[1]); break;
    default: write_opll(e, bytes[0], bytes[1]);
    }
}
