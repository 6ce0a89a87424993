// Reads the PATTERNS block of a binary module.
#include "import/famitracker/block.h"

enum { FIRST_VERSION = 0x0200, BETA_VERSION = 0x0450, PORTAMENTO_OFF = 7 };

// Effect numbers as letters. A dot is unused or belongs to an expansion chip.
static char effect_letter(const ft_block *block, int number) {
    static const char usual[] = ".FBDCE3.HI047PGZ12VYQRASXM...W...LOT......=KN";
    static const char beta[] = ".FBDCE3.HI047PGZ12VYQRASXM...W......LOT...=KN";
    const char *letters = block->file_version == BETA_VERSION && !block->dn_header ? beta : usual;
    if (number >= (int)strlen(letters) || letters[number] == '.')
        return 0;
    return letters[number];
}

// effect = number:u8 value:u8; from version 6, an empty one has no value.
static ft_effect read_effect(ft_block *block) {
    int number = ct_read_u8(&block->in);
    uint8_t value = number || block->version < 6 ? ct_read_u8(&block->in) : 0;
    ft_effect effect = {effect_letter(block, number), value};
    if (block->version < 3 && number == PORTAMENTO_OFF)
        return (ft_effect){'3', 0};
    if (block->version < 3 && effect.letter == '3' && value < 0xFF)
        effect.value++;
    if (block->file_version == FIRST_VERSION && effect.letter == 'F' && value < 20)
        effect.value++;
    return effect;
}

// note = name:u8 octave:u8, where name is 0 none, 1-12 C to B, 13 release, 14 cut or 15 echo.
static uint8_t read_note(ft_block *block) {
    int name = ft_block_byte(block, "a note", 0, 15), octave = ct_read_u8(&block->in);
    switch (name) {
    case 0: return FT_NO_NOTE;
    case 13: return FT_RELEASE;
    case 14: return FT_CUT;
    case 15: return FT_ECHO + ft_block_check(block, "an echo's distance", octave, 0, FT_ECHOES - 1);
    default: return ft_block_check(block, "an octave", octave, 0, 9) * 12 + name - 1;
    }
}

// cell = note instrument:u8 volume:u8 effect[columns]
static ft_cell read_cell(ft_block *block, int shown_columns) {
    ft_cell cell = {.note = read_note(block)};
    cell.instrument = ct_read_u8(&block->in);
    if (cell.instrument != FT_HOLD_INSTRUMENT)
        cell.instrument = MIN(cell.instrument, FT_NO_INSTRUMENT);
    cell.volume = ct_read_u8(&block->in);
    if (cell.volume > FT_NO_VOLUME)
        cell.volume &= 15;
    int columns = block->version >= 6 ? FT_MAX_EFFECTS : shown_columns;
    if (block->file_version == FIRST_VERSION) {
        columns = 1;
        cell.volume = cell.volume ? cell.volume - 1 : FT_NO_VOLUME;
        cell.instrument = cell.note == FT_NO_NOTE ? FT_NO_INSTRUMENT : cell.instrument;
    }
    for (int column = 0; column < columns; column++) {
        ft_effect effect = read_effect(block);
        if (column < shown_columns)
            cell.effects[column] = effect;
    }
    return cell;
}

// PATTERNS = (v1: rows:i32) ((v2+: track:i32) channel:i32 pattern:i32 count:i32 (row cell)[count])*
// A row number is a byte in the first file version and from block version 6, and otherwise an i32.
void ft_read_patterns(ft_block *block) {
    ft_module *module = block->module;
    ft_track *track = ft_module_track(module, 0);
    if (block->version == 1)
        track->rows = ft_block_int(block, "the number of rows", 1, FT_MAX_ROWS);
    bool short_rows = block->file_version == FIRST_VERSION || block->version >= 6;
    while (ct_remaining(&block->in) && ft_block_ok(block)) {
        if (block->version > 1)
            track = module->tracks[ft_block_int(block, "a pattern's track", 0, module->track_count - 1)];
        int channel = ft_block_int(block, "a pattern's channel", 0, FT_MAX_CHANNELS - 1);
        int pattern = ft_block_int(block, "a pattern's number", 0, FT_MAX_PATTERNS - 1);
        for (int count = ft_block_int(block, "a pattern's number of rows", 0, FT_MAX_ROWS); count > 0;
             count--) {
            int row = short_rows ? ct_read_u8(&block->in) : ft_block_int(block, "a row", 0, FT_MAX_ROWS - 1);
            ft_track_set_cell(track, channel, pattern, row, read_cell(block, track->effect_columns[channel]));
        }
    }
}
