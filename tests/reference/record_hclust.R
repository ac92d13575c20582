# Records R's answers on made-up tables, for tests/test_hclust.py.
# From the repository root: Rscript tests/reference/record_hclust.R
set.seed(1)
n <- 14
plain <- matrix(round(rnorm(n * 9), 3), n)
counts <- matrix(rpois(n * 9, 1.5), n)
gaps <- replace(matrix(round(rnorm(n * 9), 1), n), sample(n * 9, 12), NA)
grid <- matrix(sample(0:3, n * 2, replace = TRUE), n)
members <- sample(1:5, n, replace = TRUE)
methods <- c("single", "complete", "average", "mcquitty", "ward.D", "ward.D2", "centroid", "median")

distances <- function(x) {
  metrics <- c("euclidean", "maximum", "manhattan", "canberra", "binary")
  c(
    sapply(metrics, function(metric) c(dist(x, metric)), simplify = FALSE),
    sapply(c("pearson", "spearman"), simplify = FALSE, function(method) {
      c(as.dist(1 - cor(t(x), use = "pairwise.complete.obs", method = method)))
    }),
    list(minkowski = c(dist(x, "minkowski", p = 3)), scaled = c(dist(scale(cbind(x, 2)))))
  )
}

trees <- function(d, members = NULL) {
  sapply(methods, simplify = FALSE, function(method) {
    tree <- hclust(d, method, members)
    list(merge = tree$merge, height = tree$height, order = tree$order, cut = cutree(tree, k = 4))
  })
}

answers <- list(
  version = R.version.string,
  members = members,
  dist = lapply(list(plain = plain, counts = counts, gaps = gaps), function(x) list(table = x, values = distances(x))),
  hclust = lapply(list(plain = plain, counts = counts, grid = grid), function(x) {
    list(table = x, dist = c(dist(x)), trees = trees(dist(x)), with_members = trees(dist(x), members))
  })
)
# jsonlite keeps 15 digits, and ties need all 17.
in_full <- function(x) structure(paste0("[", paste(sprintf("%.17g", x), collapse = ","), "]"), class = "json")
answers <- rapply(answers, in_full, classes = "numeric", how = "replace")
jsonlite::write_json(answers, "tests/reference/hclust.json", na = "null", auto_unbox = TRUE, json_verbatim = TRUE)
