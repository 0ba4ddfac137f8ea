// Printing, and a reader of commands such as "limit -20 0x50".
#include "board.h"
#include <stdarg.h>

enum { WRITE_CHARACTER = 0x03, MAX_ARGUMENTS = 4 };

extern const struct command commands_start[], commands_end[];

static void put(char c) { semihost(WRITE_CHARACTER, &c); }

static void put_number(uint32_t value, uint32_t base, int width) {
    char digits[10];
    int count = 0;
    do {
        uint32_t digit;
        value = divide(value, base, &digit);
        digits[count++] = digit < 10 ? '0' + digit : 'a' + digit - 10;
    } while (value != 0);
    for (; width > count; width--)
        put('0');
    while (count > 0)
        put(digits[--count]);
}

// It knows %s, %d, and %x with a width of one digit.
void print(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        if (*format != '%') {
            put(*format);
            continue;
        }
        int width = 0;
        if (format[1] >= '1' && format[1] <= '8')
            width = *++format - '0';
        format++;
        if (*format == 's') {
            for (const char *text = va_arg(arguments, const char *); *text; text++)
                put(*text);
        } else if (*format == 'x') {
            put_number(va_arg(arguments, unsigned), 16, width);
        } else {
            int value = va_arg(arguments, int);
            if (value < 0)
                put('-');
            put_number(value < 0 ? -(uint32_t)value : (uint32_t)value, 10, width);
        }
    }
    va_end(arguments);
}

static int digit_of(char c) {
    if (c >= '0' && c <= '9')
        return c - '0';
    if (c >= 'a' && c <= 'f')
        return c - 'a' + 10;
    return 16;
}

// It returns the text after the number, or NULL if there is no number.
static const char *read_number(const char *text, int32_t *number) {
    bool is_negative = *text == '-';
    int base = 10;
    text += is_negative;
    if (text[0] == '0' && text[1] == 'x') {
        base = 16;
        text += 2;
    }
    if (digit_of(*text) >= base)
        return NULL;
    for (*number = 0; digit_of(*text) < base; text++)
        *number = *number * base + digit_of(*text);
    if (is_negative)
        *number = -*number;
    return text;
}

// It returns the rest of the line, or NULL if the line begins with another word.
static const char *after_word(const char *line, const char *word) {
    for (; *word; word++, line++)
        if (*line != *word)
            return NULL;
    return *line == ' ' || *line == 0 ? line : NULL;
}

void interpret(const char *line) {
    print("> %s\n", line);
    for (const struct command *c = commands_start; c < commands_end; c++) {
        const char *rest = after_word(line, c->name);
        if (!rest)
            continue;
        int32_t arguments[MAX_ARGUMENTS];
        int count = 0;
        while (rest && *rest == ' ' && count < MAX_ARGUMENTS)
            rest = read_number(rest + 1, &arguments[count++]);
        if (rest && *rest == 0)
            c->run(arguments, count);
        else
            print("bad arguments\n");
        return;
    }
    print("no such command\n");
}

COMMAND(help) {
    for (const struct command *c = commands_start; c < commands_end; c++)
        print("%s%s", c->name, c + 1 < commands_end ? " " : "\n");
}
