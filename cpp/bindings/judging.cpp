#include "bindings/common.hpp"

namespace fasthclust {

void bind_judging(py::module_& /*module*/) {}

}  // namespace fasthclust
