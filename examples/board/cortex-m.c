// The vector table and the timer of any Cortex-M.
#include "board.h"

#define SYSTICK ((volatile uint32_t *)0xe000e010)
enum { CONTROL, RELOAD, CURRENT };

extern char stack_top[];

void reset(void) { start(); }
void unexpected_interrupt(void) { halt("an unexpected interrupt\n"); }

// Any other file may define these.
void fault_interrupt(void) __attribute__((weak, alias("unexpected_interrupt")));
void timer_interrupt(void) __attribute__((weak, alias("unexpected_interrupt")));

__attribute__((used, section(".vectors"))) static const void *const vectors[16] = {
    stack_top, reset, unexpected_interrupt, fault_interrupt, [15] = timer_interrupt,
};

void start_timer(void) {
    SYSTICK[RELOAD] = 20000;
    SYSTICK[CURRENT] = 0;
    SYSTICK[CONTROL] = 7;
}

void stop_timer(void) { SYSTICK[CONTROL] = 0; }

uintptr_t semihost(uintptr_t call, const void *argument) {
    register uintptr_t r0 __asm__("r0") = call;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}
