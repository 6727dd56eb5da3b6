/* What the server and its clients agree on: the address, the limits, and how a server proves which one it is. */
#pragma once

#include "schema/value.h"

#define SERVICE_DEFAULT_ADDRESS "127.0.0.1:8750"
#define SERVICE_API "/api/v1"
#define SERVICE_TOKEN_VARIABLE "MFMASIM_TOKEN"

#define REQUEST_BYTES_MAX (1 * MIB)
#define WORKLOAD_BYTES_MAX (16 * MIB)
#define REPORT_BYTES_MAX (64 * MIB)
#define BLOB_BYTES_MAX (256 * MIB)

enum { PAGE_ITEMS_MAX = 10000, NAME_CHARACTERS_MAX = 200 };

/* 192 random bits, in hex. Free with g_free. */
char *service_new_secret(void);

/* A token goes in a header, so it must be printable ASCII without spaces. */
bool service_check_token(const char *token, struct error *err);

/* A copy of the token in the environment. Leaves *token alone if there is none. */
bool service_given_token(char **token, struct error *err);

/* What a server that holds `secret` answers to a challenge. The proof names the address at which the server was
 * reached, so that whoever listens elsewhere cannot pass it on as their own. Free with g_free. */
char *service_proof(const char *secret, const char *challenge, const char *ip, unsigned port);

/* An error's HTTP status, and the kind of error that a status stands for. */
unsigned service_status(enum error_code code);
enum error_code service_error_code(unsigned status);

/* A copy with a space for each control character, fit for a terminal or one line of a file. Free with g_free. */
char *service_printable(const char *text);

/* Writes a line with the time to standard error. */
void service_log(const char *format, ...) __attribute__((format(printf, 1, 2)));
