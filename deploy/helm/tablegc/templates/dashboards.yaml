{{- if .Values.dashboards.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "tablegc.name" . }}-dashboards
  {{- include "tablegc.metadata" (dict "root" . "labels" .Values.dashboards.labels) | nindent 2 }}
data:
  {{- /* Grafana's sidecar puts all ConfigMaps' files in one folder. */}}
  {{- range $path, $_ := .Files.Glob "files/*.json" }}
  tablegc-{{ base $path }}: {{ $.Files.Get $path | toJson }}
  {{- end }}
{{- end }}
