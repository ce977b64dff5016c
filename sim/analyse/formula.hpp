// Expressions over a search's parameters, with Python's syntax and meaning, as users of Kernel Tuner write them.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>

namespace gpusim::sim {

// The text of each parameter's value, by its name. What is not a number is a string.
using Bindings = std::map<std::string, std::string>;

// Everything here throws an InputError that points into the text.
class Formula {
 public:
  // `origin` names it in messages, as a file would.
  Formula(std::string text, std::string origin);

  // Throws unless each name that it uses is among these.
  void require_names(const std::set<std::string>& known) const;
  // Whether it needs no others.
  bool is_bound_by(const Bindings& bindings) const;

  bool holds(const Bindings& bindings) const;
  // A fraction is cut off.
  std::int64_t whole(const Bindings& bindings, std::int64_t least, std::int64_t most) const;

 private:
  struct Parsed;
  std::shared_ptr<const Parsed> parsed_;
};

}  // namespace gpusim::sim
