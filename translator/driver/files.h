/* Paths, whole files, and the files that must not outlive kparcc. */
#ifndef KPARCC_FILES_H
#define KPARCC_FILES_H

#include "base.h"

const char *base_name(const char *path);
/* From the last dot of the base name on, or empty. */
const char *suffix_of(const char *path);
const char *without_suffix(const char *path);
const char *stem_of(const char *path);

bool is_regular_file(const char *path);
/* As the shell would find it; null if there is none. */
const char *find_program(const char *name);

/* Appends until the end of the file, an error or a signal. Returns whether it reached the end. */
bool read_descriptor(int descriptor, Text *text);
/* Replaces `text`, reusing its memory. Returns false unless `path` is a readable regular file. */
bool read_file(const char *path, Text *text);
void write_file(const char *path, Text text);
void make_folders(const char *path);

/* A path with this base name that nothing else uses. All such files go at exit. */
const char *temporary(const char *name);

/* Names an output to remove if kparcc ends before the next call; null names none. */
void set_unfinished(const char *path);
void remove_unfinished(void);

/* Removes the temporary files and the unfinished output. */
void clean_up(void);

#endif
