// What a game in C needs from a folder for z88dk.
#pragma once

#include "consoles/sms/image.h"

// Declares the build's calls as both of z88dk's compilers can make them.
GString *ct_sms_z88dk_declarations(const ct_sms_image *image);

// The source of cartune.asm, which defines those functions. `banks` is the lines that include any banks.
GString *ct_sms_z88dk_module(const ct_sms_image *image, const char *banks);
