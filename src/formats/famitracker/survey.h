// Looks at what a track uses, without playing it.
#pragma once

#include "formats/famitracker/module.h"

// Lists the track's effects and features in `song`. By 0.4.6's rules, warns of what only Dn-FamiTracker
// plays.
void ft_survey_track(ct_song *song, const ft_module *module, const ft_track *track, bool dn, ct_diags *diags);
