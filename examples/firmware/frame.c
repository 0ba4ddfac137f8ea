#include "node.h"

enum { FLAG = 0x7e, ESCAPE = 0x7d, FLIP = 0x20 };

static uint16_t crc16(const uint8_t *bytes, size_t length)
{
    uint16_t crc = 0xffff;
    for (size_t i = 0; i < length; i++) {
        crc ^= (uint16_t)(bytes[i] << 8);
        for (int bit = 0; bit < 8; bit++)
            crc = (uint16_t)(crc & 0x8000 ? crc << 1 ^ 0x1021 : crc << 1);
    }
    return crc;
}

static int put(uint8_t *wire, size_t room, size_t *used, uint8_t byte)
{
    if (*used == room)
        return 0;
    wire[(*used)++] = byte;
    return 1;
}

static int put_escaped(uint8_t *wire, size_t room, size_t *used, uint8_t byte)
{
    if (byte == FLAG || byte == ESCAPE)
        return put(wire, room, used, ESCAPE) && put(wire, room, used, byte ^ FLIP);
    return put(wire, room, used, byte);
}

/* Returns the bytes written, or 0 if they do not fit. */
size_t frame_encode(const uint8_t *payload, size_t length, uint8_t *wire, size_t room)
{
    size_t used = 0;
    uint16_t crc = crc16(payload, length);
    if (!put(wire, room, &used, FLAG))
        return 0;
    for (size_t i = 0; i < length; i++)
        if (!put_escaped(wire, room, &used, payload[i]))
            return 0;
    if (!put_escaped(wire, room, &used, crc >> 8) || !put_escaped(wire, room, &used, crc & 0xff))
        return 0;
    return put(wire, room, &used, FLAG) ? used : 0;
}

static enum frame_event close_frame(struct deframer *d)
{
    size_t filled = d->filled;
    d->filled = 0;
    if (filled == 0)
        return FRAME_MORE;
    /* The CRC of a payload followed by its own CRC is zero. */
    if (filled < 2 || crc16(d->payload, filled) != 0)
        return FRAME_BAD_CRC;
    d->length = filled - 2;
    return FRAME_READY;
}

enum frame_event frame_feed(struct deframer *d, uint8_t byte)
{
    switch (d->state) {
    case HUNTING:
        if (byte == FLAG) {
            d->state = INSIDE;
            d->filled = 0;
        }
        return FRAME_MORE;
    case ESCAPED:
        d->state = INSIDE;
        if (byte == FLAG) {
            d->filled = 0;
            return FRAME_ABORTED;
        }
        byte ^= FLIP;
        break;
    case INSIDE:
        if (byte == FLAG)
            return close_frame(d);
        if (byte == ESCAPE) {
            d->state = ESCAPED;
            return FRAME_MORE;
        }
        break;
    }
    if (d->filled == sizeof d->payload) {
        d->state = HUNTING;
        return FRAME_TOO_LONG;
    }
    d->payload[d->filled++] = byte;
    return FRAME_MORE;
}
