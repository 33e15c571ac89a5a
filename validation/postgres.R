# Compares lazy tables with data frames on a real PostgreSQL, which this starts
# in a temporary folder and stops again. `make postgres` runs it.

library(ergodic)

programs <- utils::tail(Sys.glob("/usr/lib/postgresql/*/bin"), 1)
if (length(programs) == 0) stop("Install Debian's postgresql package.")

check_postgres <- function() {
  # The server refuses to run as root, so its folder must be open to others.
  folder <- withr::local_tempdir(tmpdir = dirname(tempdir()))
  as_root <- Sys.info()[["effective_user"]] == "root"
  if (as_root) system2("chown", c("postgres", shQuote(folder)))
  server <- function(program, ...) {
    command <- c(
      if (as_root) c("runuser", "-u", "postgres", "--"),
      file.path(programs, program), "-D", file.path(folder, "data"), ...
    )
    status <- withr::with_dir(
      folder, system2(command[1], shQuote(command[-1]), stdout = FALSE)
    )
    stopifnot(status == 0)
  }
  server("initdb", "-A", "trust", "-U", "ergodic")
  # It listens only on a socket in its own folder.
  server("pg_ctl", "-w", "-o", paste("-h '' -k", folder), "start")
  withr::defer(server("pg_ctl", "-m", "immediate", "stop"))
  withr::local_timezone("UTC")
  connection <- DBI::dbConnect(
    RPostgres::Postgres(), host = folder, user = "ergodic", dbname = "postgres"
  )
  withr::defer(DBI::dbDisconnect(connection))

  compare <- source(
    "tests/testthat/fixtures/database.R",
    local = new.env(parent = asNamespace("ergodic"))
  )$value
  for (type in c("double precision", "numeric")) {
    testthat::test_that(paste("a table with", type, "is its data frame"), {
      compare(function(data) {
        DBI::dbWriteTable(
          connection, "rows", data, overwrite = TRUE, field.types = c(x = type)
        )
        DBI::dbExecute(connection, "UPDATE rows SET gap = 'NaN' WHERE k = 4")
        dplyr::tbl(connection, "rows")
      })
    })
  }
}

check_postgres()
