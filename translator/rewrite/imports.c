/* Brings the body of a function from another file into this one.
 *
 * The copy is a GNU `extern inline` definition, which makes no symbol, so the program still has one
 * function. With it come the declarations that it names and this file lacks. A name that means
 * something else here ends the attempt. A variable that only the other file can reach is left out,
 * so a function that needs it fails to parse, and the caller drops it. */
#include "imports.h"

#include "language/tokens.h"

#include <stdlib.h>
#include <string.h>

struct importer {
  const struct file_scope *into, *from;
  const struct declaration *function;
  struct map seen; /* declarations */
  declaration_list needed;
};

static bool is(const struct token *token, const char *text) {
  return strcmp(token->text, text) == 0;
}

static const struct token *end_of(const struct declaration *declaration) {
  return declaration->tokens.items + declaration->tokens.count;
}

/* Of a static variable, from the first word of its declaration on. A pointer may lead to state. */
static bool is_constant(const struct token *token, const struct token *end) {
  bool has_const = false;
  for (; token < end && !is_one_of(token->text, "=;"); token++) {
    if (is(token, "*") || is(token, "volatile")) return false;
    has_const |= is(token, "const");
  }
  return has_const;
}

static bool needs_no_kernel(const struct line *line) {
  static const char *const allowed[] = {"omp atomic", "omp simd",    "acc atomic", "acc loop",
                                        "acc cache",  "kpar atomic", "kpar unroll"};
  for (size_t i = 0; i < sizeof allowed / sizeof *allowed; i++)
    if (after_words(line->words, allowed[i])) return true;
  return line->kind == LINE_HINT;
}

/* Two copies of a function must not have a state, or a kernel, each. */
static bool can_be_copied(const struct source *source, const struct declaration *function) {
  const struct token *body = function->tokens.items + function->body, *end = end_of(function);
  EACH (token, function->tokens) {
    if (token < body && (is(token, "weak") || is(token, "__weak__"))) return false;
    if (token > body && is(token, "static") && !is_constant(token - is(token - 1, "const"), end))
      return false;
  }
  for (const struct line *line = source_line(source, body->offset);
       line->range.end < end[-1].offset; line++)
    if (line->words && !needs_no_kernel(line)) return false;
  return true;
}

static bool is_thread_private(const struct source *source, const struct declaration *variable) {
  EACH (line, source->lines) {
    const char *list = line->words ? after_words(line->words, "omp threadprivate") : NULL;
    EACH (name, variable->names)
      for (size_t at = 0; list && list[at]; at++)
        if (is_word_at(list, at, *name)) return true;
  }
  return false;
}

static bool has_linkage(const struct declaration *declaration) {
  return !declaration->is_type && !declaration->is_static;
}

enum standing { ABSENT, PRESENT, CLASHES };

static enum standing standing_in(const struct file_scope *scope, const struct declaration *theirs) {
  enum standing standing = ABSENT;
  EACH (name, theirs->names) {
    declaration_list ours = declarations_of(scope, *name);
    EACH (own, ours) {
      if (have_same_tokens(*own, theirs)) return PRESENT;
      if (!has_linkage(*own) || !has_linkage(theirs)) standing = CLASHES;
    }
  }
  return standing;
}

/* A later declaration need not repeat `static`. */
static bool is_ever_static(const struct file_scope *scope, const struct declaration *declaration) {
  EACH (name, declaration->names) {
    declaration_list all = declarations_of(scope, *name);
    EACH (each, all)
      if ((*each)->is_static) return true;
  }
  return false;
}

static bool keeps_body(const struct importer *importer, const struct declaration *declaration) {
  return declaration == importer->function || is_ever_static(importer->from, declaration);
}

static bool is_out_of_reach(const struct importer *importer, const struct declaration *theirs) {
  if (theirs->is_type || theirs->is_function) return false;
  return is_ever_static(importer->from, theirs)
             ? !is_constant(theirs->tokens.items, end_of(theirs))
             : is_thread_private(&importer->from->source, theirs);
}

static bool need(struct importer *importer, struct declaration *theirs) {
  if (!set_add(&importer->seen, theirs)) return true;
  bool with_body = theirs->body && keeps_body(importer, theirs);
  enum standing standing = standing_in(importer->into, theirs);
  if (standing == CLASHES || (with_body && !can_be_copied(&importer->from->source, theirs)))
    return false;
  if (standing == ABSENT) *APPEND(importer->needed) = theirs;
  size_t count = theirs->body && !with_body ? theirs->body : theirs->tokens.count;
  for (size_t at = 0; at < count; at++) {
    const char *name = name_used_at(theirs, at);
    declaration_list used = name ? declarations_of(importer->from, name) : (declaration_list){0};
    EACH (each, used) {
      if ((*each)->tokens.items->offset >= theirs->tokens.items->offset &&
          !is_ever_static(importer->from, *each))
        continue;
      if (is_out_of_reach(importer, *each) ? declarations_of(importer->into, name).count > 0
                                           : !need(importer, *each))
        return false;
    }
  }
  return true;
}

/* Text. */

static void add_range(struct text *out, const struct source *source, size_t begin, size_t end) {
  const struct line *line = source_line(source, begin);
  for (; begin < end; begin = line->range.end + 1, line++) {
    if (line->kind != LINE_CODE && !line->words) continue;
    text_add(out, "\n# %u %s%s\n%*s", line->number, quoted(line->file), line->system ? " 3" : "",
             (int)smaller(begin - line->range.begin, 200), "");
    text_append(out, source->text + begin, smaller(line->range.end, end) - begin);
  }
}

/* A declaration of the variables, which the other file goes on defining. */
static void add_without_values(struct text *out, const struct source *source,
                               const struct declaration *variables) {
  size_t from = variables->tokens.items->offset;
  bool in_value = false;
  int depth = 0;
  EACH (token, variables->tokens) {
    depth += is_one_of(token->text, "([{") - is_one_of(token->text, ")]}");
    if (depth || !is_one_of(token->text, in_value ? ",;" : "=")) continue;
    if (!in_value) add_range(out, source, from, token->offset);
    from = token->offset;
    in_value = !in_value;
  }
  add_range(out, source, from, end_of(variables)[-1].offset + 1);
}

static void add_declaration(struct text *out, const struct importer *importer,
                            const struct declaration *theirs) {
  const struct source *source = &importer->from->source;
  size_t begin = theirs->tokens.items->offset;
  const struct line *line = source_line(source, begin);
  const char *linkage = theirs->is_extern ? "" : "extern";
  text_add(out, "\n# %u %s%s\n", line->number, quoted(line->file), line->system ? " 3" : "");
  if (theirs == importer->function)
    text_add(out, "%s __inline__ __attribute__((__gnu_inline__))", linkage);
  if (theirs->is_type || keeps_body(importer, theirs)) {
    add_range(out, source, begin, end_of(theirs)[-1].offset + 1);
  } else if (theirs->body) {
    add_range(out, source, begin, theirs->tokens.items[theirs->body].offset);
    text_add(out, ";");
  } else {
    text_add(out, "%s", theirs->is_function ? "" : linkage);
    add_without_values(out, source, theirs);
  }
}

static int by_offset(const void *left, const void *right) {
  size_t a = (*(struct declaration *const *)left)->tokens.items->offset;
  size_t b = (*(struct declaration *const *)right)->tokens.items->offset;
  return (a > b) - (a < b);
}

/* These change what the text after them means. */
static bool has_lasting_pragma(const struct source *source) {
  static const char *const lasting[] = {"pack", "GCC optimize",     "GCC target",
                                        "STDC", "clang fp",         "float_control",
                                        "weak", "redefine_extname", "scalar_storage_order"};
  EACH (line, source->lines)
    for (size_t i = 0; line->words && !line->system && i < sizeof lasting / sizeof *lasting; i++)
      if (after_words(line->words, lasting[i])) return true;
  return false;
}

const char *import_function(const struct file_scope *into, const struct file_scope *from,
                            const char *name) {
  struct declaration *function = NULL;
  declaration_list all = declarations_of(from, name);
  EACH (each, all)
    if ((*each)->body && !is_ever_static(from, *each)) function = *each;
  struct importer importer = {.into = into, .from = from, .function = function};
  if (!function || has_lasting_pragma(&from->source) || has_lasting_pragma(&into->source) ||
      !need(&importer, function) || !importer.needed.count)
    return NULL;
  qsort((void *)importer.needed.items, importer.needed.count, sizeof *importer.needed.items,
        by_offset);
  struct text out = {0};
  EACH (each, importer.needed) add_declaration(&out, &importer, *each);
  text_add(&out, "\n");
  return out.data;
}
