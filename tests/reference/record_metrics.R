# Records cluster::daisy and WGCNA::bicor on made-up tables, for tests/test_metrics_beyond_scipy.py.
# From the repository root: Rscript tests/reference/record_metrics.R
set.seed(1)
n <- 14
mixed <- data.frame(
  age = round(runif(n, 20, 80)),
  dose = round(rnorm(n), 1),
  constant = rep(2, n),
  site = factor(sample(c("north", "south", "west"), n, TRUE)),
  grade = ordered(sample(c("I", "II", "IV"), n, TRUE), c("0", "I", "II", "III", "IV")),
  mutated = runif(n) < 0.4
)
gappy <- mixed
for (k in seq_along(gappy)) gappy[c(k, k + 1), k] <- NA
weights <- c(1.1, 2, 1, 0.6, 1, 0.7)  # daisy gives NA for a pair whose weights sum to 0.5 or less.
in_full <- function(x) structure(paste0("[", paste(sprintf("%.17g", x), collapse = ","), "]"), class = "json")
gower <- function(x, ...) in_full(suppressWarnings(cluster::daisy(x, "gower", ...)))

x <- matrix(round(rt(9 * 15, 2), 2), 9)
x[2, 1:10] <- 0  # Its median absolute deviation is 0.
holes <- x
holes[cbind(c(1, 1, 3, 4, 2, 7), c(2, 5, 5, 9, 12, 1))] <- NA
bicor <- function(x) in_full(as.dist(1 - suppressWarnings(WGCNA::bicor(t(x), use = "pairwise.complete.obs"))))

jsonlite::write_json(
  list(
    gower = list(
      complete = list(table = mixed, plain = gower(mixed), weighted = gower(mixed, weights = weights)),
      gappy = list(table = gappy, plain = gower(gappy), weighted = gower(gappy, weights = weights))
    ),
    weights = weights,
    bicor = list(
      odd = list(table = x, distances = bicor(x)),
      even = list(table = x[, -1], distances = bicor(x[, -1])),
      gappy = list(table = holes, distances = bicor(holes))
    )
  ),
  "tests/reference/metrics.json", json_verbatim = TRUE, na = "null", dataframe = "columns"
)
