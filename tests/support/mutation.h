#pragma once

#pragma once

#include <QTest>
#include <random>

#include "tests/fuzz/parsers.h"
#include "tests/support/testing.h"

namespace fovea::test {

inline void mutate(std::string& bytes, std::mt19937& random) {
  const std::size_t at = random() % bytes.size();
  switch (random() % 5) {
    case 0: bytes.resize(at + 1); break;
    case 1: bytes.insert(at, bytes.substr(random() % bytes.size(), random() % 16)); break;
    case 2: bytes.replace(at, 4, "\xff\xff\xff\x7f"); break;
    case 3: bytes[at] = static_cast<char>(random() % 10); break;
    default: bytes[at] = static_cast<char>(random());
  }
}

/// The parser must accept the file, and read or refuse in one line each of many damaged copies.
inline void check_mutations(const Parser& parse, const std::string& file) {
  const MemoryLimit limit(1 << 24);
  const std::string sound = read_whole_file(source_path(file));
  QCOMPARE(refusal_of([&] { parse(sound); }), "(accepted)");
  std::mt19937 random(1);
  for (int round = 0; round < 1500; ++round) {
    std::string bytes = sound;
    for (auto changes = random() % 3 + 1; changes > 0; --changes) mutate(bytes, random);
    QVERIFY(!refusal_of([&] { parse(bytes); }).contains('\n'));
  }
}

}  // namespace fovea::test
