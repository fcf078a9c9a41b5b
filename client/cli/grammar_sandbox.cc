// The options of the sandbox commands.

#include "client/cli/grammar.h"

namespace tablegc::cli {

void CommandLine::AddSandbox() {
  CLI::App* parent =
      app_.add_subcommand("sandbox", "Create and use tables in test mode (`tablegcd --embedded`)")
          ->group(kTestingGroup)
          ->footer(Footer(
              {"tablegc sandbox create scratch.tmp_ --count 1000", "tablegc sandbox advance 8d"}));
  const auto add = [&](const std::string& name, const std::string& summary, const char* example,
                       auto command) {
    return Add(parent, name, summary, {example}, With(command, sandbox_));
  };
  const auto add_table = [this](CLI::App* app) {
    AddText(app, "TABLE", sandbox_.table, kTableHelp)->required();
  };

  CLI::App* app =
      add("create", "Create tables, and their schemas",
          "tablegc sandbox create scratch.tmp_ --count 20000 --indexes 1 --toast --sequence",
          sandbox::Create);
  NeedOneOf({AddText(app, "TABLE", sandbox_.tables, kTableHelp),
             AddText(app, "--whole-schema", sandbox_.whole_schemas, "An empty schema", "NAME")
                 ->allow_extra_args(false)});
  AddNumber(app, "--count", sandbox_.count,
            "Use each name as a prefix, and append the numbers 1 to N");
  AddNumber(app, "--indexes", sandbox_.index_count, "The number of indexes on each table",
            /*least=*/0);
  AddNumber(app, "--pages", sandbox_.page_count, "The number of data pages in each table",
            /*least=*/0);
  AddText(app, "--role", sandbox_.owner_role, "Their owner; tablegc by default", "ROLE");
  app->add_flag("--toast", sandbox_.toast, "Give each a TOAST table");
  app->add_flag("--sequence", sandbox_.sequence, "Give each a sequence");
  app->add_option("--partition-by", sandbox_.partition_by, "Make them partitioned tables")
      ->check(CLI::IsMember({"list", "range"}));
  CLI::Option* parents =
      app->add_option(
             "--parent", sandbox_.parents,
             "Inherit from this table, or with a bound become its partitions; may be repeated")
          ->type_name("TABLE")
          ->allow_extra_args(false);
  CLI::Option* value =
      app->add_option_function<std::string>(
             "--value", [this](const std::string& text) { sandbox_.list_value = text; },
             "Bound: this list value, numbered from 1 for several tables")
          ->needs(parents);
  CLI::Option* range =
      app->add_option("--range", sandbox_.date_range,
                      "Bound: from one date up to another; further tables follow on")
          ->type_name("YYYY-MM-DD")
          ->expected(2)
          ->allow_extra_args(false)
          ->needs(parents)
          ->excludes(value);
  app->add_flag("--default", sandbox_.default_partition, "Bound: the default partition")
      ->needs(parents)
      ->excludes(value, range);

  app = add("rename", "Rename a table", "tablegc sandbox rename scratch.tmp_1 orders",
            sandbox::Rename);
  add_table(app);
  AddText(app, "NEW_NAME", sandbox_.new_name, "Its new name")->required();

  app = add("drop", "Drop each table in a transaction of its own, and time the drops",
            "tablegc sandbox drop scratch.tmp_{1..100}", sandbox::Drop);
  AddText(app, "TABLE", sandbox_.tables, kTableHelp)->required();

  app = add("touch", "Read or write a table's first pages, which counts as use",
            "tablegc sandbox touch scratch.tmp_1 --pages 8 --write", sandbox::Touch);
  add_table(app);
  AddNumber(app, "--pages", sandbox_.page_count, "How many; 1 by default");
  app->add_flag("--write", sandbox_.write, "Write them");

  app = add("depend", "Make a view or a foreign key depend on a table",
            "tablegc sandbox depend scratch.tmp_1 --view reports.daily", sandbox::Depend);
  add_table(app);
  CLI::Option* view = AddText(app, "--view", sandbox_.view, "A new view that reads it", "NAME");
  NeedOneOf({view, AddText(app, "--foreign-key", sandbox_.referencing_table,
                           "The table that gets a foreign key to it", "TABLE")
                       ->excludes(view)});

  add_table(
      add("lock", "Hold a lock on a table", "tablegc sandbox lock scratch.tmp_1", sandbox::Lock));

  app = add("unlock", "Release a lock", "tablegc sandbox unlock 1001", sandbox::Unlock);
  AddNumber(app, "ID", sandbox_.lock_id, "The lock's id, as `lock` printed it")->required();

  app = add("advance", "Move the clock, and perform the runs scheduled in that time",
            "tablegc sandbox advance 8d", sandbox::Advance);
  AddDuration(app, "BY", sandbox_.duration, "How far")->required();

  add("reset", "Empty every database, and set the clock back", "tablegc sandbox reset",
      sandbox::Reset);
}

}  // namespace tablegc::cli
