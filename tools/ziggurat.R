# Writes src/random/ziggurat.c: the 256 layers of equal area that cover the
# half-normal curve (Marsaglia and Tsang, 2000).

curve <- function(x) exp(-x^2 / 2)
tail_start <- 3.6541528853610088
area <- tail_start * curve(tail_start) + sqrt(2 * pi) * pnorm(-tail_start)
width <- c(area / curve(tail_start), tail_start, numeric(255))
for (i in 3:256) {
  width[i] <- sqrt(-2 * log(curve(width[i - 1]) + area / width[i - 1]))
}
stopifnot(abs(width[256] * (1 - curve(width[256])) / area - 1) < 1e-9)

table <- function(name, x) {
  values <- paste(sprintf("%.17g", x), collapse = ", ")
  sprintf("const double %s[ZIGGURAT_LAYERS + 1] = {%s};", name, values)
}
writeLines(con = "src/random/ziggurat.c", c(
  "/* Written by tools/ziggurat.R. */", "#include \"random/variates.h\"", "",
  table("ziggurat_width", width), "", table("ziggurat_height", curve(width))
))
system("clang-format -i src/random/ziggurat.c")
