// What PSGlib would take to play a song, so that a build which stands in for it need be no slower.
#pragma once

#include "model/soundtrack.h"

// An estimate of PSGFrame's mean, in T-states with its call.
int ct_sms_psglib_mean_cycles(const ct_song *song);
