/* A TCP listener on a free port of the loopback interface, and connections to it. */
#ifndef LOOPBACK_H
#define LOOPBACK_H

#include <netinet/in.h>
#include <sys/socket.h>

#include "../probe.h"

static inline int listen_on_loopback(void)
{
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(bind(listener, (struct sockaddr *)&address, sizeof address) == 0);
    CHECK(listen(listener, 1) == 0);
    return listener;
}

static inline int connect_to(int listener)
{
    struct sockaddr address;
    socklen_t size = sizeof address;
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(getsockname(listener, &address, &size) == 0);
    CHECK(connect(connection, &address, size) == 0);
    return connection;
}

#endif
