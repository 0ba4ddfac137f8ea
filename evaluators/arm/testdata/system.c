/* Prints what a Cortex-M4's special registers and the rarer semihosting calls give. */
#include <stdio.h>
#include <string.h>

extern void _start(void);
__attribute__((section(".vectors"), used)) static void *const vectors[] = {(void *)0x300000, _start};

#define GET(name) ({ unsigned v; __asm volatile("mrs %0, " #name : "=r"(v)); v; })
#define SET(name, v) __asm volatile("msr " #name ", %0" : : "r"(v) : "memory")

static unsigned seen[64], count;
static unsigned long long stack[512];

static void note(unsigned value) { seen[count++] = value; }

static void note_masks(void) {
  note(GET(primask) << 28 | GET(faultmask) << 24 | GET(basepri) << 16 | GET(basepri_max) << 8 | GET(control));
}

static int call(int number, void *block) {
  register int r0 __asm("r0") = number;
  register void *r1 __asm("r1") = block;
  __asm volatile("bkpt 0xab" : "+r"(r0), "+r"(r1) : : "memory");
  return r0;
}

int main(void) {
  note_masks();
  __asm volatile("cpsid i"); note_masks();
  __asm volatile("cpsid f"); note_masks();
  __asm volatile("cpsie i"); note_masks();
  __asm volatile("cpsie if"); note_masks();
  SET(primask, 3); SET(faultmask, 3); SET(basepri, 0x141); note_masks();
  SET(primask, 2); SET(faultmask, 2); SET(basepri_max, 0x80); note_masks();
  SET(basepri_max, 0x20); note_masks();
  SET(basepri_max, 0); note_masks();
  SET(basepri, 0); SET(basepri_max, 0x60); note_masks();
  note(GET(ipsr) | GET(epsr) | GET(iepsr));

  /* A loop that runs long enough to become native code. */
  unsigned masked = 0;
  for (int i = 0; i < 100; i++) {
    __asm volatile("cpsid i"); masked += GET(primask);
    __asm volatile("cpsie i"); masked += 1000 * GET(primask);
  }
  note(masked);

  unsigned main_sp, process_sp, other_sp;
  SET(psp, (char *)(stack + 512) - 5);
  note((char *)GET(psp) - (char *)stack);
  __asm volatile("mov %0, sp; msr control, %3; isb; mov %1, sp; mrs %2, msp; msr control, %4; isb"
                 : "=&r"(main_sp), "=&r"(process_sp), "=&r"(other_sp) : "r"(2), "r"(0));
  note(main_sp == other_sp && main_sp == GET(msp));
  note((char *)process_sp - (char *)stack);

  unsigned long long before, after;
  char name[64];
  void *enough[] = {name, (void *)7, (void *)sizeof name}, *too_short[] = {name, (void *)7, (void *)2};
  note(call(0x31, 0));
  note(call(0x30, &before) | call(0x30, &after));
  note(after > before);
  note(call(0x0d, enough));
  note(strlen(name) > 0);
  note(call(0x0d, too_short));
  for (unsigned i = 0; i < count; i++) printf("%u: %x\n", i, seen[i]);
  fflush(stdout);

  /* Without privilege, writes are ignored. qemu then serves no call unless it is told to. */
  __asm volatile("cpsid i");
  SET(control, 1); SET(control, 0); __asm volatile("cpsid f");
  printf("%x %x %x %x\n", GET(control), GET(primask), GET(faultmask), GET(msp));
  return 0;
}
