# PostgreSQL with the sidecar. docs/deployment.md has the commands, and the Secrets that it needs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - postgres.yaml
components:
  - ../sidecar
  - ../network-policy
  - ../other-ports
  # - ../pod-monitor # Needs the Prometheus Operator.
images:
  - {name: tablegc, newName: tablegc, newTag: 0.3.0} # Where you pushed it.
configMapGenerator:
  - name: tablegc
    files: [tablegc.yaml]
  - name: postgres-init
    files: [init.sql]
generatorOptions:
  # A new name would restart the database. The sidecar notices a changed file by itself.
  disableNameSuffixHash: true
