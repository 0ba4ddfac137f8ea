# A data logger for boards that qemu emulates. BOARD is m4, m0 or rv32.
BOARD = m4
CC    = clang-19

m4_FLAGS   = --target=thumbv7em-none-eabi -mcpu=cortex-m4
m4_START   = cortex-m.c
m4_QEMU    = qemu-system-arm -machine mps2-an386
m0_FLAGS   = --target=thumbv6m-none-eabi -mcpu=cortex-m0
m0_START   = cortex-m.c
m0_QEMU    = qemu-system-arm -machine microbit
rv32_FLAGS = --target=riscv32-none-elf -march=rv32imac -mabi=ilp32
rv32_START = riscv.c riscv-reset.S
rv32_QEMU  = qemu-system-riscv32 -machine virt -bios none

CFLAGS  = $($(BOARD)_FLAGS) -Oz -g -Wall -Wextra -ffreestanding -ffunction-sections -fdata-sections $(EXTRA)
LDFLAGS = -nostdlib -fuse-ld=lld -L $(if $(filter rv32,$(BOARD)),riscv,cortex-m) -T board.ld -Wl,--gc-sections

OBJECTS = $(patsubst %,build/%.o,$($(BOARD)_START) start.c main.c runtime.c)
LIBRARY = $(patsubst %,build/%.o,console.c filter.c flash.c journal.c)

build/board.elf: $(OBJECTS) build/liblogger.a board.ld
	$(CC) $(CFLAGS) $(LDFLAGS) $(OBJECTS) build/liblogger.a -o $@

build/liblogger.a: $(LIBRARY)
	rm -f $@
	llvm-ar-19 rcs $@ $^

build/%.o: % board.h
	@mkdir -p build
	$(CC) $(CFLAGS) -c $< -o $@

# This boots the image as it is, and builds nothing.
.PHONY: boot
boot:
	timeout 20 $($(BOARD)_QEMU) -nographic -semihosting -kernel build/board.elf </dev/null 2>&1 | diff expected.txt -
