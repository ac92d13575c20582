// Metrics over a sparse table, which is never made dense.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "distance/dissimilarities.hpp"
#include "distance/sparse_rows.hpp"
#include "support/team.hpp"

namespace fasthclust {

// As `Embedding`, for sparse points. Under correlation a point is its row less a constant, whose length over all the
// features is its entry in `offsets`: the product of two points is that of their rows less that of their offsets.
struct SparseEmbedding {
  SparseRows rows;
  std::span<const double> offsets;  // empty for none
  Embedding::Form form;
};

std::optional<SparseEmbedding> sparse_embedding(const Dissimilarities& source);

// As source.columns(ids), but a column that is not wanted may get any finite distances that are not negative.
using IsWanted = std::function<bool(Id)>;
std::unique_ptr<Columns> some_columns(const Dissimilarities& source, std::span<const Id> ids,
                                      const IsWanted& is_wanted);

// `name` is euclidean, sqeuclidean, cityblock, cosine, correlation, hamming or a boolean metric. `rows` holds no zeros,
// and magnitudes that need no rescaling, in memory that outlives the metric. `width` counts the features, with those
// that no row has. `weights` are positive, one for each feature, or empty. With them, hamming reads the rows as flags.
std::unique_ptr<Dissimilarities> make_sparse_metric(std::string_view name, const SparseRows& rows, Index width,
                                                    std::span<const double> weights, Team& team);

}  // namespace fasthclust
