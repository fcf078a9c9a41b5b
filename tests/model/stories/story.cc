#include "tests/model/stories/story.h"

#include <array>
#include <numeric>

#include "tests/model/violation.h"

namespace tablegc::testing::model {

Id Story::MakeTable(const std::string& name, const std::string& owner) const {
  scene.Prepare("postgres", fmt::format("CREATE TABLE {0} (id int, note text); "
                                        "INSERT INTO {0} VALUES (1, 'one'), (2, 'two'); "
                                        "ALTER TABLE {0} OWNER TO {1}",
                                        name, owner));
  return stock.Follow(name);
}

void Story::SetRule(const std::string& keys) const {
  scene.Configure(fmt::format(
      "lease_grace: 1ms\nrules: [{{name: junk, tables: ['junk_*'], allow_references: true, {}}}]\n"
      "limits: {{retry_for: 50ms, max_wait: 200ms}}\n",
      keys));
}

std::string Story::AnyAction() const {
  return dice.Percent(70) ? "action: drop" : "action: quarantine, keep_for: 1ms";
}

void Story::Succeed(const Words& command) const {
  const Ended ended = scene.Cli(command);
  if (ended.status == 0) return;
  throw Violation("{} exited with {}:\n{}{}", command.front(), ended.status, ended.out, ended.err);
}

std::vector<int> Story::Shuffled(int count) const {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 1);
  for (int i = 1; i < count; ++i) std::swap(numbers[i], numbers[dice.Between(0, i)]);
  return numbers;
}

std::optional<std::string> TellStory(const Stage& stage, uint64_t seed, Survivals& survivals) {
  static constexpr std::array kKinds = {TellOfWriters, TellOfProcedures, TellOfUseInQuarantine,
                                        TellOfRenames, TellOfTimeBounds, TellOfNumberBounds,
                                        TellOfRights};
  std::string transcript;
  Scene scene(stage, transcript);
  Dice dice(seed);
  Stock stock(scene, survivals);
  try {
    kKinds.at(seed % kKinds.size())({dice, scene, stock});
  } catch (const std::exception& error) {
    return scene.Report(seed, error.what());
  }
  return std::nullopt;
}

}  // namespace tablegc::testing::model
