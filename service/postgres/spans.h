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

// Ascending. They cover these OIDs, without their catalogs, and few others.
std::vector<Span> SpansOf(Oids oids);

// Two parameters: the spans' lows, and their highs.
Columns SpanColumns(Oids oids);

// For a query whose first parameters are those, and whose rows start with an OID. Reads only the
// rows of `oids`.
absl::Status QuerySpans(Session& session, const std::string& sql, Oids oids, RowReader read,
                        const Params& more = {});

}  // namespace tablegc::postgres
