// The traps and the timer of qemu's RISC-V board.
#include "board.h"

#define TIME ((volatile uint32_t *)0x0200bff8)
#define DEADLINE ((volatile uint32_t *)0x02004000)
enum { TIMER_ENABLE = 1 << 7, INTERRUPTS_ENABLE = 1 << 3, TIMER_CAUSE = 7 };

static void set_deadline(void) {
    DEADLINE[0] = TIME[0] + 10000;
    DEADLINE[1] = TIME[1];
}

__attribute__((interrupt("machine"), aligned(4))) void trap(void) {
    int32_t cause;
    __asm__ volatile("csrr %0, mcause" : "=r"(cause));
    if (cause != (INT32_MIN | TIMER_CAUSE))
        halt("an unexpected interrupt\n");
    set_deadline();
    timer_interrupt();
}

void start_timer(void) {
    set_deadline();
    __asm__ volatile("csrs mie, %0" : : "r"(TIMER_ENABLE));
    __asm__ volatile("csrs mstatus, %0" : : "r"(INTERRUPTS_ENABLE));
}

void stop_timer(void) { __asm__ volatile("csrc mie, %0" : : "r"(TIMER_ENABLE)); }
