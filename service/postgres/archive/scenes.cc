#include "service/postgres/archive/scenes.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace tablegc::postgres {
namespace {

class SceneCutter {
 public:
  explicit SceneCutter(const Script& script) : script_(script), objects_(script.units.size()) {
    for (size_t index = 0; index < script.steps.size(); ++index) {
      const LoadStep& step = script.steps[index];
      parts_[&step.object()].push_back(index);
      if (step.entry != &step.object()) continue;
      if (step.entry->type == "SCHEMA") schemas_[step.unit] = index;
      objects_[step.unit].push_back(index);
      if (!step.entry->is_relation())
        by_word_.emplace(std::pair(step.unit, absl::AsciiStrToLower(step.entry->name.table)),
                         index);
    }
  }

  std::vector<Scene> Cut(int64_t locks) && {
    for (size_t unit = 0; unit < objects_.size(); ++unit) {
      if (!script_.units[unit].status.ok()) continue;
      for (size_t object : objects_[unit]) {
        std::vector<size_t> more = StepsToAdd(object);
        if (!scene_.subjects.empty() && scene_.locks + LocksOf(more) > locks) {
          EndScene();
          more = StepsToAdd(object);
        }
        scene_.subjects.push_back(object);
        scene_.locks += LocksOf(more);
        included_.insert(more.begin(), more.end());
        units_.insert(unit);
      }
    }
    if (!scene_.subjects.empty()) EndScene();
    return std::move(scenes_);
  }

 private:
  int64_t LocksOf(const std::vector<size_t>& steps) const {
    int64_t locks = 0;
    for (size_t step : steps) locks += script_.steps[step].locks;
    return locks;
  }

  // Returns the steps that the scene still lacks for creating the object with all its parts. A
  // relation that the object only depends on gets its bare definition, and those parts that the
  // object depends on explicitly, such as a key.
  std::vector<size_t> StepsToAdd(size_t object) const {
    std::vector<size_t> steps;
    absl::flat_hash_set<size_t> seen;
    const auto add = [&](size_t step) {
      if (!included_.contains(step) && seen.insert(step).second) steps.push_back(step);
    };
    for (size_t part : parts_.at(script_.steps[object].entry)) add(part);
    if (const size_t unit = script_.steps[object].unit; schemas_.contains(unit))
      add(schemas_.at(unit));
    for (size_t visited = 0; visited < steps.size();) {
      const LoadStep& step = script_.steps[steps[visited++]];
      for (size_t need : step.needs) add(need);
      if (step.entry != &step.object()) continue;
      for (size_t part : parts_.at(step.entry)) {
        if (!step.entry->is_relation() || script_.steps[part].phase == LoadPhase::kDefinitions)
          add(part);
      }
      if (step.entry->type != "FUNCTION") continue;
      // No dump records what a function's body uses, and an index or a CHECK may call the function.
      for (const std::string& word : Words(step.sql)) {
        for (auto [named, end] = by_word_.equal_range({step.unit, word}); named != end; ++named)
          add(named->second);
      }
    }
    return steps;
  }

  static std::set<std::string> Words(const std::string& sql) {
    return absl::StrSplit(absl::AsciiStrToLower(sql),
                          absl::ByAnyChar(" \t\r\n().,;:'\"[]=<>+-*/|$"), absl::SkipEmpty());
  }

  // Objects other than relations are described as a part of their schema, so the schema becomes a
  // subject of the scene too.
  void EndScene() {
    for (size_t unit : std::exchange(units_, {})) {
      if (schemas_.contains(unit) && std::ranges::count(scene_.subjects, schemas_.at(unit)) == 0)
        scene_.subjects.push_back(schemas_.at(unit));
    }
    scene_.steps.assign(included_.begin(), included_.end());
    std::ranges::sort(scene_.steps);
    included_.clear();
    scenes_.push_back(std::exchange(scene_, {}));
  }

  const Script& script_;
  std::vector<std::vector<size_t>> objects_;  // For each unit, the steps that create its objects.
  absl::flat_hash_map<const DumpEntry*, std::vector<size_t>> parts_;  // The steps of each object.
  std::map<size_t, size_t> schemas_;  // The step of each whole schema.
  // The steps that create objects other than relations, by unit and lower-case name.
  std::multimap<std::pair<size_t, std::string>, size_t> by_word_;
  Scene scene_;
  absl::flat_hash_set<size_t> included_;
  std::set<size_t> units_;
  std::vector<Scene> scenes_;
};

}  // namespace

std::vector<Scene> CutIntoScenes(const Script& script, int64_t locks) {
  return SceneCutter(script).Cut(locks);
}

}  // namespace tablegc::postgres
