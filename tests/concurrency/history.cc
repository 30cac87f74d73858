#include "concurrency/history.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <unordered_set>

namespace colonnade::races {
namespace {

// A depth-first search for an order, which visits each state once.
class OrderSearch {
 public:
  OrderSearch(const History& history, size_t rows) : history_(history), rows_(rows) {}

  // If there is no order, describes the place at which the longest attempt ended.
  std::optional<std::string> Run() {
    std::vector<State> untried = {
        {std::vector<size_t>(history_.size()), std::vector<int64_t>(rows_ * kColumnsInRow)}};
    State furthest = untried.front();
    while (!untried.empty()) {
      const State state = std::move(untried.back());
      untried.pop_back();
      if (state.steps > furthest.steps) furthest = state;
      std::vector<size_t> clients = Ready(state);
      if (clients.empty()) return std::nullopt;
      std::erase_if(clients, [&](size_t client) { return !Passes(Next(state, client), state); });
      // A read that fits now spoils nothing for the others, so no other choice need be tried.
      const auto reader = std::ranges::find_if(
          clients, [&](size_t client) { return Next(state, client).did.empty(); });
      if (reader != clients.end()) clients = {*reader};
      for (const size_t client : clients) {
        State next = After(state, client);
        if (seen_.insert(HashOf(next.taken) * 31 + HashOf(next.values)).second) {
          untried.push_back(std::move(next));
        }
      }
    }
    return Describe(furthest);
  }

 private:
  struct State {
    std::vector<size_t> taken;  // How many of each client's steps.
    std::vector<int64_t> values;
    size_t steps = 0;
  };

  static size_t IndexOf(Register place) { return place.row * kColumnsInRow + place.column; }

  // A collision can only hide an order, and so never passes a wrong history.
  template <typename T>
  static size_t HashOf(const std::vector<T>& numbers) {
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T)});
  }

  const Step& Next(const State& state, size_t client) const {
    return history_[client][state.taken[client]];
  }

  // The clients whose next step may come now, ending with the one whose step returned first.
  std::vector<size_t> Ready(const State& state) const {
    std::vector<size_t> clients;
    for (size_t client = 0; client < history_.size(); ++client) {
      if (state.taken[client] < history_[client].size()) clients.push_back(client);
    }
    if (clients.empty()) return clients;
    std::ranges::sort(clients, std::greater(),
                      [&](size_t client) { return Next(state, client).returned; });
    const Step::Time limit = Next(state, clients.back()).returned;
    std::erase_if(clients, [&](size_t client) { return Next(state, client).called > limit; });
    return clients;
  }

  static bool Fits(const Sight& sight, const State& state) {
    return (state.values[IndexOf(sight.place)] == sight.value) == sight.equal;
  }

  static bool Passes(const Step& step, const State& state) {
    return std::ranges::all_of(step.saw, [&](const Sight& sight) { return Fits(sight, state); });
  }

  State After(State state, size_t client) const {
    for (const Effect& effect : Next(state, client).did) {
      int64_t& value = state.values[IndexOf(effect.place)];
      if (effect.kind == Effect::Kind::kSet) {
        value = effect.value;
      } else if (effect.kind == Effect::Kind::kAdd || value != 0) {
        value += effect.value;
      }
    }
    ++state.taken[client];
    ++state.steps;
    return state;
  }

  std::string Describe(const State& state) const {
    std::string text = fmt::format("after {} steps, none of these can come next", state.steps);
    for (const size_t client : Ready(state)) {
      const Step& step = Next(state, client);
      text += fmt::format("\n  client {}, step {}: {}", client, state.taken[client], step.name);
      for (const Sight& sight : step.saw) {
        if (Fits(sight, state)) continue;
        text += fmt::format("\n    row {}, column {} was seen {}to be {}, and is {}",
                            sight.place.row, sight.place.column, sight.equal ? "" : "not ",
                            sight.value, state.values[IndexOf(sight.place)]);
      }
    }
    return text;
  }

  const History& history_;
  const size_t rows_;
  std::unordered_set<size_t> seen_;
};

size_t CountRows(const History& history) {
  size_t rows = 0;
  for (const std::vector<Step>& steps : history) {
    for (const Step& step : steps) {
      for (const Sight& sight : step.saw) rows = std::max(rows, sight.place.row + 1);
      for (const Effect& effect : step.did) rows = std::max(rows, effect.place.row + 1);
    }
  }
  return rows;
}

History OnlyRow(History history, size_t row) {
  const auto elsewhere = [&](const auto& part) { return part.place.row != row; };
  for (std::vector<Step>& steps : history) {
    for (Step& step : steps) {
      std::erase_if(step.saw, elsewhere);
      std::erase_if(step.did, elsewhere);
    }
    std::erase_if(steps, [](const Step& step) { return step.saw.empty() && step.did.empty(); });
  }
  return history;
}

}  // namespace

std::optional<std::string> FindViolation(const History& history) {
  const size_t rows = CountRows(history);
  const std::optional<std::string> whole = OrderSearch(history, rows).Run();
  if (!whole) return std::nullopt;
  for (size_t row = 0; row < rows; ++row) {
    if (const auto own = OrderSearch(OnlyRow(history, row), rows).Run()) {
      return fmt::format("Row {} is not linearizable: {}", row, *own);
    }
  }
  return "No snapshot of all rows explains a read: " + *whole;
}

}  // namespace colonnade::races
