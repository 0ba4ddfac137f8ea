/* These run from RAM, and have much code in common. */
#pragma clang section text=".ramfunc"
#define FLASH ((volatile unsigned *)0x40022000)
#define COMMAND(name, code) \
  void name(unsigned a) { \
    FLASH[1] = 0x45670123; FLASH[1] = 0xcdef89ab; FLASH[4] = a; FLASH[5] = a >> 8; FLASH[6] = a >> 16; \
    FLASH[3] = code; \
  }
COMMAND(erase, 2)
COMMAND(program, 1)
COMMAND(protect, 16)
COMMAND(verify, 64)
