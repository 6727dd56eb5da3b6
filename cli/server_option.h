/* The option of every command that talks to a server. */
#pragma once

#include "schema/service/protocol.h"

#define SERVER_OPTION_ENTRY(url)                                                                                       \
    {"server",                                                                                                         \
     0,                                                                                                                \
     0,                                                                                                                \
     G_OPTION_ARG_FILENAME,                                                                                            \
     (void *)(url),                                                                                                    \
     "The server (default: $MFMASIM_SERVER, or http://" SERVICE_DEFAULT_ADDRESS ")",                                   \
     "URL"}
