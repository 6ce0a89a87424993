// The registers are those of each mapper's page on the NESdev wiki.
#include "consoles/nes/mapper.h"

// clang-format off
#define FME7(command, value) {0x8000, command}, {0xA000, value}

static const ct_mapper_write FME7_SETUP[] = {
    FME7(0, 0), FME7(1, 1), FME7(2, 2), FME7(3, 3), FME7(4, 4), FME7(5, 5), FME7(6, 6), FME7(7, 7),
    FME7(12, 0), // mirroring
    FME7(13, 0), // the IRQ
    {0}};

static const ct_mapper_write VRC6_SETUP[] = {
    {0xD000, 0}, {0xD001, 1}, {0xD002, 2}, {0xD003, 3}, {0xE000, 4}, {0xE001, 5}, {0xE002, 6}, {0xE003, 7},
    {0xB003, 0xA0}, // RAM on, and patterns in banks of 1 KB
    {0xF001, 0},    // the IRQ
    {0}};

static const ct_mapper_write MMC5_SETUP[] = {
    {0x5100, 3},                           // the program in banks of 8 KB
    {0x5101, 0}, {0x5127, 0}, {0x512B, 0}, // the patterns in one bank
    {0x5102, 2}, {0x5103, 1}, {0x5113, 0}, // RAM on
    {0x5104, 2}, {0x5105, 0},              // its own RAM as memory, and the console's as the screen
    {0x5200, 0}, {0x5204, 0},              // the split screen and the IRQ
    {0}};

static const ct_mapper_write N163_SETUP[] = {
    {0x8000, 0}, {0x8800, 1}, {0x9000, 2}, {0x9800, 3}, {0xA000, 4}, {0xA800, 5}, {0xB000, 6}, {0xB800, 7},
    {0xC000, 0xE0}, {0xC800, 0xE0}, {0xD000, 0xE0}, {0xD800, 0xE0}, // the console's RAM as the screen
    {0xF800, 0x40},                                                 // RAM on
    {0x5800, 0},                                                    // the IRQ
    {0}};

static const ct_mapper_write VRC7_SETUP[] = {
    {0xA000, 0}, {0xA010, 1}, {0xB000, 2}, {0xB010, 3}, {0xC000, 4}, {0xC010, 5}, {0xD000, 6}, {0xD010, 7},
    {0xE000, 0x80}, // RAM and sound on
    {0xF000, 0},    // the IRQ
    {0}};
// clang-format on

static const ct_nes_mapper FME7_MAPPER = {
    69, 0, 512 << 10, 0x2000, {0xA000, 0xA000, 0xA000}, .command_register = 0x8000, .setup = FME7_SETUP};
static const ct_nes_mapper VRC6_MAPPER = {24, 0, 256 << 10, 0x4000, {0x8000, 0, 0xC000}, .setup = VRC6_SETUP};
static const ct_nes_mapper MMC5_MAPPER = {
    5, 0, 1024 << 10, 0x2000, {0x5114, 0x5115, 0x5116}, .rom_flag = 0x80, .setup = MMC5_SETUP};
// Its submapper stands for the usual boards, on which the chip is about 12 dB louder than a pulse.
static const ct_nes_mapper N163_MAPPER = {
    19, 3, 512 << 10, 0x2000, {0xE000, 0xE800, 0xF000}, .ram_has_battery = true, .setup = N163_SETUP};
// Its submapper stands for the VRC7a board, which has the sound.
static const ct_nes_mapper VRC7_MAPPER = {
    85, 2, 512 << 10, 0x2000, {0x8000, 0x8010, 0x9000}, .setup = VRC7_SETUP};

const ct_nes_mapper *ct_nes_mapper_for(int expansions) {
    switch (expansions) {
    case CT_VRC6_BIT: return &VRC6_MAPPER;
    case CT_MMC5_BIT: return &MMC5_MAPPER;
    case CT_N163_BIT: return &N163_MAPPER;
    case CT_VRC7_BIT: return &VRC7_MAPPER;
    default: return &FME7_MAPPER;
    }
}

int ct_mapper_find_window(const ct_nes_mapper *mapper, int address, int command) {
    for (int window = 0; window < CT_MAPPER_WINDOWS; window++)
        if (address == mapper->registers[window] &&
            (!mapper->command_register || command == CT_FME7_FIRST_WINDOW + window))
            return window;
    return -1;
}
