/* The start and the end of the host output: declarations, and the tables that describe the file. */
#include "host.h"

#include <string.h>

/* kpar/launch.h, which the build turns into a string. */
extern const char launch_header[];

/* As one line, with neither comments nor preprocessor lines. */
static const char *launch_declarations(void) {
  struct text text = {0};
  for (const char *at = launch_header; *at;) {
    if (strncmp(at, "/*", 2) == 0) {
      at = strstr(at, "*/") + 2;
    } else if (*at == '#') {
      at += strcspn(at, "\n");
    } else if (*at == '\n' || *at == ' ') {
      at += strspn(at, " \n");
      text_add(&text, " ");
    } else {
      text_append(&text, at++, 1);
    }
  }
  return text.data;
}

/* The compiler puts the variable after the first byte, and the assembler a subsection after that.
 */
static void pad_sections(struct host *host) {
  EACH (variable, host->unit->static_objects)
    if ((*variable)->is_padded)
      host_add(host,
               "__asm__(\".pushsection %s,\\\"aw\\\",%%%s; .skip 1; .subsection 1; .skip 1; "
               ".balign %d; .popsection\");",
               section_of(*variable), (*variable)->starts_as_zeros ? "nobits" : "progbits",
               KPAR_STATIC_ALIGNMENT);
  if (host->unit->has_local_statics)
    host_add(host,
             "static struct kpar_module kpar_module;\n"
             "extern const struct kpar_local_static __start_kpar_local_statics[] "
             "__attribute__((__weak__, __visibility__(\"hidden\"))), __stop_kpar_local_statics[] "
             "__attribute__((__weak__, __visibility__(\"hidden\")));");
}

void host_prelude(struct host *host) {
  host_add(host, "%s", launch_declarations());
  /* Under names of their own, since the file may declare these in any way or not at all. */
  host_add(host, "int kpar_thread_number(void) __asm__(\"omp_get_thread_num\");\n"
                 "int kpar_thread_count(void) __asm__(\"omp_get_num_threads\");\n"
                 "int kpar_thread_limit(void) __asm__(\"omp_get_max_threads\");");
  pad_sections(host);
  if (host->unit->clang_host)
    host_add(host, "#pragma clang diagnostic ignored \"-Wpass-failed\"\n#pragma clang diagnostic "
                   "ignored \"-Wsection\"");
  host_clone_table(host, false);
  if (host->unit->has_probes_in_place) host_add(host, "static __thread int kpar_watching;");
  EACH (kernel, host->unit->kernels) {
    host_add(host, "static struct kpar_kernel kpar_kernel%u;", (*kernel)->nest->id);
    if ((*kernel)->test)
      host_add(host, "static struct kpar_test kpar_test%u;", (*kernel)->nest->id);
  }
}

static void check_measure(struct host *host, const char *measure, size_t value) {
  host_add(host, "_Static_assert(%s == %zu, %s);", measure, value,
           quoted(format("kpar: the device would disagree on %s", measure)));
}

void host_layouts(struct host *host, const struct nest *kernel) {
  EACH (each, host->unit->device_records) {
    const struct record *record = *each;
    bool in_scope = kernel
                        ? kernel->offset > record->scope.begin && kernel->offset < record->scope.end
                        : !record->is_local;
    if (!in_scope || !record->spelling || !record->offset || !set_add(&host->checked, record))
      continue;
    check_measure(host, format("sizeof(%s)", record->spelling), record->type->size);
    EACH (field, record->fields)
      if (!field->is_bit_field && *field->name)
        check_measure(host, format("__builtin_offsetof(%s, %s)", record->spelling, field->name),
                      field->bit_offset / 8);
  }
}

static const char *shape_name(const struct unit *unit, shape_id id) {
  const char *exported = unit->shapes.items[id - 1].exported;
  return exported ? exported : format("kpar_shape%zu", id);
}

static const char *shape_address(const struct unit *unit, shape_id id) {
  return id ? format("&%s", shape_name(unit, id)) : "0";
}

static const char *const visible = "__attribute__((__visibility__(\"default\")))";

static void define_shape(struct host *host, shape_id id) {
  const struct unit *unit = host->unit;
  const struct shape *shape = &unit->shapes.items[id - 1];
  struct text parts = {0};
  EACH (part, shape->parts) {
    if (part->external) host_add(host, "extern const struct kpar_shape %s;", part->external);
    text_add(&parts, "{%zu, %ld, %s}, ", part->offset, part->count,
             part->external ? format("&%s", part->external) : shape_address(unit, part->shape));
  }
  if (parts.length)
    host_add(host, "static const struct kpar_part kpar_parts%zu[] = {%s};", id, parts.data);
  host_add(host, "%s const struct kpar_shape %s = {%zu, %u, %zu, %s, %s, %s, %zu, %u};",
           shape->exported ? visible : "static", shape_name(unit, id), shape->size, shape->flags,
           shape->parts.count, parts.length ? format("kpar_parts%zu", id) : "0",
           shape_address(unit, shape->target), quoted(shape->text), shape->row_size, shape->range);
}

static void shapes(struct host *host) {
  const struct unit *unit = host->unit;
  for (shape_id id = 1; id <= unit->shapes.count; id++)
    host_add(host, "%s const struct kpar_shape %s;",
             unit->shapes.items[id - 1].exported ? "extern" : "static", shape_name(unit, id));
  for (shape_id id = 1; id <= unit->shapes.count; id++) define_shape(host, id);
}

static const char *argument_entry(const struct unit *unit, const struct argument *argument) {
  return format("{%s, %d, %d, %zu, %s, %zu, %zu}", quoted(argument->text), argument->kind,
                argument->passed, argument->size, shape_address(unit, argument->shape),
                argument->parent, argument->offset);
}

/* Defines the reach's tables, and returns its initialiser. */
static const char *reach_entry(struct host *host, const struct reach *reach, const char *name) {
  if (reach->globals.count) {
    host_add(host, "static const struct kpar_global %s_globals[] = {", name);
    EACH (global, reach->globals) {
      host_add(host, "  {%s, %s, {%s, %s}},", quoted(global->name),
               argument_entry(host->unit, global), global->host, global->bytes);
    }
    host_add(host, "};");
  }
  struct text calls = {0};
  EACH (call, reach->calls) {
    host_add(host, "extern const struct kpar_reach %s;", *call);
    text_add(&calls, "&%s, ", *call);
  }
  if (calls.length)
    host_add(host, "static const struct kpar_reach *const %s_calls[] = {%s};", name, calls.data);
  return format("{&kpar_module, %u, %zu, %s, %zu, %s}", reach->flags, reach->globals.count,
                reach->globals.count ? format("%s_globals", name) : "0", reach->calls.count,
                calls.length ? format("%s_calls", name) : "0");
}

static void describe_kernel(struct host *host, const struct kernel *kernel) {
  const struct nest *nest = kernel->nest;
  const struct line *line = source_line(&host->unit->source, nest->offset);
  const char *name = format("kpar_kernel%u", nest->id);
  host_add(host, "static const struct kpar_argument %s_arguments[] = {", name);
  EACH (argument, kernel->arguments) {
    host_add(host, "  %s,", argument_entry(host->unit, argument));
  }
  host_add(host, "  {0}};");
  if (kernel->test) host_test_table(host, kernel);
  const char *reach = reach_entry(host, &kernel->reach, name);
  const char *ranges = host_range_table(host, kernel);
  host_add(
      host,
      "static struct kpar_kernel %s = {%s, %s, %u, %d, %u, %zu, %s, %s, %s, %s, %zu, %s_arguments, "
      "%s, %zu, %zu, %s, 0};",
      name, quoted(kernel->name), quoted(line->file), line->number, nest->pattern, kernel->flags,
      nest->loops.count, quoted(kernel->symbol),
      quoted(is_mapped_to_threads(kernel) ? NULL : distinct_symbol(kernel)),
      quoted(watched_symbol(kernel)),
      quoted(watched_symbol(kernel) ? undo_symbol(host->unit) : NULL), kernel->arguments.count,
      name, reach, kernel->partial_bytes, kernel->exchange_bytes, ranges);
}

static unsigned module_flags(const struct unit *unit) {
  unsigned flags = 0;
  EACH (kernel, unit->kernels) {
    flags |= (*kernel)->reach.flags;
  }
  EACH (function, unit->exported) {
    flags |= function->reach.flags;
  }
  return flags;
}

/* The linker may replace a weak function, and the loader one of a shared library, while the device
 * keeps the body that it was compiled with. An alias stays with that body, so the two addresses
 * tell. If they differ, the file gives up its device code. */
static void if_replaced(struct host *host, const struct function *function, const char *statement) {
  const char *name = function->name;
  host_add(
      host,
      "  { __typeof__(%s) *volatile kpar_linked = %s; if (kpar_linked != kpar_own_%s) { %s } }",
      name, name, name, statement);
}

static const char *giving_up_device(const struct unit *unit, const struct function *function) {
  const struct line *line = line_at(unit, function->offset);
  return format(
      "int kpar_say(int, const char *, ...) __asm__(\"dprintf\"); if (kpar_module.image) "
      "kpar_module.image = 0, kpar_say(2, \"%%s\", %s);",
      quoted(format("kpar: %s:%u: another definition replaces '%s', so the kernels of this "
                    "file run on the host\n",
                    line->file, line->number, function->name)));
}

/* A watched kernel would call the clone of the old body. */
static const char *giving_up_watches(const struct unit *unit, const struct function *function) {
  struct text text = {0};
  EACH (kernel, unit->kernels)
    if ((*kernel)->test && map_get(&(*kernel)->nest->callees.callers, function))
      text_add(&text, "kpar_test%u.flags &= ~KPAR_WATCHES_ON_HOST; ", (*kernel)->nest->id);
  return text_string(&text);
}

static void declare_aliases(struct host *host, function_list functions) {
  EACH (function, functions)
    if ((*function)->is_replaceable && set_add(&host->checked, *function))
      host_add(host, "static __typeof__(%s) kpar_own_%s __attribute__((__alias__(%s)));",
               (*function)->name, (*function)->name, quoted((*function)->symbol));
}

static void describe_module(struct host *host) {
  const struct unit *unit = host->unit;
  if (unit->has_device_code) host_add(host, "static const struct kpar_image kpar_image;");
  host_add(host, "static const struct kpar_static kpar_statics[] = {");
  size_t statics = 0;
  EACH (variable, unit->static_objects) {
    const char *name = (*variable)->name;
    if ((*variable)->is_thread_private || (*variable)->function) continue;
    host_add(host, "  {{&%s, sizeof %s}, %d},", name, name, static_flags(*variable));
    statics++;
  }
  host_add(
      host,
      "  {{0, 0}, 0}};\nstatic struct kpar_module kpar_module = {KPAR_ABI, %s, %s, %d, %u, %zu, "
      "kpar_statics, %s, 0};",
      quoted(unit->source.main_file), unit->has_device_code ? "&kpar_image" : "0",
      unit->relocatable, module_flags(unit), statics,
      unit->has_local_statics ? "__start_kpar_local_statics, __stop_kpar_local_statics" : "0, 0");
  declare_aliases(host, unit->device_functions);
  declare_aliases(host, unit->watched_replaceable);
  /* The earliest priority that is not reserved: the program's own constructors may launch. */
  host_add(host, "__attribute__((__constructor__(101))) static void kpar_load(void) {");
  EACH (function, unit->device_functions)
    if ((*function)->is_replaceable)
      if_replaced(host, *function, giving_up_device(unit, *function));
  EACH (function, unit->watched_replaceable)
    if_replaced(host, *function, giving_up_watches(unit, *function));
  host_add(host, "  kpar_module_register(&kpar_module); }\n"
                 "__attribute__((__destructor__(101))) static void kpar_unload(void) { "
                 "kpar_module_unregister(&kpar_module); }");
}

void host_tables(struct host *host) {
  const struct unit *unit = host->unit;
  if (!unit->kernels.count && !unit->exported.count && !unit->static_objects.count) return;
  host_layouts(host, NULL);
  host_clone_table(host, true);
  describe_module(host);
  shapes(host);
  EACH (function, unit->exported) {
    const char *reach = reach_entry(host, &function->reach, function->symbol);
    host_add(host, "%s const struct kpar_reach %s = %s;", visible, function->symbol, reach);
  }
  EACH (kernel, unit->kernels) {
    describe_kernel(host, *kernel);
  }
}
