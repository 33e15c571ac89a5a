/* Reads the graphs of R/graph-build.R. They are made afresh and never saved, so
 * only their form is checked. A program is validated before it runs. */
#include <string.h>

#include "density/operations.h"
#include "lower/lower.h"
#include "lower/order.h"
#include "r/program.h"
#include "r/values.h"

static int32_t number_of(SEXP name, const char *const *names, int32_t count) {
  input_require(Rf_isString(name) && XLENGTH(name) == 1, "graph");
  int32_t i = 0;
  while (i < count && strcmp(names[i], CHAR(STRING_ELT(name, 0))) != 0)
    i++;
  input_require(i < count, "graph");
  return i;
}

/* A sequence that R has not yet written out stays so. */
static cell_list cells_from(SEXP x) {
  if (Rf_xlength(x) == 0)
    return (cell_list){NULL, 0, 0};
  input_require(TYPEOF(x) == INTSXP, "graph");
  const R_xlen_t count = XLENGTH(x);
  const int first = INTEGER_ELT(x, 0);
  const bool run =
      !INTEGER_OR_NULL(x) && INTEGER_ELT(x, count - 1) - first == count - 1;
  return (cell_list){run ? NULL : INTEGER_RO(x), first, (size_t)count};
}

static node node_from(SEXP list) {
#define NAME(name, ...) #name,
  static const char *const operations[] = {ALL_OPERATIONS(NAME)};
  static const char *const kinds[] = {KINDS(NAME) "input", "constant", "alias"};
  SEXP op = list_element(list, "op"), args = list_element(list, "args");
  SEXP dims = list_element(list, "dims"), values = list_element(list, "values");
  node n = {
      .kind = number_of(list_element(list, "kind"), kinds, NODE_KIND_COUNT),
      .op = Rf_isNull(op) ? 0 : number_of(op, operations, OPERATION_COUNT),
      .start = Rf_asInteger(list_element(list, "start")),
      .size = Rf_asInteger(list_element(list, "size")),
      .guard = cells_from(list_element(list, "guard")).first,
      .arg_count = (size_t)Rf_xlength(args)};
  input_require(n.arg_count <= MAX_OPERANDS, "graph");
  for (size_t a = 0; a < n.arg_count; a++)
    n.args[a] = cells_from(VECTOR_ELT(args, (R_xlen_t)a));
  n.dims[0] = n.kind == KIND_map ? n.size : (int32_t)n.args[0].count;
  for (R_xlen_t i = 0; i < Rf_xlength(dims) && i < 3; i++)
    n.dims[i] = INTEGER_ELT(dims, i);
  if (n.kind == KIND_scatter)
    n.groups = cells_from(values);
  if (n.kind == NODE_CONSTANT)
    n.values = REAL_RO(values);
  return n;
}

static graph graph_from(SEXP list) {
  SEXP nodes = list_element(list, "nodes");
  input_require(TYPEOF(nodes) == VECSXP && XLENGTH(nodes) > 0, "graph");
  const size_t count = (size_t)XLENGTH(nodes);
  const graph g = {.nodes = run_alloc(count * (1 + MAX_OPERANDS), sizeof(node)),
                   .count = count,
                   .checks = cells_from(list_element(list, "checks")),
                   .fallbacks = cells_from(list_element(list, "fallbacks"))};
  for (size_t id = 0; id < count; id++)
    g.nodes[id] = node_from(VECTOR_ELT(nodes, (R_xlen_t)id));
  return g;
}

/* The program that computes the cell `result`, or the number of the `lowering`
 * that says why there is none. */
SEXP r_lower(SEXP list, SEXP settings) {
  inputs in = inputs_from(settings);
  graph g = graph_from(list);
  g.result = (int32_t)input_count(&in, "result", INT32_MAX);
  schedule plan;
  const lowering status =
      schedule_graph(&g, input_count(&in, "most_steps", INT32_MAX), &plan);
  if (status != LOWERED)
    return Rf_ScalarInteger((int)status);
  if (input_count(&in, "fuse", 1))
    fuse_units(&g, &plan);
  const program p = encode_program(&g, &plan);
  return pack_program(&p);
}

static SEXP numbers_of(id_list nodes) {
  SEXP numbers = Rf_allocVector(INTSXP, (R_xlen_t)nodes.count);
  for (size_t i = 0; i < nodes.count; i++)
    INTEGER(numbers)[i] = (int)nodes.ids[i] + 1;
  return numbers;
}

/* The nodes that the checks and the value need, in order, and for each
 * node of the graph, those that it reads. */
SEXP r_needed_nodes(SEXP list) {
  graph g = graph_from(list);
  g.result = Rf_asInteger(list_element(list_element(list, "outputs"), "value"));
  const node_order order = order_nodes(&g);
  id_list needed = {run_alloc(g.count, sizeof(size_t)), 0};
  for (size_t c = 0; c < order.count; c++)
    for (size_t m = 0; m < order.components[c].count; m++)
      needed.ids[needed.count++] = order.components[c].ids[m];
  const char *names[] = {"order", "inputs", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  SET_VECTOR_ELT(result, 0, numbers_of(needed));
  SEXP inputs =
      SET_VECTOR_ELT(result, 1, Rf_allocVector(VECSXP, (R_xlen_t)g.count));
  for (size_t id = 0; id < g.count; id++)
    SET_VECTOR_ELT(inputs, (R_xlen_t)id, numbers_of(order.inputs[id]));
  UNPROTECT(1);
  return result;
}
