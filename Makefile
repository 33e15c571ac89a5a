# For users: demo, test and bench, each of which installs what it needs.

LIBRARY := $(CURDIR)/out/library
RSCRIPT = R_LIBS="$(LIBRARY):$$R_LIBS" Rscript

C_FILES = $(wildcard src/*.c src/*/*.c)
H_FILES = $(wildcard src/*/*.h)
C_FLAGS = -Isrc $(patsubst -I%,-isystem %,$(shell R CMD config --cppflags)) \
  $(filter -D%,$(shell grep PKG_CPPFLAGS src/Makevars))
C_WARNINGS = -O2 -Wall -Wextra -Wpedantic -Wstrict-prototypes -Werror

.PHONY: demo test bench validate postgres sanitize cross install document \
  format lint lint-r lint-c current

demo:
	@sh tools/setup.sh demo
	@Rscript tools/demo.R

test:
	sh tools/setup.sh test
	$(MAKE) lint current
	$(RSCRIPT) validation/calibrate.R 40
	@Rscript tools/check.R

# `make bench SUITES="gibbs nuts"` runs only those.
bench:
	sh tools/setup.sh bench
	$(MAKE) install
	$(RSCRIPT) bench/run.R $(SUITES)

validate: install
	$(RSCRIPT) validation/calibrate.R 1000

postgres:
	sh tools/setup.sh postgres
	$(MAKE) install
	$(RSCRIPT) validation/postgres.R

sanitize:
	sh validation/sanitize.sh

cross:
	sh tools/cross-compile.sh $(C_WARNINGS) $(C_FLAGS)

install:
	mkdir -p "$(LIBRARY)"
	R CMD INSTALL --library="$(LIBRARY)" .

document:
	Rscript tools/register.R
	Rscript -e 'roxygen2::roxygenise()'

format:
	clang-format -i $(C_FILES) $(H_FILES)

lint: lint-r lint-c

# A second definition of a name would silently replace the first.
lint-r: install
	! grep -oh '^[^ #]* <-' R/*.R | sort | uniq -d | grep .
	! grep -oh '^[^ #]* <-' tests/testthat/helper*.R | sort | uniq -d | grep .
	$(RSCRIPT) -e 'lints <- lintr::lint_dir(pattern = "[.](R|Rmd)$$")' \
	  -e 'print(lints); quit(status = length(lints) > 0)'

lint-c:
	clang-format --dry-run --Werror $(C_FILES) $(H_FILES)
	printf '%s\n' $(C_FILES) | \
	  xargs -P 2 -I{} $(CC) $(C_WARNINGS) $(C_FLAGS) -c {} -o /dev/null
	printf '%s\n' $(C_FILES) | \
	  xargs -P 2 -I{} clang-tidy --quiet {} -- $(C_WARNINGS) $(C_FLAGS)

# Fails unless `make document` would change nothing.
current:
	rm -rf out/current && mkdir -p out/current
	cp -R DESCRIPTION NAMESPACE R man src tools out/current
	$(MAKE) -s -C out/current -f "$(CURDIR)/Makefile" document
	for path in NAMESPACE man src/Makevars src/init.c; do \
	  diff -r $$path out/current/$$path || exit 1; \
	done
