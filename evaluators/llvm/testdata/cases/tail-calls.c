/* Ten million turns fit the stack only while each call is a jump. */
#include <stdio.h>
int odd(unsigned n);
__attribute__((noinline)) int even(unsigned n) { if (n == 0) return putchar('e'); return odd(n - 1); }
__attribute__((noinline)) int odd(unsigned n) { if (n == 0) return putchar('o'); return even(n - 1); }
int main(int argc, char **argv) { return even(10000000u * argc) != 'e'; }
