// The keys of a launch's entries as text, for every format that holds them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/front/launch_spec.hpp"

namespace gpusim::isa {

// Nested keys are joined by a dot ("texture.width"), and the items of a list by commas. Throws InputError for a key
// that is unknown or given already, and for a value of the wrong kind.
void read_field(DataSpec& spec, std::string_view key, const std::string& text, Position at = {});
// The same, but a value that is wrong is kept as the field's mistake, for require_readable to throw.
void read_replaceable_field(DataSpec& spec, std::string_view key, const std::string& text, Position at);
void require_readable(const DataSpec& spec);

inline bool names_file(std::string_view key) { return key == "file" || key == "pieces"; }

struct WrittenField {
  std::string_view key;
  std::string text;  // as read_field takes it
  Position at;
};
// Those that are given.
std::vector<WrittenField> written_fields(const DataSpec& spec);

// As the key `texture.address` takes it.
std::string_view name_of(TextureAddressing addressing);

// Throws an InputError that names the entry and shows the place.
[[noreturn]] void refuse_data(const DataSpec& spec, Position at, std::string_view message);

}  // namespace gpusim::isa
