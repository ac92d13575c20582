# Records R's dynamic cuts and co-expression modules of made-up data. From the repository root:
#   Rscript tests/reference/record_modules.R
# It needs the packages WGCNA and jsonlite.
suppressMessages(library(WGCNA))
set.seed(5)
n <- 200
programmes <- matrix(rnorm(7 * 16), 7)
programmes[2, ] <- programmes[1, ] + 0.6 * programmes[2, ]
x <- round(programmes[sample(7, n, TRUE, 7:1), ] * runif(n, -0.5, 1.5) + 0.6 * rnorm(n * 16), 1)

cuts <- function(metric, method) {
  d <- if (metric == "pearson") as.dist(1 - stats::cor(t(x))) else dist(x, metric)
  tree <- hclust(d, method)
  grid <- expand.grid(min_size = c(2, 5, 15), deep_split = c(0, 2, 4), assign = c("none", "branch", "any"), h = NA,
                      stringsAsFactors = FALSE)
  grid <- rbind(grid, transform(grid[grid$deep_split == 2, ], h = mean(tree$height[170:171])))
  labels <- sapply(seq_len(nrow(grid)), function(i) with(grid[i, ], paste(collapse = " ", cutreeHybrid(
    tree, as.matrix(d), cutHeight = if (!is.na(h)) h, minClusterSize = min_size, deepSplit = deep_split,
    pamStage = assign != "none", pamRespectsDendro = assign == "branch", verbose = 0)$labels)))
  list(metric = metric, method = method, cuts = cbind(grid, labels, row.names = NULL))
}

network <- function(type, correlation, power) {
  d <- 1 - TOMsimilarity(adjacency(t(x), type = type, power = power, corFnc = correlation), verbose = 0)
  cut <- cutreeDynamic(hclust(as.dist(d), "average"), distM = d, deepSplit = 4, minClusterSize = 5,
                       pamRespectsDendro = FALSE, verbose = 0)
  merged <- mergeCloseModules(t(x), cut, cutHeight = 0.3, verbose = 0)$colors
  capture.output(fit <- pickSoftThreshold(t(x), powerVector = 1:20, networkType = type,
                                          corFnc = get(correlation))$fitIndices)
  list(signed = type == "signed", correlation = c(cor = "pearson", bicor = "bicor")[[correlation]], power = power,
       distances_of_gene_100 = unname(d[101, ]), cut = as.integer(cut), merged = as.integer(merged),
       eigengenes = as.list(moduleEigengenes(t(x), merged, excludeGrey = TRUE)$eigengenes),
       r2 = fit$SFT.R.sq, slope = fit$slope, mean_connectivity = fit$mean.k.)
}

jsonlite::write_json(
  list(r_version = R.version.string, data = x,
       trees = list(cuts("pearson", "average"), cuts("euclidean", "complete"), cuts("euclidean", "ward.D2"),
                    cuts("euclidean", "average")),
       networks = list(network("unsigned", "cor", 6), network("signed", "cor", 7.5), network("signed", "bicor", 12))),
  "tests/reference/modules.json", digits = I(15), auto_unbox = TRUE)
