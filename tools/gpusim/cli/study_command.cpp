#include "tools/gpusim/cli/study_command.hpp"

#include <fmt/format.h>

#include <exception>
#include <memory>

#include "isa/support/files.hpp"
#include "sim/run/parallel.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/cli/study_baseline.hpp"
#include "tools/gpusim/report/text.hpp"
#include "tools/gpusim/study/check.hpp"
#include "tools/gpusim/study/point_runner.hpp"
#include "tools/gpusim/study/publish.hpp"
#include "tools/gpusim/study/row_sources.hpp"
#include "tools/gpusim/study/shards.hpp"
#include "tools/gpusim/study/views.hpp"

namespace gpusim::cli {
namespace {

namespace fs = std::filesystem;
using report::counted;

study::Shard parse_shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) throw InputError(fmt::format("--shard takes I/N, such as 3/16, not '{}'", text));
  const std::size_t count = parse_count(text.substr(slash + 1), "shard", 1, study::kMostShards);
  const std::size_t number = parse_count(text.substr(0, slash), "shard", 0, count);
  // Schedulers count from 0 or from 1, and either way covers every shard.
  return {number == 0 ? count : number, count};
}

study::Study read_checked_study(const Arguments& arguments) {
  if (arguments.files().size() != 1) throw InputError("`study` takes one study file");
  if (std::ranges::count_if(std::array{"shard", "merge", "slurm"},
                            [&](const char* name) { return arguments.has(name); }) > 1) {
    throw InputError("give only one of --shard, --merge and --slurm");
  }
  if ((arguments.has("sbatch") || arguments.has("wait")) && !arguments.has("slurm"))
    throw InputError("--sbatch and --wait go with --slurm");
  for (const char* name : {"shard", "merge", "slurm", "dry-run"}) {
    if (arguments.has("stored") && arguments.has(name))
      throw InputError(fmt::format("--stored only reads results, so it does not go with --{}", name));
  }
  study::Study read = study::read_study(arguments.files().front());
  apply_baseline_options(arguments, read);
  // Stored results need none of the files that they came from.
  if (!arguments.has("stored")) study::check_study(read);
  return read;
}

// What one pass over the points found.
struct Tally {
  std::size_t done = 0;
  std::size_t new_points = 0;    // not in the journal
  std::size_t changed = 0;       // those of them that once ran with other inputs
  std::set<std::size_t> shards;  // that hold them
};

class StudyCommand {
 public:
  StudyCommand(const Arguments& arguments, Console& console)
      : arguments_(arguments),
        console_(console),
        format_(read_format(arguments)),
        threads_(read_run_settings(arguments).simulation.threads),
        shard_(parse_shard(arguments.text("shard").value_or("1/1"))),
        tasks_(arguments.count("slurm", 1, study::kMostShards).value_or(1)),
        study_(read_checked_study(arguments)),
        baseline_(study_.baseline.empty() ? nullptr : std::make_unique<study::Baseline>(study_)),
        folder_(arguments.text("output").value_or(study_.file.stem().string() + "-results")),
        runner_(study_),
        keys_(study_.size()) {}

  void run() {
    if (arguments_.has("stored")) return publish_stored();
    check_views();
    if (arguments_.has("dry-run")) return describe(visit_points(nullptr));
    if (arguments_.has("slurm") && !run_on_slurm()) return;
    // Also held while the result files are written.
    study::JournalWriter writer(journal_folder(), arguments_.has("shard")
                                                      ? fmt::format("shard-{}-of-{}", shard_.number, shard_.count)
                                                      : "local");
    const bool only_merges = arguments_.has("merge") || arguments_.has("slurm");
    const Tally tally = visit_points(only_merges ? nullptr : &writer);
    if (only_merges && tally.new_points > 0) {
      throw InputError(
          fmt::format("{} of {} have no result in {}{}; running the study again, here or with --slurm, runs only those",
                      report::grouped(tally.new_points), counted(study_.size(), "point"), folder_.string(),
                      tally.changed > 0 ? " for today's inputs" : ""));
    }
    note_changes(tally);
    const std::string summary =
        fmt::format("{} ran, {} done before", counted(tally.new_points, "point"), report::grouped(tally.done));
    if (arguments_.has("shard"))
      return console_.print(fmt::format("Shard {} of {}: {}.\n", shard_.number, shard_.count, summary));
    publish(study::journal_rows(study_, study::Journal(journal_folder()), std::move(keys_)),
            only_merges ? counted(tally.done, "point") + " merged" : summary);
  }

 private:
  fs::path journal_folder() const { return folder_ / "journal"; }

  void check_views() {
    constexpr std::size_t kMostTried = 4;
    if (study_.views.empty()) return;
    for (std::size_t index = 0; index < std::min(kMostTried, study_.size()); ++index) {
      const std::vector<std::string> columns = runner_.result_columns(runner_.load(index));
      if (!columns.empty()) return study::check_views(study_, columns, baseline_.get());
    }
  }

  // With a writer, it runs the shard's points that the journal lacks.
  Tally visit_points(study::JournalWriter* writer) {
    const study::Journal journal(journal_folder());
    const double points = static_cast<double>(study_.size()) / static_cast<double>(shard_.count);
    Tally tally;
    std::mutex mutex;
    const auto share_done = [&] {
      const auto done = static_cast<double>(tally.done);
      return std::min(1.0, static_cast<double>(tally.new_points) / std::max(1.0, points - done));
    };
    const auto show_progress = [&](double) {
      if (const std::unique_lock lock(mutex, std::try_to_lock); lock) console_.progress(share_done());
    };
    sim::for_each_index(study_.size(), threads_, [&](std::size_t index) {
      if (study::shard_of(index, shard_.count) != shard_.number) return;
      show_progress(0);
      const study::LoadedPoint point = runner_.load(index);
      {
        // Ctrl-C also ends a compiler that was running, and that failure must not reach the journal.
        const std::lock_guard lock(mutex);
        console_.progress(share_done());
      }
      keys_[index] = point.key;
      const bool is_done = journal.has(point.key);
      if (!is_done && writer != nullptr) {
        writer->append(point.key, study::journal_text(runner_.run(
                                      point, std::max<std::size_t>(1, threads_ / study_.size()), show_progress)));
      }
      const std::lock_guard lock(mutex);
      ++(is_done ? tally.done : tally.new_points);
      if (is_done) return;
      tally.changed += journal.knows(point.key.parameters) ? 1 : 0;
      tally.shards.insert(study::shard_of(index, tasks_));
    });
    return tally;
  }

  void note_changes(const Tally& tally) {
    if (tally.changed > 0)
      console_.note(fmt::format("the workload, the architecture or gpusim itself has changed for {} that ran before",
                                counted(tally.changed, "point")));
  }

  study::SlurmJob slurm_job(const Tally& tally) const {
    return {study_.file, folder_, tasks_, tally.shards, arguments_.texts("sbatch"), baseline_words(arguments_)};
  }

  void describe(const Tally& tally) {
    note_changes(tally);
    console_.print(
        fmt::format("{} to run, {} done before.\n", counted(tally.new_points, "point"), report::grouped(tally.done)));
    if (arguments_.has("slurm"))
      console_.print(
          fmt::format("The job's scripts are in {}\n", study::write_slurm_scripts(slurm_job(tally)).string()));
  }

  // False if the job is still to run.
  bool run_on_slurm() {
    const Tally tally = visit_points(nullptr);
    if (tally.new_points == 0) return true;
    note_changes(tally);
    const study::SlurmJob job = slurm_job(tally);
    const fs::path logs = study::write_slurm_scripts(job);
    console_.note(fmt::format("submitting {} as {}; the logs are in {}", counted(tally.new_points, "point"),
                              counted(job.shards.size(), "task"), logs.string()));
    const std::string array = study::submit_array(job, arguments_.has("wait"));
    if (arguments_.has("wait")) return true;
    console_.print(fmt::format("Submitted job {}. Job {} then writes {}\n", array, study::submit_merge(job, array),
                               (folder_ / study::kResultFiles.csv).string()));
    return false;
  }

  void publish(study::RowSource rows, const std::string& summary) {
    study::Results results(study_, std::move(rows));
    const bool is_text = format_ == report::Format::Text;
    const study::Publication published = study::publish(results, baseline_.get(), folder_, is_text);
    for (const std::string& note : published.notes) console_.note(note);
    if (is_text) {
      console_.print(fmt::format("{}{}. Wrote {} to {}: {}.\n", published.tables, summary,
                                 counted(results.rows(), "row"), folder_.string(), report::listed(published.files)));
    } else {
      results.print(format_, [&](std::string_view line) { console_.print(line); });
    }
    if (published.mistake) std::rethrow_exception(published.mistake);
  }

  void publish_stored() {
    study::RowSource rows = study::stored_rows(study_, folder_ / study::kResultFiles.json_lines);
    // Reading them first keeps a wrong folder from getting a journal.
    rows([](const report::Record&) {});
    const study::JournalWriter lock(journal_folder(), "local");
    publish(std::move(rows), counted(study_.size(), "stored point"));
  }

  const Arguments& arguments_;
  Console& console_;
  report::Format format_;
  unsigned threads_;
  study::Shard shard_;
  std::size_t tasks_;
  study::Study study_;
  std::unique_ptr<study::Baseline> baseline_;  // null if there is none
  fs::path folder_;
  study::PointRunner runner_;
  std::vector<study::PointKey> keys_;  // by point
};

int run_study(const Arguments& arguments, Console& console) {
  StudyCommand(arguments, console).run();
  return 0;
}

}  // namespace

Command study_command() {
  return {"study",
          "STUDY.yaml",
          "run a grid of workloads, architectures and parameters; run it again to resume",
          {{"Running",
            {{"jobs", "N", "threads; results do not depend on it (default: every core)", 'j'},
             {"dry-run", "", "check the study, and count the points that are left"},
             {"shard", "I/N", "run one of N parts, and write only the journal"},
             {"merge", "", "write the results of the shards, running nothing"},
             {"stored", "", "make tables, means and the chart anew from the folder's results.jsonl, running nothing"},
             {"slurm", "N", "submit what is left as a job array of N shards, and a job that merges"},
             {"sbatch", "OPTION", "pass an option on, as in --sbatch=--time=2:00:00", 0, true},
             {"wait", "", "wait for the job array, and merge here"}}},
           baseline_options(),
           output_options(
               {writing({"output", "FOLDER", "for the results and the journal (default: STUDY-results)", 'o'})})},
          run_study};
}

}  // namespace gpusim::cli
