apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "tablegc.name" . }}
  {{- include "tablegc.metadata" (dict "root" .) | nindent 2 }}
data:
  tablegc.yaml: |
    {{- include "tablegc.config" . | nindent 4 }}
