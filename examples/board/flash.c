// The flash for the journal, which qemu lacks, and so is an array here.
#include "board.h"

#define IN_RAM __attribute__((section(".ramfunc"), noinline))

static volatile uint8_t pages[PAGES][PAGE_SIZE];

extern char data_start[], data_end[];

// Real flash cannot be read while it is written. This stops the program if it would have been.
#define CHECK_IN_RAM(function)                                                   \
    if ((char *)function < data_start || (char *)function >= data_end)           \
        __builtin_trap()

const uint8_t *flash_page(int page) { return (const uint8_t *)pages[page]; }

IN_RAM void flash_erase(int page) {
    CHECK_IN_RAM(flash_erase);
    for (int i = 0; i < PAGE_SIZE; i++)
        pages[page][i] = 0xff;
}

// Writing can only clear bits.
IN_RAM bool flash_write(int page, int offset, const uint8_t *bytes, int count) {
    CHECK_IN_RAM(flash_write);
    for (int i = 0; i < count; i++) {
        pages[page][offset + i] &= bytes[i];
        if (pages[page][offset + i] != bytes[i])
            return false;
    }
    return true;
}
