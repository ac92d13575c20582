#include "tree/newick.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <span>

namespace fasthclust {
namespace {

void append_length(std::string& text, double length) {
  const bool fixed = length == 0 || (std::abs(length) >= 1e-4 && std::abs(length) < 1e16);
  std::array<char, 32> digits{};
  const auto format = fixed ? std::chars_format::fixed : std::chars_format::scientific;
  char* end = std::to_chars(digits.data(), digits.data() + digits.size(), length, format).ptr;
  text += ':';
  text.append(digits.data(), end);
  if (fixed && length == std::trunc(length)) text += ".0";
}

// The bytes of the white space character, as Python's `str.isspace` defines it, that starts `text`; or 0.
std::size_t space_at_start(std::string_view text) {
  const auto byte = [&](std::size_t i) { return i < text.size() ? static_cast<unsigned char>(text[i]) : 0U; };
  if (byte(0) < 0xc2) return (byte(0) >= '\t' && byte(0) <= '\r') || (byte(0) >= 0x1c && byte(0) <= ' ') ? 1 : 0;
  if (byte(0) == 0xc2) return byte(1) == 0x85 || byte(1) == 0xa0 ? 2 : 0;
  if (byte(0) >> 4 != 0xe) return 0;
  const unsigned code = (byte(0) & 0xf) << 12 | (byte(1) & 0x3f) << 6 | (byte(2) & 0x3f);
  constexpr std::array others{0x1680U, 0x2028U, 0x2029U, 0x202fU, 0x205fU, 0x3000U};
  return (code >= 0x2000 && code <= 0x200a) || std::ranges::count(others, code) > 0 ? 3 : 0;
}

bool is_decimal(std::string_view text) {
  const auto skip = [&](char one, char other) {
    if (!text.starts_with(one) && !text.starts_with(other)) return false;
    text.remove_prefix(1);
    return true;
  };
  const auto skip_digits = [&] {
    const auto count = std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; }) - text.begin();
    text.remove_prefix(count);
    return count;
  };
  skip('+', '-');
  auto digits = skip_digits();
  if (skip('.', '.')) digits += skip_digits();
  if (skip('e', 'E')) {
    skip('+', '-');
    if (skip_digits() == 0) return false;
  }
  return digits > 0 && text.empty();
}

struct Token {
  enum class Kind : std::uint8_t { mark, quoted, plain, stray };
  Kind kind;
  std::string_view value;
};

// Takes the next token off `rest`, past white space and comments.
std::optional<Token> next_token(std::string_view& rest) {
  const auto take = [&](Token::Kind kind, std::size_t begin, std::size_t end, std::size_t next) {
    const Token token{kind, rest.substr(begin, end - begin)};
    rest.remove_prefix(next);
    return token;
  };
  const auto is_mark = [](char c) { return c == '(' || c == ')' || c == ',' || c == ':' || c == ';'; };
  const auto is_reserved = [&](char c) { return is_mark(c) || c == '[' || c == ']' || c == '\''; };
  for (std::size_t skipped = 1; skipped > 0; rest.remove_prefix(skipped)) {
    skipped = rest.starts_with('[') ? rest.find(']') + 1 : space_at_start(rest);  // npos + 1 is 0
  }
  if (rest.empty()) return std::nullopt;
  if (rest[0] == '\'') {
    std::size_t close = rest.find('\'', 1);
    while (close != std::string_view::npos && rest.substr(close).starts_with("''")) close = rest.find('\'', close + 2);
    if (close != std::string_view::npos) return take(Token::Kind::quoted, 1, close, close + 1);
  }
  if (is_reserved(rest[0])) return take(is_mark(rest[0]) ? Token::Kind::mark : Token::Kind::stray, 0, 1, 1);
  std::size_t end = 0;
  std::size_t next = 0;
  while (next < rest.size() && !is_reserved(rest[next]) && rest[next] != '\r' && rest[next] != '\n') {
    const std::size_t space = space_at_start(rest.substr(next));
    next += std::max<std::size_t>(space, 1);
    if (space == 0) end = next;
  }
  return take(Token::Kind::plain, 0, end, next);
}

class Parser {
 public:
  explicit Parser(const std::function<double(const std::string&)>& to_number) : to_number_(to_number) {}

  // Returns what is wrong with the token, or null.
  const char* accept(const Token& token) {
    if (ended_) return "text follows the semicolon. Pass one tree at a time.";
    if (std::exchange(wants_length_, false)) {
      const bool is_number = token.kind == Token::Kind::plain && is_decimal(token.value);
      const double length = is_number ? to_number_(digits_.assign(token.value)) : infinity;
      current_.length = length;
      if (std::isfinite(length)) return nullptr;
      return "a branch length must be a finite number. Put a label with a colon in single quotes.";
    }
    if (token.kind == Token::Kind::stray) {
      return "this quote or square bracket has no partner. Put a label with one in single quotes.";
    }
    if (token.kind == Token::Kind::mark) return accept_mark(token.value[0]);
    if (current_.label || current_.length) return "a comma is missing, or a label needs single quotes.";
    current_.label = token.value;
    return nullptr;
  }

  bool is_complete() const { return open_brackets_.empty() && !wants_length_; }

  NewickTree finish() {
    const Subtree root = current_subtree();
    tree_.nearest = root.nearest;
    tree_.furthest = root.furthest;
    return std::move(tree_);
  }

 private:
  struct Subtree {
    Id node = 0;
    double peak = 0;
    NewickTree::Reach nearest;
    NewickTree::Reach furthest;
  };

  // A leaf, or a bracket that has just been closed.
  struct Clade {
    std::optional<Subtree> bracket;
    NewickTree::Label label;
    std::optional<double> length;
  };

  const char* accept_mark(char mark) {
    if (mark == ':') {
      wants_length_ = true;
      return current_.length ? "the branch already has a length." : nullptr;
    }
    if (mark == '(') {
      open_brackets_.push_back(children_.size());
      if (!current_.bracket && !current_.label && !current_.length) return nullptr;
      return "a bracket must start the text, or follow a comma or a bracket. Put a label with one in quotes.";
    }
    if (mark == ';') {
      ended_ = true;
      return open_brackets_.empty() ? nullptr : "a bracket is still open.";
    }
    if (open_brackets_.empty()) return "no bracket is open.";
    end_branch();
    if (mark == ')') current_.bracket = close_bracket();
    return nullptr;
  }

  Subtree current_subtree() {
    if (current_.bracket) return *current_.bracket;
    const auto leaf = static_cast<Id>(tree_.labels.size());
    tree_.labels.push_back(current_.label);
    return {-1 - leaf, -infinity, {0.0, leaf}, {0.0, leaf}};
  }

  void end_branch() {
    Subtree& child = children_.emplace_back(current_subtree());
    child.nearest.first += current_.length.value_or(0.5);
    child.furthest.first += current_.length.value_or(0.5);
    ++tree_.branches;
    if (!current_.length && tree_.bare_branches++ == 0) tree_.first_bare = current_.label;
    current_ = {};
  }

  Subtree close_bracket() {
    Subtree whole = children_[open_brackets_.back()];
    const auto others = std::span(children_).subspan(open_brackets_.back() + 1);
    for (const Subtree& child : others) {
      whole.nearest = std::min(whole.nearest, child.nearest);
      whole.furthest = std::max(whole.furthest, child.furthest);
    }
    const double level = whole.furthest.first;
    tree_.extent = std::max(tree_.extent, std::abs(level));
    for (const Subtree& child : others) {
      whole.peak = std::max({2 * level, whole.peak, child.peak});
      tree_.merges.push_back({static_cast<double>(whole.node), static_cast<double>(child.node), 2 * level, whole.peak});
      whole.node = static_cast<Id>(tree_.merges.size()) - 1;
    }
    children_.resize(open_brackets_.back());
    open_brackets_.pop_back();
    return whole;
  }

  const std::function<double(const std::string&)>& to_number_;
  std::string digits_;
  NewickTree tree_;
  std::vector<Subtree> children_;           // of all open brackets, with distances from those
  std::vector<std::size_t> open_brackets_;  // where the children of each begin
  Clade current_;
  bool wants_length_ = false;
  bool ended_ = false;
};

}  // namespace

std::string newick_template(const Hierarchy& tree) {
  struct Visit {
    Id node;
    double length;
    bool is_left;
    bool is_open = false;
  };
  const auto level = [&](Id node) { return tree.is_leaf(node) ? 0 : tree.height(node) / 2; };
  std::string text;
  std::vector<Visit> pending{{tree.root(), 0, false}};
  while (true) {
    const Visit visit = pending.back();
    if (!tree.is_leaf(visit.node) && !visit.is_open) {
      pending.back().is_open = true;
      const auto [left, right] = tree.children(visit.node);
      pending.push_back({right, level(visit.node) - level(right), false});
      pending.push_back({left, level(visit.node) - level(left), true});
      text += '(';
      continue;
    }
    pending.pop_back();
    text += visit.is_open ? ")" : "%s";
    if (pending.empty()) return std::move(text) + ';';
    append_length(text, visit.length);
    if (visit.is_left) text += ',';
  }
}

NewickTree read_newick(std::string_view text, const std::function<double(const std::string&)>& to_number) {
  Parser parser(to_number);
  std::string_view rest = text;
  while (const auto token = next_token(rest)) {
    if (const char* problem = parser.accept(*token)) throw BadNewick(token->value.data() - text.data(), problem);
  }
  if (!parser.is_complete()) throw BadNewick(std::ssize(text), "the text ends before the tree does.");
  return parser.finish();
}

}  // namespace fasthclust
