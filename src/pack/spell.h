#include "pack/envelope.h"
