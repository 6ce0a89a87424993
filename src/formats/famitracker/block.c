#include "formats/famitracker/block.h"

int ft_block_check(ft_block *block, const char *what, int value, int low, int high) {
    if (value >= low && value <= high)
        return value;
    if (ft_block_ok(block))
        block->problem = g_strdup_printf("%s is %d, outside %d to %d", what, value, low, high);
    return low;
}

int ft_block_byte(ft_block *block, const char *what, int low, int high) {
    return ft_block_check(block, what, ct_read_u8(&block->in), low, high);
}

int ft_block_int(ft_block *block, const char *what, int low, int high) {
    return ft_block_check(block, what, ct_read_s32le(&block->in), low, high);
}

void ft_block_skip_name(ft_block *block) {
    ct_take(&block->in, ft_block_int(block, "a name's length", 0, 256));
}
