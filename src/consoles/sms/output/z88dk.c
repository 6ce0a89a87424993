// Writes the C interface for z88dk. The driver takes its arguments by SDCC's sdcccall(1), which sccz80 does
// not have. So each call gets a small function with a convention that sccz80 and z88dk's SDCC share:
// __z88dk_fastcall for up to one argument, and __smallc __z88dk_callee for two.
#include "consoles/sms/output/z88dk.h"

#include <string.h>

// A section that zcc does not know would be placed anywhere. Older versions of z80asm have no ASSERT, so an
// undefined name is the message.
static const char BANK_CHECK[] = "\n    IF CT_FIRST_BANK + CT_SOUND_BANKS > 32\n"
                                 "    defw zcc_has_no_bank_above_31\n"
                                 "    ENDIF\n";

typedef enum { NO_ARGUMENT, BYTE_ARGUMENT, WORD_ARGUMENT } argument;

typedef struct {
    argument first, second;
    bool has_result;
} signature;

static argument read_argument(const char *text) {
    if (!text || g_str_equal(text, "void"))
        return NO_ARGUMENT;
    return strstr(text, "char ") && !strchr(text, '*') ? BYTE_ARGUMENT : WORD_ARGUMENT;
}

// declaration = result " %s(" argument ["," argument] ")" convention
static signature read_signature(const char *declaration) {
    const char *list = strchr(declaration, '(') + 1;
    g_autofree char *text = g_strndup(list, strcspn(list, ")"));
    g_auto(GStrv) arguments = g_strsplit(text, ",", 2);
    return (signature){read_argument(arguments[0]), read_argument(arguments[1]),
                       !g_str_has_prefix(declaration, "void ")};
}

static bool is_in_c(const ct_sms_image *image, const ct_call *call) {
    return call->declaration && ct_has_call(call, ct_sms_call_needs(image));
}

GString *ct_sms_z88dk_declarations(const ct_sms_image *image) {
    GString *out = g_string_new(NULL);
    for (const ct_call *call = CT_SMS_CALLS; call->name; call++) {
        if (!is_in_c(image, call))
            continue;
        signature s = read_signature(call->declaration);
        ct_append_pattern(out, call->declaration, call->name, 0);
        g_string_replace(out, "__sdcccall(1)", s.second ? "__smallc __z88dk_callee" : "__z88dk_fastcall", 1);
    }
    return out;
}

// By sdcccall(1), the first argument goes in A or HL. A second word goes in DE. A second byte goes in L after
// a byte, and after a word on the stack, from where the driver takes it off.
static void append_function(GString *out, const ct_call *call) {
    signature s = read_signature(call->declaration);
    ct_append_pattern(out, "\n    PUBLIC _%s\n_%s:\n", call->name, 0);
    if (s.second)
        g_string_append(out, "    pop bc\n    pop de\n    pop hl\n    push bc\n");
    g_string_append(out, "    push iy\n");
    if (s.first == BYTE_ARGUMENT)
        g_string_append(out, "    ld a,l\n");
    if (s.first == BYTE_ARGUMENT && s.second == BYTE_ARGUMENT)
        g_string_append(out, "    ld l,e\n");
    if (s.first == WORD_ARGUMENT && s.second == BYTE_ARGUMENT)
        g_string_append(out, "    ld a,e\n    push af\n    inc sp\n");
    g_string_append_printf(out, "    call %s\n    pop iy\n", call->name);
    if (s.has_result)
        g_string_append(out, "    ld l,a\n    ld h,0\n");
    g_string_append(out, "    ret\n");
}

// The names that PSGlib's calls take are addresses in the driver's tables, which are always mapped.
static GString *define_assets(const ct_sms_image *image) {
    GString *out = g_string_new(NULL);
    g_auto(GStrv) assets = ct_sms_psglib_assets(image);
    for (char **name = assets; *name; name++) {
        g_autofree char *symbol = g_strconcat("_", *name, NULL);
        ct_append_pattern(out, "\n    PUBLIC %s\n    defc %s = ct_code+%d\n", symbol,
                          ct_assembly_place(&image->assembly, symbol).offset);
    }
    return out;
}

GString *ct_sms_z88dk_module(const ct_sms_image *image, const char *banks) {
    g_autoptr(GString) functions = g_string_new(NULL), assets = define_assets(image);
    for (const ct_call *call = CT_SMS_CALLS; call->name; call++)
        if (is_in_c(image, call))
            append_function(functions, call);
    GString *out =
        ct_fill_template("sms/z88dk.asm.txt", "@FUNCTIONS@", functions->str, "@ASSETS@", assets->str, NULL);
    if (*banks)
        g_string_append_printf(out, "%s%s", BANK_CHECK, banks);
    return out;
}
