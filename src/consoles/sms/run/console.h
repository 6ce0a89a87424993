// A built driver on an emulated console, with the calls that a game makes.
#pragma once

#include "consoles/sms/image.h"

// A copy of one that ct_sms_console_init has set up goes on by itself.
typedef struct {
    ct_machine base; // only if ct_machine_new has made it
    const ct_sms_image *image;
    ct_sms_machine machine;
    int update; // the routine's address
} ct_sms_console;

extern const ct_machine_kind ct_sms_machine_kind;

// The caller then sets any taps on the machine, and calls ct_init.
void ct_sms_console_init(ct_sms_console *console, const ct_sms_image *image, ct_region region);

// These return the T-states: 0 if the build has no such routine, and -1 after a fault. `first` goes in A, or
// in HL if the routine takes 16 bits; `second` in L, or else in DE.
int ct_sms_call(ct_sms_console *console, const char *routine, int first, int second);
int ct_sms_update(ct_sms_console *console);
// Describes the call that has just returned these T-states.
ct_call_result ct_sms_result(const ct_sms_console *console, int cycles);

uint8_t *ct_sms_variable(ct_sms_console *console, const char *name);

enum { CT_SMS_USUAL_PRIORITY = 10, CT_SMS_DROPPED = 255 };
