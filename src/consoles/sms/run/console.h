// A built driver on an emulated console, with the calls that a game makes.
#pragma once

#include "consoles/sms/image.h"

// A copy goes on by itself.
typedef struct {
    const ct_sms_image *image;
    ct_sms_machine machine;
    int update; // the routine's address
} ct_sms_console;

// The caller then sets any taps on the machine, and calls ct_init.
void ct_sms_console_init(ct_sms_console *console, const ct_sms_image *image, ct_region region);

// These return the T-states: 0 if the build has no such routine, and -1 after a fault. `first` goes in A, or
// in HL if the routine takes 16 bits; `second` in L, or else in DE.
int ct_sms_call(ct_sms_console *console, const char *routine, int first, int second);
int ct_sms_update(ct_sms_console *console);
// A song, or an effect at the usual priority.
int ct_sms_start_track(ct_sms_console *console, int track);

enum { CT_SMS_USUAL_PRIORITY = 10, CT_SMS_DROPPED = 255 };
