/* Builds `x = x + 1`, damages it in each way that a pass might, and prints what the verifier says.
 */
#include "ir/unit.h"

static const struct type number = {
    .kind = TYPE_INTEGER, .plain = &number, .size = 4, .spelling = "int"};

enum damage { NONE, NO_LOAD, SHARED_PART, NO_TYPE, UNDECLARED, DAMAGES };

static struct node *tree(enum damage damage) {
  struct range nowhere = {0, 0};
  struct variable *x = new_variable("x", &number, 0);
  struct node *read = damage == NO_LOAD ? name_of(x, nowhere) : load_of(name_of(x, nowhere));
  struct node *sum = binary(OP_ADD, &number, read,
                            damage == SHARED_PART ? read : integer_constant(&number, 1, nowhere));
  struct node *block = new_node(NODE_BLOCK, NULL, nowhere);
  if (damage != UNDECLARED) add_child(block, declaration(x, NULL, nowhere));
  struct node *statement = add_child(block, assignment(name_of(x, nowhere), sum));
  if (damage == NO_TYPE) child(statement, 0)->type = NULL;
  return block;
}

int main(void) {
  for (enum damage damage = NONE; damage < DAMAGES; damage++) {
    struct unit unit = {0};
    *APPEND(unit.kernels) = &(struct kernel){.code.body = tree(damage)};
    const char *fault = verify_unit(&unit).text;
    puts(fault ? fault : "sound");
  }
}
