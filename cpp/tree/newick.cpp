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

bool is_mark(char c) { return c == '(' || c == ')' || c == ',' || c == ':' || c == ';'; }
bool is_reserved(char c) { return is_mark(c) || c == '[' || c == ']'; }
bool is_line_end(char c) { return c == '\r' || c == '\n'; }

struct Token {
  enum class Kind : std::uint8_t { mark, quoted, plain, stray };
  Kind kind;
  std::size_t position;
  std::string value;
};

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  // The next token, past white space and comments.
  std::optional<Token> next() {
    for (std::size_t skipped = 1; skipped > 0; at_ += skipped) {
      skipped = byte(at_) == '[' ? comment_length() : space_at_start(text_.substr(at_));
    }
    if (at_ == text_.size()) return std::nullopt;
    const char first = byte(at_);
    if (first == '\'' || first == '"') {
      if (auto token = quoted(first)) return token;
    }
    if (!is_reserved(first) && first != '\'') return plain();
    return Token{is_mark(first) ? Token::Kind::mark : Token::Kind::stray, at_++, {first}};
  }

 private:
  char byte(std::size_t at) const { return at < text_.size() ? text_[at] : '\0'; }

  bool is_label_end(std::size_t at) const {
    while (const std::size_t space = space_at_start(text_.substr(at))) at += space;
    return at == text_.size() || is_reserved(byte(at));
  }

  // Comments may nest. 0 if this one never ends.
  std::size_t comment_length() const {
    Index depth = 0;
    for (std::size_t at = at_; at < text_.size(); ++at) {
      depth += Index{byte(at) == '['} - Index{byte(at) == ']'};
      if (depth == 0) return at + 1 - at_;
    }
    return 0;
  }

  // A quote inside the label is doubled, or in the files of older Biopython follows a backslash.
  std::optional<Token> quoted(char quote) {
    Token token{Token::Kind::quoted, at_, {}};
    for (std::size_t at = at_ + 1; at < text_.size(); ++at) {
      const bool is_quote = byte(at) == quote;
      if (is_quote) ++at;
      if (!is_quote || byte(at) == quote) {
        token.value += byte(at);
      } else if (!is_label_end(at) && token.value.ends_with('\\')) {
        token.value.back() = byte(--at);
      } else if (quote == '\'' || is_label_end(at)) {
        at_ = at;
        return token;
      } else {
        break;
      }
    }
    return std::nullopt;
  }

  // Some programs wrap their output at a fixed width, even within a word. After a short line, a comma is missing.
  bool is_wrapped_at(std::size_t at) const {
    constexpr std::size_t narrowest_page = 60;
    return at - (text_.find_last_of("\r\n", at - 1) + 1) >= narrowest_page;  // npos + 1 is 0
  }

  Token plain() {
    Token token{Token::Kind::plain, at_, {}};
    std::size_t trimmed = 0;
    while (at_ < text_.size() && !is_reserved(byte(at_))) {
      if (is_line_end(byte(at_))) {
        if (!is_wrapped_at(at_)) break;
        while (is_line_end(byte(at_))) ++at_;
        continue;
      }
      const std::size_t space = space_at_start(text_.substr(at_));
      for (std::size_t k = 0; k < std::max<std::size_t>(space, 1); ++k) token.value += text_[at_++];
      if (space == 0) trimmed = token.value.size();
    }
    token.value.resize(trimmed);
    return token;
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

class Parser {
 public:
  Parser(double bare_length, const std::function<double(const std::string&)>& to_number)
      : bare_length_(bare_length), to_number_(to_number) {}

  // Returns what is wrong with the token, or null.
  const char* accept(const Token& token) {
    const bool is_mark = token.kind == Token::Kind::mark;
    if (ended_) return is_mark && token.value == ";" ? nullptr : "text follows the semicolon. Pass one tree at a time.";
    if (std::exchange(wants_length_, false) && !(is_mark && token.value != ":")) {
      const bool is_number = token.kind == Token::Kind::plain && is_decimal(token.value);
      const double length = is_number ? to_number_(token.value) : infinity;
      current_.length = length;
      if (std::isfinite(length)) return nullptr;
      return "a branch length must be a finite number. Put a label with a colon in single quotes.";
    }
    if (token.kind == Token::Kind::stray) {
      return "this quote or square bracket has no partner. Put a label with one in single quotes.";
    }
    if (is_mark) return accept_mark(token.value[0]);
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
    child.nearest.first += current_.length.value_or(bare_length_);
    child.furthest.first += current_.length.value_or(bare_length_);
    ++tree_.branches;
    if (!current_.length && tree_.bare_branches++ == 0) tree_.first_bare = current_.label;
    if (!current_.length && !current_.bracket) tree_.bare_leaves.push_back(child.nearest.second);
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

  double bare_length_;
  const std::function<double(const std::string&)>& to_number_;
  NewickTree tree_;
  std::vector<Subtree> children_;           // of all open brackets, with distances from those
  std::vector<std::size_t> open_brackets_;  // where the children of each begin
  Clade current_;
  bool wants_length_ = false;
  bool ended_ = false;
};

}  // namespace

std::string newick_template(const Hierarchy& tree, bool binary) {
  struct Visit {
    Id node;
    double length;
    bool is_left;
    bool is_dissolved = false;  // into its parent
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
      for (const Id child : {right, left}) {
        const bool is_tied = !tree.is_leaf(child) && tree.height(child) == tree.height(visit.node);
        pending.push_back({child, level(visit.node) - level(child), child == left, is_tied && !binary});
      }
      if (!visit.is_dissolved) text += '(';
      continue;
    }
    pending.pop_back();
    if (!visit.is_dissolved) text += visit.is_open ? ")" : "%s";
    if (pending.empty()) return std::move(text) + ';';
    if (!visit.is_dissolved) append_length(text, visit.length);
    if (visit.is_left) text += ',';
  }
}

NewickTree read_newick(std::string_view text, double bare_length,
                       const std::function<double(const std::string&)>& to_number) {
  Parser parser(bare_length, to_number);
  Lexer lexer(text);
  while (const auto token = lexer.next()) {
    if (const char* problem = parser.accept(*token)) throw BadNewick(static_cast<Index>(token->position), problem);
  }
  if (!parser.is_complete()) throw BadNewick(std::ssize(text), "the text ends before the tree does.");
  return parser.finish();
}

}  // namespace fasthclust
