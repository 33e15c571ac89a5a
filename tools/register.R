# Writes src/Makevars and src/init.c from the C sources, so that a new file,
# entry point or kernel needs no second edit.

notice <- "Written by tools/register.R: run `make document` to update."
files <- function(pattern) {
  sort(list.files("src", pattern, recursive = TRUE), method = "radix")
}
sources <- union(files("\\.c$"), "init.c")
code <- file.path("src", setdiff(sources, "init.c")) |>
  lapply(readLines) |>
  unlist() |>
  paste(collapse = "\n")
find_all <- function(pattern) {
  regmatches(code, gregexpr(pattern, code, perl = TRUE))[[1]]
}

listing <- function(name, items) {
  items <- sort(items, method = "radix")
  paste(c(paste(name, "="), items), collapse = " \\\n  ")
}
writeLines(con = "src/Makevars", c(
  paste("#", notice),
  "PKG_CPPFLAGS = -I. -DR_NO_REMAP -DSTRICT_R_HEADERS",
  "PKG_CFLAGS = -pthread $(C_VISIBILITY)",
  "PKG_LIBS = -pthread", "",
  listing("OBJECTS", sub("c$", "o", sources)), "",
  listing("HEADERS", files("\\.h$")), "",
  "all: $(SHLIB)", "",
  "$(OBJECTS): $(HEADERS)"
))

entries <- gsub("\\s+", " ", find_all("(?m)^SEXP r_\\w+\\([^)]*\\)"))
routines <- sub("SEXP r_(\\w+).*", "\\1", entries)
arity <- lengths(regmatches(entries, gregexpr("SEXP", entries))) - 1
kernels <- find_all("(?m)^const kernel \\K\\w+(?= =)")
writeLines(con = "src/init.c", c(
  paste("/*", notice, "*/"),
  "/* clang-format off */",
  "#include <R_ext/Rdynload.h>",
  "#include <R_ext/Visibility.h>",
  "#include <Rinternals.h>", "",
  if (length(kernels) > 0) {
    c(
      "#include \"chain/kernel.h\"", "",
      sprintf("extern const kernel %s;", kernels), "",
      "const kernel *const all_kernels[] = {",
      sprintf("  &%s,", kernels), "  NULL", "};", ""
    )
  },
  sprintf("%s;", entries), "",
  "static const R_CallMethodDef routines[] = {",
  sprintf(
    "  {\"%s\", (DL_FUNC)(void (*)(void))r_%s, %d},", routines, routines, arity
  ),
  "  {NULL, NULL, 0}", "};", "",
  "attribute_visible void R_init_ergodic(DllInfo *dll) {",
  "  R_registerRoutines(dll, NULL, routines, NULL, NULL);",
  "  R_useDynamicSymbols(dll, FALSE);",
  "  R_forceSymbols(dll, TRUE);",
  "}"
))
