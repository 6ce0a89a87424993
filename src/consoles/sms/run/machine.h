// As much of a Master System or Game Gear as a sound driver touches, around z80ex.
#pragma once

#include "chips/sn76489/listener.h"

enum { CT_SMS_BANK_BYTES = 0x4000, CT_SMS_BANK_AT = 0x8000, CT_SMS_RAM_AT = 0xC000 };
enum { CT_SMS_PSG_PORT = 0x7F, CT_SMS_STEREO_PORT = 0x06, CT_SMS_MODELLED_RAM = 512 };

typedef struct {
    const uint8_t *rom; // whole banks, and at least two
    int banks;
    int ram_bytes; // that the driver may touch, apart from the stack
    bool has_stereo;
} ct_sms_cartridge;

// A copy goes on by itself.
typedef struct {
    ct_sms_cartridge cartridge;
    ct_region region;
    uint8_t ram[CT_SMS_MODELLED_RAM], bank;
    ct_psg_listener chip;
    int64_t cycles;
    int sp;            // between calls
    int stack_bytes;   // the most that the last call took
    int result;        // its A
    const char *fault; // the first thing that a driver must not do, or NULL

    // A routine to time, or 0; and how often the last call ran it, and for how many T-states in all.
    int timed_address, timed_calls, timed_cycles;

    // Either may be NULL. The second comes between instructions, and may make calls of its own.
    void (*on_port)(void *context, int port, uint8_t value);
    void (*on_step)(void *context);
    void *context;
} ct_sms_machine;

typedef struct {
    int a, bc, de, hl;
    int stacked; // a byte for the callee to take off the stack, plus 1; or 0
} ct_z80_arguments;

// RAM starts with rubbish.
void ct_sms_machine_init(ct_sms_machine *machine, ct_sms_cartridge cartridge, ct_region region);
// Returns the T-states, the call's included, or -1 after a fault.
int ct_sms_machine_call(ct_sms_machine *machine, int address, ct_z80_arguments arguments);
