/* One spelling for each source file, on whatever system it was compiled. */
#ifndef EMUPROF_IMAGE_SOURCE_PATH_H
#define EMUPROF_IMAGE_SOURCE_PATH_H

/*
 * The path as seen from `folder`, which may be NULL, with forward slashes and with "." and ".."
 * worked out. It is from malloc, or NULL without memory.
 */
char *source_path_join(const char *folder, const char *path);

#endif
