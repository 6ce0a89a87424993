// The table of chips. It is alone in its file, so that a test can link another in its place.
#include "chips/apu/apu.h"
#include "chips/dac/dac.h"
#include "chips/sn76489/psg.h"
#include "chips/tia/tia.h"

const ct_chip *const CT_CHIPS[] = {&ct_apu_chip, &ct_psg_chip, &ct_tia_chip, &ct_dac_chip, NULL};
