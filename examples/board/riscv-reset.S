        .section .vectors, "ax"
        .globl reset
reset:  la sp, stack_top
        la t0, trap
        csrw mtvec, t0
        j start

// The debugger knows a call by these three instructions, at their full length.
        .text
        .globl semihost
        .balign 16
        .option norvc
semihost:
        slli zero, zero, 0x1f
        ebreak
        srai zero, zero, 7
        ret
