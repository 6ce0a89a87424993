#include "codec/trellis.h"
