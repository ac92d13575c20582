#include "bindings/common.hpp"

namespace fasthclust {

void bind_clustering(py::module_& /*module*/) {}

}  // namespace fasthclust
