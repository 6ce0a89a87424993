// The table of consoles. It is alone in its file, so that a test can link another in its place.
#include "build/target.h"

const ct_target *const CT_TARGETS[] = {&ct_nes_target, &ct_sms_target,   &ct_gg_target,
                                       &ct_md_target,  &ct_a2600_target, NULL};
