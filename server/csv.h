/* CSV in which numbers read back exactly, and text stays text in a spreadsheet. */
#pragma once

#include "schema/json.h"

/* Appends the members of an object or array as one line. Null is an empty field, and a list's strings are joined. */
void csv_append_line(GString *out, const cJSON *values);
