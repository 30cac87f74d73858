// The quick form of fuzzing, which needs no Clang: each target's seeds and past findings, and then
// a fixed number of random changes to them.

#include <absl/strings/escaping.h>
#include <gtest/gtest.h>

#include <array>
#include <random>

#include "fuzz/target.h"
#include "support/long_run.h"

namespace colonnade::fuzz {
namespace {

std::string Mutated(std::span<const std::string> seeds, std::mt19937_64& random) {
  constexpr std::array<char, 8> kEdges = {0, 1, 32, 33, '\x7f', '\x80', '\xfe', '\xff'};
  const auto below = [&](size_t bound) { return random() % bound; };
  std::string input = seeds[below(seeds.size())];
  for (size_t left = 1 + below(3); left > 0 && !input.empty(); --left) {
    // A segment keeps its headers at its end.
    const size_t at = input.size() - 1 - below(std::min(input.size(), size_t{64} << below(8)));
    const std::string& other = seeds[below(seeds.size())];
    switch (below(6)) {
      case 0:
        input.erase(at, 1 + below(8));
        break;
      case 1:
        input.insert(at, other, below(other.size()), below(24));
        break;
      case 2:
        input.resize(at);
        break;
      case 3:
        input[at] = kEdges[below(kEdges.size())];
        break;
      default:
        input[at] = static_cast<char>(input[at] ^ 1 << below(8));
    }
  }
  return input;
}

// Returns the first finding, or nothing.
std::string Fuzz(const Target& target, size_t mutations) {
  std::mt19937_64 random(TestSeed());
  const std::vector<std::string> seeds = SeedsOf(target);
  if (seeds.empty()) return "There are no seeds";
  for (size_t i = 0; i < seeds.size() + mutations; ++i) {
    const ExactCopy input(i < seeds.size() ? seeds[i] : Mutated(seeds, random));
    try {
      target.run(input.view());
    } catch (const std::exception& finding) {
      return fmt::format("{}\nThe input, in Base64: {}", finding.what(),
                         absl::Base64Escape(input.view()));
    }
  }
  return "";
}

class Replay : public testing::TestWithParam<const Target*> {};

TEST_P(Replay, FindsNothing) { EXPECT_EQ(Fuzz(*GetParam(), IsLongRun() ? 500'000 : 5000), ""); }

INSTANTIATE_TEST_SUITE_P(Targets, Replay, testing::ValuesIn(Targets().begin(), Targets().end()),
                         [](const auto& test) { return std::string(test.param->name); });

TEST(Mutations, ReachAPlantedFault) {
  const auto trusts_its_first_byte = [](std::string_view input) {
    Accepts([&] { return input.empty() ? input : input.substr(static_cast<uint8_t>(input[0])); });
  };
  const Target faulty = {"faulty", trusts_its_first_byte,
                         [] { return std::vector<std::string>{"\2abc"}; }};
  EXPECT_EQ(Fuzz(faulty, 0), "");
  EXPECT_NE(Fuzz(faulty, 100), "");
}

}  // namespace
}  // namespace colonnade::fuzz
