# Records R's answers about trees of made-up data. From the repository root:
#   Rscript tests/reference/record_trees.R
# It needs the packages ape, cluster, dendextend and jsonlite.
set.seed(11)
n <- 24
x <- matrix(rnorm(n * 5), n, dimnames = list(sprintf("s%02d", 1:n), NULL)) + rep(c(0, 1.5, 3), length.out = n)
weights <- round(rnorm(n), 2)
d <- dist(x)
methods <- c("complete", "average", "single", "ward.D2")
trees <- sapply(methods, function(method) hclust(d, method), simplify = FALSE)

describe <- function(tree) {
  dendrogram <- as.dendrogram(tree)
  heights <- c(tree$height[c(5, 15)], mean(tree$height[20:21]))
  list(
    merge = tree$merge, height = tree$height, order = tree$order,
    cut_by_k = unname(cutree(tree, k = 1:n)),
    cut_heights = heights, cut_by_height = unname(cutree(tree, h = heights)),
    cophenetic_correlation = cor(d, cophenetic(tree)),
    coefficient = cluster::coef.hclust(tree),
    reorder = lapply(list(sum = sum, mean = mean, min = min, max = max),
                     function(f) order.dendrogram(reorder(dendrogram, weights, agglo.FUN = f))),
    newick = ape::write.tree(ape::as.phylo(tree), digits = 17))
}

compare <- function(pair) {
  a <- as.dendrogram(trees[[pair[1]]])
  b <- as.dendrogram(trees[[pair[2]]])
  list(
    pair = pair,
    entanglement = sapply(c(1, 1.5, 2), function(L) dendextend::entanglement(a, b, L = L)),
    cophenetic_correlation = dendextend::cor_cophenetic(a, b),
    bakers_gamma = dendextend::cor_bakers_gamma(a, b),
    fowlkes_mallows = sapply(2:6, function(k) {
      index <- dendextend::FM_index(cutree(trees[[pair[1]]], k), cutree(trees[[pair[2]]], k))
      c(index, attr(index, "E_FM"), attr(index, "V_FM"))
    }),
    step2side = dendextend::entanglement(dendextend::untangle(a, b, method = "step2side")))
}

jsonlite::write_json(
  list(r_version = R.version.string, data = unname(x), labels = rownames(x), weights = weights,
       trees = lapply(trees, describe), comparisons = combn(methods, 2, compare, simplify = FALSE)),
  "tests/reference/trees.json", digits = I(17), auto_unbox = TRUE)
