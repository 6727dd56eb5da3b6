/* The tables of a routing that fill buffers. A plan only names them: they are made when first read. */
#pragma once

#include "schema/routing.h"
#include "schema/scalar.h"

enum routing_table { ROUTING_LOGITS, ROUTING_CHOICES, ROUTING_ROWS, ROUTING_TOKENS, ROUTING_TILES, ROUTING_TABLES };

/* In elements. */
uint64_t routing_table_length(const struct routing *routing, enum routing_table table);

/* Gives `count` elements from the `first`, and zeros past the table's end. Logits have a float type of at most four
 * bytes, and the others an integer type of four. */
void routing_table_read(const struct routing_spec *spec, enum routing_table table, enum scalar_type type,
                        uint64_t first, uint64_t count, uint8_t *elements);
