#include "sim/config/load.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "isa/support/files.hpp"
#include "isa/support/words.hpp"
#include "sim/config/built_in.hpp"
#include "sim/config/fields.hpp"
#include "sim/config/idle_keys.hpp"

namespace gpusim::sim {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLongestChain = 32;

struct ArchFile {
  std::string identity;  // the canonical path or the built-in name, to find cycles
  std::string stem;
  std::optional<fs::path> folder;  // none if it is built in
  Settings settings;
};

// Families lie in a subfolder, and are only there to be extended.
bool is_family(const BuiltInFile& file) { return file.name.find('/') != std::string_view::npos; }

ArchFile open_built_in(const BuiltInFile& file) {
  const std::string name = fmt::format("built-in {}.yaml", file.name);
  return {name, std::string(file.name), std::nullopt, parse_arch_settings(YamlSource{name, std::string(file.text)})};
}

std::optional<ArchFile> find_built_in(std::string_view given) {
  std::string name = lower_case(given);
  if (name.ends_with(".yaml")) name.resize(name.size() - std::string_view(".yaml").size());
  for (const BuiltInFile& file : built_in_files()) {
    if (file.name == name) return open_built_in(file);
  }
  for (const BuiltInFile& file : built_in_files()) {
    if (file.text.find(name) == std::string_view::npos) continue;
    ArchFile opened = open_built_in(file);
    const auto aliases = opened.settings.find("aliases");
    if (aliases != opened.settings.end() && std::ranges::count(aliases->second.items, name) > 0) return opened;
  }
  return std::nullopt;
}

std::optional<ArchFile> open_file(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;
  return ArchFile{fs::weakly_canonical(path, ignored).string(), path.stem().string(), path.parent_path(),
                  parse_arch_settings(read_yaml_source(path))};
}

std::optional<ArchFile> find_file(std::string_view name, const std::optional<fs::path>& folder) {
  if (!folder) return find_built_in(name);
  if (auto exact = open_file(*folder / name)) return exact;
  if (auto built_in = find_built_in(name)) return built_in;
  return open_file(resolve_path(*folder, std::string(name)));
}

std::vector<std::string> built_in_names_and_aliases() {
  std::vector<std::string> names = built_in_arch_names();
  for (const BuiltInFile& file : built_in_files()) {
    const Settings settings = open_built_in(file).settings;
    if (const auto own = settings.find("aliases"); own != settings.end())
      names.insert(names.end(), own->second.items.begin(), own->second.items.end());
  }
  return names;
}

std::string not_found(std::string_view name, const fs::path& folder) {
  std::string hint = fs::path(name).has_extension() ? suggest_file(folder / name) : "";
  if (hint.empty()) hint = "; " + suggest(fs::path(name).stem().string(), built_in_names_and_aliases());
  return fmt::format("'{}' is neither a file nor a built-in architecture{}", name, hint);
}

// A cost class that is given in full, or with `as`, replaces the inherited one instead of merging with it.
void drop_replaced_costs(Settings& base, const Settings& changes) {
  for (const auto& entry : changes) {
    const std::string& key = entry.first;
    const std::string section = key.substr(0, key.rfind('.') + 1);
    const bool complete = changes.contains(section + "interval") && changes.contains(section + "latency");
    if (!key.starts_with("instructions.") || !(key.ends_with(".as") || (key.ends_with(".pipe") && complete))) continue;
    std::erase_if(base, [&](const auto& old) { return old.first.starts_with(section); });
  }
}

void overlay(Settings& base, const Settings& changes) {
  drop_replaced_costs(base, changes);
  for (const auto& [key, setting] : changes) base.insert_or_assign(key, setting);
}

Settings resolve_extends(ArchFile file, std::vector<std::string>& chain) {
  auto parent_key = file.settings.extract("extends");
  if (parent_key.empty()) return std::move(file.settings);
  const Setting& extends = parent_key.mapped();
  if (extends.is_list) extends.refuse_value("extends takes one architecture, not a list");

  chain.push_back(file.identity);
  std::optional<ArchFile> parent = find_file(extends.items[0], file.folder);
  if (!parent) extends.refuse_value(not_found(extends.items[0], file.folder.value_or("")));
  if (std::ranges::count(chain, parent->identity) > 0 || chain.size() > kLongestChain) {
    extends.refuse_value(fmt::format("extends goes round in a circle or too deep: {} -> {}", fmt::join(chain, " -> "),
                                     parent->identity));
  }
  Settings settings = resolve_extends(std::move(*parent), chain);
  // A file that extends another is a different GPU, so it inherits neither its names nor its validation.
  for (const char* own : {"name", "aliases", "description", "validation", "checked"}) settings.erase(own);
  overlay(settings, file.settings);
  return settings;
}

Settings resolve(std::string_view name, std::span<const FieldOverride> overrides) {
  std::optional<ArchFile> file = find_file(name, fs::path());
  if (!file) throw InputError(not_found(name, ""));
  const Setting default_name{{file->stem}};
  std::vector<std::string> chain;
  Settings settings = resolve_extends(std::move(*file), chain);
  settings.try_emplace("name", default_name);
  if (!overrides.empty()) {
    settings.erase("validation");
    settings.erase("checked");
  }
  Settings changed;
  for (const FieldOverride& change : overrides) {
    const Settings changes = parse_arch_settings(change);
    for (const auto& [key, setting] : changes) {
      const auto [first, is_new] = changed.emplace(key, setting);
      if (!is_new && first->second.items != setting.items)
        setting.refuse_key(fmt::format("'{}' is given twice, also as {}", key, first->second.source->text));
    }
    overlay(settings, changes);
  }
  return settings;
}

}  // namespace

Arch load_arch(std::string_view name, std::span<const FieldOverride> overrides) {
  Arch arch = read_arch(resolve(name, overrides), std::string(name));
  Settings changed;
  for (const FieldOverride& change : overrides) changed.merge(parse_arch_settings(change));
  refuse_idle_overrides(arch, changed);
  arch.built_in_override = override_for_built_in(arch, changed);
  return arch;
}

Arch load_arch(std::string_view name, std::span<const std::string> assignments) {
  std::vector<FieldOverride> overrides(assignments.size());
  std::ranges::transform(assignments, overrides.begin(), parse_field_override);
  return load_arch(name, overrides);
}

std::vector<std::string> built_in_arch_names() {
  std::vector<std::string> names;
  for (const BuiltInFile& file : built_in_files()) {
    if (!is_family(file)) names.emplace_back(file.name);
  }
  return names;
}

std::string resolved_arch_yaml(std::string_view name, std::span<const FieldOverride> overrides) {
  const Settings settings = resolve(name, overrides);
  read_arch(settings, std::string(name));
  YAML::Emitter out;
  out << YAML::BeginMap << YAML::Key << "format" << YAML::Value << kYamlFormat;
  for (const auto& [key, setting] : settings) {
    if (key == "format") continue;
    out << YAML::Key << key << YAML::Value;
    if (setting.is_list) {
      out << YAML::Flow << setting.items;
    } else {
      out << setting.items[0];
    }
  }
  out << YAML::EndMap;
  return std::string(out.c_str()) + "\n";
}

}  // namespace gpusim::sim
