# Records R's answers on made-up data for the tests of the judging functions.
#
#   Rscript tests/reference/record_judging.R tests/reference/judging.json
#
# Needs the packages cluster, fpc, pvclust and jsonlite.

set.seed(1)
groups <- rep(1:3, c(9, 8, 7))
x <- round(matrix(rnorm(24 * 5), 24) + matrix(rnorm(3 * 5, sd = 1.5), 3)[groups, ], 2)
wide <- round(matrix(rnorm(9 * 65), 9) + matrix(rnorm(3 * 65, sd = 0.6), 3)[rep(1:3, 3), ], 2)

silhouettes <- lapply(2:6, function(k) {
  s <- cluster::silhouette(cutree(hclust(dist(x), "average"), k), dist(x))
  list(neighbor = s[, "neighbor"], width = s[, "sil_width"])
})

divide <- function(points, metric) {
  result <- cluster::diana(dist(points, metric))
  list(points = points, metric = metric, merge = result$merge, order = result$order, height = sort(result$height),
       coefficient = result$dc)
}
tied <- lapply(1:12, function(i) {
  divide(matrix(sample(0:3, 3 * (8 + i), TRUE), ncol = 3), c("manhattan", "euclidean")[1 + i %% 2])
})

ward <- function(points, k) list(cluster = cutree(hclust(dist(points), "ward.D2"), k))
gap <- function(power, space) {
  table <- cluster::clusGap(x, ward, 6, B = 2000, d.power = power, spaceH0 = space, verbose = FALSE)$Tab
  list(power = power, reference = if (space == "original") "box" else "pca", log_w = table[, "logW"],
       gap = table[, "gap"], se = table[, "SE.sim"])
}
rules <- lapply(1:10, function(i) {
  curve <- round(cumsum(rnorm(7, 0.3)), 2)
  se <- round(runif(7, 0.2, 1.2), 3)
  names <- c("Tibs2001SEmax", "firstSEmax", "globalSEmax", "firstmax", "globalmax")
  list(gap = curve, se = se, k = sapply(names, function(rule) cluster::maxSE(curve, se, rule), simplify = FALSE))
})

strength <- function(method, classification) {
  result <- fpc::prediction.strength(x, 2, 4, M = 1000, clustermethod = fpc::hclustCBI, method = method,
                                     scaling = FALSE, classification = classification)
  list(method = method, strength = result$mean.pred)
}

support <- pvclust::pvclust(t(wide), nboot = 4000, quiet = TRUE)
extremes <- rbind(c(900, 950, 999, 1000), c(900, 950, 998, 1000), c(100, 50, 1, 0), c(0, 500, 500, 1000))
extreme_au <- apply(extremes / 1000, 1, function(bp) pvclust::msfit(bp, c(0.5, 0.8, 1.1, 1.4), 1000)$p[["au"]])

scaling <- cmdscale(dist(x, "manhattan"), 3, eig = TRUE)

writeLines(jsonlite::toJSON(auto_unbox = TRUE, digits = NA, list(
  x = x, wide = wide, silhouettes = silhouettes, diana = c(list(divide(x, "euclidean")), tied),
  gaps = list(gap(1, "scaledPCA"), gap(2, "scaledPCA"), gap(2, "original")), rules = rules,
  strengths = list(strength("ward.D2", "centroid"), strength("average", "averagedist"), strength("single", "knn")),
  bootstrap = list(merge = support$hclust$merge, scales = unlist(support$r), counts = as.matrix(support$count),
                   edges = as.list(support$edges), extremes = extremes, extreme_au = extreme_au),
  mds = list(points = scaling$points, eigenvalues = scaling$eig, fit = scaling$GOF[2])
)), commandArgs(trailingOnly = TRUE)[1])
