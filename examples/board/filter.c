// A median against spikes, then limits, then smoothing.
#include "board.h"

enum { WINDOW = 5 };

static int32_t window[WINDOW], low = -1000, high = 1000, smooth;
static int next, clipped;

static int32_t median(void) {
    int32_t sorted[WINDOW];
    for (int i = 0; i < WINDOW; i++) {
        int j = i;
        for (; j > 0 && sorted[j - 1] > window[i]; j--)
            sorted[j] = sorted[j - 1];
        sorted[j] = window[i];
    }
    return sorted[WINDOW / 2];
}

int32_t filter_sample(int32_t raw) {
    window[next] = raw;
    next = next + 1 == WINDOW ? 0 : next + 1;
    int32_t sample = median();
    if (sample < low || sample > high) {
        sample = sample < low ? low : high;
        clipped++;
    }
    smooth += (sample - smooth) / 2;
    return smooth;
}

// Nothing calls this, so the linker drops it, and attune spends no trial on it.
int32_t filter_range(void) {
    int32_t least = window[0], most = window[0];
    for (int i = 1; i < WINDOW; i++) {
        least = window[i] < least ? window[i] : least;
        most = window[i] > most ? window[i] : most;
    }
    return most - least;
}

COMMAND(limit) {
    if (count == 2 && arguments[0] <= arguments[1]) {
        low = arguments[0];
        high = arguments[1];
    }
    print("from %d to %d, %d clipped\n", low, high, clipped);
}
