{{/* Short enough for a CronJob, whose name has at most 52 characters. */}}
{{- define "tablegc.name" -}}
{{- $name := ternary .Release.Name (printf "%s-tablegc" .Release.Name) (contains "tablegc" .Release.Name) -}}
{{- if gt (len $name) 52 -}}
{{- $name = printf "%s-%s" (trunc 43 $name) (sha256sum $name | trunc 8) -}}
{{- end -}}
{{- $name -}}
{{- end }}

{{- define "tablegc.releaseLabels" -}}
app.kubernetes.io/name: tablegc
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end }}

{{- define "tablegc.serviceLabels" -}}
{{ include "tablegc.releaseLabels" . }}
app.kubernetes.io/component: service
{{- end }}

{{- define "tablegc.cronLabels" -}}
{{ include "tablegc.releaseLabels" . }}
app.kubernetes.io/component: cron
{{- end }}

{{/* Ends with the labels, so that more can follow. */}}
{{- define "tablegc.metadata" -}}
namespace: {{ quote .Release.Namespace }}
labels:
  {{- include "tablegc.releaseLabels" . | nindent 2 }}
  app.kubernetes.io/version: {{ quote .Chart.AppVersion }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* What both pods have in common. */}}
{{- define "tablegc.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext: {{ toJson .Values.podSecurityContext }}
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
{{- range $key := list "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
{{- with get $.Values $key }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}

{{/* What both containers have in common. */}}
{{- define "tablegc.container" -}}
name: tablegc
image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}
