// What runs before main, and after it.
#include "board.h"

enum { WRITE_TEXT = 0x04, EXIT = 0x18, APPLICATION_EXIT = 0x20026 };

extern char data_start[], data_end[], data_load[], bss_start[], bss_end[];
int main(void);

void start(void) {
    memcpy(data_start, data_load, data_end - data_start);
    memset(bss_start, 0, bss_end - bss_start);
    halt(main() == 0 ? "done\n" : "failed\n");
}

void halt(const char *message) {
    semihost(WRITE_TEXT, message);
    for (;;)
        semihost(EXIT, (const void *)APPLICATION_EXIT);
}
