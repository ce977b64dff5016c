#include "tools/gpusim/report/occupancy_report.hpp"

#include <fmt/format.h>

#include "isa/support/symbol_names.hpp"
#include "sim/analyse/occupancy_record.hpp"
#include "sim/config/cluster_occupancy.hpp"
#include "sim/run/build.hpp"
#include "tools/gpusim/report/phrases.hpp"
#include "tools/gpusim/report/staircase.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

using isa::Resource;
using isa::Usage;
using sim::Adjustable;
using sim::adjustable;

std::string amount(const sim::Arch& arch, int Usage::*field, int value) {
  const sim::Words& words = sim::words_of(arch);
  if (field == &Usage::shared_bytes) return fmt::format("{} B of {}", grouped(value), words.shared);
  return fmt::format("{} {}", value,
                     field == &Usage::agprs   ? "AGPRs"
                     : field == &Usage::sgprs ? words.sgprs
                                              : words.vgprs);
}

std::vector<std::string> limit_row(const sim::Arch& arch, const Usage& usage, const isa::Occupancy& found,
                                   isa::ResourceLimit limit) {
  std::vector<std::string> row{phrase_for(arch, limit.resource),
                               "",
                               "",
                               grouped(limit.blocks),
                               limit.blocks == found.blocks_per_sm ? "<- limit" : "",
                               ""};
  const std::optional<Adjustable> field = adjustable(limit.resource, usage);
  if (!field) return row;
  const bool has_agprs = limit.resource == Resource::Vgprs && usage.agprs > 0;
  row[1] = has_agprs ? fmt::format("{} + {} AGPRs", usage.vgprs, usage.agprs) : grouped(usage.*field->used);
  row[2] = grouped(found.*field->charged);
  if (const std::optional<int> keeps = isa::margin(arch.target, usage, field->used).keeps) {
    row[5] = *keeps > usage.*field->used ? "up to " + amount(arch, field->used, *keeps) : "none";
  }
  return row;
}

sim::ClusterOccupancy clusters_of(const sim::Arch& arch, const Usage& usage) {
  return sim::cluster_occupancy(arch, usage.cluster_blocks, isa::occupancy(arch.target, usage).blocks_per_sm);
}

std::string explanation(const sim::Arch& arch, const Usage& usage) {
  const sim::Words& words = sim::words_of(arch);
  const isa::Occupancy found = isa::occupancy(arch.target, usage);
  Table table("lrrrll");
  table.add({"", "used", "charged", fmt::format("{}s", words.block), "", "headroom"});
  for (const isa::ResourceLimit& limit : found.limits) table.add(limit_row(arch, usage, found, limit));
  const std::string step = next_step_sentence(arch, usage);
  return fmt::format("{}, {} a {}: {}\n{}\n{}{}", printable(arch.target.name), counted(usage.block_threads, "thread"),
                     words.block, occupancy_sentence(arch, usage),
                     usage.cluster_blocks > 0 ? cluster_sentence(arch, usage) + "\n" : "", table.str(),
                     step.empty() ? "" : "\n" + step + ".\n");
}

Usage usage_of(const sim::Arch& arch, const sim::ReportedKernel& kernel, const Usage& launch) {
  Usage usage = sim::with_padding(arch.target,
                                  {launch.block_threads, kernel.vgprs, kernel.agprs, kernel.sgprs.value_or(0),
                                   own_shared_bytes(kernel, arch), kernel.barriers},
                                  kernel.padding);
  usage.shared_bytes += launch.shared_bytes;
  return launch.cluster_blocks > 0 ? sim::in_clusters(arch, usage, launch.cluster_blocks) : usage;
}

std::string registers_of(const sim::Arch& arch, const sim::ReportedKernel& kernel, const Usage& usage) {
  const std::string own = kernel.agprs > 0 ? fmt::format("{} + {}", kernel.vgprs, kernel.agprs) : grouped(kernel.vgprs);
  const bool is_padded = usage.vgprs != kernel.vgprs || usage.agprs != kernel.agprs;
  return is_padded ? fmt::format("{}, padded to {}", own, vectors_used(arch.target.vector, usage)) : own;
}

std::string kernel_table(const sim::Arch& arch, const Usage& launch, std::span<const sim::ReportedKernel> kernels) {
  const sim::Words& words = sim::words_of(arch);
  Table table("lrrrrrll");
  table.add({"kernel", std::string(words.vgprs), std::string(words.shared), std::string(words.scratch),
             fmt::format("{}s", words.block), fmt::format("{}s", words.wave), "limited by", "next step"});
  std::string clusters;
  for (const sim::ReportedKernel& kernel : kernels) {
    const Usage usage = usage_of(arch, kernel, launch);
    const isa::Occupancy found = isa::occupancy(arch.target, usage);
    const std::string target = kernel.target.empty() ? "" : fmt::format(" ({})", kernel.target);
    table.add({printable(plain_name(kernel.name) + target), registers_of(arch, kernel, usage),
               grouped(usage.shared_bytes) + " B", grouped(kernel.scratch_bytes) + " B", grouped(found.blocks_per_sm),
               grouped(found.waves_per_sm), limiters_of(arch, found),
               sim::can_launch(arch, usage) ? next_step_sentence(arch, usage) : occupancy_sentence(arch, usage)});
    if (usage.cluster_blocks > 0)
      clusters += fmt::format("{}: {}\n", printable(plain_name(kernel.name) + target), cluster_sentence(arch, usage));
  }
  return fmt::format("Resident on each {} of {}, with {} a {}\n\n{}{}", words.sm, printable(arch.target.name),
                     counted(launch.block_threads, "thread"), words.block, table.str(),
                     clusters.empty() ? "" : "\n" + clusters);
}

}  // namespace

std::string occupancy_sentence(const sim::Arch& arch, const Usage& usage, std::optional<int> reported_waves) {
  const sim::Words& words = sim::words_of(arch);
  const isa::Occupancy found = isa::occupancy(arch.target, usage);
  if (!sim::can_launch(arch, usage)) return "cannot launch: " + sim::why_no_launch(arch, usage);
  std::string detail = counted(found.blocks_per_sm, words.block);
  if (arch.vocabulary == sim::Vocabulary::Amd) detail += fmt::format(", {} per {}", found.waves_per_simd, words.simd);
  if (reported_waves) {
    detail += reported_waves == found.waves_per_simd ? " as clang says"
                                                     : fmt::format(" where clang says {}", *reported_waves);
  } else if (const std::optional<int> by_formula = found.compiler_waves_per_simd;
             by_formula && by_formula != found.waves_per_simd) {
    detail += fmt::format(" where LLVM 22's formula gives {}", *by_formula);
  }
  return fmt::format("{} of {} {}s per {} ({}), limited by {}", found.waves_per_sm,
                     arch.target.simds * arch.target.slots.waves_per_simd, words.wave, words.sm, detail,
                     limiters_of(arch, found));
}

std::string cluster_sentence(const sim::Arch& arch, const Usage& usage) {
  const sim::Words& words = sim::words_of(arch);
  const sim::ClusterOccupancy found = clusters_of(arch, usage);
  const std::string idle = found.idle_sms == 0
                               ? fmt::format("on all {}", counted(arch.sms, words.sm))
                               : fmt::format("leaving {} of {} idle", found.idle_sms, counted(arch.sms, words.sm));
  return fmt::format("{} of {} resident, {}", counted(found.resident_clusters, "cluster"),
                     counted(usage.cluster_blocks, words.block), idle);
}

std::string next_step_sentence(const sim::Arch& arch, const Usage& usage) {
  const isa::Occupancy found = isa::occupancy(arch.target, usage);
  if (found.blocks_per_sm == 0 || found.limiters.size() != 1) return "";
  const std::optional<Adjustable> field = adjustable(found.limiters.front(), usage);
  if (!field) return "";
  const isa::Margin margin = isa::margin(arch.target, usage, field->used);
  if (!margin.gains) return "";
  return fmt::format("{} would allow {}", amount(arch, field->used, *margin.gains),
                     counted(margin.blocks_after_gain * found.waves_per_block, sim::words_of(arch).wave));
}

std::string occupancy_report(Format format, const sim::Arch& arch, const Usage& usage) {
  if (format == Format::Text) return explanation(arch, usage);
  const Record record =
      Record().add("schema", kSchema).add("arch", arch.target.name).add("occupancy", occupancy_record(arch, usage));
  return to_data(format, Record(record).add("staircase", staircase_record(arch, usage)), {&record, 1});
}

std::string occupancy_report(Format format, const sim::Arch& arch, const Usage& launch,
                             std::span<const sim::ReportedKernel> kernels) {
  if (format == Format::Text) return kernel_table(arch, launch, kernels);
  std::vector<Record> rows;
  for (const sim::ReportedKernel& kernel : kernels) {
    const Record allocation = Record()
                                  .add("vgprs", kernel.vgprs)
                                  .add("agprs", kernel.agprs)
                                  .add("sgprs", kernel.sgprs.value_or(0))
                                  .add("scratch_bytes", kernel.scratch_bytes)
                                  .add("shared_bytes", own_shared_bytes(kernel, arch));
    const Usage usage = usage_of(arch, kernel, launch);
    rows.push_back(Record()
                       .add("kernel", plain_name(kernel.name))
                       .add("target", kernel.target)
                       .add("allocation", allocation)
                       .add("occupancy", occupancy_record(arch, usage)));
    if (format == Format::Json) rows.back().add("staircase", staircase_record(arch, usage));
  }
  return to_data(format, Record().add("schema", kSchema).add("arch", arch.target.name).add("kernels", rows), rows);
}

}  // namespace gpusim::report
