#include "simd/search_kernels.hpp"

#include "simd/vector.hpp"

namespace fasthclust {
namespace {

// ---- k-d tree

// With two or three features known in advance, a node is straight-line code. 0 stands for any number.
template <Index Features>
class TreeSearch {
 public:
  TreeSearch(const KdView& tree, const double* center, Probe& probe) : tree_(tree), center_(center), probe_(probe) {}

  // Visits the children of a node that are among `wanted`, the most promising first.
  template <bool Leaf>
  void visit(int level, Index node, std::uint64_t wanted) const {
    const Index features = Features > 0 ? Features : tree_.features;
    const double* terms = tree_.levels[level] + node * fan_out * (2 + (Leaf ? 1 : 2) * features);
    Doubles sums[vectors];
    for (Doubles& sum : sums) sum = 0.0;
    for (Index k = 0; k < features; ++k) {
      const Doubles x(center_[k]);
      for (Index v = 0; v < vectors; ++v) {
        const double* lower = terms + (2 + k) * fan_out + v * double_lanes;
        Doubles gap = load(lower) - x;
        if constexpr (!Leaf) gap = xsimd::max(xsimd::max(gap, x - load(lower + features * fan_out)), Doubles(0.0));
        sums[v] = xsimd::fma(gap, gap, sums[v]);
      }
    }
    const Doubles own(probe_.group);
    std::uint64_t foreign = 0;
    for (Index v = 0; v < vectors; ++v) {
      foreign |= (load(terms + fan_out + v * double_lanes) != own).mask() << (v * double_lanes);
    }
    for (wanted &= foreign;;) {
      Doubles excess[vectors];
      std::uint64_t in_reach = 0;
      for (Index v = 0; v < vectors; ++v) {
        excess[v] = xsimd::fnma(Doubles(probe_.reach.slope), load(terms + v * double_lanes), sums[v]);
        in_reach |= (excess[v] <= probe_.reach.base).mask() << (v * double_lanes);
      }
      wanted &= in_reach;
      if (wanted == 0) return;
      const int child = lowest_bit((wanted & (wanted - 1)) == 0 ? wanted : least_among(excess, wanted));
      wanted &= ~(std::uint64_t{1} << child);
      if constexpr (Leaf) {
        probe_.offer(probe_, tree_.ids[node * fan_out + child], 0);
      } else if (level == 1) {
        visit<true>(0, node * fan_out + child, everyone);
      } else {
        visit<false>(level - 1, node * fan_out + child, everyone);
      }
      if (wanted == 0) return;
    }
  }

  void run(Index place) const {
    auto node = static_cast<std::uint64_t>(place) / fan_out;
    visit<true>(0, node, everyone);
    for (int level = 1; level < tree_.level_count; ++level, node /= fan_out) {
      visit<false>(level, node / fan_out, everyone & ~(std::uint64_t{1} << node % fan_out));
    }
  }

 private:
  static constexpr Index fan_out = KdView::fan_out;
  static constexpr std::uint64_t everyone = (1 << fan_out) - 1;
  static constexpr Index vectors = fan_out / double_lanes;

  static std::uint64_t least_among(const Doubles* values, std::uint64_t wanted) {
    constexpr std::uint64_t lanes = (1 << double_lanes) - 1;
    Doubles least(infinity);
    for (Index v = 0; v < vectors; ++v) {
      const auto among = Doubles::batch_bool_type::from_mask(wanted >> (v * double_lanes) & lanes);
      least = xsimd::min(least, xsimd::select(among, values[v], Doubles(infinity)));
    }
    least = xsimd::reduce_min(least);
    std::uint64_t equal = 0;
    for (Index v = 0; v < vectors; ++v) equal |= (values[v] == least).mask() << (v * double_lanes);
    return equal & wanted;
  }

  const KdView& tree_;
  const double* center_;
  Probe& probe_;
};

void search_tree(const KdView& tree, const double* center, Index place, Probe& probe) {
  if (tree.features == 2) return TreeSearch<2>(tree, center, probe).run(place);
  if (tree.features == 3) return TreeSearch<3>(tree, center, probe).run(place);
  TreeSearch<0>(tree, center, probe).run(place);
}

// ---- float32 filter

struct Hits {
  SearchKernels::Hit hit;
  void* state;
};

constexpr int tile_rows = 6;
constexpr int tile_vectors = float_lanes == 16 ? 4 : 2;  // so that a tile fills the registers

void report_hits(const CellView& cell, const CellQuery& query, Index row, Index column, const float* values,
                 int vectors, Hits hits) {
  using Ids = xsimd::batch<Id>;
  for (int v = 0; v < vectors; ++v, column += float_lanes, values += float_lanes) {
    const auto passing = [&] {
      const Floats terms = Floats::load_unaligned(cell.terms + column);
      return (xsimd::fnma(Floats(query.slope), terms, Floats::load_unaligned(values)) <= query.threshold).mask();
    };
    std::uint64_t left = passing();
    if (left != 0) left &= (Ids::load_unaligned(cell.groups + column) != query.group).mask();
    for (; left != 0; left &= (left - 1) & passing()) {
      const int lane = lowest_bit(left);
      hits.hit(hits.state, row, column + lane, values[lane]);
    }
  }
}

template <int Rows, int Vectors>
void filter_tile(const CellView& cell, const CellQuery* queries, Index row, Index column, Hits hits) {
  const float* points[Vectors];
  Floats sums[Rows][Vectors];
  for (int v = 0; v < Vectors; ++v) {
    const Index first = column + v * float_lanes;
    points[v] = cell.points + (first - first % CellView::strip) * cell.features + first % CellView::strip;
    for (int r = 0; r < Rows; ++r) sums[r][v] = Floats::load_unaligned(cell.norms + first);
  }
  const float* rows[Rows];
  for (int r = 0; r < Rows; ++r) rows[r] = queries[row + r].point;
  for (Index k = 0; k < cell.features; ++k) {
    Floats y[Vectors];
    for (int v = 0; v < Vectors; ++v) y[v] = Floats::load_unaligned(points[v] + k * CellView::strip);
    for (int r = 0; r < Rows; ++r) {
      const Floats x(rows[r][k]);
      for (int v = 0; v < Vectors; ++v) sums[r][v] = xsimd::fma(x, y[v], sums[r][v]);
    }
  }
  float values[Rows][Vectors * float_lanes];
  std::uint64_t rows_hit = 0;
  FASTHCLUST_UNROLL
  for (int r = 0; r < Rows; ++r) {
    const CellQuery& query = queries[row + r];
    Floats::batch_bool_type any(false);
    FASTHCLUST_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const Floats terms = Floats::load_unaligned(cell.terms + column + v * float_lanes);
      any = any | (xsimd::fnma(Floats(query.slope), terms, sums[r][v]) <= query.threshold);
      sums[r][v].store_unaligned(values[r] + v * float_lanes);
    }
    rows_hit |= std::uint64_t{xsimd::any(any)} << r;
  }
  for (; rows_hit != 0; rows_hit &= rows_hit - 1) {
    const int r = lowest_bit(rows_hit);
    report_hits(cell, queries[row + r], row + r, column, values[r], Vectors, hits);
  }
}

template <int Rows, int Vectors>
void filter_columns(const CellView& cell, const CellQuery* queries, Index row, Index count, Index column, Hits hits) {
  for (; row + Rows <= count; row += Rows) filter_tile<Rows, Vectors>(cell, queries, row, column, hits);
  if constexpr (Rows > 1) filter_columns<Rows / 2, Vectors>(cell, queries, row, count, column, hits);
}

template <int Vectors>
void filter_from(const CellView& cell, const CellQuery* queries, Index count, Index column, Hits hits) {
  for (; column + Vectors * float_lanes <= cell.count; column += Vectors * float_lanes) {
    filter_columns<tile_rows, Vectors>(cell, queries, 0, count, column, hits);
  }
  if constexpr (Vectors > 1) filter_from<Vectors / 2>(cell, queries, count, column, hits);
}

void filter_cell(const CellView& cell, const CellQuery* queries, Index count, SearchKernels::Hit hit, void* state) {
  filter_from<tile_vectors>(cell, queries, count, 0, {hit, state});
}

double squared_distance(const double* a, const double* b, Index features) {
  Doubles even(0.0);
  Doubles odd(0.0);
  const auto add = [&](Doubles& sum, Index k) {
    const Doubles gap = load(a + k) - load(b + k);
    sum = xsimd::fma(gap, gap, sum);
  };
  Index k = 0;
  for (; k + 2 * double_lanes <= features; k += 2 * double_lanes) {
    add(even, k);
    add(odd, k + double_lanes);
  }
  if (k + double_lanes <= features) {
    add(even, k);
    k += double_lanes;
  }
  double rest = 0;
  for (; k < features; ++k) rest += (a[k] - b[k]) * (a[k] - b[k]);
  return xsimd::reduce_add(even + odd) + rest;
}

void recenter(const double* a, const double* b, Index features, double scale, float* out) {
  for (Index k = 0; k < features; ++k) out[k] = static_cast<float>((a[k] - b[k]) * scale);
}

// ---- sets of points

constexpr Index width = PointBlocks::width;

const double* point_at(PointBlocks points, Index i, Index features) {
  return points.values + i / width * width * (features + 1) + i % width;
}

// Adds the features in order, which gives SciPy's bits.
Doubles squares(const double* point, Index stride, const double* lanes, Index features) {
  Doubles sum(0.0);
  for (Index k = 0; k < features; ++k) {
    const Doubles gap = load(lanes + k * width) - point[k * stride];
    sum += gap * gap;
  }
  return sum;
}

double mean_distance(PointBlocks a, PointBlocks b, Index features) {
  Doubles total(0.0);
  for (Index i = 0; i < a.count; ++i) {
    const double* point = point_at(a, i, features);
    Doubles sum(0.0);
    for (Index j = 0; j < b.count; j += double_lanes) {
      const double* lanes = point_at(b, j, features);
      sum = xsimd::fma(xsimd::sqrt(squares(point, width, lanes, features)), load(lanes + features * width), sum);
    }
    total = xsimd::fma(sum, Doubles(point[features * width]), total);
  }
  return xsimd::reduce_add(total);
}

double greatest_square(PointBlocks a, PointBlocks b, Index features, double limit) {
  Doubles greatest(0.0);
  for (Index i = 0; i < a.count && xsimd::all(greatest <= limit); ++i) {
    const double* point = point_at(a, i, features);
    for (Index j = 0; j < b.count; j += double_lanes) {
      greatest = xsimd::max(greatest, squares(point, width, point_at(b, j, features), features));
    }
  }
  return xsimd::reduce_max(greatest);
}

Index squares_from(const double* point, PointBlocks points, Index features, double* out) {
  Doubles lanes_greatest(0.0);
  for (Index j = 0; j < points.count; j += double_lanes) {
    const Doubles values = squares(point, 1, point_at(points, j, features), features);
    values.store_unaligned(out + j);
    lanes_greatest = xsimd::max(lanes_greatest, values);
  }
  const double greatest = xsimd::reduce_max(lanes_greatest);
  Index j = 0;
  while (xsimd::none(load(out + j) == greatest)) j += double_lanes;
  return j + lowest_bit((load(out + j) == greatest).mask());
}

}  // namespace

template <>
const SearchKernels& kernel_table<SearchKernels, compiled_set>() {
  static constexpr SearchKernels table{search_tree,   filter_cell,     squared_distance, recenter,
                                       mean_distance, greatest_square, squares_from};
  return table;
}

}  // namespace fasthclust
