// An NSF's memory: RAM, banks, and as much of each expansion chip as a program can read back. The addresses
// are those that the NESdev wiki's page "NSF" lists as readable and writable.
//
// The memory also keeps a hash of itself, by which nsf.c sees that a song has come round. That is the XOR of
// one number for each byte that has been written, so a write updates it in two steps.
#include "formats/nsf/machine.h"

enum { PAGE = CT_NSF_PAGE_BYTES, FIRST_PAGE = CT_NSF_FIRST_PAGED / PAGE };
enum { ROM = 0x8000, ROM_PAGE = ROM / PAGE };
enum { BANK_REGISTERS = 0x5FF0 }; // plus the page

enum { FDS_WAVE = 0x4040, FDS_VOLUME = 0x4080, FDS_PITCH_HIGH = 0x4083, FDS_MODULATION = 0x4084 };
enum { FDS_MASTER = 0x4089, FDS_SPEED = 0x408A, FDS_GAINS = 0x4090, FDS_RAM_END = 0xE000 };
enum { FDS_USUAL_SPEED = 0xE8, FDS_FULL_GAIN = 32, FDS_BITS = 0x3F, FDS_RISES = 0x40, FDS_FIXED = 0x80 };
enum { FDS_HALTS_ENVELOPES = 0x40, FDS_WAVE_WRITABLE = 0x80 };
enum { MMC5_PRODUCT = 0x5205, MMC5_RAM = 0x5C00, MMC5_RAM_END = 0x5FF6 };
enum { N163_BYTES = 0x80, N163_STEPS = 0x80 };

static guint64 scramble(int address, uint8_t value) {
    guint64 mixed = ((guint64)address << 8 | value) * 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9U;
    return mixed ^ mixed >> 32;
}

static void store(ct_nsf_memory *m, int address, uint8_t value) {
    m->hashes[address / PAGE] ^= scramble(address, m->bytes[address]) ^ scramble(address, value);
    m->bytes[address] = value;
}

// Players differ on whether what was written into the Disk System's RAM comes back with its bank. Here it
// does not.
static void map_bank(ct_nsf_memory *m, int page, int bank) {
    store(m, BANK_REGISTERS + page, bank);
    m->pages[page] = m->image + (size_t)MIN(bank, m->banks) * PAGE;
    m->hashes[page] = 0;
}

static bool switches_page(const ct_nsf *nsf, int page) {
    return nsf->banked && page >= (nsf->chips & CT_FDS_BIT ? FIRST_PAGE : ROM_PAGE);
}

void ct_nsf_memory_init(ct_nsf_memory *m, const ct_nsf *nsf, const int64_t *cycles) {
    size_t padding = nsf->banked ? nsf->load % PAGE : nsf->load;
    m->nsf = nsf;
    m->cycles = cycles;
    m->banks = (int)((padding + nsf->program.size + PAGE - 1) / PAGE);
    m->image = g_malloc0_n(m->banks + 1, PAGE);
    memcpy(m->image + padding, nsf->program.bytes, nsf->program.size);
    for (int page = FIRST_PAGE; page < CT_NSF_PAGES; page++) {
        if (switches_page(nsf, page))
            map_bank(m, page, nsf->banks[page % CT_NSF_SLOTS]);
        else if (nsf->banked)
            m->pages[page] = &m->bytes[(size_t)page * PAGE];
        else
            map_bank(m, page, page);
    }
    m->bytes[FDS_SPEED] = FDS_USUAL_SPEED;
    m->bytes[MMC5_PRODUCT] = m->bytes[MMC5_PRODUCT + 1] = 0xFF;
    m->envelopes[0].control = m->envelopes[1].control = FDS_FIXED;
}

static int fds_gain(const ct_nsf_memory *m, ct_fds_envelope envelope) {
    int64_t step_cycles = 8L * ((envelope.control & FDS_BITS) + 1) * m->bytes[FDS_SPEED];
    if (envelope.control & FDS_FIXED || !step_cycles || m->bytes[FDS_PITCH_HIGH] & FDS_HALTS_ENVELOPES)
        return envelope.gain;
    int64_t steps = (*m->cycles - envelope.since_cycle) / step_cycles;
    if (envelope.control & FDS_RISES)
        return (int)MIN(envelope.gain + steps, MAX(envelope.gain, FDS_FULL_GAIN));
    return (int)MAX(envelope.gain - steps, 0);
}

static void write_fds_register(ct_nsf_memory *m, int address, uint8_t value) {
    if (address == FDS_VOLUME || address == FDS_MODULATION) {
        ct_fds_envelope *envelope = &m->envelopes[address == FDS_VOLUME ? 0 : 1];
        int gain = value & FDS_FIXED ? value & FDS_BITS : fds_gain(m, *envelope);
        *envelope = (ct_fds_envelope){value, gain, *m->cycles};
    } else if (address >= FDS_VOLUME || m->bytes[FDS_MASTER] & FDS_WAVE_WRITABLE) {
        store(m, address, value);
    }
}

// Returns where the byte at the N163's address is kept, and steps that address if it is set to.
static int access_n163(ct_nsf_memory *m) {
    int address = m->bytes[CT_NSF_N163_ADDRESS];
    if (address & N163_STEPS)
        store(m, CT_NSF_N163_ADDRESS, (address + 1) | N163_STEPS);
    return CT_NSF_N163_DATA + address % N163_BYTES;
}

static bool is_mmc5_ram(const ct_nsf *nsf, int address) {
    return nsf->chips & CT_MMC5_BIT && address >= MMC5_RAM && address < MMC5_RAM_END;
}

static bool is_mmc5_multiplier(const ct_nsf *nsf, int address) {
    return nsf->chips & CT_MMC5_BIT && (address == MMC5_PRODUCT || address == MMC5_PRODUCT + 1);
}

static bool is_bank_register(const ct_nsf *nsf, int address) {
    return address < CT_NSF_FIRST_PAGED && switches_page(nsf, address - BANK_REGISTERS);
}

// Where nothing answers, the bus still holds the last byte that was fetched: the address's high byte.
uint8_t ct_nsf_memory_read_register(ct_nsf_memory *m, uint16_t address) {
    int open_bus = address >> 8, chips = m->nsf->chips;
    if (chips & CT_FDS_BIT && address >= FDS_WAVE && address < FDS_VOLUME)
        return open_bus | (m->bytes[address] & FDS_BITS);
    if (chips & CT_FDS_BIT && (address == FDS_GAINS || address == FDS_GAINS + 2))
        return open_bus | fds_gain(m, m->envelopes[address == FDS_GAINS ? 0 : 1]);
    if (chips & CT_N163_BIT && address == CT_NSF_N163_DATA)
        return m->bytes[access_n163(m)];
    if (is_mmc5_multiplier(m->nsf, address))
        return m->bytes[MMC5_PRODUCT] * m->bytes[MMC5_PRODUCT + 1] >> 8 * (address - MMC5_PRODUCT);
    if (is_mmc5_ram(m->nsf, address) || is_bank_register(m->nsf, address))
        return m->bytes[address];
    return open_bus;
}

// These lie within the Disk System's RAM, and a write to them must not damage the program.
static bool is_sound_register(int chips, int address) {
    int last_vrc6_register = address < 0xA000 ? 3 : 2;
    return (chips & CT_VRC6_BIT && address >= 0x9000 && address < 0xC000 &&
            address % PAGE <= last_vrc6_register) ||
           (chips & CT_VRC7_BIT && (address == 0x9010 || address == 0x9030)) ||
           (chips & CT_S5B_BIT && address == 0xC000);
}

static bool is_paged_ram(const ct_nsf *nsf, int address) {
    if (address < ROM)
        return address >= CT_NSF_FIRST_PAGED;
    if (address >= CT_6502_IRQ_VECTOR)
        return nsf->features & CT_NSF_TAKES_IRQS;
    return nsf->chips & CT_FDS_BIT && address < FDS_RAM_END && !is_sound_register(nsf->chips, address);
}

static void write_paged_ram(ct_nsf_memory *m, int address, uint8_t value) {
    int page = address / PAGE;
    uint8_t *own = &m->bytes[(size_t)page * PAGE];
    if (m->pages[page] != own)
        m->pages[page] = memcpy(own, m->pages[page], PAGE);
    store(m, address, value);
}

void ct_nsf_memory_write(ct_nsf_memory *m, uint16_t address, uint8_t value) {
    const ct_nsf *nsf = m->nsf;
    if (address < CT_NSF_RAM_END)
        store(m, address % CT_NSF_RAM_BYTES, value);
    else if (is_paged_ram(nsf, address))
        write_paged_ram(m, address, value);
    else if (is_bank_register(nsf, address) && value != m->bytes[address])
        map_bank(m, address - BANK_REGISTERS, value);
    else if (is_mmc5_ram(nsf, address) || is_mmc5_multiplier(nsf, address))
        store(m, address, value);
    else if (nsf->chips & CT_FDS_BIT && address >= FDS_WAVE && address <= FDS_SPEED)
        write_fds_register(m, address, value);
    else if (nsf->chips & CT_N163_BIT && address == CT_NSF_N163_DATA)
        store(m, access_n163(m), value);
    else if (nsf->chips & CT_N163_BIT && address == CT_NSF_N163_ADDRESS_PORT)
        store(m, CT_NSF_N163_ADDRESS, value);
}

guint64 ct_nsf_memory_hash(const ct_nsf_memory *m) {
    guint64 hash = 0;
    for (int page = 0; page < CT_NSF_PAGES; page++)
        hash ^= m->hashes[page];
    return hash;
}
