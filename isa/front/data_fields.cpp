#include "isa/front/data_fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "isa/support/files.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa {
namespace {

template <class... Names>
constexpr auto spellings(Names... names) {
  return std::array{std::string_view(names)...};
}

// In the order of the enumerators.
constexpr auto spellings_of(Init) { return spellings("zero", "random", "iota"); }
constexpr auto spellings_of(TextureChannels) { return spellings("1", "2", "4"); }
constexpr auto spellings_of(TextureFilter) { return spellings("point", "linear"); }
constexpr auto spellings_of(TextureAddressing) { return spellings("clamp", "border", "wrap", "mirror"); }
constexpr auto spellings_of(TextureCoordinates) { return spellings("texels", "normalized"); }
constexpr auto spellings_of(TextureRead) { return spellings("element", "normalized"); }
constexpr auto spellings_of(TextureLayout) { return spellings("tiled", "linear"); }
constexpr auto spellings_of(TensorFill) { return spellings("zero", "nan"); }
constexpr auto spellings_of(TensorPassing) { return spellings("value", "address"); }

// The last is a plain address.
constexpr auto kElementTypes = spellings("i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "bf16", "f32",
                                         "f64", "e4m3", "e5m2", "e4m3z", "e5m2z", "ptr");

// Reads the text of one key as the type of its field.
struct FieldReader {
  const DataSpec& spec;
  std::string_view key;
  const std::string& text;
  Position at;

  void read(Type& type) const { type = find_type(kElementTypes[choice(kElementTypes)]).value_or(Type::U64); }
  void read(std::filesystem::path& file) const { file = text; }
  void read(std::string& name) const { name = text; }
  void read(Literal& number) const { number = literal(text); }
  void read(std::vector<Literal>& numbers) const {
    if (const auto doubt = find_grouped_thousands(text)) refuse_data(spec, at, *doubt);
    for (const std::string& item : split(text, ',')) numbers.push_back(literal(item));
  }
  void read(std::vector<TextureAddressing>& axes) const {
    for (const std::string& item : split(text, ',')) FieldReader{spec, key, item, at}.read(axes.emplace_back());
  }
  template <class Enum>
  void read(Enum& chosen) const {
    chosen = static_cast<Enum>(choice(spellings_of(Enum{})));
  }

  std::size_t choice(std::span<const std::string_view> names) const {
    const auto found = std::ranges::find(names, lower_case(text));
    if (found == names.end())
      refuse_data(spec, at, fmt::format("unknown {} '{}'; {}", key, text, suggest(text, names)));
    return found - names.begin();
  }

  Literal literal(const std::string& item) const {
    if (const std::optional<bool> flag = parse_flag(item)) return {*flag ? 1 : 0, std::nullopt, item};
    // YAML writes .inf and .nan.
    const std::size_t dot = std::min(lower_case(item).find(".inf"), lower_case(item).find(".nan"));
    Literal number{parse_integer(item), parse_real(dot == std::string::npos ? item : std::string(item).erase(dot, 1)),
                   item};
    if (!number.whole && !number.real)
      refuse_data(spec, at, fmt::format("'{}' must be a number, not '{}'{}", key, item, number_hint(item)));
    return number;
  }
};

std::string written(Type type) { return std::string(name_of(type)); }
std::string written(const std::filesystem::path& file) { return file.string(); }
std::string written(const std::string& name) { return name; }
std::string written(const Literal& number) { return number.spelling; }
template <class Enum>
std::string written(Enum chosen) {
  return std::string(spellings_of(chosen)[static_cast<std::size_t>(chosen)]);
}
template <class Item>
std::string written(const std::vector<Item>& items) {
  std::string list;
  for (const Item& item : items) (list += list.empty() ? "" : ",") += written(item);
  return list;
}

}  // namespace

void read_field(DataSpec& spec, std::string_view key, const std::string& text, Position at) {
  read_replaceable_field(spec, key, text, at);
  require_readable(spec);
}

void require_readable(const DataSpec& spec) {
  for_each_field(
      [](std::string_view, const auto& field) {
        if (field.mistake) throw InputError(*field.mistake);
      },
      spec);
}

void read_replaceable_field(DataSpec& spec, std::string_view key, const std::string& text, Position at) {
  std::vector<std::string_view> keys;
  for_each_field(
      [&](std::string_view own, auto& field) {
        if (keys.emplace_back(own) != key) return;
        if (field) refuse_data(spec, at, fmt::format("'{}' is given twice", key));
        field.at = at;
        try {
          FieldReader{spec, key, text, at}.read(field.emplace());
        } catch (const InputError& error) {
          field.mistake = error;
        }
      },
      spec);
  if (std::ranges::count(keys, key) != 0) return;
  if (key == "name") refuse_data(spec, at, "a name goes first here, as in out:f32[1024]");
  keys.emplace_back("name");
  refuse_data(spec, at, fmt::format("unknown key '{}'; {}", key, suggest(key, keys)));
}

std::vector<WrittenField> written_fields(const DataSpec& spec) {
  require_readable(spec);
  std::vector<WrittenField> fields;
  for_each_field(
      [&](std::string_view key, const auto& field) {
        if (field) fields.push_back({key, written(*field), field.at});
      },
      spec);
  return fields;
}

std::string_view name_of(TextureAddressing addressing) {
  return spellings_of(addressing)[static_cast<std::size_t>(addressing)];
}

void refuse_data(const DataSpec& spec, Position at, std::string_view message) {
  throw error_in_file(spec.origin, at,
                      spec.name.empty() ? std::string(message) : fmt::format("{}: {}", spec.name, message));
}

}  // namespace gpusim::isa
