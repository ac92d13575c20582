#pragma once

#include <memory>

#include "bindings/common.hpp"
#include "neighbors/engine.hpp"
#include "strategies/options.hpp"

namespace fasthclust {

// Gives the options an engine, for as long as the result lives, unless `engine` is None. It is an object of
// fasthclust._engines, and is refused if it could not serve this job at any size.
std::unique_ptr<Engine> attach_engine(py::handle engine, const Dissimilarities& source, Options& options);

}  // namespace fasthclust
