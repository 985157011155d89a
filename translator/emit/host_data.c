/* The data directives and `fence`, as calls of the runtime. */
#include "host.h"

static const char *data_item(const struct data_item *item) {
  static const char *const forms[] = {"VARIABLE", "ARRAY", "SECTION", "POINTER", "TAIL"};
  const char *extent = format("(%s), 0", item->text), *text = item->text;
  if (item->form == KPAR_ITEM_VARIABLE || item->form == KPAR_ITEM_ARRAY)
    extent = format("(%s), (long)sizeof(%s)", text, text);
  if (item->form == KPAR_ITEM_SECTION) {
    extent = format("(%s) + (%s), (long)(%s) * (long)sizeof *(%s)", text, item->first, item->count,
                    text);
    text = format("%s[%s:%s]", text, item->first, item->count);
  }
  return format("{%s, %s, KPAR_ITEM_%s, %u, %u}", quoted(text), extent, forms[item->form],
                item->motion, item->depth);
}

void host_data(struct host *host, const struct site *site) {
  if (site->directive == DIRECTIVE_FENCE) {
    host_add(host, "kpar_data_fence();");
    return;
  }
  /* The variable of `enter data` lasts to the end of the block that the directive is in. */
  bool is_region = site->directive == DIRECTIVE_DATA;
  if (is_region) host_add(host, "{");
  if (site->text)
    host_add(host, "void *%s __attribute__((__cleanup__(kpar_data_leave), __unused__)) = 0;",
             site->text);
  host_add(host, "{ static const struct kpar_site kpar_site = {%s, %u};",
           quoted(host->anchor->file), host->anchor->number);
  host_add(host, "  const struct kpar_item kpar_items[] = {");
  EACH (item, site->items) {
    host_add(host, "    %s,", data_item(item));
  }
  const char *call = is_region                            ? "region"
                     : site->directive == DIRECTIVE_ENTER ? "enter"
                     : site->directive == DIRECTIVE_EXIT  ? "exit"
                                                          : "update";
  host_add(host, "  };\n  %s%skpar_data_%s(&kpar_site, %zu, kpar_items%s); }",
           site->text ? site->text : "", site->text ? " = " : "", call, site->items.count,
           site->directive != DIRECTIVE_ENTER ? ""
           : site->text                       ? ", 1"
                                              : ", 0");
  if (!is_region) return;
  host_copy(host, site->statement);
  host_add(host, "}");
}
