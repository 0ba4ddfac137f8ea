// A ring of pages. Each holds records, which are a length, a sample's change as a varint, and a checksum.
#include "board.h"

enum { ERASED = 0xff, MAX_RECORD = 7 };

static int page = -1, offset = PAGE_SIZE, pages_used;
static int32_t last;

static uint8_t checksum(const uint8_t *bytes, int count) {
    uint8_t sum = 0;
    for (int i = 0; i < count; i++) {
        sum ^= bytes[i];
        for (int bit = 0; bit < 8; bit++)
            sum = sum & 0x80 ? sum << 1 ^ 0x07 : sum << 1;
    }
    return sum;
}

static int encode(int32_t change, uint8_t *record) {
    uint32_t rest = (uint32_t)change << 1 ^ (change < 0 ? UINT32_MAX : 0);
    int length = 1;
    for (; rest >= 0x80; rest >>= 7)
        record[length++] = rest | 0x80;
    record[length++] = rest;
    record[0] = length + 1;
    record[length] = checksum(record, length);
    return length + 1;
}

static int32_t decode(const uint8_t *record) {
    uint32_t bits = 0;
    for (int i = record[0] - 2; i >= 1; i--)
        bits = bits << 7 | (record[i] & 0x7f);
    return bits & 1 ? (int32_t)~(bits >> 1) : (int32_t)(bits >> 1);
}

bool journal_add(int32_t sample) {
    if (offset + MAX_RECORD > PAGE_SIZE) {
        page = (page + 1) & (PAGES - 1);
        pages_used += pages_used < PAGES;
        offset = 0;
        last = 0;
        flash_erase(page);
    }
    uint8_t record[MAX_RECORD];
    int length = encode(sample - last, record);
    bool is_written = flash_write(page, offset, record, length);
    offset += length;
    last = sample;
    return is_written;
}

struct summary {
    int count;
    int32_t least, most;
};

static bool summarize(const uint8_t *bytes, struct summary *s) {
    int32_t sample = 0;
    s->count = 0;
    s->least = INT32_MAX;
    s->most = INT32_MIN;
    for (int at = 0; at < PAGE_SIZE && bytes[at] != ERASED; at += bytes[at]) {
        if (checksum(bytes + at, bytes[at]) != 0)
            return false;
        sample += decode(bytes + at);
        s->count++;
        s->least = sample < s->least ? sample : s->least;
        s->most = sample > s->most ? sample : s->most;
    }
    return true;
}

COMMAND(summary) {
    for (int age = pages_used - 1; age >= 0; age--) {
        int number = (page - age) & (PAGES - 1);
        struct summary s;
        if (summarize(flash_page(number), &s))
            print("page %d: %d samples from %d to %d\n", number, s.count, s.least, s.most);
        else
            print("page %d is damaged\n", number);
    }
}

COMMAND(dump) {
    if (count != 2 || arguments[0] < 0 || arguments[0] >= PAGES || arguments[1] > PAGE_SIZE) {
        print("give a page and a length\n");
        return;
    }
    for (int i = 0; i < arguments[1]; i++)
        print("%2x%s", flash_page(arguments[0])[i], (i & 7) == 7 || i + 1 == arguments[1] ? "\n" : " ");
}
