#include "bindings/common.hpp"
#include "distance/dissimilarities.hpp"
#include "simd/dispatch.hpp"
#include "support/resources.hpp"
#include "support/threads.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace fasthclust;

  module.attr("instruction_set") = name_of(active_instruction_set());
  module.attr("instruction_sets") = supported_instruction_sets();
  module.attr("has_openmp") = Team::has_openmp();
  module.def("default_threads", &Team::default_size);
  module.def("spread_over_places", &spread_over_places);
  module.def("available_memory", &available_memory, py::arg("root") = "/");
  module.def("require_memory", &require_memory, py::arg("bytes"));

  static const py::handle bad_pair = py::exception<BadPair>(module, "BadPair", PyExc_ValueError).release();
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const BadPair& pair) {
      py::set_error(bad_pair, py::make_tuple(pair.first, pair.second, pair.value));
    } catch (const TooLarge& error) {
      py::set_error(PyExc_MemoryError, error.what());
    }
  });

  bind_distances(module);
  bind_clustering(module);
  bind_graphs(module);
  bind_search(module);
  bind_trees(module);
  bind_networks(module);
  bind_validation(module);
}
