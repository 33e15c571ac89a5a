LIBRARY := $(CURDIR)/out/library
export R_LIBS := $(LIBRARY)$(if $(R_LIBS),:$(R_LIBS))

C_FILES = $(wildcard src/*/*.c)
H_FILES = $(wildcard src/*/*.h)
C_FLAGS = -Isrc $(patsubst -I%,-isystem %,$(shell R CMD config --cppflags)) \
  $(filter -D%,$(shell grep PKG_CPPFLAGS src/Makevars))

.PHONY: install document format lint lint-r lint-c

install:
	mkdir -p "$(LIBRARY)"
	R CMD INSTALL --library="$(LIBRARY)" .

document:
	Rscript tools/register.R
	Rscript -e 'roxygen2::roxygenise()'

format:
	clang-format -i $(C_FILES) $(H_FILES)

lint: lint-r lint-c

lint-r: install
	Rscript -e 'lints <- lintr::lint_dir(pattern = "[.](R|Rmd)$$")' \
	  -e 'print(lints); quit(status = length(lints) > 0)'

lint-c:
	clang-format --dry-run --Werror $(C_FILES) $(H_FILES)
	for file in $(C_FILES); do \
	  $(CC) -O2 -Wall -Wextra -Wpedantic -Wstrict-prototypes -Werror \
	    $(C_FLAGS) -c $$file -o /dev/null || exit 1; \
	done
	printf '%s\n' $(C_FILES) | \
	  xargs -P 2 -I{} clang-tidy --quiet {} -- $(C_FLAGS)
