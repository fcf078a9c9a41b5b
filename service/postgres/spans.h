#pragma once

#include <string>
#include <vector>

#include "service/postgres/session.h"

// Tables that were created one after another have OIDs close together. One index scan over a span
// of them costs a fraction of a lookup for each, so our queries take spans.

namespace tablegc::postgres {

struct Span {
  Oid low;
  Oid high;
};

// Returns spans in ascending order that cover these OIDs and few others. The catalogs of the OIDs
// are ignored.
std::vector<Span> SpansOf(Oids oids);

// Returns two query parameters: the low ends of the spans, and their high ends.
Columns SpanColumns(Oids oids);

// Runs a query whose first two parameters are SpanColumns(oids), and whose rows start with an OID.
// Calls `read` only for the rows whose OID is in `oids`.
absl::Status QuerySpans(Session& session, const std::string& sql, Oids oids, RowReader read,
                        const Params& more = {});

}  // namespace tablegc::postgres
