# A CloudNativePG cluster with what deploy/role.sql gives the role. See docs/deployment.md.
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: db
spec:
  instances: 3
  storage: {size: 10Gi}
  postgresql:
    parameters:
      track_commit_timestamp: "on" # Dates each table by its creation.
  bootstrap:
    initdb:
      database: app
      owner: app
      # Runs once, before the operator takes over the roles below.
      postInitApplicationSQL:
        - CREATE ROLE etl
        - CREATE SCHEMA scratch AUTHORIZATION etl
        - CREATE ROLE gc
        - GRANT CONNECT, CREATE ON DATABASE app TO gc
  managed:
    roles:
      - name: gc
        login: true
        # Each role that owns managed tables. The operator revokes any that is not listed.
        inRoles: [etl, pg_read_all_stats]
        passwordSecret: {name: db-gc}
