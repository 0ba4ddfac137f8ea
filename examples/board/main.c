// A timer's interrupt takes samples, and the main loop filters them into a journal.
#include "board.h"

enum { QUEUE_SIZE = 8 };

static volatile int32_t queue[QUEUE_SIZE];
static volatile unsigned taken, handled, wanted;

// It stands for a sensor: a sawtooth with noise, and now and then a spike.
static int32_t read_sensor(void) {
    static uint32_t noise = 1;
    noise = noise * 1664525 + 1013904223;
    int32_t sample = (int32_t)(taken * 37 & 511) - 256 + (int32_t)(noise >> 28);
    return (noise >> 20 & 15) == 0 ? sample + 5000 : sample;
}

void timer_interrupt(void) {
    if (taken < wanted && taken - handled < QUEUE_SIZE) {
        queue[taken & (QUEUE_SIZE - 1)] = read_sensor();
        taken++;
    }
}

COMMAND(record) {
    wanted += count == 1 ? arguments[0] : 1;
    start_timer();
    while (handled < wanted) {
        if (handled == taken)
            continue;
        if (!journal_add(filter_sample(queue[handled & (QUEUE_SIZE - 1)])))
            halt("the flash is worn\n");
        handled++;
    }
    stop_timer();
    print("%d samples so far\n", handled);
}

int main(void) {
    static const char *const session[] = {
        "help", "record 30", "summary", "limit -90 0x70", "record 70", "limit", "summary",
        "dump 1 20", "dump 9 1", "dump x", "erase",
    };
    for (size_t i = 0; i < sizeof session / sizeof *session; i++)
        interpret(session[i]);
    return 0;
}
