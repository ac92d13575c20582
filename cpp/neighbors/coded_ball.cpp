#include "neighbors/coded_ball.hpp"

#include <array>
#include <utility>

#include "simd/dispatch.hpp"

namespace fasthclust {

CodedBall::CodedBall(const Centroids& centroids, const CenterSample& sample, std::span<Id> members, Team& team)
    : centroids_(&centroids), middle_(sample.middle()), axes_(sample, std::ssize(members), team) {
  CodeSpace space{centroids.features(), centroids.rule() == Update::linear_ward, sample.unit()};
  codes_.full.reset(space, std::ssize(members));
  if (axes_.width() == 0) return;
  axes_.arrange(centroids, middle_, space.unit, members, team);
  space.features = axes_.width();
  codes_.sketch.reset(space, std::ssize(members));
}

void CodedBall::prepare(Codes& codes, Index count, bool with_sketches) const {
  codes.full.reset(codes_.full.space(), count);
  const bool sketched = with_sketches && codes_.has_sketches();
  codes.sketch.reset(sketched ? codes_.sketch.space() : CodeSpace(), sketched ? count : 0);
}

void CodedBall::write(const Cluster& cluster, Encoder& encoder, Codes& codes, Index place) const {
  Code code = encoder.encode(cluster.center, middle_, centroids_->rounding_of_center(cluster.id));
  code.term = centroids_->term(cluster.id);
  code.edition = edition_;
  code.id = cluster.id;
  code.group = cluster.group;
  codes.full.set(place, code, encoder.words());
  if (!codes.has_sketches()) return;

  // The sketch's angle and blur grow by what the full code may lose, so that its bound is never the greater one.
  static constexpr std::array<double, PrincipalAxes::widest> origin{};
  std::array<double, PrincipalAxes::widest> sketch;  // NOLINT(*-member-init): filled before it is read
  axes_.write_sketch(codes.full, place, sketch.data());
  const Code coarse = encoder.encode(sketch.data(), std::span(origin).first(axes_.width()), 0);
  code.blur += 2 * code.angle * code.angle;
  code.angle = coarse.angle + code.angle + 0x1p-14;
  code.inverse = coarse.inverse;
  code.sum = coarse.sum;
  codes.sketch.set(place, code, encoder.words());
}

void CodedBall::admit(Index place) {
  codes_.full.admit(place);
  if (codes_.has_sketches()) codes_.sketch.admit(place);
  const Code& code = codes_.full[place];
  radius_ = std::max(radius_, code.length);
  rounding_ = std::max(rounding_, code.length * code.blur);
  greatest_term_ = std::max(greatest_term_, code.term);
}

void CodedBall::remove(Index place) {
  codes_.full.clear(place);
  if (codes_.has_sketches()) codes_.sketch.clear(place);
  ++empty_places_;
}

void CodedBall::regroup(std::span<const Id> groups) {
  bool first = true;
  for (Index place = 0; place < places(); ++place) {
    if (id_at(place) == no_id) continue;
    const Id group = groups[id_at(place)];
    codes_.full.set_group(place, group);
    if (codes_.has_sketches()) codes_.sketch.set_group(place, group);
    group_ = std::exchange(first, false) || group == group_ ? group : no_id;
  }
}

bool CodedBall::compact_for(Index queries, Team& team) {
  constexpr Index pairs_per_move = 100;
  constexpr Index least_queries = 6;  // Fewer wait for the memory, and take as long.
  wasted_ += empty_places_ * std::max(queries, least_queries);
  if (wasted_ <= pairs_per_move * places()) return false;
  codes_.full.compact(team);
  if (codes_.has_sketches()) codes_.sketch.compact(team);
  empty_places_ = wasted_ = 0;
  return true;
}

bool CodedBall::can_reach(const Cluster& cluster, double limit) const {
  if (group_ == cluster.group || live() == 0) return false;
  if (limit == infinity) return true;
  const double length =
      std::sqrt(kernels<ByteKernels>().squared_distance(cluster.center, middle_.data(), std::ssize(middle_)));
  // No greater than the bound of any pair, which takes the difference of the lengths, less the blur.
  const double rounding = centroids_->rounding_of_center(cluster.id) + rounding_ + 0x1p-30 * length;
  const double gap = std::max(0.0, length - radius_);
  const double square = std::max(0.0, gap * gap - 4 * rounding * (length + radius_));
  return codes_.full.space().dissimilarity(square, centroids_->term(cluster.id) + greatest_term_) <= limit;
}

}  // namespace fasthclust
