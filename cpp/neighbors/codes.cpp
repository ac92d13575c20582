#include "neighbors/codes.hpp"

#include <array>

#include "simd/dispatch.hpp"

namespace fasthclust {
namespace {

// A point this near the middle has no direction. Its square is still a normal number.
constexpr double shortest = 1e-150;

// Covers the rounding of the few float32 operations of a gate.
constexpr double margin = 0x1p-20;

// Codes past these limits would overflow in a gate, or widen it for all the others. They pass every gate instead.
bool suits_gates(const Code& code, const CodeSpace& space) {
  const double term = space.ward ? code.term : code.term * space.unit * space.unit;
  return code.length * space.unit < 0x1p40 && std::abs(term) < 0x1p60 && code.blur < 0x1p-6;
}

}  // namespace

Encoder::Encoder(Index most_features) : kernels_(kernels<ByteKernels>()), words_(round_up(most_features, 8) / 4) {}

Code Encoder::encode(const double* point, std::span<const double> middle, double rounding) {
  const Index features = std::ssize(middle);
  const double levels = std::min(127.0, std::floor(std::sqrt(0x1.fp30 / features)));  // A product fits 32 bits.
  const Rounded sums = kernels_.round_to_bytes(point, middle.data(), features, levels, shortest,
                                               reinterpret_cast<std::int8_t*>(words_.data()));
  const double noise = (features + 16) * 0x1p-51;  // in a sum over the features
  Code code{};
  code.sum = static_cast<std::int32_t>(sums.byte_sum);
  if (sums.byte_square == 0) {
    code.length = shortest;
    code.blur = rounding / shortest + features + 1;
  } else {
    code.length = std::sqrt(sums.square);
    code.inverse = 1 / std::sqrt(sums.byte_square);
    const double cosine = sums.product * code.inverse / code.length;
    code.angle = std::sqrt(1 + 2 * noise - cosine * cosine) / cosine;  // the tangent
    code.blur = rounding / code.length + noise;
  }
  code.square = code.length * (code.length - 2 * code.blur * code.length);
  return code;
}

void CodeTable::reset(const CodeSpace& space, Index count) {
  const Index places = round_up(count, panel_width);
  if (codes_.size() < places) {
    codes_ = Buffer<Code>(places);
    heads_ = Buffer<StripHead>(places / strip_width);
  }
  if (words_.size() < places * space.words()) words_ = Buffer<Word>(places * space.words());
  space_ = space;
  widest_angle_ = widest_blur_ = 0;
  end_at(count);
}

// The words of an empty place may be anything, since no gate or list takes it.
void CodeTable::end_at(Index count) {
  count_ = count;
  for (Index place = count; place % panel_width != 0; ++place) clear(place);
}

void CodeTable::clear(Index place) {
  StripHead& head = heads_[place / strip_width];
  const Index lane = place % strip_width;
  head.square[lane] = std::numeric_limits<float>::infinity();
  head.length[lane] = head.scale[lane] = head.term[lane] = 0;
  codes_[place].id = codes_[place].group = head.group[lane] = no_id;
}

void CodeTable::set(Index place, const Code& code, const Word* words) {
  Word* out = words_.data() + offset_of(place);
  for (Index k = 0, count = space_.words(); k < count; ++k) out[k * strip_width] = words[k];
  set_head(place, code);
}

void CodeTable::set_head(Index place, const Code& code) {
  clear(place);
  codes_[place] = code;
  StripHead& head = heads_[place / strip_width];
  const Index lane = place % strip_width;
  const double unit = space_.unit;
  head.group[lane] = code.group;
  head.sum[lane] = code.sum;
  head.square[lane] = std::numeric_limits<float>::quiet_NaN();
  if (!suits_gates(code, space_)) return;
  const double term = space_.ward ? code.term : code.term * unit * unit;
  head.square[lane] = static_cast<float>(code.square * unit * unit * (1 - margin));
  head.length[lane] = static_cast<float>(code.length * unit);
  head.scale[lane] = static_cast<float>(code.length * unit * code.inverse);
  head.term[lane] = static_cast<float>(term + margin * std::abs(term));
}

void CodeTable::admit(Index place) {
  const Code& code = codes_[place];
  if (!suits_gates(code, space_)) return;
  widest_angle_ = std::max(widest_angle_, code.angle);
  widest_blur_ = std::max(widest_blur_, code.blur);
}

void CodeTable::set_group(Index place, Id group) {
  codes_[place].group = heads_[place / strip_width].group[place % strip_width] = group;
}

void CodeTable::compact(Team& team) {
  std::vector<Index> sources;
  for (Index place = 0; place < count_; ++place) {
    if (codes_[place].id == no_id) continue;
    if (std::ssize(sources) < place) set_head(std::ssize(sources), codes_[place]);
    sources.push_back(offset_of(place));
  }
  end_at(std::ssize(sources));
  sources.resize(round_up(count_, strip_width), sources.empty() ? 0 : sources.back());
  // Line by line, and each thread with its own words.
  team.for_ranges(space_.words(), std::min<Index>(ceil_div(space_.words(), team.size()), 128),
                  [&](Index begin, Index end, int) {
                    for (Index place = 0; place < count_; place += strip_width) {
                      for (Index k = begin * strip_width; k < end * strip_width; k += strip_width) {
                        std::array<Word, strip_width> line;  // NOLINT(*-member-init): filled before it is read
                        for (Index lane = 0; lane < strip_width; ++lane) line[lane] = words_[sources[place + lane] + k];
                        std::ranges::copy(line, &words_[offset_of(place) + k]);
                      }
                    }
                  });
}

void CodeTable::open_gate(const Code& x, double limit, StripGates& gates, Index lane) const {
  gates.per_length[lane] = gates.per_product[lane] = gates.per_term[lane] = 0;
  gates.limit[lane] = gates.tuned_for[lane] = std::numeric_limits<float>::infinity();
  narrow_gate(x, limit, gates, lane);
}

void CodeTable::narrow_gate(const Code& x, double limit, StripGates& gates, Index lane) const {
  if (limit == infinity || !suits_gates(x, space_)) return;
  const double unit = space_.unit;
  const double widened = limit * (1 + 0x1p-38);
  const double reach = space_.ward ? widened / 2 * x.term : widened + x.term;
  const double room = (reach - x.square + 0x1p-38 * (std::abs(reach) + x.square)) * unit * unit;
  gates.per_term[lane] = space_.ward ? static_cast<float>(widened / 2 * unit * unit) : 1;
  gates.limit[lane] = static_cast<float>(room + margin * std::abs(room) + 0x1p-60);

  // The sine in the lower bound gives way to its tangent line at the angle where the limit is likely to be met.
  // Any tangent is valid, so one is kept until the limit has fallen well below.
  const double scaled = std::clamp(reach * unit * unit, 0.0, 0x1p100);
  if (scaled >= 0.6 * gates.tuned_for[lane]) return;
  gates.tuned_for[lane] = static_cast<float>(scaled);
  const double angle = x.angle + widest_angle_;
  const double likely = 1 - (space_.ward ? 0.8 : 0.4) * reach / x.square;
  const double cosine = std::max(0.0, std::min(likely, 1 - angle * angle - margin));
  const double per_sine = angle / std::sqrt(1 - cosine * cosine);
  const double spare = per_sine + angle * angle / 2 + x.blur + widest_blur_;
  const double twice = 2 * x.length * unit;
  gates.per_length[lane] = static_cast<float>(twice * (spare + margin * (1 + 2 * spare)));
  gates.per_product[lane] = static_cast<float>(twice * x.inverse * (1 - per_sine * cosine));
}

}  // namespace fasthclust
