/* Graphs, as chains of kernels. The log shows each kernel of one as a launch of its own. */
#include "standin.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NODES = 256 };

struct cu_graph_node {
  struct cu_kernel_node own;
  void *parameters[STANDIN_MAX_PARAMETERS];
  char values[STANDIN_PARAMETER_BYTES];
};

struct cu_graph {
  size_t count;
  struct cu_graph_node *nodes[MOST_NODES];
};

static void set_node(struct cu_graph_node *node, const struct cu_kernel_node *given) {
  const struct standin_signature *signature = signature_of(given->function);
  node->own = *given;
  for (unsigned i = 0; i < signature->count; i++)
    node->parameters[i] = memcpy(node->values + signature->parameters[i].offset,
                                 given->parameters[i], signature->parameters[i].size);
}

cu_result cuGraphCreate(cu_graph *graph, unsigned flags) {
  ENTER(NEEDS_CONTEXT);
  *graph = calloc(1, sizeof **graph);
  return flags ? ERROR_INVALID_VALUE : CU_OK;
}

cu_result cuGraphAddKernelNode_v2(cu_graph_node *node, cu_graph graph, const cu_graph_node *before,
                                  size_t count, const struct cu_kernel_node *given) {
  ENTER(NEEDS_CONTEXT);
  if (graph->count == MOST_NODES || count != (graph->count > 0) ||
      (count && *before != graph->nodes[graph->count - 1]))
    return call_misused(ERROR_INVALID_VALUE, "a graph must be a short chain");
  set_node(*node = graph->nodes[graph->count++] = calloc(1, sizeof **node), given);
  return CU_OK;
}

/* The program is the graph itself, which must therefore outlive it. */
cu_result cuGraphInstantiateWithFlags(cu_graph_program *program, cu_graph graph,
                                      unsigned long long flags) {
  ENTER(NEEDS_CONTEXT);
  *program = (cu_graph_program)graph;
  return flags ? ERROR_INVALID_VALUE : CU_OK;
}

cu_result cuGraphExecKernelNodeSetParams_v2(cu_graph_program program, cu_graph_node node,
                                            const struct cu_kernel_node *given) {
  ENTER(NEEDS_CONTEXT);
  set_node(node, given);
  return program ? CU_OK : ERROR_INVALID_VALUE;
}

static cu_result admit_graph(void) {
  __attribute__((cleanup(call_leave))) cu_result refusal =
      call_enter("cuGraphLaunch", NEEDS_CONTEXT);
  return refusal;
}

cu_result cuGraphLaunch(cu_graph_program program, cu_stream stream) {
  const struct cu_graph *graph = (cu_graph)program;
  TRY(admit_graph());
  for (size_t i = 0; i < graph->count; i++) {
    const struct cu_kernel_node *own = &graph->nodes[i]->own;
    TRY(cuLaunchKernel(own->function, own->grid[0], own->grid[1], own->grid[2], own->block[0],
                       own->block[1], own->block[2], own->shared_bytes, stream,
                       graph->nodes[i]->parameters, NULL));
  }
  return CU_OK;
}

cu_result cuGraphExecDestroy(cu_graph_program program) {
  ENTER(NEEDS_CONTEXT);
  return program ? CU_OK : ERROR_INVALID_VALUE;
}

cu_result cuGraphDestroy(cu_graph graph) {
  ENTER(NEEDS_CONTEXT);
  while (graph->count) free(graph->nodes[--graph->count]);
  free(graph);
  return CU_OK;
}
