#include "bindings/common.hpp"

namespace fasthclust {

void bind_trees(py::module_& /*module*/) {}

}  // namespace fasthclust
