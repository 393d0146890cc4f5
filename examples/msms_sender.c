/* Bends the left elbow to 90 degrees and raises the right arm, with binary Feature Commands.
 *
 *     myostage live msms://127.0.0.1:11114
 *     gcc msms_sender.c -o msms_sender       (MinGW: add -lws2_32. Visual C: cl msms_sender.c)
 *     ./msms_sender [ADDRESS [PORT]]
 */
#define _POSIX_C_SOURCE 200112L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#ifdef _MSC_VER
#pragma comment(lib, "ws2_32.lib")
#endif
static void wait_ms(int ms) { Sleep(ms); }
#else
#include <arpa/inet.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>
typedef int SOCKET;
#define INVALID_SOCKET (-1)
#define closesocket close
static void wait_ms(int ms) {
    struct timespec pause = {0, ms * 1000000L};
    nanosleep(&pause, NULL);
}
#endif

#define DEGREE 0.017453292519943295
#define FRAMES 50

typedef struct {
    unsigned char bytes[1 + 255 * 30]; /* the count, and as many of the longest record as it allows */
    int length;
} Packet;

/* Byte by byte, so that neither this computer's byte order nor its padding matters. */
static void put(Packet *packet, uint32_t value, int size) {
    while (size--) packet->bytes[packet->length++] = (unsigned char)(value >> 8 * size);
}

static void add_joint(Packet *packet, int component, int count, const float *values) {
    int k;
    packet->bytes[0]++;
    put(packet, ' ', 1);
    put(packet, 'J', 1);
    put(packet, (uint32_t)component, 2);
    put(packet, (uint32_t)count, 2);
    for (k = 0; k < count; k++) {
        uint32_t bits;
        memcpy(&bits, &values[k], 4);
        put(packet, bits, 4);
    }
}

int main(int argc, char **argv) {
    struct sockaddr_in stage;
    SOCKET udp;
    int frame;
#ifdef _WIN32
    WSADATA winsock;
    if (WSAStartup(MAKEWORD(2, 2), &winsock)) return 1;
#endif
    memset(&stage, 0, sizeof stage);
    stage.sin_family = AF_INET;
    stage.sin_port = htons((unsigned short)(argc > 2 ? atoi(argv[2]) : 11114));
    if (inet_pton(AF_INET, argc > 1 ? argv[1] : "127.0.0.1", &stage.sin_addr) != 1) {
        fprintf(stderr, "Give the stage's address as numbers, such as 127.0.0.1.\n");
        return 2;
    }
    if ((udp = socket(AF_INET, SOCK_DGRAM, 0)) == INVALID_SOCKET) {
        fprintf(stderr, "A socket could not be opened.\n");
        return 1;
    }
    for (frame = 1; frame <= FRAMES; frame++) {
        double share = (double)frame / FRAMES;
        float elbow[1], shoulder[3] = {0, 0, 0}; /* adduction, flexion, rotation */
        Packet packet = {{0}, 1};
        elbow[0] = (float)(90 * DEGREE * share);
        shoulder[1] = (float)(60 * DEGREE * share);
        add_joint(&packet, 42, 1, elbow); /* myostage model info lists the numbers */
        add_joint(&packet, 144, 3, shoulder);
        if (sendto(udp, (const char *)packet.bytes, packet.length, 0, (struct sockaddr *)&stage,
                   sizeof stage) < 0) {
            fprintf(stderr, "The packet could not be sent.\n");
            return 1;
        }
        wait_ms(20);
    }
    closesocket(udp);
    return 0;
}
