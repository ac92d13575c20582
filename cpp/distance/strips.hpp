#pragma once

#include <memory>
#include <span>

#include "distance/dissimilarities.hpp"
#include "support/team.hpp"

namespace fasthclust {

// Like `source.columns(ids)`, for a whole table. Copying a large one in one piece would keep the other threads, and
// Ctrl-C, waiting.
std::unique_ptr<Columns> columns_in_strips(const Dissimilarities& source, std::span<const Id> ids, Team& team);

}  // namespace fasthclust
