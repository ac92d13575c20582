#include "bindings/common.hpp"

namespace fasthclust {

void bind_distances(py::module_& /*module*/) {}

}  // namespace fasthclust
