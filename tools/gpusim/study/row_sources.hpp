// Where a finished study's rows come from. The study must outlive each source.
#pragma once

#include "tools/gpusim/study/journal.hpp"
#include "tools/gpusim/study/results.hpp"

namespace gpusim::study {

// What the journal keeps of a point's rows.
std::string journal_text(const std::vector<report::Record>& rows);

// `keys` has one for each point, and the journal has them all.
RowSource journal_rows(const Study& study, Journal journal, std::vector<PointKey> keys);

// The rows of a results.jsonl that any version wrote, without what normalising added. Reading them throws InputError
// unless they are the study's points, all and in order.
RowSource stored_rows(const Study& study, const std::filesystem::path& file);

}  // namespace gpusim::study
