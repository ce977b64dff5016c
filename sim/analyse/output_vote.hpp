// Decides which variants compute the right output. It keeps one reference at a time, however many variants there are.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>

#include "sim/analyse/variant.hpp"

namespace gpusim::sim {

struct OutputCheck {
  std::vector<std::string> outputs;  // by default, the buffers that the kernel writes
  Tolerance tolerance;
  // Where the answer is known, this takes the place of the vote. Several threads may call it at once.
  std::function<std::optional<Difference>(std::size_t variant, const Context& memory, const Tolerance&)> judge;
};

class OutputVote {
 public:
  OutputVote(std::span<Variant> variants, const OutputCheck& check) : variants_(variants), check_(check) {}

  // Until it has one, outputs must come in the order of the variants. From then on any thread may bring them.
  bool needs_reference() const;
  void hear(std::size_t variant, Outputs outputs);

  bool is_unanimous() const;
  // Has these variants executed and heard.
  using Execute = std::function<void(const std::vector<std::size_t>&)>;
  // If another reference may be better, tries those, and leaves each variant's difference from the best: one that
  // leaves out nothing that another writes, and then the one that most share.
  void settle(const Execute& execute);

  std::vector<std::string> notes() const;
  // Why the vote may have chosen wrongly, or nothing. It is among the notes.
  const std::string& doubt() const { return doubt_; }

 private:
  using Verdicts = std::map<std::size_t, Outputs::Comparison>;  // by variant, with the reference

  Verdicts verdicts() const;
  Verdicts against(std::size_t reference, const Execute& execute);
  std::size_t votes(const std::vector<std::size_t>& voters) const;

  std::span<Variant> variants_;
  const OutputCheck& check_;
  mutable std::mutex hearing_;
  std::shared_ptr<const Outputs> reference_;
  std::map<std::size_t, Digest> digests_;  // of the variants that were heard
  Verdicts comparisons_;
  std::set<std::string> incomparable_;
  bool has_writer_ = false;
  std::string doubt_;
};

}  // namespace gpusim::sim
