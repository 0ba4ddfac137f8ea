#include "node.h"

#include <string.h>

enum { MAX_WORDS = 12, MAX_NUMBER = 100000 };

static struct channel channels[CHANNELS];

struct reply {
    char *text;
    size_t used, room;
};

static void say(struct reply *r, const char *text)
{
    while (*text != '\0' && r->used < r->room)
        r->text[r->used++] = *text++;
}

static void say_number(struct reply *r, const char *label, int32_t number)
{
    char digits[12];
    char *first = digits + sizeof digits - 1;
    int32_t rest = number < 0 ? -number : number;
    *first = '\0';
    do
        *--first = (char)('0' + rest % 10);
    while ((rest /= 10) != 0);
    if (number < 0)
        *--first = '-';
    say(r, label);
    say(r, first);
}

static int split(char *line, char **words)
{
    int count = 0;
    for (;;) {
        while (*line == ' ' || *line == '\t')
            *line++ = '\0';
        if (*line == '\0')
            return count;
        if (count == MAX_WORDS)
            return -1;
        words[count++] = line;
        while (*line != '\0' && *line != ' ' && *line != '\t')
            line++;
    }
}

/* Reads decimal, or hexadecimal after 0x. */
static int parse_number(const char *word, int32_t *number)
{
    int negative = *word == '-', base = 10;
    word += negative;
    if (word[0] == '0' && word[1] == 'x') {
        base = 16;
        word += 2;
    }
    if (*word == '\0')
        return 0;
    for (*number = 0; *word != '\0'; word++) {
        int digit = base;
        if (*word >= '0' && *word <= '9')
            digit = *word - '0';
        else if (*word >= 'a' && *word <= 'f')
            digit = *word - 'a' + 10;
        if (digit >= base || (*number = *number * base + digit) > MAX_NUMBER)
            return 0;
    }
    if (negative)
        *number = -*number;
    return 1;
}

static const char *set(struct channel *c, const char *name, int32_t value)
{
    if (strcmp(name, "gain") == 0) {
        if (value <= 0 || value > 4096)
            return "gain out of range";
        c->gain = value;
    } else if (strcmp(name, "offset") == 0) {
        c->offset = value;
    } else if (strcmp(name, "low") == 0) {
        if (value >= c->high)
            return "limits cross";
        c->low = value;
    } else if (strcmp(name, "high") == 0) {
        if (value <= c->low)
            return "limits cross";
        c->high = value;
    } else {
        return "no such setting";
    }
    return NULL;
}

static const char *feed(struct channel *c, char **words, int count, struct reply *r)
{
    for (int i = 0; i < count; i++) {
        int32_t raw, filtered;
        if (!parse_number(words[i], &raw))
            return "bad number";
        if (!channel_sample(c, raw, &filtered))
            return "log full";
        say_number(r, " ", filtered);
        if (c->alarm != ALARM_NONE)
            say(r, c->alarm == ALARM_HIGH ? "^" : "v");
    }
    return NULL;
}

/* Returns what went wrong, or NULL. */
static const char *dispatch(char **words, int count, struct reply *r)
{
    int32_t number;
    struct channel *c;
    if (count < 2)
        return count < 0 ? "too many words" : "too few words";
    if (!parse_number(words[1], &number) || number < 0 || number >= CHANNELS)
        return "no such channel";
    c = &channels[number];

    if (strcmp(words[0], "feed") == 0)
        return feed(c, words + 2, count - 2, r);
    if (strcmp(words[0], "set") == 0)
        return count == 4 && parse_number(words[3], &number) ? set(c, words[2], number) : "bad number";
    if (strcmp(words[0], "reset") == 0) {
        channel_reset(c);
    } else if (strcmp(words[0], "stats") == 0) {
        struct summary s = channel_summary(c);
        say_number(r, " n=", s.count);
        say_number(r, " min=", s.least);
        say_number(r, " max=", s.most);
        say_number(r, " mean=", s.mean);
        say_number(r, " sd=", s.deviation);
    } else if (strcmp(words[0], "dump") == 0) {
        int32_t values[LOG_BYTES];
        int logged = channel_history(c, values, LOG_BYTES);
        for (int i = 0; i < logged; i++)
            say_number(r, " ", values[i]);
    } else {
        return "no such command";
    }
    return NULL;
}

void shell_start(void)
{
    for (int i = 0; i < CHANNELS; i++)
        channel_reset(&channels[i]);
}

size_t shell_execute(char *line, char *reply, size_t room)
{
    char *words[MAX_WORDS];
    struct reply r = {reply, 0, room};
    const char *fault;
    say(&r, "ok");
    fault = dispatch(words, split(line, words), &r);
    if (fault != NULL) {
        r.used = 0;
        say(&r, "error: ");
        say(&r, fault);
    }
    return r.used;
}
