#include "core/io/pickle.h"

#include <cstring>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/io/pickle_text.h"

namespace fovea {
namespace {

// The opcodes are those of Python's pickletools.
class PickleMachine {
 public:
  PickleMachine(ByteSource& source, std::deque<Pickled>& values)
      : source_(source), start_(source.remaining()), values_(values) {}

  const Pickled* run() {
    for (auto code = number<std::uint8_t>(); code != '.'; code = number<std::uint8_t>()) {
      if (!push_constant(code) && !build(code) && !arrange(code) && !take_line(code))
        fail("its pickle is damaged: it has the code {:#04x}", code);
    }
    return pop();
  }

 private:
  using Kind = Pickled::Kind;

  void require_room(std::uint64_t bytes) const {
    if (bytes > static_cast<std::uint64_t>(Pickle::kMostBytes - (start_ - source_.remaining() - held_bytes_)))
      fail("its pickle is longer than {} bytes, which is the most", Pickle::kMostBytes);
  }

  template <class T>
  T number() {
    require_room(sizeof(T));
    return source_.read_value<T>();
  }

  std::string bytes(std::uint64_t count) {
    constexpr std::uint64_t kLongestCounted = 1024;
    if (count > static_cast<std::uint64_t>(source_.remaining())) fail("the file is cut short");
    count > kLongestCounted ? void(held_bytes_ += static_cast<Index>(count)) : require_room(count);
    require_memory(static_cast<double>(held_bytes_), "its size", "the arrays in its pickle");
    return source_.read_text(static_cast<Index>(count));
  }

  std::string line() {
    std::string text;
    for (auto c = number<char>(); c != '\n'; c = number<char>()) text += c;
    return text;
  }

  void count_value() {
    if (++count_ > Pickle::kMostValues)
      fail("its pickle has more than {} values, which is the most", Pickle::kMostValues);
  }

  void push(Pickled* value) {
    count_value();
    stack_.push_back(value);
  }

  void make(Pickled value) { push(&values_.emplace_back(std::move(value))); }

  Pickled* top() const {
    if (stack_.size() <= (marks_.empty() ? 0 : marks_.back()))
      fail("its pickle is damaged: a value is missing");
    return stack_.back();
  }

  Pickled* pop() {
    Pickled* value = top();
    stack_.pop_back();
    return value;
  }

  std::vector<const Pickled*> pop_last(std::size_t count) {
    std::vector<const Pickled*> items(count);
    for (; count > 0; --count) items[count - 1] = pop();
    return items;
  }

  std::vector<const Pickled*> pop_marked() {
    if (marks_.empty()) fail("its pickle is damaged: a mark is missing");
    std::vector<const Pickled*> items = pop_last(stack_.size() - marks_.back());
    marks_.pop_back();
    return items;
  }

  void make_long(const std::string& digits) {
    if (digits.size() > sizeof(Index)) return make({});
    std::uint64_t value = !digits.empty() && (digits.back() & 0x80) != 0 ? ~std::uint64_t{0} : 0;
    std::memcpy(&value, digits.data(), digits.size());
    make({Kind::integer, static_cast<Index>(value)});
  }

  void make_text(std::uint64_t length) { make({.kind = Kind::text, .text = bytes(length)}); }

  void make_bytes(std::uint64_t length) { make({.kind = Kind::bytes, .text = bytes(length)}); }

  void make_plain(std::uint64_t length) {
    bytes(length);
    make({});
  }

  void make_name(const std::string& module, const std::string& attribute) {
    constexpr std::size_t kLongestPart = 256;
    if (module.starts_with("joblib."))
      fail("joblib wrote it, with arrays outside the pickle; save them with pickle.dump or numpy.save");
    make({.kind = Kind::name,
          .text = module.substr(0, kLongestPart) + "." + attribute.substr(0, kLongestPart)});
  }

  bool push_constant(std::uint8_t code) {
    switch (code) {
      case 'N': make({}); break;
      case 0x88:
      case 0x89: make({Kind::integer, code == 0x88 ? 1 : 0}); break;
      case 'K': make({Kind::integer, number<std::uint8_t>()}); break;
      case 'M': make({Kind::integer, number<std::uint16_t>()}); break;
      case 'J': make({Kind::integer, number<std::int32_t>()}); break;
      case 0x8a: make_long(bytes(number<std::uint8_t>())); break;
      case 'G': make_plain(sizeof(double)); break;
      case 0x8b: make_plain(number<std::uint32_t>()); break;
      case 'U':
      case 0x8c: make_text(number<std::uint8_t>()); break;
      case 'T':
      case 'X': make_text(number<std::uint32_t>()); break;
      case 0x8d: make_text(number<std::uint64_t>()); break;
      case 'C': make_bytes(number<std::uint8_t>()); break;
      case 'B': make_bytes(number<std::uint32_t>()); break;
      case 0x8e:
      case 0x96: make_bytes(number<std::uint64_t>()); break;
      case 'c': {
        const std::string module = line();
        make_name(module, line());
        break;
      }
      default: return false;
    }
    return true;
  }

  void append(const std::vector<const Pickled*>& items) {
    // What is appended to, such as a deque, is a list from then on.
    if (top()->kind == Kind::call || top()->kind == Kind::object) *top() = {Kind::list};
    if (top()->kind == Kind::list) top()->items.insert(top()->items.end(), items.begin(), items.end());
  }

  void set_entries(const std::vector<const Pickled*>& items) {
    if (items.size() % 2 != 0) fail("its pickle is damaged: a key has no value");
    for (std::size_t i = 0; i < items.size(); i += 2) top()->entries.emplace_back(items[i], items[i + 1]);
  }

  bool build(std::uint8_t code) {
    switch (code) {
      case ']':
      case ')':
      case 0x8f: make({Kind::list}); break;
      case '}': make({Kind::dict}); break;
      case 'd': {
        const std::vector<const Pickled*> items = pop_marked();
        make({Kind::dict});
        set_entries(items);
        break;
      }
      case 'l':
      case 't':
      case 0x91: make({.kind = Kind::list, .items = pop_marked()}); break;
      case 0x85:
      case 0x86:
      case 0x87: make({.kind = Kind::list, .items = pop_last(code - 0x84)}); break;
      case 'a': append(pop_last(1)); break;
      case 'e':
      case 0x90: append(pop_marked()); break;
      case 's': set_entries(pop_last(2)); break;
      case 'u': set_entries(pop_marked()); break;
      case 'R': make({.kind = Kind::call, .items = pop_last(2)}); break;
      case 0x81: {
        // The arguments of __new__ are the items of a named tuple, and empty for most other objects.
        Pickled* arguments = pop();
        const Pickled* type = pop();
        arguments->items.empty() ? make({.kind = Kind::object, .items = {type}}) : push(arguments);
        break;
      }
      case 0x92: make({.kind = Kind::object, .items = pop_last(3)}); break;
      case 'o': make({.kind = Kind::object, .items = pop_marked()}); break;
      case 'Q': make({.kind = Kind::reference, .items = pop_last(1)}); break;
      case 0x93: {
        const std::vector<const Pickled*> parts = pop_last(2);
        make_name(parts[0]->text, parts[1]->text);
        break;
      }
      default: return false;
    }
    return true;
  }

  void remember(std::size_t key) {
    // Python numbers its memo from 0, and Python 2's C module from 1.
    if (key > values_.size() + 1) fail("its pickle is damaged: it keeps a value under {}", key);
    memo_.resize(std::max(memo_.size(), key + 1));
    memo_[key] = top();
  }

  void recall(std::size_t key) {
    if (key >= memo_.size() || !memo_[key])
      fail("its pickle is damaged: it refers to a value that it never kept");
    push(memo_[key]);
  }

  bool arrange(std::uint8_t code) {
    switch (code) {
      case 0x80: bytes(1); break;
      case 0x95: bytes(8); break;
      case '(':
        count_value();
        marks_.push_back(stack_.size());
        break;
      case 'b': {
        const Pickled* state = pop();
        top()->state = state;
        break;
      }
      case '0': pop(); break;
      case '1': pop_marked(); break;
      case '2': push(top()); break;
      case 'q': remember(number<std::uint8_t>()); break;
      case 'r': remember(number<std::uint32_t>()); break;
      case 0x94: remember(memo_.size()); break;
      case 'h': recall(number<std::uint8_t>()); break;
      case 'j': recall(number<std::uint32_t>()); break;
      default: return false;
    }
    return true;
  }

  std::size_t line_as_key() {
    const Index key = parse_integer(line()).value_or(-1);
    if (key < 0) fail("its pickle is damaged: a number is missing");
    return key;
  }

  // Protocol 0, which Python 2 wrote by default, has its values as lines of text.
  bool take_line(std::uint8_t code) {
    switch (code) {
      case 'I':
      case 'L': {
        const std::optional<Index> value = parse_integer(replace_all(line(), "L", ""));
        make(value ? Pickled{Kind::integer, *value} : Pickled());
        break;
      }
      case 'F':
        line();
        make({});
        break;
      case 'S': make({.kind = Kind::text, .text = unquoted_python_string(line())}); break;
      case 'V': make({.kind = Kind::text, .text = utf8_of_raw_unicode(line())}); break;
      case 'p': remember(line_as_key()); break;
      case 'g': recall(line_as_key()); break;
      case 'i': {
        std::vector<const Pickled*> items = pop_marked();
        push_constant('c');
        items.insert(items.begin(), pop());
        make({.kind = Kind::object, .items = items});
        break;
      }
      default: return false;
    }
    return true;
  }

  ByteSource& source_;
  Index start_;
  Index count_ = 0;
  Index held_bytes_ = 0;
  std::deque<Pickled>& values_;
  std::vector<Pickled*> stack_;
  std::vector<std::size_t> marks_;
  std::vector<Pickled*> memo_;
};

}  // namespace

Index Pickled::count() const {
  if (kind != Kind::integer || integer < 0) fail("its description is damaged");
  return integer;
}

Dims Pickled::counts() const {
  if (items.size() > kMaxRank) fail("it has rank {}; the most is {}", items.size(), kMaxRank);
  if (kind != Kind::list) fail("its description is damaged");
  Dims values;
  for (const Pickled* item : items) values.push_back(item->count());
  return values;
}

Pickle::Pickle(ByteSource& source) : root_(PickleMachine(source, values_).run()) {}

}  // namespace fovea
