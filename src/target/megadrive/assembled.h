// The sound test around the driver, which cmake/assemble_megadrive.cmake assembles as cartune is built.
#pragma once

#include <stdint.h>

typedef struct {
    const char *name;
    uint32_t value;
} md_symbol;

typedef struct {
    const uint8_t *rom;       // up to `test_end`
    const char *source;       // of the driver alone, for GNU as
    const md_symbol *symbols; // up to one without a name
} md_assembly;

// Without effects, and with them.
extern const md_assembly MD_ASSEMBLIES[2];
