/* erase must run from RAM, so its code must not move into its caller. */
#define FLASH ((volatile unsigned *)0x40022000)
__attribute__((section(".ramfunc"))) void erase(unsigned page) {
  FLASH[0] = page;
  FLASH[1] = 2;
  while (FLASH[2] & 1) {}
  FLASH[1] = 0;
  while (FLASH[2] & 4) FLASH[4] = page;
  FLASH[5] = page >> 3;
  FLASH[3] = page + 1;
}
void update(unsigned page, int n) { erase(page + n); erase(page * n); }
