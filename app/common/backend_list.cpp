#include "app/common/backend_list.h"

#include "core/base/error.h"
#include "gpu/cuda_backend.h"

namespace fovea {

std::vector<const Backend*> all_backends() { return {&reference_backend(), &cpu_backend(), &cuda_backend()}; }

const Backend& usable_backend(std::string_view name) {
  Lines names;
  for (const Backend* backend : all_backends()) {
    names.push_back(backend->name());
    if (names.back() != lower_case(name)) continue;
    require_available(*backend);
    return *backend;
  }
  refuse("backend", "got '{}'; it takes {}", name, one_of(names));
}

}  // namespace fovea
