// Reads the PATTERNS block of a binary module.
#include "formats/famitracker/block.h"

enum { FIRST_VERSION = 0x0200, BETA_VERSION = 0x0450, PORTAMENTO_OFF = 7 };
// The first effect number that FamiTracker 0.4.6 lacks, and the first that no tracker has.
enum { LATER_EFFECTS = 33, EFFECTS = 45 };
enum { RELEASE = 13, CUT, ECHO, OCTAVES = 10 };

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
static ft_effect read_effect(ft_block *block, ft_cell *cell) {
    int number = ct_read_u8(&block->in);
    if (number >= EFFECTS)
        cell->stray = FT_STRAY_EFFECT;
    block->module->wants_dn |= number >= LATER_EFFECTS && number < EFFECTS && ft_may_be_later(block);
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
// The trackers take any other name for a pitch too, and play their highest note for one beyond it.
static void read_note(ft_block *block, ft_cell *cell) {
    int name = ct_read_u8(&block->in), octave = ct_read_u8(&block->in);
    switch (name) {
    case 0: break;
    case RELEASE: cell->note = FT_RELEASE; break;
    case CUT: cell->note = FT_CUT; break;
    case ECHO:
        if (octave < FT_ECHOES)
            cell->note = FT_ECHO + octave;
        else
            cell->stray = FT_STRAY_NOTE;
        break;
    default:
        cell->note = MIN(octave * 12 + name, OCTAVES * 12) - 1;
        if (name > ECHO || octave >= OCTAVES)
            cell->stray = FT_STRAY_NOTE;
    }
}

// cell = note instrument:u8 volume:u8 effect[columns]
static ft_cell read_cell(ft_block *block, int shown_columns) {
    ft_cell cell = FT_EMPTY_CELL;
    read_note(block, &cell);
    cell.instrument = ct_read_u8(&block->in);
    if (cell.instrument > FT_NO_INSTRUMENT && cell.instrument != FT_HOLD_INSTRUMENT) {
        cell.instrument = FT_NO_INSTRUMENT;
        cell.stray = FT_STRAY_INSTRUMENT;
    }
    cell.volume = ct_read_u8(&block->in);
    if (cell.volume > FT_NO_VOLUME) {
        cell.volume &= 15;
        cell.stray = FT_STRAY_VOLUME;
    }
    int columns = block->version >= 6 ? FT_MAX_EFFECTS : shown_columns;
    if (block->file_version == FIRST_VERSION) {
        columns = 1;
        cell.volume = cell.volume ? cell.volume - 1 : FT_NO_VOLUME;
        cell.instrument = cell.note == FT_NO_NOTE ? FT_NO_INSTRUMENT : cell.instrument;
    }
    for (int column = 0; column < columns; column++) {
        ft_effect effect = read_effect(block, &cell);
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
