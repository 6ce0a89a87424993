#include "pack/alphabet.h"
