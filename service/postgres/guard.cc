#include "service/postgres/guard.h"

#include "common/status.h"
#include "service/postgres/connection.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {

// The session is a superuser's, and the tablegc schema belongs to a lesser role. So this function
// reads only the system catalogs: a query on that schema could run that role's code.
absl::Status SetGuard(const std::string& conninfo, bool on) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Connection> connection, Connection::Open(conninfo));
  RETURN_IF_ERROR(connection->Execute(
      "BEGIN; SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL client_min_messages = error;"
      " SET LOCAL lock_timeout = '5s'"));
  bool superuser = false;
  bool installed = false;
  RETURN_IF_ERROR(connection->Query(
      "SELECT current_setting('is_superuser')::boolean, to_regclass('tablegc.usable') IS NOT NULL",
      {}, [&](Row& row) {
        superuser = row.Bool();
        installed = row.Bool();
      }));
  if (!superuser)
    return Refused("the guard is an event trigger, so you have to connect as a superuser");
  if (on && !installed) {
    return Refused(
        "the tablegc schema is missing or out of date. Start the service, or run `tablegc migrate` "
        "as tablegc's role, and try again");
  }
  RETURN_IF_ERROR(connection->Execute(sql::kGuardOff));
  if (on) RETURN_IF_ERROR(connection->Execute(sql::kGuardOn));
  return connection->Execute("COMMIT");
}

}  // namespace tablegc::postgres
