#include "ocltune/runtime/stored_type.hpp"

#include "ocltune/space/error.hpp"

namespace ocltune {

ElementType stored_type(const PlanBuffer& buffer, const Scope& scope) {
  if (!buffer.stored_as) return buffer.type;
  return at_place("buffers." + buffer.name + ".stored_as", [&] {
    const std::string name = buffer.stored_as->evaluate(scope).text();
    for (const Scalar scalar : {Scalar::f16, Scalar::f32, Scalar::f64}) {
      if (name == scalar_name(scalar)) return ElementType{scalar, buffer.type.lanes};
    }
    throw unknown_name("real type", name, {"half", "float", "double"});
  });
}

}  // namespace ocltune
