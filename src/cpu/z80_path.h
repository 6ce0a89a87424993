#include "cpu/longest_path.h"
