# A cluster for Zalando's postgres-operator. It cannot declare the role's memberships, so run
# deploy/role.sql once it is up. See docs/deployment.md.
apiVersion: acid.zalan.do/v1
kind: postgresql
metadata:
  name: acid-db
spec:
  teamId: acid
  numberOfInstances: 2
  volume: {size: 10Gi}
  postgresql:
    version: "17"
    parameters:
      track_commit_timestamp: "on" # Dates each table by its creation.
  users:
    app: []
    etl: []
    gc: []
  databases:
    app: app
  # The other kind of rotation makes a role with a new name each time, which the service would not
  # follow.
  usersWithInPlaceSecretRotation: [gc]
