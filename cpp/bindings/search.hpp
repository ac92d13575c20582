#pragma once

#include <memory>

#include "bindings/common.hpp"
#include "neighbors/engine.hpp"

namespace fasthclust {

// Null for None. The result refers to `engine`, an object of fasthclust._engines, and takes the GIL to call it.
std::unique_ptr<Engine> engine_from(py::handle engine);

}  // namespace fasthclust
