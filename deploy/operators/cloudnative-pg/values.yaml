# The Helm chart's values for cluster.yaml, in the same namespace.
config:
  # The Service db-rw leads to whichever instance is the primary.
  postgres: host=db-rw user=gc dbname=app sslmode=verify-full sslrootcert=/etc/tablegc/db-ca/ca.crt
  managed_schemas: [scratch]
  interval: 10m
  rules:
    - {name: leftovers, tables: ["tmp_*"], older_than: 7d, action: quarantine}

# The operator sets the role's password from this Secret, and the service reads it from there too.
postgresSecret: db-gc

extraVolumes:
  - name: db-ca
    secret:
      secretName: db-ca
      items: [{key: ca.crt, path: ca.crt}] # Not the authority's key, which is in the same Secret.
extraVolumeMounts:
  - {name: db-ca, mountPath: /etc/tablegc/db-ca, readOnly: true}
