# Records R's trees on tied tables of a few thousand rows, as the MD5 sum of the merges and a sample of the heights.
#
#   Rscript tests/reference/record_ties.R tests/reference/ties.json
#
# tests/test_strategies.py makes the same tables, from Park and Miller's generator.
draws <- function(count, seed) {
  values <- numeric(count)
  for (i in seq_len(count)) values[i] <- seed <- (seed * 16807) %% 2147483647
  values
}
table <- function(rows, columns, levels, step, seed) {
  matrix(draws(rows * columns, seed) %/% 7 %% levels * step, rows, columns, byrow = TRUE)
}
specs <- list(
  plane = c(3000, 2, 90, 0.1, 1),
  counts = c(2500, 4, 9, 1, 2),
  wide = c(2000, 18, 3, 1, 3)
)
answers <- lapply(specs, function(spec) {
  d <- dist(do.call(table, as.list(spec)))
  methods <- c("single", "complete", "average", "mcquitty", "ward.D2", "centroid", "median")
  trees <- sapply(methods, simplify = FALSE, function(method) {
    geometric <- method %in% c("centroid", "median")
    tree <- hclust(if (geometric) d^2 else d, method)
    file <- tempfile()
    writeLines(paste(t(tree$merge), collapse = " "), file)
    heights <- if (geometric) sqrt(tree$height) else tree$height
    list(md5 = unname(tools::md5sum(file)), heights = heights[seq(length(heights), 1, by = -150)])
  })
  list(spec = spec, trees = trees)
})
writeLines(jsonlite::toJSON(answers, auto_unbox = TRUE, digits = 14), commandArgs(TRUE)[1])
