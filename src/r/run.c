/* The entry point of every run. Results go into an R environment as they come,
 * so that an error or an interrupt, which jumps out, loses nothing. */
#include <string.h>

#include "chain/runner.h"
#include "r/values.h"

static const size_t MOST_ITERATIONS = SIZE_MAX >> 12;

typedef struct {
  const run_plan *plan;
  SEXP out, on_turn, on_pause;
} r_host;

static const kernel *find_kernel(SEXP name) {
  input_require(Rf_isString(name) && XLENGTH(name) == 1, "kernel");
  const kernel *const *found = all_kernels;
  while (*found && strcmp((*found)->name, CHAR(STRING_ELT(name, 0))) != 0)
    found++;
  input_require(*found != NULL, "kernel");
  return *found;
}

static void define(SEXP env, const char *name, SEXP value) {
  PROTECT(value);
  Rf_defineVar(Rf_install(name), value, env);
  UNPROTECT(1);
}

static SEXP new_reals(const double *x, size_t length) {
  SEXP copy = Rf_allocVector(REALSXP, (R_xlen_t)length);
  for (size_t i = 0; i < length; i++)
    REAL(copy)[i] = x[i];
  return copy;
}

static double *memory_of(const chain *c, const kernel_sizes *sizes) {
  return (double *)c->work + sizes->memory_at;
}

static bool needs_memory(const chain *c, const kernel_sizes *sizes) {
  return sizes->memory > 0 && c->iteration > 0 && c->iteration < c->warmup;
}

static chain *load_chain(SEXP saved, const kernel_sizes *sizes, size_t warmup) {
  inputs in = inputs_from(saved);
  chain *c = run_alloc(1, sizeof *c);
  c->rng = stream_from(list_element(saved, "stream"));
  c->iteration = input_count(&in, "iteration", MOST_ITERATIONS);
  c->warmup = warmup;
  c->work = run_alloc(sizes->work, 1);
  c->state = run_alloc(sizes->state, sizeof(double));
  c->tally = run_alloc(sizes->tallies, sizeof(double));
  const size_t given =
      c->iteration == 0 ? input_length(&in, "state") : sizes->state;
  input_require(given <= sizes->state, "state");
  memcpy(c->state, input_reals(&in, "state", given), given * sizeof(double));
  if (c->iteration > 0)
    memcpy(c->tally, input_reals(&in, "tally", sizes->tallies),
           sizes->tallies * sizeof(double));
  if (needs_memory(c, sizes))
    memcpy(memory_of(c, sizes), input_reals(&in, "memory", sizes->memory),
           sizes->memory * sizeof(double));
  return c;
}

static SEXP save_chain(const chain *c, const kernel_sizes *sizes, bool whole) {
  const bool memory = whole && needs_memory(c, sizes);
  const char *names[] = {
      "stream", "iteration", "state", "tally", memory ? "memory" : "", ""};
  SEXP saved = PROTECT(Rf_mkNamed(VECSXP, names));
  SET_VECTOR_ELT(saved, 0, Rf_allocVector(RAWSXP, STREAM_BYTES));
  stream_save(&c->rng, RAW(VECTOR_ELT(saved, 0)));
  SET_VECTOR_ELT(saved, 1, Rf_ScalarReal((double)c->iteration));
  SET_VECTOR_ELT(saved, 2, new_reals(c->state, sizes->state));
  SET_VECTOR_ELT(saved, 3, new_reals(c->tally, sizes->tallies));
  if (memory)
    SET_VECTOR_ELT(saved, 4, new_reals(memory_of(c, sizes), sizes->memory));
  UNPROTECT(1);
  return saved;
}

static void call_hook(SEXP hook, SEXP argument) {
  PROTECT(argument);
  Rf_eval(PROTECT(Rf_lang2(hook, argument)), R_BaseEnv);
  UNPROTECT(2);
}

static void turn(void *data, size_t index) {
  const r_host *host = data;
  call_hook(host->on_turn, Rf_ScalarInteger((int)index + 1));
}

/* A warm-up's memory can be large, so chains are `whole` only at the end. */
static void report_chains(const r_host *host, bool whole) {
  const run_plan *plan = host->plan;
  SEXP chains = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)plan->chain_count));
  for (size_t i = 0; i < plan->chain_count; i++)
    SET_VECTOR_ELT(chains, (R_xlen_t)i,
                   save_chain(plan->chains[i], &plan->sizes, whole));
  call_hook(host->on_pause, chains);
  UNPROTECT(1);
}

static void between_rounds(void *host, bool level) {
  if (level)
    report_chains(host, false);
  R_CheckUserInterrupt();
}

static SEXP wait_for(void *round) {
  while (!job_wait(round))
    R_CheckUserInterrupt();
  return R_NilValue;
}

static void end(void *round) { job_end(round); }

static void attend(job *round) {
  R_ExecWithCleanup(wait_for, round, end, round);
}

/* Makes a draws by chains by values array for the values at the named
 * `positions`, and points a column at each of its slices. */
static SEXP new_draws(const run_plan *plan, SEXP positions,
                      run_column *columns) {
  input_require(TYPEOF(positions) == INTSXP, "variables");
  const size_t count = (size_t)XLENGTH(positions);
  const size_t slice = plan->draws * plan->chain_count;
  SEXP draws = PROTECT(Rf_alloc3DArray(REALSXP, (int)plan->draws,
                                       (int)plan->chain_count, (int)count));
  prefer_huge_pages(REAL(draws), slice * count * sizeof(double));
  for (size_t j = 0; j < count; j++) {
    const int position = INTEGER_ELT(positions, (R_xlen_t)j);
    input_require(position >= 1 && (size_t)position <= plan->sizes.values,
                  "variables");
    columns[j] = (run_column){(size_t)position - 1, REAL(draws) + j * slice};
  }
  const char *axes[] = {"iteration", "chain", "variable", ""};
  SEXP dimnames = PROTECT(Rf_mkNamed(VECSXP, axes));
  SET_VECTOR_ELT(dimnames, 2, Rf_getAttrib(positions, R_NamesSymbol));
  Rf_setAttrib(draws, R_DimNamesSymbol, dimnames);
  UNPROTECT(2);
  return draws;
}

static void plan_chains(run_plan *plan, SEXP chains, size_t warmup) {
  input_require(TYPEOF(chains) == VECSXP && XLENGTH(chains) > 0, "chains");
  plan->chain_count = (size_t)XLENGTH(chains);
  plan->chains = run_alloc(plan->chain_count, sizeof(chain *));
  for (size_t i = 0; i < plan->chain_count; i++) {
    chain *c =
        load_chain(VECTOR_ELT(chains, (R_xlen_t)i), &plan->sizes, warmup);
    plan->chains[i] = c;
    input_require(c->iteration == plan->chains[0]->iteration, "iteration");
  }
}

static void plan_columns(run_plan *plan, inputs *settings, SEXP out) {
  const size_t variables = input_length(settings, "variables");
  plan->column_count = variables + input_length(settings, "notes");
  run_column *columns = run_alloc(plan->column_count, sizeof *columns);
  define(out, "draws",
         new_draws(plan, list_element(settings->list, "variables"), columns));
  define(out, "notes",
         new_draws(plan, list_element(settings->list, "notes"),
                   columns + variables));
  plan->columns = columns;
}

/* Returns the point at which a chain failed, or NULL. */
SEXP r_run(SEXP name, SEXP model_inputs, SEXP chains, SEXP settings, SEXP out) {
  inputs in = inputs_from(model_inputs), controls = inputs_from(settings);
  run_plan plan = {.kernel = find_kernel(name),
                   .thin = input_count(&controls, "thin", INT32_MAX),
                   .last = input_count(&controls, "last", MOST_ITERATIONS),
                   .seconds = input_real(&controls, "seconds"),
                   .threads = input_count(&controls, "cores", INT32_MAX)};
  input_require(plan.thin > 0, "thin");
  plan.model = plan.kernel->prepare(&in, &plan.sizes);
  plan_chains(&plan, chains, input_count(&controls, "warmup", MOST_ITERATIONS));
  plan.draws = draws_to_add(&plan);
  input_require(plan.draws <= INT32_MAX, "last");
  plan_columns(&plan, &controls, out);
  r_host host = {&plan, out, list_element(settings, "on_turn"),
                 list_element(settings, "on_pause")};
  plan.host =
      (run_host){&host, in.calls_r ? turn : NULL, between_rounds, attend};
  const chain *failed = run_chains(&plan);
  if (!failed && needs_memory(plan.chains[0], &plan.sizes))
    report_chains(&host, true);
  return failed ? new_reals(failed->failure, failed->failure_length)
                : R_NilValue;
}
