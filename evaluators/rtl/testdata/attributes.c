/* Attributes in the places that gcc takes them. */
#include <stddef.h>
#include <stdio.h>

#define A(...) __attribute__((__VA_ARGS__))
#define SMALL(name, ...) typedef enum A(__packed__) { __VA_ARGS__ } name
#define SHOW(x) printf("%s: %d\n", #x, (int)(x))
#define TEXT(x) #x

typedef enum __attribute__((packed)) mode { OFF, ON } mode;
enum wide { WIDE = 300 } A(unused, packed);
SMALL(sign, LOW = -1, HIGH = 127);
SMALL(both, BELOW = -1, ABOVE = sizeof(mode) * 128);
SMALL(full, FULL = 0xffffffff);
enum A(unused) plain { PLAIN A(deprecated) = 1 << 20 };
enum A(unused) plain plain;

struct modes { char c; mode m; enum wide w; sign s[3]; };
struct members { char c; int i A(packed), j; char d; };
struct bits { char c; int i : 3 A(packed), j : 30 A(packed); };
struct most { char c; } A(aligned);
#pragma pack(push, 2)
struct halves { char c; int i; };
#pragma pack(pop)
struct words { char c; int i; };

int *const A(unused) volatile *A(unused) pointer A(, unused, );

static int first(int a[A(unused) 3]) {
here: A(unused) return a[0];
}

int main(void) {
  struct modes all = {1, ON, WIDE, {LOW, HIGH}};
  SHOW(sizeof(mode)); SHOW(sizeof(enum wide)); SHOW(sizeof(sign)); SHOW(sizeof(both)); SHOW(sizeof(full));
  SHOW(sizeof plain); SHOW(sizeof ON); SHOW(-ON < 0);
  SHOW(sizeof all); SHOW(all.m + all.w + all.s[0]); SHOW((mode)257);
  SHOW(sizeof(struct members)); SHOW(offsetof(struct members, i)); SHOW(offsetof(struct members, j));
  SHOW(sizeof(struct bits)); SHOW(sizeof(struct most)); SHOW(sizeof(struct halves)); SHOW(sizeof(struct words));
  SHOW(sizeof(A(unused) int)); SHOW(first((int[3]){7})); SHOW(__LINE__);
  puts(TEXT(one;
            two));
  return 0;
}
