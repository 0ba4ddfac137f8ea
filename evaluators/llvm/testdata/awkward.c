/* Much of what makes a function hard to take out of its file and put back. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__asm__(".macro nothing\n.endm");

struct node { struct node *next; const char *name; int (*act)(int); };

static _Thread_local int calls;
int tentative;
__attribute__((weak)) const int replaceable = 3;
__attribute__((used)) static const char stamp[] = "@main %struct.node #0 !0 ; blockaddress(@run, \"quoted\" \\";
static char str[8] = "own";

static int twice(int x) { calls++; return 2 * x; }
static int unused(int x) { return x + puts("never"); }
int renamed(int x) __asm__("odd$name");
int renamed(int x) { return x * x + replaceable; }
int other_name(int x) __attribute__((alias("odd$name")));
__attribute__((weak)) int fallback(int x) { return x - 1; }
__attribute__((optnone, noinline)) int untouched(int x) { int y = x + 1; return y - 1; }
__attribute__((always_inline)) inline int only_inline(int x) { return x ^ 5; }
__attribute__((constructor)) static void early(void) { tentative = 7; }

static struct node ring[2] = {{&ring[1], "twice", twice}, {&ring[0], "renamed", renamed}};

int run(const unsigned char *program)
{
    static void *const labels[] = {&&stop, &&add, &&dup};
    int value = 1;
    goto *labels[*program++];
add:
    value += 3;
    goto *labels[*program++];
dup:
    value = twice(value);
    goto *labels[*program++];
stop:
    return value;
}

const char *season(int month)
{
    switch (month) {
    case 0: return "winter";
    case 1: return "spring";
    case 2: return "summer";
    case 3: return "autumn";
    case 4: return "monsoon";
    default: printf("no such season\n"); return "";
    }
}

double total(int count, ...)
{
    va_list list;
    double sum = 0.25;
    va_start(list, count);
    while (count-- > 0)
        sum += 1.5 * va_arg(list, double);
    va_end(list);
    __asm__ volatile("nothing");
    return sum;
}

static void copy(char *restrict to, const char *restrict from, size_t length)
{
    for (size_t i = 0; i < length; i++)
        to[i] = from[i];
}

int main(int argc, char **argv)
{
    const struct node *n = ring;
    printf("hello from %s\n", argv[0]);
    printf("hello\n");
    for (int i = 0; i < 6; i++, n = n->next)
        printf("%s %d %s\n", n->name, n->act(i + argc), season(i));
    copy(str, "copied", strlen("copied"));
    printf("%d %d %g %s\n", run((const unsigned char *)"\1\2\1"), calls, total(2, 1.0, 2.0), str);
    return other_name(tentative) + fallback(1) + untouched(2) + only_inline(argc) != 58;
}
