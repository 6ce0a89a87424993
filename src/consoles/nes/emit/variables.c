// Places the driver's variables. The zero page is filled greedily, starting with the variable that saves the
// most cycles for each of its bytes.
//
// A variable of the lanes has a byte at every fourth address, so that the X which picks a voice's registers
// also picks its variables. Four such variables interleave, and single bytes fill the gaps that are left.
#include "consoles/nes/emit/needs.h"

#include <string.h>

enum { SEGMENT_BYTES = 0x1000 };

static const char EFFECTS_SCOPE[] = "effects::";

static ct_variable *variable_at(const ct_memory_plan *plan, guint number) {
    return &g_array_index(plan->variables, ct_variable, number);
}

// The distance from a variable's first byte to the one after its last.
static int reach(const ct_variable *variable) {
    return ct_last_lane(variable->lanes) * CT_NES_LANE_BYTES + variable->bytes;
}

// Whether the byte at this distance from a variable's first is its own, and not a gap between its lanes.
static bool covers(const ct_variable *variable, int byte) {
    if (variable->lanes == 1)
        return true;
    return (variable->lanes >> (byte / CT_NES_LANE_BYTES) & 1) && byte % CT_NES_LANE_BYTES < variable->bytes;
}

static bool is_free(const bool *taken, const ct_variable *variable, int offset) {
    for (int byte = 0; byte < reach(variable); byte++)
        if (covers(variable, byte) && taken[offset + byte])
            return false;
    return true;
}

// Variables of the lanes come before the others, and of those the ones with the most lanes and bytes.
static int hardest_first(const void *a, const void *b) {
    const ct_variable *first = *(ct_variable *const *)a, *second = *(ct_variable *const *)b;
    if (first->lanes != second->lanes)
        return second->lanes > first->lanes ? 1 : -1;
    return second->bytes - first->bytes;
}

// Gives each variable of one segment the first offset that is free. Returns the segment's size.
static int fill_segment(ct_memory_plan *plan, bool zero_page) {
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (guint number = 0; number < plan->variables->len; number++)
        if (variable_at(plan, number)->in_zero_page == zero_page)
            g_ptr_array_add(chosen, variable_at(plan, number));
    g_ptr_array_sort(chosen, hardest_first);
    bool taken[SEGMENT_BYTES] = {false};
    int size = 0;
    for (guint i = 0; i < chosen->len; i++) {
        ct_variable *variable = chosen->pdata[i];
        variable->offset = 0;
        while (!is_free(taken, variable, variable->offset))
            variable->offset++;
        for (int byte = 0; byte < reach(variable); byte++)
            taken[variable->offset + byte] |= covers(variable, byte);
        size = MAX(size, variable->offset + reach(variable));
    }
    return size;
}

static double gain_per_byte(const ct_variable *variable, GHashTable *gains) {
    const double *gain = gains ? g_hash_table_lookup(gains, variable->name) : NULL;
    return gain ? *gain / (variable->bytes * __builtin_popcountll(variable->lanes)) : 0;
}

static int most_gain_first(const void *a, const void *b, void *gains) {
    double first = gain_per_byte(*(ct_variable *const *)a, gains);
    double second = gain_per_byte(*(ct_variable *const *)b, gains);
    return (first < second) - (first > second);
}

// Returns whether a pointer is left outside the zero page.
static bool choose_zero_page(ct_memory_plan *plan, GHashTable *gains, int budget) {
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (guint number = 0; number < plan->variables->len; number++) {
        ct_variable *variable = variable_at(plan, number);
        variable->in_zero_page = variable->kind == CT_ZERO_PAGE_VARIABLE;
        if (variable->kind == CT_PLAIN_VARIABLE || variable->kind == CT_POINTER_VARIABLE)
            g_ptr_array_add(candidates, variable);
    }
    g_ptr_array_sort_with_data(candidates, most_gain_first, gains);
    bool has_pointer_in_ram = false;
    for (guint i = 0; i < candidates->len; i++) {
        ct_variable *variable = candidates->pdata[i];
        variable->in_zero_page = true;
        if (fill_segment(plan, true) > budget)
            variable->in_zero_page = false;
        has_pointer_in_ram |= variable->kind == CT_POINTER_VARIABLE && !variable->in_zero_page;
    }
    return has_pointer_in_ram;
}

void ct_place_variables(ct_memory_plan *plan, GHashTable *gains, int zero_page_budget) {
    bool needs_page = choose_zero_page(plan, gains, zero_page_budget);
    if (needs_page) {
        ct_variable page = {"ct_page", "the page of a list that is being read", 1, 2,
                            .kind = CT_ZERO_PAGE_VARIABLE};
        g_array_append_val(plan->variables, page);
        choose_zero_page(plan, gains, zero_page_budget);
    }
    plan->zero_page_bytes = fill_segment(plan, true);
    plan->ram_bytes = fill_segment(plan, false);
}

const ct_variable *ct_find_variable(const ct_memory_plan *plan, const char *name) {
    for (guint number = 0; number < plan->variables->len; number++)
        if (g_str_equal(variable_at(plan, number)->name, name))
            return variable_at(plan, number);
    return NULL;
}

void ct_write_variables(GString *out, const ct_memory_plan *plan, bool of_effects) {
    if (!of_effects)
        g_string_append_printf(out,
                               "\n.segment CT_ZERO_PAGE_SEGMENT : zeropage\nct_zero_page: .res %d\n"
                               ".segment CT_RAM_SEGMENT\nct_ram: .res %d\n",
                               plan->zero_page_bytes, plan->ram_bytes);
    for (guint number = 0; number < plan->variables->len; number++) {
        const ct_variable *variable = variable_at(plan, number);
        if (g_str_has_prefix(variable->name, EFFECTS_SCOPE) == of_effects)
            g_string_append_printf(
                out, "%-17s = %-12s + %3d ; %s\n", variable->name + (of_effects ? strlen(EFFECTS_SCOPE) : 0),
                variable->in_zero_page ? "ct_zero_page" : "ct_ram", variable->offset, variable->meaning);
    }
}
