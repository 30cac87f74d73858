// The checker passes what may happen, and finds each kind of planted fault.

#include "concurrency/history.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace colonnade::races {
namespace {

using ::testing::StartsWith;

constexpr Register kX = {0, 0};
constexpr Register kBesideX = {0, 1};
constexpr Register kY = {1, 0};

Step During(int called, int returned, std::vector<Sight> saw, std::vector<Effect> did = {}) {
  const auto at = [](int tick) { return Step::Time(std::chrono::seconds(tick)); };
  return {"step", at(called), at(returned), std::move(saw), std::move(did)};
}

Step Writes(int called, int returned, std::vector<Effect> did) {
  return During(called, returned, {}, std::move(did));
}

std::string Verdict(const History& history) { return FindViolation(history).value_or("right"); }

TEST(Checker, AReadMaySeeEitherSideOfAWriteThatOverlapsIt) {
  for (const int64_t seen : {0, 1}) {
    EXPECT_EQ(Verdict({{Writes(1, 4, {{kX, 1}})}, {During(2, 3, {{kX, seen}})}}), "right");
  }
}

TEST(Checker, OverlappingWritesMayTakeEitherOrder) {
  for (const int64_t seen : {1, 2}) {
    EXPECT_EQ(
        Verdict({{Writes(1, 3, {{kX, 1}})}, {Writes(2, 4, {{kX, 2}}), During(5, 6, {{kX, seen}})}}),
        "right");
  }
}

TEST(Checker, FindsStaleReads) {
  EXPECT_THAT(
      Verdict({{Writes(1, 2, {{kY, 1}}), Writes(3, 4, {{kY, 2}})}, {During(5, 6, {{kY, 1}})}}),
      StartsWith("Row 1 is not"));
  // The write has not returned, but has been seen.
  EXPECT_THAT(
      Verdict({{Writes(1, 9, {{kX, 1}})}, {During(2, 3, {{kX, 1}})}, {During(4, 5, {{kX, 0}})}}),
      StartsWith("Row 0 is not"));
}

TEST(Checker, FindsAReadOfTheFuture) {
  EXPECT_THAT(Verdict({{During(1, 2, {{kX, 1}})}, {Writes(3, 4, {{kX, 1}})}}),
              StartsWith("Row 0 is not"));
}

TEST(Checker, FindsLostUpdates) {
  const Step add = Writes(1, 2, {{kX, 1, Effect::Kind::kAdd}});
  EXPECT_EQ(Verdict({{add}, {add, During(3, 4, {{kX, 2}})}}), "right");
  EXPECT_THAT(Verdict({{add}, {add, During(3, 4, {{kX, 1}})}}), StartsWith("Row 0 is not"));
  // Two check-and-puts won against the same value.
  EXPECT_THAT(Verdict({{During(1, 2, {{kX, 0}}, {{kX, 1}})}, {During(1, 2, {{kX, 0}}, {{kX, 2}})}}),
              StartsWith("Row 0 is not"));
}

TEST(Checker, FindsACheckThatFailedWithoutCause) {
  EXPECT_THAT(Verdict({{Writes(1, 2, {{kX, 1}}), During(3, 4, {{kX, 1, false}})}}),
              StartsWith("Row 0 is not"));
}

TEST(Checker, FindsAnUpdateThatRevivedARow) {
  const Step update = Writes(1, 2, {{kX, 1, Effect::Kind::kAddIfPresent}});
  EXPECT_THAT(Verdict({{update, During(3, 4, {{kX, 1}})}}), StartsWith("Row 0 is not"));
}

TEST(Checker, FindsTornRows) {
  EXPECT_THAT(
      Verdict({{Writes(1, 4, {{kX, 1}, {kBesideX, 1}})}, {During(2, 3, {{kX, 1}, {kBesideX, 0}})}}),
      StartsWith("Row 0 is not"));
}

TEST(Checker, FindsTornSnapshotsOfRowsThatAreEachLinearizable) {
  const Step only_y = During(0, 9, {{kX, 0}, {kY, 1}});
  EXPECT_THAT(Verdict({{Writes(1, 2, {{kX, 1}, {kY, 1}})}, {only_y}}), StartsWith("No snapshot"));
  EXPECT_THAT(Verdict({{Writes(1, 2, {{kX, 1}})}, {Writes(3, 4, {{kY, 1}})}, {only_y}}),
              StartsWith("No snapshot"));
  // Either order of two writes is right, but two readers must agree on it.
  History fork = {{Writes(1, 8, {{kX, 1}})}, {Writes(1, 8, {{kY, 1}})}, {only_y}};
  EXPECT_EQ(Verdict(fork), "right");
  fork.push_back({During(0, 9, {{kX, 1}, {kY, 0}})});
  EXPECT_THAT(Verdict(fork), StartsWith("No snapshot"));
}

}  // namespace
}  // namespace colonnade::races
