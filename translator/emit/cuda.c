/* The device file: declarations, then the functions that kernels call, then the kernels. */
#include "cuda.h"
#include "emit.h"

#include <string.h>

static void put_signature(struct cuda *cuda, struct text *out, const struct function *function,
                          const char *name, bool is_definition) {
  bool is_clone = name != map_get(&cuda->file_names, function);
  bool is_shared = !is_clone && (function->kind == CALL_EXTERNAL || function->is_exported);
  struct text parameters = {0};
  if (is_clone) text_add(&parameters, "const kpar::watcher &kpar_w");
  EACH (each, function->parameters) {
    const char *own = is_definition ? fresh_name(cuda, (*each)->name) : "";
    if (is_definition) map_put(&cuda->names, *each, own);
    text_add(&parameters, "%s%s %s", parameters.length ? ", " : "", value_name(cuda, (*each)->type),
             own);
  }
  const char *result = value_name(cuda, function->result);
  text_add(out, "%s %s %s(%s)", is_shared ? "extern \"C\" __device__" : "static __device__ inline",
           result, name, text_string(&parameters));
}

const char *function_name(struct cuda *cuda, const struct function *function) {
  const char *name = map_get(&cuda->file_names, function);
  if (name) return name;
  name = format("%sfunction",
                device_identifier(function->is_exported || !function->body ? function->symbol
                                                                           : function->name));
  map_put(&cuda->file_names, function, name);
  put_signature(cuda, &cuda->declarations, function, name, false);
  text_add(&cuda->declarations, ";\n");
  return name;
}

const char *clone_on_device(struct cuda *cuda, const struct function *function) {
  if (!cuda->watching || !map_get(&cuda->unit->device_clones, function)) return NULL;
  const char *name = format("%swatched", device_identifier(function->name));
  if (set_add2(&cuda->defined, function, cuda)) {
    put_signature(cuda, &cuda->declarations, function, name, false);
    text_add(&cuda->declarations, ";\n");
  }
  return name;
}

static void start_code(struct cuda *cuda, const struct function *function,
                       const struct device_code *code, bool watching) {
  cuda->watching = watching;
  cuda->function = function;
  cuda->code = code;
  cuda->names = cuda->taken = cuda->replaced = (struct map){0};
  cuda->file = NULL;
}

static void put_function(struct cuda *cuda, const struct function *function, bool watching) {
  const struct node *body = function->device->body;
  start_code(cuda, function, function->device, watching);
  put_line(cuda, offset_of(body));
  put_signature(cuda, &cuda->out, function,
                watching ? clone_on_device(cuda, function) : function_name(cuda, function), true);
  put(cuda, " {\n");
  put_temporaries(cuda);
  EACH_CHILD (part, body) put_statement(cuda, part);
  /* C lets a function end without a value that nobody uses. C++ does not. */
  put(cuda, is_void(function->result) ? "}\n\n" : "return {};\n}\n\n");
}

static void put_version(struct cuda *cuda, const struct kernel *kernel, bool watching) {
  start_code(cuda, kernel->nest->function, &kernel->code, watching);
  put_kernel(cuda, cuda->kernel = kernel);
}

/* Every statement has lines of its own and every block its braces, so line ends tell the depth. */
static void add_indented(struct text *out, const char *text) {
  const int deepest = 40;
  int depth = 0;
  for (const char *line = text; *line;) {
    line += strspn(line, " ");
    int length = (int)strcspn(line, "\n");
    if (*line == '}' && depth > 0) depth--;
    text_add(out, "%*s%.*s\n", length && *line != '#' ? 2 * (depth < deepest ? depth : deepest) : 0,
             "", length, line);
    if (length && line[length - 1] == '{') depth++;
    line += length + (line[length] == '\n');
  }
}

/* A launch sets them all. */
static void declare_globals(struct cuda *cuda, const struct reach *reach) {
  EACH (global, reach->globals) global_name(cuda, global->variable);
}

const char *emit_cuda(struct unit *unit) {
  struct cuda cuda = {.unit = unit};
  struct text file = {0};
  EACH (function, unit->device_functions) {
    put_function(&cuda, *function, false);
    if (map_get(&unit->device_clones, *function)) put_function(&cuda, *function, true);
  }
  EACH (exported, unit->exported) declare_globals(&cuda, &exported->reach);
  EACH (kernel, unit->kernels) {
    if (!(*kernel)->symbol) continue;
    put_version(&cuda, *kernel, false);
    const struct schedule *spread = (*kernel)->watched_schedule;
    if (watched_symbol(*kernel)) put_version(&cuda, spread ? spread->kernel : *kernel, true);
    EACH (schedule, (*kernel)->schedules) put_version(&cuda, (*schedule)->kernel, false);
    declare_globals(&cuda, &(*kernel)->reach);
  }
  /* These lines tell kparcc what to ask of nvcc. Under fast math the host flushes subnormals. */
  text_add(&file, "%s#include <kpar/device.cuh>\n%s%s\n",
           unit->relocatable ? "// kpar: relocatable\n" : "", schedule_headers(unit),
           cuda_watch_header(&cuda));
  add_indented(&file, text_string(&cuda.declarations));
  add_indented(&file, text_string(&cuda.out));
  if (!unit->may_contract) text_add(&file, "// kpar: no contraction\n");
  if (unit->semantics.items[0].semantics.fast_math) text_add(&file, "// kpar: flush to zero\n");
  return file.data;
}
