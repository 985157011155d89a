/* Replaces a file that several processes share. */
#ifndef KPAR_TUNER_REPLACE_H
#define KPAR_TUNER_REPLACE_H

#include "support/text.h"

/* Readers see the old file or the new one, whenever this process dies. Returns an errno value. */
int kpar_file_replace(const char *path, struct kpar_text *text);

/* The file itself is replaced, so the lock is on its folder. Without the lock (some file systems
 * have none, and another program may hold it) a writer can lose its records, but not harm the file.
 * So this cannot fail; unlocking takes whatever it returns. */
int kpar_folder_lock(const char *path);
void kpar_folder_unlock(int folder);

#endif
