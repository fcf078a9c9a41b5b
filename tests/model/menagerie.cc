#include "tests/model/menagerie.h"

namespace tablegc::testing::model {

const char* const kBasics = R"(
  CREATE TABLE @.hub (id int PRIMARY KEY, a int, b int); INSERT INTO @.hub VALUES (1, 2, 3);
  CREATE TABLE @.tree (id int) PARTITION BY LIST (id);
  CREATE VIEW @.report AS TABLE @.hub;
  CREATE SEQUENCE @.ids;
  CREATE TYPE @.mood AS ENUM ('ok');
  CREATE DOMAIN @.positive AS int CHECK (VALUE > 0);
  CREATE COLLATION @.plain FROM "C";
  CREATE TEXT SEARCH CONFIGURATION @.words (COPY = simple);
  CREATE FUNCTION @.twice(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 2 * $1';
  CREATE FUNCTION @.audit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END')";

const std::vector<Piece>& Pieces() {
  static const std::vector<Piece> kPieces = {
      {"CREATE TABLE @.t# (id serial PRIMARY KEY, n int GENERATED ALWAYS AS IDENTITY, note text);"
       "INSERT INTO @.t# (note) VALUES ('a row')"},
      {R"(CREATE TABLE @."Odd; name #" (); CREATE TYPE @."select #" AS ENUM ();
          CREATE FUNCTION @."a(b) #"(@."select #"[]) RETURNS int LANGUAGE sql AS 'SELECT 1')"},
      {"CREATE MATERIALIZED VIEW @.m# AS TABLE @.report; CREATE INDEX ON @.m# (@.twice(id));"
       "CREATE VIEW @.v# AS TABLE @.m#"},
      {"CREATE FOREIGN TABLE @.far# PARTITION OF @.tree FOR VALUES IN (#) SERVER nowhere"},
      {"CREATE TABLE @.p# (id int PRIMARY KEY) PARTITION BY HASH (id);"
       "CREATE TABLE @.p#_0 PARTITION OF @.p# FOR VALUES WITH (MODULUS 2, REMAINDER 0);"
       "CREATE TABLE @.p#_1 PARTITION OF @.p# FOR VALUES WITH (MODULUS 2, REMAINDER 1);"
       "CREATE TRIGGER audit AFTER INSERT ON @.p# FOR EACH ROW EXECUTE FUNCTION @.audit();"
       "CREATE TABLE @.to#(id int REFERENCES @.p#); CREATE VIEW @.v# AS TABLE @.p#"},
      {"CREATE TYPE @.pair# AS (a @.mood, b @.positive[]); CREATE TABLE @.typed# OF @.pair#"},
      {"CREATE TYPE @.span# AS RANGE (subtype = @.mood); CREATE TABLE @.spans# (s @.span#)"},
      {"CREATE AGGREGATE @.count#(*) (sfunc = @.twice, stype = int, initcond = '1');"
       "CREATE PROCEDURE @.call#(@.hub) LANGUAGE sql AS 'SELECT 1'; CREATE VIEW @.v# AS SELECT "
       "@.count#(*)"},
      {"CREATE TYPE @.k# AS ENUM (); CREATE FUNCTION @.less#(@.k#, @.k#) RETURNS bool LANGUAGE sql "
       "AS 'SELECT true';"
       "CREATE OPERATOR @.<<< (leftarg = @.k#, rightarg = @.k#, function = @.less#, commutator = "
       "OPERATOR(@.>>>));"
       "CREATE FUNCTION @.not#(@.k#) RETURNS bool LANGUAGE sql AS 'SELECT true';"
       "CREATE OPERATOR @.!!! (rightarg = @.k#, function = @.not#)"},
      {"CREATE TYPE @.k# AS ENUM (); CREATE FUNCTION @.as_int#(@.k#) RETURNS int LANGUAGE sql AS "
       "'SELECT 1';"
       "CREATE CAST (@.k# AS int) WITH FUNCTION @.as_int#; CREATE CAST (@.mood AS @.k#) WITH "
       "INOUT"},
      {"CREATE TABLE @.t# (); CREATE CAST (text AS @.t#) WITH INOUT"},
      {"CREATE TEXT SEARCH DICTIONARY @.d# (TEMPLATE = simple);"
       "ALTER TEXT SEARCH CONFIGURATION @.words ALTER MAPPING FOR word WITH @.d#"},
      {"CREATE CONVERSION @.c# FOR 'LATIN1' TO 'UTF8' FROM iso8859_1_to_utf8"},
      {"CREATE STATISTICS @.s# ON a, b FROM @.hub"},
      {"ALTER DEFAULT PRIVILEGES IN SCHEMA @ GRANT SELECT ON TABLES TO guest; COMMENT ON SCHEMA @ "
       "IS 'n#'"},
      {"CREATE FUNCTION @.order#(int, int) RETURNS int LANGUAGE sql AS 'SELECT 0';"
       "CREATE OPERATOR CLASS @.ops# FOR TYPE int USING btree AS OPERATOR 1 <, OPERATOR 3 =, "
       "FUNCTION 1 @.order#;"
       "CREATE INDEX ON @.hub (a @.ops#); ALTER FUNCTION @.order# OWNER TO app;"
       "ALTER OPERATOR CLASS @.ops# USING btree OWNER TO app; ALTER OPERATOR FAMILY @.ops# USING "
       "btree OWNER TO app",
       13, true},

      // The following pieces have dependency cycles.
      {"CREATE TABLE @.a# (id int PRIMARY KEY); CREATE TABLE @.b# (id int PRIMARY KEY REFERENCES "
       "@.a#);"
       "ALTER TABLE @.a# ADD FOREIGN KEY (id) REFERENCES @.b#"},
      {"CREATE TABLE @.t# (id int); CREATE FUNCTION @.f#(@.t#) RETURNS int IMMUTABLE LANGUAGE sql "
       "AS 'SELECT 1';"
       "ALTER TABLE @.t# ALTER id SET DEFAULT @.f#(NULL), ADD CHECK (@.f#(NULL) > id);"
       "CREATE INDEX ON @.t# (@.f#(t#)); CREATE TABLE @.heir# () INHERITS (@.t#)"},
      {"CREATE TABLE @.t# (id int) PARTITION BY LIST (id); CREATE TABLE @.t#_1 PARTITION OF @.t# "
       "DEFAULT;"
       "CREATE FUNCTION @.f#(@.t#) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 1';"
       "CREATE INDEX ON @.t# ((@.f#(NULL) + id));"
       "CREATE TRIGGER t AFTER INSERT ON @.t# FOR EACH ROW WHEN (@.f#(NULL) > 0) EXECUTE FUNCTION "
       "@.audit()"},
      {"CREATE TABLE @.t# (id int); CREATE VIEW @.v# AS TABLE @.t#;"
       "CREATE POLICY p ON @.t# USING (id IN (TABLE @.v#));"
       "CREATE RULE r AS ON DELETE TO @.t# DO ALSO SELECT FROM @.v#"},
      {"CREATE VIEW @.v# AS SELECT 'a' COLLATE @.plain AS s, 1.5::numeric(2, 1) AS n;"
       "CREATE FUNCTION @.f#() RETURNS SETOF @.v# LANGUAGE sql AS 'TABLE @.v#';"
       "CREATE OR REPLACE VIEW @.v# AS SELECT s, n FROM @.f#()"},
      {"CREATE DOMAIN @.d# AS int; CREATE FUNCTION @.f#(@.d#) RETURNS int LANGUAGE sql AS 'SELECT "
       "1';"
       "ALTER DOMAIN @.d# ADD CHECK (@.f#(NULL) > 0); ALTER DOMAIN @.d# SET DEFAULT @.f#(NULL)"},
      {"CREATE FUNCTION @.f#() RETURNS int RETURN 1; CREATE FUNCTION @.g#() RETURNS int RETURN "
       "@.f#();"
       "CREATE OR REPLACE FUNCTION @.f#() RETURNS int RETURN @.g#() + (SELECT max(id) FROM @.hub)",
       14},
  };
  return kPieces;
}

const std::vector<CrossLink>& CrossLinks() {
  static const std::vector<CrossLink> kLinks = {
      {{"CREATE VIEW @.x# AS TABLE ^.report"}},
      {{"CREATE MATERIALIZED VIEW @.x# AS TABLE ^.hub"}},
      {{"CREATE TABLE @.x# (id int REFERENCES ^.hub); INSERT INTO @.x# VALUES (1)"}},
      {{"ALTER TABLE @.hub ADD mood# ^.mood DEFAULT 'ok'"}},
      {{"ALTER TABLE @.hub ADD list# ^.positive[]"}},
      {{"CREATE TABLE @.x# (whole ^.tree, note text COLLATE ^.plain)"}},
      {{"ALTER TABLE @.hub ALTER a SET DEFAULT 1, ADD n# int DEFAULT nextval('^.ids')"}},
      {{"CREATE TRIGGER t# AFTER UPDATE ON @.hub EXECUTE FUNCTION ^.audit()"}},
      {{"CREATE CONSTRAINT TRIGGER t# AFTER UPDATE ON @.hub FROM ^.hub FOR EACH ROW EXECUTE "
        "FUNCTION @.audit()"}},
      {{"CREATE INDEX x# ON @.hub (^.twice(id))"}},
      {{"CREATE POLICY p# ON @.hub USING (EXISTS (TABLE ^.report))"}},
      {{"CREATE FUNCTION @.x#(^.mood) RETURNS int LANGUAGE sql AS 'SELECT 1'"}},
      {{"CREATE FUNCTION @.x#() RETURNS int RETURN (SELECT max(id) FROM ^.hub)", 14}},
      {{"CREATE DOMAIN @.x# AS int CHECK (^.twice(VALUE) > 0)"}},
      {{"CREATE TYPE @.x# AS (m ^.mood)"}},
      {{"CREATE VIEW @.x# AS SELECT to_tsvector('^.words', 'a')"}},
      {{"CREATE TABLE @.x# PARTITION OF ^.tree FOR VALUES IN (#); INSERT INTO ^.tree VALUES (#)"},
       true},
      {{"CREATE TABLE ^.base# (id int); CREATE TABLE @.x# () INHERITS (^.base#); INSERT INTO @.x# "
        "VALUES (1)"},
       true},
      {{"CREATE STATISTICS @.x# ON a, b FROM ^.hub"}, true},
      {{"CREATE TYPE ^.span# AS RANGE (subtype = int, multirange_type_name = @.spans#)", 14}, true},
  };
  return kLinks;
}

}  // namespace tablegc::testing::model
