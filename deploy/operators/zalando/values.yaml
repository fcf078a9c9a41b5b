# The Helm chart's values for cluster.yaml, in the same namespace.
config:
  # The Service with the cluster's name leads to whichever instance is the primary. Its certificate
  # cannot be verified unless you supply one, in the cluster's spec.tls.
  postgres: host=acid-db user=gc dbname=app sslmode=require
  managed_schemas: [scratch]
  interval: 10m
  rules:
    - {name: leftovers, tables: ["tmp_*"], older_than: 7d, action: quarantine}

# The operator makes this Secret, and rotates the password in it.
postgresSecret: gc.acid-db.credentials.postgresql.acid.zalan.do
