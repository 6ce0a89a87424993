// Which tracker a module comes from, if its header does not say.
#pragma once

#include "formats/famitracker/module.h"

// Whether the letter is that of an effect which FamiTracker 0.4.6 lacks.
static inline bool ft_is_later_letter(char letter) {
    return letter && strchr("KLMNOT=", letter);
}

// Whether any track, pattern or sequence, used or not, has something of 0CC- or Dn-FamiTracker's.
bool ft_has_later_features(const ft_module *module);
