/* Paths and whole files. */
#ifndef KPARCC_FILES_H
#define KPARCC_FILES_H

#include "base.h"

const char *base_name(const char *path);
/* From the last dot of the base name on, or empty. */
const char *suffix_of(const char *path);
const char *without_suffix(const char *path);
const char *stem_of(const char *path);

/* False if nvcc would misread it: that splits at commas, and runs its steps through a shell. */
bool is_plain_path(const char *path);

bool is_regular_file(const char *path);
bool is_pipe(const char *path);
/* As the shell would find it; null if there is none. */
const char *find_program(const char *name);

/* For reading. Returns -1 unless `path` is a readable regular file. */
int open_regular_file(const char *path);
/* Appends until the end of the file, an error or a signal. Returns whether it reached the end. */
bool read_descriptor(int descriptor, Text *text);
/* Replaces `text`, reusing its memory. Returns false if open_regular_file or the reading fails. */
bool read_file(const char *path, Text *text);
void write_file(const char *path, Text text);
void make_folders(const char *path);

#endif
