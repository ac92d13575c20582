#include "neighbors/codes.hpp"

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

Encoder::Encoder(Index features)
    : kernels_(kernels<ByteKernels>()), features_(features), words_(round_up(features, 8) / 4) {}

Code Encoder::encode(const double* point, const double* middle, double rounding) {
  const double levels = std::min(127.0, std::floor(std::sqrt(0x1.fp30 / features_)));  // A product fits 32 bits.
  const Rounded sums = kernels_.round_to_bytes(point, middle, features_, levels, shortest,
                                               reinterpret_cast<std::int8_t*>(words_.data()));
  const double noise = (features_ + 16) * 0x1p-51;  // in a sum over the features
  Code code{};
  code.sum = sums.byte_sum;
  if (sums.byte_square == 0) {
    code.length = shortest;
    code.blur = rounding / shortest + features_ + 1;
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

CodeTable::CodeTable(const CodeSpace& space, Index capacity)
    : space_(space),
      codes_(round_up(capacity, panel_width)),
      heads_(codes_.size() / strip_width),
      words_(codes_.size() * space.words()) {}

void CodeTable::reset(const CodeSpace& space) {
  space_ = space;
  count_ = 0;
  widest_angle_ = widest_blur_ = 0;
}

void CodeTable::resize(Index count) {
  const Index end = round_up(count, panel_width);
  if (end > round_up(count_, panel_width)) {
    std::fill(&words_[(end - panel_width) * space_.words()], words_.data() + end * space_.words(), 0);
    for (Index place = count; place < end; ++place) clear(place);
  }
  for (Index place = count; place < std::min(count_, end); ++place) clear(place);
  count_ = count;
}

void CodeTable::clear(Index place) {
  StripHead& head = heads_[place / strip_width];
  const Index lane = place % strip_width;
  head.square[lane] = std::numeric_limits<float>::infinity();
  head.length[lane] = head.scale[lane] = head.term[lane] = 0;
  head.group[lane] = no_id;
}

void CodeTable::set(Index place, const Code& code, const Word* words, Index stride) {
  codes_[place] = code;
  Word* out = words_.data() + offset_of(place);
  for (Index k = 0, count = space_.words(); k < count; ++k) out[k * strip_width] = words[k * stride];

  StripHead& head = heads_[place / strip_width];
  const Index lane = place % strip_width;
  const double unit = space_.unit;
  clear(place);
  head.group[lane] = code.group;
  head.sum[lane] = static_cast<std::int32_t>(code.sum);
  head.square[lane] = std::numeric_limits<float>::quiet_NaN();
  if (!suits_gates(code, space_)) return;
  const double term = space_.ward ? code.term : code.term * unit * unit;
  head.square[lane] = static_cast<float>(code.square * unit * unit * (1 - margin));
  head.length[lane] = static_cast<float>(code.length * unit);
  head.scale[lane] = static_cast<float>(code.length * unit * code.inverse);
  head.term[lane] = static_cast<float>(term + margin * std::abs(term));
}

void CodeTable::admit(const Code& code) {
  if (!suits_gates(code, space_)) return;
  widest_angle_ = std::max(widest_angle_, code.angle);
  widest_blur_ = std::max(widest_blur_, code.blur);
}

void CodeTable::push_back(const Code& code, const Word* words, Index stride) {
  resize(count_ + 1);
  set(count_ - 1, code, words, stride);
  admit(code);
}

void CodeTable::set_group(Index place, Id group) {
  codes_[place].group = heads_[place / strip_width].group[place % strip_width] = group;
}

void CodeTable::remove(Index place) {
  set(place, codes_[count_ - 1], words_at(count_ - 1), strip_width);
  resize(count_ - 1);
}

// The sine in the lower bound gives way to its tangent line at the angle where the limit is likely to be met.
void CodeTable::set_gate(const Code& x, double limit, StripGates& gates, Index lane) const {
  const double unit = space_.unit;
  if (limit == infinity || !suits_gates(x, space_)) {
    gates.per_length[lane] = gates.per_product[lane] = gates.per_term[lane] = 0;
    gates.limit[lane] = std::numeric_limits<float>::infinity();
    return;
  }
  const double widened = limit * (1 + 0x1p-38);
  const double reach = space_.ward ? widened / 2 * x.term : widened + x.term;
  const double angle = x.angle + widest_angle_;
  const double likely = 1 - (space_.ward ? reach : reach / 2) / x.square;
  const double cosine = std::max(0.0, std::min(likely, 1 - angle * angle - 0x1p-20));
  const double per_sine = angle / std::sqrt(1 - cosine * cosine);
  const double spare = per_sine + angle * angle / 2 + x.blur + widest_blur_;
  const double twice = 2 * x.length * unit;
  const double room = (reach - x.square + 0x1p-38 * (std::abs(reach) + x.square)) * unit * unit;
  gates.per_length[lane] = static_cast<float>(twice * (spare + margin * (1 + 2 * spare)));
  gates.per_product[lane] = static_cast<float>(twice * x.inverse * (1 - per_sine * cosine));
  gates.per_term[lane] = space_.ward ? static_cast<float>(widened / 2 * unit * unit) : 1;
  gates.limit[lane] = static_cast<float>(room + margin * std::abs(room) + 0x1p-60);
}

}  // namespace fasthclust
