/* The parts of C's library that gcc turns into one another, and so must really do their work. A program's own
 * versions win over these. What they cannot do ends the run. The prefix rt_ keeps clear of a program's names. */
#include <stdarg.h>
#include <stddef.h>

#define WEAK __attribute__((weak))
typedef unsigned char byte;

/* These two are answered by the check. */
void attune_output(unsigned hash);
_Noreturn void attune_unsupported(void);

static void rt_move(byte *to, const byte *from, size_t n) {
    if (to < from)
        for (size_t i = 0; i < n; i++) to[i] = from[i];
    else
        while (n--) to[n] = from[n];
}

static void rt_set(byte *to, int c, size_t n) {
    while (n--) *to++ = c;
}

static size_t rt_length(const char *s, size_t most) {
    size_t n = 0;
    while (n < most && s[n]) n++;
    return n;
}

static int rt_compare(const byte *a, const byte *b, size_t n, int ends_at_zero) {
    for (; n; a++, b++, n--) {
        if (*a != *b) return *a - *b;
        if (ends_at_zero && !*a) break;
    }
    return 0;
}

static void *rt_find(const byte *s, int c, size_t n) {
    for (; n; s++, n--)
        if (*s == (byte)c) return (void *)s;
    return NULL;
}

static char *rt_copy_string(char *to, const char *from) {
    size_t n = rt_length(from, -1);
    rt_move((byte *)to, (const byte *)from, n + 1);
    return to + n;
}

WEAK void *memcpy(void *to, const void *from, size_t n) { rt_move(to, from, n); return to; }
WEAK void *memmove(void *to, const void *from, size_t n) { rt_move(to, from, n); return to; }
WEAK void *memset(void *to, int c, size_t n) { rt_set(to, c, n); return to; }
WEAK int memcmp(const void *a, const void *b, size_t n) { return rt_compare(a, b, n, 0); }
WEAK void *memchr(const void *s, int c, size_t n) { return rt_find(s, c, n); }
WEAK size_t strlen(const char *s) { return rt_length(s, -1); }
WEAK size_t strnlen(const char *s, size_t most) { return rt_length(s, most); }
WEAK int strcmp(const char *a, const char *b) { return rt_compare((const byte *)a, (const byte *)b, -1, 1); }
WEAK int strncmp(const char *a, const char *b, size_t n) { return rt_compare((const byte *)a, (const byte *)b, n, 1); }
WEAK char *strchr(const char *s, int c) { return rt_find((const byte *)s, c, rt_length(s, -1) + 1); }
WEAK char *stpcpy(char *to, const char *from) { return rt_copy_string(to, from); }
WEAK char *strcpy(char *to, const char *from) { rt_copy_string(to, from); return to; }
WEAK char *strcat(char *to, const char *from) { rt_copy_string(to + rt_length(to, -1), from); return to; }

WEAK char *strncpy(char *to, const char *from, size_t n) {
    rt_set((byte *)to, 0, n);
    rt_move((byte *)to, (const byte *)from, rt_length(from, n));
    return to;
}

static int rt_error;
WEAK int *__errno(void) { return &rt_error; }
WEAK int *__errno_location(void) { return &rt_error; }

/* The heap begins with the count of its used bytes, and each block with its size. Blocks are never used again. */
enum { HEADER = 16 };

static void *rt_allocate(size_t n) {
    size_t *used = (size_t *)HEAP;
    if (!*used) *used = HEADER;
    if (n > HEAP_SIZE - *used || HEAP_SIZE - *used - n < 2 * HEADER) attune_unsupported();
    byte *block = (byte *)HEAP + *used;
    *(size_t *)block = n;
    *used += (n / HEADER + 2) * HEADER;
    return block + HEADER;
}

/* gcc drops stores to what is then freed, so a block is wiped. The size of an input's object is not known. */
static void rt_release(byte *block) {
    if (!block) return;
    if ((size_t)block - HEAP >= HEAP_SIZE) attune_unsupported();
    rt_set(block, 0, *(size_t *)(block - HEADER));
}

WEAK void *malloc(size_t n) { return rt_allocate(n); }
WEAK void free(void *block) { rt_release(block); }

WEAK void *calloc(size_t count, size_t size) {
    size_t n;
    if (__builtin_mul_overflow(count, size, &n)) attune_unsupported();
    return rt_allocate(n);
}

WEAK void *realloc(void *old, size_t n) {
    byte *block = rt_allocate(n);
    if (old && (size_t)old - HEAP < HEAP_SIZE) {
        size_t before = *(size_t *)((byte *)old - HEADER);
        rt_move(block, old, before < n ? before : n);
    }
    rt_release(old);
    return block;
}

/* These are the forms of C++'s new and delete. */
#define NEW(name) WEAK void *name(size_t n) { return rt_allocate(n); }
#define DELETE(name) WEAK void name(void *block) { rt_release(block); }
NEW(_Znwm) NEW(_Znam) NEW(_Znwj) NEW(_Znaj)
DELETE(_ZdlPv) DELETE(_ZdaPv) DELETE(_ZdlPvm) DELETE(_ZdlPvj)

/* A sink takes text. It keeps what its buffer has room for, and a hash of all. */
struct sink {
    char *buffer;
    size_t room, count;
    unsigned hash;
};

static void rt_put(struct sink *s, const char *text, size_t n) {
    for (; n; text++, n--, s->count++) {
        if (s->count + 1 < s->room) s->buffer[s->count] = *text;
        s->hash = s->hash * 31 + (byte)*text;
    }
}

static void rt_pad(struct sink *s, const char *with, int n) {
    while (n-- > 0) rt_put(s, with, 1);
}

static int rt_finish(struct sink *s, int is_output) {
    if (s->room) s->buffer[s->count < s->room ? s->count : s->room - 1] = 0;
    if (is_output && s->count) attune_output(s->hash);
    return s->count;
}

static int rt_read_width(const char **format) {
    int n = 0;
    while ('0' <= **format && **format <= '9') n = 10 * n + *(*format)++ - '0';
    return n;
}

/* This writes an integer's digits before an end, and returns the first. */
static char *rt_digits_of(unsigned long long n, char conversion, char *end) {
    unsigned base = conversion == 'x' || conversion == 'X' ? 16 : 10;
    do *--end = (conversion == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[n % base];
    while (n /= base);
    return end;
}

/* This knows strings, characters and integers, with a width. */
static void rt_convert(struct sink *s, const char **format, va_list *arguments) {
    int is_left = **format == '-';
    *format += is_left;
    int has_zeros = **format == '0' && !is_left;
    int width = rt_read_width(format);
    int longs = 0;
    for (; **format == 'l' || **format == 'z'; ++*format) longs++;

    char digits[24], *end = digits + sizeof digits, conversion = *(*format)++;
    const char *text = end - 1;
    int is_negative = 0;
    if (conversion == 's') {
        text = va_arg(*arguments, char *);
        end = (char *)text + rt_length(text, -1);
    } else if (conversion == 'c' || conversion == '%') {
        end[-1] = conversion == '%' ? '%' : va_arg(*arguments, int);
    } else if (conversion == 'd' || conversion == 'i') {
        long long n = longs > 1 ? va_arg(*arguments, long long) : longs ? va_arg(*arguments, long) : va_arg(*arguments, int);
        is_negative = n < 0;
        text = rt_digits_of(is_negative ? -(unsigned long long)n : (unsigned long long)n, conversion, end);
    } else if (conversion == 'u' || conversion == 'x' || conversion == 'X') {
        unsigned long long n = longs > 1 ? va_arg(*arguments, unsigned long long)
            : longs ? va_arg(*arguments, unsigned long) : va_arg(*arguments, unsigned);
        text = rt_digits_of(n, conversion, end);
    } else {
        attune_unsupported();
    }
    int spare = width - is_negative - (end - text);
    rt_pad(s, " ", is_left || has_zeros ? 0 : spare);
    rt_put(s, "-", is_negative);
    rt_pad(s, "0", has_zeros ? spare : 0);
    rt_put(s, text, end - text);
    rt_pad(s, " ", is_left ? spare : 0);
}

static int rt_print(char *buffer, size_t room, int is_output, const char *format, va_list *arguments) {
    struct sink s = {buffer, room, 0, 0};
    while (*format) {
        if (*format++ == '%')
            rt_convert(&s, &format, arguments);
        else
            rt_put(&s, format - 1, 1);
    }
    return rt_finish(&s, is_output);
}

#define PRINT(buffer, room, is_output)                              \
    va_list arguments;                                              \
    va_start(arguments, format);                                    \
    int n = rt_print(buffer, room, is_output, format, &arguments);  \
    va_end(arguments);                                              \
    return n

WEAK int printf(const char *format, ...) { PRINT(NULL, 0, 1); }
WEAK int fprintf(void *file, const char *format, ...) { PRINT(NULL, 0, 1); }
WEAK int sprintf(char *to, const char *format, ...) { PRINT(to, -1, 0); }
WEAK int snprintf(char *to, size_t room, const char *format, ...) { PRINT(to, room, 0); }

static int rt_output(const char *text, size_t n, int ends_line) {
    struct sink s = {NULL, 0, 0, 0};
    rt_put(&s, text, n);
    rt_put(&s, "\n", ends_line);
    return rt_finish(&s, 1);
}

WEAK int puts(const char *text) { return rt_output(text, rt_length(text, -1), 1); }
WEAK int fputs(const char *text, void *file) { return rt_output(text, rt_length(text, -1), 0); }
WEAK size_t fwrite(const void *text, size_t size, size_t count, void *file) { rt_output(text, size * count, 0); return count; }
WEAK int putchar(int c) { rt_output(&(char){c}, 1, 0); return (byte)c; }
WEAK int fputc(int c, void *file) { rt_output(&(char){c}, 1, 0); return (byte)c; }
WEAK int putc(int c, void *file) { rt_output(&(char){c}, 1, 0); return (byte)c; }
