#include "simd/search_kernels.hpp"

#include "simd/vector.hpp"

namespace fasthclust {
namespace {

// ---- k-d tree

// With two or three features known in advance, a node is straight-line code. 0 stands for any number.
template <Index Features>
class TreeSearch {
 public:
  // NOLINTNEXTLINE(*-member-init): filled before they are read
  TreeSearch(const KdView& tree, const double* center, double blur, Probe& probe) : tree_(tree), probe_(probe) {
    for (Index k = 0; k < (Features > 0 ? Features : tree.features); ++k) {
      const double spread = blur * (center[k] < 0 ? -center[k] : center[k]);
      least_[k] = center[k] - spread;
      greatest_[k] = center[k] + spread;
    }
  }

  // Visits the children of a node that are among `wanted`, the most promising first.
  template <bool Leaf>
  void visit(int level, Index node, std::uint64_t wanted) const {
    const Index features = Features > 0 ? Features : tree_.features;
    const double* terms = tree_.levels[level] + node * fan_out * (2 + (Leaf ? 1 : 2) * features);
    Doubles sums[vectors];
    for (Doubles& sum : sums) sum = 0.0;
    for (Index k = 0; k < features; ++k) {
      for (Index v = 0; v < vectors; ++v) {
        const double* lower = terms + (2 + k) * fan_out + v * double_lanes;
        const double* upper = Leaf ? lower : lower + features * fan_out;
        const Doubles gap = xsimd::max(xsimd::max(load(lower) - greatest_[k], least_[k] - load(upper)), Doubles(0.0));
        sums[v] += gap * gap;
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
        probe_.offer(probe_, tree_.ids[node * fan_out + child]);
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
  Probe& probe_;
  double least_[KdView::most_features];  // the centre lies between these
  double greatest_[KdView::most_features];
};

void search_tree(const KdView& tree, const double* center, double blur, Index place, Probe& probe) {
  if (tree.features == 2) return TreeSearch<2>(tree, center, blur, probe).run(place);
  if (tree.features == 3) return TreeSearch<3>(tree, center, blur, probe).run(place);
  TreeSearch<0>(tree, center, blur, probe).run(place);
}

// ---- centres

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
  static constexpr SearchKernels table{search_tree, squared_distance, mean_distance, greatest_square, squares_from};
  return table;
}

}  // namespace fasthclust
