// Reads the sections and the exports of a ca65 object file. Each expression in it is reduced to one term,
// which is all that the driver's source ever needs.
//
// In the layouts below, a `var` is a number in 7-bit groups, lowest first, where bit 7 says that more follow.
// A name is the var index of a string, and `lines` is count:var var[count].
#include "consoles/nes/output/object.h"

#include "base/bytes.h"

enum { MAGIC = 0x616E7A55, VERSION = 0x11 };
enum { TABLE_OF_SECTIONS = 2, TABLE_OF_IMPORTS = 3, TABLE_OF_EXPORTS = 4, TABLE_OF_STRINGS = 7 };
enum { LITERAL_BYTES = 0x00, FILL = 0x20, WIDTH_BITS = 0x07 };
enum { CONSTRUCTOR_BITS = 0x07, HAS_SIZE = 0x08, IS_EXPRESSION = 0x10 };
// The nodes of an expression: none, or an operation on two values; an operation on one; and a value.
enum { NOTHING, PLUS, MINUS, TIMES, DIVIDED };
enum { NEGATED = 0x41, LOW = 0x48, HIGH, NEAR = 0x50 };
enum { NUMBER = 0x81, IMPORT, SECTION };

typedef struct {
    ct_reader in; // `overrun` also stands for anything that is not understood
    GPtrArray *strings;
} parser;

typedef struct {
    int operation, value;
} node;

static int read_var(parser *p) {
    unsigned value = 0;
    for (int shift = 0, byte = 0x80; byte & 0x80 && shift < 28; shift += 7) {
        byte = ct_read_u8(&p->in);
        value |= (byte & 0x7FU) << shift;
    }
    return (int)value;
}

static void skip_lines(parser *p) {
    for (int count = read_var(p); count > 0 && !p->in.overrun; count--)
        read_var(p);
}

static const char *read_name(parser *p) {
    guint index = read_var(p);
    p->in.overrun |= index >= p->strings->len;
    return g_intern_string(p->in.overrun ? "" : p->strings->pdata[index]);
}

// Returns the table's count.
// header = magic:u32 version:u16 flags:u16 (offset:u32 size:u32)*.   table = count:var entry[count]
static int open_table(parser *p, int table) {
    ct_seek(&p->in, 8 + 8 * (size_t)table);
    ct_seek(&p->in, (uint32_t)ct_read_s32le(&p->in));
    return read_var(p);
}

// Works out one operation, if its result is a term too.
static ct_term apply(parser *p, node n, ct_term left, ct_term right) {
    bool whole = left.part == CT_WHOLE && right.part == CT_WHOLE, by_number = right.base == CT_NO_BASE;
    if (n.operation == PLUS && whole && (by_number || left.base == CT_NO_BASE))
        return (ct_term){by_number ? left.base : right.base, left.value + right.value, CT_WHOLE};
    if (n.operation == MINUS && whole && (by_number || left.base == right.base))
        return (ct_term){by_number ? left.base : CT_NO_BASE, left.value - right.value, CT_WHOLE};
    if ((n.operation == TIMES || n.operation == NEGATED) && whole && by_number && left.base == CT_NO_BASE)
        return (ct_term){CT_NO_BASE, left.value * (n.operation == TIMES ? right.value : -1), CT_WHOLE};
    if (n.operation == DIVIDED && whole && by_number && right.value == 64)
        return (ct_term){left.base, left.value, CT_IN_64S};
    if ((n.operation == LOW || n.operation == HIGH) && whole)
        return (ct_term){left.base, left.value, n.operation == LOW ? CT_LOW_BYTE : CT_HIGH_BYTE};
    p->in.overrun |= n.operation != NEAR && !(n.operation == LOW && left.part == CT_IN_64S);
    return left;
}

// The nodes are in prefix order, so they are evaluated from the last, on a stack.
// expression = NOTHING | NUMBER value:s32 | IMPORT index:var | SECTION index:var | operation:u8 left right
static ct_term read_expression(parser *p) {
    g_autoptr(GArray) nodes = g_array_new(false, false, sizeof(node));
    for (int open = 1; open > 0 && !p->in.overrun;) {
        node n = {ct_read_u8(&p->in), 0};
        if (n.operation >= NUMBER)
            n.value = n.operation == NUMBER ? ct_read_s32le(&p->in) : read_var(p);
        open += n.operation == NOTHING || n.operation >= NUMBER ? -1 : 1;
        g_array_append_val(nodes, n);
    }
    g_autofree ct_term *stack = g_new0(ct_term, nodes->len + 1);
    for (int at = (int)nodes->len - 1, depth = 0; at >= 0 && !p->in.overrun; at--) {
        node n = g_array_index(nodes, node, at);
        if (n.operation == NOTHING || n.operation == NUMBER) {
            stack[depth++] = (ct_term){CT_NO_BASE, n.value, CT_WHOLE};
        } else if (n.operation > NUMBER) {
            stack[depth++] =
                (ct_term){n.operation == IMPORT ? CT_IMPORTED_BASE - n.value : n.value, 0, CT_WHOLE};
        } else {
            depth--;
            stack[depth - 1] = apply(p, n, stack[depth], stack[depth - 1]);
        }
    }
    return stack[0];
}

// fragment = (LITERAL_BYTES count:var u8[count] | FILL count:var | kind_and_width:u8 expression) lines
static void read_fragment(parser *p, GArray *bytes) {
    int kind = ct_read_u8(&p->in);
    if (kind == LITERAL_BYTES || kind == FILL) {
        for (int count = read_var(p); count > 0 && !p->in.overrun; count--)
            g_array_append_vals(bytes,
                                &(ct_term){CT_NO_BASE, kind == FILL ? 0 : ct_read_u8(&p->in), CT_WHOLE}, 1);
    } else {
        ct_term term = read_expression(p);
        ct_term halves[] = {{term.base, term.value, term.part == CT_WHOLE ? CT_LOW_BYTE : term.part},
                            {term.base, term.value, CT_HIGH_BYTE}};
        int width = kind & WIDTH_BITS;
        p->in.overrun |= width > 2 || (width == 2 && term.part != CT_WHOLE);

        g_array_append_vals(bytes, halves, MIN(width, 2));
    }
    skip_lines(p);
}

// section = size:u32 name flags:var bytes:var alignment:var address_size:u8 count:var fragment[count]
static ct_section read_section(parser *p) {
    ct_read_s32le(&p->in);
    ct_section section = {read_name(p), g_array_new(false, false, sizeof(ct_term))};
    for (int field = 0; field < 3; field++)
        read_var(p);
    ct_read_u8(&p->in);
    for (int count = read_var(p); count > 0 && !p->in.overrun; count--)
        read_fragment(p, section.bytes);
    return section;
}

// import = address_size:u8 name lines lines
static const char *read_import(parser *p) {
    ct_read_u8(&p->in);
    const char *name = read_name(p);
    skip_lines(p);
    skip_lines(p);
    return name;
}

// export = flags:var address_size:u8 u8[constructors] name (expression | value:s32) [size:var] lines lines
static ct_export read_export(parser *p) {
    int flags = read_var(p);
    ct_take_bytes(&p->in, 1 + (flags & CONSTRUCTOR_BITS));
    ct_export export = {.name = read_name(p)};
    export.value =
        flags & IS_EXPRESSION ? read_expression(p) : (ct_term){CT_NO_BASE, ct_read_s32le(&p->in), CT_WHOLE};
    if (flags & HAS_SIZE)
        read_var(p);
    skip_lines(p);
    skip_lines(p);
    return export;
}

bool ct_object_read(ct_object *object, GBytes *file, ct_diags *diags) {
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    parser p = {.strings = strings};
    p.in.bytes = g_bytes_get_data(file, &p.in.size);
    *object = (ct_object){g_array_new(false, false, sizeof(ct_section)),
                          g_array_new(false, false, sizeof(ct_export)),
                          g_array_new(false, false, sizeof(const char *))};
    bool known = ct_read_s32le(&p.in) == MAGIC && (ct_read_s32le(&p.in) & 0xFFFF) == VERSION;
    p.in.overrun |= !known;
    for (int count = open_table(&p, TABLE_OF_STRINGS); count > 0 && !p.in.overrun; count--) {
        int length = read_var(&p);
        g_ptr_array_add(strings, g_strndup((const char *)ct_take_bytes(&p.in, length), length));
    }
    for (int count = open_table(&p, TABLE_OF_SECTIONS); count > 0 && !p.in.overrun; count--)
        g_array_append_vals(object->sections, (ct_section[]){read_section(&p)}, 1);
    for (int count = open_table(&p, TABLE_OF_IMPORTS); count > 0 && !p.in.overrun; count--)
        g_array_append_vals(object->imports, (const char *[]){read_import(&p)}, 1);
    for (int count = open_table(&p, TABLE_OF_EXPORTS); count > 0 && !p.in.overrun; count--)
        g_array_append_vals(object->exports, (ct_export[]){read_export(&p)}, 1);
    return !p.in.overrun ||
           ct_error(
               diags,
               "--dialect cannot read what this version of ca65 makes; use cc65 2.19, or drop --dialect");
}

void ct_object_clear(ct_object *object) {
    for (guint i = 0; object->sections && i < object->sections->len; i++)
        g_array_unref(g_array_index(object->sections, ct_section, i).bytes);
    g_clear_pointer(&object->sections, g_array_unref);
    g_clear_pointer(&object->exports, g_array_unref);
    g_clear_pointer(&object->imports, g_array_unref);
}
