#include "consoles/megadrive/stream/stream.h"
