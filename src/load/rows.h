/* Reading one of the profile file's tables. */
#ifndef EMUPROF_LOAD_ROWS_H
#define EMUPROF_LOAD_ROWS_H

#include <jansson.h>

#include "base/error.h"
#include "file/schema.h"

/* Whether the table's columns are those that `table` describes. */
bool rows_fit(const json_t *value, const struct field *table, const struct others *others);

/*
 * Gives the records from malloc, with any text in them from malloc too. They are the caller's to
 * free even after an error.
 */
bool rows_read(const json_t *value, const struct field *table, struct others *others,
               void **records, size_t *count, struct error *error);

#endif
