// Finds out whether the chips that cartune does not play ever sound in a VGM, since many logs only set such a
// chip up. An FM chip sounds once it gets a key on. The others are looked at whenever time passes, as a log
// may set their registers in any order. Any write to a chip that is not known here counts as sound.
#include "chips/apu/expansion.h"
#include "formats/vgm/reader.h"

enum { SECOND_PSG, YM2413, YM2612, YM2612_SAMPLES, AY, FDS, SECOND_2A03, UNKNOWN, KINDS };

const char *const CT_VGM_OTHER_NAMES[KINDS + 1] = {
    "a second SN76489", "the YM2413 (FM)", "the YM2612 (FM)", "the YM2612's samples",
    "the AY-3-8910",    "the FDS",         "a second 2A03",   "another chip"};

// Each chip's commands, and the registers and values that matter here.
enum { SECOND_PSG_WRITE = 0x30, SECOND_PSG_STEREO = 0x3F };
enum { YM2413_RHYTHM = 0x0E, YM2413_KEYS = 0x20, YM2413_PATCHES = 0x30, YM2413_KEY = 0x10 };
enum { YM2612_KEYS = 0x28, YM2612_DAC = 0x2A, DAC_SILENCE = 0x80 };
enum { AY_FIRST_VOLUME = 8 };

static void hear(ct_vgm_others *others, int kind, bool sounds) {
    if (sounds)
        others->sounding |= 1 << kind;
}

// A byte with bit 7 set is a latch: bits 6 and 5 name a voice, and bit 4 chooses its attenuation. Any other
// byte goes to the register that was latched last. An attenuation of 15 is silence.
static void write_second_psg(ct_vgm_others *others, int value) {
    if (value & 0x80)
        others->second_psg_latch = value;
    int voice_bit = 1 << (others->second_psg_latch >> 5 & 3);
    if (others->second_psg_latch & 0x10 && (value & 15) == 15)
        others->second_psg_voices &= ~voice_bit;
    else if (others->second_psg_latch & 0x10)
        others->second_psg_voices |= voice_bit;
}

// The drums' keys count only in rhythm mode, which is bit 5.
static void write_ym2413(ct_vgm_others *others, int reg, int value) {
    int voice = reg & 15;
    bool keys_drum = reg == YM2413_RHYTHM && value & 0x20 && value & 0x1F;
    others->needs_ym2413 |= keys_drum;
    hear(others, YM2413, keys_drum);
    if (voice >= (int)sizeof others->ym2413_voices)
        return;
    uint8_t *state = &others->ym2413_voices[voice];
    if (reg - voice == YM2413_KEYS)
        *state = (*state & ~YM2413_KEY) | (value & YM2413_KEY);
    else if (reg - voice == YM2413_PATCHES)
        *state = (*state & YM2413_KEY) | value >> 4;
    hear(others, YM2413, *state & YM2413_KEY);
}

// A VRC7 has six voices, and other built-in patches.
static bool ym2413_is_needed(const ct_vgm_others *others) {
    for (int voice = 0; voice < (int)sizeof others->ym2413_voices; voice++)
        if (others->ym2413_voices[voice] >= (voice < 6 ? YM2413_KEY + 1 : YM2413_KEY))
            return true;
    return false;
}

static void write_nes(ct_vgm_others *others, int reg, int value) {
    if (reg >= CT_VGM_SECOND_CHIP && reg < CT_VGM_SECOND_CHIP + CT_VGM_FIRST_FDS_REGISTER) {
        if (!others->has_second_2a03)
            ct_apu_listener_init(&others->second_2a03);
        ct_apu_listener_write(&others->second_2a03, CT_APU_BASE + reg - CT_VGM_SECOND_CHIP, value);
        others->has_second_2a03 = true;
    }
    int fds_reg = reg % CT_VGM_SECOND_CHIP - CT_VGM_FIRST_FDS_REGISTER;
    if (fds_reg >= 0 && fds_reg < (int)sizeof others->fds)
        others->fds[fds_reg] = value;
}

static bool writes_a_chip(int code) {
    return (code >= 0x30 && code < 0x60) || (code >= 0xA0 && code < 0xE0);
}

static void take_write(ct_vgm_others *others, ct_vgm_command command) {
    int reg = ct_read_u8(&command.operands), value = ct_read_u8(&command.operands);
    switch (command.code) {
    case SECOND_PSG_WRITE: write_second_psg(others, reg); break;
    case CT_VGM_YM2413_WRITE: write_ym2413(others, reg, value); break;
    case CT_VGM_YM2612_WRITE:
        hear(others, YM2612, reg == YM2612_KEYS && value >> 4);
        hear(others, YM2612_SAMPLES, reg == YM2612_DAC && value != DAC_SILENCE);
        break;
    case CT_VGM_AY_WRITE:
        if (reg >= AY_FIRST_VOLUME && reg < AY_FIRST_VOLUME + (int)sizeof others->ay_volumes)
            others->ay_volumes[reg - AY_FIRST_VOLUME] = value & 0x1F;
        hear(others, UNKNOWN, reg >= CT_VGM_SECOND_CHIP);
        break;
    case CT_VGM_NES_WRITE: write_nes(others, reg, value); break;
    case SECOND_PSG_STEREO:
    case CT_VGM_PSG_STEREO:
    case CT_VGM_YM2612_WRITE + 1: break;
    default: hear(others, UNKNOWN, writes_a_chip(command.code));
    }
}

// $4080 has a gain of 0, or $4083 halts the wave or leaves it no frequency.
static bool fds_is_silent(const uint8_t *registers) {
    return (registers[0] & 0xBF) == 0x80 || registers[3] & 0x80 || !(registers[2] | (registers[3] & 15));
}

static bool second_2a03_sounds(ct_apu_listener *apu) {
    ct_cell cells[CT_APU_VOICES];
    ct_apu_listener_end_frame(apu, cells);
    for (int voice = 0; voice < CT_APU_TONES; voice++)
        if (cells[voice].flags & CT_SOUNDS)
            return true;
    // A sample of one byte is what enabling every channel starts.
    return (cells[CT_DPCM].flags & CT_RESTART && apu->sample_bytes > 1) || cells[CT_DPCM].level;
}

void ct_vgm_others_obey(ct_vgm_others *others, const ct_vgm_command *command) {
    if (command->code != CT_VGM_DATA_BLOCK)
        take_write(others, *command);
    else if (!command->block_kind && command->operands.size)
        others->has_dac_samples = true;
    hear(others, YM2612_SAMPLES, others->has_dac_samples && command->code >> 4 == CT_VGM_DAC_WRITE >> 4);
    if (!command->wait_samples)
        return;
    others->needs_ym2413 |= ym2413_is_needed(others);
    hear(others, SECOND_PSG, others->second_psg_voices);
    hear(others, AY, others->ay_volumes[0] | others->ay_volumes[1] | others->ay_volumes[2]);
    hear(others, FDS, !fds_is_silent(others->fds));
    hear(others, SECOND_2A03, others->has_second_2a03 && second_2a03_sounds(&others->second_2a03));
}

void ct_vgm_others_stream(ct_vgm_others *others, ct_vgm_port port) {
    if (port.chip == CT_VGM_YM2612)
        hear(others, YM2612_SAMPLES, true);
    else
        hear(others, port.chip == CT_VGM_2A03 + CT_VGM_SECOND_CHIP ? SECOND_2A03 : UNKNOWN, true);
}

bool ct_vgm_others_have_ym2612(const ct_vgm_others *others) {
    return others->sounding & (1 << YM2612 | 1 << YM2612_SAMPLES);
}

int ct_vgm_others_take_expansions(ct_vgm_others *others, int chips) {
    static const int KINDS_AND_CHIPS[][2] = {{YM2413, CT_VRC7_BIT}, {AY, CT_S5B_BIT}, {FDS, CT_FDS_BIT}};
    int taken = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS_AND_CHIPS); i++) {
        int kind_bit = 1 << KINDS_AND_CHIPS[i][0], chip = KINDS_AND_CHIPS[i][1];
        if (others->sounding & kind_bit && chips & chip) {
            others->sounding &= ~kind_bit;
            taken |= chip;
        }
    }
    return taken;
}

bool ct_vgm_others_are_ym2612(const ct_vgm_others *others) {
    return !(others->sounding & ~(1 << YM2612 | 1 << YM2612_SAMPLES));
}
