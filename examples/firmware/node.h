/* The parts of a sensor node: framing, readings, and a command shell. */
#ifndef NODE_H
#define NODE_H

#include <stddef.h>
#include <stdint.h>

enum { FRAME_MAX = 96, WINDOW = 5, LOG_BYTES = 48, CHANNELS = 3 };

/* frame.c: payloads between flag bytes, escaped, with a CRC. */
enum frame_event { FRAME_MORE, FRAME_READY, FRAME_BAD_CRC, FRAME_TOO_LONG, FRAME_ABORTED };

struct deframer {
    uint8_t payload[FRAME_MAX + 2];
    size_t length;
    enum { HUNTING, INSIDE, ESCAPED } state;
    size_t filled;
};

size_t frame_encode(const uint8_t *payload, size_t length, uint8_t *wire, size_t room);
enum frame_event frame_feed(struct deframer *d, uint8_t byte);

/* sensor.c: a median filter, an alarm and a compact log for each channel. */
enum alarm { ALARM_NONE, ALARM_LOW, ALARM_HIGH };

struct channel {
    int32_t window[WINDOW];
    int seen;
    int32_t gain, offset, low, high;
    enum alarm alarm;
    int32_t last_logged;
    uint8_t log[LOG_BYTES];
    size_t logged;
};

struct summary {
    int count;
    int32_t least, most, mean, deviation;
};

void channel_reset(struct channel *c);
int channel_sample(struct channel *c, int32_t raw, int32_t *filtered);
int channel_history(const struct channel *c, int32_t *values, int room);
struct summary channel_summary(const struct channel *c);

/* shell.c: one line in, one line out. */
void shell_start(void);
size_t shell_execute(char *line, char *reply, size_t room);

#endif
