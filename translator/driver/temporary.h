/* The files that must not outlive kparcc: temporary ones, and an output that is unfinished. */
#ifndef KPARCC_TEMPORARY_H
#define KPARCC_TEMPORARY_H

/* A path with this base name that nothing else uses. All such files go at exit. */
const char *temporary(const char *name);

/* Names an output to remove if kparcc ends before the next call; null names none. */
void set_unfinished(const char *path);
void remove_unfinished(void);

/* Removes the temporary files and the unfinished output. */
void clean_up(void);

#endif
