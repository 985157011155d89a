/* Tuning contexts. */
#ifndef KPAR_TOOLS_CONTEXTS_H
#define KPAR_TOOLS_CONTEXTS_H

#include <kpar.h>

/* What kpar_context_begin and its relatives do once the runtime has started. Errors name `caller`.
 */
size_t kpar_tuning_begin(void);
void kpar_tuning_set_inputs(const char *caller, size_t context, size_t n, const kpar_value *values);
void kpar_tuning_request(const char *caller, size_t context, size_t n, kpar_value *values);
void kpar_tuning_goal(const char *caller, size_t context, size_t id, kpar_goal goal);

/* Ends the open contexts of every thread. Needs the tools' lock. */
void kpar_contexts_close(void);

#endif
