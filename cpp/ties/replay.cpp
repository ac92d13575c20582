#include "ties/replay.hpp"

#include <algorithm>

namespace fasthclust {
namespace {

// In nanoseconds.
constexpr double update_cost = 12;
constexpr double worth_remembering = 150;

}  // namespace

Replay::Replay(const CheckedView& view, Update rule, double budget, const Team& team)
    : view_(view),
      rule_(rule),
      budget_(budget),
      is_active_(budget > 0),
      pair_cost_(25 * view.source().cost()),  // A lone pair has no use for vector code.
      team_(team) {
  nodes_.reserve(2 * leaves());
  for (Id x = 0; x < leaves(); ++x) nodes_.push_back({.slot = x, .original = x});
}

Id Replay::join(Id a, Id b, Id slot) {
  if (nodes_[a].slot > nodes_[b].slot) std::swap(a, b);
  const auto node = static_cast<Id>(nodes());
  nodes_[a].parent = nodes_[b].parent = node;
  nodes_.push_back({.lower = a, .higher = b, .slot = slot, .size = nodes_[a].size + nodes_[b].size});
  return node;
}

// Leaves an answer, or a task that will.
void Replay::ask(Id a, Id b) {
  const Task task{std::max(a, b), std::min(a, b), 0};
  if (nodes_[a].is_remembered && nodes_[b].is_remembered) {
    if (const auto found = remembered_.find(key_of(task)); found != remembered_.end()) {
      return answers_.push_back(found->second);
    }
  }
  if (task.younger >= leaves()) {
    const Node& node = nodes_[task.younger];
    const bool is_known = task.older < leaves() && node.original == nodes_[task.older].original;
    return is_known ? answers_.push_back(node.to_original) : tasks_.push_back(task);
  }
  spend(pair_cost_);
  answers_.push_back(view_.pair(a, b));
}

double Replay::distance(Id a, Id b) {
  team_.checkpoint();
  if (is_spent()) return 0;
  const double budget_before = budget_;
  tasks_.clear();
  answers_.clear();
  for (ask(a, b); !tasks_.empty();) {
    if (is_spent()) return 0;
    const Id older = tasks_.back().older;
    Node& node = nodes_[tasks_.back().younger];
    const int step = tasks_.back().steps_done++;
    if (step < 2) {
      ask(step == 0 ? node.lower : node.higher, older);
    } else if (step == 2 && needs_squares(rule_) && node.height < 0) {
      ask(node.lower, node.higher);
    } else {
      if (step == 3) {
        node.height = answers_.back();
        answers_.pop_back();
      }
      const double higher = answers_.back();
      answers_.pop_back();
      const Join join{static_cast<double>(nodes_[node.lower].size), static_cast<double>(nodes_[node.higher].size),
                      node.height};
      answers_.back() = updated(rule_, answers_.back(), higher, nodes_[older].size, join);
      if (older < leaves()) {
        node.original = nodes_[older].original;
        node.to_original = answers_.back();
      }
      tasks_.pop_back();
      spend(update_cost);
      team_.checkpoint();
    }
  }
  if (budget_before - budget_ > worth_remembering) {
    nodes_[a].is_remembered = nodes_[b].is_remembered = true;
    remembered_.emplace(key_of({std::max(a, b), std::min(a, b), 0}), answers_.back());
  }
  return answers_.back();
}

double Replay::height(Id node) {
  if (nodes_[node].height < 0) nodes_[node].height = distance(nodes_[node].lower, nodes_[node].higher);
  return nodes_[node].height;
}

}  // namespace fasthclust
