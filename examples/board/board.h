#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// cortex-m.c or riscv.c
void start_timer(void);
void stop_timer(void);
void timer_interrupt(void);
uintptr_t semihost(uintptr_t call, const void *argument);

// start.c
_Noreturn void start(void);
_Noreturn void halt(const char *message);

// runtime.c
void *memcpy(void *to, const void *from, size_t count);
void *memset(void *to, int byte, size_t count);
uint32_t divide(uint32_t dividend, uint32_t divisor, uint32_t *remainder);

// console.c
struct command {
    const char *name;
    void (*run)(const int32_t *arguments, int count);
};
#define COMMAND(name)                                                                  \
    static void run_##name(const int32_t *arguments, int count);                       \
    __attribute__((used, section(".command." #name)))                                  \
    static const struct command command_##name = {#name, run_##name};                  \
    static void run_##name(__attribute__((unused)) const int32_t *arguments,           \
                           __attribute__((unused)) int count)
void print(const char *format, ...);
void interpret(const char *line);

// filter.c
int32_t filter_sample(int32_t raw);

// flash.c
enum { PAGES = 4, PAGE_SIZE = 64 };
const uint8_t *flash_page(int page);
void flash_erase(int page);
bool flash_write(int page, int offset, const uint8_t *bytes, int count);

// journal.c
bool journal_add(int32_t sample);
