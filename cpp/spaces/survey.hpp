#pragma once

#include "distance/checked_view.hpp"
#include "spaces/shortlists.hpp"
#include "support/buffer.hpp"

namespace fasthclust {

// Each observation's `length` nearest, from one streaming pass over all the pairs.
Buffer<Shortlist> survey(const CheckedView& view, Index length, Team& team);

}  // namespace fasthclust
