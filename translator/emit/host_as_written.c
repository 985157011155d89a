/* See host_as_written.h. */
#include "host_as_written.h"

/* The site that puts the loop's copy in place of a mention; null if there is none. */
static struct site *site_of(const struct host *host, const struct node *mention) {
  EACH (site, host->unit->sites)
    if (site->kind == SITE_TEXT && site->range.begin == mention->range.begin &&
        site->range.end == mention->range.end)
      return site;
  return NULL;
}

/* Each mention gets its own text back, or else the name of the kernel's partial result. */
static void name_target(struct host *host, const struct nest *nest, const struct target *target,
                        bool as_written) {
  EACH (mention, target->mentions) {
    struct site *site = (*mention)->first_word ? NULL : site_of(host, *mention);
    if (site && map_get(&kernel_of(nest)->partials, *mention))
      site->text = as_written ? target->host.lvalue
                              : format((*mention)->is_implicit ? "(&%s)" : "%s", target->name);
    else if (site)
      host->open[site - host->unit->sites.items] = as_written;
  }
}

void host_as_written(struct host *host, const struct site *loop) {
  const bool repeating = host->repeating;
  host->repeating = true;
  EACH (target, loop->nest->targets) name_target(host, loop->nest, target, true);
  host_copy(host, loop->statement);
  EACH (target, loop->nest->targets) name_target(host, loop->nest, target, false);
  host->repeating = repeating;
}
