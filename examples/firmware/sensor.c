#include "node.h"

#include <string.h>

enum { UNIT_GAIN = 256, HYSTERESIS = 4 };

void channel_reset(struct channel *c)
{
    memset(c, 0, sizeof *c);
    c->gain = UNIT_GAIN;
    c->low = -1000;
    c->high = 1000;
}

static int32_t median(const int32_t *window, int count)
{
    int32_t sorted[WINDOW];
    for (int i = 0; i < count; i++) {
        int j = i;
        for (; j > 0 && sorted[j - 1] > window[i]; j--)
            sorted[j] = sorted[j - 1];
        sorted[j] = window[i];
    }
    if (count % 2 == 0)
        return (sorted[count / 2 - 1] + sorted[count / 2]) / 2;
    return sorted[count / 2];
}

static enum alarm next_alarm(const struct channel *c, int32_t value)
{
    if (value > c->high)
        return ALARM_HIGH;
    if (value < c->low)
        return ALARM_LOW;
    if (c->alarm == ALARM_HIGH && value > c->high - HYSTERESIS)
        return ALARM_HIGH;
    if (c->alarm == ALARM_LOW && value < c->low + HYSTERESIS)
        return ALARM_LOW;
    return ALARM_NONE;
}

/* The log holds differences, seven bits to a byte, with the sign in bit 0. */
static int log_value(struct channel *c, int32_t value)
{
    int32_t step = value - c->last_logged;
    uint32_t bits = step < 0 ? (uint32_t)-step * 2 - 1 : (uint32_t)step * 2;
    size_t end = c->logged;
    do {
        if (end == LOG_BYTES)
            return 0;
        c->log[end++] = (uint8_t)((bits & 0x7f) | (bits > 0x7f ? 0x80 : 0));
        bits >>= 7;
    } while (bits != 0);
    c->logged = end;
    c->last_logged = value;
    return 1;
}

/* Returns 0 if the log is full. */
int channel_sample(struct channel *c, int32_t raw, int32_t *filtered)
{
    c->window[c->seen++ % WINDOW] = (int32_t)((int64_t)raw * c->gain / UNIT_GAIN) + c->offset;
    *filtered = median(c->window, c->seen < WINDOW ? c->seen : WINDOW);
    c->alarm = next_alarm(c, *filtered);
    return log_value(c, *filtered);
}

int channel_history(const struct channel *c, int32_t *values, int room)
{
    int count = 0, shift = 0;
    int32_t value = 0;
    uint32_t bits = 0;
    for (size_t i = 0; i < c->logged && count < room; i++) {
        bits |= (uint32_t)(c->log[i] & 0x7f) << shift;
        shift += 7;
        if (c->log[i] & 0x80)
            continue;
        value += bits & 1 ? -(int32_t)(bits / 2) - 1 : (int32_t)(bits / 2);
        values[count++] = value;
        bits = 0;
        shift = 0;
    }
    return count;
}

static int32_t square_root(uint64_t n)
{
    uint64_t root = 0;
    for (uint64_t bit = (uint64_t)1 << 30; bit != 0; bit >>= 1)
        if ((root + bit) * (root + bit) <= n)
            root += bit;
    return (int32_t)root;
}

struct summary channel_summary(const struct channel *c)
{
    int32_t values[LOG_BYTES];
    struct summary s = {channel_history(c, values, LOG_BYTES), 0, 0, 0, 0};
    int64_t sum = 0, squares = 0;
    if (s.count == 0)
        return s;
    s.least = s.most = values[0];
    for (int i = 0; i < s.count; i++) {
        if (values[i] < s.least)
            s.least = values[i];
        if (values[i] > s.most)
            s.most = values[i];
        sum += values[i];
    }
    s.mean = (int32_t)(sum / s.count);
    for (int i = 0; i < s.count; i++)
        squares += (int64_t)(values[i] - s.mean) * (values[i] - s.mean);
    s.deviation = square_root((uint64_t)(squares / s.count));
    return s;
}
