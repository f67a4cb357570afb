#ifndef EMUPROF_NAMES_SHORTEN_H
#define EMUPROF_NAMES_SHORTEN_H

/*
 * A C++ or Rust name without its return type, parameters, template arguments and hash, from
 * malloc: "std::vector<…>::push_back". A C name stays as it is.
 */
char *names_shorten(const char *name);

#endif
