#include "neighbors/farthest_pairs.hpp"

#include <array>
#include <numeric>

#include "neighbors/center_sample.hpp"
#include "neighbors/codes.hpp"
#include "simd/dispatch.hpp"
#include "support/resources.hpp"

namespace fasthclust {
namespace {

constexpr Index least_features = 24;

// The points of a band stay in the last-level cache.
constexpr Index most_band_values = 1 << 20;

// At most a strip's width of the members of one cluster.
struct Piece {
  Index cluster = 0;
  std::span<const Members::Member> members;
};

// Coded points in places of the caller's choice.
class FarTable {
 public:
  FarTable(const CodeSpace& space, Index places) : codes_(space, places), heads_(ceil_div(places, strip_width), {}) {
    for (FarHead& head : heads_) std::ranges::fill(head.square, -std::numeric_limits<float>::infinity());
  }

  // Fails for a point that is too far away for float32.
  bool set(Index place, const double* point, std::span<const double> middle, Encoder& encoder) {
    constexpr double margin = 0x1p-19;
    const Code code = encoder.encode(point, middle, 0);
    codes_.set(place, code, encoder.words());
    const double length = code.length * codes_.space().unit;
    if (length > 0x1p40) return false;
    FarHead& head = heads_[place / strip_width];
    const Index lane = place % strip_width;
    head.square[lane] = static_cast<float>(length * length * (1 + margin + 4 * code.blur) + 0x1p-60);
    head.length[lane] = static_cast<float>(length);
    head.spare[lane] = static_cast<float>(2 * length * (code.angle * (1 + code.angle) + 2 * code.blur + margin));
    head.scale[lane] = static_cast<float>(length * code.inverse);
    return true;
  }

  // From a place that starts a strip.
  FarSide side(Index place, const double* points) const {
    Layer layer = codes_.layer(nullptr);
    layer.words += place * layer.length;
    layer.heads += place / strip_width;
    return {layer, heads_.data() + place / strip_width, points};
  }

 private:
  CodeTable codes_;
  Buffer<FarHead> heads_;
};

// As columns, the pieces come in groups of a panel's width, and panel p of a group holds member p of each piece.
// As rows, they follow each other in strips.
class FarthestPairs {
 public:
  FarthestPairs(const Embedding& points, const Members& members, const CenterSample& sample, Team& team)
      : points_(points),
        members_(members),
        team_(team),
        middle_(sample.middle()),
        space_{points.features, false, sample.unit()},
        stride_(round_up(points.features, 8)),
        pieces_(cut_into_pieces()),
        group_starts_(place_groups()),
        columns_(space_, group_starts_.back()) {}

  bool code_columns() {
    std::atomic<bool> fits = true;
    team_.for_each(groups(), [&](Index group, int) {
      Encoder encoder(points_.features);
      std::vector<double> point(points_.features);
      for_columns(group, [&](Index place, Id observation) {
        points_.write_point(observation, point.data());
        if (!columns_.set(group_starts_[group] + place, point.data(), middle_, encoder)) fits = false;
      });
    });
    return fits;
  }

  // The share of the pairs that needs float64, among some pieces from all over.
  double trial() const {
    constexpr Index count = 32;
    std::vector<Piece> some(count);
    for (Index i = 0; i < count; ++i) some[i] = pieces_[i * std::ssize(pieces_) / count];
    const Band band = make_band(some);
    Buffer<double> points(FarTile::most_panels * panel_width * stride_);
    double computed = 0;
    double pairs = 0;
    for (Index group = 0; group < groups(); group += ceil_div(groups(), 8)) {
      computed += meet(band, group, points.data(), [&](const Piece& row, const Piece& column, const double* square) {
        if (square != nullptr) pairs += std::ssize(row.members) * std::ssize(column.members);
        return 0.0;
      });
    }
    return computed / pairs;
  }

  Buffer<double> condensed() const {
    const Index count = members_.count();
    require_memory(sizeof(double) * static_cast<double>(pair_count(count)));
    Buffer<double> values(pair_count(count));
    // A task has whole clusters, and so whole rows of the matrix.
    const Index band_points = std::clamp<Index>(most_band_values / stride_, strip_width, 2048);
    std::vector<Index> tops;
    for (Index p = 0, size = band_points; p < std::ssize(pieces_); size += std::ssize(pieces_[p++].members)) {
      if (size < band_points || (p > 0 && pieces_[p - 1].cluster == pieces_[p].cluster)) continue;
      tops.push_back(p);
      size = 0;
    }
    tops.push_back(std::ssize(pieces_));
    team_.for_each(std::ssize(tops) - 1, [&](Index task, int) {
      write_rows(tops[task], tops[task + 1], band_points, values.data());
      const double left = 1 - static_cast<double>(task) / std::ssize(tops);
      team_.report(1 - left * left);
    });
    return values;
  }

 private:
  struct Band {
    struct Strip {
      std::span<const Piece> pieces;
      std::array<Index, strip_width> run_ends{};
    };
    std::vector<Strip> strips;
    FarTable table;
    Buffer<double> points;
  };

  Index groups() const { return std::ssize(group_starts_) - 1; }

  std::span<const Piece> pieces_of(Index group) const {
    return std::span(pieces_).subspan(group * panel_width,
                                      std::min(panel_width, std::ssize(pieces_) - group * panel_width));
  }

  std::vector<Piece> cut_into_pieces() const {
    std::vector<Piece> pieces;
    for (Index c = 0; c < members_.count(); ++c) {
      auto rest = members_[c];
      for (Index left = ceil_div(std::ssize(rest), strip_width); left > 0; --left) {
        pieces.push_back({c, rest.first(ceil_div(std::ssize(rest), left))});
        rest = rest.subspan(pieces.back().members.size());
      }
    }
    return pieces;
  }

  std::vector<Index> place_groups() const {
    std::vector<Index> starts{0};
    for (Index group = 0; group * panel_width < std::ssize(pieces_); ++group) {
      Index panels = 0;
      for (const Piece& piece : pieces_of(group)) panels = std::max(panels, std::ssize(piece.members));
      starts.push_back(starts.back() + panels * panel_width);
    }
    return starts;
  }

  // Calls body(place in the group, observation).
  template <class Body>
  void for_columns(Index group, const Body& body) const {
    Index lane = 0;
    for (const Piece& piece : pieces_of(group)) {
      for (Index p = 0; p < std::ssize(piece.members); ++p) body(p * panel_width + lane, piece.members[p].observation);
      ++lane;
    }
  }

  void write_padded(Id observation, double* out) const {
    points_.write_point(observation, out);
    std::fill(out + points_.features, out + stride_, 0.0);
  }

  Band make_band(std::span<const Piece> pieces) const {
    std::vector<Band::Strip> strips;
    while (!pieces.empty()) {
      Band::Strip& strip = strips.emplace_back();
      std::size_t runs = 0;
      for (Index end = 0; runs < pieces.size() && (end += std::ssize(pieces[runs].members)) <= strip_width;) {
        strip.run_ends[runs++] = end;
      }
      strip.pieces = pieces.first(runs);
      pieces = pieces.subspan(runs);
    }
    const Index places = std::ssize(strips) * strip_width;
    Band band{std::move(strips), {space_, places}, Buffer<double>(places * stride_)};
    Encoder encoder(points_.features);
    for (Index s = 0; s < std::ssize(band.strips); ++s) {
      Index place = s * strip_width;
      for (const Piece& piece : band.strips[s].pieces) {
        for (const Members::Member& member : piece.members) {
          write_padded(member.observation, &band.points[place * stride_]);
          band.table.set(place, &band.points[place * stride_], middle_, encoder);
          ++place;
        }
      }
    }
    return band;
  }

  // For each two pieces, entry(row, column, null) gives the greatest square so far, and entry(row, column, &square)
  // takes the new one. Returns the number of distances computed.
  template <class Entry>
  Index meet(const Band& band, Index group, double* points, const Entry& entry) const {
    for_columns(group, [&](Index place, Id observation) { write_padded(observation, points + place * stride_); });
    const std::span<const Piece> columns = pieces_of(group);
    std::array<double, strip_width * panel_width> greatest{};
    Index computed = 0;
    for (Index s = 0; s < std::ssize(band.strips); ++s) {
      team_.checkpoint();
      const Band::Strip& strip = band.strips[s];
      const auto for_entries = [&](const auto& body) {
        for (Index run = 0; run < std::ssize(strip.pieces); ++run) {
          for (Index c = 0; c < std::ssize(columns); ++c)
            body(strip.pieces[run], columns[c], greatest[run * panel_width + c]);
        }
      };
      for_entries([&](const Piece& row, const Piece& column, double& square) { square = entry(row, column, nullptr); });
      const FarTile tile{band.table.side(s * strip_width, &band.points[s * strip_width * stride_]),
                         strip.run_ends.data(),
                         std::ssize(strip.pieces),
                         columns_.side(group_starts_[group], points),
                         (group_starts_[group + 1] - group_starts_[group]) / panel_width,
                         stride_,
                         space_.unit};
      computed += kernels<ByteKernels>().raise_to_farthest(tile, greatest.data());
      for_entries([&](const Piece& row, const Piece& column, double& square) { entry(row, column, &square); });
    }
    return computed;
  }

  // Those of the clusters whose pieces are [top, bottom).
  void write_rows(Index top, Index bottom, Index band_points, double* values) const {
    const Index count = members_.count();
    const auto row_start = [&](Index c) { return values + (condensed_row(count, c) + c + 1); };
    const std::span<double> rows(row_start(pieces_[top].cluster), row_start(pieces_[bottom - 1].cluster + 1));
    std::ranges::fill(rows, 0);
    Buffer<double> points(FarTile::most_panels * panel_width * stride_);
    const auto entry = [&](const Piece& row, const Piece& column, const double* square) {
      if (column.cluster <= row.cluster) return infinity;
      double& value = values[condensed_row(count, row.cluster) + column.cluster];
      return square == nullptr ? value : value = std::max(value, *square);
    };
    for (Index first = top, last = top; first < bottom; first = last) {
      for (Index size = 0; last < bottom && size < 2 * band_points; ++last) size += std::ssize(pieces_[last].members);
      const Band band = make_band(std::span(pieces_).subspan(first, last - first));
      for (Index group = first / panel_width; group < groups(); ++group) meet(band, group, points.data(), entry);
    }
    for (double& value : rows) value = points_.from_square(value);
  }

  const Embedding& points_;
  const Members& members_;
  Team& team_;
  std::vector<double> middle_;
  CodeSpace space_;
  Index stride_;
  std::vector<Piece> pieces_;
  std::vector<Index> group_starts_;
  FarTable columns_;
};

}  // namespace

std::optional<Buffer<double>> farthest_pairs(const Dissimilarities& source, const Members& members, Team& team) {
  const std::optional<Embedding> points = source.embedding();
  if (!points || points->features < least_features) return std::nullopt;
  const CenterSample sample(points->features, members.count(),
                            [&](Index c, double* out) { points->write_point(members[c].front().observation, out); });
  FarthestPairs pairs(*points, members, sample, team);
  if (!pairs.code_columns()) return std::nullopt;
  // Nanoseconds a pair, on the scale of `cost`.
  const auto features = static_cast<double>(points->features);
  const double cost = features / 350 + 0.2 + pairs.trial() * (features / 25 + 6);
  if (cost >= source.cost()) return std::nullopt;
  return pairs.condensed();
}

}  // namespace fasthclust
