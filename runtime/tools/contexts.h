/* Tuning contexts. */
#ifndef KPAR_TOOLS_CONTEXTS_H
#define KPAR_TOOLS_CONTEXTS_H

/* Ends the open contexts of every thread. Needs the tools' lock. */
void kpar_contexts_close(void);

#endif
