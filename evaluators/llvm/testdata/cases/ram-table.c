/* The function runs while flash is off, so it must read no constant from there. */
__attribute__((section(".ramfunc"), noinline)) void set_timing(int *timing) {
  timing[0] = 3;
  timing[1] = 17;
  timing[2] = 5;
  timing[3] = 11;
}
