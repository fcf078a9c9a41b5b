-- Removes whatever guard_on.sql has installed. The role stays while another database needs it.
DROP EVENT TRIGGER IF EXISTS tablegc_guard;
DO $$ BEGIN
  IF to_regrole('tablegc_guard') IS NULL THEN RETURN; END IF;
  DROP FUNCTION IF EXISTS tablegc.guard, tablegc.guard_check;
  IF to_regnamespace('tablegc') IS NOT NULL THEN
    REVOKE ALL ON tablegc.marks, tablegc.valid_marks, tablegc.schema_marks, tablegc.ledger FROM tablegc_guard;
  END IF;
  BEGIN
    DROP ROLE tablegc_guard;
  EXCEPTION WHEN dependent_objects_still_exist THEN
  END;
END $$
