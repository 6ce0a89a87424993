// Plays a VGM's *streams*: commands that have the player write a block of data to one register at a steady
// rate, which is how a log holds raw PCM compactly.
#include "formats/vgm/reader.h"

enum { EVERY_STREAM = 0xFF };
enum { LENGTH_IN_MILLISECONDS = 2, TO_THE_END, LENGTH_MODE = 3 };
enum { BLOCK_LOOPS = 0x01, REVERSES = 0x10, NOBODY = -1 };
// A faster stream has some of its bytes passed over, as in a player.
enum { TOP_RATE_HZ = 48000 };

void ct_vgm_streams_init(ct_vgm_streams *streams, ct_vgm_port port) {
    *streams = (ct_vgm_streams){.port = port};
    for (ct_vgm_bank *bank = streams->banks; bank < streams->banks + CT_VGM_BANKS; bank++)
        *bank = (ct_vgm_bank){g_byte_array_new(), g_array_new(false, false, sizeof(guint))};
    for (ct_vgm_stream *stream = streams->streams; stream < streams->streams + CT_VGM_STREAMS; stream++)
        *stream = (ct_vgm_stream){.port.chip = NOBODY, .step = 1};
}

void ct_vgm_streams_clear(ct_vgm_streams *streams) {
    for (ct_vgm_bank *bank = streams->banks; bank < streams->banks + CT_VGM_BANKS; bank++) {
        g_clear_pointer(&bank->bytes, g_byte_array_unref);
        g_clear_pointer(&bank->starts, g_array_unref);
    }
}

void ct_vgm_streams_add_block(ct_vgm_streams *streams, const ct_vgm_command *block) {
    if (block->code != CT_VGM_DATA_BLOCK || block->block_kind >= CT_VGM_BANKS)
        return;
    ct_vgm_bank *bank = &streams->banks[block->block_kind];
    g_array_append_val(bank->starts, bank->bytes->len);
    g_byte_array_append(bank->bytes, block->operands.bytes, block->operands.size);
}

static int64_t read_u32(ct_reader *in) {
    return (uint32_t)ct_read_s32le(in);
}

static int64_t writes_in(const ct_vgm_stream *stream, int64_t bytes) {
    return MAX(bytes + stream->step - 1, 0) / stream->step;
}

// start = offset:u32 mode:u8 length:u32; an offset of all ones keeps the previous one.
static void read_start(ct_vgm_stream *stream, const ct_vgm_bank *bank, ct_reader *in) {
    int64_t offset = read_u32(in);
    int mode = ct_read_u8(in);
    int64_t length = read_u32(in);
    if (offset != UINT32_MAX)
        stream->start = offset + stream->base;
    switch (mode & LENGTH_MODE) {
    case CT_VGM_LENGTH_IN_WRITES: stream->count = length; break;
    case LENGTH_IN_MILLISECONDS: stream->count = (int64_t)((double)length * stream->rate_hz / 1000); break;
    case TO_THE_END: stream->count = writes_in(stream, bank->bytes->len - stream->start); break;
    default: break;
    }
    stream->loops = mode & CT_VGM_LOOPS;
    stream->reverses = mode & REVERSES;
}

// start of a block = number:u16 flags:u8
static void read_block_start(ct_vgm_stream *stream, const ct_vgm_bank *bank, ct_reader *in) {
    guint number = ct_read_u16le(in), flags = ct_read_u8(in), size = bank->bytes->len;
    guint from = number < bank->starts->len ? g_array_index(bank->starts, guint, number) : size;
    guint to = number + 1 < bank->starts->len ? g_array_index(bank->starts, guint, number + 1) : size;
    stream->start = (int64_t)from + stream->base;
    stream->count = writes_in(stream, to - stream->start);
    stream->loops = flags & BLOCK_LOOPS;
    stream->reverses = flags & REVERSES;
}

// Each command's operands begin with the stream's number.
// port = chip:u8 port:u8 register:u8; data = bank:u8 step:u8 base:u8; rate = hz:u32
const ct_vgm_stream *ct_vgm_streams_obey(ct_vgm_streams *streams, ct_vgm_command command) {
    if (command.code < CT_VGM_SET_PORT || command.code > CT_VGM_START_BLOCK)
        return NULL;
    ct_reader *in = &command.operands;
    int number = ct_read_u8(in);
    if (command.code == CT_VGM_STOP &&
        (number == EVERY_STREAM || streams->playing == &streams->streams[number]))
        streams->playing = NULL;
    if (number == EVERY_STREAM || command.code == CT_VGM_STOP)
        return NULL;
    ct_vgm_stream *stream = &streams->streams[number];
    if (command.code == CT_VGM_SET_PORT) {
        stream->port.chip = ct_read_u8(in);
        stream->port.reg = ct_read_u16le(in) >> 8;
    } else if (command.code == CT_VGM_SET_DATA) {
        stream->bank = ct_read_u8(in) % CT_VGM_BANKS;
        int step = ct_read_u8(in);
        stream->step = MAX(step, 1);
        stream->base = ct_read_u8(in);
    } else if (command.code == CT_VGM_SET_RATE) {
        stream->rate_hz = (double)read_u32(in);
    }
    if (command.code < CT_VGM_START || stream->port.chip == NOBODY)
        return NULL;
    if (command.code == CT_VGM_START)
        read_start(stream, &streams->banks[stream->bank], in);
    else
        read_block_start(stream, &streams->banks[stream->bank], in);
    if (stream->port.chip == streams->port.chip && stream->port.reg == streams->port.reg) {
        streams->playing = stream;
        streams->position = streams->wait_samples = 0;
    }
    return stream;
}

// Returns the byte at the stream's position, or -1 if it is past its end or its data.
static int next_value(ct_vgm_streams *streams, const ct_vgm_stream *stream) {
    const GByteArray *bytes = streams->banks[stream->bank].bytes;
    int64_t count = MIN(stream->count, writes_in(stream, bytes->len - stream->start));
    if (stream->loops && count && streams->position >= (double)count)
        streams->position = fmod(streams->position, (double)count);
    int64_t write = (int64_t)streams->position;
    if (write >= count)
        return -1;
    return bytes->data[stream->start + stream->step * (stream->reverses ? count - 1 - write : write)];
}

double ct_vgm_streams_rate_hz(const ct_vgm_streams *streams) {
    return MIN(streams->playing->rate_hz, TOP_RATE_HZ);
}

int ct_vgm_streams_run(ct_vgm_streams *streams, double *samples) {
    const ct_vgm_stream *stream = streams->playing;
    if (!stream || !stream->rate_hz || streams->wait_samples >= *samples) {
        streams->wait_samples = MAX(streams->wait_samples - *samples, 0);
        *samples = 0;
        return -1;
    }
    int value = next_value(streams, stream);
    if (value < 0) {
        streams->playing = NULL;
        *samples = 0;
        return -1;
    }
    double rate_hz = ct_vgm_streams_rate_hz(streams);
    *samples -= streams->wait_samples;
    streams->wait_samples = CT_VGM_SAMPLE_HZ / rate_hz;
    streams->position += stream->rate_hz / rate_hz;
    return value;
}
