#pragma once

namespace glossa {

// One visitor for std::visit, made of a lambda per alternative.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

}  // namespace glossa
