// The table of chips. It is alone in its file, so that a test can link another in its place.
#include "chips/apu/apu.h"
#include "chips/dac/dac.h"
#include "chips/fds/fds.h"
#include "chips/mmc5/mmc5.h"
#include "chips/n163/n163.h"
#include "chips/s5b/s5b.h"
#include "chips/sn76489/psg.h"
#include "chips/tia/tia.h"
#include "chips/vrc6/vrc6.h"
#include "chips/vrc7/vrc7.h"
#include "chips/ym2612/ym2612.h"

const ct_chip *const CT_CHIPS[] = {&ct_apu_chip,    &ct_vrc6_chip, &ct_vrc7_chip, &ct_fds_chip,
                                   &ct_mmc5_chip,   &ct_n163_chip, &ct_s5b_chip,  &ct_psg_chip,
                                   &ct_ym2612_chip, &ct_tia_chip,  &ct_dac_chip,  NULL};
