#include "song/path.h"
