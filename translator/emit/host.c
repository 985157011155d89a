/* Copies the preprocessed file to the host output, replacing its sites. */
#include "host.h"
#include "emit.h"

#include <stdlib.h>
#include <string.h>

static void mark(struct host *host, const struct line *line, bool system) {
  if (host->out.length && host->out.data[host->out.length - 1] != '\n') text_add(&host->out, "\n");
  text_add(&host->out, "# %u %s%s\n", line->number, quoted(line->file), system ? " 3" : "");
}

/* Each line gets a marker, or it would count as a line of the user's loop in a debugger. */
void host_add(struct host *host, const char *format, ...) {
  struct text lines = {0};
  va_list arguments;
  va_start(arguments, format);
  text_add_list(&lines, format, arguments);
  va_end(arguments);
  for (const char *at = lines.data; *at; at += *at == '\n') {
    size_t length = strcspn(at, "\n");
    mark(host, host->anchor, true);
    text_append(&host->out, at, length);
    text_add(&host->out, "\n");
    at += length;
  }
  free(lines.data);
}

/* Puts the output back at a line and column of the user's. */
static void resume(struct host *host, size_t offset) {
  const struct line *line = source_line(&host->unit->source, offset);
  mark(host, line, line->system || host->repeating);
  /* A line that macros made very long may hold many sites, and its columns mean nothing. */
  size_t column = offset - line->range.begin;
  if (line->kind == LINE_CODE && column < 200) text_add(&host->out, "%*s", (int)column, "");
}

static void copy_plain(struct host *host, struct range range) {
  const struct source *source = &host->unit->source;
  for (const struct line *line = source_line(source, range.begin); range.begin < range.end;
       line++) {
    size_t end = line->range.end < range.end ? line->range.end : range.end;
    bool restated = line->kind == LINE_MARKER && (host->repeating || (line->nests && host->depth));
    if (restated)
      mark(host, line + 1, line[1].system || host->repeating);
    else if (!line->dropped)
      text_append(&host->out, source->text + range.begin, end - range.begin);
    if (end < range.end && !restated) text_add(&host->out, "\n");
    range.begin = end + 1;
  }
}

static bool counts(const struct host *host, const struct site *site) {
  return host->watching || (site->kind != SITE_PROBE && site->kind != SITE_WATCHED_TEXT);
}

/* The outermost site that comes first in the range, or null. */
static const struct site *first_site(const struct host *host, struct range range, size_t after) {
  const struct site *sites = host->unit->sites.items;
  size_t low = after, high = host->unit->sites.count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (sites[middle].range.begin < range.begin)
      low = middle + 1;
    else
      high = middle;
  }
  for (; low < host->unit->sites.count && sites[low].range.begin < range.end; low++)
    if (!host->open[low] && sites[low].range.end <= range.end && counts(host, &sites[low]))
      return &sites[low];
  return NULL;
}

static size_t site_number(const struct host *host, const struct site *site) {
  return (size_t)(site - host->unit->sites.items);
}

static const char *pool_initialiser(const struct site *site) {
  const char *block = format("kpar_buffer_fit(&kpar_buffers[%u], sizeof *%s, %zu, %s)",
                             site->buffer, site->text, site->alignment, quoted(site->text));
  if (site->zeroed) block = format("__builtin_memset(%s, 0, sizeof *%s)", block, site->text);
  return format(" = (__typeof__(%s))%s", site->text, block);
}

/* The test for dependences may want to know where a loop's bound lies. */
static const char *load_at_launch(const struct host *host, const struct site *site,
                                  const char *lvalue) {
  const struct launch_test *test = host->kernel->test;
  const char *at = format("kpar_load%zu", site_number(host, site));
  size_t value =
      test ? (size_t)map_get2(&test->bounds, (void *)site->range.begin, (void *)site->range.end)
           : 0;
  return format(
      "__extension__({ __auto_type %s = &(%s); %s*(__typeof__(%s))kpar_readable(%s, sizeof "
      "*%s); })",
      at, lvalue, value ? format("kpar_tested[%zu] = (long)%s; ", value - 1, at) : "", at, at, at);
}

static bool is_text(const struct site *site) {
  return site->kind == SITE_TEXT || site->kind == SITE_WATCHED_TEXT;
}

static const char *inline_site(struct host *host, const struct site *site) {
  if (site->kind == SITE_POOL) return pool_initialiser(site);
  if (is_text(site)) return site->text;
  host->open[site_number(host, site)] = true;
  const char *lvalue =
      site->probe ? host_probe(host, site->probe) : host_expression(host, site->range);
  host->open[site_number(host, site)] = false;
  if (site->probe) return lvalue;
  if (site->kind == SITE_NOTE_NAN)
    return format("__extension__({ __auto_type kpar_operand = (%s); %s |= kpar_operand != "
                  "kpar_operand; kpar_operand; })",
                  lvalue, site->text);
  return site->kind == SITE_LOAD ? load_at_launch(host, site, lvalue) : lvalue;
}

const char *host_expression(struct host *host, struct range range) {
  struct text text = {0};
  const struct source *source = &host->unit->source;
  size_t after = 0;
  for (const struct site *site; (site = first_site(host, range, after)) != NULL;) {
    text_add(&text, "%s", source_code(source, (struct range){range.begin, site->range.begin}));
    text_add(&text, "%s", inline_site(host, site));
    range.begin = site->range.end;
    after = site_number(host, site) + 1;
  }
  text_add(&text, "%s", source_code(source, range));
  return text.data;
}

/* A site's text is copied in pieces, twice or not at all, so the compiler hears of the files that
 * it enters and leaves afterwards. */
static void replay_includes(struct host *host, struct range range) {
  const struct source *source = &host->unit->source;
  const struct line *last = source_line(source, range.end);
  for (const struct line *line = source_line(source, range.begin); line < last; line++) {
    if (!line->nests) continue;
    mark(host, line, line->system);
    copy_plain(host, line->range);
  }
}

static void statement_site(struct host *host, const struct site *site) {
  const struct line *outer = host->anchor;
  host->anchor = source_line(&host->unit->source, site->range.begin);
  host->open[site_number(host, site)] = true;
  host->depth++;
  switch (site->kind) {
  case SITE_KERNEL: host_kernel(host, site); break;
  case SITE_INNER_LOOP: host_inner_loop(host, site); break;
  case SITE_ATOMIC: host_atomic(host, &site->atomic); break;
  case SITE_HINTS: host_hints(host, site); break;
  case SITE_DATA: host_data(host, site); break;
  case SITE_WATCHED_CODE: host_watched_code(host, site); break;
  case SITE_CLONE: host_clone(host, site); break;
  case SITE_FINAL:
    host_add(host, "{ if (kpar_final) {");
    host_copy(host, site->statement);
    host_add(host, "} }");
    break;
  default: host_add(host, "%s", inline_site(host, site));
  }
  host->open[site_number(host, site)] = false;
  host->anchor = outer;
  if (!--host->depth) replay_includes(host, site->range);
}

static void copy_from_here(struct host *host, struct range range) {
  size_t after = 0;
  for (const struct site *site; (site = first_site(host, range, after)) != NULL;) {
    after = site_number(host, site) + 1;
    if (site->kind == SITE_LOAD) continue;
    copy_plain(host, (struct range){range.begin, site->range.begin});
    const struct line *line = source_line(&host->unit->source, site->range.begin);
    if (is_text(site) && site->range.end <= line->range.end) {
      text_add(&host->out, "%s", site->text);
    } else {
      statement_site(host, site);
      resume(host, site->range.end);
    }
    range.begin = site->range.end;
  }
  copy_plain(host, range);
}

void host_copy(struct host *host, struct range range) {
  resume(host, range.begin);
  copy_from_here(host, range);
}

static int site_order(const void *left, const void *right) {
  const struct site *a = left, *b = right;
  if (a->range.begin != b->range.begin) return a->range.begin < b->range.begin ? -1 : 1;
  if (a->range.end != b->range.end) return a->range.end > b->range.end ? -1 : 1;
  return a->probe && b->probe ? (int)a->probe->form - (int)b->probe->form
                              : (int)a->kind - (int)b->kind;
}

const char *emit_host(struct unit *unit) {
  if (unit->sites.count)
    qsort(unit->sites.items, unit->sites.count, sizeof *unit->sites.items, site_order);
  const struct line top = {.file = unit->source.main_file, .number = 1};
  struct host host = {.unit = unit, .anchor = &top, .open = allocate(unit->sites.count)};
  /* The first markers tell the compiler the main file and the working directory. */
  const struct line *first = unit->source.lines.items;
  while (first->kind == LINE_MARKER && first->range.end < unit->source.size) first++;
  copy_plain(&host, (struct range){0, first->range.begin});
  host_prelude(&host);
  host_copy(&host, (struct range){first->range.begin, unit->source.size});
  host_tables(&host);
  return host.out.data;
}
