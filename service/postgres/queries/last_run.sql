SELECT date_part('epoch', coalesce((SELECT started_at FROM tablegc.runs WHERE caller = $1 ORDER BY id DESC LIMIT 1),
                                   (SELECT min(applied_at) FROM tablegc.migrations)))
