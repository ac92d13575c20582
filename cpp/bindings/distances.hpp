#pragma once

#include <memory>
#include <string_view>

#include "bindings/common.hpp"
#include "distance/dissimilarities.hpp"

namespace fasthclust {

// The short way in, for a small array that needs no conversion, rescaling or explanation: a condensed vector, or an
// oblong table. Null for anything else. The result reads `data` in place.
std::unique_ptr<Dissimilarities> plain_source(py::handle data, std::string_view metric);

}  // namespace fasthclust
