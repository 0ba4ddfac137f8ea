/* Sends each line of a script to the node over a simulated serial link. A line
 * that begins with '!' has a bit flipped on the way; with '?', it is cut off. */
#include "node.h"

#include <stdio.h>
#include <string.h>

static struct deframer link_end;
static unsigned totals[FRAME_ABORTED + 1];

static void answer(void)
{
    char line[FRAME_MAX + 1], reply[FRAME_MAX];
    size_t length;
    memcpy(line, link_end.payload, link_end.length);
    line[link_end.length] = '\0';
    length = shell_execute(line, reply, sizeof reply);
    printf("< %.*s\n", (int)length, reply);
}

static void receive(const uint8_t *wire, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        enum frame_event event = frame_feed(&link_end, wire[i]);
        totals[event]++;
        switch (event) {
        case FRAME_MORE:
            break;
        case FRAME_READY:
            answer();
            break;
        case FRAME_BAD_CRC:
            puts("< (bad checksum)");
            break;
        case FRAME_TOO_LONG:
            puts("< (too long)");
            break;
        case FRAME_ABORTED:
            puts("< (aborted)");
            break;
        }
    }
}

static void send(const char *line)
{
    uint8_t wire[160];
    int damage = line[0] == '!' || line[0] == '?' ? *line++ : 0;
    size_t length = frame_encode((const uint8_t *)line, strlen(line), wire, sizeof wire);
    printf("> %s\n", line);
    if (length == 0) {
        puts("  (not sent)");
        return;
    }
    if (damage == '!')
        wire[length / 2] ^= 1;
    if (damage == '?')
        wire[length - 2] = 0x7d;
    receive(wire, length);
}

int main(int argc, char **argv)
{
    char line[256];
    FILE *script = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (script == NULL) {
        fputs("usage: node SCRIPT\n", stderr);
        return 2;
    }
    shell_start();
    while (fgets(line, sizeof line, script) != NULL) {
        line[strcspn(line, "\r\n")] = '\0';
        if (line[0] != '\0' && line[0] != '#')
            send(line);
    }
    printf("%u frames, %u lost\n", totals[FRAME_READY],
           totals[FRAME_BAD_CRC] + totals[FRAME_TOO_LONG] + totals[FRAME_ABORTED]);
    return fclose(script) != 0;
}
