#include "tools/gpusim/report/search_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/analyse/rates.hpp"
#include "sim/analyse/result_record.hpp"
#include "tools/gpusim/report/phrases.hpp"
#include "tools/gpusim/report/search_advice.hpp"
#include "tools/gpusim/report/search_rows.hpp"
#include "tools/gpusim/report/sweep_report.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

// By variant: its place among the usable ones, from 1, which a merged one shares with its twin; else 0.
std::vector<std::size_t> ranks_of(const sim::Search& search) {
  std::vector<std::size_t> ranks(search.variants.size());
  std::size_t rank = 0;
  for (const std::size_t index : search.ranking) {
    if (search.ran(index).is_usable()) ranks[index] = search.variants[index].same_as ? rank : ++rank;
  }
  return ranks;
}

std::vector<std::int64_t> sizes_in(isa::Dim3 size) { return {size.x, size.y, size.z}; }

template <class NamedValues>
Record typed_record(const NamedValues& values) {
  Record record;
  for (const auto& [name, value] : values) record.add(name, typed_value(value));
  return record;
}

Record variant_record(const sim::Arch& arch, const sim::Search& search, std::size_t index, std::size_t rank) {
  const sim::Variant& variant = search.variants[index];
  const sim::Variant& ran = search.ran(index);
  Record record;
  record.add("parameters", typed_record(variant.parameters))
      .add("verdict", verdict_of(search, index))
      .add("role", index == search.best() ? "recommended" : "")
      .add("why", why_not_best(arch, search, index))
      .add("checked", ran.is_checked);
  if (rank > 0) record.add("rank", rank);
  if (variant.same_as) record.add("same_as", *variant.same_as);
  if (!variant.point.constants.empty()) record.add("define", typed_record(variant.point.constants));
  if (const std::optional<sim::Difference>& difference = ran.difference) {
    Record where = Record().add("buffer", difference->buffer);
    if (difference->count > 0) {
      where.add("element", difference->element).add("value", difference->value);
      where.add("expected", difference->expected).add("count", difference->count);
    }
    record.add("difference", where);
  }
  if (!ran.point.result)
    return record.add("schema", kSchema).add("arch", arch.target.name).add("error", ran.point.failure.value().text);
  const sim::Result& result = search.result(index);
  const sim::LaunchPlan& launch = variant.point.request.workload->launch;
  return record.add("slowdown", search.slowdown(index))
      .add("speedup", search.slowdown(search.baseline) / search.slowdown(index))
      .add("main_stall", sim::kActivityNames[static_cast<std::size_t>(main_stall(result.timing))])
      .add("grid", sizes_in(launch.grid))
      .add("block", sizes_in(launch.block))
      .add("shared_bytes", launch.shared_bytes)
      .append(sim::result_record(arch, result));
}

// A long name takes two lines, broken at the underscore nearest its middle.
std::pair<std::string, std::string> heading_of(const std::string& name) {
  constexpr std::size_t kLongestWhole = 8;
  std::size_t cut = 0;
  for (std::size_t at = 1; at < name.size() && name.size() > kLongestWhole; ++at) {
    if (name[at - 1] == '_' && std::max(at, name.size() - at) < std::max(cut, name.size() - cut)) cut = at;
  }
  return {printable(name.substr(0, cut)), printable(name.substr(cut))};
}

std::vector<std::string> outcome_cells(const sim::Arch& arch, const sim::Search& search, std::size_t index) {
  const sim::Variant& variant = search.variants[index];
  if (variant.same_as) return {"the same code and launch"};
  if (!variant.is_usable())
    return {printable(fmt::format("{}: {}", verdict_of(search, index), why_not_best(arch, search, index)))};
  const sim::Build& build = search.result(index).build;
  return {registers_cell(build.usage),
          spills_cell(build),
          waves_cell(arch, search.result(index)),
          (variant.is_estimate ? "~" : "") + duration(variant.time()),
          fmt::format("{:.2f}x", search.slowdown(index)),
          std::string(verdict_of(search, index))};
}

std::string search_table(const sim::Arch& arch, const sim::Search& search, const std::vector<std::size_t>& ranks) {
  const sim::Words& words = sim::words_of(arch);
  const std::vector<std::string> names = varied_parameters(search);
  Table table("r" + std::string(names.size(), 'r') + "rrrrrl");
  std::vector<std::string> above{""}, heading{"#"};
  for (const std::string& name : names) std::tie(above.emplace_back(), heading.emplace_back()) = heading_of(name);
  heading.insert(heading.end(), {std::string(words.vgprs), "spills", fmt::format("{}s/{}", words.wave, words.sm),
                                 "time", "vs best", ""});
  above.resize(heading.size());
  if (above != std::vector<std::string>(above.size())) table.add(above);
  table.add(heading);
  for (const std::size_t index : search.ranking) {
    const sim::Variant& variant = search.variants[index];
    std::vector<std::string> row{variant.same_as ? "=" : ranks[index] > 0 ? std::to_string(ranks[index]) : ""};
    for (const std::string& name : names) row.push_back(printable(parameter_of(variant, name)));
    std::ranges::move(outcome_cells(arch, search, index), std::back_inserter(row));
    table.add(row);
  }
  return table.str();
}

std::string losers_lines(const sim::Arch& arch, const sim::Search& search, const std::vector<std::size_t>& ranks) {
  Table table("rl");
  for (const std::size_t index : search.ranking) {
    const std::string why = search.variants[index].is_usable() ? why_not_best(arch, search, index) : "";
    if (!why.empty()) table.add({std::to_string(ranks[index]), why});
  }
  const std::string lines = table.str("  ");
  return lines.empty() ? "" : "Why they lose:\n" + lines + "\n";
}

std::string search_tally(const sim::Search& search) {
  std::size_t timed = 0, dropped = 0, merged = 0, failed = 0, checked = 0;
  for (const sim::Variant& variant : search.variants) {
    ++(variant.same_as ? merged : !variant.point.result ? failed : variant.is_estimate ? dropped : timed);
    checked += static_cast<std::size_t>(variant.point.result && variant.is_checked);
  }
  std::vector<std::string> parts{fmt::format("{} timed", timed)};
  if (dropped > 0) parts.push_back(fmt::format("{} dropped after a quick estimate (~)", dropped));
  if (merged > 0) parts.push_back(fmt::format("{} merged (=)", merged));
  if (failed > 0) parts.push_back(fmt::format("{} failed", failed));
  return fmt::format("{}: {}. {}.\n", counted(search.variants.size(), "variant"), listed(parts),
                     checked == 0 ? "No output was checked"
                     : checked == timed + dropped
                         ? "The output of all that ran was checked"
                         : fmt::format("The output of {} was checked, the fastest among them", checked));
}

std::string search_text(const sim::Arch& arch, const sim::Search& search) {
  const Advice advice = advise(arch, search);
  const std::vector<std::size_t> ranks = ranks_of(search);
  return fmt::format("{}{}\nCompiler: {}\n\n{}\n{}{}{}\n{}{}\n",
                     search.result(search.best()).build.is_what_if ? std::string(sim::kWhatIf) + "\n\n" : "",
                     printable(search_title(arch, search)), shared_compiler(results_of(search)),
                     search_table(arch, search, ranks), losers_lines(arch, search, ranks), search_tally(search),
                     advice.warning.empty() ? "" : printable(advice.warning) + "\n", advice_text(advice),
                     printable(provenance_of(arch, results_of(search))));
}

std::vector<Record> variant_records(const sim::Arch& arch, const sim::Search& search) {
  const std::vector<std::size_t> ranks = ranks_of(search);
  std::vector<Record> records;
  for (std::size_t index = 0; index < ranks.size(); ++index)
    records.push_back(variant_record(arch, search, index, ranks[index]));
  return records;
}

}  // namespace

Record search_record(const sim::Arch& arch, const sim::Search& search) {
  const std::vector<std::int64_t> ranking(search.ranking.begin(), search.ranking.end());
  std::vector<std::int64_t> ties;
  std::ranges::copy_if(ranking, std::back_inserter(ties),
                       [&](std::size_t index) { return verdict_of(search, index) == "tie"; });
  return Record()
      .add("schema", kSchema)
      .add("points", variant_records(arch, search))
      .add("ranking", ranking)
      .add("best", search.best())
      .add("baseline", search.baseline)
      .add("ties", ties)
      .append(advice_record(advise(arch, search)));
}

std::string search_report(Format format, const sim::Arch& arch, const sim::Search& search) {
  if (format == Format::Text) return search_text(arch, search);
  if (format == Format::Json) return to_json(search_record(arch, search));
  std::vector<Record> records = variant_records(arch, search), rows;
  rows.reserve(records.size());
  for (const std::size_t index : search.ranking) rows.push_back(std::move(records[index]));
  return to_csv(rows);
}

}  // namespace gpusim::report
