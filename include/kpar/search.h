/* What the code for a search calls. Not for users. translator/rewrite/searches.c repeats the
 * declaration, since it writes into text that is preprocessed already. */
#ifndef KPAR_SEARCH_H
#define KPAR_SEARCH_H

/* Whether all the bytes lie in one object, or in the live part of this thread's stack. */
int kpar_is_readable(const void *first, unsigned long bytes);

#endif
